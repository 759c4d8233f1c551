//! Which loops are unrolled.

use std::ops::Range;

use einkorn_ir::{Expr, Loop, Program, Statement};

use super::{Check, state_bytes};
use crate::tuning;

/// Whether a loop is light enough to be worth compiling several times over.
pub(super) fn is_light(program: &Program, parallel: &Loop) -> bool {
    let state = parallel.fold.as_ref().map_or(0, |fold| state_bytes(program, fold) / 4);
    state + parallel.parts().into_iter().map(|part| weight(part)).sum::<usize>() < tuning::LIGHT_WEIGHT
}

/// About as many operations as some statements have. Any loop or call is too heavy to unroll.
pub(super) fn weight(statements: &[Statement]) -> usize {
    let mut weight = 0;
    super::kept::walk(statements, &mut |statement, operations| {
        weight += match statement {
            Statement::Loop(_)
            | Statement::For { .. }
            | Statement::Nested { .. }
            | Statement::Call { .. }
            | Statement::Print { .. } => tuning::LIGHT_WEIGHT,
            // Most of these are the overflow checks of a debug build.
            Statement::If { .. } if Check::of(statement).is_some() => 4,
            _ => 1 + operations,
        };
    });
    weight
}

/// The items that each of `lanes` takes of a light nested loop, if that is a small constant.
pub fn items_per_lane(program: &Program, parallel: &Loop, bounds: &[Range<Expr>], lanes: usize) -> Option<usize> {
    let extent = |Range { start, end }: &Range<Expr>| usize::try_from(end.integer()? - start.integer()?).ok();
    let count = bounds.iter().try_fold(1, |count: usize, bounds| count.checked_mul(extent(bounds)?))?;
    let is_few = count.is_multiple_of(lanes) && (1..=tuning::MAX_UNROLLED).contains(&(count / lanes));
    (is_few && is_light(program, parallel)).then_some(count / lanes)
}
