//! The typed IR: one launch, with every call inlined and every struct taken apart into scalars.
//!
//! An [`Expr`] has no effects and cannot fault. All that can is a [`Statement`], in Rust's order.

mod expr;

pub use expr::{BinaryOp, Expr, Kind, Query, UnaryOp};

use crate::capture::{Scalar, Type};
use crate::support::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

pub struct Variable {
    /// The user's name for it, or an empty one.
    pub name: &'static str,
    /// The `file:line` of the last call or index before it was made. It may be empty.
    pub location: &'static str,
    pub ty: Scalar,
    /// Its length, if it is an array.
    pub len: Option<usize>,
    /// Otherwise each scalar of it is assigned once on any path, before it is read.
    pub mutable: bool,
}

/// One view or scratch among a launch's arguments.
pub struct ViewParameter {
    pub name: &'static str,
    pub rank: usize,
    pub element: Type,
    pub element_bytes: usize,
    pub scratch: bool,
    pub written: bool,
}

pub struct Program {
    pub variables: Vec<Variable>,
    pub views: Vec<ViewParameter>,
    /// The words of constants that are indexed at run time.
    pub tables: Vec<Vec<u64>>,
    pub reports: Vec<Report>,
    pub messages: Vec<Message>,
    /// Has no effects. It comes before the loop's body, its join and the epilogue alike.
    pub prologue: Vec<Statement>,
    /// It has no indices if the policy is a `Team`.
    pub outer: Loop,
    pub is_team: bool,
    /// Runs once, after a reduction, and reads its total.
    pub epilogue: Vec<Statement>,
    /// The words of a result for the host, which the epilogue fills.
    pub result: Option<Var>,
}

/// The body of a parallel loop.
pub struct Loop {
    pub indices: Vec<Var>,
    pub body: Vec<Statement>,
    pub fold: Option<Fold>,
}

/// A reduction. Each list of variables holds one state of the reducer.
pub struct Fold {
    /// Set before the loop.
    pub identity: Vec<Var>,
    /// Set by the loop's body.
    pub item: Vec<Var>,
    pub left: Vec<Var>,
    pub right: Vec<Var>,
    /// Replaces `left` by `left` joined with `right`.
    pub join: Vec<Statement>,
    /// Set by the loop.
    pub total: Vec<Var>,
    pub scan: Option<Scan>,
}

/// A scan's second kernel. It has the loop's indices.
pub struct Scan {
    /// The state before the item, and the item's own.
    pub exclusive: Vec<Var>,
    pub item: Vec<Var>,
    pub body: Vec<Statement>,
}

/// Who shares out the items of a nested loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The threads of the team.
    Thread,
    /// The lanes of one thread.
    Vector,
    /// All lanes of all threads.
    TeamVector,
}

#[allow(clippy::large_enum_variant, reason = "a program is built once, and patterns cannot see through a box")]
pub enum Statement {
    /// With an index if the variable is an array.
    Assign(Var, Option<Expr>, Expr),
    /// Checks indices against a view's shape, and finds the element's offset.
    Locate(Locate),
    Load(Var, Location),
    Store(Location, Expr),
    /// The variable gets the old value.
    Atomic(Var, Location, AtomicOp, Vec<Expr>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// Left by a `Break` of its label.
    Block(Label, Vec<Statement>),
    Break(Label),
    Loop(Vec<Statement>),
    /// The variable runs from the first bound up to the second.
    For(Var, Expr, Expr, Vec<Statement>),
    /// With the start and the end of each index.
    Nested(Level, Vec<(Expr, Expr)>, Loop),
    /// Ends the launch with the numbered report.
    Fault(usize, Operands),
    /// Prints the numbered message.
    Print(usize, Operands),
}

/// The words that a text is made from.
pub enum Operands {
    Listed(Vec<Expr>),
    /// An array of `u64`.
    Array(Var),
}

pub struct Locate {
    pub offset: Var,
    pub view: usize,
    pub indices: Vec<Expr>,
    pub report: usize,
    /// The native code never drops this check, so no proof need cover it.
    pub always_checked: bool,
}

/// One scalar in a view.
#[derive(Clone)]
pub struct Location {
    pub view: usize,
    /// From a `Locate`.
    pub element: Var,
    /// Within the element.
    pub byte: Expr,
}

/// Integer arithmetic wraps. `Min` and `Max` of floats follow the reducers' rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Swap,
    /// Stores the second operand if the old value has the bits of the first.
    CompareExchange,
    Load,
}

