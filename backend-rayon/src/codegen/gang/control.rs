//! Statements, in lanes.

use einkorn_core::backend::ir::c::Emit;
use einkorn_core::backend::ir::lanes::{Shape, Shapes};
use einkorn_core::backend::ir::{Block, Expr, Label, Operands, Statement, StatementId, Var};

use super::GangWriter;
use super::address::Scattered;
use super::survey::{Survey, few_turns};
use crate::tuning::{LARGEST_UNTESTED_ARM, MOST_GANG_OPERATIONS};

/// The operands of a fault.
pub(super) enum FaultWords {
    /// The lanes of each.
    Listed(Vec<String>),
    Array(Var),
}

/// The size of an arm, if it only sets variables and leaves blocks, so that it is harmless with no lane running.
fn harmless_size(arm: &[Statement]) -> Option<u32> {
    let size = |statement: &Statement| {
        let inside = match statement {
            Statement::Assign { index: None, .. } | Statement::Break(_) => 0,
            Statement::If { then, otherwise, .. } => harmless_size(then)? + harmless_size(otherwise)?,
            _ => return None,
        };
        statement.exprs().into_iter().try_fold(inside, |size, expr| (!expr.can_trap()).then_some(size + expr.size))
    };
    arm.iter().map(size).sum()
}

impl GangWriter<'_, '_> {
    pub(super) fn block(&mut self, block: &Block) {
        let statements: Vec<_> = block.with_ids().collect();
        let mut rest = &statements[..];
        while let [(id, statement), ..] = *rest {
            let written = self.store_elements(rest);
            rest = &rest[written.unwrap_or(1)..];
            if written.is_some() {
                continue;
            }
            let (was_full, leaks) = (self.is_full, self.lanes.leaking.contains(&id));
            self.check_assumptions(self.lanes.at(id), statement.exprs());
            self.statement(id, statement);
            self.is_full = was_full && !leaks;
            // A `Locate` makes this test only after a fault.
            if leaks && !matches!(statement, Statement::Locate(_)) {
                self.out.line(&format!("if (!{}) goto skip;", self.any("mask@")));
            }
        }
    }

    /// Gives up unless `condition` holds for the first lane's values.
    pub(super) fn require(&mut self, condition: &Expr) {
        self.out.line(&format!("if (RARELY(!{})) goto give_up;", self.out.expr(condition)));
        self.out.lanes_may_lose = true;
    }

    fn statement(&mut self, id: StatementId, statement: &Statement) {
        let (shapes, leaks) = (self.lanes.at(id), self.lanes.leaking.contains(&id));
        match statement {
            Statement::Assign { var, index: None, value } => self.assign(id, *var, value),
            Statement::Assign { var, index: Some(index), value } => self.assign_element(id, *var, index, value),
            Statement::Locate(locate) => self.locate(id, locate),
            Statement::Load { var, location } => self.load(id, *var, location),
            Statement::Store { location, value } => self.store(shapes, location, value),
            Statement::Atomic { ty, location, op, operands, .. } => self.atomic(shapes, *ty, location, *op, operands),
            Statement::If { condition, then, otherwise } if shapes.of(condition) == Shape::Uniform => {
                let was_full = self.is_full;
                self.braced(&format!("if ({})", self.out.expr(condition)), |this| this.block(then));
                self.is_full = was_full;
                if !otherwise.is_empty() {
                    self.braced("else", |this| this.block(otherwise));
                }
            }
            Statement::If { condition, then, otherwise } => {
                self.branch(id, &self.vector(shapes, condition), then, otherwise)
            }
            Statement::Block { label, body } if self.lanes.divergent.contains(label) => self.region(leaks, |this| {
                this.each(&format!("vbool {} = {{}};", this.left(*label)));
                this.skippable("", |this| this.block(body));
                this.left(*label)
            }),
            Statement::Block { label, body } => self.braced("", |this| {
                let label = this.out.writer.label(*label);
                this.out.line(&format!("__label__ {label};"));
                this.block(body);
                this.out.line(&format!("{label}:;"));
            }),
            Statement::Break(label) if self.lanes.divergent.contains(label) => {
                self.each(&format!("{} |= mask@;", self.left(*label)));
                self.stop_all();
            }
            Statement::Break(label) => self.out.line(&format!("goto {};", self.out.writer.label(*label))),
            Statement::Loop(body) => {
                self.is_full &= !leaks;
                self.out.lanes_may_lose |= leaks;
                self.braced("while (true)", |this| this.block(body));
            }
            Statement::For { index, start, end, body } => self.count(id, *index, [start, end], body),
            Statement::Fault { .. } if !self.lanes.committed.contains(&id) => self.out.line("goto give_up;"),
            Statement::Fault { report, operands } => {
                let words = match operands {
                    Operands::Listed(words) => {
                        FaultWords::Listed(words.iter().map(|word| self.vector(shapes, word)).collect())
                    }
                    Operands::Array(var) => FaultWords::Array(*var),
                };
                self.record_fault("mask@", *report, &words);
                self.stop_all();
            }
            Statement::Nested { .. } | Statement::Call { .. } | Statement::Print { .. } => {
                unreachable!("these keep a loop scalar")
            }
        }
    }

