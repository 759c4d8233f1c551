//! A sparse matrix times one vector, or several.

use einkorn_core::{Result, ViewRef};
use einkorn_macros::kernel;

use super::long_rows::{LongRows, short_length};
use super::slices::Slices;
use super::{Csr, cached};
use crate::error::require_shape;
use crate::scalar::Scalar;

impl<T: Scalar> Csr<T> {
    /// `y = A x`. The first product makes a second copy of the entries, in a layout that is faster, and waits for that.
    /// Later ones do not wait.
    ///
    /// ```
    /// use einkorn::linalg::Csr;
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let a = Csr::from_entries(&space, [2, 2], [(0, 0, 1.0), (0, 1, 2.0), (1, 1, 3.0)])?;
    /// let (x, mut y) = (View::from_slice(&space, "x", [2], &[1.0, 10.0])?, View::zeros(&space, "y", [2])?);
    /// a.multiply(&x, &mut y)?;
    /// assert_eq!(y.to_vec()?, [21.0, 30.0]);
    /// a.multiply_add(2.0, &x, -1.0, &mut y)?;
    /// assert_eq!(y.to_vec()?, [21.0, 30.0]);
    /// a.multiply_transposed(&x, &mut y)?;
    /// assert_eq!(y.to_vec()?, [1.0, 32.0]);
    ///
    /// let (xs, mut ys) = (View::from_slice(&space, "xs", [2, 2], &[1.0, 0.0, 10.0, 1.0])?, View::zeros(&space, "ys", [2, 2])?);
    /// a.multiply_columns(&xs, &mut ys)?;
    /// assert_eq!(ys.to_vec()?, [21.0, 2.0, 30.0, 3.0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shapes do not match, a view is in another memory than the matrix, or one is poisoned.
    pub fn multiply(&self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self.multiply_add(T::ONE, x, T::ZERO, y)
    }

    /// `y = alpha A x + beta y`. If `beta` is zero, `y` is not read. [`multiply`](Self::multiply) has an example.
    ///
    /// # Errors
    ///
    /// As for `multiply`.
    pub fn multiply_add(&self, alpha: T, x: &ViewRef<T, 1>, beta: T, y: &mut ViewRef<T, 1>) -> Result<()> {
        require_shape("multiply a matrix by a vector", x, [self.shape[1]])?;
        require_shape("multiply a matrix by a vector", y, [self.shape[0]])?;
        let Self { row_starts, columns, values, .. } = self;
        let slices = cached(&self.slices, || Slices::new(row_starts, columns, self.shape[1]))?;
        let sum_of_row = kernel!(|row: usize| {
            let start = row_starts[row] as usize;
            (start..start + short_length(row_starts, row))
                .fold(T::ZERO, |sum, at| values[at].times_plus(x[columns[at] as usize], sum))
        });
        slices.multiply(
            cached(&self.sliced_values, || slices.arrange(row_starts, values))?,
            (alpha, x),
            (beta, y),
            sum_of_row,
        )?;
        let Some(long_rows) = self.long_rows()? else { return Ok(()) };
        long_rows.add(alpha, kernel!(|at| values[at] * x[columns[at] as usize]), y)
    }

    /// `Y = A X`, for vectors that are the columns of `X`. It is fastest if both are row-major.
    /// [`multiply`](Self::multiply) has an example.
    ///
    /// # Errors
    ///
    /// As for `multiply`.
    pub fn multiply_columns(&self, x: &ViewRef<T, 2>, y: &mut ViewRef<T, 2>) -> Result<()> {
        let width = x.extent(1);
        require_shape("multiply a matrix by vectors", x, [self.shape[1], width])?;
        require_shape("multiply a matrix by vectors", y, [self.shape[0], width])?;
        let (Self { row_starts, columns, values, .. }, space) = (self, y.space().clone());
        let sum = kernel!(|start: usize, len: usize, j: usize| {
            (start..start + len).fold(T::ZERO, |sum, at| values[at].times_plus(x[[columns[at] as usize, j]], sum))
        });
        space.parallel_for(
            "spmm",
            [0..self.shape[0], 0..width],
            kernel!(|[row, j]| y[[row, j]] = sum.call(row_starts[row] as usize, short_length(row_starts, row), j)),
        )?;

        let Some(LongRows { rows, chunks }) = self.long_rows()? else { return Ok(()) };
        let of_chunk = kernel!(|[chunk, j]: [usize; 2]| {
            let [start, end] = chunks[chunk];
            sum.call(start as usize, (end - start) as usize, j)
        });
        let sums = space.parallel_map("spmm of chunks", [0..chunks.len(), 0..width], of_chunk)?;
        space.parallel_for(
            "spmm of long rows",
            [0..rows.len(), 0..width],
            kernel!(|[long, j]| {
                let [row, first, end] = rows[long];
                y[[row as usize, j]] = (first..end).fold(T::ZERO, |sum, chunk| sum + sums[[chunk as usize, j]]);
            }),
        )
    }

    fn long_rows(&self) -> Result<Option<&LongRows>> {
        cached(&self.long_rows, || LongRows::new(&self.row_starts)).map(Option::as_ref)
    }
}
