//! OpenCL C, as a dialect of the IR's C emitter.

use std::ops::Range;

use einkorn_gpu::codegen::{Check, Placement, report_word};
use einkorn_ir::c::{Access, Dialect, Emit, Input, Words, Writer, operation_name};
use einkorn_ir::{AtomicOp, Expr, Function, Level, Locate, Location, Loop, Scalar, Statement, StatementId, Var};

use super::Emitter;
use super::lockstep::Exit;

/// Compilers allow 256 levels of brackets, so branches that are deeper than this get labels in place of braces.
const DEEPEST_BRACES: usize = 100;

impl Emitter<'_> {
    pub(super) fn address_space(&self, view: usize) -> &'static str {
        match self.specialization.views[view].placement {
            Placement::Shared | Placement::Copy => "local",
            _ => "global",
        }
    }

    /// A call of `function` in `reports.cl`, with the words of a text.
    fn with_words(function: &str, number: u64, operands: Words) -> String {
        let call = |words: &str, len: usize| format!("{function}(p->reports, {number}ul, {words}, {len});");
        match operands {
            Words::Array { name, len } => call(&name, len),
            Words::Listed(words) if words.is_empty() => call("0", 0),
            Words::Listed(words) => {
                format!("const u64 words[] = {{{}}}; {}", words.join(", "), call("words", words.len()))
            }
        }
    }

    fn open_scope(&mut self, write: impl FnOnce(&mut Self)) {
        if self.writer.depth() > DEEPEST_BRACES {
            return write(self);
        }
        self.writer.open("{");
        write(self);
        self.writer.close("}");
    }

    /// Writes a statement of a region.
    fn alone(&mut self, statement: &Statement, write: impl FnOnce(&mut Self)) {
        match statement {
            Statement::For { .. } => self.serial_loop(statement, write),
            Statement::If { .. } if self.in_stage => {
                let Check { fails, .. } = Check::of(statement).expect("a stage has no other branch");
                self.line(&format!("passes &= !(IS_PRESENT && {});", self.expr(&fails)));
            }
            Statement::If { condition, then, otherwise } if self.writer.depth() > DEEPEST_BRACES => {
                let number = self.next_serial();
                self.line(&format!("if (!{}) goto otherwise{number};", self.expr(condition)));
                self.statements(then.with_ids());
                self.line(&format!("goto done{number}; otherwise{number}:;"));
                self.statements(otherwise.with_ids());
                self.line(&format!("done{number}:;"));
            }
            // A template may write the same block twice, so each copy gets a label of its own.
            Statement::Block { label, body } => {
                let number = self.next_serial();
                self.exits.insert(*label, Exit::Label(number));
                self.open_scope(|this| this.statements(body.with_ids()));
                self.line(&format!("done{number}:;"));
            }
            Statement::Break(label) => match self.exits[label] {
                Exit::Label(number) => self.line(&format!("goto done{number};")),
                Exit::Pause(number) => self.line(&self.pause(&number.to_string())),
            },
            Statement::Locate(locate) => {
                self.has_no_step = self.addressing().has_no_step(locate, self.turn.as_ref());
                write(self);
            }
            Statement::Call { function, .. } if self.functions[function.0].faults => {
                write(self);
                self.line(&format!("if (p->has_faulted) {{ {} }}", self.stop()));
            }
            _ => write(self),
        }
    }
}

impl<'a> Dialect<'a> for Emitter<'a> {
    const CONTEXT: [&'static str; 2] = ["Context* p", "p"];
    // A `long long` would have 128 bits.
    const U64_SUFFIX: &'static str = "ul";

    fn writer(&self) -> &Writer<'a> {
        &self.writer
    }

    fn writer_mut(&mut self) -> &mut Writer<'a> {
        &mut self.writer
    }

    fn helper(&self, operation: &str, ty: Scalar) -> String {
        format!("{operation}_{ty}")
    }

    fn saturate(&self, from: Scalar, to: Scalar) -> String {
        format!("saturate_{from}_{to}")
    }

    fn math_function(&self, name: &str, _: Scalar) -> String {
        name.to_owned()
    }

    fn input(&self, input: Input) -> String {
        self.addressing().input(input)
    }

    fn view_data(&self, view: usize) -> String {
        let (name, offset) = (self.view_name(view), self.addressing().scratch_offset(view));
        match self.specialization.views[view].placement {
            Placement::Device => format!("p->{name}"),
            Placement::Shared => format!("p->shared + (u32){offset}"),
            Placement::Spill => format!("p->spill + {offset}"),
            Placement::Copy => format!("p->shared + (u32)p->in->{name}_copy.offset"),
            Placement::Local => unreachable!("a work-item may stand for several threads, so it keeps no scratch"),
        }
    }

    fn pointer_type(&self, view: usize, ty: Scalar) -> String {
        format!("{} {ty}*", self.address_space(view))
    }

    fn offset(&self, view: usize, indices: &[String]) -> String {
        self.addressing().offset(view, indices, self.has_no_step)
    }

    fn fault(&self, report: usize, operands: Words) -> String {
        if self.in_stage {
            return "passes = false;".to_owned();
        }
        let record = Self::with_words("record", report_word(&self.plan.later_parts, report), operands);
        format!("{{ {{ {record} }} {} }}", self.stop())
    }

    fn print(&self, message: usize, operands: Words) -> String {
        Self::with_words("print", message as u64, operands)
    }

    fn nested(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop) {
        self.nested_loop(level, bounds, parallel);
    }

    fn has_fast_math(&self) -> bool {
        self.specialization.fast_math
    }

    fn qualifiers(&self, _: &Function) -> &'static str {
        "OUTLINE"
    }

    fn bounds_check(&self, locate: &Locate, is_outside: &str) -> String {
        let is_proved = self.analysis.covered.contains(&locate.offset) && !self.specialization.is_checked;
        match self.in_stage {
            _ if is_proved || self.unchecked.contains(&locate.offset) => "false".to_owned(),
            true => format!("IS_PRESENT && ({is_outside})"),
            false => is_outside.to_owned(),
        }
    }

    fn local_copy(&self, element: Var, access: Access) -> Option<String> {
        Some(format!("(u8*){}", self.copy_of(element, access)?))
    }

    fn load(&mut self, location: &Location, pointer: &str) -> String {
        let is_fixed = self.fixed.contains(&location.element) && location.byte.integer().is_some();
        if self.in_stage && !is_fixed {
            format!("passes && IS_PRESENT ? *({pointer}) : 0")
        } else {
            format!("*({pointer})")
        }
    }

    fn atomic(&self, view: usize, op: AtomicOp, ty: Scalar, pointer: &str, operands: &[String]) -> String {
        if let ([term], AtomicOp::Add) = (operands, op)
            && let Some(call) = self.exact_add(view, pointer, term).filter(|_| ty.is_float())
        {
            return call;
        }
        let operands: String = operands.iter().map(|operand| format!(", {operand}")).collect();
        format!("{}_{}_{ty}({pointer}{operands})", self.address_space(view), operation_name(op))
    }

    fn around(&mut self, id: StatementId, statement: &Statement, write: impl FnOnce(&mut Self)) {
        self.open_elements(id);
        match statement {
            Statement::Nested { .. } => {
                self.notice_faults_before(std::slice::from_ref(statement));
                write(self);
            }
            _ if self.group.is_some() => self.around_nested(statement),
            _ => self.alone(statement, write),
        }
        self.close_elements(id);
    }
}