    /// The lanes that have left the block `label`.
    fn left(&self, label: Label) -> String {
        format!("{}left@", self.out.writer.label(label))
    }

    fn stop_all(&mut self) {
        self.each("mask@ = (vbool){};");
        self.out.line("goto skip;");
    }

    /// Writes code that ends early if no lane is left in it.
    fn skippable(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.braced(head, |this| {
            this.out.line("__label__ skip;");
            inside(this);
            this.out.line("skip:;");
        });
    }

    /// Writes code in which lanes part ways. `inside` gives the mask of those that wait at its end.
    fn region(&mut self, leaks: bool, inside: impl FnOnce(&mut Self) -> String) {
        self.braced("", |this| {
            this.each("const vbool entered@ = mask@;");
            let waiting = inside(this);
            this.each(&if leaks { format!("mask@ |= {waiting};") } else { "mask@ = entered@;".to_owned() });
        });
    }

    fn branch(&mut self, id: StatementId, condition: &str, then: &Block, otherwise: &Block) {
        let is_committed = self.lanes.committed.contains(&id);
        if let ([Statement::Fault { .. }], [], false) = (&then[..], &otherwise[..], is_committed) {
            return self
                .out
                .line(&format!("if (RARELY({})) goto give_up;", self.any(&format!("(mask@ & {condition})"))));
        }
        self.region(self.lanes.leaking.contains(&id), |this| {
            this.each(&format!("const vbool taken@ = {condition};"));
            this.each("vbool waiting@ = mask@ & ~taken@;");
            this.each("mask@ &= taken@;");
            this.arm(then);
            if !otherwise.is_empty() {
                this.each("waiting@ = mask@, mask@ = entered@ & ~taken@;");
                this.arm(otherwise);
            }
            "waiting@".to_owned()
        });
    }

    fn arm(&mut self, arm: &Block) {
        let is_tested = harmless_size(arm).is_none_or(|size| size > LARGEST_UNTESTED_ARM);
        self.is_full = false;
        self.skippable(&if is_tested { format!("if ({})", self.any("mask@")) } else { String::new() }, |this| {
            this.block(arm)
        });
    }

    fn count(&mut self, id: StatementId, index: Var, [start, end]: [&Expr; 2], body: &Block) {
        let (shapes, name) = (self.lanes.at(id), self.out.writer.name(index).to_owned());
        let leaks = self.lanes.leaking.contains(&id);
        self.assign(id, index, start);
        let turn = |this: &mut Self| {
            this.block(body);
            match this.lanes.variable(index) {
                Shape::Varying => this.each(&format!("{} += 1;", this.vectors_of(index))),
                _ => this.out.line(&format!("++{name};")),
            }
        };
        if shapes.counts_alike(start, end) && self.lanes.variable(index) != Shape::Varying {
            for bound in [start, end].into_iter().filter(|bound| shapes.of(bound) != Shape::Uniform) {
                self.require(&shapes.in_range(bound, self.width * self.vectors));
            }
            self.is_full &= !leaks;
            return self.count_alike(index, [start, end], body, turn);
        }
        self.out.lanes_may_lose = true;
        self.region(leaks, |this| {
            this.each(&format!("const v{} last@ = {};", end.ty, this.vector(shapes, end)));
            this.each("vbool waiting@ = {};");
            this.is_full = false;
            this.skippable("", |this| {
                this.braced("while (true)", |this| {
                    this.each(&format!("const vbool goes_on@ = AS_MASK({} < last@);", this.variable(index)));
                    this.each("waiting@ |= mask@ & ~goes_on@, mask@ &= goes_on@;");
                    this.out.line(&format!("if (!{}) break;", this.any("mask@")));
                    turn(this);
                });
            });
            "waiting@".to_owned()
        });
    }

