//! Expressions: the dispatch on their kind, operators, and values built from parts.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprBinary, ExprPath, ExprRange, ExprUnary, Member, RangeLimits, UnOp};

use super::literal::{NOT_A_NUMBER, Number};
use super::place::Access;
use super::{Fact, Pair, Translator, Witness, linked, optional, pattern};
use crate::{hygiene, names};

pub(super) fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => hygiene::spelling(name),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(super) fn limits(limits: RangeLimits) -> TokenStream {
    match limits {
        RangeLimits::HalfOpen(_) => quote!(Limits::HalfOpen),
        RangeLimits::Closed(_) => quote!(Limits::Closed),
    }
}

/// Each `None` can have another type, so it is never a capture, which all its uses would share.
pub(super) fn is_none(path: &ExprPath) -> bool {
    let mut names = path.path.segments.iter().rev().map(|segment| hygiene::spelling(&segment.ident));
    names.next().is_some_and(|last| last == "None")
        && names.next().map_or(path.qself.is_none(), |owner| owner == "Option" || owner == "__ek")
}

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Pair {
        if let Some(number) = Number::signed(expr) {
            return self.number(expr, number);
        }
        if let Some(path) = self.captured_path(expr) {
            return self.capture_by_value(path);
        }
        match expr {
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Group(inner) => self.expr(&inner.expr),
            Expr::Path(path) if is_none(path) => self.construct(&quote!(#path), &[], None, |_, _| quote!(#path)),
            Expr::Path(path) if self.local(path).is_none() => self.constant(&self.item(path)),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.read_place(expr),
            Expr::Const(_) => self.constant(expr),
            Expr::Unary(unary) => self.unary(expr, unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(assign),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Reference(reference) if reference.mutability.is_some() => self.borrow_mutably(&reference.expr, &mut Access::default()),
            Expr::Reference(reference) if let Some(number) = Number::signed(&reference.expr) => self.promoted(reference, number),
            Expr::Reference(reference) => {
                let Pair { native, tree } = self.read_place(&reference.expr);
                let span = names::generated(reference.and_token.span);
                Pair::new(quote_spanned!(span=> &#native), quote!(E::Borrow(&#tree, Mutability::Immutable)))
            }
            Expr::Tuple(tuple) => {
                let (natives, trees) = self.exprs(&tuple.elems);
                let span = names::generated(tuple.paren_token.span.join());
                Pair::new(quote_spanned!(span=> (#(#natives,)*)), quote!(E::Tuple(&[#(#trees),*])))
            }
            Expr::Array(array) => {
                let (natives, trees) = self.exprs(&array.elems);
                let span = names::generated(array.bracket_token.span.join());
                Pair::new(quote_spanned!(span=> [#(#natives),*]), quote!(E::Array(&[#(#trees),*])))
            }
            Expr::Repeat(repeat) => {
                let Pair { native, tree } = self.expr(&repeat.expr);
                let at = repeat.bracket_token.span.join();
                let (Witness { name, number }, len) = (self.witness(Fact::Type, at), &repeat.len);
                Pair::new(
                    quote_spanned!(names::generated(at)=> #name.pin([#native; #len])),
                    quote!(E::Repeat(#number, &#tree)),
                )
            }
            Expr::Struct(record) => {
                let fields: Vec<(Member, &Expr)> =
                    record.fields.iter().map(|field| (field.member.clone(), &field.expr)).collect();
                let (path, span) = (&record.path, names::generated(record.path.span()));
                let members = fields.iter().map(|(member, _)| member);
                let build = |values: &[TokenStream], rest| quote_spanned!(span=> #path { #(#members: #values,)* #rest });
                self.construct(&quote_spanned!(span=> #path { .. }), &fields, record.rest.as_deref(), build)
            }
            Expr::Range(range) => self.range(range),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Closure(closure) => {
                let Pair { native, tree } = self.closure(closure);
                Pair::new(quote_spanned!(names::origin()=> ::core::convert::identity(#native)), tree)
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
            Ok(expr) => {
                self.refuse_attributes(|visitor| visitor.visit_expr(&expr));
                self.expr(&expr)
            }
            Err(error) => {
                self.errors.push(error);
                Pair::default()
            }
        }
    }

    /// An expression that rustc evaluates, and that names no variable.
    pub(super) fn constant(&mut self, tokens: &impl ToTokens) -> Pair {
        let Witness { name, number } = self.witness(Fact::Constant, tokens.span());
        let span = names::generated(tokens.span());
        Pair::new(quote_spanned!(span=> #name.constant(|| #tokens)), quote!(E::Constant(#number)))
    }

    /// `Path(a, b)`. Its probe is a pattern, so rustc refuses a function in the place of a constructor.
    pub(super) fn tuple_record(&mut self, path: &ExprPath, fields: &[(Member, &Expr)]) -> Pair {
        let span = names::generated(path.span());
        let build = |values: &[TokenStream], _| quote_spanned!(span=> #path(#(#values),*));
        self.construct(&quote_spanned!(span=> #path(..)), fields, None, build)
    }

    /// A struct or a variant, which `pattern` matches. `build` makes it from its fields and its `..base`.
    fn construct(
        &mut self,
        pattern: &TokenStream,
        fields: &[(Member, &Expr)],
        rest: Option<&Expr>,
        build: impl FnOnce(&[TokenStream], Option<TokenStream>) -> TokenStream,
    ) -> Pair {
        let (natives, trees) = self.exprs(fields.iter().map(|&(_, expr)| expr));
        let (rest, rest_tree): (Option<TokenStream>, Option<TokenStream>) =
            rest.map(|rest| self.expr(rest)).map(|Pair { native, tree }| (quote!(..#native), tree)).unzip();
        let (names, rest_tree) = (fields.iter().map(|(member, _)| member_name(member)), optional(rest_tree));
        let Witness { name: ty, number } = self.witness(Fact::Type, pattern.span());
        let Witness { name: variant, number: variant_number } = self.witness(Fact::Variant, pattern.span());
        let matcher = pattern::matcher(pattern, ty.span());
        let probe = quote_spanned!(ty.span()=> #variant.matching(#matcher).observe(&#ty.conjure()););
        Pair::new(
            linked(&build(&natives, rest), &ty, &probe),
            quote!(E::Construct(#number, #variant_number, &[#((#names, #trees)),*], #rest_tree)),
        )
    }

    fn range(&mut self, range: &ExprRange) -> Pair {
        let [start, end] = [&range.start, &range.end].map(|bound| bound.as_ref().map(|bound| self.expr(bound)));
        let (at, is_closed) = (range.limits.span(), matches!(range.limits, RangeLimits::Closed(_)));
        let span = names::generated(at);
        let native = match [&start, &end].map(|bound| bound.as_ref().map(|bound| &bound.native)) {
            [Some(start), Some(end)] if is_closed => quote_spanned!(span=> __ek::RangeInclusive::new(#start, #end)),
            [Some(start), Some(end)] => quote_spanned!(span=> (__ek::Range { start: #start, end: #end })),
            [None, Some(end)] if is_closed => quote_spanned!(span=> (..=(#end))),
            [None, Some(end)] => quote_spanned!(span=> (..(#end))),
            [None, None] => quote_spanned!(span=> (..)),
            [Some(first), None] => {
                let (Pair { native: site, tree: location }, tree) = (self.site(at), start.iter().map(|it| &it.tree));
                let native = quote_spanned!(span=> __ek::OpenRange::new(#first, #site));
                return Pair::new(native, quote!(E::OpenRange(#(&#tree)*, #location)));
            }
        };
        let ([start, end], limits) =
            ([start, end].map(|bound| optional(bound.map(|it| it.tree))), limits(range.limits));
        Pair::new(native, quote!(E::Range(#start, #end, #limits)))
    }

    fn unary(&mut self, whole: &Expr, unary: &ExprUnary) -> Pair {
        let method: &str = match unary.op {
            UnOp::Neg(_) => "neg",
            UnOp::Not(_) => "not",
            _ => {
                let (Pair { native, tree }, Witness { name, number }) =
                    (self.read_place(whole), self.witness(Fact::IsReference, unary.op.span()));
                return Pair::new(linked(&native, &name, &TokenStream::new()), quote!(E::Read(#number, &#tree)));
            }
        };
        let at = unary.op.span();
        let Pair { native: operand, tree } = self.expr(&unary.expr);
        let Pair { native, tree: callee } = self.operation(method, &[operand], at);
        Pair::new(native, quote!(E::Call(#callee, &[#tree])))
    }

    fn binary(&mut self, binary: &ExprBinary) -> Pair {
        let (at, span) = (binary.op.span(), names::generated(binary.op.span()));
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
                Pair::new(
                    quote_spanned!(span=> &{ #native }),
                    quote!(E::Borrow(&E::Block(&[], Some(&#tree)), Mutability::Immutable)),
                )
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
        let span = names::generated(at);
        let (method, name) = (Ident::new(method, span), self.temporary(at));
        let call = |site: &TokenStream| quote_spanned!(span=> __ek::applied::#method(#name, #site));
        let Pair { native, tree } = self.through_shim(at, call, |_| TokenStream::new());
        Pair::new(quote_spanned!(span=> (match (#(#operands,)*) { #name => #native })), tree)
    }
}

/// The method behind an operator. `&&` and `||` have none.
pub(super) fn operator_method(operator: BinOp) -> Option<&'static str> {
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
