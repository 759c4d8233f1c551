//! Compares and divides in 32 bits, and tells the compiler that a loop's bounds fit in them.

use crate::analysis::{half_of, wide_operands};
use crate::expr::{Expr, Kind};
use crate::id::StatementId;
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_expr, rewrite_program, rewrite_statement};
use crate::statement::Statement;

/// Rewrites the 64-bit operations in these statements, for launches in which their operands
/// [fit in 32 bits](crate::Analysis::narrowable). The program's analysis still holds afterwards.
pub fn narrow(program: &mut Program, statements: &[StatementId]) {
    rewrite_program(&mut Narrower { statements, is_chosen: false }, program);
}

struct Narrower<'a> {
    statements: &'a [StatementId],
    /// Whether the current statement is one of `statements`.
    is_chosen: bool,
}

impl Rewriter for Narrower<'_> {
    fn statement_id(&mut self, id: &mut StatementId) {
        self.is_chosen = self.statements.contains(id);
    }

    fn statement(&mut self, statement: &mut Statement) {
        let is_chosen = self.is_chosen;
        rewrite_statement(self, statement);
        // The index stays wide, so that an unrolled turn's offset can move into its address.
        if is_chosen
            && let Statement::For { start, end, .. } = statement
            && let (wide, Some(half)) = (start.ty, half_of(start.ty))
        {
            (*start, *end) = (start.clone().cast(half).cast(wide), end.clone().cast(half).cast(wide));
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if !self.is_chosen {
            return;
        }
        rewrite_expr(self, expr);
        if let (Some(operands), Kind::Binary { op, .. }) = (wide_operands(expr), &*expr.kind) {
            let [left, right] = operands.map(|wide| wide.clone().cast(half_of(wide.ty).expect("it has 64 bits")));
            *expr = left.binary(*op, right).cast(expr.ty);
        }
    }
}
