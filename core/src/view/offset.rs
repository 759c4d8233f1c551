//! Views whose indices start anywhere.

use std::array::from_fn;
use std::marker::PhantomData;
use std::ops::Range;

use super::{Addend, Cursor, CursorMut, Element, View};
use crate::fault::{self, Site};
use crate::library::indexing::InView;
use crate::{Result, Space, function};

/// A view whose indices are `isize`s that start anywhere, such as at -2 for a grid with two ghost cells.
///
/// ```
/// use einkorn::OffsetView;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut u = OffsetView::<isize, 1>::zeros(&space, "u", [-2..3])?;
/// space.parallel_for("square", u.ranges(), kernel!(|[i]| u[i] = i * i))?;
/// assert_eq!(space.parallel_reduce("ghosts", -2..0, Sum, kernel!(|i| u[i]))?, 5);
/// assert_eq!(u.view.to_vec()?, [4, 1, 0, 1, 4]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Debug, crate::macros::Capture)]
pub struct OffsetView<T, const N: usize> {
    /// The elements, with indices from 0. Copies, files and algorithms take this.
    pub view: View<T, N>,
    /// The index of the first element.
    pub first: [isize; N],
}

/// An index into an [`OffsetView`] of rank `N`: `[isize; N]`, or `isize` for rank 1.
#[function]
#[diagnostic::on_unimplemented(
    message = "an `OffsetView` of rank {N} cannot be indexed by `{Self}`",
    note = "write `x[i]` for rank 1, and `u[[i, j]]` with one index a dimension otherwise; each index is an `isize`"
)]
pub trait OffsetIndex<const N: usize>: Copy {
    fn after(self, first: [isize; N]) -> [usize; N];
}

#[function]
impl OffsetIndex<1> for isize {
    fn after(self, first: [isize; 1]) -> [usize; 1] {
        [self.wrapping_sub(first[0]) as usize]
    }
}

#[function]
impl<const N: usize> OffsetIndex<N> for [isize; N] {
    fn after(self, first: [isize; N]) -> [usize; N] {
        from_fn(|dimension| self[dimension].wrapping_sub(first[dimension]) as usize)
    }
}

impl<T: Element, const N: usize> OffsetView<T, N> {
    /// A row-major view of zeros, with a range of indices for each dimension.
    ///
    /// # Errors
    ///
    /// As for [`View::zeros`].
    pub fn zeros(space: &Space, label: &str, ranges: [Range<isize>; N]) -> Result<Self> {
        let view = View::zeros(space, label, ranges.each_ref().map(ExactSizeIterator::len))?;
        Ok(Self { view, first: ranges.map(|range| range.start) })
    }

    /// The indices of each dimension, which as an array are a policy.
    pub fn ranges(&self) -> [Range<isize>; N] {
        from_fn(|dimension| self.range(dimension))
    }
}

#[function]
impl<T: Element, const N: usize> OffsetView<T, N> {
    /// The indices of one dimension.
    ///
    /// # Panics
    ///
    /// If there is no such dimension. In a launch that is a fault.
    #[track_caller]
    pub fn range(&self, dimension: usize) -> Range<isize> {
        self.first[dimension]..self.first[dimension].saturating_add(self.view.extent(dimension) as isize)
    }

    /// The index that an element has in [`view`](Self::view), for the methods of that. It is not checked.
    pub fn position(&self, index: impl OffsetIndex<N>) -> [usize; N] {
        index.after(self.first)
    }

    /// As [`ViewRef::atomic_add`](super::ViewRef::atomic_add).
    #[intrinsic(einkorn_frontend::Intrinsic::Atomic(einkorn_ir::AtomicOp::Add))]
    pub fn atomic_add(&mut self, index: impl OffsetIndex<N>, value: T) -> T
    where
        T: Addend,
    {
        let position = self.checked(site, index);
        self.view.atomic_add(position, value)
    }
}

#[doc(hidden)]
impl<T: Element, const N: usize> OffsetView<T, N> {
    #[inline(always)]
    fn checked(&self, site: Site, index: impl OffsetIndex<N>) -> [usize; N] {
        #[cold]
        #[inline(never)]
        fn fail<const N: usize>(
            site: Site,
            label: &str,
            position: [usize; N],
            shape: [usize; N],
            first: [isize; N],
        ) -> ! {
            fault::raise(site.location, &fault::offset_index(Some(label), &position, &shape, &first))
        }
        let (position, shape) = (self.position(index), self.view.shape());
        if (0..N).any(|dimension| position[dimension] >= shape[dimension]) {
            fail(site, self.view.label(), position, shape, self.first);
        }
        position
    }

    #[inline]
    pub fn __at(&self, site: Site, index: impl OffsetIndex<N>, via: PhantomData<InView>) -> Cursor<'_, T> {
        self.view.__at(site, self.checked(site, index), via)
    }

    #[inline]
    pub fn __at_mut(&mut self, site: Site, index: impl OffsetIndex<N>, via: PhantomData<InView>) -> CursorMut<'_, T> {
        let position = self.checked(site, index);
        self.view.__at_mut(site, position, via)
    }
}
