//! The families of primitive types, and what native code needs of each.

use std::fmt::{Debug, Display, LowerExp};
use std::iter::{Product, Sum};
use std::ops::{BitAnd, BitOr, BitXor, Not};

use einkorn_frontend::{Description, Intrinsic};
use einkorn_ir::{BinaryOp, Scalar};
use num_traits::ops::overflowing::{OverflowingAdd, OverflowingMul, OverflowingSub};
use num_traits::{AsPrimitive, Float, FloatConst, NumAssign, PrimInt, WrappingNeg, WrappingShl, WrappingShr};

use super::accumulator::{Accumulator, EstimateOfF32, EstimateOfF64, SumOfF32, SumOfF64, Wrapped};
use super::conversions::NumCastMethod;
use super::extremes;
use super::neighbours::Neighbours;
use super::transcendental::Transcendental;
use crate::capture::Relaxed;
use crate::fault::{self, Site};
use crate::{Value, function};

/// A number or a `bool`. A dual number counts as one, and has the `SCALAR` of its parts.
pub trait Primitive: Value + Relaxed + PartialOrd + Debug + Display + Default {
    const SCALAR: Scalar;
    /// Zero. A `T: Real` has these constants in scope, so their names avoid those that other traits use.
    const NOUGHT: Self;
    const UNIT: Self;

    /// Rust's `as`. It widens to 64 bits, which loses nothing, and casts from there.
    fn cast_to<T: Primitive>(self) -> T;

    fn cast_i64(value: i64) -> Self;
    fn cast_u64(value: u64) -> Self;
    fn cast_f32(value: f32) -> Self;
    fn cast_f64(value: f64) -> Self;

    #[inline(always)]
    fn cast_from<T: Primitive>(value: T) -> Self {
        value.cast_to()
    }

    /// What the lowering is to do for an intrinsic of this type.
    fn describe_intrinsic(intrinsic: Intrinsic) -> Description {
        intrinsic.into()
    }

    fn describe_cast_to<T: Primitive>() -> Description {
        Intrinsic::Cast(T::SCALAR).into()
    }

    fn describe_cast_from<T: Primitive>() -> Description {
        T::describe_cast_to::<Self>()
    }
}

pub trait Number: Primitive + bytemuck::Pod {
    /// The states of a sum that is rounded once: one that is always right, and one that is quick.
    type ExactAccumulator: Accumulator<Self>;
    type QuickAccumulator: Accumulator<Self>;
    type BeyondRank: BeyondRank<Self>;

    /// The ends of the type's range. For floats they are the infinities.
    const LOWEST: Self;
    const HIGHEST: Self;

    /// One of `+ - * / %`, with its faults.
    fn operator(self, op: BinaryOp, other: Self, site: Site) -> Self;

    /// One of `Add`, `Sub`, `Mul`, `Min` and `Max`, as the IR defines them.
    fn operation(self, op: BinaryOp, other: Self) -> Self;

    fn negated(self, site: Site) -> Self;
}

/// What must be kept of a number, beside its rank in the order, to have it again: nothing, or all of a dual number.
#[function(builtin)]
pub trait BeyondRank<T>: Value {
    fn kept_of(number: T) -> Self;

    /// `ranked` is the plain number that has the rank.
    fn restored(self, ranked: T) -> T;
}

#[function(builtin)]
impl<T> BeyondRank<T> for () {
    fn kept_of(_: T) -> Self {}

    fn restored(self, ranked: T) -> T {
        ranked
    }
}

#[function(builtin)]
impl<T: Value> BeyondRank<T> for (T,) {
    fn kept_of(number: T) -> Self {
        (number,)
    }

    fn restored(self, _: T) -> T {
        self.0
    }
}

/// An integer or a `bool`.
pub trait Bits:
    Primitive + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

pub trait Integer:
    Number
    + Bits
    + PrimInt
    + OverflowingAdd
    + OverflowingSub
    + OverflowingMul
    + WrappingNeg
    + WrappingShl
    + WrappingShr
    + AsPrimitive<u64>
{
    type Unsigned: Integer;
    type Signed: Integer;
    const WIDTH: u32;
    const IS_SIGNED: bool;
}

/// A signed integer or a float.
pub trait Signed: Number {}

pub trait Unsigned: Integer {}

/// `f32`, `f64` or a [`Dual`](crate::Dual), for kernels and functions that work with all three.
///
/// A `Real` is a [`num_traits::Float`], whose methods kernels can call, with the constants of
/// [`num_traits::FloatConst`] and all that views and reducers need.
///
/// ```
/// use einkorn::prelude::*;
///
/// fn halve<T: Real>(space: &Space, x: &mut ViewRef<T, 1>) -> einkorn::Result<()> {
///     space.parallel_for("halve", 0..x.len(), kernel!(|i| x[i] *= T::from(0.5).unwrap()))
/// }
///
/// let space = einkorn::cpu();
/// let mut x = View::from_slice(&space, "x", [2], &[1.0f32, 3.0])?;
/// halve(&space, &mut x)?;
/// assert_eq!(x.to_vec()?, [0.5, 1.5]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub trait Real:
    Float + FloatConst + NumAssign + Sum + Product + LowerExp + FloatFormat + Transcendental + Neighbours + NumCastMethod
{
}

