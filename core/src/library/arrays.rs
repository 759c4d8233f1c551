//! The methods of arrays and slices.

use std::slice::{Chunks, Iter, IterMut, Windows};

use einkorn_frontend::{Intrinsic, ItemsOp};

use super::mirrors;
use super::standard::from_fn;
use crate::fault::checked_index;
use crate::{Capture, Value, function};

macro_rules! indexing {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[function(builtin)]
        impl<$($generics)*> mirrors::Index<usize> for $ty {
            type Output = T;

            #[intrinsic(Intrinsic::Element)]
            fn index(&self, index: usize) -> &T {
                &self[checked_index(site, index, self.len())]
            }
        }

        #[function(builtin)]
        impl<$($generics)*> mirrors::IndexMut<usize> for $ty {
            #[intrinsic(Intrinsic::Element)]
            fn index_mut(&mut self, index: usize) -> &mut T {
                &mut self[checked_index(site, index, self.len())]
            }
        }
    )*};
}

indexing! {
    [T] [T];
    [T, const N: usize] [T; N];
}

#[function(builtin)]
pub trait SliceMethods<T> {
    fn len(&self) -> usize;

    fn iter(&self) -> Iter<'_, T>;

    fn iter_mut(&mut self) -> IterMut<'_, T>;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn contains(&self, value: &T) -> bool
    where
        T: Value + mirrors::PartialEq,
    {
        self.iter().any(|element| *element == *value)
    }

    fn swap(&mut self, a: usize, b: usize)
    where
        T: Value;

    fn fill(&mut self, value: T)
    where
        T: Value,
    {
        for element in self.iter_mut() {
            *element = value;
        }
    }
}

#[function(builtin)]
impl<T> SliceMethods<T> for [T] {
    #[intrinsic(Intrinsic::ArrayLen)]
    fn len(&self) -> usize {
        self.len()
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::Iterate))]
    fn iter(&self) -> Iter<'_, T> {
        self.iter()
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::IterateMutably))]
    fn iter_mut(&mut self) -> IterMut<'_, T> {
        self.iter_mut()
    }

    fn swap(&mut self, a: usize, b: usize)
    where
        T: Value,
    {
        // If both are out of bounds, std reports `a`.
        (self[b], self[a]) = (self[a], self[b]);
    }
}

#[function(builtin)]
pub trait PartMethods<T> {
    fn get(&self, index: usize) -> Option<&T>
    where
        T: Capture;

    fn first(&self) -> Option<&T>
    where
        T: Capture;

    fn last(&self) -> Option<&T>
    where
        T: Capture;

    fn split_at(&self, middle: usize) -> (&[T], &[T]);

    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]);

    fn windows(&self, size: usize) -> Windows<'_, T>;

    fn chunks(&self, size: usize) -> Chunks<'_, T>;

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Value;

    fn reverse(&mut self)
    where
        T: Value;
}

#[function(builtin)]
impl<T> PartMethods<T> for [T] {
    fn get(&self, index: usize) -> Option<&T>
    where
        T: Capture,
    {
        if index < self.len() { Some(&self[index]) } else { None }
    }

    fn first(&self) -> Option<&T>
    where
        T: Capture,
    {
        self.get(0)
    }

    fn last(&self) -> Option<&T>
    where
        T: Capture,
    {
        self.get(self.len().wrapping_sub(1))
    }

    fn split_at(&self, middle: usize) -> (&[T], &[T]) {
        assert!(middle <= self.len(), "mid > len");
        (&self[..middle], &self[middle..])
    }

    fn split_at_mut(&mut self, middle: usize) -> (&mut [T], &mut [T]) {
        assert!(middle <= self.len(), "mid > len");
        split_in_bounds(self, middle)
    }

    fn windows(&self, size: usize) -> Windows<'_, T> {
        assert!(size != 0, "window size must be non-zero");
        nonempty_windows(self, size)
    }

    fn chunks(&self, size: usize) -> Chunks<'_, T> {
        assert!(size != 0, "chunk size must be non-zero");
        nonempty_chunks(self, size)
    }

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Value,
    {
        let (from, to) = (source.len(), self.len());
        assert!(
            from == to,
            "copy_from_slice: source slice length ({from}) does not match destination slice length ({to})"
        );
        for index in 0..to {
            self[index] = source[index];
        }
    }

    fn reverse(&mut self)
    where
        T: Value,
    {
        for index in 0..self.len() / 2 {
            self.swap(index, self.len() - 1 - index);
        }
    }
}

#[function(builtin)]
#[intrinsic(Intrinsic::Split)]
fn split_in_bounds<T>(slice: &mut [T], middle: usize) -> (&mut [T], &mut [T]) {
    slice.split_at_mut(middle)
}

#[function(builtin)]
#[intrinsic(Intrinsic::Items(ItemsOp::Windows))]
fn nonempty_windows<T>(slice: &[T], size: usize) -> Windows<'_, T> {
    slice.windows(size)
}

#[function(builtin)]
#[intrinsic(Intrinsic::Items(ItemsOp::Chunks))]
fn nonempty_chunks<T>(slice: &[T], size: usize) -> Chunks<'_, T> {
    slice.chunks(size)
}

#[function(builtin)]
pub trait ArrayMethods<T, const N: usize>: Sized {
    fn map<U: Value>(self, change: impl FnMut(T) -> U) -> [U; N];

    fn into_iter(self) -> std::array::IntoIter<T, N>;
}

#[function(builtin)]
impl<T: Copy, const N: usize> ArrayMethods<T, N> for [T; N] {
    fn map<U: Value>(self, mut change: impl FnMut(T) -> U) -> [U; N] {
        from_fn(|index| change(self[index]))
    }

    #[intrinsic(Intrinsic::Items(ItemsOp::IntoIterator))]
    fn into_iter(self) -> std::array::IntoIter<T, N> {
        IntoIterator::into_iter(self)
    }
}

/// `into_iter` on a reference gives references.
#[function(builtin)]
pub trait BorrowedMethods: Sized {
    type Items;

    fn into_iter(self) -> Self::Items;
}

macro_rules! borrowed {
    ($([$($generics:tt)*] $ty:ty => $items:ident $method:ident;)*) => {$(
        #[function(builtin)]
        impl<'a, $($generics)*> BorrowedMethods for $ty {
            type Items = $items<'a, T>;

            fn into_iter(self) -> $items<'a, T> {
                self.$method()
            }
        }
    )*};
}

borrowed! {
    [T, const N: usize] &'a [T; N] => Iter iter;
    [T, const N: usize] &'a mut [T; N] => IterMut iter_mut;
    [T] &'a [T] => Iter iter;
    [T] &'a mut [T] => IterMut iter_mut;
}
