//! Expressions. The constructors fold integer constants, and leave floats alone.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::id::Var;
use crate::op::{BinaryOp, UnaryOp};
use crate::scalar::Scalar;

/// A tree that computes one scalar. It has no effects and cannot fault. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// The type of the result.
    pub ty: Scalar,
    /// The number of nodes in the tree.
    pub size: u32,
    /// The root of the tree.
    pub kind: Arc<Kind>,
}

/// What an [`Expr`] computes. Every index is a `u64`, which earlier statements have shown to be in bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The value with this word.
    Constant(u64),
    /// The value of a variable that is not an array.
    Variable(Var),
    /// An element of an array.
    Element {
        /// A variable that has a length.
        array: Var,
        /// The element's position.
        index: Expr,
    },
    /// The value of the word at this index in [`Inputs::words`](crate::Inputs::words).
    Argument(Expr),
    /// The value of a word in a constant table.
    Table {
        /// A position in [`Program::tables`](crate::Program::tables).
        table: usize,
        /// The word's position.
        index: Expr,
    },
    /// A view's extent along one axis, as a `u64`.
    Extent {
        /// A position in [`Program::views`](crate::Program::views).
        view: usize,
        /// Below the view's rank.
        axis: usize,
    },
    /// Whether each thread of a team has its own copy of the scratch with this view number.
    PerThread(usize),
    /// A fact about the launch.
    Query(Query),
    /// An operation on one scalar.
    Unary {
        /// The operation.
        op: UnaryOp,
        /// Its operand.
        operand: Expr,
    },
    /// An operation on two scalars of one type.
    Binary {
        /// The operation.
        op: BinaryOp,
        /// Its first operand.
        left: Expr,
        /// Its second operand.
        right: Expr,
    },
    /// `a * b + c` for the floats `[a, b, c]`, rounded once.
    MulAdd([Expr; 3]),
    /// One of two values. The other is not evaluated, so it may rely on the condition.
    Select {
        /// A `bool`.
        condition: Expr,
        /// The value if the condition holds.
        then: Expr,
        /// The value if it does not.
        otherwise: Expr,
    },
    /// Rust's `as`: integers wrap, and a float becomes an integer by saturating, with NaN as zero.
    Cast(Expr),
    /// The same bits, between a float and an unsigned integer. A wider integer holds the float in its low bits.
    Bitcast(Expr),
    /// The same integer, about which the target's compiler may assume nothing.
    Opaque(Expr),
    /// A math function that a target may replace by its own, if that is exact or the launch has fast math.
    Vendor {
        /// The name of the function for a `double` in C, or of an exact one in the dialects that have it.
        name: &'static str,
        /// Whether the target's function gives the bits of `portable`, but for a NaN's. Its types can then be any.
        is_exact: bool,
        /// The result without fast math, which has the same bits on every target.
        portable: Expr,
        /// The arguments of the target's function.
        arguments: Vec<Expr>,
    },
}

/// A fact about the launch. Outside a team, only `OnDevice` may be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// The number of the current team, from zero.
    LeagueRank,
    /// The number of teams.
    LeagueSize,
    /// The number of threads in a team.
    TeamSize,
    /// The number of lanes in a thread.
    VectorLength,
    /// Whether the code runs on a GPU.
    OnDevice,
}

impl Query {
    /// The type of the answer.
    pub fn ty(self) -> Scalar {
        if self == Self::OnDevice { Scalar::Bool } else { Scalar::U64 }
    }
}

/// Lists the operands of a shared or a mutable `Kind`.
macro_rules! operands {
    ($kind:expr) => {
        match $kind {
            Kind::Constant(_) | Kind::Variable(_) | Kind::Extent { .. } | Kind::PerThread(_) | Kind::Query(_) => {
                smallvec![]
            }
            Kind::Element { index, .. } | Kind::Argument(index) | Kind::Table { index, .. } => smallvec![index],
            Kind::Unary { operand, .. } | Kind::Cast(operand) | Kind::Bitcast(operand) | Kind::Opaque(operand) => {
                smallvec![operand]
            }
            Kind::Binary { left, right, .. } => smallvec![left, right],
            Kind::MulAdd([a, b, c]) => smallvec![a, b, c],
            Kind::Select { condition, then, otherwise } => smallvec![condition, then, otherwise],
            Kind::Vendor { portable, arguments, .. } => std::iter::once(portable).chain(arguments).collect(),
        }
    };
}

impl Kind {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> SmallVec<[&Expr; 3]> {
        operands!(self)
    }

    pub(crate) fn operands_mut(&mut self) -> SmallVec<[&mut Expr; 3]> {
        operands!(self)
    }

    pub(crate) fn size(&self) -> u32 {
        1 + self.operands().iter().map(|operand| operand.size).sum::<u32>()
    }
}

