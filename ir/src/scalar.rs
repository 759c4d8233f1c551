//! The types that the IR computes with. All that it knows of each is one row of the table here.

use std::fmt;

use crate::FusedMulAdd;

struct Properties {
    name: &'static str,
    bits: u32,
    class: Class,
}

enum Class {
    Unsigned,
    Signed,
    Float(FloatOps),
}

/// What cannot be computed by way of an `f64` for every float type. Floats are given and returned as words.
pub(crate) struct FloatOps {
    /// The suffix of the type's literals and math functions in C.
    pub(crate) c_suffix: &'static str,
    pub(crate) to_f64: fn(u64) -> f64,
    pub(crate) from_f64: fn(f64) -> u64,
    pub(crate) from_integer: fn(i128) -> u64,
    pub(crate) mul_add: fn([u64; 3]) -> u64,
    pub(crate) is_normal: fn(u64) -> bool,
}

macro_rules! float {
    ($ty:ty, $c_suffix:literal) => {
        Class::Float(FloatOps {
            c_suffix: $c_suffix,
            to_f64: |word| <$ty>::from_bits(word as _) as _,
            from_f64: |value| (value as $ty).to_bits() as _,
            from_integer: |value| (value as $ty).to_bits() as _,
            mul_add: |words| {
                let [a, b, c] = words.map(|word| <$ty>::from_bits(word as _));
                a.fused_mul_add(b, c).to_bits() as _
            },
            is_normal: |word| <$ty>::from_bits(word as _).is_normal(),
        })
    };
}

macro_rules! scalars {
    ($($variant:ident: $name:literal, $bits:literal, $class:expr;)*) => {
        /// A number type, or `bool`. Rust's `usize` and `isize` are `U64` and `I64`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Scalar {
            $(#[doc = concat!("Rust's `", $name, "`.")] $variant,)*
        }

        const TABLE: &[Properties] = &[$(Properties { name: $name, bits: $bits, class: $class },)*];
    };
}

scalars! {
    Bool: "bool", 1, Class::Unsigned;
    I8: "i8", 8, Class::Signed;
    I16: "i16", 16, Class::Signed;
    I32: "i32", 32, Class::Signed;
    I64: "i64", 64, Class::Signed;
    U8: "u8", 8, Class::Unsigned;
    U16: "u16", 16, Class::Unsigned;
    U32: "u32", 32, Class::Unsigned;
    U64: "u64", 64, Class::Unsigned;
    F32: "f32", 32, float!(f32, "f");
    F64: "f64", 64, float!(f64, "");
}

impl Scalar {
    /// Its name in Rust, in printed IR and in generated C.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The bits that hold its value. A `bool` has one.
    #[inline]
    pub const fn bits(self) -> u32 {
        TABLE[self as usize].bits
    }

    /// Its size in memory.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// Whether it is a floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_ops().is_some()
    }

    /// Whether it is neither a float nor `bool`.
    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Bool
    }

    /// Whether it is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(TABLE[self as usize].class, Class::Signed)
    }

    #[inline]
    pub(crate) fn float_ops(self) -> Option<&'static FloatOps> {
        match &TABLE[self as usize].class {
            Class::Float(ops) => Some(ops),
            Class::Unsigned | Class::Signed => None,
        }
    }

    /// The lowest and the highest value of a type that is not a float.
    #[inline]
    pub fn limits(self) -> (i128, i128) {
        let values = 1 << self.bits();
        if self.is_signed() { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
    }

    /// The word of the value of this type that has the low bits of `bits`.
    #[inline]
    pub fn truncate(self, bits: u64) -> u64 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused) as u64 } else { bits << unused >> unused }
    }

    /// The integer of this type that has the low bits of `word`.
    #[inline]
    pub fn integer(self, word: u64) -> i128 {
        let word = self.truncate(word);
        if self.is_signed() { (word as i64).into() } else { word.into() }
    }

    /// The value of `word`, if this is a float type.
    pub fn float(self, word: u64) -> Option<f64> {
        self.float_ops().map(|ops| (ops.to_f64)(word))
    }

    /// Rust's `as`, from a word of this type to a word of `to`.
    pub(crate) fn cast(self, word: u64, to: Self) -> u64 {
        match (self.float(word), to.float_ops()) {
            (Some(value), Some(ops)) => (ops.from_f64)(value),
            (Some(value), None) => (value as i128).clamp(to.limits().0, to.limits().1) as u64,
            (None, Some(ops)) => (ops.from_integer)(self.integer(word)),
            (None, None) => to.truncate(word),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
