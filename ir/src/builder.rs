//! Making a program, one statement at a time.

use crate::expr::{Expr, Kind};
use crate::id::{FunctionId, IdAllocator, Label, Var};
use crate::program::{Cause, Function, Message, Program, Report, Variable, ViewParameter};
use crate::scalar::Scalar;
use crate::statement::{Block, Locate, Location, Loop, Statement};

/// A program that is being made. Statements go to the end of the *current block*, which at first is the prologue.
///
/// The tables are public, since a front end learns of a variable's name or a view's writes after it has added them.
#[derive(Default)]
pub struct Builder {
    /// Becomes [`Program::variables`].
    pub variables: Vec<Variable>,
    /// Becomes [`Program::views`].
    pub views: Vec<ViewParameter>,
    /// Becomes [`Program::tables`].
    pub tables: Vec<Vec<u64>>,
    /// The `file:line` that new variables are given.
    pub location: &'static str,
    reports: Vec<Report>,
    messages: Vec<Message>,
    functions: Vec<Function>,
    current: Block,
    ids: IdAllocator,
}

/// Adds an item to a table, and gives its position.
fn add<T>(table: &mut Vec<T>, item: T) -> usize {
    table.push(item);
    table.len() - 1
}

impl Builder {
    /// Adds a statement to the current block.
    pub fn emit(&mut self, statement: Statement) {
        self.current.push(self.ids.statement(), statement);
    }

    /// The number of statements that have been emitted, in any block.
    pub fn statement_count(&self) -> usize {
        self.ids.statement_count()
    }

    /// Adds the statements of a block from this builder to the current block.
    pub fn append(&mut self, block: Block) {
        self.current.extend(block);
    }

    /// Makes `block` the current block, and gives the one that was.
    pub fn replace_block(&mut self, block: Block) -> Block {
        std::mem::replace(&mut self.current, block)
    }

    /// The statements that `build` emits, as a block of their own.
    pub fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = self.replace_block(Block::default());
        build(self);
        self.replace_block(outer)
    }

    /// A new label.
    pub fn label(&mut self) -> Label {
        self.ids.label()
    }

    /// Adds a variable.
    pub fn variable(&mut self, variable: Variable) -> Var {
        Var(add(&mut self.variables, variable))
    }

    /// Adds a variable that is neither an array nor mutable.
    pub fn scalar(&mut self, name: &'static str, ty: Scalar) -> Var {
        self.variable(Variable { name, location: self.location, ty, len: None, mutable: false })
    }

    /// Adds a view, and gives its number.
    pub fn view(&mut self, view: ViewParameter) -> usize {
        add(&mut self.views, view)
    }

    /// Adds a table unless there is one with the same words, and gives its number.
    pub fn table(&mut self, words: &[u64]) -> usize {
        self.tables.iter().position(|known| known == words).unwrap_or_else(|| add(&mut self.tables, words.to_vec()))
    }

    /// Adds a report, and gives its number.
    pub fn report(&mut self, report: Report) -> usize {
        add(&mut self.reports, report)
    }

    /// Adds a message, and gives its number.
    pub fn message(&mut self, message: Message) -> usize {
        add(&mut self.messages, message)
    }

    /// Adds a function.
    pub fn function(&mut self, function: Function) -> FunctionId {
        FunctionId(add(&mut self.functions, function))
    }

    /// The value of a variable that is not an array.
    pub fn value_of(&self, var: Var) -> Expr {
        Expr::new(self.variables[var.0].ty, Kind::Variable(var))
    }

    /// Evaluates `value` here, into a new variable, and gives that variable's value.
    pub fn evaluate(&mut self, name: &'static str, value: Expr) -> Expr {
        let var = self.scalar(name, value.ty);
        self.emit(Statement::Assign { var, index: None, value });
        self.value_of(var)
    }

    /// The same value, in a form that costs nothing to repeat.
    pub fn share(&mut self, name: &'static str, value: Expr) -> Expr {
        if value.size > 1 { self.evaluate(name, value) } else { value }
    }

    /// Finds an element of a view, and gives the location of its first byte.
    pub fn locate(&mut self, view: usize, indices: Vec<Expr>) -> Location {
        let report = Report::new(self.location, Cause::ViewIndex(view), 2 * indices.len());
        let (report, offset) = (self.report(report), self.scalar("at", Scalar::U64));
        self.emit(Statement::Locate(Locate { offset, view, indices, report, notes: Vec::new() }));
        Location { view, element: offset, byte: Expr::index(0) }
    }

    /// Reads the `ty` at `location`.
    pub fn load(&mut self, ty: Scalar, location: Location) -> Expr {
        let var = self.scalar("", ty);
        self.emit(Statement::Load { var, location });
        self.value_of(var)
    }

    /// Calls a function, and gives its results.
    pub fn call(&mut self, function: FunctionId, arguments: Vec<Expr>) -> Vec<Expr> {
        let returned = self.functions[function.0].results.clone();
        let results: Vec<_> = returned.iter().map(|result| self.scalar("", self.variables[result.0].ty)).collect();
        let values = results.iter().map(|&result| self.value_of(result)).collect();
        self.emit(Statement::Call { function, arguments, results });
        values
    }

    /// The program whose prologue is the current block. It has no teams and no epilogue until the caller sets them.
    pub fn finish(self, outer: Loop) -> Program {
        let Self { variables, views, tables, reports, messages, functions, current: prologue, ids, location: _ } = self;
        Program { variables, views, tables, reports, messages, functions, prologue, outer, ids, ..Program::default() }
    }
}
