//! Keeps values in variables where an item would compute, find or load them again.

use std::collections::{HashMap, HashSet};

use crate::expr::{Expr, Kind};
use crate::id::Var;
use crate::op::BinaryOp;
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
                    .filter(|cell| cell.may_overlap(program, location, ty))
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
                self.cells.retain(|cell| !cell.may_overlap(program, location, value.ty));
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

    fn may_overlap(&self, program: &Program, location: &Location, ty: Scalar) -> bool {
        let is_split = program.views[location.view].is_split;
        let places = fixed_place(&self.location.byte, is_split).zip(fixed_place(&location.byte, is_split));
        let is_other_field = places.is_some_and(|((our_part, a), (their_part, b))| {
            our_part != their_part || a + self.value.ty.bytes() as i128 <= b || b + ty.bytes() as i128 <= a
        });
        self.location.view == location.view && !(self.location.element == location.element && is_other_field)
    }
}

/// The part of its element that a scalar is in, and its offset there, if both are constants. The parts of a split
/// element are at multiples of its pitch, which is an argument.
fn fixed_place(byte: &Expr, is_split: bool) -> Option<(i128, i128)> {
    match &*byte.kind {
        Kind::Argument(_) if is_split => Some((1, 0)),
        Kind::Binary { op: BinaryOp::Mul, left, .. } if is_split => Some((left.integer()?, 0)),
        Kind::Binary { op: BinaryOp::Add, left, right } if is_split => {
            Some((fixed_place(left, is_split)?.0, right.integer()?))
        }
        _ => Some((0, byte.integer()?)),
    }
}
