//! `parallel_reduce`.

use std::alloc;
use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Range;

use einkorn_frontend::{ParallelPattern, Type};

use super::exact_reduce::Alone;
use super::native::{Native, run_with};
use super::tile::Tile;
use super::with_result::WithResult;
use super::{band, joins};
use crate::capture::Capture;
use crate::policy::{Point, repeat};
use crate::reducer::folding;
use crate::space::{Band, CaptureStore, JoinOrder, NativeCode, NativeReduce, ReduceCode, recording};
use crate::{Body, Deferred, Kernel, Policy, Reducer, Result, Space};

impl Space {
    /// Runs `kernel` once for each index of `policy`, and gives what `reducer` makes of the values
    /// that it returns. Over a `Team`, each team returns one. This waits for the result.
    ///
    /// The order of the joins depends on the number of indices alone, so the result has the same
    /// bits on every space.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let x = View::from_slice(&space, "x", [3], &[1.0f64, -4.0, 2.0])?;
    /// let (total, peak) = space.parallel_reduce("stats", 0..3, (Sum, Max), kernel!(|i| (x[i], x[i].abs())))?;
    /// assert_eq!((total, peak), (-1.0, 4.0));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parallel_for`](Self::parallel_for), and if an earlier launch has faulted.
    pub fn parallel_reduce<P: Policy, T, R: Reducer<T>, B: Body>(
        &self,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, B>,
    ) -> Result<R::Output> {
        if const { R::Estimator::DOUBTFUL_PARTS == 0 } {
            let kernel = policy.numbered(kernel);
            self.reduce_once(label, policy, reducer, kernel)
        } else {
            self.parallel_reduce_among(&Alone, label, policy, (reducer, reducer.estimator()), kernel)
        }
    }

    /// A reduction for the host, in one launch.
    pub(super) fn reduce_once<P: Policy, T, R: Reducer<T>, B: Body>(
        &self,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, B>,
    ) -> Result<R::Output> {
        let result = self.reduce(label, policy, &(kernel, reducer, ()))?;
        Ok(result.expect("a reduction for the host that succeeds has a result"))
    }

    /// Reduces as [`parallel_reduce`](Self::parallel_reduce) does, and passes the result to the kernel `then`, which
    /// runs once, in this space. Later kernels can use the result with no trip to the host, and this call does not
    /// wait. With an [`ExactSum`](crate::ExactSum) it does wait, unless it is recorded.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::cpu();
    /// let mut x = View::from_slice(&space, "x", [2], &[3.0f64, 4.0])?;
    /// let mut norm = View::<f64, 0>::zeros(&space, "norm", [])?;
    /// space.parallel_reduce_then("norm", 0..2, Sum, kernel!(|i| x[i] * x[i]), kernel!(|sum| norm[[]] = sum.sqrt()))?;
    /// space.parallel_for("scale", 0..2, kernel!(|i| x[i] /= norm[[]]))?;
    /// assert_eq!(x.to_vec()?, [0.6, 0.8]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`parallel_for`](Self::parallel_for).
    pub fn parallel_reduce_then<P: Policy, T, R: Reducer<T>, B: Body, Then: Body>(
        &self,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, B>,
        then: Kernel<R::Output, (), Then>,
    ) -> Result<()> {
        if const { R::Estimator::DOUBTFUL_PARTS != 0 } && !recording::is_on() {
            return self.reduce_exactly_then(label, policy, reducer, kernel, then);
        }
        let kernel = policy.numbered(kernel);
        self.reduce(label, policy, &(kernel, reducer, then)).map(drop)
    }

    /// Ends a [recording with a result](Self::record_with_result) in a reduction. Each replay gives what
    /// [`parallel_reduce`](Self::parallel_reduce) would.
    ///
    /// # Errors
    ///
    /// As for [`parallel_for`](Self::parallel_for), and if this thread is making no such recording.
    pub fn parallel_reduce_deferred<P: Policy, T, R: Reducer<T>, B: Body>(
        &self,
        label: &str,
        policy: P,
        reducer: R,
        kernel: Kernel<P::Index, T, B>,
    ) -> Result<Deferred<R::Output>> {
        let kernel = policy.numbered(kernel);
        let launch = || self.reduce(label, policy, &(kernel, reducer, ())).map(drop);
        crate::recording::defer(label, TypeId::of::<R::Output>(), launch).map(|()| Deferred(PhantomData))
    }

    #[inline(never)]
    fn reduce<P: Policy, T, R: Reducer<T>, B: Body, S: Sink<R::Output>>(
        &self,
        label: &str,
        policy: P,
        captures: &Captures<P::Index, T, B, R, S>,
    ) -> Result<Option<R::Output>> {
        let launch = self.prepare(label, policy, captures, ParallelPattern::Reduce(folding::<R, T>()))?;
        let mut reduction = WithResult::new(Native::new(&launch, captures));
        // Only bands walk the domain in reverse, so the launch's own domain stays as it is.
        reduction.native.domain.reversed = launch.first_index_is_fastest();
        // SAFETY: the kernels hold the borrows, and `prepare` has checked where their views are.
        unsafe { self.dispatch(&launch, NativeCode::Reduce(&reduction))? };
        Ok(reduction.into_result())
    }
}

