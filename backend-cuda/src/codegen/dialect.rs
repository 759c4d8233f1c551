//! CUDA C++, as a dialect of the IR's C emitter.

use std::ops::Range;

use einkorn_gpu::codegen::Placement;
use einkorn_gpu::tuning::LONGEST_UNROLLED;
use einkorn_ir::c::{Dialect, Emit, Input, Words, Writer};
use einkorn_ir::{AtomicOp, Block, Expr, Level, Locate, Loop, Query, Scalar, Statement};

use super::Emitter;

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
        match input {
            Input::Argument { index } => format!("p.words[{index}]"),
            Input::Extent { view, axis } => match self.specialization.scratch_layout(view) {
                Some(layout) => format!("{}ull", layout.shape[axis]),
                None => format!("u64(p.{}.shape[{axis}])", self.view_name(view)),
            },
            Input::PerThread(view) => self.specialization.views[view].per_thread.to_string(),
            Input::Query(Query::LeagueRank) => "league_rank".to_owned(),
            Input::Query(Query::LeagueSize) => "u64(p.work.size)".to_owned(),
            Input::Query(Query::TeamSize) => format!("{}ull", self.specialization.team.team_size),
            Input::Query(Query::VectorLength) => format!("{}ull", self.specialization.team.vector_length),
            Input::Query(Query::OnDevice) => "true".to_owned(),
        }
    }

    fn view_data(&self, view: usize) -> String {
        let name = self.view_name(view);
        let offset = (self.specialization.scratch_layout(view))
            .map_or_else(|| format!("u64(p.{name}.data)"), |layout| format!("{}ull", layout.offset));
        match self.specialization.views[view].placement {
            Placement::Device => format!("p.{name}.data"),
            Placement::Shared => format!("shared + u32({offset})"),
            Placement::Spill => format!("spill + {offset}"),
            Placement::Local => format!("{name}_own"),
            Placement::Copy => format!("ek_shared + u32(p.{name}_copy.offset)"),
        }
    }

    /// The strided part is summed as an `Index`. The unit axis is added in 64 bits, where a constant part of it can
    /// move into the address.
    fn offset(&self, view: usize, indices: &[String]) -> String {
        let (specialization, team) = (self.specialization.views[view], self.specialization.team);
        let unit = specialization.unit_axis.map(usize::from);
        let strided = indices.iter().enumerate().filter(|&(axis, _)| unit != Some(axis));
        let terms = strided.map(|(axis, index)| match self.specialization.scratch_layout(view) {
            Some(layout) => format!("{index} * {}ull", layout.stride(axis)),
            None => format!("Index({index}) * p.{}.stride[{axis}]", self.view_name(view)),
        });
        let terms = terms.chain(unit.map(|axis| indices[axis].clone()));
        let offset = terms.reduce(|sum, term| format!("{sum} + {term}")).unwrap_or_else(|| "0".to_owned());
        if specialization.per_thread && specialization.placement != Placement::Local {
            // The threads' copies are interleaved, so that they fall in different banks.
            return format!("u64({offset}) * {} + team.rank() / {}", team.team_size, team.vector_length);
        }
        offset
    }

    fn fault(&self, report: usize, operands: Words) -> String {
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
        format!("{only_if}{}({is_outside})", if self.in_stage { "guard.stops" } else { "" })
    }

    fn load(&mut self, view: usize, pointer: &str) -> String {
        let value = match &self.program.views[view] {
            view if view.written => self.agreed(&format!("*({pointer})")),
            view if view.scratch => {
                self.barrier();
                format!("*({pointer})")
            }
            // The borrow checker has seen to it that nothing writes this view during the launch.
            _ => format!("__ldg({pointer})"),
        };
        if self.in_stage { format!("guard.allows() ? {value} : 0") } else { value }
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

    fn around(&mut self, statement: &Statement, write: impl FnOnce(&mut Self)) {
        match statement {
            Statement::For { start, end, .. } => {
                let len = start.integer().zip(end.integer()).map(|(start, end)| end - start);
                if len > Some(LONGEST_UNROLLED as i128) {
                    self.writer.line("#pragma unroll 4");
                }
            }
            Statement::Call { function, arguments, results } => return self.call(function.0, arguments, results),
            // A line that follows a fault in another thread of the team must not appear.
            Statement::Print { .. } => self.barrier(),
            _ => {}
        }
        write(self);
        if let Statement::If { .. } | Statement::Block { .. } = statement {
            self.note_accesses(std::slice::from_ref(statement));
        }
    }

    fn body(&mut self, owner: &Statement, body: &Block) {
        if let Statement::Loop(_) = owner {
            self.notice_faults(body);
        }
        // One iteration's accesses come before the next iteration's.
        if let Statement::Loop(_) | Statement::For { .. } = owner {
            self.note_accesses(body);
        }
        self.alternative(body);
    }
}
