//! The syntax tree that the macros write beside each body's native code.
//!
//! Names are resolved, and `while`, `return`, `?` and the standard macros are desugared. There are
//! no types: where one is needed, a node holds the number of a *fact* that rustc inferred.

/// The number of a fact in the function's description.
pub type FactId = u32;
pub type Variable = u32;
pub type Label = u32;
/// `file:line`.
pub type Location = &'static str;

pub struct Function {
    pub name: &'static str,
    /// The name of each variable.
    pub variables: &'static [&'static str],
    /// The first variables of a kernel are its captures.
    pub captures: usize,
    pub parameters: &'static [Pattern],
    /// For a method, the fact that says how `self` is borrowed.
    pub receiver: Option<FactId>,
    pub body: Expr,
    /// Faults are reported at the caller's site, and its overflow setting applies.
    pub tracks_caller: bool,
    /// A fault in it names it, and where it was called.
    pub is_traced: bool,
    pub checks_overflow: bool,
}

#[derive(Clone, Copy)]
pub enum Literal {
    /// Also `bool`. A negative number is in two's complement.
    Integer(u64),
    /// The bits of the nearest `f32` and of the nearest `f64`.
    Float(u32, u64),
}

pub enum Expr {
    /// The fact is the literal's type.
    Literal(FactId, Literal),
    Constant(FactId),
    Variable(Variable),
    Tuple(&'static [Expr]),
    Array(&'static [Expr]),
    Repeat(FactId, &'static Expr),
    /// A struct or a variant, from its type, its variant, its fields and `..base`.
    Construct(FactId, FactId, &'static [(&'static str, Expr)], Option<&'static Expr>),
    /// Any range but `start..`.
    Range(Option<&'static Expr>, Option<&'static Expr>, Limits),
    /// `start..`
    OpenRange(&'static Expr, Location),
    Field(&'static Expr, &'static str),
    /// The facts are the functions that give the element, if it is borrowed shared and if it is borrowed mutably.
    Index([FactId; 2], &'static Expr, &'static Expr, Location),
    /// An array or a slice, indexed by a range.
    Slice(&'static Expr, &'static Expr, Location),
    Deref(&'static Expr),
    /// The value of a `Deref`. The fact says whether that is a reference, since the tree shows no deref coercion.
    Read(FactId, &'static Expr),
    Borrow(&'static Expr, Mutability),
    Cast(FactId, &'static Expr, Location),
    And(&'static Expr, &'static Expr),
    Or(&'static Expr, &'static Expr),
    /// A function or an operator.
    Call(FactId, Location, &'static [Expr]),
    Method(FactId, Location, &'static Expr, &'static [Expr]),
    /// The call of a closure.
    Invoke(&'static Expr, &'static [Expr]),
    Closure(&'static [Pattern], &'static Expr),
    /// The place, then the value, which is evaluated first.
    Assign(&'static Expr, &'static Expr),
    /// The value is evaluated first, unless the last fact is there and says that the operator is overloaded.
    Compound(FactId, Location, &'static Expr, &'static Expr, Option<FactId>),
    Block(&'static [Statement], Option<&'static Expr>),
    Labelled(Label, &'static Expr),
    If(&'static Expr, &'static Expr, Option<&'static Expr>),
    /// Only in a condition.
    Let(&'static Pattern, &'static Expr),
    Match(&'static Expr, &'static [Arm]),
    Loop(Label, &'static Expr),
    For(Label, &'static Pattern, &'static Expr, &'static Expr),
    Break(Label, Option<&'static Expr>),
    Continue(Label),
    Print(FactId, Stream, &'static [Expr]),
    Panic(FactId, Location, &'static [Expr]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Limits {
    /// `..`
    HalfOpen,
    /// `..=`
    Closed,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Mutability {
    Immutable,
    Mutable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub enum Statement {
    /// With the block of a `let … else`.
    Let(Pattern, Expr, Option<&'static Expr>),
    /// A `let` whose value comes later.
    Declare(Pattern),
    Expr(Expr),
}

/// The pattern, the guard and the body.
pub struct Arm(pub Pattern, pub Option<&'static Expr>, pub Expr);

pub enum Pattern {
    Any,
    /// `..` in a sequence.
    Rest,
    /// Behind a `*` or a `&`, a fact says whether the variable is a reference.
    Bind(Variable, Mode, Option<FactId>, &'static Pattern),
    Reference(&'static Pattern),
    /// A tuple, an array, a tuple struct or a variant, by position. The fact is the variant, if there is a choice.
    Sequence(Option<FactId>, &'static [Pattern]),
    /// A struct or a variant, by field.
    Fields(Option<FactId>, &'static [(&'static str, Pattern)]),
    /// A constant or a unit variant.
    Named(FactId),
    Or(&'static [Pattern]),
    Equal(Literal),
    Range(Option<&'static Bound>, Option<&'static Bound>, Limits),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Fixed,
    Mutable,
    /// `ref`.
    Borrowed,
    /// `ref mut`.
    BorrowedMutably,
}

/// A value in a pattern. A literal has the type of what it is matched against.
pub enum Bound {
    Literal(Literal),
    Constant(Expr),
}
