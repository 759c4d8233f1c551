//! The methods of iterators and ranges.

use std::cmp::Ordering;
use std::iter::{
    Chain, Copied, Enumerate, Filter, FilterMap, Flatten, MapWhile, Rev, Skip, SkipWhile, StepBy, Take, TakeWhile, Zip,
};
use std::ops::{Range, RangeInclusive};

use einkorn_frontend::{Intrinsic, ItemsOp};

use super::iterable::{Counted, Mapped};
use super::{Iterable, Number, cast, mirrors};
use crate::{Capture, Value, function};

/// The receiver of a shim that takes `self` where its original takes `&mut self`.
pub struct Exclusive<T>(T);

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
#[diagnostic::do_not_recommend]
impl<T: Total<Item>, Item> mirrors::Sum<Item> for T {
    fn sum<I: Iterator<Item = Item> + Iterable>(items: I) -> T {
        items.fold(T::empty_sum(), |sum: T, item| sum + item)
    }
}

#[function(builtin)]
#[diagnostic::do_not_recommend]
impl<T: Total<Item>, Item> mirrors::Product<Item> for T {
    fn product<I: Iterator<Item = Item> + Iterable>(items: I) -> T {
        items.fold(T::empty_product(), |product: T, item| product * item)
    }
}

#[function(builtin)]
pub trait AdaptorMethods: Iterator + Iterable + Sized {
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
    fn map<U, F: FnMut(Self::Item) -> U>(self, change: F) -> Mapped<Self, F> {
        Mapped(self, change)
    }

    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0);
        step_by_nonzero(self, step)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Skip))]
    fn skip(self, count: usize) -> Skip<Self> {
        Iterator::skip(self, count)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Take))]
    fn take(self, count: usize) -> Take<Self> {
        Iterator::take(self, count)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Zip))]
    fn zip<Other: Counted + IntoIterator>(self, other: Other) -> Zip<Self, Other::IntoIter> {
        Iterator::zip(self, other)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Copied))]
    fn copied<'a, T: Value>(self) -> Copied<Self>
    where
        Self: Iterator<Item = &'a T>,
    {
        Iterator::copied(self)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Filter))]
    fn filter<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> Filter<Self, F> {
        Iterator::filter(self, keep)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::FilterMap))]
    fn filter_map<U, F: FnMut(Self::Item) -> Option<U>>(self, change: F) -> FilterMap<Self, F> {
        Iterator::filter_map(self, change)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::MapWhile))]
    fn map_while<U, F: FnMut(Self::Item) -> Option<U>>(self, change: F) -> MapWhile<Self, F> {
        Iterator::map_while(self, change)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::TakeWhile))]
    fn take_while<F: FnMut(&Self::Item) -> bool>(self, goes_on: F) -> TakeWhile<Self, F> {
        Iterator::take_while(self, goes_on)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::SkipWhile))]
    fn skip_while<F: FnMut(&Self::Item) -> bool>(self, skips: F) -> SkipWhile<Self, F> {
        Iterator::skip_while(self, skips)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Chain))]
    fn chain<Other: Iterable + IntoIterator<Item = Self::Item>>(self, other: Other) -> Chain<Self, Other::IntoIter> {
        Iterator::chain(self, other)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Flatten))]
    fn flatten(self) -> Flatten<Self>
    where
        Self::Item: Iterable + IntoIterator,
    {
        Iterator::flatten(self)
    }

    fn flat_map<U: Iterable + IntoIterator, F: FnMut(Self::Item) -> U>(self, expand: F) -> Flatten<Mapped<Self, F>> {
        self.map(expand).flatten()
    }
}

impl<I: Iterator + Iterable> AdaptorMethods for I {}

#[function(builtin)]
pub trait ConsumerMethods: Iterator + Iterable + Sized {
    fn fold<B: Value, F: FnMut(B, Self::Item) -> B>(self, initial: B, mut step: F) -> B {
        let mut state = initial;
        for item in self {
            state = step(state, item);
        }
        state
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut visit: F) {
        for item in self {
            visit(item);
        }
    }

    fn sum<T: mirrors::Sum<Self::Item>>(self) -> T {
        <T as mirrors::Sum<Self::Item>>::sum(self)
    }

    fn product<T: mirrors::Product<Self::Item>>(self) -> T {
        <T as mirrors::Product<Self::Item>>::product(self)
    }

    fn count(self) -> usize {
        self.fold(0usize, |count, _| count + 1)
    }

    #[receiver(Exclusive<Self>)]
    fn position<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> Option<usize> {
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
    fn any<F: FnMut(Self::Item) -> bool>(self, test: F) -> bool {
        self.position(test).is_some()
    }

    #[receiver(Exclusive<Self>)]
    fn all<F: FnMut(Self::Item) -> bool>(self, mut test: F) -> bool {
        !self.any(|item| !test(item))
    }

    #[receiver(Exclusive<Self>)]
    fn find<F: FnMut(&Self::Item) -> bool>(self, mut test: F) -> Option<Self::Item>
    where
        Self::Item: Capture,
    {
        for item in self {
            if test(&item) {
                return Some(item);
            }
        }
        None
    }

    #[receiver(Exclusive<Self>)]
    fn find_map<U: Capture, F: FnMut(Self::Item) -> Option<U>>(self, change: F) -> Option<U> {
        self.filter_map(change).find(|_| true)
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Reduce(<Option<Self::Item>>::ty)))]
    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, mut join: F) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        self.next().map(|mut state| {
            for item in self {
                state = join(state, item);
            }
            state
        })
    }

    fn last(self) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        self.reduce(|_, item| item)
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        self.reduce(|lowest, item| if compare(&lowest, &item).is_gt() { item } else { lowest })
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(self, mut compare: F) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        self.reduce(|highest, item| if compare(&highest, &item).is_gt() { highest } else { item })
    }

    fn min_by_key<K: Key, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        let keyed = self.map(|item| (key(&item), item));
        Some(keyed.reduce(|lowest, item| if lowest.0 > item.0 { item } else { lowest })?.1)
    }

    fn max_by_key<K: Key, F: FnMut(&Self::Item) -> K>(self, mut key: F) -> Option<Self::Item>
    where
        Self::Item: Capture + Copy,
    {
        let keyed = self.map(|item| (key(&item), item));
        Some(keyed.reduce(|highest, item| if highest.0 > item.0 { highest } else { item })?.1)
    }

    fn min(self) -> Option<Self::Item>
    where
        Self::Item: Key,
    {
        self.reduce(|lowest, item| if lowest > item { item } else { lowest })
    }

    fn max(self) -> Option<Self::Item>
    where
        Self::Item: Key,
    {
        self.reduce(|highest, item| if highest > item { highest } else { item })
    }
}

impl<I: Iterator + Iterable> ConsumerMethods for I {}

/// What has a total order that kernels can see.
pub trait Key: Ord + mirrors::PartialOrd + Capture + Copy {}

impl<T: Ord + mirrors::PartialOrd + Capture + Copy> Key for T {}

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
pub fn inclusive_bounds<T: Copy>(range: &RangeInclusive<T>) -> (T, T) {
    (*range.start(), *range.end())
}
