//! Transposes.

use einkorn_core::{Result, View, ViewRef};
use einkorn_extras::algorithms::sort_by_key;
use einkorn_macros::kernel;

use super::{Csr, cached, first_not_below, row_of};
use crate::scalar::Scalar;

/// One search finds the row of this many entries in a run.
const RUN: usize = 32;

impl<T: Scalar> Csr<T> {
    /// The transpose, as a new matrix.
    ///
    /// ```
    /// use einkorn::linalg::{Complex, Csr};
    ///
    /// let a = Csr::from_entries(&einkorn::default_space()?, [1, 2], [(0, 1, Complex::new(1.0, 2.0))])?;
    /// assert_eq!(a.transpose()?.to_entries()?, [(1, 0, Complex::new(1.0, 2.0))]);
    /// assert_eq!(a.adjoint()?.to_entries()?, [(1, 0, Complex::new(1.0, -2.0))]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the matrix is poisoned, or its space has no room.
    pub fn transpose(&self) -> Result<Self> {
        let [rows, columns] = self.shape;
        let (row_starts, new_columns, sources) = transposed_pattern(&self.row_starts, &self.columns, columns)?;
        let values = kernel!(|at: usize| self.values[sources[at] as usize]);
        let values = self.space().parallel_map("values", 0..sources.len(), values)?;
        Ok(Self::new([columns, rows], row_starts, new_columns, values))
    }

    /// The conjugate transpose, as a new matrix. [`transpose`](Self::transpose) has an example.
    ///
    /// # Errors
    ///
    /// As for `transpose`.
    pub fn adjoint(&self) -> Result<Self> {
        let mut adjoint = self.transpose()?;
        if T::IS_COMPLEX {
            let values = &mut adjoint.values;
            self.space().parallel_for(
                "conjugate",
                0..values.len(),
                kernel!(|at| values[at] = values[at].conjugate()),
            )?;
        }
        Ok(adjoint)
    }

    /// `y = Aᵀ x`. The first call makes the transpose, which the matrix keeps until its values change.
    /// [`multiply`](Self::multiply) has an example.
    ///
    /// # Errors
    ///
    /// As for `multiply` and [`transpose`](Self::transpose).
    pub fn multiply_transposed(&self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        cached(&self.transpose, || self.transpose().map(Box::new))?.multiply(x, y)
    }
}

/// The row of each entry.
pub(crate) fn rows_of_entries(starts: &ViewRef<u32, 1>, count: usize) -> Result<View<u32, 1>> {
    let mut rows = View::<u32, 1>::zeros(starts.space(), "rows", [count])?;
    starts.space().parallel_for(
        "rows of entries",
        0..count.div_ceil(RUN),
        kernel!(|run| {
            let mut row = row_of(starts, run * RUN);
            for at in run * RUN..count.min((run + 1) * RUN) {
                while starts[row + 1] as usize <= at {
                    row += 1;
                }
                rows[at] = row as u32;
            }
        }),
    )?;
    Ok(rows)
}

/// The row starts and columns of the transpose, and the place that each of its entries had.
fn transposed_pattern(
    starts: &ViewRef<u32, 1>,
    columns: &ViewRef<u32, 1>,
    column_count: usize,
) -> Result<(View<u32, 1>, View<u32, 1>, View<u32, 1>)> {
    let (space, count) = (starts.space(), columns.len());
    let (mut keys, rows) = (columns.to_space(space)?, rows_of_entries(starts, count)?);
    let mut sources = space.parallel_map("sources", 0..count as u32, kernel!(|at| at))?;
    // The sort is stable, so the rows of each column still ascend.
    sort_by_key(&mut keys, &mut sources)?;
    Ok((
        space.parallel_map(
            "row starts",
            0..=column_count,
            kernel!(|row| first_not_below(&keys, 0, count, row) as u32),
        )?,
        space.parallel_map("columns", 0..count, kernel!(|at| rows[sources[at] as usize]))?,
        sources,
    ))
}
