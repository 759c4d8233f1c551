//! OpenCL devices that are smaller than the one at hand, or that lack something.

use einkorn::parity::Parity;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_opencl::{Kind, space_with_limits};

use crate::support::{assert_fails, child};

/// Sums that depend on the order of their terms, by every pattern that uses a work-group's memory.
fn folds(space: &Space) -> Result<Vec<f64>> {
    let x = space.parallel_map("x", 0..40_000, kernel!(|i| 1.0 / (i as f64 - 777.7)))?;
    let mut prefixes = View::<f64, 1>::zeros(space, "prefixes", [x.len()])?;
    let mut teams = View::<f64, 2>::zeros(space, "teams", [5, 200])?;
    let tile = Scratch::<f64, 1>::per_team([5000]);
    let own = Scratch::<f64, 1>::per_thread([8]);
    space.parallel_scan(
        "scan",
        0..x.len(),
        Sum,
        kernel!(|i| x[i]),
        kernel!(|i, prefix| prefixes[i] = prefix.inclusive),
    )?;
    space.parallel_for(
        "teams",
        Team::new(5).team_size(75).vector_length(8),
        kernel!(|team| {
            let rank = team.league_rank();
            team.parallel_for(TeamVectorRange(0..5000), |k| tile[k] = x[rank * 5000 + k]);
            team.parallel_scan(
                TeamThreadRange(0..199),
                Sum,
                |r| tile[r],
                |r, prefix| teams[[rank, r]] = prefix.exclusive,
            );
            teams[[rank, 199]] = team.parallel_reduce(TeamThreadRange(0..200), Sum, |row| {
                team.parallel_for(ThreadVectorRange(0..8), |k| own[k] = tile[row * 25 + k]);
                team.parallel_reduce(ThreadVectorRange(0..25), Sum, |k| tile[row * 25 + k] * own[k % 8])
            });
        }),
    )?;
    let total = space.parallel_reduce("sum", 0..x.len(), Sum, kernel!(|i| x[i]))?;
    let mut sorted = x.to_space(space)?;
    einkorn::algorithms::sort(&mut sorted)?;
    Ok([prefixes.to_vec()?, teams.to_vec()?, vec![total], sorted.to_vec()?].concat())
}

