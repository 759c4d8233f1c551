//! C for the host, as a dialect of the IR's emitter. Every function returns nothing, and returns early after a fault.

use std::ops::Range;

use einkorn_core::backend::ir::c::{Dialect, Emit, Input, Words, Writer};
use einkorn_core::backend::ir::{
    AtomicOp, Expr, Function, Kind, Level, Locate, Location, Loop, Query, Scalar, Statement, StatementId, Summed,
};

use super::{Emitter, Pattern};

pub(super) const RETURN_IF_FAULTED: &str = "if (RARELY(call->faulted_lane != NO_FAULT)) return;";

impl Emitter<'_> {
    /// An entry point has a local variable for what a function finds in its `Call`.
    fn supplied(&self, local: String, field: String) -> String {
        if self.entry.is_some() { local } else { format!("call->{field}") }
    }

    pub(super) fn stride(&self, view: usize, axis: usize) -> String {
        let passed = || self.supplied(format!("view{view}stride{axis}"), format!("views[{view}].strides[{axis}]"));
        self.known.strides[view][axis].map_or_else(passed, |stride| format!("{stride}ull"))
    }

    /// The number of elements in a view, or in one thread's part of a scratch.
    pub(super) fn count(&self, view: usize) -> String {
        let extents = (0..self.program.views[view].rank).map(|axis| self.input(Input::Extent { view, axis }));
        extents.fold("1ull".to_owned(), |count, extent| format!("{count} * {extent}"))
    }

    /// The number of elements from the first of a view to its last. It has at least one.
    pub(super) fn span(&self, view: usize) -> String {
        let step =
            |axis| format!(" + ({} - 1) * {}", self.input(Input::Extent { view, axis }), self.stride(view, axis));
        format!("(1{})", (0..self.program.views[view].rank).map(step).collect::<String>())
    }

    /// Where the running thread's part of a view starts, in elements.
    pub(super) fn origin(&self, view: usize) -> Option<String> {
        let thread = self.supplied("thread".to_owned(), "thread".to_owned());
        self.specialization.views[view].per_thread.then(|| format!("{thread} * {}", self.count(view)))
    }

    /// Whether other threads may be writing what this one loads. The compiler must then load each value just once: an
    /// index that it checked and then loaded again would escape its check.
    pub(super) fn may_race(&self, view: usize) -> bool {
        self.program.views[view].written && !self.program.views[view].scratch && !self.plan.analysis.disjoint
    }

    /// Whether a scan stores each item's result here, just after that of the item before, to a view that is streamed.
    fn is_scan_output(&self, location: &Location, ty: Scalar) -> bool {
        let (outer, view) = (&self.program.outer, location.view);
        let is_own = |statement: &Statement| match statement {
            Statement::Locate(Locate { offset, indices, .. }) if *offset == location.element => {
                matches!(&indices[..], [index] if matches!(*index.kind, Kind::Variable(var) if var == outer.indices[0]))
            }
            _ => false,
        };
        let is_dense = self.known.strides[view] == [Some(1)] && self.program.views[view].element_bytes == ty.bytes();
        self.streams(view)
            && !self.program.views[view].is_split
            && is_dense
            && ty.bits() >= 32
            && outer.scan().is_some_and(|scan| scan.body.iter().any(is_own))
    }

    /// The tally and the number that an atomic at `pointer` goes to, if it is an exact add.
    pub(super) fn exact_place(&self, view: usize, op: AtomicOp, ty: Scalar, pointer: &str) -> Option<[String; 2]> {
        let is_in_adding_loop = |summed: Summed| self.entry.is_none() || summed.depth <= self.depth;
        (op == AtomicOp::Add && ty.is_float() && self.summed(view).is_some_and(is_in_adding_loop))
            .then(|| [format!("call->tallies[{view}]"), format!("({pointer}) - ({ty}*){}", self.view_data(view))])
    }

    pub(super) fn summed(&self, view: usize) -> Option<Summed> {
        let specialization = self.specialization;
        self.plan.analysis.exact(view, specialization.views[view].per_thread).filter(|_| !specialization.fast_math)
    }

    /// Whether no other thread can reach a view's memory.
    fn is_private(&self, view: usize) -> bool {
        let has_copies = self.specialization.pattern == Pattern::For { has_copies: true };
        self.program.views[view].scratch || (has_copies && self.plan.analysis.scattered[view].is_some())
    }
}

fn pointer_to(operands: Words) -> String {
    match operands {
        Words::Listed(words) if words.is_empty() => "0".to_owned(),
        Words::Listed(words) => format!("(const u64[]){{{}}}", words.join(", ")),
        Words::Array { name, .. } => name,
    }
}

