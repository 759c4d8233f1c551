//! A user's `Index` on an element of a view.
//!
//! That takes a reference, and none is made into a view. So it is given a copy, and the cursor that it leads to holds
//! that copy.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::indexing::{Indexed, IndexedMutably, Mutable, Readable};
use crate::Value;
use crate::fault::Site;
use crate::library::indexing::{ByIndex, ByIndexMut};
use crate::library::mirrors;
use crate::view::{Cursor, CursorMut, WriteBack};

/// A `T` that has been reached from the `Value` that the guard `G` dereferences to.
pub struct Inside<G, T> {
    whole: G,
    part: Part<T>,
}

/// The guard moves, and its copy with it, so a part of that is known by its offset.
enum Part<T> {
    Offset(usize),
    /// A `Value` holds no reference, so whatever else is reached from it is a constant or a `static`.
    Static(*const T),
}

impl<G: Deref<Target: Value>, T> Inside<G, T> {
    #[inline(always)]
    pub fn __field<F>(self, field: impl FnOnce(&T) -> &F) -> Inside<G, F> {
        let part = Part::of(&raw const *self.whole, field(&self));
        Inside { whole: self.whole, part }
    }

    #[inline(always)]
    pub fn __at<I>(self, site: Site, index: I, via: PhantomData<ByIndex<T, I>>) -> Inside<G, T::Output>
    where
        T: mirrors::Index<I, Output: Sized>,
    {
        self.__field(|whole| Indexed::__at(whole, site, index, via))
    }
}

impl<G: DerefMut<Target: Value>, T> Inside<G, T> {
    #[inline(always)]
    pub fn __field_mut<F>(mut self, field: impl FnOnce(&mut T) -> &mut F) -> Inside<G, F> {
        let part = Part::of(&raw const *self.whole, field(&mut self));
        Inside { whole: self.whole, part }
    }

    #[inline(always)]
    pub fn __at_mut<I>(self, site: Site, index: I, via: PhantomData<ByIndexMut<T, I>>) -> Inside<G, T::Output>
    where
        T: mirrors::IndexMut<I, Output: Sized>,
    {
        self.__field_mut(|whole| IndexedMutably::__at_mut(whole, site, index, via))
    }
}

impl<T> Part<T> {
    #[inline(always)]
    fn of<Whole>(whole: *const Whole, part: *const T) -> Self {
        let offset = part.addr().wrapping_sub(whole.addr());
        let is_inside = offset <= size_of::<Whole>() && size_of::<T>() <= size_of::<Whole>() - offset;
        if is_inside { Self::Offset(offset) } else { Self::Static(part) }
    }
}

impl<G: Deref<Target: Value>, T> Deref for Inside<G, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: safe code has made a reference to this part, and since then only the part itself can have changed.
        unsafe {
            match self.part {
                Part::Offset(offset) => &*(&raw const *self.whole).byte_add(offset).cast(),
                Part::Static(part) => &*part,
            }
        }
    }
}

impl<G: DerefMut<Target: Value>, T> DerefMut for Inside<G, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        let Part::Offset(offset) = self.part else { unreachable!("no kernel can borrow a `static` mutably") };
        // SAFETY: as for `deref`. The macros reach a part of a mutable guard by mutable references alone.
        unsafe { &mut *(&raw mut *self.whole).byte_add(offset).cast() }
    }
}

impl<G, T> Readable for Inside<G, T> {
    type Guard = Self;

    #[inline(always)]
    fn guard(self) -> Self {
        self
    }
}

impl<G: DerefMut<Target: Value>, T> Mutable for Inside<G, T> {
    type Target = T;
    type Guard = Self;

    #[inline(always)]
    fn guard(self, _: WriteBack) -> Self {
        self
    }

    #[inline(always)]
    fn set(mut self, value: T) {
        *self = value;
    }
}

/// rustc finds this where the cursor's own method, for arrays, does not apply.
pub trait IndexInside<T: mirrors::Index<I, Output: Sized>, I>: Readable<Guard: Deref<Target = T>> + Sized {
    fn __at(self, site: Site, index: I, via: PhantomData<ByIndex<T, I>>) -> Inside<Self::Guard, T::Output>;
}

impl<T: Value + mirrors::Index<I, Output: Sized>, I, E: Value> IndexInside<T, I> for Cursor<'_, T, E> {
    #[inline(always)]
    fn __at(self, site: Site, index: I, via: PhantomData<ByIndex<T, I>>) -> Inside<Self::Guard, T::Output> {
        Inside::<_, T> { whole: Readable::guard(self), part: Part::Offset(0) }.__at(site, index, via)
    }
}

pub trait IndexInsideMutably<T: mirrors::IndexMut<I, Output: Sized>, I>: Mutable + Sized {
    fn __at_mut(self, site: Site, index: I, via: PhantomData<ByIndexMut<T, I>>) -> Inside<Self::Guard, T::Output>;
}

impl<T: Value + mirrors::IndexMut<I, Output: Sized>, I, E: Value> IndexInsideMutably<T, I> for CursorMut<'_, T, E> {
    #[inline(always)]
    fn __at_mut(self, site: Site, index: I, via: PhantomData<ByIndexMut<T, I>>) -> Inside<Self::Guard, T::Output> {
        Inside::<_, T> { whole: Mutable::guard(self, WriteBack::ChangedParts), part: Part::Offset(0) }
            .__at_mut(site, index, via)
    }
}
