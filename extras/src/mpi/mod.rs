//! Exchanges of views, reductions and a shared grid, between the ranks of an MPI job.

mod exchange;
mod grid;
mod job;
mod message;
mod placement;
mod progress;
mod ranks;
mod reduce;
mod transfer;
mod tree;
mod type_names;
mod views;

pub use exchange::Exchange;
pub use grid::{Axis, GhostExchange, Grid};
pub use job::{run, run_on};
pub use ranks::{Ranks, SpaceLookup};
