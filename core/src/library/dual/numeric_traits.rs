//! The traits of std and num-traits that host code knows a dual number by.

use std::cmp::Ordering;
use std::num::FpCategory;
use std::{fmt, iter, ops};

use num_traits::{Float, FloatConst, Num, NumCast, One, ToPrimitive, Zero};

use super::Dual;
use crate::library::{Primitive, Real};

macro_rules! operators {
    ($($operator:ident $method:ident $assign:ident $assign_method:ident $ours:ident;)*) => {$(
        impl<T: Real, const N: usize> ops::$operator for Dual<T, N> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                self.$ours(other)
            }
        }

        impl<T: Real, const N: usize> ops::$assign for Dual<T, N> {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$ours(other);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign plus;
    Sub sub SubAssign sub_assign minus;
    Mul mul MulAssign mul_assign times;
    Div div DivAssign div_assign over;
    Rem rem RemAssign rem_assign modulo;
}

impl<T: Real, const N: usize> ops::Neg for Dual<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        self.opposite()
    }
}

/// Compares only the values.
impl<T: Real, const N: usize> PartialEq for Dual<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// Compares only the values.
impl<T: Real, const N: usize> PartialOrd for Dual<T, N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

impl<T: Real, const N: usize> Default for Dual<T, N> {
    fn default() -> Self {
        Self::NOUGHT
    }
}

impl<T: Real, const N: usize> From<T> for Dual<T, N> {
    fn from(value: T) -> Self {
        Self::constant(value)
    }
}

impl<T: Real, const N: usize> iter::Sum for Dual<T, N> {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::neg_zero(), Self::plus)
    }
}

impl<T: Real, const N: usize> iter::Product for Dual<T, N> {
    fn product<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::UNIT, Self::times)
    }
}

macro_rules! formats {
    ($($format:ident)*) => {$(
        /// Writes the value, and then the derivatives in brackets.
        impl<T: Real, const N: usize> fmt::$format for Dual<T, N> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$format::fmt(&self.value, formatter)?;
                formatter.write_str(" [")?;
                for (direction, derivative) in self.derivatives.iter().enumerate() {
                    formatter.write_str(if direction == 0 { "" } else { ", " })?;
                    fmt::$format::fmt(derivative, formatter)?;
                }
                formatter.write_str("]")
            }
        }
    )*};
}

formats!(Display LowerExp);

/// Each gives a constant.
macro_rules! constants {
    ($($name:ident)*) => {$(
        fn $name() -> Self {
            Self::constant(T::$name())
        }
    )*};
}

/// Each asks the value.
macro_rules! of_value {
    ($($name:ident($($by:tt)?) -> $result:ty;)*) => {$(
        fn $name($($by)? self) -> $result {
            self.value.$name()
        }
    )*};
}

/// Each calls the inherent method.
macro_rules! inherent {
    ($($name:ident($($argument:ident: $ty:ty),*))*) => {$(
        fn $name(self $(, $argument: $ty)*) -> Self {
            Self::$name(self $(, $argument)*)
        }
    )*};
}

impl<T: Real, const N: usize> Zero for Dual<T, N> {
    constants!(zero);

    of_value!(is_zero(&) -> bool;);
}

impl<T: Real, const N: usize> One for Dual<T, N> {
    constants!(one);
}

impl<T: Real, const N: usize> Num for Dual<T, N> {
    type FromStrRadixErr = T::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, T::FromStrRadixErr> {
        T::from_str_radix(text, radix).map(Self::constant)
    }
}

impl<T: Real, const N: usize> ToPrimitive for Dual<T, N> {
    of_value! {
        to_i64(&) -> Option<i64>;
        to_u64(&) -> Option<u64>;
        to_i128(&) -> Option<i128>;
        to_u128(&) -> Option<u128>;
        to_f64(&) -> Option<f64>;
    }
}

/// A dual number of the same type keeps its derivatives. Any other number becomes a constant.
impl<T: Real, const N: usize> NumCast for Dual<T, N> {
    fn from<From: ToPrimitive>(number: From) -> Option<Self> {
        if typeid::of::<From>() == typeid::of::<Self>() {
            // SAFETY: the types are the same but for lifetimes, of which `Self` has none.
            return Some(unsafe { std::mem::transmute_copy(&number) });
        }
        <T as NumCast>::from(number).map(Self::constant)
    }
}

impl<T: Real, const N: usize> FloatConst for Dual<T, N> {
    constants! {
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
        LN_10 LN_2 LOG10_E LOG10_2 LOG2_E LOG2_10 PI SQRT_2 TAU
    }
}

impl<T: Real, const N: usize> Float for Dual<T, N> {
    constants!(nan infinity neg_infinity neg_zero min_value min_positive_value max_value epsilon);

    of_value! {
        is_nan() -> bool;
        is_infinite() -> bool;
        is_finite() -> bool;
        is_normal() -> bool;
        is_sign_positive() -> bool;
        is_sign_negative() -> bool;
        classify() -> FpCategory;
        integer_decode() -> (u64, i16, i8);
    }

    inherent! {
        floor() ceil() trunc() abs() sqrt() cbrt() exp() exp2() exp_m1() ln() log2() log10() ln_1p()
        sin() cos() tan() asin() acos() atan() sinh() cosh() tanh() asinh() acosh() atanh()
        min(other: Self) max(other: Self) copysign(sign: Self) hypot(other: Self) atan2(other: Self)
        powi(exponent: i32) powf(exponent: Self) mul_add(factor: Self, addend: Self)
    }

    fn sin_cos(self) -> (Self, Self) {
        Self::sin_cos(self)
    }

    fn round(self) -> Self {
        Self::constant(self.value.round())
    }

    fn signum(self) -> Self {
        Self::constant(self.value.signum())
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn recip(self) -> Self {
        Self::UNIT / self
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn abs_sub(self, other: Self) -> Self {
        if self <= other { Self::NOUGHT } else { self - other }
    }

    fn to_degrees(self) -> Self {
        self * Self::constant(T::UNIT.to_degrees())
    }

    fn to_radians(self) -> Self {
        self * Self::constant(T::UNIT.to_radians())
    }
}
