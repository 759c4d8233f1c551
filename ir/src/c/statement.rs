//! Statements and functions.

use super::access;
use super::dialect::{Access, Dialect, Emit, Words};
use super::writer::identifier;
use crate::id::{StatementId, Var};
use crate::program::Program;
use crate::statement::{Block, Operands, Statement};

pub(super) fn statement<'a>(dialect: &mut impl Dialect<'a>, id: StatementId, statement: &Statement) {
    let set = match statement {
        Statement::Nested { .. } | Statement::Call { .. } => None,
        other => other.targets().first().copied(),
    };
    dialect.writer_mut().locate_in_source(statement);
    dialect.writer_mut().declare(Some(id), set);
    dialect.around(id, statement, |dialect| write(dialect, statement));
}

fn write<'a, D: Dialect<'a>>(dialect: &mut D, statement: &Statement) {
    let program = dialect.writer().program;
    let braced = |dialect: &mut D, head: &str, body: &Block, tail: &str| {
        dialect.writer_mut().open(head);
        dialect.body(statement, body);
        dialect.writer_mut().close(tail);
    };
    match statement {
        Statement::Assign { var, index: None, value } => assign(dialect, *var, &dialect.expr(value)),
        Statement::Assign { var, index: Some(index), value } => {
            let line = format!("{}[{}] = {};", dialect.writer().name(*var), dialect.expr(index), dialect.expr(value));
            dialect.writer_mut().line(&line);
        }
        Statement::Locate(locate) => {
            let offset = access::locate(dialect, locate);
            assign(dialect, locate.offset, &offset);
        }
        Statement::Load { var, location } => {
            let ty = program.variables[var.0].ty;
            let value = match access::in_copy(dialect, location, ty, Access::Load) {
                Some(scalar) => scalar,
                None => dialect.load(location, &access::pointer(dialect, location, ty)),
            };
            assign(dialect, *var, &value);
        }
        Statement::Store { location, value } => {
            let scalar = access::in_copy(dialect, location, value.ty, Access::Store)
                .unwrap_or_else(|| format!("*({})", access::pointer(dialect, location, value.ty)));
            dialect.effect(&format!("{scalar} = {};", dialect.expr(value)));
        }
        Statement::Atomic { old, ty, location, op, operands } => {
            let operands: Vec<_> = operands.iter().map(|operand| dialect.expr(operand)).collect();
            let call = dialect.atomic(location.view, *op, *ty, &access::pointer(dialect, location, *ty), &operands);
            let Some(old) = old else { return dialect.effect(&format!("{call};")) };
            let value = dialect.atomic_result(&call);
            assign(dialect, *old, &value);
        }
        Statement::If { condition, then, otherwise } => {
            braced(dialect, &format!("if ({}) {{", dialect.expr(condition)), then, "}");
            if !otherwise.is_empty() {
                braced(dialect, "else {", otherwise, "}");
            }
        }
        Statement::Block { label, body } => {
            let tail = format!("}} {}:;", dialect.writer().label(*label));
            braced(dialect, "{", body, &tail);
        }
        Statement::Break(label) => {
            let line = format!("goto {};", dialect.writer().label(*label));
            dialect.writer_mut().line(&line);
        }
        Statement::Loop(body) => braced(dialect, "while (true) {", body, "}"),
        Statement::For { index, start, end, body } => {
            let (first, name) = (dialect.writer_mut().target(*index), dialect.writer().name(*index));
            let head = format!("for ({first} = {}; {name} < {}; ++{name}) {{", dialect.expr(start), dialect.expr(end));
            braced(dialect, &head, body, "}");
        }
        Statement::Nested { level, bounds, parallel } => dialect.nested(*level, bounds, parallel),
        Statement::Call { function, arguments, results } => {
            let arguments = arguments.iter().map(|argument| dialect.expr(argument));
            let results = results.iter().map(|&result| format!("&{}", dialect.writer().name(result)));
            let all: Vec<_> = [D::CONTEXT[1].to_owned()].into_iter().chain(arguments).chain(results).collect();
            dialect.writer_mut().line(&format!("{}({});", function_name(program, function.0), all.join(", ")));
        }
        Statement::Fault { report, operands } => {
            let fault = access::fault(dialect, *report, words(dialect, operands));
            dialect.writer_mut().line(&fault);
        }
        Statement::Print { message, operands } => dialect.effect(&dialect.print(*message, words(dialect, operands))),
    }
}

fn assign<'a>(dialect: &mut impl Dialect<'a>, var: Var, value: &str) {
    let target = dialect.writer_mut().target(var);
    dialect.writer_mut().line(&format!("{target} = {value};"));
}

fn words<'a>(dialect: &impl Dialect<'a>, operands: &Operands) -> Words {
    let writer = dialect.writer();
    match operands {
        Operands::Listed(words) => Words::Listed(words.iter().map(|word| dialect.expr(word)).collect()),
        Operands::Array(var) => {
            Words::Array { name: writer.name(*var).to_owned(), len: writer.program.variables[var.0].len.unwrap_or(0) }
        }
    }
}

/// No variable has this name, since a variable's ends with an underscore and a number.
fn function_name(program: &Program, number: usize) -> String {
    format!("{}_fn{number}", identifier(program.functions[number].name, "f"))
}

/// Writes a function, which returns its results through pointers.
pub(super) fn function<'a, D: Dialect<'a>>(dialect: &mut D, number: usize) {
    let program = dialect.writer().program;
    let function = &program.functions[number];
    let (qualifiers, writer) = (dialect.qualifiers(function), dialect.writer_mut());
    let mut parameters = vec![D::CONTEXT[0].to_owned()];
    parameters.extend(function.parameters.iter().map(|&parameter| writer.declaration(parameter)));
    let results = || function.results.iter().copied().enumerate();
    parameters.extend(results().map(|(position, var)| format!("{}* out{position}", program.variables[var.0].ty)));
    writer.open(&format!("{qualifiers} void {}({}) {{", function_name(program, number), parameters.join(", ")));
    for (position, var) in results() {
        if !function.results[..position].contains(&var) {
            let declaration = writer.declaration(var);
            writer.line(&format!("{declaration};"));
        }
    }
    dialect.statements(function.body.with_ids());
    let writer = dialect.writer_mut();
    results().for_each(|(position, var)| writer.line(&format!("*out{position} = {};", writer.name(var))));
    writer.close("}");
}
