//! Plain Rust as the judge of a kernel.

use std::fmt::Debug;

/// Small numbers of both signs, which take every branch of most cases.
pub const SMALL: [i64; 15] = [-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7];

/// Runs a kernel's body and a plain closure's on each input, checks that they agree, and gives the
/// results. One body can serve as both.
macro_rules! like_rust {
    ($space:expr, $inputs:expr, |$input:pat_param| $body:expr) => {
        like_rust!($space, $inputs, |$input| $body, $body)
    };
    ($space:expr, $inputs:expr, |$input:pat_param| $body:expr, $plain:expr) => {{
        let inputs = $inputs.to_vec();
        let (view, len) = (einkorn::View::from_slice($space, "inputs", [inputs.len()], &inputs)?, inputs.len());
        let mut results = einkorn::View::zeros($space, "results", [len])?;
        let expected: Vec<_> = inputs.iter().map(|&$input| $plain).collect();
        $crate::oracle::same_type(&results, &expected);
        let kernel = einkorn::kernel!(|i: usize| {
            let $input = view[i];
            results[i] = $body;
        });
        $space.parallel_for("like_rust", 0..len, kernel)?;
        $crate::oracle::compare(&inputs, results.to_vec()?, &expected)
    }};
}

/// The same for many expressions in one kernel. Each is cast to `$word`, and is named if it differs.
macro_rules! each_like_rust {
    ($space:expr, $inputs:expr, $word:ty, |$input:pat_param| [$($expression:expr),* $(,)?]) => {{
        $crate::oracle::NAMES.set(&[$(stringify!($expression)),*]);
        let results = like_rust!($space, $inputs, |$input| [$($expression as $word),*]);
        $crate::oracle::NAMES.set(&[]);
        results
    }};
}

/// Declares the same items twice: in `marked` with `#[einkorn::function]`, and in `plain` without.
macro_rules! marked_and_plain {
    (types { $($ty:item)* } $($item:item)*) => {
        mod marked {
            #[allow(unused_imports)]
            use super::*;
            $($ty)*
            $(#[einkorn::function] $item)*
        }

        mod plain {
            #[allow(unused_imports)]
            use super::*;
            $($ty)*
            $($item)*
        }
    };
}

thread_local! {
    /// What each element of a result stands for.
    pub static NAMES: std::cell::Cell<&'static [&'static str]> = const { std::cell::Cell::new(&[]) };
}

pub fn same_type<T>(_: &einkorn::View<T, 1>, _: &[T]) {}

/// `Debug` tells any two floats apart, unless both are NaN.
#[track_caller]
pub fn compare<I: Debug, T: Debug>(inputs: &[I], found: Vec<T>, expected: &[T]) -> Vec<T> {
    assert!(!inputs.is_empty() && found.len() == expected.len());
    for (input, (found, expected)) in inputs.iter().zip(found.iter().zip(expected)) {
        let (found, expected) = (format!("{found:?}"), format!("{expected:?}"));
        for (position, (found, expected)) in found.split(", ").zip(expected.split(", ")).enumerate() {
            let name = NAMES.get().get(position).unwrap_or(&"");
            assert!(found == expected, "for {input:?}, part {position} {name} is {found}, and Rust gives {expected}");
        }
    }
    found
}
