//! The borrowed form of every view.

use std::fmt;
use std::marker::PhantomData;

use einkorn_frontend::{Intrinsic, Type};

use super::encoded::view_type;
use super::raw::RawView;
use super::{Element, Layout, NO_IDENTITY, Storage};
use crate::capture::{CopyContext, Referent, Writable, stored_layout};
use crate::space::{Arguments, Backing, MAX_RANK, ViewArgument};
use crate::{Error, Result, Space, function};

/// An array of rank `N` in some space: what a [`View`](super::View), a subview and a
/// [`Scratch`](super::Scratch) dereference to, as `String` does to `str`.
///
/// Functions take `&ViewRef` or `&mut ViewRef`. Kernels index it, as `x[i]` or `u[[i, j]]`. Host code
/// cannot, on any space.
///
/// ```
/// use einkorn::prelude::*;
///
/// fn total(x: &ViewRef<f64, 1>) -> einkorn::Result<f64> {
///     x.space().parallel_reduce(x.label(), 0..x.len(), Sum, kernel!(|i| x[i]))
/// }
///
/// let x = View::from_slice(&einkorn::cpu(), "x", [3], &[1.0, 2.0, 4.0])?;
/// assert_eq!((total(&x)?, total(&x.slice(1..)?)?), (7.0, 6.0));
/// # Ok::<(), einkorn::Error>(())
/// ```
#[repr(C)]
pub struct ViewRef<T, const N: usize> {
    pub(crate) raw: RawView<N>,
    element: PhantomData<T>,
    /// Keeps `mem::swap` from exchanging two headers, and with them their owners' memory.
    not_sized: [()],
}

impl<const N: usize> RawView<N> {
    /// The caller ensures that the header meets the invariants for `T`.
    #[inline(always)]
    pub(crate) fn as_view<T>(&self) -> &ViewRef<T, N> {
        // SAFETY: a `ViewRef` is its header and nothing more.
        unsafe { &*ViewRef::at(std::ptr::from_ref(self).cast_mut()) }
    }

    #[inline(always)]
    pub(crate) fn as_view_mut<T>(&mut self) -> &mut ViewRef<T, N> {
        // SAFETY: a `ViewRef` is its header and nothing more.
        unsafe { &mut *ViewRef::at(self) }
    }
}

impl<T, const N: usize> ViewRef<T, N> {
    #[inline(always)]
    fn at(header: *mut RawView<N>) -> *mut Self {
        std::ptr::slice_from_raw_parts_mut(header.cast::<()>(), 0) as *mut Self
    }

    pub(crate) fn storage(&self) -> &Storage {
        // SAFETY: invariant 3.
        unsafe { self.raw.storage.as_ref() }.expect("scratch exists only inside a team's kernel")
    }

    /// A scratch dereferences to a `ViewRef` on the host too, where it has no memory.
    pub(crate) fn require_storage(&self) -> Result<()> {
        if self.raw.storage.is_null() {
            return Err(Error::invalid("a scratch has elements only inside a team's kernel".to_owned()));
        }
        Ok(())
    }

    /// The label that names the view in errors. A subview has its parent's.
    ///
    /// # Panics
    ///
    /// For a scratch, which has none.
    pub fn label(&self) -> &str {
        &self.storage().status.label
    }

    /// The space whose memory holds the view.
    ///
    /// # Panics
    ///
    /// For a scratch, which has none.
    pub fn space(&self) -> &Space {
        &self.storage().space
    }

    /// For each dimension, the distance in elements between two that are neighbours along it. It has no sign, so it does not
    /// show that a part is reversed: see [`is_contiguous`](Self::is_contiguous).
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// assert_eq!(View::<f64, 2>::zeros(&einkorn::cpu(), "a", [3, 4])?.strides(), [4, 1]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn strides(&self) -> [usize; N] {
        self.raw.strides
    }

    /// Whether the view's elements are next to each other in memory, in the order of `layout`. Those of a
    /// [struct of arrays](Self::to_soa) are not, nor those of a reversed part.
    pub fn is_contiguous(&self, layout: Layout) -> bool {
        self.raw.pitch.is_none() && self.raw.direction.backward == 0 && layout.packs(self.raw.shape, self.raw.strides)
    }
}

