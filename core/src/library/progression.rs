//! Ranges that may be inclusive, stepped or reversed.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use einkorn_frontend::{Intrinsic, ItemsOp};

use super::Integer;
use crate::function;

/// Integers that are evenly spaced, and that know how many they are.
pub trait Progression: Iterator<Item: Integer> + Clone {}

impl<I: Integer> Progression for Range<I> where Self: Iterator<Item = I> {}
impl<I: Integer> Progression for RangeInclusive<I> where Self: Iterator<Item = I> {}
impl<P: Progression> Progression for StepBy<P> {}
impl<P: Progression + DoubleEndedIterator> Progression for Rev<P> {}

/// The number of items, unless that is past `usize::MAX`.
pub fn count_of<P: Iterator + Clone>(items: &P) -> Option<usize> {
    // std counts the steps over all 2^64 numbers of a type as if the last number were missing.
    let (least, most) = items.size_hint();
    most.or_else(|| least.checked_add(items.clone().nth(least).is_some().into()))
}

/// The first item, the step, and the number of items, which saturates. The step wraps. Without enough items to show
/// them, the first two mean nothing.
#[function(builtin)]
#[intrinsic(Intrinsic::Items(ItemsOp::Progression))]
pub fn terms<P: Iterator<Item = I> + Clone, I: Integer>(items: &P) -> (I, I, usize) {
    let mut items = items.clone();
    let (count, first) = (count_of(&items).unwrap_or(usize::MAX), items.next().unwrap_or(I::NOUGHT));
    (first, items.next().map_or(I::UNIT, |second| second.operation(einkorn_ir::BinaryOp::Sub, first)), count)
}
