//! `parallel_reduce`.

use einkorn_core::Result;
use einkorn_core::backend::{Launch, order};

use super::launch::{LaunchBuilder, Launcher};
use super::slabs::Slabs;
use super::team::League;
use super::{PatternWords, portable, tile_words};
use crate::codegen::{KernelInfo, Patterns};
use crate::driver::{Address, DriverResult};
use crate::queue::{GraphBuilder, Handle};
use crate::tuning::{self, MAX_THREADS, THREADS};

/// The size of `ek::Gather`, which comes first in the pattern's words.
const GATHER: usize = 6;
const WARP: u32 = super::WARP as u32;
/// The shared memory for the states of a block's warps.
const MAX_SHARED_BYTES: usize = 48 << 10;

/// # Safety
///
/// The launch's views are in the handle's memory.
pub(crate) unsafe fn parallel_reduce(
    handle: &Handle,
    launch: &Launch<'_>,
    graph: Option<&mut GraphBuilder>,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    if handle.device.patterns == Patterns::Portable {
        // SAFETY: the caller's promise.
        return unsafe { portable::parallel_reduce(handle, launch, graph, deliver) };
    }
    let (program, domain) = (&launch.plan.program, &launch.domain);
    let info = KernelInfo::of(launch.plan);
    let state = info.state_bytes;
    let most = WARP << ((MAX_SHARED_BYTES / state) as u32).clamp(1, MAX_THREADS / WARP).ilog2();
    let tree = Tree { state, threads: if state <= 32 { most } else { most.min(THREADS) } };
    let (threads, unroll) = if info.is_light {
        (tree.threads, info.items_in_flight(tuning::REDUCE_UNROLL, tuning::MOST_BYTES_IN_FLIGHT))
    } else {
        (tree.threads.min(THREADS), 1)
    };
    let mut builder = LaunchBuilder::new(handle, launch, threads, unroll);
    if program.is_team {
        let league = League::new(&mut builder);
        // SAFETY: the caller's promise.
        let start = |launcher: &mut Launcher<'_, '_>| unsafe { tree.over_teams(launcher, &league, domain.count) };
        return builder.run(graph, &[0; GATHER + League::WORDS], start, deliver);
    }

    let (tiles, work) = (domain.count.div_ceil(order::tile_len(domain.count)), tile_words(GATHER, domain));
    if let Some(slabs) = Slabs::of(&builder, MAX_SHARED_BYTES) {
        return by_slabs(builder, &slabs, graph, &tree, work, deliver);
    }
    // A reduction ends soonest with one block, or with one level of joins above the blocks. Past that, small blocks
    // spread most evenly over the card.
    let most_warps: u64 = (threads / WARP).into();
    let warps = match tiles.div_ceil(WARP.into()).next_power_of_two() {
        _ if tiles <= most_warps => tiles.max(1),
        warps if warps <= most_warps => warps,
        _ => most_warps.min((tuning::REDUCE_THREADS / WARP).into()),
    };
    let blocks = tiles.div_ceil(warps).max(1);
    // Items that load much, as a stencil's do, need the registers that smaller blocks can have.
    let deeper = info.items_in_flight(tuning::REDUCE_UNROLL, tuning::MOST_REDUCED_BYTES_IN_FLIGHT);
    if deeper > unroll && WARP * warps as u32 == tuning::REDUCE_THREADS {
        let specialization = &mut builder.specialization;
        (specialization.threads, specialization.resident_blocks, specialization.unroll) =
            (tuning::REDUCE_THREADS, Some(1), deeper);
    }
    let start = |launcher: &mut Launcher<'_, '_>| {
        let words =
            [0, 0, launcher.encoder.workspace(tree.room(blocks))?, 0, launcher.result, launcher.encoder.tickets()];
        launcher.work()[..GATHER].copy_from_slice(&words);
        // SAFETY: the caller's promise, and there is room for each block's state.
        unsafe { launcher.launch(launcher.module.main, blocks, WARP * warps as u32, tree.shared_bytes()) }
    };
    builder.run(graph, &work, start, deliver)
}

