//! The CPU backend of einkorn. Use it through the `einkorn` crate.
//!
//! A kernel runs either as its closure, whose loops are in `einkorn-core`, or as C. `codegen` writes that C, and
//! `compiled` builds it and chooses between the two. The files of the patterns share either out among threads.

mod bands;
mod codegen;
mod compiled;
mod fused;
mod memory;
mod parallel_for;
mod parallel_reduce;
mod parallel_scan;
mod pool;
mod scatter;
mod sort;
mod spread;
mod states;
mod sums;
mod tuning;

use std::alloc::Layout;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use codegen::Pattern;
pub use compiled::CpuCode;
use compiled::{Compiled, Variants};
use einkorn_core::backend::exact::Tally;
use einkorn_core::backend::{
    AllocInit, Backend, ForCode, Launch, Memory, NativeFor, NativeReduce, NativeScan, Plan, Region, Sort, Status,
    Storage, fault,
};
use einkorn_core::{Error, ErrorKind, Result, Space};
use pool::{Pool, UnitCost};
use sums::Sums;

/// The space on rayon's global threads.
pub fn global() -> Space {
    static GLOBAL: LazyLock<Space> = LazyLock::new(|| Space::from_backend(Arc::new(Cpu { own: None, code: None })));
    GLOBAL.clone()
}

/// A space that runs each launch on `threads` threads, the caller among them. With `code`, it ignores `EINKORN_CPU`.
pub fn with_threads(threads: usize, code: Option<CpuCode>) -> Result<Space> {
    if !(1..=pool::MAX_THREADS).contains(&threads) {
        let message = format!("a CPU space has from 1 to {} threads, not {threads}", pool::MAX_THREADS);
        return Err(Error::new(ErrorKind::InvalidInput, message));
    }
    let pool = Pool::with_threads(threads)
        .map_err(|cause| Error::new(ErrorKind::Unavailable, format!("cannot start {threads} threads: {cause}")))?;
    Ok(Space::from_backend(Arc::new(Cpu { own: Some(pool), code })))
}

struct Cpu {
    own: Option<Pool>,
    code: Option<CpuCode>,
}

/// What this backend keeps of each kernel.
#[derive(Default)]
struct Notes {
    cost: UnitCost,
    variants: Variants,
}

impl Notes {
    fn of(plan: &'static Plan) -> &'static Self {
        let notes = plan.cpu_cache.get_or_init(|| Box::new(Self::default()));
        notes.downcast_ref().expect("only this backend takes notes")
    }
}

impl Cpu {
    fn pool(&self) -> &Pool {
        self.own.as_ref().unwrap_or_else(|| Pool::global())
    }

    /// Runs a launch by the rules of poison. `run` is given its compiled code, or `None` for the closure.
    ///
    /// # Safety
    ///
    /// The launch's views are in host memory.
    unsafe fn launch(
        &self,
        launch: &Launch<'_>,
        pattern: Pattern,
        run: impl FnOnce(&Executor<'_>, Option<&Compiled<'_, '_>>) -> Outcome,
    ) -> Result<()> {
        launch.check_poison()?;
        Notes::of(launch.plan).variants.choose(launch, pattern, self.pool().cores(), self.code, |compiled| {
            let executor = Executor { pool: self.pool(), sums: Sums::of(launch, self.pool().threads())? };
            // SAFETY: the caller's promise.
            let phases = |code| unsafe { spread::run_phases(&executor, launch, code) };
            let outcome = compiled.filter(|code| code.is_spread()).map_or(Ok(()), phases);
            let outcome = outcome.and_then(|()| launch.plan.with_stack(|| run(&executor, compiled)));
            // SAFETY: the caller's promise, and the threads are done.
            let settled = executor.sums.map_or(Ok(()), |sums| unsafe { sums.settle(launch, self.pool()) });
            outcome
                .map_err(|payload| fault::to_error(launch.label, &*payload))
                .and(settled)
                .inspect_err(|error| launch.poison(error))
        })
    }
}

/// Runs the items of one launch on a pool, with the tallies of its exact sums.
struct Executor<'a> {
    pool: &'a Pool,
    sums: Option<Sums>,
}

impl Executor<'_> {
    /// Shares `0..units` among the threads, in ranges that start at multiples of `grain`.
    fn share(&self, launch: &Launch<'_>, units: u64, grain: u64, task: impl Fn(Range<u64>) + Sync) -> Outcome {
        self.share_at(&Notes::of(launch.plan).cost, launch, units, grain, task)
    }

