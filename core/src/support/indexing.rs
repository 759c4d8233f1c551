//! Indexing, in one form for arrays and views, since a macro cannot tell the two apart.
//!
//! `__at` gives a *cursor*, which `__field` and `__at` move inwards, and which [`Reached`] or [`store`] then uses. A
//! cursor into an array is a plain reference. The uses are not methods of the cursor, since rustc cannot look for a
//! method on a reference to a type that it has yet to infer.

use std::marker::PhantomData;
use std::ops::{Bound, Index, IndexMut, Range, RangeBounds};

use einkorn_frontend::{Describe, Fact};

use super::Witness;
use crate::Value;
use crate::fault::{self, Site};
use crate::library::indexing::{ByIndex, ByIndexMut};
use crate::library::mirrors;
use crate::view::{Borrowed, Cursor, CursorMut, Loaded, OfElement, OfValue, Subview, SubviewMut, WriteBack};

/// The last argument of `__at`, which ties the witness to what the index calls.
#[inline(always)]
pub fn via<Indexer>(_: Witness<((), Indexer)>) -> PhantomData<Indexer> {
    PhantomData
}

pub trait Indexed<I>: mirrors::Index<I> {
    #[inline(always)]
    fn __at(&self, site: Site, index: I, _: PhantomData<ByIndex<Self, I>>) -> &Self::Output {
        Self::__index(site, Some((((), self), index))).value()
    }
}

impl<T: mirrors::Index<I> + ?Sized, I> Indexed<I> for T {}

pub trait IndexedMutably<I>: mirrors::IndexMut<I> {
    #[inline(always)]
    fn __at_mut(&mut self, site: Site, index: I, _: PhantomData<ByIndexMut<Self, I>>) -> &mut Self::Output {
        Self::__index_mut(site, Some((((), self), index))).value()
    }
}

impl<T: mirrors::IndexMut<I> + ?Sized, I> IndexedMutably<I> for T {}

/// The step from a reference to a field. If the field is behind a second reference, the result may outlive the first.
pub trait FieldOfReference: Sized {
    #[inline(always)]
    fn __field<R>(self, field: impl FnOnce(Self) -> R) -> R {
        field(self)
    }

    #[inline(always)]
    fn __field_mut<R>(self, field: impl FnOnce(Self) -> R) -> R {
        field(self)
    }
}

impl<T: ?Sized> FieldOfReference for &T {}
impl<T: ?Sized> FieldOfReference for &mut T {}

pub trait Readable {
    type Guard;

    fn guard(self) -> Self::Guard;
}

impl<T: ?Sized> Readable for &T {
    type Guard = Self;

    #[inline(always)]
    fn guard(self) -> Self {
        self
    }
}

impl<'a, T: Value, E: Value> Readable for Cursor<'a, T, E> {
    type Guard = Loaded<'a, T>;

    #[inline(always)]
    fn guard(self) -> Self::Guard {
        self.read(OfValue::<E>(PhantomData))
    }
}

/// A member of a list of views.
impl<T, const N: usize> Readable for Subview<'_, T, N> {
    type Guard = Self;

    #[inline(always)]
    fn guard(self) -> Self {
        self
    }
}

impl<'a, T, const N: usize> Reached<SubviewMut<'a, T, N>> {
    #[inline(always)]
    pub fn __borrow(self, _: WriteBack) -> SubviewMut<'a, T, N> {
        self.0
    }
}

pub trait Mutable {
    type Target: ?Sized;
    type Guard;

    fn guard(self, write_back: WriteBack) -> Self::Guard;

    fn set(self, value: Self::Target)
    where
        Self::Target: Value;
}

impl<T: ?Sized> Mutable for &mut T {
    type Target = T;
    type Guard = Self;

    #[inline(always)]
    fn guard(self, _: WriteBack) -> Self {
        self
    }

    #[inline(always)]
    fn set(self, value: T)
    where
        T: Value,
    {
        *self = value;
    }
}

impl<'a, T: Value, E: Value> Mutable for CursorMut<'a, T, E> {
    type Target = T;
    type Guard = Borrowed<'a, T, OfValue<E>>;

