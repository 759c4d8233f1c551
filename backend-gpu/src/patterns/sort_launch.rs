//! What both layouts of the radix sort are given.

use einkorn_core::backend::{Region, Sort};

use crate::codegen::SortConfig;
use crate::driver::{Address, Driver, DriverResult, EntryPoint, Grid, Stream};

pub(super) struct SortLaunch<'a> {
    pub(super) driver: &'a dyn Driver,
    pub(super) stream: Stream,
    pub(super) sort: &'a Sort<'a>,
    pub(super) config: SortConfig,
    /// The entry points that count, find the starts, and make a pass.
    pub(super) kernels: &'a [EntryPoint; 3],
}

pub(super) fn grid(blocks: usize, threads: usize, shared_bytes: usize) -> Grid {
    Grid { blocks: [blocks as u32, 1, 1], threads: threads as u32, shared_bytes: shared_bytes as u32 }
}

pub(super) fn address(region: Region<'_>) -> Address {
    region.data.addr() as Address
}

impl SortLaunch<'_> {
    pub(super) fn value_words(&self) -> u64 {
        (self.sort.value_bytes() / self.config.word_bytes.max(1)) as u64
    }

    /// Keys of one byte take a single pass, which leaves the result in the spare memory.
    ///
    /// # Safety
    ///
    /// The sort's views are in the driver's memory, and `sorted` has the addresses of the last pass's keys and values.
    pub(super) unsafe fn copy_back(&self, sorted: [Address; 2]) -> DriverResult<()> {
        let regions = std::iter::once(self.sort.keys).chain(self.sort.values).filter(|_| self.config.key.bytes() == 1);
        // SAFETY: the caller's promise.
        (regions.zip(sorted))
            .try_for_each(|(to, from)| unsafe { self.driver.copy(self.stream, address(to), from, to.bytes) })
    }
}
