//! Sums: one that rounds at each join, and one that rounds once.

use super::Reducer;
use super::arithmetic::{Arithmetic, Summand};
use crate::function;
use crate::library::accumulator::{Accumulator, SumOfF64};

/// The sum of numbers, complex numbers or arrays. Integers wrap.
///
/// A struct is summed by its own marked `+`, from the value whose numbers are all zero.
#[derive(Clone, Copy, Debug, Default, crate::macros::Value)]
pub struct Sum;

#[function]
impl<T: Summand> Reducer<T> for Sum {
    type Output = T;
    type State = T;
    type Exact = EstimatedSum;
    type Estimator = Self;
    const IS_EXACT: bool = T::NEVER_ROUNDS;

    fn exact(&self) -> EstimatedSum {
        EstimatedSum
    }

    fn estimator(&self) -> Self {
        *self
    }

    fn identity(&self) -> T {
        T::empty_sum()
    }

    fn lift(&self, item: T) -> T {
        item
    }

    fn join(&self, left: T, right: T) -> T {
        left.added(right)
    }

    fn finish(&self, state: T) -> T {
        state
    }
}

/// The exact sum of floats, rounded once to the nearest float, with ties to even. It is the same in any order, and
/// however the items are split.
///
/// Complex numbers and arrays are summed part by part, and integers wrap. No
/// partial sum overflows. A NaN, or infinities of both signs, give NaN. A sum of zero is +0, unless every item is -0.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let x = View::from_slice(&space, "x", [5], &[1e308, 1e308, 0.1, -1e308, -1e308])?;
/// assert_eq!(space.parallel_reduce("total", 0..5, ExactSum, kernel!(|i| x[i]))?, 0.1);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, crate::macros::Value)]
pub struct ExactSum;

/// The first attempt at an [`ExactSum`], which is nearly always right, and knows when it may not be.
#[derive(Clone, Copy, Debug, crate::macros::Value)]
pub struct EstimatedSum;

macro_rules! sums {
    ($($name:ident $family:ident $accumulator:ident;)*) => {$(
        #[function]
        impl<T: $family> Reducer<T> for $name {
            type Output = T;
            type State = T::$accumulator;
            type Exact = Self;
            type Estimator = EstimatedSum;
            const IS_EXACT: bool = T::NEVER_ROUNDS;
            const DOUBTFUL_PARTS: usize = <T::$accumulator as Accumulator<T>>::DOUBTFUL_PARTS;

            fn exact(&self) -> Self {
                *self
            }

            fn estimator(&self) -> EstimatedSum {
                EstimatedSum
            }

            fn identity(&self) -> Self::State {
                <T::$accumulator as Accumulator<T>>::of_nothing()
            }

            fn lift(&self, item: T) -> Self::State {
                <T::$accumulator as Accumulator<T>>::of_term(item)
            }

            fn join(&self, left: Self::State, right: Self::State) -> Self::State {
                <T::$accumulator as Accumulator<T>>::merged(left, right)
            }

            fn finish(&self, state: Self::State) -> T {
                <T::$accumulator as Accumulator<T>>::total(state)
            }

            fn part_of(&self, item: &T, part: usize) -> f64 {
                <T::$accumulator as Accumulator<T>>::part_of(item, part)
            }

            fn is_certain(&self, state: &Self::State, part: usize) -> bool {
                <T::$accumulator as Accumulator<T>>::is_certain(state, part)
            }

            fn mend(&self, result: &mut T, part: usize, exact: &SumOfF64) {
                <T::$accumulator as Accumulator<T>>::mend(result, part, exact);
            }
        }
    )*};
}

sums! {
    ExactSum Arithmetic Exactly;
    EstimatedSum Summand Quickly;
}
