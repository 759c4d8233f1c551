//! Algebraic multigrid, by smoothed aggregation.

use std::fmt;

use einkorn_core::{Result, View, ViewRef};
use einkorn_macros::kernel;

use super::aggregation::Coarsening;
use super::chebyshev::{Smoother, Start};
use super::jacobi::{invert, require_vectors};
use super::spectrum::{noise, spectral_radius};
use crate::dense::gemv;
use crate::error::require_square;
use crate::operator::Operator;
use crate::scalar::{Scalar, magnitude};
use crate::sparse::Csr;

const MAKE: &str = "make a multigrid preconditioner";
/// A level of at most this many unknowns is the last, and is inverted.
const MOST_INVERTED: usize = 200;
/// The strength below which an entry is weak. Each level halves it, since coarse rows have more and smaller entries.
const THRESHOLD: f64 = 0.02;
/// The smoother's degree, and how far below the largest eigenvalue it reaches.
const DEGREE: usize = 2;
const RATIO: f64 = 8.0;

/// A V-cycle of smoothed-aggregation multigrid, with Chebyshev smoothing. It suits Hermitian definite matrices that
/// nearly annul a constant vector, as those of diffusion do. There, the iterations of CG hardly grow with the size.
///
/// ```
/// use einkorn::linalg::{Csr, Multigrid, Solver};
/// use einkorn::prelude::*;
///
/// let (space, n) = (einkorn::default_space()?, 1000);
/// let springs = (1..n).flat_map(|i| [(i, i - 1, -1.0), (i - 1, i, -1.0)]);
/// let a = Csr::from_entries(&space, [n, n], springs.chain((0..n).map(|i| (i, i, 2.0))))?;
/// let mut multigrid = Multigrid::new(&a)?;
/// assert_eq!(multigrid.level_sizes(), [1000, 334, 112]);
/// let (b, mut x) = (View::from_fn(&space, "b", [n], |_| 1.0)?, View::zeros(&space, "x", [n])?);
/// assert!(Solver::cg().preconditioner(&mut multigrid).solve(&a, &b, &mut x)?.iterations < 20);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Multigrid<'a, T: Scalar> {
    finest: &'a Csr<T>,
    /// All but the last.
    levels: Vec<Level<T>>,
    /// The inverse of the last level's matrix. That is empty if the level before has only weak entries.
    inverse: View<T, 2>,
}

/// A level's smoother, and the way to the next.
struct Level<T> {
    smoother: Smoother<T>,
    restriction: Csr<T>,
    prolongator: Csr<T>,
    /// The next level's system.
    a: Csr<T>,
    b: View<T, 1>,
    x: View<T, 1>,
}

impl<'a, T: Scalar> Multigrid<'a, T> {
    /// Makes the levels. The host groups the unknowns and inverts the last level, and the space does the rest.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if the matrix is not square. `Numerical` if an element of the diagonal is zero, or an entry is not
    /// finite.
    pub fn new(a: &'a Csr<T>) -> Result<Self> {
        require_square(MAKE, a.shape())?;
        let (space, mut levels, mut threshold) = (a.space(), Vec::<Level<T>>::new(), THRESHOLD);
        let mut inverse_diagonal = invert(MAKE, &a.diagonal()?, |row| format!("row {row}"))?;
        loop {
            let mut fine = levels.last().map_or(a, |level| &level.a);
            let [len, _] = fine.shape();
            let start = space.parallel_map("noise", 0..len, kernel!(|i| noise::<T>(i)))?;
            let radius = spectral_radius(MAKE, space, &mut fine, &inverse_diagonal, start)?;
            if len <= MOST_INVERTED {
                let inverse = dense_inverse(fine, &inverse_diagonal.to_vec()?)?;
                return Ok(Self { finest: a, levels, inverse });
            }
            let Coarsening { restriction, prolongator, matrix: coarse } =
                Coarsening::new(fine, &inverse_diagonal, radius, threshold)?;
            let next = coarse_inverse_diagonal(&coarse, &restriction, &inverse_diagonal)?;
            let smoother = Smoother::new(std::mem::replace(&mut inverse_diagonal, next), radius, RATIO, DEGREE)?;
            let vector = |label| View::zeros(space, label, [coarse.shape()[0]]);
            levels.push(Level { smoother, restriction, prolongator, b: vector("b")?, x: vector("x")?, a: coarse });
            threshold /= 2.0;
        }
    }

