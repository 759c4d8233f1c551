//! The operators of dual numbers, and what else a float has an intrinsic for.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Sub, SubAssign};

use super::Dual;
use crate::function;
use crate::library::standard::from_fn;
use crate::library::{Primitive, Real, cast};

macro_rules! steps {
    ($($name:ident)*) => {$(
        #[function]
        impl<T: Real, const N: usize> Dual<T, N> {
            /// As for a float. The derivatives are zero.
            pub fn $name(self) -> Self {
                Self::constant(self.value.$name())
            }
        }
    )*};
}

steps!(floor ceil trunc);

macro_rules! comparisons {
    ($($name:ident $sign:tt)*) => {$(
        #[function]
        impl<T: Real, const N: usize> Dual<T, N> {
            pub(super) fn $name(&self, other: &Self) -> bool {
                self.value $sign other.value
            }
        }
    )*};
}

comparisons!(equals == differs != is_below < is_at_most <= is_above > is_at_least >=);

#[function]
impl<T: Real, const N: usize> Dual<T, N> {
    /// As for a float. At a zero, the zero's sign picks the side.
    pub fn abs(self) -> Self {
        if self.value.is_sign_negative() { -self } else { self }
    }

    /// As for a float.
    pub fn copysign(self, sign: Self) -> Self {
        if self.value.is_sign_negative() == sign.value.is_sign_negative() { self } else { -self }
    }

    /// As for a float. Of two equal values it takes the one that is lower in the first direction in which they part.
    pub fn min(self, other: Self) -> Self {
        let value = self.value.min(other.value);
        if self.value != other.value && !value.is_nan() {
            return if self.value == value { self } else { other };
        }
        // The reducers need the same result for either order of the two.
        let mut derivatives: [T; N] = from_fn(|k| self.derivatives[k].min(other.derivatives[k]));
        for k in (0..N).rev() {
            if self.derivatives[k] < other.derivatives[k] {
                derivatives = self.derivatives;
            } else if self.derivatives[k] > other.derivatives[k] {
                derivatives = other.derivatives;
            }
        }
        Self { value, derivatives }
    }

    /// As for a float. Of two equal values it takes the one that is higher in the first direction in which they part.
    pub fn max(self, other: Self) -> Self {
        -(-self).min(-other)
    }

    /// As for a float.
    #[track_caller]
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let part = |k: usize| {
            self.derivatives[k].mul_add(factor.value, self.value.mul_add(factor.derivatives[k], addend.derivatives[k]))
        };
        Self { value: self.value.mul_add(factor.value, addend.value), derivatives: from_fn(part) }
    }

    #[track_caller]
    pub(super) fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, derivatives: from_fn(|k| self.derivatives[k] + other.derivatives[k]) }
    }

    #[track_caller]
    pub(super) fn minus(self, other: Self) -> Self {
        Self { value: self.value - other.value, derivatives: from_fn(|k| self.derivatives[k] - other.derivatives[k]) }
    }

    #[track_caller]
    pub(super) fn times(self, other: Self) -> Self {
        let part = |k: usize| self.derivatives[k] * other.value + self.value * other.derivatives[k];
        Self { value: self.value * other.value, derivatives: from_fn(part) }
    }

    #[track_caller]
    pub(super) fn over(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self { value, derivatives: from_fn(|k| (self.derivatives[k] - value * other.derivatives[k]) / other.value) }
    }

    #[track_caller]
    pub(super) fn modulo(self, other: Self) -> Self {
        let value = self.value % other.value;
        self.chain_both(other, value, (T::UNIT, ((value - self.value) / other.value).round()))
    }

    pub(super) fn opposite(self) -> Self {
        Self { value: -self.value, derivatives: self.derivatives.map(|d| -d) }
    }

    pub(super) fn nearest_even(self) -> Self {
        Self::constant(self.value.round_ties_even())
    }

    pub(super) fn bits_of_value(self) -> T::Word {
        self.value.to_bits()
    }

    pub(super) fn constant_of_bits(bits: T::Word) -> Self {
        Self::constant(T::from_bits(bits))
    }

    pub(super) fn value_as<To: Primitive>(self) -> To {
        cast(self.value)
    }

    pub(super) fn constant_of<From: Primitive>(value: From) -> Self {
        Self::constant(cast(value))
    }

    pub(super) fn unchanged(self) -> Self {
        self
    }
}

/// The operators between a dual number and a plain one, which spend nothing on the plain one's derivatives.
macro_rules! mixed {
    ($($operator:ident $method:ident $assign:ident $assign_method:ident $sign:tt: |$x:ident, $k:ident| $right:expr, $left:expr;)*) => {$(
        #[function]
        impl<T: Real, const N: usize> $operator<T> for Dual<T, N> {
            type Output = Self;

            #[track_caller]
            fn $method(self, $k: T) -> Self {
                let $x = self;
                Self { value: $x.value $sign $k, derivatives: $right }
            }
        }

        #[function]
        impl<T: Real, const N: usize> $assign<T> for Dual<T, N> {
            #[track_caller]
            fn $assign_method(&mut self, $k: T) {
                *self = *self $sign $k;
            }
        }

        mixed!(@left f32 $operator $method $sign |$x, $k| $left);
        mixed!(@left f64 $operator $method $sign |$x, $k| $left);
    )*};
    (@left $float:ident $operator:ident $method:ident $sign:tt |$x:ident, $k:ident| $left:expr) => {
        #[function]
        impl<const N: usize> $operator<Dual<$float, N>> for $float {
            type Output = Dual<$float, N>;

            #[track_caller]
            fn $method(self, $x: Dual<$float, N>) -> Dual<$float, N> {
                let $k = self;
                Dual { value: $k $sign $x.value, derivatives: $left }
            }
        }
    };
}

mixed! {
    Add add AddAssign add_assign +: |x, k| x.derivatives, x.derivatives;
    Sub sub SubAssign sub_assign -: |x, k| x.derivatives, x.derivatives.map(|d| -d);
    Mul mul MulAssign mul_assign *: |x, k| x.derivatives.map(|d| d * k), x.derivatives.map(|d| k * d);
    Div div DivAssign div_assign /: |x, k| x.derivatives.map(|d| d / k), x.derivatives.map(|d| -(k / x.value * d) / x.value);
}
