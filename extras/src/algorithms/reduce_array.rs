//! Many reductions over one range, whose number is known only at run time.

use std::ops::Range;

use crate::iter::Stage;
use crate::{Capture, Kernel, Reducer, Result, Space, Value, View, kernel};

/// How many items or states one iteration folds, at the least. It sets the order of the joins.
const SHORTEST_RUN: usize = 32;
/// Runs are made longer if their states would have more numbers than this. It sets the order of the joins.
const MOST_NUMBERS: usize = 1 << 21;

/// A view of `len` reductions. Its element `k` reduces `item(i, k)` over all `i` in `range`.
///
/// For a length that is a constant, [`Space::parallel_reduce`] takes arrays. The order of the joins here is another, which
/// depends only on the two lengths and the reducer, and keeps the items in order. On a GPU this returns before it has run.
///
/// ```
/// use einkorn::algorithms::reduce_array;
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let a = View::from_slice(&space, "a", [2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// let sums = reduce_array(&space, "column sums", 0..a.extent(0), a.extent(1), Sum, kernel!(|i, k| a[[i, k]]))?;
/// assert_eq!(sums.to_vec()?, [5.0, 7.0, 9.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// As for [`Space::parallel_map`].
pub fn reduce_array<T: Value, R: Reducer<T>>(
    space: &Space,
    label: &str,
    range: Range<usize>,
    len: usize,
    reducer: R,
    item: Kernel<(usize, usize), T, impl Stage>,
) -> Result<View<R::Output, 1>> {
    let (first, count) = (range.start, range.len());
    let most_runs = MOST_NUMBERS / len.saturating_mul(R::State::WORDS).max(1);
    let run_len = count.div_ceil(most_runs.max(1)).max(SHORTEST_RUN);
    let fold_items = kernel!(move |[run, k]: [usize; 2]| {
        let (start, mut state) = (first + run * run_len, reducer.identity());
        for i in start..start + run_len.min(count - run * run_len) {
            state = reducer.join(state, reducer.lift(item.call(i, k)));
        }
        state
    });
    let mut states = space.parallel_map(label, [0..count.div_ceil(run_len).max(1), 0..len], fold_items)?;
    while states.extent(0) > 1 {
        let count = states.extent(0);
        let fold_states = kernel!(|[run, k]: [usize; 2]| {
            let mut state = states[[run * SHORTEST_RUN, k]];
            for next in run * SHORTEST_RUN + 1..count.min((run + 1) * SHORTEST_RUN) {
                state = reducer.join(state, states[[next, k]]);
            }
            state
        });
        states = space.parallel_map(label, [0..count.div_ceil(SHORTEST_RUN), 0..len], fold_states)?;
    }
    space.parallel_map(label, 0..len, kernel!(|k: usize| reducer.finish(states[[0, k]])))
}
