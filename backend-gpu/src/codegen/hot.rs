//! The numbers that a kernel is compiled again for, once large launches repeat them.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use einkorn_core::backend::Launch;
use einkorn_ir::{BinaryOp, Block, Expr, Kind, LoopValues, Program, Statement, StatementId};

use crate::tuning;

/// A number that a launch supplies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Supplied {
    /// The captured word at this position.
    Word(usize),
    /// A view's extent along an axis.
    Extent(usize, usize),
    /// A view's stride along an axis.
    Stride(usize, usize),
}

/// What a hot kernel's module knows of its launches.
#[derive(Clone, PartialEq, Eq)]
pub struct Hot {
    constants: Vec<(Supplied, u64)>,
    /// The statements that can work in 32 bits.
    pub narrowed: Vec<StatementId>,
}

impl Hot {
    /// The value of a number, if it is compiled in.
    pub fn constant(&self, number: Supplied) -> Option<u64> {
        self.constants.iter().find(|(known, _)| *known == number).map(|&(_, value)| value)
    }
}

/// What a program would gain from knowing, and what it has been compiled for.
#[derive(Default)]
pub(super) struct Heat {
    divisors: BTreeSet<Supplied>,
    bounds: BTreeSet<Supplied>,
    /// The statements that gain enough from 32 bits to be worth a compile.
    costly: HashSet<StatementId>,
    /// The facts of the last large launch.
    last: Mutex<Option<Hot>>,
    compiled: [OnceLock<Hot>; tuning::HOT_VARIANTS],
}

impl Heat {
    pub(super) fn of(program: &Program, values: &LoopValues) -> Self {
        let mut heat = Self::default();
        heat.survey(&program.outer.body, values);
        heat
    }

    fn survey(&mut self, block: &Block, values: &LoopValues) {
        let add = |numbers: &mut BTreeSet<Supplied>, expr: &Expr| {
            let Some(formula) = values.formula(expr) else { return };
            formula.walk(&mut |node| match &*node.kind {
                Kind::Argument(word) if node.ty.is_integer() => {
                    numbers.extend(word.integer().map(|at| Supplied::Word(at as usize)))
                }
                Kind::Extent { view, axis } => _ = numbers.insert(Supplied::Extent(*view, *axis)),
                _ => {}
            });
        };
        for (id, statement) in block.with_ids() {
            for expr in statement.exprs() {
                if matches!(statement, Statement::For { .. } | Statement::Nested { .. }) {
                    add(&mut self.bounds, expr);
                    self.costly.extend(expr.integer().is_none().then_some(id));
                }
                expr.walk(&mut |node| match &*node.kind {
                    Kind::Binary { op: BinaryOp::Div | BinaryOp::Rem, right, .. } if node.ty.is_integer() => {
                        if values.is_invariant(right) {
                            add(&mut self.divisors, right);
                        }
                        self.costly
                            .extend(right.integer().is_none_or(|divisor| divisor.count_ones() != 1).then_some(id));
                    }
                    Kind::Binary { op: BinaryOp::Min | BinaryOp::Max, .. } if node.ty.is_integer() => {
                        _ = self.costly.insert(id)
                    }
                    _ => {}
                });
            }
            statement.children().into_iter().for_each(|inner| self.survey(inner, values));
        }
    }

    /// The facts of a large launch, if a module is to be compiled for them: the launch is recorded, or repeats the last
    /// large one's, and the kernel has not had its few such modules.
    pub(super) fn facts(&self, launch: &Launch<'_>, is_recorded: bool) -> Option<&Hot> {
        let hot = self.of_launch(launch)?;
        if let Some(known) = self.compiled.iter().map_while(OnceLock::get).find(|known| **known == hot) {
            return Some(known);
        }
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if !is_recorded && last.as_ref() != Some(&hot) {
            *last = Some(hot);
            return None;
        }
        self.compiled.iter().map(|kept| kept.get_or_init(|| hot.clone())).find(|kept| **kept == hot)
    }

    /// `None` if nothing that is worth a compile is known.
    fn of_launch(&self, launch: &Launch<'_>) -> Option<Hot> {
        let (views, small) = (&launch.arguments.views, 0..=tuning::LARGEST_COMPILED_IN);
        let with_value = |&number: &Supplied| match number {
            Supplied::Word(position) => (number, launch.arguments.words[position]),
            Supplied::Extent(view, axis) => (number, views[view].shape[axis] as u64),
            Supplied::Stride(view, axis) => (number, views[view].strides[axis] as u64),
        };
        let bounds = self.bounds.iter().map(with_value).filter(|(_, value)| small.contains(value));
        let mut constants: Vec<_> = self.divisors.iter().map(with_value).chain(bounds).collect();
        // The shapes of small views vary from launch to launch, unlike the 3 of a view of n by 3.
        for (view, argument) in
            views.iter().enumerate().filter(|(_, view)| view.shape.len() > 1 && view.storage().is_some())
        {
            if argument.count() >= tuning::SMALLEST_COMPILED_VIEW {
                let numbers = (0..argument.shape.len())
                    .flat_map(|axis| [Supplied::Extent(view, axis), Supplied::Stride(view, axis)]);
                let numbers = numbers.map(|number| with_value(&number));
                constants.extend(numbers.filter(|&(_, value)| value > 1 && small.contains(&value)));
            }
        }
        if constants.is_empty() && self.costly.is_empty() {
            return None;
        }
        let narrowed: Vec<_> = launch.with_inputs(|inputs| launch.plan.analysis.narrowable(inputs).collect());
        let is_worthwhile = !constants.is_empty() || narrowed.iter().any(|id| self.costly.contains(id));
        is_worthwhile.then_some(Hot { constants, narrowed })
    }
}
