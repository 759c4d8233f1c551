//! Several `parallel_for`s over one range, which take turns at each piece of it while its data is in the cache.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use einkorn_core::Result;
use einkorn_core::backend::exact::Tally;
use einkorn_core::backend::{ForCode, Launch, NativeFor, Plan, fault};

use crate::codegen::Pattern;
use crate::tuning::{ALIGNED_ITEMS, BLOCKS_PER_THREAD, FUSED_PIECE_BYTES};
use crate::{Cpu, Executor, Notes, parallel_for};

/// A fault, after the number of its launch and the first item of its piece.
type Failure = ((usize, u64), Box<dyn Any + Send>);

/// # Safety
///
/// The launches' views are in host memory, and `fused` is the plan that does all their work.
pub(crate) unsafe fn run(cpu: &Cpu, fused: &'static Plan, parts: &[(&Launch<'_>, &dyn NativeFor)]) -> Result<()> {
    // SAFETY: the caller's promise.
    with_code(cpu, parts, &[], &|codes| unsafe { share(cpu, fused, parts, codes) })
}

/// Calls `run` with the code of each launch. `known` has that of the first few.
fn with_code(
    cpu: &Cpu,
    parts: &[(&Launch<'_>, &dyn NativeFor)],
    known: &[&dyn ForCode],
    run: &dyn Fn(&[&dyn ForCode]) -> Result<()>,
) -> Result<()> {
    let Some(&(launch, native)) = parts.get(known.len()) else { return run(known) };
    Notes::of(launch.plan).variants.choose(launch, Pattern::Fused, cpu.pool().cores(), cpu.code, |compiled| {
        with_code(cpu, parts, &[known, &[compiled.map_or(native, |code| code as &dyn ForCode)]].concat(), run)
    })
}

/// # Safety
///
/// As for `run`.
unsafe fn share(
    cpu: &Cpu,
    fused: &'static Plan,
    parts: &[(&Launch<'_>, &dyn NativeFor)],
    codes: &[&dyn ForCode],
) -> Result<()> {
    let domain = &parts[0].0.domain;
    if domain.tile.is_some() || codes.iter().any(|code| code.grouping().prefers_tiles && domain.rank > 1) {
        let executor = Executor { pool: cpu.pool(), sums: None };
        return parts.iter().zip(codes).try_for_each(|((launch, _), &code)| {
            // SAFETY: the caller's promise.
            let outcome = unsafe { parallel_for::run(&executor, launch, code, None) };
            outcome.map_err(|payload| fault::to_error(launch.label, &*payload))
        });
    }
    let plans: Vec<_> = parts.iter().map(|(launch, _)| launch.plan).collect();
    let item_bytes = fused.program.views.iter().map(|view| view.element_bytes).sum::<usize>().max(1);
    let piece = ((FUSED_PIECE_BYTES / item_bytes) as u64).next_power_of_two().max(ALIGNED_ITEMS);
    let gang = codes.iter().map(|code| code.grouping().gang_len).max().unwrap_or(1);
    let share = domain.count / cpu.pool().threads() as u64;
    let grain = 1 << (share / BLOCKS_PER_THREAD).clamp(if share >= gang { gang } else { 1 }, ALIGNED_ITEMS).ilog2();

    // After a fault, all that would have come before it still runs, since that may fault too.
    let (first, has_failed) = (Mutex::new(None::<Failure>), AtomicBool::new(false));
    let lock = || first.lock().unwrap_or_else(PoisonError::into_inner);
    let run_piece = |start: u64, end: u64| {
        for (number, (plan, code)) in plans.iter().zip(codes).enumerate() {
            let is_late = |first: &Option<Failure>| first.as_ref().is_some_and(|(place, _)| *place < (number, start));
            if has_failed.load(Relaxed) && is_late(&lock()) {
                return;
            }
            // SAFETY: the caller's promise, and the pieces are disjoint.
            let items = || plan.with_stack(|| unsafe { code.run(domain, start..end, &[]) });
            if let Err(payload) = fault::catch(items) {
                let mut first = lock();
                if !is_late(&first) {
                    *first = Some(((number, start), payload));
                }
                return has_failed.store(true, Relaxed);
            }
        }
    };
    let shared = cpu.pool().run(domain.count, grain, &Notes::of(fused).cost, &|items| {
        let starts = items.clone().step_by(piece as usize);
        let pieces = || starts.for_each(|start| run_piece(start, items.end.min(start.saturating_add(piece))));
        // SAFETY: with no tallies, any kernel may run.
        unsafe { Tally::with(&mut [], pieces) };
    });
    shared.expect("each fault has been caught");
    lock().take().map_or(Ok(()), |((number, _), payload)| Err(fault::to_error(parts[number].0.label, &*payload)))
}
