//! Words that kernels write for the host: fault records, and the results of reductions.

use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::driver::{Address, Driver, DriverResult, Mapped, Stream};
use crate::tuning::POLL_LIMIT;

const WORD: usize = size_of::<u64>();

/// Words that start as zeros, and live as long as their driver.
#[derive(Clone, Copy)]
pub(crate) struct HostWords {
    driver: &'static dyn Driver,
    memory: Mapped,
    len: usize,
    /// If kernels cannot reach the host's memory, they write the device's, and this stream makes the host's copy.
    copier: Option<Stream>,
}

// SAFETY: the memory lives as long as its driver, which is never dropped, and belongs to no thread.
unsafe impl Send for HostWords {}

impl HostWords {
    pub(super) fn new(driver: &'static dyn Driver, stream: Stream, len: usize) -> DriverResult<Self> {
        if driver.properties().info.has_pointers {
            return Ok(Self { driver, memory: driver.allocate_mapped(len * WORD)?, len, copier: None });
        }
        let memory =
            Mapped { device: driver.allocate(stream, len * WORD)?, host: NonNull::from(vec![0u64; len].leak()).cast() };
        let mut words = Self { driver, memory, len, copier: Some(stream) };
        // SAFETY: no kernel has them yet.
        unsafe { words.clear(0..len) }.map(|()| words)
    }

    pub(crate) fn address(&self, index: usize) -> Address {
        self.memory.device + (index * WORD) as Address
    }

    /// Gets the first `len` words of a result, and gives whether that shows its work, in `stream`, to be done. With `is_signalled`, the
    /// work's last act is to set the first word to its serial number.
    pub(crate) fn receive(
        &mut self,
        stream: Stream,
        serial: u64,
        len: usize,
        is_signalled: bool,
    ) -> DriverResult<bool> {
        if self.copier.is_some() {
            return self.download(stream, 0..len).map(|()| true);
        }
        Ok(is_signalled && self.driver.properties().runs_eagerly && self.poll(serial))
    }

    /// Spins for a while until the first word is `serial`. That notices a kernel's end sooner than the driver does.
    fn poll(&self, serial: u64) -> bool {
        const POLLS_PER_CLOCK_READING: usize = 256;
        // SAFETY: the word is in the allocation, and the host only reads it.
        let word = unsafe { AtomicU64::from_ptr(self.memory.host.cast::<u64>().as_ptr()) };
        let started = Instant::now();
        while started.elapsed() < POLL_LIMIT {
            for _ in 0..POLLS_PER_CLOCK_READING {
                if word.load(Ordering::Acquire) == serial {
                    return true;
                }
                std::hint::spin_loop();
            }
        }
        false
    }

    /// Brings the host's copy of some words up to date, if it is a copy.
    pub(super) fn fetch(&mut self, range: Range<usize>) -> DriverResult<()> {
        self.copier.filter(|_| !range.is_empty()).map_or(Ok(()), |stream| self.download(stream, range))
    }

    fn download(&mut self, stream: Stream, range: Range<usize>) -> DriverResult<()> {
        // SAFETY: no kernel writes the host's copy, and `get` checks the range.
        unsafe {
            let to = self.get(range.clone()).as_mut_ptr().cast();
            self.driver.download(stream, to, self.address(range.start), range.len() * WORD)
        }
    }

    /// # Safety
    ///
    /// No queued kernel writes these words.
    pub(crate) unsafe fn get(&mut self, range: Range<usize>) -> &mut [u64] {
        assert!(range.end <= self.len);
        // SAFETY: they are in the allocation, which started as zeros; and the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.memory.host.cast::<u64>().as_ptr().add(range.start), range.len()) }
    }

    /// # Safety
    ///
    /// As for `get`.
    pub(super) unsafe fn clear(&mut self, range: Range<usize>) -> DriverResult<()> {
        // SAFETY: the caller's promise.
        unsafe { self.get(range.clone()) }.fill(0);
        let Some(stream) = self.copier else { return Ok(()) };
        // SAFETY: `get` has checked the range.
        unsafe { self.driver.zero(stream, self.address(range.start), range.len() * WORD)? };
        self.driver.wait(stream)
    }
}

/// Spare words for the results of reductions, kept because they are slow to allocate.
#[derive(Default)]
pub(crate) struct ResultPool(Mutex<Vec<HostWords>>);

impl ResultPool {
    /// `stream` is called only if new words are needed.
    pub(crate) fn take(
        &'static self,
        driver: &'static dyn Driver,
        stream: impl FnOnce() -> Stream,
        len: usize,
    ) -> DriverResult<ResultWords> {
        const PAGE_WORDS: usize = 512;
        let mut spare = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let words = match spare.iter().position(|words| words.len >= len) {
            Some(position) => spare.swap_remove(position),
            None => HostWords::new(driver, stream(), len.next_power_of_two().max(PAGE_WORDS))?,
        };
        Ok(ResultWords { words, pool: self })
    }
}

/// Words that go back to their pool when they are dropped. By then, no queued kernel writes them.
pub(crate) struct ResultWords {
    words: HostWords,
    pool: &'static ResultPool,
}

impl Deref for ResultWords {
    type Target = HostWords;

    fn deref(&self) -> &HostWords {
        &self.words
    }
}

impl DerefMut for ResultWords {
    fn deref_mut(&mut self) -> &mut HostWords {
        &mut self.words
    }
}

impl Drop for ResultWords {
    fn drop(&mut self) {
        self.pool.0.lock().unwrap_or_else(PoisonError::into_inner).push(self.words);
    }
}
