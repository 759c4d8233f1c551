//! The radix sort.

use einkorn_core::Result;
use einkorn_core::backend::{Region, Sort};

use super::portable;
use super::sort_launch::{SortLaunch, address, grid};
use crate::codegen::{Builtin, DIGITS, Patterns, STARTS_BYTES, STATUS_ROW_BYTES, SortConfig};
use crate::driver::{Address, DriverError, DriverResult};
use crate::queue::{Encoder, Handle, Submission};
use crate::tuning::{COUNTED_KEYS, COUNTING_BLOCKS, SMALL_SORT_KEYS};

/// A pass goes in portions, so that its tile statuses take no more than one byte for this many bytes of input.
const INPUT_PER_STATUS_BYTE: usize = 25;
const MIN_PORTION_TILES: usize = 2;
/// A tile's status has 30 bits for its count.
const MAX_PORTION_ITEMS: usize = 1 << 29;

impl SortConfig {
    fn of(sort: &Sort<'_>) -> Self {
        let word_bytes = |values: Region<'_>| 1 << (sort.value_bytes() | values.data.addr() | 8).trailing_zeros();
        Self { key: sort.key, word_bytes: sort.values.map_or(0, word_bytes), is_small: sort.len <= SMALL_SORT_KEYS }
    }

    fn portion_tiles(self, len: usize, value_bytes: usize) -> usize {
        let allowed = len * (self.key.bytes() + value_bytes) / INPUT_PER_STATUS_BYTE / STATUS_ROW_BYTES;
        allowed.clamp(MIN_PORTION_TILES, MAX_PORTION_ITEMS / self.tile()).min(len.div_ceil(self.tile()))
    }

    /// The sizes of the spare keys, the spare values, the starts and the tile statuses. The starts have a row for each
    /// pass, and two more rows that successive portions write alternately.
    fn parts(self, len: usize, value_bytes: usize) -> [usize; 4] {
        let starts = (self.key.bytes() + 2) * STARTS_BYTES;
        let statuses = self.portion_tiles(len, value_bytes) * STATUS_ROW_BYTES + size_of::<u32>();
        [len * self.key.bytes(), len * value_bytes, starts, statuses].map(|bytes| bytes.next_multiple_of(256))
    }
}

/// # Safety
///
/// The sort's views are in the handle's memory.
pub(crate) unsafe fn sort(handle: &Handle, sort: &Sort<'_>) -> Result<()> {
    let (mut config, work) = (SortConfig::of(sort), Submission::new(sort.statuses()));
    let is_portable = handle.device.patterns == Patterns::Portable;
    config.is_small &= !is_portable;
    if sort.len < 2 {
        return handle.submit(work, |_| Ok(())).map(drop);
    }
    let kernels = handle.device.modules.builtin(Builtin::Sort(config))?;
    let mut has_room = true;
    let start = |&mut Encoder { driver, stream, .. }: &mut Encoder<'_>| {
        let kernels = kernels.as_array().expect("a sort has three kernels");
        let launch = SortLaunch { driver, stream, sort, config, kernels };
        if config.is_small {
            // SAFETY: the caller's promise.
            return unsafe { launch.queue_small() };
        }
        // The queue's workspace is rounded up, which would break the limit on extra memory.
        let mut allocate = |bytes| {
            driver.allocate(stream, bytes).inspect_err(|error| has_room = !matches!(error, DriverError::OutOfMemory))
        };
        if is_portable {
            // SAFETY: the caller's promise.
            return unsafe { portable::sort(&launch, &mut allocate) };
        }
        let memory = allocate(config.parts(sort.len, sort.value_bytes()).iter().sum())?;
        // SAFETY: the caller's promise, and the memory is freed after the work that uses it.
        unsafe { launch.queue(memory).and(driver.free(stream, memory)) }
    };
    handle.submit(work, start).map(drop).map_err(|error| if has_room { error } else { sort.out_of_memory() })
}

