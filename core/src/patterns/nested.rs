//! The loops nested in a team. In native code one thread runs them, in the team's order of joins.

use std::hint;
use std::ops::Range;

use einkorn_frontend::Intrinsic;
use einkorn_ir::Level;

use super::joins;
use crate::capture::NO_THREAD;
use crate::policy::{NestedPolicy, Point, Run, runs};
use crate::reducer::folding;
use crate::space::Domain;
use crate::{Layout, Prefix, Reducer, TeamHandle, exact, fault, function};

const TILE_ROW: usize = 32;

#[function]
impl TeamHandle {
    /// Runs `body` once for each index. The body may write views and scratch, and no variable outside it.
    #[intrinsic(Intrinsic::NestedFor(P::LEVEL))]
    pub fn parallel_for<P: NestedPolicy>(&self, policy: P, mut body: impl FnMut(P::Index)) {
        self.nested_for::<P>(
            &nested_domain(policy, site),
            #[inline(always)]
            |point| body(policy.index(point)),
        );
    }

    /// Runs `body` once for each index, and gives what `reducer` makes of the results.
    #[intrinsic(Intrinsic::NestedReduce(P::LEVEL, folding::<R, T>()))]
    pub fn parallel_reduce<P: NestedPolicy, T, R: Reducer<T>>(
        &self,
        policy: P,
        reducer: R,
        mut body: impl FnMut(P::Index) -> T,
    ) -> R::Output {
        self.nested_reduce::<P, T, R>(
            &nested_domain(policy, site),
            reducer,
            #[inline(always)]
            |point| body(policy.index(point)),
        )
    }

    /// Gives `emit` each index with the reduction of the `item`s before it, and returns the reduction of all.
    #[intrinsic(Intrinsic::NestedReduce(P::LEVEL, folding::<R, T>()))]
    pub fn parallel_scan<P: NestedPolicy, T, R: Reducer<T>>(
        &self,
        policy: P,
        reducer: R,
        item: impl Fn(P::Index) -> T,
        mut emit: impl FnMut(P::Index, Prefix<R::Output>),
    ) -> R::Output {
        self.nested_scan::<P, T, R>(
            &nested_domain(policy, site),
            reducer,
            #[inline(always)]
            |point| item(policy.index(point)),
            #[inline(always)]
            |point, prefix| emit(policy.index(point), prefix),
        )
    }
}

#[inline(always)]
fn nested_domain(policy: impl NestedPolicy, site: fault::Site) -> Domain {
    policy.domain().unwrap_or_else(|| fault::raise(site.location, fault::TOO_MANY_ITEMS))
}

impl TeamHandle {
    /// How many lanes share a loop at `level`, or `None` if the level is in use.
    #[inline(always)]
    fn lanes(&self, level: Level) -> Option<usize> {
        match level {
            _ if self.in_vector_item.get() => None,
            Level::Vector => Some(self.shape.vector_length),
            _ if self.thread.get() != NO_THREAD => None,
            Level::Thread => Some(self.shape.team_size),
            Level::TeamVector => Some(self.shape.threads()),
        }
    }

    /// Runs `work` with `level` in use. `work` calls `NestedLoop::start_item` before each item.
    #[inline(always)]
    fn at_level<R>(&self, level: Level, work: impl FnOnce(NestedLoop<'_>) -> R) -> R {
        let lanes = self.lanes(level);
        let (thread, in_vector_item) = (self.thread.get(), self.in_vector_item.get());
        self.in_vector_item.set(in_vector_item || (lanes.is_some() && level != Level::Thread));
        let takes_threads = lanes.is_some() && level == Level::Thread;
        let depth = (self.has_scratch && lanes.is_some()).then_some(1 + usize::from(thread != NO_THREAD));
        depth.into_iter().for_each(exact::open_loop);
        let result = work(NestedLoop { team: self, lanes: lanes.unwrap_or(1), takes_threads });
        depth.into_iter().for_each(exact::close_loop);
        self.thread.set(thread);
        self.in_vector_item.set(in_vector_item);
        result
    }

    #[inline(always)]
    pub(crate) fn nested_for<P: NestedPolicy>(&self, domain: &Domain, mut body: impl FnMut(P::Index)) {
        self.at_level(
            P::LEVEL,
            #[inline(always)]
            |nested| {
                nested.for_each(
                    domain,
                    0..domain.count,
                    #[inline(always)]
                    |_, index| body(index),
                )
            },
        );
    }

    #[inline(always)]
    pub(crate) fn nested_reduce<P: NestedPolicy, T, R: Reducer<T>>(
        &self,
        domain: &Domain,
        reducer: R,
        body: impl FnMut(P::Index) -> T,
    ) -> R::Output {
        reducer.finish(self.at_level(
            P::LEVEL,
            #[inline(always)]
            |nested| nested.fold(domain, reducer, body),
        ))
    }

    #[inline(always)]
    pub(crate) fn nested_scan<P: NestedPolicy, T, R: Reducer<T>>(
        &self,
        domain: &Domain,
        reducer: R,
        item: impl Fn(P::Index) -> T,
        mut emit: impl FnMut(P::Index, Prefix<R::Output>),
    ) -> R::Output {
        let mut state = reducer.identity();
        self.at_level(
            P::LEVEL,
            #[inline(always)]
            |nested| {
                let lanes = nested.used_lanes(domain);
                joins::with_lanes(
                    lanes,
                    state,
                    #[inline(always)]
                    |scanned| {
                        for start in (0..domain.count).step_by(lanes) {
                            let len = (domain.count - start).min(lanes as u64) as usize;
                            let round = start..start + len as u64;
                            nested.for_each(
                                domain,
                                round.clone(),
                                #[inline(always)]
                                |lane, index| scanned[lane] = reducer.lift(item(index)),
                            );
                            joins::sklansky_scan(&reducer, &mut scanned[..len]);
                            let carry = state;
                            nested.for_each(
                                domain,
                                round,
                                #[inline(always)]
                                |lane, index| {
                                    let exclusive = reducer.finish(state);
                                    state = reducer.join(carry, scanned[lane]);
                                    emit(index, Prefix { exclusive, inclusive: reducer.finish(state) });
                                },
                            );
                        }
                    },
                );
            },
        );
        reducer.finish(state)
    }
}

/// A nested loop that is running, and how its items are shared out.
#[derive(Clone, Copy)]
struct NestedLoop<'a> {
    team: &'a TeamHandle,
    lanes: usize,
    takes_threads: bool,
}

