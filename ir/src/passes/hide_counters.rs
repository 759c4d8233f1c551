//! Makes an operand opaque in each comparison that NVRTC 13.0 could compile wrongly.
//!
//! Suppose that a loop leaves when a counter with a constant step passes a bound, that the counter moves away from
//! the bound and so can pass it only by wrapping, and that the counter's start and the bound are run-time values a
//! constant apart. `a.wrapping_add(k) < a` is the plainest case. NVRTC then takes the loop to leave there on its
//! first iteration, and deletes its other exits. The loop runs once, or never ends.
//!
//! The compiler reaches that form from many spellings, so this looks at where values come from and not at how they
//! are written. If one operand depends on a counter, and both depend on a common run-time value, one of them is made
//! opaque. The compiler then knows no distance between the two. An opaque value costs no instruction.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crate::expr::{Expr, Kind, Query};
use crate::id::Var;
use crate::op::BinaryOp;
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_expr, rewrite_program, rewrite_statement};
use crate::statement::{Statement, walk};

/// Hides from the target's compiler how far a loop's counter is from a value that it is compared with.
pub fn hide_counters(program: &mut Program) {
    let mut flow = DataFlow::of(program);
    if flow.variables.iter().any(|variable| variable.counter || variable.carried) {
        rewrite_program(&mut flow, program);
    }
}

/// A run-time value that is not computed from others.
#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Argument(i128),
    Table(usize),
    Extent(usize, usize),
    Query(Query),
    Index(Var),
    View(usize),
}

/// What a value may depend on.
#[derive(Clone, Copy, Default, PartialEq)]
struct Dependencies {
    /// A bit for each `Origin`. Origins share bits if there are many, which can only hide more operands.
    origins: u128,
    /// A variable or a view that a loop changes.
    carried: bool,
    /// A loop's index, or a sum that a loop carries.
    counter: bool,
}

impl Dependencies {
    fn or(self, other: Self) -> Self {
        Self {
            origins: self.origins | other.origins,
            carried: self.carried | other.carried,
            counter: self.counter | other.counter,
        }
    }
}

/// The dependencies of every value of a program, whatever path is taken.
#[derive(Default)]
struct DataFlow {
    bits: RefCell<HashMap<Origin, u128>>,
    variables: Vec<Dependencies>,
    views: Vec<Dependencies>,
    /// The origins of each test for equality. Where it holds, the compiler may put one side for the other.
    equated: Vec<u128>,
}

impl DataFlow {
    fn of(program: &Program) -> Self {
        let mut this = Self { variables: vec![Dependencies::default(); program.variables.len()], ..Self::default() };
        this.views = (0..program.views.len()).map(|view| this.origin(Origin::View(view))).collect();
        program.outer.indices.iter().for_each(|&index| this.variables[index.0] = this.origin(Origin::Index(index)));
        program.walk(&mut |statement| {
            if let Statement::Loop(_) | Statement::For { .. } | Statement::Nested { .. } = statement {
                statement.children().into_iter().for_each(|body| this.mark_carried(program, body));
            }
        });
        loop {
            let before = (this.variables.clone(), this.views.clone());
            program.walk(&mut |statement| this.propagate(program, statement));
            if this.variables == before.0 && this.views == before.1 {
                break;
            }
        }
        program.walk(&mut |statement| {
            statement.exprs().into_iter().for_each(|expr| expr.walk(&mut |node| this.note_equality(node)))
        });
        this
    }

    fn origin(&self, origin: Origin) -> Dependencies {
        let mut bits = self.bits.borrow_mut();
        let next = 1 << (bits.len() % u128::BITS as usize);
        Dependencies { origins: *bits.entry(origin).or_insert(next), ..Dependencies::default() }
    }

    fn mark_carried(&mut self, program: &Program, body: &[Statement]) {
        walk(body, &mut |statement| match statement {
            Statement::Assign { var, .. } => self.variables[var.0].carried |= program.variables[var.0].mutable,
            Statement::Store { location, .. } => self.views[location.view].carried = true,
            _ => {}
        });
    }

