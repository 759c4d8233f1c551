//! Cursors, which point at an element of a view or at a part of one, and have read nothing.
//!
//! No reference into a view that the kernel may write is ever made, so what a kernel reads or borrows there is copied.
//! A cursor follows the fields and indices of a place first, so that `p[i].x` copies one number and not the element.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::ops::{Deref, DerefMut};

use super::encoded;
use super::relaxed_copy::{self, Numbers, OfElement, OfValue, Shared};
use crate::Value;
use crate::fault::{self, Site};
use crate::library::indexing::InView;

const LARGEST_ALWAYS_COPIED: usize = 16;

/// Points at a `T`, which is an element of type `E` or a part of one. So a `T` is data, whatever its bounds.
pub struct Cursor<'a, T, E = T> {
    place: Place<'a, T>,
    element: PhantomData<E>,
}

pub struct CursorMut<'a, T, E = T>(Cursor<'a, T, E>, PhantomData<&'a mut T>);

struct Place<'a, T> {
    shared: Shared,
    /// Whether it must be copied a number at a time, since others may write it, its parts lie apart or it is encoded.
    by_numbers: bool,
    borrow: PhantomData<&'a T>,
}

impl<T> Place<'_, T> {
    /// The whole value, unless it goes `by_numbers`.
    #[inline(always)]
    fn data(&self) -> *mut T {
        self.shared.element.wrapping_add(self.shared.offset).cast()
    }

    /// A small value is copied from any view. That spares the optimiser a branch at each use, which adds up in a long
    /// kernel.
    #[inline(always)]
    fn is_copied(&self) -> bool {
        if const { size_of::<T>() <= LARGEST_ALWAYS_COPIED } { true } else { self.by_numbers }
    }

    /// The result is initialised if the place `is_copied`.
    #[inline(always)]
    fn copy(&self, numbers: impl Numbers<T>) -> MaybeUninit<T> {
        if !self.is_copied() {
            return MaybeUninit::uninit();
        }
        // SAFETY: invariants 1, 3 and 5.
        MaybeUninit::new(unsafe {
            if self.by_numbers { relaxed_copy::load(self.shared, numbers) } else { self.data().read() }
        })
    }

    /// Where other threads may be writing, numbers that are as they were `before` are left alone.
    ///
    /// # Safety
    ///
    /// The view is borrowed mutably.
    #[inline]
    unsafe fn store(&self, numbers: impl Numbers<T>, value: T, before: Option<&T>) {
        // SAFETY: the caller's promise, and invariants 1, 3 and 5.
        unsafe {
            if self.by_numbers {
                relaxed_copy::store(self.shared, numbers, value, before)
            } else {
                self.data().write(value)
            }
        }
    }
}

impl<T: Value> Cursor<'_, T> {
    /// # Safety
    ///
    /// `data` is an element of a view that is borrowed for as long as the cursor lives, `pitch` is the view's, and
    /// `is_atomic` is true if the view's access is.
    #[inline(always)]
    pub(super) unsafe fn new(data: *mut T, pitch: Option<NonZero<usize>>, is_atomic: bool) -> Self {
        let (shared, by_numbers) =
            (Shared::element(data, pitch), is_atomic || pitch.is_some() || !T::ENCODING.is_plain);
        Self { place: Place { shared, by_numbers, borrow: PhantomData }, element: PhantomData }
    }
}

impl<'a, T, E: Value> Cursor<'a, T, E> {
    #[inline(always)]
    pub fn __field<F>(self, field: impl FnOnce(&T) -> &F) -> Cursor<'a, F, E> {
        self.part(self.offset_of(|whole| field(whole)))
    }

    /// The offset of a field of `T`. A macro cannot name `T`, so it borrows the field from a sample. The optimiser leaves
    /// only the constant.
    #[inline]
    fn offset_of<F>(&self, field: impl FnOnce(&mut T) -> *const F) -> usize {
        // SAFETY: the cursor is at a `T` in an `E`.
        let mut sample = unsafe { encoded::sample::<E, T>(self.place.shared.offset) };
        // SAFETY: a sample is a valid value.
        let offset = field(unsafe { sample.assume_init_mut() }).addr().wrapping_sub(sample.as_ptr().addr());
        assert!(
            offset <= size_of::<T>() && size_of::<F>() <= size_of::<T>() - offset,
            "a field lies inside its struct"
        );
        offset
    }

    #[inline(always)]
    fn part<F>(&self, offset: usize) -> Cursor<'a, F, E> {
        let Place { shared, by_numbers, .. } = self.place;
        let shared = Shared { offset: shared.offset.wrapping_add(offset), ..shared };
        Cursor { place: Place { shared, by_numbers, borrow: PhantomData }, element: PhantomData }
    }

    /// For a part that is not known to be a `Value`.
    #[inline(always)]
    pub(crate) fn numbers(&self) -> OfElement<E> {
        OfElement { offset: self.place.shared.offset, element: PhantomData }
    }

    #[inline]
    pub(crate) fn read(self, numbers: impl Numbers<T>) -> Loaded<'a, T> {
        Loaded { copy: self.place.copy(numbers), place: self.place }
    }
}

