//! A stable merge sort, for any comparator.
//!
//! Short runs are sorted in place, and each pass then merges pairs of runs into the other of two views.
//! One iteration writes one *piece* of a merge, and finds by bisection which elements of each run are its
//! own. If the comparator is not an order, two pieces may claim one element. That shows as a piece
//! whose bounds cross, and the sort stops with what the last pass left.

use super::{Comparison, gather, require_pair};
use crate::iter::Stage;
use crate::{All, Element, Error, ErrorKind, Kernel, Result, View, ViewRef, function, kernel};

/// The length of a piece. It is fixed, so that a comparator that is not an order has one outcome on every space.
const PIECE: usize = 32;
const FIRST_RUN: usize = PIECE / 2;

/// Sorts by `compare`, which returns a [`Comparison`]. Elements that rank alike keep their order.
///
/// It takes extra memory for one copy. For numbers, [`sort`](super::sort) makes fewer passes.
///
/// ```
/// use einkorn::prelude::*;
///
/// let mut x = View::from_slice(&einkorn::cpu(), "x", [4], &[2i32, -3, -2, 1])?;
/// einkorn::algorithms::sort_by(&mut x, kernel!(|a, b| a.abs() < b.abs()))?;
/// assert_eq!(x.to_vec()?, [1, 2, -2, -3]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If `view` is poisoned, its space has no room, or `compare` faults. Also if `compare` is found not to
/// be an order; whether or not it is found out, `view` then holds its elements in some order.
pub fn sort_by<T: Element, C: Comparison>(
    view: &mut ViewRef<T, 1>,
    compare: Kernel<(T, T), C, impl Stage>,
) -> Result<()> {
    let (space, len) = (view.space().clone(), view.len());
    let before = kernel!(move |a: T, b: T| compare.call(a, b).means_before());
    let mut spare: View<T, 1> = View::zeros(&space, view.label(), [if len > FIRST_RUN { len } else { 0 }])?;
    space.parallel_for(
        "sort_by",
        0..len.div_ceil(FIRST_RUN),
        kernel!(move |run: usize| insert(&mut *view, run, &before)),
    )?;

    let (mut width, mut is_in_spare) = (FIRST_RUN, false);
    let mut outcome: Result<bool> = Ok(true);
    while width < len {
        let (from, to): (&ViewRef<T, 1>, &mut ViewRef<T, 1>) =
            if is_in_spare { (&spare, view) } else { (view, &mut spare) };
        let merge = kernel!(move |piece: usize| merge_piece(from, &mut *to, piece, width, &before));
        outcome = space.parallel_reduce("sort_by", 0..len.div_ceil(PIECE), All, merge);
        if !matches!(outcome, Ok(true)) {
            break;
        }
        (width, is_in_spare) = (2 * width, !is_in_spare);
    }
    let copied = if is_in_spare { view.copy_from(&spare) } else { Ok(()) };
    if !outcome? {
        let message = format!("cannot sort view `{}`: the comparator is not an order", view.label());
        return copied.and(Err(Error::new(ErrorKind::InvalidInput, message)));
    }
    copied.and_then(|()| space.fence())
}

/// Sorts `keys` as [`sort_by`] does, and moves each value with its key.
///
/// It takes extra memory for one copy of both views, and 16 bytes for each key.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut keys = View::from_slice(&space, "keys", [3], &[1, 7, 1])?;
/// let mut values = View::from_slice(&space, "values", [3], &[0.5, 1.5, 2.5])?;
/// einkorn::algorithms::sort_by_key_by(&mut keys, &mut values, kernel!(|a, b| a > b))?;
/// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![7, 1, 1], vec![1.5, 0.5, 2.5]));
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If the views differ in length or memory, and as for [`sort_by`]. Both views are then as they were.
pub fn sort_by_key_by<K: Element, V: Element, C: Comparison>(
    keys: &mut ViewRef<K, 1>,
    values: &mut ViewRef<V, 1>,
    compare: Kernel<(K, K), C, impl Stage>,
) -> Result<()> {
    require_pair("sort_by_key_by", keys, values)?;
    let unsorted = &*keys;
    let mut order = keys.space().parallel_map(keys.label(), 0..keys.len(), kernel!(|i: usize| i))?;
    sort_by(&mut order, kernel!(move |a: usize, b: usize| compare.call(unsorted[a], unsorted[b])))?;
    let sorted = (gather(keys, &order)?, gather(values, &order)?);
    keys.copy_from(&sorted.0)?;
    values.copy_from(&sorted.1)
}

/// An insertion sort of one of the first runs.
#[function]
fn insert<T: Element>(view: &mut ViewRef<T, 1>, run: usize, before: &Kernel<(T, T), bool, impl Stage>) {
    let first = run * FIRST_RUN;
    for next in first + 1..view.len().min(first + FIRST_RUN) {
        let (item, mut place) = (view[next], next);
        while place > first && before.call(item, view[place - 1]) {
            view[place] = view[place - 1];
            place -= 1;
        }
        view[place] = item;
    }
}

/// The position in the left run, `first..middle`, when its merge with `middle..last` has reached `place`.
#[function]
fn left_at<T: Element>(
    from: &ViewRef<T, 1>,
    [first, middle, last]: [usize; 3],
    place: usize,
    before: &Kernel<(T, T), bool, impl Stage>,
) -> usize {
    let (mut low, mut high) = (first.max((place + middle).saturating_sub(last)), middle.min(place));
    while low < high {
        let left = low + (high - low) / 2;
        if before.call(from[middle + place - left - 1], from[left]) {
            high = left;
        } else {
            low = left + 1;
        }
    }
    low
}

/// Writes one piece of a merge. If the piece's bounds cross, it writes nothing and returns false.
#[function]
fn merge_piece<T: Element>(
    from: &ViewRef<T, 1>,
    to: &mut ViewRef<T, 1>,
    piece: usize,
    width: usize,
    before: &Kernel<(T, T), bool, impl Stage>,
) -> bool {
    let (start, end) = (piece * PIECE, from.len().min((piece + 1) * PIECE));
    let first = start & !(2 * width - 1);
    let runs = [first, from.len().min(first + width), from.len().min(first + 2 * width)];
    let (mut left, left_end) = (left_at(from, runs, start, before), left_at(from, runs, end, before));
    let (mut right, right_end) = (runs[1] + start - left, runs[1] + end - left_end);
    if left > left_end || right > right_end {
        return false;
    }
    for place in start..end {
        let takes_right = left == left_end || right < right_end && before.call(from[right], from[left]);
        to[place] = from[if takes_right { right } else { left }];
        right += takes_right as usize;
        left += !takes_right as usize;
    }
    true
}
