//! What probes call, to have rustc confirm that a shim belongs to the function that the user named. None of it runs.
//!
//! Two features of Rust do the work. An inherent method wins over a trait's, if its impl applies, so a method call can
//! branch on types. And an opaque type is `Unpin` exactly if the type behind it is, so a shim's marker can carry a
//! verdict that was reached where the shim was defined.

use std::marker::{PhantomData, PhantomPinned};

use super::rivals::Rival;
use super::{Shim, Witness};
use crate::kernel::by_name::SameFunction;
use crate::library::Exclusive;

/// The home of a shim that is inherent, or that stands for an inherent method.
pub enum OfType {}

/// The home of a shim in a trait, by a digest of the trait's name.
pub enum OfTrait<const NAME: u64> {}

/// The parts of a [`Shim`]. If a call does not compile, these types stay unknown, and its probes draw no more errors.
pub trait Probed {
    type Marker;
    type Owned<const OWNER: u64>;
    type Adjustment<Given: ?Sized>;
    type Rival;
}

impl<Receiver, Home, Marker> Probed for Shim<Receiver, Home, Marker> {
    type Marker = Marker;
    type Owned<const OWNER: u64> = Owned<OfTrait<OWNER>, Home, Marker>;
    type Adjustment<Given: ?Sized> = Adjustment<Given, Receiver>;
    type Rival = Rival<Home, Receiver>;
}

impl<R, T: Probed> Witness<(R, T)> {
    pub fn assert_named(self)
    where
        T::Marker: SameFunction,
    {
    }

    /// `OWNER` is the digest of the name before the function's in its path.
    pub fn owned_by<const OWNER: u64>(self) -> T::Owned<OWNER> {
        unreachable!()
    }

    pub fn reached_from<Given: ?Sized>(self, _receiver: &Given) -> T::Adjustment<Given> {
        unreachable!()
    }

    pub fn rival(self) -> T::Rival {
        unreachable!()
    }

    pub fn returned(self, _result: R) {}

    pub fn result(self) -> R {
        unreachable!()
    }
}

/// It is `Unpin` if the two are one type.
pub struct Equal<A, B>(PhantomData<fn(A, B)>, PhantomPinned);

impl<F> Unpin for Equal<F, F> {}

#[inline(always)]
pub fn same_function<Named, Original>(_: Witness<Named>, _: Original) -> Equal<Named, Original> {
    Equal(PhantomData, PhantomPinned)
}

/// Two functions. Their `sameness` is `Unpin` if they are one.
pub struct Compared<A, B>(pub A, pub B);

impl<F> Compared<F, F> {
    pub fn sameness(self) {}
}

pub trait Differ: Sized {
    fn sameness(self) -> PhantomPinned {
        PhantomPinned
    }
}

impl<A, B> Differ for Compared<A, B> {}

/// `T`, or a type without methods if `IS_MARKED`.
pub type UnlessMarked<const IS_MARKED: bool, T> = <Marked<IS_MARKED> as Select<T>>::Type;

pub enum Marked<const IS: bool> {}

pub trait Select<T: ?Sized> {
    type Type: ?Sized;
}

impl<T: ?Sized> Select<T> for Marked<false> {
    type Type = T;
}

impl<T: ?Sized> Select<T> for Marked<true> {
    type Type = Self;
}

/// A shim, and what the path of its call starts with.
pub struct Owned<Owner, Home, Marker>(PhantomData<fn(Owner, Home, Marker)>);

impl<const OWNER: u64, Marker> Owned<OfTrait<OWNER>, OfType, Marker> {
    pub fn assert_unhidden(self) {}
}

impl<const NAME: u64, Marker> Owned<OfTrait<NAME>, OfTrait<NAME>, Marker> {
    pub fn assert_unhidden(self) {}
}

/// Every marker is `Send`, but rustc knows that only if it knows which impl the shim is in.
pub trait OfKnownType<Marker>: Sized {
    fn assert_unhidden(self)
    where
        Marker: Unhidden,
    {
    }
}

