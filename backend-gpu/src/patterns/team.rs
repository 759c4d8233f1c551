//! Teams: how many threads run each, and how they fill blocks.

use std::ops::Range;

use einkorn_core::backend::{LoopLengths, TeamShape};
use einkorn_ir::Phases;

use super::WARP;
use super::launch::{LaunchBuilder, Launcher};
use super::scratch::{self, TeamMemory};
use crate::codegen::{KernelInfo, Packing, Spread};
use crate::driver::{Address, DriverResult};
use crate::tuning;

pub(super) struct League {
    size: u64,
    shared: TeamMemory,
    spilled: TeamMemory,
    teams_in_block: usize,
    threads: u32,
    most_blocks: u64,
    /// If its teams are spread: their phases, the blocks of each, and the bytes that each keeps between phases.
    spread: Option<(Phases, u64, usize)>,
}

impl League {
    /// The size of `ek::League`.
    pub(super) const WORDS: usize = 10;

    /// Chooses how the call's teams run, and where their scratch goes.
    pub(super) fn new(builder: &mut LaunchBuilder<'_, '_>) -> Self {
        let (domain, card) = (&builder.launch.domain, builder.handle.device.driver.properties());
        let resident = builder.resident_threads();
        let (wanted, lengths) = (domain.lanes(), builder.launch.loop_lengths(builder.reach));
        if let Some(league) = Self::spread(builder, lengths) {
            return league;
        }
        builder.specialization.packing =
            packing(builder, lengths).filter(|packing| wanted >= resident * packing.coarsening as u64);
        let lanes = builder.specialization.running_team().threads();
        let is_sparse = wanted <= resident / tuning::SPARSE_SHARE && has_long_loops(builder, lanes);
        // With few threads, each must keep more loads in flight.
        (builder.specialization.unroll, builder.specialization.resident_blocks) = if is_sparse {
            (tuning::SPARSE_UNROLL, Some(tuning::SPARSE_BLOCKS))
        } else {
            (tuning::NESTED_UNROLL, None)
        };
        let (shared, spilled) = scratch::place(builder, exchange_bytes(builder, lanes));

        let width = if lanes > WARP { lanes } else { lanes.next_power_of_two() };
        let most_teams = if lanes > WARP || spilled.bytes != 0 { 1 } else { tuning::SMALL_TEAM_THREADS / width };
        let teams_in_block = (tuning::SMALL_TEAM_SHARED_BYTES / shared.bytes.max(1)).clamp(1, most_teams);
        let threads = (teams_in_block * width).next_multiple_of(WARP) as u32;
        builder.specialization.threads = if lanes > WARP { threads } else { tuning::SMALL_TEAM_THREADS as u32 };
        let in_flight = u64::from(card.info.multiprocessors) * u64::from(builder.resident_blocks(threads));
        let most_blocks = match spilled.bytes as u64 {
            0 => u64::MAX,
            bytes => (tuning::MAX_SPILLED_BYTES / bytes).clamp(1, in_flight).min(domain.count),
        };
        Self { size: domain.count, shared, spilled, teams_in_block, threads, most_blocks, spread: None }
    }

    /// Spreads each team over several blocks, if the league would leave most of the card idle and its loops are long.
    fn spread(builder: &mut LaunchBuilder<'_, '_>, lengths: LoopLengths) -> Option<Self> {
        let (launch, card) = (builder.launch, builder.handle.device.driver.properties());
        let (phases, domain, info) = (launch.plan.analysis.phases?, &launch.domain, KernelInfo::of(launch.plan));
        let TeamShape { team_size, vector_length } = domain.team;
        let length = if vector_length == 1 {
            lengths.team
        } else if info.has_rows {
            lengths.vector
        } else {
            lengths.team
        };
        let lanes = if vector_length > 1 && info.has_rows { vector_length } else { domain.team.threads() };
        let is_few = (1..=builder.resident_threads() / tuning::SPREAD_SHARE).contains(&domain.lanes());
        let is_long = length >= tuning::SPREAD_ITEMS.max(tuning::SPREAD_LANE_ITEMS * lanes as u64);
        if !is_few || !is_long || (vector_length > 1 && !info.has_rows && info.has_thread_loop) {
            return None;
        }
        let producers = tuning::SPREAD_PRODUCERS;
        let room = (card.info.shared_bytes as usize / 2).min(tuning::SPREAD_SHARED_BYTES) / info.exchanged_bytes;
        let produced = 1 << (room.saturating_sub(1) / (2 * producers)).min(tuning::SPREAD_PRODUCED).checked_ilog2()?;
        // Fewer lanes to a block make more blocks, until those would load less than a line at a time.
        let own = |least| (least..=WARP.min(team_size)).rev().filter(|own| team_size.is_multiple_of(*own));
        let is_enough =
            |own: &usize| domain.count * (team_size / own) as u64 >= u64::from(card.info.multiprocessors) * 7 / 8;
        let own = own(tuning::FEWEST_SPREAD_LANES)
            .find(is_enough)
            .or(own(tuning::FEWEST_SPREAD_LANES).next_back())
            .or(own(1).next())?;
        let parts = if vector_length == 1 { team_size / own } else { team_size };

        let (shared, spilled) = scratch::place(builder, exchange_bytes(builder, 2 * producers * produced));
        let threads = (producers + WARP) as u32;
        let resident = if domain.count * parts as u64 > card.info.multiprocessors.into() {
            builder.resident_blocks(threads)
        } else {
            1
        };
        let specialization = &mut builder.specialization;
        (specialization.spread, specialization.threads) = (Some(Spread { parts, produced }), threads);
        (specialization.unroll, specialization.resident_blocks) = (produced, Some(resident));
        let kept = phases.loops * domain.team.threads() * info.exchanged_bytes;
        let spread = Some((phases, parts as u64, kept));
        Some(Self { size: domain.count, shared, spilled, teams_in_block: 1, threads, most_blocks: u64::MAX, spread })
    }

