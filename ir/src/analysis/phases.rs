//! Whether a team can be *spread*: run by several blocks or cores, which cannot wait for each other.
//!
//! Such a launch goes in *phases*, with a wait between each and the next. The team's own loops are numbered from 1. In
//! phase `n`, each *part* of the team runs its program up to loop `n`, and then its share of that loop. It skips the
//! earlier loops, and takes their totals from what the earlier phases left. A last phase runs the rest of the program.
//! An effect outside the loops happens in one part, in the phase of the loop that follows it.

use std::collections::{HashMap, HashSet};

use super::LoopValues;
use crate::op::AtomicOp;
use crate::program::Program;
use crate::statement::{Level, Loop, Statement, walk};

/// How a team's program divides into phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phases {
    /// The number of the team's own loops.
    pub loops: usize,
    /// Whether the last phase has anything to do.
    pub has_last: bool,
}

#[derive(Default)]
struct Survey {
    loops: usize,
    /// The views that the code outside the loops has written so far.
    written: HashSet<usize>,
    /// The code outside the loops has read something that may have changed by a later phase.
    cannot_repeat: bool,
    /// Something that can show has followed the latest loop.
    has_tail: bool,
    is_refused: bool,
}

impl Phases {
    pub(super) fn of(program: &Program) -> Option<Self> {
        let is_plain = program.functions.is_empty() && program.messages.is_empty();
        if !program.is_team || !is_plain || program.views.iter().any(|view| view.scratch) {
            return None;
        }
        let mut survey = Survey::default();
        survey.statements(program, &program.outer.body, false);
        let has_last = survey.has_tail || program.outer.fold.is_some();
        (!survey.is_refused && survey.loops != 0).then_some(Self { loops: survey.loops, has_last })
    }
}

impl Survey {
    fn statements(&mut self, program: &Program, statements: &[Statement], repeats: bool) {
        for statement in statements {
            match statement {
                Statement::Nested { level, parallel, .. } => {
                    self.is_refused |= repeats || self.cannot_repeat || *level == Level::Vector;
                    walk(std::slice::from_ref(statement), &mut |inner| {
                        self.is_refused |= inner.location().is_some_and(|at| self.written.contains(&at.view));
                        if let Statement::Nested { parallel, .. } = inner {
                            self.is_refused |= !has_free_order(program, parallel);
                        }
                    });
                    (self.loops, self.has_tail) = (self.loops + 1, parallel.fold.is_some());
                    continue;
                }
                Statement::Load { location, .. } => self.cannot_repeat |= program.views[location.view].written,
                Statement::Atomic { old: Some(_), .. } => self.cannot_repeat = true,
                Statement::Store { location, .. } | Statement::Atomic { location, .. } => {
                    self.written.insert(location.view);
                }
                _ => {}
            }
            self.has_tail |= !matches!(statement, Statement::Break(_) | Statement::Assign { .. });
            let repeats = repeats || matches!(statement, Statement::For { .. } | Statement::Loop(_));
            statement.children().into_iter().for_each(|inner| self.statements(program, inner, repeats));
        }
    }
}

/// Whether no two items of a loop reach one element that either writes, other than by adding to it. The items of one lane
/// run in order, so a program may rely on that unless this holds.
fn has_free_order(program: &Program, parallel: &Loop) -> bool {
    let (mut stored, mut places) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    let (mut loaded, mut added) = (HashSet::new(), HashSet::new());
    walk(&parallel.body, &mut |statement| match statement {
        Statement::Load { location, .. } => _ = loaded.insert(location.view),
        Statement::Atomic { old: None, op: AtomicOp::Add, location, .. } => _ = added.insert(location.view),
        Statement::Store { location, .. } | Statement::Atomic { location, .. } => _ = stored.insert(location.view),
        Statement::Locate(locate) => places.entry(locate.view).or_default().push(&locate.indices),
        _ => {}
    });
    let values = LoopValues::of(program, &parallel.indices, &parallel.body);
    let is_own = |view: &usize| {
        let Some(places) = places.get(view) else { return false };
        let is_shared =
            |axis: usize| places.iter().all(|at| values.formula(&at[axis]) == values.formula(&places[0][axis]));
        let tells_apart =
            |&index| (0..places[0].len()).any(|axis| values.steps_with(&places[0][axis], index) && is_shared(axis));
        parallel.indices.iter().all(tells_apart)
    };
    parallel.scan().is_none() && stored.iter().chain(loaded.intersection(&added)).all(is_own)
}
