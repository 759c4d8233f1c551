//! Cuts a loop's body into stages, so that a thread can have the loads of several items in flight.
//!
//! Each stage but the last has no effects, and none of its loads waits for another. A failed check there only turns off
//! the loads after it, so nothing else in those stages may rely on one. A store moves to the last stage, past loads
//! from other views. Only a fault could show that, and a fault poisons the view.

use std::collections::HashSet;

use einkorn_ir::{self as ir, Block, Expr, Loop, Program, Statement, StatementId, Var};

use super::unrolling::is_light;

/// The statements of each stage. There are none if no load can be staged.
pub type Stages<'a> = Vec<Vec<(StatementId, &'a Statement)>>;

/// The stages of a parallel loop.
pub fn stages<'a>(program: &Program, parallel: &'a Loop) -> Stages<'a> {
    let mut has_arrays = false;
    ir::walk(&parallel.body, &mut |statement| {
        statement.each_read(&mut |var| has_arrays |= program.variables[var.0].len.is_some());
    });
    // A stage captures its variables by value, and arrays are too large to copy.
    if has_arrays || !is_light(program, parallel) {
        return Vec::new();
    }
    let items = parallel.fold.iter().flat_map(|fold| fold.item.iter().copied()).collect();
    // The items of one thread of a team are in order, and so are their accesses.
    cut(&parallel.body, items, |view| !(program.is_team && program.views[view].written))
}

/// The stages of a serial loop's body, whose turns take effect in order.
pub(super) fn serial_stages<'a>(program: &Program, body: &'a Block) -> Stages<'a> {
    let (mut changing, mut stored) = (HashSet::new(), HashSet::new());
    ir::walk(body, &mut |statement| {
        let changes = |var: &&Var| program.variables[var.0].mutable || program.variables[var.0].len.is_some();
        changing.extend(statement.targets().iter().filter(changes));
        stored.extend(statement.location().filter(|_| !matches!(statement, Statement::Load { .. })).map(|at| at.view));
    });
    cut(body, changing, |view| !stored.contains(&view))
}

/// A branch that does nothing but fault.
pub struct Check<'a> {
    /// The condition on which it faults.
    pub fails: Expr,
    /// The statements that raise the fault.
    pub fault: &'a Block,
}

impl<'a> Check<'a> {
    /// The check that a statement makes, if it is one.
    pub fn of(statement: &'a Statement) -> Option<Self> {
        let Statement::If { condition, then, otherwise } = statement else { return None };
        let (fails, fault) = match (then.is_empty(), otherwise.is_empty()) {
            (false, true) => (condition.clone(), then),
            (true, false) => (condition.clone().unary(ir::UnaryOp::Not), otherwise),
            _ => return None,
        };
        let (Statement::Fault { .. }, operands) = fault.split_last()? else { return None };
        operands.iter().all(|statement| matches!(statement, Statement::Assign { .. })).then_some(Self { fails, fault })
    }
}

/// Only the last stage may touch the variables that are `late`.
fn cut(body: &Block, mut late: HashSet<Var>, may_load: impl Fn(usize) -> bool) -> Stages<'_> {
    let mut stages: Stages<'_> = Vec::new();
    // The assignments that belong to the stage of the next access, and the statements that move to the last stage.
    let (mut pending, mut moved) = (Vec::new(), Vec::new());
    let (mut stored_views, mut read_by_moved): (HashSet<usize>, HashSet<Var>) = Default::default();
    let (mut loaded, mut any_load): (HashSet<Var>, bool) = Default::default();
    let mut rest = body.with_ids().peekable();
    while let Some(&(id, statement)) = rest.peek() {
        // A fault's own words are set and read only when it is raised.
        let (mut own, mut waits, mut is_late) = (HashSet::<Var>::new(), false, false);
        statement.children().into_iter().flat_map(|block| block.iter()).for_each(|inner| own.extend(inner.targets()));
        ir::walk(std::slice::from_ref(statement), &mut |inner| {
            inner.each_read(&mut |var| {
                (waits, is_late) =
                    (waits || loaded.contains(&var), is_late || (late.contains(&var) && !own.contains(&var)))
            });
        });
        is_late |= statement.exprs().into_iter().any(Expr::can_trap);
        is_late |= statement.targets().iter().any(|var| late.contains(var) || read_by_moved.contains(var));
        match statement {
            Statement::Assign { var, .. } if !is_late => {
                loaded.extend(waits.then_some(*var));
                pending.push((id, statement));
            }
            Statement::Assign { .. } | Statement::Store { .. } => {
                statement.each_read(&mut |var| _ = read_by_moved.insert(var));
                late.extend(statement.targets());
                stored_views.extend(statement.location().map(|to| to.view));
                moved.push((id, statement));
            }
            _ if is_late => break,
            Statement::Load { location: from, .. } if stored_views.contains(&from.view) || !may_load(from.view) => {
                break;
            }
            Statement::If { .. } if Check::of(statement).is_none() => break,
            Statement::Load { .. } | Statement::Locate(_) | Statement::If { .. } => {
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
            _ => break,
        }
        rest.next();
    }
    if !any_load {
        return Vec::new();
    }
    stages.push(pending.into_iter().chain(moved).chain(rest).collect());
    stages
}
