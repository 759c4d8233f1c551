//! The states of reducers, each of which is a struct.

use einkorn_gpu::codegen::state_bytes;
use einkorn_ir::c::Emit;
use einkorn_ir::{Fold, Var};

use super::Emitter;
use super::template::Running;

const LARGEST_COPIED_BYTES: usize = 256;

impl Emitter<'_> {
    /// Defines `State` and `identity` in the current scope.
    pub(super) fn open_fold(&mut self, fold: &Fold) {
        let name = format!("State{}", self.next_serial());
        let variables = || fold.identity.iter().map(|var| &self.program.variables[var.0]);
        let field = |(number, variable): (usize, &einkorn_ir::Variable)| {
            let len = variable.len.map(|len| format!("[{}]", len.max(1))).unwrap_or_default();
            format!("{} f{number}{len}; ", variable.ty)
        };
        let fields: String = variables().enumerate().map(field).collect();
        let (fields, align) = (
            if fields.is_empty() { "u32 none; " } else { &fields },
            variables().map(|each| each.ty.bytes()).fold(4, usize::max),
        );
        self.types += &format!("typedef struct __attribute__((aligned({align}))) {{ {fields}}} {name};\n");
        self.types += &format!("ASSERT_SIZE({name}, {});\n", state_bytes(self.program, fold));
        self.line(&format!("typedef {name} State;"));
        self.line("State identity;");
        for (number, &var) in fold.identity.iter().enumerate() {
            self.line(&self.copy(&format!("identity.f{number}"), self.writer.name(var), var));
        }
    }

    /// A statement that copies between two places that are like `var`.
    fn copy(&self, to: &str, from: &str, var: Var) -> String {
        match self.program.variables[var.0].len {
            Some(len) => format!("for (u32 k = 0; k < {len}; ++k) {to}[k] = {from}[k];"),
            None => format!("{to} = {from};"),
        }
    }

    /// Makes `variables` stand for the fields of a state.
    fn bind(&mut self, variables: &[Var], state: &str) {
        for (number, &var) in variables.iter().enumerate() {
            self.writer.bind(var, format!("({state}).f{number}"));
        }
    }

    /// Gives a place that holds `value`, for `variables` to stand for. A small state is copied, so that it can be in
    /// registers. A large one is used where it is, since each copy takes a place on the stack.
    fn hold(&mut self, variables: &[Var], value: &str, fold: &Fold) -> String {
        let place = if state_bytes(self.program, fold) > LARGEST_COPIED_BYTES {
            value.to_owned()
        } else {
            self.declare(Some(value))
        };
        self.bind(variables, &place);
        place
    }

    fn declare(&mut self, value: Option<&str>) -> String {
        let name = format!("state{}", self.next_serial());
        self.line(&value.map_or_else(|| format!("State {name};"), |value| format!("State {name} = {value};")));
        name
    }

    /// Writes an item by `write`. In a fold, `take` is then given the name of its state.
    pub(super) fn item(
        &mut self,
        running: Running<'_>,
        write: impl FnOnce(&mut Self),
        take: impl FnOnce(&mut Self, &Fold, &str),
    ) {
        let Some(fold) = running.fold else { return write(self) };
        let item = self.declare(None);
        self.bind(&fold.item, &item);
        write(self);
        match self.group {
            Some(_) => self.region("leads", |this| take(this, fold, &item)),
            None => take(self, fold, &item),
        }
    }

    pub(super) fn join_item(&mut self, fold: &Fold, item: &str) {
        self.join(["state", "state", item], fold);
    }

    pub(super) fn join(&mut self, [to, left, right]: [&str; 3], fold: &Fold) {
        self.braced("{", |this| {
            let joined = if to == left { this.hold(&fold.left, left, fold) } else { this.declare(Some(left)) };
            this.bind(&fold.left, &joined);
            this.hold(&fold.right, right, fold);
            this.statements(fold.join.with_ids());
            if joined != to {
                this.line(&format!("{to} = {joined};"));
            }
        });
    }

    pub(super) fn emit(&mut self, exclusive: &str, inclusive: &str, running: Running<'_>) {
        let (fold, scan) = running.fold.and_then(|fold| Some((fold, fold.scan.as_ref()?))).expect("the loop is a scan");
        for (variables, prefix) in [(&scan.exclusive, exclusive), (&scan.inclusive, inclusive)] {
            // A scan inside this one would hide the template's own name for the prefix.
            let pointer = format!("prefix{}", self.next_serial());
            let space = if self.program.is_team { "private" } else { "EXCHANGE" };
            self.line(&format!("const {space} State* const {pointer} = &{prefix};"));
            self.hold(variables, &format!("*{pointer}"), fold);
        }
        self.item_code(&scan.body, running);
    }

    /// Sets the results of a nested fold.
    pub(super) fn total(&mut self, total: &str, running: Running<'_>) {
        for (number, &var) in running.fold.iter().flat_map(|fold| &fold.total).enumerate() {
            self.line(&self.copy(self.writer.name(var), &format!("{total}.f{number}"), var));
        }
    }

    pub(super) fn epilogue(&mut self, total: &str, running: Running<'_>) {
        let fold = running.fold.expect("the loop is a fold");
        self.hold(&fold.total, total, fold);
        if let Some(result) = self.program.result {
            self.writer.bind(result, "p->result".to_owned());
        }
        self.statements(self.program.epilogue.with_ids());
    }
}
