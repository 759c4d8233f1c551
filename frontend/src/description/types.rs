//! Rust types, as the lowering sees them.

use std::sync::Arc;

use einkorn_ir::Scalar;

use super::Callee;
use crate::VariantTest;

#[derive(Clone)]
pub enum Type {
    Scalar(Scalar),
    /// A struct or a tuple.
    Record(Vec<Field>),
    Array {
        element: Box<Type>,
        len: usize,
        stride: usize,
    },
    Enum(Arc<[Variant]>),
    Reference(Box<Type>),
    View {
        element: Box<Type>,
        element_bytes: usize,
        rank: usize,
        scratch: bool,
    },
    Kernel {
        captures: Box<Type>,
        body: Callee,
    },
    /// A `const` or a `static`, with its words. It gathers nothing.
    Constant(Box<Type>, Vec<u64>),
}

impl Type {
    /// This type of data with the offsets that its encoding has in a view, and the size and the alignment of that. Each
    /// part follows the one before it, and is aligned.
    pub fn encoded(&self) -> (Self, usize, usize) {
        let (mut size, mut align) = (0usize, 1);
        let mut append = |ty: &Self| {
            let (ty, own_size, own_align) = ty.encoded();
            let offset = size.next_multiple_of(own_align);
            (size, align) = (offset + own_size, align.max(own_align));
            (ty, offset)
        };
        let ty = match self {
            Self::Scalar(scalar) => return (self.clone(), scalar.bytes(), scalar.bytes()),
            Self::Array { element, len, .. } => {
                let (element, stride, align) = element.encoded();
                return (Self::Array { element: Box::new(element), len: *len, stride }, stride * len, align);
            }
            Self::Record(fields) => Self::Record(placed(fields, &mut append)),
            Self::Enum(variants) => {
                append(&Self::Scalar(Variant::tag(variants.len())));
                let variant = |variant: &Variant| Variant { fields: placed(&variant.fields, &mut append), ..*variant };
                Self::Enum(variants.iter().map(variant).collect())
            }
            _ => unreachable!("only data is encoded"),
        };
        (ty, size.next_multiple_of(align), align)
    }

    /// Whether it is made of numbers alone.
    pub(crate) fn is_data(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Record(fields) => fields.iter().all(|field| field.ty.is_data()),
            Self::Array { element, .. } => element.is_data(),
            Self::Enum(variants) => variants.iter().flat_map(|variant| &variant.fields).all(|field| field.ty.is_data()),
            Self::Reference(_) | Self::View { .. } | Self::Kernel { .. } | Self::Constant(..) => false,
        }
    }
}

fn placed(fields: &[Field], append: &mut impl FnMut(&Type) -> (Type, usize)) -> Vec<Field> {
    let field = |field: &Field| {
        let (ty, offset) = append(&field.ty);
        Field { name: field.name, offset, ty }
    };
    fields.iter().map(field).collect()
}

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    /// In bytes: from `offset_of!`, or in the encoding.
    pub offset: usize,
    pub ty: Type,
}

#[derive(Clone)]
pub struct Variant {
    pub name: &'static str,
    /// What `as` gives, for an enum without fields.
    pub discriminant: i128,
    /// Tries a test on a value of this variant. One variant of an enum may do without.
    pub is_matched_by: Option<fn(&VariantTest) -> bool>,
    pub fields: Vec<Field>,
}

impl Variant {
    /// The number that stands for one of `count` variants in an encoding.
    pub const fn tag(count: usize) -> Scalar {
        if count <= 1 << 8 { Scalar::U8 } else { Scalar::U32 }
    }
}
