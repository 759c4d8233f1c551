//! Solves that must not give an answer.

use einkorn::linalg::{Chebyshev, Csr, Ilu0, Jacobi, Multigrid, Outcome, Report, SolveError, Solver};
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result, cpu};

use crate::problems::{Entries, fractions, neumann, poisson, residual, square, vector};
use crate::support::random::Random;
use crate::support::{assert_fails, assert_invalid};

const METHODS: usize = 3;

fn solver<'a>(method: usize) -> Solver<'a, f64> {
    [Solver::cg, Solver::bicgstab, || Solver::gmres(30)][method]()
}

/// The report, whose residual must be that of the finite `x` that is left.
#[track_caller]
fn failure(space: &Space, mut solver: Solver<'_, f64>, entries: &Entries<f64>, b: &[f64]) -> Result<Report> {
    let mut x = View::zeros(space, "x", [b.len()])?;
    let outcome = solver.solve(&square(space, entries)?, &vector(space, b)?, &mut x);
    let Err(SolveError::NotConverged(report)) = outcome else { panic!("{solver:?} gave {outcome:?}") };
    let (x, found) = (x.to_vec()?, residual(entries, b, &x.to_vec()?));
    assert!(!report.converged() && x.iter().all(|x| x.is_finite()) && report.history.len() == report.iterations + 1);
    assert!(!found.is_finite() || (found - report.residual).abs() <= 1e-12 + 1e-3 * found, "{found} and {report}");
    Ok(report)
}

on_every_space! {
    fn each_cause_is_named(space) {
        let (ones, swap) = (vec![(0, 0, 1.0), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 1.0)], vec![(0, 1, 1.0), (1, 0, 1.0)]);
        let shift = (0..9).map(|i| (i, (i + 1) % 9, 1.0)).collect();
        let first = |len: usize| (0..len).map(|i| f64::from(i == 0)).collect::<Vec<_>>();
        [
            (Solver::cg(), ones.clone(), first(2), Outcome::Singular),
            (Solver::gmres(5), ones, first(2), Outcome::Singular),
            (Solver::cg(), vec![(0, 0, 2.0), (1, 1, -1.0)], vec![1.0, 1.0], Outcome::Indefinite),
            (Solver::bicgstab(), swap, first(2), Outcome::Breakdown),
            (Solver::gmres(3), shift, first(9), Outcome::Stagnated),
            (Solver::cg().max_iterations(3), poisson(&[20]), first(20), Outcome::IterationLimit),
            (Solver::cg(), vec![(0, 0, 1.0), (1, 1, f64::NAN)], first(2), Outcome::NotFinite),
        ]
        .map(|(solver, entries, b, expected)| {
            let report = failure(space, solver, &entries, &b).unwrap();
            assert_eq!(report.outcome, expected, "{entries:?}");
            report
        })
    }
}

#[test]
fn a_singular_system_with_no_solution_fails_by_every_method() -> Result<()> {
    let (entries, b) =
        (neumann(&[15, 16]), fractions::<f64>(&mut Random(11), 240).iter().map(|x| x + 0.5).collect::<Vec<_>>());
    let a = square(&cpu(), &entries)?;
    assert_eq!(failure(&cpu(), Solver::cg(), &entries, &b)?.outcome, Outcome::Singular);
    let (mut jacobi, mut multigrid) = (Jacobi::new(&a)?, Multigrid::new(&a)?);
    for method in 0..METHODS {
        for solver in
            [solver(method), solver(method).preconditioner(&mut jacobi), solver(method).preconditioner(&mut multigrid)]
        {
            assert!(failure(&cpu(), solver.max_iterations(500), &entries, &b)?.residual > 0.1);
        }
    }
    Ok(())
}

#[test]
fn a_tolerance_below_rounding_stagnates() -> Result<()> {
    for solver in (0..METHODS).map(solver) {
        let report = failure(&cpu(), solver.tolerance(0.0), &poisson(&[7, 8]), &fractions(&mut Random(12), 56))?;
        assert!(report.outcome == Outcome::Stagnated && report.residual < 1e-14 && report.iterations < 500, "{report}");
    }
    Ok(())
}

