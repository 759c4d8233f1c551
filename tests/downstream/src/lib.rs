//! Everything that the macros generate, in a crate that knows einkorn by another name and denies
//! every warning. The language tests call it, as functions from another crate.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, unused_qualifications, unused_results)]
#![deny(rust_2018_idioms, clippy::pedantic)]

pub mod quiet;

use std::ops::{Add, Mul};

use grain::prelude::*;

/// A point in a plane.
#[grain::function]
#[derive(Clone, Copy, Debug, Default, PartialEq, Value)]
pub struct Point<T>(pub T, pub T);

/// What happens at the end of a line of cells.
#[grain::function]
#[derive(Clone, Copy, Debug, Default, PartialEq, Value)]
pub enum Boundary {
    /// The line goes on from its other end.
    #[default]
    Periodic,
    /// There is a fixed value beyond it.
    Fixed(f64),
}

#[derive(Clone, Copy, PartialEq, Value)]
enum Parity {
    Even,
    Odd,
}

/// A line of cells.
#[derive(Capture, Debug)]
pub struct Line {
    /// The value in each cell.
    pub cells: View<f64, 1>,
    /// What is beyond the last cell.
    pub boundary: Boundary,
}

#[grain::function]
impl Line {
    /// The value after cell `i`.
    #[must_use]
    pub fn after(&self, i: usize) -> f64 {
        match self.boundary {
            _ if i + 1 < self.cells.len() => self.cells[i + 1],
            Boundary::Periodic => self.cells[0],
            Boundary::Fixed(value) => value,
        }
    }

    fn scale(&mut self, i: usize, factor: f64) {
        self.cells[i] *= factor;
    }
}

#[grain::function]
impl<T: Real> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

/// What has a size.
#[grain::function]
pub trait Norm<T: Real> {
    /// The square of the size.
    fn squared(&self) -> T;

    /// The size.
    fn norm(&self) -> T {
        self.squared().sqrt()
    }
}

#[grain::function]
impl<T: Real> Norm<T> for Point<T> {
    fn squared(&self) -> T {
        square(self.0) + square(self.1)
    }
}

#[grain::function]
fn square<T: Copy + Mul<Output = T>>(value: T) -> T {
    value * value
}

/// The polynomial with these coefficients, the highest first.
#[grain::function]
#[must_use]
pub fn horner<T: Real, const N: usize>(coefficients: [T; N], x: T) -> T {
    coefficients.iter().fold(T::zero(), |sum, &coefficient| sum * x + coefficient)
}

#[grain::function]
fn halvings(mut n: usize, _limit: u32, (step, _): (u32, bool)) -> Option<u32> {
    const MOST: u32 = 8;
    let mut count: u32 = 0;
    'halve: loop {
        let parity: Parity = if n.is_multiple_of(2) { Parity::Even } else { Parity::Odd };
        if parity == Parity::Odd || count == MOST {
            break 'halve;
        }
        (n, count) = (n / 2, count.checked_add(step)?);
    }
    matches!(count, 1..MOST).then_some(count)
}

/// Doubles each cell once for each factor 2 of its number, and sums the cells.
///
/// # Errors
///
/// If the line is not in `space`.
pub fn weighted_sum(space: &Space, line: &mut Line) -> grain::Result<f64> {
    let (len, verbose): (usize, bool) = (line.cells.len(), false);
    let weigh = kernel!(|i: usize| {
        let Some(mut count) = halvings(i, 0, (1, true)) else { return };
        assert!(count > 0, "cell {i} has no factor");
        debug_assert_ne!(i, len);
        while count > 0 {
            Line::scale(&mut *line, i, f64::from(2u8));
            count -= 1;
        }
        if verbose {
            println!("cell {i}: {:?}", line.cells[i]);
        }
    });
    space.parallel_for("weigh", 0..len, weigh)?;
    let sum = kernel!(|team: TeamHandle| team.parallel_reduce(TeamThreadRange(0..len), Sum, |i| line.cells[i]));
    space.parallel_reduce("sum", Team::new(1), Sum, sum)
}
