//! `parallel_for`.

use std::sync::atomic::Ordering;

use einkorn_core::Result;
use einkorn_core::backend::{Domain, Launch, Scatter, Sum};
use smallvec::{SmallVec, smallvec};

use super::launch::{LaunchBuilder, Launcher};
use super::team::League;
use super::{PatternWords, divisor, portable};
use crate::codegen::{KernelInfo, Placement};
use crate::queue::{GraphBuilder, Handle};
use crate::tuning;

/// The 32-bit words of each number in an `ek::BlockSum`.
const DIGITS: usize = 5;

/// # Safety
///
/// The launch's views are in the handle's memory.
pub(crate) unsafe fn parallel_for(
    handle: &Handle,
    launch: &Launch<'_>,
    graph: Option<&mut GraphBuilder>,
) -> Result<()> {
    let (program, domain) = (&launch.plan.program, &launch.domain);
    let info = KernelInfo::of(launch.plan);
    let unroll = match domain.rank {
        _ if launch.plan.faults_compete => 1,
        2.. if info.is_light => tuning::PLANES,
        _ => info.items_in_flight(tuning::FOR_UNROLL, tuning::MOST_BYTES_IN_FLIGHT),
    };
    let threads = if info.is_light { tuning::THREADS } else { tuning::HEAVY_THREADS };
    let mut builder = LaunchBuilder::new(handle, launch, threads, unroll);
    if program.is_team && builder.is_portable() {
        // SAFETY: the caller's promise.
        return unsafe { portable::over_teams(builder, graph, |_| {}) };
    }
    if program.is_team {
        let league = League::new(&mut builder);
        let start = |launcher: &mut Launcher<'_, '_>| {
            let spill = if league.spill_bytes() == 0 { 0 } else { launcher.encoder.workspace(league.spill_bytes())? };
            // SAFETY: the caller's promise.
            unsafe { league.launch(launcher, 0, 0..domain.count, spill) }
        };
        return builder.run(graph, &[0; League::WORDS], start, |_| {});
    }

    let resident = builder.resident_threads();
    let (copies, shared_bytes) = copies(&builder, resident / u64::from(threads));
    // Adding a block's exact sums to their view takes several atomics for each number, so such blocks are few and large.
    let is_few = info.is_light && copies.iter().any(|copy| launch.sum(copy.view).is_some());
    let loops = !info.looped_axes.is_empty();
    let is_sparse = loops && domain.count <= resident / tuning::SPARSE_SHARE;
    let threads = match domain.rank {
        _ if is_few => tuning::SUMMING_THREADS,
        _ if is_sparse => tuning::SPARSE_THREADS,
        2.. if loops => tuning::THREADS,
        _ if info.is_brief => tuning::THREADS,
        _ => threads,
    };
    let threads = if builder.is_portable() { threads.min(portable::most_threads(&builder)) } else { threads };
    (builder.specialization.threads, builder.specialization.is_sparse) = (threads, is_sparse);
    if is_sparse {
        builder.specialization.resident_blocks = Some(tuning::SPARSE_BLOCKS);
    } else if loops && domain.rank > 1 && info.is_brief {
        // Left alone, the compiler saves registers by using each load before it starts the next.
        builder.specialization.resident_blocks = Some(builder.resident_blocks(threads) / 2);
    }
    // A small launch spreads over more threads instead.
    let each = if domain.count >= resident * unroll as u64 { unroll as u64 } else { 1 };
    let (mut work, mut blocks) = if domain.rank > 1 {
        in_boxes(domain, threads, each, widest_row(launch))
    } else {
        in_line(domain, threads, each)
    };
    // The data that the previous launch touched last is still in the cache, so this launch starts from that end.
    let alternates = (resident..=resident * tuning::MAX_ALTERNATING_WAVES).contains(&domain.count);
    work.insert(0, (alternates && handle.went_forward.fetch_not(Ordering::Relaxed)).into());
    for BlockCopy { view, words } in copies {
        builder.specialization.views[view].placement = Placement::Copy;
        work.extend(words);
    }
    if shared_bytes != 0 {
        let each = if is_few { tuning::SUMMING_BLOCKS } else { builder.resident_blocks(threads) };
        let each = each.min(builder.resident_blocks(threads));
        builder.specialization.resident_blocks = (unroll > 1).then_some(each);
        blocks = blocks.min(u64::from(handle.device.driver.properties().info.multiprocessors * each));
    }
    if builder.is_portable() && blocks > portable::MAX_BLOCKS {
        // The blocks of a kernel that is not narrow stride.
        (blocks, builder.specialization.is_narrow) = (portable::MAX_BLOCKS, false);
    }
    let start = |launcher: &mut Launcher<'_, '_>| {
        // SAFETY: the caller's promise, and each part of the work has a block, unless the blocks stride.
        unsafe { launcher.launch(launcher.module.main, blocks, threads, shared_bytes) }
    };
    builder.run(graph, &work, start, |_| {})
}

