//! Dual numbers, which carry derivatives through any code that is generic over `Real`.
//!
//! A dual number is a `Number`, so every operator, method and reducer of numbers takes it. Where a float has an
//! intrinsic, `number.rs` names a function of this module instead.

mod accumulator;
mod arithmetic;
mod functions;
#[allow(unsafe_code)]
mod number;
#[allow(unsafe_code)]
mod numeric_traits;

use super::Real;
use super::standard::from_fn;
use crate::function;

/// A number with its derivatives in `N` directions. It is a [`Real`], so a function that is generic over `Real` gives
/// its derivatives when it is called with these, in a kernel or on the host.
///
/// The value has the bits that the same code gives for a `T`. Comparisons look only at the value, so the code takes the
/// same branches too. For second derivatives, `T` can be a `Dual` itself.
///
/// ```
/// use einkorn::Dual;
/// use einkorn::prelude::*;
///
/// #[einkorn::function]
/// fn residual<T: Real>([slope, offset]: [T; 2], x: f64) -> T {
///     (slope * T::from(x).unwrap() + offset).powi(2)
/// }
///
/// let parameters = Dual::variables([2.0, -1.0]);
/// let loss = einkorn::default_space()?.parallel_reduce("loss", 0..3, Sum, kernel!(|i| residual(parameters, i as f64)))?;
/// assert_eq!((loss.value, loss.derivatives), (11.0, [14.0, 6.0]));
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, crate::macros::Value)]
#[repr(C)]
pub struct Dual<T, const N: usize> {
    /// The number itself.
    pub value: T,
    /// Its derivative in each direction.
    pub derivatives: [T; N],
}

#[function]
impl<T: Real, const N: usize> Dual<T, N> {
    /// A number that depends on no variable.
    pub fn constant(value: T) -> Self {
        Self { value, derivatives: [T::NOUGHT; N] }
    }

    /// The variable of one direction: its derivative is 1 there, and 0 in the others.
    ///
    /// # Panics
    ///
    /// If `direction` is not below `N`. In a launch that is a fault.
    #[track_caller]
    pub fn variable(value: T, direction: usize) -> Self {
        assert!(direction < N, "a dual number with {} directions has no direction {direction}", N);
        Self { value, derivatives: from_fn(|k| if k == direction { T::UNIT } else { T::NOUGHT }) }
    }

    /// The variables of all directions, in order.
    pub fn variables(values: [T; N]) -> [Self; N] {
        from_fn(|k| Self::variable(values[k], k))
    }

    /// The chain rule: a function of this number, from the function's `value` and `slope` there.
    ///
    /// A derivative of zero stays zero even if the slope is not finite, since nothing changes in that direction.
    ///
    /// ```
    /// let x = einkorn::Dual::<f64, 2>::variable(3.0, 0);
    /// assert_eq!(x.chain(x.value * x.value, 2.0 * x.value).derivatives, [6.0, 0.0]);
    /// ```
    #[track_caller]
    pub fn chain(self, value: T, slope: T) -> Self {
        let is_singular = !slope.is_finite();
        let scaled = |d: T| if is_singular && d == T::NOUGHT { T::NOUGHT } else { d * slope };
        Self { value, derivatives: self.derivatives.map(scaled) }
    }

    /// The chain rule for a function of two numbers.
    #[track_caller]
    fn chain_both(self, other: Self, value: T, (slope, other_slope): (T, T)) -> Self {
        Self { value, ..self.chain(T::NOUGHT, slope) + other.chain(T::NOUGHT, other_slope) }
    }
}
