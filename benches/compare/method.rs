//! How a row is timed. `peers/common.hpp` does the same, with the counts given here.

use std::time::Instant;

use crate::suite::Outcome;
use crate::suite::answer::Answer;
use crate::suite::row::Case;

pub const WARM_UPS: usize = 2;
pub const RUNS: usize = 15;

/// One side's time for a row, and what it computed.
#[derive(Debug)]
pub struct Measurement {
    /// Which way of writing the row this was.
    pub variant: String,
    /// The time of one call.
    pub seconds: f64,
    pub answer: Answer,
}

/// The median seconds for a call, where `run` makes all of the case's calls and waits for them.
pub fn time_per_call(case: Case, mut run: impl FnMut() -> Outcome<()>) -> Outcome<f64> {
    for _ in 0..WARM_UPS {
        run()?;
    }
    let mut seconds: [f64; RUNS] = [0.0; RUNS];
    for time in &mut seconds {
        let started: Instant = Instant::now();
        run()?;
        *time = started.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[RUNS / 2] / f64::from(case.calls))
}
