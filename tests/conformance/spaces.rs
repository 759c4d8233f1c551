//! Choosing a space, and releasing its memory.

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::support::{assert_fails, assert_faults, assert_invalid, child};

/// What `default_space` gives in a process with this value of `EINKORN_SPACE`.
fn chosen(test: &str, value: Option<&str>) -> String {
    let report = || match einkorn::default_space() {
        Ok(space) => print!("{}", space.name()),
        Err(error) => print!("{:?}: {error}", error.kind()),
    };
    child::run(module_path!(), test, &[("EINKORN_SPACE", value)], report).out
}

#[test]
fn the_variable_names_the_space() {
    assert_eq!(chosen("the_variable_names_the_space", Some("cpu")), "cpu");
}

#[test]
fn a_misspelt_variable_is_an_error() {
    for value in ["gpu", "CPU", "cpu ", "cuda:", "cuda:one", "cuda:-1", "cuda_emulator", "opencl:", "cpu:0"] {
        let text = chosen("a_misspelt_variable_is_an_error", Some(value));
        assert!(text.starts_with(&format!("InvalidInput: EINKORN_SPACE is `{value}`")), "{text}");
        assert!(text.contains("`cpu`, `cuda`, `cuda:1`"), "{text}");
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn with_no_driver_the_default_is_the_cpu() {
    let nothing = tempfile::tempdir().unwrap();
    for value in [None, Some("")] {
        let variables =
            [("EINKORN_SPACE", value), ("OCL_ICD_VENDORS", nothing.path().to_str()), ("OCL_ICD_FILENAMES", None)];
        let printed = child::run(module_path!(), "with_no_driver_the_default_is_the_cpu", &variables, || {
            assert_fails(einkorn::opencl(0), ErrorKind::Unavailable, &["found no device"]);
            print!("{}", einkorn::default_space().unwrap().name());
        });
        assert_eq!(printed.out, "cpu");
    }
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_gpu_needs_its_feature() {
    let text = chosen("a_gpu_needs_its_feature", Some("cuda:1"));
    assert!(text.starts_with("Unavailable: EINKORN_SPACE is `cuda:1`") && text.contains("`cuda` feature"), "{text}");
    assert_fails(einkorn::cuda(0), ErrorKind::Unavailable, &["`cuda` feature"]);
}

#[test]
#[cfg(not(feature = "cuda-emulator"))]
fn the_emulator_needs_its_feature() {
    let text = chosen("the_emulator_needs_its_feature", Some("cuda-emulator"));
    assert!(text.starts_with("Unavailable") && text.contains("`cuda-emulator` feature"), "{text}");
}

#[test]
fn a_gpu_that_does_not_exist_is_an_error() {
    for ordinal in [4096, 1 << 32, usize::MAX] {
        assert_fails(einkorn::cuda(ordinal), ErrorKind::Unavailable, &[]);
        assert_fails(einkorn::opencl(ordinal), ErrorKind::Unavailable, &["OpenCL"]);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_is_the_default_and_its_handles_share_memory() -> einkorn::Result<()> {
    assert_eq!(chosen("a_gpu_is_the_default_and_its_handles_share_memory", None), "cuda");
    let x = einkorn::View::from_slice(&einkorn::cuda(0)?, "x", [2], &[3u32, 4])?;
    assert_eq!(einkorn::space("cuda:0")?.parallel_reduce("sum", 0..2, einkorn::Sum, einkorn::kernel!(|i| x[i]))?, 7);
    Ok(())
}

#[test]
fn the_list_starts_with_the_cpu_and_ends_with_the_emulator() {
    let spaces = einkorn::spaces();
    let names: Vec<&str> = spaces.iter().map(Space::name).collect();
    assert_eq!(names[0], "cpu");
    assert_eq!(names.last() == Some(&"cuda-emulator"), cfg!(feature = "cuda-emulator"));
    for name in names {
        assert_eq!(einkorn::space(name).unwrap().name(), name);
    }
}

#[test]
fn a_pool_has_a_sensible_size() {
    assert_invalid(einkorn::cpu_with_threads(0), &["threads", "not 0"]);
    assert_invalid(einkorn::cpu_with_threads(usize::MAX), &["threads"]);
}

on_every_space! {
    fn releasing_memory_keeps_views_and_faults(space) {
        let (space, mut x) = (space.new_stream()?, View::from_slice(space, "x", [3], &[1u32, 2, 3])?);
        for round in 1..3 {
            space.parallel_for("add", 0..3, kernel!(|i| x[i] += 1))?;
            let faulted = space.parallel_for("faults", 0..1, kernel!(|i| assert!(i > 0)));
            space.release_memory()?;
            assert_faults(&space, faulted, &["`faults`"]);
            assert_eq!(space.parallel_reduce("sum", 0..3, Sum, kernel!(|i| x[i]))?, 6 + 3 * round);
        }
        assert_invalid(space.record("steps", &x, |_| space.release_memory()), &["release of memory"]);
    }
}
