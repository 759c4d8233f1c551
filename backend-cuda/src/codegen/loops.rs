//! Parallel loops. Each part of one becomes a lambda, for a pattern in a `.cu` file to call.

use std::ops::Range;

use einkorn_gpu::codegen::{items_per_lane, stages, state_bytes};
use einkorn_gpu::tuning;
use einkorn_ir::c::Emit;
use einkorn_ir::{self as ir, Expr, Fold, Level, Loop, Scalar, Statement, StatementId, Var};

use super::Emitter;
use super::lockstep::Lockstep;

/// An unroll count, as C++. The entry with every check is for launches that are likely to fault, so it is not unrolled,
/// and compiles quickly.
pub(super) fn unrolled(times: usize) -> String {
    if times == 1 { "1".to_owned() } else { format!("(CHECKED ? 1 : {times})") }
}

impl Emitter<'_> {
    /// Defines the struct for a fold's states, and gives its name.
    pub(super) fn state_type(&mut self, fold: &Fold) -> String {
        self.states += 1;
        let name = format!("State{}", self.states);
        let field = |(number, var): (usize, &Var)| {
            let variable = &self.program.variables[var.0];
            let len = variable.len.map(|len| format!("[{}]", len.max(1))).unwrap_or_default();
            format!("{} f{number}{len}; ", variable.ty)
        };
        let mut fields: String = fold.identity.iter().enumerate().map(field).collect();
        if fold.identity.iter().any(|var| self.program.variables[var.0].len > Some(tuning::LONGEST_UNROLLED)) {
            // The compiler's own copy of a struct is always unrolled.
            let copies: String = (0..fold.identity.len()).map(|f| format!("ek::copy(f{f}, other.f{f}); ")).collect();
            fields += &format!(
                "\n    {name}() = default;\n    EK_INLINE {name}(const {name}& other) {{ *this = other; }}\n    \
                 EK_INLINE {name}& operator=(const {name}& other) {{ {copies}return *this; }}\n"
            );
        }
        let align = fold.identity.iter().map(|var| self.program.variables[var.0].ty.bytes()).fold(4, usize::max);
        self.types += &format!("struct __align__({align}) {name} {{ {fields}}};\n");
        self.types += &format!("static_assert(sizeof({name}) == {}, \"\");\n", state_bytes(self.program, fold));
        name
    }

    /// Makes `variables` the fields of the state called `state`.
    pub(super) fn bind(&mut self, variables: &[Var], state: &str) {
        for (number, var) in variables.iter().enumerate() {
            self.writer.bind(*var, format!("{state}.f{number}"));
        }
    }

    /// Defines `identity` and `join`.
    pub(super) fn reducer(&mut self, fold: &Fold, state: &str) {
        self.writer.line(&format!("{state} identity;"));
        for (number, var) in fold.identity.iter().enumerate() {
            self.writer.line(&format!("ek::copy(identity.f{number}, {});", self.writer.name(*var)));
        }
        self.bind(&fold.left, "left");
        self.bind(&fold.right, "right");
        self.writer.open(&format!("const auto join = [&]({state} left, const {state}& right) {{"));
        self.inside(Lockstep::default(), |this| this.statements(fold.join.with_ids()));
        self.writer.line("return left;");
        self.writer.close("};");
    }

    pub(super) fn inside(&mut self, lockstep: Lockstep, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.lockstep, lockstep);
        write(self);
        self.lockstep = outer;
    }

    fn open_lambda(&mut self, name: &str, parallel: &Loop, (before, more): (&str, &str)) {
        self.writer.open(&format!(
            "const auto {name} = [&]({before}ek::Point<{}> point{more}) {{",
            parallel.indices.len().max(1)
        ));
        for (axis, index) in parallel.indices.iter().enumerate() {
            let declaration = self.writer.declaration(*index);
            let ty = self.program.variables[index.0].ty;
            let narrowed = if ty == Scalar::I64 && self.specialization.is_narrow { "(i32)" } else { "" };
            self.writer.line(&format!("const {declaration} = {narrowed}point.index[{axis}];"));
        }
    }

    /// Writes `statements`, and then returns the loop's item.
    pub(super) fn item<'s>(
        &mut self,
        parallel: &Loop,
        state: &str,
        statements: impl IntoIterator<Item = (StatementId, &'s Statement)>,
    ) {
        let name = format!("item{}", self.writer.depth());
        if let Some(fold) = &parallel.fold {
            self.bind(&fold.item, &name);
            self.writer.line(&format!("{state} {name};"));
        }
        self.statements(statements);
        self.writer.line(&if parallel.fold.is_some() {
            format!("return {name};")
        } else {
            "return ek::Nothing();".to_owned()
        });
    }

    /// Writes a stage other than the last.
    pub(super) fn stage(&mut self, statements: &[(StatementId, &Statement)]) {
        self.in_stage = true;
        self.statements(statements.iter().copied());
        self.in_stage = false;
    }

    /// Defines `body`. Returns the expression for its stages, and the number of items to unroll.
    pub(super) fn staged_body(&mut self, parallel: &Loop, state: &str, unroll: usize) -> (&'static str, String) {
        let stages = if self.lockstep.group.is_none() { stages(self.program, parallel) } else { Vec::new() };
        let Some((last, earlier)) = stages.split_last() else {
            self.open_lambda("body", parallel, ("", ""));
            self.item(parallel, state, parallel.body.with_ids());
            self.writer.close("};");
            return ("ek::unstaged(body)", unrolled(1));
        };
        self.open_lambda("body", parallel, ("auto guard, ", ""));
        for stage in earlier {
            self.stage(stage);
            self.writer.open("return [=, &p]() mutable {");
        }
        self.item(parallel, state, last.iter().copied());
        stages.iter().for_each(|_| self.writer.close("};"));
        ("body", unrolled(unroll))
    }

    /// Defines `body` and `emit`, the two kernels of a scan.
    pub(super) fn scan_bodies(&mut self, parallel: &Loop, scan: &ir::Scan, state: &str) {
        let head = self.lockstep;
        self.open_lambda("body", parallel, ("", ""));
        self.item(parallel, state, parallel.body.with_ids());
        self.writer.close("};");
        let (before, after) = (format!("before{}", self.writer.depth()), format!("after{}", self.writer.depth()));
        self.bind(&scan.exclusive, &before);
        self.bind(&scan.inclusive, &after);
        self.open_lambda("emit", parallel, ("", &format!(", const {state} {before}, const {state} {after}")));
        self.inside(head, |this| this.statements(scan.body.with_ids()));
        self.writer.close("};");
    }

    pub(super) fn nested_loop(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop) {
        let team = self.specialization.running_team();
        let (lanes, stride) = (team.lanes(level), team.lanes_in_each(level));
        let group = if self.in_thread_item { "lanes" } else { "team" };
        self.before_nested(&parallel.parts());
        self.depth += 1;
        self.writer.open("{");
        let list = |part: &dyn Fn(&Range<Expr>) -> String| bounds.iter().map(part).collect::<Vec<String>>().join(", ");
        let firsts = list(&|Range { start, .. }| format!("Index({})", self.expr(start)));
        let extents = list(&|Range { start, end }| format!("ek::extent({}, {})", self.expr(start), self.expr(end)));
        let (firsts, extents) = if bounds.is_empty() { ("0".to_owned(), "1".to_owned()) } else { (firsts, extents) };
        self.writer
            .line(&format!("const ek::Bounds<{}> bounds = {{{{{firsts}}}, {{{extents}}}}};", bounds.len().max(1)));
        let state = parallel.fold.as_ref().map(|fold| self.state_type(fold)).unwrap_or_default();
        parallel.fold.iter().for_each(|fold| self.reducer(fold, &state));

        let packing = self.specialization.packing.filter(|packing| packing.of_vectors == (level == Level::Vector));
        let coarsening = packing.map_or(1, |packing| packing.coarsening);
        let is_spread = self.specialization.spread.is_some();
        let (mut length, most) = if lanes <= tuning::SHORT_LOOP_LANES && !is_spread {
            ("SHORT", tuning::SHORT_UNROLL.max(coarsening))
        } else {
            ("LONG", self.specialization.unroll)
        };
        let was_in_item = self.in_thread_item;
        self.in_thread_item |= level == Level::Thread;
        let scan = parallel.scan();
        let (mut body, mut unroll) = ("body", unrolled(1));
        self.inside(if stride > 1 { Lockstep::of("lanes") } else { Lockstep::default() }, |this| {
            parallel.parts().into_iter().for_each(|part| this.note_accesses(part));
            match scan {
                Some(scan) => this.scan_bodies(parallel, scan, &state),
                None => (body, unroll) = this.staged_body(parallel, &state, most),
            }
        });
        self.in_thread_item = was_in_item;
        self.follows_nested_check |= parallel.parts().into_iter().any(|part| self.behaviour(part).faults);
        if let Some(items) = items_per_lane(self.program, parallel, bounds, lanes)
            .filter(|_| scan.is_none() && coarsening == 1 && !is_spread)
        {
            (unroll, length) = (unrolled(items), "WHOLE");
        }

        let pattern = (self.spread_pattern(level, lanes, &unroll))
            .unwrap_or_else(|| format!("ek::Nested<{lanes}, {stride}, {coarsening}, {unroll}, ek::Length::{length}>"));
        match &parallel.fold {
            None => self.writer.line(&format!("{pattern}::parallel_for({group}, bounds, {body});")),
            Some(fold) => {
                let (name, emit) = if scan.is_some() { ("scan", ", emit") } else { ("reduce", "") };
                self.writer.line(&format!(
                    "const {state} total = {pattern}::parallel_{name}({group}, bounds, identity, {body}, join{emit});"
                ));
                for (number, var) in fold.total.iter().enumerate() {
                    self.writer.line(&format!("ek::copy({}, total.f{number});", self.writer.name(*var)));
                }
            }
        }
        self.settle_scratch(parallel);
        self.depth -= 1;
        self.writer.close("}");
    }
}
