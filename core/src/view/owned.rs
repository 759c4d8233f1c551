//! The view that owns its memory.

use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::Arc;

use super::raw::{Direction, RawView};
use super::transfer::room_on_host;
use super::view_ref::dereferences_to_view;
use super::{Element, Layout, Storage, ViewAccess};
use crate::capture::stored_layout;
use crate::space::{AllocInit, Memory, recording};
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
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct View<T, const N: usize> {
    pub(super) raw: RawView<N>,
    pub(super) owner: Arc<Storage>,
    /// Stored because the strides of a shape such as `[n, 1]` fit both layouts.
    layout: Layout,
    element: PhantomData<T>,
}

dereferences_to_view!(mut View);

impl<T: Element, const N: usize> View<T, N> {
    pub(crate) fn allocate(
        space: &Space,
        label: &str,
        shape: [usize; N],
        layout: Layout,
        init: AllocInit,
    ) -> Result<Self> {
        let owner = Storage::allocate(space, label, &shape, stored_layout::<T>(), None, init)?;
        Ok(Self::over(owner, shape, layout))
    }

    /// Establishes the invariants, for a storage of as many `T`s as `shape` has, which no view uses.
    pub(super) fn over(owner: Arc<Storage>, shape: [usize; N], layout: Layout) -> Self {
        const { assert!(N <= crate::space::MAX_RANK, "a view has at most 6 dimensions") };
        let raw = RawView {
            data: owner.data,
            shape,
            strides: layout.strides(shape),
            direction: Direction::forward(layout.strides(shape)),
            pitch: owner.soa.and_then(|soa| NonZero::new(soa.pitch)),
            storage: Arc::as_ptr(&owner),
            access: ViewAccess::Host,
            skipped: 0,
        };
        Self { raw, owner, layout, element: PhantomData }
    }

    /// A row-major view of zeros. A `bool` is false, and an enum is its first variant.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// assert_eq!(View::<u8, 2>::zeros(&einkorn::cpu(), "a", [2, 3])?.to_vec()?, [0; 6]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If its size overflows, or the space has no room for it.
    pub fn zeros(space: &Space, label: &str, shape: [usize; N]) -> Result<Self> {
        Self::zeros_with_layout(space, label, shape, Layout::Right)
    }

    /// A view of zeros, in either layout.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let a = View::<f32, 2>::zeros_with_layout(&space, "a", [100, 3], space.preferred_layout())?;
    /// assert_eq!(a.layout(), Layout::Right);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros).
    pub fn zeros_with_layout(space: &Space, label: &str, shape: [usize; N], layout: Layout) -> Result<Self> {
        Self::allocate(space, label, shape, layout, AllocInit::Zeroed)
    }

    /// A row-major view with a copy of `data`.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_slice(&einkorn::cpu(), "a", [2, 2], &[1, 2, 3, 4])?;
    /// assert_eq!(a.slice((.., 0))?.to_vec()?, [1, 3]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `data` does not have as many elements as `shape`, and as for [`zeros`](Self::zeros).
    pub fn from_slice(space: &Space, label: &str, shape: [usize; N], data: &[T]) -> Result<Self> {
        require_count(label, &shape, data.len())?;
        let mut view = Self::allocate(space, label, shape, Layout::Right, AllocInit::Uninitialised)?;
        view.upload(data)?;
        Ok(view)
    }

    /// A row-major view of `data`. On the CPU it takes over the vector's memory, unless the elements
    /// hold a `bool` or an enum.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_vec(&einkorn::cpu(), "a", [2, 2], vec![1, 2, 3, 4])?;
    /// assert_eq!(a.slice((1, ..))?.to_vec()?, [3, 4]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`from_slice`](Self::from_slice).
    pub fn from_vec(space: &Space, label: &str, shape: [usize; N], mut data: Vec<T>) -> Result<Self> {
        if space.backend().memory() != Memory::Host || recording::is_on() || !T::ENCODING.is_plain {
            return Self::from_slice(space, label, shape, &data);
        }
        require_count(label, &shape, data.len())?;
        Ok(Self::over(Storage::adopt(space, label, &shape, data.as_mut_ptr(), Box::new(data)), shape, Layout::Right))
    }

    /// A row-major view of what `element` gives for each index. `element` is an ordinary closure, and is called on this
    /// thread, in row-major order. [`Space::parallel_map`] does this with a kernel.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_fn(&einkorn::cpu(), "a", [2, 2], |[i, j]| 10 * i + j)?;
    /// assert_eq!(a.to_vec()?, [0, 1, 10, 11]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros), or if the host has no room for the elements.
    pub fn from_fn(
        space: &Space,
        label: &str,
        shape: [usize; N],
        mut element: impl FnMut([usize; N]) -> T,
    ) -> Result<Self> {
        Storage::layout_for(label, &shape, stored_layout::<T>())?;
        let count = crate::space::count(&shape).expect("its size does not overflow");
        let mut data = room_on_host(label, count)?;
        let mut index = [0; N];
        data.extend((0..count).map(|_| {
            let value = element(index);
            for dimension in (0..N).rev() {
                index[dimension] += 1;
                if index[dimension] < shape[dimension] {
                    break;
                }
                index[dimension] = 0;
            }
            value
        }));
        Self::from_vec(space, label, shape, data)
    }

    /// A copy in the same space, with the same label and layout. It is a struct of arrays if this view is.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut x = View::from_slice(&einkorn::cpu(), "x", [2], &[1, 2])?;
    /// let old = x.try_clone()?;
    /// x.fill(0)?;
    /// assert_eq!(old.to_vec()?, [1, 2]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the view is poisoned, or its space has no room.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = self.alike(self.shape(), AllocInit::Uninitialised)?;
        copy.copy_from(self).map(|()| copy)
    }

    /// A view that is stored as this one is.
    fn alike(&self, shape: [usize; N], init: AllocInit) -> Result<Self> {
        let allocate = if self.is_soa() { Self::allocate_soa } else { Self::allocate };
        allocate(self.space(), self.label(), shape, self.layout, init)
    }

    /// The layout that the view was made with.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Gives the view another shape, in new memory with the same layout. Each index that is inside both shapes keeps
    /// its element, and the rest are zeros.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut a = View::from_slice(&einkorn::cpu(), "a", [2, 2], &[1, 2, 3, 4])?;
    /// a.resize([1, 3])?;
    /// assert_eq!(a.to_vec()?, [1, 2, 0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros), or if the view is poisoned. On an error the view is unchanged.
    pub fn resize(&mut self, shape: [usize; N]) -> Result<()> {
        let mut resized = self.alike(shape, AllocInit::Zeroed)?;
        let both = std::array::from_fn(|dimension| 0..shape[dimension].min(self.extent(dimension)));
        resized.slice_mut(both.clone())?.copy_from(&*self.slice(both)?)?;
        *self = resized;
        Ok(())
    }
}

/// Checks that `shape` has `given` elements. A shape whose size overflows matches no data.
pub(super) fn require_count(label: &str, shape: &[usize], given: usize) -> Result<()> {
    let count = match crate::space::count(shape) {
        Some(count) if count == given => return Ok(()),
        Some(count) => format!("{count} elements"),
        None => "a size that overflows".to_owned(),
    };
    Err(Error::invalid(format!("view `{label}` of shape {shape:?} has {count}, but the data has {given}")))
}
