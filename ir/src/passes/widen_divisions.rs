//! Exact `f32` division and roots, for a target whose own are not.

use crate::expr::{Expr, Kind};
use crate::op::{BinaryOp, UnaryOp};
use crate::program::Program;
use crate::rewrite::{Rewriter, rewrite_expr, rewrite_program};
use crate::scalar::Scalar;

/// Divides `f32`s, and takes their square roots, as `f64`s. Those have more than twice the digits, so rounding twice gives
/// the correctly rounded result. The operands are scaled by powers of two, or a compiler would undo all this.
pub fn widen_divisions(program: &mut Program) {
    rewrite_program(&mut Widener, program);
}

struct Widener;

impl Rewriter for Widener {
    fn expr(&mut self, expr: &mut Expr) {
        rewrite_expr(self, expr);
        let scaled = |value: Expr, factor: f64| value.binary(BinaryOp::Mul, Expr::word(Scalar::F64, factor.to_bits()));
        let wide = |value: &Expr| scaled(value.clone().cast(Scalar::F64), 4.0);
        let exact = match &*expr.kind {
            _ if expr.ty != Scalar::F32 => return,
            Kind::Binary { op: BinaryOp::Div, left, right } => wide(left).binary(BinaryOp::Div, wide(right)),
            Kind::Unary { op: UnaryOp::Sqrt, operand } => scaled(wide(operand).unary(UnaryOp::Sqrt), 0.5),
            _ => return,
        };
        *expr = exact.cast(Scalar::F32);
    }
}
