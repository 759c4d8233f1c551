//! Exact sums of the floats that the CPU's threads add to a view, in any order.
//!
//! The terms of one number go to a *pair* of `f64`s beside the view. The first word takes each term, and the second takes
//! the rounding error of that addition, which follows from the old value. What the second word rounds away is a
//! *remainder*, and goes to a wide integer that holds any sum. So nothing is ever lost, and *settling* rounds the total of
//! the number, its pair and its remainders once.
//!
//! `sums.c` in einkorn-rayon adds to the same pairs, or more quickly to a thread's own sums in fixed point.
//! `sums.cu` in einkorn-cuda is the GPU's form of all this.

#[forbid(unsafe_code)]
mod fixed_point;
mod ledger;
#[forbid(unsafe_code)]
mod rounding;
mod tally;
#[forbid(unsafe_code)]
mod wide;

pub use ledger::{Ledger, Pairs};
pub use tally::{Home, Tally};
pub(crate) use tally::{add, close_loop, open_loop, place_scratch};
