//! The same elements, in the same row-major order, under another shape.

use super::raw::RawView;
use super::{Element, Layout, Subview, SubviewMut, View, ViewRef};
use crate::Result;

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// The same elements under another shape, without a copy. `to_vec` gives the same for both.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let x = View::from_fn(&einkorn::cpu(), "x", [6], |[i]| i)?;
    /// assert_eq!(x.reshape([2, 3])?.slice((1, ..))?.to_vec()?, [3, 4, 5]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the number of elements differs, or if `shape` merges dimensions that are not evenly spaced
    /// in row-major order, such as those of a column-major matrix. [`View::into_shape`] can do that. Also if some
    /// dimensions are reversed, and others are not.
    pub fn reshape<const M: usize>(&self, shape: [usize; M]) -> Result<Subview<'_, T, M>> {
        self.reshaped_in_place(shape).map(Subview::new)
    }

    /// The same elements under another shape, for writing, without a copy.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut a = View::<i32, 2>::zeros(&einkorn::cpu(), "a", [2, 2])?;
    /// a.reshape_mut([4])?.slice_mut(Strided(.., 3))?.fill(1)?;
    /// assert_eq!(a.to_vec()?, [1, 0, 0, 1]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`reshape`](Self::reshape).
    pub fn reshape_mut<const M: usize>(&mut self, shape: [usize; M]) -> Result<SubviewMut<'_, T, M>> {
        self.reshaped_in_place(shape).map(SubviewMut::new)
    }

    fn reshaped_in_place<const M: usize>(&self, shape: [usize; M]) -> Result<RawView<M>> {
        self.require_count_of(shape)?;
        // Row-major order runs through memory in one direction only if all dimensions do.
        let is_backward = self.raw.direction.backward != 0 && !self.is_empty();
        let is_mixed =
            is_backward && (0..N).any(|dimension| self.extent(dimension) > 1 && !self.raw.is_backward(dimension));
        let Some(strides) = strides_for(&self.raw, shape).filter(|_| !is_mixed) else {
            let reason = format!(
                "its elements are not evenly spaced in the order of {shape:?}; copy it to a row-major view first"
            );
            return Err(self.refuse("reshape", &reason));
        };
        Ok(self.rearranged(shape, strides, |_| is_backward))
    }

    fn require_count_of<const M: usize>(&self, shape: [usize; M]) -> Result<()> {
        const { assert!(M <= crate::space::MAX_RANK, "a view has at most 6 dimensions") };
        self.require_storage()?;
        if crate::space::count(&shape) == Some(self.len()) {
            return Ok(());
        }
        Err(self.refuse("reshape", &format!("{shape:?} has another number of elements")))
    }
}

impl<T: Element, const N: usize> View<T, N> {
    /// Turns the view into a row-major view of another shape, for which `to_vec` gives the same. Only a column-major
    /// view is copied.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_slice(&einkorn::cpu(), "a", [2, 2], &[1, 2, 3, 4])?;
    /// let flat: View<i32, 1> = a.into_shape([4])?;
    /// assert_eq!(flat.to_vec()?, [1, 2, 3, 4]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the number of elements differs, and for a copy as for [`to_space`](ViewRef::to_space).
    pub fn into_shape<const M: usize>(self, shape: [usize; M]) -> Result<View<T, M>> {
        self.require_count_of(shape)?;
        let rows = match Layout::Right.packs(self.shape(), self.strides()) {
            true => self,
            false if self.is_soa() => self.to_layout(Layout::Right)?.to_soa()?,
            false => self.to_layout(Layout::Right)?,
        };
        Ok(View::over(rows.owner, shape, Layout::Right))
    }
}

/// The strides under which `shape`, of as many elements, visits those of `view` in row-major order.
fn strides_for<const N: usize, const M: usize>(view: &RawView<N>, shape: [usize; M]) -> Option<[usize; M]> {
    let mut strides = Layout::Right.strides(shape);
    if shape.contains(&0) {
        return Some(strides);
    }
    let mut old = view.shape.into_iter().zip(view.strides).rev().filter(|&(extent, _)| extent > 1);
    // Evenly spaced steps that old dimensions have given, and new ones have not taken yet.
    let (mut steps, mut spacing) = (1usize, 1usize);
    for dimension in (0..M).rev().filter(|&dimension| shape[dimension] > 1) {
        while !steps.is_multiple_of(shape[dimension]) {
            let (extent, stride) = old.next()?;
            if steps == 1 {
                spacing = stride;
            } else if steps.checked_mul(spacing) != Some(stride) {
                return None;
            }
            steps *= extent;
        }
        strides[dimension] = spacing;
        (steps, spacing) = (steps / shape[dimension], spacing.wrapping_mul(shape[dimension]));
    }
    Some(strides)
}
