//! CG over a grid, against the same solve on one rank.

use einkorn::linalg::{Chebyshev, Jacobi, Operator, Report, Solver};
use einkorn::mpi::{Axis, Ranks};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

use crate::mpirun::Mpirun;
use crate::support::assert_fails;

const ROWS: usize = 11;
const COLUMNS: usize = 7;

#[einkorn::function]
fn diagonal_at(row: usize, column: usize) -> f64 {
    4.0 + (row * column % 5) as f64
}

fn right_side_at(row: usize, column: usize) -> f64 {
    1.0 / (1 + row + 3 * column) as f64
}

/// Solves plain, with Jacobi and with Chebyshev. Rank 0 checks each solution, and prints a digest of all.
fn solve(ranks: &Ranks) -> Result<()> {
    let space = ranks.default_space()?;
    let grid = ranks.grid(&space, [Axis::bounded(ROWS).ghosts(1), Axis::periodic(COLUMNS).ghosts(1)])?;
    let [top, left] = grid.owned().map(|range| range.start);
    let stencil = |u: &mut ViewRef<f64, 2>, v: &mut ViewRef<f64, 2>| {
        let apply = kernel!(|[i, j]: [usize; 2]| {
            let around = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]];
            v[[i, j]] = diagonal_at(top + i - 1, left + j - 1) * u[[i, j]] - around;
        });
        space.parallel_for("stencil", grid.interior(), apply)
    };
    let field = |at: &dyn Fn(usize, usize) -> f64| {
        View::from_fn(&space, "field", grid.local_shape(), |[i, j]| {
            if i == 0 || j == 0 { f64::NAN } else { at(top + i - 1, left + j - 1) }
        })
    };
    let (b, diagonal) = (field(&right_side_at)?, field(&diagonal_at)?);
    let (mut jacobi, mut chebyshev) =
        (Jacobi::on_grid(&grid, &diagonal)?, Chebyshev::on_grid(&grid, stencil, &diagonal, 3)?);
    let (mut reports, mut numbers) = (Vec::<Report>::new(), Vec::new());
    for preconditioner in [None, Some(&mut jacobi as &mut dyn Operator<f64>), Some(&mut chebyshev)] {
        let mut solver = preconditioner.into_iter().fold(Solver::cg(), Solver::preconditioner);
        let mut x = grid.zeros("x")?;
        reports.push(solver.solve_on_grid(&grid, stencil, &b, &mut x)?);
        if let Some(x) = grid.gather(&x)? {
            numbers.push(x.to_vec()?);
            assert_solves(&x.to_vec()?);
        }
    }
    assert!(reports.is_sorted_by(|a, b| a.iterations > b.iterations), "{reports:?}");
    numbers.extend(reports.into_iter().map(|report| report.history));
    if ranks.rank() == 0 {
        println!("digest {:?}", einkorn::parity::digest(&numbers.concat())?);
    }

    let with_a_zero = field(&|row, column| f64::from([row, column] != [9, 5]))?;
    assert_fails(Jacobi::on_grid(&grid, &with_a_zero), ErrorKind::Numerical, &["zero"]);
    Ok(())
}

fn assert_solves(x: &[f64]) {
    let at = |row: usize, column: usize| if row < ROWS { x[row * COLUMNS + column % COLUMNS] } else { 0.0 };
    for [i, j] in crate::support::indices([ROWS, COLUMNS]) {
        let around = at(i.wrapping_sub(1), j) + at(i + 1, j) + at(i, j + COLUMNS - 1) + at(i, j + 1);
        assert!((diagonal_at(i, j) * at(i, j) - around - right_side_at(i, j)).abs() < 2e-8);
    }
}

fn assert_one_digest(jobs: &[(usize, &str)]) {
    let digest = |&(ranks, space): &(usize, &str)| {
        let ended = Mpirun::new(ranks).variable("EINKORN_SPACE", space).run(|| einkorn::mpi::run(solve).unwrap());
        ended.assert_succeeded();
        ended.out.split("digest ").nth(1).and_then(|rest| rest.split_whitespace().next()).unwrap().to_owned()
    };
    let digests: Vec<_> = jobs.iter().map(digest).collect();
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
}

#[test]
fn cpu() {
    assert_one_digest(&[(1, "cpu"), (2, "cpu"), (3, "cpu"), (4, "cpu")]);
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn emulator() {
    assert_one_digest(&[(1, "cpu"), (2, "cuda-emulator")]);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn opencl_has_the_same_digest() {
    assert_one_digest(&[(1, "cpu"), (2, "opencl")]);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu() {
    assert_one_digest(&[(1, "cpu"), (2, "cuda")]);
}
