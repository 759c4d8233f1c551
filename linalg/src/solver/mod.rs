//! Krylov solvers.

mod bicgstab;
mod cg;
mod cycles;
mod gmres;
mod report;
mod status;

use std::fmt;

use einkorn_core::ViewRef;

use crate::error::invalid;
use crate::operator::Operator;
use crate::scalar::Scalar;
#[cfg(feature = "mpi")]
use crate::sums::Sums;
use bicgstab::BiCgStab;
use cg::Cg;
use gmres::Gmres;
pub use report::{Outcome, Report, SolveError};

/// A Krylov method and its settings.
///
/// ```
/// use einkorn::linalg::{Csr, Ilu0, Solver};
/// use einkorn::prelude::*;
///
/// let (space, n) = (einkorn::default_space()?, 50);
/// let entries = (0..n).flat_map(|i| [(i, i, 3.0), (i, (i + 1) % n, -2.0)]);
/// let a = Csr::from_entries(&space, [n, n], entries)?;
/// let (b, mut x) = (View::from_fn(&space, "b", [n], |[i]| i as f64)?, View::zeros(&space, "x", [n])?);
/// let report = Solver::gmres(30)
///     .preconditioner(&mut Ilu0::new(&a)?)
///     .tolerance(1e-12)
///     .max_iterations(100)
///     .on_progress(&mut |iterations, residual| println!("{residual:.1e} after {iterations}"))
///     .solve(&a, &b, &mut x)?;
/// assert!(report.converged() && report.residual <= 1e-12);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Solver<'a, T> {
    method: Method,
    tolerance: f64,
    absolute_tolerance: f64,
    max_iterations: usize,
    preconditioner: Option<&'a mut dyn Operator<T>>,
    on_progress: Option<&'a mut dyn FnMut(usize, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Cg,
    BiCgStab,
    Gmres { restart: usize },
}

impl<'a, T: Scalar> Solver<'a, T> {
    /// Conjugate gradients. The matrix and any preconditioner must be Hermitian and definite, of either sign.
    pub fn cg() -> Self {
        Self::new(Method::Cg)
    }

    /// BiCGStab, for any square matrix. An iteration takes two products.
    pub fn bicgstab() -> Self {
        Self::new(Method::BiCgStab)
    }

    /// GMRES, for any square matrix. It keeps a vector for each iteration, and starts again after `restart` of them.
    pub fn gmres(restart: usize) -> Self {
        Self::new(Method::Gmres { restart })
    }

    fn new(method: Method) -> Self {
        let tolerance = if T::PRECISION > f64::EPSILON { 1e-4 } else { 1e-8 };
        Self {
            method,
            tolerance,
            absolute_tolerance: 0.0,
            max_iterations: 10_000,
            preconditioner: None,
            on_progress: None,
        }
    }

    /// Converge once `‖b - A x‖ ≤ tolerance ‖b‖`. The default is 1e-8, or 1e-4 in single precision.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Converge also once `‖b - A x‖ ≤ absolute_tolerance`. The default is zero.
    #[must_use]
    pub fn absolute_tolerance(self, absolute_tolerance: f64) -> Self {
        Self { absolute_tolerance, ..self }
    }

    /// Give up after this many iterations. The default is 10,000.
    #[must_use]
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Use an approximate inverse of the matrix. It must be the same linear map at each call.
    #[must_use]
    pub fn preconditioner(self, preconditioner: &'a mut dyn Operator<T>) -> Self {
        Self { preconditioner: Some(preconditioner), ..self }
    }

    /// Call `show` every few iterations, with their number and the latest relative residual.
    #[must_use]
    pub fn on_progress(self, show: &'a mut dyn FnMut(usize, f64)) -> Self {
        Self { on_progress: Some(show), ..self }
    }

    /// Solves `A x = b` in the space of `x`, which holds the first guess.
    ///
    /// # Errors
    ///
    /// [`SolveError::NotConverged`] unless the true residual meets the tolerance. `x` is then the guess, or a later
    /// finite iterate. [`SolveError::Other`] if a length or a setting is wrong, or a launch fails.
    pub fn solve(
        &mut self,
        mut a: impl Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
    ) -> Result<Report, SolveError> {
        self.solve_with(&mut a, b, x)
    }

    fn solve_with(
        &mut self,
        a: &mut dyn Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
    ) -> Result<Report, SolveError> {
        let (space, len, is_preconditioned) = (&x.space().clone(), x.len(), self.preconditioner.is_some());
        match self.method {
            Method::Cg => self.run(space, &mut Cg::new(space, len, is_preconditioned)?, a, b, x),
            Method::BiCgStab => self.run(space, &mut BiCgStab::new(space, len, is_preconditioned)?, a, b, x),
            Method::Gmres { restart: 0 } => Err(invalid("solve", "GMRES cannot restart after 0 iterations").into()),
            Method::Gmres { restart } => {
                self.run(space, &mut Gmres::new(space, len, restart.min(len).min(self.max_iterations))?, a, b, x)
            }
        }
    }

    /// As `solve`, for this process's part of vectors that `sums` spans.
    #[cfg(feature = "mpi")]
    pub(crate) fn solve_shared(
        &mut self,
        sums: &impl Sums,
        a: &mut dyn Operator<T>,
        b: &ViewRef<T, 1>,
        x: &mut ViewRef<T, 1>,
    ) -> Result<Report, SolveError> {
        if self.method != Method::Cg {
            return Err(invalid("solve", "only CG runs over a grid").into());
        }
        self.run(sums, &mut Cg::new(sums, x.len(), self.preconditioner.is_some())?, a, b, x)
    }
}

impl<T> fmt::Debug for Solver<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Solver");
        fields.field("method", &self.method).field("tolerance", &self.tolerance).finish_non_exhaustive()
    }
}
