//! The generated launches, which try policies and shared views where the programs try the language.

mod marked;
mod plain;

use std::iter::zip;

use einkorn::{Result, Space};

use crate::compare::Tally;

/// The extent of most dimensions.
const COLUMNS: usize = 5;
/// The rows of `totals`, and what its elements start as.
const ROWS: usize = 8;
const START: i64 = 0x0f0f_3c3c_5a5a_9669;
/// The length of `line`.
const LEN: usize = 11;
const TEAMS: usize = 3;

/// It gives what its iterations, or its teams, return.
type Launch<Shared> = fn(&Space, Bounds, &mut Shared) -> Result<Vec<u64>>;

/// The numbers that one run of a launch is given.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Cast to the index's type, and lowered until the range fits.
    low: i64,
    len: usize,
    step: usize,
    /// The first indices of the offset views.
    first: [isize; 2],
    /// The number of views in each list.
    members: usize,
}

impl Bounds {
    fn all() -> impl Iterator<Item = Self> {
        let lows = [0, -9, i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN, -1];
        (0..2 * lows.len()).map(move |n| Self {
            low: lows[n % lows.len()],
            len: [70, 0, 1, 333, 9][n % 5],
            step: [1, 2, 7][n % 3],
            first: [[-2, 0], [isize::MIN, 5], [isize::MAX - COLUMNS as isize, -40]][n / 2 % 3],
            members: 1 + n % 4,
        })
    }

    /// The elements of each member of a list. The second has none.
    fn members(self) -> impl Iterator<Item = Vec<i64>> {
        (0..self.members).map(|member| numbers([6, 0, 1, 37][member]))
    }
}

fn numbers(len: usize) -> Vec<i64> {
    (0..len).map(|position| mixed(len as u64, position as u64).cast_signed()).collect()
}

#[einkorn::function]
fn mixed(key: u64, word: u64) -> u64 {
    (key.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Runs each launch on `space`, and as a loop in plain Rust.
pub fn compare(space: &Space, tally: &mut Tally) {
    for (&(seed, launch), (_, in_rust)) in zip(marked::ALL, plain::ALL) {
        tally.kernels += 1;
        for bounds in Bounds::all() {
            let found = marked::Shared::new(space, bounds)
                .and_then(|mut shared| Ok((launch(space, bounds, &mut shared)?, shared.written()?)));
            let mut shared = plain::Shared::new(bounds);
            let expected = (in_rust(space, bounds, &mut shared).expect("its slices are in bounds"), shared.written());
            tally.launches += 1;
            if found.as_ref().ok() != Some(&expected) {
                tally.differences.push(format!("launch {seed} gives {found:?}, and Rust {expected:?}, for {bounds:?}"));
            }
        }
    }
}
