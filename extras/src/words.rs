//! Numbers as the IR has them: one 64-bit *word* each, with signed ones sign-extended and floats as bits.

use einkorn_core::backend::{Scalar, ViewArgument};

/// # Safety
///
/// `place` is valid for a read of a `ty`.
pub(crate) unsafe fn read(ty: Scalar, place: *const u8) -> u64 {
    // SAFETY: the caller's promise.
    let bits: u64 = unsafe {
        match ty.bytes() {
            1 => place.read().into(),
            2 => place.cast::<u16>().read_unaligned().into(),
            4 => place.cast::<u32>().read_unaligned().into(),
            _ => place.cast::<u64>().read_unaligned(),
        }
    };
    ty.truncate(bits)
}

/// The distance of each element of a view from its `data`, in elements and in row-major order.
pub(crate) fn offsets(view: &ViewArgument<'_>) -> impl Iterator<Item = usize> {
    let step = |(rest, offset), axis: usize| {
        (rest / view.shape[axis], offset + view.mirrored(axis, rest % view.shape[axis]) * view.strides[axis])
    };
    (0..view.count()).map(move |position| (0..view.shape.len()).rev().fold((position, 0), step).1)
}

/// The index of the point at `position` in row-major order.
pub(crate) fn unravel(position: usize, shape: &[usize]) -> Vec<usize> {
    let coordinate = |axis: usize| position / shape[axis + 1..].iter().product::<usize>() % shape[axis];
    (0..shape.len()).map(coordinate).collect()
}

/// An index as a kernel writes it: `3`, or `[3, 4]`.
pub(crate) fn index_text<T: std::fmt::Debug>(index: &[T]) -> String {
    match index {
        [only] => format!("{only:?}"),
        _ => format!("{index:?}"),
    }
}
