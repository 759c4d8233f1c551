//! What a solve gives.

use std::fmt;

use einkorn_core::{Error, ErrorKind};

/// How a solve went. [`Solver`](crate::Solver) has an example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Why it ended.
    pub outcome: Outcome,
    /// The iterations that it took.
    pub iterations: usize,
    /// `‖b - A x‖ / ‖b‖`, computed afresh from the `x` that the caller has.
    pub residual: f64,
    /// The relative residual of the first guess, and then the method's estimate of it after each iteration.
    pub history: Vec<f64>,
}

impl Report {
    /// Whether the true residual met the tolerance.
    pub fn converged(&self) -> bool {
        self.outcome == Outcome::Converged
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { outcome, iterations, residual, .. } = self;
        let plural = if *iterations == 1 { "" } else { "s" };
        write!(formatter, "{outcome}, with a relative residual of {residual:.2e} after {iterations} iteration{plural}")
    }
}

/// Why a solve ended. [`SolveError`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The true residual met the tolerance.
    Converged,
    /// The iterations ran out.
    IterationLimit,
    /// The true residual stopped falling. The tolerance is below what rounding allows, the system has no solution, or
    /// GMRES restarts too soon.
    Stagnated,
    /// The matrix, with its preconditioner, is singular to working precision.
    Singular,
    /// CG found that the matrix or the preconditioner is not definite.
    Indefinite,
    /// The method had to divide by zero, or diverged.
    Breakdown,
    /// A NaN or an infinity was in the input, or arose.
    NotFinite,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "the iterations ran out",
            Self::Stagnated => "the residual stopped falling, as it does if the matrix is singular or nearly so",
            Self::Singular => "the matrix is singular to working precision",
            Self::Indefinite => "CG needs a definite matrix and preconditioner, and one is not",
            Self::Breakdown => "the method broke down",
            Self::NotFinite => "a NaN or an infinity appeared",
        })
    }
}

/// A solve gave no answer. `?` turns this into an [`Error`], whose kind is `Numerical` if it did not converge.
///
/// ```
/// use einkorn::linalg::{Csr, Outcome, SolveError, Solver};
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let a = Csr::from_entries(&space, [2, 2], [(0, 0, 1.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 1.0)])?;
/// let (b, mut x) = (View::from_slice(&space, "b", [2], &[1.0, 0.0])?, View::zeros(&space, "x", [2])?);
/// let Err(SolveError::NotConverged(report)) = Solver::cg().solve(&a, &b, &mut x) else { unreachable!() };
/// assert_eq!(report.outcome, Outcome::Singular);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone)]
pub enum SolveError {
    /// The method ran, and did not meet the tolerance.
    NotConverged(Report),
    /// A length or a setting was wrong, or a launch failed.
    Other(Error),
}

impl fmt::Display for SolveError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotConverged(report) => write!(formatter, "the solve did not converge: {report}"),
            Self::Other(error) => fmt::Display::fmt(error, formatter),
        }
    }
}

/// Writes the text of `Display`, as [`Error`] does.
impl fmt::Debug for SolveError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for SolveError {}

impl From<Error> for SolveError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::NotConverged(_) => Self::new(ErrorKind::Numerical, error.to_string()),
            SolveError::Other(error) => error,
        }
    }
}
