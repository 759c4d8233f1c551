//! A wrapper for each way in which a kernel captures a variable. Every wrapper is `Copy`, and its `open` gives the body
//! a reference to the variable.

use std::marker::PhantomData;

use einkorn_frontend::{Type, conjure};

use super::checks::{ReadAs, WrittenAs};
use crate::capture::{Capture, CopyContext, ReadOnly, Referent};
use crate::space::Arguments;

/// The items of `Capture` for a wrapper whose `target` method gives the captured value.
macro_rules! transparent {
    ($target:ty) => {
        const WORDS: usize = <$target>::TARGET_WORDS;
        const HOLDS_VIEWS: bool = <$target>::TARGET_HOLDS_VIEWS;
        const HOLDS_SCRATCH: bool = <$target>::TARGET_HOLDS_SCRATCH;

        fn ty() -> Type {
            <$target>::target_type()
        }

        #[inline]
        fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
            <$target>::gather_target(self.target(), into);
        }
    };
}

/// A shared borrow.
pub struct ByRef<'a, T: ?Sized>(pub(super) &'a T);

#[inline(always)]
pub fn capture<T: ReadAs<Same> + ?Sized, Same: ?Sized>(value: &T) -> ByRef<'_, Same> {
    ByRef(value.checked_ref())
}

impl<'a, T: ?Sized> ByRef<'a, T> {
    fn target(&self) -> &T {
        self.0
    }

    #[inline(always)]
    pub fn open(&self) -> &'a T {
        self.0
    }
}

// SAFETY: every item delegates to the captured value.
unsafe impl<T: Referent + ?Sized> Capture for ByRef<'_, T> {
    transparent!(T);

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        // SAFETY: the caller's promise covers the captured value.
        unsafe { self.0.privatise(context) };
    }
}

/// A mutable borrow that can be copied, so that a kernel can be launched twice. It is neither `Send` nor `Sync`, so
/// only one copy is in use at a time.
pub struct ByMut<'a, T: ?Sized>(*mut T, PhantomData<&'a mut T>);

pub trait CaptureWritten {
    /// Captures `self` mutably. As a method it reborrows a `&mut` variable, and `Scratch` can shadow it.
    #[inline(always)]
    fn __capture_written<Same: ?Sized>(&mut self) -> ByMut<'_, Same>
    where
        Self: WrittenAs<Same>,
    {
        ByMut(self.checked_mut(), PhantomData)
    }
}

impl<T: ?Sized> CaptureWritten for T {}

impl<T: ?Sized> ByMut<'_, T> {
    fn target(&self) -> &T {
        // SAFETY: the borrow is live, and no body is running on this thread.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    pub fn open(&mut self) -> &mut T {
        // SAFETY: the borrow is live. A kernel cannot call itself, so one copy is open at a time.
        unsafe { &mut *self.0 }
    }
}

// SAFETY: every item delegates to the captured value.
unsafe impl<T: Referent + ?Sized> Capture for ByMut<'_, T> {
    transparent!(T);

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        context.writable = true;
        // SAFETY: the caller's promise covers the captured value.
        self.0 = unsafe { self.target().privatise_target(context) };
        context.writable = false;
    }
}

/// A copy, taken by `move`.
#[derive(Clone, Copy)]
pub struct ByCopy<T>(T);

/// A copy that the body may write through, as it does scratch.
#[derive(Clone, Copy)]
pub struct ByCopyMut<T>(pub(crate) T);

macro_rules! by_value {
    ($wrapper:ident $($mutability:ident)?) => {
        impl<T> $wrapper<T> {
            fn target(&self) -> &T {
                &self.0
            }

            #[inline(always)]
            pub fn open(&mut self) -> &$($mutability)? T {
                &$($mutability)? self.0
            }
        }

        // SAFETY: every item delegates to the captured value.
        unsafe impl<T: Capture> Capture for $wrapper<T> {
            transparent!(T);

            #[inline(always)]
            unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
                // SAFETY: the caller's promise covers the captured value.
                unsafe { self.0.privatise(context) };
            }
        }
    };
}

by_value!(ByCopy);
by_value!(ByCopyMut mut);

