//! Sorts, searches, scans and selections over views.

#![forbid(unsafe_code)]

mod bounds;
mod histogram;
mod key;
mod merge_sort;
mod permute;
mod query;
mod reduce_array;
mod runs;
mod scan;
mod select;
mod sort;
pub mod team;

pub use bounds::{lower_bound, lower_bound_by, upper_bound, upper_bound_by};
pub use histogram::histogram;
pub use key::{Comparison, Key};
pub use merge_sort::{sort_by, sort_by_key_by};
pub use permute::{gather, reverse, scatter};
pub use query::{all, any, count_if, find_if, is_sorted, is_sorted_by};
pub use reduce_array::reduce_array;
pub use runs::{reduce_by_key, unique, unique_by};
pub use scan::{exclusive_scan, inclusive_scan};
pub use select::{copy_if, partition};
pub use sort::{sort, sort_by_key};

use crate::{Error, ErrorKind, Result, ViewRef};

/// Checks that two views which go together have one length and one memory.
fn require_pair<T, U>(algorithm: &str, first: &ViewRef<T, 1>, second: &ViewRef<U, 1>) -> Result<()> {
    let (ours, theirs) = (first.space().name(), second.space().name());
    let (one, other) = (first.label(), second.label());
    let reason = if first.len() != second.len() {
        format!("view `{one}` has {} elements, and view `{other}` has {}", first.len(), second.len())
    } else if first.space().backend().memory() != second.space().backend().memory() {
        format!("view `{one}` is on `{ours}`, and view `{other}` is on `{theirs}`; copy it with `to_space`")
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidInput, format!("cannot run `{algorithm}`: {reason}")))
}
