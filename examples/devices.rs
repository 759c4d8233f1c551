//! Lists each space with its limits, and checks that it gives the CPU's bits. It exits with an error if one does not.
//!
//! ```sh
//! cargo run --example devices
//! ```
//!
//! Add `--features cuda` to see NVIDIA's cards through CUDA, and not through OpenCL.

use std::time::Instant;

use anyhow::ensure;
use einkorn::parity::Parity;
use einkorn::prelude::*;
use einkorn::{DeviceInfo, ErrorKind, Result};

/// A prime, so that no block or tile comes out even.
const COUNT: usize = 100_003;

type Check = fn(&Space) -> Result<Vec<u64>>;

const CHECKS: [(&str, Check); 9] = [
    ("f32 arithmetic", single_arithmetic),
    ("f64 arithmetic and math functions", double_arithmetic),
    ("reductions", reductions),
    ("scans", scans),
    ("teams and scratch", teams),
    ("atomics", atomics),
    ("sorts", sorts),
    ("faults", faults),
    ("recordings", recordings),
];

fn main() -> anyhow::Result<()> {
    let (default, mut failures) = (einkorn::default_space(), 0);
    for space in einkorn::spaces() {
        let is_default = default.as_ref().is_ok_and(|default| default.name() == space.name());
        println!("{}{}", space.name(), if is_default { " (the default)" } else { "" });
        match space.device_info() {
            Some(device) => {
                describe(device);
                failures += self_test(&space);
            }
            None => println!("  {} threads", rayon::current_num_threads()),
        }
    }
    if let Err(cause) = einkorn::opencl(0) {
        println!("opencl is not available: {cause}");
    }
    default?;
    ensure!(failures == 0, "{failures} checks failed; please report them, with all that this printed");
    Ok(())
}

fn describe(device: &DeviceInfo) {
    let gibibytes = |bytes: u64| bytes as f64 / f64::from(1 << 30);
    let kind = if device.is_gpu { "a GPU" } else { "not a GPU" };
    println!("  {}, {kind}, with {} compute units", device.model, device.multiprocessors);
    println!(
        "  {:.1} GiB of memory, and views of up to {:.1} GiB",
        gibibytes(device.memory_bytes),
        gibibytes(device.max_view_bytes)
    );
    println!("  blocks of up to {} threads, with {} bytes of fast scratch", device.max_threads, device.shared_bytes);
    device.lacks.iter().for_each(|lack| println!("  lacks {lack}"));
}

/// Gives the number of checks that fail. A device may refuse one that needs what it lacks.
fn self_test(space: &Space) -> usize {
    let has_lacks = space.device_info().is_some_and(|device| !device.lacks.is_empty());
    let fails = |(name, check): &&(&str, Check)| {
        let started = Instant::now();
        let (verdict, has_failed) = match Parity::on([einkorn::cpu(), space.clone()]).check(check) {
            Ok(_) => (format!("same bits as the CPU ({:.1} s)", started.elapsed().as_secs_f64()), false),
            Err(error) if has_lacks && error.kind() == ErrorKind::Unsupported => (format!("refused: {error}"), false),
            Err(error) => (format!("FAILED: {error}"), true),
        };
        println!("  {name}: {verdict}");
        has_failed
    };
    CHECKS.iter().filter(fails).count()
}

/// Bits that look random, from SplitMix64's mixer.
#[einkorn::function]
fn noise(i: usize) -> u64 {
    let word = (i as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word ^ word >> 27
}

/// Terms of both signs, whose sum depends on the order of its additions.
#[einkorn::function]
fn term(i: usize) -> f32 {
    (noise(i) as i32) as f32 * (noise(i) >> 54) as f32
}

fn bits(values: Vec<f32>) -> Vec<u64> {
    values.into_iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits().into() }).collect()
}

/// Any bits are operands, so subnormals and infinities are too.
fn single_arithmetic(space: &Space) -> Result<Vec<u64>> {
    let results = space.parallel_map(
        "single",
        0..COUNT,
        kernel!(|i| {
            let [a, b, c] = [0, 1, 2].map(|k| f32::from_bits(noise(3 * i + k) as u32));
            [a / b, a.abs().sqrt(), a * b + c, a.mul_add(b, c), a % b, (a as i64) as f32]
        }),
    )?;
    Ok(bits(results.to_vec()?.concat()))
}

