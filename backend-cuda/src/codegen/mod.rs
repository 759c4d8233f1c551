//! From the IR to CUDA C++.
//!
//! A module is the `.cu` files that its pattern needs, then a struct of parameters, then the
//! kernel's code as lambdas, then the entry points. The parameters are all 64-bit words, so the
//! host writes them as an array. The IR's own emitter writes the statements, through `dialect`.

#![forbid(unsafe_code)]

mod builtins;
mod calls;
mod dialect;
mod elements;
mod lockstep;
mod loops;
mod module;
mod serial;
mod spread;
mod sums;

use std::collections::HashSet;

use einkorn_gpu::codegen::{
    Behaviour, Builtin, Codegen, KernelInfo, KernelRequest, KernelSource, Patterns, Specialization, WideElements,
    view_name,
};
use einkorn_gpu::driver::{DriverResult, Source};
use einkorn_ir::c::{Writer, identifier};
use einkorn_ir::{Analysis, LoopValues, Program, Statement, Var};
use lockstep::Lockstep;

/// Ends the name of the entry point that checks every index.
pub const CHECKED_SUFFIX: &str = "_checked";

/// The generator of CUDA C++.
pub struct CudaCodegen;

impl Codegen for CudaCodegen {
    fn extension(&self) -> &str {
        "cu"
    }

    fn patterns(&self) -> Patterns {
        Patterns::Warps
    }

    fn kernel(&self, request: &KernelRequest<'_, '_>) -> DriverResult<KernelSource> {
        let KernelRequest { launch, specialization, parameter_words, record_words, line_info } = *request;
        let (plan, program) = (launch.plan, &request.program());
        let mut emitter = Emitter::new(program, &plan.analysis, KernelInfo::of(plan), specialization);
        (emitter.sums_report, emitter.later_parts, emitter.record_words) =
            (plan.sums_report, &plan.later_parts, record_words);
        if line_info {
            emitter.writer = emitter.writer.with_line_directives();
        }
        let mut module =
            emitter.module(&identifier(launch.label, "launch"), parameter_words, launch.arguments.words.len());
        module.source.text.extend(line_info.then_some(crate::nvrtc::WITH_LINES));
        Ok(module)
    }

    fn builtin(&self, builtin: Builtin) -> Source {
        match builtin {
            Builtin::Sort(config) => builtins::sort(config).into(),
            Builtin::Replay => builtins::replay().into(),
        }
    }
}

struct Emitter<'a> {
    program: &'a Program,
    analysis: &'a Analysis,
    info: &'a KernelInfo,
    specialization: &'a Specialization,
    writer: Writer<'a>,
    /// What each of the program's functions may do.
    functions: Vec<Behaviour>,
    in_function: bool,
    lockstep: Lockstep,
    /// A nested loop that can fault has been written.
    follows_nested_check: bool,
    in_thread_item: bool,
    /// How many nested loops are open.
    depth: usize,
    /// The report for exact sums that run out of memory.
    sums_report: Option<usize>,
    /// A stage is being written, so checks and loads go through its `guard`.
    in_stage: bool,
    /// In the stages of a serial loop: the elements that a batch does not check, and those that it loads in any case.
    unchecked: HashSet<Var>,
    fixed: HashSet<Var>,
    /// The values of the innermost serial loop, if that is long.
    turn: Option<LoopValues>,
    has_serial: bool,
    /// The offset that is being written is best summed as an `Index`.
    sums_narrowly: bool,
    elements: WideElements,
    has_elements: bool,
    /// In the program of a spread team, how many of its own loops have been written.
    loops_passed: Option<usize>,
    /// As in the plan of a fused launch.
    later_parts: &'a [usize],
    record_words: usize,
    /// The number of structs for reducers' states so far.
    states: usize,
    /// The definitions of the structs for reducers' states.
    types: String,
}

impl<'a> Emitter<'a> {
    fn new(
        program: &'a Program,
        analysis: &'a Analysis,
        info: &'a KernelInfo,
        specialization: &'a Specialization,
    ) -> Self {
        Self {
            program,
            analysis,
            info,
            specialization,
            writer: Writer::new(program),
            functions: Behaviour::of_functions(program),
            in_function: false,
            lockstep: Lockstep::default(),
            follows_nested_check: false,
            in_thread_item: false,
            depth: 0,
            sums_report: None,
            in_stage: false,
            unchecked: HashSet::new(),
            fixed: HashSet::new(),
            turn: None,
            has_serial: false,
            sums_narrowly: false,
            elements: WideElements::of(program, specialization),
            has_elements: false,
            loops_passed: None,
            later_parts: &[],
            record_words: 0,
            states: 0,
            types: String::new(),
        }
    }

    fn behaviour(&self, statements: &[Statement]) -> Behaviour {
        Behaviour::of(self.program, &self.functions, statements)
    }

    fn view_name(&self, view: usize) -> String {
        view_name(self.program, view)
    }
}

#[cfg(test)]
mod tests;
