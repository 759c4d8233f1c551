//! The access analysis: one walk over a program, which serves safety and speed on every backend.
//!
//! It works on the IR, so it sees through `let`s, helpers and called kernels. It finds:
//!
//! - a recipe for the range of each view index, given the launch's bounds, captures and extents. If
//!   at a launch every range is inside its extent, the kernel runs without those checks. If not, it
//!   runs with all of them, so a fault is found where it happens;
//! - whether iterations can meet in a view that is written. If they cannot, the CPU uses plain loads
//!   and stores, which vectorise. If they can, it uses relaxed atomics, so a race is no worse than a
//!   wrong number;
//! - the same recipes for the indices of nested loops: see [`Reach`].

mod intervals;
mod reach;
mod scatter;
mod survey;
mod terms;

use std::collections::HashSet;

use crate::capture::{Arguments, Scalar};
use crate::ir::{Program, Var};
use crate::policy::Domain;
use intervals::{Interval, Node, NodeId};
use reach::NestedLoops;
pub use reach::Reach;

pub struct Analysis {
    /// Each refers to earlier ones only.
    nodes: Vec<Node>,
    obligations: Vec<Obligation>,
    nested: NestedLoops,
    /// The `Locate`s, by their offset variable, that need no check once the obligations hold.
    pub covered: HashSet<Var>,
    /// Whether those are all that the native code would leave unchecked.
    pub(crate) covers_native: bool,
    /// No two iterations touch one element of a written view.
    pub(crate) disjoint: bool,
    /// The same, if each thread has its own copy of the scattered views.
    pub(crate) disjoint_with_copies: bool,
    /// For each view that the kernel only adds to, the type of its numbers.
    pub scattered: Vec<Option<Scalar>>,
    /// Whether any statement reads each variable.
    pub is_read: Vec<bool>,
}

/// An index that must be below an extent.
#[derive(Clone, Copy, PartialEq)]
struct Obligation {
    index: NodeId,
    view: usize,
    dimension: usize,
}

impl Analysis {
    pub(crate) fn of(program: &Program) -> Self {
        survey::survey(program)
    }

    pub(crate) fn reach(&self, program: &Program, domain: &Domain, arguments: &Arguments<'_>) -> Reach {
        self.nested.reach(program, domain, arguments)
    }

    /// Whether every covered index of this launch is in bounds.
    pub(crate) fn proves(&self, domain: &Domain, arguments: &Arguments<'_>) -> bool {
        let ranges: smallvec::SmallVec<[Interval; 32]> = intervals::evaluate(&self.nodes, domain, arguments);
        self.obligations.iter().all(|&Obligation { index, view, dimension }| {
            ranges[index].is_within(0, arguments.views[view].shape[dimension] as i128 - 1)
        })
    }
}
