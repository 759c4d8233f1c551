//! Which serial loops run in batches, whose loads overlap, and which of their checks are made once.

use std::collections::HashSet;

use einkorn_ir::{self as ir, Analysis, BinaryOp, Expr, Kind, Locate, LoopValues, Program, Scalar, Statement, Var};

use super::Specialization;
use super::stages::{Stages, serial_stages};
use super::unrolling::weight;
use crate::tuning;

/// How a `For` runs in batches. If any check fails, the rest of its turns run one at a time, with every check.
pub struct Batched<'a> {
    /// The stages of its body.
    pub stages: Stages<'a>,
    /// The turns in a batch.
    pub unroll: usize,
    /// Whether a batch may have fewer, since the loop may well be shorter than one.
    pub is_short: bool,
    /// The elements that a batch does not check, by the variable that holds the place of each.
    pub unchecked: HashSet<Var>,
    /// Whether those are in bounds at every turn, given that there is a turn, and fewer than 2^32.
    pub is_in_bounds: Expr,
    /// The elements that are the same at every turn, and can be loaded whatever else fails.
    pub fixed: HashSet<Var>,
}

impl<'a> Batched<'a> {
    /// `None` if the compiler does better with the plain loop. `item` has the values of the launch's own loop.
    pub fn of(
        (program, analysis): (&Program, &Analysis),
        specialization: &Specialization,
        item: &LoopValues,
        statement: &'a Statement,
    ) -> Option<Self> {
        let Statement::For { index, start, end, body } = statement else { return None };
        let (mut labels, mut leaves, mut has_arrays, mut has_checks) = (HashSet::new(), false, false, false);
        ir::walk(body, &mut |inner| match inner {
            Statement::Block { label, .. } => _ = labels.insert(*label),
            Statement::Break(label) => leaves |= !labels.contains(label),
            Statement::Locate(locate) => has_checks |= !analysis.covered.contains(&locate.offset),
            Statement::Assign { index: Some(at), .. } => has_arrays |= at.integer().is_none(),
            _ => has_arrays |= inner.exprs().into_iter().any(reads_array),
        });
        let turns = start.integer().zip(end.integer()).map(|(start, end)| (end - start).max(0));
        // Arrays stay in registers only if the whole loop is unrolled.
        let is_for_compiler =
            turns.is_some_and(|turns| turns < 2 || (has_arrays && turns <= tuning::LONGEST_UNROLLED as i128));
        let is_short = item.formula(end).is_none() || item.formula(start).is_none();
        let values = LoopValues::of(program, &[*index], body);
        // What all items load at once is in the cache, so there is no wait to hide.
        let is_shared = |at: &Expr| {
            values
                .formula(at)
                .is_some_and(|at| item.is_invariant(&at.substituted(&|var| (var == *index).then(|| start.clone()))))
        };
        let mut streams = false;
        ir::walk(body, &mut |inner| {
            let Statement::Locate(Locate { indices, .. }) = inner else { return };
            streams |= !indices.iter().all(is_shared) && !indices.iter().all(|at| values.is_invariant(at));
        });
        let is_long = streams && turns.is_none_or(|turns| turns > tuning::LONGEST_UNROLLED as i128);
        if leaves || is_for_compiler || !(has_checks || is_short || is_long) || weight(body) >= tuning::LIGHT_WEIGHT {
            return None;
        }
        let stages = serial_stages(program, body);
        let early = || stages.iter().rev().skip(1).rev().flatten().map(|&(_, statement)| statement);
        let (mut unchecked, mut fixed, mut is_in_bounds) = (HashSet::new(), HashSet::new(), Expr::truth(true));
        let (mut follows_check, mut bytes) = (false, 0);
        for statement in early() {
            match statement {
                Statement::Locate(locate) => {
                    let is_covered = analysis.covered.contains(&locate.offset);
                    let test = (!is_covered).then(|| at_every_turn(&values, locate, *index, [start, end])).flatten();
                    // A proof may rest on an earlier check.
                    let is_safe = test.is_some() || (is_covered && !follows_check);
                    fixed.extend(
                        (is_safe && locate.indices.iter().all(|at| values.is_invariant(at))).then_some(locate.offset),
                    );
                    if let Some(test) = test {
                        is_in_bounds = is_in_bounds.binary(BinaryOp::And, test);
                        unchecked.insert(locate.offset);
                    }
                }
                Statement::Load { var, location } if !fixed.contains(&location.element) => {
                    bytes += program.variables[var.0].ty.bytes().max(size_of::<u32>());
                }
                _ => follows_check |= matches!(statement, Statement::If { .. }),
            }
        }
        let (room, most) = match (is_short, is_long && specialization.is_sparse) {
            (true, _) => tuning::SHORT_BATCH,
            (false, true) => tuning::SPARSE_BATCH,
            (false, false) => tuning::LONG_BATCH,
        };
        let most = room.checked_div(bytes)?.min(most);
        let unroll =
            turns.filter(|&turns| turns <= most as i128).map_or(1 << most.max(1).ilog2(), |turns| turns as usize);
        (unroll > 1).then_some(Self { stages, unroll, is_short, unchecked, is_in_bounds, fixed })
    }
}

fn reads_array(expr: &Expr) -> bool {
    let mut reads = false;
    expr.walk(&mut |node| reads |= matches!(&*node.kind, Kind::Element { index, .. } if index.integer().is_none()));
    reads
}

/// The test that an element is in bounds at every turn of a loop, if each of its indices is fixed or steps by one.
fn at_every_turn(values: &LoopValues, locate: &Locate, index: Var, [start, end]: [&Expr; 2]) -> Option<Expr> {
    locate.indices.iter().enumerate().try_fold(Expr::truth(true), |all, (axis, at)| {
        let formula = values.formula(at).filter(|_| values.is_invariant(at) || values.steps_with(at, index))?;
        let at_turn = |turn: Expr| formula.substituted(&|var| (var == index).then(|| turn.clone()));
        let (first, last) = (at_turn(start.clone()), at_turn(end.clone().with(BinaryOp::Sub, 1)));
        let extent = Expr::new(Scalar::U64, Kind::Extent { view: locate.view, axis });
        let does_not_wrap = first.binary(BinaryOp::Le, last.clone());
        Some(all.binary(BinaryOp::And, does_not_wrap).binary(BinaryOp::And, last.binary(BinaryOp::Lt, extent)))
    })
}
