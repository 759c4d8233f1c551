//! Bodies for the methods that a type of another crate has. They go in a trait that holds only shims, so that they hide
//! none of the type's own.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{FnArg, ImplItem, ImplItemFn, ItemImpl, ItemTrait, Signature, Token, Visibility, parse_quote};

use crate::function::{conditions, impl_block, is_generic, trait_definition};
use crate::names;

const USAGE: &str = "name the trait that is to hold these methods, as in `#[einkorn::remote(pub trait VectorMethods)]`";

pub(super) fn expand(arguments: TokenStream, mut block: ItemImpl) -> syn::Result<TokenStream> {
    if let Some((_, path, _)) = &block.trait_ {
        let message = "`#[einkorn::remote]` goes on a block of the type's own methods; put `#[einkorn::function]` on an impl of a trait";
        return Err(syn::Error::new_spanned(path, message));
    }
    let parse = |input: ParseStream<'_>| {
        let visibility = input.parse::<Visibility>()?;
        input.parse::<Token![trait]>()?;
        Ok((visibility, input.parse::<Ident>()?))
    };
    let (visibility, name) = parse.parse2(arguments).map_err(|error| syn::Error::new(error.span(), USAGE))?;
    let (mut declarations, mut probes) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(ImplItemFn { attrs, vis, sig, .. }) = item else {
            return Err(syn::Error::new_spanned(
                item,
                "only methods go here; kernels can use the type's constants as they are",
            ));
        };
        (*vis, sig.constness) = (Visibility::Inherited, None);
        let (conditions, declaration) = (conditions(attrs), without_patterns(sig));
        declarations.push(quote!(#conditions #declaration;));
        // A path to a generic method may need bounds that only the other crate has.
        if block.generics.params.is_empty() && !is_generic(sig) {
            let probe = signature_probe(sig);
            probes.push(quote!(#conditions #probe));
        }
    }
    let (generics, bounds, ty) = (&block.generics, &block.generics.where_clause, &block.self_ty);
    let (attributes, conditions) = (&block.attrs, conditions(&block.attrs));
    let definition: ItemTrait = parse_quote!(#(#attributes)* #visibility trait #name #generics: ::core::marker::Sized #bounds { #(#declarations)* });
    let probes = (!probes.is_empty()).then(|| {
        quote_spanned! {Span::mixed_site()=>
            #conditions
            #[allow(dead_code, deprecated, clippy::type_complexity)]
            const _: () = {
                trait Probe {
                    fn probe();
                }

                impl Probe for #ty {
                    fn probe() { #(#probes)* }
                }
            };
        }
    });
    let (_, parameters, _) = generics.split_for_impl();
    block.trait_ = Some((None, parse_quote!(#name #parameters), parse_quote!(for)));
    let (definition, block) = (trait_definition(definition, true)?, impl_block(block, true)?);
    Ok(quote!(#definition #block #probes))
}

/// The signature, as a method without a body may have it.
fn without_patterns(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    for (number, input) in signature.inputs.iter_mut().enumerate() {
        match input {
            FnArg::Receiver(receiver) => {
                receiver.mutability = receiver.mutability.filter(|_| receiver.reference.is_some())
            }
            FnArg::Typed(typed) => {
                let name = names::hidden("argument", number);
                *typed.pat = parse_quote!(#name);
            }
        }
    }
    signature
}

/// A statement that fails to compile unless the type has a method with this name and signature.
fn signature_probe(signature: &Signature) -> TokenStream {
    let types = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => &receiver.ty,
        FnArg::Typed(typed) => &typed.ty,
    });
    let (name, output) = (&signature.ident, &signature.output);
    quote_spanned!(names::generated(signature.span())=> let _: fn(#(#types),*) #output = Self::#name;)
}