impl Expr {
    /// The node `kind` as it is, with no folding.
    pub fn new(ty: Scalar, kind: Kind) -> Self {
        Self { ty, size: kind.size(), kind: Arc::new(kind) }
    }

    /// The constant of type `ty` that has the low bits of `word`.
    pub fn word(ty: Scalar, word: u64) -> Self {
        Self::new(ty, Kind::Constant(ty.truncate(word)))
    }

    /// A `u64` constant.
    pub fn index(value: usize) -> Self {
        Self::word(Scalar::U64, value as u64)
    }

    /// A `bool` constant.
    pub fn truth(value: bool) -> Self {
        Self::word(Scalar::Bool, value.into())
    }

    /// Its value, if it is a constant and not a float.
    pub fn integer(&self) -> Option<i128> {
        match *self.kind {
            Kind::Constant(word) if !self.ty.is_float() => Some(self.ty.integer(word)),
            _ => None,
        }
    }

    /// `op self`.
    pub fn unary(self, op: UnaryOp) -> Self {
        match (op, self.integer()) {
            (UnaryOp::Not | UnaryOp::Neg, Some(value)) => Self::word(self.ty, op.apply(self.ty, value as u64)),
            _ => Self::new(op.result_type(self.ty), Kind::Unary { op, operand: self }),
        }
    }

    /// `self op other`.
    pub fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::{Add, And, Div, Mul, Or, Sub};
        let (ty, is_bool) = (op.result_type(self.ty), self.ty == Scalar::Bool);
        if let (Some(a), Some(b)) = (self.integer(), other.integer())
            && let Some(result) = op.apply(self.ty, a as u64, b as u64)
        {
            return Self::word(ty, result);
        }
        match (op, self.integer(), other.integer()) {
            (Add | Sub | Or, _, Some(0)) | (Mul | Div, _, Some(1)) | (Mul | And, Some(0), _) => self,
            (Add | Or, Some(0), _) | (Mul, Some(1), _) | (Mul | And, _, Some(0)) => other,
            (And, _, Some(1)) | (Or, Some(1), _) if is_bool => self,
            (And, Some(1), _) | (Or, _, Some(1)) if is_bool => other,
            _ => Self::new(ty, Kind::Binary { op, left: self, right: other }),
        }
    }

    /// `self op constant`, for an integer or a `bool`.
    pub fn with(self, op: BinaryOp, constant: i128) -> Self {
        let constant = Self::word(self.ty, constant as u64);
        self.binary(op, constant)
    }

    /// `if self { then } else { otherwise }`.
    pub fn select(self, then: Self, otherwise: Self) -> Self {
        match self.integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::new(then.ty, Kind::Select { condition: self, then, otherwise }),
        }
    }

    /// `self as ty`.
    pub fn cast(self, ty: Scalar) -> Self {
        match self.integer() {
            _ if self.ty == ty => self,
            Some(value) if !ty.is_float() => Self::word(ty, value as u64),
            _ => Self::new(ty, Kind::Cast(self)),
        }
    }

    /// Its word, as a `u64`.
    pub fn to_word(&self) -> Self {
        if self.ty.is_float() {
            Self::new(Scalar::U64, Kind::Bitcast(self.clone()))
        } else {
            self.clone().cast(Scalar::U64)
        }
    }

    /// Visits every node of the tree, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.kind.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    /// Whether it reads `var`.
    pub fn mentions(&self, var: Var) -> bool {
        let mut is_found = false;
        self.each_variable(&mut |read| is_found |= read == var);
        is_found
    }

    /// The same tree, with each variable for which `value` gives one replaced by that.
    pub fn substituted(&self, value: &impl Fn(Var) -> Option<Self>) -> Self {
        if let Kind::Variable(var) = *self.kind {
            return value(var).unwrap_or_else(|| self.clone());
        }
        let mut kind = Kind::clone(&self.kind);
        kind.operands_mut().into_iter().for_each(|operand| *operand = operand.substituted(value));
        Self::new(self.ty, kind)
    }

    /// Whether it relies on a test that comes before it: of a divisor, or of an index.
    pub fn can_trap(&self) -> bool {
        use BinaryOp::{Div, Rem};
        let mut relies = false;
        self.walk(&mut |node| {
            relies |= match &*node.kind {
                Kind::Binary { op: Div | Rem, right, .. } => {
                    right.ty.is_integer() && right.integer().is_none_or(|value| value <= 0)
                }
                Kind::Element { index, .. } | Kind::Argument(index) | Kind::Table { index, .. } => {
                    index.integer().is_none()
                }
                _ => false,
            };
        });
        relies
    }

    /// Visits every variable that it reads.
    pub fn each_variable(&self, visit: &mut impl FnMut(Var)) {
        self.walk(&mut |expr| {
            if let Kind::Variable(var) | Kind::Element { array: var, .. } = *expr.kind {
                visit(var);
            }
        });
    }
}
