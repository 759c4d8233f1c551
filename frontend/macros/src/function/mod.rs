//! `#[function]`. Each marked function becomes three:
//!
//! - its *body*, translated, which runs when given arguments and describes itself when not;
//! - the *original*, with the user's name and signature, which runs the body;
//! - the *shim*, which kernels call. It runs the body too, and also returns a zero-sized marker
//!   from whose type the description can be had.

mod constant;
mod derived;
mod inherent;
mod items;
mod method;
mod mirrored;

pub(crate) use inherent::{is_generic, listed, unhidden_in_module};
pub(crate) use items::{impl_block, trait_definition};
pub(crate) use method::{conditions, translate};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;
use syn::visit_mut::VisitMut;

use crate::grouping::KeepGrouping;
use crate::names;

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(&arguments, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn try_expand(arguments: &TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    // The kernel language's own library has shims only, so that they hide no method of std.
    let builtin = arguments.to_string() == "builtin" && names::inside_core();
    if !builtin && !arguments.is_empty() {
        return Err(syn::Error::new_spanned(arguments, "`#[einkorn::function]` takes no arguments"));
    }
    let mut item = syn::parse2(item)?;
    KeepGrouping.visit_item_mut(&mut item);
    if !names::inside_core() && matches!(item, Item::Fn(_) | Item::Impl(_) | Item::Trait(_)) {
        mirrored::extend_bounds(&mut item);
    }
    match item {
        Item::Struct(record) => derived::mirror_derives(&record.into()),
        Item::Enum(choice) => derived::mirror_derives(&choice.into()),
        Item::Fn(function) => items::free_function(&function, builtin),
        Item::Impl(block) => items::impl_block(block, builtin),
        Item::Trait(definition) => items::trait_definition(definition, builtin),
        other => Err(syn::Error::new_spanned(
            other,
            "`#[einkorn::function]` goes on a function, an `impl` block or a trait; a `const` or a `static` needs no attribute, and a module takes one on each of its items",
        )),
    }
}
