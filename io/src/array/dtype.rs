//! NumPy's types: those that a header describes, and those that elements are stored as.

use std::fmt;

use einkorn_core::reflect::{ElementType, Number};
use py_literal::Value;

use crate::byte_order::ByteOrder;

#[derive(Clone)]
pub(super) enum DType {
    Number(Number, ByteOrder),
    /// Two floats of this type.
    Complex(Number, ByteOrder),
    Bool,
    /// Bytes between or after the fields of a record.
    Padding(usize),
    Array(Box<DType>, usize),
    Record(Vec<(String, DType)>),
    /// What no element holds, such as text, as the header has it.
    Other(String),
}

impl DType {
    /// The type of an element's packed form, with its numbers in `order`.
    pub(super) fn of(element: &ElementType, order: ByteOrder) -> Self {
        match element {
            ElementType::Number(number) => Self::Number(*number, order),
            ElementType::Bool => Self::Bool,
            ElementType::Array { element, len } => Self::Array(Box::new(Self::of(element, order)), *len),
            ElementType::Struct(fields) => match fields[..] {
                [("re", ElementType::Number(re @ Number::Float { .. })), ("im", ElementType::Number(im))]
                    if re == im =>
                {
                    Self::Complex(re, order)
                }
                _ => {
                    let stored = fields.iter().filter(|(_, ty)| ty.packed_size() != 0);
                    Self::Record(stored.map(|(name, ty)| ((*name).to_owned(), Self::of(ty, order))).collect())
                }
            },
        }
    }

    /// The extents of nested arrays, from the outermost, and the type inside them.
    pub(super) fn peel(&self) -> (Vec<usize>, &Self) {
        let (mut extents, mut inner) = (Vec::new(), self);
        while let Self::Array(element, len) = inner {
            extents.push(*len);
            inner = element;
        }
        (extents, inner)
    }

