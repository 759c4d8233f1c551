//! The same elements, with the dimensions in another order.

use super::raw::RawView;
use super::{Element, Subview, SubviewMut, ViewRef};
use crate::Result;

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// The same elements without a copy, where dimension `d` is this view's dimension `order[d]`. So `permute([1, 0])`
    /// transposes a matrix.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_slice(&einkorn::cpu(), "a", [2, 3], &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(a.permute([1, 0])?.to_vec()?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `order` does not name each dimension once.
    pub fn permute(&self, order: [usize; N]) -> Result<Subview<'_, T, N>> {
        self.permuted(order).map(Subview::new)
    }

    /// The same elements with the dimensions in another order, for writing, without a copy.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let mut a = View::<i32, 2>::zeros(&einkorn::cpu(), "a", [2, 2])?;
    /// a.permute_mut([1, 0])?.copy_from_slice(&[1, 2, 3, 4])?;
    /// assert_eq!(a.to_vec()?, [1, 3, 2, 4]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`permute`](Self::permute).
    pub fn permute_mut(&mut self, order: [usize; N]) -> Result<SubviewMut<'_, T, N>> {
        self.permuted(order).map(SubviewMut::new)
    }

    /// A permutation of the indices reaches the same elements, each once, which keeps invariants 1 and 2.
    fn permuted(&self, order: [usize; N]) -> Result<RawView<N>> {
        self.require_storage()?;
        if let Some(missing) = (0..N).find(|dimension| !order.contains(dimension)) {
            return Err(self.refuse("permute", &format!("the order {order:?} lacks dimension {missing}")));
        }
        let [shape, strides] = [self.raw.shape, self.raw.strides].map(|old| order.map(|dimension| old[dimension]));
        Ok(self.rearranged(shape, strides, |dimension| self.raw.is_backward(order[dimension])))
    }
}
