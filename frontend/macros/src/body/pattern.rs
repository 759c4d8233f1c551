//! Patterns. As rustc's lints expect, a capitalised name is a constant or a variant, and any other
//! is a new variable. rustc refuses a name that is not what it seems.
//!
//! Which variant a path means, and whether a variable is a reference, depend on the type of what is matched.
//! A probe finds each out. It matches a stand-in for the scrutinee against the path to that part of the pattern.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Pat, PatIdent, Token, Type, UnOp};

use super::expression::{limits, member_name};
use super::literal::{NOT_A_NUMBER, Number};
use super::place::{Access, Use};
use super::{Fact, Pair, Translator, Witness, never_run, optional, unwrapped};
use crate::names;

/// What a pattern needs to know of the place that it is matched against.
pub(super) struct Scrutinee {
    /// A place of the same type, for probes. It is empty if the pattern needs none.
    echo: TokenStream,
    /// The variable that the echo names.
    root: Option<Ident>,
    /// It is behind a `*`, so only rustc knows which of its parts are references.
    is_dereferenced: bool,
    /// It comes from `slice_mut`, so a `mut` variable in it is there to write a view, and does not change itself.
    holds_view: bool,
}

impl Scrutinee {
    pub(super) fn unknown() -> Self {
        Self { echo: TokenStream::new(), root: None, is_dereferenced: false, holds_view: false }
    }

    /// The scrutinee, as the value of `expr`.
    pub(super) fn of(self, expr: &Expr) -> Self {
        Self { holds_view: is_subview(expr), ..self }
    }

