//! Patterns. As rustc's lints expect, a capitalised name is a constant or a variant, and any other
//! is a new variable.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, PatIdent, RangeLimits, Token, Type};

use super::expression::member_name;
use super::literal::{NOT_A_NUMBER, Number};
use super::scope::Variable;
use super::{Pair, Translator, optional};
use crate::names;

/// What the bindings of one pattern share.
#[derive(Clone, Copy)]
struct Context {
    /// Variables from this number on belong to the pattern, in which alternatives repeat them.
    first: u32,
    loaded: bool,
    refutable: bool,
}

impl Translator {
    /// A pattern that may fail to match.
    pub(super) fn pattern(&mut self, pattern: &Pat, loaded: bool) -> Pair {
        self.subpattern(pattern, Context { first: self.scope.count(), loaded, refutable: true })
    }

    /// A parameter, whose type the native code has already. The tree is a `Binding`.
    pub(super) fn parameter(&mut self, pattern: &Pat, ty: Option<&Type>) -> Pair {
        self.binding(pattern, ty, Context { first: self.scope.count(), loaded: false, refutable: false })
    }

    /// `pattern` or `pattern: Type`, which cannot fail to match. The tree is a `Binding`.
    pub(super) fn typed_pattern(&mut self, pattern: &Pat, loaded: bool) -> Pair {
        self.annotated(pattern, Context { first: self.scope.count(), loaded, refutable: false })
    }

    /// The same, for `let … else`.
    pub(super) fn refutable_pattern(&mut self, pattern: &Pat, loaded: bool) -> Pair {
        self.annotated(pattern, Context { first: self.scope.count(), loaded, refutable: true })
    }

