//! Indexing a view's elements from host code.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::{Element, Layout, ViewIndex, ViewRef};
use crate::space::{Memory, recording};
use crate::{Result, fault};

/// The elements of a view, which host code can index: see [`ViewRef::with_host`].
///
/// As with a slice, an index that is out of bounds panics.
///
/// ```
/// use einkorn::prelude::*;
///
/// let a = View::from_slice(&einkorn::cpu(), "a", [2, 2], &[1, 2, 3, 4])?;
/// assert_eq!(a.with_host(|host| host[[0, 0]] + host[[1, 1]])?, 5);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct HostView<'a, T, const N: usize> {
    /// With the shape and strides, this pointer meets invariants 1 to 3 in host memory.
    data: *mut T,
    shape: [usize; N],
    strides: [usize; N],
    label: &'a str,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: by invariant 3 a `HostView` borrows its elements as a slice does.
unsafe impl<T: Send, const N: usize> Send for HostView<'_, T, N> {}
// SAFETY: by invariant 3 a shared `HostView` only reads its elements, as a shared slice does.
unsafe impl<T: Sync, const N: usize> Sync for HostView<'_, T, N> {}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// Lets `read` index the elements on the host. This waits for queued work. On the CPU it copies
    /// nothing, whatever the layout and strides, unless the view is a [struct of arrays](Self::to_soa), is reversed,
    /// or holds a `bool` or an enum.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::from_slice(&einkorn::cpu(), "x", [3], &[5, 6, 7])?;
    /// assert_eq!(x.with_host(|host| host[2])?, 7);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_vec`](Self::to_vec). Then `read` is not called.
    pub fn with_host<R>(&self, read: impl FnOnce(&HostView<'_, T, N>) -> R) -> Result<R> {
        let mut copy = self.copy_for_host()?;
        Ok(read(&self.on_host(copy.as_deref_mut())))
    }

    /// Lets `change` read and write the elements on the host. On the CPU it copies nothing. From a
    /// GPU they are copied to the host, and back when `change` returns.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut x = View::from_slice(&einkorn::cpu(), "x", [3], &[5, 6, 7])?;
    /// x.with_host_mut(|host| host[1] *= 10)?;
    /// assert_eq!(x.to_vec()?, [5, 60, 7]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_vec`](Self::to_vec) and [`copy_from_slice`](Self::copy_from_slice).
    pub fn with_host_mut<R>(&mut self, change: impl FnOnce(&mut HostView<'_, T, N>) -> R) -> Result<R> {
        let mut copy = self.copy_for_host()?;
        let result = change(&mut self.on_host(copy.as_deref_mut()));
        copy.map_or(Ok(()), |copy| self.copy_from_slice(&copy))?;
        Ok(result)
    }

    /// A copy of the elements for the host, or `None` if the host can use the elements where they are.
    fn copy_for_host(&self) -> Result<Option<Vec<T>>> {
        self.require_storage()?;
        recording::forbid(|| format!("the host's use of view `{}`", self.label()))?;
        let is_plain = !self.is_soa() && self.raw.direction.backward == 0 && T::ENCODING.is_plain;
        if self.space().backend().memory() == Memory::Host && is_plain {
            self.storage().status.poison().map_or(Ok(None), Err)
        } else {
            self.to_vec().map(Some)
        }
    }

    /// `copy` is what `copy_for_host` gave. Only a caller that holds `&mut self` may pass the result on mutably.
    fn on_host<'a>(&'a self, copy: Option<&'a mut [T]>) -> HostView<'a, T, N> {
        let (data, strides) = match copy {
            Some(copy) => (copy.as_mut_ptr(), Layout::Right.strides(self.raw.shape)),
            None => (self.raw.data.cast(), self.raw.strides),
        };
        HostView { data, shape: self.raw.shape, strides, label: self.label(), borrow: PhantomData }
    }
}

impl<T, const N: usize> HostView<'_, T, N> {
    /// The extent of each dimension.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// All the elements in row-major order, if they are contiguous in that order. Those of a
    /// row-major [`View`](super::View) always are.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::from_slice(&einkorn::cpu(), "x", [3], &[5, 6, 7])?;
    /// assert_eq!(x.with_host(|host| host.as_slice().map(|all| all.iter().sum()))?, Some(18));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn as_slice(&self) -> Option<&[T]> {
        // SAFETY: invariants 1 and 3.
        self.elements().map(|elements| unsafe { &*elements })
    }

    /// All the elements in row-major order, for writing, if they are contiguous in that order.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut x = View::from_slice(&einkorn::cpu(), "x", [3], &[5, 6, 7])?;
    /// x.with_host_mut(|host| host.as_mut_slice().map(<[i32]>::reverse))?;
    /// assert_eq!(x.to_vec()?, [7, 6, 5]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        // SAFETY: invariants 1 and 3.
        self.elements().map(|elements| unsafe { &mut *elements })
    }

    fn elements(&self) -> Option<*mut [T]> {
        let count = crate::space::count(&self.shape)?;
        Layout::Right.packs(self.shape, self.strides).then(|| std::ptr::slice_from_raw_parts_mut(self.data, count))
    }

    #[inline]
    #[track_caller]
    fn locate(&self, index: [usize; N]) -> *mut T {
        if (0..N).any(|dimension| index[dimension] >= self.shape[dimension]) {
            panic!("{}", fault::view_index(Some(self.label), &index, &self.shape));
        }
        self.data.wrapping_add((0..N).map(|dimension| index[dimension] * self.strides[dimension]).sum())
    }
}

impl<T, I: ViewIndex<N>, const N: usize> Index<I> for HostView<'_, T, N> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &T {
        // SAFETY: invariants 1 and 3, since the index was checked.
        unsafe { &*self.locate(index.into_array()) }
    }
}

impl<T, I: ViewIndex<N>, const N: usize> IndexMut<I> for HostView<'_, T, N> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut T {
        // SAFETY: invariants 1 and 3, since the index was checked.
        unsafe { &mut *self.locate(index.into_array()) }
    }
}

impl<T, const N: usize> fmt::Debug for HostView<'_, T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HostView").field("label", &self.label).field("shape", &self.shape).finish()
    }
}