#[test]
fn a_nan_is_reported_wherever_it_arises() -> Result<()> {
    let (space, entries) = (cpu(), poisson(&[20]));
    for method in 0..METHODS {
        assert_eq!(failure(&space, solver(method), &entries, &[f64::INFINITY; 20])?.outcome, Outcome::NotFinite);
        let mut calls = 0;
        let mut spoiled = |x: &ViewRef<f64, 1>, y: &mut ViewRef<f64, 1>| {
            calls += 1;
            if calls == 5 { y.fill(f64::NAN) } else { y.copy_from(x) }
        };
        assert_eq!(
            failure(&space, solver(method).preconditioner(&mut spoiled), &entries, &[1.0; 20])?.outcome,
            Outcome::NotFinite
        );

        // No entry of the matrix meets the guess's NaN.
        let (a, mut x) = (Csr::from_entries(&space, [2, 2], [(0, 0, 1.0)])?, vector(&space, &[1.0, f64::NAN])?);
        let outcome = solver(method).solve(&a, &vector(&space, &[1.0, 0.0])?, &mut x).map_err(Error::from);
        assert_fails(outcome, ErrorKind::Numerical, &["did not converge", "NaN"]);
    }
    Ok(())
}

#[test]
fn a_preconditioner_names_the_row_that_it_cannot_divide_by() -> Result<()> {
    let a = square(&cpu(), &vec![(0, 0, 1.0), (0, 1, 1.0), (1, 0, 1.0)])?;
    assert_fails(Jacobi::new(&a), ErrorKind::Numerical, &["Jacobi", "zero in row 1"]);
    assert_fails(Chebyshev::new(&a, 2), ErrorKind::Numerical, &["Chebyshev", "zero in row 1"]);
    assert_fails(Multigrid::new(&a), ErrorKind::Numerical, &["multigrid", "zero in row 1"]);
    assert_fails(
        Ilu0::new(&square(&cpu(), &vec![(0, 1, 1.0), (1, 0, 1.0)])?),
        ErrorKind::Numerical,
        &["row 0", "zero pivot"],
    );
    let rounded = square(&cpu(), &vec![(0, 0, 0.1), (0, 1, 0.3), (1, 0, 0.3), (1, 1, 0.9)])?;
    assert_fails(Ilu0::new(&rounded), ErrorKind::Numerical, &["row 1", "zero pivot"]);
    let spoiled = square(&cpu(), &vec![(0, 0, 1.0), (0, 1, f64::NAN), (1, 1, 1.0)])?;
    assert_fails(Ilu0::new(&spoiled), ErrorKind::Numerical, &["row 0", "NaN"]);
    assert_fails(Chebyshev::new(&spoiled, 2), ErrorKind::Numerical, &["NaN"]);
    assert_fails(Multigrid::new(&spoiled), ErrorKind::Numerical, &["NaN"]);
    Ok(())
}

#[test]
fn bad_lengths_and_settings_are_refused() -> Result<()> {
    let (space, a) = (cpu(), square(&cpu(), &poisson(&[3]))?);
    let solve = |mut solver: Solver<'_, f64>, b: usize, x: usize| -> Result<Report> {
        Ok(solver.solve(&a, &vector(&space, &vec![1.0; b])?, &mut View::zeros(&space, "x", [x])?)?)
    };
    assert_invalid(solve(Solver::cg(), 3, 2), &["`x` has shape [2], and needs [3]"]);
    assert_invalid(solve(Solver::cg(), 2, 2), &["has shape [2], and needs [3]"]);
    assert_invalid(solve(Solver::gmres(0), 3, 3), &["restart"]);
    assert_invalid(solve(Solver::cg().tolerance(f64::NAN), 3, 3), &["tolerance of NaN"]);
    let mut other = Jacobi::new(&square(&space, &poisson(&[4]))?)?;
    assert_invalid(solve(Solver::cg().preconditioner(&mut other), 3, 3), &["preconditioner", "needs [4]"]);
    assert_invalid(Chebyshev::new(&a, 0), &["degree"]);
    assert_invalid(Ilu0::new(&Csr::<f64>::from_entries(&space, [2, 3], [])?), &["2 by 3", "square"]);
    Ok(())
}
