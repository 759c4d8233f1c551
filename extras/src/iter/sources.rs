//! Where chains start: views and ranges.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use einkorn_core::backend::{Progression, count_of};

use super::{LaunchSpec, ParIter, Stage};
use crate::{Element, Space, ViewRef, function, kernel};

/// Gives views and subviews their `par_iter`.
pub trait ViewParIter<T> {
    /// The view's elements by value, in row-major order whatever its layout. The chain has its label,
    /// and runs in its space. Above rank 1 each item costs divisions, which `reshape` avoids.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let a = View::from_slice(&einkorn::cpu(), "a", [2, 2], &[1, 2, 3, 4])?;
    /// assert_eq!((a.par_iter().sum()?, a.slice((.., 1))?.par_iter().sum()?), (10, 6));
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    fn par_iter(&self) -> ParIter<'_, T, impl Stage>;
}

fn spec<T, const N: usize>(view: &ViewRef<T, N>) -> LaunchSpec<'_> {
    LaunchSpec { space: view.space(), label: view.label(), len: Ok(view.len()) }
}

/// Rank 1 has an impl of its own, so that the access analysis sees the position itself.
impl<T: Element> ViewParIter<T> for ViewRef<T, 1> {
    fn par_iter(&self) -> ParIter<'_, T, impl Stage> {
        let view: &Self = self;
        ParIter { spec: spec(view), item: kernel!(move |position: usize| view[position]) }
    }
}

#[function]
fn index_at<const N: usize>(position: usize, shape: [usize; N]) -> [usize; N] {
    let (mut index, mut rest): ([usize; N], usize) = ([0; N], position);
    for place in 0..N {
        let dimension = N - 1 - place;
        index[dimension] = if dimension == 0 { rest } else { rest % shape[dimension] };
        rest /= shape[dimension];
    }
    index
}

macro_rules! ranks {
    ($($rank:literal)*) => {$(
        impl<T: Element> ViewParIter<T> for ViewRef<T, $rank> {
            fn par_iter(&self) -> ParIter<'_, T, impl Stage> {
                let view: &Self = self;
                ParIter { spec: spec(view), item: kernel!(move |position: usize| view[index_at(position, view.shape())]) }
            }
        }
    )*};
}

ranks!(0 2 3 4 5 6);

/// Gives a range its `par_iter`, for the integers that policies take. It can be inclusive, stepped or reversed.
pub trait RangeParIter<I> {
    /// The range's numbers, in a chain that runs in `space` and has the label `range`.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// assert_eq!((-2..5).par_iter(&einkorn::cpu()).sum()?, 7);
    /// assert_eq!((1..=7).rev().step_by(3).par_iter(&einkorn::cpu()).collect()?.to_vec()?, [7, 4, 1]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    fn par_iter(self, space: &Space) -> ParIter<'_, I, impl Stage>;
}

/// One impl covers all integers, so that `(0..9).par_iter(..)` needs no suffix. With no step, the access analysis can bound
/// the numbers.
impl<I: Counter> RangeParIter<I> for Range<I> {
    fn par_iter(self, space: &Space) -> ParIter<'_, I, impl Stage> {
        let Range { start, end } = self;
        let len = if start < end { end.bits().wrapping_sub(start.bits()) } else { 0 };
        let spec = LaunchSpec { space, label: "range", len: Ok(len) };
        ParIter { spec, item: kernel!(move |position: usize| start.advanced(position)) }
    }
}

macro_rules! progressions {
    ($([$($generics:tt)*] $range:ty),*) => {$(
        impl<I: Counter, $($generics)*> RangeParIter<I> for $range
        where
            Self: Progression<Item = I>,
        {
            fn par_iter(self, space: &Space) -> ParIter<'_, I, impl Stage> {
                evenly_spaced(space, self)
            }
        }
    )*};
}

progressions!([] RangeInclusive<I>, [P: Iterator<Item = I>] StepBy<P>, [P: Iterator<Item = I>] Rev<P>);

fn evenly_spaced<I: Counter>(space: &Space, mut numbers: impl Progression<Item = I>) -> ParIter<'_, I, impl Stage> {
    let len = count_of(&numbers).ok_or_else(|| "its range has 2^64 numbers, and a chain can have one fewer".to_owned());
    let first = numbers.next().unwrap_or_default();
    let step = numbers.next().map_or(0, |second| second.bits().wrapping_sub(first.bits()));
    let item = kernel!(move |position: usize| first.advanced(position.wrapping_mul(step)));
    ParIter { spec: LaunchSpec { space, label: "range", len }, item }
}

#[function]
pub trait Counter: Element + Default + PartialOrd {
    fn bits(self) -> usize;

    /// This wraps.
    fn advanced(self, steps: usize) -> Self;
}

macro_rules! counters {
    ($($ty:ty)*) => {$(
        #[function]
        impl Counter for $ty {
            fn bits(self) -> usize {
                self as usize
            }

            fn advanced(self, steps: usize) -> $ty {
                self.wrapping_add(steps as $ty)
            }
        }
    )*};
}

counters!(usize isize u32 i32 u64 i64);
