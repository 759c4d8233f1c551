//! What is left of some code once a GPU's instructions have replaced the portable code that they stand for.

use std::collections::HashSet;

use einkorn_ir::{self as ir, Expr, Kind, Statement, Var};

/// Visits each statement that is left, from the last, with about as many operations as its expressions then have.
pub(super) fn walk(statements: &[Statement], visit: &mut impl FnMut(&Statement, usize)) {
    let (mut all, mut reads) = (Vec::new(), Reads::default());
    ir::walk(statements, &mut |statement| all.push(statement));
    for statement in all.into_iter().rev() {
        match statement {
            Statement::Assign { var, value, .. } if reads.by_dropped.contains(var) && !reads.by_kept.contains(var) => {
                reads.drop(value);
            }
            _ => visit(statement, statement.exprs().into_iter().map(|expr| reads.keep(expr) / 2).sum()),
        }
    }
}

/// The variables that later statements read.
#[derive(Default)]
struct Reads {
    by_kept: HashSet<Var>,
    by_dropped: HashSet<Var>,
}

impl Reads {
    fn drop(&mut self, expr: &Expr) {
        expr.each_variable(&mut |var| _ = self.by_dropped.insert(var));
    }

    /// Gives the number of nodes that are left.
    fn keep(&mut self, expr: &Expr) -> usize {
        match &*expr.kind {
            Kind::Vendor { is_exact: true, portable, arguments, .. } => {
                self.drop(portable);
                return 1 + arguments.iter().map(|argument| self.keep(argument)).sum::<usize>();
            }
            Kind::Variable(var) | Kind::Element { array: var, .. } => _ = self.by_kept.insert(*var),
            _ => {}
        }
        1 + expr.kind.operands().into_iter().map(|operand| self.keep(operand)).sum::<usize>()
    }
}
