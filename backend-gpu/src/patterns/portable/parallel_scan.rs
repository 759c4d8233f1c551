//! `parallel_scan`, which computes its items twice. The first launch finds the total of each row. Up to three more turn
//! the totals of the rows, the tiles and the groups into carries, and the last gives each item its prefix.

use einkorn_core::Result;
use einkorn_core::backend::Launch;
use einkorn_core::backend::order::{LANES, RUNS};

use super::grid::{Blocks, Step};
use crate::codegen::KernelInfo;
use crate::patterns::launch::{LaunchBuilder, Launcher};
use crate::queue::Handle;
use crate::tuning;

/// # Safety
///
/// The launch's views are in the handle's memory, and it has items.
pub(crate) unsafe fn parallel_scan(
    handle: &Handle,
    launch: &Launch<'_>,
    run_len: u64,
    deliver: impl FnOnce(&[u64]),
) -> Result<()> {
    let (state, domain) = (KernelInfo::of(launch.plan).state_bytes, &launch.domain);
    let mut builder = LaunchBuilder::new(handle, launch, tuning::PORTABLE_SCAN_THREADS, run_len as usize);
    let parts = |threads: u32| domain.count.div_ceil(run_len * u64::from(threads));
    let blocks = Blocks::exchanging(&mut builder, tuning::PORTABLE_SCAN_THREADS, state * (run_len as usize + 1), parts);

    let rows = parts(LANES as u32);
    let tiles = rows.div_ceil((RUNS / LANES) as u64);
    let groups = tiles.div_ceil(LANES as u64);
    let levels = [(rows, (RUNS / LANES) as u64), (tiles, LANES as u64), (groups, groups)];
    let first = Step { parts: parts(blocks.threads), from: blocks.states_start(), len: rows, ..Step::default() };
    let start = |launcher: &mut Launcher<'_, '_>| {
        let workspace =
            launcher.encoder.workspace(first.from as usize + (rows + tiles + groups + 1) as usize * state)?;
        // SAFETY: the caller's promise, and the workspace has room for each level and for the total.
        unsafe {
            if rows > 1 {
                blocks.launch(launcher, launcher.module.main, workspace, first)?;
            }
            let mut from = first.from;
            for (len, fan) in levels.into_iter().filter(|&(len, _)| len > 1) {
                let (parts, to) = (len.div_ceil(fan * u64::from(blocks.threads)), from + len * state as u64);
                let step = Step { parts, from, len, to, fan, finishes: false };
                blocks.without_memory().launch(launcher, launcher.module.gather, workspace, step)?;
                from = to;
            }
            blocks.launch(launcher, launcher.module.main, workspace, Step { finishes: true, ..first })
        }
    };
    builder.run(None, &[&[0; Step::WORDS][..], &[domain.first[0], domain.count]].concat(), start, deliver)
}
