//! Makes a program reach a view that is stored as a struct of arrays.

use crate::expr::{Expr, Kind};
use crate::op::BinaryOp;
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_program, rewrite_statement};
use crate::scalar::Scalar;
use crate::statement::{Location, Statement};

/// How a view's elements are cut into *parts*. The first parts of all elements are one array, the second parts another,
/// and so on. No scalar is in two parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    /// A position in [`Program::views`].
    pub view: usize,
    /// The size of a part.
    pub part_bytes: usize,
    /// The position of the word that holds the distance in bytes from each array to the next.
    pub pitch_word: usize,
}

/// Rewrites the accesses to a view, so that its first parts are its elements, and its other parts lie beyond those.
pub fn split_elements(program: &mut Program, mut split: Split) {
    let view = &mut program.views[split.view];
    (view.element_bytes, view.is_split) = (split.part_bytes, true);
    rewrite_program(&mut split, program);
}

impl Rewriter for Split {
    fn statement(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Load { location, .. }
            | Statement::Store { location, .. }
            | Statement::Atomic { location, .. } => {
                let Location { view, byte, .. } = location;
                if *view == self.view {
                    let pitch = Expr::new(Scalar::U64, Kind::Argument(Expr::index(self.pitch_word)));
                    let [part, within] =
                        [BinaryOp::Div, BinaryOp::Rem].map(|op| byte.clone().with(op, self.part_bytes as i128));
                    *byte = part.binary(BinaryOp::Mul, pitch).binary(BinaryOp::Add, within);
                }
            }
            _ => rewrite_statement(self, statement),
        }
    }
}
