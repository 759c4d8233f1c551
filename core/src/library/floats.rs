//! The methods of floats, other than the transcendental ones.
//!
//! `frontend/macros/src/body/foreign.rs` lists their names.

use std::cmp::Ordering;
use std::f64::consts;

use einkorn_frontend::Intrinsic;
use einkorn_ir::{BinaryOp, UnaryOp};
use num_traits::Float;

use super::cast;
use super::numbers::{Integer, Primitive, Real};
use crate::function;

macro_rules! float_methods {
    (
        unary { $($method:ident $op:ident;)* } constants { $($name:ident)* } to_integer { $($to:ident $integer:ident;)* }
        $($others:tt)*
    ) => {
        #[function(builtin)]
        #[allow(non_snake_case)]
        pub trait FloatMethods: Real {
            $(
                #[intrinsic(Self::describe_intrinsic(Intrinsic::Unary(UnaryOp::$op)))]
                fn $method(self) -> Self {
                    Float::$method(self)
                }
            )*
            $(
                fn $name() -> Self {
                    cast(consts::$name)
                }
            )*

            $(
                fn $to(&self) -> Option<$integer> {
                    whole_part(cast(*self))
                }
            )*

            $($others)*
        }
    };
}

float_methods! {
    unary { abs Abs; sqrt Sqrt; floor Floor; ceil Ceil; trunc Trunc; }
    constants {
        E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
        LN_10 LN_2 LOG10_E LOG2_E PI SQRT_2 TAU
    }

    to_integer { to_i32 i32; to_i64 i64; to_isize isize; to_u32 u32; to_u64 u64; to_usize usize; }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::Unary(UnaryOp::RoundTiesEven)))]
    fn round_ties_even(self) -> Self {
        self.rounded_to_even()
    }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::MulAdd))]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.fused_with(factor, addend)
    }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::Binary(BinaryOp::CopySign)))]
    fn copysign(self, sign: Self) -> Self {
        self.with_sign_of(sign)
    }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::Bitcast(<Self::Word as Primitive>::SCALAR)))]
    fn to_bits(self) -> Self::Word {
        self.encoding()
    }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::Bitcast(Self::SCALAR)))]
    fn from_bits(bits: Self::Word) -> Self {
        Self::of_encoding(bits)
    }

    fn round(self) -> Self {
        let whole = self.trunc();
        if (self - whole).abs() >= cast::<Self, f64>(0.5) { whole + Self::UNIT.copysign(self) } else { whole }
    }

    fn fract(self) -> Self {
        self - self.trunc()
    }

    fn recip(self) -> Self {
        Self::UNIT / self
    }

    fn signum(self) -> Self {
        if self.is_nan() { self } else { Self::UNIT.copysign(self) }
    }

    fn div_euclid(self, other: Self) -> Self {
        let quotient = (self / other).trunc();
        if self % other < Self::NOUGHT {
            return if other > Self::NOUGHT { quotient - Self::UNIT } else { quotient + Self::UNIT };
        }
        quotient
    }

    fn rem_euclid(self, other: Self) -> Self {
        let remainder = self % other;
        if remainder < Self::NOUGHT { remainder + other.abs() } else { remainder }
    }

    fn midpoint(self, other: Self) -> Self {
        let half = cast::<Self, f64>(0.5);
        let can_add = self.abs() <= Self::LARGEST * half && other.abs() <= Self::LARGEST * half;
        if can_add { (self + other) * half } else { self * half + other * half }
    }

    fn to_degrees(self) -> Self {
        self * Self::DEGREES_PER_RADIAN
    }

    fn to_radians(self) -> Self {
        self * (Self::PI() / cast::<Self, f64>(180.0))
    }

    fn is_nan(self) -> bool {
        self != self
    }

    fn is_infinite(self) -> bool {
        self.abs() == Self::HIGHEST
    }

    fn is_finite(self) -> bool {
        self.abs() < Self::HIGHEST
    }

    fn is_normal(self) -> bool {
        self.abs() >= Self::SMALLEST_NORMAL && self.is_finite()
    }

    fn is_subnormal(self) -> bool {
        self.abs() < Self::SMALLEST_NORMAL && self != Self::NOUGHT
    }

    fn classify(self) -> std::num::FpCategory {
        use std::num::FpCategory;
        match () {
            () if self.is_nan() => FpCategory::Nan,
            () if self.is_infinite() => FpCategory::Infinite,
            () if self.is_normal() => FpCategory::Normal,
            () if self.is_subnormal() => FpCategory::Subnormal,
            () => FpCategory::Zero,
        }
    }

    fn is_sign_negative(self) -> bool {
        cast::<i64, _>(self.to_bits().cast_signed()) < 0
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        let key = |value: Self| -> i64 {
            let bits: i64 = cast(value.to_bits().cast_signed());
            if bits < 0 { bits ^ i64::MAX } else { bits }
        };
        key(*self).cmp(&key(*other))
    }

    fn nan() -> Self {
        Self::NOT_A_NUMBER
    }

    fn infinity() -> Self {
        Self::HIGHEST
    }

    fn neg_infinity() -> Self {
        Self::LOWEST
    }

    fn neg_zero() -> Self {
        -Self::NOUGHT
    }

    fn epsilon() -> Self {
        Self::GAP_AT_ONE
    }

    fn min_value() -> Self {
        -Self::LARGEST
    }

    fn max_value() -> Self {
        Self::LARGEST
    }

    fn min_positive_value() -> Self {
        Self::SMALLEST_NORMAL
    }

    fn to_f64(&self) -> Option<f64> {
        Some(cast(*self))
    }

    fn to_f32(&self) -> Option<f32> {
        Some(cast(*self))
    }
}

impl<T: Real> FloatMethods for T {}

/// Lets the macros check that a path such as `Float::abs` is applied to a float.
pub trait Floating: Real {
    type Itself;

    fn __float(self) -> Self {
        self
    }
}

impl<T: Real> Floating for T {
    type Itself = T;
}

/// The number without its fraction, if a `T` can hold that.
#[function(builtin)]
fn whole_part<T: Integer>(value: f64) -> Option<T> {
    // A 64-bit type's highest value rounds up to the end, and adding 1 leaves it there.
    let (whole, start, end): (f64, f64, f64) = (value.trunc(), cast(T::LOWEST), cast::<f64, T>(T::HIGHEST) + 1.0);
    if whole >= start && whole < end { Some(cast(whole)) } else { None }
}
