//! The pseudo-random input of every row. `peers/common.hpp` has the same generator.
//!
//! An element depends only on its stream and index, so each side makes its own data in parallel,
//! in the memory where it will be used. A row's inputs are streams 1, 2 and 3, in order.

/// SplitMix64's output function, applied to a position in a stream.
#[einkorn::function]
pub fn bits(stream: u64, index: usize) -> u64 {
    let a: u64 = ((stream << 40) + index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let b: u64 = (a ^ (a >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let c: u64 = (b ^ (b >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    c ^ (c >> 31)
}

/// A number in `[0, 1)`.
#[einkorn::function]
pub fn uniform(stream: u64, index: usize) -> f64 {
    (bits(stream, index) >> 11) as f64 / (1u64 << 53) as f64
}

#[einkorn::function]
pub fn key(index: usize) -> u32 {
    (bits(1, index) >> 32) as u32
}

pub const BINS: usize = 1_024;

/// The entries in each row of the sparse matrix.
pub const NEIGHBOURS: usize = 27;

/// The column of a stored entry in the matrix of a periodic grid with `edge` points a side.
#[einkorn::function]
pub fn neighbour(edge: usize, entry: usize) -> usize {
    let (row, which): (usize, usize) = (entry / NEIGHBOURS, entry % NEIGHBOURS);
    let step = |at: usize, by: usize| -> usize { (at % edge + edge + by % 3 - 1) % edge };
    (step(row / (edge * edge), which / 9) * edge + step(row / edge, which / 3)) * edge + step(row, which)
}
