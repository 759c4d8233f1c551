//! Checks the rules that the IR's types state, as far as they do not depend on run-time values.

use std::collections::HashSet;
use std::fmt;

use crate::expr::{Expr, Kind, Query};
use crate::id::{FunctionId, Label, StatementId, Var};
use crate::program::{Program, Variable};
use crate::scalar::Scalar;
use crate::statement::{Block, Locate, Location, Loop, Operands, Statement};

/// A rule that a program breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The statement that breaks it, if it is a rule about statements.
    pub statement: Option<StatementId>,
    /// What is wrong.
    pub reason: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.statement {
            Some(id) => write!(f, "statement #{}: {}", id.0, self.reason),
            None => f.write_str(&self.reason),
        }
    }
}

impl std::error::Error for VerifyError {}

/// Checks that a program is well formed.
///
/// # Errors
///
/// The first rule that it breaks.
pub fn verify(program: &Program) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        program,
        variables: vec![Usage::default(); program.variables.len()],
        function: None,
        function_effects: Vec::new(),
        effects: 0,
        ids: HashSet::new(),
        labels: HashSet::new(),
        open_labels: Vec::new(),
    };
    verifier.program()
}

type Checked<T = ()> = Result<T, VerifyError>;

macro_rules! ensure {
    ($condition:expr, $($reason:tt)*) => {
        if !$condition {
            return Err(VerifyError { statement: None, reason: format!($($reason)*) });
        }
    };
}

fn entry<'a, T>(table: &'a [T], position: usize, what: &str) -> Checked<&'a T> {
    ensure!(position < table.len(), "there is no {what} {position}");
    Ok(&table[position])
}

/// What the statements so far have done with a variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_mentioned: bool,
    /// The function that mentions it, or `None` for the launch's own code.
    function: Option<FunctionId>,
    is_set: bool,
    /// The view in which a `Locate` has set it.
    located_in: Option<usize>,
}

struct Verifier<'a> {
    program: &'a Program,
    variables: Vec<Usage>,
    /// The function that is being checked.
    function: Option<FunctionId>,
    /// Whether each function so far writes or prints.
    function_effects: Vec<bool>,
    /// The number of statements so far that write or print.
    effects: usize,
    ids: HashSet<StatementId>,
    labels: HashSet<Label>,
    /// The labels that a `Break` can name here.
    open_labels: Vec<Label>,
}

impl<'a> Verifier<'a> {
    fn program(&mut self) -> Checked {
        let program = self.program;
        for (number, function) in program.functions.iter().enumerate() {
            self.function = Some(FunctionId(number));
            function.parameters.iter().try_for_each(|&var| self.set_scalar(var).map(drop))?;
            let has_effects = self.has_effects(&function.body)?;
            self.function_effects.push(has_effects);
            for &result in &function.results {
                self.read_scalar(result)?;
                ensure!(!function.parameters.contains(&result), "variable {} is a parameter and a result", result.0);
            }
        }
        self.function = None;
        ensure!(!self.has_effects(&program.prologue)?, "the prologue writes or prints");
        ensure!(!program.is_team || program.outer.indices.is_empty(), "a loop over teams has indices");
        self.parallel(&program.outer)?;
        self.block(&program.epilogue)?;
        program.result.map_or(Ok(()), |result| self.word_array(result).map(drop))
    }

