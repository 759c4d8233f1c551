//! Expressions: the dispatch on their kind, operators, and values built from parts.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprRange, ExprUnary, Member, RangeLimits, UnOp};

use super::literal::{NOT_A_NUMBER, Number};
use super::{Fact, Pair, Slot, Translator, optional};
use crate::names;

pub(super) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Pair {
        if let Some(refused) = self.refuse_conditional(expr) {
            return refused;
        }
        if let Some(number) = Number::signed(expr) {
            return self.number(expr, number);
        }
        if let Some(path) = self.captured_path(expr) {
            return self.capture_by_value(path);
        }
        match expr {
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Group(inner) => self.expr(&inner.expr),
            Expr::Path(path)
                if self.local(path).is_none()
                    && path.path.segments.last().is_some_and(|last| last.ident != "None") =>
            {
                self.constant(expr)
            }
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.read_place(expr),
            Expr::Const(_) => self.constant(expr),
            Expr::Unary(unary) => self.unary(expr, unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Reference(reference) if reference.mutability.is_some() => self.borrow_mutably(&reference.expr),
            Expr::Reference(reference) => {
                let Pair { native, tree } = self.read_place(&reference.expr);
                let span: Span = names::generated(reference.and_token.span);
                Pair::new(quote_spanned!(span=> &#native), quote!(E::Borrow(&#tree, false)))
            }
            Expr::Tuple(tuple) => {
                let (natives, trees) = self.exprs(&tuple.elems);
                let span: Span = names::generated(tuple.paren_token.span.join());
                Pair::new(quote_spanned!(span=> (#(#natives,)*)), quote!(E::Tuple(&[#(#trees),*])))
            }
            Expr::Array(array) => {
                let (natives, trees) = self.exprs(&array.elems);
                let span: Span = names::generated(array.bracket_token.span.join());
                Pair::new(quote_spanned!(span=> [#(#natives),*]), quote!(E::Array(&[#(#trees),*])))
            }
            Expr::Repeat(repeat) => {
                let Pair { native, tree } = self.expr(&repeat.expr);
                let at: Span = repeat.bracket_token.span.join();
                let (Slot { name, number }, len) = (self.slot(Fact::Type, at), &repeat.len);
                Pair::new(
                    quote_spanned!(names::generated(at)=> #name.pin([#native; #len])),
                    quote!(E::Repeat(#number, &#tree)),
                )
            }
            Expr::Struct(record) => {
                let fields: Vec<(Member, &Expr)> =
                    record.fields.iter().map(|field| (field.member.clone(), &field.expr)).collect();
                self.record(&record.path, &fields, record.rest.as_deref())
            }
            Expr::Range(range) => self.range(range),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => {
                let Pair { native, tree } = self.closure(closure, false);
                Pair::new(quote_spanned!(Span::mixed_site()=> ::core::convert::identity(#native)), tree)
            }
            Expr::Block(block) => self.labelled_block(block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::Loop(repeat) => self.endless_loop(repeat),
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Break(jump) => self.break_out(jump),
            Expr::Continue(jump) => self.continue_loop(jump),
            Expr::Return(jump) => self.return_early(jump),
            Expr::Try(attempt) => self.attempt(attempt),
            Expr::Macro(invocation) => self.standard_macro(&invocation.mac),
            Expr::Lit(_) => self.refuse(expr, NOT_A_NUMBER),
            Expr::Unsafe(block) => self.refuse(block.unsafe_token, "a kernel cannot hold `unsafe` code; index views as usual, and bounds checks that cannot fail are removed"),
            Expr::Async(_) | Expr::Await(_) => self.refuse(expr, "a kernel cannot be `async`; a launch on a GPU already returns before it has run"),
            _ => self.refuse(expr, "this kind of expression cannot run in a kernel; compute it before the launch, and capture the result"),
        }
    }

    pub(super) fn exprs<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> (Vec<TokenStream>, Vec<TokenStream>) {
        Pair::unzip(exprs.into_iter().map(|expr| self.expr(expr)))
    }

    /// Translates an expression that the macro wrote in place of the user's.
    pub(super) fn desugared(&mut self, tokens: TokenStream) -> Pair {
        match syn::parse2::<Expr>(tokens) {
            Ok(expr) => self.expr(&expr),
            Err(error) => {
                self.errors.push(error);
                Pair::default()
            }
        }
    }

    /// An expression that rustc evaluates, and that names no variable.
    pub(super) fn constant(&mut self, tokens: &impl ToTokens) -> Pair {
        let Slot { name, number } = self.slot(Fact::Constant, tokens.span());
        let span: Span = names::generated(tokens.span());
        Pair::new(quote_spanned!(span=> #name.constant(|| #tokens)), quote!(E::Constant(#number)))
    }

    /// A struct or a variant. Tuple structs take this form too, which no function can.
    pub(super) fn record(&mut self, path: &syn::Path, fields: &[(Member, &Expr)], rest: Option<&Expr>) -> Pair {
        let variant: String = path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default();
        self.construct(quote!(#path), path.span(), &variant, fields, rest)
    }

    pub(super) fn construct(
        &mut self,
        path: TokenStream,
        at: Span,
        variant: &str,
        fields: &[(Member, &Expr)],
        rest: Option<&Expr>,
    ) -> Pair {
        let (natives, trees) = self.exprs(fields.iter().map(|&(_, expr)| expr));
        let (rest, rest_tree): (Option<TokenStream>, Option<TokenStream>) =
            rest.map(|rest| self.expr(rest)).map(|Pair { native, tree }| (quote!(..#native), tree)).unzip();
        let members = fields.iter().map(|(member, _)| member);
        let names = fields.iter().map(|(member, _)| member_name(member));
        let (Slot { name, number }, rest_tree) = (self.slot(Fact::Type, at), optional(rest_tree));
        Pair::new(
            quote_spanned!(names::generated(at)=> #name.pin(#path { #(#members: #natives,)* #rest })),
            quote!(E::Construct(#number, #variant, &[#((#names, #trees)),*], #rest_tree)),
        )
    }

    fn range(&mut self, range: &ExprRange) -> Pair {
        let Some(start) = &range.start else {
            return self.refuse(range, "a range in a kernel needs a start; write `0..n`");
        };
        let Pair { native: start, tree: start_tree } = self.expr(start);
        let (end, end_tree): (Option<TokenStream>, Option<TokenStream>) =
            range.end.as_ref().map(|end| self.expr(end)).map(|end| (end.native, end.tree)).unzip();
        let (span, end_tree) = (names::generated(range.limits.span()), optional(end_tree));
        let inclusive: bool = matches!(range.limits, RangeLimits::Closed(_));
        let native: TokenStream = match end {
            Some(end) if inclusive => quote_spanned!(span=> __ek::RangeInclusive::new(#start, #end)),
            Some(end) => quote_spanned!(span=> (__ek::Range { start: #start, end: #end })),
            None => quote_spanned!(span=> (__ek::RangeFrom { start: #start })),
        };
        Pair::new(native, quote!(E::Range(&#start_tree, #end_tree, #inclusive)))
    }

    fn unary(&mut self, whole: &Expr, unary: &ExprUnary) -> Pair {
        let method: &str = match unary.op {
            UnOp::Neg(_) => "neg",
            UnOp::Not(_) => "not",
            _ => return self.read_place(whole),
        };
        let at: Span = unary.op.span();
        let Pair { native: operand, tree } = self.expr(&unary.expr);
        let Pair { native, tree: callee } = self.operation(method, &[operand], at);
        Pair::new(native, quote!(E::Call(#callee, &[#tree])))
    }

    fn binary(&mut self, binary: &ExprBinary) -> Pair {
        let (at, span): (Span, Span) = (binary.op.span(), names::generated(binary.op.span()));
        let Some(method) = operator_method(binary.op) else {
            let Pair { native: left, tree: left_tree } = self.expr(&binary.left);
            let Pair { native: right, tree: right_tree } = self.expr(&binary.right);
            return if matches!(binary.op, BinOp::And(_)) {
                Pair::new(quote_spanned!(span=> ((#left) && (#right))), quote!(E::And(&#left_tree, &#right_tree)))
            } else {
                Pair::new(quote_spanned!(span=> ((#left) || (#right))), quote!(E::Or(&#left_tree, &#right_tree)))
            };
        };
        if method.ends_with("_assign") {
            return self.compound(binary, method);
        }
        let mut operand = |expr: &Expr| -> Pair {
            let Pair { native, tree } = self.expr(expr);
            if matches!(method, "eq" | "ne" | "lt" | "le" | "gt" | "ge") {
                Pair::new(quote_spanned!(span=> &{ #native }), tree)
            } else {
                Pair::new(native, tree)
            }
        };
        let Pair { native: left, tree: left_tree } = operand(&binary.left);
        let Pair { native: right, tree: right_tree } = operand(&binary.right);
        let Pair { native, tree: callee } = self.operation(method, &[left, right], at);
        Pair::new(native, quote!(E::Call(#callee, &[#left_tree, #right_tree])))
    }

    /// Applies the operator whose method is `method`. The operands get a name with the operator's
    /// span, so that rustc reports a missing impl there.
    pub(super) fn operation(&mut self, method: &str, operands: &[TokenStream], at: Span) -> Pair {
        let span: Span = names::generated(at);
        let (method, name): (Ident, Ident) = (Ident::new(method, span), self.temporary(at));
        let Pair { native, tree } =
            self.through_twin(at, |site| quote_spanned!(span=> __ek::applied::#method(#name, #site)));
        Pair::new(quote_spanned!(span=> (match (#(#operands,)*) { #name => #native })), tree)
    }
}

/// The method behind an operator. `&&` and `||` have none.
fn operator_method(operator: BinOp) -> Option<&'static str> {
    Some(match operator {
        BinOp::Add(_) => "add",
        BinOp::Sub(_) => "sub",
        BinOp::Mul(_) => "mul",
        BinOp::Div(_) => "div",
        BinOp::Rem(_) => "rem",
        BinOp::BitXor(_) => "bitxor",
        BinOp::BitAnd(_) => "bitand",
        BinOp::BitOr(_) => "bitor",
        BinOp::Shl(_) => "shl",
        BinOp::Shr(_) => "shr",
        BinOp::Eq(_) => "eq",
        BinOp::Ne(_) => "ne",
        BinOp::Lt(_) => "lt",
        BinOp::Le(_) => "le",
        BinOp::Ge(_) => "ge",
        BinOp::Gt(_) => "gt",
        BinOp::AddAssign(_) => "add_assign",
        BinOp::SubAssign(_) => "sub_assign",
        BinOp::MulAssign(_) => "mul_assign",
        BinOp::DivAssign(_) => "div_assign",
        BinOp::RemAssign(_) => "rem_assign",
        BinOp::BitXorAssign(_) => "bitxor_assign",
        BinOp::BitAndAssign(_) => "bitand_assign",
        BinOp::BitOrAssign(_) => "bitor_assign",
        BinOp::ShlAssign(_) => "shl_assign",
        BinOp::ShrAssign(_) => "shr_assign",
        _ => return None,
    })
}
