//! Literals and casts, whose types only rustc knows.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprBlock, ExprCast, ExprConst, ExprReference, Lit, Stmt, Type, UnOp};

use super::{Fact, Pair, Translator, Witness, unwrapped};
use crate::names;

/// A number, read in each way that its type may turn out to need.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(u64),
    Float(f32, f64),
}

impl Number {
    pub(super) fn of(literal: &Lit) -> Option<Self> {
        let float = |digits: &str| Some(Self::Float(digits.parse().ok()?, digits.parse().ok()?));
        match literal {
            Lit::Int(integer) if integer.suffix().starts_with('f') => float(integer.base10_digits()),
            Lit::Int(integer) => Some(Self::Integer(integer.base10_parse::<i128>().ok()? as u64)),
            Lit::Float(number) => float(number.base10_digits()),
            Lit::Byte(byte) => Some(Self::Integer(byte.value().into())),
            Lit::Bool(truth) => Some(Self::Integer(truth.value.into())),
            _ => None,
        }
    }

    /// A literal with a minus sign is one number: `-128i8` has no positive half.
    pub(super) fn signed(expr: &Expr) -> Option<Self> {
        match unwrapped(expr) {
            Expr::Lit(literal) => Self::of(&literal.lit),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match unwrapped(&unary.expr) {
                Expr::Lit(literal) => Some(Self::of(&literal.lit)?.negated()),
                _ => None,
            },
            _ => None,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Integer(bits) => Self::Integer(bits.wrapping_neg()),
            Self::Float(single, double) => Self::Float(-single, -double),
        }
    }

    pub(super) fn tree(self) -> TokenStream {
        match self {
            Self::Integer(bits) => quote!(Literal::Integer(#bits)),
            Self::Float(single, double) => {
                let (single, double) = (single.to_bits(), double.to_bits());
                quote!(Literal::Float(#single, #double))
            }
        }
    }
}

/// A cast gives its type to a literal that ends its operand, as in `3_000_000_000 as u64`. A witness around the literal
/// stops that, so this names the witness's method that does it instead.
fn hint(operand: &Expr) -> Option<&'static str> {
    match unwrapped(operand) {
        Expr::Lit(literal) if literal.lit.suffix().is_empty() => match literal.lit {
            Lit::Int(_) => Some("hint_integer"),
            Lit::Float(_) => Some("hint_float"),
            _ => None,
        },
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => hint(&unary.expr),
        Expr::Block(ExprBlock { block, .. }) | Expr::Const(ExprConst { block, .. }) => match block.stmts.last()? {
            Stmt::Expr(tail, None) => hint(tail),
            _ => None,
        },
        _ => None,
    }
}

pub(super) const NOT_A_NUMBER: &str = "a kernel has no strings or characters, except as literal arguments of `println!` and `assert!`; use a number, or a byte such as `b'a'`";

impl Translator {
    pub(super) fn number(&mut self, expr: &Expr, number: Number) -> Pair {
        let Witness { name, number: witness } = self.witness(Fact::Type, expr.span());
        let (literal, span) = (number.tree(), names::generated(expr.span()));
        Pair::new(quote_spanned!(span=> #name.pin(#expr)), quote!(E::Literal(#witness, #literal)))
    }

    /// `&1.0`, which lives for ever as long as nothing comes between the two.
    pub(super) fn promoted(&mut self, reference: &ExprReference, number: Number) -> Pair {
        let (Witness { name, number: witness }, literal) =
            (self.witness(Fact::Type, reference.expr.span()), number.tree());
        Pair::new(
            quote_spanned!(names::generated(reference.span())=> #name.pin_behind(#reference)),
            quote!(E::Borrow(&E::Literal(#witness, #literal), Mutability::Immutable)),
        )
    }

    pub(super) fn cast(&mut self, cast: &ExprCast) -> Pair {
        let Witness { name, number: witness } = self.witness(Fact::Type, cast.ty.span());
        let Pair { mut native, tree } = self.expr(&cast.expr);
        if let Some(method) = hint(&cast.expr).filter(|_| !matches!(*cast.ty, Type::Infer(_))) {
            let method = Ident::new(method, name.span());
            native = quote_spanned!(name.span()=> #name.#method(#native));
        }
        let (ty, span): (&syn::Type, Span) = (&cast.ty, names::generated(cast.as_token.span));
        let location = names::location(cast.as_token.span);
        Pair::new(quote_spanned!(span=> #name.pin((#native) as #ty)), quote!(E::Cast(#witness, &#tree, #location)))
    }
}
