//! Removes the code that a target's own math functions make needless.

use std::collections::HashSet;

use super::remove_unused;
use crate::expr::{Expr, Kind};
use crate::id::{Label, StatementId, Var};
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_block, rewrite_expr, rewrite_program};
use crate::statement::{Block, Statement, walk};

/// Sets the portable result of each inexact [`Kind::Vendor`] to zero, and removes all code whose results then go nowhere.
/// The program keeps its meaning only with fast math. A C compiler drops the same code, but first checks it, and an `f32`
/// function's may use types that the target lacks.
pub fn drop_portable_math(program: &mut Program) {
    rewrite_program(&mut Zeroer, program);
    let mut live = Live::default();
    live.variables.extend(program.result);
    let mut folds = Vec::from_iter(&program.outer.fold);
    program.walk(&mut |statement| folds.extend(statement.fold()));
    live.variables.extend(folds.iter().flat_map(|fold| [&fold.identity, &fold.item, &fold.left]).flatten());
    live.variables.extend(program.functions.iter().flat_map(|function| &function.results));
    for function in &program.functions {
        let mut has_effects = false;
        walk(&function.body, &mut |statement| has_effects |= live.has_effects(statement));
        live.functions_with_effects.push(has_effects);
    }
    loop {
        let before = live.statements.len();
        program
            .functions
            .iter()
            .map(|function| &function.body)
            .chain(program.parts())
            .for_each(|part| _ = live.mark(part));
        if live.statements.len() == before {
            break;
        }
    }
    rewrite_program(&mut live, program);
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

/// What is known to matter so far.
#[derive(Default)]
struct Live {
    statements: HashSet<StatementId>,
    variables: HashSet<Var>,
    labels: HashSet<Label>,
    functions_with_effects: Vec<bool>,
}

impl Live {
    fn has_effects(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Call { function, .. } => self.functions_with_effects[function.0],
            Statement::Locate(_) | Statement::Store { .. } | Statement::Atomic { .. } => true,
            other => matches!(other, Statement::Nested { .. } | Statement::Fault { .. } | Statement::Print { .. }),
        }
    }

    /// Gives whether anything in the block is live.
    fn mark(&mut self, block: &Block) -> bool {
        let mut any = false;
        for (id, statement) in block.with_ids().collect::<Vec<_>>().into_iter().rev() {
            let has_live_parts = statement.children().into_iter().filter(|inner| self.mark(inner)).count() != 0;
            let is_live = match statement {
                Statement::Break(label) => self.labels.contains(label),
                _ => self.has_effects(statement) || statement.targets().iter().any(|var| self.variables.contains(var)),
            };
            if is_live || has_live_parts {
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

impl Rewriter for Live {
    fn block(&mut self, block: &mut Block) {
        let all = std::mem::take(block);
        block.extend(all.into_iter().filter(|(id, _)| self.statements.contains(id)));
        rewrite_block(self, block);
    }
}
