//! Iterators over ranges and arrays.

use std::iter::{Copied, Enumerate, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeInclusive};

use einkorn_frontend::{Intrinsic, ItemsOp};

use super::{Integer, Number, OpenRange, cast, mirrors};
use crate::{Capture, Value, function};

/// The receiver of a shim that takes `self` where its original takes `&mut self`.
pub struct Exclusive<T>(T);

pub trait Iterable: IntoIterator {}

/// An iterable that holds no closure. Passing over its items has no effects, so it does not matter
/// that std's adaptors sometimes make items that they then drop.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot skip, step through or zip `{Self}`",
    note = "do that to a range or an array, and call `.map(..)` afterwards"
)]
pub trait Plain: Iterable {}

macro_rules! plain {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Iterable for $ty where Self: IntoIterator {}
        impl<$($generics)*> Plain for $ty where Self: IntoIterator {}
    )*};
}

plain! {
    [T: Integer] Range<T>;
    [T: Integer] RangeInclusive<T>;
    [T: Integer] OpenRange<T>;
    [T, const N: usize] [T; N];
    [T, const N: usize] &[T; N];
    [T, const N: usize] &mut [T; N];
    [T] &[T];
    [T] &mut [T];
    [T] std::slice::Iter<'_, T>;
    [T] std::slice::IterMut<'_, T>;
    [T, const N: usize] std::array::IntoIter<T, N>;
}

macro_rules! adaptors {
    ($($adaptor:ident<$($inner:ident),*>)*) => {$(
        impl<$($inner: Iterable),*> Iterable for $adaptor<$($inner),*> where Self: IntoIterator {}
        impl<$($inner: Plain),*> Plain for $adaptor<$($inner),*> where Self: IntoIterator {}
    )*};
}

adaptors!(Copied<I> Enumerate<I> Rev<I> Skip<I> StepBy<I> Take<I> Zip<A, B>);

impl<I: Iterable, F> Iterable for Mapped<I, F> where Self: IntoIterator {}

/// std's `Map`, but always inlined, so that the closure stays in the kernel's loop.
pub struct Mapped<I, F>(I, F);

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

/// What `sum` and `product` can make from items of type `Item`.
#[function(builtin)]
pub trait Total<Item>: Value + mirrors::Add<Item, Output = Self> + mirrors::Mul<Item, Output = Self> {
    /// std starts a sum of floats from -0.
    fn empty_sum() -> Self;

    fn empty_product() -> Self;
}

macro_rules! totals {
    ($($item:ty),*) => {$(
        #[function(builtin)]
        impl<T: Number> Total<$item> for T {
            fn empty_sum() -> T {
                cast(-0.0f64)
            }

            fn empty_product() -> T {
                T::UNIT
            }
        }
    )*};
}

totals!(T, &T);

#[function(builtin)]
pub trait IteratorMethods: Iterator + Iterable<Item = <Self as Iterator>::Item> + Sized {
    #[intrinsic(Intrinsic::Items(ItemsOp::Reverse))]
    fn rev(self) -> Rev<Self>
    where
        Self: DoubleEndedIterator,
    {
        Iterator::rev(self)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Enumerate))]
    fn enumerate(self) -> Enumerate<Self> {
        Iterator::enumerate(self)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Map))]
    fn map<U, F: FnMut(<Self as Iterator>::Item) -> U>(self, change: F) -> Mapped<Self, F> {
        Mapped(self, change)
    }

    fn fold<B: Value, F: FnMut(B, <Self as Iterator>::Item) -> B>(self, initial: B, mut step: F) -> B {
        let mut state = initial;
        for item in self {
            state = step(state, item);
        }
        state
    }

    fn for_each<F: FnMut(<Self as Iterator>::Item)>(self, mut visit: F) {
        for item in self {
            visit(item);
        }
    }

    fn sum<T: Total<<Self as Iterator>::Item>>(self) -> T {
        self.fold(T::empty_sum(), |sum: T, item| sum + item)
    }

    fn product<T: Total<<Self as Iterator>::Item>>(self) -> T {
        self.fold(T::empty_product(), |product: T, item| product * item)
    }

    fn count(self) -> usize {
        self.fold(0usize, |count, _| count + 1)
    }

    #[receiver(Exclusive<Self>)]
    fn position<F: FnMut(<Self as Iterator>::Item) -> bool>(self, mut test: F) -> Option<usize> {
        let mut position: usize = 0;
        for item in self {
            if test(item) {
                return Some(position);
            }
            position += 1;
        }
        None
    }

    #[receiver(Exclusive<Self>)]
    fn any<F: FnMut(<Self as Iterator>::Item) -> bool>(self, test: F) -> bool {
        self.position(test).is_some()
    }

    #[receiver(Exclusive<Self>)]
    fn all<F: FnMut(<Self as Iterator>::Item) -> bool>(self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }
}

impl<I: Iterator + Iterable<Item = <I as Iterator>::Item>> IteratorMethods for I {}

#[function(builtin)]
pub trait ExtremeMethods<T: Integer>: IteratorMethods + Iterator<Item = T> {
    fn min(self) -> Option<T> {
        self.fold(None, |lowest: Option<T>, item: T| Some(lowest.unwrap_or(item).min(item)))
    }

    fn max(self) -> Option<T> {
        self.fold(None, |highest: Option<T>, item: T| Some(highest.unwrap_or(item).max(item)))
    }
}

impl<T: Integer, I: IteratorMethods + Iterator<Item = T>> ExtremeMethods<T> for I {}

#[function(builtin)]
pub trait PlainIteratorMethods: Iterator + Sized {
    fn step_by(self, step: usize) -> StepBy<Self>
    where
        Self: Plain,
    {
        assert!(step != 0);
        step_by_nonzero(self, step)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Skip))]
    fn skip(self, count: usize) -> Skip<Self>
    where
        Self: Plain,
    {
        Iterator::skip(self, count)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Take))]
    fn take(self, count: usize) -> Take<Self>
    where
        Self: Plain,
    {
        Iterator::take(self, count)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Zip))]
    fn zip<Other: Plain>(self, other: Other) -> Zip<Self, Other::IntoIter>
    where
        Self: Plain,
    {
        Iterator::zip(self, other)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Copied))]
    fn copied<'a, T: Value>(self) -> Copied<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        Iterator::copied(self)
    }
}

impl<I: Iterator> PlainIteratorMethods for I {}

#[function(builtin)]
#[intrinsic(Intrinsic::Items(ItemsOp::StepBy))]
fn step_by_nonzero<I: Iterator>(items: I, step: usize) -> StepBy<I> {
    items.step_by(step)
}

#[function(builtin)]
pub trait RangeMethods<T>: Sized {
    fn contains(&self, value: &T) -> bool;

    fn clone(&self) -> Self;
}

#[function(builtin)]
impl<T: Number + Capture> RangeMethods<T> for Range<T> {
    fn contains(&self, value: &T) -> bool {
        self.start <= *value && *value < self.end
    }

    fn clone(&self) -> Self {
        self.start..self.end
    }
}

#[function(builtin)]
impl<T: Number> RangeMethods<T> for RangeInclusive<T> {
    fn contains(&self, value: &T) -> bool {
        let (start, last) = inclusive_bounds(self);
        start <= *value && *value <= last
    }

    fn clone(&self) -> Self {
        let (start, last) = inclusive_bounds(self);
        start..=last
    }
}

#[function(builtin)]
#[intrinsic(Intrinsic::Read)]
pub(super) fn inclusive_bounds<T: Copy>(range: &RangeInclusive<T>) -> (T, T) {
    (*range.start(), *range.end())
}