    /// Shares `0..units` among all the threads, whatever the kernel's items have cost before.
    fn share_long(&self, launch: &Launch<'_>, units: u64, task: impl Fn(Range<u64>) + Sync) -> Outcome {
        self.share_at(&UnitCost::default(), launch, units, 1, task)
    }

    fn share_at(
        &self,
        cost: &UnitCost,
        launch: &Launch<'_>,
        units: u64,
        grain: u64,
        task: impl Fn(Range<u64>) + Sync,
    ) -> Outcome {
        self.pool.run(units, grain, cost, &|range| {
            let items = || launch.plan.with_stack(|| task(range));
            fault::in_launch(|| match &self.sums {
                Some(sums) => sums.run(items),
                // SAFETY: with no tallies, any kernel may run.
                None => unsafe { Tally::with(&mut [], items) },
            });
        })
    }
}

/// The error holds what a fault unwound with.
type Outcome = std::thread::Result<()>;

// SAFETY: each method has done its work when it returns.
unsafe impl Backend for Cpu {
    fn name(&self) -> &str {
        "cpu"
    }

    fn memory(&self) -> Memory {
        Memory::Host
    }

    fn new_stream(self: Arc<Self>) -> Result<Arc<dyn Backend>> {
        Ok(self)
    }

    fn allocate(&self, layout: Layout, init: AllocInit, _: &Status) -> Result<Option<*mut u8>> {
        Ok(memory::allocate(layout, init))
    }

    unsafe fn free(&self, storage: &Storage) {
        // SAFETY: it came from `allocate`, with this layout.
        unsafe { memory::free(storage.data, storage.layout) };
    }

    unsafe fn upload(&self, to: Region<'_>, host: *const u8) -> Result<()> {
        to.overwritten_by(|| {
            // SAFETY: the caller's promise.
            unsafe { memory::copy(self.pool(), to.data, host, to.bytes) };
            Ok(())
        })
    }

    unsafe fn download(&self, host: *mut u8, from: Region<'_>) -> Result<()> {
        from.storage.status.poison().map_or(Ok(()), Err)?;
        // SAFETY: the caller's promise.
        unsafe { memory::copy(self.pool(), host, from.data, from.bytes) };
        Ok(())
    }

    unsafe fn copy(&self, to: Region<'_>, from: Region<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        to.overwritten_by(|| unsafe { self.download(to.data, from) })
    }

    fn fence(&self) -> Result<()> {
        Ok(())
    }

    fn release_memory(&self) -> Result<()> {
        sums::release_memory();
        Ok(())
    }

    unsafe fn parallel_for(&self, launch: &Launch<'_>, native: &dyn NativeFor) -> Result<()> {
        let scatters = scatter::worthwhile(self, launch, native);
        // SAFETY: the caller's promise, and either code takes copies if there are any.
        unsafe {
            self.launch(launch, Pattern::For { has_copies: scatters.is_some() }, |executor, compiled| {
                parallel_for::run(
                    executor,
                    launch,
                    compiled.map_or(native, |code| code as &dyn ForCode),
                    scatters.as_deref(),
                )
            })
        }
    }

    unsafe fn parallel_for_fused(&self, fused: &'static Plan, parts: &[(&Launch<'_>, &dyn NativeFor)]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match parts {
                [(launch, native)] => self.parallel_for(launch, *native),
                _ => fused::run(self, fused, parts),
            }
        }
    }

    unsafe fn parallel_reduce(&self, launch: &Launch<'_>, native: &dyn NativeReduce) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.launch(launch, Pattern::Reduce { has_bands: native.takes_bands() }, |executor, compiled| {
                let Some(code) = compiled else { return parallel_reduce::run(executor, launch, native) };
                parallel_reduce::run(executor, launch, code)
                    .map(|()| code.result().iter().for_each(|words| native.deliver(words)))
            })
        }
    }

    unsafe fn parallel_scan(&self, launch: &Launch<'_>, native: &dyn NativeScan) -> Result<()> {
        let run_len = native.run_len();
        // SAFETY: the caller's promise.
        unsafe {
            self.launch(launch, Pattern::Scan { run_len }, |executor, compiled| {
                let Some(code) = compiled else { return parallel_scan::run(executor, launch, native, run_len) };
                parallel_scan::run(executor, launch, code, run_len)
                    .map(|()| code.result().iter().for_each(|words| native.deliver(words)))
            })
        }
    }

    unsafe fn sort(&self, sort: &Sort<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { sort::run(self, sort) }
    }
}
