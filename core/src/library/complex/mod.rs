//! `num_complex::Complex`, with num-complex's own formulas, so that the host gets the same bits.

mod functions;

pub use functions::ComplexFunctions;
use num_complex::Complex;

use super::iterators::Total;
use super::numbers::Identities;
use super::{Real, mirrors};
use crate::function;

macro_rules! operators {
    ($(
        $operator:ident $method:ident $assign:ident $assign_method:ident $sign:tt:
        |$a:ident, $b:ident| $both:expr, $real_right:expr, $real_left:expr;
    )*) => {$(
        operators!(@one [T: Real] Complex<T>, Complex<T>, Complex<T>, $operator $method |$a, $b| $both);
        operators!(@one [T: Real] Complex<T>, T, Complex<T>, $operator $method |$a, $b| $real_right);
        operators!(@one [] f32, Complex<f32>, Complex<f32>, $operator $method |$a, $b| $real_left);
        operators!(@one [] f64, Complex<f64>, Complex<f64>, $operator $method |$a, $b| $real_left);
        operators!(@assign Complex<T>, $assign $assign_method $sign);
        operators!(@assign T, $assign $assign_method $sign);
    )*};
    (@one [$($generics:tt)*] $left:ty, $right:ty, $output:ty, $operator:ident $method:ident |$a:ident, $b:ident| $parts:expr) => {
        #[function(builtin)]
        impl<$($generics)*> mirrors::$operator<$right> for $left {
            type Output = $output;

            fn $method(self, $b: $right) -> $output {
                let $a = self;
                let (re, im) = $parts;
                Complex { re, im }
            }
        }
    };
    (@assign $right:ty, $assign:ident $method:ident $sign:tt) => {
        #[function(builtin)]
        impl<T: Real> mirrors::$assign<$right> for Complex<T> {
            fn $method(&mut self, other: $right) {
                *self = *self $sign other;
            }
        }
    };
}

operators! {
    Add add AddAssign add_assign +: |a, b| (a.re + b.re, a.im + b.im), (a.re + b, a.im), (a + b.re, b.im);
    Sub sub SubAssign sub_assign -: |a, b| (a.re - b.re, a.im - b.im), (a.re - b, a.im), (a - b.re, 0.0 - b.im);
    Mul mul MulAssign mul_assign *: |a, b|
        (a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re),
        (a.re * b, a.im * b),
        (a * b.re, a * b.im);
    Div div DivAssign div_assign /: |a, b|
        ((a.re * b.re + a.im * b.im) / b.norm_sqr(), (a.im * b.re - a.re * b.im) / b.norm_sqr()),
        (a.re / b, a.im / b),
        (a * b.re / b.norm_sqr(), 0.0 - a * b.im / b.norm_sqr());
}

#[function(builtin)]
impl<T: Real> mirrors::Neg for Complex<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Complex { re: -self.re, im: -self.im }
    }
}

#[function(builtin)]
impl<T: Real> mirrors::PartialEq for Complex<T> {
    fn eq(&self, other: &Self) -> bool {
        self.re == other.re && self.im == other.im
    }
}

#[function(builtin)]
impl<T: Real> mirrors::From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Complex { re, im: T::NOUGHT }
    }
}

#[function(builtin)]
impl<T: Real> mirrors::Default for Complex<T> {
    fn default() -> Self {
        Self::zero()
    }
}

#[function(builtin)]
impl<T: Real> Total<Self> for Complex<T> {
    fn empty_sum() -> Self {
        Self::zero()
    }

    fn empty_product() -> Self {
        Self::one()
    }
}

#[function(builtin)]
impl<T: Real> Identities for Complex<T> {
    fn zero() -> Self {
        Self::new(T::NOUGHT, T::NOUGHT)
    }

    fn one() -> Self {
        Self::new(T::UNIT, T::NOUGHT)
    }
}

#[function(builtin)]
pub trait ComplexMethods<T: Real>: Identities {
    fn new(re: T, im: T) -> Self;

    fn __parts(self) -> (T, T);

    fn i() -> Self {
        Self::new(T::NOUGHT, T::UNIT)
    }

    fn from_polar(r: T, theta: T) -> Self {
        let (sin, cos) = theta.sin_cos();
        Self::new(r * cos, r * sin)
    }

    fn cis(phase: T) -> Self {
        Self::from_polar(T::UNIT, phase)
    }

    fn conj(&self) -> Self {
        let (re, im) = self.__parts();
        Self::new(re, -im)
    }

    fn norm_sqr(&self) -> T {
        let (re, im) = self.__parts();
        re * re + im * im
    }

    fn norm(self) -> T {
        let (re, im) = self.__parts();
        re.hypot(im)
    }

    fn arg(self) -> T {
        let (re, im) = self.__parts();
        im.atan2(re)
    }

    fn scale(&self, factor: T) -> Self {
        let (re, im) = self.__parts();
        Self::new(re * factor, im * factor)
    }

    fn unscale(&self, divisor: T) -> Self {
        let (re, im) = self.__parts();
        Self::new(re / divisor, im / divisor)
    }

    fn inv(&self) -> Self {
        self.conj().unscale(self.norm_sqr())
    }

    fn exp(self) -> Self {
        let (re, im) = self.__parts();
        if re.is_infinite() && !im.is_finite() {
            return if re < T::NOUGHT { Self::zero() } else { Self::new(re, T::nan()) };
        }
        if re.is_nan() && im == T::NOUGHT {
            return self;
        }
        Self::from_polar(re.exp(), im)
    }

    fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }
}

#[function(builtin)]
impl<T: Real> ComplexMethods<T> for Complex<T> {
    fn new(re: T, im: T) -> Self {
        Complex { re, im }
    }

    fn __parts(self) -> (T, T) {
        (self.re, self.im)
    }
}