    /// Writes a loop that makes as many turns in every lane. `turn` writes its body, and steps its index.
    fn count_alike(&mut self, index: Var, [start, end]: [&Expr; 2], body: &Block, turn: impl FnOnce(&mut Self)) {
        let (name, last) = (self.out.writer.name(index).to_owned(), self.out.expr(end));
        let head = format!("while ({name} < {last})");
        let operations = self.vectors * Survey::of(self.out.program, self.lanes, [body]).operations;
        let turns = few_turns(start, end);
        let rows = if self.lanes.variable(index) == Shape::Uniform { self.row_loads(index, body) } else { Vec::new() };
        if rows.is_empty() || turns.is_some_and(|turns| turns < self.width) {
            if let Some(turns) = turns.filter(|turns| turns * operations <= MOST_GANG_OPERATIONS) {
                self.out.line(&format!("_Pragma(\"GCC unroll {turns}\")"));
            }
            return self.braced(&head, turn);
        }
        self.braced(&head, |this| {
            let (turns, done) = (format!("{name}turns"), format!("{name}done"));
            this.out.line(&format!("const u64 {turns} = min_u64({last} - {name}, W);"));
            for (number, (id, ty, locate)) in rows.into_iter().enumerate() {
                let columns = format!("{name}columns{number}v@");
                this.load_columns(id, ty, locate, [&columns, &turns]);
                this.columns.insert(id, format!("{columns}[{done}]"));
            }
            this.braced(&format!("for (u64 {done} = 0; {done} < {turns}; ++{done})"), turn);
        });
    }

    fn assign(&mut self, id: StatementId, var: Var, value: &Expr) {
        let shapes = self.lanes.at(id);
        self.set_variable(
            id,
            var,
            |this| this.vector(shapes, value),
            |this| [this.out.expr(value), this.step(shapes, value)],
        );
        self.inherit_origin(var, value);
    }

    /// Sets a variable to `lanes` if it is varying, and otherwise to the first lane's value and the step.
    pub(super) fn set_variable(
        &mut self,
        id: StatementId,
        var: Var,
        lanes: impl FnOnce(&Self) -> String,
        first_and_step: impl FnOnce(&Self) -> [String; 2],
    ) {
        let shape = self.lanes.variable(var);
        if shape == Shape::Varying {
            return self.set_vectors(id, var, &self.vectors_of(var), &lanes(self));
        }
        let [first, step] = first_and_step(self);
        if shape == Shape::Strided {
            self.out.line(&format!("{} = {step};", self.step_of(var)));
        }
        self.out.line(&format!("{} = {first};", self.out.writer.name(var)));
    }

    fn set_vectors(&mut self, id: StatementId, var: Var, place: &str, value: &str) {
        if self.lanes.merging.contains(&id) && !self.is_full {
            self.each(&format!("{place} = select_v{}(mask@, {value}, {place});", self.ty(var)));
        } else {
            self.each(&format!("{place} = {value};"));
        }
    }

    fn assign_element(&mut self, id: StatementId, array: Var, index: &Expr, value: &Expr) {
        let shapes: Shapes<'_> = self.lanes.at(id);
        if self.lanes.variable(array) == Shape::Uniform {
            let name = self.out.writer.name(array);
            return self.out.line(&format!("{name}[{}] = {};", self.out.expr(index), self.out.expr(value)));
        }
        let (vectors, value) = (self.vectors_of(array), self.vector(shapes, value));
        if shapes.of(index) == Shape::Uniform {
            return self.set_vectors(id, array, &format!("{vectors}[{}]", self.out.expr(index)), &value);
        }
        let (lane, offsets) = self.in_array(array, &self.vector(shapes, index));
        let places = Scattered { base: format!("(u8*){vectors}"), indices: offsets, scale: lane.bytes().to_string() };
        self.scatter(lane, &places, &format!("(v{lane}){value}"));
    }

    /// Keeps the fault of the lowest lane in `mask`, unless a lower lane has one. Lower lanes go on, and may yet fault.
    pub(super) fn record_fault(&mut self, mask: &str, report: usize, words: &FaultWords) {
        self.records_faults = true;
        let (setup, pointer) = match words {
            FaultWords::Listed(words) => {
                let words: String = words.iter().map(|word| format!("({word})[l], ")).collect();
                (String::new(), format!("(const u64[]){{{words}0}}"))
            }
            FaultWords::Array(var) if self.lanes.variable(*var) == Shape::Uniform => {
                (String::new(), self.out.writer.name(*var).to_owned())
            }
            FaultWords::Array(var) => {
                let (len, vectors) = (self.out.program.variables[var.0].len.unwrap_or(0), self.vectors_of(*var));
                (
                    format!("u64 own[{len} + 1]; for (u64 n = 0; n < {len}; ++n) own[n] = {vectors}[n][l]; "),
                    "own".to_owned(),
                )
            }
        };
        self.each(&format!("if (ANY({mask})) {{ const u64 l = LOWEST_LANE({mask}); {setup}fail(call, @ * W + l, {report}, {pointer}); }}"));
    }
}