impl Real for f32 {}
impl Real for f64 {}

/// What the library needs of a float, and num-traits' `Float` lacks. The names differ from std's, so as to hide none.
pub trait FloatFormat: Signed {
    type Word: Unsigned;
    const NOT_A_NUMBER: Self;
    const GAP_AT_ONE: Self;
    const LARGEST: Self;
    const SMALLEST_NORMAL: Self;
    const DEGREES_PER_RADIAN: Self;

    fn rounded_to_even(self) -> Self;
    fn fused_with(self, factor: Self, addend: Self) -> Self;
    fn with_sign_of(self, sign: Self) -> Self;
    fn encoding(self) -> Self::Word;
    fn of_encoding(bits: Self::Word) -> Self;
}

macro_rules! primitive {
    ($ty:ty, $scalar:expr, $via:ident) => {
        impl Primitive for $ty {
            const SCALAR: Scalar = $scalar;
            const NOUGHT: Self = 0 as Self;
            const UNIT: Self = 1 as Self;

            #[inline(always)]
            fn cast_to<T: Primitive>(self) -> T {
                T::$via(self as _)
            }

            primitive!(@from cast_i64 i64, cast_u64 u64, cast_f32 f32, cast_f64 f64);
        }
    };
    (@nonzero $($name:ident $from:ty),*) => {$(
        fn $name(value: $from) -> Self {
            value != <$from>::NOUGHT
        }
    )*};
    (@from $($name:ident $from:ty),*) => {$(
        #[inline(always)]
        fn $name(value: $from) -> Self {
            value as Self
        }
    )*};
}

impl Primitive for bool {
    const SCALAR: Scalar = Scalar::Bool;
    const NOUGHT: Self = false;
    const UNIT: Self = true;

    #[inline(always)]
    fn cast_to<T: Primitive>(self) -> T {
        T::cast_u64(self.into())
    }

    primitive!(@nonzero cast_i64 i64, cast_u64 u64, cast_f32 f32, cast_f64 f64);
}

impl Bits for bool {}

macro_rules! integers {
    ($($signed:ident $signed_scalar:ident $unsigned:ident $unsigned_scalar:ident;)*) => {$(
        primitive!($signed, Scalar::$signed_scalar, cast_i64);
        primitive!($unsigned, Scalar::$unsigned_scalar, cast_u64);
        integers!(@one $signed $signed $unsigned);
        integers!(@one $unsigned $signed $unsigned);
        impl Signed for $signed {}
        impl Unsigned for $unsigned {}
    )*};
    (@one $ty:ident $signed:ident $unsigned:ident) => {
        impl Bits for $ty {}

        impl Integer for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
            const WIDTH: u32 = $ty::BITS;
            const IS_SIGNED: bool = $ty::MIN != 0;
        }

        impl Number for $ty {
            type ExactAccumulator = Wrapped<$ty>;
            type QuickAccumulator = Wrapped<$ty>;
            type BeyondRank = ();
            const LOWEST: Self = $ty::MIN;
            const HIGHEST: Self = $ty::MAX;

            #[inline(always)]
            fn operator(self, op: BinaryOp, other: Self, site: Site) -> Self {
                let ((result, overflows), text, always) = match op {
                    BinaryOp::Add => (self.overflowing_add(other), fault::ADD_OVERFLOW, false),
                    BinaryOp::Sub => (self.overflowing_sub(other), fault::SUB_OVERFLOW, false),
                    BinaryOp::Mul => (self.overflowing_mul(other), fault::MUL_OVERFLOW, false),
                    BinaryOp::Div if other == 0 => fault::raise(site.location, fault::DIV_BY_ZERO),
                    BinaryOp::Div => (self.overflowing_div(other), fault::DIV_OVERFLOW, true),
                    _ if other == 0 => fault::raise(site.location, fault::REM_BY_ZERO),
                    _ => (self.overflowing_rem(other), fault::REM_OVERFLOW, true),
                };
                if (always || site.checks_overflow) && overflows {
                    fault::raise(site.location, text);
                }
                result
            }

            #[inline(always)]
            fn operation(self, op: BinaryOp, other: Self) -> Self {
                match op {
                    BinaryOp::Add => self.wrapping_add(other),
                    BinaryOp::Sub => self.wrapping_sub(other),
                    BinaryOp::Mul => self.wrapping_mul(other),
                    BinaryOp::Min => Ord::min(self, other),
                    _ => Ord::max(self, other),
                }
            }

            #[inline(always)]
            fn negated(self, site: Site) -> Self {
                if site.checks_overflow && self == $ty::MIN {
                    fault::raise(site.location, fault::NEG_OVERFLOW);
                }
                self.wrapping_neg()
            }
        }
    };
}