type Captures<P, T, B, R, S> = (Kernel<P, T, B>, R, S);

/// The most bytes in a state for which a band's lanes stay in the cache.
const SMALL_STATE: usize = 32;

const fn has_bands<P: Point, State>() -> bool {
    P::RANK > 1 && size_of::<State>() <= SMALL_STATE
}

/// Where a result goes: to a kernel, or for `()` back to the host.
trait Sink<T>: Capture {
    fn take(&self, result: T) -> Option<T>;
}

impl<T> Sink<T> for () {
    fn take(&self, result: T) -> Option<T> {
        Some(result)
    }
}

impl<T, B: Body> Sink<T> for Kernel<T, (), B> {
    fn take(&self, result: T) -> Option<T> {
        self.call(result);
        None
    }
}

impl<P: Point, T, B: Body, R: Reducer<T>, S: Sink<R::Output>> ReduceCode
    for WithResult<'_, Captures<P, T, B, R, S>, R::Output>
{
    fn state_layout(&self) -> alloc::Layout {
        alloc::Layout::new::<R::State>()
    }

    unsafe fn fold_tiles(&self, items: Range<u64>, tile_len: u64, states: *mut u8) {
        if items.is_empty() {
            return;
        }
        let (domain, states) = (&self.native.domain, states.cast::<R::State>());
        // SAFETY: the caller's promise, which gives room for a state for each tile.
        unsafe {
            self.native.run::<P>(
                &[],
                #[inline(always)]
                |(kernel, reducer, _), team| {
                    let (mut start, mut state, mut total) = (items.start, states, reducer.identity());
                    repeat(
                        #[inline(always)]
                        || {
                            let end = start + tile_len.min(items.end - start);
                            let tile = Tile { kernel, reducer, team, domain, items: start..end };
                            total = if const { R::SELECTS } { tile.select(total) } else { tile.fold() };
                            state.write(total);
                            (start, state) = (end, state.add(1));
                            start < items.end
                        },
                    );
                },
            );
        }
    }

    fn takes_bands(&self) -> bool {
        has_bands::<P, R::State>() && self.native.domain.reversed
    }

    unsafe fn fold_band(&self, band: &Band, states: *mut u8) {
        if const { has_bands::<P, R::State>() } {
            // SAFETY: the caller's promise.
            unsafe {
                self.native.run::<P>(
                    &[],
                    #[inline(always)]
                    |(kernel, reducer, _), team| {
                        band::fold(kernel, reducer, team, &self.native.domain, band, states.cast())
                    },
                );
            }
        }
    }

    unsafe fn join(&self, states: *mut u8, count: usize, order: JoinOrder) {
        // SAFETY: the caller's promise.
        unsafe {
            join_states::<T, R>(&self.native.captures.1, std::slice::from_raw_parts_mut(states.cast(), count), order)
        };
    }

    unsafe fn finish(&self, total: *const u8) {
        let (_, reducer, sink) = self.native.captures;
        // SAFETY: the caller's promise. This is the one call that ends the launch.
        unsafe {
            run_with(&(reducer, sink), |(reducer, sink)| {
                let total = total.cast::<R::State>().as_ref().copied().unwrap_or_else(|| reducer.identity());
                self.result().write(sink.take(reducer.finish(total)));
            });
        }
    }
}

impl<P: Point, T, B: Body, R: Reducer<T>, S: Sink<R::Output>> NativeReduce
    for WithResult<'_, Captures<P, T, B, R, S>, R::Output>
{
    unsafe fn deliver(&self, words: &[u64]) {
        // SAFETY: the caller's promise.
        unsafe { WithResult::deliver(self, words) };
    }

    unsafe fn outcome(&self) -> Option<Type> {
        // SAFETY: the caller's promise.
        unsafe { WithResult::outcome(self) }
    }

    fn store_in<'a>(&'a self, store: &mut CaptureStore<'a>) -> &'a dyn NativeReduce {
        store.heap.alloc(WithResult::<'a, _, R::Output>::new(self.native.with_stored_captures(store)))
    }
}

/// Joins `states` into the first. Kernels that have the same reducer share this code.
///
/// # Safety
///
/// The reducer's views are in host memory.
unsafe fn join_states<T, R: Reducer<T>>(reducer: &R, states: &mut [R::State], order: JoinOrder) {
    // SAFETY: the caller's promise.
    unsafe {
        run_with(reducer, |reducer| {
            states[0] = match order {
                JoinOrder::Lanes => joins::join_lanes(reducer, states),
                JoinOrder::Pairwise => joins::join_pairwise(reducer, states),
            };
        });
    }
}