    /// The device memory that it needs, for scratch or for what spread teams keep.
    pub(super) fn spill_bytes(&self) -> usize {
        match self.spread {
            Some((.., kept)) => (kept * self.size as usize).next_multiple_of(16),
            None if self.spilled.bytes == 0 => 0,
            None => self.spilled.bytes * self.most_blocks as usize,
        }
    }

    /// Runs `teams`. `ek::League` is at `offset` in the pattern's words.
    ///
    /// # Safety
    ///
    /// As for `Launcher::launch`, and `spill` has room for `spill_bytes`.
    pub(super) unsafe fn launch(
        &self,
        launcher: &mut Launcher<'_, '_>,
        offset: usize,
        teams: Range<u64>,
        spill: Address,
    ) -> DriverResult<()> {
        let Self { shared, spilled, teams_in_block, .. } = *self;
        let sizes = [teams_in_block, shared.bytes, shared.scratch_bytes, spilled.bytes, spilled.scratch_bytes];
        let words = [self.size, teams.start, teams.end].into_iter().chain(sizes.map(|size| size as u64)).chain([spill]);
        launcher.work()[offset..].iter_mut().zip(words).for_each(|(place, word)| *place = word);
        let blocks = (teams.end - teams.start).div_ceil(teams_in_block as u64).min(self.most_blocks);
        let (loops, has_last, parts) =
            self.spread.map_or((0, true, 1), |(phases, parts, _)| (phases.loops, phases.has_last, parts));
        (1..=loops + usize::from(has_last)).try_for_each(|phase| {
            launcher.work()[offset + Self::WORDS - 1] = phase as u64;
            let blocks = if phase <= loops { blocks * parts } else { blocks };
            // SAFETY: the caller's promise, and each team has a place in a block, unless the blocks stride.
            unsafe { launcher.launch(launcher.module.main, blocks, self.threads, teams_in_block * shared.bytes) }
        })
    }
}

/// A block exchanges one result, and a state from each of `lanes`. A warp shuffles instead.
fn exchange_bytes(builder: &LaunchBuilder<'_, '_>, lanes: usize) -> usize {
    if lanes > WARP { KernelInfo::of(builder.launch.plan).exchanged_bytes * (lanes + 1) } else { 0 }
}

/// How a team could run on fewer threads with the same order of sums, if its loops are too short to keep
/// all of its own busy.
fn packing(builder: &LaunchBuilder<'_, '_>, lengths: LoopLengths) -> Option<Packing> {
    const COARSENING: usize = 4;
    let TeamShape { team_size, vector_length } = builder.launch.domain.team;
    let (info, items) = (KernelInfo::of(builder.launch.plan), lengths.team as usize);
    match team_size {
        _ if !info.can_pack => None,
        _ if vector_length != 1 => {
            let coarsening = vector_length.min(tuning::PACKED_LANES);
            let is_short = info.has_rows && 2 * lengths.vector <= vector_length as u64;
            is_short.then_some(Packing { of_vectors: true, threads: vector_length / coarsening, coarsening })
        }
        2.. if items <= team_size.min(WARP) => {
            let threads = tuning::PACKED_THREADS.into_iter().find(|threads| threads * COARSENING >= items)?;
            Some(Packing { of_vectors: false, threads, coarsening: COARSENING })
        }
        64 | 128 if items <= team_size * tuning::MAX_PACKED_ITEMS => {
            Some(Packing { of_vectors: false, threads: WARP, coarsening: team_size / WARP })
        }
        _ => None,
    }
}

/// Whether a team of `lanes` threads has a loop that is known to be long. A bound that is read from memory mostly shows
/// as `i32::MAX` or more, and says nothing.
fn has_long_loops(builder: &LaunchBuilder<'_, '_>, lanes: usize) -> bool {
    (WARP + 1..=tuning::THREADS as usize).contains(&lanes)
        && ((lanes * tuning::LONG_LOOP_ITEMS) as u64..i32::MAX as u64).contains(&builder.reach.most_items)
}
