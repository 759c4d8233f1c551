//! The outside of a module: its pattern, its parameters and its entry points.

use std::ptr;

use einkorn_core::backend::ir::{self, Fold, Kind, Loop, Statement};

use super::expr::type_name;
use super::lockstep::Lockstep;
use super::loops::unrolled;
use super::{Emitter, Home, Source};
use crate::driver::{FUSED, WITH_LINES};
use crate::tuning;

/// CUDA's limit on a kernel's parameters.
const MOST_PARAMETER_WORDS: usize = 512;

impl Emitter<'_> {
    pub(super) fn module(mut self, name: &str, words: usize, captured: usize) -> Source {
        let faults: [bool; 2] = self.faults();
        self.line("template <bool CHECKED, bool GATHERS>");
        self.open("EK_INLINE void run(const Parameters& p) {");
        self.line(&format!("constexpr bool FAULTS = CHECKED ? {} : {};", faults[1], faults[0]));
        if self.profile.loops {
            self.line("if (p.reports.follows_fault()) return;");
        }
        self.statements(&self.program.prologue);
        self.declare(ptr::null(), None);
        let work: String = self.pattern();
        self.close("}");

        let indirect: bool = words > MOST_PARAMETER_WORDS;
        let (taken, given): (&str, &str) = if indirect { ("Indirect", "*p.parameters") } else { ("Parameters", "p") };
        let mut entries: [String; 3] = std::array::from_fn(|_| format!("{name}_kernel"));
        let wanted: [(bool, &str, &str); 3] = [
            (true, "kernel", "false, false"),
            (!self.analysis.covered.is_empty(), "checked", "true, false"),
            (self.gathers(), "gather", "true, true"),
        ];
        for (entry, (_, suffix, arguments)) in entries.iter_mut().zip(wanted).filter(|(_, (is_wanted, ..))| *is_wanted)
        {
            *entry = format!("{name}_{suffix}");
            let bounds: String = match (suffix, self.variant.resident_blocks) {
                ("gather", _) => tuning::MOST_THREADS.to_string(),
                ("kernel", blocks @ 2..) => format!("{}, {blocks}", self.variant.threads),
                _ => self.variant.threads.to_string(),
            };
            self.line(&format!("\nextern \"C\" __global__ void __launch_bounds__({bounds})"));
            self.line(&format!("{entry}(const __grid_constant__ {taken} p) {{ run<{arguments}>({given}); }}"));
        }
        let text: String =
            [self.library(), self.tables(), self.parameters(&work, words, captured), self.types, self.code].join("\n");
        let text: String = if self.variant.fast_math { FUSED.to_owned() + &text } else { text };
        let text: String = if self.with_lines { text + WITH_LINES } else { text };
        Source { text, entries, faults, indirect }
    }

    fn reduces(&self) -> bool {
        self.program.outer.fold.as_ref().is_some_and(|fold| fold.scan.is_none())
    }

    /// Teams and slabs leave their states for a second launch to join.
    fn gathers(&self) -> bool {
        self.reduces() && (self.program.is_team || self.variant.first_is_fastest)
    }

    fn faults(&self) -> [bool; 2] {
        let mut faults: [bool; 2] = [false; 2];
        self.program.walk(&mut |statement| match statement {
            Statement::Fault(..) => faults = [true; 2],
            Statement::Locate(locate) if !locate.indices.is_empty() => {
                faults = [faults[0] || !self.analysis.covered.contains(&locate.offset), true];
            }
            _ => {}
        });
        faults
    }

    /// Writes the call of the launch's pattern, and gives the type of its work.
    fn pattern(&mut self) -> String {
        let (outer, rank): (&Loop, usize) = (&self.program.outer, self.program.outer.indices.len().max(1));
        let state: String = outer.fold.as_ref().map(|fold| self.state_type(fold)).unwrap_or_default();
        if let Some(fold) = &outer.fold {
            self.reducer(fold, &state);
            self.finish(fold, &state);
        }
        if let Some(scan) = outer.scan() {
            self.scan_bodies(outer, scan, &state);
            let run: usize = self.variant.unroll;
            let unroll: String = unrolled(if self.profile.is_light { run } else { 1 });
            let arguments: &str = "p.reports, p.work, identity, body, join, emit, finish";
            self.line(&format!("ek::parallel_scan<{run}, {unroll}, FAULTS>({arguments});"));
            return "Sweep".to_owned();
        }
        if self.gathers() {
            self.line("if constexpr (GATHERS) ek::gather<FAULTS>(p.reports, p.gather, identity, join, finish);");
        }
        self.open("if constexpr (!GATHERS) {");
        let work: String = if self.program.is_team {
            self.teams(&state);
            "League".to_owned()
        } else if self.reduces() {
            let (body, unroll): (&str, String) = self.staged_body(outer, &state, self.variant.unroll);
            self.line(&format!(
                "ek::parallel_reduce<{unroll}, FAULTS>(p.reports, p.work, p.gather, identity, {body}, join, finish);"
            ));
            format!("{}<{rank}>", if self.variant.first_is_fastest { "Slabs" } else { "Tiles" })
        } else {
            self.range();
            if rank == 1 { "Line".to_owned() } else { format!("Box<{rank}, {}>", self.variant.first_is_fastest) }
        };
        self.close("}");
        work
    }

    fn finish(&mut self, fold: &Fold, state: &str) {
        self.bind(&fold.total, "total");
        if let Some(result) = self.program.result {
            (self.names[result.0], self.is_given[result.0]) = ("result".to_owned(), true);
        }
        self.open(&format!("const auto finish = [&](const {state}& total, u64* result) {{"));
        self.statements(&self.program.epilogue);
        self.close("};");
    }

    fn copied_views(&self) -> Vec<usize> {
        (0..self.variant.views.len()).filter(|&view| self.variant.views[view].home == Home::Copy).collect()
    }

    fn range(&mut self) {
        let (body, unroll): (&str, String) = self.staged_body(&self.program.outer, "", self.variant.unroll);
        let copied: Vec<String> = self.copied_views().into_iter().map(|view| self.view_name(view)).collect();
        let barrier: &[&str] = if copied.is_empty() { &[] } else { &["__syncthreads();"] };
        copied.iter().for_each(|view| self.line(&format!("p.{view}_copy.clear();")));
        barrier.iter().for_each(|line| self.line(line));
        self.line(&format!("ek::parallel_for<{}, {unroll}>(p.work, {body});", self.variant.unroll));
        barrier.iter().for_each(|line| self.line(line));
        copied.iter().for_each(|view| self.line(&format!("p.{view}_copy.add_to(p.{view}.data);")));
    }

    fn teams(&mut self, state: &str) {
        let (outer, size): (&Loop, usize) = (&self.program.outer, self.variant.running_team().threads());
        let has_scratch: bool = self.program.views.iter().any(|view| view.scratch);
        let exchange: &str = match self.variant.exchange {
            Home::Spill => "spill + p.work.spilled.scratch_bytes",
            _ => "shared + u32(p.work.shared.scratch_bytes)",
        };
        self.open("const auto program = [&](u64 league_rank, unsigned char* shared, unsigned char* spill) {");
        self.line(&format!("const ek::Group<{size}, FAULTS> team = {{{exchange}}};"));
        self.line(&format!("const ek::Group<{}, FAULTS> lanes = {{}};", self.variant.team.vector_length));
        for placed in self.variant.placed.iter().filter(|placed| self.variant.views[placed.view].home == Home::Local) {
            let bytes: usize = placed.shape.iter().product::<usize>() * self.program.views[placed.view].element_bytes;
            let name: String = self.view_name(placed.view);
            self.line(&format!("alignas(8) unsigned char {name}_bytes[{bytes}] = {{}};"));
            // A stage copies what it names, so it must name a pointer.
            self.line(&format!("unsigned char* const {name}_own = {name}_bytes;"));
        }
        self.inside(Lockstep::of("team"), |this| {
            this.lockstep.by_all = has_scratch;
            this.item(outer, state, &outer.body);
        });
        self.close("};");
        self.open(&format!("ek::each_team<{size}, FAULTS, {has_scratch}>(p.work, [&](u64 rank, auto... memory) {{"));
        if outer.fold.is_some() {
            self.line(&format!("const {state} item = program(rank, memory...);"));
            let place: String = format!("(({state}*)p.gather.from)[rank - p.work.first]");
            self.line(&format!("if (ek::Group<{size}, FAULTS>::leads()) {place} = join(identity, item);"));
        } else {
            self.line("program(rank, memory...);");
        }
        self.close("});");
    }

    fn library(&self) -> String {
        let (fold, is_team): (Option<&Fold>, bool) = (self.program.outer.fold.as_ref(), self.program.is_team);
        let mut has_atomics: bool = false;
        self.program.walk(&mut |statement| has_atomics |= matches!(statement, Statement::Atomic(..)));
        let mut joins: Vec<&Fold> = fold.into_iter().collect();
        self.program.walk(&mut |statement| {
            if let Statement::Nested(_, _, nested) = statement {
                joins.extend(&nested.fold);
            }
        });
        let mut joins_fault: bool = false;
        for fold in joins {
            ir::walk(&fold.join, &mut |statement| {
                joins_fault |= matches!(statement, Statement::Fault(..) | Statement::Locate(_))
            });
        }
        let constants: String = format!(
            "constexpr unsigned THREADS = {}, STATE_BYTES = {}, PRINT_WORDS = {}, LONGEST_UNROLLED = {}, SHORT_UNROLL = {};\n\
             constexpr bool JOINS_FAULT = {joins_fault}, STRIDES = {};\ntypedef unsigned {} Index;\n",
            self.variant.threads,
            self.profile.exchanged_bytes,
            tuning::PRINT_WORDS,
            tuning::LONGEST_UNROLLED,
            tuning::SHORT_UNROLL,
            self.variant.strides(),
            if self.variant.is_narrow { "int" } else { "long long" },
        );
        let files: [(bool, &str); 11] = [
            (true, &constants),
            (true, include_str!("../device/numbers.cu")),
            (true, include_str!("../device/reports.cu")),
            (true, include_str!("../device/views.cu")),
            (has_atomics, include_str!("../device/atomics.cu")),
            (is_team || fold.is_some(), include_str!("../device/warp.cu")),
            (is_team, include_str!("../device/team.cu")),
            (!is_team && fold.is_none(), include_str!("../device/parallel_for.cu")),
            (self.reduces(), include_str!("../device/parallel_reduce.cu")),
            (self.gathers() && !is_team, include_str!("../device/slabs.cu")),
            (fold.is_some() && !self.reduces(), include_str!("../device/parallel_scan.cu")),
        ];
        files.iter().filter_map(|&(is_needed, text)| is_needed.then_some(text)).collect::<Vec<&str>>().join("\n")
    }

    /// Those that are indexed at run time.
    fn tables(&self) -> String {
        let mut is_used: Vec<bool> = vec![false; self.program.tables.len()];
        self.program.walk(&mut |statement| {
            let mut exprs = statement.exprs();
            while let Some(expr) = exprs.pop() {
                if let Kind::Table(table, _) = *expr.kind {
                    is_used[table] = true;
                }
                exprs.extend(expr.kind.operands());
            }
        });
        let table = |(number, words): (usize, &Vec<u64>)| {
            let row =
                |row: &[u64]| format!("   {}\n", row.iter().map(|word| format!(" {word:#x},")).collect::<String>());
            let rows: String = words.chunks(6).map(row).collect();
            format!("static __device__ const u64 table{number}[{}] = {{\n{rows}}};\n", words.len().max(1))
        };
        self.program.tables.iter().enumerate().filter(|&(number, _)| is_used[number]).map(table).collect()
    }

    /// The order is that in which `Call::run` writes them.
    fn parameters(&self, work: &str, words: usize, captured: usize) -> String {
        let mut fields: Vec<String> = vec!["ek::Reports reports".to_owned()];
        fields.extend(self.reduces().then(|| "ek::Gather gather".to_owned()));
        fields.push(format!("ek::{work} work"));
        for view in self.copied_views() {
            let ty: &str = self.analysis.scattered[view].map_or("void", type_name);
            fields.push(format!("ek::Copy<{ty}> {}_copy", self.view_name(view)));
        }
        for (view, parameter) in self.program.views.iter().enumerate() {
            fields.push(format!("ek::View<{}> {}", parameter.rank, self.view_name(view)));
        }
        fields.push(format!("u64 words[{}]", captured.max(1)));
        let fields: String = fields.iter().map(|field| format!("    {field};\n")).collect();
        format!(
            "struct Parameters {{\n{fields}}};\nstatic_assert(sizeof(Parameters) == 8 * {words}, \"\");\n\
             struct Indirect {{ const Parameters* parameters; }};\n"
        )
    }
}
