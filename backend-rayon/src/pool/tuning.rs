//! The numbers that set the pool's speed. None of them affects which units run.

use std::time::Duration;

/// A launch with less work than this stays on the caller: handing it out would cost more.
pub(super) const INLINE_LIMIT: Duration = Duration::from_micros(3);

/// The least work for which one more thread is worth its cache misses.
pub(super) const MIN_SHARE: Duration = Duration::from_micros(1);

/// The part of a share's measured time that is put down to fetching the launch from another core.
/// Counted as work, it would make a tiny launch look heavy for as long as it stayed spread out.
pub(super) const SHARE_OVERHEAD: Duration = Duration::from_nanos(400);

/// The most of a launch's measured time that `SHARE_OVERHEAD` may explain away.
pub(super) const MAX_OVERHEAD_FRACTION: f64 = 0.75;

/// A new measurement replaces the remembered one only if they differ by more than this factor, so
/// that noise does not move the shares from one launch to the next.
pub(super) const PACE_DEAD_BAND: f64 = 1.4;

/// A caller that works alone looks up after at most one part in this many of the launch.
pub(super) const MIN_SLICES: u64 = 8;

/// A first slice is taken as evidence of heavy work only for the time that it runs beyond this.
pub(super) const PROBE_SLACK: Duration = Duration::from_nanos(750);

/// How many tickets a share is cut into, which is the finest grain of stealing.
pub(super) const TICKETS: u64 = 256;

/// The most tickets claimed at once from a long share. It bounds both the imbalance that uneven
/// units can cause and the work that still runs after a failure.
pub(super) const MAX_CLAIM: u64 = TICKETS / 16;

/// The least work that is worth a claim and a call of its own.
pub(super) const MIN_CLAIM_WORK: Duration = Duration::from_micros(4);

/// How long a worker that has done its share waits before it looks at the others. A short launch
/// is over by then, and its threads have not fought over each other's cache lines.
pub(super) const STEAL_DELAY: Duration = Duration::from_micros(4);

/// How long a worker stays with nothing to do before it goes back to rayon, and so to sleep.
pub(super) const LINGER: Duration = Duration::from_micros(300);

/// How often a worker between launches runs one of the application's waiting rayon jobs.
pub(super) const COURTESY_INTERVAL: Duration = Duration::from_micros(50);

/// How long a worker stays at most. Rayon may have started it on top of a `join` that was waiting,
/// and that `join` cannot return before the worker does.
pub(super) const TENURE: Duration = Duration::from_millis(20);

/// How many workers one thread wakes. They wake the rest, which spreads the system calls.
pub(super) const RECRUITS_AT_ONCE: usize = 2;

/// How many times a waiting thread polls between two readings of the clock.
pub(super) const POLLS_PER_CLOCK_READING: u32 = 16;

/// How long a thread waits before it starts to offer its core to others.
pub(super) const YIELD_AFTER: Duration = Duration::from_micros(25);

/// How long a caller waits for a straggler before it starts to sleep.
pub(super) const NAP_AFTER: Duration = Duration::from_millis(20);

/// The length of each such sleep, small beside `NAP_AFTER`.
pub(super) const NAP: Duration = Duration::from_micros(200);
