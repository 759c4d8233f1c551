//! Teams: where their scratch goes, and how they fill blocks.

use std::ops::Range;

use einkorn_core::backend::{Backing, Launch};

use super::call::{Call, Launcher};
use crate::driver::{Address, DriverResult};
use crate::emit::{Home, Profile};
use crate::tuning;

const WARP: usize = 32;
/// Each array of scratch starts at a multiple of this, which is how it is cleared.
const GRAIN: usize = 16;

/// A team's part of one memory: `ek::Share`.
#[derive(Clone, Copy, Default)]
struct Share {
    bytes: usize,
    scratch_bytes: usize,
}

pub(super) struct League {
    size: u64,
    shared: Share,
    spilled: Share,
    teams_in_block: usize,
    threads: u32,
    most_blocks: u64,
}

impl League {
    /// The size of `ek::League`.
    pub(super) const WORDS: usize = 9;

    /// Places each scratch of the call in shared memory if it fits there, and in the spill if not.
    pub(super) fn new(call: &mut Call<'_, '_>) -> Self {
        let (Launch { domain, plan, arguments, .. }, card) = (call.launch, call.handle.device.driver.properties());
        let (lanes, room): (usize, usize) = (domain.team.threads(), card.shared_bytes as usize);
        let exchange: usize = if lanes > WARP { Profile::of(plan).exchanged_bytes * (lanes + 1) } else { 0 };
        let exchange: usize = exchange.next_multiple_of(GRAIN);
        let (mut shared, mut spilled): (Share, Share) = Default::default();
        if exchange <= room / 2 {
            shared.bytes = exchange;
        } else {
            (spilled.bytes, call.variant.exchange) = (exchange, Home::Spill);
        }
        for (number, view) in arguments.views.iter().enumerate() {
            let Backing::Scratch { per_thread, element, .. } = view.backing else { continue };
            let copies: usize = if per_thread { domain.team.team_size } else { 1 };
            let bytes: usize = (view.count() * element.size() * copies).next_multiple_of(GRAIN);
            let (home, share): (Home, &mut Share) =
                if shared.bytes + bytes <= room { (Home::Shared, &mut shared) } else { (Home::Spill, &mut spilled) };
            (call.variant.views[number].home, call.places[number]) = (home, share.scratch_bytes as u64);
            (share.bytes, share.scratch_bytes) = (share.bytes + bytes, share.scratch_bytes + bytes);
        }

        let width: usize = if lanes > WARP { lanes } else { lanes.next_power_of_two() };
        let most_teams: usize = if lanes > WARP || spilled.bytes != 0 { 1 } else { tuning::SMALL_TEAM_THREADS / width };
        let teams_in_block: usize = (tuning::SMALL_TEAM_SHARED_BYTES / shared.bytes.max(1)).clamp(1, most_teams);
        let threads: u32 = (teams_in_block * width).next_multiple_of(WARP) as u32;
        call.variant.threads = if lanes > WARP { threads } else { tuning::SMALL_TEAM_THREADS as u32 };
        let in_flight: u64 = u64::from(card.multiprocessors) * (tuning::RESIDENT_THREADS / u64::from(threads)).min(32);
        let most_blocks: u64 = match spilled.bytes as u64 {
            0 => u64::MAX,
            bytes => (tuning::MOST_SPILLED_BYTES / bytes).clamp(1, in_flight).min(domain.count),
        };
        Self { size: domain.count, shared, spilled, teams_in_block, threads, most_blocks }
    }

    pub(super) fn spill_bytes(&self) -> usize {
        if self.spilled.bytes == 0 { 0 } else { self.spilled.bytes * self.most_blocks as usize }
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
        let blocks: u64 = (teams.end - teams.start).div_ceil(teams_in_block as u64).min(self.most_blocks);
        // SAFETY: the caller's promise, and blocks stride over the teams.
        unsafe { launcher.launch(launcher.module.main, blocks, self.threads, teams_in_block * shared.bytes) }
    }
}
