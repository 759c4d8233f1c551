//! Witnesses: zero-sized variables whose types carry what rustc inferred to the description.

use std::marker::PhantomData;

use einkorn_frontend::syntax::{Mutability, Stream};
use einkorn_frontend::{Describe, Fact, Format, Type, VariantTest, conjure};

use crate::capture::{Capture, Value, refuse_drop};
use crate::fault::{self, Site};
use crate::kernel::by_name::Item;
use crate::library::Integer;
use crate::space::Words;

pub struct Witness<T>(PhantomData<fn() -> T>);

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

/// The types of a message's arguments and of the closure that formats them.
pub struct Message<A, F>(A, F);

impl<T> Witness<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn pin(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub fn pin_behind(self, reference: &T) -> &T {
        reference
    }

    pub fn ty(self) -> Fact
    where
        T: Capture,
    {
        refuse_drop::<T>();
        Fact::Type { ty: T::ty, bytes: size_of::<T>() }
    }

    /// Ties the witness to the type of a value, behind as many references as it takes if the witness's is known.
    pub fn observe(self, _value: &T) {}

    /// For probes, which never run.
    pub fn conjure(self) -> T {
        unreachable!()
    }

    /// The witnesses of a group, whose type is a tuple of theirs.
    #[inline(always)]
    pub fn members(self) -> T
    where
        T: Copy,
    {
        conjure()
    }

    /// Rust has no other way to ask this of a type parameter.
    pub fn is_reference(self) -> Fact {
        Fact::Flag(std::any::type_name::<T>().starts_with('&'))
    }

    pub fn borrow(self) -> Fact {
        let target = std::any::type_name::<T>().strip_prefix('&');
        Fact::Borrow(
            target.map(|target| if target.starts_with("mut ") { Mutability::Mutable } else { Mutability::Immutable }),
        )
    }

    #[inline(always)]
    pub fn hint_integer<Literal>(self, value: Literal) -> Literal
    where
        T: IntegerHint<Literal>,
    {
        value
    }

    #[inline(always)]
    pub fn hint_float<Literal>(self, value: Literal) -> Literal
    where
        T: FloatHint<Literal>,
    {
        value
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

    /// For probes, which never run.
    pub fn place_of_constant<'a, C>(self) -> &'a C
    where
        T: Fn() -> C,
    {
        unreachable!()
    }

    pub fn value<C: Capture>(self) -> Fact
    where
        T: Fn() -> C + Copy,
    {
        refuse_drop::<C>();
        Fact::Type { ty: constant::<T, C>, bytes: size_of::<C>() }
    }

    pub fn item(self) -> Fact
    where
        T: Item,
    {
        Fact::Type { ty: T::item_type, bytes: size_of::<T::Value>() }
    }

    pub fn place<C: Capture>(self) -> Fact
    where
        T: Fn() -> C + Copy,
    {
        refuse_drop::<C>();
        Fact::Type { ty: constant::<T, C>, bytes: 0 }
    }
}

fn constant<F: Fn() -> C + Copy, C: Capture>() -> Type {
    crate::capture::constant(&conjure::<F>()())
}

impl<R, Marker: Describe> Witness<(R, Marker)> {
    pub fn callee(self) -> Fact {
        Fact::Callee { describe: Marker::describe, bytes: Marker::BYTES }
    }
}

/// The types of a value, of a closure that tests it against a pattern and, if the pattern is a name, of a closure
/// that gives what it names.
pub struct Matching<T, Test, Named>(T, Test, Named);

impl<T, Test: Fn(&T) -> bool + Copy, Named> Witness<Matching<T, Test, Named>> {
    pub fn naming(self, _: Named, _: Test) -> Witness<T>
    where
        Named: Fn() -> T,
    {
        Witness::NEW
    }

    pub fn variant(self) -> Fact {
        Fact::Variant(VariantTest::of::<T, Test>())
    }
}

impl<T, Test: Fn(&T) -> bool> Witness<Matching<T, Test, ()>> {
    pub fn matching(self, _: Test) -> Witness<T> {
        Witness::NEW
    }
}

impl<T: Capture, Test, Named: Fn() -> T + Copy> Witness<Matching<T, Test, Named>> {
    pub fn constant_or_variant(self) -> Fact {
        Fact::Type { ty: constant::<Named, T>, bytes: 0 }
    }
}

/// Generic code can match a unit variant without knowing that its enum is a `Capture`.
pub trait UnitVariant {
    fn constant_or_variant(self) -> Fact;
}

impl<T, Test: Fn(&T) -> bool + Copy, Named> UnitVariant for Witness<Matching<T, Test, Named>> {
    fn constant_or_variant(self) -> Fact {
        self.variant()
    }
}

/// The type of a cast, which a literal of its own kind takes on.
pub trait IntegerHint<Literal> {}
pub trait FloatHint<Literal> {}

impl<T: Integer> IntegerHint<T> for T {}
impl<Literal> IntegerHint<Literal> for f32 {}
impl<Literal> IntegerHint<Literal> for f64 {}

impl<T: Integer, Literal> FloatHint<Literal> for T {}
impl FloatHint<f32> for f32 {}
impl FloatHint<f64> for f64 {}

impl<A: Value, F: Fn(A) -> String + Copy> Witness<Message<A, F>> {
    #[cold]
    #[inline(never)]
    pub fn print(self, stream: Stream, arguments: A, render: F) {
        fault::FormattedLine { to_stderr: stream == Stream::Stderr, text: render(arguments) }.show();
    }

    #[cold]
    #[inline(never)]
    pub fn panic(self, site: Site, arguments: A, render: F) -> ! {
        fault::raise(site.location, &render(arguments))
    }

    pub fn format(self) -> Fact {
        Fact::Format(Format { arguments: A::ty, render: |words| conjure::<F>()(A::from_words(&mut Words(words))) })
    }
}

#[inline(always)]
pub fn called<R, M>(result: (R, M), _witness: Witness<(R, M)>) -> R {
    result.0
}

#[inline(always)]
pub fn linked<T>(value: T, _witness: Witness<T>) -> T {
    value
}

#[inline(always)]
pub fn once<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Appends some of a body's facts to a list.
type Piece<'a> = &'a dyn Fn(&mut Vec<Fact>);

pub fn all_facts(pieces: &[Piece<'_>]) -> Vec<Fact> {
    let mut all = Vec::new();
    pieces.iter().for_each(|piece| piece(&mut all));
    all
}

/// Only data is assigned. What a reference points to is settled when the kernel is compiled.
#[inline(always)]
pub fn assigned<T: Value>(value: T) -> T {
    value
}

/// Names a type that must be a value, where that is to be reported.
pub const fn assert_value<T: Value>() {}
