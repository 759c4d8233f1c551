//! The launches as loops, with vectors in place of views.

use std::iter::{Rev, StepBy};
use std::ops::{Index, IndexMut, Range, RangeFull, RangeInclusive};

use einkorn::{Error, ErrorKind};

use super::*;

pub struct Shared {
    totals: Totals,
    sums: Sums,
    line: Line,
    shifted: Square,
    marks: Square,
    list: Vec<Line>,
    lines: Vec<Line>,
}

impl Shared {
    pub fn new(bounds: Bounds) -> Self {
        let square = || Square { elements: numbers(COLUMNS * COLUMNS), first: bounds.first };
        let list = || bounds.members().map(Line).collect();
        let (totals, sums, line) = (Totals([[START; COLUMNS]; ROWS]), Sums([0; COLUMNS]), Line(numbers(LEN)));
        Self { totals, sums, line, shifted: square(), marks: square(), list: list(), lines: list() }
    }

    pub fn written(self) -> Vec<Vec<i64>> {
        // The cast rounds once.
        let sums = self.sums.0.map(|sum| (sum as f64).to_bits().cast_signed());
        let lines = self.lines.into_iter().map(|line| line.0);
        [self.totals.0.concat(), sums.to_vec(), self.marks.elements].into_iter().chain(lines).collect()
    }
}

struct Totals([[i64; COLUMNS]; ROWS]);

macro_rules! atomics {
    ($($name:ident($($operand:ident)*) = |$old:pat_param| $new:expr;)*) => {$(
        fn $name(&mut self, place: [usize; 2], $($operand: i64),*) {
            self.atomic_update(place, |$old| $new);
        }
    )*};
}

// A short range of seeds leaves some of these unused.
#[allow(dead_code)]
impl Totals {
    fn atomic_update(&mut self, [row, column]: [usize; 2], change: impl Fn(i64) -> i64) {
        self.0[row][column] = change(self.0[row][column]);
    }

    atomics! {
        atomic_add(value) = |old| old.wrapping_add(value);
        atomic_sub(value) = |old| old.wrapping_sub(value);
        atomic_min(value) = |old| old.min(value);
        atomic_max(value) = |old| old.max(value);
        atomic_xor(value) = |old| old ^ value;
        atomic_or(value) = |old| old | value;
        atomic_and(value) = |old| old & value;
        atomic_swap(value) = |_| value;
        atomic_compare_exchange(expected new) = |old| if old == expected { new } else { old };
    }
}

/// Exact sums of floats that are whole numbers.
struct Sums([i128; COLUMNS]);

#[allow(dead_code)]
impl Sums {
    fn atomic_add(&mut self, cell: usize, term: f64) {
        self.0[cell] += term as i128;
    }

    fn atomic_sub(&mut self, cell: usize, term: f64) {
        self.atomic_add(cell, -term);
    }
}

struct Square {
    elements: Vec<i64>,
    first: [isize; 2],
}

#[allow(dead_code)]
impl Square {
    fn range(&self, dimension: usize) -> Range<isize> {
        self.first[dimension]..self.first[dimension] + COLUMNS as isize
    }

    fn position(&self, [i, j]: [isize; 2]) -> usize {
        (i - self.first[0]) as usize * COLUMNS + (j - self.first[1]) as usize
    }

    fn atomic_add(&mut self, place: [isize; 2], value: i64) {
        let position = self.position(place);
        self.elements[position] = self.elements[position].wrapping_add(value);
    }
}

impl Index<[isize; 2]> for Square {
    type Output = i64;

    fn index(&self, place: [isize; 2]) -> &i64 {
        &self.elements[self.position(place)]
    }
}

struct Line(Vec<i64>);

#[allow(dead_code)]
impl Line {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn slice(&self, indices: impl Points<Point = usize>) -> Result<Self> {
        let part = indices.points().into_iter().map(|index| self.0.get(index).copied()).collect::<Option<_>>();
        part.map(Self).ok_or_else(|| Error::new(ErrorKind::InvalidInput, "out of bounds".to_owned()))
    }
}

impl Index<usize> for Line {
    type Output = i64;

    fn index(&self, index: usize) -> &i64 {
        &self.0[index]
    }
}

impl IndexMut<usize> for Line {
    fn index_mut(&mut self, index: usize) -> &mut i64 {
        &mut self.0[index]
    }
}

/// What a policy or a selection runs over, by std's own iterators.
trait Points {
    type Point;

    fn points(self) -> Vec<Self::Point>;
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<P> Points for $range
        where
            Self: Iterator,
        {
            type Point = <Self as Iterator>::Item;

            fn points(self) -> Vec<Self::Point> {
                self.collect()
            }
        }
    )*};
}

ranges!(Range<P>, RangeInclusive<P>, StepBy<P>, Rev<P>);

impl Points for RangeFull {
    type Point = usize;

    fn points(self) -> Vec<usize> {
        (0..LEN).collect()
    }
}

impl<R: Points<Point: Copy>> Points for [R; 2] {
    type Point = [R::Point; 2];

    fn points(self) -> Vec<Self::Point> {
        let [rows, columns] = self.map(Points::points);
        rows.into_iter().flat_map(|i| columns.iter().map(move |&j| [i, j])).collect()
    }
}

fn map<P: Points>(policy: P, kernel: impl FnMut(P::Point) -> u64) -> Vec<u64> {
    policy.points().into_iter().map(kernel).collect()
}

#[allow(dead_code, unused_imports)]
mod nested {
    pub use std::convert::{identity as TeamThreadRange, identity as TeamVectorRange, identity as ThreadVectorRange};

    use super::Points;

    pub struct Sum;
    #[derive(Clone, Copy)]
    pub struct Team;

    pub struct Prefix {
        pub exclusive: u64,
    }

    impl Team {
        pub(super) fn parallel_reduce<P: Points>(&self, policy: P, _: Sum, kernel: impl FnMut(P::Point) -> u64) -> u64 {
            super::map(policy, kernel).into_iter().sum()
        }

        pub(super) fn parallel_scan<P: Points<Point: Copy>>(
            &self,
            policy: P,
            _: Sum,
            item: impl Fn(P::Point) -> u64,
            mut emit: impl FnMut(P::Point, Prefix),
        ) -> u64 {
            policy.points().into_iter().fold(0, |exclusive, point| {
                emit(point, Prefix { exclusive });
                exclusive + item(point)
            })
        }
    }
}

#[allow(unused_macros)]
macro_rules! map {
    ($space:ident, $policy:expr, $kernel:expr) => {
        Ok(map($policy, $kernel))
    };
}

#[allow(unused_macros)]
macro_rules! reduce {
    ($space:ident, $policy:expr, $kernel:expr) => {
        Ok(vec![map($policy, $kernel).into_iter().sum()])
    };
}

#[allow(unused_macros)]
macro_rules! teams {
    ($space:ident, $kernel:expr) => {
        Ok([Team; TEAMS].into_iter().map($kernel).collect())
    };
}

pub use generated::ALL;

#[allow(warnings, clippy::all)]
mod generated {
    use super::nested::*;
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/launches.rs"));
}
