//! Kernels as values.

pub mod by_name;
mod capture_modes;
mod checks;

use std::fmt;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, transmute_copy};

pub(crate) use capture_modes::ByCopyMut;
use einkorn_frontend::{Intrinsic, Reply, Type, conjure};

pub use capture_modes::{CaptureWritten, PartOf, TakeByReference, capture, capture_moved, capture_named, type_of};
pub(crate) use checks::PrintedAs;
pub use checks::{iterate, printed};

use crate::capture::{Capture, CopyContext, ReadOnly};
use crate::function;
use crate::space::Arguments;

/// What `kernel!` makes: code that takes an `A` and returns an `R`, on any space.
///
/// A kernel with several parameters takes a tuple. Each kernel has a [`Body`] of its own, so a
/// function takes one as `Kernel<A, R, impl Body>`. Kernels are `Copy`.
///
/// ```
/// use einkorn::prelude::*;
///
/// fn integrate(space: &Space, f: Kernel<f64, f64, impl Body>) -> einkorn::Result<f64> {
///     space.parallel_reduce("integrate", 0..1024, Sum, kernel!(|i| f.call((i as f64 + 0.5) / 1024.0) / 1024.0))
/// }
///
/// assert_eq!(integrate(&einkorn::cpu(), kernel!(|x| 2.0 * x))?, 1.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Kernel<A, R, B> {
    /// Invariant: `B` is a `Closure` that takes an `A` and returns an `R`.
    body: B,
    signature: Signature<A, R>,
}

type Signature<A, R> = PhantomData<fn(A, R) -> (A, R)>;

/// The code and the captures of one [`Kernel`].
///
/// # Safety
///
/// Only `kernel!` makes types that implement it.
pub unsafe trait Body: Capture + Copy {
    /// # Safety
    ///
    /// `A` and `R` are those of the `Kernel` that holds this body.
    #[doc(hidden)]
    unsafe fn run<A, R>(&self, argument: A) -> R;
}

#[function]
impl<A, R, B: Body> Kernel<A, R, B> {
    /// Runs the kernel once, inside another kernel or on the host. Inside a kernel, several
    /// arguments can also be written without their tuple.
    ///
    /// # Panics
    ///
    /// On the host, if the kernel faults or indexes a view.
    #[intrinsic(Intrinsic::CallKernel)]
    pub fn call(&self, argument: A) -> R {
        // SAFETY: by the invariant of `body`.
        unsafe { self.body.run(argument) }
    }
}

impl<A, R, B: Copy> Clone for Kernel<A, R, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R, B: Copy> Copy for Kernel<A, R, B> {}

impl<A, R, B> fmt::Debug for Kernel<A, R, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Kernel({} -> {})", std::any::type_name::<A>(), std::any::type_name::<R>())
    }
}

// SAFETY: every item delegates to the body.
unsafe impl<A, R, B: Body> Capture for Kernel<A, R, B> {
    const WORDS: usize = B::WORDS;
    const HOLDS_VIEWS: bool = B::HOLDS_VIEWS;
    const HOLDS_SCRATCH: bool = B::HOLDS_SCRATCH;

    fn ty() -> Type {
        B::ty()
    }

    #[inline]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.body.gather(into);
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        let writable = std::mem::replace(&mut context.writable, false);
        // SAFETY: the caller's promise covers the kernel's captures.
        unsafe { self.body.privatise(context) };
        context.writable = writable;
    }
}

/// Makes a kernel. The signature comes first, so that rustc has it from the pattern before it checks the code.
#[inline(always)]
pub fn kernel<A, R, C, F>(signature: Signature<A, R>, captures: C, code: F) -> Kernel<A, R, Closure<A, R, C, F>>
where
    F: Fn(Option<(&mut C, A)>) -> Reply<R> + Copy,
{
    Kernel { body: Closure { captures, code, signature }, signature }
}

pub struct Closure<A, R, C, F> {
    captures: C,
    code: F,
    signature: Signature<A, R>,
}

impl<A, R, C: Copy, F: Copy> Clone for Closure<A, R, C, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, R, C: Copy, F: Copy> Copy for Closure<A, R, C, F> {}

impl<A, R, C: ReadOnly, F> ReadOnly for Closure<A, R, C, F> {}

// SAFETY: the code captures nothing, and every item delegates to `captures`.
unsafe impl<A, R, C: Capture, F: Fn(Option<(&mut C, A)>) -> Reply<R> + Copy> Capture for Closure<A, R, C, F> {
    const WORDS: usize = C::WORDS;
    const HOLDS_VIEWS: bool = C::HOLDS_VIEWS;
    const HOLDS_SCRATCH: bool = C::HOLDS_SCRATCH;

    fn ty() -> Type {
        Type::Kernel { captures: Box::new(C::ty()), body: || conjure::<F>()(None).description() }
    }

    #[inline]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.captures.gather(into);
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        // SAFETY: the caller's promise covers the kernel's captures.
        unsafe { self.captures.privatise(context) };
    }
}

// SAFETY: this is the type that `kernel!` makes.
unsafe impl<A, R, C: Capture + Copy, F: Fn(Option<(&mut C, A)>) -> Reply<R> + Copy> Body for Closure<A, R, C, F> {
    #[inline(always)]
    unsafe fn run<SameA, SameR>(&self, argument: SameA) -> SameR {
        let mut captures = self.captures;
        // SAFETY: the caller says that the types are the same.
        unsafe {
            let argument: A = transmute_copy(&ManuallyDrop::new(argument));
            transmute_copy(&ManuallyDrop::new((self.code)(Some((&mut captures, argument))).value()))
        }
    }
}