impl<Owner, Home, Marker: Send> OfKnownType<Marker> for Owned<Owner, Home, Marker> {}

/// A type parameter has no inherent methods. This is found last, since it needs a `&`.
pub trait OfTypeParameter {
    fn assert_unhidden(&self) {}
}

impl<Owner, Home, Marker> OfTypeParameter for Owned<Owner, Home, Marker> {}

#[diagnostic::on_unimplemented(
    message = "this type has a method of its own with this name, which is not marked for kernels",
    label = "that method can hide the trait's",
    note = "put `#[einkorn::function]` on the type's `impl`, or write `Trait::method(..)` for the trait's method"
)]
pub trait Unhidden {}

#[diagnostic::do_not_recommend]
impl<T: Unpin> Unhidden for T {}

/// A receiver as it is given, and as the shim takes it.
///
/// rustc tries a series of types for `self`, and takes the first for which any method has the name. `earlier` lists
/// those that it tried before the shim's, and fills the list up with `Skipped`. A probe calls the method on each, with
/// a decoy in scope. If anything but the decoy answers, the user's call means that, and not the shim's original.
pub struct Adjustment<Given: ?Sized, Taken>(PhantomData<fn(&Given, Taken)>);

macro_rules! earlier {
    ($($given:ty => $taken:ty: $earlier:ty;)*) => {$(
        impl<T> Adjustment<$given, $taken> {
            #[allow(clippy::extra_unused_lifetimes, reason = "one list has no reference")]
            pub fn earlier<'a, Skipped>(self, _: Skipped) -> $earlier {
                unreachable!()
            }
        }
    )*};
}

earlier! {
    T => T: (Skipped, Skipped, Skipped);
    T => &T: (T, Skipped, Skipped);
    T => &mut T: (T, &'a T, Skipped);
    T => Exclusive<T>: (T, &'a T, Skipped);
    &T => T: (&'a T, &'a &'a T, &'a mut &'a T);
    &mut T => T: (&'a mut T, &'a &'a mut T, &'a mut &'a mut T);
    &mut T => &T: (&'a mut T, &'a &'a mut T, T);
}

/// A reference to an array, to a `View` or to another reference.
pub trait BehindReference<Earlier>: Sized {
    fn earlier<Skipped>(self, _: Skipped) -> Earlier {
        unreachable!()
    }
}

impl<'a, T, Taken> BehindReference<(&'a T, &'a &'a T, T)> for Adjustment<&'a T, Taken> {}
impl<'a, T, Taken> BehindReference<(&'a mut T, &'a T, T)> for Adjustment<&'a mut T, Taken> {}

/// An array or a `View`. This is found later, since it needs a `&`.
pub trait ByValue<T> {
    fn earlier<'a, Skipped>(&self, _: Skipped) -> (T, &'a T, &'a mut T) {
        unreachable!()
    }
}

impl<T, Taken> ByValue<T> for Adjustment<T, Taken> {}

/// A slice or a `ViewRef`, behind a `*`. This is found after all the others, since it needs a `&mut`.
pub trait Unsized {
    fn earlier<Skipped>(&mut self, _: Skipped) -> (Skipped, Skipped, Skipped) {
        unreachable!()
    }
}

impl<T: ?Sized, Taken> Unsized for Adjustment<T, Taken> {}

/// What a decoy returns.
pub struct Unclaimed;

#[diagnostic::on_unimplemented(
    message = "this call means a method that is not marked for kernels",
    label = "it hides a method of the same name that kernels can call",
    note = "put `#[einkorn::function]` on its `impl`"
)]
pub trait AllUnclaimed {}

#[diagnostic::do_not_recommend]
impl AllUnclaimed for (Unclaimed, Unclaimed, Unclaimed) {}

pub fn unclaimed(_: impl AllUnclaimed) {}

/// A place of the type of another.
#[allow(clippy::mut_from_ref)]
pub fn like<T: ?Sized>(_: &T) -> &mut T {
    unreachable!()
}

#[inline(always)]
pub fn like_type<T>(_: &T) -> Witness<T> {
    Witness::NEW
}
