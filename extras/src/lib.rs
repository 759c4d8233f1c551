//! The parts of einkorn that are built on its patterns. Use them through the `einkorn` crate.
//!
//! This crate knows no backend: whatever needs a space is given one.

// The macros' output names `::einkorn::__private`.
extern crate einkorn_core as einkorn;

pub mod algorithms;
pub mod checked;
pub mod collections;
pub mod flow;
pub mod iter;
#[cfg(feature = "mpi")]
pub mod mpi;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod parity;
pub mod random;
mod watched;
mod words;

// The modules import these from the root, as a user does from `einkorn`.
use einkorn_core::*;
use einkorn_macros::{Capture, Value, function, kernel};
