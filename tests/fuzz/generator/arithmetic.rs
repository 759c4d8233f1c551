//! Random operations on numbers and `bool`.

use crate::kind::Kind;
use crate::program::Program;
use crate::types::{Type, U32};

impl Program {
    pub fn truth(&mut self, depth: usize) -> String {
        let (number, comparison) =
            (Type::number(&mut self.random), self.random.pick(&["==", "!=", "<", "<=", ">", ">="]));
        match self.random.below(9) {
            8 => {
                let [a, b] = [(); 2].map(|()| self.frozen(&Type::Enum("Phase"), depth));
                Kind::OwnEquality.tag(format!("({a} {} {b})", self.random.pick(&["==", "!="])))
            }
            0..3 => {
                let operator = self.random.pick(&["&&", "&&", "||", "||", "&", "|", "^"]);
                format!("({} {operator} {})", self.expression(&Type::Bool, depth), self.expression(&Type::Bool, depth))
            }
            3 => format!("(!{})", self.expression(&Type::Bool, depth)),
            4 => {
                let ty = Type::any(&mut self.random, 2);
                format!("({} == {})", self.frozen(&ty, depth), self.frozen(&ty, depth))
            }
            5 if matches!(number, Type::Float(_)) => {
                format!("{}.is_{}()", self.expression(&number, depth), self.random.pick(&["nan", "finite", "normal"]))
            }
            _ => format!("({} {comparison} {})", self.expression(&number, depth), self.operand(&number, depth)),
        }
    }

    /// The cast gives its type to the literal, which is therefore rounded once and may exceed an `i32`.
    fn literal_under_cast(&mut self, ty: &Type, depth: usize) -> String {
        let literal = match ty {
            // Rounding these to `f64` first gives another `f32`.
            Type::Float(_) => self.random.pick(&["1.00000005960464477539062500001", "-16777217.0000000001"]).to_owned(),
            _ => ty.literal(&mut self.random),
        };
        let statement = self.scoped(|this| this.statement(depth));
        let ending = self.random.pick(&["@", "(@)", "{ @ }", "const { @ }"]).replace('@', &literal);
        Kind::LiteralUnderCast.tag(format!("({{ {statement} {ending} }} as {ty})"))
    }

    pub fn integer(&mut self, ty: &Type, depth: usize) -> String {
        match self.random.below(16) {
            0 => return self.literal_under_cast(ty, depth),
            1 => return self.const_function(ty, depth),
            2..5 => return format!("({} as {ty})", self.namesake(depth)),
            5 => {
                let from = Type::fieldless(&mut self.random);
                return Kind::Discriminant.tag(format!("({} as {ty})", self.expression(&from, depth)));
            }
            _ => {}
        }
        if self.random.one_in(5) {
            let from = if self.random.one_in(8) { Type::Bool } else { Type::number(&mut self.random) };
            return format!("({} as {ty})", self.expression(&from, depth));
        }
        let left = self.expression(ty, depth);
        match self.random.below(if self.risky { 14 } else { 11 }) {
            0..4 => {
                let methods = [
                    "wrapping_add",
                    "wrapping_sub",
                    "wrapping_mul",
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "min",
                    "max",
                    "midpoint",
                ];
                format!("{left}.{}({})", self.random.pick(&methods), self.operand(ty, depth))
            }
            4 | 5 => format!("({left} {} {})", self.random.pick(&["&", "|", "^"]), self.operand(ty, depth)),
            6 => format!("({left} {} ({} & 63 | 1))", self.random.pick(&["/", "%"]), self.expression(ty, depth)),
            7 => {
                format!("({left} {} ({} % {ty}::BITS))", self.random.pick(&["<<", ">>"]), self.expression(&U32, depth))
            }
            8 => {
                let method =
                    self.random.pick(&["rotate_left", "rotate_right", "wrapping_shl", "wrapping_shr", "wrapping_pow"]);
                format!("{left}.{method}({})", self.operand(&U32, depth))
            }
            9 => {
                let methods =
                    ["count_ones", "leading_zeros", "trailing_zeros", "reverse_bits", "swap_bytes", "wrapping_neg"];
                format!("({left}.{}() as {ty})", self.random.pick(&methods))
            }
            10 => format!("(!{left})"),
            11 if ty.is_signed() => format!("(-{left})"),
            _ => format!(
                "({left} {} {})",
                self.random.pick(&["+", "-", "*", "/", "%", "<<", ">>"]),
                self.expression(ty, depth)
            ),
        }
    }

    pub fn float(&mut self, ty: &Type, depth: usize) -> String {
        match self.random.below(10) {
            0 => return self.literal_under_cast(ty, depth),
            1 => return self.const_function(ty, depth),
            _ => {}
        }
        if self.random.one_in(5) {
            let from = Type::number(&mut self.random);
            return format!("({} as {ty})", self.expression(&from, depth));
        }
        let left = self.expression(ty, depth);
        match self.random.below(10) {
            0..5 => {
                format!("({left} {} {})", self.random.pick(&["+", "-", "*", "*", "/", "%"]), self.operand(ty, depth))
            }
            5 => format!("(-{left})"),
            6 => format!("{left}.mul_add({}, {})", self.operand(ty, depth), self.operand(ty, depth)),
            // Adding 0 makes either zero positive.
            7 => format!("({left}.{}({}) + 0.0)", self.random.pick(&["min", "max"]), self.operand(ty, depth)),
            _ => {
                let methods = [
                    "abs",
                    "sqrt",
                    "floor",
                    "ceil",
                    "trunc",
                    "round",
                    "round_ties_even",
                    "fract",
                    "recip",
                    "signum",
                    "next_up",
                    "next_down",
                ];
                format!("{left}.{}()", self.random.pick(&methods))
            }
        }
    }
}
