//! A view's header: where its elements are, and how this thread may reach them.

use std::num::NonZero;

use super::soa::{has_parts, part_bytes};
use crate::Value;
use crate::capture::{NO_THREAD, ViewAccess, stored_layout};
use crate::fault::{self, Site};
use crate::space::Storage;

#[derive(Clone, Copy)]
pub(crate) struct RawView<const N: usize> {
    pub(crate) data: *mut u8,
    pub(crate) shape: [usize; N],
    /// The strides, in elements.
    pub(crate) strides: [usize; N],
    pub(crate) direction: Direction<N>,
    /// For a struct of arrays, the distance in bytes between the parts of an element.
    pub(crate) pitch: Option<NonZero<usize>>,
    /// Null for scratch.
    pub(crate) storage: *const Storage,
    pub(crate) access: ViewAccess,
    /// For a part that a kernel has taken, the bytes from the start of the view that the launch has to `data`.
    pub(crate) skipped: usize,
}

/// Which way each dimension runs through memory.
#[derive(Clone, Copy)]
pub(crate) struct Direction<const N: usize> {
    /// A bit for each dimension whose indices count from its far end. It has at least two of them.
    pub(crate) backward: u8,
    /// The offset of the element whose indices are 0, and what each index adds, which wraps. Working these out at each
    /// access would make kernels too large to inline.
    origin: usize,
    steps: [usize; N],
}

impl<const N: usize> Direction<N> {
    #[inline(always)]
    pub(crate) fn forward(strides: [usize; N]) -> Self {
        Self { backward: 0, origin: 0, steps: strides }
    }

    #[inline(always)]
    pub(crate) fn of(shape: [usize; N], strides: [usize; N], is_backward: impl Fn(usize) -> bool) -> Self {
        let mut all = Self::forward(strides);
        for dimension in (0..N).filter(|&dimension| shape[dimension] > 1 && is_backward(dimension)) {
            all.backward |= 1 << dimension;
            all.origin = all.origin.wrapping_add((shape[dimension] - 1).wrapping_mul(strides[dimension]));
            all.steps[dimension] = strides[dimension].wrapping_neg();
        }
        all
    }
}

// SAFETY: by invariant 3 a view borrows its elements as a slice does. By invariant 5 `access` is `Host` outside one
// thread's copy.
unsafe impl<const N: usize> Send for RawView<N> {}
// SAFETY: by invariant 3 a shared view only reads its elements. By invariant 5 a private copy stays on its thread.
unsafe impl<const N: usize> Sync for RawView<N> {}

impl<const N: usize> RawView<N> {
    /// The `len` elements of a contiguous view, in a row.
    pub(crate) fn flattened(&self, len: usize) -> RawView<1> {
        RawView {
            data: self.data,
            shape: [len],
            strides: [1],
            direction: Direction::forward([1]),
            pitch: self.pitch,
            storage: self.storage,
            access: ViewAccess::Host,
            skipped: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn is_backward(&self, dimension: usize) -> bool {
        self.direction.backward >> dimension & 1 == 1
    }

    /// The pitch, in a form that is a constant for elements of one part.
    #[inline(always)]
    pub(crate) fn pitch<T: Value>(&self) -> Option<NonZero<usize>> {
        if const { has_parts::<T>() } { self.pitch } else { None }
    }

    /// The bytes that a stride of 1 stands for.
    #[inline(always)]
    pub(crate) fn step<T: Value>(&self) -> usize {
        if self.pitch::<T>().is_some() { part_bytes::<T>() } else { stored_layout::<T>().size() }
    }

    /// The first part of the element at `index`.
    #[inline(always)]
    pub(crate) fn locate<T: Value>(&self, site: Site, index: [usize; N]) -> *mut T {
        let (offset, step) = (self.offset(site, index).cast_signed(), self.step::<T>());
        // SAFETY: invariant 1, for the origin and for the element.
        unsafe { self.data.add(self.direction.origin * step).offset(offset * step.cast_signed()).cast() }
    }

    /// How many elements after the origin the one at `index` is, which wraps. An index that is out of bounds is a fault.
    #[inline]
    fn offset(&self, site: Site, index: [usize; N]) -> usize {
        let mut offset = match self.access {
            ViewAccess::Host => outside_launch(site.location),
            ViewAccess::Plain | ViewAccess::Atomic { .. } => 0,
            // SAFETY: the team's handle outlives this copy, as `privatise` requires.
            ViewAccess::PerThread { thread, stride } => match unsafe { (*thread).get() } {
                NO_THREAD => fault::raise(site.location, fault::NO_THREAD),
                thread => thread * stride,
            },
        };
        for dimension in 0..N {
            if index[dimension] >= self.shape[dimension] {
                out_of_bounds(site.location, self.storage, index, self.shape);
            }
            offset = offset.wrapping_add(index[dimension].wrapping_mul(self.direction.steps[dimension]));
        }
        offset
    }
}

/// Raises the fault for a bad index. The arguments are copies, so that the header's address does not escape, and the
/// header can stay in registers.
#[inline(always)]
fn out_of_bounds<const N: usize>(
    location: &'static str,
    storage: *const Storage,
    index: [usize; N],
    shape: [usize; N],
) -> ! {
    #[cold]
    #[inline(never)]
    fn raise(location: &'static str, storage: *const Storage, both: &[usize]) -> ! {
        // SAFETY: invariant 3.
        let label = unsafe { storage.as_ref() }.map(|storage| storage.status.label.as_str());
        let (index, shape) = both.split_at(both.len() / 2);
        fault::raise(location, &fault::view_index(label, index, shape))
    }
    raise(location, storage, [index, shape].as_flattened())
}

#[cold]
#[inline(never)]
fn outside_launch(location: &'static str) -> ! {
    fault::raise(
        location,
        "a view is indexed outside a launch; call this function from a kernel, or copy the view with `to_vec`",
    )
}
