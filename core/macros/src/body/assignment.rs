//! Assignments: plain, compound and destructuring.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprAssign, ExprBinary};

use super::place::{Element, SHARED_LOCAL, Use};
use super::{Pair, Translator, unwrapped};
use crate::names;

impl Translator {
    pub(super) fn assign(&mut self, assign: &ExprAssign) -> Pair {
        let (left, right): (&Expr, &Expr) = (unwrapped(&assign.left), &assign.right);
        let span: Span = names::generated(assign.eq_token.span);
        if is_destructuring(left) {
            let mut steps: Vec<TokenStream> = Vec::new();
            let pattern: TokenStream = self.destructure(left, &mut steps);
            return self.desugared(quote_spanned!(span=> { let #pattern = #right; #(#steps)* }));
        }
        if let Some(refused) = self.refuse_target(left) {
            return refused;
        }
        let Pair { native: value, tree: value_tree } = self.expr(right);
        let temporary: Ident = self.temporary(right.span());
        let mut hoisted: TokenStream = quote_spanned!(span=> let #temporary = #value;);
        let Pair { native, tree } = if let Expr::Index(index) = left {
            let Element { base, arguments, tree, span } = self.element(index, Use::Write, &mut hoisted);
            Pair::new(quote_spanned!(span=> #base.__store(#arguments, #temporary)), tree)
        } else {
            let Pair { native, tree } = self.place(left, Use::Update, &mut hoisted);
            Pair::new(quote_spanned!(span=> #native = __ek::assigned(#temporary)), tree)
        };
        Pair::new(quote_spanned!(span=> { #hoisted #native; }), quote!(E::Assign(&#tree, &#value_tree)))
    }

    /// `left op= right`, where `method` is the operator's.
    pub(super) fn compound(&mut self, binary: &ExprBinary, method: &str) -> Pair {
        if let Some(refused) = self.refuse_target(&binary.left) {
            return refused;
        }
        let span: Span = names::generated(binary.op.span());
        let Pair { native: value, tree: value_tree } = self.expr(&binary.right);
        let temporary: Ident = self.temporary(binary.right.span());
        let mut hoisted: TokenStream = quote_spanned!(span=> let #temporary = #value;);
        let Pair { native: place, tree } = self.place(&binary.left, Use::Update, &mut hoisted);
        let Pair { native, tree: callee } =
            self.operation(method, &[quote_spanned!(span=> &mut #place), quote!(#temporary)], binary.op.span());
        Pair::new(quote_spanned!(span=> { #hoisted #native; }), quote!(E::Compound(#callee, &#tree, &#value_tree)))
    }

    fn refuse_target(&mut self, target: &Expr) -> Option<Pair> {
        if self.captured_path(target).is_some() {
            return Some(self.refuse(target, "a kernel cannot assign to a captured variable, since each iteration has its own copy; return the value and combine it with `parallel_reduce`, or store it in a view"));
        }
        let (variable, indexed) = self.root(target)?;
        (!indexed && variable.number < self.scope.shared_below).then(|| self.refuse(target, SHARED_LOCAL))
    }

    /// The pattern that takes the right side apart. `steps` gets the assignment of each part.
    fn destructure(&mut self, target: &Expr, steps: &mut Vec<TokenStream>) -> TokenStream {
        let span: Span = names::generated(target.span());
        let mut each = |parts: &mut dyn Iterator<Item = &Expr>| -> Vec<TokenStream> {
            parts.map(|part| self.destructure(part, steps)).collect()
        };
        match unwrapped(target) {
            Expr::Infer(_) => quote_spanned!(span=> _),
            Expr::Range(range) if range.start.is_none() && range.end.is_none() => quote_spanned!(span=> ..),
            Expr::Tuple(tuple) => {
                let parts: Vec<TokenStream> = each(&mut tuple.elems.iter());
                quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts: Vec<TokenStream> = each(&mut array.elems.iter());
                quote_spanned!(span=> [#(#parts),*])
            }
            Expr::Call(call) => {
                let (path, parts): (&Expr, Vec<TokenStream>) = (&call.func, each(&mut call.args.iter()));
                quote_spanned!(span=> #path(#(#parts),*))
            }
            Expr::Struct(record) => {
                let parts: Vec<TokenStream> = each(&mut record.fields.iter().map(|field| &field.expr));
                let members = record.fields.iter().map(|field| &field.member);
                let (path, rest) = (&record.path, &record.dot2_token);
                quote_spanned!(span=> #path { #(#members: #parts,)* #rest })
            }
            place => {
                let temporary: Ident = self.temporary(place.span());
                steps.push(quote_spanned!(span=> #place = #temporary;));
                quote!(#temporary)
            }
        }
    }
}

fn is_destructuring(target: &Expr) -> bool {
    matches!(target, Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Infer(_))
}
