//! The team shapes that cases run with, as `(team_size, vector_length)`.

use einkorn::Team;

/// Sizes below, at and above a warp, odd ones, the largest, and every vector length.
pub const MANY: [(usize, usize); 11] =
    [(1, 1), (3, 1), (32, 1), (127, 1), (1024, 1), (5, 2), (33, 4), (3, 8), (7, 16), (1, 32), (32, 32)];

/// A part of a warp, and several warps of which the last is not full.
pub const FEW: [(usize, usize); 2] = [(3, 1), (19, 4)];

pub fn league(size: usize, (team_size, vector_length): (usize, usize)) -> Team {
    Team::new(size).team_size(team_size).vector_length(vector_length)
}
