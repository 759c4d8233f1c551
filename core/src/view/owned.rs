//! The view that owns its memory.

use std::marker::PhantomData;
use std::sync::Arc;

use super::raw::RawView;
use super::view_ref::dereferences_to_view;
use super::{Access, Element, Layout, Storage};
use crate::{Error, Result, Space};

/// A labelled array of rank `N`, from 0 to 6, that owns its memory in one space.
///
/// Most of its methods are those of [`ViewRef`](super::ViewRef). It can be dropped while queued work
/// still uses it.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let b = View::from_slice(&space, "b", [2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let mut a = View::<i32, 2>::zeros_with_layout(&space, "a", [2, 3], Layout::Left)?;
/// a.copy_from(&b)?;
/// assert_eq!(a.to_vec()?, [1, 2, 3, 4, 5, 6]);
/// # einkorn::Result::Ok(())
/// ```
pub struct View<T, const N: usize> {
    pub(super) raw: RawView<N>,
    pub(super) _owner: Arc<Storage>,
    element: PhantomData<T>,
}

dereferences_to_view!(mut View);

impl<T: Element, const N: usize> View<T, N> {
    /// Establishes the invariants. With `zeroed` false, the caller overwrites every element before
    /// anything reads one.
    pub(crate) fn allocate(
        space: &Space,
        label: &str,
        shape: [usize; N],
        layout: Layout,
        zeroed: bool,
    ) -> Result<Self> {
        const { assert!(N <= crate::policy::MAX_RANK, "a view has at most 6 dimensions") };
        let storage: Arc<Storage> = Storage::allocate(space, label, &shape, std::alloc::Layout::new::<T>(), zeroed)?;
        let raw: RawView<N> = RawView {
            data: storage.data,
            shape,
            strides: layout.strides(shape),
            storage: Arc::as_ptr(&storage),
            access: Access::HOST,
            thread: None,
        };
        Ok(Self { raw, _owner: storage, element: PhantomData })
    }

    /// A row-major view of zeros.
    ///
    /// # Errors
    ///
    /// If its size overflows, or the space has no room for it.
    pub fn zeros(space: &Space, label: &str, shape: [usize; N]) -> Result<Self> {
        Self::zeros_with_layout(space, label, shape, Layout::Right)
    }

    /// A view of zeros, in either layout.
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros).
    pub fn zeros_with_layout(space: &Space, label: &str, shape: [usize; N], layout: Layout) -> Result<Self> {
        Self::allocate(space, label, shape, layout, true)
    }

    /// A row-major view with a copy of `data`.
    ///
    /// # Errors
    ///
    /// If `data` does not have as many elements as `shape`, and as for [`zeros`](Self::zeros).
    pub fn from_slice(space: &Space, label: &str, shape: [usize; N], data: &[T]) -> Result<Self> {
        if let Some(count) = super::layout::count(&shape).filter(|&count| count != data.len()) {
            let given: usize = data.len();
            return Err(Error::invalid(format!(
                "view `{label}` of shape {shape:?} has {count} elements, but the data has {given}"
            )));
        }
        let mut view: Self = Self::allocate(space, label, shape, Layout::Right, false)?;
        view.upload(data)?;
        Ok(view)
    }
}
