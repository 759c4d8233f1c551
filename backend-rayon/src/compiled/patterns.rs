//! A compiled kernel, as the code that each pattern shares out.

use std::alloc::Layout;
use std::ops::Range;

use einkorn_core::backend::order::LANES;
use einkorn_core::backend::{Band, BandTiles, Domain, ForCode, Grouping, JoinOrder, ReduceCode, ScanCode, ScatterCopy};

use super::call::{self, Compiled, Work};
use super::library::Entry;
use crate::states::States;

impl Compiled<'_, '_> {
    pub(super) fn state(&self) -> Layout {
        Layout::from_size_align(self.library.state_bytes, align_of::<u64>()).expect("a state fits on a stack")
    }

    /// # Safety
    ///
    /// The requirements of the method that `entry` stands for hold.
    unsafe fn whole(&self, entry: Entry, work: Work) {
        // SAFETY: the caller's promise.
        unsafe { self.call(entry, &self.launch.domain, work, &[]) };
    }

    /// Calls `run` on parts of `items` that start at multiples of `grain`, with gangs or without.
    fn in_best_way(&self, items: Range<u64>, grain: u64, mut run: impl FnMut(Work)) {
        let mut run = |items: Range<u64>, uses_lanes: bool| {
            run(Work { start: items.start, end: items.end, uses_lanes: uses_lanes.into(), ..Work::NONE });
        };
        if self.source.lanes_may_lose { self.library.trial.run(items, grain, &mut run) } else { run(items, true) }
    }
}

// SAFETY of each block: the method's caller makes the promise that its entry point needs.
#[allow(clippy::undocumented_unsafe_blocks)]
impl ForCode for Compiled<'_, '_> {
    unsafe fn run(&self, part: &Domain, items: Range<u64>, copies: &[ScatterCopy]) {
        self.in_best_way(items, self.source.grouping.gang_len, |work| unsafe {
            self.call(Entry::Run, part, work, copies)
        });
    }

    fn grouping(&self) -> Grouping {
        self.source.grouping
    }
}

#[allow(clippy::undocumented_unsafe_blocks)]
impl ReduceCode for Compiled<'_, '_> {
    fn state_layout(&self) -> Layout {
        self.state()
    }

    unsafe fn fold_tiles(&self, items: Range<u64>, tile_len: u64, states: *mut u8) {
        let first = items.start;
        self.in_best_way(items, tile_len, |work| {
            let states = states.wrapping_add(((work.start - first) / tile_len) as usize * self.library.state_bytes);
            unsafe { self.whole(Entry::FoldTiles, Work { tile_len, states, ..work }) };
        });
    }

    fn takes_bands(&self) -> bool {
        self.library.function(Entry::FoldBand).is_some()
    }

    unsafe fn fold_band(&self, band: &Band, states: *mut u8) {
        let (tiles, width) = (BandTiles::new(&self.launch.domain, band), band.slabs.end - band.slabs.start);
        let lanes = States::new(self.state(), LANES as u64 * width);
        let described = call::Band {
            slab: band.slabs.start,
            width,
            slab_len: tiles.slab_len,
            most_tiles: tiles.most_tiles as u64,
            starts: tiles.starts.as_ptr(),
            lens: tiles.lens.as_ptr(),
            by_start: tiles.by_start.as_ptr(),
            shared_start: tiles.shared.start,
            shared_end: tiles.shared.end,
            lanes: lanes.at(0),
        };
        unsafe {
            self.whole(Entry::FoldBand, Work { tile_len: band.tile_len, states, band: &described, ..Work::NONE })
        };
    }

    unsafe fn join(&self, states: *mut u8, count: usize, order: JoinOrder) {
        let entry = match order {
            JoinOrder::Lanes => Entry::JoinLanes,
            JoinOrder::Pairwise => Entry::JoinPairwise,
        };
        unsafe { self.whole(entry, Work { end: count as u64, states, ..Work::NONE }) };
    }

    unsafe fn finish(&self, total: *const u8) {
        unsafe { self.whole(Entry::Finish, Work { states: total.cast_mut(), ..Work::NONE }) };
    }
}

/// The third pass folds each run again, so nothing is kept for the runs.
#[allow(clippy::undocumented_unsafe_blocks)]
impl ScanCode for Compiled<'_, '_> {
    fn state_layout(&self) -> Layout {
        self.state()
    }

    unsafe fn upsweep(&self, items: Range<u64>, _runs: *mut u8, tiles: *mut u8) {
        unsafe { self.whole(Entry::Upsweep, Work { start: items.start, end: items.end, states: tiles, ..Work::NONE }) };
    }

    unsafe fn scan_totals(&self, tiles: *mut u8, count: usize, carry_in: Option<*const u8>, carry_out: *mut u8) {
        let work =
            Work { end: count as u64, states: tiles, carry_in: carry_in.unwrap_or_default(), carry_out, ..Work::NONE };
        unsafe { self.whole(Entry::ScanTotals, work) };
    }

    unsafe fn downsweep(&self, items: Range<u64>, _runs: *const u8, tiles: *const u8, ahead: u64) {
        unsafe {
            self.whole(
                Entry::Downsweep,
                Work { start: items.start, end: items.end, states: tiles.cast_mut(), ahead, ..Work::NONE },
            )
        };
    }
}