/// The words of an `ek::Line` that follow its direction, and the number of blocks.
fn in_line(domain: &Domain, threads: u32, each: u64) -> (PatternWords, u64) {
    let span = u64::from(threads) * each;
    (smallvec![domain.first[0], domain.count, span], domain.count.div_ceil(span))
}

/// The most indices of a box's fastest axis that a block spans. The items of a squarer block share more of what their
/// loops load, above all where neighbours walk along different rows.
fn widest_row(launch: &Launch<'_>) -> u64 {
    let (info, domain) = (KernelInfo::of(launch.plan), &launch.domain);
    let fastest = if domain.reversed { 0 } else { domain.rank - 1 };
    let crosses_rows = |&(view, axis, indices): &(usize, usize, u8)| {
        indices >> fastest & 1 == 1 && launch.arguments.views[view].strides[axis] != 1
    };
    match info.looped_axes.iter().any(crosses_rows) {
        true => tuning::WIDEST_CROSSING_ROW,
        false if info.loads_in_loop => tuning::WIDEST_LOOPING_ROW,
        false => tuning::WIDEST_ROW,
    }
}

/// The words of an `ek::Box` that follow its direction, and the number of blocks.
fn in_boxes(domain: &Domain, threads: u32, each: u64, widest_row: u64) -> (PatternWords, u64) {
    let (mut work, mut tiles, mut threads): (PatternWords, u64, u64) = (smallvec![0, 1], 1, threads.into());
    for place in 0..domain.rank {
        let axis = if domain.reversed { place } else { domain.rank - 1 - place };
        let (first, extent, is_slowest) = (domain.first[axis], domain.extents[axis], place + 1 == domain.rank);
        let wanted = match domain.tile {
            _ if is_slowest => threads,
            Some(tile) => tile[axis].min(extent),
            None if place == 0 => extent.min(widest_row),
            None => extent,
        };
        let width = wanted.clamp(1, threads).next_power_of_two();
        let is_aligned = place == 0 && width >= tuning::WIDEST_ROW && extent < u64::MAX - tuning::ROW_ALIGNMENT;
        let lead = if is_aligned { first % tuning::ROW_ALIGNMENT } else { 0 };
        if is_slowest && extent >= width * each {
            work[1] = each;
        }
        let across = (extent + lead).div_ceil(width * work[1]);
        work.extend([first, extent, lead, width.ilog2().into()].into_iter().chain(divisor(across)));
        (tiles, threads) = (tiles.saturating_mul(across), threads / width);
    }
    work[0] = if domain.count == 0 { 0 } else { tiles };
    let blocks = work[0];
    (work, blocks)
}

/// A scattered view of which each block has its own copy.
struct BlockCopy {
    view: usize,
    /// Its place in shared memory, and its numbers: an `ek::Copy` or an `ek::BlockSum`.
    words: [u64; 2],
}

/// The scattered views that are worth a copy in each of `blocks` blocks, and the shared memory that they take.
fn copies(builder: &LaunchBuilder<'_, '_>, blocks: u64) -> (SmallVec<[BlockCopy; 4]>, usize) {
    let (launch, card) = (builder.launch, builder.handle.device.driver.properties());
    let room = tuning::MAX_COPIED_BYTES.min(card.info.shared_bytes as usize);
    let plain = launch.scatters().flatten().map(|Scatter { view, ty, count, .. }| (view, count, count * ty.bytes()));
    // A copy has no room for the integers beside the floats of a struct.
    let exact = launch
        .sums()
        .filter(|sum| launch.plan.analysis.scattered[sum.view].is_some() && !builder.is_portable())
        .map(|Sum { view, len, .. }| (view, len, 4 * (1 + DIGITS * len + len.div_ceil(32))));
    let mut wanted: SmallVec<[_; 4]> = plain.chain(exact).collect();
    wanted.sort_unstable();
    let (mut copies, mut used) = (SmallVec::new(), 0);
    for (view, count, bytes) in wanted {
        let end = used + bytes.next_multiple_of(16);
        let has_enough_items = count as u64 * tuning::ITEMS_PER_COPIED_NUMBER <= launch.domain.count / blocks;
        if count != 0 && end <= room && has_enough_items {
            copies.push(BlockCopy { view, words: [used as u64, count as u64] });
            used = end;
        }
    }
    (copies, used)
}
