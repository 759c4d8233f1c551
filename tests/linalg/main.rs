//! `einkorn::linalg`. `tools/check_solve.py` checks its solutions against scipy's too.

#![cfg(feature = "linalg")]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod dense;
mod failures;
mod matrix_market;
mod problems;
mod small;
mod solvers;
mod sparse;
