//! A visitor that can change what it visits.

use std::sync::Arc;

use crate::expr::{Expr, Kind};
use crate::id::{Label, StatementId, Var};
use crate::program::Program;
use crate::statement::{Block, Locate, Location, Loop, Operands, Statement};

/// Changes a program in place.
///
/// By default each method visits what is inside its node. A method that is overridden calls the `rewrite_*` function
/// of the same name to do that, before or after its own work.
pub trait Rewriter {
    /// Visits a block. This is the place to add or remove statements.
    fn block(&mut self, block: &mut Block) {
        rewrite_block(self, block);
    }

    /// Visits a statement.
    fn statement(&mut self, statement: &mut Statement) {
        rewrite_statement(self, statement);
    }

    /// Visits an expression.
    fn expr(&mut self, expr: &mut Expr) {
        rewrite_expr(self, expr);
    }

    /// Visits each mention of a variable.
    fn var(&mut self, _var: &mut Var) {}

    /// Visits each mention of a label.
    fn label(&mut self, _label: &mut Label) {}

    /// Visits the id of each statement.
    fn statement_id(&mut self, _id: &mut StatementId) {}
}

/// Visits the functions of a program, and then the code of its launch.
pub fn rewrite_program<R: Rewriter + ?Sized>(rewriter: &mut R, program: &mut Program) {
    for function in &mut program.functions {
        function.parameters.iter_mut().chain(&mut function.results).for_each(|var| rewriter.var(var));
        rewriter.block(&mut function.body);
    }
    rewriter.block(&mut program.prologue);
    rewrite_loop(rewriter, &mut program.outer);
    rewriter.block(&mut program.epilogue);
    program.result.iter_mut().for_each(|var| rewriter.var(var));
}

/// Visits the statements of a block.
pub fn rewrite_block<R: Rewriter + ?Sized>(rewriter: &mut R, block: &mut Block) {
    for (id, statement) in block.with_ids_mut() {
        rewriter.statement_id(id);
        rewriter.statement(statement);
    }
}

/// Visits all that is directly inside a statement.
pub fn rewrite_statement<R: Rewriter + ?Sized>(rewriter: &mut R, statement: &mut Statement) {
    match statement {
        Statement::Assign { var, index, value } => {
            index.iter_mut().chain([value]).for_each(|expr| rewriter.expr(expr));
            rewriter.var(var);
        }
        Statement::Locate(Locate { offset, indices, notes, .. }) => {
            indices.iter_mut().chain(notes).for_each(|index| rewriter.expr(index));
            rewriter.var(offset);
        }
        Statement::Load { var, location } => {
            rewrite_location(rewriter, location);
            rewriter.var(var);
        }
        Statement::Store { location, value } => {
            rewrite_location(rewriter, location);
            rewriter.expr(value);
        }
        Statement::Atomic { old, location, operands, .. } => {
            rewrite_location(rewriter, location);
            operands.iter_mut().for_each(|operand| rewriter.expr(operand));
            old.iter_mut().for_each(|var| rewriter.var(var));
        }
        Statement::If { condition, then, otherwise } => {
            rewriter.expr(condition);
            rewriter.block(then);
            rewriter.block(otherwise);
        }
        Statement::Block { label, body } => {
            rewriter.label(label);
            rewriter.block(body);
        }
        Statement::Break(label) => rewriter.label(label),
        Statement::Loop(body) => rewriter.block(body),
        Statement::For { index, start, end, body } => {
            rewriter.expr(start);
            rewriter.expr(end);
            rewriter.var(index);
            rewriter.block(body);
        }
        Statement::Nested { bounds, parallel, .. } => {
            bounds.iter_mut().flat_map(|range| [&mut range.start, &mut range.end]).for_each(|end| rewriter.expr(end));
            rewrite_loop(rewriter, parallel);
        }
        Statement::Call { arguments, results, .. } => {
            arguments.iter_mut().for_each(|argument| rewriter.expr(argument));
            results.iter_mut().for_each(|var| rewriter.var(var));
        }
        Statement::Fault { operands, .. } | Statement::Print { operands, .. } => match operands {
            Operands::Listed(words) => words.iter_mut().for_each(|word| rewriter.expr(word)),
            Operands::Array(var) => rewriter.var(var),
        },
    }
}

/// Visits the variable and the operands of an expression, and brings its size up to date. Other holders of the same
/// tree do not see the changes.
pub fn rewrite_expr<R: Rewriter + ?Sized>(rewriter: &mut R, expr: &mut Expr) {
    let kind = Arc::make_mut(&mut expr.kind);
    if let Kind::Variable(var) | Kind::Element { array: var, .. } = kind {
        rewriter.var(var);
    }
    kind.operands_mut().into_iter().for_each(|operand| rewriter.expr(operand));
    expr.size = kind.size();
}

fn rewrite_location<R: Rewriter + ?Sized>(rewriter: &mut R, location: &mut Location) {
    rewriter.var(&mut location.element);
    rewriter.expr(&mut location.byte);
}

fn rewrite_loop<R: Rewriter + ?Sized>(rewriter: &mut R, parallel: &mut Loop) {
    parallel.indices.iter_mut().for_each(|var| rewriter.var(var));
    rewriter.block(&mut parallel.body);
    let Some(fold) = &mut parallel.fold else { return };
    let states = [&mut fold.identity, &mut fold.item, &mut fold.left, &mut fold.right, &mut fold.total];
    states.into_iter().flatten().for_each(|var| rewriter.var(var));
    rewriter.block(&mut fold.join);
    if let Some(scan) = &mut fold.scan {
        scan.exclusive.iter_mut().chain(&mut scan.inclusive).for_each(|var| rewriter.var(var));
        rewriter.block(&mut scan.body);
    }
}
