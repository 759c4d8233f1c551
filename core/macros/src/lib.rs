//! The macros of einkorn. Use them through the `einkorn` crate, which documents them.

#![forbid(unsafe_code)]

mod body;
mod derive;
mod function;
mod kernel;
mod names;

use proc_macro::TokenStream;

#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    kernel::expand(input.into()).into()
}

#[proc_macro_attribute]
pub fn function(arguments: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(arguments.into(), item.into()).into()
}

#[proc_macro_derive(Value)]
pub fn derive_value(input: TokenStream) -> TokenStream {
    derive::expand(input.into(), derive::Derived::Value).into()
}

#[proc_macro_derive(Capture)]
pub fn derive_capture(input: TokenStream) -> TokenStream {
    derive::expand(input.into(), derive::Derived::Capture).into()
}
