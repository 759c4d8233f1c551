//! Teams. Small ones share a block, and the threads of one that is too large for a block take turns.

use std::ops::Range;

use einkorn_core::backend::TeamShape;

use super::grid::{Blocks, Step, most_threads};
use crate::codegen::{KernelInfo, Packing};
use crate::driver::{Address, DriverResult};
use crate::patterns::WARP;
use crate::patterns::launch::{LaunchBuilder, Launcher};
use crate::patterns::scratch::{self, TeamMemory};
use crate::tuning;

pub(super) struct League {
    pub(super) blocks: Blocks,
    size: u64,
    teams_in_block: usize,
    shared: TeamMemory,
    spilled: TeamMemory,
}

impl League {
    /// The words of a `League` that follow its `Step`.
    pub(super) const WORDS: usize = 8;

    /// Chooses how the call's teams run, and where their scratch goes.
    pub(super) fn new(builder: &mut LaunchBuilder<'_, '_>) -> Self {
        let (domain, info) = (&builder.launch.domain, KernelInfo::of(builder.launch.plan));
        let (TeamShape { team_size, vector_length }, most) = (domain.team, most_threads(builder) as usize);
        let is_many = domain.count >= builder.resident_threads() / tuning::ROW_TEAM_THREADS as u64;
        let has_rows =
            info.has_rows && vector_length > 1 && !builder.launch.plan.program.views.iter().any(|view| view.scratch);
        let most = if is_many && has_rows { most.min(tuning::ROW_TEAM_THREADS.max(vector_length)) } else { most };
        let threads = team_size.min(most / vector_length);
        let packing = Packing { of_vectors: false, threads, coarsening: team_size.div_ceil(threads) };
        builder.specialization.packing = (threads < team_size).then_some(packing);
        builder.specialization.unroll = tuning::NESTED_UNROLL;

        // A state for each lane of the team, and then one for each lane of the threads that are running.
        let width = threads * vector_length;
        let states = domain.team.threads() + if vector_length > 1 && info.has_thread_loop { width } else { 0 };
        let (shared, spilled) = scratch::place(builder, if width == 1 { 0 } else { states * info.exchanged_bytes });
        let room = builder.handle.device.driver.properties().info.shared_bytes as usize;
        let fitting = (room.min(tuning::SMALL_TEAM_SHARED_BYTES) / shared.bytes.max(1)).max(1);
        let wanted = if spilled.bytes == 0 { tuning::SMALL_TEAM_THREADS.min(most) / width } else { 1 };
        let teams_in_block = wanted.clamp(1, 1 << fitting.ilog2());
        let threads = (teams_in_block * width).next_multiple_of(WARP) as u32;
        let (parts, bytes) =
            (domain.count.div_ceil(teams_in_block as u64), [teams_in_block * shared.bytes, spilled.bytes]);
        Self {
            blocks: Blocks::new(builder, threads, parts, bytes),
            size: domain.count,
            teams_in_block,
            shared,
            spilled,
        }
    }

    /// Runs `teams`, which leave any states at `to`.
    ///
    /// # Safety
    ///
    /// As for `Blocks::launch`.
    pub(super) unsafe fn launch(
        &self,
        launcher: &mut Launcher<'_, '_>,
        workspace: Address,
        teams: Range<u64>,
        to: u64,
    ) -> DriverResult<()> {
        let Self { shared, spilled, teams_in_block, .. } = *self;
        let sizes = [teams_in_block, shared.bytes, shared.scratch_bytes, spilled.bytes, spilled.scratch_bytes];
        let words = [self.size, teams.start, teams.end].into_iter().chain(sizes.map(|size| size as u64));
        launcher.work()[Step::WORDS..].iter_mut().zip(words).for_each(|(place, word)| *place = word);
        let step = Step { parts: (teams.end - teams.start).div_ceil(teams_in_block as u64), to, ..Step::default() };
        // SAFETY: the caller's promise.
        unsafe { self.blocks.launch(launcher, launcher.module.main, workspace, step) }
    }
}
