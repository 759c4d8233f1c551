//! How a parallel loop can run in the lanes of a processor's vectors.
//!
//! A *gang* is some neighbouring items that run in step, one in each lane. This analysis finds each value's [`Shape`]
//! across a gang, and where lanes part ways, so that a backend keeps scalar what it can, and masks only what it must.
//!
//! A gang may give up, and leave its items to scalar code, until it *commits*: until it makes a write that would change
//! a second run of those items. Before that point a fault costs it only a test, since the scalar code finds the first
//! one. It may also *assume* what is true of most gangs, such as that `i % n` does not wrap inside it.

mod control;
mod shape;
mod support;

use std::collections::HashSet;

use crate::expr::Expr;
use crate::id::{Label, StatementId, Var};
use crate::program::Program;
use crate::statement::{Locate, Loop};
pub use shape::Shape;

/// What a backend knows of every launch that its code will serve.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// For each axis of each view, its stride in elements, if that is a constant.
    pub strides: &'a [Vec<Option<usize>>],
    /// The `Locate`s, by their offset variable, that need no check.
    pub unchecked: &'a HashSet<Var>,
}

/// The analysis of one loop's body, followed by its join if it reduces.
pub struct Lanes<'a> {
    program: &'a Program,
    known: Known<'a>,
    /// The index that differs from lane to lane, by one.
    index: Var,
    /// `None` for the variables that the loop does not set.
    shapes: Vec<Option<Shape>>,
    /// The variables that one statement sets, once in their life.
    set_once: HashSet<Var>,
    /// The variables that belong to one item, other than the loop's indices and its reducer's states.
    pub locals: Vec<Var>,
    /// The statements that may run after the gang has committed.
    pub committed: HashSet<StatementId>,
    /// The statements that set a variable whose old value other lanes still need.
    pub merging: HashSet<StatementId>,
    /// The statements that some lanes may leave by a `Break` or a fault, while others go on after them.
    pub leaking: HashSet<StatementId>,
    /// The blocks that lanes may leave at different times.
    pub divergent: HashSet<Label>,
    /// Whether the gang commits at all. If not, running an item twice does no harm.
    pub commits: bool,
}

impl<'a> Lanes<'a> {
    /// Analyses `parallel`, a loop of `program`, for gangs along `axis`. It is `None` if the loop must stay scalar.
    pub fn of(program: &'a Program, parallel: &'a Loop, axis: usize, known: Known<'a>) -> Option<Self> {
        let index = *parallel.indices.get(axis).filter(|_| support::runs_in_lanes(parallel))?;
        let (set_once, locals, committed, merging, leaking, divergent) = Default::default();
        let shapes = vec![None; program.variables.len()];
        let mut lanes = Self {
            program,
            known,
            index,
            shapes,
            set_once,
            locals,
            committed,
            merging,
            leaking,
            divergent,
            commits: false,
        };
        control::analyze(&mut lanes, parallel);
        Some(lanes)
    }

    /// The shape of a variable, or of the elements of an array.
    pub fn variable(&self, var: Var) -> Shape {
        self.shapes[var.0].unwrap_or(Shape::Uniform)
    }

    /// Whether a local variable has one value, wherever it is read.
    pub fn is_set_once(&self, var: Var) -> bool {
        self.set_once.contains(&var)
    }

    /// The shapes of the expressions in the statement `id`.
    pub fn at(&self, id: StatementId) -> Shapes<'_> {
        Shapes { lanes: self, may_assume: !self.committed.contains(&id) }
    }

    /// Whether a `Locate` can fault.
    pub fn is_checked(&self, locate: &Locate) -> bool {
        !locate.indices.is_empty() && !self.known.unchecked.contains(&locate.offset)
    }
}

/// The shapes of the expressions at one place in a loop. An expression that is not [`Shape::Varying`] gives the first
/// lane's value if it is evaluated as a scalar, with the first lane's value of each variable.
#[derive(Clone, Copy)]
pub struct Shapes<'a> {
    lanes: &'a Lanes<'a>,
    may_assume: bool,
}

impl Shapes<'_> {
    /// The conditions on which the shapes in `expr` hold, in a gang of `width` lanes. Each is evaluated as a scalar.
    pub fn assumptions(self, expr: &Expr, width: usize) -> Vec<Expr> {
        let mut conditions = Vec::new();
        self.classify(expr, &mut Some((width, &mut conditions)));
        conditions
    }

    /// The shape of an expression.
    pub fn of(self, expr: &Expr) -> Shape {
        self.classify(expr, &mut None)
    }

    /// The shape of the offset that a `Locate` finds.
    pub fn offset(self, locate: &Locate) -> Shape {
        let axes = locate.indices.iter().zip(&self.lanes.known.strides[locate.view]);
        axes.map(|(index, stride)| self.of(index).times(stride.map(|stride| stride as i64)))
            .fold(Shape::Uniform, Shape::plus)
    }

    /// Whether a `For` with these bounds makes as many turns in every lane. That holds on the bounds' own assumptions,
    /// and on [`Self::in_range`] of each.
    pub fn counts_alike(self, start: &Expr, end: &Expr) -> bool {
        match (self.of(start), self.of(end)) {
            (Shape::Uniform, Shape::Uniform) => true,
            (Shape::Linear(first), Shape::Linear(last)) => self.may_assume && first == last,
            _ => false,
        }
    }

    /// The condition that a [`Shape::Linear`] value does not wrap inside a gang of `width` lanes.
    pub fn in_range(self, expr: &Expr, width: usize) -> Expr {
        shape::ends(expr, self.of(expr), width).does_not_wrap
    }
}
