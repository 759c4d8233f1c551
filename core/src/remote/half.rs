//! The 16-bit floats of `half`. Each operation is made in `f32` and rounded, as that crate's are.

use std::cmp::Ordering;
use std::num::FpCategory;

use einkorn_frontend::Intrinsic;
use half::{bf16, f16};

use super::{assembled, disassembled};
use crate::library::accumulator::Rounded;
use crate::library::{Iterable, mirrors};
use crate::macros::remote;
use crate::reducer::{Ordered, Summand};
use crate::{Value, function};

const SIGN: u16 = 0x8000;
/// Every NaN that is rounded becomes this one, as on a GPU. To the parity tools these types are integers.
const NAN: u16 = 0x7fff;
/// What turns the exponent of an `f16` into that of an `f32`, in the latter's place.
const REBIAS: u32 = (127 - 15) << 23;
/// The least normal `f16`, as the bits of an `f32`.
const LEAST_NORMAL: u32 = REBIAS + (1 << 23);

#[remote(f16, pod)]
pub struct F16(u16);

#[remote(bf16, pod)]
pub struct Bf16(u16);

/// Gives `portable`, which a GPU has an instruction for.
#[function(builtin)]
#[intrinsic(Intrinsic::Instruction("f16_to_f32"))]
fn widened_at_once(portable: f32, _bits: u16) -> f32 {
    portable
}

/// Gives `portable`, which a GPU has an instruction for.
#[function(builtin)]
#[intrinsic(Intrinsic::Instruction("f32_to_f16"))]
fn narrowed_at_once(portable: u16, _x: f32) -> u16 {
    portable
}

/// `then` or `otherwise`, with no branch, so that a GPU's compiler can drop what its instruction replaces.
#[function(builtin)]
fn either<T: Value>(condition: bool, then: T, otherwise: T) -> T {
    if condition { then } else { otherwise }
}

#[function(builtin)]
fn f16_to_f32(bits: u16) -> f32 {
    let size = (((bits & !SIGN) as u32) << 13u32).wrapping_add(REBIAS);
    // A subnormal is read with a leading 1, which is then taken off.
    let subnormal = (f32::from_bits(size.wrapping_add(1 << 23u32)) - f32::from_bits(LEAST_NORMAL)).to_bits();
    let size = either(bits & !SIGN >= 0x7c00, size.wrapping_add(REBIAS), either(size < LEAST_NORMAL, subnormal, size));
    widened_at_once(f32::from_bits(size | ((bits & SIGN) as u32) << 16u32), bits)
}

#[function(builtin)]
fn f32_to_f16(x: f32) -> u16 {
    let size = x.abs().to_bits();
    // The last place of 1/2 is that of a subnormal, so the sum does the rounding.
    let subnormal = (x.abs() + 0.5).to_bits();
    let normal = rounded_off(size.wrapping_sub(REBIAS), 13).min(0x7c00);
    let bits = either(size < LEAST_NORMAL, subnormal, normal) as u16 | (x.to_bits() >> 16u32) as u16 & SIGN;
    narrowed_at_once(either(x.is_nan(), NAN, bits), x)
}

#[function(builtin)]
fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16u32)
}

#[function(builtin)]
fn f32_to_bf16(x: f32) -> u16 {
    either(x.is_nan(), NAN, rounded_off(x.to_bits(), 16) as u16)
}

/// `bits` without its lowest `count`, rounded to the nearest, with ties to even.
#[function(builtin)]
fn rounded_off(bits: u32, count: u32) -> u32 {
    bits.wrapping_add((1 << (count - 1)) - 1).wrapping_add(bits >> count & 1) >> count
}

