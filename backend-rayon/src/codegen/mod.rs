//! Writes a kernel as C.
//!
//! The loops of the patterns are templates in `../c`. The IR's own emitter writes the code for one item into them, and
//! [`gang`] writes the code for several items at once, in the lanes of vectors.

#![forbid(unsafe_code)]

mod dialect;
mod gang;
mod loops;
mod prelude;
mod specialization;
mod spread;
mod states;
mod template;

use std::collections::HashSet;

use einkorn_core::backend::ir::c::{Emit, Writer, identifier};
use einkorn_core::backend::ir::{Program, Scalar, Statement, Var, lanes::Known};
use einkorn_core::backend::{Grouping, Plan};

use crate::tuning::{MOST_HALF_LINE_STREAMS, MOST_OPTIMISED_STATEMENTS};
use gang::Width;
pub(crate) use specialization::{Pattern, Specialization, Vectors};

/// A kernel's C, and what its caller must know of it.
pub(crate) struct Source {
    pub(crate) text: String,
    /// The compiler's options that depend on the kernel.
    pub(crate) options: Vec<&'static str>,
    /// The stack that its variables may take.
    pub(crate) stack_bytes: usize,
    pub(crate) grouping: Grouping,
    /// Whether its gangs may be slower than its scalar code.
    pub(crate) lanes_may_lose: bool,
    /// If its teams are spread, the bytes that each keeps from one phase to the next.
    pub(crate) kept_bytes: Option<usize>,
}

struct Emitter<'a> {
    plan: &'a Plan,
    program: &'a Program,
    specialization: &'a Specialization,
    known: Known<'a>,
    vectors: Vectors,
    /// Whether the program reads each view.
    is_read: Vec<bool>,
    /// `None` if no loop runs in lanes.
    width: Option<Width>,
    writer: Writer<'a>,
    /// The start of each function's name, which is what a profiler shows.
    stem: String,
    /// The entry point that is being written, or `None` in one of the program's functions.
    entry: Option<&'static str>,
    /// How many nested loops are open.
    depth: usize,
    /// In the program of a spread team, how many of its own loops have been written.
    loops_passed: Option<usize>,
    can_stream: bool,
    has_streamed: bool,
    lanes_bytes: usize,
    lanes_may_lose: bool,
}

pub(crate) fn source(plan: &Plan, specialization: &Specialization, vectors: Vectors, label: &str) -> Source {
    let program = &plan.program;
    let (strides, nothing) = (specialization.strides(program), HashSet::new());
    let known =
        Known { strides: &strides, unchecked: if specialization.proved { &plan.analysis.covered } else { &nothing } };
    let (mut statements, mut is_read) = (0, vec![false; program.views.len()]);
    program.walk(&mut |statement| {
        statements += 1;
        if let Statement::Load { location, .. } | Statement::Atomic { location, .. } = statement {
            is_read[location.view] = true;
        }
    });
    let streams = program.outer.parts().into_iter().map(|part| streams(program, &is_read, part)).sum::<usize>();
    let can_stream = vectors >= Vectors::Avx512 || (vectors == Vectors::Avx2 && streams <= MOST_HALF_LINE_STREAMS);
    let is_huge = statements > MOST_OPTIMISED_STATEMENTS;
    let mut emitter = Emitter {
        plan,
        program,
        specialization,
        known,
        vectors,
        is_read,
        can_stream: can_stream && specialization.streams,
        has_streamed: false,
        width: Width::of(program, specialization, known, vectors).filter(|_| !is_huge),
        writer: Writer::new(program),
        stem: identifier(label, "launch"),
        entry: None,
        depth: 0,
        loops_passed: None,
        lanes_bytes: 0,
        lanes_may_lose: false,
    };
    emitter.functions();
    let grouping = emitter.launch();

    let has_sums = (0..program.views.len()).any(|view| emitter.summed(view).is_some());
    let kept_bytes = specialization.is_spread.then(|| emitter.own_loops() * emitter.kept_bytes());
    let Emitter { writer, width, lanes_bytes, lanes_may_lose, .. } = emitter;
    let contraction = if specialization.fast_math && !prelude::has_math_function(program) {
        "-ffp-contract=fast"
    } else {
        "-ffp-contract=off"
    };
    // A join has its variables once for each place where a pattern uses it.
    let variables: usize = (0..program.variables.len()).map(|number| bytes(program, Var(number))).sum();
    Source {
        text: [prelude::text(program, width, vectors, has_sums), writer.tables("static"), writer.finish()].concat(),
        options: vec![if is_huge { "-O1" } else { "-O3" }, contraction],
        stack_bytes: 16 * variables + lanes_bytes,
        grouping,
        lanes_may_lose,
        kept_bytes,
    }
}

/// How many elements an item stores to, in views that it does not read, up to one more than can be streamed by halves.
fn streams(program: &Program, is_read: &[bool], statements: &[Statement]) -> usize {
    let of_one = |statement: &Statement| {
        let inside = || statement.children().into_iter().map(|inner| streams(program, is_read, inner)).sum::<usize>();
        match statement {
            Statement::Locate(locate) => usize::from(!is_read[locate.view] && !program.views[locate.view].scratch),
            Statement::For { .. } | Statement::Loop(_) => inside() * (MOST_HALF_LINE_STREAMS + 1),
            _ => inside(),
        }
    };
    statements.iter().map(of_one).sum::<usize>().min(MOST_HALF_LINE_STREAMS + 1)
}

fn bytes(program: &Program, var: Var) -> usize {
    let variable = &program.variables[var.0];
    variable.len.unwrap_or(1) * variable.ty.bytes()
}

impl Emitter<'_> {
    /// The type of the lanes of a mask, in a kernel that has gangs.
    fn mask(&self) -> Scalar {
        self.lane_type(Scalar::Bool)
    }

    fn lane_type(&self, ty: Scalar) -> Scalar {
        self.width.expect("there is a gang").lane_type(ty)
    }

    /// Whether whole vectors go to a view without passing through the caches.
    fn streams(&self, view: usize) -> bool {
        self.can_stream && !self.is_read[view] && !self.program.views[view].scratch
    }

    fn line(&mut self, text: &str) {
        self.writer.line(text);
    }

    /// Writes `head`, and in braces what `inside` writes.
    fn braced(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.writer.open(format!("{head} {{").trim_start());
        inside(self);
        self.writer.close("}");
    }
}
