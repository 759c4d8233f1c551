//! Views that a kernel only adds to. Threads can add to copies of their own instead, and sum those.

use crate::capture::Scalar;
use crate::ir::{AtomicOp, Program, Statement};

/// Whether any statement reads each variable.
pub(super) fn reads(program: &Program) -> Vec<bool> {
    let mut is_read: Vec<bool> = vec![false; program.variables.len()];
    program.walk(&mut |statement| statement.each_read(&mut |var| is_read[var.0] = true));
    is_read
}

/// For each such view, the type of its numbers.
pub(super) fn scattered(program: &Program, is_read: &[bool]) -> Vec<Option<Scalar>> {
    let mut added: Vec<Option<Scalar>> = vec![None; program.views.len()];
    let mut is_observed: Vec<bool> = program.views.iter().map(|view| view.scratch).collect();
    program.walk(&mut |statement| match statement {
        Statement::Atomic(old, location, AtomicOp::Add, _) if !is_read[old.0] => {
            added[location.view] = Some(program.variables[old.0].ty);
        }
        Statement::Atomic(_, location, ..) | Statement::Load(_, location) | Statement::Store(location, _) => {
            is_observed[location.view] = true;
        }
        _ => {}
    });
    added.into_iter().zip(is_observed).map(|(ty, is_observed)| ty.filter(|_| !is_observed)).collect()
}