macro_rules! floats {
    ($($ty:ident $twin:ident $methods:ident $widen:ident $narrow:ident;)*) => {$(
        #[remote(pub trait $methods)]
        impl $ty {
            fn from_bits(bits: u16) -> Self {
                assembled::<Self>($twin(bits))
            }

            fn to_bits(self) -> u16 {
                disassembled(self).0
            }

            fn from_f32(value: f32) -> Self {
                Self::from_bits($narrow(value))
            }

            fn from_f64(value: f64) -> Self {
                Self::from_f32(value as f32)
            }

            fn to_f32(self) -> f32 {
                $widen(self.to_bits())
            }

            fn to_f64(self) -> f64 {
                self.to_f32() as f64
            }

            fn is_nan(self) -> bool {
                self.to_f32().is_nan()
            }

            fn is_infinite(self) -> bool {
                self.to_f32().is_infinite()
            }

            fn is_finite(self) -> bool {
                self.to_f32().is_finite()
            }

            fn is_normal(self) -> bool {
                self.is_finite() && self.to_bits() & !SIGN >= $ty::MIN_POSITIVE.to_bits()
            }

            fn classify(self) -> FpCategory {
                match self.to_f32().classify() {
                    FpCategory::Normal if !self.is_normal() => FpCategory::Subnormal,
                    category => category,
                }
            }

            fn is_sign_negative(self) -> bool {
                self.to_bits() & SIGN != 0
            }

            fn is_sign_positive(self) -> bool {
                !self.is_sign_negative()
            }

            fn copysign(self, sign: Self) -> Self {
                Self::from_bits(self.to_bits() & !SIGN | sign.to_bits() & SIGN)
            }

            fn signum(self) -> Self {
                if self.is_nan() { self } else { $ty::ONE.copysign(self) }
            }

            fn min(self, other: Self) -> Self {
                if other < self || self.is_nan() { other } else { self }
            }

            fn max(self, other: Self) -> Self {
                if other > self || self.is_nan() { other } else { self }
            }

            fn clamp(self, min: Self, max: Self) -> Self {
                assert!(min <= max);
                if self < min { min } else if self > max { max } else { self }
            }

            fn total_cmp(&self, other: &Self) -> Ordering {
                let key = |x: Self| if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | SIGN };
                key(*self).cmp(&key(*other))
            }
        }

        floats!(@operators $ty: Add add AddAssign add_assign +, Sub sub SubAssign sub_assign -, Mul mul MulAssign mul_assign *);
        floats!(@operators $ty: Div div DivAssign div_assign /, Rem rem RemAssign rem_assign %);
        floats!(@folds $ty: Sum sum $ty, Sum sum &'a $ty, Product product $ty, Product product &'a $ty);
        floats!(@from $ty => f32: |x| x.to_f32(); $ty => f64: |x| x.to_f64(););
        floats!(@from u8 => $ty: |x| $ty::from_f32(x as f32); i8 => $ty: |x| $ty::from_f32(x as f32););

        #[function(builtin)]
        impl mirrors::Neg for $ty {
            type Output = Self;

            fn neg(self) -> Self {
                Self::from_bits(self.to_bits() ^ SIGN)
            }
        }

        #[function(builtin)]
        impl mirrors::PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        #[function(builtin)]
        impl mirrors::PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        #[function(builtin)]
        impl mirrors::Default for $ty {
            fn default() -> Self {
                $ty::ZERO
            }
        }

        #[function(builtin)]
        impl Summand for $ty {
            type Exactly = Rounded<Self>;
            type Quickly = Rounded<Self>;

            fn added(self, other: Self) -> Self {
                self + other
            }
        }

        #[function(builtin)]
        impl Ordered for $ty {
            fn empty_min() -> Self {
                $ty::INFINITY
            }

            fn empty_max() -> Self {
                $ty::NEG_INFINITY
            }

            fn lesser(self, other: Self) -> Self {
                Self::from_f32(self.to_f32().min(other.to_f32()))
            }

            fn greater(self, other: Self) -> Self {
                Self::from_f32(self.to_f32().max(other.to_f32()))
            }
        }
    )*};
    (@operators $ty:ident: $($operator:ident $method:ident $assign:ident $assign_method:ident $sign:tt),*) => {$(
        floats!(@operator $ty $operator $method $sign: $ty, $ty; $ty, &$ty; &$ty, $ty; &$ty, &$ty;);

        #[function(builtin)]
        impl<Right> mirrors::$assign<Right> for $ty
        where
            Self: mirrors::$operator<Right, Output = Self>,
        {
            fn $assign_method(&mut self, other: Right) {
                *self = *self $sign other;
            }
        }
    )*};
    (@operator $ty:ident $operator:ident $method:ident $sign:tt: $($left:ty, $right:ty;)*) => {$(
        #[function(builtin)]
        impl mirrors::$operator<$right> for $left {
            type Output = $ty;

            fn $method(self, other: $right) -> $ty {
                $ty::from_f32(self.to_f32() $sign other.to_f32())
            }
        }
    )*};
    (@folds $ty:ident: $($fold:ident $method:ident $item:ty),*) => {$(
        #[function(builtin)]
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> mirrors::$fold<$item> for $ty {
            fn $method<I: Iterator<Item = $item> + Iterable>(items: I) -> Self {
                Self::from_f32(items.map(|x| x.to_f32()).$method::<f32>())
            }
        }
    )*};
    (@from $($from:ty => $to:ty: |$x:ident| $converted:expr;)*) => {$(
        #[function(builtin)]
        impl mirrors::From<$from> for $to {
            fn from($x: $from) -> Self {
                $converted
            }
        }
    )*};
}

floats! {
    f16 F16 F16Methods f16_to_f32 f32_to_f16;
    bf16 Bf16 Bf16Methods bf16_to_f32 f32_to_bf16;
}
