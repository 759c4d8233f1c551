//! Checks that fault where a kernel makes a NaN or an infinity.
//!
//! An operator or a function of the library is judged as a whole, by its operands and its result. The math functions
//! make such values on purpose, and throw them away.

use einkorn_ir::{BinaryOp, Cause, Expr, Renderer, Scalar, UnaryOp};

use super::value::Val;
use super::{Flow, Lowering};
use crate::{Description, Intrinsic, Site};

/// A fault's words are the operation's name, in this many bytes, and then the result and the operands.
const NAME_BYTES: usize = 16;

/// Whether it is a fault to make a NaN or an infinity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum NonFinite {
    #[default]
    Allowed,
    Faults,
}

impl Lowering {
    /// Runs `lower` with the checks off.
    pub(super) fn unchecked<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.non_finite, NonFinite::Allowed);
        let result = lower(self);
        self.non_finite = outer;
        result
    }

    /// The name of a call that is to be judged as a whole. What takes a reference, an array or a closure is not, and
    /// the operations inside it are.
    pub(super) fn checked_name(&self, callee: &Description, arguments: &[Val]) -> Option<&'static str> {
        if self.non_finite == NonFinite::Allowed || !arguments.iter().all(is_numbers) {
            return None;
        }
        match callee {
            Description::Tree(function, _) => function.tracks_caller.then_some(function.name),
            Description::Intrinsic(Intrinsic::Operator(op)) => Some(match op {
                BinaryOp::Add => "+",
                BinaryOp::Sub => "-",
                BinaryOp::Mul => "*",
                BinaryOp::Div => "/",
                _ => "%",
            }),
            Description::Intrinsic(Intrinsic::Unary(UnaryOp::Sqrt)) => Some("sqrt"),
            Description::Intrinsic(Intrinsic::MulAdd) => Some("mul_add"),
            Description::Intrinsic(_) => None,
        }
    }

    /// Faults if `result` has an infinity and the operands were finite, or has a NaN and the operands had none.
    pub(super) fn check_finite(&mut self, name: &str, operands: &[Val], result: &Val, site: Site) -> Flow<()> {
        if self.non_finite == NonFinite::Allowed {
            return Ok(());
        }
        let (operands, results) = (self.floats(operands)?, self.floats(std::slice::from_ref(result))?);
        // A function of no floats, such as `infinity` or `from_bits`, gives what it was asked for.
        if operands.is_empty() {
            return Ok(());
        }
        let is_finite = |x: &Expr| {
            x.clone().unary(UnaryOp::Abs).binary(BinaryOp::Lt, Expr::word(Scalar::F64, f64::INFINITY.to_bits()))
        };
        let is_number = |x: &Expr| x.clone().binary(BinaryOp::Eq, x.clone());
        let mut bytes = [0; NAME_BYTES];
        bytes.iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte);
        let name = bytes.as_chunks().0.iter().map(|&word| Expr::word(Scalar::U64, u64::from_le_bytes(word)));
        for result in &results {
            let is_first_to_fail = |test: &dyn Fn(&Expr) -> Expr| {
                operands
                    .iter()
                    .map(test)
                    .fold(test(result).unary(UnaryOp::Not), |all, next| all.binary(BinaryOp::And, next))
            };
            let is_made = is_first_to_fail(&is_finite).binary(BinaryOp::Or, is_first_to_fail(&is_number));
            let words = name.clone().chain([result].into_iter().chain(&operands).map(Expr::to_word)).collect();
            self.fault_if(is_made, site, Cause::Formatted(Renderer { render, runs_user_code: false }), words)?;
        }
        Ok(())
    }

    /// The floats among these numbers and their fields, as `f64`s.
    fn floats(&mut self, values: &[Val]) -> Flow<Vec<Expr>> {
        let mut floats = Vec::new();
        for value in values {
            match value {
                Val::Record(_) => floats.extend(self.floats(&value.parts()?)?),
                Val::Scalar(_) | Val::Cell(_) => {
                    let number = self.number(value)?;
                    floats.extend(number.ty.is_float().then(|| self.share("", number.cast(Scalar::F64))));
                }
                _ => {}
            }
        }
        Ok(floats)
    }
}

/// Whether it is a number, or a struct of them.
fn is_numbers(value: &Val) -> bool {
    match value {
        Val::Record(fields) => fields.iter().all(|(_, field)| is_numbers(field)),
        other => matches!(other, Val::Scalar(_) | Val::Cell(_)),
    }
}

fn render(words: &[u64]) -> String {
    let (name, floats) = words.split_at(NAME_BYTES / size_of::<u64>());
    let name: String =
        name.iter().flat_map(|word| word.to_le_bytes()).filter(|&byte| byte != 0).map(char::from).collect();
    let floats: Vec<_> = floats.iter().map(|&word| format!("{:?}", f64::from_bits(word))).collect();
    format!("`{name}` made {} from {}", floats[0], floats[1..].join(" and "))
}
