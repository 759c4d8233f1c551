//! The native code that folds one tile of a reduction.

use std::ops::Range;

use super::joins;
use crate::policy::{Point, Run, repeat, run_at, runs};
use crate::space::Domain;
use crate::space::order::LANES;
use crate::{Body, Kernel, Layout, Reducer, TeamHandle};

/// The lanes of a state with more bytes than this are on the heap.
const LARGEST_ON_STACK: usize = 256;

/// One tile of a reduction. `items` is in `domain`, and is not empty.
pub(super) struct Tile<'a, P, T, B, R> {
    pub(super) kernel: &'a Kernel<P, T, B>,
    pub(super) reducer: &'a R,
    pub(super) team: &'a TeamHandle,
    pub(super) domain: &'a Domain,
    pub(super) items: Range<u64>,
}

impl<P: Point, T, B: Body, R: Reducer<T>> Tile<'_, P, T, B, R> {
    /// What the kernel returns for the item at `offset`, which is within `run`.
    #[inline(always)]
    fn unlifted(&self, run: &Run, offset: usize) -> T {
        // SAFETY: the offset is within the run, and the kernel cannot keep its argument.
        run_at(unsafe { P::at(run, offset, self.team) }, self.kernel)
    }

    #[inline(always)]
    fn item(&self, run: &Run, offset: usize) -> R::State {
        self.reducer.lift(self.unlifted(run, offset))
    }

    #[inline(always)]
    pub(super) fn fold(&self) -> R::State {
        let identity = self.reducer.identity();
        if const { size_of::<R::State>() > LARGEST_ON_STACK } {
            self.fold_in(&mut vec![identity; LANES].into_boxed_slice())
        } else {
            self.fold_in(&mut [identity; LANES])
        }
    }

    #[inline(always)]
    fn fold_in(&self, lanes: &mut [R::State]) -> R::State {
        let mut lane = 0;
        runs::<P>(
            self.domain,
            Layout::Right,
            self.items.clone(),
            #[inline(always)]
            |run| {
                let mut done = 0;
                repeat(
                    #[inline(always)]
                    || {
                        let count = (LANES - lane).min(run.len - done);
                        for (step, state) in lanes[lane..lane + count].iter_mut().enumerate() {
                            *state = self.reducer.join(*state, self.item(run, done + step));
                        }
                        (done, lane) = (done + count, (lane + count) % LANES);
                        done < run.len
                    },
                );
            },
        );
        joins::join_lanes(self.reducer, &mut lanes[..(self.items.end - self.items.start).min(LANES as u64) as usize])
    }

    /// Folds the tile for a reducer that picks one item. Such a reducer picks the same item in any order, so the fold
    /// can start from the `best` item of the launch so far, which few items beat.
    #[inline(always)]
    pub(super) fn select(&self, mut best: R::State) -> R::State {
        runs::<P>(
            self.domain,
            Layout::Right,
            self.items.clone(),
            #[inline(always)]
            |run| {
                let mut offsets = 0..run.len;
                'contenders: loop {
                    let contender = loop {
                        let Some(offset) = offsets.next() else { break 'contenders };
                        let item = self.unlifted(run, offset);
                        if !self.reducer.beats(best, &item) {
                            std::hint::cold_path();
                            break item;
                        }
                    };
                    best = self.reducer.join(best, self.reducer.lift(contender));
                }
            },
        );
        best
    }
}