    /// The number of unknowns on each level, from the finest.
    pub fn level_sizes(&self) -> Vec<usize> {
        let coarse = self.levels.iter().map(|level| level.x.len()).filter(|&len| len > 0);
        std::iter::once(self.finest.shape()[0]).chain(coarse).collect()
    }
}

impl<T: Scalar> Operator<T> for Multigrid<'_, T> {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        require_vectors(self.finest.shape()[0], x, y)?;
        cycle(&mut self.levels, &self.inverse, self.finest, x, y)
    }
}

impl<T: Scalar> fmt::Debug for Multigrid<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Multigrid").field("level_sizes", &self.level_sizes()).finish_non_exhaustive()
    }
}

fn cycle<T: Scalar>(
    levels: &mut [Level<T>],
    inverse: &ViewRef<T, 2>,
    mut a: &Csr<T>,
    b: &ViewRef<T, 1>,
    x: &mut ViewRef<T, 1>,
) -> Result<()> {
    let Some((level, coarser)) = levels.split_first_mut() else { return gemv(T::ONE, inverse, b, T::ZERO, x) };
    level.smoother.smooth(&mut a, b, x, Start::Zero)?;
    let residual = &mut level.smoother.product;
    a.multiply(x, residual)?;
    x.space().parallel_for("multigrid residual", 0..b.len(), kernel!(|i| residual[i] = b[i] - residual[i]))?;
    level.restriction.multiply(residual, &mut level.b)?;
    cycle(coarser, inverse, &level.a, &level.b, &mut level.x)?;
    level.prolongator.multiply_add(T::ONE, &level.x, T::ONE, x)?;
    level.smoother.smooth(&mut a, b, x, Start::Guess)
}

/// If a group is a whole floating part of a singular problem, its diagonal element is only rounding errors. It then
/// takes that of its first fine unknown, so that no level magnifies those.
fn coarse_inverse_diagonal<T: Scalar>(
    coarse: &Csr<T>,
    restriction: &Csr<T>,
    fine: &ViewRef<T, 1>,
) -> Result<View<T, 1>> {
    let (diagonal, starts, columns) = (coarse.diagonal()?, restriction.row_starts(), restriction.columns());
    let negligible = negligible::<T>();
    let inverse = kernel!(|i: usize| {
        let of_fine = fine[columns[starts[i] as usize] as usize];
        if magnitude(diagonal[i] * of_fine) > negligible { T::ONE.divided_by(diagonal[i]) } else { of_fine }
    });
    coarse.space().parallel_map("inverse diagonal", 0..diagonal.len(), inverse)
}

/// The share of an element below which what is left of it is taken for rounding errors.
fn negligible<T: Scalar>() -> f64 {
    T::PRECISION.sqrt() * T::PRECISION.sqrt().sqrt()
}

/// Gauss-Jordan elimination, which for a definite matrix needs no exchanges. A pivot that vanishes is replaced by its
/// diagonal element, which pins that unknown. So a singular matrix gives a definite result too.
fn dense_inverse<T: Scalar>(a: &Csr<T>, inverse_diagonal: &[T]) -> Result<View<T, 2>> {
    let [len, _] = a.shape();
    let mut rows = vec![vec![T::ZERO; len]; len];
    a.to_entries()?.into_iter().for_each(|(row, column, value)| rows[row][column] = value);
    for k in 0..len {
        let mut pivot_row = std::mem::take(&mut rows[k]);
        let pivot = std::mem::replace(&mut pivot_row[k], T::ONE);
        let is_usable = magnitude(pivot * inverse_diagonal[k]) > negligible::<T>();
        let inverse = if is_usable { T::ONE.divided_by(pivot) } else { inverse_diagonal[k] };
        pivot_row.iter_mut().for_each(|value| *value = *value * inverse);
        for row in rows.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::replace(&mut row[k], T::ZERO);
            row.iter_mut().zip(&pivot_row).for_each(|(value, &other)| *value -= factor * other);
        }
        rows[k] = pivot_row;
    }
    View::from_vec(a.space(), "coarsest inverse", [len, len], rows.concat())
}
