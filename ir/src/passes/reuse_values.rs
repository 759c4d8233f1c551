//! Keeps values in variables where an item would compute, find or load them again.

use std::collections::{HashMap, HashSet};

use crate::expr::{Expr, Kind};
use crate::id::Var;
use crate::program::{Program, Variable};
use crate::rewrite::Rewriter;
use crate::scalar::Scalar;
use crate::statement::{Block, Location, Statement, walk};

/// Among the statements that every item of a range runs, removes each that repeats an earlier one, each load of what
/// the item has already loaded or stored, and each store that it overwrites unread. The program has no atomics.
pub fn reuse_values(program: &mut Program) {
    let items = program.outer.fold.iter().flat_map(|fold| fold.item.iter().copied()).collect();
    let mut state = State { items, ..State::default() };
    let mut kept = Vec::new();
    for (id, mut statement) in std::mem::take(&mut program.outer.body) {
        state.aliases.statement(&mut statement);
        if let Statement::Store { value, .. } = &mut statement
            && !(value.size == 1 && is_stable(program, value))
        {
            let (ty, var) = (value.ty, Var(program.variables.len()));
            program.variables.push(Variable { name: "", location: "", ty, len: None, mutable: false });
            let value = std::mem::replace(value, Expr::new(ty, Kind::Variable(var)));
            kept.push(Some((program.ids.statement(), Statement::Assign { var, index: None, value })));
        }
        let (statement, overwritten) = state.take(program, statement, kept.len());
        overwritten.into_iter().for_each(|position| kept[position] = None);
        kept.push(statement.map(|statement| (id, statement)));
    }
    program.outer.body = Block::default();
    program.outer.body.extend(kept.into_iter().flatten());
}

/// Whether it has the same value wherever it is evaluated.
fn is_stable(program: &Program, expr: &Expr) -> bool {
    let mut is_stable = true;
    expr.each_variable(&mut |var| is_stable &= !program.variables[var.0].mutable);
    is_stable
}

/// The earlier variable that stands for each one that has been removed.
#[derive(Default)]
struct Aliases(HashMap<Var, Var>);

impl Rewriter for Aliases {
    fn var(&mut self, var: &mut Var) {
        *var = self.0.get(var).copied().unwrap_or(*var);
    }
}

/// A scalar in a view, whose value is known.
struct Cell {
    location: Location,
    value: Expr,
    /// The position of the store that set it, if nothing can have read it from memory since.
    unread_store: Option<usize>,
}

#[derive(Default)]
struct State {
    aliases: Aliases,
    /// The state of a reduction's item, which must keep its variables.
    items: HashSet<Var>,
    values: HashMap<Expr, Var>,
    elements: HashMap<(usize, Vec<Expr>), Var>,
    cells: Vec<Cell>,
}

impl State {
    /// Gives what is left of a statement that comes at `position`, and the position of any store that it makes needless.
    fn take(&mut self, program: &Program, statement: Statement, position: usize) -> (Option<Statement>, Option<usize>) {
        let is_free = |var: &Var| !program.variables[var.0].mutable && !self.items.contains(var);
        let mut overwritten = None;
        let (var, earlier) = match &statement {
            Statement::Assign { var, index: None, value } if is_free(var) && is_stable(program, value) => {
                match *value.kind {
                    Kind::Variable(source) => (*var, source),
                    _ => (*var, *self.values.entry(value.clone()).or_insert(*var)),
                }
            }
            Statement::Locate(locate) if locate.indices.iter().all(|index| is_stable(program, index)) => {
                (locate.offset, *self.elements.entry((locate.view, locate.indices.clone())).or_insert(locate.offset))
            }
            Statement::Load { var, location } => {
                let ty = program.variables[var.0].ty;
                if let Some(cell) = self.cells.iter().find(|cell| cell.is_at(location, ty)) {
                    let copy = Statement::Assign { var: *var, index: None, value: cell.value.clone() };
                    return self.take(program, copy, position);
                }
                self.cells
                    .iter_mut()
                    .filter(|cell| cell.may_overlap(location, ty))
                    .for_each(|cell| cell.unread_store = None);
                if is_free(var) && is_stable(program, &location.byte) {
                    let value = Expr::new(ty, Kind::Variable(*var));
                    self.cells.push(Cell { location: location.clone(), value, unread_store: None });
                }
                (*var, *var)
            }
            Statement::Store { location, value } => {
                overwritten =
                    self.cells.iter().find(|cell| cell.is_at(location, value.ty)).and_then(|cell| cell.unread_store);
                self.cells.retain(|cell| !cell.may_overlap(location, value.ty));
                if is_stable(program, &location.byte) {
                    self.cells.push(Cell {
                        location: location.clone(),
                        value: value.clone(),
                        unread_store: Some(position),
                    });
                }
                return (Some(statement), overwritten);
            }
            other => {
                walk(std::slice::from_ref(other), &mut |inner| self.forget(inner));
                return (Some(statement), overwritten);
            }
        };
        if var == earlier {
            return (Some(statement), None);
        }
        self.aliases.0.insert(var, earlier);
        (None, None)
    }

    /// Allows for a statement that may or may not run.
    fn forget(&mut self, statement: &Statement) {
        match statement {
            Statement::Call { .. } => self.cells.clear(),
            Statement::Store { location, .. } => self.cells.retain(|cell| cell.location.view != location.view),
            Statement::Load { location, .. } => {
                let cells = self.cells.iter_mut().filter(|cell| cell.location.view == location.view);
                cells.for_each(|cell| cell.unread_store = None);
            }
            _ => {}
        }
    }
}

impl Cell {
    fn is_at(&self, location: &Location, ty: Scalar) -> bool {
        self.location.element == location.element && self.location.byte == location.byte && self.value.ty == ty
    }

    fn may_overlap(&self, location: &Location, ty: Scalar) -> bool {
        let (ours, theirs) = (&self.location.byte, &location.byte);
        let is_fixed = |byte: &Expr| {
            let mut is_fixed = true;
            byte.each_variable(&mut |_| is_fixed = false);
            is_fixed
        };
        let is_other_field = match (ours.integer(), theirs.integer()) {
            (Some(a), Some(b)) => a + self.value.ty.bytes() as i128 <= b || b + ty.bytes() as i128 <= a,
            // The fields of a split element are at multiples of its pitch.
            _ => is_fixed(ours) && is_fixed(theirs) && ours != theirs && self.value.ty.bytes() == ty.bytes(),
        };
        self.location.view == location.view && !(self.location.element == location.element && is_other_field)
    }
}
