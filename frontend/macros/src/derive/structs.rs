//! A struct is the sum of its fields.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Generics, Member, Type, parse_quote};

use super::Impls;

pub(super) fn field_names(fields: &Fields) -> Vec<String> {
    let name = |member: Member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    };
    fields.members().map(name).collect()
}

pub(super) fn impls(fields: &Fields) -> Impls {
    let members: Vec<Member> = fields.members().collect();
    let types: Vec<&Type> = fields.iter().map(|field| &field.ty).collect();
    let names = field_names(fields);
    let offsets: Vec<TokenStream> =
        members.iter().map(|member| quote!(::core::mem::offset_of!(Self, #member))).collect();
    Impls {
        capture: quote_spanned! {Span::mixed_site()=>
            const WORDS: usize = 0 #(+ <#types as __ek::Capture>::WORDS)*;
            const HOLDS_VIEWS: bool = false #(|| <#types as __ek::Capture>::HOLDS_VIEWS)*;
            const HOLDS_SCRATCH: bool = false #(|| <#types as __ek::Capture>::HOLDS_SCRATCH)*;

            fn ty() -> __ek::Type {
                __ek::Type::Record(__ek::fields(&[#((#names, #offsets, <#types as __ek::Capture>::ty)),*]))
            }

            #[inline]
            fn gather<'__a>(&'__a self, __into: &mut __ek::Arguments<'__a>) {
                #(__ek::Capture::gather(&self.#members, __into);)*
            }

            #[inline(always)]
            unsafe fn privatise(&mut self, __context: &mut __ek::CopyContext<'_>) {
                #(unsafe { __ek::Capture::privatise(&mut self.#members, __context) };)*
            }
        },
        value: quote_spanned! {Span::mixed_site()=>
            const ENCODING: __ek::Encoding = __ek::Encoding::record(&[#(<#types as __ek::Value>::ENCODING),*]);

            #[inline(always)]
            fn decode(__numbers: &mut impl __ek::NumberSource) -> Self {
                Self { #(#members: __ek::decode(__numbers)),* }
            }

            #[inline(always)]
            fn encode(&self, __numbers: &mut impl __ek::NumberSink) {
                #(__ek::encode(&self.#members, __numbers);)*
            }

            #[inline(always)]
            fn narrow(__part: __ek::Part, __visitor: impl __ek::PartVisitor) {
                let mut __fields = __part;
                #(if let __ek::Some(__part) = __fields.in_next_field::<#types>(#offsets) {
                    return __ek::narrow::<#types>(__part, __visitor);
                })*
                __visitor.visit::<Self>(__part);
            }

            #[inline(always)]
            fn each_scalar(__offset: usize, __visit: &mut impl __ek::ScalarVisitor) {
                #(<#types as __ek::Value>::each_scalar(__offset + #offsets, __visit);)*
            }
        },
        others: TokenStream::new(),
    }
}

/// What the reducer `Sum` and `atomic_add` need of a struct that is a `Value` under `generics`. The `for` keeps a bound
/// from being an error where it is false.
pub(crate) fn sums(input: &DeriveInput, generics: &Generics) -> Option<TokenStream> {
    let Data::Struct(data) = &input.data else { return None };
    let (mut with_add, mut of_numbers) = (generics.clone(), generics.clone());
    with_add.make_where_clause().predicates.push(parse_quote!(for<'__a> Self: __ek::mirrors::Add<Output = Self>));
    for syn::Field { ty, .. } in &data.fields {
        of_numbers.make_where_clause().predicates.push(parse_quote!(for<'__a> #ty: __ek::Addend));
    }
    let (name, (parameters, arguments, _)) = (&input.ident, generics.split_for_impl());
    let (with_add, of_numbers) = (with_add.where_clause, of_numbers.where_clause);
    Some(quote_spanned! {Span::mixed_site()=>
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl #parameters __ek::Summand for #name #arguments #with_add {
            type Exactly = __ek::Rounded<Self>;
            type Quickly = __ek::Rounded<Self>;

            #[inline]
            fn __added(__site: __ek::Site, __request: __ek::Option<(((), Self), Self)>) -> __ek::Reply<Self> {
                <Self as __ek::mirrors::Add>::__add(__site, __request)
            }
        }

        #[automatically_derived]
        impl #parameters __ek::Addend for #name #arguments #of_numbers {}
    })
}
