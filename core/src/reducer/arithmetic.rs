//! The arithmetic of reducers, on numbers and element by element on arrays, with `Product` and the extremes.

use std::array::from_fn;

use einkorn_frontend::Intrinsic;
use num_complex::Complex;

use super::{Reducer, plain_reducer};
use crate::capture::blank;
use crate::library::accumulator::Accumulator;
use crate::library::{Number, NumberMethods, Real, wrapping_add, wrapping_mul};
use crate::{Value, function};

/// What `Sum` can reduce. Arrays are reduced element by element, and a struct by its own `+`.
#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "`Sum` cannot reduce values of type `{Self}`",
    note = "it takes numbers, arrays, and structs with `#[einkorn::function]` on their `impl Add`; a tuple takes a tuple of reducers",
    note = "the kernel's last expression is its contribution, and takes no semicolon"
)]
pub trait Summand: Value {
    /// The states of a sum that is rounded once, as for a [`Number`], if the type has such a sum.
    type Exactly: Accumulator<Self>;
    #[doc(hidden)]
    type Quickly: Accumulator<Self>;
    #[doc(hidden)]
    const NEVER_ROUNDS: bool = false;

    #[intrinsic(Intrinsic::Zero(Self::ty))]
    fn empty_sum() -> Self {
        blank()
    }

    fn added(self, other: Self) -> Self;
}

/// What `Sum`, `ExactSum` and `Product` can reduce: numbers, complex numbers, and arrays of them, element by element.
/// It is a bound for generic code, and cannot be implemented.
///
/// ```
/// use einkorn::prelude::*;
///
/// fn total<T: einkorn::Element + einkorn::Arithmetic>(x: &ViewRef<T, 1>) -> einkorn::Result<T> {
///     x.space().parallel_reduce("total", 0..x.len(), Sum, kernel!(|i| x[i]))
/// }
///
/// assert_eq!(total(&View::from_slice(&einkorn::cpu(), "x", [2], &[[1, 2], [3, 4]])?)?, [4, 6]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "`Product` and `ExactSum` cannot reduce values of type `{Self}`",
    note = "they take numbers, complex numbers and arrays; a tuple takes a tuple of reducers, and anything else takes `Join`",
    note = "the kernel's last expression is its contribution, and takes no semicolon"
)]
pub trait Arithmetic: Summand {
    #[doc(hidden)]
    fn empty_product() -> Self;
    #[doc(hidden)]
    fn multiplied(self, other: Self) -> Self;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "`Min` and `Max` cannot reduce values of type `{Self}`",
    note = "they take numbers and arrays; a tuple takes a tuple of reducers, `MinLoc` or `MaxLoc`, and anything else takes `Join`"
)]
pub trait Ordered: Value {
    fn empty_min() -> Self;
    fn empty_max() -> Self;
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
}

#[function(builtin)]
impl<T: Number> Summand for T {
    type Exactly = T::ExactAccumulator;
    type Quickly = T::QuickAccumulator;
    const NEVER_ROUNDS: bool = T::IS_INTEGER;

    fn empty_sum() -> T {
        T::NOUGHT
    }

    fn added(self, other: T) -> T {
        wrapping_add(self, other)
    }
}

#[function(builtin)]
impl<T: Number> Arithmetic for T {
    fn empty_product() -> T {
        T::UNIT
    }

    fn multiplied(self, other: T) -> T {
        wrapping_mul(self, other)
    }
}

#[function(builtin)]
impl<T: Number> Ordered for T {
    fn empty_min() -> T {
        T::HIGHEST
    }

    fn empty_max() -> T {
        T::LOWEST
    }

    fn lesser(self, other: T) -> T {
        self.min(other)
    }

    fn greater(self, other: T) -> T {
        self.max(other)
    }
}

#[function(builtin)]
impl<T: Real> Summand for Complex<T> {
    type Exactly = (T::ExactAccumulator, T::ExactAccumulator);
    type Quickly = (T::QuickAccumulator, T::QuickAccumulator);

    fn empty_sum() -> Self {
        Self::zero()
    }

    fn added(self, other: Self) -> Self {
        self + other
    }
}

#[function(builtin)]
impl<T: Real> Arithmetic for Complex<T> {
    fn empty_product() -> Self {
        Self::one()
    }

    fn multiplied(self, other: Self) -> Self {
        self * other
    }
}

macro_rules! elementwise {
    ($family:ident: $($empty:ident $join:ident),* $(; $flag:ident, $($accumulator:ident),*)?) => {
        #[function(builtin)]
        impl<T: $family, const N: usize> $family for [T; N] {
            $(
                $(type $accumulator = [T::$accumulator; N];)*
                const $flag: bool = T::$flag;
            )?

            $(
                fn $empty() -> Self {
                    [T::$empty(); N]
                }

                fn $join(self, other: Self) -> Self {
                    from_fn(|index| self[index].$join(other[index]))
                }
            )*
        }
    };
}

elementwise!(Summand: empty_sum added; NEVER_ROUNDS, Exactly, Quickly);
elementwise!(Arithmetic: empty_product multiplied);
elementwise!(Ordered: empty_min lesser, empty_max greater);

plain_reducer! {
    /// The product of numbers, complex numbers or arrays. Integers wrap.
    Product for [T: Arithmetic] T: T::empty_product(), |left, right| left.multiplied(right)
}

plain_reducer! {
    /// The lowest of numbers or arrays. It skips NaN, puts -0 below +0, and is infinite for no floats.
    Min for [T: Ordered] T: T::empty_min(), |left, right| left.lesser(right)
}

plain_reducer! {
    /// The highest of numbers or arrays, by the rules of [`Min`].
    Max for [T: Ordered] T: T::empty_max(), |left, right| left.greater(right)
}

/// The results of [`Min`] and [`Max`], as a pair, from one value an item.
#[derive(Clone, Copy, Debug, Default, crate::macros::Value)]
pub struct MinMax;

#[function]
impl<T: Ordered> Reducer<T> for MinMax {
    type Output = (T, T);
    type State = (T, T);
    type Exact = Self;
    type Estimator = Self;

    fn exact(&self) -> Self {
        *self
    }

    fn estimator(&self) -> Self {
        *self
    }

    fn identity(&self) -> (T, T) {
        (T::empty_min(), T::empty_max())
    }

    fn lift(&self, item: T) -> (T, T) {
        (item, item)
    }

    fn join(&self, left: (T, T), right: (T, T)) -> (T, T) {
        (left.0.lesser(right.0), left.1.greater(right.1))
    }

    fn finish(&self, state: (T, T)) -> (T, T) {
        state
    }
}
