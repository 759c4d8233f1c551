//! From the IR to OpenCL C.
//!
//! A module is the files of `device/` that it needs, then the struct of its parameter, then its functions, and then its
//! entry points. Those are templates from `patterns/`, whose holes get the kernel's code. The IR's own emitter writes the
//! statements, through `dialect`.
//!
//! A work-group's barriers must be reached by all its work-items, so none may leave early, or branch around one. Instead
//! each has a variable `paused`, which is zero while it runs. Code without barriers goes in *regions* that a paused
//! work-item skips, and that a fault jumps out of. `lockstep` does the same for the branches and loops of a team.

#![forbid(unsafe_code)]

mod batches;
mod builtins;
mod dialect;
mod elements;
mod lockstep;
mod module;
mod needs;
mod nested;
mod parameters;
mod states;
mod sums;
mod tables;
mod template;

use std::collections::{HashMap, HashSet};

use einkorn_core::backend::Plan;
use einkorn_gpu::codegen::{
    Addressing, Behaviour, Builtin, Codegen, KernelInfo, KernelRequest, KernelSource, Patterns, Specialization,
    WideElements, view_name,
};
use einkorn_gpu::driver::{DriverResult, Source};
use einkorn_ir::c::{Dialect, Writer};
use einkorn_ir::{Analysis, Label, LoopValues, Program, Statement, Var, passes};
use lockstep::{Exit, Group, Touched};

use crate::limits::Limits;

impl Codegen for Limits {
    fn extension(&self) -> &str {
        "cl"
    }

    fn patterns(&self) -> Patterns {
        Patterns::Portable
    }

    fn kernel(&self, request: &KernelRequest<'_, '_>) -> DriverResult<KernelSource> {
        let (mut program, specialization) = (request.program(), request.specialization);
        if specialization.fast_math && !self.has_f64 {
            passes::drop_portable_math(&mut program);
        }
        if !specialization.fast_math && !self.has_exact_division && self.has_f64 {
            passes::widen_divisions(&mut program);
        }
        needs::check_numbers(self, &program, request.launch)?;
        needs::check_stack(self, request)?;
        Emitter::new(self, &program, request).module(request)
    }

    fn builtin(&self, builtin: Builtin) -> Source {
        match builtin {
            Builtin::Sort(config) => builtins::sort(self, config),
            Builtin::Replay => builtins::replay(self),
        }
    }
}

struct Emitter<'a> {
    limits: &'a Limits,
    plan: &'a Plan,
    record_words: usize,
    program: &'a Program,
    analysis: &'a Analysis,
    info: &'a KernelInfo,
    specialization: &'a Specialization,
    writer: Writer<'a>,
    /// What each of the program's functions may do.
    functions: Vec<Behaviour>,
    /// How often each variable is read.
    reads: HashMap<Var, usize>,
    /// The last number that was given to a label, a pause or a type.
    serial: usize,
    /// The label at the end of each open region. There is none in a function.
    regions: Vec<String>,
    exits: HashMap<Label, Exit>,
    /// A work-item that faults may end at once, since no barrier follows.
    can_exit: bool,
    /// The work-items that run the current code in step, if it is not a region's.
    group: Option<Group>,
    touched: Touched,
    /// Some work-item may still be reading the exchange.
    reads_exchange: bool,
    /// A nested loop that can fault has been written since the last barrier.
    follows_nested_check: bool,
    /// How many nested loops are open, and whether one of them is over threads.
    depth: usize,
    in_thread_item: bool,
    /// The early stages of a batch are being written, where a failed check only clears `passes`.
    in_stage: bool,
    /// In the stages of a serial loop: the elements that a batch does not check, and those that it loads in any case.
    unchecked: HashSet<Var>,
    fixed: HashSet<Var>,
    /// The values of the innermost serial loop, if that is long.
    turn: Option<LoopValues>,
    has_no_step: bool,
    elements: WideElements,
    /// The elements of which the current batch has a copy for each item.
    batched_copies: HashSet<Var>,
    /// The definitions of the structs for reducers' states.
    types: String,
}

impl<'a> Emitter<'a> {
    fn new(limits: &'a Limits, program: &'a Program, request: &KernelRequest<'a, '_>) -> Self {
        let (plan, writer, mut reads) = (request.launch.plan, Writer::new(program), HashMap::new());
        program.walk(&mut |statement| statement.each_read(&mut |var| *reads.entry(var).or_default() += 1));
        Self {
            limits,
            plan,
            record_words: request.record_words,
            program,
            analysis: &plan.analysis,
            info: KernelInfo::of(plan),
            specialization: request.specialization,
            writer: if request.line_info { writer.with_line_directives() } else { writer },
            functions: Behaviour::of_functions(program),
            reads,
            serial: lockstep::RESERVED_PAUSES,
            regions: Vec::new(),
            exits: HashMap::new(),
            can_exit: false,
            group: None,
            touched: Touched::Nothing,
            reads_exchange: false,
            follows_nested_check: false,
            depth: 0,
            in_thread_item: false,
            in_stage: false,
            unchecked: HashSet::new(),
            fixed: HashSet::new(),
            turn: None,
            has_no_step: false,
            // A copy cannot outlast a region, of which a team has many.
            elements: if program.is_team {
                WideElements::default()
            } else {
                WideElements::of(program, request.specialization)
            },
            batched_copies: HashSet::new(),
            types: String::new(),
        }
    }

    fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn line(&mut self, text: &str) {
        self.writer.line(text);
    }

    fn behaviour(&self, statements: &[Statement]) -> Behaviour {
        Behaviour::of(self.program, &self.functions, statements)
    }

    fn view_name(&self, view: usize) -> String {
        view_name(self.program, view)
    }

    fn addressing(&self) -> Addressing<'a> {
        let Self { program, info, specialization, .. } = *self;
        let (league_rank, thread) = ("p->league_rank", "p->thread");
        Addressing {
            program,
            info,
            specialization,
            parameter: "p->in->",
            suffix: Self::U64_SUFFIX,
            league_rank,
            thread,
        }
    }

    /// Writes code without barriers, which a work-item runs if it is not paused and `condition` holds.
    fn region(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        let label = format!("left{}", self.next_serial());
        self.writer.open(&if condition.is_empty() {
            "if (!paused) {".to_owned()
        } else {
            format!("if (!paused && {condition}) {{")
        });
        self.regions.push(label.clone());
        let group = self.group.take();
        write(self);
        self.group = group;
        self.regions.pop();
        self.writer.close(&format!("}} {label}:;"));
    }

    /// A statement that leaves the current region, paused for `reason`.
    fn pause(&self, reason: &str) -> String {
        format!("paused = {reason}; goto {};", self.regions.last().expect("only a region is left"))
    }

    /// A statement that ends the work-item's part in the launch.
    fn stop(&self) -> String {
        match () {
            () if self.regions.is_empty() => "p->has_faulted = true; return;".to_owned(),
            () if self.can_exit => format!("EXIT_IF_ABLE(); {}", self.pause("STOPPED")),
            () => self.pause("STOPPED"),
        }
    }
}
