//! Which loops are unrolled, and where their bodies are cut into stages.

use std::collections::HashSet;
use std::ops::Range;

use einkorn_ir::{self as ir, Expr, Loop, Program, Statement, StatementId, Var};

use super::state_bytes;
use crate::tuning;

/// Whether a loop is light enough to be worth compiling several times over.
pub(super) fn is_light(program: &Program, parallel: &Loop) -> bool {
    let mut weight = parallel.fold.as_ref().map_or(0, |fold| state_bytes(program, fold) / 4);
    for part in parallel.parts() {
        super::kept::walk(part, &mut |statement, operations| {
            weight += match statement {
                Statement::Loop(_)
                | Statement::For { .. }
                | Statement::Nested { .. }
                | Statement::Call { .. }
                | Statement::Print { .. } => tuning::LIGHT_WEIGHT,
                // These are the overflow checks of a debug build.
                Statement::If { then, .. } if matches!(then[..], [Statement::Fault { .. }]) => 4,
                _ => 1 + operations,
            };
        });
    }
    weight < tuning::LIGHT_WEIGHT
}

/// The items that each of `lanes` takes of a light nested loop, if that is a small constant.
pub fn items_per_lane(program: &Program, parallel: &Loop, bounds: &[Range<Expr>], lanes: usize) -> Option<usize> {
    let extent = |Range { start, end }: &Range<Expr>| usize::try_from(end.integer()? - start.integer()?).ok();
    let count = bounds.iter().try_fold(1, |count: usize, bounds| count.checked_mul(extent(bounds)?))?;
    let is_few = count.is_multiple_of(lanes) && (1..=tuning::MAX_UNROLLED).contains(&(count / lanes));
    (is_few && is_light(program, parallel)).then_some(count / lanes)
}

/// Cuts a loop's body into stages, so that a thread can have the loads of several items in flight. Each stage but the
/// last has no effects, and none of its loads waits for another. The result is empty if no load can be staged.
///
/// A store moves to the last stage, past loads from other views. Only a fault could show that, and a fault poisons
/// the view.
pub fn stages<'a>(program: &Program, parallel: &'a Loop) -> Vec<Vec<(StatementId, &'a Statement)>> {
    let mut has_arrays = false;
    ir::walk(&parallel.body, &mut |statement| {
        statement.each_read(&mut |var| has_arrays |= program.variables[var.0].len.is_some());
    });
    // A stage captures its variables by value, and arrays are too large to copy.
    if has_arrays || !is_light(program, parallel) {
        return Vec::new();
    }
    let items = parallel.fold.as_ref().map_or(&[][..], |fold| &fold.item);
    let mut stages: Vec<Vec<_>> = Vec::new();
    // The assignments that belong to the stage of the next access.
    let mut pending = Vec::new();
    let (mut stores, mut stored_views, mut stored_from): (Vec<_>, HashSet<usize>, HashSet<Var>) = Default::default();
    let (mut loaded, mut any_load): (HashSet<Var>, bool) = Default::default();
    let mut rest = parallel.body.with_ids().peekable();
    while let Some(&(id, statement)) = rest.peek() {
        let mut waits = false;
        statement.each_read(&mut |var| waits |= loaded.contains(&var));
        match statement {
            _ if statement.targets().iter().any(|var| items.contains(var) || stored_from.contains(var)) => break,
            Statement::Assign { var, index: None, .. } => {
                loaded.extend(waits.then_some(*var));
                pending.push((id, statement));
            }
            Statement::Store { location: to, .. } => {
                statement.each_read(&mut |var| _ = stored_from.insert(var));
                stored_views.insert(to.view);
                stores.push((id, statement));
            }
            // The items of one thread of a team are in order, and so are their accesses.
            Statement::Load { location: from, .. }
                if stored_views.contains(&from.view) || (program.is_team && program.views[from.view].written) =>
            {
                break;
            }
            Statement::Load { .. } | Statement::Locate(_) => {
                if waits || stages.is_empty() {
                    loaded.clear();
                    stages.push(Vec::new());
                }
                stages.last_mut().expect("there is a stage").extend(pending.drain(..).chain([(id, statement)]));
                if let Statement::Load { var, .. } = statement {
                    loaded.insert(*var);
                    any_load = true;
                }
            }
            // Any branch ends the stages, so nothing in them relies on a check but the loads.
            _ => break,
        }
        rest.next();
    }
    if !any_load {
        return Vec::new();
    }
    stages.push(pending.into_iter().chain(stores).chain(rest).collect());
    stages
}