    /// The size in bytes. It saturates, since a header may claim anything.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Number(number, _) => number.size(),
            Self::Complex(part, _) => 2 * part.size(),
            Self::Bool => 1,
            Self::Padding(bytes) => *bytes,
            Self::Array(element, len) => element.size().saturating_mul(*len),
            Self::Record(fields) => fields.iter().fold(0, |size: usize, (_, ty)| size.saturating_add(ty.size())),
            Self::Other(_) => 0,
        }
    }

    /// Reads the `descr` of a header.
    pub(super) fn from_descr(descr: &Value) -> Self {
        let known = match descr {
            Value::String(text) => Self::from_type_string(text),
            Value::List(fields) => fields.iter().map(Self::field).collect::<Option<_>>().map(Self::Record),
            _ => None,
        };
        known.unwrap_or_else(|| Self::Other(descr.to_string()))
    }

    /// Reads a string such as `<f8`.
    fn from_type_string(text: &str) -> Option<Self> {
        let (order, text) = match text.split_at_checked(1)? {
            ("<", rest) => (ByteOrder::Little, rest),
            (">", rest) => (ByteOrder::Big, rest),
            ("|" | "=", rest) => (ByteOrder::NATIVE, rest),
            _ => (ByteOrder::NATIVE, text),
        };
        let (kind, bytes) = text.split_at_checked(1)?;
        Some(match (kind, bytes.parse().ok()?) {
            ("b", 1) => Self::Bool,
            ("i", bytes @ (1 | 2 | 4 | 8)) => Self::Number(Number::Signed { bytes }, order),
            ("u", bytes @ (1 | 2 | 4 | 8)) => Self::Number(Number::Unsigned { bytes }, order),
            ("f", bytes @ (4 | 8)) => Self::Number(Number::Float { bytes }, order),
            ("c", bytes @ (8 | 16)) => Self::Complex(Number::Float { bytes: bytes / 2 }, order),
            ("V", bytes) => Self::Padding(bytes),
            _ => return None,
        })
    }

    /// Reads `(name, descr)` or `(name, descr, shape)`, where the name may be `(title, name)`.
    fn field(field: &Value) -> Option<(String, Self)> {
        const MOST_DIMENSIONS: usize = 64;
        let (name, descr, shape) = match &field.as_tuple()?[..] {
            [name, descr] => (name, descr, &[][..]),
            [name, descr, Value::Tuple(shape)] if shape.len() <= MOST_DIMENSIONS => (name, descr, &shape[..]),
            _ => return None,
        };
        let name = name.as_tuple().map_or(Some(name), |titled| titled.last())?.as_string()?;
        let ty = shape.iter().rev().try_fold(Self::from_descr(descr), |element, len| {
            Some(Self::Array(Box::new(element), len.as_integer()?.try_into().ok()?))
        })?;
        Some((name.clone(), ty))
    }

    /// The `descr` of a type that came from `of`. The extents of an array are not part of it.
    pub(super) fn to_descr(&self) -> Value {
        let type_string = |order: ByteOrder, kind: char, bytes: usize| {
            let order = match order {
                _ if bytes == 1 => '|',
                ByteOrder::Little => '<',
                ByteOrder::Big => '>',
            };
            Value::String(format!("{order}{kind}{bytes}"))
        };
        let field = |(name, ty): &(String, Self)| {
            let extents = ty.peel().0.into_iter().map(|len| Value::Integer(len.into())).collect::<Vec<_>>();
            let shape = (!extents.is_empty()).then_some(Value::Tuple(extents));
            Value::Tuple([Value::String(name.clone()), ty.to_descr()].into_iter().chain(shape).collect())
        };
        match *self {
            Self::Number(Number::Signed { bytes }, order) => type_string(order, 'i', bytes),
            Self::Number(Number::Unsigned { bytes }, order) => type_string(order, 'u', bytes),
            Self::Number(Number::Float { bytes }, order) => type_string(order, 'f', bytes),
            Self::Complex(_, order) => type_string(order, 'c', self.size()),
            Self::Array(ref element, _) => element.to_descr(),
            Self::Record(ref fields) => Value::List(fields.iter().map(field).collect()),
            Self::Bool => type_string(ByteOrder::NATIVE, 'b', 1),
            Self::Padding(_) | Self::Other(_) => unreachable!("no element is stored as `{self}`"),
        }
    }
}

/// The fields of a record that are not padding, with their offsets.
pub(super) fn named_fields(fields: &[(String, DType)]) -> impl Iterator<Item = (&str, usize, &DType)> {
    let placed = fields.iter().scan(0, |end: &mut usize, (name, ty)| {
        Some((name.as_str(), std::mem::replace(end, end.saturating_add(ty.size())), ty))
    });
    placed.filter(|(name, _, ty)| !(name.is_empty() && matches!(ty, DType::Padding(_))))
}

/// Writes the type much as Rust would. Byte order and padding are left out, since they never keep a file from loading.
impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number, _) => write!(formatter, "{number}"),
            Self::Complex(part, _) => write!(formatter, "Complex<{part}>"),
            Self::Bool => write!(formatter, "bool"),
            Self::Padding(bytes) => write!(formatter, "{bytes} raw bytes"),
            Self::Array(element, len) => write!(formatter, "[{element}; {len}]"),
            Self::Record(fields) => {
                let fields = named_fields(fields).map(|(name, _, ty)| format!("{name}: {ty}")).collect::<Vec<_>>();
                write!(formatter, "{{ {} }}", fields.join(", "))
            }
            Self::Other(descr) => {
                let meaning = match descr.trim_start_matches(['\'', '<', '>', '|', '=']).chars().next() {
                    Some('O') => "pickled Python objects",
                    Some('U' | 'S') => "text",
                    Some('M' | 'm') => "times",
                    Some('f' | 'c') => "floats of another precision",
                    _ => "unknown",
                };
                write!(formatter, "{descr} ({meaning})")
            }
        }
    }
}
