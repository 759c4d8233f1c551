//! Blocks and the statements in them.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Block, Item, ItemConst, ItemFn, ItemType, Local, Stmt, UseTree};

use super::pattern::{self, Scrutinee};
use super::place::is_place;
use super::scope::Items;
use super::{Pair, Translator, is_inert, never_run, optional};
use crate::{hygiene, names};

impl Translator {
    pub(super) fn block(&mut self, block: &Block) -> Pair {
        self.scope.enter_block(items(block));
        let (mut natives, mut trees, mut tail) = (Vec::new(), Vec::new(), None);
        let (mark, mut run) = (self.witnesses.mark(), 0);
        for (position, statement) in block.stmts.iter().enumerate() {
            if let Some(declarations) = self.witnesses.group(mark) {
                natives.insert(run, declarations);
                run = natives.len();
            }
            let Pair { native, tree } = self.statement(statement);
            let is_open = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_none(),
                Stmt::Macro(invocation) => invocation.semi_token.is_none(),
                Stmt::Local(_) => {
                    natives.push(native);
                    trees.push(tree);
                    continue;
                }
                Stmt::Item(_) => {
                    natives.push(native);
                    continue;
                }
            };
            if is_open && position + 1 == block.stmts.len() {
                natives.push(native);
                tail = Some(tree);
            } else {
                natives.push(quote_spanned!(names::origin()=> #native;));
                trees.push(quote!(Statement::Expr(#tree)));
            }
        }
        let (probes, tail) = (never_run(self.scope.leave_block()), optional(tail));
        Pair::new(
            quote_spanned!(names::generated(block.brace_token.span.join())=> { #probes #(#natives)* }),
            quote!(E::Block(&[#(#trees),*], #tail)),
        )
    }

    fn statement(&mut self, statement: &Stmt) -> Pair {
        match statement {
            Stmt::Local(local) => self.declaration(local),
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(invocation) => self.standard_macro(&invocation.mac),
            Stmt::Item(item @ (Item::Const(_) | Item::Type(_) | Item::Use(_))) => Pair::new(quote!(#item), quote!()),
            Stmt::Item(item @ Item::Fn(function)) if function.attrs.iter().any(is_function_attribute) => {
                Pair::new(quote!(#item), quote!())
            }
            Stmt::Item(item) => self.refuse(item, "only `const`, `type`, `use` and `#[einkorn::function] fn` items can stand inside a kernel; move this one outside"),
        }
    }

    fn declaration(&mut self, local: &Local) -> Pair {
        let (attributes, span) = (&local.attrs, names::generated(local.let_token.span));
        let (pattern, ty) = pattern::without_type(&local.pat);
        let mut annotation = ty.map(|ty| quote!(: #ty));
        let Some(initial) = &local.init else {
            let bound = self.irrefutable(pattern, &Scrutinee::unknown());
            let (native, tree) = (bound.native, bound.tree);
            return Pair::new(
                quote_spanned!(span=> #(#attributes)* let #native #annotation;),
                quote!(Statement::Declare(#tree)),
            );
        };
        let mut first = TokenStream::new();
        let is_refutable = initial.diverge.is_some();
        let needs_type = is_refutable || pattern::needs_type(pattern);
        let (value, scrutinee) = if pattern::is_variable(pattern) && !is_refutable {
            (self.expr(&initial.expr), Scrutinee::unknown())
        } else if needs_type && !is_place(&initial.expr) {
            // A `let` of its own names the value for the probes, and keeps its temporaries alive.
            let Pair { native, tree } = self.expr(&initial.expr);
            let (temporary, annotation) = (self.temporary(initial.expr.span()), annotation.take());
            first = quote_spanned!(span=> let mut #temporary #annotation = #native;);
            (Pair::new(quote!(#temporary), tree), Scrutinee::variable(&temporary))
        } else {
            let (value, scrutinee) = self.scrutinee(&initial.expr, &[pattern], needs_type);
            (value, scrutinee.annotated(ty))
        };
        let scrutinee = scrutinee.of(&initial.expr);
        let (otherwise, otherwise_tree): (Option<TokenStream>, Option<TokenStream>) = initial
            .diverge
            .as_ref()
            .map(|(_, otherwise)| self.expr(otherwise))
            .map(|Pair { native, tree }| (quote_spanned!(span=> else { #native }), tree))
            .unzip();
        let bound =
            if is_refutable { self.refutable(pattern, &scrutinee) } else { self.irrefutable(pattern, &scrutinee) };
        let (native, tree, probes) = (bound.native, bound.tree, never_run(bound.probes));
        let (Pair { native: value, tree: value_tree }, otherwise_tree) = (value, optional(otherwise_tree));
        Pair::new(
            quote_spanned!(span=> #first #(#attributes)* let #native #annotation = #value #otherwise; #probes),
            quote!(Statement::Let(#tree, #value_tree, #otherwise_tree)),
        )
    }
}

fn is_function_attribute(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "function")
}

fn items(block: &Block) -> Items {
    let mut items = Items::default();
    for statement in &block.stmts {
        let (attributes, name) = match statement {
            Stmt::Item(Item::Const(ItemConst { attrs, ident, .. })) => (attrs, Some(ident)),
            Stmt::Item(Item::Fn(ItemFn { attrs, sig, .. })) => (attrs, Some(&sig.ident)),
            Stmt::Item(Item::Type(ItemType { attrs, .. })) => (attrs, None),
            Stmt::Item(Item::Use(import)) => {
                note_imports(&import.tree, &mut items);
                (&import.attrs, None)
            }
            _ => continue,
        };
        // Any other attribute may remove the item, or add more.
        if attributes.iter().all(|attribute| is_inert(&attribute.meta) || is_function_attribute(attribute)) {
            items.declared.extend(name.map(hygiene::spelling));
        } else {
            items.imported.extend(name.map(hygiene::spelling));
            items.is_open |= attributes.iter().any(|attribute| !attribute.path().is_ident("cfg"));
        }
    }
    items
}

fn note_imports(tree: &UseTree, items: &mut Items) {
    match tree {
        UseTree::Path(path) => note_imports(&path.tree, items),
        UseTree::Name(name) => items.imported.push(hygiene::spelling(&name.ident)),
        UseTree::Rename(rename) => items.imported.push(hygiene::spelling(&rename.rename)),
        UseTree::Glob(_) => items.is_open = true,
        UseTree::Group(group) => group.items.iter().for_each(|tree| note_imports(tree, items)),
    }
}
