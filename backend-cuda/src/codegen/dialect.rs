//! CUDA C++, as a dialect of the IR's C emitter.

use std::ops::Range;

use einkorn_gpu::codegen::{Addressing, Check, Placement, report_word};
use einkorn_ir::c::{Access, Dialect, Emit, Input, Words, Writer};
use einkorn_ir::{AtomicOp, Block, Expr, Level, Locate, Location, Loop, Scalar, Statement, StatementId, Var};

use super::Emitter;

impl<'a> Emitter<'a> {
    pub(super) fn addressing(&self) -> Addressing<'a> {
        let Self { program, info, specialization, .. } = *self;
        let (league_rank, thread) = ("league_rank", "team.rank() / VECTOR_LENGTH");
        Addressing { program, info, specialization, parameter: "p.", suffix: Self::U64_SUFFIX, league_rank, thread }
    }
}

impl<'a> Dialect<'a> for Emitter<'a> {
    const CONTEXT: [&'static str; 2] = ["const Parameters& p", "p"];

    fn writer(&self) -> &Writer<'a> {
        &self.writer
    }

    fn writer_mut(&mut self) -> &mut Writer<'a> {
        &mut self.writer
    }

    /// The helpers are templates in `numbers.cu` and `atomics.cu`.
    fn helper(&self, operation: &str, ty: Scalar) -> String {
        match operation {
            "from_bits" | "saturate" => format!("ek::{operation}<{ty}>"),
            "min" => "ek::lesser".to_owned(),
            "max" => "ek::greater".to_owned(),
            _ => format!("ek::{operation}"),
        }
    }

    fn input(&self, input: Input) -> String {
        self.addressing().input(input)
    }

    fn view_data(&self, view: usize) -> String {
        let (name, offset) = (self.view_name(view), self.addressing().scratch_offset(view));
        match self.specialization.views[view].placement {
            Placement::Device => format!("p.{name}.data"),
            Placement::Shared => format!("shared + u32({offset})"),
            Placement::Spill => format!("spill + {offset}"),
            Placement::Local => format!("{name}_own"),
            Placement::Copy => format!("ek_shared + u32(p.{name}_copy.offset)"),
        }
    }

    fn offset(&self, view: usize, indices: &[String]) -> String {
        self.addressing().offset(view, indices, self.sums_narrowly)
    }

    fn fault(&self, report: usize, operands: Words) -> String {
        let report = report_word(self.later_parts, report);
        match operands {
            Words::Listed(words) if self.in_function => {
                let words: String = words.iter().map(|word| format!(", u64({word})")).collect();
                format!("return ek::record_listed(p.reports, {report}{words}), true;")
            }
            Words::Array { name, len } if self.in_function => {
                format!("return ek::record(p.reports, {report}, {name}, {len}), true;")
            }
            Words::Listed(words) => {
                let words: String = words.iter().map(|word| format!(", {word}")).collect();
                format!("ek::fail(p.reports, {report}{words});")
            }
            Words::Array { name, len } => format!("ek::fail_with(p.reports, {report}, {name}, {len});"),
        }
    }

    fn print(&self, message: usize, operands: Words) -> String {
        match operands {
            Words::Array { name, len } => format!("ek::print(p.reports, {message}, {name}, {len});"),
            // The IR allows a message no list but the empty one.
            Words::Listed(_) => format!("ek::print(p.reports, {message}, nullptr, 0);"),
        }
    }

    fn nested(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop) {
        self.nested_loop(level, bounds, parallel);
    }

    fn instruction(&self, name: &str, portable: String, arguments: &str) -> String {
        format!("ek::{name}({portable}, {arguments})")
    }

    fn has_fast_math(&self) -> bool {
        self.specialization.fast_math
    }

    fn bounds_check(&self, locate: &Locate, is_outside: &str) -> String {
        let only_if = if self.analysis.covered.contains(&locate.offset) { "CHECKED && " } else { "" };
        let only_if = if self.unchecked.contains(&locate.offset) { "guard.RECHECKS && " } else { only_if };
        format!("{only_if}{}({is_outside})", if self.in_stage { "guard.stops" } else { "" })
    }

    fn local_copy(&self, element: Var, access: Access) -> Option<String> {
        Some(format!("{}.bytes()", self.copy_of(element, access)?))
    }

    fn load(&mut self, location: &Location, pointer: &str) -> String {
        let value = match &self.program.views[location.view] {
            view if view.written => self.agreed(&format!("*({pointer})")),
            view if view.scratch => {
                self.barrier();
                format!("*({pointer})")
            }
            // The borrow checker has seen to it that nothing writes this view during the launch.
            _ => format!("__ldg({pointer})"),
        };
        let is_fixed = self.fixed.contains(&location.element) && location.byte.integer().is_some();
        if self.in_stage && !is_fixed { format!("guard.allows() ? {value} : 0") } else { value }
    }

    fn atomic(&self, view: usize, op: AtomicOp, ty: Scalar, pointer: &str, operands: &[String]) -> String {
        match operands {
            [term] if op == AtomicOp::Add && ty.is_float() && !self.has_fast_math() => {
                (self.exact_add(view, pointer, term)).unwrap_or_else(|| format!("ek::add_unflushed({pointer}, {term})"))
            }
            _ => self.atomic_call(op, ty, pointer, operands),
        }
    }

    fn atomic_result(&mut self, call: &str) -> String {
        self.agreed(call)
    }

    fn effect(&mut self, statement: &str) {
        self.by_leader(statement);
    }

    fn around(&mut self, id: StatementId, statement: &Statement, write: impl FnOnce(&mut Self)) {
        self.wait_for_phase(statement);
        self.notice_faults_before(statement);
        self.open_elements(id);
        match statement {
            Statement::For { .. } => self.serial_loop(statement, write),
            Statement::If { .. } if self.in_stage => {
                let Check { fails, fault } = Check::of(statement).expect("a stage has no other branch");
                self.writer.open(&format!("if (guard.stops({})) {{", self.expr(&fails)));
                self.statements(fault.with_ids());
                self.writer.close("}");
            }
            Statement::Locate(locate) => {
                self.sums_narrowly = self.addressing().has_no_step(locate, self.turn.as_ref());
                write(self);
            }
            Statement::Call { function, arguments, results } => self.call(function.0, arguments, results),
            Statement::Print { .. } => {
                // A line that follows a fault in another thread of the team must not appear.
                self.barrier();
                write(self);
            }
            _ => write(self),
        }
        self.close_elements(id);
        if let Statement::If { .. } | Statement::Block { .. } = statement {
            self.note_accesses(std::slice::from_ref(statement));
        }
    }

    fn body(&mut self, owner: &Statement, body: &Block) {
        self.notice_faults(owner, body);
        // One iteration's accesses come before the next iteration's.
        if let Statement::Loop(_) | Statement::For { .. } = owner {
            self.note_accesses(body);
        }
        self.alternative(body);
    }
}
