//! Slots: zero-sized variables whose types carry what rustc inferred to the description.

use std::marker::PhantomData;

use super::{Describe, Fact, Format};
use crate::capture::{Capture, Type, Value, Words, conjure};
use crate::fault::{self, Site};

pub struct Slot<T>(PhantomData<fn() -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

/// The types of a message's arguments and of the closure that formats them.
pub struct Message<A, F>(A, F);

impl<T> Slot<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn pin(self, value: T) -> T {
        value
    }

    pub fn ty(self) -> Fact
    where
        T: Capture,
    {
        // The description would not know of the call that rustc adds.
        const {
            assert!(
                !std::mem::needs_drop::<T>(),
                "a kernel cannot make a value that implements `Drop`; call a method instead"
            )
        };
        Fact::Type(T::ty)
    }

    pub fn callee(self) -> Fact
    where
        T: Describe,
    {
        Fact::Callee(T::describe)
    }

    #[inline(always)]
    pub fn constant<C>(self, evaluate: T) -> C
    where
        T: Fn() -> C,
    {
        evaluate()
    }

    /// For a constant that is indexed or borrowed, so that a large `static` is not copied.
    #[inline(always)]
    pub fn constant_place<C>(self, place: &C, _evaluate: T) -> &C
    where
        T: Fn() -> C,
    {
        place
    }

    pub fn value<C: Capture>(self) -> Fact
    where
        T: Fn() -> C + Copy,
    {
        Fact::Type(|| Type::constant(&conjure::<T>()()))
    }
}

impl<A: Value, F: Fn(A) -> String + Copy> Slot<Message<A, F>> {
    #[cold]
    #[inline(never)]
    pub fn print(self, to_stderr: bool, arguments: A, render: F) {
        crate::backend::print(to_stderr, &render(arguments));
    }

    #[cold]
    #[inline(never)]
    pub fn panic(self, site: Site, arguments: A, render: F) -> ! {
        fault::raise(site.0, &render(arguments))
    }

    pub fn format(self) -> Fact {
        Fact::Format(Format { arguments: A::ty, render: |words| conjure::<F>()(A::from_words(&mut Words(words))) })
    }
}

#[inline(always)]
pub fn called<R, M>(result: (R, M), _slot: Slot<M>) -> R {
    result.0
}

/// Only data is assigned. What a reference points to is settled when the kernel is compiled.
#[inline(always)]
pub fn assigned<T: Value>(value: T) -> T {
    value
}

/// Names a type that must be a value, where that is to be reported.
pub const fn assert_value<T: Value>() {}
