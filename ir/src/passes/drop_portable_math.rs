//! Removes the code that a target's own math functions make needless.

use std::collections::HashSet;

use super::remove_unused;
use crate::expr::{Expr, Kind};
use crate::id::{Label, StatementId, Var};
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_expr, rewrite_program};
use crate::statement::{Block, Statement, walk};

/// Sets the portable result of each inexact [`Kind::Vendor`] to zero, and removes the code that computed it, with that
/// code's own checks. The program keeps its meaning only with fast math, and only if it is not fused, since fusion lets
/// other code reuse those values.
///
/// A C compiler drops most of the same code, but an `f32` function's may use a type that the target lacks.
pub fn drop_portable_math(program: &mut Program) {
    let before = Slice::of(program);
    rewrite_program(&mut Zeroer, program);
    let after = Slice::of(program);
    let mut dropped = Slice {
        statements: &before.statements - &after.statements,
        variables: &before.variables - &after.variables,
        labels: HashSet::new(),
    };
    rewrite_program(&mut dropped, program);
    remove_unused(program);
}

struct Zeroer;

impl Rewriter for Zeroer {
    fn expr(&mut self, expr: &mut Expr) {
        if let Kind::Vendor { name, is_exact: false, arguments, .. } = &*expr.kind {
            let (portable, arguments) = (Expr::word(expr.ty, 0), arguments.clone());
            *expr = Expr::new(expr.ty, Kind::Vendor { name, is_exact: false, portable, arguments });
        }
        rewrite_expr(self, expr);
    }
}

/// The statements that call a vendor's function, and all that they depend on.
#[derive(Default)]
struct Slice {
    statements: HashSet<StatementId>,
    variables: HashSet<Var>,
    labels: HashSet<Label>,
}

impl Slice {
    fn of(program: &Program) -> Self {
        let mut slice = Self::default();
        loop {
            let known = slice.statements.len();
            for part in program.functions.iter().map(|function| &function.body).chain(program.parts()) {
                slice.grow(part);
            }
            if slice.statements.len() == known {
                return slice;
            }
        }
    }

    /// Gives whether any of the block is in the slice.
    fn grow(&mut self, block: &Block) -> bool {
        let mut any = false;
        for (id, statement) in block.with_ids().collect::<Vec<_>>().into_iter().rev() {
            let mut is_in = statement.children().into_iter().filter(|inner| self.grow(inner)).count() != 0
                || statement.targets().iter().any(|var| self.variables.contains(var))
                || matches!(statement, Statement::Break(label) if self.labels.contains(label));
            for expr in statement.exprs() {
                expr.walk(&mut |node| is_in |= matches!(*node.kind, Kind::Vendor { is_exact: false, .. }));
            }
            if is_in {
                any = true;
                self.statements.insert(id);
                statement.each_read(&mut |var| _ = self.variables.insert(var));
                if let Statement::Block { label, .. } = statement {
                    self.labels.insert(*label);
                }
            }
        }
        any
    }
}

/// Removes the slice, and whatever is computed from it.
impl Rewriter for Slice {
    fn block(&mut self, block: &mut Block) {
        for (id, mut statement) in std::mem::take(block) {
            let mut is_dropped = self.statements.contains(&id);
            statement.each_read(&mut |var| is_dropped |= self.variables.contains(&var));
            if is_dropped {
                walk(std::slice::from_ref(&statement), &mut |inner| self.variables.extend(inner.targets()));
            } else {
                self.statement(&mut statement);
                block.push(id, statement);
            }
        }
    }
}
