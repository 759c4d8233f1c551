//! Compares a launch's compiled kernel with its closure.
//!
//! The compiled kernel runs first, with no printing, and its writes are undone. So the program sees only the closure.

use std::collections::HashMap;

use einkorn_core::backend::{Launch, Usage};
use einkorn_ir::{AtomicOp, Statement};

use crate::parity::outputs;
use crate::watched::Run;
use crate::{Error, ErrorKind, Result, Space, words};

/// Runs `launch` on `compiled` and then on `closure`. A difference is an error of the kind `Mismatch`.
///
/// # Safety
///
/// The caller holds the launch's borrows, and its views are in host memory.
pub(super) unsafe fn compare([compiled, closure]: [&Space; 2], launch: &Launch<'_>, run: Run<'_>) -> Result<()> {
    let program = &launch.plan.program;
    // A fault in the dry run would abort before the closure had printed its lines.
    let may_lose_lines = cfg!(panic = "abort") && !program.messages.is_empty();
    if launch.fast_math || may_lose_lines || depends_on_order(launch) {
        return run(closure, launch).map(drop);
    }
    // SAFETY: the caller's promise.
    let produce = |space, launch: &Launch<'_>| unsafe { outputs::columns(launch, run(space, launch)?) };
    // SAFETY: the caller's promise.
    let tried = unsafe { undone(launch, |launch| produce(compiled, launch)) };
    let difference = match (produce(closure, launch), tried) {
        (Ok(ours), Ok(theirs)) => ours
            .iter()
            .zip(&theirs)
            .find_map(|(ours, theirs)| ours.difference(theirs, None, ["`closure`", "`compiled`"])),
        (Ok(_), Err(error)) if error.kind() == ErrorKind::Unavailable => None,
        (Ok(_), Err(error)) if error.kind() != ErrorKind::Fault => return Err(error),
        (Ok(_), Err(fault)) => Some(format!("only `compiled` faults: {fault}")),
        // A `Display` that panics is a fault, and the dry run calls none for a printed line.
        (Err(fault), Ok(_)) if !program.messages.iter().any(|message| message.format.runs_user_code) => {
            Some(format!("only `closure` faults: {fault}"))
        }
        (Err(fault), _) => return Err(fault),
    };
    difference.map_or(Ok(()), |difference| {
        let message = format!("the CPU's two ways of running launch `{}` disagree: {difference}", launch.label);
        Err(Error::new(ErrorKind::Mismatch, message))
    })
}

/// Whether the order of the atomics can show. Compiled code runs neighbouring items in step, even on one thread.
fn depends_on_order(launch: &Launch<'_>) -> bool {
    let (mut depends, mut ops) = (false, HashMap::new());
    launch.plan.program.walk(&mut |statement| {
        if let Statement::Atomic { old, ty, location, op, .. } = statement {
            let commutes = match op {
                AtomicOp::Add => !ty.is_float() || launch.sum(location.view).is_some_and(|sum| sum.depth == 0),
                AtomicOp::Swap | AtomicOp::CompareExchange => false,
                _ => true,
            };
            depends |= old.is_some() || !commutes || *ops.entry(location.view).or_insert(op) != op;
        }
    });
    depends
}

/// Calls `run` with a copy of `launch` that poisons nothing, and then gives the written views their old contents.
///
/// # Safety
///
/// The caller holds the launch's borrows, and its views are in host memory.
unsafe fn undone<T>(launch: &Launch<'_>, run: impl FnOnce(&Launch<'_>) -> T) -> T {
    // The gaps of a view are left alone, since another thread may be writing a subview that fills them.
    let elements = || {
        outputs::written_views(launch).flat_map(|written| {
            // For a struct of arrays, that is the size of a part.
            let (view, bytes) = (written.view, written.element_bytes);
            let parts =
                move |offset| (0..view.soa().map_or(1, |soa| soa.parts)).map(move |part| (offset, part * bytes));
            let place = move |(offset, byte)| (view.data.wrapping_add(view.byte_at(bytes, offset, byte)), bytes);
            words::offsets(view).flat_map(parts).map(place)
        })
    };
    let mut saved = Vec::new();
    // SAFETY: the caller's promise.
    elements().for_each(|(element, bytes)| saved.extend(unsafe { std::slice::from_raw_parts(element, bytes) }));
    let outcome = run(&Launch { write_usage: Usage::Read, ..launch.clone() });
    let mut rest: &[u8] = &saved;
    for (element, bytes) in elements() {
        // SAFETY: the caller's promise, and the elements come in the order in which they were saved.
        unsafe { element.copy_from_nonoverlapping(rest.as_ptr(), bytes) };
        rest = &rest[bytes..];
    }
    outcome
}