    #[inline(always)]
    fn guard(self, write_back: WriteBack) -> Self::Guard {
        self.borrow(OfValue(PhantomData), write_back)
    }

    #[inline(always)]
    fn set(self, value: T) {
        self.store(value);
    }
}

/// A cursor at the end of its place.
pub struct Reached<C>(pub C);

impl<C: Readable> Reached<C> {
    #[inline]
    pub fn __read(self) -> C::Guard {
        self.0.guard()
    }
}

impl<C: Mutable> Reached<C> {
    #[inline]
    pub fn __borrow(self, write_back: WriteBack) -> C::Guard {
        self.0.guard(write_back)
    }
}

/// Generic code may know that `Pair<T>` is an element, and not that `T` is a `Value`. For a part of that type, rustc
/// passes over the inherent method and finds this one.
pub trait ReadUnbounded<'a, T> {
    fn __read(self) -> Loaded<'a, T>;
}

impl<'a, T, E: Value> ReadUnbounded<'a, T> for Reached<Cursor<'a, T, E>> {
    #[inline]
    fn __read(self) -> Loaded<'a, T> {
        let numbers = self.0.numbers();
        self.0.read(numbers)
    }
}

/// As [`ReadUnbounded`], for a part that may be written.
pub trait BorrowUnbounded<'a, T, E: Value> {
    fn __borrow(self, write_back: WriteBack) -> Borrowed<'a, T, OfElement<E>>;
}

impl<'a, T, E: Value> BorrowUnbounded<'a, T, E> for Reached<CursorMut<'a, T, E>> {
    #[inline]
    fn __borrow(self, write_back: WriteBack) -> Borrowed<'a, T, OfElement<E>> {
        let numbers = self.0.numbers();
        self.0.borrow(numbers, write_back)
    }
}

#[inline]
pub fn store<T: Value>(cursor: impl Mutable<Target = T>, value: T) {
    cursor.set(value);
}

/// The same arguments as an index, for where rustc must choose between reading and writing. `#[function]` implements
/// std's `Index` or `IndexMut` for this beside each mirror.
pub struct At<I, Indexer>(pub Site, pub I, pub PhantomData<Indexer>);

impl<T: mirrors::IndexMut<I> + ?Sized, I> Witness<((), ByIndex<T, I>)> {
    pub fn mutable_indexer(self) -> Fact {
        Witness::<((), ByIndexMut<T, I>)>::NEW.callee()
    }
}

/// A type without an `IndexMut` is borrowed mutably only through a reference that its element holds.
pub trait OnlyIndex {
    fn mutable_indexer(self) -> Fact;
}

impl<Indexer: Describe> OnlyIndex for Witness<((), Indexer)> {
    fn mutable_indexer(self) -> Fact {
        self.callee()
    }
}

/// A range as an index.
#[derive(Clone, Copy)]
pub struct SliceAt {
    site: Site,
    start: usize,
    end: Bound<usize>,
}

impl SliceAt {
    #[inline(always)]
    pub fn new(site: Site, range: impl RangeBounds<usize>) -> Self {
        let start = if let Bound::Included(&start) = range.start_bound() { start } else { 0 };
        Self { site, start, end: range.end_bound().cloned() }
    }

    #[inline(always)]
    fn within(self, len: usize) -> Range<usize> {
        #[cold]
        #[inline(never)]
        fn fail(site: Site, start: usize, end: usize, len: usize) -> ! {
            fault::raise(site.location, &fault::slice_range(start as u64, end as u64, len as u64))
        }
        let end = match self.end {
            Bound::Included(last) if last >= len => fail(self.site, self.start, last, len),
            Bound::Included(last) => last + 1,
            Bound::Excluded(end) => end,
            Bound::Unbounded => len,
        };
        if self.start > end || end > len {
            fail(self.site, self.start, end, len);
        }
        self.start..end
    }
}

impl<T> Index<SliceAt> for [T] {
    type Output = [T];

    #[inline(always)]
    fn index(&self, range: SliceAt) -> &[T] {
        &self[range.within(self.len())]
    }
}

impl<T> IndexMut<SliceAt> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, range: SliceAt) -> &mut [T] {
        let range = range.within(self.len());
        &mut self[range]
    }
}