impl SortLaunch<'_> {
    /// # Safety
    ///
    /// The sort's views are in the driver's memory.
    unsafe fn queue_small(&self) -> DriverResult<()> {
        let &Self { driver, stream, sort, config, kernels: &[.., pass] } = self;
        let (keys, values) = (address(sort.keys), sort.values.map_or(0, address));
        let words = [keys, keys, values, values, self.value_words(), sort.len as u64, 0, 0, 0, 0];
        // SAFETY: the caller's promise, and the input is at most one tile.
        unsafe { driver.launch(stream, pass, grid(1, config.threads(), config.shared_bytes()), &words) }
    }

    /// # Safety
    ///
    /// The sort's views are in the driver's memory, and `memory` has room for the parts.
    unsafe fn queue(&self, memory: Address) -> DriverResult<()> {
        let &Self { driver, stream, sort, config, kernels: &[count, find_starts, pass] } = self;
        let parts = config.parts(sort.len, sort.value_bytes());
        let [spare_keys, spare_values, starts, statuses] =
            std::array::from_fn(|part| memory + parts[..part].iter().sum::<usize>() as Address);
        let row = |row: usize| starts + (row * STARTS_BYTES) as Address;
        let (key_bytes, value_bytes) = (config.key.bytes(), sort.value_bytes());
        let mut from = [address(sort.keys), sort.values.map_or(0, address)];
        let mut to = [spare_keys, spare_values];

        let resident = driver.properties().info.multiprocessors as usize * COUNTING_BLOCKS;
        let blocks = sort.len.div_ceil(COUNTED_KEYS).min(resident).max(sort.len.div_ceil(1 << 31));
        let histogram = [from[0], sort.len as u64, starts];
        // SAFETY: the caller's promise, and these are the grids that the kernels expect.
        unsafe {
            driver.zero(stream, starts, key_bytes * STARTS_BYTES)?;
            driver.launch(stream, count, grid(blocks, DIGITS, key_bytes * STATUS_ROW_BYTES), &histogram)?;
            driver.launch(stream, find_starts, grid(key_bytes, DIGITS, DIGITS / 32 * size_of::<u64>()), &histogram)?;
        }

        let portion_len = config.portion_tiles(sort.len, value_bytes) * config.tile();
        for byte in 0..key_bytes {
            let mut starts = row(byte);
            for (portion, first) in (0..sort.len).step_by(portion_len).enumerate() {
                let len = portion_len.min(sort.len - first);
                let (tiles, next_starts) = (len.div_ceil(config.tile()), row(key_bytes + portion % 2));
                let words = [
                    from[0] + (first * key_bytes) as Address,
                    to[0],
                    from[1] + (first * value_bytes) as Address,
                    to[1],
                    self.value_words(),
                    len as u64,
                    8 * byte as u64,
                    starts,
                    next_starts,
                    statuses,
                ];
                // SAFETY: the caller's promise, and this is the grid that a pass expects.
                unsafe {
                    driver.zero(stream, statuses, tiles * STATUS_ROW_BYTES + size_of::<u32>())?;
                    driver.launch(stream, pass, grid(tiles, config.threads(), config.shared_bytes()), &words)?;
                }
                starts = next_starts;
            }
            (from, to) = (to, from);
        }

        // SAFETY: the caller's promise.
        unsafe { self.copy_back(from) }
    }
}

#[cfg(test)]
mod tests {
    use einkorn_core::backend::Scalar;

    use super::*;

    #[test]
    fn extra_memory_is_one_copy_and_five_percent() {
        for key in [Scalar::U8, Scalar::I16, Scalar::U32, Scalar::F64] {
            for (word_bytes, value_bytes) in [(0, 0), (1, 1), (1, 3), (4, 4), (8, 24)] {
                for len in [1 << 21, 1 << 27, 5 << 32] {
                    let extra: usize =
                        SortConfig { key, word_bytes, is_small: false }.parts(len, value_bytes).iter().sum();
                    assert!(extra * 100 <= len * (key.bytes() + value_bytes) * 105, "{key:?} {value_bytes} {len}");
                }
            }
        }
    }
}