    fn variable(&mut self, var: Var) -> Checked<&'a Variable> {
        let variable = entry(&self.program.variables, var.0, "variable")?;
        let usage = &mut self.variables[var.0];
        ensure!(!usage.is_mentioned || usage.function == self.function, "variable {} is another function's", var.0);
        (usage.is_mentioned, usage.function) = (true, self.function);
        Ok(variable)
    }

    fn set(&mut self, var: Var) -> Checked<&'a Variable> {
        let variable = self.variable(var)?;
        self.variables[var.0].is_set = true;
        Ok(variable)
    }

    fn set_scalar(&mut self, var: Var) -> Checked<Scalar> {
        self.set(var)?;
        self.read_scalar(var)
    }

    fn read_scalar(&mut self, var: Var) -> Checked<Scalar> {
        let variable = self.variable(var)?;
        ensure!(variable.len.is_none(), "variable {} is an array, and has no index", var.0);
        ensure!(self.variables[var.0].is_set, "variable {} is read before any statement sets it", var.0);
        Ok(variable.ty)
    }

    fn element(&mut self, array: Var, index: &Expr) -> Checked<Scalar> {
        let variable = self.variable(array)?;
        ensure!(variable.len.is_some(), "variable {} is not an array, and has an index", array.0);
        self.expect(index, Scalar::U64)?;
        Ok(variable.ty)
    }

    /// Gives the array's length.
    fn word_array(&mut self, var: Var) -> Checked<usize> {
        let Variable { ty, len, .. } = *self.variable(var)?;
        ensure!(ty == Scalar::U64 && len.is_some(), "variable {} is not an array of words", var.0);
        Ok(len.unwrap_or(0))
    }

    fn block(&mut self, block: &Block) -> Checked {
        block.with_ids().try_for_each(|(id, statement)| {
            let checked = self.statement(id, statement);
            checked.map_err(|error| VerifyError { statement: error.statement.or(Some(id)), ..error })
        })
    }

    /// Checks a block, and says whether it writes or prints.
    fn has_effects(&mut self, block: &Block) -> Checked<bool> {
        let before = self.effects;
        self.block(block)?;
        Ok(self.effects != before)
    }

    fn parallel(&mut self, parallel: &Loop) -> Checked {
        let outer_labels = std::mem::take(&mut self.open_labels);
        for &index in &parallel.indices {
            ensure!(self.set_scalar(index)?.is_integer(), "the index {} is not an integer", index.0);
        }
        self.block(&parallel.body)?;
        if let Some(fold) = &parallel.fold {
            let mut types = |state: &[Var]| -> Checked<Vec<_>> {
                state.iter().map(|&var| self.set(var).map(|variable| (variable.ty, variable.len))).collect()
            };
            let identity = types(&fold.identity)?;
            for state in fold.combined_states().chain([&fold.item]) {
                ensure!(types(state)? == identity, "the states of a reduction differ in their types");
            }
            ensure!(!self.has_effects(&fold.join)?, "the join of a reduction writes or prints");
            fold.scan.iter().try_for_each(|scan| self.block(&scan.body))?;
        }
        self.open_labels = outer_labels;
        Ok(())
    }

    fn statement(&mut self, id: StatementId, statement: &Statement) -> Checked {
        let program = self.program;
        ensure!(self.ids.insert(id), "two statements have this id");
        match statement {
            Statement::Assign { var, index, value } => {
                let found = self.expr(value)?;
                let ty = match index {
                    Some(index) => self.element(*var, index)?,
                    None => self.set_scalar(*var)?,
                };
                ensure!(found == ty, "expected {ty}, found {found}");
            }
            Statement::Locate(Locate { offset, view, indices, report, notes }) => {
                let rank = entry(&program.views, *view, "view")?.rank;
                ensure!(indices.len() == rank, "view {view} has rank {rank}, and {} indices", indices.len());
                indices.iter().chain(notes).try_for_each(|word| self.expect(word, Scalar::U64))?;
                ensure!(
                    entry(&program.reports, *report, "report")?.words == 2 * rank + notes.len(),
                    "the report has another rank"
                );
                ensure!(self.set_scalar(*offset)? == Scalar::U64, "an offset is not a u64");
                self.variables[offset.0].located_in = Some(*view);
            }
            Statement::Load { var, location } => {
                let ty = self.set_scalar(*var)?;
                self.location(location, ty)?;
            }
            Statement::Store { location, value } => {
                let ty = self.expr(value)?;
                self.write(location, ty)?;
            }
            Statement::Atomic { old, ty, location, op, operands } => {
                ensure!(operands.len() == op.operand_count(), "{op:?} has {} operands", operands.len());
                operands.iter().try_for_each(|operand| self.expect(operand, *ty))?;
                self.write(location, *ty)?;
                if let Some(old) = old {
                    ensure!(self.set_scalar(*old)? == *ty, "the old value is not a {ty}");
                }
            }
            Statement::If { condition, then, otherwise } => {
                self.expect(condition, Scalar::Bool)?;
                self.block(then)?;
                self.block(otherwise)?;
            }
            Statement::Block { label, body } => {
                ensure!(self.labels.insert(*label), "two blocks have the label {}", label.0);
                self.open_labels.push(*label);
                self.block(body)?;
                self.open_labels.pop();
            }
            Statement::Break(label) => {
                ensure!(self.open_labels.contains(label), "no block that it can leave has the label {}", label.0)
            }
            Statement::Loop(body) => self.block(body)?,
            Statement::For { index, start, end, body } => {
                self.range(*index, start, end)?;
                self.block(body)?;
            }
            Statement::Nested { bounds, parallel, .. } => {
                ensure!(program.is_team && self.function.is_none(), "a nested loop is outside a team's own code");
                ensure!(bounds.len() == parallel.indices.len(), "a nested loop does not have a range for each index");
                for (&index, range) in parallel.indices.iter().zip(bounds) {
                    self.range(index, &range.start, &range.end)?;
                }
                self.parallel(parallel)?;
            }
            Statement::Call { function, arguments, results } => {
                self.effects += usize::from(*entry(&self.function_effects, function.0, "earlier function")?);
                let callee = &program.functions[function.0];
                let types = |vars: &[Var]| vars.iter().map(|var| program.variables[var.0].ty).collect::<Vec<_>>();
                let given = arguments.iter().map(|argument| self.expr(argument)).collect::<Checked<Vec<_>>>()?;
                ensure!(given == types(&callee.parameters), "the arguments do not match the function's parameters");
                let taken = results.iter().map(|&result| self.set_scalar(result)).collect::<Checked<Vec<_>>>()?;
                ensure!(taken == types(&callee.results), "the variables do not match the function's results");
            }
            Statement::Fault { report, operands } => {
                self.operands(operands, entry(&program.reports, *report, "report")?.words)?;
            }
            Statement::Print { message, operands } => {
                self.effects += 1;
                ensure!(statement.exprs().is_empty(), "a message's words are not in an array");
                self.operands(operands, entry(&program.messages, *message, "message")?.words)?;
            }
        }
        Ok(())
    }

    fn range(&mut self, index: Var, start: &Expr, end: &Expr) -> Checked {
        let ty = self.expr(start)?;
        self.expect(end, ty)?;
        ensure!(ty.is_integer() && self.set_scalar(index)? == ty, "the index {} cannot count in {ty}", index.0);
        Ok(())
    }

    fn location(&mut self, Location { view, element, byte }: &Location, ty: Scalar) -> Checked {
        self.read_scalar(*element)?;
        ensure!(self.variables[element.0].located_in == Some(*view), "the element was not located in view {view}");
        self.expect(byte, Scalar::U64)?;
        let room = self.program.views[*view].element_bytes as i128 - ty.bytes() as i128;
        ensure!(byte.integer().is_none_or(|byte| byte <= room), "the {ty} is outside its element");
        Ok(())
    }

    fn write(&mut self, location: &Location, ty: Scalar) -> Checked {
        self.effects += 1;
        self.location(location, ty)?;
        ensure!(self.program.views[location.view].written, "view {} is not marked as written", location.view);
        Ok(())
    }

    fn operands(&mut self, operands: &Operands, expected: usize) -> Checked {
        let count = match operands {
            Operands::Listed(words) => {
                words.iter().try_for_each(|word| self.expect(word, Scalar::U64))?;
                words.len()
            }
            Operands::Array(var) => self.word_array(*var)?,
        };
        ensure!(count == expected, "the text takes {expected} words, and is given {count}");
        Ok(())
    }

    fn expect(&mut self, expr: &Expr, ty: Scalar) -> Checked {
        ensure!(self.expr(expr)? == ty, "expected {ty}, found {}", expr.ty);
        Ok(())
    }

    /// Checks an expression, and gives its type.
    fn expr(&mut self, expr: &Expr) -> Checked<Scalar> {
        let (program, ty) = (self.program, expr.ty);
        ensure!(expr.size == expr.kind.size(), "an expression's size is out of date");
        let computed = match &*expr.kind {
            Kind::Constant(word) => {
                ensure!(ty.truncate(*word) == *word, "{word:#x} is not the word of a {ty}");
                ty
            }
            Kind::Variable(var) => self.read_scalar(*var)?,
            Kind::Element { array, index } => self.element(*array, index)?,
            Kind::Argument(index) => self.expect(index, Scalar::U64).map(|()| ty)?,
            Kind::Table { table, index } => {
                entry(&program.tables, *table, "table")?;
                self.expect(index, Scalar::U64).map(|()| ty)?
            }
            Kind::Extent { view, axis } => {
                ensure!(*axis < entry(&program.views, *view, "view")?.rank, "view {view} has no axis {axis}");
                Scalar::U64
            }
            Kind::PerThread(view) => entry(&program.views, *view, "view").map(|_| Scalar::Bool)?,
            Kind::Query(query) => {
                ensure!(program.is_team || *query == Query::OnDevice, "{query:?} is asked outside a team");
                query.ty()
            }
            Kind::Unary { op, operand } => {
                ensure!(op.accepts(self.expr(operand)?), "{op:?} does not accept {}", operand.ty);
                op.result_type(operand.ty)
            }
            Kind::Binary { op, left, right } => {
                ensure!(op.accepts(self.expr(left)?), "{op:?} does not accept {}", left.ty);
                self.expect(right, left.ty).map(|()| op.result_type(left.ty))?
            }
            Kind::Vendor { is_exact: true, portable, arguments, .. } => {
                arguments.iter().try_for_each(|argument| self.expr(argument).map(drop))?;
                self.expr(portable)?
            }
            Kind::MulAdd(_) | Kind::Vendor { .. } => {
                ensure!(ty.is_float(), "a math function does not accept {ty}");
                expr.kind.operands().into_iter().try_for_each(|operand| self.expect(operand, ty)).map(|()| ty)?
            }
            Kind::Select { condition, then, otherwise } => {
                self.expect(condition, Scalar::Bool)?;
                self.expect(then, ty)?;
                self.expr(otherwise)?
            }
            Kind::Cast(operand) => self.expr(operand).map(|_| ty)?,
            Kind::Bitcast(operand) => {
                let from = self.expr(operand)?;
                let (float, integer) = if from.is_float() { (from, ty) } else { (ty, from) };
                let fits = float.is_float() && integer.is_integer() && !integer.is_signed();
                ensure!(fits && integer.bits() >= float.bits(), "there is no bitcast from {from} to {ty}");
                ty
            }
            Kind::Opaque(operand) => {
                ensure!(ty.is_integer(), "a {ty} cannot be opaque");
                self.expr(operand)?
            }
        };
        ensure!(computed == ty, "an expression of type {computed} is marked as {ty}");
        Ok(ty)
    }
}
