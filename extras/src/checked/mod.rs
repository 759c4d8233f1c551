//! The space `cpu-checked`, which finds data races, and differences between a closure and its compiled kernel.
//!
//! This space first interprets a launch's IR on one thread, with all writes pinned in shadow memory that also records
//! who made each access. If that meets no race, the CPU backend runs the launch both ways. Results, faults and printed
//! lines are the closure's, and other spaces pay nothing.
//!
//! `cpu-checked:finite` finds races too, and then runs only the compiled kernel, with checks for NaN and infinity.

mod detector;
mod dry_run;
mod iterations;
mod shadow;

use std::sync::Arc;

use einkorn_core::backend::{Launch, Memory};
use einkorn_ir::interpret::{self, Stop};

use detector::Detector;

use crate::watched::{self, Run, Watcher};
use crate::{Result, Space};

pub const NAME: &str = "cpu-checked";
pub const FINITE_NAME: &str = "cpu-checked:finite";

/// The checker around two CPU spaces of one thread each: one that runs closures, and one for dry runs of compiled kernels.
///
/// # Panics
///
/// If a space does not keep its views in host memory, where the checker reads them.
pub fn space(closure: &Space, compiled: &Space) -> Space {
    assert!(
        [closure, compiled].iter().all(|cpu| cpu.backend().memory() == Memory::Host),
        "only the CPU can be checked"
    );
    watched::space(NAME, closure, Arc::new(Checker { dry_runs: Some(compiled.clone()) }))
}

/// The checker around a CPU space of one thread that runs compiled kernels, which stop at a NaN or an infinity.
///
/// # Panics
///
/// As [`space`] does.
pub fn finite_space(compiled: &Space) -> Space {
    assert!(compiled.backend().memory() == Memory::Host, "only the CPU can be checked");
    watched::space(FINITE_NAME, compiled, Arc::new(Checker { dry_runs: None })).with_finite_checks()
}

struct Checker {
    /// Where compiled kernels are tried, if the space runs closures.
    dry_runs: Option<Space>,
}

impl Watcher for Checker {
    unsafe fn watch(&self, inner: &Space, launch: &Launch<'_>, run_len: u64, run: Run<'_>) -> Result<()> {
        launch.check_poison()?;
        // SAFETY: the caller holds the borrows, and this watches only the CPU.
        unsafe {
            find_race(launch, run_len)?;
            match &self.dry_runs {
                Some(compiled) => dry_run::compare([compiled, inner], launch, run),
                None => run(inner, launch).map(drop),
            }
        }
    }
}

/// A race is a fault, and poisons what the launch could write.
///
/// # Safety
///
/// The caller holds the launch's borrows, and its views are in host memory.
unsafe fn find_race(launch: &Launch<'_>, run_len: u64) -> Result<()> {
    if !launch.plan.program.views.iter().any(|view| view.written) {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    let mut detector = unsafe { Detector::new(launch) };
    match launch.with_inputs(|inputs| interpret::run(&launch.plan.program, inputs, run_len as usize, &mut detector)) {
        Err(Stop::Host(error)) => {
            launch.poison(&error);
            Err(error)
        }
        // The real run meets any fault too, and reports it.
        Ok(()) | Err(Stop::Fault { .. }) => {
            detector.warn_of_order();
            Ok(())
        }
    }
}
