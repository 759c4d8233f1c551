//! Sparse matrices in compressed rows.

mod assembly;
mod conversions;
mod long_rows;
mod matrix_product;
mod product;
mod slices;
mod transpose;

use std::fmt;
use std::sync::OnceLock;

use einkorn_core::{Result, Space, View, ViewRef};
use einkorn_macros::{function, kernel};

use crate::scalar::Scalar;
pub(crate) use assembly::require_size;
use long_rows::LongRows;
use slices::Slices;

/// A sparse matrix in compressed sparse row form, in one space. The columns of each row ascend, and none repeats.
///
/// ```
/// use einkorn::linalg::Csr;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let mut a = Csr::from_entries(&space, [2, 3], [(1, 2, 4.0), (0, 0, 1.0), (1, 1, 2.0), (1, 2, 0.5)])?;
/// assert_eq!((a.shape(), a.entry_count()), ([2, 3], 3));
/// assert_eq!((a.row_starts().to_vec()?, a.columns().to_vec()?), (vec![0, 1, 3], vec![0, 1, 2]));
/// assert_eq!(a.values().to_vec()?, [1.0, 2.0, 4.5]);
///
/// einkorn::linalg::scale(2.0, a.values_mut())?;
/// assert_eq!(a.to_space(&einkorn::cpu())?.diagonal()?.to_vec()?, [2.0, 4.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Csr<T> {
    shape: [usize; 2],
    row_starts: View<u32, 1>,
    columns: View<u32, 1>,
    values: View<T, 1>,
    /// The first product that needs one of these makes it. The last two are dropped when the values change.
    long_rows: OnceLock<Option<LongRows>>,
    slices: OnceLock<Slices>,
    sliced_values: OnceLock<View<T, 2>>,
    transpose: OnceLock<Box<Csr<T>>>,
}

impl<T: Scalar> Csr<T> {
    /// The caller ensures what [`from_parts`](Self::from_parts) checks.
    pub(crate) fn new(shape: [usize; 2], row_starts: View<u32, 1>, columns: View<u32, 1>, values: View<T, 1>) -> Self {
        let (long_rows, slices, sliced_values, transpose) = Default::default();
        Self { shape, row_starts, columns, values, long_rows, slices, sliced_values, transpose }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The number of stored entries, zeros among them included.
    pub fn entry_count(&self) -> usize {
        self.values.len()
    }

    /// The space that holds the matrix.
    pub fn space(&self) -> &Space {
        self.values.space()
    }

    /// The index of each row's first entry, and then the number of entries.
    pub fn row_starts(&self) -> &ViewRef<u32, 1> {
        &self.row_starts
    }

    /// The column of each entry.
    pub fn columns(&self) -> &ViewRef<u32, 1> {
        &self.columns
    }

    /// The value of each entry.
    pub fn values(&self) -> &ViewRef<T, 1> {
        &self.values
    }

    /// The values, to be changed in place.
    pub fn values_mut(&mut self) -> &mut ViewRef<T, 1> {
        self.parts_mut().2
    }

    /// The row starts, the columns and the values, for a kernel that reads the first two and sets the last.
    pub fn parts_mut(&mut self) -> (&ViewRef<u32, 1>, &ViewRef<u32, 1>, &mut ViewRef<T, 1>) {
        self.sliced_values.take();
        self.transpose.take();
        (&self.row_starts, &self.columns, &mut self.values)
    }

    /// A copy in any space.
    ///
    /// # Errors
    ///
    /// As for [`ViewRef::to_space`].
    pub fn to_space(&self, space: &Space) -> Result<Self> {
        let (row_starts, columns) = (self.row_starts.to_space(space)?, self.columns.to_space(space)?);
        Ok(Self::new(self.shape, row_starts, columns, self.values.to_space(space)?))
    }

    /// The diagonal, with zeros where it has no entry.
    ///
    /// # Errors
    ///
    /// If the matrix is poisoned, or its space has no room.
    pub fn diagonal(&self) -> Result<View<T, 1>> {
        let Self { row_starts, columns, values, shape, .. } = self;
        let entry = kernel!(|row: usize| {
            let end = row_starts[row + 1] as usize;
            let at = first_not_below(columns, row_starts[row] as usize, end, row);
            if at < end && columns[at] as usize == row { values[at] } else { T::ZERO }
        });
        self.space().parallel_map("diagonal", 0..shape[0].min(shape[1]), entry)
    }
}

impl<T: Scalar> fmt::Debug for Csr<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Csr");
        fields.field("shape", &self.shape).field("entries", &self.entry_count()).field("space", &self.space().name());
        fields.finish()
    }
}

/// The first index in `start..end` whose element is at least `key`, or `end`. The elements ascend.
#[function]
fn first_not_below(sorted: &ViewRef<u32, 1>, start: usize, end: usize, key: usize) -> usize {
    let (mut low, mut high) = (start, end);
    while low < high {
        let middle = low + (high - low) / 2;
        if (sorted[middle] as usize) < key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// The row that holds an entry.
#[function]
pub(crate) fn row_of(row_starts: &ViewRef<u32, 1>, entry: usize) -> usize {
    first_not_below(row_starts, 0, row_starts.len(), entry + 1) - 1
}

/// What `cell` holds, which `make` gives if it is empty.
fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