    fn propagate(&mut self, program: &Program, statement: &Statement) {
        let counter = Dependencies { counter: true, ..Dependencies::default() };
        match statement {
            Statement::Assign { var, value, .. } => self.add(*var, self.dependencies(value)),
            Statement::Load { var, location } | Statement::Atomic { old: Some(var), location, .. } => {
                self.add(*var, self.views[location.view]);
            }
            Statement::Store { location, value } => {
                self.views[location.view] = self.views[location.view].or(self.dependencies(value));
            }
            Statement::For { index, start, .. } => self.add(*index, self.dependencies(start).or(counter)),
            Statement::Call { function, arguments, results } => {
                let callee = &program.functions[function.0];
                callee
                    .parameters
                    .iter()
                    .zip(arguments)
                    .for_each(|(&var, argument)| self.add(var, self.dependencies(argument)));
                results.iter().zip(&callee.results).for_each(|(&var, result)| self.add(var, self.variables[result.0]));
            }
            Statement::Nested { bounds, parallel, .. } => {
                for (&index, range) in parallel.indices.iter().zip(bounds) {
                    self.add(index, self.dependencies(&range.start).or(counter));
                }
                if let Some(fold) = &parallel.fold {
                    for state in fold.combined_states() {
                        for (position, &var) in state.iter().enumerate() {
                            let from = [&fold.identity, &fold.item, &fold.left].map(|from| from[position]);
                            from.into_iter().for_each(|from| self.add(var, self.variables[from.0]));
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, var: Var, more: Dependencies) {
        self.variables[var.0] = self.variables[var.0].or(more);
    }

    fn dependencies(&self, expr: &Expr) -> Dependencies {
        let of_operands = || {
            expr.kind
                .operands()
                .into_iter()
                .fold(Dependencies::default(), |all, operand| all.or(self.dependencies(operand)))
        };
        match &*expr.kind {
            Kind::Variable(var) | Kind::Element { array: var, .. } => self.variables[var.0],
            Kind::Argument(index) => match index.integer() {
                Some(word) => self.origin(Origin::Argument(word)),
                None => Dependencies { origins: u128::MAX, ..Dependencies::default() },
            },
            Kind::Table { table, .. } => self.origin(Origin::Table(*table)),
            Kind::Extent { view, axis } => self.origin(Origin::Extent(*view, *axis)),
            Kind::Query(query) => self.origin(Origin::Query(*query)),
            Kind::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. } if !expr.ty.is_float() => {
                let sum = of_operands();
                Dependencies { counter: sum.counter | sum.carried, ..sum }
            }
            _ => of_operands(),
        }
    }

    fn note_equality(&mut self, expr: &Expr) {
        if let Kind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, left: a, right: b } = &*expr.kind {
            let (a, b) = (self.dependencies(a).origins, self.dependencies(b).origins);
            if a != 0 && b != 0 && !self.equated.contains(&(a | b)) {
                self.equated.push(a | b);
            }
        }
    }

    fn share_an_origin(&self, a: Dependencies, b: Dependencies) -> bool {
        let widen =
            |origins: u128| self.equated.iter().filter(|&&both| both & origins != 0).fold(origins, |a, b| a | b);
        let closure =
            std::iter::successors(Some(a.origins), |&origins| Some(widen(origins)).filter(|&all| all != origins));
        closure.last().is_some_and(|origins| origins & b.origins != 0)
    }

    /// The comparison of a loop's start with its end can make an outer loop leave. If both move, the loop keeps its
    /// known length.
    fn hide_end(&self, start: &Expr, end: &mut Expr) {
        let (first, last) = (self.dependencies(start), self.dependencies(end));
        if first.counter != last.counter && self.share_an_origin(first, last) {
            hide(end);
        }
    }
}

fn hide(expr: &mut Expr) {
    if !matches!(*expr.kind, Kind::Opaque(_)) {
        *expr = Expr::new(expr.ty, Kind::Opaque(expr.clone()));
    }
}

impl Rewriter for DataFlow {
    fn statement(&mut self, statement: &mut Statement) {
        rewrite_statement(self, statement);
        match statement {
            Statement::For { start, end, .. } => self.hide_end(start, end),
            Statement::Nested { bounds, .. } => {
                bounds.iter_mut().for_each(|range| self.hide_end(&range.start, &mut range.end));
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        use BinaryOp::{AddOverflows, Div, Ge, Gt, Le, Lt, Max, Min, Rem, SubOverflows};
        // The compiler can turn each of these into a comparison, as it does `a / b == 0`.
        if let Kind::Binary { op: Lt | Le | Gt | Ge | Min | Max | Div | Rem | AddOverflows | SubOverflows, left, right } =
            Arc::make_mut(&mut expr.kind)
            && left.ty.is_integer()
        {
            let (a, b) = (self.dependencies(left), self.dependencies(right));
            if (a.counter || b.counter) && self.share_an_origin(a, b) {
                // An operand that does not change can be made opaque once, before the loop.
                hide(if a.counter { right } else { left });
            }
        }
        rewrite_expr(self, expr);
    }
}
