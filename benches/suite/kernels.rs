//! einkorn's side of each row, written the obvious way. To add a row, write its function and name
//! it in [`for_row`].

use einkorn::Result;
use einkorn::prelude::*;

use super::data::uniform;
use super::row::Row;
use super::workload::{Prepared, workload};

/// Makes a row's data in a space, at a given size.
pub type Prepare = fn(&Space, usize) -> Prepared;

/// einkorn's side of `row`, if it has one.
pub fn for_row(row: Row) -> Option<Prepare> {
    match row {
        Row::Triad | Row::Launch => Some(triad),
        Row::Dot | Row::DotCached | Row::SmallReduce => Some(dot),
        Row::TeamMatvec => Some(team_matvec),
        Row::TeamNbody => Some(team_nbody),
        _ => None,
    }
}

fn triad(space: &Space, n: usize) -> Prepared {
    let b: View<f64, 1> = random(space, "b", 1, n)?;
    let c: View<f64, 1> = random(space, "c", 2, n)?;
    let a: View<f64, 1> = View::zeros(space, "a", [n])?;
    workload(a, move |space, a| space.parallel_for("triad", 0..n, kernel!(|i| a[i] = b[i] + 0.4 * c[i])))
}

fn dot(space: &Space, n: usize) -> Prepared {
    let b: View<f64, 1> = random(space, "b", 1, n)?;
    let c: View<f64, 1> = random(space, "c", 2, n)?;
    workload(0.0_f64, move |space, total| {
        *total = space.parallel_reduce("dot", 0..n, Sum, kernel!(|i| b[i] * c[i]))?;
        Ok(())
    })
}

fn team_matvec(space: &Space, n: usize) -> Prepared {
    let a: View<f64, 2> = random_square(space, "a", 1, n)?;
    let x: View<f64, 1> = random(space, "x", 2, n)?;
    let y: View<f64, 1> = View::zeros(space, "y", [n])?;
    workload(y, move |space, y| {
        space.parallel_for(
            "team_matvec",
            Team::new(n),
            kernel!(|team| {
                let r: usize = team.league_rank();
                y[r] = team.parallel_reduce(TeamThreadRange(0..n), Sum, |j| a[[r, j]] * x[j]);
            }),
        )
    })
}

fn team_nbody(space: &Space, n: usize) -> Prepared {
    let x: View<f32, 1> = random_f32(space, "x", 1, n)?;
    let y: View<f32, 1> = random_f32(space, "y", 2, n)?;
    let z: View<f32, 1> = random_f32(space, "z", 3, n)?;
    let potential: View<f32, 1> = View::zeros(space, "potential", [n])?;
    workload(potential, move |space, potential| {
        space.parallel_for(
            "team_nbody",
            Team::new(n),
            kernel!(|team| {
                let i: usize = team.league_rank();
                potential[i] = team.parallel_reduce(TeamThreadRange(0..n), Sum, |j| {
                    let dx: f32 = x[j] - x[i];
                    let dy: f32 = y[j] - y[i];
                    let dz: f32 = z[j] - z[i];
                    1.0 / (dx * dx + dy * dy + dz * dz + 0.001).sqrt()
                });
            }),
        )
    })
}

fn random(space: &Space, label: &'static str, stream: u64, n: usize) -> Result<View<f64, 1>> {
    space.parallel_map(label, 0..n, kernel!(|i| uniform(stream, i)))
}

fn random_f32(space: &Space, label: &'static str, stream: u64, n: usize) -> Result<View<f32, 1>> {
    space.parallel_map(label, 0..n, kernel!(|i| uniform(stream, i) as f32))
}

fn random_square(space: &Space, label: &'static str, stream: u64, n: usize) -> Result<View<f64, 2>> {
    let mut matrix: View<f64, 2> = View::zeros(space, label, [n, n])?;
    space.parallel_for(label, 0..n * n, kernel!(|at| matrix[[at / n, at % n]] = uniform(stream, at)))?;
    Ok(matrix)
}
