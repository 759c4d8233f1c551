//! From a Rust type to the tree of its scalars.

use einkorn_ir::{Expr, Scalar, ViewParameter};

use super::value::{Cell, Home, Val};
use super::{Flow, Lowering, unexpected};
use crate::{Field, Type};

/// The type of an enum's variant number.
pub(super) const TAG: Scalar = Scalar::U32;

impl Lowering {
    /// The place of a `ty` that is laid out as words in `home`, from the word `next` on.
    pub(super) fn in_words(&mut self, ty: &Type, home: Home, next: &mut usize) -> Flow<Val> {
        Ok(match ty {
            Type::Scalar(scalar) => {
                *next += 1;
                Val::Cell(Cell::new(home, *scalar, *next - 1))
            }
            Type::Record(fields) => self.fields_in_words(fields, home, next)?,
            Type::Array { element, len, .. } if element.is_data() => {
                let start = *next;
                let first = self.in_words(element, home, next)?;
                let stride = *next - start;
                *next = start + stride * len;
                Val::Array(*len, Box::new(with_stride(&first, stride)?))
            }
            Type::Array { element, len, .. } => {
                Val::List((0..*len).map(|_| self.in_words(element, home, next)).collect::<Flow<_>>()?)
            }
            Type::Enum(variants) => Val::Enum {
                variants: variants.clone(),
                tag: Box::new(self.in_words(&Type::Scalar(TAG), home, next)?),
                payloads: variants
                    .iter()
                    .map(|variant| self.fields_in_words(&variant.fields, home, next).map(Some))
                    .collect::<Flow<_>>()?,
            },
            Type::Reference(target) => self.in_words(target, home, next)?.reference(),
            Type::Kernel { captures, body } => Val::Kernel(Box::new(self.in_words(captures, home, next)?), *body),
            Type::View { element, element_bytes, rank, scratch } if matches!(home, Home::Arguments) => {
                self.elements.push((**element).clone());
                let view = ViewParameter { scratch: *scratch, ..ViewParameter::new("", *rank, *element_bytes) };
                Val::View(self.builder.view(view))
            }
            Type::View { .. } => {
                return super::refuse("it reaches a view through a `static`; capture the view instead");
            }
            Type::Constant(ty, words) => {
                let table = self.builder.table(words);
                self.in_words(ty, Home::Table(table), &mut 0)?
            }
        })
    }

    fn fields_in_words(&mut self, fields: &[Field], home: Home, next: &mut usize) -> Flow<Val> {
        Ok(Val::Record(
            fields.iter().map(|field| Ok((field.name, self.in_words(&field.ty, home, next)?))).collect::<Flow<_>>()?,
        ))
    }
}

fn with_stride(element: &Val, stride: usize) -> Flow<Val> {
    element.map_cells(&mut |cell| Cell { strides: [&[stride], &cell.strides[..]].concat(), ..cell.clone() })
}

/// The place of a view's element, whose type has the offsets that it is stored with.
pub(super) fn in_memory(ty: &Type, home: Home, byte: usize) -> Flow<Val> {
    let record = |fields: &[Field]| {
        let fields = fields.iter().map(|field| Ok((field.name, in_memory(&field.ty, home, byte + field.offset)?)));
        fields.collect::<Flow<_>>().map(Val::Record)
    };
    Ok(match ty {
        Type::Scalar(scalar) => Val::Cell(Cell::new(home, *scalar, byte)),
        Type::Record(fields) => record(fields)?,
        Type::Array { element, len, stride } => {
            Val::Array(*len, Box::new(with_stride(&in_memory(element, home, byte)?, *stride)?))
        }
        Type::Enum(variants) => Val::Enum {
            variants: variants.clone(),
            tag: Box::new(Val::Cell(Cell { variants: Some(variants.len()), ..Cell::new(home, TAG, byte) })),
            payloads: variants.iter().map(|variant| record(&variant.fields).map(Some)).collect::<Flow<_>>()?,
        },
        _ => return unexpected("an element that is not data"),
    })
}

/// A value of the data type `ty`, for a variant that an enum does not hold.
pub(super) fn blank(ty: &Type) -> Flow<Val> {
    Ok(match ty {
        Type::Scalar(scalar) => Val::Scalar(Expr::word(*scalar, 0)),
        Type::Record(fields) => {
            Val::Record(fields.iter().map(|field| Ok((field.name, blank(&field.ty)?))).collect::<Flow<_>>()?)
        }
        Type::Array { element, len, .. } => Val::Array(*len, Box::new(blank(element)?)),
        Type::Enum(variants) => Val::Enum {
            variants: variants.clone(),
            tag: Box::new(Val::Scalar(Expr::word(TAG, 0))),
            payloads: variants
                .iter()
                .map(|variant| {
                    let payload = Type::Record(variant.fields.clone());
                    payload.is_data().then(|| blank(&payload)).transpose()
                })
                .collect::<Flow<_>>()?,
        },
        _ => return unexpected("a blank of something that is not data"),
    })
}
