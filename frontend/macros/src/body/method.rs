//! Method calls. Each goes to a shim, which rustc looks for as it would for the method itself.
//!
//! Only marked methods have shims, so that search passes over the others. Probes make sure that none of those
//! would have come first. `einkorn_core::support::resolution` explains how.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Lit};

use super::place::{Access, Use};
use super::{Pair, Translator, foreign, unwrapped};
use crate::names;

impl Translator {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Pair {
        if let Some(Expr::Lit(message)) = call.args.first().map(unwrapped)
            && call.method == "expect"
            && matches!(message.lit, Lit::Str(_))
        {
            let span = names::generated(call.method.span());
            let panic = quote_spanned!(span=> __ek::panic!("{}{}", #message, <_ as __ek::Outcome>::remark(__outcome)));
            // A method finds the value behind any references.
            let receiver = &call.receiver;
            return self.unless_failed(&syn::parse_quote_spanned!(span=> (#receiver).__outcome()), &panic, span);
        }
        self.probed_method_call(call, &|_| TokenStream::new())
    }

    /// `more_probes` is given an echo of the receiver.
    pub(super) fn probed_method_call(
        &mut self,
        call: &ExprMethodCall,
        more_probes: &dyn Fn(&TokenStream) -> TokenStream,
    ) -> Pair {
        let (method, name, span) = (&call.method, call.method.to_string(), names::generated(call.method.span()));
        let is_atomic = name.starts_with("atomic_");
        let usage = match self.root(&call.receiver) {
            _ if is_atomic || name == "iter_mut" || name == "slice_mut" => Use::Write,
            Some((variable, true)) if variable.mutable => Use::LocalReceiver,
            _ => Use::Read,
        };
        let mut access = if names::inside_core() { Access::default() } else { Access::echoed() };
        access.hoists = is_atomic;
        let is_element = matches!(unwrapped(&call.receiver), Expr::Index(_) | Expr::Field(_));
        let is_borrowed = usage == Use::Write && !is_atomic && is_element;
        let receiver = if is_borrowed {
            let Pair { native, tree } = self.borrow_mutably(&call.receiver, &mut access);
            Pair::new(quote_spanned!(span=> (#native)), tree)
        } else {
            self.place(&call.receiver, usage, &mut access)
        };
        let (mut natives, mut trees) = self.arguments(&call.args, &name);
        if name == "call" && natives.len() != 1 {
            natives = vec![quote_spanned!(span=> (#(#natives,)*))];
            trees = vec![quote!(E::Tuple(&[#(#trees),*]))];
        }
        let (echo, turbofish) = (access.echo.take().unwrap_or_default(), &call.turbofish);
        if is_atomic {
            // The arguments may read the view that the call borrows.
            access.hoisted.extend(std::mem::take(&mut access.check));
            for (native, argument) in natives.iter_mut().zip(&call.args) {
                // A closure learns its types from the call.
                if matches!(unwrapped(argument), Expr::Closure(_)) {
                    continue;
                }
                let temporary = self.temporary(argument.span());
                access.hoisted.extend(quote_spanned!(span=> let #temporary = #native;));
                *native = quote!(#temporary);
            }
        }
        if !self.methods.contains(method) && !names::inside_core() {
            self.methods.push(method.clone());
        }
        let (Pair { native: receiver, tree: receiver_tree }, shim) = (receiver, names::shim(method));
        let probes = |witness: &Ident| {
            let (rival, more_probes) = (foreign::rival_probe(method, witness), more_probes(&echo));
            let import = foreign::import_probe(method);
            let earlier = unclaimed(method, &quote_spanned!(span=> #witness.reached_from(&#echo).earlier));
            quote_spanned! {span=>
                #witness.owned_by::<0>().assert_unhidden();
                #import
                #rival
                #more_probes
                #earlier
            }
        };
        let call = |site: &TokenStream| quote_spanned!(span=> #receiver.#shim #turbofish(#site, #(#natives),*));
        let Pair { native, tree } = self.through_shim(method.span(), call, probes);
        Pair::new(
            if is_borrowed { native } else { access.around(native, span) },
            quote!(E::Method(#tree, &#receiver_tree, &[#(#trees),*])),
        )
    }
}

/// A probe that fails unless the decoy is the only `method` for each of the three receivers that `list` gives.
pub(super) fn unclaimed(method: &Ident, list: &TokenStream) -> TokenStream {
    quote_spanned! {names::generated(method.span())=> {
        use __decoys::PutTheEinkornFunctionAttributeOnTheOtherCandidate as _;
        let __receivers = #list(__decoys::Skipped);
        #[allow(unstable_name_collisions)]
        __ek::unclaimed((__receivers.0.#method(), __receivers.1.#method(), __receivers.2.#method()));
    }}
}

/// A trait that gives every type each of `methods`, so that it collides with any other method of the same name and
/// receiver, and a type whose own methods collide with none. rustc prints the trait's name in its error.
pub(super) fn decoys(methods: &[Ident]) -> Option<TokenStream> {
    let support = names::support();
    let methods: Vec<Ident> = (methods.iter().cloned())
        .map(|mut method| {
            method.set_span(names::origin());
            method
        })
        .collect();
    (!methods.is_empty()).then(|| {
        quote_spanned! {names::origin()=>
            #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic, clippy::nursery)]
            mod __decoys {
                use #support::Unclaimed;

                pub(super) trait PutTheEinkornFunctionAttributeOnTheOtherCandidate: ::core::marker::Sized {
                    #(fn #methods(self) -> Unclaimed { Unclaimed })*
                }

                impl<T> PutTheEinkornFunctionAttributeOnTheOtherCandidate for T {}

                pub(super) struct Skipped;

                impl Skipped {
                    #(pub(super) fn #methods(self) -> Unclaimed { Unclaimed })*
                }
            }
        }
    })
}
