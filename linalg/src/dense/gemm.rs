//! A product of dense matrices.
//!
//! Every element is one chain of fused multiply-adds, in the order of the serial loop, so the tiles change no bit. That
//! lets a CPU and a GPU each have the kernel that suits it.

use einkorn_core::{Layout, Result, Scratch, Team, TeamThreadRange, ViewRef};
use einkorn_macros::{function, kernel};

use crate::error::require_shape;
use crate::scalar::{Scalar, combine};

/// On a CPU, the columns of a panel of the right factor, and the rows that an item sums.
const PANEL: usize = 64;
const STRIP: usize = 8;

/// On a GPU, a team is a square of threads, with this many on each side.
const SIDE: usize = 16;
const THREADS: usize = SIDE * SIDE;
/// A thread's rows and columns come in groups of this many neighbours, which a GPU loads at once.
const GROUP: usize = 4;

/// `C = alpha A B + beta C`. If `beta` is zero, `C` is not read. For a transpose, pass `a.permute([1, 0])`.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let a = View::from_slice(&space, "a", [2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
/// let mut c = View::zeros(&space, "c", [2, 2])?;
/// einkorn::linalg::gemm(1.0, &a, &a.permute([1, 0])?, 0.0, &mut c)?;
/// assert_eq!(c.to_vec()?, [5.0, 11.0, 11.0, 25.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If the shapes do not match, the views differ in memory, or one is poisoned.
pub fn gemm<T: Scalar>(alpha: T, a: &ViewRef<T, 2>, b: &ViewRef<T, 2>, beta: T, c: &mut ViewRef<T, 2>) -> Result<()> {
    let ([rows, inner], columns) = (a.shape(), b.extent(1));
    require_shape("multiply two matrices", b, [inner, columns])?;
    require_shape("multiply two matrices", c, [rows, columns])?;
    if c.space().preferred_layout() == Layout::Right {
        return by_panels(alpha, a, b, beta, c);
    }
    // A thread's sums fill the 256 bytes of scratch that a GPU keeps in registers.
    if const { size_of::<T>() == 4 } {
        tiled::<T, 8, 8, 8>(alpha, a, b, beta, c)
    } else if const { size_of::<T>() == 8 } {
        tiled::<T, 8, 4, 8>(alpha, a, b, beta, c)
    } else {
        tiled::<T, 4, 4, 8>(alpha, a, b, beta, c)
    }
}

/// For a space whose threads each prefer rows of their own. Neighbouring columns share a vector, and a copy of `b` keeps
/// each panel together in the cache.
fn by_panels<T: Scalar>(alpha: T, a: &ViewRef<T, 2>, b: &ViewRef<T, 2>, beta: T, c: &mut ViewRef<T, 2>) -> Result<()> {
    let (space, [rows, columns], inner) = (c.space().clone(), c.shape(), a.extent(1));
    let count = columns.div_ceil(PANEL);
    let pack = kernel!(|[panel, k, j]: [usize; 3]| nearest(b, k, panel * PANEL + j));
    let panels = space.parallel_map("gemm panels", [0..count, 0..inner, 0..PANEL.min(columns)], pack)?;
    // A test of each column's index would halve the lanes of an `f32`, so a narrower last panel has a launch of its own.
    let whole = columns / PANEL;
    [(0..whole, PANEL), (whole..count, columns % PANEL)].into_iter().try_for_each(|(some_panels, width)| {
        space.parallel_for(
            "gemm by panels",
            [some_panels, 0..rows.div_ceil(STRIP), 0..width],
            kernel!(|[panel, strip, j]| {
                let mut sums = [T::ZERO; STRIP];
                for k in 0..inner {
                    let factor = panels[[panel, k, j]];
                    for i in 0..STRIP {
                        sums[i] = a[[(strip * STRIP + i).min(rows - 1), k]].times_plus(factor, sums[i]);
                    }
                }
                for i in 0..STRIP {
                    let at = [strip * STRIP + i, panel * PANEL + j];
                    if at[0] < rows {
                        c[at] = combine(alpha, sums[i], beta, || c[at]);
                    }
                }
            }),
        )
    })
}

/// The place in a tile of a thread's `nth` row or column.
#[function]
fn place(thread: usize, nth: usize) -> usize {
    nth / GROUP * (GROUP * SIDE) + thread * GROUP + nth % GROUP
}

