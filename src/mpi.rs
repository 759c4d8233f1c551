#![doc = include_str!("../docs/mpi.md")]

use std::fmt::Display;

use einkorn_extras::mpi::SpaceLookup;
pub use einkorn_extras::mpi::{Axis, Exchange, GhostExchange, Grid, Ranks};
use mpi::topology::Communicator;

use crate::Error;
use crate::spaces::{cpu, default_space, gpus, space};

const LOOKUP: SpaceLookup = SpaceLookup { cpu, default_space, space, gpus };

/// Starts MPI, runs `program` as one rank of the job, waits for the other ranks, and stops MPI.
///
/// If `program` returns an `Err` or panics, this does not return: it prints the rank and the cause, and
/// ends every rank with status 1. So does a fault that nobody collected, in a space from [`Ranks`].
/// A process that no launcher started is a job of one rank.
///
/// ```no_run
/// use einkorn::prelude::*;
///
/// fn main() -> einkorn::Result<()> {
///     einkorn::mpi::run(|ranks| {
///         assert_eq!(ranks.reduce(Sum, 1usize)?, ranks.size());
///         Ok(())
///     })
/// }
/// ```
///
/// # Errors
///
/// If this process has started MPI before, which it can do only once. Use [`run_on`] then. Also if the MPI
/// library does not grant `MPI_THREAD_FUNNELED`.
pub fn run<T, E: Display + From<Error>>(program: impl FnOnce(&Ranks) -> Result<T, E>) -> Result<T, E> {
    einkorn_extras::mpi::run(LOOKUP, program)
}

/// Runs `program` as [`run`] does, in a process that starts MPI itself through version 0.8 of the `mpi` crate.
///
/// Every rank of `communicator` calls it, as often as they like. einkorn works on a duplicate, so its
/// messages never meet the program's own. A failure ends the whole job, beyond `communicator` too.
///
/// ```no_run
/// use einkorn::prelude::*;
///
/// let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
/// let last: usize = einkorn::mpi::run_on(&universe.world(), |ranks| ranks.reduce(Max, ranks.rank()))?;
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If MPI is not running, or if `communicator` is an inter-communicator. Also if MPI's threading level is
/// `Single`, as after a plain `mpi::initialize`, or if it is `Funneled` and another thread started MPI.
pub fn run_on<T, E: Display + From<Error>>(
    communicator: &impl Communicator,
    program: impl FnOnce(&Ranks) -> Result<T, E>,
) -> Result<T, E> {
    einkorn_extras::mpi::run_on(LOOKUP, communicator, program)
}
