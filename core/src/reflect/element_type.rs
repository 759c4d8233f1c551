//! The fields and numbers of an element.

use std::fmt;

use einkorn_frontend::{Field, Type, Variant};
use einkorn_ir::Scalar;

use crate::Element;

/// The structure of an element.
///
/// ```
/// use einkorn::reflect::{ElementType, Number};
///
/// let float = ElementType::Number(Number::Float { bytes: 4 });
/// assert_eq!(ElementType::of::<[f32; 3]>(), ElementType::Array { element: Box::new(float), len: 3 });
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ElementType {
    /// One number.
    Number(Number),
    /// A `bool`, as one byte.
    Bool,
    /// `[element; len]`.
    Array {
        /// The type of each entry.
        element: Box<ElementType>,
        /// The number of entries.
        len: usize,
    },
    /// The name and type of each field, in the order of declaration. Those of a tuple struct are `0`, `1` and so on,
    /// and those of a `Complex` are `re` and `im`.
    ///
    /// An enum that has fields is the position of its variant, as `variant`, and then a struct for each variant that has
    /// any. An enum without fields is that position alone, as a [`Number`](Self::Number).
    Struct(Vec<(&'static str, ElementType)>),
}

/// A type of number. It displays as its name in Rust, where `usize` is `u64`.
///
/// ```
/// assert_eq!(einkorn::reflect::Number::Signed { bytes: 2 }.to_string(), "i16");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// A signed integer.
    Signed {
        /// Its size: 1, 2, 4 or 8.
        bytes: usize,
    },
    /// An unsigned integer.
    Unsigned {
        /// Its size: 1, 2, 4 or 8.
        bytes: usize,
    },
    /// A floating-point number.
    Float {
        /// Its size: 4 or 8.
        bytes: usize,
    },
}

impl ElementType {
    /// The structure of `T`.
    pub fn of<T: Element>() -> Self {
        Self::from_lowered(&T::ty())
    }

    fn from_lowered(ty: &Type) -> Self {
        match ty {
            Type::Scalar(Scalar::Bool) => Self::Bool,
            Type::Scalar(scalar) if scalar.is_float() => Self::Number(Number::Float { bytes: scalar.bytes() }),
            Type::Scalar(scalar) if scalar.is_signed() => Self::Number(Number::Signed { bytes: scalar.bytes() }),
            Type::Scalar(scalar) => Self::Number(Number::Unsigned { bytes: scalar.bytes() }),
            Type::Array { element, len, .. } => {
                Self::Array { element: Box::new(Self::from_lowered(element)), len: *len }
            }
            Type::Record(fields) => Self::from_fields(fields),
            Type::Enum(variants) => {
                let position = Self::from_lowered(&Type::Scalar(Variant::tag(variants.len())));
                let with_fields = variants.iter().filter(|variant| !variant.fields.is_empty());
                let mut parts = vec![("variant", position.clone())];
                parts.extend(with_fields.map(|variant| (variant.name, Self::from_fields(&variant.fields))));
                if parts.len() == 1 { position } else { Self::Struct(parts) }
            }
            _ => unreachable!("a value holds only data"),
        }
    }

    fn from_fields(fields: &[Field]) -> Self {
        Self::Struct(fields.iter().map(|field| (field.name, Self::from_lowered(&field.ty))).collect())
    }

    /// The bytes in its [packed](super) form.
    pub fn packed_size(&self) -> usize {
        match self {
            Self::Number(number) => number.size(),
            Self::Bool => 1,
            Self::Array { element, len } => element.packed_size() * len,
            Self::Struct(fields) => fields.iter().map(|(_, ty)| ty.packed_size()).sum(),
        }
    }
}

impl Number {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        let (Self::Signed { bytes } | Self::Unsigned { bytes } | Self::Float { bytes }) = self;
        bytes
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self {
            Self::Signed { .. } => 'i',
            Self::Unsigned { .. } => 'u',
            Self::Float { .. } => 'f',
        };
        write!(formatter, "{letter}{}", 8 * self.size())
    }
}
