//! Views that a kernel only adds to. Threads can add to copies of their own instead, and sum those.

use crate::op::AtomicOp;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::statement::Statement;

/// For each such view whose numbers have one type, that type.
pub(super) fn scattered(program: &Program) -> Vec<Option<Scalar>> {
    let mut added = vec![None; program.views.len()];
    let mut is_observed: Vec<_> = program.views.iter().map(|view| view.scratch).collect();
    program.walk(&mut |statement| match statement {
        Statement::Atomic { old: None, ty, location, op: AtomicOp::Add, .. } => {
            is_observed[location.view] |= added[location.view].replace(*ty).is_some_and(|other| other != *ty);
        }
        _ => statement.location().into_iter().for_each(|location| is_observed[location.view] = true),
    });
    added.into_iter().zip(is_observed).map(|(ty, is_observed)| ty.filter(|_| !is_observed)).collect()
}