/// A variable of a `move` kernel. `take` copies it if it is `Copy`, and otherwise borrows it, because an inherent
/// method wins over a trait's.
pub struct Moved<'a, T: ?Sized>(pub(super) &'a T);

#[inline(always)]
pub fn capture_moved<T: ReadAs<Same> + ?Sized, Same: ?Sized>(value: &T) -> Moved<'_, Same> {
    Moved(value.checked_ref())
}

impl<T: Copy> Moved<'_, T> {
    #[inline(always)]
    pub fn take(self) -> ByCopy<T> {
        ByCopy(*self.0)
    }
}

pub trait TakeByReference {
    type Wrapper;

    fn take(self) -> Self::Wrapper;
}

impl<'a, T: ?Sized> TakeByReference for Moved<'a, T> {
    type Wrapper = ByRef<'a, T>;

    #[inline(always)]
    fn take(self) -> ByRef<'a, T> {
        ByRef(self.0)
    }
}

/// A capture whose name is capitalised. If the closure that borrows it captures nothing, the name is a `const` or a
/// `static`, whose value the closure's type fixes, and which can be compiled in.
pub struct Named<'a, T, F>(ByRef<'a, T>, PhantomData<F>);

#[inline(always)]
pub fn capture_named<'a, T: Capture, F: Fn() -> &'a T + Copy>(value: &'a T, _: F) -> Named<'a, T, F> {
    Named(ByRef(value), PhantomData)
}

impl<'a, T: Capture, F: Fn() -> &'a T + Copy> Named<'a, T, F> {
    const IS_ITEM: bool = size_of::<F>() == 0 && !T::HOLDS_VIEWS;

    #[inline(always)]
    pub fn open(&self) -> &'a T {
        if Self::IS_ITEM { conjure::<F>()() } else { self.0.0 }
    }
}

// SAFETY: a constant has no words and no views, and for a variable every item delegates to `T`.
unsafe impl<'a, T: Capture, F: Fn() -> &'a T + Copy> Capture for Named<'a, T, F> {
    const WORDS: usize = if Self::IS_ITEM { 0 } else { T::WORDS };
    const HOLDS_VIEWS: bool = T::HOLDS_VIEWS;
    const HOLDS_SCRATCH: bool = T::HOLDS_SCRATCH;

    fn ty() -> Type {
        if Self::IS_ITEM { crate::capture::constant(conjure::<F>()()) } else { T::ty() }
    }

    #[inline]
    fn gather<'b>(&'b self, into: &mut Arguments<'b>) {
        if !Self::IS_ITEM {
            self.0.gather(into);
        }
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        if !Self::IS_ITEM {
            // SAFETY: the caller's promise covers the captured value.
            unsafe { self.0.privatise(context) };
        }
    }
}

/// A captured field of a capitalised name whose type is `Root`. A `Capture` has no `Deref` of its own, so if `Root` is
/// one, the field of a constant is a constant too. Any other `Root` may run host code to reach the field, which is then
/// an ordinary capture.
pub struct PartOf<'a, T, F, Root>(pub Named<'a, T, F>, pub PhantomData<Root>);

pub fn type_of<T>(_: &T) -> PhantomData<T> {
    PhantomData
}

impl<'a, T, F, Root: Capture> PartOf<'a, T, F, Root> {
    #[inline(always)]
    pub fn take(self) -> Named<'a, T, F> {
        self.0
    }
}

impl<'a, T, F, Root> TakeByReference for PartOf<'a, T, F, Root> {
    type Wrapper = ByRef<'a, T>;

    #[inline(always)]
    fn take(self) -> ByRef<'a, T> {
        self.0.0
    }
}

macro_rules! copy {
    ($([$($parameters:tt)*] $wrapper:ty),*) => {$(
        impl<$($parameters)*> Clone for $wrapper {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameters)*> Copy for $wrapper {}
    )*};
}

copy!([T: ?Sized] ByRef<'_, T>, [T: ?Sized] ByMut<'_, T>, [T, F: Copy] Named<'_, T, F>);

impl<T: ?Sized> ReadOnly for ByRef<'_, T> {}
impl<T> ReadOnly for ByCopy<T> {}
impl<T, F> ReadOnly for Named<'_, T, F> {}
