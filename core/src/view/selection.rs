//! What a slice takes of each dimension, and the rank that is left.

use std::array::from_fn;
use std::iter::{Rev, StepBy};
use std::{fmt, ops};

use einkorn_frontend::Intrinsic;

use crate::function;
use crate::library::{OpenRange, Progression, inclusive_bounds, terms};

/// Every `step`th index of a range, in a [`Selection`]: `Strided(range, step)`.
///
/// ```
/// use einkorn::prelude::*;
///
/// let x = View::from_fn(&einkorn::cpu(), "x", [8], |[i]| i)?;
/// assert_eq!(x.slice(Strided(1.., 3))?.to_vec()?, [1, 4, 7]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::macros::Capture)]
pub struct Strided<R>(pub R, pub usize);

/// The part of a view of rank `N` that [`slice`](crate::ViewRef::slice) takes.
///
/// A selection is a tuple with one entry for each dimension. A range of any kind keeps the dimension, and an index
/// drops it. A range can be [`Strided`], or have `step_by` and `rev`. Rank 1 needs no tuple, and an array of ranges with both
/// ends suits any rank.
///
/// ```
/// use einkorn::prelude::*;
///
/// let u = View::<f32, 3>::zeros(&einkorn::cpu(), "u", [4, 5, 6])?;
/// assert_eq!(u.slice((1..=2, 0, Strided(.., 2)))?.shape(), [2, 3]);
/// assert_eq!(u.slice([0..1, 0..2, 0..3])?.shape(), [1, 2, 3]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[function]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not select a part of a view of rank {N}",
    note = "write a tuple with one entry a dimension: a range of `usize`, `Strided(range, step)`, or a `usize`"
)]
pub trait Selection<const N: usize> {
    /// The `Rank` of the result.
    #[doc(hidden)]
    type Kept;

    #[doc(hidden)]
    fn cuts(self) -> [Cut; N];
}

/// What is taken of one dimension, before it is checked. An index is a closed range that is not kept.
///
/// Its fields are no enums, so that the lowering sees the constants among them.
#[derive(Clone, Copy, crate::macros::Value)]
pub struct Cut {
    start: usize,
    end: usize,
    step: usize,
    has_end: bool,
    is_closed: bool,
    /// It is closed, and runs from its end to its start.
    is_backward: bool,
    is_kept: bool,
}

/// Indices that are inside their dimension.
#[derive(Clone, Copy, crate::macros::Value)]
pub(super) struct Taken {
    pub(super) start: usize,
    pub(super) count: usize,
    /// It wraps, to go backwards.
    pub(super) step: usize,
    pub(super) is_kept: bool,
}

#[function]
impl Cut {
    pub(super) fn between(start: usize, end: usize) -> Self {
        Self { start, end, step: 1, has_end: true, is_closed: false, is_backward: false, is_kept: true }
    }

    fn through(start: usize, last: usize) -> Self {
        Self { is_closed: true, ..Self::between(start, last) }
    }

    fn onwards(start: usize) -> Self {
        Self { has_end: false, ..Self::between(start, 0) }
    }

    /// A range of more than `usize::MAX` items gets the wrong last one, but that is out of bounds too.
    fn of_terms(terms: (usize, usize, usize)) -> Self {
        let (first, step, count) = terms;
        let (first, step) = (if count == 0 { 0 } else { first }, if count < 2 { 1 } else { step });
        let last = first.wrapping_add(count.saturating_sub(1).wrapping_mul(step));
        let (is_backward, ends) = (last < first, Self::between(first.min(last), first.max(last)));
        Self { step: if is_backward { step.wrapping_neg() } else { step }, is_closed: count != 0, is_backward, ..ends }
    }

    /// The index after its last, in a dimension of `extent`.
    fn past(self, extent: usize) -> usize {
        if self.has_end { self.end.wrapping_add(self.is_closed as usize) } else { extent }
    }

    fn is_inside(self, extent: usize) -> bool {
        (self.start <= extent) & if self.is_closed { self.end < extent } else { self.end <= extent }
    }

    pub(super) fn is_legal(self, extent: usize) -> bool {
        if self.is_kept {
            self.is_inside(extent) & (self.start <= self.past(extent)) & (self.step != 0)
        } else {
            self.start < extent
        }
    }

    /// The indices that a legal cut takes.
    pub(super) fn taken(self, extent: usize) -> Taken {
        let span = self.past(extent).wrapping_sub(self.start);
        let count = if self.step == 1 { span } else { span.div_ceil(self.step) };
        let (start, step) =
            if self.is_backward { (self.end, self.step.wrapping_neg()) } else { (self.start, self.step) };
        Taken { start, count, step, is_kept: self.is_kept }
    }
}

impl Cut {
    pub(super) const NOTHING: Self =
        Self { start: 0, end: 0, step: 0, has_end: false, is_closed: false, is_backward: false, is_kept: false };
}

/// A cut that is not legal.
#[derive(Clone, Copy, crate::macros::Value)]
pub(super) struct BadCut {
    pub(super) cut: Cut,
    pub(super) extent: usize,
}