    fn annotated(&mut self, pattern: &Pat, context: Context) -> Pair {
        let Pat::Type(typed) = pattern else {
            return self.binding(pattern, None, context);
        };
        let (Pair { native, tree }, ty) = (self.binding(&typed.pat, Some(&typed.ty), context), &typed.ty);
        Pair::new(quote!(#native: #ty), tree)
    }

    fn binding(&mut self, pattern: &Pat, ty: Option<&Type>, context: Context) -> Pair {
        let (Pair { native, tree }, depth) = (self.subpattern(pattern, context), reference_depth(ty));
        Pair::new(native, quote!(Binding(#tree, #depth)))
    }

    fn subpattern(&mut self, pattern: &Pat, context: Context) -> Pair {
        let span: Span = names::generated(pattern.span());
        match pattern {
            Pat::Wild(_) => Pair::new(quote!(#pattern), quote!(P::Any)),
            Pat::Rest(_) => Pair::new(quote!(#pattern), quote!(P::Rest)),
            Pat::Paren(inner) => {
                let Pair { native, tree } = self.subpattern(&inner.pat, context);
                Pair::new(quote_spanned!(span=> (#native)), tree)
            }
            Pat::Ident(name) if context.refutable && is_bare(name) && names::is_capitalised(&name.ident) => {
                self.named_pattern(pattern, &name.ident)
            }
            Pat::Ident(name) => self.variable_pattern(name, context),
            Pat::Path(path) => match path.path.segments.last() {
                Some(last) => self.named_pattern(pattern, &last.ident),
                None => Pair::default(),
            },
            Pat::Lit(literal) => {
                let bound: TokenStream = self.bound(&Expr::Lit(literal.clone()));
                Pair::new(quote!(#pattern), quote!(P::Equal(#bound)))
            }
            Pat::Range(range) => {
                let start: TokenStream = optional(range.start.as_ref().map(|start| self.bound(start)));
                let end: TokenStream = optional(range.end.as_ref().map(|end| self.bound(end)));
                let inclusive: bool = matches!(range.limits, RangeLimits::Closed(_));
                Pair::new(quote!(#pattern), quote!(P::Range(#start, #end, #inclusive)))
            }
            Pat::Reference(reference) => {
                let (Pair { native, tree }, mutability) =
                    (self.subpattern(&reference.pat, context), reference.mutability);
                Pair::new(quote_spanned!(span=> &#mutability (#native)), quote!(P::Reference(&#tree)))
            }
            Pat::Or(alternatives) => {
                let (natives, trees) =
                    Pair::unzip(alternatives.cases.iter().map(|case| self.subpattern(case, context)));
                Pair::new(quote_spanned!(span=> (#(#natives)|*)), quote!(P::Or(&[#(#trees),*])))
            }
            Pat::Tuple(tuple) => {
                let (natives, tree) = self.sequence(&tuple.elems, "", context);
                Pair::new(quote_spanned!(span=> (#(#natives,)*)), tree)
            }
            Pat::Slice(array) => {
                let (natives, tree) = self.sequence(&array.elems, "", context);
                Pair::new(quote_spanned!(span=> [#(#natives),*]), tree)
            }
            Pat::TupleStruct(record) => {
                let path: &syn::Path = &record.path;
                let (natives, tree) = self.sequence(&record.elems, &variant_name(path), context);
                Pair::new(quote_spanned!(span=> #path(#(#natives),*)), tree)
            }
            Pat::Struct(record) => {
                let (natives, trees) = Pair::unzip(record.fields.iter().map(|field| {
                    self.refuse_cfg(&field.attrs);
                    let Pair { native, tree } = self.subpattern(&field.pat, context);
                    let (member, name) = (&field.member, member_name(&field.member));
                    Pair::new(quote_spanned!(span=> #member: #native), quote!((#name, #tree)))
                }));
                let (path, rest, variant) = (&record.path, &record.rest, variant_name(&record.path));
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

    fn sequence(
        &mut self,
        parts: &Punctuated<Pat, Token![,]>,
        variant: &str,
        context: Context,
    ) -> (Vec<TokenStream>, TokenStream) {
        let (natives, trees) = Pair::unzip(parts.iter().map(|part| self.subpattern(part, context)));
        (natives, quote!(P::Sequence(#variant, &[#(#trees),*])))
    }

    fn variable_pattern(&mut self, pattern: &PatIdent, context: Context) -> Pair {
        let PatIdent { by_ref, mutability, ident, subpat, .. } = pattern;
        let variable: Variable = match self.scope.find(ident) {
            Some(repeated) if repeated.number >= context.first => repeated,
            _ => self.scope.declare(ident, mutability.is_some() && by_ref.is_none(), context.loaded),
        };
        let span: Span = names::generated(ident.span());
        let (inner, inner_tree): (TokenStream, TokenStream) = match subpat {
            Some((_, inner)) if matches!(**inner, Pat::Rest(_)) => {
                return self.refuse(pattern, "a kernel cannot bind the rest of an array; index the array instead");
            }
            Some((_, inner)) => {
                let Pair { native, tree } = self.subpattern(inner, context);
                (quote_spanned!(span=> @ #native), tree)
            }
            // With `@`, rustc refuses a name that is really a constant.
            None if context.refutable => (quote_spanned!(span=> @ _), quote!(P::Any)),
            None => (quote!(), quote!(P::Any)),
        };
        let mode: TokenStream = match (by_ref, mutability) {
            (Some(_), _) => quote!(Mode::Borrowed),
            (None, Some(_)) => quote!(Mode::Mutable),
            (None, None) => quote!(Mode::Fixed),
        };
        let (name, number): (Ident, u32) = (variable.native(ident), variable.number);
        Pair::new(quote!(#by_ref #mutability #name #inner), quote!(P::Bind(#number, #mode, &#inner_tree)))
    }

    /// A unit variant is matched by its name, which needs none of its enum's type arguments.
    fn named_pattern(&mut self, pattern: &Pat, last: &Ident) -> Pair {
        let name: String = last.unraw().to_string();
        if name.contains(char::is_lowercase) && names::is_capitalised(last) {
            return Pair::new(quote!(#pattern), quote!(P::Sequence(#name, &[])));
        }
        let bound: TokenStream = self.constant_bound(pattern);
        Pair::new(quote!(#pattern), quote!(P::Equal(#bound)))
    }

    fn bound(&mut self, expr: &Expr) -> TokenStream {
        match (Number::signed(expr), expr) {
            (Some(number), _) => {
                let literal: TokenStream = number.tree();
                quote!(Bound::Literal(#literal))
            }
            (None, Expr::Lit(_)) => self.refuse(expr, NOT_A_NUMBER).tree,
            (None, _) => self.constant_bound(expr),
        }
    }

    fn constant_bound(&mut self, tokens: &impl ToTokens) -> TokenStream {
        let Pair { native, tree } = self.constant(tokens);
        self.preludes.push(quote_spanned!(Span::mixed_site()=> let _ = #native;));
        quote!(Bound::Constant(#tree))
    }
}

fn is_bare(name: &PatIdent) -> bool {
    name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none()
}

fn variant_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default()
}

/// How many `&` a type starts with, if any. Deref coercion brings a value down to that many.
pub(super) fn reference_depth(ty: Option<&Type>) -> TokenStream {
    fn depth(ty: &Type) -> u8 {
        match ty {
            Type::Reference(reference) => 1 + depth(&reference.elem),
            Type::Paren(inner) => depth(&inner.elem),
            Type::Group(inner) => depth(&inner.elem),
            _ => 0,
        }
    }
    ty.map_or(0, depth).into_token_stream()
}

/// Tells whether any variable of a pattern passes a test, given the number of `|` around it.
struct Search<F> {
    test: F,
    alternatives: usize,
    found: bool,
}

impl<F: Fn(&PatIdent, usize) -> bool> VisitMut for Search<F> {
    fn visit_pat_ident_mut(&mut self, name: &mut PatIdent) {
        self.found |= (self.test)(name, self.alternatives);
        visit_mut::visit_pat_ident_mut(self, name);
    }

    fn visit_pat_or_mut(&mut self, alternatives: &mut syn::PatOr) {
        self.alternatives += 1;
        visit_mut::visit_pat_or_mut(self, alternatives);
        self.alternatives -= 1;
    }
}

fn any_variable(pattern: &Pat, test: impl Fn(&PatIdent, usize) -> bool) -> bool {
    let mut search = Search { test, alternatives: 0, found: false };
    search.visit_pat_mut(&mut pattern.clone());
    search.found
}

pub(super) fn borrows_mutably(pattern: &Pat) -> bool {
    any_variable(pattern, |name, _| name.by_ref.is_some() && name.mutability.is_some())
}

pub(super) fn binds_under_inner_alternatives(pattern: &Pat) -> bool {
    let outermost: usize = usize::from(matches!(pattern, Pat::Or(_)));
    any_variable(pattern, |name, alternatives| alternatives > outermost && !names::is_capitalised(&name.ident))
}
