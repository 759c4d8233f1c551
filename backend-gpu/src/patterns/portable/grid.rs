//! The grids of portable launches, and the words that each of them starts its pattern's with.

use crate::codegen::{KernelInfo, Placement};
use crate::driver::{Address, DriverResult, EntryPoint};
use crate::patterns::WARP;
use crate::patterns::launch::{LaunchBuilder, Launcher};
use crate::tuning;

/// Some drivers count a grid's threads in 32 bits.
pub(crate) const MAX_BLOCKS: u64 = (1 << 31) / tuning::THREADS as u64;

/// The most threads in a block of this launch.
pub(crate) fn most_threads(builder: &LaunchBuilder<'_, '_>) -> u32 {
    let info = KernelInfo::of(builder.launch.plan);
    let most = if info.private_bytes > tuning::LARGE_PRIVATE_BYTES { WARP as u32 } else { tuning::THREADS };
    most.min(builder.handle.device.driver.properties().info.max_threads)
}

/// What one launch does with the states in the workspace: a `Step`. Places are counted in bytes from its start.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub(super) parts: u64,
    pub(super) from: u64,
    pub(super) len: u64,
    pub(super) to: u64,
    /// How many states make one.
    pub(super) fan: u64,
    /// It is the last step, which gives the result.
    pub(super) finishes: bool,
}

impl Step {
    pub(super) const WORDS: usize = 8;
}

/// The blocks of a pattern's launches, and the memory of each.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    pub(super) threads: u32,
    pub(super) shared_bytes: usize,
    /// What each block has at the start of the workspace.
    spilled_bytes: usize,
    most: u64,
}

impl Blocks {
    /// `parts` is the most that any of the launches has.
    pub(super) fn new(builder: &mut LaunchBuilder<'_, '_>, threads: u32, parts: u64, bytes: [usize; 2]) -> Self {
        let [shared_bytes, spilled_bytes] = bytes;
        builder.specialization.threads = threads;
        // The blocks of a kernel that is not narrow stride.
        builder.specialization.is_narrow &= parts <= MAX_BLOCKS;
        let most = match spilled_bytes as u64 {
            0 => MAX_BLOCKS,
            bytes => {
                let room =
                    tuning::MAX_SPILLED_BYTES.min(builder.handle.device.driver.properties().info.max_view_bytes / 2);
                (room / bytes).min(builder.resident_threads() / u64::from(threads)).min(parts).max(1)
            }
        };
        Self { threads, shared_bytes, spilled_bytes, most }
    }

    /// Blocks of up to `threads`, each of which exchanges `bytes`. `parts` gives the parts for a number of threads.
    pub(super) fn exchanging(
        builder: &mut LaunchBuilder<'_, '_>,
        threads: u32,
        bytes: usize,
        parts: impl Fn(u32) -> u64,
    ) -> Self {
        let room = builder.handle.device.driver.properties().info.shared_bytes as usize;
        let fitting = (room / bytes).checked_ilog2().map_or(0, |bits| 1 << bits);
        let threads = threads.min(most_threads(builder)).min(fitting).max(WARP as u32);
        let mut memory = [(bytes * threads as usize).next_multiple_of(16), 0];
        if threads > fitting {
            builder.specialization.exchange = Placement::Spill;
            memory.reverse();
        }
        Self::new(builder, threads, parts(threads), memory)
    }

    /// The place of the first state, after what the blocks spill.
    pub(super) fn states_start(&self) -> u64 {
        self.spilled_bytes as u64 * self.most
    }

    /// # Safety
    ///
    /// As for `Launcher::launch`, and the workspace has room for the spills and for the states of `step`.
    pub(super) unsafe fn launch(
        &self,
        launcher: &mut Launcher<'_, '_>,
        entry: EntryPoint,
        workspace: Address,
        Step { parts, from, len, to, fan, finishes }: Step,
    ) -> DriverResult<()> {
        let words = [workspace, launcher.result, parts, from, len, to, fan, finishes.into()];
        launcher.work()[..Step::WORDS].copy_from_slice(&words);
        // SAFETY: the caller's promise, and the blocks stride.
        unsafe { launcher.launch(entry, parts.min(self.most), self.threads, self.shared_bytes) }
    }

    /// Blocks of the same size, for a launch that works in the workspace alone.
    pub(super) fn without_memory(&self) -> Self {
        Self { shared_bytes: 0, spilled_bytes: 0, most: MAX_BLOCKS, ..*self }
    }
}
