//! `parallel_scan`.

use std::alloc;
use std::ops::Range;

use einkorn_frontend::{ParallelPattern, Type};

use super::joins;
use super::native::{Native, run_with};
use super::with_result::WithResult;
use crate::policy::{Index, run_at, run_with_argument};
use crate::reducer::folding;
use crate::space::order::{LANES, RUNS};
use crate::space::{Domain, NativeCode, NativeScan, ScanCode};
use crate::{Body, Element, Kernel, Policy, ReadOnly, Reducer, Result, Space, ViewRef, kernel};

/// What a scan's second kernel is given for an index.
///
/// Each `exclusive` is the `inclusive` of the index before, and the last `inclusive` is the scan's total. A [`Sum`] of
/// non-negative floats never falls, and an item of zero has `inclusive == exclusive`. So the sums can be searched as a
/// cumulative distribution.
///
/// [`Sum`]: crate::Sum
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::macros::Value)]
pub struct Prefix<T> {
    /// The reduction of the items before this one.
    pub exclusive: T,
    /// The reduction of the items up to and including this one. With floats, it equals `exclusive` joined with this
    /// item only up to rounding.
    pub inclusive: T,
}

impl Space {
    /// Gives `emit` each index of `policy` with the reduction of the `item`s before it, and returns
    /// the reduction of all. This waits for that total.
    ///
    /// `item` may run more than once for an index, so it cannot write. `emit` runs once. The operands
    /// stay in order, so the reducer need not be commutative, and the bits are the same on every space.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let count = View::from_slice(&space, "count", [3], &[2u32, 0, 5])?;
    /// let mut offset = View::<u32, 1>::zeros(&space, "offset", [3])?;
    /// let total = space.parallel_scan("offsets", 0..3, Sum,
    ///     kernel!(|i| count[i]),
    ///     kernel!(|i, prefix| offset[i] = prefix.exclusive))?;
    /// assert_eq!((offset.to_vec()?, total), (vec![0, 2, 2], 7));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parallel_reduce`](Self::parallel_reduce), and if the reducer's values are over 8 KiB.
    pub fn parallel_scan<I: Index, T, R: Reducer<T>, A: Body + ReadOnly, B: Body>(
        &self,
        label: &str,
        policy: impl Policy<Index = I>,
        reducer: R,
        item: Kernel<I, T, A>,
        emit: Emit<I, R::Output, B>,
    ) -> Result<R::Output> {
        let pattern = ParallelPattern::Scan { folding: folding::<R, T>(), in_place: false };
        let captures = (policy.numbered(item), reducer, policy.numbered_with(emit));
        self.scan(label, policy, &captures, pattern)
    }

    /// In a scan that is `in_place`, `emit` writes each element that `item` reads, at its own index.
    #[inline(never)]
    fn scan<I: Index, T, R: Reducer<T>, A: Body, B: Body>(
        &self,
        label: &str,
        policy: impl Policy<Index = I>,
        captures: &Captures<I, T, R, A, B>,
        pattern: ParallelPattern,
    ) -> Result<R::Output> {
        let launch = self.prepare(label, policy, captures, pattern)?;
        if launch.domain.count == 0 {
            self.fence()?;
            return launch.check_poison().map(|()| captures.1.finish(captures.1.identity()));
        }
        let scan = WithResult::new(Native::new(&launch, captures));
        // SAFETY: the kernels hold the borrows, and `prepare` has checked where their views are.
        unsafe { self.dispatch(&launch, NativeCode::Scan(&scan))? };
        Ok(scan.into_result().expect("a scan that succeeds has a total"))
    }
}

/// Which field of [`Prefix`] a scan in place stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanKind {
    Exclusive,
    Inclusive,
}

impl<T: Element> ViewRef<T, 1> {
    /// Replaces each element by its prefix, and gives the total.
    #[doc(hidden)]
    pub fn scan_in_place<R: Reducer<T, Output = T>>(&mut self, label: &str, reducer: R, kind: ScanKind) -> Result<T> {
        let inclusive = kind == ScanKind::Inclusive;
        let (space, header) = (self.space().clone(), self.raw);
        let (source, indices) = (header.as_view::<T>(), 0..self.len());
        // The plain loads from `source` meet invariant 5 of the views: an item reads only its own element, which is
        // written by the thread that reads it last.
        let item = kernel!(|i: usize| source[i]);
        let emit = kernel!(|i: usize, prefix: Prefix<T>| {
            self[i] = if inclusive { prefix.inclusive } else { prefix.exclusive };
        });
        let pattern = ParallelPattern::Scan { folding: folding::<R, T>(), in_place: true };
        space.scan(label, indices, &(item, reducer, emit), pattern)
    }
}