fn double_arithmetic(space: &Space) -> Result<Vec<u64>> {
    let results = space.parallel_map(
        "double",
        0..COUNT,
        kernel!(|i| {
            let [a, b, c] = [0, 1, 2].map(|k| f64::from_bits(noise(3 * i + k)));
            let x = f64::from(term(i)) * 1e-10;
            let all =
                [a / b, a.abs().sqrt(), a * b + c, a.mul_add(b, c), x.sin(), x.exp(), f64::from((x as f32).tanh())];
            all.map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() })
        }),
    )?;
    Ok(results.to_vec()?.concat())
}

fn reductions(space: &Space) -> Result<Vec<u64>> {
    let sums =
        [0, 1, 33, COUNT, 30 * COUNT].map(|count| space.parallel_reduce("sum", 0..count, Sum, kernel!(|i| term(i))));
    Ok(bits(sums.into_iter().collect::<Result<_>>()?))
}

fn scans(space: &Space) -> Result<Vec<u64>> {
    let mut sums = View::<f32, 1>::zeros(space, "sums", [10 * COUNT])?;
    space.parallel_scan(
        "scan",
        0..10 * COUNT,
        Sum,
        kernel!(|i| term(i)),
        kernel!(|i, prefix| sums[i] = prefix.exclusive),
    )?;
    Ok(bits(sums.to_vec()?))
}

fn teams(space: &Space) -> Result<Vec<u64>> {
    let rows = Scratch::<f32, 1>::per_team([70]);
    let mut totals = View::<f32, 2>::zeros(space, "totals", [3, 100])?;
    for (shape, (size, length)) in [(3, 4), (128, 1), (32, 32)].into_iter().enumerate() {
        space.parallel_for(
            "teams",
            Team::new(100).team_size(size).vector_length(length),
            kernel!(|team| {
                let rank = team.league_rank();
                team.parallel_for(TeamThreadRange(0..rank % 70), |row| {
                    rows[row] = team.parallel_reduce(ThreadVectorRange(0..row), Sum, |k| term(rank + k));
                });
                totals[[shape, rank]] = team.parallel_reduce(TeamVectorRange(0..70), Sum, |row| rows[69 - row]);
            }),
        )?;
    }
    Ok(bits(totals.to_vec()?))
}

fn atomics(space: &Space) -> Result<Vec<u64>> {
    let mut counts = View::<u16, 1>::zeros(space, "counts", [1000])?;
    let mut sums = View::<f32, 1>::zeros(space, "sums", [1000])?;
    space.parallel_for(
        "atomics",
        0..COUNT,
        kernel!(|i| {
            counts.atomic_add(noise(i) as usize % 1000, 1);
            sums.atomic_add(noise(i) as usize % 1000, term(i));
        }),
    )?;
    Ok(counts.to_vec()?.into_iter().map(u64::from).chain(bits(sums.to_vec()?)).collect())
}

fn sorts(space: &Space) -> Result<Vec<u64>> {
    let mut keys = space.parallel_map("keys", 0..COUNT, kernel!(|i| noise(i)))?;
    einkorn::algorithms::sort(&mut keys)?;
    keys.to_vec()
}

/// One team of several indexes out of bounds, while the others wait at their barriers.
fn faults(space: &Space) -> Result<Vec<u64>> {
    let x = View::<u32, 1>::zeros(space, "x", [999])?;
    let outcome = space.parallel_reduce(
        "faults",
        Team::new(10),
        Sum,
        kernel!(|team| { team.parallel_reduce(TeamThreadRange(0..100), Sum, |k| x[100 * team.league_rank() + k]) }),
    );
    match outcome {
        Err(error) if error.kind() == ErrorKind::Fault => Ok(error.to_string().bytes().map(u64::from).collect()),
        other => other.map(|_| Vec::new()),
    }
}

fn recordings(space: &Space) -> Result<Vec<u64>> {
    let mut x = space.parallel_map("x", 0..COUNT, kernel!(|i| noise(i)))?;
    let mut step = space.record("step", &mut x, |x| {
        space.parallel_for("mix", 0..COUNT, kernel!(|i| x[i] = noise(x[i] as usize >> 1)))?;
        space.parallel_for("flip", 0..COUNT / 2, kernel!(|i| x[2 * i] = !x[2 * i]))
    })?;
    (0..3).try_for_each(|_| step.replay(&mut x))?;
    x.to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn opencl_passes() {
        assert_eq!(self_test(&einkorn::opencl(0).unwrap()), 0);
    }

    #[test]
    fn the_check_of_faults_sees_one() {
        let text: String = faults(&einkorn::cpu()).unwrap().into_iter().map(|byte| byte as u8 as char).collect();
        assert!(text.contains("999"), "{text}");
    }
}
