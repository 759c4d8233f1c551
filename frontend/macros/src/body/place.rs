//! Places: variables, fields, elements and dereferences.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprField, ExprIndex, ExprPath, Member, UnOp};

use super::expression::{is_none, member_name};
use super::scope::Variable;
use super::{Fact, Pair, Translator, Witness, link, linked, unwrapped};
use crate::names;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Read,
    /// The receiver of a method that may take `&self` or `&mut self`, inside a mutable local. That
    /// holds arrays and no views, so rustc's own indexing can choose.
    LocalReceiver,
    /// Some part of it may be written. Its indices are evaluated first, since they may read the very
    /// view that the place borrows.
    Write,
    /// Some part of it may be written. Its indices do not read it, so they are evaluated where they stand.
    Borrow,
    /// All of it is read and then written.
    Update,
}

/// What the native code of a place needs around it.
#[derive(Default)]
pub(super) struct Access {
    /// What is evaluated before the place is borrowed, in Rust's order.
    pub(super) hoisted: TokenStream,
    /// Whether anything is hoisted that a computed start of the place must come before.
    pub(super) hoists: bool,
    /// Such a start, and its name.
    start: Option<(Ident, TokenStream)>,
    /// Whether a field is taken of its start, which then is no function.
    is_part: bool,
    /// The place so far, or a cursor at it, to be read.
    readable: TokenStream,
    /// The bounds check of the last hoisted index.
    pub(super) check: TokenStream,
    /// If it is asked for, a place of the same type that a probe can name without repeating any code.
    pub(super) echo: Option<TokenStream>,
    /// The variable that the place starts from.
    pub(super) root: Option<Ident>,
}

impl Access {
    pub(super) fn echoed() -> Self {
        Self { echo: Some(TokenStream::new()), ..Self::default() }
    }