type Emit<I, Output, B> = Kernel<(I, Prefix<Output>), (), B>;
type Captures<I, T, R, A, B> = (Kernel<I, T, A>, R, Emit<I, <R as Reducer<T>>::Output, B>);

impl<I, T, R, A, B, O> ScanCode for WithResult<'_, (Kernel<I, T, A>, R, Emit<I, O, B>), O>
where
    I: Index,
    R: Reducer<T, Output = O>,
    A: Body,
    B: Body,
    O: crate::Value,
{
    fn state_layout(&self) -> alloc::Layout {
        alloc::Layout::new::<R::State>()
    }

    unsafe fn upsweep(&self, items: Range<u64>, runs: *mut u8, tiles: *mut u8) {
        let ((item, reducer, _), domain) = (self.native.captures, &self.native.domain);
        // SAFETY: the caller's promise.
        unsafe {
            run_with(
                &(item, reducer),
                #[inline(always)]
                |&(item, reducer)| Upsweep { domain, items, runs, tiles }.run(item, reducer),
            );
        }
    }

    unsafe fn scan_totals(&self, tiles: *mut u8, count: usize, carry_in: Option<*const u8>, carry_out: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            run_with(&self.native.captures.1, |reducer| {
                ScanTotals { tiles, count, carry_in, carry_out }.run::<T, R>(reducer)
            })
        };
    }

    unsafe fn downsweep(&self, items: Range<u64>, runs: *const u8, tiles: *const u8, _ahead: u64) {
        let (domain, result) = (&self.native.domain, self.result().cast());
        // SAFETY: the caller's promise. Only the thread with the last item sets the result.
        unsafe {
            run_with(
                self.native.captures,
                #[inline(always)]
                |captures| Downsweep { domain, items, runs, tiles, result }.run(captures),
            );
        }
    }
}

impl<I, T, R, A, B, O> NativeScan for WithResult<'_, (Kernel<I, T, A>, R, Emit<I, O, B>), O>
where
    I: Index,
    R: Reducer<T, Output = O>,
    A: Body,
    B: Body,
    O: crate::Value,
{
    fn run_len(&self) -> u64 {
        joins::run_len::<R::State>() as u64
    }

    unsafe fn deliver(&self, words: &[u64]) {
        // SAFETY: the caller's promise.
        unsafe { WithResult::deliver(self, words) };
    }

    unsafe fn outcome(&self) -> Option<Type> {
        // SAFETY: the caller's promise.
        unsafe { WithResult::outcome(self) }
    }
}

/// Visits the indices of the run of at most `run_len` items that starts at item `start`.
#[inline(always)]
fn each_index<I: Index>(domain: &Domain, start: u64, run_len: usize, mut visit: impl FnMut(I)) {
    let first = I::cast_u64(domain.first[0].wrapping_add(start));
    for offset in 0..(domain.count - start).min(run_len as u64) as usize {
        // SAFETY: the sum is an index of the domain.
        visit(unsafe { first.stepped(offset) });
    }
}

/// Leaves in `runs` each run's carry within its row. That is the identity for a row's first run, whose place holds the
/// row's carry within its tile instead.
struct Upsweep<'a> {
    domain: &'a Domain,
    items: Range<u64>,
    runs: *mut u8,
    tiles: *mut u8,
}

impl Upsweep<'_> {
    /// # Safety
    ///
    /// The requirements of `NativeScan::upsweep` hold.
    #[inline(always)]
    unsafe fn run<I: Index, T, R: Reducer<T>>(self, item: &Kernel<I, T, impl Body>, reducer: &R) {
        let run_len = joins::run_len::<R::State>();
        let (runs, tiles) = (self.runs.cast::<R::State>(), self.tiles.cast::<[R::State; 2]>());
        for (number, tile) in self.items.clone().step_by(RUNS * run_len).enumerate() {
            let mut total = reducer.identity();
            if const { R::IS_EXACT } {
                // Nothing comes after the last tile, so its total is not needed.
                if self.domain.count - tile > (RUNS * run_len) as u64 {
                    each_index(
                        self.domain,
                        tile,
                        RUNS * run_len,
                        #[inline(always)]
                        |index| total = reducer.join(total, reducer.lift(run_at(index, item))),
                    );
                }
            } else {
                let count = (self.items.end - tile).div_ceil(run_len as u64).min(RUNS as u64) as usize;
                for row in (0..count).step_by(LANES) {
                    let mut in_row = reducer.identity();
                    for run in row..count.min(row + LANES) {
                        // SAFETY: the caller gave room for the runs of each tile.
                        unsafe { runs.add(number * RUNS + run).write(if run == row { total } else { in_row }) };
                        let mut in_run = reducer.identity();
                        each_index(
                            self.domain,
                            tile + (run * run_len) as u64,
                            run_len,
                            #[inline(always)]
                            |index| in_run = reducer.join(in_run, reducer.lift(run_at(index, item))),
                        );
                        in_row = reducer.join(in_row, in_run);
                    }
                    total = reducer.join(total, in_row);
                }
            }
            // SAFETY: the caller gave room for each tile's states.
            unsafe { tiles.add(number).cast::<R::State>().write(total) };
        }
    }
}

