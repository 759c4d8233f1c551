//! Other crates' numbers in kernels, against those crates' own results.

/// Runs the same expression in a kernel and on the host. Each number may be off by `$tolerance` of 1 or of itself.
#[allow(unused_macros)]
macro_rules! like_the_crate {
    ($space:expr, $inputs:expr, $tolerance:expr, |$input:pat_param| $body:expr) => {{
        let inputs = $inputs.to_vec();
        let view = einkorn::View::from_slice($space, "inputs", [inputs.len()], &inputs)?;
        let kernel = einkorn::kernel!(|i: usize| {
            let $input = view[i];
            $body
        });
        let found = $space.parallel_map("results", 0..inputs.len(), kernel)?.to_vec()?;
        for (input, found) in inputs.iter().zip(&found) {
            let $input = *input;
            crate::numbers::assert_close(input, found, &$body, $tolerance);
        }
        found
    }};
}

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "nalgebra")]
mod nalgebra;
mod remote;

/// Compares the words and the numbers that `Debug` prints.
#[allow(dead_code)]
#[track_caller]
fn assert_close<T: std::fmt::Debug>(input: &impl std::fmt::Debug, found: &T, expected: &T, tolerance: f64) {
    let texts = [found, expected].map(|value| format!("{value:?}"));
    let [found, expected] = texts.each_ref().map(|text| text.split([' ', ',', '(', ')', '[', ']']).collect::<Vec<_>>());
    for (position, (ours, theirs)) in found.iter().zip(&expected).enumerate() {
        let numbers = ours.parse::<f64>().ok().zip(theirs.parse::<f64>().ok());
        let is_close = numbers.is_some_and(|(ours, theirs)| (ours - theirs).abs() <= tolerance * theirs.abs().max(1.0));
        let before = || found[position.saturating_sub(30)..position].join(" ");
        assert!(ours == theirs || is_close, "for {input:?}, {ours} is not {theirs}, after {}", before());
    }
    assert_eq!(found.len(), expected.len());
}

/// Lists of numbers between -3 and 3.
#[allow(dead_code)]
fn samples<const N: usize>() -> Vec<[f64; N]> {
    let mut rng = fastrand::Rng::with_seed(N as u64);
    (0..40).map(|_| std::array::from_fn(|_| 6.0 * rng.f64() - 3.0)).collect()
}
