//! The outside of a module: its pattern, its parameters and its entry points.

use einkorn_gpu::codegen::{EntrySource, KernelSource, Passing, Placement, Specialization, TALLIES};
use einkorn_gpu::tuning;
use einkorn_ir::c::Emit;
use einkorn_ir::{Fold, Scalar, Statement};

use super::lockstep::Lockstep;
use super::loops::unrolled;
use super::{CHECKED_SUFFIX, Emitter};
use crate::nvrtc::FUSED;

/// CUDA's limit on a kernel's parameters.
const MAX_PARAMETER_WORDS: usize = 512;

impl Emitter<'_> {
    pub(super) fn module(mut self, name: &str, words: usize, captured: usize) -> KernelSource {
        let [proved_faults, checked_faults] = [true, false].map(|is_proved| self.analysis.can_fault(is_proved));
        self.define_functions();
        self.writer.line("template <bool CHECKED, bool GATHERS>");
        self.writer.open("EK_INLINE void run(const Parameters& p) {");
        self.writer.line(&format!("constexpr bool FAULTS = CHECKED ? {checked_faults} : {proved_faults};"));
        if self.info.loops {
            // Late in a long graph a launch inherits its own flag, and the earlier parts of a fused one must still run.
            let unless_own = if self.later_parts.is_empty() { "" } else { " && !p.reports.has_faulted()" };
            self.writer.line(&format!("if (p.reports.follows_fault(){unless_own}) return;"));
        }
        self.prologue();
        let work = self.pattern();
        self.writer.close("}");
        let has_sums = !self.sums().is_empty();
        if has_sums {
            self.define_settle();
        }

        let passing = if words > MAX_PARAMETER_WORDS { Passing::ByAddress } else { Passing::ByValue };
        let (has_checked, has_gather) = (!self.analysis.covered.is_empty(), self.gathers());
        let Specialization { threads, resident_blocks, .. } = *self.specialization;
        let mut entry = |suffix: &str, bounds: String, body: &str| {
            let (taken, given) =
                if passing == Passing::ByAddress { ("Indirect", "*p.parameters") } else { ("Parameters", "p") };
            let entry = format!("{name}{suffix}");
            self.writer.line(&format!("\nextern \"C\" __global__ void __launch_bounds__({bounds})"));
            self.writer.line(&format!("{entry}(const __grid_constant__ {taken} p) {{ EK_START; {body}({given}); }}"));
            entry
        };
        let bounds = resident_blocks.map_or(threads.to_string(), |blocks| format!("{threads}, {blocks}"));
        let main = entry("_kernel", bounds, "run<false, false>");
        let checked =
            if has_checked { entry(CHECKED_SUFFIX, threads.to_string(), "run<true, false>") } else { main.clone() };
        let gather = if has_gather {
            entry("_gather", tuning::MAX_THREADS.to_string(), "run<true, true>")
        } else {
            main.clone()
        };
        let settle = if has_sums { entry("_settle", tuning::THREADS.to_string(), "settle") } else { main.clone() };
        let text = [
            self.library(),
            self.writer.tables("static __device__"),
            self.parameters(&work, words, captured),
            self.types,
            self.writer.finish(),
        ]
        .join("\n");
        let text = if self.specialization.fast_math { FUSED.to_owned() + &text } else { text };
        let proved = EntrySource { name: main, can_fault: proved_faults || has_sums };
        KernelSource {
            source: text.into(),
            proved,
            checked: EntrySource { name: checked, can_fault: checked_faults || has_sums },
            gather,
            settle,
            passing,
        }
    }

    fn reduces(&self) -> bool {
        self.program.outer.fold.as_ref().is_some_and(|fold| fold.scan.is_none())
    }

    /// Teams and slabs leave their states for a second launch to join.
    fn gathers(&self) -> bool {
        self.reduces() && (self.program.is_team || self.specialization.first_is_fastest)
    }

    /// Writes the call of the launch's pattern, and gives the type of its work.
    fn pattern(&mut self) -> String {
        let (outer, rank) = (&self.program.outer, self.program.outer.indices.len().max(1));
        let state = outer.fold.as_ref().map(|fold| self.state_type(fold)).unwrap_or_default();
        if let Some(fold) = &outer.fold {
            self.reducer(fold, &state);
            self.finish(fold, &state);
        }
        if let Some(scan) = outer.scan() {
            self.scan_bodies(outer, scan, &state);
            let run = self.specialization.unroll;
            let unroll = unrolled(if self.info.is_light { run } else { 1 });
            let arguments = "p.reports, p.work, identity, body, join, emit, finish";
            self.writer.line(&format!("ek::parallel_scan<{run}, {unroll}, {}, FAULTS>({arguments});", scan.is_exact));
            return "Sweep".to_owned();
        }
        if self.gathers() {
            self.writer.line("if constexpr (GATHERS) ek::gather<FAULTS>(p.reports, p.gather, identity, join, finish);");
        }
        self.writer.open("if constexpr (!GATHERS) {");
        let work = if self.program.is_team {
            if self.specialization.spread.is_some() {
                self.spread_teams(&state)
            } else {
                self.teams(&state)
            }
            "League".to_owned()
        } else if self.reduces() {
            let (body, unroll) = self.staged_body(outer, &state, self.specialization.unroll);
            self.writer.line(&format!(
                "ek::parallel_reduce<{unroll}, FAULTS>(p.reports, p.work, p.gather, identity, {body}, join, finish);"
            ));
            format!("{}<{rank}>", if self.specialization.first_is_fastest { "Slabs" } else { "Tiles" })
        } else {
            self.range();
            if rank == 1 { "Line".to_owned() } else { format!("Box<{rank}, {}>", self.specialization.first_is_fastest) }
        };
        self.writer.close("}");
        work
    }

    fn finish(&mut self, fold: &Fold, state: &str) {
        self.bind(&fold.total, "total");
        if let Some(result) = self.program.result {
            self.writer.bind(result, "result".to_owned());
        }
        self.writer.open(&format!("const auto finish = [&](const {state}& total, u64* result) {{"));
        self.statements(self.program.epilogue.with_ids());
        self.writer.close("};");
    }

    fn range(&mut self) {
        let (body, unroll) = self.staged_body(&self.program.outer, "", self.specialization.unroll);
        let copied: Vec<String> =
            self.specialization.copied_views().into_iter().map(|view| self.view_name(view)).collect();
        let barrier: &[&str] = if copied.is_empty() { &[] } else { &["__syncthreads();"] };
        copied.iter().for_each(|view| self.writer.line(&format!("p.{view}_copy.clear();")));
        barrier.iter().for_each(|line| self.writer.line(line));
        self.writer.line(&format!("ek::parallel_for<{}, {unroll}>(p.work, {body});", self.specialization.unroll));
        barrier.iter().for_each(|line| self.writer.line(line));
        for (view, name) in self.specialization.copied_views().into_iter().zip(copied) {
            let to =
                if self.summed(view).is_some() { format!("p.pool, p.{name}_sum") } else { format!("p.{name}.data") };
            self.writer.line(&format!("p.{name}_copy.add_to({to});"));
        }
    }

    fn teams(&mut self, state: &str) {
        let (outer, size) = (&self.program.outer, self.specialization.running_team().threads());
        let has_scratch = self.program.views.iter().any(|view| view.scratch);
        let exchange = match self.specialization.exchange {
            Placement::Spill => "spill + p.work.spilled.scratch_bytes",
            _ => "shared + u32(p.work.shared.scratch_bytes)",
        };
        self.writer.open("const auto program = [&](u64 league_rank, unsigned char* shared, unsigned char* spill) {");
        self.writer.line(&format!("const ek::Group<{size}, FAULTS> team = {{{exchange}}};"));
        self.writer.line(&format!(
            "const ek::Group<{}, FAULTS> lanes = {{}};",
            self.specialization.running_team().vector_length
        ));
        for layout in self
            .specialization
            .scratch_layouts
            .iter()
            .filter(|layout| self.specialization.views[layout.view].placement == Placement::Local)
        {
            let bytes = layout.shape.iter().product::<usize>() * self.program.views[layout.view].element_bytes;
            let name = self.view_name(layout.view);
            self.writer.line(&format!("alignas(8) unsigned char {name}_bytes[{bytes}] = {{}};"));
            // A stage captures by value, so it must be given a pointer and not the array.
            self.writer.line(&format!("unsigned char* const {name}_own = {name}_bytes;"));
        }
        self.inside(Lockstep::of("team"), |this| {
            this.lockstep.by_all = has_scratch;
            this.item(outer, state, outer.body.with_ids());
        });
        self.writer.close("};");
        self.writer
            .open(&format!("ek::each_team<{size}, FAULTS, {has_scratch}>(p.work, [&](u64 rank, auto... memory) {{"));
        if outer.fold.is_some() {
            self.writer.line(&format!("const {state} item = program(rank, memory...);"));
            let place = format!("(({state}*)p.gather.from)[rank - p.work.first]");
            self.writer.line(&format!("if (ek::Group<{size}, FAULTS>::leads()) {place} = join(identity, item);"));
        } else {
            self.writer.line("program(rank, memory...);");
        }
        self.writer.close("});");
    }

    fn library(&self) -> String {
        let (fold, is_team) = (self.program.outer.fold.as_ref(), self.program.is_team);
        let mut has_atomics = false;
        self.program.walk(&mut |statement| has_atomics |= matches!(statement, Statement::Atomic { .. }));
        let mut folds = Vec::from_iter(fold);
        self.program.walk(&mut |statement| folds.extend(statement.fold()));
        let joins_fault = folds.iter().any(|fold| self.behaviour(&fold.join).faults);
        let writes = self.program.views.iter().any(|view| view.written && !view.scratch);
        let constants = format!(
            "constexpr unsigned THREADS = {}, STATE_BYTES = {}, PRINT_WORDS = {}, LONGEST_UNROLLED = {}, SHORT_UNROLL = {};\n\
             constexpr unsigned RECORD_WORDS = {}, VECTOR_LENGTH = {};\n\
             constexpr bool WRITES = {writes}, JOINS_FAULT = {joins_fault}, STRIDES = {};\ntypedef unsigned {} Index;\n",
            self.specialization.threads,
            self.info.exchanged_bytes,
            tuning::PRINT_WORDS,
            tuning::LONGEST_UNROLLED,
            tuning::SHORT_UNROLL,
            self.record_words,
            self.specialization.team.vector_length,
            self.specialization.strides(),
            if self.specialization.is_narrow { "int" } else { "long long" },
        );
        let sums_report = self.sums_report.filter(|_| !self.sums().is_empty());
        let constants =
            constants + &sums_report.map_or(String::new(), |n| format!("constexpr unsigned SUMS_REPORT = {n};\n"));
        let spread = self.specialization.spread.map(|spread| self.spread_constants(spread));
        let constants = constants + spread.as_deref().unwrap_or_default();
        let files = [
            (true, constants.as_str()),
            (true, include_str!("../device/start.cu")),
            (true, include_str!("../device/numbers.cu")),
            (true, include_str!("../device/reports.cu")),
            (true, include_str!("../device/views.cu")),
            (self.has_serial, include_str!("../device/serial.cu")),
            (self.has_elements, include_str!("../device/elements.cu")),
            (has_atomics, include_str!("../device/atomics.cu")),
            (sums_report.is_some(), include_str!("../device/tallies.cu")),
            (sums_report.is_some(), TALLIES),
            (sums_report.is_some(), include_str!("../device/sums.cu")),
            (
                sums_report.is_some() && !self.specialization.copied_views().is_empty(),
                include_str!("../device/block_sums.cu"),
            ),
            (is_team || fold.is_some(), include_str!("../device/warp.cu")),
            (is_team, include_str!("../device/team.cu")),
            (spread.is_some(), include_str!("../device/spread.cu")),
            (!is_team && fold.is_none(), include_str!("../device/parallel_for.cu")),
            (self.reduces(), include_str!("../device/parallel_reduce.cu")),
            (self.gathers() && !is_team, include_str!("../device/slabs.cu")),
            (fold.is_some() && !self.reduces(), include_str!("../device/parallel_scan.cu")),
        ];
        files.iter().filter_map(|&(is_needed, text)| is_needed.then_some(text)).collect::<Vec<&str>>().join("\n")
    }

    /// The struct of parameters. Its fields are in the order in which einkorn-gpu writes them.
    fn parameters(&self, work: &str, words: usize, captured: usize) -> String {
        let mut fields = vec!["ek::Reports reports".to_owned()];
        fields.extend(self.reduces().then(|| "ek::Gather gather".to_owned()));
        fields.push(format!("ek::{work} work"));
        for view in self.specialization.copied_views() {
            let ty = self.analysis.scattered[view].map_or("void", Scalar::name);
            let copy = if self.summed(view).is_some() { "BlockSum".to_owned() } else { format!("Copy<{ty}>") };
            fields.push(format!("ek::{copy} {}_copy", self.view_name(view)));
        }
        for (view, parameter) in self.program.views.iter().enumerate() {
            fields.push(format!("ek::View<{}> {}", parameter.rank, self.view_name(view)));
        }
        fields.push(format!("u64 words[{}]", captured.max(1)));
        fields.extend(self.sum_fields());
        let fields: String = fields.iter().map(|field| format!("    {field};\n")).collect();
        format!(
            "struct Parameters {{\n{fields}}};\nstatic_assert(sizeof(Parameters) == 8 * {words}, \"\");\n\
             struct Indirect {{ const Parameters* parameters; }};\n"
        )
    }
}
