//! The text form of a program. A variable is its name and its number, as it is in generated C.

use std::fmt::{self, Display, Formatter};

use crate::expr::{Expr, Kind};
use crate::id::Var;
use crate::op;
use crate::program::{Cause, Program, Variable};
use crate::scalar::Scalar;
use crate::statement::{Block, Location, Loop, Operands, Statement};

/// With `{:#}`, each statement ends with its id. It may panic for a program that does not [`verify`](crate::verify).
impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Printer { program: self, out, depth: 0, suffix: String::new() }.program()
    }
}

struct Printer<'a, 'b> {
    program: &'a Program,
    out: &'a mut Formatter<'b>,
    depth: usize,
    /// What the next line ends with.
    suffix: String,
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

impl Printer<'_, '_> {
    fn line(&mut self, text: &str) -> fmt::Result {
        writeln!(self.out, "{}{text}{}", "    ".repeat(self.depth), std::mem::take(&mut self.suffix))
    }

    fn program(&mut self) -> fmt::Result {
        let program = self.program;
        for (number, view) in program.views.iter().enumerate() {
            let flags = [(view.is_split, ", split"), (view.scratch, ", scratch"), (view.written, ", written")];
            let flags: String = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, text)| *text).collect();
            let (name, rank, bytes) = (view.name, view.rank, view.element_bytes);
            self.line(&format!("view{number} {name:?}: rank {rank}, elements of {bytes} bytes{flags}"))?;
        }
        for (number, words) in program.tables.iter().enumerate() {
            self.line(&format!("table{number}: [{}]", list(words, |word| format!("{word:#x}"))))?;
        }
        for (number, report) in program.reports.iter().enumerate() {
            let cause = match report.cause {
                Cause::Fixed(text) => format!("{text:?}"),
                Cause::ViewIndex(view) => format!("index outside view{view}"),
                Cause::ArrayIndex => "index outside an array".to_owned(),
                Cause::Formatted(_) => "panic".to_owned(),
            };
            self.line(&format!("report{number} at {:?}: {cause}", report.location))?;
        }
        for (number, message) in program.messages.iter().enumerate() {
            self.line(&format!("message{number}: {}", if message.to_stderr { "stderr" } else { "stdout" }))?;
        }
        for (number, variable) in program.variables.iter().enumerate() {
            if variable.mutable || variable.len.is_some() {
                self.line(&format!("{} {}", if variable.mutable { "mut" } else { "let" }, self.typed(Var(number))))?;
            }
        }
        for (number, function) in program.functions.iter().enumerate() {
            let (parameters, results) = (self.all_typed(&function.parameters), self.all_typed(&function.results));
            self.braced(&format!("function{number} {:?}({parameters}) -> ({results})", function.name), &function.body)?;
        }
        if !program.prologue.is_empty() {
            self.braced("prologue", &program.prologue)?;
        }
        let indices = if program.is_team { "team".to_owned() } else { self.all_typed(&program.outer.indices) };
        self.parallel(&format!("parallel ({indices})"), &program.outer)?;
        if !program.epilogue.is_empty() {
            self.braced(&format!("epilogue -> ({})", list(program.result, |var| self.name(var))), &program.epilogue)?;
        }
        Ok(())
    }

    fn name(&self, var: Var) -> String {
        let name = self.program.variables[var.0].name;
        format!("{}_{}", if name.is_empty() { "v" } else { name }, var.0)
    }

    fn typed(&self, var: Var) -> String {
        match self.program.variables[var.0] {
            Variable { ty, len: Some(len), .. } => format!("{}: [{ty}; {len}]", self.name(var)),
            Variable { ty, len: None, .. } => format!("{}: {ty}", self.name(var)),
        }
    }

    fn all_typed(&self, vars: &[Var]) -> String {
        list(vars, |&var| self.typed(var))
    }

    fn braced(&mut self, head: &str, body: &Block) -> fmt::Result {
        self.line(&format!("{head} {{"))?;
        self.indented(body)?;
        self.line("}")
    }

    fn indented(&mut self, block: &Block) -> fmt::Result {
        self.depth += 1;
        for (id, statement) in block.with_ids() {
            if self.out.alternate() {
                self.suffix = format!("  // #{}", id.0);
            }
            self.statement(statement)?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn parallel(&mut self, head: &str, parallel: &Loop) -> fmt::Result {
        let Some(fold) = &parallel.fold else { return self.braced(head, &parallel.body) };
        let [identity, item, left, right, total] = [&fold.identity, &fold.item, &fold.left, &fold.right, &fold.total]
            .map(|state| list(state, |&var| self.name(var)));
        self.braced(&format!("{head} -> ({item})"), &parallel.body)?;
        self.braced(&format!("join ({left}) with ({right}) from ({identity}) into ({total})"), &fold.join)?;
        let Some(scan) = &fold.scan else { return Ok(()) };
        let (exclusive, inclusive) = (self.all_typed(&scan.exclusive), self.all_typed(&scan.inclusive));
        let exact = if scan.is_exact { "exact " } else { "" };
        self.braced(&format!("{exact}scan exclusive ({exclusive}) inclusive ({inclusive})"), &scan.body)
    }

    fn statement(&mut self, statement: &Statement) -> fmt::Result {
        let targets = self.all_typed(statement.targets());
        let action = match statement {
            Statement::Assign { var, index: Some(index), value } => {
                return self.line(&format!("{}[{}] = {}", self.name(*var), self.expr(index), self.expr(value)));
            }
            Statement::Assign { value, .. } => self.expr(value),
            Statement::Locate(locate) => {
                format!("locate view{}[{}] or report{}", locate.view, self.exprs(&locate.indices), locate.report)
            }
            Statement::Load { location, .. } => format!("load {}", self.location(location)),
            Statement::Store { location, value } => format!("store {} = {}", self.location(location), self.expr(value)),
            Statement::Atomic { ty, location, op, operands, .. } => {
                format!("atomic {}.{ty}({}) at {}", op::name(op), self.exprs(operands), self.location(location))
            }
            Statement::If { condition, then, otherwise } => {
                self.line(&format!("if {} {{", self.expr(condition)))?;
                self.indented(then)?;
                return if otherwise.is_empty() { self.line("}") } else { self.braced("} else", otherwise) };
            }
            Statement::Block { label, body } => return self.braced(&format!("'{}:", label.0), body),
            Statement::Break(label) => format!("break '{}", label.0),
            Statement::Loop(body) => return self.braced("loop", body),
            Statement::For { start, end, body, .. } => {
                return self.braced(&format!("for {targets} in {}..{}", self.expr(start), self.expr(end)), body);
            }
            Statement::Nested { level, bounds, parallel } => {
                let indices = list(parallel.indices.iter().zip(bounds), |(&index, range)| {
                    format!("{} in {}..{}", self.typed(index), self.expr(&range.start), self.expr(&range.end))
                });
                return self.parallel(&format!("parallel {} ({indices})", op::name(level)), parallel);
            }
            Statement::Call { function, arguments, .. } => {
                format!("call function{}({})", function.0, self.exprs(arguments))
            }
            Statement::Fault { report, operands } => format!("fault report{report}({})", self.operands(operands)),
            Statement::Print { message, operands } => format!("print message{message}({})", self.operands(operands)),
        };
        self.line(&if targets.is_empty() { action } else { format!("{targets} = {action}") })
    }

    fn location(&self, location: &Location) -> String {
        format!("view{}[{}] + {}", location.view, self.name(location.element), self.expr(&location.byte))
    }

    fn operands(&self, operands: &Operands) -> String {
        match operands {
            Operands::Listed(words) => self.exprs(words),
            Operands::Array(var) => format!("..{}", self.name(*var)),
        }
    }

    fn exprs<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> String {
        list(exprs, |expr| self.expr(expr))
    }

    fn expr(&self, expr: &Expr) -> String {
        let (ty, operands) = (expr.ty, self.exprs(expr.kind.operands()));
        match &*expr.kind {
            Kind::Constant(word) => match ty.float(*word) {
                Some(value) if value.is_finite() => format!("{value:?}{ty}"),
                Some(_) => format!("bitcast.{ty}({word:#x})"),
                None if ty == Scalar::Bool => (*word != 0).to_string(),
                None => format!("{}{ty}", ty.integer(*word)),
            },
            Kind::Variable(var) => self.name(*var),
            Kind::Element { array, .. } => format!("{}[{operands}]", self.name(*array)),
            Kind::Argument(_) => format!("argument.{ty}[{operands}]"),
            Kind::Table { table, .. } => format!("table{table}.{ty}[{operands}]"),
            Kind::Extent { view, axis } => format!("extent(view{view}, {axis})"),
            Kind::PerThread(view) => format!("per_thread(view{view})"),
            Kind::Query(query) => op::name(query),
            Kind::Unary { op, .. } => format!("{}({operands})", op::name(op)),
            Kind::Binary { op, .. } => format!("{}({operands})", op::name(op)),
            Kind::MulAdd(_) => format!("mul_add({operands})"),
            Kind::Select { .. } => format!("select({operands})"),
            Kind::Cast(_) => format!("cast.{ty}({operands})"),
            Kind::Bitcast(_) => format!("bitcast.{ty}({operands})"),
            Kind::Opaque(_) => format!("opaque({operands})"),
            Kind::Vendor { name, .. } => format!("vendor.{name}({operands})"),
        }
    }
}
