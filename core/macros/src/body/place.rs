//! Places: variables, fields, elements and dereferences.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprIndex, ExprPath, Member, UnOp};

use super::expression::member_name;
use super::scope::Variable;
use super::{Fact, Pair, Slot, Translator, unwrapped};
use crate::names;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Read,
    /// The receiver of a method that may take `&self` or `&mut self`, inside a mutable local. That
    /// holds arrays and no views, so rustc's own indexing can choose.
    LocalReceiver,
    /// Some part of it may be written.
    Write,
    /// The same, and its indices do not read it, so they can be evaluated where they stand.
    Borrow,
    /// All of it is read and then written.
    Update,
}

/// The parts of `base[index]`, ready for a call of one of the indexing methods.
pub(super) struct Element {
    pub(super) base: TokenStream,
    /// The site, whether the index depends on data, and the index.
    pub(super) arguments: TokenStream,
    pub(super) tree: TokenStream,
    pub(super) span: Span,
}

impl Translator {
    /// A place that is written evaluates its indices first, into `hoisted`, since they may read
    /// the very view that the place borrows.
    pub(super) fn place(&mut self, expr: &Expr, usage: Use, hoisted: &mut TokenStream) -> Pair {
        let writes: bool = matches!(usage, Use::Write | Use::Borrow | Use::Update);
        if let Some(path) = self.captured_path(expr) {
            return self.capture(path, writes);
        }
        let part: Use = if usage == Use::Update { Use::Write } else { usage };
        match unwrapped(expr) {
            Expr::Path(path) => self.named_place(path, writes),
            Expr::Field(field) => {
                let Pair { native, tree } = self.place(&field.base, part, hoisted);
                let (member, name): (&Member, String) = (&field.member, member_name(&field.member));
                let span: Span = names::generated(member.span());
                Pair::new(quote_spanned!(span=> #native.#member), quote!(E::Field(&#tree, #name)))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let Pair { native, tree } = self.place(&unary.expr, part, hoisted);
                let span: Span = names::generated(unary.op.span());
                Pair::new(quote_spanned!(span=> (*#native)), quote!(E::Deref(&#tree)))
            }
            Expr::Index(index) => {
                let Element { base, arguments, tree, span } = self.element(index, part, hoisted);
                let whole: bool = usage == Use::Update;
                let native: TokenStream = match usage {
                    Use::Read => quote_spanned!(span=> (*#base.__at(#arguments))),
                    Use::LocalReceiver => quote_spanned!(span=> #base[__ek::At(#arguments)]),
                    Use::Write | Use::Borrow | Use::Update => {
                        quote_spanned!(span=> (*#base.__at_mut(#arguments, #whole)))
                    }
                };
                Pair::new(native, tree)
            }
            other => {
                let Pair { native, tree } = self.expr(other);
                Pair::new(quote_spanned!(names::generated(other.span())=> (#native)), tree)
            }
        }
    }

    pub(super) fn element(&mut self, index: &ExprIndex, usage: Use, hoisted: &mut TokenStream) -> Element {
        let base: Pair = self.place(&index.expr, usage, hoisted);
        let (position, loaded): (Pair, bool) = self.watching_loads(|this| match unwrapped(&index.index) {
            Expr::Range(range) => this.refuse(range, NO_SLICES),
            position => this.expr(position),
        });
        self.loads += 1;
        let at: Span = index.bracket_token.span.open();
        let (site, span): (Pair, Span) = (self.site(at), names::generated(at));
        let mut native: TokenStream = position.native;
        if usage == Use::Write {
            let temporary: Ident = self.temporary(index.index.span());
            hoisted.extend(quote_spanned!(span=> let #temporary = #native;));
            native = quote!(#temporary);
        }
        let (base_tree, position_tree, site_tree, site) = (base.tree, position.tree, site.tree, site.native);
        Element {
            base: base.native,
            arguments: quote!(#site, #loaded, #native),
            tree: quote!(E::Index(&#base_tree, &#position_tree, #site_tree, #loaded)),
            span,
        }
    }

    pub(super) fn read_place(&mut self, expr: &Expr) -> Pair {
        self.place(expr, Use::Read, &mut TokenStream::new())
    }

    /// `&mut place`. An element of a view is borrowed through a temporary, which a block around it
    /// would end too soon, except in a `let`. So there is a block only if an index needs one.
    pub(super) fn borrow_mutably(&mut self, expr: &Expr) -> Pair {
        let mut hoisted: TokenStream = TokenStream::new();
        let usage: Use = if indexes_by_itself(expr) { Use::Write } else { Use::Borrow };
        let Pair { native, tree } = self.place(expr, usage, &mut hoisted);
        let span: Span = names::generated(expr.span());
        let native: TokenStream = if hoisted.is_empty() {
            quote_spanned!(span=> &mut #native)
        } else {
            quote_spanned!(span=> ({ #hoisted &mut #native }))
        };
        Pair::new(native, quote!(E::Borrow(&#tree, true)))
    }

    fn named_place(&mut self, path: &ExprPath, writes: bool) -> Pair {
        let span: Span = names::generated(path.span());
        let Some((name, variable)) = self.local(path) else {
            if path.path.segments.last().is_some_and(|last| last.ident == "None") {
                return self.construct(quote!(#path), path.span(), "None", &[], None);
            }
            let Slot { name: slot, number } = self.slot(Fact::Constant, path.span());
            return Pair::new(
                quote_spanned!(span=> (*#slot.constant_place(&#path, || #path))),
                quote!(E::Constant(#number)),
            );
        };
        self.loads += usize::from(variable.loaded || variable.mutable);
        let (native, number): (Ident, u32) = (variable.native(name), variable.number);
        let tree: TokenStream = quote!(E::Variable(#number));
        if variable.mutable && number < self.scope.moved_below {
            return self.refuse(name, "a `move` closure in a kernel cannot take a mutable variable; remove `move`, or copy the variable with a plain `let` first");
        }
        if variable.mutable && number < self.scope.shared_below {
            if writes {
                return self.refuse(name, SHARED_LOCAL);
            }
            return Pair::new(quote_spanned!(span=> (*&#native)), tree);
        }
        Pair::new(quote!(#native), tree)
    }

    pub(super) fn local<'a>(&self, path: &'a ExprPath) -> Option<(&'a Ident, Variable)> {
        let name: &Ident = path.path.get_ident().filter(|_| path.qself.is_none())?;
        Some((name, self.scope.find(name)?))
    }

    /// The local variable that a place starts from, and whether an index comes after it.
    pub(super) fn root(&self, expr: &Expr) -> Option<(Variable, bool)> {
        match unwrapped(expr) {
            Expr::Path(path) => Some((self.local(path)?.1, false)),
            Expr::Field(field) => self.root(&field.base),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.root(&unary.expr),
            Expr::Index(index) => Some((self.root(&index.expr)?.0, true)),
            _ => None,
        }
    }
}

/// Whether an index in a place names what is indexed, as in `a[a[0]]` or `self.a[self.a.len() - 1]`.
fn indexes_by_itself(place: &Expr) -> bool {
    match unwrapped(place) {
        Expr::Field(field) => indexes_by_itself(&field.base),
        Expr::Unary(unary) => indexes_by_itself(&unary.expr),
        Expr::Index(index) => {
            indexed_name(&index.expr).is_some_and(|name| mentions(index.index.to_token_stream(), &name))
                || indexes_by_itself(&index.expr)
        }
        _ => false,
    }
}

/// The last variable or named field before the first index of a place.
fn indexed_name(place: &Expr) -> Option<String> {
    match unwrapped(place) {
        Expr::Path(path) => path.path.get_ident().map(Ident::to_string),
        Expr::Field(ExprField { base, member: Member::Named(name), .. }) if !has_index(base) => Some(name.to_string()),
        Expr::Field(field) => indexed_name(&field.base),
        Expr::Unary(unary) => indexed_name(&unary.expr),
        Expr::Index(index) => indexed_name(&index.expr),
        _ => None,
    }
}

fn has_index(place: &Expr) -> bool {
    match unwrapped(place) {
        Expr::Field(field) => has_index(&field.base),
        Expr::Unary(unary) => has_index(&unary.expr),
        other => matches!(other, Expr::Index(_)),
    }
}

fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

const NO_SLICES: &str =
    "a kernel cannot take a slice; loop over the range of indices, or slice the view before the launch";
pub(super) const SHARED_LOCAL: &str = "the items of a nested parallel loop cannot change a variable declared outside it; combine values with `team.parallel_reduce`, or write to a `Scratch`";
