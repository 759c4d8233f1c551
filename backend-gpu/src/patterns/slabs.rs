//! Reductions over column-major views, which keep the row-major order of joins and still load neighbouring elements.
//!
//! A *slab* is the items that share a first index, and its *windows* are each as long as a tile. A block takes the tiles
//! that start in one window of 32 neighbouring slabs, and leaves the state of each.

use einkorn_core::backend::order;

use super::launch::LaunchBuilder;
use super::{WARP, divisor};
use crate::codegen::KernelInfo;
use crate::tuning;

/// The states that a block holds in shared memory.
const STATES: usize = 32 * 33;

pub(super) struct Slabs {
    pub(super) tiles: u64,
    pub(super) blocks: u64,
    pub(super) shared_bytes: usize,
    /// The words of a `Slabs` that follow its `Tiles`.
    pub(super) words: [u64; 4],
}

impl Slabs {
    /// `None` unless the box is over column-major views, is large enough to gain, and its states fit in `room`.
    pub(super) fn of(builder: &LaunchBuilder<'_, '_>, room: usize) -> Option<Self> {
        let (count, slabs) = (builder.launch.domain.count, builder.launch.domain.extents[0]);
        let (tile_len, shared_bytes) =
            (order::tile_len(count), STATES * KernelInfo::of(builder.launch.plan).state_bytes);
        let gains = builder.launch.first_index_is_fastest()
            && count >= builder.resident_threads() * tuning::SLAB_ITEMS_PER_THREAD
            && slabs >= tuning::MIN_SLABS
            && count / slabs >= tile_len / tuning::SLABS_PER_TILE;
        (gains && shared_bytes <= room).then(|| {
            let (slab_len, groups) = (count / slabs, slabs.div_ceil(WARP as u64));
            let [value, reciprocal] = divisor(groups);
            let (tiles, blocks) = (count.div_ceil(tile_len), groups * slab_len.div_ceil(tile_len));
            Self { tiles, blocks, shared_bytes, words: [slabs, slab_len, value, reciprocal] }
        })
    }
}
