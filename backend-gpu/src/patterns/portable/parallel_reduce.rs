//! `parallel_reduce`. Each block or team leaves a state, and further launches join those in pairs.

use einkorn_core::Result;
use einkorn_core::backend::{Launch, order};

use super::grid::{Blocks, Step, most_threads};
use super::team::League;
use crate::codegen::KernelInfo;
use crate::driver::{Address, DriverResult};
use crate::patterns::launch::{LaunchBuilder, Launcher};
use crate::patterns::slabs::Slabs;
use crate::patterns::{WARP, tile_words};
use crate::queue::{GraphBuilder, Handle};
use crate::tuning;

/// # Safety
///
/// The launch's views are in the handle's memory.
pub(crate) unsafe fn parallel_reduce(
    handle: &Handle,
    launch: &Launch<'_>,
    graph: Option<&mut GraphBuilder>,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    let (info, domain) = (KernelInfo::of(launch.plan), &launch.domain);
    let unroll = info.items_in_flight(tuning::REDUCE_UNROLL, tuning::MOST_BYTES_IN_FLIGHT);
    let mut builder = LaunchBuilder::new(handle, launch, tuning::THREADS, unroll);
    if launch.plan.program.is_team {
        // SAFETY: the caller's promise.
        return unsafe { over_teams(builder, graph, deliver) };
    }
    let tile_len = order::tile_len(domain.count);
    let (tiles, mut work) = (domain.count.div_ceil(tile_len), tile_words(Step::WORDS, domain));
    // A batch is never longer than a lane of a tile, and two lengths bound the number of compiles.
    if tile_len < (WARP * unroll) as u64 {
        builder.specialization.unroll = unroll.min(tuning::SHORT_UNROLL);
    }
    let slabs = Slabs::of(&builder, handle.device.driver.properties().info.shared_bytes as usize);
    builder.specialization.first_is_fastest = slabs.is_some();
    let (blocks, parts, len) = match slabs {
        Some(Slabs { blocks: parts, shared_bytes, words, .. }) => {
            work.extend(words);
            let threads = most_threads(&builder);
            (Blocks::new(&mut builder, threads, parts, [shared_bytes, 0]), parts, tiles)
        }
        None => {
            let parts = |threads: u32| tiles.div_ceil(u64::from(threads) / WARP as u64);
            let blocks = Blocks::exchanging(&mut builder, tuning::THREADS, info.state_bytes, parts);
            (blocks, parts(blocks.threads), parts(blocks.threads))
        }
    };
    let tree = Tree { state: info.state_bytes as u64, blocks };
    // A block that has all the tiles gives the result itself.
    let finishes = parts == 1 && !builder.specialization.first_is_fastest;
    let start = |launcher: &mut Launcher<'_, '_>| {
        let to = blocks.states_start();
        let workspace = launcher.encoder.workspace((to + tree.room(len)) as usize)?;
        // SAFETY: the caller's promise, and there is room for each state that the blocks leave.
        unsafe {
            blocks.launch(
                launcher,
                launcher.module.main,
                workspace,
                Step { parts, to, finishes, ..Step::default() },
            )?;
            if finishes { Ok(()) } else { tree.gather(launcher, workspace, to, len, None) }
        }
    };
    builder.run(graph, &work, start, deliver)
}

/// Runs a league, whether or not it is a reduction. A batch of 2^k teams is a whole subtree, so it is gathered by itself.
///
/// # Safety
///
/// The launch's views are in the handle's memory.
pub(crate) unsafe fn over_teams(
    mut builder: LaunchBuilder<'_, '_>,
    graph: Option<&mut GraphBuilder>,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    let (count, state) = (builder.launch.domain.count, KernelInfo::of(builder.launch.plan).state_bytes as u64);
    let league = League::new(&mut builder);
    let (tree, states) = (Tree { state, blocks: league.blocks }, league.blocks.states_start());
    let start = |launcher: &mut Launcher<'_, '_>| {
        let Some(batch) = tuning::MAX_TEAM_STATE_BYTES.checked_div(state).map(|teams| 1 << teams.ilog2()) else {
            let workspace = if states == 0 { 0 } else { launcher.encoder.workspace(states as usize)? };
            // SAFETY: the caller's promise.
            return unsafe { league.launch(launcher, workspace, 0..count, 0) };
        };
        let (batches, totals) = (count.div_ceil(batch), states + tree.room(batch.min(count)));
        let workspace = launcher.encoder.workspace((totals + tree.room(batches)) as usize)?;
        // SAFETY: the caller's promise, and the workspace has room for each part.
        unsafe {
            for number in 0..batches {
                let (first, len) = (number * batch, batch.min(count - number * batch));
                league.launch(launcher, workspace, first..first + len, states)?;
                tree.gather(launcher, workspace, states, len, (batches != 1).then_some(totals + number * state))?;
            }
            if batches == 1 { Ok(()) } else { tree.gather(launcher, workspace, totals, batches, None) }
        }
    };
    builder.run(graph, &[0; Step::WORDS + League::WORDS], start, deliver)
}

/// The pairwise joins of states of `state` bytes.
struct Tree {
    state: u64,
    blocks: Blocks,
}

impl Tree {
    /// The bytes for `count` states, and for the levels of joins above them.
    fn room(&self, count: u64) -> u64 {
        ((count + 2 * count / tuning::GATHERED_STATES + 8) * self.state).next_multiple_of(16)
    }

    /// Joins the `len` states at `from` into one at `total`, or else into the launch's result.
    ///
    /// # Safety
    ///
    /// As for `Launcher::launch`, and the workspace has `self.room(len)` bytes at `from`.
    unsafe fn gather(
        &self,
        launcher: &mut Launcher<'_, '_>,
        workspace: Address,
        from: u64,
        len: u64,
        total: Option<u64>,
    ) -> DriverResult<()> {
        let (fan, above) = (tuning::GATHERED_STATES, from + len * self.state);
        let parts = len.div_ceil(fan).max(1);
        let to = total.filter(|_| parts == 1).unwrap_or(above);
        let step = Step { parts, from, len, to, fan, finishes: parts == 1 && total.is_none() };
        // SAFETY: the caller's promise.
        unsafe {
            self.blocks.without_memory().launch(launcher, launcher.module.gather, workspace, step)?;
            if parts == 1 { Ok(()) } else { self.gather(launcher, workspace, above, parts, total) }
        }
    }
}
