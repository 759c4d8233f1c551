//! The parallel loops: the launch's own, in its entry points, and those inside a team.

use std::ops::Range;

use einkorn_core::backend::Grouping;
use einkorn_core::backend::ir::c::{Dialect, Emit, Input};
use einkorn_core::backend::ir::{Expr, Fold, Level, Loop, Statement, TeamShape, walk};
use einkorn_core::backend::order::{LANES, RUNS};

use super::gang::Gang;
use super::states::Place;
use super::{Emitter, Pattern, bytes};
use crate::tuning::{ALIGNED_ITEMS, LARGEST_UNROLLED_STATE, MOST_UNROLLED_STATEMENTS};

/// The most lanes that `team_reduce_few.c` can join.
const FEW_LANES: usize = 8;

/// A loop that is being written.
pub(super) struct Running<'a> {
    pub(super) code: &'a Loop,
    /// `None` for the launch's own loop.
    pub(super) level: Option<Level>,
    /// The axis of each place in the templates' `index`, `first` and `extents`. The first is the fastest.
    axes: Vec<usize>,
    /// How many lanes its items are dealt to.
    pub(super) lanes: usize,
    /// Whether items go round the lanes of a fold.
    wraps: bool,
    pub(super) gang: Option<Gang<'a>>,
}

impl<'a> Running<'a> {
    pub(super) fn fold(&self) -> &'a Fold {
        self.code.fold.as_ref().expect("only a reduction or a scan has states")
    }
}

/// How many lanes a loop at `level` deals its items to.
pub(super) fn lanes_at(code: &Loop, level: Option<Level>, team: TeamShape) -> usize {
    match level {
        None if code.fold.is_some() => LANES,
        None => ALIGNED_ITEMS as usize,
        Some(level) => team.lanes(level),
    }
}

