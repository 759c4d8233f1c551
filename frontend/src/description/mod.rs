//! What a body says when it is asked to describe itself.

mod types;

use std::marker::PhantomData;

use einkorn_ir::{AtomicOp, BinaryOp, Level, Query, Scalar, UnaryOp};
use smallvec::SmallVec;
pub use types::{Field, Type, Variant};

use crate::syntax::{Function, Mutability};
use crate::{Site, VariantTest, conjure};

pub type Callee = fn() -> Description;

#[derive(Clone)]
pub enum Description {
    Tree(&'static Function, Vec<Fact>),
    Intrinsic(Intrinsic),
}

impl Description {
    pub fn of(function: &'static Function, facts: &[Fact]) -> Self {
        Self::Tree(function, facts.to_vec())
    }

    /// `==` or `!=` on an enum without fields.
    pub fn comparison(answers: fn() -> Answers) -> Self {
        Self::Intrinsic(Intrinsic::Comparison(answers))
    }
}

impl From<Intrinsic> for Description {
    fn from(intrinsic: Intrinsic) -> Self {
        Self::Intrinsic(intrinsic)
    }
}

/// What a comparison gives for each pair of an enum's variants, row by row.
pub type Answers = SmallVec<[bool; 64]>;

pub fn answers<T>(variants: &[T], compare: impl Fn(&T, &T) -> bool) -> Answers {
    let mut answers = Answers::with_capacity(variants.len() * variants.len());
    for left in variants {
        answers.extend(variants.iter().map(|right| compare(left, right)));
    }
    answers
}

/// One thing that rustc inferred. Each is read only if the lowering reaches its place.
#[derive(Clone, Copy, Hash)]
pub enum Fact {
    /// For a constant, this is a [`Type::Constant`]. The bytes are those that native code puts on its stack for it.
    Type {
        ty: fn() -> Type,
        bytes: usize,
    },
    /// The bytes are those of the arguments and the result.
    Callee {
        describe: Callee,
        bytes: usize,
    },
    Variant(VariantTest),
    Flag(bool),
    /// The kind of reference that a type is, if it is one.
    Borrow(Option<Mutability>),
    Format(Format),
}

#[derive(Clone, Copy, Hash)]
pub struct Format {
    pub arguments: fn() -> Type,
    /// Makes the text from the words of the arguments.
    pub render: fn(&[u64]) -> String,
}

impl Format {
    /// Whether all the arguments are numbers or arrays of them. A tuple cannot be told from a struct.
    pub(crate) fn has_only_numbers(&self) -> bool {
        fn is_number(ty: &Type) -> bool {
            match ty {
                Type::Array { element, .. } => is_number(element),
                _ => matches!(ty, Type::Scalar(_)),
            }
        }
        matches!((self.arguments)(), Type::Record(fields) if fields.iter().all(|field| is_number(&field.ty)))
    }
}

/// An operation that the lowering knows by name. All else is written in the kernel language.
#[derive(Clone)]
pub enum Intrinsic {
    /// An operator of Rust, with its faults.
    Operator(BinaryOp),
    Negate,
    Unary(UnaryOp),
    Binary(BinaryOp),
    MulAdd,
    Cast(Scalar),
    Bitcast(Scalar),
    /// Marks its first operand as what the function of C with this name makes of the others.
    Vendor(&'static str),
    /// Marks its first operand as what a target's instruction of this name makes of the others, with the same bits.
    Instruction(&'static str),
    Comparison(fn() -> Answers),
    Query(Query),
    /// The extents of a view.
    Shape,
    /// A part of a view, from what is taken of each axis.
    Subview,
    /// A row-major part of a view of rank 1, from its start and its shape.
    Folded,
    Atomic(AtomicOp),
    /// A value with each of its numbers negated.
    Opposite,
    /// The value of this type whose numbers are all zero.
    Zero(fn() -> Type),
    SameBits,
    CallKernel,
    /// Calls a kernel as the iteration with a given index, which faults then name.
    Iteration,
    NestedFor(Level),
    /// With a second closure, it is a scan.
    NestedReduce(Level, Folding),
    /// A copy of what a reference points to.
    Read,
    /// A reference to an element of an array, a slice or a view.
    Element,
    /// References to the two parts of a slice, before an index that is in bounds and from it on.
    Split,
    /// The one field of the variant with this number, which an enum is known to hold.
    Payload(usize),
    ArrayLen,
    /// An array of this length, from a closure of the index.
    FromFn(usize),
    Items(ItemsOp),
}

#[derive(Clone, Copy)]
pub enum ItemsOp {
    /// Over references to the elements of an array.
    Iterate,
    IterateMutably,
    IntoIterator,
    Reverse,
    StepBy,
    Skip,
    Take,
    Enumerate,
    Zip,
    Copied,
    Map,
    Windows,
    Chunks,
    Filter,
    FilterMap,
    MapWhile,
    TakeWhile,
    SkipWhile,
    Chain,
    Flatten,
    /// The first item of a range that may be stepped or reversed, the step between its items, and their number.
    Progression,
    /// `Iterator::reduce`, whose result has this type.
    Reduce(fn() -> Type),
}

/// The methods of a reducer.
#[derive(Clone, Copy)]
pub struct Folding {
    pub identity: Callee,
    pub lift: Callee,
    pub join: Callee,
    pub finish: Callee,
    pub output: fn() -> Type,
    /// Whether `join` is quick, and gives the same bits however the items are grouped.
    pub is_exact: bool,
    /// A quicker way to the same result, if the reducer has one.
    pub estimating: Option<fn() -> Estimating>,
}

/// The methods that try a reduction with a reducer's estimator.
#[derive(Clone, Copy)]
pub struct Estimating {
    /// Makes the estimator from the reducer.
    pub estimator: Callee,
    pub folding: Folding,
    /// The estimator's test of whether a state finishes as the reducer's own would.
    pub is_settled: Callee,
}

/// What a body returns: its value if it was given arguments, and its description if not.
pub enum Reply<R> {
    Value(R),
    Description(Callee),
}

impl<R> Reply<R> {
    #[inline(always)]
    pub fn value(self) -> R {
        match self {
            Self::Value(value) => value,
            Self::Description(_) => wrong_reply(),
        }
    }

    pub fn description(self) -> Description {
        match self {
            Self::Description(callee) => callee(),
            Self::Value(_) => wrong_reply(),
        }
    }
}

#[cold]
fn wrong_reply() -> ! {
    unreachable!("a body answers as it is asked")
}

/// `description` holds witnesses only, so its type is all there is to it.
#[inline(always)]
pub fn describe<R, F: Fn() -> Description + Copy>(_description: F) -> Reply<R> {
    Reply::Description(|| conjure::<F>()())
}

/// The marker that a shim returns.
pub trait Describe {
    /// The size of the arguments and the result.
    const BYTES: usize;

    fn describe() -> Description;
}

/// A shim's marker, with what probes need to know of the shim: the type of its `self`, and where it is defined.
pub struct Shim<Receiver, Home, Marker>(PhantomData<fn() -> (Receiver, Home)>, PhantomData<Marker>);

impl<Receiver, Home, Marker: Describe> Describe for Shim<Receiver, Home, Marker> {
    const BYTES: usize = Marker::BYTES;

    fn describe() -> Description {
        Marker::describe()
    }
}

/// `Verdict` is there for its auto traits: probes test them.
pub struct Marker<F, A, R, Verdict>(PhantomData<Invariant<(F, A, R)>>, PhantomData<Verdict>);

type Invariant<T> = fn(T) -> T;

/// The types of a shim's parameters. They are taken through `&mut`, so their lifetimes are exactly
/// those of the signature, which are the only ones that the marker's opaque type can hold.
pub struct Parameters<A>(PhantomData<Invariant<A>>);

impl Parameters<()> {
    pub const NONE: Self = Self(PhantomData);
}

impl<A> Parameters<A> {
    #[inline(always)]
    pub fn and<T>(self, _parameter: &mut T) -> Parameters<(A, T)> {
        Parameters(PhantomData)
    }

    #[inline(always)]
    pub fn of<F: Fn(&'static Site, Option<A>) -> Reply<R> + Copy, R, Receiver, Home, Verdict>(
        self,
        _body: F,
        _verdict: Verdict,
    ) -> Shim<Receiver, Home, Marker<F, A, R, Verdict>> {
        Shim(PhantomData, PhantomData)
    }
}

impl<F: Fn(&'static Site, Option<A>) -> Reply<R> + Copy, A, R, Verdict> Describe for Marker<F, A, R, Verdict> {
    const BYTES: usize = size_of::<A>() + size_of::<R>();

    fn describe() -> Description {
        conjure::<F>()(&Site::NOWHERE, None).description()
    }
}
