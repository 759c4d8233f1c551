//! `#[derive(Value)]` and `#[derive(Capture)]`.

mod enums;
mod structs;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
pub(crate) use structs::sums;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Field, Type, WherePredicate, parse_quote};

use crate::grouping::KeepGrouping;
use crate::names;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derived {
    Value,
    Capture,
}

/// The items of the two impls. Every `Value` is a `Capture` too.
struct Impls {
    capture: TokenStream,
    value: TokenStream,
    /// Further impls.
    others: TokenStream,
}

pub(crate) fn expand(input: TokenStream, derived: Derived) -> TokenStream {
    let expand = |mut input| {
        KeepGrouping.visit_derive_input_mut(&mut input);
        try_expand(&input, derived)
    };
    syn::parse2(input).and_then(expand).unwrap_or_else(syn::Error::into_compile_error)
}

fn try_expand(input: &DeriveInput, derived: Derived) -> syn::Result<TokenStream> {
    let support = names::support();
    let bound = match derived {
        Derived::Value => quote!(Value),
        Derived::Capture => quote!(Capture),
    };
    if let Some(packed) = input
        .attrs
        .iter()
        .find(|attribute| attribute.path().is_ident("repr") && quote!(#attribute).to_string().contains("packed"))
    {
        return Err(syn::Error::new_spanned(packed, "a GPU cannot read unaligned fields; remove `packed`"));
    }
    let (impls, fields): (Impls, Vec<&Field>) = match (&input.data, derived) {
        (Data::Struct(data), _) => (structs::impls(&data.fields), data.fields.iter().collect()),
        (Data::Enum(data), Derived::Value) => {
            (enums::impls(input, data)?, data.variants.iter().flat_map(|variant| &variant.fields).collect())
        }
        (Data::Enum(data), Derived::Capture) => {
            let message =
                "an enum cannot hold views; derive `Value` for an enum of values, and keep the views in a struct";
            return Err(syn::Error::new_spanned(data.enum_token, message));
        }
        (Data::Union(data), _) => {
            return Err(syn::Error::new_spanned(data.union_token, "a kernel cannot use a union; use an enum"));
        }
    };

    // A bound on each field's type reports a bad field once, at the field.
    let mut generics = input.generics.clone();
    let mut assertions = TokenStream::new();
    for Field { ty, .. } in fields {
        let span = names::generated(ty.span());
        let ty: &Type = ty;
        let predicate: WherePredicate = if derived == Derived::Value && input.generics.params.is_empty() {
            // rustc would report each supertrait of a false bound too, but it passes over one with `for`.
            assertions.extend(quote_spanned!(span=> __ek::assert_value::<#ty>();));
            syn::parse_quote_spanned!(span=> for<'__a> #ty: __ek::Value)
        } else {
            syn::parse_quote_spanned!(span=> #ty: __ek::#bound)
        };
        generics.make_where_clause().predicates.push(predicate);
    }
    if derived == Derived::Value && !input.generics.params.is_empty() {
        let plain = quote!(::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(parse_quote!(Self: #plain));
    }
    let sums = (derived == Derived::Value && !names::inside_core()).then(|| structs::sums(input, &generics));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (name, Impls { capture, value, others }) = (&input.ident, impls);
    let unbounded = &input.generics.where_clause;
    let no_deref = quote_spanned! {names::generated(name.span())=>
        impl #parameters __ek::KernelsCannotFollowYourOwnDeref for #name #arguments #unbounded {}
    };
    let own = match derived {
        Derived::Value => quote_spanned! {Span::mixed_site()=>
            unsafe impl #parameters __ek::Value for #name #arguments #bounds { #value }
        },
        Derived::Capture => quote_spanned! {Span::mixed_site()=>
            impl #parameters __ek::Writable for #name #arguments #bounds {}
        },
    };
    Ok(quote_spanned! {Span::mixed_site()=>
        const _: () = {
            use #support as __ek;
            #[automatically_derived]
            unsafe impl #parameters __ek::Capture for #name #arguments #bounds { #capture }
            #[automatically_derived]
            #own
            #no_deref
            impl #parameters __ek::Derived for #name #arguments #unbounded {}
            #others
            #sums
            #assertions
        };
    })
}
