//! What the radix sort's kernels are compiled for.

use einkorn_core::backend::Scalar;

use crate::tuning::{SMALL_SORT_KEYS, SMALL_SORT_THREADS};

pub(crate) const DIGITS: usize = 256;
/// The sizes of one pass's row of starts, and of one tile's row of statuses.
pub(crate) const STARTS_BYTES: usize = DIGITS * size_of::<u64>();
pub(crate) const STATUS_ROW_BYTES: usize = DIGITS * size_of::<u32>();

/// The choices that a sort's module is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SortConfig {
    /// The type of the keys.
    pub key: Scalar,
    /// Values move in words of this size. It is zero if there are no values.
    pub word_bytes: usize,
    /// One block sorts the whole input, in one launch.
    pub is_small: bool,
}

impl SortConfig {
    fn widest(self) -> usize {
        self.key.bytes().max(self.word_bytes)
    }

    /// The threads in a block.
    pub fn threads(self) -> usize {
        if self.is_small { SMALL_SORT_THREADS } else { DIGITS }
    }

    /// The items of each thread, and the blocks that a multiprocessor should hold. Together they fill its registers.
    pub fn items_and_blocks(self) -> (usize, usize) {
        match (self.widest(), self.word_bytes) {
            _ if self.is_small => (SMALL_SORT_KEYS / self.threads(), 1),
            (..8, 0) => (32, 4),
            (_, 0) => (16, 4),
            _ => (16, 3),
        }
    }

    pub(crate) fn tile(self) -> usize {
        self.threads() * self.items_and_blocks().0
    }

    /// The items of each thread in the portable sort, whose tile then fits in 16 KiB.
    pub fn portable_items(self) -> usize {
        if self.widest() < 8 { 16 } else { 8 }
    }

    /// The size of `ek::Shared`.
    pub fn shared_bytes(self) -> usize {
        STARTS_BYTES
            + self.threads() / 32 * STATUS_ROW_BYTES
            + (DIGITS / 32 + 2) * size_of::<u32>()
            + self.tile() * self.widest()
    }
}
