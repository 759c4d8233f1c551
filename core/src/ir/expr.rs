//! Expressions. The constructors fold integer constants, and leave floats alone.

use std::sync::Arc;

use super::Var;
use crate::capture::Scalar;

#[derive(Clone)]
pub struct Expr {
    pub ty: Scalar,
    /// The number of nodes in the tree.
    pub size: u32,
    pub kind: Arc<Kind>,
}

pub enum Kind {
    /// A word, as in `Arguments`.
    Constant(u64),
    Variable(Var),
    Element(Var, Expr),
    /// The launch's word with this index.
    Argument(Expr),
    Table(usize, Expr),
    /// A view's extent in one dimension.
    Extent(usize, usize),
    /// Whether this scratch is per thread.
    PerThread(usize),
    Query(Query),
    Unary(UnaryOp, Expr),
    /// The operands have one type.
    Binary(BinaryOp, Expr, Expr),
    MulAdd(Expr, Expr, Expr),
    Select(Expr, Expr, Expr),
    /// Rust's `as`.
    Cast(Expr),
    /// Between a float and an unsigned integer. A wider integer holds the float in its low bits.
    Bitcast(Expr),
    /// The first expression. With fast math, the function of C with this name, of the others.
    Vendor(&'static str, Expr, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    LeagueRank,
    LeagueSize,
    TeamSize,
    VectorLength,
    OnDevice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Wraps.
    Neg,
    Not,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundTiesEven,
    CountOnes,
    LeadingZeros,
    ReverseBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// These three wrap.
    Add,
    Sub,
    Mul,
    /// For integers, the statements before have ruled out a zero divisor and overflow.
    Div,
    Rem,
    And,
    Or,
    Xor,
    /// The amount is below the width.
    Shl,
    Shr,
    /// For floats these skip NaN, and put -0 below +0.
    Min,
    Max,
    CopySign,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    AddOverflows,
    SubOverflows,
    MulOverflows,
}

impl BinaryOp {
    fn gives_bool(self) -> bool {
        use BinaryOp::{AddOverflows, Eq, Ge, Gt, Le, Lt, MulOverflows, Ne, SubOverflows};
        matches!(self, Eq | Ne | Lt | Le | Gt | Ge | AddOverflows | SubOverflows | MulOverflows)
    }

    /// The exact result, or one with the right low 64 bits.
    fn evaluate(self, ty: Scalar, a: i128, b: i128) -> Option<i128> {
        let (lowest, highest): (i128, i128) = ty.limits();
        let overflows =
            |exact: Option<i128>| i128::from(!exact.is_some_and(|exact| (lowest..=highest).contains(&exact)));
        Some(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b as u32),
            Self::Shr => a.wrapping_shr(b as u32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::CopySign => return None,
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
            Self::AddOverflows => overflows(Some(a + b)),
            Self::SubOverflows => overflows(Some(a - b)),
            Self::MulOverflows => overflows(a.checked_mul(b)),
        })
    }
}

impl Kind {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Extent(..) | Self::PerThread(_) | Self::Query(_) => {
                Vec::new()
            }
            Self::Element(_, a)
            | Self::Argument(a)
            | Self::Table(_, a)
            | Self::Unary(_, a)
            | Self::Cast(a)
            | Self::Bitcast(a) => {
                vec![a]
            }
            Self::Binary(_, a, b) => vec![a, b],
            Self::MulAdd(a, b, c) | Self::Select(a, b, c) => vec![a, b, c],
            Self::Vendor(_, ours, arguments) => std::iter::once(ours).chain(arguments).collect(),
        }
    }
}

impl Expr {
    pub(crate) fn new(ty: Scalar, kind: Kind) -> Self {
        let size: u32 = 1 + kind.operands().iter().map(|operand| operand.size).sum::<u32>();
        Self { ty, size, kind: Arc::new(kind) }
    }

    pub(crate) fn word(ty: Scalar, word: u64) -> Self {
        Self::new(ty, Kind::Constant(if ty.is_float() { word } else { ty.integer(word) as u64 }))
    }

    pub(crate) fn index(value: usize) -> Self {
        Self::word(Scalar::U64, value as u64)
    }

    pub(crate) fn truth(value: bool) -> Self {
        Self::word(Scalar::Bool, value.into())
    }

    /// Its value, if it is a constant and not a float.
    pub fn integer(&self) -> Option<i128> {
        match *self.kind {
            Kind::Constant(word) if !self.ty.is_float() => Some(self.ty.integer(word)),
            _ => None,
        }
    }

    pub(crate) fn unary(self, op: UnaryOp) -> Self {
        match (op, self.integer()) {
            (UnaryOp::Not, Some(value)) => Self::word(self.ty, !value as u64),
            (UnaryOp::Neg, Some(value)) => Self::word(self.ty, -value as u64),
            (UnaryOp::CountOnes | UnaryOp::LeadingZeros, _) => Self::new(Scalar::U32, Kind::Unary(op, self)),
            _ => Self::new(self.ty, Kind::Unary(op, self)),
        }
    }

    pub(crate) fn binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::{Add, And, Div, Mul, Or, Sub};
        let ty: Scalar = if op.gives_bool() { Scalar::Bool } else { self.ty };
        let is_bool: bool = self.ty == Scalar::Bool;
        if let (Some(a), Some(b)) = (self.integer(), other.integer())
            && let Some(result) = op.evaluate(self.ty, a, b)
        {
            return Self::word(ty, result as u64);
        }
        match (op, self.integer(), other.integer()) {
            (Add | Sub | Or, _, Some(0)) | (Mul | Div, _, Some(1)) | (Mul | And, Some(0), _) => self,
            (Add | Or, Some(0), _) | (Mul, Some(1), _) | (Mul | And, _, Some(0)) => other,
            (And, _, Some(1)) | (Or, Some(1), _) if is_bool => self,
            (And, Some(1), _) | (Or, _, Some(1)) if is_bool => other,
            _ => Self::new(ty, Kind::Binary(op, self, other)),
        }
    }

    /// With a constant of its own type.
    pub(crate) fn with(self, op: BinaryOp, constant: i128) -> Self {
        let constant: Self = Self::word(self.ty, constant as u64);
        self.binary(op, constant)
    }

    pub(crate) fn select(self, then: Self, otherwise: Self) -> Self {
        match self.integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Self::new(then.ty, Kind::Select(self, then, otherwise)),
        }
    }

    pub(crate) fn cast(self, ty: Scalar) -> Self {
        match self.integer() {
            _ if self.ty == ty => self,
            Some(value) if !ty.is_float() => Self::word(ty, value as u64),
            _ => Self::new(ty, Kind::Cast(self)),
        }
    }

    pub(crate) fn to_word(&self) -> Self {
        if self.ty.is_float() {
            Self::new(Scalar::U64, Kind::Bitcast(self.clone()))
        } else {
            self.clone().cast(Scalar::U64)
        }
    }

    /// Visits every variable that it reads.
    pub fn each_variable(&self, visit: &mut impl FnMut(Var)) {
        if let Kind::Variable(var) | Kind::Element(var, _) = *self.kind {
            visit(var);
        }
        self.kind.operands().into_iter().for_each(|operand| operand.each_variable(visit));
    }
}
