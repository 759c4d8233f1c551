//! Copies to and from the host: `sprs`'s matrices, and plain entries.

use std::ops::Deref;

use einkorn_core::{Result, Space};
use sprs::{CsMat, CsMatBase, SpIndex};

use super::Csr;
use crate::scalar::Scalar;

impl<T: Scalar> Csr<T> {
    /// A copy of a matrix of `sprs`, or of a view of one, in rows or in columns.
    ///
    /// ```
    /// use einkorn::linalg::{Csr, sprs::CsMat};
    ///
    /// let theirs = CsMat::new_csc((2, 2), vec![0, 1, 2], vec![1, 1], vec![3.0, 4.0]);
    /// let ours = Csr::from_sprs(&einkorn::default_space()?, &theirs)?;
    /// assert_eq!(ours.to_entries()?, [(1, 0, 3.0), (1, 1, 4.0)]);
    /// assert_eq!(ours.to_sprs()?, theirs.to_csr());
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are 2^32 or more rows, columns or entries, or the space has no room.
    pub fn from_sprs<I: SpIndex, P: SpIndex>(
        space: &Space,
        matrix: &CsMatBase<T, I, impl Deref<Target = [P]>, impl Deref<Target = [I]>, impl Deref<Target = [T]>, P>,
    ) -> Result<Self> {
        let entries = matrix.iter().map(|(&value, (row, column))| (row.index(), column.index(), value));
        Self::from_entries(space, matrix.shape().into(), entries)
    }

    /// A copy as a matrix of `sprs`, in rows. [`from_sprs`](Self::from_sprs) has an example.
    ///
    /// # Errors
    ///
    /// If the matrix is poisoned.
    pub fn to_sprs(&self) -> Result<CsMat<T>> {
        let widen = |indices: Vec<u32>| indices.into_iter().map(|index| index as usize).collect();
        let (starts, columns) = (widen(self.row_starts.to_vec()?), widen(self.columns.to_vec()?));
        Ok(CsMat::new(self.shape.into(), starts, columns, self.values.to_vec()?))
    }

    /// Each `(row, column, value)`, in row-major order. [`from_sprs`](Self::from_sprs) has an example.
    ///
    /// # Errors
    ///
    /// If the matrix is poisoned.
    pub fn to_entries(&self) -> Result<Vec<(usize, usize, T)>> {
        Ok(self.to_sprs()?.iter().map(|(&value, (row, column))| (row, column, value)).collect())
    }
}
