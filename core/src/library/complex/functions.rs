//! Roots, powers and trigonometry of complex numbers.
//!
//! The formula decides which side of a branch cut an argument is on, so all but `sqrt` keep to num-complex's.

use num_complex::Complex;

use crate::function;
use crate::library::{Real, cast};
use crate::macros::remote;

#[remote(pub trait ComplexFunctions)]
impl<T: Real> Complex<T> {
    fn is_nan(self) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }

    fn is_infinite(self) -> bool {
        !self.is_nan() && !self.is_finite()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    fn is_normal(self) -> bool {
        self.re.is_normal() && self.im.is_normal()
    }

    fn l1_norm(&self) -> T {
        self.re.abs() + self.im.abs()
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn finv(self) -> Self {
        let norm = self.norm();
        self.conj().unscale(norm).unscale(norm)
    }

    fn fdiv(self, divisor: Self) -> Self {
        self * divisor.finv()
    }

    /// The root's larger part is √((|z| + |re|) / 2), in which nothing cancels. The other follows by a division.
    fn sqrt(self) -> Self {
        let (re, im, half) = (self.re.abs(), self.im.abs(), cast::<T, f64>(0.5));
        let (larger, smaller) = if im == T::NOUGHT {
            (re.sqrt(), im)
        } else if im.is_infinite() {
            (im, im)
        } else {
            // Scaling keeps the sum from overflowing, and from being subnormal.
            let step = if re.max(im) > T::UNIT { half * half } else { T::epsilon().recip() };
            let (x, y) = (re * step * step, im * step * step);
            let larger = (half * (x.hypot(y) + x)).sqrt() / step;
            (larger, if re == T::NOUGHT { larger } else { im / (larger + larger) })
        };
        let (re, im) = if self.re < T::NOUGHT { (smaller, larger) } else { (larger, smaller) };
        Complex { re: re.abs(), im: im.copysign(self.im) }
    }

    fn cbrt(self) -> Self {
        Self::from_polar(self.norm().cbrt(), self.arg() / cast::<T, f64>(3.0))
    }

    fn powu(&self, exponent: u32) -> Self {
        let (mut square, mut product, mut rest) = (*self, Self::one(), exponent);
        // The first factor replaces the 1, since a product with 1 can change a zero's sign or make a NaN.
        let mut is_first = true;
        while rest != 0 {
            if rest & 1 == 1 {
                product = if is_first { square } else { product * square };
                is_first = false;
            }
            rest >>= 1u32;
            if rest != 0 {
                square = square * square;
            }
        }
        product
    }

    fn powi(&self, exponent: i32) -> Self {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }

    fn powf(self, exponent: T) -> Self {
        if exponent == T::NOUGHT {
            Self::one()
        } else {
            Self::from_polar(self.norm().powf(exponent), self.arg() * exponent)
        }
    }

    fn powc(self, exponent: Self) -> Self {
        if exponent.is_zero() { Self::one() } else { (exponent * self.ln()).exp() }
    }

    fn expf(self, base: T) -> Self {
        Self::from_polar(base.powf(self.re), self.im * base.ln())
    }

    fn exp2(self) -> Self {
        Self::from_polar(self.re.exp2(), self.im * T::LN_2())
    }

    fn log(self, base: T) -> Self {
        self.ln().unscale(base.ln())
    }

    fn log2(self) -> Self {
        self.ln().unscale(T::LN_2())
    }

    fn log10(self) -> Self {
        self.ln().unscale(T::LN_10())
    }

    fn sin(self) -> Self {
        transposed(transposed(self).sinh())
    }

    fn cos(self) -> Self {
        transposed(self).cosh().conj()
    }

    fn tan(self) -> Self {
        transposed(transposed(self).tanh())
    }

    fn sinh(self) -> Self {
        let (sin, cos) = self.im.sin_cos();
        Complex { re: self.re.sinh() * cos, im: self.re.cosh() * sin }
    }

    fn cosh(self) -> Self {
        let (sin, cos) = self.im.sin_cos();
        Complex { re: self.re.cosh() * cos, im: self.re.sinh() * sin }
    }

    fn tanh(self) -> Self {
        let twice = self + self;
        let (sin, cos) = twice.im.sin_cos();
        Self::new(twice.re.sinh(), sin).unscale(twice.re.cosh() + cos)
    }

    fn asin(self) -> Self {
        let cosine = (Self::one() - self * self).sqrt();
        -Self::i() * (cosine + Self::i() * self).ln()
    }

    fn acos(self) -> Self {
        let sine = (Self::one() - self * self).sqrt();
        -Self::i() * (Self::i() * sine + self).ln()
    }

    fn atan(self) -> Self {
        if self.re == T::NOUGHT && self.im.abs() == T::UNIT {
            return Self::new(T::NOUGHT, self.im * T::HIGHEST);
        }
        log_ratio(Self::i() * self) / (Self::i() + Self::i())
    }

    fn asinh(self) -> Self {
        (self + (Self::one() + self * self).sqrt()).ln()
    }

    fn acosh(self) -> Self {
        let two = Self::one() + Self::one();
        let (above, below) = ((self + Self::one()) / two, (self - Self::one()) / two);
        two * (above.sqrt() + below.sqrt()).ln()
    }

    fn atanh(self) -> Self {
        if self.im == T::NOUGHT && self.re.abs() == T::UNIT {
            return Self::new(self.re * T::HIGHEST, T::NOUGHT);
        }
        log_ratio(self) / (Self::one() + Self::one())
    }
}

/// The number with its parts exchanged, which turns a hyperbolic function into a circular one.
#[function(builtin)]
fn transposed<T: Real>(z: Complex<T>) -> Complex<T> {
    Complex { re: z.im, im: z.re }
}

/// ln((1 + z) / (1 - z)).
#[function(builtin)]
fn log_ratio<T: Real>(z: Complex<T>) -> Complex<T> {
    (Complex::<T>::one() + z).ln() - (Complex::<T>::one() - z).ln()
}
