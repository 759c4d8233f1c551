//! The host's side of each pattern: it shapes the grid, and fills in the pattern's words of the kernel's parameter. A
//! backend has the device's side in a file of the same name.
//!
//! The folds, the teams and the sort here are laid out for warps. `portable` has those for any device.

mod launch;
mod parallel_for;
mod parallel_reduce;
mod parallel_scan;
mod portable;
mod replay;
mod scratch;
mod slabs;
mod sort;
mod sort_launch;
mod sums;
mod team;

use einkorn_core::backend::{Domain, order};
pub(crate) use parallel_for::parallel_for;
pub(crate) use parallel_reduce::parallel_reduce;
pub(crate) use parallel_scan::parallel_scan;
pub(crate) use replay::record;
pub(crate) use sort::sort;

/// The most blocks in a grid. A launch with more items is never narrow, so its blocks stride over the rest.
const MAX_BLOCKS: u64 = i32::MAX as u64;

/// The threads that fold one tile together. The order of joins fixes this, whatever width the hardware's warps have.
const WARP: usize = order::LANES;

/// The words of a pattern's own struct in a kernel's parameter.
type PatternWords = smallvec::SmallVec<[u64; 32]>;

/// The words of an `ek::Tiles`, after `skipped` zeros.
fn tile_words(skipped: usize, domain: &Domain) -> PatternWords {
    let (tile_len, rank) = (order::tile_len(domain.count), domain.rank.max(1));
    let mut words = PatternWords::from_elem(0, skipped);
    words.extend([domain.count, domain.count.div_ceil(tile_len), tile_len]);
    words.extend(domain.first[..rank].iter().copied().chain(domain.extents[..rank].iter().copied().flat_map(divisor)));
    words
}

/// The words of an `ek::Divisor`: the value and its reciprocal.
fn divisor(value: u64) -> [u64; 2] {
    [value, if (2..1 << 32).contains(&value) { u64::MAX / value + 1 } else { 0 }]
}
