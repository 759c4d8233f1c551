//! Code that several work-items run in step: a team's program, or a thread's item that its lanes share.
//!
//! A work-group may hold several teams, which take different branches. So a statement that holds a nested loop, and thus
//! barriers, is run by the whole work-group: a work-item that should not be there is paused, with a number that says
//! where it resumes. A loop goes on until a vote finds that all have left it.
//!
//! The statements between those make regions. All work-items run one, unless it touches memory that the launch writes.
//! The leader then runs it alone, and passes on the variables that later code reads.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use einkorn_ir::c::Emit;
use einkorn_ir::{self as ir, Block, Scalar, Statement, StatementId, Var};

use super::Emitter;

/// The values of `paused` that `group.cl` names.
pub(super) const RESERVED_PAUSES: usize = 2;

/// Work-items that run in step.
#[derive(Clone, Copy)]
pub(super) struct Group {
    /// The C for a work-item's rank among them.
    pub(super) rank: &'static str,
    /// The C for the memory in which they exchange values, which has at least a word for each.
    pub(super) exchange: &'static str,
    pub(super) size: usize,
}

/// Who may have touched memory that the launch writes, or written the exchange, since the last barrier.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touched {
    Nothing,
    ByLeader,
    ByAll,
}

/// How a `Break` leaves its block.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Label(usize),
    Pause(usize),
}

pub(super) fn has_nested(statements: &[Statement]) -> bool {
    let mut is_found = false;
    ir::walk(statements, &mut |statement| is_found |= matches!(statement, Statement::Nested { .. }));
    is_found
}

/// Some neighbouring statements of a block.
struct Run<'s> {
    ids: &'s [StatementId],
    statements: &'s [Statement],
}

impl Run<'_> {
    fn part(&self, range: Range<usize>) -> Self {
        Self { ids: &self.ids[range.clone()], statements: &self.statements[range] }
    }

    fn with_ids(&self) -> impl Iterator<Item = (StatementId, &Statement)> {
        self.ids.iter().copied().zip(self.statements)
    }
}

