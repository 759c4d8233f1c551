//! The checks that a kernel may capture, print or loop over something, arranged so that a mistake draws one error.
//!
//! Each trait gives the type back as its parameter, and has a second impl that never applies. With two candidates,
//! rustc picks neither for a bad type. The parameter then stays unknown, and rustc reports nothing more about it, in
//! the body or at the launch.

use crate::capture::{Referent, Value, Writable};
use crate::library::Iterable;

/// The bound of the impls that never apply. No type implements this trait.
pub trait Never {
    fn absurd(&self) -> !;
}

pub enum Refused {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture a value of type `{Self}`",
    label = "this cannot go to a GPU",
    note = "copy a `Vec` or a slice into a view with `View::from_slice`, and keep strings outside the kernel",
    note = "put `#[derive(Value)]` on a type that holds numbers, or `#[derive(Capture)]` on a struct that holds views",
    note = "put `#[einkorn::function]` on a function that you pass on; make a closure with `kernel!` and write `.call(..)`"
)]
pub trait ReadAs<Same: ?Sized> {
    fn checked_ref(&self) -> &Same;
}

#[diagnostic::do_not_recommend]
impl<T: Referent + ?Sized> ReadAs<T> for T {
    #[inline(always)]
    fn checked_ref(&self) -> &T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Never + ?Sized> ReadAs<Refused> for T {
    fn checked_ref(&self) -> &Refused {
        self.absurd()
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot change a captured `{Self}`",
    label = "only views can be written, and only through `mut` or `&mut`",
    note = "to write the views of a struct, or to call its `&mut self` methods, put `#[derive(Capture)]` on it",
    note = "to combine values from all iterations, return them and use `parallel_reduce`; to keep them, store them in a `View`"
)]
pub trait WrittenAs<Same: ?Sized> {
    fn checked_mut(&mut self) -> &mut Same;
}

#[diagnostic::do_not_recommend]
impl<T: Writable + ?Sized> WrittenAs<T> for T {
    #[inline(always)]
    fn checked_mut(&mut self) -> &mut T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Never + ?Sized> WrittenAs<Refused> for T {
    fn checked_mut(&mut self) -> &mut Refused {
        self.absurd()
    }
}

/// A value behind any references. `Depth` counts the references, and keeps the impls apart.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot print a value of type `{Self}`",
    label = "not a `Value`",
    note = "print numbers, `bool`s and other values; a string must be a literal"
)]
pub trait PrintedAs<V, Depth> {
    fn copy(&self) -> V;
}

#[diagnostic::do_not_recommend]
impl<T: Value> PrintedAs<T, ()> for T {
    #[inline(always)]
    fn copy(&self) -> T {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Never + ?Sized> PrintedAs<(), Refused> for T {
    fn copy(&self) {
        self.absurd()
    }
}

macro_rules! behind {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: PrintedAs<V, Depth> + ?Sized, V, Depth> PrintedAs<V, (Depth,)> for $reference {
            #[inline(always)]
            fn copy(&self) -> V {
                T::copy(self)
            }
        }
    )*};
}

behind!(&T, &mut T);

#[inline(always)]
pub fn printed<T: PrintedAs<V, Depth> + ?Sized, V, Depth>(argument: &T) -> V {
    argument.copy()
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range or an array; for a view, write `for i in 0..view.len()`"
)]
pub trait LoopedAs<Same> {
    fn checked_items(self) -> Same;
}

#[diagnostic::do_not_recommend]
impl<T: Iterable + IntoIterator> LoopedAs<T> for T {
    #[inline(always)]
    fn checked_items(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Never> LoopedAs<Refused> for T {
    fn checked_items(self) -> Refused {
        self.absurd()
    }
}

#[inline(always)]
pub fn iterate<T: LoopedAs<Same>, Same>(items: T) -> Same {
    items.checked_items()
}
