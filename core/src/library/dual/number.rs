//! What makes a dual number a `Number` and a `Real` to the library.

use std::any::{Any, TypeId};

use einkorn_frontend::{Description, Intrinsic, Site as SiteData};
use einkorn_ir::{BinaryOp, Scalar, UnaryOp};

use super::Dual;
use crate::capture::Relaxed;
use crate::fault::Site;
use crate::library::numbers::{FloatFormat, Signed};
use crate::library::{Number, Primitive, Real};

// SAFETY: it is `repr(C)`, and all its numbers have one type, so it has no padding.
unsafe impl<T: Real, const N: usize> bytemuck::Zeroable for Dual<T, N> {}
// SAFETY: as for `Zeroable`.
unsafe impl<T: Real, const N: usize> bytemuck::Pod for Dual<T, N> {}

impl<T: Real, const N: usize> Dual<T, N> {
    const fn fixed(value: T) -> Self {
        Self { value, derivatives: [T::NOUGHT; N] }
    }

    fn refuse_atomics() -> ! {
        const { assert!(size_of::<Self>() == 0, "of the atomics, a dual number has only `atomic_add` and `atomic_sub`") };
        unreachable!()
    }
}

macro_rules! description {
    ($($body:tt)*) => {
        Self::$($body)*(&SiteData::NOWHERE, None).description()
    };
}

macro_rules! constants_of {
    ($($name:ident $from:ty),*) => {$(
        fn $name(value: $from) -> Self {
            Self::fixed(T::$name(value))
        }
    )*};
}

impl<T: Real, const N: usize> Primitive for Dual<T, N> {
    const SCALAR: Scalar = T::SCALAR;
    const NOUGHT: Self = Self::fixed(T::NOUGHT);
    const UNIT: Self = Self::fixed(T::UNIT);

    fn cast_to<To: Primitive>(self) -> To {
        self.value.cast_to()
    }

    fn cast_from<From: Primitive>(value: From) -> Self {
        (&value as &dyn Any).downcast_ref().copied().unwrap_or_else(|| Self::fixed(T::cast_from(value)))
    }

    constants_of!(cast_i64 i64, cast_u64 u64, cast_f32 f32, cast_f64 f64);

    fn describe_intrinsic(intrinsic: Intrinsic) -> Description {
        match intrinsic {
            Intrinsic::Operator(op) | Intrinsic::Binary(op) => match op {
                BinaryOp::Add => description!(__plus),
                BinaryOp::Sub => description!(__minus),
                BinaryOp::Mul => description!(__times),
                BinaryOp::Div => description!(__over),
                BinaryOp::Rem => description!(__modulo),
                BinaryOp::Min => description!(__min),
                BinaryOp::Max => description!(__max),
                BinaryOp::CopySign => description!(__copysign),
                BinaryOp::Eq => description!(__equals),
                BinaryOp::Ne => description!(__differs),
                BinaryOp::Lt => description!(__is_below),
                BinaryOp::Le => description!(__is_at_most),
                BinaryOp::Gt => description!(__is_above),
                BinaryOp::Ge => description!(__is_at_least),
                _ => unreachable!("only integers have {op:?}"),
            },
            Intrinsic::Negate => description!(__opposite),
            Intrinsic::Unary(UnaryOp::Abs) => description!(__abs),
            Intrinsic::Unary(UnaryOp::Sqrt) => description!(__sqrt),
            Intrinsic::Unary(UnaryOp::Floor) => description!(__floor),
            Intrinsic::Unary(UnaryOp::Ceil) => description!(__ceil),
            Intrinsic::Unary(UnaryOp::Trunc) => description!(__trunc),
            Intrinsic::Unary(UnaryOp::RoundTiesEven) => description!(__nearest_even),
            Intrinsic::MulAdd => description!(__mul_add),
            Intrinsic::Bitcast(to) if to.is_float() => description!(__constant_of_bits),
            Intrinsic::Bitcast(_) => description!(__bits_of_value),
            _ => unreachable!("floats have no other intrinsic"),
        }
    }

    fn describe_cast_to<To: Primitive>() -> Description {
        description!(__value_as::<To>)
    }

    fn describe_cast_from<From: Primitive>() -> Description {
        if TypeId::of::<From>() == TypeId::of::<Self>() {
            description!(__unchanged)
        } else {
            description!(__constant_of::<From>)
        }
    }
}

impl<T: Real, const N: usize> Number for Dual<T, N> {
    type ExactAccumulator = (T::ExactAccumulator, [T::ExactAccumulator; N]);
    type QuickAccumulator = (T::QuickAccumulator, [T::QuickAccumulator; N]);
    type BeyondRank = (Self,);
    const LOWEST: Self = Self::fixed(T::LOWEST);
    const HIGHEST: Self = Self::fixed(T::HIGHEST);

    #[inline]
    fn operator(self, op: BinaryOp, other: Self, _: Site) -> Self {
        match op {
            BinaryOp::Div => self.over(other),
            BinaryOp::Rem => self.modulo(other),
            _ => self.operation(op, other),
        }
    }

    #[inline]
    fn operation(self, op: BinaryOp, other: Self) -> Self {
        match op {
            BinaryOp::Add => self.plus(other),
            BinaryOp::Sub => self.minus(other),
            BinaryOp::Mul => self.times(other),
            BinaryOp::Min => self.min(other),
            _ => self.max(other),
        }
    }

    #[inline]
    fn negated(self, _: Site) -> Self {
        self.opposite()
    }
}

impl<T: Real, const N: usize> Signed for Dual<T, N> {}

impl<T: Real, const N: usize> FloatFormat for Dual<T, N> {
    type Word = T::Word;
    const NOT_A_NUMBER: Self = Self::fixed(T::NOT_A_NUMBER);
    const GAP_AT_ONE: Self = Self::fixed(T::GAP_AT_ONE);
    const LARGEST: Self = Self::fixed(T::LARGEST);
    const SMALLEST_NORMAL: Self = Self::fixed(T::SMALLEST_NORMAL);
    const DEGREES_PER_RADIAN: Self = Self::fixed(T::DEGREES_PER_RADIAN);

    fn rounded_to_even(self) -> Self {
        self.nearest_even()
    }

    fn fused_with(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    fn with_sign_of(self, sign: Self) -> Self {
        self.copysign(sign)
    }

    fn encoding(self) -> T::Word {
        self.bits_of_value()
    }

    fn of_encoding(bits: T::Word) -> Self {
        Self::constant_of_bits(bits)
    }
}

impl<T: Real, const N: usize> Real for Dual<T, N> {}

/// No instruction updates several numbers at once, so code that would need one does not build.
impl<T: Real, const N: usize> Relaxed for Dual<T, N> {
    const IS_FLOAT: bool = true;

    unsafe fn load_relaxed(_: *mut Self) -> Self {
        Self::refuse_atomics()
    }

    unsafe fn store_relaxed(_: *mut Self, _: Self) {
        Self::refuse_atomics()
    }

    unsafe fn update_relaxed(_: *mut Self, _: impl Fn(Self) -> Self) -> Self {
        Self::refuse_atomics()
    }

    unsafe fn add_integer_relaxed(_: *mut Self, _: Self) -> Self {
        Self::refuse_atomics()
    }

    fn has_bits_of(self, other: Self) -> bool {
        bytemuck::bytes_of(&self) == bytemuck::bytes_of(&other)
    }
}
