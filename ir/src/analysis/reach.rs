//! How far a launch's parallel loops can reach. A GPU sizes its counters and its teams by this.

use super::intervals::{self, Interval, Node, NodeId};
use crate::inputs::Inputs;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::statement::Level;

/// Bounds on the indices and the lengths of a launch's parallel loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reach {
    /// Each index of a parallel loop fits a `u32`, or an `i32` if it is signed. A nested loop has fewer
    /// than 2^32 items.
    pub fits_32_bits: bool,
    /// No loop that a team's threads share out has more items. It saturates.
    pub most_items: u64,
    /// The same, of the loops that the lanes of one thread share out.
    pub most_vector_items: u64,
}

/// A nested loop, with the type and the range of each index.
pub(super) struct NestedLoop {
    pub(super) level: Level,
    pub(super) indices: Vec<(Scalar, NodeId)>,
}

/// These formulas are apart from those for bounds checks, so that the CPU never evaluates them.
pub(super) struct NestedLoops {
    pub(super) nodes: Vec<Node>,
    pub(super) loops: Vec<NestedLoop>,
}

fn fits_32_bits(ty: Scalar, range: Interval) -> bool {
    let (lowest, highest) = if ty.is_signed() { Scalar::I32 } else { Scalar::U32 }.limits();
    range.is_within(lowest, highest)
}

impl NestedLoops {
    pub(super) fn reach(&self, program: &Program, inputs: &Inputs<'_>) -> Reach {
        let ty = program.index_type();
        let outer_fits = |axis| fits_32_bits(ty, Interval::of_points(ty, inputs, axis));
        let fits = (0..inputs.extents.len()).all(outer_fits);
        let mut reach = Reach { fits_32_bits: fits, most_items: 0, most_vector_items: 0 };
        if self.loops.is_empty() {
            return reach;
        }
        let ranges = intervals::evaluate(&self.nodes, inputs);
        for NestedLoop { level, indices } in &self.loops {
            let items = indices.iter().map(|&(_, index)| ranges[index].count()).fold(1, u64::saturating_mul);
            reach.fits_32_bits &=
                items <= u32::MAX.into() && indices.iter().all(|&(ty, index)| fits_32_bits(ty, ranges[index]));
            let most = if *level == Level::Vector { &mut reach.most_vector_items } else { &mut reach.most_items };
            *most = items.max(*most);
        }
        reach
    }
}
