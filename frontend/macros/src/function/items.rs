//! Where the three functions go, for each kind of item that can be marked.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{
    Attribute, ImplItem, ImplItemFn, ItemFn, ItemImpl, ItemTrait, Path, Signature, TraitItem, Visibility, parse_quote,
};

use super::inherent::{self, Listed};
use super::method::{self, Home, Method};
use super::mirrored;
use crate::names;

const UNSUPPORTED: [&str; 7] = ["Deref", "DerefMut", "Iterator", "Drop", "Clone", "Display", "Debug"];

const HIDDEN_ITEMS: &str =
    "`#[einkorn::function]` cannot see the methods that a macro makes; put the whole item inside the macro";

/// The shim goes in a type with the function's name, so that one `use` imports both.
pub(super) fn free_function(function: &ItemFn, builtin: bool) -> syn::Result<TokenStream> {
    let name: &Ident = &function.sig.ident;
    // With this hygiene, a variable of the same name is out of sight.
    let mut item = name.clone();
    item.set_span(names::generated(name.span()));
    let original = if builtin { stands_for(&function.attrs)? } else { Some(quote!(#item)) };
    let method = Method {
        attributes: &function.attrs,
        visibility: &function.vis,
        signature: &function.sig,
        stem: Ident::new("call", name.span()),
        owner: quote!(#name),
        home: Home::Module(original.as_ref()),
        builtin,
        sized_only: false,
    };
    method.validate()?;
    let (original, shim, body) = (method.original(&function.block), method.shim(), method.body(Some(&function.block))?);
    let (original, passed) = ((!builtin).then_some(original), (!builtin).then(|| method.passed(&item)));
    let (conditions, visibility) = (method::conditions(&function.attrs), &function.vis);
    Ok(quote_spanned! {Span::mixed_site()=>
        #[allow(dead_code)]
        #original
        #conditions
        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations)]
        #visibility enum #name { __Companion }
        #conditions
        impl #name { #shim #body #passed }
    })
}

/// The library writes a few of the functions that this macro would, and those stay as they are.
fn is_plumbing(signature: &Signature) -> bool {
    signature.ident.to_string().ends_with("_is_unhidden")
}

/// The function that a shim of the library is the shim of, if users can name it.
fn stands_for(attributes: &[Attribute]) -> syn::Result<Option<TokenStream>> {
    attributes.iter().find(|attribute| attribute.path().is_ident("stands_for")).map(Attribute::parse_args).transpose()
}

pub(crate) fn impl_block(mut block: ItemImpl, builtin: bool) -> syn::Result<TokenStream> {
    let mirror = match &block.trait_ {
        Some((_, path, _)) if !builtin => mirror_of(path)?,
        _ => None,
    };
    let owner = match mirror.as_ref().or(block.trait_.as_ref().map(|(_, path, _)| path)) {
        Some(path) => quote!(<Self as #path>),
        None => quote!(Self),
    };
    let mut visible: Vec<ImplItem> = Vec::new();
    let mut hidden: Vec<ImplItem> = Vec::new();
    let mut known = Vec::new();
    let is_checked = block.trait_.is_some() && !builtin && !names::inside_core();
    for item in std::mem::take(&mut block.items) {
        if let (ImplItem::Macro(invocation), Some(_)) = (&item, &block.trait_) {
            return Err(syn::Error::new_spanned(invocation, HIDDEN_ITEMS));
        }
        if matches!(&item, ImplItem::Fn(function) if builtin && is_plumbing(&function.sig)) {
            hidden.push(item);
            continue;
        }
        let ImplItem::Fn(ImplItemFn { attrs, vis, sig, block: code, .. }) = &item else {
            if mirror.is_some() {
                hidden.push(item.clone());
            }
            visible.push(item);
            continue;
        };
        let original = stands_for(attrs)?.filter(|_| builtin);
        let method = Method {
            attributes: attrs,
            visibility: vis,
            signature: sig,
            stem: sig.ident.clone(),
            owner: owner.clone(),
            home: if original.is_some() { Home::Module(original.as_ref()) } else { Home::Type },
            builtin,
            sized_only: false,
        };
        method.validate()?;
        let folded = mirror.as_ref().and_then(|mirror| mirrored::fold(mirror, sig));
        let signature = folded.as_ref().map_or(sig, |fold| &fold.bounded);
        hidden.push(ImplItem::Verbatim(
            Method { signature, stem: sig.ident.clone(), owner: owner.clone(), ..method }.body(Some(code))?,
        ));
        if block.trait_.is_none() {
            let (conditions, is_marked) = (method::conditions(attrs), names::is_marked(&sig.ident));
            let flag =
                quote_spanned!(is_marked.span()=> #conditions #[doc(hidden)] #vis const #is_marked: bool = true;);
            hidden.extend([method.shim(), flag].map(ImplItem::Verbatim));
        }
        if is_checked {
            let listed = Listed { name: sig.ident.clone(), is_generic: inherent::is_generic(sig) };
            let (conditions, unhidden) = (method::conditions(attrs), inherent::unhidden(&block, &listed));
            hidden.extend((!unhidden.is_empty()).then(|| ImplItem::Verbatim(quote!(#conditions #unhidden))));
            known.push(listed);
        }
        if !builtin {
            let original = folded.map_or_else(|| method.original(code), |fold| fold.original(attrs, &owner));
            visible.push(ImplItem::Verbatim(quote!(#[allow(dead_code)] #original)));
        }
    }
    let Some(mirror) = mirror else {
        if let Some((_, path, _)) = block.trait_.as_ref().filter(|_| is_checked) {
            hidden.push(ImplItem::Verbatim(inherent::ask_trait(&block, path, &known)));
        }
        if block.trait_.is_some() && !builtin {
            hidden.push(ImplItem::Verbatim(quote!(
                fn add_the_einkorn_function_attribute_to_this_impl() {}
            )));
        }
        block.items = visible.into_iter().chain(hidden).collect();
        let indexing = mirrored::indexing_of_locals(&block).filter(|_| builtin);
        return Ok(quote!(#block #indexing));
    };
    let provided = mirrored::provided(&mirror).filter(|name| known.iter().all(|method| method.name != *name));
    hidden.extend(
        provided.map(|name| ImplItem::Verbatim(inherent::unhidden(&block, &Listed { name, is_generic: false }))),
    );
    hidden.extend(inherent::unhidden_into(&block, &mirror).map(ImplItem::Verbatim));
    let standard = block.trait_.as_ref().map(|(_, path, _)| names::foreign_probe(path));
    let mut reflection = block.clone();
    reflection.trait_ = Some((None, mirror, parse_quote!(for)));
    (block.items, reflection.items) = (visible, hidden);
    let conditions = method::conditions(&block.attrs);
    let indexing = mirrored::indexing_of_locals(&reflection);
    Ok(quote!(#block #reflection #indexing #conditions const _: () = { #standard };))
}

fn mirror_of(path: &Path) -> syn::Result<Option<Path>> {
    let Some(last) = path.segments.last() else { return Ok(None) };
    if UNSUPPORTED.iter().any(|name| last.ident == name) {
        let message =
            "a kernel cannot use an impl of this trait; put a method in a marked `impl` block of the type instead";
        return Err(syn::Error::new_spanned(path, message));
    }
    Ok(mirrored::mirror_of(path))
}

/// The trait gets the shims, and each impl supplies bodies.
pub(crate) fn trait_definition(mut definition: ItemTrait, builtin: bool) -> syn::Result<TokenStream> {
    // A provided method calls its body, which a `dyn` value cannot do.
    let provides =
        definition.items.iter().any(|item| matches!(item, TraitItem::Fn(method) if method.default.is_some()));
    if provides && !builtin {
        definition.supertraits.push(parse_quote!(::core::marker::Sized));
    }
    let listing = (!builtin).then(|| inherent::listing(&definition));
    // Users' types implement a mirror too, and so their own methods can hide its.
    let path = own_trait(&definition);
    let can_be_hidden = !builtin || definition.ident == "IntoMethod" || mirrored::mirror_of(&path).is_some();
    let mut items: Vec<TraitItem> = Vec::new();
    for item in std::mem::take(&mut definition.items) {
        if let TraitItem::Macro(invocation) = &item {
            return Err(syn::Error::new_spanned(invocation, HIDDEN_ITEMS));
        }
        let function = match &item {
            TraitItem::Fn(function) if !(builtin && is_plumbing(&function.sig)) => function,
            _ => {
                items.push(item);
                continue;
            }
        };
        let method = Method {
            attributes: &function.attrs,
            visibility: &Visibility::Inherited,
            signature: &function.sig,
            stem: function.sig.ident.clone(),
            owner: quote!(<Self as #path>),
            home: if can_be_hidden { Home::Trait(&definition.ident) } else { Home::Type },
            builtin,
            sized_only: !provides && !builtin,
        };
        method.validate()?;
        items.extend([method.shim(), method.body(function.default.as_ref())?].map(TraitItem::Verbatim));
        items.extend(can_be_hidden.then(|| TraitItem::Verbatim(method.unhidden())));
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
    Ok(quote!(#definition #listing))
}

fn own_trait(definition: &ItemTrait) -> Path {
    let (name, (_, arguments, _)) = (&definition.ident, definition.generics.split_for_impl());
    parse_quote!(#name #arguments)
}
