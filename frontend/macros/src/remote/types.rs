//! A type of another crate as a value. It is read as a *twin*: a struct of ours with the same fields in the same places.
//!
//! Only einkorn can implement its traits for another crate's type. Anywhere else, they go on a transparent wrapper.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{DeriveInput, Generics, ItemStruct, Member, Path, Token, Type, Visibility, parse_quote};

use crate::derive::{self, Derived};
use crate::{function, names};

const USAGE: &str = "name the other crate's type, as in `#[einkorn::remote(mint::Vector2<f64>)]`, and add `, pod` if its fields are private";

/// Why the type's bytes can be read as the twin's.
enum Evidence {
    /// A pattern takes it apart into the same fields.
    PublicFields,
    /// Both are plain bytes.
    Pod,
}

struct Arguments {
    foreign: Path,
    evidence: Evidence,
}

impl Parse for Arguments {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let foreign = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        match input.parse::<Option<Ident>>()? {
            None => Ok(Self { foreign, evidence: Evidence::PublicFields }),
            Some(word) if word == "pod" => Ok(Self { foreign, evidence: Evidence::Pod }),
            Some(word) => Err(syn::Error::new_spanned(word, USAGE)),
        }
    }
}

pub(super) fn expand(arguments: TokenStream, definition: ItemStruct) -> syn::Result<TokenStream> {
    let arguments: Arguments = syn::parse2(arguments).map_err(|error| syn::Error::new(error.span(), USAGE))?;
    let mut twin = definition.clone();
    if !names::inside_core() {
        (twin.ident, twin.vis) = (format_ident!("__{}Fields", definition.ident), parse_quote!(pub));
    }
    twin.attrs = parse_quote!(#[derive(Clone, Copy)] #[repr(C)] #[allow(dead_code, missing_debug_implementations)]);
    let derived = derive::expand(quote!(#twin), Derived::Value);
    let (support, foreign, name) = (names::support(), &arguments.foreign, &definition.ident);
    if names::inside_core() {
        let impls = impls(&quote!(#foreign), &twin, &arguments).0;
        return Ok(quote_spanned!(Span::mixed_site()=> #twin #derived const _: () = { use #support as __ek; #impls };));
    }
    let ItemStruct { attrs, vis, generics, .. } = &definition;
    let ((_, parameters, bounds), conditions) = (generics.split_for_impl(), function::conditions(attrs));
    let (impls, bounded) = impls(&quote!(#name #parameters), &twin, &arguments);
    let (wrapper, sums) =
        (wrapper(name, foreign, &twin, &bounded), derive::sums(&DeriveInput::from(definition.clone()), &bounded));
    Ok(quote_spanned! {Span::mixed_site()=>
        #(#attrs)*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        #vis struct #name #generics #bounds {
            /// The other crate's value.
            pub remote: #foreign,
        }

        #conditions
        const _: () = {
            use #support as __ek;
            #twin #derived #impls #wrapper #sums
        };
    })
}

/// What makes `target` a value, and the generics under which it is one.
fn impls(
    target: &TokenStream,
    twin: &ItemStruct,
    Arguments { foreign, evidence }: &Arguments,
) -> (TokenStream, Generics) {
    let (name, (_, parameters, _)) = (&twin.ident, twin.generics.split_for_impl());
    let (fields, members): (_, Vec<Member>) = (quote!(#name #parameters), twin.fields.members().collect());
    let types: Vec<&Type> = twin.fields.iter().map(|field| &field.ty).collect();
    let mut generics = twin.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates
        .push(parse_quote!(#target: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static));
    predicates.extend(types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: __ek::Value) }));
    predicates.push(parse_quote!(#fields: __ek::Value));
    let (is_laid_out, probe) = match evidence {
        Evidence::PublicFields => {
            let pattern = names::without_arguments(foreign);
            let bindings: Vec<Ident> = (0..members.len()).map(|number| names::hidden("field", number)).collect();
            (
                quote!(true #(&& ::core::mem::offset_of!(#foreign, #members) == ::core::mem::offset_of!(#fields, #members))*),
                quote!(let _ = |#pattern { #(#members: #bindings),* }: #foreign| -> #fields { #name { #(#members: #bindings),* } };),
            )
        }
        Evidence::Pod => {
            predicates.push(parse_quote!(#foreign: __ek::remote::Pod));
            predicates.extend(types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: __ek::remote::Pod) }));
            let public =
                twin.fields.iter().zip(&members).filter(|(field, _)| matches!(field.vis, Visibility::Public(_)));
            let checks = public.map(|(syn::Field { ty, .. }, member)| {
                quote!(__ek::remote::assert_field::<#foreign, #ty>(|__whole| &__whole.#member, ::core::mem::offset_of!(#fields, #member));)
            });
            (
                quote!(::core::mem::size_of::<#foreign>() == 0 #(+ ::core::mem::size_of::<#types>())*),
                quote!(#(#checks)*),
            )
        }
    };
    let (parameters, _, bounds) = generics.split_for_impl();
    let impls = quote_spanned! {Span::mixed_site()=>
        #[automatically_derived]
        unsafe impl #parameters __ek::remote::Remote for #target #bounds {
            type Fields = #fields;
            const HAS_THOSE_PLACES: bool = #is_laid_out;
        }

        #[automatically_derived]
        unsafe impl #parameters __ek::Capture for #target #bounds {
            const WORDS: usize = __ek::remote::checked::<Self, _>(<#fields as __ek::Capture>::WORDS);

            fn ty() -> __ek::Type {
                #probe
                <#fields as __ek::Capture>::ty()
            }

            #[inline]
            fn gather<'__a>(&'__a self, __into: &mut __ek::Arguments<'__a>) {
                __ek::Capture::gather(__ek::remote::fields_of(self), __into);
            }
        }

        #[automatically_derived]
        unsafe impl #parameters __ek::Value for #target #bounds {
            const ENCODING: __ek::Encoding = __ek::remote::checked::<Self, _>(<#fields as __ek::Value>::ENCODING);

            #[inline(always)]
            fn decode(__numbers: &mut impl __ek::NumberSource) -> Self {
                __ek::remote::assembled(<#fields as __ek::Value>::decode(__numbers))
            }

            #[inline(always)]
            fn encode(&self, __numbers: &mut impl __ek::NumberSink) {
                __ek::Value::encode(__ek::remote::fields_of(self), __numbers);
            }

            #[inline(always)]
            fn each_scalar(__offset: usize, __visit: &mut impl __ek::ScalarVisitor) {
                <#fields as __ek::Value>::each_scalar(__offset, __visit);
            }
        }
    };
    (impls, generics)
}

fn bindings(twin: &ItemStruct) -> Vec<Ident> {
    let name =
        |(number, field): (usize, &syn::Field)| field.ident.clone().unwrap_or_else(|| format_ident!("field{number}"));
    twin.fields.iter().enumerate().map(name).collect()
}

/// The ways into and out of a wrapper.
fn wrapper(name: &Ident, foreign: &Path, twin: &ItemStruct, generics: &Generics) -> TokenStream {
    let ((parameters, arguments, bounds), support) = (generics.split_for_impl(), names::support());
    let (fields, members, bindings) = (&twin.ident, twin.fields.members().collect::<Vec<Member>>(), bindings(twin));
    let types: Vec<&Type> = twin.fields.iter().map(|field| &field.ty).collect();
    let marked = quote! {
        #[allow(clippy::too_many_arguments, clippy::redundant_field_names)]
        impl #parameters #name #arguments #bounds {
            /// The value with these fields, in a kernel too.
            pub fn from_fields(#(#bindings: #types),*) -> Self {
                #support::remote::assembled::<Self>(#fields { #(#members: #bindings),* })
            }

            /// Its fields, in a kernel too.
            pub fn into_fields(self) -> (#(#types,)*) {
                let fields = #support::remote::disassembled::<Self>(self);
                (#(fields.#members,)*)
            }
        }
    };
    let marked = function::expand(TokenStream::new(), marked);
    quote_spanned! {Span::mixed_site()=>
        #marked

        impl #parameters ::core::ops::Deref for #name #arguments #bounds {
            type Target = #foreign;

            #[inline]
            fn deref(&self) -> &#foreign {
                &self.remote
            }
        }

        impl #parameters ::core::ops::DerefMut for #name #arguments #bounds {
            #[inline]
            fn deref_mut(&mut self) -> &mut #foreign {
                &mut self.remote
            }
        }

        impl #parameters ::core::convert::From<#foreign> for #name #arguments #bounds {
            #[inline]
            fn from(remote: #foreign) -> Self {
                Self { remote }
            }
        }
    }
}
