//! An inherent method hides a trait's method of the same name. If it is not marked it has no shim, and a kernel
//! would run the trait's instead.
//!
//! A call cannot ask about this, since it cannot name its receiver's type. An impl can. So it gives each method of
//! its trait a function whose opaque result is `Unpin` unless an inherent method has that name. The shim's marker
//! holds that type, and a probe at the call tests it. An impl does not see the methods that its trait provides,
//! so each marked trait comes with a macro of its own name that lists them.

use std::sync::atomic::{AtomicUsize, Ordering};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, GenericArgument, GenericParam, ItemImpl, ItemTrait, Lifetime, Path, PathArguments, Signature, Token,
    TraitItem, Type, Visibility, parse_quote,
};

use super::mirrored;
use crate::names;

/// Methods of the prelude's and num-traits' traits. A path to one of these names may be ambiguous outside a module.
const COMMON_NAMES: [&str; 12] =
    ["clamp", "clone", "cmp", "default", "eq", "from", "into", "is_zero", "max", "min", "one", "zero"];

/// A method of a trait.
pub(super) struct Listed {
    pub(super) name: Ident,
    pub(super) is_generic: bool,
}

/// Whether it has parameters or bounds of its own, without which no path to it compiles.
pub(crate) fn is_generic(signature: &Signature) -> bool {
    signature.generics.where_clause.is_some()
        || signature.generics.params.iter().any(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
        || signature
            .inputs
            .iter()
            .any(|input| matches!(input, FnArg::Typed(typed) if super::method::opaque_in(&typed.ty).is_some()))
}

/// The macro that lists a trait's methods. One `use` imports it together with the trait.
pub(super) fn listing(definition: &ItemTrait) -> TokenStream {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (name, visibility) = (&definition.ident, &definition.vis);
    // Exported macros share the crate's root, wherever they are defined.
    let unique = names::digest((names::location(name.span()), COUNT.fetch_add(1, Ordering::Relaxed)));
    let unique = format_ident!("__methods_of_{name}_{unique:x}");
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let methods = definition.items.iter().filter_map(|item| {
        let TraitItem::Fn(method) = item else { return None };
        let (name, is_generic) = (&method.sig.ident, is_generic(&method.sig));
        // A method that may not be there is checked where an impl has it.
        (method.default.is_some() && super::method::conditions(&method.attrs).is_empty())
            .then(|| quote!(#name #is_generic))
    });
    quote_spanned! {Span::mixed_site()=>
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #unique {
            ([$($listed:tt)*] $($impl:tt)*) => { $($listed)*! { $($impl)* #(#methods)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #unique as #name;
    }
}

/// An item for a marked impl of a marked trait, which has the trait call [`listed`].
pub(super) fn ask_trait(block: &ItemImpl, path: &Path, known: &[Listed]) -> TokenStream {
    let listing = names::without_arguments(path);
    let (support, generics, ty) = (names::support(), &block.generics, &block.self_ty);
    let known = known.iter().map(|Listed { name, .. }| name);
    quote!(#listing! { [#support::listed] impl #generics #path for #ty {} #(#known)*; })
}

/// The functions for the methods that the trait provides and the impl leaves as they are.
pub(crate) fn listed(input: TokenStream) -> TokenStream {
    let parse = |input: ParseStream<'_>| {
        let block: ItemImpl = input.parse()?;
        let (mut known, mut methods) = (Vec::<Ident>::new(), Vec::new());
        while input.parse::<Option<Token![;]>>()?.is_none() {
            known.push(input.parse()?);
        }
        while !input.is_empty() {
            methods.push(Listed { name: input.parse()?, is_generic: input.parse::<syn::LitBool>()?.value });
        }
        Ok(methods
            .iter()
            .filter(|method| !known.contains(&method.name))
            .map(|method| unhidden(&block, method))
            .collect())
    };
    parse.parse2(input).unwrap_or_else(syn::Error::into_compile_error)
}

/// The function that tells whether `method` of the trait that `block` implements is hidden.
pub(super) fn unhidden(block: &ItemImpl, method: &Listed) -> TokenStream {
    let (ty, mut name) = (referent(&block.self_ty), method.name.clone());
    name.set_span(names::generated(ty.span()));
    if block.generics.params.iter().all(|parameter| matches!(parameter, GenericParam::Lifetime(_))) {
        let mut ty = ty.clone();
        Static.visit_type_mut(&mut ty);
        return unhidden_in_module(&name, &quote!(#ty));
    }
    // A module cannot name the impl's parameters, so compare the method with the trait's here.
    let is_parameter =
        matches!(ty, Type::Path(path) if block.generics.type_params().any(|own| path.path.is_ident(&own.ident)));
    let is_ambiguous =
        |path: &Path| mirrored::mirror_of(path).is_none() && COMMON_NAMES.iter().any(|common| name == common);
    let Some((_, path, _)) =
        block.trait_.as_ref().filter(|(_, path, _)| !(method.is_generic || is_parameter || is_ambiguous(path)))
    else {
        return TokenStream::new();
    };
    let (support, function) = (names::support(), names::unhidden(&name));
    let import = names::without_arguments(path);
    quote_spanned! {name.span()=>
        #[allow(deprecated, unstable_name_collisions)]
        fn #function() -> impl ::core::marker::Sized {
            #[allow(unused_imports)]
            use {#import as _, #support::Differ as _};
            #support::Compared(<Self>::#name, <Self as #path>::#name).sameness()
        }
    }
}

/// For an impl of `From`, the function that tells whether the `into` of its source is hidden.
pub(super) fn unhidden_into(block: &ItemImpl, path: &Path) -> Option<TokenStream> {
    let last = path.segments.last().filter(|last| last.ident == "From" && block.generics.params.is_empty())?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let GenericArgument::Type(source) = arguments.args.first()? else { return None };
    let mut source = referent(source).clone();
    Static.visit_type_mut(&mut source);
    Some(unhidden_in_module(&Ident::new("into", names::generated(source.span())), &quote!(#source)))
}

/// No trait is in scope in a module without a prelude, so there a path finds an inherent method or our constant.
/// An associated type brings `ty` in, since it may be local to a function. A marked method has a shim, and is left
/// alone: a path to it would not compile if it is generic.
pub(crate) fn unhidden_in_module(method: &Ident, ty: &TokenStream) -> TokenStream {
    let (support, function, is_marked) = (names::support(), names::unhidden(method), names::is_marked(method));
    quote_spanned! {names::generated(method.span())=>
        #[allow(unstable_name_collisions, unused_imports)]
        fn #function() -> impl ::core::marker::Sized {
            #[no_implicit_prelude]
            mod __alone {
                use #support::Differ as _;

                pub(super) enum Key {}

                pub(super) trait Link {
                    type Type: ?::core::marker::Sized;
                }

                trait Absent {
                    const #method: #support::Unclaimed = #support::Unclaimed;
                    const #is_marked: bool = false;
                }

                impl<T: ?::core::marker::Sized> Absent for T {}

                // Outside an impl of its own, the function would still see the trait that is being implemented.
                impl Key {
                    pub(super) fn sameness() -> impl ::core::marker::Sized {
                        type Type = <Key as Link>::Type;
                        #support::Compared(<#support::UnlessMarked<{ Type::#is_marked }, Type>>::#method, #support::Unclaimed).sameness()
                    }
                }
            }

            impl __alone::Link for __alone::Key {
                type Type = #ty;
            }

            __alone::Key::sameness()
        }
    }
}

/// A method call on a reference finds the inherent methods of its target.
pub(super) fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(inner) => referent(&inner.elem),
        Type::Group(inner) => referent(&inner.elem),
        Type::Paren(inner) => referent(&inner.elem),
        other => other,
    }
}

/// Makes every lifetime `'static`.
struct Static;

impl VisitMut for Static {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime = Some(parse_quote!('static));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = parse_quote!('static);
    }
}