struct ScanTotals {
    tiles: *mut u8,
    count: usize,
    carry_in: Option<*const u8>,
    carry_out: *mut u8,
}

impl ScanTotals {
    /// # Safety
    ///
    /// The requirements of `NativeScan::scan_totals` hold.
    #[inline(always)]
    unsafe fn run<T, R: Reducer<T>>(self, reducer: &R) {
        let tiles = self.tiles.cast::<[R::State; 2]>();
        // SAFETY: the caller's promise. The first pass wrote the first state of each tile.
        unsafe {
            let mut before_group = match self.carry_in {
                Some(carry) => carry.cast::<R::State>().read(),
                None => reducer.identity(),
            };
            for group in (0..self.count).step_by(LANES) {
                let mut in_group = reducer.identity();
                for tile in group..self.count.min(group + LANES) {
                    let total = tiles.add(tile).cast::<R::State>().read();
                    tiles.add(tile).write([before_group, in_group]);
                    in_group = reducer.join(in_group, total);
                }
                before_group = reducer.join(before_group, in_group);
            }
            self.carry_out.cast::<R::State>().write(before_group);
        }
    }
}

struct Downsweep<'a> {
    domain: &'a Domain,
    items: Range<u64>,
    runs: *const u8,
    tiles: *const u8,
    result: *mut u8,
}

impl Downsweep<'_> {
    /// # Safety
    ///
    /// The requirements of `NativeScan::downsweep` hold, and `result` is the place of the scan's result.
    #[inline(always)]
    unsafe fn run<I: Index, T, R: Reducer<T>>(self, (item, reducer, emit): &Captures<I, T, R, impl Body, impl Body>) {
        // An exact reducer takes each tile as one run, and joins its carries once, at the start.
        let runs_in_tile = if R::IS_EXACT { 1 } else { RUNS };
        let run_len = joins::run_len::<R::State>() * RUNS / runs_in_tile;
        let mut state = reducer.identity();
        let (runs, tiles) = (self.runs.cast::<R::State>(), self.tiles.cast::<[R::State; 2]>());
        for (run, start) in self.items.clone().step_by(run_len).enumerate() {
            // SAFETY: the caller gave the states of these tiles.
            let [before_group, in_group] = unsafe { tiles.add(run / runs_in_tile).read() };
            let (mut in_tile, mut in_row, mut in_run) = (reducer.identity(), reducer.identity(), reducer.identity());
            if const { R::IS_EXACT } {
                in_run = reducer.join(before_group, in_group);
            } else {
                // SAFETY: the caller gave the states of these runs, and the first of them starts a row.
                unsafe {
                    in_tile = runs.add(run - run % LANES).read();
                    if !run.is_multiple_of(LANES) {
                        in_row = runs.add(run).read();
                    }
                }
            }
            let carries = [&before_group, &in_group, &in_tile, &in_row];
            state = with_carries(reducer, carries, in_run);
            each_index(
                self.domain,
                start,
                run_len,
                #[inline(always)]
                |index| {
                    let exclusive = reducer.finish(state);
                    in_run = reducer.join(in_run, reducer.lift(run_at(index, item)));
                    state = with_carries(reducer, carries, in_run);
                    run_with_argument(index, emit, (index, Prefix { exclusive, inclusive: reducer.finish(state) }));
                },
            );
        }
        if self.items.end == self.domain.count {
            // SAFETY: `downsweep` passed the place of the result.
            unsafe { self.result.cast::<Option<R::Output>>().write(Some(reducer.finish(state))) };
        }
    }
}

/// A prefix, from a run's carries, outermost first, and the fold within the run. An exact reducer's fold has the
/// carries in it already.
#[inline(always)]
fn with_carries<T, R: Reducer<T>>(reducer: &R, [g, t, w, r]: [&R::State; 4], in_run: R::State) -> R::State {
    if const { R::IS_EXACT } {
        return in_run;
    }
    reducer.join(*g, reducer.join(*t, reducer.join(*w, reducer.join(*r, in_run))))
}
