//! The access analysis: one walk over a program, which serves safety and speed on every backend.
//!
//! It finds:
//!
//! - a formula for the range of each view index, in terms of the launch's [`Inputs`]. If at a launch every range is
//!   inside its extent, the kernel runs without those checks. If not, it runs with all of them, so a fault is found
//!   where it happens;
//! - whether two iterations can touch one element of a written view. If they cannot, code that is made from the IR may
//!   use plain loads and stores, which vectorise;
//! - which views are only added to, so that the adds can go to private copies, or be [exact](Summed);
//! - formulas for the indices of nested loops: see [`Reach`];
//! - formulas for the operands that may fit in 32 bits;
//! - whether a team can be spread over several cores: see [`Phases`].
//!
//! Nothing is known of a function's results or of its indices. So it keeps its bounds checks, and iterations may meet in
//! any written view that it touches.

mod analyzer;
mod intervals;
mod loop_values;
mod phases;
mod reach;
mod scatter;
mod sums;
mod terms;
mod widths;

use std::collections::HashSet;

use crate::id::{StatementId, Var};
use crate::inputs::Inputs;
use crate::program::Program;
use crate::scalar::Scalar;
use intervals::{Node, NodeId};
pub use loop_values::LoopValues;
pub use phases::Phases;
use reach::NestedLoops;
pub use reach::Reach;
pub use sums::Summed;
use widths::Widths;
pub(crate) use widths::{half_of, wide_operands};

/// What is known of a program's accesses to views, for any launch.
pub struct Analysis {
    /// Each refers to earlier ones only.
    nodes: Vec<Node>,
    obligations: Vec<Obligation>,
    nested: NestedLoops,
    widths: Widths,
    /// The `Locate`s, by their offset variable, that need no check in a launch that [`Self::proves`] accepts.
    pub covered: HashSet<Var>,
    /// Whether no two iterations touch one element of a written view.
    pub disjoint: bool,
    disjoint_views: Vec<bool>,
    /// How the program's teams can be spread, if they can.
    pub phases: Option<Phases>,
    /// Whether the program can fault even if it is proved, and whether it can if it is not.
    faults: [bool; 2],
    /// For each view that the program only adds to, and whose old values it ignores, the type of its numbers.
    pub scattered: Vec<Option<Scalar>>,
    summed: Vec<Option<Summed>>,
}

/// An index that must be below an extent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Obligation {
    index: NodeId,
    view: usize,
    axis: usize,
}

impl Analysis {
    /// Analyses a program. Run the passes first, since the result describes the program as it is now.
    pub fn of(program: &Program) -> Self {
        analyzer::analyze(program)
    }

    /// How a view's float adds are made exact, if they can be. A thread's inner loops end at different times, so they
    /// can settle only scratch that is `per_thread`.
    pub fn exact(&self, view: usize, per_thread: bool) -> Option<Summed> {
        self.summed[view].filter(|summed| summed.depth < 2 || per_thread)
    }

    /// Whether no two iterations touch one element of this view, or it is only read.
    pub fn is_disjoint(&self, view: usize) -> bool {
        self.disjoint_views[view]
    }

    /// Whether a launch can fault, given whether [`Self::proves`] accepts it.
    pub fn can_fault(&self, is_proved: bool) -> bool {
        self.faults[usize::from(!is_proved)]
    }

    /// The statements that [`narrow`](crate::passes::narrow) may rewrite for a launch.
    pub fn narrowable(&self, inputs: &Inputs<'_>) -> impl Iterator<Item = StatementId> {
        self.widths.fitting(inputs)
    }

    /// How far the parallel loops of a launch of `program` can reach.
    pub fn reach(&self, program: &Program, inputs: &Inputs<'_>) -> Reach {
        self.nested.reach(program, inputs)
    }

    /// Whether every covered index of a launch is in bounds.
    pub fn proves(&self, inputs: &Inputs<'_>) -> bool {
        let ranges = intervals::evaluate(&self.nodes, inputs);
        self.obligations.iter().all(|&Obligation { index, view, axis }| {
            ranges[index].is_within(0, inputs.views[view].shape[axis] as i128 - 1)
        })
    }
}
