//! Loops that take several items at once, so that their loads overlap. Each variable of the early stages becomes an
//! array, with an element for each item of the batch.

use einkorn_gpu::codegen::Batched;
use einkorn_gpu::tuning::LONGEST_UNROLLED;
use einkorn_ir::c::Emit;
use einkorn_ir::{LoopValues, Statement};

use super::Emitter;
use super::template::Running;

impl Emitter<'_> {
    pub(super) fn in_batches(&mut self, running: Running<'_>) {
        let early = running.stages[..running.stages.len() - 1].iter().flatten();
        let mut carried: Vec<_> =
            early.clone().flat_map(|(_, statement)| statement.targets()).chain(running.indices).copied().collect();
        carried.sort_unstable();
        carried.dedup();
        self.writer.open("{");
        for &var in &carried {
            let name = format!("{}_each", self.writer.name(var));
            self.line(&format!("{} {name}[UNROLL];", self.program.variables[var.0].ty));
            self.writer.bind(var, format!("{name}[nth]"));
        }
        early.for_each(|&(id, _)| self.declare_batched_copies(id));
        self.in_stage = true;
        self.expand("batches.cl", running);
        carried.into_iter().for_each(|var| self.writer.unbind(var));
        self.batched_copies.clear();
        self.writer.close("}");
    }

    pub(super) fn early_stages(&mut self, running: Running<'_>) {
        for stage in &running.stages[..running.stages.len() - 1] {
            self.line("#pragma unroll");
            self.braced("for (u32 nth = 0; nth < UNROLL; ++nth) {", |this| this.statements(stage.iter().copied()));
        }
        self.in_stage = false;
        (self.unchecked, self.fixed) = Default::default();
    }

    pub(super) fn last_stage(&mut self, running: Running<'_>) {
        self.statements(running.stages.last().into_iter().flatten().copied());
    }

    /// Writes a `For`. `write` writes it as a plain loop.
    pub(super) fn serial_loop(&mut self, statement: &Statement, write: impl FnOnce(&mut Self)) {
        let Statement::For { index, start, end, body } = statement else { unreachable!("only a `For` is given") };
        let turns = start.integer().zip(end.integer()).map(|(start, end)| end - start);
        let is_long = turns.is_none_or(|turns| turns > LONGEST_UNROLLED as i128);
        let outer = std::mem::replace(&mut self.turn, is_long.then(|| LoopValues::of(self.program, &[*index], body)));
        let batched = || Batched::of((self.program, self.analysis), self.specialization, &self.info.values, statement);
        let reaches_copy = self.elements.is_reached_by_index(body);
        let can_stage = !self.specialization.is_checked && (is_long || !reaches_copy);
        match can_stage.then(batched).flatten() {
            Some(Batched { stages, unroll, is_short, unchecked, is_in_bounds, fixed }) => {
                let (declaration, name) =
                    (self.writer.declaration_in_place(*index), self.writer.name(*index).to_owned());
                let (start, end) = (self.expr(start), self.expr(end));
                self.writer.open("{");
                self.line(&format!("enum {{ UNROLL = {unroll}, IS_SHORT = {is_short}, STEP = 1, MOST_TURNS = 0 }};"));
                self.line(&format!("u64 next = {start};"));
                self.line(&format!("u32 turns = batched_turns({start} < {end}, (u64){end} - next);"));
                self.line(&format!("if (turns != 0 && !{}) turns = 0;", self.expr(&is_in_bounds)));
                (self.unchecked, self.fixed) = (unchecked, fixed);
                let (indices, point) = (&[*index], "line_point(0, number)");
                self.in_batches(Running {
                    indices,
                    body,
                    fold: None,
                    stages: &stages,
                    is_parallel: false,
                    sharers: None,
                    point,
                });
                self.line("#pragma unroll 1");
                self.braced(&format!("for ({declaration} = next; {name} < {end}; ++{name}) {{"), |this| {
                    this.statements(body.with_ids())
                });
                self.writer.close("}");
            }
            None => {
                match turns {
                    Some(_) if is_long => self.line("#pragma unroll 4"),
                    Some(_) if reaches_copy => self.line("#pragma unroll"),
                    _ => {}
                }
                write(self);
            }
        }
        self.turn = outer;
    }
}
