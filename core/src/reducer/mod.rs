//! Reducers: what a reduction makes of the values that a kernel returns.
//!
//! Reducers are written in the kernel language, so every backend runs the same code.

mod arithmetic;
mod join;
mod located;
mod logical;
mod sums;
mod tuples;
mod unfinished;

use einkorn_frontend::{Estimating, Folding, Site};

#[cfg(any(feature = "glam", feature = "half", feature = "nalgebra"))]
pub(crate) use arithmetic::Ordered;
pub use arithmetic::{Arithmetic, Max, Min, MinMax, Product, Summand};
pub use join::Join;
pub use located::{MaxLoc, MinLoc};
pub use logical::{All, Any, BitAnd, BitOr, BitXor};
pub use sums::{ExactSum, Sum};
pub(crate) use unfinished::Unfinished;

use crate::library::accumulator::SumOfF64;
use crate::{Capture, Value, function};

/// A way to combine values of type `T`: one of the reducers of this crate, or a tuple of them.
/// For an operator of your own, use [`Join`].
#[function]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot reduce values of type `{T}`",
    note = "the kernel's last expression is its contribution, and takes no semicolon; for a type or an operator of your own, use `Join`"
)]
pub trait Reducer<T>: Capture + Copy {
    /// The result of the reduction.
    type Output: Value;
    #[doc(hidden)]
    type State: Value;
    /// A reducer whose `Estimator` is this one with an estimate of the exact sum in place of each `Sum`.
    #[doc(hidden)]
    type Exact: Reducer<T, Output = Self::Output>;
    /// This reducer, with a quick estimate in place of each `ExactSum`.
    #[doc(hidden)]
    type Estimator: Reducer<T, Output = Self::Output>;
    /// Whether the reducer picks one of its items, and the same one in any order.
    #[doc(hidden)]
    const SELECTS: bool = false;
    /// Whether `join` is quick, and gives the same bits however the items are grouped.
    #[doc(hidden)]
    const IS_EXACT: bool = false;
    /// How many floats of an item an estimator sums. They are the item's *parts*.
    #[doc(hidden)]
    const DOUBTFUL_PARTS: usize = 0;

    #[doc(hidden)]
    fn exact(&self) -> Self::Exact;

    #[doc(hidden)]
    fn estimator(&self) -> Self::Estimator;

    /// True only if joining the item to `best` would change nothing.
    #[doc(hidden)]
    fn beats(&self, _best: Self::State, _item: &T) -> bool {
        false
    }

    #[doc(hidden)]
    fn identity(&self) -> Self::State;

    #[doc(hidden)]
    fn lift(&self, item: T) -> Self::State;

    #[doc(hidden)]
    fn join(&self, left: Self::State, right: Self::State) -> Self::State;

    #[doc(hidden)]
    fn finish(&self, state: Self::State) -> Self::Output;

    #[doc(hidden)]
    fn part_of(&self, _item: &T, _part: usize) -> f64 {
        0.0
    }

    /// Whether an estimator would finish with the correctly rounded sum of a part.
    #[doc(hidden)]
    fn is_certain(&self, _state: &Self::State, _part: usize) -> bool {
        true
    }

    #[doc(hidden)]
    fn is_settled(&self, state: Self::State) -> bool {
        (0..Self::DOUBTFUL_PARTS).all(|part| self.is_certain(&state, part))
    }

    /// Sets a part of a result, from its exact sum.
    #[doc(hidden)]
    fn mend(&self, _result: &mut Self::Output, _part: usize, _exact: &SumOfF64) {}
}

/// A reducer whose state and result are a value of the items' own type.
macro_rules! plain_reducer {
    (
        $(#[$documentation:meta])*
        $name:ident for [$($generics:tt)*] $item:ty: $identity:expr, |$left:ident, $right:ident| $join:expr
    ) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, crate::macros::Value)]
        pub struct $name;

        #[crate::function]
        impl<$($generics)*> crate::Reducer<$item> for $name {
            type Output = $item;
            type State = $item;
            type Exact = Self;
            type Estimator = Self;

            fn exact(&self) -> Self {
                *self
            }

            fn estimator(&self) -> Self {
                *self
            }

            fn identity(&self) -> $item {
                $identity
            }

            fn lift(&self, item: $item) -> $item {
                item
            }

            fn join(&self, $left: $item, $right: $item) -> $item {
                $join
            }

            fn finish(&self, state: $item) -> $item {
                state
            }
        }
    };
}

use plain_reducer;

/// A reducer's methods, as the lowering takes them.
pub(crate) fn folding<R: Reducer<T>, T>() -> Folding {
    Folding {
        identity: || R::__identity(&Site::NOWHERE, None).description(),
        lift: || R::__lift(&Site::NOWHERE, None).description(),
        join: || R::__join(&Site::NOWHERE, None).description(),
        finish: || R::__finish(&Site::NOWHERE, None).description(),
        output: R::Output::ty,
        is_exact: R::IS_EXACT,
        estimating: if const { R::Estimator::DOUBTFUL_PARTS == 0 } { None } else { Some(estimating::<R, T>) },
    }
}

fn estimating<R: Reducer<T>, T>() -> Estimating {
    Estimating {
        estimator: || R::__estimator(&Site::NOWHERE, None).description(),
        folding: folding::<R::Estimator, T>(),
        is_settled: || R::Estimator::__is_settled(&Site::NOWHERE, None).description(),
    }
}