impl NestedLoop<'_> {
    /// The number of lanes that get an item, or 1 if none does.
    #[inline(always)]
    fn used_lanes(self, domain: &Domain) -> usize {
        domain.count.clamp(1, self.lanes as u64) as usize
    }

    /// The index of the item at `offset` in `run`, which belongs to `lane`. Callers keep within the run.
    #[inline(always)]
    fn start_item<I: Point>(self, run: &Run, offset: usize, lane: usize) -> I {
        debug_assert!(offset < run.len);
        if self.takes_threads {
            // The mask shows the optimiser that the value is not `NO_THREAD`. An assumption would keep an unused `lane`
            // alive.
            self.team.thread.set(lane & (NO_THREAD >> 1));
        }
        // SAFETY: the offset is within the run, and a nested loop's point is no team.
        unsafe { I::at(run, offset, self.team) }
    }

    /// Visits `items`, which start at a first lane, in order, each with its lane.
    #[inline(always)]
    fn for_each<I: Point>(self, domain: &Domain, items: Range<u64>, mut visit: impl FnMut(usize, I)) {
        let mut lane = 0;
        runs::<I>(
            domain,
            Layout::Right,
            items,
            #[inline(always)]
            |run| {
                // Loops over tiles of scratch take their index apart, as `e / 32` and `e % 32`. In blocks, the
                // optimiser sees the rows, and steps through them. It must be told the bound on `step`: one that
                // it can work out for itself is forgotten before it gets to the division.
                let block = if self.team.has_scratch { TILE_ROW } else { Run::LONGEST as usize };
                let longest = if self.team.has_scratch { hint::black_box(block) } else { block };
                for number in 0..run.len.div_ceil(block) {
                    for step in 0..longest.min(run.len - number * block) {
                        // SAFETY: `longest` is `block`.
                        unsafe { hint::assert_unchecked(step < block) };
                        visit(lane, self.start_item(run, number * block + step, lane));
                        lane = if lane + 1 == self.lanes { 0 } else { lane + 1 };
                    }
                }
            },
        );
    }

    /// Folds a row of lanes at a time.
    #[inline(always)]
    fn fold<I: Point, T, R: Reducer<T>>(self, domain: &Domain, reducer: R, mut body: impl FnMut(I) -> T) -> R::State {
        joins::with_lanes(
            self.used_lanes(domain),
            reducer.identity(),
            #[inline(always)]
            |lanes| {
                let mut first = 0;
                runs::<I>(
                    domain,
                    Layout::Right,
                    0..domain.count,
                    #[inline(always)]
                    |run| {
                        let mut done = 0;
                        while done < run.len {
                            let len = (lanes.len() - first).min(run.len - done);
                            for (step, state) in lanes[first..first + len].iter_mut().enumerate() {
                                let item = reducer.lift(body(self.start_item(run, done + step, first + step)));
                                *state = reducer.join(*state, item);
                            }
                            done += len;
                            first = if first + len == lanes.len() { 0 } else { first + len };
                        }
                    },
                );
                joins::join_lanes(&reducer, lanes)
            },
        )
    }
}
