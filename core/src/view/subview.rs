//! Borrowed parts of a view.

use std::array::from_fn;
use std::marker::PhantomData;

use super::raw::{Direction, RawView};
use super::selection::{BadCut, Cut, Rank, Taken};
use super::view_ref::dereferences_to_view;
use super::{Element, Selection, ViewAccess, ViewRef};
use crate::{Error, Result};

/// Elements of another view, borrowed for reading. It has its parent's label.
///
/// A subview dereferences to [`ViewRef`], and kernels capture it as they do a [`View`](super::View).
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let a = View::from_slice(&space, "a", [2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let column: Subview<'_, i32, 1> = a.slice((.., 2))?;
/// assert_eq!(space.parallel_reduce("sum", 0..2, Sum, kernel!(|i| column[i]))?, 9);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Subview<'a, T, const N: usize> {
    raw: RawView<N>,
    borrow: PhantomData<&'a [T]>,
}

/// Elements of another view, borrowed for writing. It has its parent's label.
///
/// Poison belongs to the parent: a fault in a launch that can write a part poisons all of it.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut x = View::<usize, 1>::zeros(&space, "x", [5])?;
/// let mut inner: SubviewMut<'_, usize, 1> = x.slice_mut(1..4)?;
/// space.parallel_for("count", 0..3, kernel!(|i| inner[i] = i + 1))?;
/// assert_eq!(x.to_vec()?, [0, 1, 2, 3, 0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct SubviewMut<'a, T, const N: usize> {
    raw: RawView<N>,
    borrow: PhantomData<&'a mut [T]>,
}

dereferences_to_view!(Subview<'_>);
dereferences_to_view!(mut SubviewMut<'_>);

impl<T, const N: usize> Subview<'_, T, N> {
    /// The caller ensures that `raw` meets the invariants while the result lives.
    pub(super) fn new(raw: RawView<N>) -> Self {
        Self { raw, borrow: PhantomData }
    }
}

impl<T, const N: usize> SubviewMut<'_, T, N> {
    /// The caller ensures that `raw` meets the invariants while the result lives.
    pub(super) fn new(raw: RawView<N>) -> Self {
        Self { raw, borrow: PhantomData }
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// A part of the view, without a copy. A range keeps a dimension, and an index drops it. Kernels can call this too.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_fn(&einkorn::cpu(), "a", [3, 4], |[i, j]| 10 * i + j)?;
    /// assert_eq!(a.slice((1.., ..2))?.to_vec()?, [10, 11, 20, 21]);
    /// assert_eq!(a.slice((.., 2))?.to_vec()?, [2, 12, 22]);
    /// assert_eq!(a.slice((1, (0..4).rev()))?.to_vec()?, [13, 12, 11, 10]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an index or a range is out of bounds, a range ends before it starts, or a step is zero.
    pub fn slice<const M: usize>(&self, selection: impl Selection<N, Kept = Rank<M>>) -> Result<Subview<'_, T, M>> {
        self.part(selection.cuts()).map(Subview::new)
    }

    /// A part of the view that can be written. Kernels can call this too.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut a = View::<i32, 2>::zeros(&einkorn::cpu(), "a", [2, 3])?;
    /// a.slice_mut((.., 1..))?.fill(7)?;
    /// assert_eq!(a.to_vec()?, [0, 7, 7, 0, 7, 7]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`slice`](Self::slice).
    pub fn slice_mut<const M: usize>(
        &mut self,
        selection: impl Selection<N, Kept = Rank<M>>,
    ) -> Result<SubviewMut<'_, T, M>> {
        self.part(selection.cuts()).map(SubviewMut::new)
    }

    /// The header of a part of rank `M`. Each of its indices is a different one of this view's, so
    /// invariants 1 and 2 carry over.
    pub(super) fn part<const M: usize>(&self, cuts: [Cut; N]) -> Result<RawView<M>> {
        self.require_storage()?;
        if let Some(dimension) = (0..N).find(|&dimension| !cuts[dimension].is_legal(self.raw.shape[dimension])) {
            let reason = BadCut { cut: cuts[dimension], extent: self.raw.shape[dimension] };
            return Err(self.refuse("slice", &format!("in dimension {dimension}, {reason}")));
        }
        Ok(self.taken(from_fn(|dimension| cuts[dimension].taken(self.raw.shape[dimension]))))
    }

    /// The header of the part that some legal cuts take, which keep `M` dimensions.
    #[inline(always)]
    pub(super) fn taken<const M: usize>(&self, taken: [Taken; N]) -> RawView<M> {
        let (mut shape, mut strides) = ([1; M], [1; M]);
        let (mut rank, mut offset, mut is_backward) = (0, 0usize, [false; M]);
        for (dimension, Taken { start, count, step, is_kept }) in taken.into_iter().enumerate() {
            // Only the numbers of an empty view can overflow, and those are never used.
            let (stride, last) = (self.raw.strides[dimension], self.raw.shape[dimension].wrapping_sub(1));
            let (start, step) = if self.raw.is_backward(dimension) {
                (last.wrapping_sub(start), step.wrapping_neg())
            } else {
                (start, step)
            };
            let step = if count > 1 { step.cast_signed() } else { 1 };
            let lowest = start.wrapping_add_signed(step.min(0).wrapping_mul(count.wrapping_sub(1).cast_signed()));
            offset = offset.wrapping_add(lowest.wrapping_mul(stride));
            if is_kept {
                (shape[rank], strides[rank]) = (count, stride.wrapping_mul(step.unsigned_abs()));
                is_backward[rank] = step < 0;
                rank += 1;
            }
        }
        let direction = Direction::of(shape, strides, |dimension| is_backward[dimension]);
        RawView { direction, ..self.starting_at(offset, shape, strides) }
    }

    /// A header that runs forwards from `offset` elements after this view's `data`. The caller upholds invariants 1 and 2.
    #[inline(always)]
    pub(super) fn starting_at<const M: usize>(
        &self,
        offset: usize,
        shape: [usize; M],
        strides: [usize; M],
    ) -> RawView<M> {
        let RawView { data, pitch, storage, access, skipped, .. } = self.raw;
        let bytes = if shape.contains(&0) { 0 } else { offset * self.raw.step::<T>() };
        let skipped = if matches!(access, ViewAccess::Host) { 0 } else { skipped + bytes };
        RawView {
            data: data.wrapping_add(bytes),
            shape,
            strides,
            direction: Direction::forward(strides),
            pitch,
            storage,
            access,
            skipped,
        }
    }

    /// The error for a misuse of this view.
    pub(super) fn refuse(&self, verb: &str, reason: &str) -> Error {
        Error::invalid(format!("cannot {verb} view `{}` of shape {:?}: {reason}", self.label(), self.shape()))
    }

    /// A header with this view's `data`. The caller upholds invariants 1 and 2.
    pub(super) fn rearranged<const M: usize>(
        &self,
        shape: [usize; M],
        strides: [usize; M],
        is_backward: impl Fn(usize) -> bool,
    ) -> RawView<M> {
        RawView { direction: Direction::of(shape, strides, is_backward), ..self.starting_at(0, shape, strides) }
    }
}
