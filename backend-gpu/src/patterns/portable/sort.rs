//! The radix sort. In each pass, blocks count the digits of a chunk each, learn where those go, and then move them.

use smallvec::SmallVec;

use crate::codegen::{DIGITS, STARTS_BYTES};
use crate::driver::{Address, DriverResult};
use crate::patterns::sort_launch::{SortLaunch, address, grid};
use crate::tuning;

/// The counts take no more than one byte for this many bytes of input.
const INPUT_PER_COUNT_BYTE: usize = 32;
/// A block counts in 32 bits.
const MAX_CHUNK_LEN: usize = 1 << 31;

/// # Safety
///
/// The sort's views are in the driver's memory, as is what `allocate` gives.
pub(crate) unsafe fn sort(
    launch: &SortLaunch<'_>,
    allocate: &mut dyn FnMut(usize) -> DriverResult<Address>,
) -> DriverResult<()> {
    let &SortLaunch { driver, stream, sort, config, kernels: &[count, find_starts, pass] } = launch;
    let (card, key_bytes, value_bytes) = (&driver.properties().info, config.key.bytes(), sort.value_bytes());
    let threads = tuning::THREADS.min(card.max_threads) as usize;
    let allowed = sort.len * (key_bytes + value_bytes) / INPUT_PER_COUNT_BYTE / STARTS_BYTES;
    let wanted = allowed.clamp(1, card.multiprocessors as usize * tuning::SORTING_BLOCKS);
    let chunk_len = sort.len.div_ceil(wanted).next_multiple_of(threads * config.portable_items()).min(MAX_CHUNK_LEN);
    let chunks = sort.len.div_ceil(chunk_len);

    // Each part is allocated by itself, since a driver may refuse their sum.
    let mut memory = SmallVec::<[Address; 3]>::new();
    let mut passes = || {
        let mut take = |bytes| if bytes == 0 { Ok(0) } else { allocate(bytes).inspect(|&part| memory.push(part)) };
        let mut from = [address(sort.keys), sort.values.map_or(0, address)];
        let mut to = [take(sort.len * key_bytes)?, take(sort.len * value_bytes)?];
        let counts = take((chunks + 1) * STARTS_BYTES)?;
        for byte in 0..key_bytes {
            let numbers = [sort.len, 8 * byte, chunks, chunk_len].map(|number| number as u64);
            let words = [[from[0], to[0], from[1], to[1], counts, launch.value_words()].as_slice(), &numbers].concat();
            for (kernel, blocks) in [(count, chunks), (find_starts, DIGITS), (pass, chunks)] {
                // SAFETY: the caller's promise, and these are the grids that the kernels expect.
                unsafe { driver.launch(stream, kernel, grid(blocks, threads, 0), &words)? };
            }
            (from, to) = (to, from);
        }
        // SAFETY: the caller's promise.
        unsafe { launch.copy_back(from) }
    };
    let outcome = passes();
    // SAFETY: the memory is freed after the work that uses it.
    memory.into_iter().map(|part| unsafe { driver.free(stream, part) }).fold(outcome, Result::and)
}
