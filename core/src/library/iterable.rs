//! What a kernel can loop over.

use std::iter::{
    Chain, Copied, Enumerate, Filter, FilterMap, Flatten, MapWhile, Rev, Skip, SkipWhile, StepBy, Take, TakeWhile, Zip,
};
use std::ops::{Range, RangeInclusive};
use std::{array, option, slice};

use super::{Integer, OpenRange};

/// An iterator that the lowering knows, or what can be turned into one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range or an array; for a view, write `for i in 0..view.len()`"
)]
pub trait Iterable {}

/// An iterable whose items the lowering can make one at a time, by their positions.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` as the argument of `zip`",
    note = "swap the two sides: the argument must be a range, an array or a slice, or a `map` of one"
)]
pub trait Counted: Iterable {}

/// A counted iterable that holds no closure, so that passing over its items has no effects.
pub trait Plain: Counted {}

macro_rules! implement {
    ($families:tt $([$($generics:tt)*] $ty:ty;)*) => { $(implement!(@one $families [$($generics)*] $ty);)* };
    (@one [$($family:ident)*] $generics:tt $ty:ty) => { $(implement!(@family $family $generics $ty);)* };
    (@family $family:ident [$($generics:tt)*] $ty:ty) => { impl<$($generics)*> $family for $ty {} };
}

implement! {
    [Iterable Counted Plain]
    [T: Integer] Range<T>;
    [T: Integer] RangeInclusive<T>;
    [T: Integer] OpenRange<T>;
    [T, const N: usize] [T; N];
    [T, const N: usize] &[T; N];
    [T, const N: usize] &mut [T; N];
    [T] &[T];
    [T] &mut [T];
    [T] slice::Iter<'_, T>;
    [T] slice::IterMut<'_, T>;
    [T] slice::Windows<'_, T>;
    [T] slice::Chunks<'_, T>;
    [T, const N: usize] array::IntoIter<T, N>;
}

implement! {
    [Iterable]
    [T] Option<T>;
    [T] option::IntoIter<T>;
    [I] OnHost<I>;
    [I: Iterable] Copied<I>;
    [I: Iterable] Enumerate<I>;
    [I: Iterable] Rev<I>;
    [I: Iterable] Skip<I>;
    [I: Iterable] StepBy<I>;
    [I: Iterable] Take<I>;
    [I: Iterable + Iterator<Item: IntoIterator>] Flatten<I>;
    [A: Iterable, B] Zip<A, B>;
    [A: Iterable, B] Chain<A, B>;
    [I: Iterable, F] Mapped<I, F>;
    [I: Iterable, F] Filter<I, F>;
    [I: Iterable, F] FilterMap<I, F>;
    [I: Iterable, F] MapWhile<I, F>;
    [I: Iterable, F] SkipWhile<I, F>;
    [I: Iterable, F] TakeWhile<I, F>;
}

implement! {
    [Counted]
    [I: Counted] Copied<I>;
    [I: Counted] Enumerate<I>;
    [I: Counted] Rev<I>;
    [I: Counted] Take<I>;
    [I: Counted, F] Mapped<I, F>;
    [I: Plain] Skip<I>;
    [I: Plain] StepBy<I>;
    [A: Plain, B: Counted] Zip<A, B>;
}

implement! {
    [Plain]
    [I: Plain] Copied<I>;
    [I: Plain] Enumerate<I>;
    [I: Plain] Rev<I>;
    [I: Plain] Take<I>;
    [I: Plain] Skip<I>;
    [I: Plain] StepBy<I>;
    [A: Plain, B: Plain] Zip<A, B>;
}

/// std's `Map`, but always inlined, so that the closure stays in the kernel's loop.
pub struct Mapped<I, F>(pub(super) I, pub(super) F);

impl<I: Iterator, U, F: FnMut(I::Item) -> U> Iterator for Mapped<I, F> {
    type Item = U;

    #[inline(always)]
    fn next(&mut self) -> Option<U> {
        Some((self.1)(self.0.next()?))
    }
}

impl<I: DoubleEndedIterator, U, F: FnMut(I::Item) -> U> DoubleEndedIterator for Mapped<I, F> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<U> {
        Some((self.1)(self.0.next_back()?))
    }
}

/// Any iterator, which host code has given to a marked `sum` or `product`. No kernel can make one.
pub struct OnHost<I>(pub I);

impl<I: Iterator> Iterator for OnHost<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }
}