/// The methods for a view's shape work on the host and in kernels.
///
/// ```
/// use einkorn::prelude::*;
///
/// let a = View::<f64, 2>::zeros(&einkorn::cpu(), "a", [3, 4])?;
/// assert_eq!((a.shape(), a.extent(1), a.len(), a.is_empty()), ([3, 4], 4, 12, false));
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
impl<T, const N: usize> ViewRef<T, N> {
    /// The extent of each dimension.
    #[intrinsic(Intrinsic::Shape)]
    pub fn shape(&self) -> [usize; N] {
        self.raw.shape
    }

    /// The extent of one dimension. As in Kokkos, it is 1 beyond the rank.
    pub fn extent(&self, dimension: usize) -> usize {
        if dimension < N { self.shape()[dimension] } else { 1 }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        // With no loop, the access analysis can see the product.
        let first = self.extent(0).wrapping_mul(self.extent(1)).wrapping_mul(self.extent(2));
        first.wrapping_mul(self.extent(3)).wrapping_mul(self.extent(4)).wrapping_mul(self.extent(5))
    }

    /// Whether any extent is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<T, const N: usize> fmt::Debug for ViewRef<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("View");
        if !self.raw.storage.is_null() {
            fields.field("label", &self.label()).field("space", &self.space().name());
        }
        fields.field("shape", &self.shape()).finish()
    }
}

impl<T, const N: usize> Writable for ViewRef<T, N> {}

// SAFETY: the target is one view, and the header of its copy is privatised.
unsafe impl<T: Element, const N: usize> Referent for ViewRef<T, N> {
    const TARGET_WORDS: usize = 0;
    const TARGET_HOLDS_VIEWS: bool = true;
    const TARGET_HOLDS_SCRATCH: bool = false;

    #[inline(never)]
    fn target_type() -> Type {
        const { assert!(N <= MAX_RANK, "a view has at most 6 dimensions") };
        view_type::<T>(N, false)
    }

    #[inline(never)]
    fn gather_target<'a>(&'a self, into: &mut Arguments<'a>) {
        let RawView { data, shape, strides, direction, .. } = &self.raw;
        let scratch = Backing::Scratch { identity: NO_IDENTITY, per_thread: false, element: stored_layout::<T>() };
        let backing = if self.raw.storage.is_null() { scratch } else { Backing::Storage(self.storage()) };
        into.views.push(ViewArgument { data: *data, shape, strides, backward: direction.backward, backing });
    }

    #[inline(always)]
    unsafe fn privatise_target(&self, context: &mut CopyContext<'_>) -> *mut Self {
        let (room, mut header) = (context.reserve_for_views::<RawView<N>>(), self.raw);
        header.access = context.access::<T>(header.data);
        // SAFETY: the room is fresh, and fits a header.
        unsafe { room.write(header) };
        Self::at(room)
    }
}

/// Makes a type with a header in its field `raw` dereference to `ViewRef`, and makes it a capture.
macro_rules! dereferences_to_view {
    ($name:ident $(<$lifetime:lifetime>)?) => {
        impl<T, const N: usize> std::ops::Deref for $name<$($lifetime,)? T, N> {
            type Target = crate::ViewRef<T, N>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                self.raw.as_view()
            }
        }

        impl<T, const N: usize> std::fmt::Debug for $name<$($lifetime,)? T, N> {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(formatter)
            }
        }

        // SAFETY: the capture is one view, and its header is privatised.
        unsafe impl<T: crate::Element, const N: usize> crate::Capture for $name<$($lifetime,)? T, N> {
            const WORDS: usize = 0;
            const HOLDS_VIEWS: bool = true;

            fn ty() -> einkorn_frontend::Type {
                <crate::ViewRef<T, N> as crate::capture::Referent>::target_type()
            }

            #[inline]
            fn gather<'a>(&'a self, into: &mut crate::space::Arguments<'a>) {
                crate::capture::Referent::gather_target(&**self, into);
            }

            #[inline(always)]
            unsafe fn privatise(&mut self, context: &mut crate::capture::CopyContext<'_>) {
                self.raw.access = context.access::<T>(self.raw.data);
            }
        }
    };
    (mut $name:ident $(<$lifetime:lifetime>)?) => {
        crate::view::view_ref::dereferences_to_view!($name $(<$lifetime>)?);

        impl<T, const N: usize> std::ops::DerefMut for $name<$($lifetime,)? T, N> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut Self::Target {
                self.raw.as_view_mut()
            }
        }

        impl<T, const N: usize> crate::capture::Writable for $name<$($lifetime,)? T, N> {}
    };
}

pub(super) use dereferences_to_view;