impl<'a> Dialect<'a> for Emitter<'a> {
    const CONTEXT: [&'static str; 2] = ["Call* call", "call"];

    fn writer(&self) -> &Writer<'a> {
        &self.writer
    }

    fn writer_mut(&mut self) -> &mut Writer<'a> {
        &mut self.writer
    }

    /// The helpers are in `numbers.c` and `atomics.c`.
    fn helper(&self, operation: &str, ty: Scalar) -> String {
        format!("{operation}_{ty}")
    }

    fn narrowed(&self, cast: String) -> String {
        format!("NARROWED({cast})")
    }

    fn atomic(&self, view: usize, op: AtomicOp, ty: Scalar, pointer: &str, operands: &[String]) -> String {
        if let Some([tally, number]) = self.exact_place(view, op, ty, pointer) {
            return format!("add_exactly({tally}, {number}, {})", operands[0]);
        }
        let prefix = if self.is_private(view) { "private_" } else { "" };
        format!("{prefix}{}", self.atomic_call(op, ty, pointer, operands))
    }

    fn input(&self, input: Input) -> String {
        match input {
            Input::Argument { index, .. } => self.supplied(format!("words[{index}]"), format!("words[{index}]")),
            Input::Extent { view, axis } => {
                self.supplied(format!("view{view}extent{axis}"), format!("views[{view}].shape[{axis}]"))
            }
            Input::PerThread(view) => self.specialization.views[view].per_thread.to_string(),
            Input::Query(Query::LeagueRank) => self.supplied("league_rank".to_owned(), "league_rank".to_owned()),
            Input::Query(Query::LeagueSize) => "call->extents[0]".to_owned(),
            Input::Query(Query::TeamSize) => format!("{}ull", self.specialization.team.team_size),
            Input::Query(Query::VectorLength) => format!("{}ull", self.specialization.team.vector_length),
            Input::Query(Query::OnDevice) => "false".to_owned(),
        }
    }

    fn view_data(&self, view: usize) -> String {
        self.supplied(format!("view{view}"), format!("views[{view}].data"))
    }

    fn offset(&self, view: usize, indices: &[String]) -> String {
        let terms = indices.iter().enumerate().map(|(axis, index)| format!("{index} * {}", self.stride(view, axis)));
        terms.chain(self.origin(view)).reduce(|sum, term| format!("{sum} + {term}")).unwrap_or_else(|| "0".to_owned())
    }

    fn fault(&self, report: usize, operands: Words) -> String {
        format!("{{ fail(call, 0, {report}, {}); return; }}", pointer_to(operands))
    }

    fn print(&self, message: usize, operands: Words) -> String {
        format!("call->print(call, {message}, {});", pointer_to(operands))
    }

    fn nested(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop) {
        self.nested_loop(level, bounds, parallel);
    }

    fn qualifiers(&self, _: &Function) -> &'static str {
        "static __attribute__((noinline))"
    }

    fn bounds_check(&self, locate: &Locate, is_outside: &str) -> String {
        if self.known.unchecked.contains(&locate.offset) { "false".to_owned() } else { is_outside.to_owned() }
    }

    fn load(&mut self, location: &Location, pointer: &str) -> String {
        if self.may_race(location.view) { format!("ONCE({pointer})") } else { format!("*({pointer})") }
    }

    fn effect(&mut self, statement: &str) {
        match self.between_loops() {
            Some(passed) => self.line(&format!("if (call->part == 0 && call->phase == {passed} + 1) {statement}")),
            None => self.line(statement),
        }
    }

    fn around(&mut self, _: StatementId, statement: &Statement, write: impl FnOnce(&mut Self)) {
        self.before_statement(statement);
        match statement {
            // A pattern writes a join several times in one function.
            Statement::Block { label, .. } => self.braced("", |this| {
                this.line(&format!("__label__ {};", this.writer.label(*label)));
                write(this);
            }),
            // Formatting a line may panic, which is a fault.
            Statement::Call { .. } | Statement::Print { .. } => {
                write(self);
                self.line(RETURN_IF_FAULTED);
            }
            Statement::Store { location, value } if self.is_scan_output(location, value.ty) => {
                let (element, bits) = (self.writer.name(location.element), value.ty.bits());
                let at = format!("(u{bits}*){} + {element}", self.view_data(location.view));
                self.line(&format!("STREAM({at}, bits_{}({}));", value.ty, self.expr(value)));
                self.has_streamed = true;
            }
            _ => write(self),
        }
    }
}
