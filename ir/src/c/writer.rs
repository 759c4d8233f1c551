//! The text that is being written, and the names and declarations of its variables.

use std::collections::{HashMap, HashSet};

use crate::id::{Label, StatementId, Var};
use crate::program::{Program, Variable};
use crate::scopes::{self, Position};
use crate::statement::Statement;

/// Indented lines of C for one program.
pub struct Writer<'a> {
    pub(super) program: &'a Program,
    /// What each variable is called.
    names: Vec<String>,
    /// The variables that are not to be declared, because other code has done that.
    is_bound: Vec<bool>,
    declarations: HashMap<Position, Vec<Var>>,
    /// The positions, yet to be written, whose variables have been declared.
    declared_ahead: HashSet<Position>,
    /// The variable that the current statement both declares and sets.
    undeclared: Option<Var>,
    text: String,
    depth: usize,
    has_line_directives: bool,
    /// The file and the line of Rust that the current statement came from, if they are wanted.
    origin: Option<(&'static str, &'static str)>,
}

impl<'a> Writer<'a> {
    /// An empty text.
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            names: (0..program.variables.len()).map(|number| own_name(program, Var(number))).collect(),
            is_bound: vec![false; program.variables.len()],
            declarations: scopes::declarations(program),
            declared_ahead: HashSet::new(),
            undeclared: None,
            text: String::new(),
            depth: 0,
            has_line_directives: false,
            origin: None,
        }
    }

    /// Ties each line to its line of Rust, for debuggers and profilers.
    pub fn with_line_directives(self) -> Self {
        Self { has_line_directives: true, ..self }
    }

    /// The text.
    pub fn finish(self) -> String {
        self.text
    }

    /// Adds a line.
    pub fn line(&mut self, text: &str) {
        const DEEPEST_INDENT: usize = 24;
        if let Some((file, line)) = self.origin {
            self.text += &format!("#line {line} \"{}\"\n", file.replace('\\', "/").replace(['"', '\n'], "_"));
        }
        self.text.extend(["    ".repeat(self.depth.min(DEEPEST_INDENT)).as_str(), text, "\n"]);
    }

    /// Adds a line that opens a brace.
    pub fn open(&mut self, text: &str) {
        self.line(text);
        self.depth += 1;
    }

    /// Adds a line that closes a brace.
    pub fn close(&mut self, text: &str) {
        self.depth -= 1;
        self.line(text);
    }

    /// How many braces are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// What a variable is called.
    pub fn name(&self, var: Var) -> &str {
        &self.names[var.0]
    }

    /// What the C label at the end of a block is called.
    pub fn label(&self, label: Label) -> String {
        format!("done{}", label.0)
    }

    /// Makes a variable stand for `place`, such as a parameter or a field, which the caller declares.
    pub fn bind(&mut self, var: Var, place: String) {
        (self.names[var.0], self.is_bound[var.0]) = (place, true);
    }

    /// Undoes [`bind`](Self::bind).
    pub fn unbind(&mut self, var: Var) {
        (self.names[var.0], self.is_bound[var.0]) = (own_name(self.program, var), false);
    }

    /// Declares here the variables that start at a statement, or for `None` at the prologue's end. That statement can
    /// then be written in an inner scope.
    pub fn declare_ahead(&mut self, statement: Option<StatementId>) {
        self.declare(statement, None);
        self.declared_ahead.insert(statement);
    }

    /// The declaration of a variable, with no semicolon, for the caller to write. The emitter will not declare it.
    pub fn declaration(&mut self, var: Var) -> String {
        self.is_bound[var.0] = true;
        let Variable { ty, len, .. } = self.program.variables[var.0];
        let len = len.map(|len| format!("[{}]", len.max(1))).unwrap_or_default();
        format!("{ty} {}{len}", self.names[var.0])
    }

    /// The declaration of the variable that the current statement sets, which the caller writes in its place.
    pub fn declaration_in_place(&mut self, var: Var) -> String {
        self.undeclared = None;
        format!("{} {}", self.program.variables[var.0].ty, self.names[var.0])
    }

    /// The definitions of the program's tables, each of which starts with `qualifiers`.
    pub fn tables(&self, qualifiers: &str) -> String {
        let row = |row: &[u64]| format!("   {}\n", row.iter().map(|word| format!(" {word:#x},")).collect::<String>());
        let table = |(number, words): (usize, &Vec<u64>)| {
            let rows: String = words.chunks(6).map(row).collect();
            format!("{qualifiers} const u64 table{number}[{}] = {{\n{rows}}};\n", words.len().max(1))
        };
        self.program.tables.iter().enumerate().map(table).collect()
    }

    /// Declares the variables that start at `position`. If `set` is a scalar among them, it is left for `target`.
    pub(super) fn declare(&mut self, position: Position, set: Option<Var>) {
        if self.declared_ahead.remove(&position) {
            return;
        }
        for var in self.declarations.get(&position).cloned().unwrap_or_default() {
            if self.is_bound[var.0] {
                continue;
            }
            if set == Some(var) && self.program.variables[var.0].len.is_none() {
                self.undeclared = Some(var);
                continue;
            }
            let declaration = self.declaration(var);
            // A dialect may write the same statements again in another scope.
            self.is_bound[var.0] = false;
            self.line(&format!("{declaration};"));
        }
    }

    /// The left side of the current statement's assignment to `var`.
    pub(super) fn target(&mut self, var: Var) -> String {
        match self.undeclared.take() {
            Some(_) => format!("{} {}", self.program.variables[var.0].ty, self.names[var.0]),
            None => self.names[var.0].clone(),
        }
    }

    /// Ties the next lines to the line of Rust that `statement` came from, if that is wanted and known.
    pub(super) fn locate_in_source(&mut self, statement: &Statement) {
        if self.has_line_directives {
            let location = match statement {
                Statement::Fault { report, .. } => self.program.reports[*report].location,
                _ => {
                    let element = statement.location().map(|location| &location.element);
                    statement.targets().first().or(element).map_or("", |var| self.program.variables[var.0].location)
                }
            };
            self.origin = location.rsplit_once(':').or(self.origin);
        }
    }
}

/// It has no capitals, since a compiler may define macros such as `M_PI_2`.
fn own_name(program: &Program, var: Var) -> String {
    format!("{}_{}", identifier(program.variables[var.0].name, "v").to_ascii_lowercase(), var.0)
}

/// The ASCII words of `text`, joined by underscores, after `fallback` unless they start with a letter. Add a suffix to
/// be sure that it is no keyword.
pub fn identifier(text: &str, fallback: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("_");
    name.truncate(64);
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("{fallback}{name}") }
}