integers! {
    i8 I8 u8 U8;
    i16 I16 u16 U16;
    i32 I32 u32 U32;
    i64 I64 u64 U64;
    isize I64 usize U64;
}

macro_rules! floats {
    ($($ty:ident $scalar:ident $word:ident $via:ident $min:ident $max:ident $sum:ident $estimate:ident;)*) => {$(
        primitive!($ty, Scalar::$scalar, $via);
        impl Signed for $ty {}

        impl FloatFormat for $ty {
            type Word = $word;
            const NOT_A_NUMBER: Self = $ty::NAN;
            const GAP_AT_ONE: Self = $ty::EPSILON;
            const LARGEST: Self = $ty::MAX;
            const SMALLEST_NORMAL: Self = $ty::MIN_POSITIVE;
            const DEGREES_PER_RADIAN: Self = $ty::to_degrees(1.0);

            #[inline(always)]
            fn rounded_to_even(self) -> Self {
                self.round_ties_even()
            }

            #[inline(always)]
            fn fused_with(self, factor: Self, addend: Self) -> Self {
                super::fused::mul_add(self, factor, addend)
            }

            #[inline(always)]
            fn with_sign_of(self, sign: Self) -> Self {
                $ty::from_bits(self.abs().to_bits() | (sign.to_bits() & $ty::to_bits(-0.0)))
            }

            #[inline(always)]
            fn encoding(self) -> $word {
                self.to_bits()
            }

            #[inline(always)]
            fn of_encoding(bits: $word) -> Self {
                $ty::from_bits(bits)
            }
        }

        impl Number for $ty {
            type ExactAccumulator = $sum;
            type QuickAccumulator = $estimate;
            type BeyondRank = ();
            const LOWEST: Self = $ty::NEG_INFINITY;
            const HIGHEST: Self = $ty::INFINITY;

            #[inline(always)]
            fn operator(self, op: BinaryOp, other: Self, _: Site) -> Self {
                match op {
                    BinaryOp::Div => self / other,
                    BinaryOp::Rem => self % other,
                    _ => self.operation(op, other),
                }
            }

            #[inline(always)]
            fn operation(self, op: BinaryOp, other: Self) -> Self {
                match op {
                    BinaryOp::Add => self + other,
                    BinaryOp::Sub => self - other,
                    BinaryOp::Mul => self * other,
                    BinaryOp::Min => extremes::$min(self, other),
                    _ => extremes::$max(self, other),
                }
            }

            #[inline(always)]
            fn negated(self, _: Site) -> Self {
                -self
            }
        }
    )*};
}

floats! {
    f32 F32 u32 cast_f32 min_f32 max_f32 SumOfF32 EstimateOfF32;
    f64 F64 u64 cast_f64 min_f64 max_f64 SumOfF64 EstimateOfF64;
}

/// What integers and floats have in common.
#[function(builtin)]
pub trait NumberMethods: Number {
    #[intrinsic(Self::describe_intrinsic(Intrinsic::Binary(BinaryOp::Min)))]
    fn min(self, other: Self) -> Self {
        self.operation(BinaryOp::Min, other)
    }

    #[intrinsic(Self::describe_intrinsic(Intrinsic::Binary(BinaryOp::Max)))]
    fn max(self, other: Self) -> Self {
        self.operation(BinaryOp::Max, other)
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max, "min > max, or either was NaN. min = {min:?}, max = {max:?}");
        if Self::IS_INTEGER {
            return self.max(min).min(max);
        }
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }

    const IS_INTEGER: bool = !matches!(Self::SCALAR, Scalar::F32 | Scalar::F64);
}

impl<T: Number> NumberMethods for T {}

/// Arithmetic that never faults, for floats too.
macro_rules! wrapping {
    ($($name:ident $op:ident)*) => {$(
        #[function(builtin)]
        #[intrinsic(T::describe_intrinsic(Intrinsic::Binary(BinaryOp::$op)))]
        pub fn $name<T: Number>(a: T, b: T) -> T {
            a.operation(BinaryOp::$op, b)
        }
    )*};
}

wrapping!(wrapping_add Add wrapping_sub Sub wrapping_mul Mul);

/// num-traits' `Zero` and `One`.
#[function(builtin)]
pub trait Identities: Value + super::mirrors::PartialEq {
    fn zero() -> Self;

    fn one() -> Self;

    fn is_zero(&self) -> bool {
        *self == Self::zero()
    }
}

#[function(builtin)]
impl<T: Number> Identities for T {
    fn zero() -> T {
        T::NOUGHT
    }

    fn one() -> T {
        T::UNIT
    }
}
