//! The choice of a method. Those that suit the matrix are tried in turn, from the quickest to the most robust.

use std::fmt;

use anyhow::{Result, bail};
use einkorn::linalg::{Csr, Ilu0, Multigrid, Operator, Report, Scalar, SolveError, Solver};
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind};
use indicatif::{ProgressBar, ProgressStyle};

use crate::matching::heavy_diagonal;

const TOLERANCE: f64 = 1e-8;
/// GMRES keeps about this many numbers, so up to 2,048 unknowns it never restarts.
const KEPT_NUMBERS: usize = 1 << 22;
const SHORTEST_RESTART: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    CgWithMultigrid,
    BiCgStabWithIlu,
    GmresWithIlu,
    GmresWithReorderedIlu,
    Gmres,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::CgWithMultigrid => "CG with multigrid",
            Self::BiCgStabWithIlu => "BiCGStab with ILU(0)",
            Self::GmresWithIlu => "GMRES with ILU(0)",
            Self::GmresWithReorderedIlu => "GMRES with ILU(0) of the reordered rows",
            Self::Gmres => "GMRES",
        })
    }
}

/// The first method that converges, its report, and the solution.
pub fn solve<T: Scalar>(a: &Csr<T>, b: &ViewRef<T, 1>, max_iterations: usize) -> Result<(Method, Report, View<T, 1>)> {
    let theirs = a.to_sprs()?;
    if let Some((_, (row, column))) =
        theirs.iter().find(|(value, _)| !value.parts().iter().all(|part| part.is_finite()))
    {
        bail!("the matrix has a NaN or an infinity in row {} and column {}", row + 1, column + 1);
    }
    let mut methods = vec![Method::BiCgStabWithIlu, Method::GmresWithIlu, Method::GmresWithReorderedIlu, Method::Gmres];
    if may_be_definite(&theirs) {
        methods.insert(0, Method::CgWithMultigrid);
    }
    drop(theirs);
    let mut failure = String::new();
    for method in methods {
        let mut x = View::zeros(a.space(), "x", b.shape())?;
        failure = match attempt(method, a, b, &mut x, max_iterations) {
            Ok(report) => return Ok((method, report, x)),
            Err(SolveError::NotConverged(report)) => report.to_string(),
            Err(SolveError::Other(error)) if error.kind() == ErrorKind::Numerical => error.to_string(),
            Err(error) => return Err(error.into()),
        };
        eprintln!("{method} failed: {failure}");
    }
    bail!("no method reached a relative residual of {TOLERANCE:e}. In the last, {failure}")
}

/// Whether the matrix is Hermitian but for rounding, and its diagonal has one sign.
fn may_be_definite<T: Scalar>(a: &einkorn::linalg::sprs::CsMat<T>) -> bool {
    let at = |row, column| a.get(row, column).copied().unwrap_or(T::ZERO);
    let size = |value: T| value.parts().iter().map(|part| part.abs()).sum::<f64>();
    let has_sign = |sign: f64| (0..a.rows()).all(|i| sign * at(i, i).parts()[0] > 0.0);
    let is_mirrored =
        |(&value, (i, j)): (&T, _)| size(value - at(j, i).conjugate()) <= 1e-12 * size(value).max(size(at(i, i)));
    (has_sign(1.0) || has_sign(-1.0)) && a.iter().all(is_mirrored)
}

fn attempt<T: Scalar>(
    method: Method,
    a: &Csr<T>,
    b: &ViewRef<T, 1>,
    x: &mut ViewRef<T, 1>,
    max_iterations: usize,
) -> Result<Report, SolveError> {
    let style = ProgressStyle::with_template("{prefix}: {msg} [{elapsed}]").expect("the template is valid");
    let progress = ProgressBar::new_spinner().with_style(style).with_prefix(method.to_string());
    progress.set_message("setting up");
    let restart = (KEPT_NUMBERS / b.len().max(1)).max(SHORTEST_RESTART);
    let mut preconditioner: Option<Box<dyn Operator<T>>> = match method {
        Method::CgWithMultigrid => Some(Box::new(Multigrid::new(a)?)),
        Method::BiCgStabWithIlu | Method::GmresWithIlu => Some(Box::new(Ilu0::new(a)?)),
        Method::GmresWithReorderedIlu => Some(Box::new(reordered_ilu(a)?)),
        Method::Gmres => None,
    };
    let mut solver = match method {
        Method::CgWithMultigrid => Solver::cg(),
        Method::BiCgStabWithIlu => Solver::bicgstab(),
        _ => Solver::gmres(restart),
    };
    if let Some(preconditioner) = &mut preconditioner {
        solver = solver.preconditioner(&mut **preconditioner);
    }
    let show = &mut |iterations, residual: f64| {
        progress.set_message(format!("iteration {iterations}, residual {residual:.1e}"))
    };
    solver.tolerance(TOLERANCE).max_iterations(max_iterations).on_progress(show).solve(a, b, x)
}

/// ILU(0) of the matrix with its rows in an order that suits that, applied to vectors in the same order.
fn reordered_ilu<T: Scalar>(a: &Csr<T>) -> einkorn::Result<impl Operator<T>> {
    let (space, [len, _]) = (a.space(), a.shape());
    let singular = || Error::new(ErrorKind::Numerical, "the matrix is singular, whatever its values".to_owned());
    let rows = heavy_diagonal(&a.to_sprs()?).ok_or_else(singular)?;
    let permutation =
        Csr::from_entries(space, [len, len], rows.into_iter().enumerate().map(|(new, old)| (new, old, T::ONE)))?;
    let (mut ilu, mut permuted) =
        (Ilu0::new(&permutation.multiply_matrix(a)?)?, View::zeros(space, "permuted", [len])?);
    Ok(move |x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>| {
        permutation.multiply(x, &mut permuted)?;
        ilu.apply(&permuted, y)
    })
}
