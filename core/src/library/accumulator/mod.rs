//! The states of sums that are rounded once.
//!
//! A fixed-point number holds any sum of floats exactly, and is slow. An estimate is quick, and knows whether it is
//! near enough to round as the exact sum does. Each [`Number`](super::Number) names its accumulator of either kind.

mod compound;
mod estimate;
mod fixed_point;

pub use compound::{Rounded, Wrapped};
pub use estimate::{EstimateOfF32, EstimateOfF64};
pub use fixed_point::{SumOfF32, SumOfF64};

use crate::{Value, function};

/// A sum of terms of type `T` that has not been rounded yet.
///
/// The floats in a `T` are its *parts*, which are numbered in the order they are declared.
#[function(builtin)]
pub trait Accumulator<T>: Value {
    /// How many parts [`Self::total`] may get wrong. That is all of them, or none.
    const DOUBTFUL_PARTS: usize = 0;

    fn of_nothing() -> Self;
    fn of_term(term: T) -> Self;
    fn merged(self, other: Self) -> Self;
    fn total(self) -> T;

    fn part_of(_term: &T, _part: usize) -> f64 {
        0.0
    }

    /// Whether this part of the total is the correctly rounded sum.
    fn is_certain(&self, _part: usize) -> bool {
        true
    }

    /// Sets a part of a total, from the exact sum of that part of all terms.
    fn mend(_total: &mut T, _part: usize, _exact: &SumOfF64) {}
}