impl fmt::Display for BadCut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cut: cut @ Cut { start, end, .. }, extent } = *self;
        let range = match (cut.has_end, cut.is_closed) {
            (false, _) => format!("{start}.."),
            (true, false) => format!("{start}..{end}"),
            (true, true) => format!("{start}..={end}"),
        };
        match () {
            () if !cut.is_kept => write!(formatter, "index {start} is out of bounds"),
            () if !cut.is_inside(extent) => write!(formatter, "the range {range} is out of bounds"),
            () if cut.past(extent) < start => write!(formatter, "the range {range} ends before it starts"),
            () => write!(formatter, "the step is zero"),
        }
    }
}

/// A rank as a type, since stable Rust cannot add const parameters.
pub struct Rank<const N: usize>;

pub trait Count {
    type Next: Count;
}

macro_rules! count {
    ($($rank:literal $next:literal),*) => {$(
        impl Count for Rank<$rank> {
            type Next = Rank<$next>;
        }
    )*};
}

// No selection has a seventh entry to count.
count!(0 1, 1 2, 2 3, 3 4, 4 5, 5 6, 6 6);

/// One dimension's part of a selection.
#[function]
#[diagnostic::on_unimplemented(
    message = "a dimension cannot be sliced by `{Self}`",
    note = "write a range of `usize`, `Strided(range, step)`, or a `usize`"
)]
pub trait Entry {
    /// The rank of a selection with this entry, if the other entries leave the rank `R`.
    type With<R: Count>: Count;

    fn cut(self) -> Cut;
}

#[function]
impl Entry for usize {
    type With<R: Count> = R;

    fn cut(self) -> Cut {
        Cut { is_kept: false, ..Cut::through(self, self) }
    }
}

macro_rules! ranges {
    ($($range:ty => |$name:pat_param| $cut:expr;)*) => {$(
        #[function]
        impl Entry for $range {
            type With<R: Count> = R::Next;

            fn cut(self) -> Cut {
                let $name = self;
                $cut
            }
        }

        #[function]
        impl Entry for Strided<$range> {
            type With<R: Count> = R::Next;

            fn cut(self) -> Cut {
                Cut { step: self.1, ..self.0.cut() }
            }
        }
    )*};
}

ranges! {
    ops::Range<usize> => |range| Cut::between(range.start, range.end);
    ops::RangeInclusive<usize> => |range| Cut::through(inclusive_bounds(&range).0, inclusive_bounds(&range).1);
    ops::RangeFrom<usize> => |range| Cut::onwards(range.start);
    OpenRange<usize> => |range| Cut::onwards(range.terms().0);
    ops::RangeTo<usize> => |range| Cut::between(0, range.end);
    ops::RangeToInclusive<usize> => |range| Cut::through(0, last_of(range).0);
    ops::RangeFull => |_| Cut::onwards(0);
}

#[function(builtin)]
#[intrinsic(Intrinsic::Read)]
fn last_of(range: ops::RangeToInclusive<usize>) -> (usize,) {
    (range.end,)
}

macro_rules! progressions {
    ($($range:ty),*) => {$(
        #[function]
        impl<P: Iterator<Item = usize>> Entry for $range
        where
            $range: Progression<Item = usize>,
        {
            type With<R: Count> = R::Next;

            fn cut(self) -> Cut {
                Cut::of_terms(terms(&self))
            }
        }

        #[function]
        impl<P: Iterator<Item = usize>, const N: usize> Selection<N> for [$range; N]
        where
            $range: Progression<Item = usize>,
        {
            type Kept = Rank<N>;

            fn cuts(self) -> [Cut; N] {
                from_fn(|dimension| Cut::of_terms(terms(&self[dimension])))
            }
        }
    )*};
}

progressions!(StepBy<P>, Rev<P>);

#[function]
impl<A: Entry> Selection<1> for A {
    type Kept = A::With<Rank<0>>;

    fn cuts(self) -> [Cut; 1] {
        [self.cut()]
    }
}

macro_rules! arrays {
    ($($range:ty),*) => {$(
        #[function]
        impl<const N: usize> Selection<N> for [$range; N] {
            type Kept = Rank<N>;

            fn cuts(self) -> [Cut; N] {
                from_fn(|dimension| self[dimension].clone().cut())
            }
        }
    )*};
}

arrays!(ops::Range<usize>, ops::RangeInclusive<usize>);

macro_rules! kept {
    () => { Rank<0> };
    ($first:ident $($rest:ident)*) => { $first::With<kept!($($rest)*)> };
}

macro_rules! tuples {
    ($($rank:literal: ($($field:tt $entry:ident)*);)*) => {$(
        #[function]
        impl<$($entry: Entry),*> Selection<$rank> for ($($entry,)*) {
            type Kept = kept!($($entry)*);

            fn cuts(self) -> [Cut; $rank] {
                [$(self.$field.cut()),*]
            }
        }
    )*};
}

tuples! {
    0: ();
    1: (0 A);
    2: (0 A 1 B);
    3: (0 A 1 B 2 C);
    4: (0 A 1 B 2 C 3 D);
    5: (0 A 1 B 2 C 3 D 4 E);
    6: (0 A 1 B 2 C 3 D 4 E 5 F);
}
