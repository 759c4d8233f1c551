//! Runs one case on every space.

// Each test binary uses a part of this.
#![allow(dead_code, unused_macros)]

pub mod child;
pub mod random;

use std::fmt::Debug;

use einkorn::parity::Parity;
use einkorn::{Error, ErrorKind, Result, Space};

/// Counts of nothing, one, those around a warp and a block, and a large prime.
pub const SIZES: [usize; 10] = [0, 1, 2, 31, 32, 33, 1023, 1024, 1025, 20_011];

/// Turns each case into five tests: `closure` and `compiled` on the CPU, `emulator`, `opencl` and `gpu`.
///
/// A case checks its results against an answer of its own, and returns them. They must then be the
/// same on each space as in the closure on one CPU thread. They are compared as `Debug` prints them, which tells any
/// two floats apart unless both are NaN.
///
/// An `opencl` or `gpu` test is skipped unless it is asked for with `--ignored`, and then fails without its device.
macro_rules! on_every_space {
    ($($(#[$attribute:meta])* fn $name:ident($space:ident) $body:block)*) => {$(
        $(#[$attribute])*
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            #[allow(clippy::let_unit_value)]
            fn case($space: &einkorn::Space) -> einkorn::Result<String> {
                let results = $body;
                Ok(format!("{results:?}"))
            }

            #[test]
            fn closure() {
                $crate::support::agree(case, [2, 7].map(|threads| einkorn::cpu_with_code(threads, einkorn::CpuCode::Closure)));
            }

            #[test]
            fn compiled() {
                $crate::support::agree(case, [1, 7].map(|threads| einkorn::cpu_with_code(threads, einkorn::CpuCode::Compiled)));
            }

            #[test]
            #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
            fn emulator() {
                $crate::support::agree(case, [einkorn::space("cuda-emulator")]);
            }

            #[test]
            #[ignore = "needs an OpenCL device"]
            fn opencl() {
                $crate::support::agree(case, [einkorn::opencl(0)]);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                $crate::support::agree(case, [einkorn::cuda(0)]);
            }
        }
    )*};
}

/// As `on_every_space!`, for a case whose output is under test. It runs in a process of its own, where
/// `EINKORN_SPACE` names the space, and the second block checks what that process printed.
macro_rules! printed_on_every_space {
    ($(fn $name:ident($space:ident) $body:block => |$printed:ident| $check:block)*) => {$(
        mod $name {
            use super::*;

            fn case($space: einkorn::Space) -> einkorn::Result<()> {
                $body;
                Ok(())
            }

            fn run(test: &str, space: &str) {
                let code = if test == "compiled" { test } else { "closure" };
                let variables = [("EINKORN_SPACE", Some(space)), ("EINKORN_CPU", Some(code)), ("RAYON_NUM_THREADS", Some("3"))];
                let $printed = $crate::support::child::run(module_path!(), test, &variables, || {
                    case(einkorn::default_space().unwrap()).unwrap();
                });
                $check
            }

            #[test]
            fn closure() {
                run("closure", "cpu");
            }

            #[test]
            fn compiled() {
                run("compiled", "cpu");
            }

            #[test]
            #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
            fn emulator() {
                run("emulator", "cuda-emulator");
            }

            #[test]
            #[ignore = "needs an OpenCL device"]
            fn opencl() {
                run("opencl", "opencl");
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() {
                run("gpu", "cuda");
            }
        }
    )*};
}

pub fn agree(case: fn(&Space) -> Result<String>, spaces: impl IntoIterator<Item = Result<Space>>) {
    let spaces =
        std::iter::once(einkorn::cpu_with_code(1, einkorn::CpuCode::Closure)).chain(spaces).map(Result::unwrap);
    Parity::on(spaces).check(|space| Ok(without_iterations(&case(space)?).into_bytes())).unwrap();
}

/// Whether a space is quick enough for the largest cases.
pub fn is_gpu(space: &Space) -> bool {
    space.device_info().is_some_and(|device| device.is_gpu)
}

/// If several iterations fault alike, spaces may differ on which one they name.
fn without_iterations(text: &str) -> String {
    [", in iteration ", ", in team "].into_iter().fold(text.to_owned(), |text, start| {
        let mut pieces = text.split(start);
        let first = pieces.next();
        first.into_iter().chain(pieces.map(|piece| piece.find(':').map_or(piece, |end| &piece[end..]))).collect()
    })
}

/// `assert_eq!` for long lists: it shows the first difference only.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: impl IntoIterator<Item = T>, context: impl Debug) {
    let expected: Vec<T> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len(), "the lengths differ, for {context:?}");
    if let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) {
        panic!("element {at} of {} is {:?}, not {:?}, for {context:?}", found.len(), found[at], expected[at]);
    }
}

/// The bits of floats, to tell -0 from +0.
pub fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// The indices of `shape`, in row-major order.
pub fn indices<const N: usize>(shape: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    let count = if shape.contains(&0) { 0 } else { shape.iter().product() };
    (0..count).map(move |number| std::array::from_fn(|d| number / shape[d + 1..].iter().product::<usize>() % shape[d]))
}

/// The error of a call that must fail with `kind`, in a text that has each of `words`.
#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &[&str]) -> Error {
    let Err(error) = outcome else { panic!("no error, where one with {words:?} was due") };
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
    error
}

#[track_caller]
pub fn assert_invalid<T>(outcome: Result<T>, words: &[&str]) -> Error {
    assert_fails(outcome, ErrorKind::InvalidInput, words)
}

/// A fault comes from its call, or from the next one that waits.
#[track_caller]
pub fn assert_faults<T>(space: &Space, outcome: Result<T>, words: &[&str]) -> Error {
    assert_fails(outcome.and_then(|_| space.fence()), ErrorKind::Fault, words)
}

/// The GPU for a case that is too large for any other device. `EINKORN_SPACE=opencl` chooses OpenCL's.
pub fn gpu() -> Result<Space> {
    einkorn::default_space().inspect(|space| assert!(is_gpu(space), "`{}` is not a GPU", space.name()))
}
