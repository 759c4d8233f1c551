//! Host memory that kernels write: fault records, and the results of reductions.

use std::ops::{Deref, DerefMut, Range};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::driver::{Address, Driver, DriverResult, Mapped};

pub(crate) struct MappedWords {
    memory: Mapped,
    len: usize,
}

// SAFETY: the memory lives as long as its driver, which is never dropped, and belongs to no thread.
unsafe impl Send for MappedWords {}

impl MappedWords {
    pub(super) fn new(driver: &dyn Driver, len: usize) -> DriverResult<Self> {
        Ok(Self { memory: driver.allocate_mapped(len * size_of::<u64>())?, len })
    }

    pub(crate) fn address(&self, index: usize) -> Address {
        self.memory.device + (index * size_of::<u64>()) as Address
    }

    /// Spins until a kernel sets a word to `value`, or `limit` has passed. That notices a kernel's end sooner than the
    /// driver does.
    pub(crate) fn poll(&self, index: usize, value: u64, limit: Duration) -> bool {
        const POLLS_PER_CLOCK_READING: usize = 256;
        assert!(index < self.len);
        // SAFETY: the word is in the allocation, and the host only reads it.
        let word = unsafe { AtomicU64::from_ptr(self.memory.host.cast::<u64>().as_ptr().add(index)) };
        let started = Instant::now();
        while started.elapsed() < limit {
            for _ in 0..POLLS_PER_CLOCK_READING {
                if word.load(Ordering::Acquire) == value {
                    return true;
                }
                std::hint::spin_loop();
            }
        }
        false
    }

    /// # Safety
    ///
    /// No queued kernel writes these words.
    pub(crate) unsafe fn get(&mut self, range: Range<usize>) -> &mut [u64] {
        assert!(range.end <= self.len);
        // SAFETY: they are in the allocation, which started as zeros; and the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.memory.host.cast::<u64>().as_ptr().add(range.start), range.len()) }
    }
}

/// Spare host memory for the results of reductions, kept because it is slow to allocate.
#[derive(Default)]
pub(crate) struct ResultPool(Mutex<Vec<MappedWords>>);

impl ResultPool {
    pub(crate) fn take(&'static self, driver: &dyn Driver, len: usize) -> DriverResult<ResultWords> {
        const PAGE_WORDS: usize = 512;
        let mut spare = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let words = match spare.iter().position(|words| words.len >= len) {
            Some(position) => spare.swap_remove(position),
            None => MappedWords::new(driver, len.next_power_of_two().max(PAGE_WORDS))?,
        };
        Ok(ResultWords { words, pool: self })
    }
}

/// Words that go back to their pool when they are dropped. By then, no queued kernel writes them.
pub(crate) struct ResultWords {
    words: MappedWords,
    pool: &'static ResultPool,
}

impl Deref for ResultWords {
    type Target = MappedWords;

    fn deref(&self) -> &MappedWords {
        &self.words
    }
}

impl DerefMut for ResultWords {
    fn deref_mut(&mut self) -> &mut MappedWords {
        &mut self.words
    }
}

impl Drop for ResultWords {
    fn drop(&mut self) {
        self.pool.0.lock().unwrap_or_else(PoisonError::into_inner).push(MappedWords { ..self.words });
    }
}
