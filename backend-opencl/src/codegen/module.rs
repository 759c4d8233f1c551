//! The outside of a module: its library and its entry points.

use einkorn_gpu::codegen::{EntrySource, KernelRequest, KernelSource, Passing, Placement, TALLIES, stages};
use einkorn_gpu::driver::{DriverError, DriverResult, Source};
use einkorn_gpu::tuning;
use einkorn_ir::c::{Dialect, Emit, identifier};
use einkorn_ir::{Loop, Statement};

use super::Emitter;
use super::builtins::prelude;
use super::lockstep::Group;
use super::parameters::Parameters;
use super::tables::Tables;
use super::template::Running;
use crate::limits::Kind;

/// The words of a `Step`.
const STEP: usize = 8;

impl Emitter<'_> {
    pub(super) fn module(mut self, request: &KernelRequest<'_, '_>) -> DriverResult<KernelSource> {
        let (outer, label) = (&self.program.outer, request.launch.label);
        let rank = outer.indices.len().max(1);
        let (work, main, gather) = match &outer.fold {
            fold if self.program.is_team => (("League", STEP + 8), "team.cl", fold.as_ref().map(|_| "gather.cl")),
            Some(fold) if fold.scan.is_some() => (("Sweep", STEP + 2), "parallel_scan.cl", Some("carries.cl")),
            Some(_) if self.specialization.first_is_fastest => {
                (("Tiles", STEP + 7 + 3 * rank), "slabs.cl", Some("gather.cl"))
            }
            Some(_) => (("Tiles", STEP + 3 + 3 * rank), "parallel_reduce.cl", Some("gather.cl")),
            None if rank == 1 => (("Line", 4), "parallel_for.cl", None),
            None => (("Box", 3 + 6 * rank), "box.cl", None),
        };
        let parameters = self.parameters(work, request.launch.arguments.words.len().max(1));
        let (words, buffers) = (request.parameter_words, parameters.buffers.len());
        if buffers > self.limits.max_buffers() {
            let views = self.program.views.iter().filter(|view| !view.scratch).count();
            let most = self.limits.max_buffers().saturating_sub(buffers - views);
            return Err(DriverError::Unsupported(format!(
                "cannot launch `{label}`: it uses {views} views, and a kernel on {} can take {most}; split it into several",
                self.limits.model
            )));
        }
        let is_by_value = self.limits.passes_by_value(words, buffers);

        self.functions();
        // OpenCL has functions whose names end as these do.
        let name = |suffix: &str| format!("ek_{}_{suffix}", identifier(label, "launch"));
        let (threads, most_threads) = (self.specialization.threads, self.limits.max_threads());
        let has_sums = !self.specialization.sums(self.analysis).is_empty();
        let mut entry = |suffix: &str, threads: u32, write: &dyn Fn(&mut Self)| {
            self.entry(&name(suffix), threads, &parameters, is_by_value, write);
            name(suffix)
        };
        // A scan's main kernel runs twice.
        let follows = if outer.scan().is_some() { "in->work.step.finishes" } else { "false" };
        let main = entry("kernel", threads, &|this| this.pattern(main, follows));
        let gather = gather.map(|gather| entry("gather", threads, &|this| this.pattern(gather, "true")));
        let settle = has_sums.then(|| entry("settle", most_threads, &Self::settle));

        let tables = Tables::of(self.program);
        let can_fault = self.can_record();
        let text = [self.library(is_by_value), tables.text, parameters.types(words), self.types, self.writer.finish()]
            .join("\n");
        Ok(KernelSource {
            source: Source { text, addresses: parameters.addresses, tables: tables.buffer },
            proved: EntrySource { name: main.clone(), can_fault },
            checked: EntrySource { name: main.clone(), can_fault },
            gather: gather.unwrap_or_else(|| main.clone()),
            settle: settle.unwrap_or(main),
            // The driver makes any copy, since it must see the addresses.
            passing: Passing::ByValue,
        })
    }

    fn can_fault(&self) -> bool {
        self.analysis.can_fault(!self.specialization.is_checked)
    }

    /// Whether any entry point can write a fault record. Exact sums can run out of memory.
    pub(super) fn can_record(&self) -> bool {
        self.can_fault() || !self.specialization.sums(self.analysis).is_empty()
    }

    fn entry(
        &mut self,
        name: &str,
        threads: u32,
        parameters: &Parameters,
        is_by_value: bool,
        write: &dyn Fn(&mut Self),
    ) {
        let (taken, given) = if is_by_value {
            ("const Parameters taken", "&taken")
        } else {
            ("const global Parameters* restrict taken", "taken")
        };
        self.line(&format!("\nENTRY({threads}) {name}({taken}, FIXED_ARGUMENTS"));
        self.writer.open(&format!(
            "    {}) {{",
            parameters.buffers.iter().map(|each| format!(", {each}")).collect::<String>()
        ));
        self.line(&format!("const PARAMETERS Parameters* const in = {given};"));
        let values: Vec<_> = parameters.context.iter().map(|(_, value)| value.as_str()).collect();
        self.line(&format!("Context context = {{{}}}, *const p = &context;", values.join(", ")));
        write(self);
        self.writer.close("}");
    }

    /// `follows` is the C for whether an earlier launch of this call has left states.
    fn pattern(&mut self, template: &str, follows: &str) {
        let outer @ Loop { indices, body, fold } = &self.program.outer;
        let is_plain = fold.is_none() && !self.program.is_team;
        let goes_on = self.plan.faults_compete && self.specialization.strides();
        self.can_exit = is_plain && self.specialization.copied_views().is_empty() && !goes_on;
        self.line(&format!("u32 paused = is_skipped(p->reports, {follows}) ? STOPPED : 0;"));
        if !is_plain {
            self.line("START_GROUP();");
            self.group = Some(Group { rank: "own_rank()", exchange: "", size: self.specialization.threads as usize });
        }
        self.program.prologue.with_ids().for_each(|(id, _)| self.writer.declare_ahead(Some(id)));
        self.writer.declare_ahead(None);
        self.region("", Self::prologue);
        fold.iter().for_each(|fold| self.open_fold(fold));

        let unroll = self.specialization.unroll;
        let is_batched =
            unroll > 1 && !self.specialization.is_checked && !self.program.is_team && outer.scan().is_none();
        let stages = if is_batched { stages(self.program, outer) } else { Vec::new() };
        self.line(&format!("enum {{ UNROLL = {unroll} }};"));
        let running = Running {
            indices,
            body,
            fold: fold.as_ref(),
            stages: &stages,
            is_parallel: true,
            sharers: None,
            point: "",
        };
        self.around_copies(|this| this.expand(template, running));
        self.group = None;
    }

    /// Clears the group's copies of scattered views first, and adds them to their views last.
    fn around_copies(&mut self, write: impl FnOnce(&mut Self)) {
        let each = |this: &mut Self, action: &str| {
            for view in this.specialization.copied_views() {
                let (name, ty) = (this.view_name(view), this.analysis.scattered[view].expect("it is scattered"));
                this.line(&format!("{action}({ty}, {}, in->{name}_copy.count, p->{name});", this.view_data(view)));
            }
        };
        if self.specialization.copied_views().is_empty() {
            return write(self);
        }
        let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
        each(self, "CLEAR_COPY");
        self.line(barrier);
        write(self);
        self.line(barrier);
        each(self, "ADD_COPY");
    }

    fn library(&self, is_by_value: bool) -> String {
        let (specialization, plan, program) = (self.specialization, self.plan, self.program);
        let mut has_atomics = false;
        program.walk(&mut |statement| has_atomics |= matches!(statement, Statement::Atomic { .. }));
        let sums_report = plan.sums_report.filter(|_| !self.specialization.sums(self.analysis).is_empty());
        let constants: &[(&str, &dyn ToString)] = &[
            ("Index", &if specialization.is_narrow { "u32" } else { "u64" }),
            ("PARAMETERS", &if is_by_value { "private" } else { "global" }),
            ("EXCHANGE", &if specialization.exchange == Placement::Spill { "global" } else { "local" }),
            ("EXCHANGE_SPILLS", &u8::from(specialization.exchange == Placement::Spill)),
            ("IS_PROCESSOR", &u8::from(self.limits.kind == Kind::Other)),
            ("THREADS", &specialization.threads),
            ("STRIDES", &specialization.strides()),
            ("FAULTS", &self.can_fault()),
            ("LOOPS", &self.info.loops),
            ("IS_FUSED", &!plan.later_parts.is_empty()),
            ("FAULTS_COMPETE", &plan.faults_compete),
            ("RECORD_WORDS", &self.record_words),
            ("PRINT_WORDS", &tuning::PRINT_WORDS),
            ("SUMS_REPORT", &sums_report.unwrap_or(0)),
            ("RANK", &program.outer.indices.len().max(1)),
            ("FIRST_IS_FASTEST", &u8::from(specialization.first_is_fastest)),
            ("IS_LIGHT", &u8::from(self.info.is_light)),
            ("HAS_SCRATCH", &program.views.iter().any(|view| view.scratch)),
            ("TEAM_SIZE", &specialization.team.team_size),
            ("VECTOR_LENGTH", &specialization.team.vector_length),
            ("TEAM_RANKS", &specialization.running_team().threads()),
            ("EXCHANGED_BYTES", &self.info.exchanged_bytes),
        ];
        let files = [
            (true, include_str!("../device/reports.cl")),
            (true, include_str!("../device/work.cl")),
            (program.is_team || program.outer.fold.is_some(), include_str!("../device/group.cl")),
            (has_atomics, include_str!("../device/atomics.cl")),
            (sums_report.is_some(), TALLIES),
            (sums_report.is_some(), include_str!("../device/sums.cl")),
        ];
        let files = files.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text));
        prelude(self.limits, specialization.fast_math, constants) + &files.collect::<Vec<_>>().join("\n")
    }
}
