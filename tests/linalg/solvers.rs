//! Solves that converge.

use einkorn::linalg::{Chebyshev, Complex, Ilu0, Jacobi, Multigrid, Operator, Report, Scalar, Solver};
use einkorn::prelude::*;
use einkorn::{Result, cpu};

use crate::problems::{Entries, fractions, neumann, poisson, product, residual, square, stencil, vector};
use crate::support::random::Random;

/// Solves for a right side in the matrix's range, and checks the report against the host's own residual.
#[track_caller]
fn solved<T: Scalar>(space: &Space, entries: &Entries<T>, mut solver: Solver<'_, T>) -> Result<(Report, Vec<T>)> {
    let a = square(space, entries)?;
    let [len, _] = a.shape();
    let (b, mut x) = (product(entries, len, &fractions(&mut Random(9), len)), View::zeros(space, "x", [len])?);
    let report = solver.solve(&a, &vector(space, &b)?, &mut x)?;
    let (found, tolerance) = (residual(entries, &b, &x.to_vec()?), if T::PRECISION < 1e-10 { 1e-8 } else { 1e-4 });
    assert!(report.converged() && report.residual <= tolerance, "{report}");
    assert!((found - report.residual).abs() < 1e-13 + 20.0 * T::PRECISION, "{found} and {report}");
    assert_eq!((report.history.len(), report.history[0]), (report.iterations + 1, 1.0));
    assert!(report.history[report.iterations] <= tolerance && report.history[report.iterations - 1] > tolerance);
    Ok((report, x.to_vec()?))
}

fn convection(shape: &[usize]) -> Entries<f64> {
    stencil(shape, [-1.5, 2.0 * shape.len() as f64, -0.5])
}

/// CG with no preconditioner and with each, from the weakest. `entries` has one value on its diagonal.
fn by_cg<T: Scalar>(space: &Space, entries: &Entries<T>) -> Result<[(Report, Vec<T>); 4]> {
    let a = square(space, entries)?;
    let with =
        |preconditioner: &mut dyn Operator<T>| solved(space, entries, Solver::cg().preconditioner(preconditioner));
    let all = [
        solved(space, entries, Solver::cg())?,
        with(&mut Jacobi::new(&a)?)?,
        with(&mut Chebyshev::new(&a, 3)?)?,
        with(&mut Multigrid::new(&a)?)?,
    ];
    let [plain, jacobi, chebyshev, multigrid] = all.each_ref().map(|(report, _)| report.iterations);
    assert!(
        plain.abs_diff(jacobi) <= 1 && 2 * chebyshev < plain && multigrid < chebyshev,
        "{plain} {jacobi} {chebyshev} {multigrid}"
    );
    Ok(all)
}

fn by_the_others<T: Scalar>(space: &Space, entries: &Entries<T>) -> Result<Vec<(Report, Vec<T>)>> {
    let (mut ilu, mut all) = (Ilu0::new(&square(space, entries)?)?, Vec::new());
    for is_gmres in [false, true] {
        let solver = || if is_gmres { Solver::gmres(7) } else { Solver::bicgstab() };
        let (plain, preconditioned) =
            (solved(space, entries, solver())?, solved(space, entries, solver().preconditioner(&mut ilu))?);
        assert!(2 * preconditioned.0.iterations < plain.0.iterations, "{} and {}", preconditioned.0, plain.0);
        all.extend([plain, preconditioned]);
    }
    Ok(all)
}

on_every_space! {
    fn cg_takes_the_same_steps(space) {
        by_cg(space, &poisson(&[15, 16]))?
    }

    fn bicgstab_and_gmres_take_the_same_steps(space) {
        by_the_others(space, &convection(&[6, 7]))?
    }

    fn ilu_is_exact_where_nothing_fills_in(space) {
        // A chain has only narrow levels, and an arrow has a wide one. The arrow's last pivot is not stored.
        let arrow = (0..1100).flat_map(|i| [(i, i, 3.0), (i, 1100, 1.0), (1100, i, 0.5)]).collect();
        [convection(&[50]), arrow].map(|entries| {
            let mut ilu = Ilu0::new(&square(space, &entries).unwrap()).unwrap();
            let (report, x) = solved(space, &entries, Solver::bicgstab().preconditioner(&mut ilu)).unwrap();
            assert_eq!(report.iterations, 1);
            x
        })
    }

    fn complex_systems_take_the_same_steps(space) {
        let entries = stencil(&[5, 6], [[-1.0, 0.3], [4.0, 1.0], [-0.5, -0.2]].map(|[re, im]| Complex::<f32>::new(re, im)));
        solved(space, &entries, Solver::gmres(5))?
    }
}

#[test]
fn complex_systems_are_solved_by_every_method() -> Result<()> {
    let (i, hop) = (Complex::<f32>::I, -Complex::<f32>::cis(0.02));
    by_cg(&cpu(), &stencil(&[30, 30], [hop, 4.0.into(), hop.conj()]))?;
    by_the_others(&cpu(), &stencil(&[12, 12], [-1.5 + 0.1 * i, 4.0 + 0.3 * i, 0.5 * i * i])).map(drop)
}

