//! Sorts inside a team's kernel, of a scratch or a view that the team has to itself.
//!
//! They are bitonic networks, which need no memory, and make about n log²(n) / 4 comparisons. Elements that rank alike
//! end in the same order on every space and for any team, but not in the order that they had.
//!
//! All lanes of the team share the work. Inside an item of a `TeamThreadRange`, that item does it alone.
//!
//! ```
//! use einkorn::algorithms::team;
//! use einkorn::prelude::*;
//!
//! let space = einkorn::default_space()?;
//! let a = View::from_slice(&space, "a", [2, 3], &[5, 1, 3, 8, 9, 7])?;
//! let row = Scratch::<i32, 1>::per_team([3]);
//! let medians = space.parallel_map("medians", Team::new(2), kernel!(|team| {
//!     team.parallel_for(TeamThreadRange(0..3), |j| row[j] = a[[team.league_rank(), j]]);
//!     team::sort(team, &mut row);
//!     row[1]
//! }))?;
//! assert_eq!(medians.to_vec()?, [3, 8]);
//! # Ok::<(), einkorn::Error>(())
//! ```

use super::{Comparison, Key};
use crate::{Element, TeamHandle, TeamVectorRange, Value, ViewRef, function};

/// Sorts numbers into the order of [`Key`].
#[function]
#[track_caller]
pub fn sort<K: Key>(team: &TeamHandle, keys: &mut ViewRef<K, 1>) {
    sort_by(team, keys, |a: K, b: K| a.sorts_before(b));
}

/// Sorts by `compare`, which returns a [`Comparison`]. If that is not an order, this leaves some permutation.
#[function]
#[track_caller]
pub fn sort_by<T: Element, C: Comparison>(team: &TeamHandle, view: &mut ViewRef<T, 1>, compare: impl Fn(T, T) -> C) {
    let (len, mut step) = (view.len(), Step::FIRST);
    while step.run < len {
        team.parallel_for(TeamVectorRange(0..step.pairs(len)), |pair| {
            let (low, high) = step.places(pair);
            if high < len && compare(view[high], view[low]).means_before() {
                (view[low], view[high]) = (view[high], view[low]);
            }
        });
        step = step.next();
    }
}

/// Sorts `keys` as [`sort`] does, and moves each value with its key.
///
/// # Panics
///
/// If the views differ in length. In a launch that is a fault.
#[function]
#[track_caller]
pub fn sort_by_key<K: Key, V: Element>(team: &TeamHandle, keys: &mut ViewRef<K, 1>, values: &mut ViewRef<V, 1>) {
    sort_by_key_by(team, keys, values, |a: K, b: K| a.sorts_before(b));
}

/// Sorts `keys` as [`sort_by`] does, and moves each value with its key.
///
/// # Panics
///
/// If the views differ in length. In a launch that is a fault.
#[function]
#[track_caller]
pub fn sort_by_key_by<K: Element, V: Element, C: Comparison>(
    team: &TeamHandle,
    keys: &mut ViewRef<K, 1>,
    values: &mut ViewRef<V, 1>,
    compare: impl Fn(K, K) -> C,
) {
    let (len, mut step) = (keys.len(), Step::FIRST);
    assert!(len == values.len(), "cannot sort {len} keys with {} values", values.len());
    while step.run < len {
        team.parallel_for(TeamVectorRange(0..step.pairs(len)), |pair| {
            let (low, high) = step.places(pair);
            if high < len && compare(keys[high], keys[low]).means_before() {
                (keys[low], keys[high]) = (keys[high], keys[low]);
                (values[low], values[high]) = (values[high], values[low]);
            }
        });
        step = step.next();
    }
}

/// One layer of the network, which is a part of merging sorted runs of length `run` in twos.
///
/// A merge's first layer compares a run with the next one reversed. So each exchange puts the lesser element first, and
/// the places past the end can be taken to hold elements that rank last.
#[derive(Clone, Copy, Value)]
struct Step {
    run: usize,
    /// A pair has one place in each half of a block of twice this length.
    gap: usize,
}

#[function]
impl Step {
    const FIRST: Self = Self { run: 1, gap: 1 };

    fn next(self) -> Self {
        if self.gap > 1 { Self { gap: self.gap / 2, ..self } } else { Self { run: 2 * self.run, gap: 2 * self.run } }
    }

    /// How many pairs have their lower place below `len`.
    fn pairs(self, len: usize) -> usize {
        let rest = len & (2 * self.gap - 1);
        (len - rest) / 2 + rest.min(self.gap)
    }

    fn places(self, pair: usize) -> (usize, usize) {
        let low = pair + (pair & !(self.gap - 1));
        (low, low ^ if self.gap == self.run { 2 * self.run - 1 } else { self.gap })
    }
}