/// A fault that a program can raise.
#[derive(Clone, Copy)]
pub struct Report {
    pub location: &'static str,
    pub cause: Cause,
    /// The number of operands.
    pub words: usize,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Fixed(&'static str),
    /// The operands are the indices, then the extents.
    ViewIndex(usize),
    /// The operands are the index and the length.
    ArrayIndex,
    Formatted(Format),
}

#[derive(Clone, Copy)]
pub struct Message {
    pub format: Format,
    pub to_stderr: bool,
    pub words: usize,
}

impl Statement {
    /// The lists of statements directly inside this one.
    pub fn children(&self) -> Vec<&[Statement]> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop(body) | Self::For(.., body) => vec![body],
            Self::Nested(_, _, nested) => nested.parts(),
            _ => Vec::new(),
        }
    }

    /// The variables that this statement itself sets.
    pub fn targets(&self) -> &[Var] {
        match self {
            Self::Assign(var, ..) | Self::Load(var, _) | Self::Atomic(var, ..) | Self::For(var, ..) => {
                std::slice::from_ref(var)
            }
            Self::Locate(locate) => std::slice::from_ref(&locate.offset),
            Self::Nested(_, _, Loop { fold: Some(fold), .. }) => &fold.total,
            _ => &[],
        }
    }

    /// Visits the variables that this statement itself reads.
    pub fn each_read(&self, visit: &mut impl FnMut(Var)) {
        self.exprs().into_iter().for_each(|expr| expr.each_variable(visit));
        match self {
            Self::Load(_, location) | Self::Store(location, _) | Self::Atomic(_, location, ..) => {
                visit(location.element)
            }
            Self::Fault(_, Operands::Array(var)) | Self::Print(_, Operands::Array(var)) => visit(*var),
            Self::Nested(_, _, Loop { fold: Some(fold), .. }) => fold.identity.iter().copied().for_each(visit),
            _ => {}
        }
    }

    /// The expressions that this statement itself evaluates.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Assign(_, index, value) => index.iter().chain([value]).collect(),
            Self::Locate(locate) => locate.indices.iter().collect(),
            Self::Load(_, location) => vec![&location.byte],
            Self::Store(location, value) => vec![&location.byte, value],
            Self::Atomic(_, location, _, operands) => operands.iter().chain([&location.byte]).collect(),
            Self::If(condition, ..) => vec![condition],
            Self::For(_, start, end, _) => vec![start, end],
            Self::Nested(_, bounds, _) => bounds.iter().flat_map(|(start, end)| [start, end]).collect(),
            Self::Fault(_, Operands::Listed(words)) | Self::Print(_, Operands::Listed(words)) => words.iter().collect(),
            Self::Block(..) | Self::Break(_) | Self::Loop(_) | Self::Fault(..) | Self::Print(..) => Vec::new(),
        }
    }
}

/// Visits every statement, outer ones first.
pub fn walk<'a>(statements: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visit(statement);
        statement.children().into_iter().for_each(|inner| walk(inner, visit));
    }
}

impl Loop {
    pub fn parts(&self) -> Vec<&[Statement]> {
        let (join, scan) = (self.fold.as_ref().map(|fold| &fold.join[..]), self.scan().map(|scan| &scan.body[..]));
        std::iter::once(&self.body[..]).chain(join).chain(scan).collect()
    }

    pub fn scan(&self) -> Option<&Scan> {
        self.fold.as_ref()?.scan.as_ref()
    }
}

impl Program {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        let parts = [&self.prologue[..]].into_iter().chain(self.outer.parts()).chain([&self.epilogue[..]]);
        parts.for_each(|part| walk(part, visit));
    }
}
