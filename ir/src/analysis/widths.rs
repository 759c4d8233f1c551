//! Which statements of a launch can compare, divide and count in 32 bits.

use super::intervals::{self, Node, NodeId};
use crate::expr::{Expr, Kind};
use crate::id::StatementId;
use crate::inputs::Inputs;
use crate::op::BinaryOp;
use crate::scalar::Scalar;

/// A statement with operations that [`narrow`](crate::passes::narrow) rewrites, and the type and range of each operand.
pub(super) struct Narrowable {
    pub(super) id: StatementId,
    pub(super) operands: Vec<(Scalar, NodeId)>,
}

/// These formulas are apart from those for bounds checks, since few launches evaluate them.
pub(super) struct Widths {
    pub(super) nodes: Vec<Node>,
    pub(super) statements: Vec<Narrowable>,
}

impl Widths {
    pub(super) fn fitting(&self, inputs: &Inputs<'_>) -> impl Iterator<Item = StatementId> {
        let ranges = intervals::evaluate(&self.nodes, inputs);
        // The lowest `i32` is left out, since it overflows a division.
        let fits = move |&(ty, range): &(Scalar, NodeId)| {
            let (lowest, highest) = half_of(ty).expect("an operand has 64 bits").limits();
            ranges[range].is_within((lowest + 1).min(0), highest)
        };
        self.statements.iter().filter(move |each| each.operands.iter().all(&fits)).map(|each| each.id)
    }
}

/// The 32-bit integer of the same signedness as a 64-bit one.
pub(crate) fn half_of(ty: Scalar) -> Option<Scalar> {
    match ty {
        Scalar::U64 => Some(Scalar::U32),
        Scalar::I64 => Some(Scalar::I32),
        _ => None,
    }
}

/// The operands of a node that is quicker in 32 bits, which a compiler cannot know to suffice. It narrows sums and
/// products by itself.
pub(crate) fn wide_operands(node: &Expr) -> Option<[&Expr; 2]> {
    use BinaryOp::{Div, Eq, Ge, Gt, Le, Lt, Max, Min, Ne, Rem};
    match &*node.kind {
        Kind::Binary { op: Div | Rem | Min | Max | Eq | Ne | Lt | Le | Gt | Ge, left, right } => {
            half_of(left.ty).map(|_| [left, right])
        }
        _ => None,
    }
}
