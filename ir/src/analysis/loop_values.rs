//! How the values in a loop's body depend on its indices.

use std::collections::{HashMap, HashSet};

use crate::expr::{Expr, Kind};
use crate::id::Var;
use crate::op::BinaryOp;
use crate::program::Program;
use crate::statement::{Statement, walk};

/// A variable whose formula has more nodes is taken to be unknown, so that formulas cannot grow exponentially.
const LARGEST_FORMULA: u32 = 48;

/// The variables of a loop's body, as formulas of its indices and of values from outside.
pub struct LoopValues {
    /// The value of each variable that is set once.
    definitions: HashMap<Var, Expr>,
    formulas: HashMap<Var, Expr>,
    /// The variables that the body sets, and that have no formula.
    unknown: HashSet<Var>,
    indices: Vec<Var>,
}

impl LoopValues {
    /// Finds the formulas.
    pub fn of(program: &Program, indices: &[Var], body: &[Statement]) -> Self {
        let mut assignments = HashMap::new();
        walk(body, &mut |statement| {
            let inner = if let Statement::Nested { parallel, .. } = statement { &parallel.indices[..] } else { &[] };
            statement.targets().iter().chain(inner).for_each(|&var| *assignments.entry(var).or_insert(0) += 1);
        });
        let unknown = assignments.keys().copied().collect();
        let (definitions, formulas) = Default::default();
        let mut values = Self { definitions, formulas, unknown, indices: indices.to_vec() };
        walk(body, &mut |statement| {
            if let Statement::Assign { var, index: None, value } = statement
                && assignments[var] == 1
                && !program.variables[var.0].mutable
            {
                values.definitions.insert(*var, value.clone());
                if let Some(formula) = values.formula(value).filter(|formula| formula.size <= LARGEST_FORMULA) {
                    values.formulas.insert(*var, formula);
                    values.unknown.remove(var);
                }
            }
        });
        values
    }

    /// What was assigned to `expr`, if it is a variable that the body sets once. Otherwise `expr` itself.
    pub fn definition<'a>(&'a self, mut expr: &'a Expr) -> &'a Expr {
        while let Kind::Variable(var) = *expr.kind
            && let Some(value) = self.definitions.get(&var)
        {
            expr = value;
        }
        expr
    }

    /// The value in terms of the indices and of what is set outside the loop. It can be evaluated before the loop.
    pub fn formula(&self, expr: &Expr) -> Option<Expr> {
        let mut is_known = !expr.can_trap();
        expr.each_variable(&mut |var| is_known &= !self.unknown.contains(&var));
        is_known.then(|| expr.substituted(&|var| self.formulas.get(&var).cloned()))
    }

    /// Whether the value is the same at every turn.
    pub fn is_invariant(&self, expr: &Expr) -> bool {
        self.formula(expr).is_some_and(|formula| self.indices.iter().all(|&index| !formula.mentions(index)))
    }

    /// Whether the value is `index`, widened to 64 bits, plus something invariant. The sum may wrap.
    pub fn steps_with(&self, expr: &Expr, index: Var) -> bool {
        self.formula(expr).is_some_and(|formula| self.has_unit_step(&formula, index))
    }

    fn has_unit_step(&self, formula: &Expr, index: Var) -> bool {
        let is_index = |expr: &Expr| matches!(*expr.kind, Kind::Variable(var) if var == index);
        let steps = |moving, fixed| self.has_unit_step(moving, index) && self.is_invariant(fixed);
        formula.ty.bits() == 64
            && formula.ty.is_integer()
            && match &*formula.kind {
                Kind::Cast(operand) => is_index(operand) || self.has_unit_step(operand, index),
                Kind::Binary { op: BinaryOp::Add, left, right } => steps(left, right) || steps(right, left),
                Kind::Binary { op: BinaryOp::Sub, left, right } => steps(left, right),
                _ => is_index(formula),
            }
    }
}