impl Emitter<'_> {
    /// A barrier, if the current code is run in step.
    pub(super) fn sync(&mut self) {
        if self.group.is_some() {
            self.line("SYNC();");
        }
        self.note_barrier();
    }

    fn note_barrier(&mut self) {
        if self.group.is_some() {
            (self.touched, self.reads_exchange, self.follows_nested_check) = (Touched::Nothing, false, false);
        }
    }

    /// Writes a loop that each work-item takes part in while `condition` holds for it.
    pub(super) fn while_any(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        let pause = self.next_serial();
        self.braced("while (true) {", |this| {
            this.line(&format!("if (!paused && !({condition})) paused = {pause};"));
            this.line(if this.group.is_some() { "if (ALL_PAUSED()) break;" } else { "if (paused) break;" });
            this.note_barrier();
            write(this);
        });
        // The loop ends with a vote, which is a barrier.
        self.note_barrier();
        self.line(&format!("if (paused == {pause}) paused = 0;"));
    }

    /// As `while_any`, for a loop that mostly has one turn. That has no vote before it.
    pub(super) fn repeat_while_any(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        let pause = self.next_serial();
        let test = format!("if (!paused && !({condition})) paused = {pause};");
        self.line(&test);
        self.writer.open("do {");
        write(self);
        self.line(&test);
        self.writer.close("} while (!ALL_PAUSED());");
        self.note_barrier();
        self.line(&format!("if (paused == {pause}) paused = 0;"));
    }

    /// Writes code that only work-items for which `condition` holds take part in.
    pub(super) fn only_if(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        if self.group.is_none() {
            return self.region(condition, write);
        }
        let pause = self.next_serial();
        self.line(&format!("if (!paused && !({condition})) paused = {pause};"));
        self.braced("{", write);
        self.line(&format!("if (paused == {pause}) paused = 0;"));
    }

    /// Writes a block for the current group.
    pub(super) fn in_step(&mut self, block: &Block) {
        let ids: Vec<_> = block.with_ids().map(|(id, _)| id).collect();
        let (all, mut start) = (Run { ids: &ids, statements: block }, 0);
        for position in (0..block.len()).filter(|&position| has_nested(&block[position..=position])) {
            self.between_nested(&all.part(start..position));
            self.statements(all.part(position..position + 1).with_ids());
            start = position + 1;
        }
        self.between_nested(&all.part(start..block.len()));
    }

    /// Writes a branch, a block or a loop that holds a nested loop.
    pub(super) fn around_nested(&mut self, statement: &Statement) {
        let (pause, other) = (self.next_serial(), self.next_serial());
        match statement {
            Statement::If { condition, then, otherwise } => {
                self.line(&format!("if (!paused && !{}) paused = {other};", self.expr(condition)));
                self.braced("{", |this| this.in_step(then));
                self.line(&format!("paused = paused == {other} ? 0 : paused ? paused : {pause};"));
                self.braced("{", |this| this.in_step(otherwise));
            }
            Statement::Block { label, body } => {
                self.exits.insert(*label, Exit::Pause(pause));
                self.braced("{", |this| this.in_step(body));
            }
            Statement::Loop(body) => return self.while_any("true", |this| this.in_step(body)),
            Statement::For { index, start, end, body } => {
                let (declaration, name) =
                    (self.writer.declaration_in_place(*index), self.writer.name(*index).to_owned());
                self.line(&format!("{declaration} = paused ? 0 : {};", self.expr(start)));
                return self.while_any(&format!("{name} < {}", self.expr(end)), |this| {
                    this.in_step(body);
                    this.line(&format!("{name} += !paused;"));
                });
            }
            _ => unreachable!("no other statement holds any"),
        }
        self.line(&format!("if (paused == {pause}) paused = 0;"));
    }

    /// Makes the whole group notice a fault before a loop, which may end only because a nested loop has checked something.
    pub(super) fn notice_faults_before(&mut self, statements: &[Statement]) {
        let is_shown = self.behaviour(statements).must_not_follow_fault(self.program);
        if self.group.is_some() && self.follows_nested_check && is_shown {
            self.line("if (FAULTS) SYNC();");
            self.follows_nested_check = false;
        }
    }

    fn between_nested(&mut self, run: &Run<'_>) {
        run.ids.iter().for_each(|&id| self.writer.declare_ahead(Some(id)));
        self.notice_faults_before(run.statements);
        let len = run.ids.len();
        let touches = |&position: &usize| self.behaviour(&run.statements[position..=position]).touches_written;
        let first = (0..len).find(touches).unwrap_or(len);
        let end = (first..len).rfind(touches).map_or(len, |last| last + 1);
        self.by_all(&run.part(0..first));
        if first < end {
            self.by_leader(&run.part(first..end));
        }
        self.by_all(&run.part(end..len));
    }

    fn by_all(&mut self, run: &Run<'_>) {
        if !run.ids.is_empty() {
            self.region("", |this| this.statements(run.with_ids()));
        }
    }

    fn by_leader(&mut self, run: &Run<'_>) {
        let Group { rank, exchange, size } = self.group.expect("the code is run in step");
        let (results, leaves, reports) = self.outputs(run.statements);
        // A line that follows a fault in another thread of the team must not appear.
        if self.touched == Touched::ByAll || reports {
            self.sync();
        }
        let entered = format!("entered{}", self.next_serial());
        self.line(&format!("const bool {entered} = !paused;"));
        self.region(&format!("{rank} == 0"), |this| this.statements(run.with_ids()));
        self.touched = Touched::ByLeader;
        // The others must not go on as if the leader's checks had passed. Passing on a value has a barrier too.
        if results.is_empty() && !leaves && self.behaviour(run.statements).faults {
            self.line("if (FAULTS) SYNC();");
        }

        let (arrays, scalars): (Vec<_>, Vec<_>) =
            results.into_iter().partition(|var| self.program.variables[var.0].len.is_some());
        let named = |var: Var| (self.writer.name(var).to_owned(), self.program.variables[var.0].ty);
        let scalars: Vec<_> =
            scalars.into_iter().map(named).chain(leaves.then(|| ("paused".to_owned(), Scalar::U32))).collect();
        let arrays: Vec<_> =
            arrays.into_iter().map(|var| (named(var), self.program.variables[var.0].len.unwrap_or(0))).collect();
        // `values` are pairs of a place and its type. `each` repeats a statement for an array.
        let pass_on = |this: &mut Self, each: &str, values: Vec<(String, &(String, Scalar))>| {
            if this.touched == Touched::ByAll || this.reads_exchange {
                this.sync();
            }
            let word = |position: &str| format!("((EXCHANGE u64*){exchange})[{position}]");
            for (position, (place, ty)) in &values {
                this.line(&format!("if ({entered} && {rank} == 0) {each}{} = bits_{ty}({place});", word(position)));
            }
            this.sync();
            for (position, (place, ty)) in &values {
                this.line(&format!(
                    "if ({entered} && paused != STOPPED) {each}{place} = from_bits_{ty}({});",
                    word(position)
                ));
            }
            this.touched = Touched::ByAll;
        };
        for chunk in scalars.chunks(size) {
            pass_on(
                self,
                "",
                chunk.iter().enumerate().map(|(position, value)| (position.to_string(), value)).collect(),
            );
        }
        for ((name, ty), len) in arrays {
            self.writer.open(&format!("for (u32 passed = 0; passed < {len}; passed += {size}) {{"));
            self.touched = Touched::ByAll;
            let each = format!("for (u32 k = 0; k < min({size}u, {len} - passed); ++k) ");
            pass_on(self, &each, vec![("k".to_owned(), &(format!("{name}[passed + k]"), ty))]);
            self.writer.close("}");
        }
    }

    /// The variables that some statements set and others read, whether they can leave an outer block, and whether they
    /// may print.
    fn outputs(&self, statements: &[Statement]) -> (BTreeSet<Var>, bool, bool) {
        let (mut targets, mut reads) = (BTreeSet::new(), HashMap::<_, usize>::new());
        let (mut labels, mut leaves, mut prints) = (Vec::new(), false, false);
        ir::walk(statements, &mut |statement| {
            targets.extend(statement.targets());
            statement.each_read(&mut |var| *reads.entry(var).or_default() += 1);
            match statement {
                Statement::Block { label, .. } => labels.push(*label),
                Statement::Break(label) => leaves |= !labels.contains(label),
                Statement::Call { function, .. } => prints |= self.functions[function.0].touches_written,
                _ => prints |= matches!(statement, Statement::Print { .. }),
            }
        });
        targets.retain(|var| self.reads.get(var) != reads.get(var));
        (targets, leaves, prints)
    }
}
