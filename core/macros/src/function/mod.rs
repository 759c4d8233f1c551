//! `#[function]`. Each marked function becomes three:
//!
//! - its *body*, translated, which runs when given arguments and describes itself when not;
//! - the *original*, with the user's name and signature, which runs the body;
//! - the *twin*, which kernels call. It runs the body too, and also returns a zero-sized marker
//!   from whose type the description can be had.

mod items;
mod method;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Item;

use crate::names;

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(&arguments, item.clone()).unwrap_or_else(|error| {
        let error: TokenStream = error.into_compile_error();
        quote!(#error #item)
    })
}

fn try_expand(arguments: &TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    // The kernel language's own library has twins only, so that they hide no method of std.
    let builtin: bool = arguments.to_string() == "builtin" && names::inside_core();
    if !builtin && !arguments.is_empty() {
        return Err(syn::Error::new_spanned(arguments, "`#[einkorn::function]` takes no arguments"));
    }
    match syn::parse2::<Item>(item)? {
        Item::Fn(function) => items::free_function(&function, builtin),
        Item::Impl(block) => items::impl_block(block, builtin),
        Item::Trait(definition) => items::trait_definition(definition, builtin),
        other => Err(syn::Error::new_spanned(
            other,
            "`#[einkorn::function]` goes on a function, an `impl` block or a trait; for a type, write `#[derive(Value)]` or `#[derive(Capture)]`",
        )),
    }
}
