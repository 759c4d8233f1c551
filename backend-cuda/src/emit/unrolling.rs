//! Which loops are unrolled, and where their bodies are cut into stages.

use std::collections::HashSet;

use einkorn_core::backend::ir::{self, Loop, Program, Statement, Var};

use super::loops::state_bytes;
use crate::tuning;

/// Whether a loop is light enough to be worth compiling several times over.
pub(super) fn is_light(program: &Program, parallel: &Loop) -> bool {
    let mut weight: usize = parallel.fold.as_ref().map_or(0, |fold| state_bytes(program, fold) / 4);
    for part in parallel.parts() {
        ir::walk(part, &mut |statement| {
            weight += match statement {
                Statement::Loop(_) | Statement::For(..) | Statement::Nested(..) | Statement::Print(..) => {
                    tuning::LIGHT_WEIGHT
                }
                // These are the overflow checks of a debug build.
                Statement::If(_, then, _) if matches!(then[..], [Statement::Fault(..)]) => 4,
                _ => 1 + statement.exprs().iter().map(|expr| expr.size as usize / 2).sum::<usize>(),
            };
        });
    }
    weight < tuning::LIGHT_WEIGHT
}

/// Where each stage but the last ends. A stage has no effects, and none of its loads waits for another.
pub(super) fn stages(program: &Program, parallel: &Loop) -> Vec<usize> {
    let mut has_arrays: bool = false;
    ir::walk(&parallel.body, &mut |statement| {
        statement.each_read(&mut |var| has_arrays |= program.variables[var.0].len.is_some());
    });
    // A stage copies what it uses.
    if has_arrays || !is_light(program, parallel) {
        return Vec::new();
    }
    let items: &[Var] = parallel.fold.as_ref().map_or(&[], |fold| &fold.item);
    let (mut ends, mut loaded, mut any_load): (Vec<usize>, HashSet<Var>, bool) = Default::default();
    for (number, statement) in parallel.body.iter().enumerate() {
        let mut waits: bool = false;
        statement.each_read(&mut |var| waits |= loaded.contains(&var));
        let target: Option<Var> = match statement {
            Statement::Assign(var, None, _) if !items.contains(var) => {
                loaded.extend(waits.then_some(*var));
                continue;
            }
            Statement::Locate(_) => None,
            // The items of one thread of a team are in order, and so are their accesses.
            Statement::Load(var, from) if !(program.is_team && program.views[from.view].written) => Some(*var),
            // Any branch ends the stages, so nothing in them relies on a check but the loads.
            _ => break,
        };
        if waits {
            loaded.clear();
        } else {
            ends.pop();
        }
        ends.push(number + 1);
        loaded.extend(target);
        any_load |= target.is_some();
    }
    if any_load { ends } else { Vec::new() }
}
