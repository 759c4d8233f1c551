//! The numbers that make up a value, and reading those of a view in any space.

use einkorn_core::backend::{Memory, Region, Scalar, Storage, ViewArgument};
use einkorn_core::support::{Field, Type, Variant};

use crate::Result;

/// One number in a value.
pub(super) struct Part {
    /// The Rust expression that reaches the number, such as `.velocity[2]`.
    pub(super) path: String,
    pub(super) ty: Scalar,
    /// The offset in bytes, for the element of a view.
    offset: usize,
}

/// The numbers of a type that holds no views, in the order of its words.
pub(super) fn parts(ty: &Type) -> Vec<Part> {
    let mut parts = Vec::new();
    add_parts(ty, String::new(), 0, &mut parts);
    parts
}

fn add_parts(ty: &Type, path: String, offset: usize, parts: &mut Vec<Part>) {
    let add_fields = |fields: &[Field], path: &str, parts: &mut Vec<Part>| {
        for field in fields {
            add_parts(&field.ty, format!("{path}.{}", field.name), offset + field.offset, parts);
        }
    };
    match ty {
        Type::Scalar(ty) => parts.push(Part { path, ty: *ty, offset }),
        Type::Record(fields) => add_fields(fields, &path, parts),
        Type::Array { element, len, stride } => {
            (0..*len).for_each(|index| add_parts(element, format!("{path}[{index}]"), offset + index * stride, parts));
        }
        Type::Enum(variants) => {
            parts.push(Part { path: format!("{path}.variant"), ty: Variant::tag(variants.len()), offset });
            variants.iter().for_each(|variant| add_fields(&variant.fields, &format!("{path}.{}", variant.name), parts));
        }
        Type::Reference(target) | Type::Kernel { captures: target, .. } => add_parts(target, path, offset, parts),
        Type::View { .. } | Type::Constant(..) => {}
    }
}

/// The word, with every NaN made the same, since a NaN's sign and payload are not promised.
pub(super) fn canonical(ty: Scalar, word: u64) -> u64 {
    match ty {
        Scalar::F32 if f32::from_bits(word as u32).is_nan() => 0x7fc0_0000,
        Scalar::F64 if f64::from_bits(word).is_nan() => 0x7ff8 << 48,
        Scalar::F32 | Scalar::F64 => word,
        _ => ty.integer(word) as u64,
    }
}

/// Visits the canonical word of each part of each element, in row-major order. This waits for queued work.
///
/// # Safety
///
/// `view` is a live view of `storage`, which the caller may read, and `parts` are those of its elements.
pub(super) unsafe fn each_word(
    view: &ViewArgument<'_>,
    storage: &Storage,
    (parts, element_bytes): (&[Part], usize),
    mut visit: impl FnMut(u64),
) -> Result<()> {
    // In host memory the gaps are not copied, since another thread may be writing a subview that fills them.
    let is_copied = storage.space.backend().memory() != Memory::Host && view.count() != 0;
    let mut copy: Vec<u8> = vec![0; if is_copied { view.span_bytes(element_bytes) } else { 0 }];
    // SAFETY: the span ends with the view's last element, and the copy has its size.
    unsafe {
        storage.space.backend().download(copy.as_mut_ptr(), Region { storage, data: view.data, bytes: copy.len() })?
    };
    let data: *const u8 = if is_copied { copy.as_ptr() } else { view.data };
    for offset in crate::words::offsets(view) {
        for part in parts {
            let byte = view.byte_at(element_bytes, offset, part.offset);
            // SAFETY: the index is in the view's shape, and the part is in its element.
            visit(canonical(part.ty, unsafe { crate::words::read(part.ty, data.add(byte)) }));
        }
    }
    Ok(())
}