    pub(super) fn variable(name: &Ident) -> Self {
        Self { echo: quote!(#name), ..Self::unknown() }
    }

    /// The scrutinee as it is once it has been coerced to `ty`.
    pub(super) fn annotated(self, ty: Option<&Type>) -> Self {
        let (Some(ty), echo) = (ty, &self.echo) else { return self };
        Self { echo: quote_spanned!(names::origin()=> { let __coerced: #ty = *__ek::like(&#echo); __coerced }), ..self }
    }
}

/// A translated pattern, and the probes that must follow it.
pub(super) struct Bound {
    pub(super) native: TokenStream,
    pub(super) tree: TokenStream,
    pub(super) probes: TokenStream,
}

/// Where a part stands in its pattern.
#[derive(Clone, Copy)]
struct Context<'a> {
    scrutinee: &'a Scrutinee,
    /// Variables from this number on belong to the pattern, in which alternatives repeat them.
    first: u32,
    refutable: bool,
    is_dereferenced: bool,
    /// Makes the whole pattern from one for this part, with nothing else in it.
    surround: &'a dyn Fn(TokenStream) -> TokenStream,
}

impl Context<'_> {
    /// A probe that runs `action` where `part` stands for this part.
    fn probe(&self, part: TokenStream, action: &TokenStream, span: Span) -> TokenStream {
        let (pattern, echo) = ((self.surround)(part), &self.scrutinee.echo);
        quote_spanned! {span=>
            #[allow(unreachable_patterns)]
            match *__ek::like(&#echo) { #pattern => { #action } _ => {} }
        }
    }
}

impl Translator {
    /// The place that `patterns` are matched against. With `needs_type`, they may hold probes.
    pub(super) fn scrutinee(&mut self, expr: &Expr, patterns: &[&Pat], needs_type: bool) -> (Pair, Scrutinee) {
        let is_dereferenced = matches!(unwrapped(expr), Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)));
        let mut access = if needs_type || is_dereferenced { Access::echoed() } else { Access::default() };
        let place = if patterns.iter().any(|pattern| borrows_mutably(pattern)) {
            let Pair { native, tree } = self.borrow_mutably(expr, &mut access);
            Pair::new(quote_spanned!(names::generated(expr.span())=> (*#native)), quote!(E::Deref(&#tree)))
        } else {
            self.place(expr, Use::Read, &mut access)
        };
        (
            place,
            Scrutinee {
                echo: access.echo.unwrap_or_default(),
                root: access.root,
                is_dereferenced,
                holds_view: is_subview(expr),
            },
        )
    }

    pub(super) fn refutable(&mut self, pattern: &Pat, scrutinee: &Scrutinee) -> Bound {
        self.whole(pattern, scrutinee, true)
    }

    pub(super) fn irrefutable(&mut self, pattern: &Pat, scrutinee: &Scrutinee) -> Bound {
        self.whole(pattern, scrutinee, false)
    }

    /// The pattern of a `for` or of a closure's parameter. In place of probes, it has statements that start the body.
    pub(super) fn parameter(&mut self, pattern: &Pat) -> Bound {
        let (pattern, ty) = without_type(pattern);
        let (annotation, temporary) = (ty.map(|ty| quote!(: #ty)), self.temporary(pattern.span()));
        let Bound { native, tree, probes } = self.irrefutable(pattern, &Scrutinee::variable(&temporary));
        if probes.is_empty() {
            return Bound { native: quote!(#native #annotation), tree, probes };
        }
        let (span, probes) = (temporary.span(), never_run(probes));
        let mutability = borrows_mutably(pattern).then(|| quote!(mut));
        let probes = quote_spanned!(span=> let #native = #temporary; #probes);
        Bound { native: quote!(#mutability #temporary #annotation), tree, probes }
    }

    fn whole(&mut self, pattern: &Pat, scrutinee: &Scrutinee, refutable: bool) -> Bound {
        let (first, is_dereferenced, mut probes) = (self.scope.count(), scrutinee.is_dereferenced, TokenStream::new());
        let context = Context { scrutinee, first, refutable, is_dereferenced, surround: &|part| part };
        let Pair { native, tree } = self.subpattern(pattern, context, &mut probes);
        Bound { native, tree, probes: if scrutinee.echo.is_empty() { TokenStream::new() } else { probes } }
    }

    fn subpattern(&mut self, pattern: &Pat, context: Context<'_>, probes: &mut TokenStream) -> Pair {
        let span = names::generated(pattern.span());
        match pattern {
            Pat::Wild(_) => Pair::new(quote!(#pattern), quote!(P::Any)),
            Pat::Rest(_) => Pair::new(quote!(#pattern), quote!(P::Rest)),
            Pat::Paren(inner) => {
                let Pair { native, tree } = self.subpattern(&inner.pat, context, probes);
                Pair::new(quote_spanned!(span=> (#native)), tree)
            }
            Pat::Ident(name) if context.refutable && is_bare(name) && names::is_capitalised(&name.ident) => {
                self.named_pattern(pattern, context, probes)
            }
            Pat::Ident(name) => self.variable_pattern(name, context, probes),
            Pat::Path(_) if context.refutable => self.named_pattern(pattern, context, probes),
            Pat::Path(_) => Pair::new(quote!(#pattern), quote!(P::Any)),
            Pat::Lit(literal) => match Number::of(&literal.lit).map(Number::tree) {
                Some(number) => Pair::new(quote!(#pattern), quote!(P::Equal(#number))),
                None => self.refuse(literal, NOT_A_NUMBER),
            },
            Pat::Range(_) if !context.refutable => Pair::new(quote!(#pattern), quote!(P::Any)),
            Pat::Range(range) => {
                let start = optional(range.start.as_ref().map(|start| self.bound(start, probes)));
                let end = optional(range.end.as_ref().map(|end| self.bound(end, probes)));
                let limits = limits(range.limits);
                Pair::new(quote!(#pattern), quote!(P::Range(#start, #end, #limits)))
            }
            Pat::Reference(reference) => {
                let mutability = reference.mutability;
                let around = |inner| quote_spanned!(span=> &#mutability (#inner));
                let context = Context { is_dereferenced: true, ..context };
                let Pair { native, tree } = self.part(&reference.pat, &around, context, probes);
                Pair::new(around(native), quote!(P::Reference(&#tree)))
            }
            Pat::Or(alternatives) => {
                let context = Context { refutable: true, ..context };
                let (natives, trees) =
                    Pair::unzip(alternatives.cases.iter().map(|case| self.subpattern(case, context, probes)));
                Pair::new(quote_spanned!(span=> (#(#natives)|*)), quote!(P::Or(&[#(#trees),*])))
            }
            Pat::Tuple(tuple) => {
                self.sequence(&tuple.elems, &|parts| quote_spanned!(span=> (#(#parts,)*)), None, context, probes)
            }
            Pat::Slice(array) => {
                self.sequence(&array.elems, &|parts| quote_spanned!(span=> [#(#parts),*]), None, context, probes)
            }
            Pat::TupleStruct(record) => {
                let path = &record.path;
                let variant = self.variant(&quote_spanned!(span=> #path(..)), context, probes);
                self.sequence(
                    &record.elems,
                    &|parts| quote_spanned!(span=> #path(#(#parts),*)),
                    variant,
                    context,
                    probes,
                )
            }
            Pat::Struct(record) => {
                let (path, rest) = (&record.path, &record.rest);
                let variant = fact(self.variant(&quote_spanned!(span=> #path { .. }), context, probes));
                let (natives, trees) = Pair::unzip(record.fields.iter().map(|field| {
                    let (member, name) = (&field.member, member_name(&field.member));
                    let around = |inner| quote_spanned!(span=> #path { #member: #inner, .. });
                    let Pair { native, tree } = self.part(&field.pat, &around, context, probes);
                    // Spelling out a shorthand would draw a lint, so it is done only for a variable that was renamed.
                    let is_short =
                        field.colon_token.is_none() && native.to_string() == field.pat.to_token_stream().to_string();
                    let native = if is_short { native } else { quote_spanned!(span=> #member: #native) };
                    Pair::new(native, quote!((#name, #tree)))
                }));
                Pair::new(
                    quote_spanned!(span=> #path { #(#natives,)* #rest }),
                    quote!(P::Fields(#variant, &[#(#trees),*])),
                )
            }
            _ => self.refuse(
                pattern,
                "this kind of pattern cannot stand in a kernel; bind a variable, and test it with `if`",
            ),
        }
    }

    /// A pattern inside another, which `around` puts it in.
    fn part(
        &mut self,
        pattern: &Pat,
        around: &dyn Fn(TokenStream) -> TokenStream,
        context: Context<'_>,
        probes: &mut TokenStream,
    ) -> Pair {
        self.subpattern(pattern, Context { surround: &|part| (context.surround)(around(part)), ..context }, probes)
    }

    fn sequence(
        &mut self,
        parts: &Punctuated<Pat, Token![,]>,
        assemble: &dyn Fn(&[TokenStream]) -> TokenStream,
        variant: Option<u32>,
        context: Context<'_>,
        probes: &mut TokenStream,
    ) -> Pair {
        let blanks: Vec<TokenStream> =
            parts.iter().map(|part| if is_rest(part) { quote!(..) } else { quote!(_) }).collect();
        let (natives, trees) = Pair::unzip(parts.iter().enumerate().map(|(position, part)| {
            let around = |inner| assemble(&[&blanks[..position], &[inner], &blanks[position + 1..]].concat());
            self.part(part, &around, context, probes)
        }));
        let variant = fact(variant);
        Pair::new(assemble(&natives), quote!(P::Sequence(#variant, &[#(#trees),*])))
    }

    /// The fact that tells which variant `test` matches. A pattern that cannot fail has no choice of variant.
    fn variant(&mut self, test: &TokenStream, context: Context<'_>, probes: &mut TokenStream) -> Option<u32> {
        let Witness { name, number } = context.refutable.then(|| self.witness(Fact::Variant, test.span()))?;
        let (span, closure) = (name.span(), matcher(test, name.span()));
        let action = quote_spanned!(span=> #name.matching(#closure).observe(&__part););
        probes.extend(context.probe(quote_spanned!(span=> __part @ #test), &action, span));
        Some(number)
    }

    /// A constant or a unit variant. The `const` block refuses a name that would bind a variable.
    fn named_pattern(&mut self, pattern: &Pat, context: Context<'_>, probes: &mut TokenStream) -> Pair {
        let Witness { name, number } = self.witness(Fact::Named, pattern.span());
        let (span, closure) = (name.span(), matcher(&quote!(#pattern), name.span()));
        let action = quote_spanned!(span=> #name.naming(|| const { #pattern }, #closure).observe(&__part););
        probes.extend(context.probe(quote_spanned!(span=> __part @ #pattern), &action, span));
        Pair::new(quote!(#pattern), quote!(P::Named(#number)))
    }

    fn variable_pattern(&mut self, pattern: &PatIdent, context: Context<'_>, probes: &mut TokenStream) -> Pair {
        let PatIdent { by_ref, mutability, ident, subpat, .. } = pattern;
        let variable = match self.scope.find(ident) {
            Some(repeated) if repeated.number >= context.first => repeated,
            _ => {
                let changes = mutability.is_some() && by_ref.is_none() && !context.scrutinee.holds_view;
                self.scope.declare(ident, changes, context.scrutinee.root.as_ref())
            }
        };
        let (name, number, span) = (variable.native(ident), variable.number, names::generated(ident.span()));
        let (inner, inner_tree) = match subpat {
            Some((_, inner)) => {
                let Pair { native, tree } = self.subpattern(inner, context, probes);
                (quote_spanned!(span=> @ #native), tree)
            }
            // With `@`, rustc refuses a name that is really a constant.
            None if context.refutable => (quote_spanned!(span=> @ _), quote!(P::Any)),
            None => (quote!(), quote!(P::Any)),
        };
        let mode = match (by_ref, mutability) {
            (Some(_), Some(_)) => quote!(Mode::BorrowedMutably),
            (Some(_), None) => quote!(Mode::Borrowed),
            (None, Some(_)) => quote!(Mode::Mutable),
            (None, None) => quote!(Mode::Fixed),
        };
        let is_reference = (context.is_dereferenced && by_ref.is_none()).then(|| {
            let Witness { name, number } = self.witness(Fact::IsReference, ident.span());
            let action = quote_spanned!(span=> #name.observe(&__part););
            let rest = subpat.as_ref().filter(|(_, inner)| is_rest(inner)).map(|_| quote_spanned!(span=> @ ..));
            probes.extend(context.probe(quote_spanned!(span=> #mutability __part #rest), &action, span));
            number
        });
        let is_reference = fact(is_reference);
        Pair::new(
            quote!(#by_ref #mutability #name #inner),
            quote!(P::Bind(#number, #mode, #is_reference, &#inner_tree)),
        )
    }

    fn bound(&mut self, expr: &Expr, probes: &mut TokenStream) -> TokenStream {
        match (Number::signed(expr), expr) {
            (Some(number), _) => {
                let literal = number.tree();
                quote!(Bound::Literal(#literal))
            }
            (None, Expr::Lit(_)) => self.refuse(expr, NOT_A_NUMBER).tree,
            (None, _) => {
                let Pair { native, tree } = self.constant(expr);
                probes.extend(quote_spanned!(names::origin()=> let _ = #native;));
                quote!(Bound::Constant(#tree))
            }
        }
    }
}

fn is_subview(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Try(attempt) => is_subview(&attempt.expr),
        Expr::MethodCall(call) if ["expect", "ok", "unwrap"].iter().any(|name| call.method == name) => {
            is_subview(&call.receiver)
        }
        other => matches!(other, Expr::MethodCall(call) if call.method == "slice_mut"),
    }
}

/// A closure that tells whether a value matches `pattern`.
pub(super) fn matcher(pattern: &TokenStream, span: Span) -> TokenStream {
    quote_spanned! {span=>
        |__value| {
            #[allow(unreachable_patterns)]
            match *__value { #pattern => true, _ => false }
        }
    }
}

fn fact(number: Option<u32>) -> TokenStream {
    number.map_or_else(|| quote!(None), |number| quote!(Some(#number)))
}

/// `..` or `name @ ..`.
fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

fn is_bare(name: &PatIdent) -> bool {
    name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
}

/// `name` or `mut name`.
pub(super) fn is_variable(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none())
}

pub(super) fn without_type(pattern: &Pat) -> (&Pat, Option<&Type>) {
    if let Pat::Type(typed) = pattern { (&typed.pat, Some(&typed.ty)) } else { (pattern, None) }
}

/// Tells whether any part of a pattern passes a test, given the number of `|` around it.
struct Search<F> {
    test: F,
    alternatives: usize,
    found: bool,
}

impl<F: Fn(&Pat, usize) -> bool> Visit<'_> for Search<F> {
    fn visit_pat(&mut self, pattern: &Pat) {
        self.found |= (self.test)(pattern, self.alternatives);
        let is_choice = usize::from(matches!(pattern, Pat::Or(_)));
        self.alternatives += is_choice;
        visit::visit_pat(self, pattern);
        self.alternatives -= is_choice;
    }
}

fn any_part(pattern: &Pat, test: impl Fn(&Pat, usize) -> bool) -> bool {
    let mut search = Search { test, alternatives: 0, found: false };
    search.visit_pat(pattern);
    search.found
}

/// Whether a pattern that cannot fail holds probes.
pub(super) fn needs_type(pattern: &Pat) -> bool {
    any_part(pattern, |part, _| matches!(part, Pat::Or(_) | Pat::Reference(_)))
}

fn borrows_mutably(pattern: &Pat) -> bool {
    any_part(pattern, |part, _| matches!(part, Pat::Ident(name) if name.by_ref.is_some() && name.mutability.is_some()))
}

pub(super) fn binds_under_inner_alternatives(pattern: &Pat) -> bool {
    let outermost = usize::from(matches!(pattern, Pat::Or(_)));
    any_part(
        pattern,
        |part, alternatives| matches!(part, Pat::Ident(name) if alternatives > outermost && !names::is_capitalised(&name.ident)),
    )
}