#[test]
#[ignore = "needs an OpenCL device"]
fn the_smallest_device_has_the_same_bits() -> Result<()> {
    let small = space_with_limits("small", |limits| {
        (limits.max_work_group, limits.local_bytes, limits.max_argument_bytes) = (48, 32 << 10, 256);
    })?;
    assert_eq!(small.device_info().map(|device| device.max_threads), Some(32));
    Parity::on([einkorn::cpu(), small]).check(folds).map(drop)
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_device_without_f64_refuses_what_needs_it() -> Result<()> {
    let space = space_with_limits("no-f64", |limits| limits.has_f64 = false)?;
    let sum = |space: &Space| space.parallel_reduce("sum", 0..4, Sum, kernel!(|i| i as f64));
    let exp = |space: &Space| {
        space.parallel_reduce("exp", 1..2, Sum, kernel!(|i| (i as f32).exp() + (i as f32).powf(0.5) + (i as f32).sin()))
    };
    let add = |space: &Space| {
        let mut total = View::<f32, 1>::zeros(space, "total", [1])?;
        space.parallel_for("add", 0..4, kernel!(|i| _ = total.atomic_add(0, i as f32)))?;
        total.to_vec()
    };
    assert_eq!(space.parallel_reduce("single", 0..4, Sum, kernel!(|i| i as f32 * 0.5))?, 3.0);
    assert_fails(sum(&space), ErrorKind::Unsupported, &["`sum`", "needs `f64`"]);
    assert_fails(exp(&space), ErrorKind::Unsupported, &["`exp`", "needs `f64`", "with_fast_math"]);
    assert_fails(add(&space), ErrorKind::Unsupported, &["`add`", "needs `f64`", "with_fast_math"]);
    let fast = space.with_fast_math();
    assert_fails(sum(&fast), ErrorKind::Unsupported, &["needs `f64`"]);
    assert!((exp(&fast)? - 4.559_753).abs() < 1e-5);
    assert_eq!(add(&fast)?, [6.0]);

    // `sin` takes the same absolute value, in code that such a device drops.
    let mut views = (
        View::from_slice(&fast, "a", [1], &[-2.0f32])?,
        View::<f32, 1>::zeros(&fast, "b", [1])?,
        View::<f32, 1>::zeros(&fast, "c", [1])?,
    );
    let mut both = fast.record("both", &mut views, |(a, b, c)| {
        fast.parallel_for("sine", 0..1, kernel!(|i| b[i] = a[i].sin()))?;
        fast.parallel_for(
            "size",
            0..1,
            kernel!(|i| {
                let size = a[i].abs();
                c[i] = size;
            }),
        )
    })?;
    both.replay(&mut views)?;
    assert_eq!(views.2.to_vec()?, [2.0]);
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL device"]
fn inexact_f32_is_refused_without_fast_math() -> Result<()> {
    let add = |space: &Space| space.parallel_reduce("add", 0..4, Sum, kernel!(|i| i as f32));
    let divide = |space: &Space| space.parallel_reduce("divide", 0..4, Sum, kernel!(|i| 4.0 / (1 << i) as f32));
    let flushing = space_with_limits("flushing", |limits| limits.has_subnormals = false)?;
    assert_fails(add(&flushing), ErrorKind::Unsupported, &["`add`", "subnormal", "with_fast_math"]);
    assert_eq!(flushing.parallel_reduce("double", 0..4, Sum, kernel!(|i| i as f64 / 2.0))?, 3.0);
    assert_eq!(add(&flushing.with_fast_math())?, 6.0);
    let rough = space_with_limits("rough", |limits| (limits.has_exact_division, limits.has_f64) = (false, false))?;
    assert_fails(divide(&rough), ErrorKind::Unsupported, &["`divide`", "division", "with_fast_math"]);
    assert_eq!(add(&rough)?, 6.0);
    assert!((divide(&rough.with_fast_math())? - 7.5).abs() < 1e-5);
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL device"]
fn f64_makes_up_for_inexact_division() -> Result<()> {
    let space = space_with_limits("widening", |limits| limits.has_exact_division = false)?;
    let words = crate::support::random::Random(18).words(50_000);
    let quotients = |space: &Space| {
        let words = View::from_slice(space, "words", [words.len()], &words)?;
        space
            .parallel_map(
                "quotients",
                0..words.len(),
                kernel!(|i| {
                    let [a, b] =
                        [words[i] as u32, (words[i] >> 32) as u32].map(|bits| f32::from_bits(bits & !(1 << 23)));
                    [a / b, a.abs().sqrt()].map(f32::to_bits)
                }),
            )?
            .to_vec()
            .map(|pairs| pairs.concat())
    };
    Parity::on([einkorn::cpu(), space]).check(quotients).map(drop)
}

#[test]
#[ignore = "needs an OpenCL device"]
fn its_limits_are_named() -> Result<()> {
    let space = space_with_limits("tight", |limits| {
        (limits.max_allocation_bytes, limits.memory_bytes, limits.max_argument_bytes) = (4 << 20, 12 << 20, 48);
    })?;
    let view = |len| View::<u8, 1>::zeros(&space, "large", [len]);
    assert_fails(view((4 << 20) + 1), ErrorKind::OutOfMemory, &["`large`", "at most 4194304", "several views"]);
    let held = [view(4 << 20)?, view(4 << 20)?];
    assert_fails(view(4 << 20), ErrorKind::OutOfMemory, &["`large`"]);
    drop(held);
    // The buffers that were kept for reuse make way for those of another size.
    let [mut a, b, c] = [view(3 << 20)?, view(3 << 20)?, view(3 << 20)?];
    let d = view(1)?;
    space.parallel_for("three", 0..1, kernel!(|i| a[i] = b[i] ^ c[i] ^ 1))?;
    let four = space.parallel_for("four", 0..1, kernel!(|i| a[i] = b[i] ^ c[i] ^ d[i]));
    assert_fails(four, ErrorKind::Unsupported, &["`four`", "4 views", "can take 3"]);
    assert_eq!(a.slice(0..2)?.to_vec()?, [1, 0]);
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_second_process_takes_its_kernels_from_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let run = || {
        let variables = [("EINKORN_CACHE", folder.path().to_str())];
        let printed =
            child::run(module_path!(), "a_second_process_takes_its_kernels_from_the_cache", &variables, || {
                let space = space_with_limits("cached", |limits| limits.kind = Kind::DiscreteGpu).unwrap();
                print!("{}", space.parallel_reduce("sum", 0..100, Sum, kernel!(|i| i)).unwrap());
            });
        assert_eq!(printed.out, "4950");
        let entries = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap());
        entries.map(|entry| entry.modified().unwrap()).collect::<Vec<_>>()
    };
    let first = run();
    assert_eq!((first.len(), &run()), (1, &first));
}

#[test]
#[ignore = "needs an OpenCL device"]
fn only_a_gpu_that_lacks_nothing_is_the_default() -> Result<()> {
    let default = einkorn::default_space()?;
    let fit = |space: &Space| space.device_info().is_some_and(|device| device.is_gpu && device.lacks.is_empty());
    assert_eq!(default.name(), einkorn::spaces().iter().find(|space| fit(space)).map_or("cpu", Space::name));
    let model = |space: &Space| space.device_info().map(|device| device.model.clone());
    let first = model(&einkorn::opencl(0)?);
    let kinds = einkorn::spaces()
        .into_iter()
        .filter(|space| model(space) == first)
        .map(|space| space.name().starts_with("cuda"));
    // The device is listed, by CUDA or by OpenCL but not by both.
    assert_eq!(kinds.collect::<std::collections::BTreeSet<_>>().len(), 1);
    Ok(())
}
