//! Serial loops. Some run in batches, through `serial.cu`.

use einkorn_gpu::codegen::Batched;
use einkorn_gpu::tuning::LONGEST_UNROLLED;
use einkorn_ir::c::Emit;
use einkorn_ir::{Expr, LoopValues, Statement, Var};

use super::Emitter;
use super::loops::unrolled;

impl Emitter<'_> {
    /// Writes a `For`. `write` writes it as a plain loop.
    pub(super) fn serial_loop(&mut self, statement: &Statement, write: impl FnOnce(&mut Self)) {
        let Statement::For { index, start, end, body } = statement else { unreachable!("only a `For` is given") };
        let turns = start.integer().zip(end.integer()).map(|(start, end)| end - start);
        let is_long = turns.is_none_or(|turns| turns > LONGEST_UNROLLED as i128);
        let outer = std::mem::replace(&mut self.turn, is_long.then(|| LoopValues::of(self.program, &[*index], body)));
        // A function returns on a fault, and threads in step wait for each other, neither of which a stage can do.
        let reaches_copy = self.elements.is_reached_by_index(body);
        let can_stage = !self.in_function && self.lockstep.group.is_none() && (is_long || !reaches_copy);
        let batched = || Batched::of((self.program, self.analysis), self.specialization, &self.info.values, statement);
        if let Some(batched) = can_stage.then(batched).flatten() {
            self.batched_loop(*index, [start, end], batched);
        } else {
            match turns {
                Some(_) if is_long => self.writer.line("#pragma unroll 4"),
                Some(_) if reaches_copy => self.writer.line("#pragma unroll"),
                _ => {}
            }
            write(self);
        }
        self.turn = outer;
    }

    fn batched_loop(&mut self, index: Var, [start, end]: [&Expr; 2], batched: Batched<'_>) {
        let Batched { stages, unroll, is_short, unchecked, is_in_bounds, fixed } = batched;
        let bounds =
            format!("{}, {}, [&] {{ return {}; }}", self.expr(start), self.expr(end), self.expr(&is_in_bounds));
        let declaration = self.writer.declaration_in_place(index);
        self.writer
            .open(&format!("ek::serial<{}, {is_short}>({bounds}, [&](auto guard, {declaration}) {{", unrolled(unroll)));
        (self.unchecked, self.fixed) = (unchecked, fixed);
        // What a turn has found so far goes with it to its next stage. All else is the item's own.
        let mut carried = vec!["guard".to_owned(), self.writer.name(index).to_owned()];
        let (last, earlier) = stages.split_last().expect("a batched loop has stages");
        for stage in earlier {
            self.stage(stage);
            for &(id, statement) in stage {
                carried.extend(statement.targets().iter().map(|&var| self.writer.name(var).to_owned()));
                carried.extend(self.copies_loaded_at(id));
            }
            self.writer.open(&format!("return [&, {}]() {{", carried.join(", ")));
        }
        (self.unchecked, self.fixed) = Default::default();
        self.statements(last.iter().copied());
        self.writer.line("return ek::Nothing();");
        earlier.iter().for_each(|_| self.writer.close("};"));
        self.writer.close("});");
        self.has_serial = true;
    }
}
