//! Numbers and `bool`, as values.

use super::{Arguments, Capture, Encoding, NumberSink, NumberSource, Scalar, ScalarVisitor, Type, Value};

#[cfg(not(target_pointer_width = "64"))]
compile_error!("einkorn needs a 64-bit host, so that `usize` is the same there as on a GPU");

macro_rules! primitive {
    ($($ty:ty: $scalar:ident, |$value:ident| $to_word:expr, |$word:ident| $from_word:expr;)*) => {$(
        // SAFETY: `gather` pushes one word, and `ty` is one scalar.
        unsafe impl Capture for $ty {
            const WORDS: usize = 1;

            fn ty() -> Type {
                Type::Scalar(Scalar::$scalar)
            }

            #[inline]
            fn gather(&self, into: &mut Arguments<'_>) {
                let $value = *self;
                into.push($to_word);
            }
        }

        // SAFETY: the value is one scalar, at offset zero.
        unsafe impl Value for $ty {
            const ENCODING: Encoding =
                if matches!(Scalar::$scalar, Scalar::Bool) { Encoding::choice(2) } else { Encoding::number(size_of::<Self>()) };

            #[inline(always)]
            fn decode(numbers: &mut impl NumberSource) -> Self {
                let $word = numbers.take(size_of::<Self>());
                $from_word
            }

            #[inline(always)]
            fn encode(&self, numbers: &mut impl NumberSink) {
                let $value = *self;
                numbers.put(size_of::<Self>(), $to_word);
            }

            #[inline(always)]
            fn each_scalar(offset: usize, visit: &mut impl ScalarVisitor) {
                visit.visit::<Self>(offset);
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty: $scalar:ident),*) => {
        primitive!($($ty: $scalar, |value| value as u64, |word| word as $ty;)*);
    };
}

integers!(i8: I8, i16: I16, i32: I32, i64: I64, isize: I64, u8: U8, u16: U16, u32: U32, u64: U64, usize: U64);
primitive! {
    bool: Bool, |value| value.into(), |word| word != 0;
    f32: F32, |value| value.to_bits().into(), |word| f32::from_bits(word as u32);
    f64: F64, |value| value.to_bits(), |word| f64::from_bits(word);
}
