//! The macros of einkorn. Use them through the `einkorn` crate, which documents them.

#![forbid(unsafe_code)]

mod body;
mod checkpoint;
mod derive;
mod function;
mod grouping;
mod hygiene;
mod kernel;
mod names;
mod remote;

use proc_macro::TokenStream;

#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    hygiene::ask(&proc_macro2::TokenStream::new(), input.into()).into()
}

#[proc_macro_attribute]
pub fn function(arguments: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(arguments.into(), item.into()).into()
}

#[proc_macro_attribute]
pub fn remote(arguments: TokenStream, item: TokenStream) -> TokenStream {
    remote::expand(arguments.into(), item.into()).into()
}

#[proc_macro_derive(Value)]
pub fn derive_value(input: TokenStream) -> TokenStream {
    derive::expand(input.into(), derive::Derived::Value).into()
}

#[proc_macro_derive(Capture)]
pub fn derive_capture(input: TokenStream) -> TokenStream {
    derive::expand(input.into(), derive::Derived::Capture).into()
}

#[proc_macro_derive(Checkpoint, attributes(checkpoint))]
pub fn derive_checkpoint(input: TokenStream) -> TokenStream {
    checkpoint::expand(input.into()).into()
}

/// The second step of `kernel!` and of `#[function]`, once rustc has told the names in a body apart.
#[doc(hidden)]
#[proc_macro]
pub fn answered(input: TokenStream) -> TokenStream {
    let translate = |job: proc_macro2::TokenStream, tokens| {
        if job.is_empty() { kernel::expand(tokens) } else { function::translate(job, tokens) }
    };
    hygiene::answered(input.into(), translate).into()
}

/// The second step of `#[function]` on the impl of a trait, once the trait has listed its methods.
#[doc(hidden)]
#[proc_macro]
pub fn listed(input: TokenStream) -> TokenStream {
    function::listed(input.into()).into()
}
