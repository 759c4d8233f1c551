//! Expressions. Each comes out with exactly its IR type, and in brackets unless it needs none.

use super::dialect::{Dialect, Input};
use crate::expr::{Expr, Kind};
use crate::op::{self, BinaryOp, UnaryOp};
use crate::scalar::Scalar;

pub(super) fn expr<'a>(dialect: &impl Dialect<'a>, node: &Expr) -> String {
    let ty = node.ty;
    let text = |operand: &Expr| expr(dialect, operand);
    let list = |operands: &[Expr]| operands.iter().map(text).collect::<Vec<_>>().join(", ");
    let helper = |operation: &str, ty: Scalar, operand: &str| format!("{}({operand})", dialect.helper(operation, ty));
    match &*node.kind {
        Kind::Constant(word) => constant(dialect, ty, *word),
        Kind::Variable(var) => dialect.writer().name(*var).to_owned(),
        Kind::Element { array, index } => format!("{}[{}]", dialect.writer().name(*array), text(index)),
        Kind::Argument(index) => {
            let constant = index.integer().map(|index| index as usize);
            helper("from_bits", ty, &dialect.input(Input::Argument { index: text(index), constant }))
        }
        Kind::Table { table, index } => helper("from_bits", ty, &format!("table{table}[{}]", text(index))),
        Kind::Extent { view, axis } => dialect.input(Input::Extent { view: *view, axis: *axis }),
        Kind::PerThread(view) => dialect.input(Input::PerThread(*view)),
        Kind::Query(query) => dialect.input(Input::Query(*query)),
        Kind::Unary { op, operand } => unary(dialect, *op, operand.ty, &text(operand)),
        Kind::Binary { op, left, right } => binary(dialect, *op, left.ty, &text(left), &text(right)),
        Kind::MulAdd(operands) => format!("{}({})", dialect.math_function("fma", ty), list(operands)),
        Kind::Vendor { name, is_exact: true, portable, arguments } => {
            dialect.instruction(name, text(portable), &list(arguments))
        }
        // Nothing then reads the portable result, and the compiler drops the code for it.
        Kind::Vendor { name, arguments, .. } if dialect.has_fast_math() => {
            format!("{}({})", dialect.math_function(name, ty), list(arguments))
        }
        Kind::Vendor { portable, .. } => text(portable),
        Kind::Select { condition, then, otherwise } => {
            format!("({} ? {} : {})", text(condition), text(then), text(otherwise))
        }
        Kind::Cast(operand) if operand.ty.is_float() && ty.is_integer() => {
            format!("{}({})", dialect.saturate(operand.ty, ty), text(operand))
        }
        Kind::Cast(operand) if (operand.ty, ty) == (Scalar::F64, Scalar::F32) => {
            dialect.narrowed(cast(ty, &text(operand)))
        }
        Kind::Cast(operand) => cast(ty, &text(operand)),
        Kind::Bitcast(operand) if operand.ty.is_float() => cast(ty, &helper("bits", operand.ty, &text(operand))),
        Kind::Bitcast(operand) => helper("from_bits", ty, &text(operand)),
        Kind::Opaque(operand) => helper("opaque", ty, &text(operand)),
    }
}

fn cast(ty: Scalar, operand: &str) -> String {
    format!("({ty})({operand})")
}

fn constant<'a, D: Dialect<'a>>(dialect: &D, ty: Scalar, word: u64) -> String {
    let unsigned = D::U64_SUFFIX;
    let Some(ops) = ty.float_ops() else {
        return match ty {
            Scalar::Bool => (word != 0).to_string(),
            Scalar::U64 => format!("{word}{unsigned}"),
            // C has no literal for the lowest `i64`.
            Scalar::I64 if word == 1 << 63 => cast(ty, &format!("{word}{unsigned}")),
            _ => cast(ty, &ty.integer(word).to_string()),
        };
    };
    // A narrow float is written as the `f64` that it equals, so that no compiler can round it twice.
    let (value, suffix) = ((ops.to_f64)(word), ops.c_suffix);
    if word != 0 && !(ops.is_normal)(word) {
        format!("{}({word:#x}{unsigned})", dialect.helper("from_bits", ty))
    } else if value < 0.0 {
        format!("({value:?}{suffix})")
    } else {
        format!("{value:?}{suffix}")
    }
}

fn unary<'a>(dialect: &impl Dialect<'a>, op: UnaryOp, ty: Scalar, a: &str) -> String {
    let function = match op {
        UnaryOp::Neg if ty.is_float() => return format!("(-{a})"),
        UnaryOp::Neg => return format!("{}({}, {a})", dialect.helper("sub", ty), constant(dialect, ty, 0)),
        UnaryOp::Not if ty == Scalar::Bool => return format!("(!{a})"),
        UnaryOp::Not => return cast(ty, &format!("~{a}")),
        UnaryOp::Abs => dialect.math_function("fabs", ty),
        UnaryOp::Sqrt => dialect.math_function("sqrt", ty),
        UnaryOp::Floor => dialect.math_function("floor", ty),
        UnaryOp::Ceil => dialect.math_function("ceil", ty),
        UnaryOp::Trunc => dialect.math_function("trunc", ty),
        UnaryOp::RoundTiesEven => dialect.math_function("rint", ty),
        UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::ReverseBits => dialect.helper(&op::name(op), ty),
    };
    format!("{function}({a})")
}

fn binary<'a>(dialect: &impl Dialect<'a>, op: BinaryOp, ty: Scalar, a: &str, b: &str) -> String {
    // C promotes a narrow operand to `int`, in which a product can overflow, and a result must be narrowed again.
    let is_promoted = ty.bytes() < 4;
    let call = |function: String| format!("{function}({a}, {b})");
    let helper = || call(dialect.helper(&op::name(op), ty));
    let compare = |sign: &str| format!("({a} {sign} {b})");
    let infix = |sign: &str| if is_promoted { cast(ty, &format!("{a} {sign} {b}")) } else { compare(sign) };
    let wrapping = |sign: &str| if ty.is_signed() || is_promoted { helper() } else { infix(sign) };
    match op {
        BinaryOp::Add => wrapping("+"),
        BinaryOp::Sub => wrapping("-"),
        BinaryOp::Mul => wrapping("*"),
        BinaryOp::Shl => wrapping("<<"),
        BinaryOp::Rem if ty.is_float() => call(dialect.math_function("fmod", ty)),
        BinaryOp::Div => infix("/"),
        BinaryOp::Rem => infix("%"),
        BinaryOp::And => infix("&"),
        BinaryOp::Or => infix("|"),
        BinaryOp::Xor => infix("^"),
        BinaryOp::Shr => infix(">>"),
        BinaryOp::CopySign => call(dialect.math_function("copysign", ty)),
        BinaryOp::Eq => compare("=="),
        BinaryOp::Ne => compare("!="),
        BinaryOp::Lt => compare("<"),
        BinaryOp::Le => compare("<="),
        BinaryOp::Gt => compare(">"),
        BinaryOp::Ge => compare(">="),
        BinaryOp::Min | BinaryOp::Max => helper(),
        BinaryOp::AddOverflows | BinaryOp::SubOverflows | BinaryOp::MulOverflows => helper(),
    }
}
