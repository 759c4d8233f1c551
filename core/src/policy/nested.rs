//! The ranges of loops inside a team.

use std::array::from_fn;
use std::iter::{Rev, StepBy};
use std::ops;

use einkorn_ir::Level;

use super::stepped::{Axis, Steppable};
use super::{Domain, Index, MdRange, Point, Range};
use crate::library::{Progression, cast, wrapping_add};
use crate::{Value, function};

/// What a nested loop can run over: a [`TeamThreadRange()`], a [`ThreadVectorRange()`] or a
/// [`TeamVectorRange()`].
#[diagnostic::on_unimplemented(
    message = "a team cannot loop over `{Self}`",
    note = "say who shares out the items: `TeamThreadRange(0..n)`, `ThreadVectorRange(0..n)` or `TeamVectorRange(0..n)`"
)]
pub trait NestedPolicy: Copy + super::sealed::Sealed {
    /// What the loop's body is given: an integer, or an array of them.
    type Index: Point;
    #[doc(hidden)]
    const LEVEL: Level;

    #[doc(hidden)]
    fn domain(self) -> Option<Domain>;

    /// The index that a point of the domain stands for.
    #[doc(hidden)]
    fn index(self, point: Self::Index) -> Self::Index;
}

/// A `Range`, an `MdRange` or a `Stepped`. The lowering reads their fields.
pub trait Bounds: Value {
    type Index: Point;

    fn domain(self) -> Option<Domain>;

    #[inline(always)]
    fn index(self, point: Self::Index) -> Self::Index {
        point
    }
}

impl<I: Index> Bounds for Range<I> {
    type Index = I;

    #[inline(always)]
    fn domain(self) -> Option<Domain> {
        Domain::between([self.start], [self.end])
    }
}

impl<I: Index, const N: usize> Bounds for MdRange<I, N> {
    type Index = [I; N];

    #[inline(always)]
    fn domain(self) -> Option<Domain> {
        Domain::between(self.start, self.end)
    }
}

/// The loop runs over `numbers`, each of which stands for `base + number * step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::macros::Value)]
pub struct Stepped<B, P> {
    numbers: B,
    base: P,
    step: P,
}

impl<B: Bounds<Index = P>, P: Point + Steppable> Bounds for Stepped<B, P> {
    type Index = P;

    #[inline(always)]
    fn domain(self) -> Option<Domain> {
        self.numbers.domain()
    }

    #[inline(always)]
    fn index(self, number: P) -> P {
        number.scaled(self.base, self.step)
    }
}

#[function(builtin)]
fn end_of<I: Index>(axis: Axis<I>) -> I {
    let count = cast::<I, usize>(axis.count);
    assert!(axis.count == 0 || count != I::NOUGHT, "a nested loop cannot run over every value of its index's type");
    wrapping_add(axis.start, count)
}

#[function(builtin)]
fn stepped_box<I: Index, const N: usize>(axes: [Axis<I>; N]) -> Stepped<MdRange<I, N>, [I; N]> {
    let numbers = MdRange::between(axes.map(|axis| axis.start), axes.map(|axis| end_of(axis)));
    Stepped { numbers, base: axes.map(|axis| axis.base), step: axes.map(|axis| axis.step) }
}

#[function]
#[diagnostic::on_unimplemented(
    message = "a nested loop takes a range such as `0..n`, or an array of them, not `{Self}`"
)]
pub trait IntoBounds {
    type Bounds: Bounds;

    fn into_bounds(self) -> Self::Bounds;
}

macro_rules! into_bounds {
    ($([$($generics:tt)*] $from:ty => $to:ty, |$range:ident| $convert:expr;)*) => {$(
        #[function]
        impl<I: Index, $($generics)*> IntoBounds for $from {
            type Bounds = $to;

            fn into_bounds(self) -> $to {
                let $range = self;
                $convert
            }
        }
    )*};
}

into_bounds! {
    [] ops::Range<I> => Range<I>, |range| Range::new(range.start, range.end);
    [] Range<I> => Range<I>, |range| range;
    [const N: usize] [ops::Range<I>; N] => MdRange<I, N>, |ranges| MdRange::new(ranges);
    [const N: usize] MdRange<I, N> => MdRange<I, N>, |ranges| ranges;
}

macro_rules! into_stepped {
    ($([$($generics:tt)*] $range:ty;)*) => {$(
        #[function]
        impl<I: Index, $($generics)*> IntoBounds for $range
        where
            $range: Progression<Item = I>,
        {
            type Bounds = Stepped<Range<I>, I>;

            fn into_bounds(self) -> Self::Bounds {
                let axis = Axis::of(&self);
                Stepped { numbers: Range::new(axis.start, end_of(axis)), base: axis.base, step: axis.step }
            }
        }

        #[function]
        impl<I: Index, const N: usize, $($generics)*> IntoBounds for [$range; N]
        where
            $range: Progression<Item = I>,
        {
            type Bounds = Stepped<MdRange<I, N>, [I; N]>;

            fn into_bounds(self) -> Self::Bounds {
                stepped_box(from_fn(|k| Axis::of(&self[k])))
            }
        }
    )*};
}

into_stepped! {
    [] ops::RangeInclusive<I>;
    [P: Iterator<Item = I>] StepBy<P>;
    [P: Iterator<Item = I>] Rev<P>;
}

macro_rules! nested_policies {
    ($($(#[$documentation:meta])* $name:ident $level:ident;)*) => {$(
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, crate::macros::Value)]
        pub struct $name<B> {
            bounds: B,
        }

        $(#[$documentation])*
        ///
        /// This function takes a range, or an array of ranges, by value.
        #[allow(non_snake_case)]
        pub fn $name<R: IntoBounds>(range: R) -> $name<R::Bounds> {
            $name { bounds: range.into_bounds() }
        }

        // The shim of the function above.
        #[function(builtin)]
        impl<B: Bounds> $name<B> {
            #[stands_for($name)]
            pub fn call<R: IntoBounds<Bounds = B>>(range: R) -> Self {
                Self { bounds: range.into_bounds() }
            }
        }

        impl<B> super::sealed::Sealed for $name<B> {}

        impl<B: Bounds> NestedPolicy for $name<B> {
            type Index = B::Index;
            const LEVEL: Level = Level::$level;

            #[inline(always)]
            fn domain(self) -> Option<Domain> {
                self.bounds.domain()
            }

            #[inline(always)]
            fn index(self, point: B::Index) -> B::Index {
                self.bounds.index(point)
            }
        }
    )*};
}

nested_policies! {
    /// A loop that the threads of a team share out. The `k`th item belongs to thread `k % team_size`.
    TeamThreadRange Thread;
    /// A loop that the lanes of one thread share out.
    ThreadVectorRange Vector;
    /// A loop that all lanes of all threads of a team share out.
    TeamVectorRange TeamVector;
}
