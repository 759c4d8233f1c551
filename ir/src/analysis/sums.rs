//! Floats that a kernel only adds to. Their terms can wait in an exact sum, which is rounded once.

use crate::op::AtomicOp;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::statement::{Block, Loop, Statement, walk};

/// A view or a scratch whose float adds can be exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summed {
    /// The type of its numbers.
    pub ty: Scalar,
    /// How deep the parallel loops are that only add to it. The sums are rounded at the end of each.
    ///
    /// For a view this is 0, the launch's own loop. For scratch it is 1, a team's loops, or 2, the loops inside those.
    /// An add outside such a loop is a plain one.
    pub depth: usize,
}

/// What some statements, and the functions that they call, do to one view.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// The type of the floats that they add.
    added: Option<Scalar>,
    /// Whether they use the old value of an add, or do anything else to it.
    is_observed: bool,
}

struct Finder {
    view: usize,
    functions: Vec<Uses>,
}

pub(super) fn summed(program: &Program) -> Vec<Option<Summed>> {
    let mut has_add = vec![false; program.views.len()];
    program.walk(&mut |statement| {
        if let Statement::Atomic { ty, location, op: AtomicOp::Add, .. } = statement {
            has_add[location.view] |= ty.is_float();
        }
    });
    has_add.into_iter().enumerate().map(|(view, has_add)| has_add.then(|| of_view(program, view))?).collect()
}

fn of_view(program: &Program, view: usize) -> Option<Summed> {
    let finder = Finder::new(program, view);
    let Uses { added, is_observed } = finder.uses(program.outer.parts());
    let depth = if program.views[view].scratch {
        (1..=2).find(|&depth| finder.adds_at(program.outer.parts(), depth) == Some(true))
    } else {
        let after = finder.uses([&program.epilogue]);
        (!is_observed && !after.is_observed && after.added.is_none()).then_some(0)
    };
    Some(Summed { ty: added?, depth: depth? })
}

impl Finder {
    fn new(program: &Program, view: usize) -> Self {
        let mut finder = Self { view, functions: Vec::new() };
        for function in &program.functions {
            let uses = finder.uses([&function.body]);
            finder.functions.push(uses);
        }
        finder
    }

    fn uses<'a>(&self, blocks: impl IntoIterator<Item = &'a Block>) -> Uses {
        let mut all = Uses::default();
        let mut note = |statement: &Statement| {
            let own = match statement {
                Statement::Call { function, .. } => self.functions[function.0],
                _ if statement.location().is_none_or(|location| location.view != self.view) => return,
                Statement::Atomic { old, ty, op: AtomicOp::Add, .. } => {
                    Uses { added: ty.is_float().then_some(*ty), is_observed: old.is_some() }
                }
                _ => Uses { added: None, is_observed: true },
            };
            all = Uses { added: all.added.or(own.added), is_observed: all.is_observed || own.is_observed };
        };
        blocks.into_iter().for_each(|block| walk(block, &mut note));
        all
    }

    /// Whether any loop that is `depth` loops further in adds to the view, or `None` if one that does has other uses of
    /// it. A function has one body for all its callers, so one that adds must not be called outside those loops.
    fn adds_at<'a>(&self, blocks: impl IntoIterator<Item = &'a Block>, depth: usize) -> Option<bool> {
        let mut adds = false;
        for statement in blocks.into_iter().flat_map(|block| block.iter()) {
            adds |= match statement {
                Statement::Nested { parallel, .. } if depth == 1 => match self.uses(parallel.parts()) {
                    Uses { added: Some(_), is_observed: true } => return None,
                    uses => uses.added.is_some(),
                },
                Statement::Nested { parallel, .. } => self.adds_at(parallel.parts(), depth - 1)?,
                Statement::Call { function, .. } if self.functions[function.0].added.is_some() => return None,
                _ => self.adds_at(statement.children(), depth)?,
            };
        }
        Some(adds)
    }
}

impl Program {
    /// Whether a loop, or a function that it calls, adds to a view.
    pub fn adds_to(&self, parallel: &Loop, view: usize) -> bool {
        Finder::new(self, view).uses(parallel.parts()).added.is_some()
    }
}