    /// `inner`, after what is hoisted. A `match` keeps the temporaries of the start alive.
    pub(super) fn around(&self, inner: TokenStream, span: Span) -> TokenStream {
        let hoisted = &self.hoisted;
        match &self.start {
            Some((name, value)) => {
                quote_spanned!(span=> (match #value { mut #name => { #hoisted #inner } }))
            }
            None if hoisted.is_empty() => inner,
            None => quote_spanned!(span=> ({ #hoisted #inner })),
        }
    }

    fn begin(&mut self, root: &TokenStream) {
        self.step(|_| root.clone());
    }

    /// Takes a step that evaluates nothing.
    fn step(&mut self, step: impl Fn(&TokenStream) -> TokenStream) {
        self.readable = step(&self.readable);
        self.echo = self.echo.as_ref().map(step);
    }
}

impl Use {
    fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Borrow | Self::Update)
    }

    /// The use of a place, of which a part has this use.
    fn of_whole(self) -> Self {
        if self == Self::Update { Self::Write } else { self }
    }
}

impl Translator {
    pub(super) fn place(&mut self, expr: &Expr, usage: Use, access: &mut Access) -> Pair {
        if let Some(path) = self.captured_path(expr) {
            let place = self.capture(path, usage.writes());
            access.begin(&place.native);
            return place;
        }
        if usage != Use::LocalReceiver && has_cursor(expr) {
            let (Pair { native, tree }, span) = (self.cursor(expr, usage.of_whole(), access), last_step(expr));
            let readable = &access.readable;
            access.readable = quote_spanned!(span=> (*__ek::Reached(#readable).__read()));
            let write_back = if usage == Use::Update { quote!(Whole) } else { quote!(ChangedParts) };
            let native = match usage.writes() {
                true => quote_spanned!(span=> (*__ek::Reached(#native).__borrow(__ek::WriteBack::#write_back))),
                false => quote_spanned!(span=> (*__ek::Reached(#native).__read())),
            };
            return Pair::new(native, tree);
        }
        match unwrapped(expr) {
            Expr::Path(path) if !is_none(path) => self.named_place(path, usage.writes(), access),
            Expr::Field(field) => {
                access.is_part = true;
                let Pair { native, tree } = self.place(&field.base, usage.of_whole(), access);
                let (member, name) = (&field.member, member_name(&field.member));
                let step = |base: &TokenStream| quote_spanned!(names::generated(member.span())=> #base.#member);
                access.step(step);
                Pair::new(step(&native), quote!(E::Field(&#tree, #name)))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let Pair { native, tree } = self.place(&unary.expr, usage.of_whole(), access);
                let step = |base: &TokenStream| quote_spanned!(names::generated(unary.op.span())=> (*#base));
                access.step(step);
                Pair::new(step(&native), quote!(E::Deref(&#tree)))
            }
            Expr::Index(index) if is_slice(index) => self.slice(index, usage.of_whole(), access),
            Expr::Index(index) => self.element(index, usage, access),
            other => {
                let (Pair { native, tree }, span) = (self.expr(other), names::generated(other.span()));
                let mut native = self.echoed(native, other.span(), &mut access.echo);
                if access.hoists {
                    let name = self.temporary(other.span());
                    access.readable = quote!(#name);
                    access.start = Some((name, std::mem::replace(&mut native, access.readable.clone())));
                }
                Pair::new(quote_spanned!(span=> (#native)), tree)
            }
        }
    }

    /// `value`. If `echo` is asked for, it becomes an expression of the same type.
    pub(super) fn echoed(&mut self, value: TokenStream, span: Span, echo: &mut Option<TokenStream>) -> TokenStream {
        let Some(echo) = echo else { return value };
        let witness = self.unread_witness(span);
        *echo = quote_spanned!(witness.span()=> #witness.conjure());
        linked(&value, &witness, &TokenStream::new())
    }

    /// A cursor at `expr`, which is an element or a field of one. Nothing is read until the whole place is known, so
    /// `p[i].x` touches only `x`.
    pub(super) fn cursor(&mut self, expr: &Expr, usage: Use, access: &mut Access) -> Pair {
        let field = match unwrapped(expr) {
            Expr::Index(index) => return self.element(index, usage, access),
            Expr::Field(field) => field,
            _ => unreachable!("only elements and their fields have cursors"),
        };
        access.is_part = true;
        let Pair { native, tree } = self.cursor(&field.base, usage, access);
        let (member, name, span) = (&field.member, member_name(&field.member), last_step(expr));
        let shared = |base: &TokenStream| quote_spanned!(span=> #base.__field(|__whole| &(*__whole).#member));
        access.readable = shared(&access.readable);
        access.echo = access.echo.as_ref().map(|base| quote_spanned!(span=> #base.#member));
        let native = match usage.writes() {
            true => quote_spanned!(span=> #native.__field_mut(|__whole| &mut (*__whole).#member)),
            false => shared(&native),
        };
        Pair::new(native, quote!(E::Field(&#tree, #name)))
    }

    /// A cursor at `base[index]`, or for a `LocalReceiver` the place itself.
    fn element(&mut self, index: &ExprIndex, usage: Use, access: &mut Access) -> Pair {
        access.hoists |= usage == Use::Write;
        let Pair { native: base, tree: base_tree } = match usage != Use::LocalReceiver && has_cursor(&index.expr) {
            true => self.cursor(&index.expr, usage, access),
            false => self.place(&index.expr, usage, access),
        };
        let Pair { native: position, tree: position_tree } = self.expr(&index.index);
        let at = index.bracket_token.span.open();
        let (Pair { native: site, tree: site_tree }, span) = (self.site(at), names::generated(at));
        let (Witness { name, number }, unasked) =
            (self.witness(Fact::Callee, at), quote_spanned!(span=> ::core::marker::PhantomData));
        let mutably = if usage == Use::LocalReceiver { self.fact(Fact::MutableIndexer, &name) } else { number };
        let link = link(&name, &TokenStream::new());
        let via = quote_spanned!(span=> __ek::via(#link));
        let mut index_echo = access.echo.clone();
        let mut position = self.echoed(position, index.index.span(), &mut index_echo);
        access.echo = access
            .echo
            .as_ref()
            .map(|base| quote_spanned!(span=> (*__ek::Reached(#base.__at(#site, #index_echo, #unasked)).__read())));
        if usage == Use::Write {
            let (temporary, readable) = (self.temporary(index.index.span()), &access.readable);
            // An earlier index faults before a later one is evaluated.
            let earlier = (!is_immediate(&index.index)).then_some(&access.check);
            access.hoisted.extend(quote_spanned!(span=> #earlier let #temporary = #position;));
            access.check = quote_spanned!(span=> let _ = #readable.__at(#site, #temporary, #unasked););
            access.readable = quote_spanned!(span=> #readable.__at(#site, #temporary, #unasked));
            position = quote!(#temporary);
        }
        let native = match usage {
            Use::Read => quote_spanned!(span=> #base.__at(#site, #position, #via)),
            Use::LocalReceiver => quote_spanned!(span=> #base[__ek::At(#site, #position, #via)]),
            Use::Write | Use::Borrow | Use::Update => quote_spanned!(span=> #base.__at_mut(#site, #position, #via)),
        };
        Pair::new(native, quote!(E::Index([#number, #mutably], &#base_tree, &#position_tree, #site_tree)))
    }

    /// `base[range]`. rustc's own indexing chooses between reading and writing.
    fn slice(&mut self, index: &ExprIndex, usage: Use, access: &mut Access) -> Pair {
        access.hoists |= usage == Use::Write;
        let Pair { native: base, tree: base_tree } = self.place(&index.expr, usage, access);
        let (Pair { native: range, tree: range_tree }, at) = (self.expr(&index.index), index.bracket_token.span.open());
        let (Pair { native: site, tree: site_tree }, span) = (self.site(at), names::generated(at));
        let mut range = quote_spanned!(span=> __ek::SliceAt::new(#site, #range));
        access.echo = access.echo.as_ref().map(|base| quote_spanned!(span=> #base[__ek::SliceAt::new(#site, ..)]));
        if usage == Use::Write {
            let (temporary, readable, earlier) = (self.temporary(at), &access.readable, &access.check);
            access.hoisted.extend(quote_spanned!(span=> #earlier let #temporary = #range;));
            access.check = quote_spanned!(span=> let _ = &#readable[#temporary];);
            access.readable = quote_spanned!(span=> #readable[#temporary]);
            range = quote!(#temporary);
        }
        Pair::new(quote_spanned!(span=> #base[#range]), quote!(E::Slice(&#base_tree, &#range_tree, #site_tree)))
    }

    pub(super) fn read_place(&mut self, expr: &Expr) -> Pair {
        self.place(expr, Use::Read, &mut Access::default())
    }

    /// `&mut place`. An element of a view is borrowed through a temporary, which a block around it
    /// would end too soon, except in a `let`. So there is a block only if an index needs one.
    pub(super) fn borrow_mutably(&mut self, expr: &Expr, access: &mut Access) -> Pair {
        let usage = if indexes_by_itself(expr) { Use::Write } else { Use::Borrow };
        let (Pair { native, tree }, span) = (self.place(expr, usage, access), names::generated(expr.span()));
        Pair::new(
            access.around(quote_spanned!(span=> &mut #native), span),
            quote!(E::Borrow(&#tree, Mutability::Mutable)),
        )
    }

    fn named_place(&mut self, path: &ExprPath, writes: bool, access: &mut Access) -> Pair {
        let span = names::generated(path.span());
        let Some((name, variable)) = self.local(path) else {
            let (Witness { name: witness, number }, item) =
                (self.witness(Fact::ConstantPlace, path.span()), self.item(path));
            access.begin(&quote_spanned!(span=> (*#witness.place_of_constant())));
            return Pair::new(
                quote_spanned!(span=> (*#witness.constant_place(&#path, || #item))),
                quote!(E::Constant(#number)),
            );
        };
        self.scope.confirm(name);
        if !access.is_part {
            self.scope.confirm_closure(name, &variable);
        }
        let (native, number) = (variable.native(name), variable.number);
        let tree = quote!(E::Variable(#number));
        access.begin(&quote!(#native));
        access.root = Some(native.clone());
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

    /// A path that is taken for an item. In a kernel a bare name could be a captured variable, which `const` refuses.
    pub(super) fn item(&self, path: &ExprPath) -> TokenStream {
        if self.captures.is_some() && path.path.get_ident().is_some() {
            quote_spanned!(names::generated(path.span())=> const { #path })
        } else {
            quote!(#path)
        }
    }

    pub(super) fn local<'a>(&self, path: &'a ExprPath) -> Option<(&'a Ident, Variable)> {
        let name = path.path.get_ident().filter(|_| path.qself.is_none())?;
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

pub(super) fn is_place(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

/// Whether it is an element, or a field of one. Only such a place can be in a view.
pub(super) fn has_cursor(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Field(field) => has_cursor(&field.base),
        other => matches!(other, Expr::Index(index) if !is_slice(index)),
    }
}

fn is_slice(index: &ExprIndex) -> bool {
    matches!(unwrapped(&index.index), Expr::Range(_))
}

/// Where errors in the last index or field of a place are reported.
pub(super) fn last_step(place: &Expr) -> Span {
    names::generated(match unwrapped(place) {
        Expr::Index(index) => index.bracket_token.span.open(),
        Expr::Field(field) => field.member.span(),
        other => other.span(),
    })
}

/// Whether evaluating it can neither fault nor have an effect.
fn is_immediate(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Array(array) => array.elems.iter().all(is_immediate),
        other => matches!(other, Expr::Path(_) | Expr::Lit(_)),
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

pub(crate) fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

pub(super) const SHARED_LOCAL: &str = "the items of a nested parallel loop cannot change a variable declared outside it; combine values with `team.parallel_reduce`, or write to a `Scratch`";
