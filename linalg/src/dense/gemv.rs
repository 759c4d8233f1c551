//! A dense matrix times a vector.
//!
//! Each row is cut into chunks, whose sums are added in order. A chunk is summed as a nested reduction over `LANES`
//! lanes is. The kernel for column-major matrices spells out that order, so the layout changes no bit.

use einkorn_core::{Result, Sum, Team, TeamThreadRange, ThreadVectorRange, View, ViewRef};
use einkorn_macros::kernel;

use crate::error::require_shape;
use crate::scalar::{Scalar, combine};

const LANES: usize = 16;
const CHUNKS_PER_TEAM: usize = 8;
const SHORTEST_CHUNK: usize = 512;

/// `y = alpha A x + beta y`. If `beta` is zero, `y` is not read. For the transpose, pass `a.permute([1, 0])`.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let a = View::from_slice(&space, "a", [2, 2], &[1.0, 2.0, 3.0, 4.0])?;
/// let x = View::from_slice(&space, "x", [2], &[1.0, 10.0])?;
/// let mut y = View::zeros(&space, "y", [2])?;
/// einkorn::linalg::gemv(1.0, &a, &x, 0.0, &mut y)?;
/// assert_eq!(y.to_vec()?, [21.0, 43.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If the shapes do not match, the views differ in memory, or one is poisoned.
pub fn gemv<T: Scalar>(alpha: T, a: &ViewRef<T, 2>, x: &ViewRef<T, 1>, beta: T, y: &mut ViewRef<T, 1>) -> Result<()> {
    let [rows, columns] = a.shape();
    require_shape("multiply a matrix by a vector", x, [columns])?;
    require_shape("multiply a matrix by a vector", y, [rows])?;
    let (space, len) = (y.space().clone(), columns.isqrt().next_power_of_two().max(SHORTEST_CHUNK));
    let chunks = columns.div_ceil(len);
    let sums = if a.strides()[0] < a.strides()[1] {
        let by_lanes = kernel!(|[chunk, row]: [usize; 2]| {
            let (mut lanes, end) = ([T::ZERO; LANES], columns.min((chunk + 1) * len));
            for first in (chunk * len..end).step_by(LANES) {
                for lane in 0..LANES {
                    if first + lane < end {
                        lanes[lane] += a[[row, first + lane]] * x[first + lane];
                    }
                }
            }
            for gap in [8, 4, 2, 1] {
                for lane in 0..gap {
                    lanes[lane] = lanes[lane] + lanes[lane + gap];
                }
            }
            lanes[0]
        });
        space.parallel_map("gemv by columns", [0..chunks, 0..rows], by_lanes)?
    } else {
        let (mut sums, count) = (View::zeros(&space, "gemv", [chunks, rows])?, chunks * rows);
        let teams = Team::new(count.div_ceil(CHUNKS_PER_TEAM)).team_size(CHUNKS_PER_TEAM).vector_length(LANES);
        space.parallel_for(
            "gemv by rows",
            teams,
            kernel!(|team| {
                let first = team.league_rank() * CHUNKS_PER_TEAM;
                team.parallel_for(TeamThreadRange(first..count.min(first + CHUNKS_PER_TEAM)), |item| {
                    let (row, chunk) = (item / chunks, item % chunks);
                    let range = ThreadVectorRange(chunk * len..columns.min((chunk + 1) * len));
                    sums[[chunk, row]] = team.parallel_reduce(range, Sum, |column| a[[row, column]] * x[column]);
                });
            }),
        )?;
        sums
    };
    space.parallel_for(
        "gemv",
        0..rows,
        kernel!(|row| {
            let sum = (0..chunks).fold(T::ZERO, |sum, chunk| sum + sums[[chunk, row]]);
            y[row] = combine(alpha, sum, beta, || y[row]);
        }),
    )
}
