//! Which loops are unrolled, and where their bodies are cut into stages.

use std::collections::HashSet;

use einkorn_core::backend::ir::{self, Expr, Loop, Program, Statement, Var};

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

/// The items that each of `lanes` takes of a light nested loop, if that is a small constant.
pub(super) fn whole_turns(program: &Program, parallel: &Loop, bounds: &[(Expr, Expr)], lanes: usize) -> Option<usize> {
    let extent = |(start, end): &(Expr, Expr)| usize::try_from(end.integer()? - start.integer()?).ok();
    let count: usize = bounds.iter().try_fold(1, |count: usize, bounds| count.checked_mul(extent(bounds)?))?;
    let is_few: bool = count.is_multiple_of(lanes) && (1..=tuning::MOST_UNROLLED).contains(&(count / lanes));
    (is_few && is_light(program, parallel)).then_some(count / lanes)
}

/// A loop's body in stages, or nothing if it loads nothing that way. Each stage but the last has no effects, and
/// none of its loads waits for another.
///
/// A store moves to the last stage, past loads from other views. Only a fault could show that, and a fault poisons
/// the view.
pub(super) fn stages<'a>(program: &Program, parallel: &'a Loop) -> Vec<Vec<&'a Statement>> {
    let mut has_arrays: bool = false;
    ir::walk(&parallel.body, &mut |statement| {
        statement.each_read(&mut |var| has_arrays |= program.variables[var.0].len.is_some());
    });
    // A stage copies what it uses.
    if has_arrays || !is_light(program, parallel) {
        return Vec::new();
    }
    let items: &[Var] = parallel.fold.as_ref().map_or(&[], |fold| &fold.item);
    let mut stages: Vec<Vec<&Statement>> = Vec::new();
    // The assignments that belong to the stage of the next access.
    let mut pending: Vec<&Statement> = Vec::new();
    let (mut stores, mut stored_views, mut stored_from): (Vec<&Statement>, HashSet<usize>, HashSet<Var>) =
        Default::default();
    let (mut loaded, mut any_load): (HashSet<Var>, bool) = Default::default();
    let mut rest: &[Statement] = &parallel.body;
    while let [statement, after @ ..] = rest {
        let mut waits: bool = false;
        statement.each_read(&mut |var| waits |= loaded.contains(&var));
        match statement {
            _ if statement.targets().iter().any(|var| items.contains(var) || stored_from.contains(var)) => break,
            Statement::Assign(var, None, _) => {
                loaded.extend(waits.then_some(*var));
                pending.push(statement);
            }
            Statement::Store(to, _) => {
                statement.each_read(&mut |var| _ = stored_from.insert(var));
                stored_views.insert(to.view);
                stores.push(statement);
            }
            // The items of one thread of a team are in order, and so are their accesses.
            Statement::Load(_, from)
                if stored_views.contains(&from.view) || (program.is_team && program.views[from.view].written) =>
            {
                break;
            }
            Statement::Load(..) | Statement::Locate(_) => {
                if waits || stages.is_empty() {
                    loaded.clear();
                    stages.push(Vec::new());
                }
                stages.last_mut().expect("there is a stage").extend(pending.drain(..).chain([statement]));
                if let Statement::Load(var, _) = statement {
                    loaded.insert(*var);
                    any_load = true;
                }
            }
            // Any branch ends the stages, so nothing in them relies on a check but the loads.
            _ => break,
        }
        rest = after;
    }
    if !any_load {
        return Vec::new();
    }
    stages.push(pending.into_iter().chain(stores).chain(rest).collect());
    stages
}