impl<'a> Emitter<'a> {
    fn running<'c>(&self, code: &'c Loop, level: Option<Level>, is_first_fastest: bool) -> Running<'c>
    where
        'a: 'c,
    {
        let mut axes: Vec<_> = (0..code.indices.len().max(1)).collect();
        if !is_first_fastest {
            axes.reverse();
        }
        let (lanes, gang) = (lanes_at(code, level, self.specialization.team), Gang::of(self, code, level, axes[0]));
        Running { code, level, axes, lanes, wraps: code.fold.is_some(), gang }
    }

    /// Writes the entry points, and says how the items of the launch's own loop are best shared out.
    pub(super) fn launch(&mut self) -> Grouping {
        let outer = &self.program.outer;
        let running = self.running(outer, None, self.specialization.reversed);
        outer.fold.iter().for_each(|fold| self.declare_state_type(fold));
        self.line(&format!(
            "const u64 einkorn_state_bytes = {};",
            if outer.fold.is_some() { "sizeof(State)" } else { "0" }
        ));
        match self.specialization.pattern {
            Pattern::For { .. } | Pattern::Fused => self.expand("parallel_for.c", &running),
            Pattern::Reduce { has_bands } => {
                self.expand("parallel_reduce.c", &running);
                if has_bands {
                    self.expand("band.c", &Running { wraps: false, ..self.running(outer, None, true) });
                }
            }
            Pattern::Scan { run_len } => {
                let (is_exact, tile) = (outer.scan().is_some_and(|scan| scan.is_exact), run_len * RUNS as u64);
                let (run, row) = if is_exact { (tile, tile) } else { (run_len, run_len * LANES as u64) };
                self.line(&format!("enum {{ IS_EXACT = {is_exact}, RUN = {run}, ROW = {row}, TILE = {tile} }};"));
                self.expand("parallel_scan.c", &running);
            }
        }
        running
            .gang
            .map_or(Grouping::ANY, |gang| Grouping { gang_len: gang.len() as u64, prefers_tiles: gang.prefers_tiles })
    }

    /// Opens the function that does an entry point's work. A view is its parameter, since only those can be `restrict`.
    pub(super) fn begin_entry(&mut self, name: &'static str, running: &Running<'_>) {
        // A scan in place has one view twice, and the program's functions reach the views by other pointers.
        let is_sole = self.program.outer.scan().is_none() && self.program.functions.is_empty();
        let restrict = if is_sole { " restrict" } else { "" };
        let views: String = (0..self.program.views.len()).map(|view| format!(", u8*{restrict} view{view}")).collect();
        let parameters = format!("Call* call, const u64* restrict words{views}");
        self.writer
            .open(&format!("static __attribute__((noinline)) void {}_{name}_kernel({parameters}) {{", self.stem));
        for (view, parameter) in self.program.views.iter().enumerate() {
            for axis in 0..parameter.rank {
                let (extent, stride) = (self.input(Input::Extent { view, axis }), self.stride(view, axis));
                self.line(&format!("const u64 view{view}extent{axis} = {extent}, view{view}stride{axis} = {stride};"));
            }
        }
        self.line("const bool uses_lanes = call->uses_lanes;");
        self.line("const u64 thread = 0;");
        self.entry = Some(name);
        self.prologue();
        self.declare_loop(running, |axis| [format!("call->first[{axis}]"), format!("call->extents[{axis}]")]);
    }

    pub(super) fn end_entry(&mut self) {
        let name = self.entry.take().expect("an entry point is open");
        self.writer.close("}");
        // No other instruction orders a streaming store before the end of the launch.
        let fence = if self.has_streamed { " __builtin_ia32_sfence();" } else { "" };
        let views: String = (0..self.program.views.len()).map(|view| format!(", {}", self.view_data(view))).collect();
        self.line(&format!(
            "void einkorn_{name}(Call* call) {{ {}_{name}_kernel(call, call->words{views});{fence} }}",
            self.stem
        ));
    }

    /// Declares what the templates know of a loop. `bounds` gives an axis's first index and its extent.
    fn declare_loop(&mut self, running: &Running<'_>, bounds: impl Fn(usize) -> [String; 2]) {
        let (rank, lanes, wraps, gang) = (running.axes.len(), running.lanes, running.wraps, running.gang.as_ref());
        let state_bytes: usize =
            running.code.fold.iter().flat_map(|fold| &fold.item).map(|&var| bytes(self.program, var)).sum();
        self.line(&format!(
            "enum {{ RANK = {rank}, LANES = {lanes}, WRAPS = {wraps}, IS_SMALL = {}, GANG = {}, MAY_REPEAT = {}, JOINS_LANES = {}{} }};",
            state_bytes <= LARGEST_UNROLLED_STATE,
            gang.map_or(0, Gang::len),
            gang.is_some_and(|gang| gang.may_repeat),
            gang.is_some_and(|gang| gang.joins_lanes),
            if self.width.is_none() { ", W = 1" } else { "" },
        ));
        let (first, extents): (Vec<_>, Vec<_>) = running.axes.iter().map(|&axis| bounds(axis).into()).unzip();
        self.line(&format!("const u64 first[] = {{{}}}, extents[] = {{{}}};", first.join(", "), extents.join(", ")));
    }

    /// Fetches the element at `index` of each dense view that is read. That is only a guess, and can never fault.
    pub(super) fn prefetch_item(&mut self, index: &str) {
        for (view, parameter) in self.program.views.iter().enumerate() {
            if self.is_read[view] && self.known.strides[view] == [Some(1)] {
                let address = format!("(u64)view{view} + ({index}) * {}", parameter.element_bytes);
                self.line(&format!("__builtin_prefetch((const void*)({address}), 0, 2);"));
            }
        }
    }

    pub(super) fn nested_loop(&mut self, level: Level, bounds: &[Range<Expr>], code: &Loop) {
        let running = self.running(code, Some(level), false);
        let bounds: Vec<_> = bounds.iter().map(|range| (self.expr(&range.start), self.expr(&range.end))).collect();
        self.braced("", |this| {
            this.declare_loop(&running, |axis| {
                let (start, end) = &bounds[axis];
                [start.clone(), format!("{start} < {end} ? (u64){end} - (u64){start} : 0")]
            });
            let extents: Vec<_> = (0..bounds.len()).map(|place| format!("extents[{place}]")).collect();
            this.line(&format!("const u64 end = {};", extents.join(" * ")));
            code.fold.iter().for_each(|fold| this.declare_state_type(fold));
            let is_spread = this.begin_spread_loop();
            let template = match (&code.fold, code.scan()) {
                (None, _) if is_spread => "spread_for.c",
                _ if is_spread => "spread_reduce.c",
                (None, _) => "team_for.c",
                (_, None) if this.fits_registers(&running) => "team_reduce_few.c",
                (_, None) => "team_reduce.c",
                _ => "team_scan.c",
            };
            this.depth += 1;
            this.expand(template, &running);
            for view in 0..this.program.views.len() {
                if this.summed(view).is_some_and(|sum| sum.depth == this.depth) && this.program.adds_to(code, view) {
                    this.line(&format!("call->tallies[{view}]->settle(call->tallies[{view}], view{view});"));
                }
            }
            this.depth -= 1;
        });
    }

    /// Whether a nested reduction is small enough to unroll over its lanes.
    fn fits_registers(&self, running: &Running<'_>) -> bool {
        let (mut statements, mut is_straight) = (0, true);
        for part in running.code.parts() {
            walk(part, &mut |statement| {
                statements += 1;
                is_straight &=
                    !matches!(statement, Statement::Nested { .. } | Statement::For { .. } | Statement::Loop(_));
            });
        }
        let is_number = matches!(running.fold().item[..], [var] if self.program.variables[var.0].len.is_none());
        let has_few_lanes = running.axes.len() == 1 && running.lanes <= FEW_LANES;
        has_few_lanes && is_number && is_straight && statements <= MOST_UNROLLED_STATEMENTS
    }

    /// Declares an item's indices, from the value at each place. `number` is its number in the loop.
    pub(super) fn indices(&mut self, running: &Running<'_>, number: &str, value: impl Fn(usize) -> String) {
        for (place, &axis) in running.axes.iter().enumerate() {
            let Some(&index) = running.code.indices.get(axis) else { return self.begin_team(&value(0)) };
            let declaration = self.writer.declaration(index);
            self.line(&format!("const {declaration} = {};", value(place)));
        }
        if running.level == Some(Level::Thread) {
            self.name_for_functions("thread", &format!("({number}) % LANES"));
        }
    }

    fn begin_team(&mut self, league_rank: &str) {
        self.name_for_functions("league_rank", league_rank);
        for (view, parameter) in self.program.views.iter().enumerate().filter(|(_, view)| view.scratch) {
            let copies =
                if self.specialization.views[view].per_thread { self.specialization.team.team_size } else { 1 };
            self.line(&format!(
                "__builtin_memset(view{view}, 0, {} * {});",
                self.count(view),
                copies * parameter.element_bytes
            ));
        }
    }

    /// Declares a variable that the program's functions need too.
    fn name_for_functions(&mut self, name: &str, value: &str) {
        let copy = if self.program.functions.is_empty() { String::new() } else { format!("call->{name} = ") };
        self.line(&format!("const u64 {name} = {copy}{value};"));
    }

    /// Declares the indices of item `k` of a run.
    pub(super) fn indices_in_run(&mut self, running: &Running<'_>) {
        self.indices(running, "number + k", |place| format!("index[{place}]{}", if place == 0 { " + k" } else { "" }));
    }

    pub(super) fn indices_of(&mut self, number: &str, running: &Running<'_>) {
        self.indices(running, number, |place| {
            let faster: String = (0..place).map(|faster| format!(" / extents[{faster}]")).collect();
            let own = if place + 1 < running.axes.len() { format!(" % extents[{place}]") } else { String::new() };
            format!("first[{place}] + ({number}){faster}{own}")
        });
    }

    /// Writes the loop's body, and then `then`, which can use the item's state.
    fn body_then(&mut self, running: &Running<'_>, then: impl FnOnce(&mut Self, Place<'_>)) {
        self.braced("", |this| {
            running.code.fold.iter().for_each(|fold| this.declare(&fold.item));
            match running.level {
                None if this.specialization.is_spread => this.spread_team(running.code),
                _ => this.statements(running.code.body.with_ids()),
            }
            if let Some(fold) = &running.code.fold {
                then(this, Place::Variables(&fold.item));
            }
        });
    }

    pub(super) fn item(&mut self, running: &Running<'_>) {
        self.indices_in_run(running);
        self.body_then(running, |this, item| this.join([Place::Lane("lane"), Place::Lane("lane"), item], running));
    }

    pub(super) fn state(&mut self, to: Place<'_>, running: &Running<'_>) {
        self.body_then(running, |this, item| this.set(to, item, running));
    }

    pub(super) fn emit(&mut self, exclusive: Place<'_>, inclusive: Place<'_>, running: &Running<'_>) {
        let scan = running.code.scan().expect("only a scan emits");
        self.braced("", |this| {
            this.bind(&scan.exclusive, exclusive, running);
            this.bind(&scan.inclusive, inclusive, running);
            this.statements(scan.body.with_ids());
        });
    }

    pub(super) fn epilogue(&mut self, total: Place<'_>, running: &Running<'_>) {
        self.braced("", |this| {
            this.bind(&running.fold().total, total, running);
            this.program.result.into_iter().for_each(|words| this.writer.bind(words, "call->result".to_owned()));
            this.statements(this.program.epilogue.with_ids());
        });
    }
}
