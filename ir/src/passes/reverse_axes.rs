//! Makes a program reach a view that runs backwards along some axes.

use crate::expr::{Expr, Kind};
use crate::id::IdAllocator;
use crate::op::BinaryOp;
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_block, rewrite_program};
use crate::scalar::Scalar;
use crate::statement::{Block, Locate, Operands, Statement};

/// Counts a view's indices from the far end of each axis that has a bit in `axes`. Faults still give the indices that the
/// kernel wrote.
pub fn reverse_axes(program: &mut Program, view: usize, axes: u8) {
    let mut reverser = Reverser { view, axes, ids: program.ids.clone() };
    rewrite_program(&mut reverser, program);
    program.ids = reverser.ids;
}

struct Reverser {
    view: usize,
    axes: u8,
    ids: IdAllocator,
}

impl Reverser {
    /// Changes the indices, and gives a statement that checks the old ones.
    fn reverse(&mut self, Locate { indices, report, notes, .. }: &mut Locate) -> Statement {
        let extent = |axis| Expr::new(Scalar::U64, Kind::Extent { view: self.view, axis });
        let words = indices.iter().cloned().chain((0..indices.len()).map(extent)).chain(notes.clone()).collect();
        let mut is_outside = Expr::truth(false);
        for (axis, index) in indices.iter_mut().enumerate() {
            is_outside = is_outside.binary(BinaryOp::Or, index.clone().binary(BinaryOp::Ge, extent(axis)));
            if self.axes >> axis & 1 == 1 {
                *index = extent(axis).with(BinaryOp::Sub, 1).binary(BinaryOp::Sub, index.clone());
            }
        }
        let mut then = Block::default();
        then.push(self.ids.statement(), Statement::Fault { report: *report, operands: Operands::Listed(words) });
        Statement::If { condition: is_outside, then, otherwise: Block::default() }
    }
}

impl Rewriter for Reverser {
    fn block(&mut self, block: &mut Block) {
        rewrite_block(self, block);
        for (id, mut statement) in std::mem::take(block) {
            if let Statement::Locate(locate) = &mut statement
                && locate.view == self.view
            {
                let check = self.reverse(locate);
                block.push(self.ids.statement(), check);
            }
            block.push(id, statement);
        }
    }
}
