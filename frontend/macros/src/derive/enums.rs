//! An enum is the number of its variant, followed by the fields of every variant in turn.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Member, Type, Variant};

use super::Impls;
use super::structs::field_names;
use crate::names;

pub(super) fn impls(input: &DeriveInput, data: &DataEnum) -> syn::Result<Impls> {
    if data.variants.is_empty() {
        return Err(syn::Error::new_spanned(&input.ident, "an enum with no variants has no value to give a kernel"));
    }
    let is_fieldless = data.variants.iter().all(|variant| matches!(variant.fields, syn::Fields::Unit));
    // The rule of `as`, which also takes `B()` and `C {}`.
    let has_discriminants = data.variants.iter().all(|variant| {
        variant.fields.is_empty() && (matches!(variant.fields, syn::Fields::Unit) || variant.discriminant.is_none())
    });
    let sizes: Vec<TokenStream> = data.variants.iter().map(words).collect();
    let (mut descriptions, mut gathers, mut decoders, mut encoders) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (number, variant) in data.variants.iter().enumerate() {
        let (name, text) = (&variant.ident, variant.ident.unraw().to_string());
        let members: Vec<Member> = variant.fields.members().collect();
        let bindings: Vec<Ident> = (0..members.len()).map(|field| names::hidden("field", field)).collect();
        let (types, field_names) = (variant.fields.iter().map(|field| &field.ty), field_names(&variant.fields));
        let (before, after): (&[TokenStream], &[TokenStream]) = (&sizes[..number], &sizes[number + 1..]);
        let tag = number as u64;
        let discriminant = if has_discriminants { quote!((Self::#name {}) as i128) } else { quote!(0) };
        let blanks = members.iter().map(|member| quote!(#member: __ek::blank()));
        descriptions.push(quote_spanned! {Span::mixed_site()=>
            __ek::Variant {
                name: #text,
                discriminant: #discriminant,
                is_matched_by: __ek::Some(|__test| __test.accepts(&Self::#name { #(#blanks),* })),
                fields: __ek::fields(&[#((#field_names, 0, <#types as __ek::Capture>::ty)),*]),
            }
        });
        gathers.push(quote_spanned! {Span::mixed_site()=>
            Self::#name { #(#members: #bindings),* } => {
                __into.push(#tag);
                __into.pad(0 #(+ #before)*);
                #(__ek::Capture::gather(#bindings, __into);)*
                __into.pad(0 #(+ #after)*);
            }
        });
        let types = variant.fields.iter().map(|field| &field.ty);
        decoders.push(quote_spanned! {Span::mixed_site()=>
            let __variant = Self::#name { #(#members: __ek::decode(__numbers)),* };
            let __value = if __position == #tag { __variant } else { __value };
        });
        encoders.extend(members.iter().zip(types).map(|(member, ty)| quote_spanned! {Span::mixed_site()=>
            __ek::encode::<#ty>(&match *self { Self::#name { #member: __field, .. } => __field, _ => __ek::blank() }, __numbers);
        }));
    }
    let (count, first) = (data.variants.len(), &data.variants[0]);
    let (first, first_members, later) = (&first.ident, first.fields.members(), &decoders[1..]);
    let (names, positions) = (data.variants.iter().map(|variant| &variant.ident), 0..count as u64);
    let types = data.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty);
    Ok(Impls {
        capture: quote_spanned! {Span::mixed_site()=>
            const WORDS: usize = 1 #(+ #sizes)*;

            fn ty() -> __ek::Type {
                __ek::Type::Enum(::std::vec![#(#descriptions),*].into())
            }

            fn gather<'__a>(&'__a self, __into: &mut __ek::Arguments<'__a>) {
                match self { #(#gathers)* }
            }
        },
        value: quote_spanned! {Span::mixed_site()=>
            const ENCODING: __ek::Encoding =
                __ek::Encoding::record(&[__ek::Encoding::choice(#count), #(<#types as __ek::Value>::ENCODING),*]);

            #[inline]
            fn decode(__numbers: &mut impl __ek::NumberSource) -> Self {
                let __position = __numbers.take_variant(#count);
                let __value = Self::#first { #(#first_members: __ek::decode(__numbers)),* };
                #(#later)*
                __value
            }

            #[inline]
            #[allow(unreachable_patterns)]
            fn encode(&self, __numbers: &mut impl __ek::NumberSink) {
                __numbers.put_variant(#count, match self { #(Self::#names { .. } => #positions,)* });
                #(#encoders)*
            }
        },
        others: if is_fieldless { equality(input, data) } else { TokenStream::new() },
    })
}

fn words(variant: &Variant) -> TokenStream {
    let types = variant.fields.iter().map(|field| -> &Type { &field.ty });
    quote_spanned!(Span::mixed_site()=> (0 #(+ <#types as __ek::Capture>::WORDS)*))
}

/// `==` on an enum without fields. There are few enough values to ask its `PartialEq` about each
/// pair, so it needs no attribute. The `for` keeps the bound from being an error where it is false.
fn equality(input: &DeriveInput, data: &DataEnum) -> TokenStream {
    let (name, (parameters, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let variants: Vec<&Ident> = data.variants.iter().map(|variant| &variant.ident).collect();
    let methods = ["eq", "ne"].map(|method| {
        let method = Ident::new(method, Span::mixed_site());
        let body = names::body(&method);
        quote_spanned! {Span::mixed_site()=>
            #[inline(always)]
            fn #body(_: __ek::Site, __request: __ek::Option<(((), &Self), &Self)>) -> __ek::Reply<bool> {
                match __request {
                    __ek::Some((((), __left), __right)) => {
                        __ek::Reply::Value(::core::cmp::PartialEq::#method(__left, __right))
                    }
                    __ek::None => __ek::describe(|| {
                        __ek::Description::comparison(|| {
                            __ek::answers(&[#(Self::#variants),*], ::core::cmp::PartialEq::#method)
                        })
                    }),
                }
            }
        }
    });
    let unhidden = input.generics.params.is_empty().then(|| {
        ["eq", "ne"].map(|method| {
            crate::function::unhidden_in_module(
                &Ident::new(method, crate::names::generated(name.span())),
                &quote!(#name),
            )
        })
    });
    let unhidden = unhidden.iter().flatten();
    quote_spanned! {Span::mixed_site()=>
        impl #parameters __ek::mirrors::PartialEq for #name #arguments
        where
            for<'__a> #name #arguments: ::core::cmp::PartialEq,
        {
            #(#methods)*
            #(#unhidden)*
        }
    }
}
