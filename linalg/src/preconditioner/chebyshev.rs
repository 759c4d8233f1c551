//! Chebyshev's polynomial in `D⁻¹ A`, as a preconditioner and as multigrid's smoother.

use std::fmt;

use einkorn_core::{Result, View, ViewRef};
use einkorn_macros::kernel;

use super::jacobi::{invert, require_vectors};
use super::spectrum::{noise, spectral_radius};
use crate::error::{invalid, require_square};
use crate::operator::Operator;
use crate::scalar::{Scalar, narrow};
use crate::sparse::Csr;
use crate::sums::Sums;

const MAKE: &str = "make a Chebyshev preconditioner";
/// The estimate of the spectral radius is low, and above the true one the polynomial grows.
const MARGIN: f64 = 1.1;

/// A polynomial preconditioner, for Hermitian definite matrices. It takes `degree` steps of Jacobi's method with
/// Chebyshev's weights, so it needs `degree - 1` products and no reduction.
///
/// ```
/// use einkorn::linalg::{Chebyshev, Csr, Solver};
/// use einkorn::prelude::*;
///
/// let (space, n) = (einkorn::default_space()?, 100);
/// let springs = (1..n).flat_map(|i| [(i, i - 1, -1.0), (i - 1, i, -1.0)]);
/// let a = Csr::from_entries(&space, [n, n], springs.chain((0..n).map(|i| (i, i, 2.0))))?;
/// let (b, mut x) = (View::from_fn(&space, "b", [n], |[i]| i as f64)?, View::zeros(&space, "x", [n])?);
/// assert!(Solver::cg().preconditioner(&mut Chebyshev::new(&a, 4)?).solve(&a, &b, &mut x)?.iterations < 50);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Chebyshev<'a, T: Scalar> {
    a: Box<dyn Operator<T> + 'a>,
    smoother: Smoother<T>,
}

impl<'a, T: Scalar> Chebyshev<'a, T> {
    /// Estimates the matrix's largest eigenvalue, in ten products.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if the matrix is not square or `degree` is zero. `Numerical` if an element of the diagonal is zero,
    /// or an entry is not finite.
    pub fn new(a: &'a Csr<T>, degree: usize) -> Result<Self> {
        require_square(MAKE, a.shape())?;
        Self::from_operator(a, &a.diagonal()?, degree)
    }

    /// As [`new`](Self::new), for an operator that has no matrix.
    ///
    /// # Errors
    ///
    /// As for `new`, or if the operator fails.
    pub fn from_operator(a: impl Operator<T> + 'a, diagonal: &ViewRef<T, 1>, degree: usize) -> Result<Self> {
        let (space, inverse) = (diagonal.space(), invert(MAKE, diagonal, |row| format!("row {row}"))?);
        let start = space.parallel_map("noise", 0..diagonal.len(), kernel!(|i| noise::<T>(i)))?;
        Self::with_sums(space, Box::new(a), inverse, start, degree)
    }

    pub(crate) fn with_sums(
        sums: &impl Sums,
        mut a: Box<dyn Operator<T> + 'a>,
        inverse_diagonal: View<T, 1>,
        start: View<T, 1>,
        degree: usize,
    ) -> Result<Self> {
        if degree == 0 {
            return Err(invalid(MAKE, "its degree must be at least 1"));
        }
        let radius = spectral_radius(MAKE, sums, &mut *a, &inverse_diagonal, start)?;
        // A polynomial of degree `k` can damp the eigenvalues down to about `1 / k²` of the largest.
        let ratio = 4.0 * degree as f64 * degree as f64;
        Ok(Self { a, smoother: Smoother::new(inverse_diagonal, radius, ratio, degree)? })
    }
}

impl<T: Scalar> Operator<T> for Chebyshev<'_, T> {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        require_vectors(self.smoother.step.len(), x, y)?;
        self.smoother.smooth(&mut *self.a, x, y, Start::Zero)
    }
}

impl<T: Scalar> fmt::Debug for Chebyshev<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Chebyshev").field("degree", &self.smoother.degree).finish_non_exhaustive()
    }
}

pub(super) struct Smoother<T> {
    inverse_diagonal: View<T, 1>,
    /// The middle of the interval of eigenvalues to damp, and half its width.
    centre: f64,
    half_width: f64,
    degree: usize,
    step: View<T, 1>,
    /// Room for a product, which the owner may use between calls.
    pub(super) product: View<T, 1>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// From zero, whatever `x` holds.
    Zero,
    Guess,
}

impl<T: Scalar> Smoother<T> {
    /// Damps the eigenvalues from `radius` down to `ratio` times less.
    pub(super) fn new(inverse_diagonal: View<T, 1>, radius: f64, ratio: f64, degree: usize) -> Result<Self> {
        let vector = |label| View::zeros(inverse_diagonal.space(), label, inverse_diagonal.shape());
        let (upper, lower) = (MARGIN * radius, MARGIN * radius / ratio);
        let (centre, half_width) = ((upper + lower) / 2.0, (upper - lower) / 2.0);
        Ok(Self { step: vector("step")?, product: vector("product")?, inverse_diagonal, centre, half_width, degree })
    }

    /// Brings `x` nearer to the solution of `A x = b`.
    pub(super) fn smooth(
        &mut self,
        a: &mut dyn Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
        start: Start,
    ) -> Result<()> {
        let Self { ref inverse_diagonal, centre, half_width, degree, ref mut step, ref mut product } = *self;
        let (space, all, mut rho) = (x.space().clone(), 0..b.len(), half_width / centre);
        let weight: T::Real = narrow(1.0 / centre);
        if start == Start::Zero {
            let first = kernel!(|i: usize| {
                let change = (inverse_diagonal[i] * b[i]).scaled(weight);
                (step[i], x[i]) = (change, change);
            });
            space.parallel_for("chebyshev from zero", all.clone(), first)?;
        } else {
            a.apply(x, product)?;
            let first = kernel!(|i: usize| {
                let change = (inverse_diagonal[i] * (b[i] - product[i])).scaled(weight);
                (step[i], x[i]) = (change, x[i] + change);
            });
            space.parallel_for("chebyshev from a guess", all.clone(), first)?;
        }
        for _ in 1..degree {
            let next = 1.0 / (2.0 * centre / half_width - rho);
            let (kept, weight): (T::Real, T::Real) = (narrow(next * rho), narrow(2.0 * next / half_width));
            a.apply(x, product)?;
            let later = kernel!(|i: usize| {
                let change = step[i].scaled(kept) + (inverse_diagonal[i] * (b[i] - product[i])).scaled(weight);
                (step[i], x[i]) = (change, x[i] + change);
            });
            space.parallel_for("chebyshev", all.clone(), later)?;
            rho = next;
        }
        Ok(())
    }
}
