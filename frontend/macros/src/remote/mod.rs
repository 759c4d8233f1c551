//! `#[remote]`, which tells kernels about a type of another crate and about its methods.

mod methods;
mod types;

use proc_macro2::TokenStream;
use syn::Item;
use syn::visit_mut::VisitMut;

use crate::grouping::KeepGrouping;

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expand = |mut item| {
        KeepGrouping.visit_item_mut(&mut item);
        match item {
            Item::Impl(block) => methods::expand(arguments, block),
            Item::Struct(definition) => types::expand(arguments, definition),
            other => Err(syn::Error::new_spanned(other, "`#[einkorn::remote]` goes on a struct or an `impl` block")),
        }
    };
    syn::parse2(item).and_then(expand).unwrap_or_else(syn::Error::into_compile_error)
}
