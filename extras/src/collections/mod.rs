//! Sets and maps that kernels fill.

#![forbid(unsafe_code)]

mod bit_set;
mod hash_map;
mod hash_set;
mod key;
mod merge;

pub use bit_set::BitSet;
pub use hash_map::HashMap;
pub use hash_set::{HashSet, Insertion};
pub use key::HashKey;
pub use merge::{Merge, Unique};
