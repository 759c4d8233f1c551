//! How far a cycle has come. Kernels keep this in the space, and the host reads it every few iterations.

use bytemuck::AnyBitPattern;
use einkorn_core::ViewRef;
use einkorn_macros::{Value, function};

use super::Outcome;

/// The most iterations between two reads.
pub(super) const LONGEST_BATCH: usize = 32;

/// A view's element cannot hold an enum, so these are the values of `Status::stop`.
const RUNNING: u64 = 0;
const MET_GOAL: u64 = 1;
pub(super) const SINGULAR: u64 = 2;
pub(super) const INDEFINITE: u64 = 3;
pub(super) const BREAKDOWN: u64 = 4;
pub(super) const NOT_FINITE: u64 = 5;

#[derive(Clone, Copy, Value, AnyBitPattern)]
pub(super) struct Status {
    /// The cycle stops at a residual below the goal, or above the ceiling.
    goal: f64,
    ceiling: f64,
    stop: u64,
    pub(super) iterations: usize,
    /// A ring, by the number of the iteration.
    pub(super) residuals: [f64; LONGEST_BATCH],
}

impl Status {
    pub(super) fn new(goal: f64, ceiling: f64) -> Self {
        Self { goal, ceiling, stop: RUNNING, iterations: 0, residuals: [0.0; LONGEST_BATCH] }
    }

    /// If the cycle has stopped, what to report should the true residual be no better for it.
    pub(super) fn failure(&self) -> Option<Outcome> {
        match self.stop {
            RUNNING => None,
            MET_GOAL => Some(Outcome::Stagnated),
            SINGULAR => Some(Outcome::Singular),
            INDEFINITE => Some(Outcome::Indefinite),
            BREAKDOWN => Some(Outcome::Breakdown),
            _ => Some(Outcome::NotFinite),
        }
    }
}

#[function]
pub(super) fn is_running(status: &ViewRef<Status, 0>) -> bool {
    status[[]].stop == RUNNING
}

/// Stops the cycle if `condition` holds. The first reason stays.
#[function]
pub(super) fn stop_if(status: &mut ViewRef<Status, 0>, condition: bool, reason: u64) {
    if condition && is_running(status) {
        status[[]].stop = reason;
    }
}

/// Counts an iteration, unless the cycle has stopped.
#[function]
pub(super) fn record(status: &mut ViewRef<Status, 0>, residual: f64) {
    stop_if(status, !residual.is_finite(), NOT_FINITE);
    if is_running(status) {
        let (iterations, goal, ceiling) = (status[[]].iterations, status[[]].goal, status[[]].ceiling);
        status[[]].residuals[iterations % LONGEST_BATCH] = residual;
        status[[]].iterations = iterations + 1;
        stop_if(status, residual <= goal, MET_GOAL);
        stop_if(status, residual > ceiling, BREAKDOWN);
    }
}