impl<'a, T, E: Value, const N: usize> Cursor<'a, [T; N], E> {
    #[inline(always)]
    pub fn __at(self, site: Site, index: usize, _: PhantomData<InView>) -> Cursor<'a, T, E> {
        self.part(fault::checked_index(site, index, N) * size_of::<T>())
    }
}

impl<'a, T, E: Value> CursorMut<'a, T, E> {
    /// # Safety
    ///
    /// The cursor's view is borrowed mutably for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(cursor: Cursor<'a, T, E>) -> Self {
        Self(cursor, PhantomData)
    }

    #[inline(always)]
    pub fn __field_mut<F>(self, field: impl FnOnce(&mut T) -> &mut F) -> CursorMut<'a, F, E> {
        CursorMut(self.0.part(self.0.offset_of(|whole| field(whole))), PhantomData)
    }

    #[inline(always)]
    pub(crate) fn numbers(&self) -> OfElement<E> {
        self.0.numbers()
    }

    #[inline]
    pub(crate) fn borrow<N: Numbers<T>>(self, numbers: N, write_back: WriteBack) -> Borrowed<'a, T, N> {
        let place = self.0.place;
        let copy = place.copy(numbers);
        // SAFETY: a part of an element is `Copy`.
        let before = unsafe { std::ptr::read(&copy) };
        Borrowed { place, numbers, copy, before, write_back, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn store(self, value: T)
    where
        T: Value,
    {
        // SAFETY: the cursor borrows the view mutably.
        unsafe { self.0.place.store(OfValue::<E>(PhantomData), value, None) };
    }
}

impl<'a, T, E: Value, const N: usize> CursorMut<'a, [T; N], E> {
    #[inline(always)]
    pub fn __at_mut(self, site: Site, index: usize, via: PhantomData<InView>) -> CursorMut<'a, T, E> {
        CursorMut(self.0.__at(site, index, via), PhantomData)
    }
}

pub type Loaded<'a, T> = WriteAmpersandMutBeforeTheElement<'a, T>;

/// rustc prints this name when a method needs `&mut` of an element that is only read.
pub struct WriteAmpersandMutBeforeTheElement<'a, T> {
    place: Place<'a, T>,
    /// Initialised if the place `is_copied`.
    copy: MaybeUninit<T>,
}

impl<T> Deref for Loaded<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the invariant of `copy`, or else invariants 1, 3 and 5.
        unsafe { if self.place.is_copied() { self.copy.assume_init_ref() } else { &*self.place.data() } }
    }
}

pub struct Borrowed<'a, T, N: Numbers<T>> {
    place: Place<'a, T>,
    numbers: N,
    /// What stands in for the place, and its old value. Both are initialised if the place `is_copied`.
    copy: MaybeUninit<T>,
    before: MaybeUninit<T>,
    write_back: WriteBack,
    borrow: PhantomData<&'a mut T>,
}

impl<T, N: Numbers<T>> Deref for Borrowed<'_, T, N> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the invariant of `copy`, or else invariants 1, 3 and 5.
        unsafe { if self.place.is_copied() { self.copy.assume_init_ref() } else { &*self.place.data() } }
    }
}

impl<T, N: Numbers<T>> DerefMut for Borrowed<'_, T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the invariant of `copy`, or else invariants 1, 3 and 5.
        unsafe { if self.place.is_copied() { self.copy.assume_init_mut() } else { &mut *self.place.data() } }
    }
}

impl<T, N: Numbers<T>> Drop for Borrowed<'_, T, N> {
    #[inline]
    fn drop(&mut self) {
        if self.place.is_copied() {
            // SAFETY: the invariant of `copy` and `before`, and this came from a cursor that borrowed the view mutably.
            unsafe {
                let before =
                    matches!(self.write_back, WriteBack::ChangedParts).then_some(self.before.assume_init_ref());
                self.place.store(self.numbers, self.copy.assume_init_read(), before);
            }
        }
    }
}

/// What is stored when a borrowed copy of an element is dropped.
#[derive(Clone, Copy)]
pub enum WriteBack {
    Whole,
    /// Other threads may be writing its other parts.
    ChangedParts,
}
