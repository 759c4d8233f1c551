//! A bare name as an argument, which may be a variable, a constant or a marked function.
//!
//! A marked function has a type of its name, and the macro looks for a value of that type: its *companion*. It finds
//! [`NoCompanion`] if there is none. A name whose value a kernel can capture is no function, whatever it hides.

use std::marker::PhantomData;

use einkorn_frontend::{Callee, Description, Type, conjure};

use super::capture_modes::{ByRef, Moved, capture_moved};
use super::checks::ReadAs;
use crate::capture::{Capture, CopyContext, ReadOnly, Referent};
use crate::space::Arguments;

/// What a name means.
pub struct Meant<'a, T: ?Sized>(pub &'a T);

impl<T: Referent + ?Sized> Meant<'_, T> {
    #[inline(always)]
    pub fn or_companion<C>(self, _: C) -> NoCompanion {
        NoCompanion::__Companion
    }
}

/// An inherent method wins over this one.
pub trait MayBeFunction: Sized {
    #[inline(always)]
    fn or_companion<C>(self, companion: C) -> C {
        companion
    }
}

impl<T: ?Sized> MayBeFunction for Meant<'_, T> {}

pub enum NoCompanion {
    __Companion,
}

impl NoCompanion {
    #[inline(always)]
    pub fn passed<T: ReadAs<Same> + ?Sized, Same: ?Sized>(self, value: &T, _: PhantomData<()>) -> Moved<'_, Same> {
        capture_moved(value)
    }
}

impl<'a, T: ?Sized> Moved<'a, T> {
    #[inline(always)]
    pub fn borrowed(self) -> ByRef<'a, T> {
        ByRef(self.0)
    }

    /// Outside a kernel's captures, the name is that of a constant, which `evaluate` gives.
    #[inline(always)]
    pub fn item<F: Fn() -> T>(self, _evaluate: F) -> Constant<T, F>
    where
        T: Sized,
    {
        Constant(PhantomData)
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot pass this function by its name",
    label = "it has `#[track_caller]`, a parameter of type `impl Trait`, or a lifetime in a bound",
    note = "pass a closure that calls it, as in `|x| f(x)`"
)]
pub trait PassedByName {}

/// For a companion that has no `passed` of its own.
pub trait NotPassed: Sized {
    fn passed<F>(self, _: &F, _: PhantomData<()>) -> Function<F, fn() -> Description, ()>
    where
        Self: PassedByName,
    {
        unreachable!("nothing implements `PassedByName`")
    }
}

impl<C> NotPassed for C {}

/// The marked function `F`, which `D` describes. `Verdict` is `Unpin` if that is really the companion's function.
pub struct Function<F, D, Verdict>(F, PhantomData<D>, PhantomData<Verdict>);

#[inline(always)]
pub fn function<F: Copy, D: Fn() -> Description, Verdict>(named: &F, _: D, _: Verdict) -> Function<F, D, Verdict> {
    Function(*named, PhantomData, PhantomData)
}

#[diagnostic::on_unimplemented(
    message = "this name means a function or a closure that is not marked for kernels",
    label = "it hides a function of the same name that kernels can call",
    note = "put `#[einkorn::function]` on it; for a closure from outside the kernel, make it with `kernel!` and write `.call(..)`"
)]
pub trait SameFunction {}

#[diagnostic::do_not_recommend]
impl<T: Unpin> SameFunction for T {}

/// A function that is known to be marked.
pub struct ByName<F, D>(F, PhantomData<D>);

impl<F, D, Verdict> Function<F, D, Verdict> {
    #[inline(always)]
    pub fn take(self) -> ByName<F, D>
    where
        Verdict: SameFunction,
    {
        ByName(self.0, PhantomData)
    }

    #[inline(always)]
    pub fn borrowed(self) -> ByName<F, D>
    where
        Verdict: SameFunction,
    {
        self.take()
    }

    #[inline(always)]
    pub fn item(self, _evaluate: impl Fn() -> F) -> ByName<F, D>
    where
        Verdict: SameFunction,
    {
        self.take()
    }
}

impl<F: Copy, D> ByName<F, D> {
    #[inline(always)]
    pub fn open(&self) -> &F {
        &self.0
    }
}

impl<F: Copy, D> Clone for ByName<F, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Copy, D> Copy for ByName<F, D> {}

impl<F, D> ReadOnly for ByName<F, D> {}

// SAFETY: a function has no size, and so no words and no views.
unsafe impl<F: Copy, D: Fn() -> Description + Copy> Capture for ByName<F, D> {
    const WORDS: usize = 0;

    fn ty() -> Type {
        let body: Callee = || conjure::<D>()();
        Type::Kernel { captures: Box::new(<()>::ty()), body }
    }

    fn gather<'a>(&'a self, _: &mut Arguments<'a>) {}

    unsafe fn privatise(&mut self, _: &mut CopyContext<'_>) {}
}

pub struct Constant<T, F>(PhantomData<fn() -> (T, F)>);

/// A function or a constant, which needs no capture.
pub trait Item {
    type Value;

    fn value(self) -> Self::Value;

    fn item_type() -> Type;
}

impl<F: Copy, D: Fn() -> Description + Copy> Item for ByName<F, D> {
    type Value = F;

    #[inline(always)]
    fn value(self) -> F {
        self.0
    }

    fn item_type() -> Type {
        Self::ty()
    }
}

impl<T: Capture, F: Fn() -> T + Copy> Item for Constant<T, F> {
    type Value = T;

    #[inline(always)]
    fn value(self) -> T {
        conjure::<F>()()
    }

    fn item_type() -> Type {
        crate::capture::refuse_drop::<T>();
        crate::capture::constant(&conjure::<F>()())
    }
}