#[test]
fn a_negative_definite_matrix_takes_the_steps_of_its_opposite() -> Result<()> {
    let entries = poisson(&[15, 16]);
    let opposite = entries.iter().map(|&(row, column, value)| (row, column, -value)).collect();
    assert_eq!(by_cg(&cpu(), &opposite)?, by_cg(&cpu(), &entries)?);
    Ok(())
}

#[test]
fn the_scale_of_a_system_changes_no_step() -> Result<()> {
    for solver in [Solver::cg, Solver::bicgstab, || Solver::gmres(9)] {
        let history = |exponent: i32| {
            let entries =
                poisson(&[6, 5]).into_iter().map(|(row, column, value)| (row, column, value * 2f64.powi(exponent)));
            solved(&cpu(), &entries.collect(), solver()).map(|(report, _)| report.history)
        };
        assert_eq!((history(-700)?, history(700)?), (history(0)?, history(0)?));
    }
    Ok(())
}

#[test]
fn full_gmres_never_lets_the_residual_rise_and_ends_within_the_size() -> Result<()> {
    let values = fractions::<f64>(&mut Random(10), 40 * 40);
    let entries = values.into_iter().enumerate().map(|(k, value)| (k / 40, k % 40, value)).collect();
    let (report, _) = solved(&cpu(), &entries, Solver::gmres(usize::MAX))?;
    assert!(report.iterations <= 40 && report.history.is_sorted_by(|a, b| a >= b), "{report:?}");
    Ok(())
}

#[test]
fn multigrid_needs_few_iterations() -> Result<()> {
    let anisotropic = poisson(&[40, 40]).into_iter().map(|(row, column, value)| match row.abs_diff(column) {
        0 => (row, column, 2.002),
        1 => (row, column, value / 1000.0),
        _ => (row, column, value),
    });
    let floating_pairs =
        (0..300).flat_map(|k| neumann(&[2]).into_iter().map(move |(i, j, value)| (2 * k + i, 2 * k + j, value)));
    let diagonal = (0..500).map(|i| (i, i, 1.0 + i as f64)).collect();
    for entries in [
        poisson(&[20, 20, 20]),
        poisson(&[5]),
        neumann(&[40, 41]),
        neumann(&[9]),
        anisotropic.collect(),
        floating_pairs.collect(),
        diagonal,
    ] {
        let a = square(&cpu(), &entries)?;
        let mut multigrid = Multigrid::new(&a)?;
        let (report, _) = solved(&cpu(), &entries, Solver::cg().preconditioner(&mut multigrid))?;
        assert!(report.iterations <= 15, "{report} with {multigrid:?}");
    }
    Ok(())
}

#[test]
fn multigrid_solves_a_random_graph_whose_smoothed_levels_would_be_dense() -> Result<()> {
    let (random, len) = (&mut Random(13), 3000);
    let links = (0..8 * len).map(|k| (k % len, random.below(len)));
    let entries = links.flat_map(|(i, j)| [(i, i, 1.001), (j, j, 1.0), (i, j, -1.0), (j, i, -1.0)]).collect();
    let (report, _) =
        solved(&cpu(), &entries, Solver::cg().preconditioner(&mut Multigrid::new(&square(&cpu(), &entries)?)?))?;
    assert!(report.iterations <= 15, "{report}");
    Ok(())
}

#[test]
fn a_closure_takes_the_steps_of_its_matrix_and_the_host_seldom_looks() -> Result<()> {
    let (space, entries, mut looks) = (cpu(), poisson(&[40, 40]), Vec::new());
    let (a, b) = (square(&space, &entries)?, vector(&space, &[1.0; 1600])?);
    let (mut x, mut y) = (View::zeros(&space, "x", [1600])?, View::zeros(&space, "y", [1600])?);
    let closure = |u: &ViewRef<f64, 1>, v: &mut ViewRef<f64, 1>| a.multiply(u, v);
    let report = Solver::cg()
        .on_progress(&mut |iterations, residual| looks.push((iterations, residual)))
        .solve(closure, &b, &mut x)?;
    assert_eq!((Solver::cg().solve(&a, &b, &mut y)?, y.to_vec()?), (report.clone(), x.to_vec()?));
    assert!(
        5 * looks.len() < report.iterations && looks.iter().all(|&(at, residual)| report.history[at] == residual),
        "{looks:?}"
    );
    Ok(())
}

#[test]
fn a_guess_that_is_good_enough_takes_no_iteration() -> Result<()> {
    let space = cpu();
    let (a, b, mut x) = (square(&space, &poisson(&[2]))?, vector(&space, &[1.0, 1.0])?, vector(&space, &[1.0, 1.0])?);
    assert_eq!(Solver::cg().solve(&a, &b, &mut x)?.history, [0.0]);
    assert_eq!(Solver::gmres(5).solve(&a, &vector(&space, &[0.0, 0.0])?, &mut x)?.iterations, 0);
    assert_eq!(x.to_vec()?, [0.0, 0.0]);
    assert_eq!(Solver::bicgstab().absolute_tolerance(1.5).solve(&a, &b, &mut x)?.history, [1.0]);
    let (empty, mut none) = (square::<f64>(&space, &vec![])?, vector(&space, &[])?);
    let mut multigrid = Multigrid::new(&empty)?;
    assert!(
        Solver::gmres(5).preconditioner(&mut multigrid).solve(&empty, &vector(&space, &[])?, &mut none)?.converged()
    );
    Ok(())
}