/// An element, or beyond the edge the nearest one. So no branch stands between two loads.
#[function]
fn nearest<T: Scalar>(matrix: &ViewRef<T, 2>, i: usize, j: usize) -> T {
    matrix[[i.min(matrix.extent(0) - 1), j.min(matrix.extent(1) - 1)]]
}

/// Each thread sums `ROWS` by `COLUMNS` elements, `DEPTH` terms at a time. Meanwhile its share of the next tiles of the
/// factors is on the way to its registers.
fn tiled<T: Scalar, const ROWS: usize, const COLUMNS: usize, const DEPTH: usize>(
    alpha: T,
    a: &ViewRef<T, 2>,
    b: &ViewRef<T, 2>,
    beta: T,
    c: &mut ViewRef<T, 2>,
) -> Result<()> {
    let ([rows, columns], inner) = (c.shape(), a.extent(1));
    // The spare group puts the elements that neighbouring threads store into different banks of shared memory.
    let a_tile = Scratch::<T, 2>::per_team([DEPTH, ROWS * SIDE + GROUP]);
    let b_tile = Scratch::<T, 2>::per_team([DEPTH, COLUMNS * SIDE]);
    let next_a = Scratch::<T, 1>::per_thread([ROWS * DEPTH / SIDE]);
    let next_b = Scratch::<T, 1>::per_thread([COLUMNS * DEPTH / SIDE]);
    let sums = Scratch::<T, 2>::per_thread([ROWS, COLUMNS]);
    let across = columns.div_ceil(COLUMNS * SIDE);
    let (space, rounds) = (c.space().clone(), if inner == 0 { 0 } else { inner.div_ceil(DEPTH) + 1 });
    space.parallel_for(
        "gemm",
        Team::new(rows.div_ceil(ROWS * SIDE) * across).team_size(THREADS),
        kernel!(|team| {
            let top = team.league_rank() / across * (ROWS * SIDE);
            let left = team.league_rank() % across * (COLUMNS * SIDE);
            // The first round only fetches: it multiplies the zeros that scratch starts with.
            for round in 0..rounds {
                team.parallel_for(TeamThreadRange(0..THREADS), |thread| {
                    let (term, row) = (thread % DEPTH, thread / DEPTH);
                    let (k, is_inside) = (round * DEPTH + term, round * DEPTH + term < inner + DEPTH);
                    for n in 0..ROWS * DEPTH / SIDE {
                        a_tile[[term, row + n * (THREADS / DEPTH)]] = if is_inside { next_a[n] } else { T::ZERO };
                        next_a[n] = nearest(a, top + row + n * (THREADS / DEPTH), k);
                    }
                    let (term, column) = (thread / (THREADS / DEPTH), thread % (THREADS / DEPTH));
                    let (k, is_inside) = (round * DEPTH + term, round * DEPTH + term < inner + DEPTH);
                    for n in 0..COLUMNS * DEPTH / SIDE {
                        b_tile[[term, column + n * (THREADS / DEPTH)]] = if is_inside { next_b[n] } else { T::ZERO };
                        next_b[n] = nearest(b, k, left + column + n * (THREADS / DEPTH));
                    }
                });
                team.parallel_for(TeamThreadRange(0..THREADS), |thread| {
                    for k in 0..DEPTH {
                        let x: [T; ROWS] = std::array::from_fn(|i| a_tile[[k, place(thread / SIDE, i)]]);
                        let y: [T; COLUMNS] = std::array::from_fn(|j| b_tile[[k, place(thread % SIDE, j)]]);
                        for i in 0..ROWS {
                            for j in 0..COLUMNS {
                                sums[[i, j]] = x[i].times_plus(y[j], sums[[i, j]]);
                            }
                        }
                    }
                });
            }
            team.parallel_for(TeamThreadRange(0..THREADS), |thread| {
                for i in 0..ROWS {
                    for j in 0..COLUMNS {
                        let (row, column) = (top + place(thread / SIDE, i), left + place(thread % SIDE, j));
                        if row < rows && column < columns {
                            c[[row, column]] = combine(alpha, sums[[i, j]], beta, || c[[row, column]]);
                        }
                    }
                }
            });
        }),
    )
}
