//! The four types of number that matrices hold.

use std::fmt::{Debug, LowerExp};
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use einkorn_core::{Arithmetic, Element, Real};
use einkorn_macros::function;
use num_complex::Complex;

/// `f32`, `f64`, `Complex<f32>` or `Complex<f64>`. Kernels can call its methods, whose names hide none of std's.
///
/// ```
/// use einkorn::linalg::Scalar;
/// use einkorn::prelude::*;
///
/// fn peak<T: Scalar>(x: &ViewRef<T, 1>) -> einkorn::Result<T::Real> {
///     x.space().parallel_reduce("peak", 0..x.len(), Max, kernel!(|i| x[i].modulus()))
/// }
///
/// assert_eq!(peak(&View::from_slice(&einkorn::cpu(), "x", [2], &[1.0f64, -3.0])?)?, 3.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
pub trait Scalar:
    Element
    + bytemuck::Pod
    + Arithmetic
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + PartialEq
    + Debug
    + LowerExp
    + Sealed
{
    /// The type of the real and imaginary parts.
    type Real: Real;
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// Whether the type has an imaginary part.
    const IS_COMPLEX: bool;
    /// The gap between 1 and the next real number.
    const PRECISION: f64;

    /// The number nearest to `re + i im`. A real type ignores `im`.
    fn from_parts(re: f64, im: f64) -> Self;

    /// The real and imaginary parts.
    fn parts(self) -> [f64; 2];

    /// The complex conjugate.
    fn conjugate(self) -> Self;

    /// The absolute value.
    fn modulus(self) -> Self::Real;

    /// The product with a real number.
    fn scaled(self, factor: Self::Real) -> Self;

    /// The quotient. Unlike `/` on complex numbers, it does not square the divisor, which could overflow.
    fn divided_by(self, divisor: Self) -> Self;

    /// `self * factor + term`, in fused operations.
    fn times_plus(self, factor: Self, term: Self) -> Self;
}

pub trait Sealed {}

macro_rules! scalars {
    ($($real:ident)*) => {$(
        impl Sealed for $real {}
        impl Sealed for Complex<$real> {}

        #[function]
        impl Scalar for $real {
            type Real = $real;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const IS_COMPLEX: bool = false;
            const PRECISION: f64 = $real::EPSILON as f64;

            fn from_parts(re: f64, _im: f64) -> Self {
                re as $real
            }

            fn parts(self) -> [f64; 2] {
                [self as f64, 0.0]
            }

            fn conjugate(self) -> Self {
                self
            }

            fn modulus(self) -> $real {
                self.abs()
            }

            fn scaled(self, factor: $real) -> Self {
                self * factor
            }

            fn divided_by(self, divisor: Self) -> Self {
                self / divisor
            }

            fn times_plus(self, factor: Self, term: Self) -> Self {
                self.mul_add(factor, term)
            }
        }

        #[function]
        impl Scalar for Complex<$real> {
            type Real = $real;
            const ZERO: Self = Complex { re: 0.0, im: 0.0 };
            const ONE: Self = Complex { re: 1.0, im: 0.0 };
            const IS_COMPLEX: bool = true;
            const PRECISION: f64 = $real::EPSILON as f64;

            fn from_parts(re: f64, im: f64) -> Self {
                Complex { re: re as $real, im: im as $real }
            }

            fn parts(self) -> [f64; 2] {
                [self.re as f64, self.im as f64]
            }

            fn conjugate(self) -> Self {
                self.conj()
            }

            fn modulus(self) -> $real {
                self.norm()
            }

            fn scaled(self, factor: $real) -> Self {
                self.scale(factor)
            }

            fn divided_by(self, divisor: Self) -> Self {
                let size = divisor.re.abs().max(divisor.im.abs());
                self.unscale(size) / divisor.unscale(size)
            }

            fn times_plus(self, factor: Self, term: Self) -> Self {
                Complex {
                    re: self.re.mul_add(factor.re, (-self.im).mul_add(factor.im, term.re)),
                    im: self.re.mul_add(factor.im, self.im.mul_add(factor.re, term.im)),
                }
            }
        }
    )*};
}

scalars!(f32 f64);

#[function]
pub(crate) fn narrow<R: Real>(x: f64) -> R {
    R::from(x).unwrap_or(R::nan())
}

#[function]
pub(crate) fn is_finite<T: Scalar>(x: T) -> bool {
    let [re, im] = x.parts();
    re.is_finite() && im.is_finite()
}

#[function]
pub(crate) fn is_nan<T: Scalar>(x: T) -> bool {
    let [re, im] = x.parts();
    re.is_nan() | im.is_nan()
}

/// The modulus, within a factor of √2.
#[function]
pub(crate) fn magnitude<T: Scalar>(x: T) -> f64 {
    let [re, im] = x.parts();
    if T::IS_COMPLEX { re.abs() + im.abs() } else { re.abs() }
}

/// The real part of `conj(a) b`.
#[function]
pub(crate) fn real_product<T: Scalar>(a: T, b: T) -> f64 {
    let ([a_re, a_im], [b_re, b_im]) = (a.parts(), b.parts());
    if T::IS_COMPLEX { a_re * b_re + a_im * b_im } else { a_re * b_re }
}

/// Whether `pivot` is finite, and larger than the rounding errors of the `count` terms that were subtracted to make
/// it. `subtracted` is the sum of their magnitudes. No scaling of rows or columns changes the answer.
#[function]
pub(crate) fn is_usable_pivot<T: Scalar>(pivot: T, subtracted: f64, count: usize) -> bool {
    is_finite(pivot) && magnitude(pivot) > subtracted * (T::PRECISION * (count + 1) as f64)
}

/// `alpha sum + beta old`. As in the BLAS, `old` is not read if `beta` is zero.
#[function]
pub(crate) fn combine<T: Scalar>(alpha: T, sum: T, beta: T, old: impl Fn() -> T) -> T {
    if beta == T::ZERO { alpha * sum } else { alpha * sum + beta * old() }
}
