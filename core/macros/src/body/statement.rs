//! Blocks and the statements in them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, Block, Expr, Item, Local, Stmt, UseTree};

use super::{Pair, Translator, optional};
use crate::names;

impl Translator {
    pub(super) fn block(&mut self, block: &Block) -> Pair {
        let depth: usize = self.scope.depth();
        let outer_items: usize = self.items.len();
        for statement in &block.stmts {
            match statement {
                Stmt::Item(Item::Const(constant)) => self.items.push(constant.ident.to_string()),
                Stmt::Item(Item::Use(import)) => imported_names(&import.tree, &mut self.items),
                _ => {}
            }
        }
        let mut natives: Vec<TokenStream> = Vec::new();
        let mut trees: Vec<TokenStream> = Vec::new();
        let mut tail: Option<TokenStream> = None;
        for (position, statement) in block.stmts.iter().enumerate() {
            let Pair { native, tree } = self.with_preludes(|this| this.statement(statement));
            let is_open: bool = match statement {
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
                natives.push(quote_spanned!(Span::mixed_site()=> #native;));
                trees.push(quote!(Statement::Expr(#tree)));
            }
        }
        self.scope.leave(depth);
        self.items.truncate(outer_items);
        let tail: TokenStream = optional(tail);
        Pair::new(
            quote_spanned!(names::generated(block.brace_token.span.join())=> { #(#natives)* }),
            quote!(E::Block(&[#(#trees),*], #tail)),
        )
    }

    /// Puts the statements that `walk` asked for in front of what it gives.
    pub(super) fn with_preludes(&mut self, walk: impl FnOnce(&mut Self) -> Pair) -> Pair {
        let outer: Vec<TokenStream> = std::mem::take(&mut self.preludes);
        let Pair { native, tree } = walk(self);
        let preludes: Vec<TokenStream> = std::mem::replace(&mut self.preludes, outer);
        Pair::new(quote!(#(#preludes)* #native), tree)
    }

    fn statement(&mut self, statement: &Stmt) -> Pair {
        match statement {
            Stmt::Local(local) => self.declaration(local),
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(invocation) => {
                self.refuse_cfg(&invocation.attrs);
                self.standard_macro(&invocation.mac)
            }
            Stmt::Item(item @ (Item::Const(_) | Item::Type(_) | Item::Use(_))) => Pair::new(quote!(#item), quote!()),
            Stmt::Item(item @ Item::Fn(function)) if function.attrs.iter().any(is_function_attribute) => {
                Pair::new(quote!(#item), quote!())
            }
            Stmt::Item(item) => self.refuse(item, "only `const`, `type`, `use` and `#[einkorn::function] fn` items can stand inside a kernel; move this one outside"),
        }
    }

    fn declaration(&mut self, local: &Local) -> Pair {
        self.refuse_cfg(&local.attrs);
        let (attributes, span): (&[Attribute], Span) = (&local.attrs, names::generated(local.let_token.span));
        let Some(initial) = &local.init else {
            let Pair { native, tree } = self.typed_pattern(&local.pat, true);
            return Pair::new(quote_spanned!(span=> #(#attributes)* let #native;), quote!(Statement::Declare(#tree)));
        };
        let (Pair { native: value, tree: value_tree }, loaded) = self.scrutinee(&initial.expr, &[&local.pat]);
        let (otherwise, otherwise_tree): (Option<TokenStream>, Option<TokenStream>) = initial
            .diverge
            .as_ref()
            .map(|(_, otherwise)| self.expr(otherwise))
            .map(|Pair { native, tree }| (quote_spanned!(span=> else { #native }), tree))
            .unzip();
        let Pair { native, tree } = match otherwise {
            Some(_) => self.refutable_pattern(&local.pat, loaded),
            None => self.typed_pattern(&local.pat, loaded),
        };
        let otherwise_tree: TokenStream = optional(otherwise_tree);
        Pair::new(
            quote_spanned!(span=> #(#attributes)* let #native = #value #otherwise;),
            quote!(Statement::Let(#tree, #value_tree, #otherwise_tree)),
        )
    }

    /// `#[cfg]` reaches a macro unevaluated, so the tree could not follow it.
    pub(super) fn refuse_cfg(&mut self, attributes: &[Attribute]) -> Option<Pair> {
        let attribute: &Attribute = attributes.iter().find(|attribute| attribute.path().is_ident("cfg"))?;
        Some(self.refuse(attribute, "`#[cfg]` cannot stand inside a kernel; write `if cfg!(..) { .. }`"))
    }

    pub(super) fn refuse_conditional(&mut self, expr: &Expr) -> Option<Pair> {
        macro_rules! attributes {
            ($($kind:ident)*) => {
                match expr {
                    $(Expr::$kind(inner) => &inner.attrs,)*
                    _ => return None,
                }
            };
        }
        if let Expr::Struct(record) = expr {
            record.fields.iter().for_each(|field| drop(self.refuse_cfg(&field.attrs)));
        }
        self.refuse_cfg(attributes!(
            Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If
            Index Let Lit Loop Macro Match MethodCall Paren Path Range Reference Repeat Return
            Struct Try Tuple Unary While
        ))
    }
}

fn is_function_attribute(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "function")
}

/// A glob may bring in any name, and is recorded as `*`.
fn imported_names(tree: &UseTree, names: &mut Vec<String>) {
    match tree {
        UseTree::Path(path) => imported_names(&path.tree, names),
        UseTree::Name(name) => names.push(name.ident.to_string()),
        UseTree::Rename(rename) => names.push(rename.rename.to_string()),
        UseTree::Glob(_) => names.push("*".to_owned()),
        UseTree::Group(group) => group.items.iter().for_each(|tree| imported_names(tree, names)),
    }
}
