//! einkorn's side of each row, written the obvious way. To add a row, write its function and name
//! it in [`for_row`].

use einkorn::Result;
use einkorn::prelude::*;

use super::data::{BINS, NEIGHBOURS, key, neighbour, uniform};
use super::row::Row;
use super::workload::{Prepared, workload};

/// Makes a row's data in a space, at a given size.
pub type Prepare = fn(&Space, usize) -> Prepared;

/// einkorn's side of `row`, if it has one.
pub fn for_row(row: Row) -> Option<Prepare> {
    match row {
        Row::Triad | Row::Launch => Some(triad),
        Row::Dot | Row::DotCached | Row::SmallReduce => Some(dot),
        Row::Minloc => Some(minloc),
        Row::ScanF64 => Some(scan_f64),
        Row::ScanU32 => Some(scan_u32),
        Row::Histogram => Some(histogram),
        Row::Sort => Some(sort),
        Row::Stencil => Some(stencil),
        Row::TeamMatvec => Some(team_matvec),
        Row::TeamSpmv => Some(team_spmv),
        Row::TeamTranspose => Some(team_transpose),
        Row::TeamNbody => Some(team_nbody),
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

fn minloc(space: &Space, n: usize) -> Prepared {
    let x: View<f64, 1> = random(space, "x", 1, n)?;
    workload(None::<(f64, usize)>, move |space, lowest| {
        *lowest = space.parallel_reduce("minloc", 0..n, MinLoc, kernel!(|i| (x[i], i)))?;
        Ok(())
    })
}

fn scan_f64(space: &Space, n: usize) -> Prepared {
    let x: View<f64, 1> = random(space, "x", 1, n)?;
    workload(View::<f64, 1>::zeros(space, "sums", [n])?, move |space, sums| {
        space.parallel_scan(
            "scan_f64",
            0..n,
            Sum,
            kernel!(|i| x[i]),
            kernel!(|i, prefix| sums[i] = prefix.exclusive),
        )?;
        Ok(())
    })
}

fn scan_u32(space: &Space, n: usize) -> Prepared {
    let keys: View<u32, 1> = random_keys(space, n)?;
    workload(View::<u32, 1>::zeros(space, "sums", [n])?, move |space, sums| {
        space.parallel_scan(
            "scan_u32",
            0..n,
            Sum,
            kernel!(|i| keys[i] & 15),
            kernel!(|i, prefix| sums[i] = prefix.exclusive),
        )?;
        Ok(())
    })
}

fn histogram(space: &Space, n: usize) -> Prepared {
    let keys: View<u32, 1> = random_keys(space, n)?;
    workload(View::<u32, 1>::zeros(space, "bins", [BINS])?, move |space, bins| {
        bins.fill(0)?;
        space.parallel_for(
            "histogram",
            0..n,
            kernel!(|i| {
                bins.atomic_add(keys[i] as usize % BINS, 1);
            }),
        )
    })
}

/// The sort is in place, so its time includes a copy, which CUB's does not.
fn sort(space: &Space, n: usize) -> Prepared {
    let keys: View<u32, 1> = random_keys(space, n)?;
    workload(View::<u32, 1>::zeros(space, "sorted", [n])?, move |_, sorted| {
        sorted.copy_from(&keys)?;
        einkorn::algorithms::sort(sorted)
    })
}

fn stencil(space: &Space, n: usize) -> Prepared {
    let u: View<f64, 3> =
        space.parallel_map("u", [0..n, 0..n, 0..n], kernel!(|[i, j, k]| uniform(1, (i * n + j) * n + k)))?;
    workload(View::<f64, 3>::zeros(space, "v", [n; 3])?, move |space, v| {
        space.parallel_for(
            "stencil",
            [1..n - 1, 1..n - 1, 1..n - 1],
            kernel!(|[i, j, k]| {
                let around: f64 = u[[i - 1, j, k]]
                    + u[[i + 1, j, k]]
                    + u[[i, j - 1, k]]
                    + u[[i, j + 1, k]]
                    + u[[i, j, k - 1]]
                    + u[[i, j, k + 1]];
                v[[i, j, k]] = 0.4 * u[[i, j, k]] + 0.1 * around;
            }),
        )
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

fn team_spmv(space: &Space, edge: usize) -> Prepared {
    let rows: usize = edge * edge * edge;
    let ptr: View<u32, 1> = space.parallel_map("ptr", 0..rows + 1, kernel!(|r| (r * NEIGHBOURS) as u32))?;
    let col: View<u32, 1> = space.parallel_map("col", 0..rows * NEIGHBOURS, kernel!(|p| neighbour(edge, p) as u32))?;
    let val: View<f64, 1> = random(space, "val", 1, rows * NEIGHBOURS)?;
    let x: View<f64, 1> = random(space, "x", 2, rows)?;
    workload(View::<f64, 1>::zeros(space, "y", [rows])?, move |space, y| {
        space.parallel_for(
            "team_spmv",
            Team::new(rows.div_ceil(32)).team_size(32).vector_length(8),
            kernel!(|team| {
                let first: usize = team.league_rank() * 32;
                team.parallel_for(TeamThreadRange(first..rows.min(first + 32)), |r| {
                    let entries = ThreadVectorRange(ptr[r] as usize..ptr[r + 1] as usize);
                    y[r] = team.parallel_reduce(entries, Sum, |p| val[p] * x[col[p] as usize]);
                });
            }),
        )
    })
}

fn team_transpose(space: &Space, n: usize) -> Prepared {
    let (a, tiles): (View<f64, 2>, usize) = (random_square(space, "a", 1, n)?, n / 32);
    let tile: Scratch<f64, 2> = Scratch::per_team([32, 33]);
    workload(View::<f64, 2>::zeros(space, "b", [n, n])?, move |space, b| {
        space.parallel_for(
            "team_transpose",
            Team::new(tiles * tiles),
            kernel!(|team| {
                let (r, c): (usize, usize) = (team.league_rank() / tiles * 32, team.league_rank() % tiles * 32);
                team.parallel_for(TeamThreadRange(0..1024), |e| tile[[e / 32, e % 32]] = a[[r + e / 32, c + e % 32]]);
                team.parallel_for(TeamThreadRange(0..1024), |e| b[[c + e / 32, r + e % 32]] = tile[[e % 32, e / 32]]);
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

fn random_keys(space: &Space, n: usize) -> Result<View<u32, 1>> {
    space.parallel_map("keys", 0..n, kernel!(|i| key(i)))
}

fn random_f32(space: &Space, label: &'static str, stream: u64, n: usize) -> Result<View<f32, 1>> {
    space.parallel_map(label, 0..n, kernel!(|i| uniform(stream, i) as f32))
}

fn random_square(space: &Space, label: &'static str, stream: u64, n: usize) -> Result<View<f64, 2>> {
    space.parallel_map(label, [0..n, 0..n], kernel!(|[i, j]| uniform(stream, i * n + j)))
}
