//! Passing over a view of any space and strides in row-major order, with a bounded part of it on the host at a time.

use std::array::from_fn;
use std::ops::Range;

use einkorn_core::reflect::{self, ElementType};
use einkorn_core::{Element, Layout, Result, ViewRef};

use crate::tuning::{BATCH_BYTES, SLAB_BYTES, WRITE_BYTES};

/// Takes an array's bytes, a piece at a time.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Sets an array's bytes, a piece at a time.
pub(crate) type Filler<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<()>;

/// Gives `sink` the packed bytes of all the elements. On the CPU, those of a contiguous view are its own memory.
pub(crate) fn read<T: Element, const N: usize>(view: &ViewRef<T, N>, sink: Sink<'_>) -> Result<()> {
    let batch =
        count::<T>(if ElementType::of::<T>().packed_size() == size_of::<T>() { SLAB_BYTES } else { WRITE_BYTES });
    let mut take = |elements: &[T]| elements.chunks(batch).try_for_each(|batch| sink(&reflect::packed(batch)));
    slabs(view.shape(), count::<T>(SLAB_BYTES)).try_for_each(|ranges| {
        let slab = view.slice(ranges)?;
        if slab.is_contiguous(Layout::Right) {
            slab.with_host(|host| take(host.as_slice().expect("the slab is row-major")))?
        } else {
            take(&slab.to_vec()?)
        }
    })
}

/// Has `fill` overwrite the packed bytes of all the elements, a piece at a time.
pub(crate) fn write<T: Element, const N: usize>(view: &mut ViewRef<T, N>, fill: Filler<'_>) -> Result<()> {
    slabs(view.shape(), count::<T>(SLAB_BYTES)).try_for_each(|ranges| {
        overwrite(&mut *view.slice_mut(ranges)?, &mut |elements| {
            elements.chunks_mut(count::<T>(BATCH_BYTES)).try_for_each(|batch| reflect::fill_packed(batch, &mut *fill))
        })
    })
}

/// Has one call of `fill` overwrite the packed bytes of all the elements.
pub(crate) fn write_whole<T: Element, const N: usize>(view: &mut ViewRef<T, N>, fill: Filler<'_>) -> Result<()> {
    overwrite(view, &mut |elements| reflect::fill_packed(elements, &mut *fill))
}

fn overwrite<T: Element, const N: usize>(
    view: &mut ViewRef<T, N>,
    fill: &mut dyn FnMut(&mut [T]) -> Result<()>,
) -> Result<()> {
    if view.is_contiguous(Layout::Right) {
        return view.with_host_mut(|host| fill(host.as_mut_slice().expect("the view is row-major")))?;
    }
    let mut elements = vec![reflect::zeroed(); view.len()];
    fill(&mut elements)?;
    view.copy_from_slice(&elements)
}

/// How many elements fit in `bytes`. It is at least one.
fn count<T>(bytes: usize) -> usize {
    bytes.checked_div(size_of::<T>()).unwrap_or(usize::MAX).max(1)
}

/// The order of dimensions in which row-major is `layout`.
pub(crate) fn dimensions<const N: usize>(layout: Layout) -> [usize; N] {
    from_fn(|dimension| if layout == Layout::Right { dimension } else { N - 1 - dimension })
}

/// Boxes of at most `room` elements that cover `shape` in row-major order. An empty shape has one, so that a poisoned
/// view is still noticed.
fn slabs<const N: usize>(shape: [usize; N], mut room: usize) -> impl Iterator<Item = [Range<usize>; N]> {
    let mut tile = shape.map(|extent| extent.max(1));
    if !shape.contains(&0) {
        for extent in tile.iter_mut().rev() {
            *extent = room.min(*extent);
            room /= *extent;
        }
    }
    let counts: [usize; N] = from_fn(|dimension| shape[dimension].div_ceil(tile[dimension]).max(1));
    (0..counts.iter().product()).map(move |number: usize| {
        from_fn(|dimension| {
            let faster = counts[dimension + 1..].iter().product::<usize>();
            let start = number / faster % counts[dimension] * tile[dimension];
            start..shape[dimension].min(start + tile[dimension])
        })
    })
}
