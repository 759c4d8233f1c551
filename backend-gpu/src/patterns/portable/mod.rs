//! The folds, the teams and the sort, for a device that promises only barriers. No block waits for another, so what one
//! needs from the others comes from an earlier launch. Blocks stride over the *parts* of a launch's work.

mod grid;
mod parallel_reduce;
mod parallel_scan;
mod sort;
mod team;

pub(super) use grid::{MAX_BLOCKS, most_threads};
pub(super) use parallel_reduce::{over_teams, parallel_reduce};
pub(super) use parallel_scan::parallel_scan;
pub(super) use sort::sort;
