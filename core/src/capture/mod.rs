//! What kernels can hold: values, views, and structs of both.
//!
//! Nothing reaches a GPU as the bytes of a Rust type. A capture is taken apart into *words*, one for each number in it,
//! in the order that its [`Type`] states. The host and the device therefore have no layout to disagree on.

mod compound;
mod encoding;
mod parameter;
mod primitive;
mod private_copy;
mod references;
mod relaxed;
mod result;

use einkorn_frontend::{Field, Type, Variant};
use einkorn_ir::Scalar;
pub(crate) use encoding::stored_layout;
pub use encoding::{Encoding, NumberSink, NumberSource, Part, PartVisitor, blank, decode, encode, narrow};
pub use parameter::Parameter;
pub use private_copy::CopyContext;
pub(crate) use private_copy::{NO_THREAD, TeamMemory, ViewAccess, WrittenView, written_views};
pub(crate) use references::Referent;
pub use relaxed::Relaxed;
pub use result::Failure;

use crate::space::{Arguments, Words};

/// A type that a kernel can borrow from the code around it: a [`Value`], a view, a `Scratch`, a
/// kernel, or a struct of those with `#[derive(Capture)]`.
///
/// # Safety
///
/// Derive this trait. The hidden items must agree with each other, and any thread may read a value.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a value of type `{Self}`",
    label = "this cannot go to a GPU",
    note = "copy a `Vec` or a slice into a view with `View::from_slice`, and keep strings outside the kernel",
    note = "put `#[derive(Value)]` on a type that holds numbers, or `#[derive(Capture)]` on a struct that holds views",
    note = "make a closure with `kernel!` and write `.call(..)`; pass a function as `|x| f(x)`"
)]
pub unsafe trait Capture: Sized {
    /// How many words `gather` pushes.
    #[doc(hidden)]
    const WORDS: usize;
    #[doc(hidden)]
    const HOLDS_VIEWS: bool = false;
    #[doc(hidden)]
    const HOLDS_SCRATCH: bool = false;
    /// Whether dropping one runs code that a description would have to show.
    #[doc(hidden)]
    const HAS_DROP: bool = std::mem::needs_drop::<Self>();

    #[doc(hidden)]
    fn ty() -> Type;

    /// Appends the capture's words and views, in the order of `ty`.
    #[doc(hidden)]
    fn gather<'a>(&'a self, into: &mut Arguments<'a>);

    /// Appends the words of a constant.
    #[doc(hidden)]
    fn gather_constant<'a>(&'a self, into: &mut Arguments<'a>) {
        self.gather(into);
    }

    /// Turns a bitwise copy into one thread's private copy, in which views can be indexed. If `context` copies to the
    /// heap, this must reach every reference, with or without views, since the copy then outlives the original.
    ///
    /// # Safety
    ///
    /// The copy is never dropped, and is used only while the memory of `context` lives. Unless that memory is the heap,
    /// the original outlives the copy too.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn privatise(&mut self, _context: &mut CopyContext<'_>) {}
}

/// Data that kernels can make, copy and return, and that views can hold: a number, a `bool`, a tuple, array, `Option`
/// or `Result` of values, or a struct or enum with `#[derive(Value)]`.
///
/// # Safety
///
/// Derive this trait. The hidden items must agree with those of [`Capture`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a value that a kernel can store, print or return",
    label = "not a `Value`",
    note = "values are numbers, `bool`, tuples, arrays, `Option`s and `Result`s of values, and types with `#[derive(Value)]`",
    note = "a variable that holds a reference cannot be assigned again; bind a new one with `let`"
)]
pub unsafe trait Value: Capture + Copy + Send + Sync + 'static {
    /// If it is plain, any bits are a valid value.
    #[doc(hidden)]
    const ENCODING: Encoding;

    /// Takes one number for each of its words. Parts are taken by the function `decode`.
    #[doc(hidden)]
    fn decode(numbers: &mut impl NumberSource) -> Self;

    #[doc(hidden)]
    fn encode(&self, numbers: &mut impl NumberSink);

    /// The inverse of `gather`.
    #[doc(hidden)]
    fn from_words(words: &mut Words<'_>) -> Self {
        Self::decode(words)
    }

    /// Passes `part` on to the field that it lies in. Without this, a part of an encoded element costs as much as all of it.
    #[doc(hidden)]
    #[inline(always)]
    fn narrow(part: Part, visitor: impl PartVisitor) {
        visitor.visit::<Self>(part);
    }

    /// Visits each number of a plain value, by its offset in bytes.
    #[doc(hidden)]
    #[inline(always)]
    fn each_scalar(_offset: usize, _visit: &mut impl ScalarVisitor) {}
}

/// A type that derives `Value` or `Capture`.
pub trait Derived {}

pub trait ScalarVisitor {
    fn visit<T: Relaxed>(&mut self, offset: usize);
}

/// The body of a kernel that borrows no view mutably, as a scan's first kernel must be.
#[diagnostic::on_unimplemented(
    message = "this kernel may run more than once for an index, so it cannot write",
    label = "this kernel writes to a view",
    note = "write in the scan's second kernel, which runs once for each index"
)]
pub trait ReadOnly {}

/// What a kernel can write through.
pub trait Writable {}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub(crate) fn of(captures: &'a impl Capture) -> Self {
        let mut arguments = Self::default();
        captures.gather(&mut arguments);
        arguments
    }
}

/// A field's name, its offset and how to find its type. A table of these is data, where building the fields in place
/// would be code in each user's crate.
pub type FieldRow = (&'static str, usize, fn() -> Type);

pub fn fields(rows: &[FieldRow]) -> Vec<Field> {
    rows.iter().map(|&(name, offset, ty)| Field { name, offset, ty: ty() }).collect()
}

/// The type of a `const` or a `static`. The type includes the value, so that the lowering can compile the value in.
pub(crate) fn constant<T: Capture>(value: &T) -> Type {
    fn erased<'a>(ty: fn() -> Type, gather: &dyn Fn(&mut Arguments<'a>)) -> Type {
        let mut arguments = Arguments::default();
        gather(&mut arguments);
        Type::Constant(Box::new(ty()), arguments.words.to_vec())
    }
    erased(T::ty, &|into| value.gather_constant(into))
}

/// The description would not know of the call that rustc adds.
pub(crate) fn refuse_drop<T: Capture>() {
    const { assert!(!T::HAS_DROP, "a kernel cannot make a value that implements `Drop`; call a method instead") };
}
