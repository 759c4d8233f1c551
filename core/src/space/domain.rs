//! A policy, without its types.

pub use einkorn_ir::TeamShape;

pub const MAX_RANK: usize = 6;

/// A box of indices. A league is a box of rank 1. *Items* number its points from 0, with the last
/// index fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    pub rank: usize,
    /// The first index in each dimension, as a word.
    pub first: [u64; MAX_RANK],
    /// The extent of each dimension, and 1 beyond the rank.
    pub extents: [u64; MAX_RANK],
    pub count: u64,
    pub team: TeamShape,
    /// The user's hint at how many indices to keep together in each dimension.
    pub tile: Option<[u64; MAX_RANK]>,
    /// Whether items have the first index fastest. Only loops whose order cannot be observed are reversed.
    pub reversed: bool,
}

impl Domain {
    /// The items, with each team counted once for each of its threads' lanes.
    pub fn lanes(&self) -> u64 {
        self.count.saturating_mul(self.team.threads() as u64)
    }
}
