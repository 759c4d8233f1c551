//! Where the three functions go, for each kind of item that can be marked.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{ImplItem, ImplItemFn, ItemFn, ItemImpl, ItemTrait, Path, TraitItem, Visibility, parse_quote};

use super::method::Method;
use super::mirrored;

const UNSUPPORTED: [&str; 9] =
    ["Index", "IndexMut", "Deref", "DerefMut", "Iterator", "Drop", "Clone", "Display", "Debug"];

/// The twin goes in a type with the function's name, so that one `use` imports both.
pub(super) fn free_function(function: &ItemFn, builtin: bool) -> syn::Result<TokenStream> {
    let name: &Ident = &function.sig.ident;
    let method: Method<'_> = Method {
        attributes: &function.attrs,
        visibility: &function.vis,
        signature: &function.sig,
        stem: Ident::new("call", name.span()),
        owner: quote!(#name),
        self_type: None,
        builtin,
        sized_only: false,
    };
    method.validate()?;
    let (original, twin, body) = (method.original(&function.block), method.twin(), method.body(Some(&function.block))?);
    let original: Option<TokenStream> = (!builtin).then_some(original);
    let conditions = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let (conditions, visibility): (TokenStream, &Visibility) = (quote!(#(#conditions)*), &function.vis);
    Ok(quote_spanned! {Span::mixed_site()=>
        #[allow(dead_code)]
        #original
        #conditions
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations)]
        #visibility enum #name {}
        #conditions
        impl #name { #twin #body }
    })
}

pub(super) fn impl_block(mut block: ItemImpl, builtin: bool) -> syn::Result<TokenStream> {
    let mirror: Option<Path> = match &block.trait_ {
        Some((_, path, _)) if !builtin => mirror_of(path)?,
        _ => None,
    };
    let owner: TokenStream = match mirror.as_ref().or(block.trait_.as_ref().map(|(_, path, _)| path)) {
        Some(path) => quote!(<Self as #path>),
        None => quote!(Self),
    };
    let mut visible: Vec<ImplItem> = Vec::new();
    let mut hidden: Vec<ImplItem> = Vec::new();
    for item in std::mem::take(&mut block.items) {
        let ImplItem::Fn(ImplItemFn { attrs, vis, sig, block: code, .. }) = &item else {
            if mirror.is_some() {
                hidden.push(item.clone());
            }
            visible.push(item);
            continue;
        };
        let method: Method<'_> = Method {
            attributes: attrs,
            visibility: vis,
            signature: sig,
            stem: sig.ident.clone(),
            owner: owner.clone(),
            self_type: Some(&block.self_ty),
            builtin,
            sized_only: false,
        };
        method.validate()?;
        hidden.push(ImplItem::Verbatim(method.body(Some(code))?));
        if block.trait_.is_none() {
            hidden.push(ImplItem::Verbatim(method.twin()));
        }
        if !builtin {
            let original: TokenStream = method.original(code);
            visible.push(ImplItem::Verbatim(quote!(#[allow(dead_code)] #original)));
        }
    }
    let Some(mirror) = mirror else {
        if block.trait_.is_some() && !builtin {
            hidden.push(ImplItem::Verbatim(quote!(
                fn add_the_einkorn_function_attribute_to_this_impl() {}
            )));
        }
        block.items = visible.into_iter().chain(hidden).collect();
        return Ok(quote!(#block));
    };
    let mut reflection: ItemImpl = block.clone();
    reflection.trait_ = Some((None, mirror, parse_quote!(for)));
    (block.items, reflection.items) = (visible, hidden);
    Ok(quote!(#block #reflection))
}

fn mirror_of(path: &Path) -> syn::Result<Option<Path>> {
    let Some(last) = path.segments.last() else { return Ok(None) };
    if UNSUPPORTED.iter().any(|name| last.ident == name) {
        let message: &str =
            "a kernel cannot use an impl of this trait; put a method in a marked `impl` block of the type instead";
        return Err(syn::Error::new_spanned(path, message));
    }
    Ok(mirrored::mirror_of(path))
}

/// The trait gets the twins, and each impl supplies bodies.
pub(super) fn trait_definition(mut definition: ItemTrait, builtin: bool) -> syn::Result<TokenStream> {
    // A provided method calls its body, which a `dyn` value cannot do.
    let provides: bool =
        definition.items.iter().any(|item| matches!(item, TraitItem::Fn(method) if method.default.is_some()));
    if provides && !builtin {
        definition.supertraits.push(parse_quote!(::core::marker::Sized));
    }
    let mut items: Vec<TraitItem> = Vec::new();
    for item in std::mem::take(&mut definition.items) {
        let TraitItem::Fn(function) = &item else {
            items.push(item);
            continue;
        };
        let method: Method<'_> = Method {
            attributes: &function.attrs,
            visibility: &Visibility::Inherited,
            signature: &function.sig,
            stem: function.sig.ident.clone(),
            owner: own_path(&definition),
            self_type: None,
            builtin,
            sized_only: !provides && !builtin,
        };
        method.validate()?;
        items.extend([method.twin(), method.body(function.default.as_ref())?].map(TraitItem::Verbatim));
        if !builtin {
            let original: TokenStream =
                function.default.as_ref().map_or_else(|| quote!(#item), |block| method.original(block));
            items.push(TraitItem::Verbatim(quote!(#[allow(dead_code)] #original)));
        }
    }
    if !builtin {
        // An unmarked impl would override a method for the host, and not for kernels.
        items.push(parse_quote! {
            #[doc(hidden)]
            #[allow(dead_code)]
            fn add_the_einkorn_function_attribute_to_this_impl() where Self: ::core::marker::Sized;
        });
    }
    definition.items = items;
    Ok(quote!(#definition))
}

fn own_path(definition: &ItemTrait) -> TokenStream {
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    quote!(<Self as #name #arguments>)
}
