//! Views that are stored as a struct of arrays.

use super::{Element, Layout, Storage, View, ViewRef};
use crate::capture::stored_layout;
use crate::space::{AllocInit, Soa};
use crate::{Result, Space, Value};

/// The size of the parts that a struct of arrays cuts a `T` into. No number is in two of them.
pub(super) const fn part_bytes<T: Value>() -> usize {
    let align = stored_layout::<T>().align();
    if align < size_of::<u64>() { align } else { size_of::<u64>() }
}

/// Whether a `T` has several parts, so that a struct of arrays differs from an array of them.
pub(super) const fn has_parts<T: Value>() -> bool {
    stored_layout::<T>().size() > part_bytes::<T>()
}

impl<T: Element, const N: usize> View<T, N> {
    /// A row-major view of zeros, which is a [struct of arrays](ViewRef::to_soa).
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::<[f64; 3], 1>::zeros_soa(&einkorn::cpu(), "x", [2])?;
    /// assert_eq!((x.is_soa(), x.to_vec()?), (true, vec![[0.0; 3]; 2]));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`zeros`](Self::zeros).
    pub fn zeros_soa(space: &Space, label: &str, shape: [usize; N]) -> Result<Self> {
        Self::allocate_soa(space, label, shape, Layout::Right, AllocInit::Zeroed)
    }

    pub(super) fn allocate_soa(
        space: &Space,
        label: &str,
        shape: [usize; N],
        layout: Layout,
        init: AllocInit,
    ) -> Result<Self> {
        if !has_parts::<T>() {
            return Self::allocate(space, label, shape, layout, init);
        }
        let element = stored_layout::<T>();
        let soa = Soa::new(Storage::layout_for(label, &shape, element)?.size(), element.size(), part_bytes::<T>());
        Ok(Self::over(Storage::allocate(space, label, &shape, element, Some(soa), init)?, shape, layout))
    }
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// A copy that is stored as a *struct of arrays*: each field of the elements has an array of its own, and so has
    /// each entry of an element that is an array. Kernels index it as any other view. It is faster where neighbouring
    /// iterations take neighbouring elements, or use few of their fields.
    ///
    /// The copy is column-major if this view is. [`to_layout`](Self::to_layout) puts the fields together again.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let mut p = View::from_slice(&space, "p", [2], &[[1, 2], [3, 4]])?.to_soa()?;
    /// space.parallel_for("add", 0..2, kernel!(|i| p[i][0] += p[i][1]))?;
    /// assert_eq!(p.to_vec()?, [[3, 2], [7, 4]]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_space`](Self::to_space).
    pub fn to_soa(&self) -> Result<View<T, N>> {
        self.require_storage()?;
        self.soa_in(self.space())
    }

    pub(super) fn soa_in(&self, space: &Space) -> Result<View<T, N>> {
        let layout =
            [Layout::Right, Layout::Left].into_iter().find(|layout| layout.packs(self.shape(), self.strides()));
        let (shape, layout) = (self.shape(), layout.unwrap_or_default());
        let mut copy = View::allocate_soa(space, self.label(), shape, layout, AllocInit::Uninitialised)?;
        copy.copy_from(self)?;
        Ok(copy)
    }

    /// Whether the view is, or is a part of, a [struct of arrays](Self::to_soa). A view of plain numbers never is.
    pub fn is_soa(&self) -> bool {
        self.raw.pitch.is_some()
    }
}
