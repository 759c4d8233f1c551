//! What `view[index]` becomes in a kernel on the CPU: a [cursor](super::cursor) at the element.

use std::marker::PhantomData;

use super::{Cursor, CursorMut, Element, ViewRef};
use crate::fault::Site;
use crate::library::indexing::InView;

/// An index into a view of rank `N`: `[usize; N]`, or `usize` for rank 1.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[einkorn::function]
/// fn twice<const N: usize>(u: &ViewRef<u32, N>, at: impl einkorn::ViewIndex<N>) -> u32 {
///     2 * u[at]
/// }
///
/// let space = einkorn::cpu();
/// let x = View::from_slice(&space, "x", [2], &[3, 4])?;
/// assert_eq!(space.parallel_reduce("sum", 0..2, Sum, kernel!(|i| twice(&x, i)))?, 14);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "a view of rank {N} cannot be indexed by `{Self}`",
    note = "write `x[i]` for rank 1, and `u[[i, j]]` with one index a dimension otherwise; each index is a `usize`, so add `as usize` to any other"
)]
pub trait ViewIndex<const N: usize>: Copy + sealed::Sealed {
    #[doc(hidden)]
    fn into_array(self) -> [usize; N];
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for usize {}
    impl<const N: usize> Sealed for [usize; N] {}
}

impl ViewIndex<1> for usize {
    #[inline(always)]
    fn into_array(self) -> [usize; 1] {
        [self]
    }
}

impl<const N: usize> ViewIndex<N> for [usize; N] {
    #[inline(always)]
    fn into_array(self) -> Self {
        self
    }
}

#[doc(hidden)]
impl<T: Element, const N: usize> ViewRef<T, N> {
    #[inline]
    pub fn __at(&self, site: Site, index: impl ViewIndex<N>, _: PhantomData<InView>) -> Cursor<'_, T> {
        let element = self.raw.locate(site, index.into_array());
        // SAFETY: the place is an element of this view, which the cursor borrows.
        unsafe { Cursor::new(element, self.raw.pitch::<T>(), self.raw.access.is_atomic()) }
    }

    #[inline]
    pub fn __at_mut(&mut self, site: Site, index: impl ViewIndex<N>, via: PhantomData<InView>) -> CursorMut<'_, T> {
        // SAFETY: the view is borrowed mutably.
        unsafe { CursorMut::new(self.__at(site, index, via)) }
    }
}

#[diagnostic::on_unimplemented(
    message = "a view cannot be indexed outside a kernel, since its memory may be on a GPU, or by a range",
    label = "this is host code, or a range",
    note = "copy the elements with `to_vec()`, or put `#[einkorn::function]` on this function and call it from a kernel",
    note = "for a part of a view, in a kernel too, write `slice(a..b)` or `slice_mut(a..b)`"
)]
pub trait HostIndex {
    fn absurd(self) -> !;
}

/// Exists for its error message: nothing implements `HostIndex`.
#[doc(hidden)]
impl<T, const N: usize, I: HostIndex> std::ops::Index<I> for ViewRef<T, N> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        index.absurd()
    }
}

#[doc(hidden)]
impl<T, const N: usize, I: HostIndex> std::ops::IndexMut<I> for ViewRef<T, N> {
    fn index_mut(&mut self, index: I) -> &mut T {
        index.absurd()
    }
}