/// Runs `ek::Slabs`. `work` has the words up to the end of its `ek::Tiles`.
fn by_slabs(
    mut builder: LaunchBuilder<'_, '_>,
    slabs: &Slabs,
    graph: Option<&mut GraphBuilder>,
    tree: &Tree,
    mut work: PatternWords,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    let Slabs { tiles, blocks, .. } = *slabs;
    work.extend(slabs.words);
    let threads = builder.specialization.threads.min(tuning::REDUCE_THREADS);
    (builder.specialization.first_is_fastest, builder.specialization.threads) = (true, threads);
    let start = |launcher: &mut Launcher<'_, '_>| {
        let states = launcher.encoder.workspace(tree.room(tiles))?;
        launcher.work()[..GATHER].copy_from_slice(&[0, states, 0, 0, 0, 0]);
        // SAFETY: the launch's views are in this memory, and there is room for each tile's state.
        unsafe {
            launcher.launch(launcher.module.main, blocks, threads, slabs.shared_bytes)?;
            tree.gather(launcher, states, tiles, 0)
        }
    };
    builder.run(graph, &work, start, deliver)
}

/// The pairwise joins of states of `state` bytes, by blocks of `threads`.
struct Tree {
    state: usize,
    threads: u32,
}

impl Tree {
    fn shared_bytes(&self) -> usize {
        (self.threads / WARP) as usize * self.state
    }

    /// The bytes for `count` states, and for the levels of joins above them.
    fn room(&self, count: u64) -> usize {
        ((count + count / 16 + 16) as usize * self.state).next_multiple_of(16)
    }

    /// Joins the `count` states at `from` into one at `to`. If `to` is zero, the total is the launch's result.
    ///
    /// # Safety
    ///
    /// As for `Launcher::launch`, and `from` has `self.room(count)` bytes.
    unsafe fn gather(
        &self,
        launcher: &mut Launcher<'_, '_>,
        from: Address,
        count: u64,
        to: Address,
    ) -> DriverResult<()> {
        let threads = count.clamp(1, self.threads.into()).next_multiple_of(WARP.into()) as u32;
        let words = [count, from, from + count * self.state as u64, to, launcher.result, launcher.encoder.tickets()];
        launcher.work()[..GATHER].copy_from_slice(&words);
        // SAFETY: the caller's promise.
        unsafe {
            launcher.launch(launcher.module.gather, count.div_ceil(threads.into()).max(1), threads, self.shared_bytes())
        }
    }

    /// Each team leaves a state. A batch of 2^k teams is a whole subtree, so it is gathered by itself.
    ///
    /// # Safety
    ///
    /// As for `Launcher::launch`.
    unsafe fn over_teams(&self, launcher: &mut Launcher<'_, '_>, league: &League, count: u64) -> DriverResult<()> {
        let batch: u64 = 1 << (tuning::MAX_TEAM_STATE_BYTES / self.state as u64).ilog2();
        let (batches, spill_bytes) = (count.div_ceil(batch), league.spill_bytes());
        let spill = launcher.encoder.workspace(spill_bytes + self.room(batch.min(count)) + self.room(batches))?;
        let states = spill + spill_bytes as Address;
        let totals = states + self.room(batch.min(count)) as Address;
        // SAFETY: the caller's promise, and the workspace has room for each part.
        unsafe {
            for number in 0..batches {
                let (first, len) = (number * batch, batch.min(count - number * batch));
                launcher.work()[..GATHER].copy_from_slice(&[0, states, 0, 0, 0, 0]);
                league.launch(launcher, GATHER, first..first + len, spill)?;
                self.gather(launcher, states, len, if batches == 1 { 0 } else { totals + number * self.state as u64 })?;
            }
            if batches == 1 { Ok(()) } else { self.gather(launcher, totals, batches, 0) }
        }
    }
}
