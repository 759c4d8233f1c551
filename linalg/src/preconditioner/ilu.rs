//! The incomplete LU factorisation that keeps the matrix's pattern, and its diagonal.

use std::fmt;

use einkorn_core::{Result, ViewRef};
use sprs::CsMat;

use super::jacobi::require_vectors;
use super::triangular::{Triangle, Triangular};
use crate::error::{numerical, require_square};
use crate::operator::Operator;
use crate::scalar::{Scalar, is_finite, is_usable_pivot, magnitude};
use crate::sparse::Csr;

const MAKE: &str = "make an ILU(0) preconditioner";

/// The preconditioner ILU(0), without pivoting. The host factors the matrix. The space solves with the factors, by
/// levels of rows that do not depend on each other. [`Solver`](crate::Solver) has an example.
pub struct Ilu0<T> {
    len: usize,
    lower: Triangular<T>,
    upper: Triangular<T>,
}

impl<T: Scalar> Ilu0<T> {
    /// Factors a matrix.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if it is not square. `Numerical` if a pivot is zero but for rounding, or an entry is
    /// not finite.
    pub fn new(a: &Csr<T>) -> Result<Self> {
        require_square(MAKE, a.shape())?;
        let factors = factor(with_diagonal(a.to_sprs()?))?;
        let triangle = |which| Triangular::new(a.space(), &factors, which);
        Ok(Self { len: a.shape()[0], lower: triangle(Triangle::UnitLower)?, upper: triangle(Triangle::Upper)? })
    }
}

impl<T: Scalar> Operator<T> for Ilu0<T> {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        require_vectors(self.len, x, y)?;
        y.copy_from(x)?;
        self.lower.solve(y)?;
        self.upper.solve(y)
    }
}

impl<T> fmt::Debug for Ilu0<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ilu0").field("rows", &self.len).finish_non_exhaustive()
    }
}

/// Stores a zero wherever the diagonal has no entry. In a saddle-point matrix, the elimination then fills those.
fn with_diagonal<T: Scalar>(a: CsMat<T>) -> CsMat<T> {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for (row, entries) in a.outer_iterator().enumerate() {
        columns.extend(entries.indices());
        values.extend(entries.data());
        if let Err(at) = entries.indices().binary_search(&row) {
            columns.insert(starts[row] + at, row);
            values.insert(starts[row] + at, T::ZERO);
        }
        starts.push(columns.len());
    }
    CsMat::new(a.shape(), starts, columns, values)
}

/// Both factors in one matrix, without the lower one's diagonal of ones.
fn factor<T: Scalar>(a: CsMat<T>) -> Result<CsMat<T>> {
    let (shape, (starts, columns, mut values)) = (a.shape(), a.into_raw_storage());
    let mut pivots = Vec::with_capacity(shape.0);
    for row in 0..shape.0 {
        let (start, end) = (starts[row], starts[row + 1]);
        let fail = |what| numerical(MAKE, format_args!("row {row}, counted from 0, has {what}"));
        let pivot = start + columns[start..end].partition_point(|&column| column < row);
        let (mut subtracted, mut count) = (0.0, 0);
        for at in start..pivot {
            let (its_pivot, its_end): (usize, _) = (pivots[columns[at]], starts[columns[at] + 1]);
            let multiplier = values[at].divided_by(values[its_pivot]);
            values[at] = multiplier;
            each_common(&columns[at + 1..end], &columns[its_pivot + 1..its_end], |own, other| {
                let term = multiplier * values[its_pivot + 1 + other];
                values[at + 1 + own] -= term;
                if at + 1 + own == pivot {
                    (subtracted, count) = (subtracted + magnitude(term), count + 1);
                }
            });
        }
        if !values[start..end].iter().all(|&value| is_finite(value)) {
            return Err(fail("a NaN or an infinity"));
        }
        if !is_usable_pivot(values[pivot], subtracted, count) {
            return Err(fail("a zero pivot"));
        }
        pivots.push(pivot);
    }
    Ok(CsMat::new(shape, starts, columns, values))
}

/// Calls `take` with the two places of each number that both sorted lists have. It walks the shorter, so that one dense
/// row does not make the factorisation quadratic.
fn each_common(first: &[usize], second: &[usize], mut take: impl FnMut(usize, usize)) {
    let is_swapped = first.len() > second.len();
    let (shorter, longer) = if is_swapped { (second, first) } else { (first, second) };
    for (here, number) in shorter.iter().enumerate() {
        match longer.binary_search(number) {
            Ok(there) if is_swapped => take(there, here),
            Ok(there) => take(here, there),
            Err(_) => {}
        }
    }
}
