//! Where a fault is raised, and the fixed texts that native code and the IR share.

/// Where an operation stands in the user's source, and whether integer overflow is a fault there.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub location: &'static str,
    pub checks_overflow: bool,
}

impl Site {
    pub const NOWHERE: Self = Self { location: "", checks_overflow: false };
}

pub const ADD_OVERFLOW: &str = "attempt to add with overflow";
pub const SUB_OVERFLOW: &str = "attempt to subtract with overflow";
pub const MUL_OVERFLOW: &str = "attempt to multiply with overflow";
pub const DIV_OVERFLOW: &str = "attempt to divide with overflow";
pub const REM_OVERFLOW: &str = "attempt to calculate the remainder with overflow";
pub const NEG_OVERFLOW: &str = "attempt to negate with overflow";
pub const SHL_OVERFLOW: &str = "attempt to shift left with overflow";
pub const SHR_OVERFLOW: &str = "attempt to shift right with overflow";
pub const DIV_BY_ZERO: &str = "attempt to divide by zero";
pub const REM_BY_ZERO: &str = "attempt to calculate the remainder with a divisor of zero";
pub const TOO_MANY_ITEMS: &str = "a nested loop has 2^64 items or more";
pub const NO_THREAD: &str = "per-thread scratch is used outside an item of a `TeamThreadRange`";

/// std's text for a range that is no part of a slice of `len` elements. `end` is as it was written.
pub fn slice_range(start: u64, end: u64, len: u64) -> String {
    match () {
        () if start > len => format!("range start index {start} out of range for slice of length {len}"),
        () if start > end && end <= len => format!("slice index starts at {start} but ends at {end}"),
        () => format!("range end index {end} out of range for slice of length {len}"),
    }
}

/// What follows a fault's location for each call that led there. einkorn's own calls have no location.
pub fn called(function: &str, location: &str) -> String {
    if location.is_empty() { format!(", in `{function}`") } else { format!(", in `{function}` called at {location}") }
}

/// What follows the calls.
pub fn iteration(index: impl std::fmt::Debug) -> String {
    format!(", in iteration {index:?}")
}

pub fn team(league_rank: usize) -> String {
    format!(", in team {league_rank}")
}
