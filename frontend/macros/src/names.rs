//! The names and spans that generated code uses.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Path, PathArguments};

/// The path of the hidden support module.
pub(crate) fn support() -> TokenStream {
    let root = root();
    quote!(#root::__private)
}

/// The path of einkorn, under whatever name the user's crate knows it.
pub(crate) fn root() -> TokenStream {
    let name = match crate_name("einkorn") {
        _ if inside_core() => "einkorn_core".to_owned(),
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "einkorn".to_owned(),
    };
    let name = format_ident!("{name}");
    quote!(::#name)
}

pub(crate) fn inside_core() -> bool {
    std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == "einkorn-core")
}

thread_local! {
    static ORIGIN: Cell<Option<Span>> = const { Cell::new(None) };
}

/// The span of generated code, whose variables and labels the user's code cannot name.
pub(crate) fn origin() -> Span {
    ORIGIN.get().unwrap_or_else(Span::mixed_site)
}

/// Runs a later step of a macro with the span of its first, so that errors name the macro that the user wrote.
pub(crate) fn with_origin(span: Span, step: impl FnOnce() -> TokenStream) -> TokenStream {
    ORIGIN.set(Some(span));
    let tokens = step();
    ORIGIN.set(None);
    tokens
}

/// A span that reports errors at the user's token, and that lints know to be a macro's.
pub(crate) fn generated(user: Span) -> Span {
    origin().located_at(user)
}

/// A variable that no user's name can clash with.
pub(crate) fn hidden(name: &str, number: usize) -> Ident {
    Ident::new(&format!("__{name}{number}"), origin())
}

/// The shim that kernels call in place of a method. rustc prints this name when a method has no
/// shim, so the name says what is missing.
pub(crate) fn shim(method: &Ident) -> Ident {
    let name = format!("{}_with_einkorn_function_attribute", method.unraw());
    Ident::new(&name, generated(method.span()))
}

/// The function that holds a method's translated body.
pub(crate) fn body(method: &Ident) -> Ident {
    Ident::new(&format!("__{}", method.unraw()), generated(method.span()))
}

/// The function of a marked trait that tells whether an inherent method hides `method`.
pub(crate) fn unhidden(method: &Ident) -> Ident {
    Ident::new(&format!("__{}_is_unhidden", method.unraw()), generated(method.span()))
}

/// The constant that says that a type has a marked inherent `method`.
pub(crate) fn is_marked(method: &Ident) -> Ident {
    Ident::new(&format!("__{}_is_marked", method.unraw()), generated(method.span()))
}

/// For a kernel, which belongs in the loop that holds its captures in registers, and for intrinsics. In a
/// debug build, forcing them inline would only multiply the code and the stack frames.
pub(crate) fn inline_always() -> TokenStream {
    quote!(#[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))])
}

/// `file:line`, as faults print it.
pub(crate) fn location(span: Span) -> String {
    let span = span.unwrap();
    format!("{}:{}", span.file(), span.line())
}

/// A name as a number, so that a type can hold it.
pub(crate) fn digest(name: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

pub(crate) fn is_capitalised(name: &Ident) -> bool {
    let name = name.unraw().to_string();
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// A path as `use` takes it.
pub(crate) fn without_arguments(path: &Path) -> Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    path
}

/// Fails to compile unless `path` means the trait of std or num-traits that it is spelled like. An import through a
/// glob is ambiguous if an outer scope gives its name another meaning.
pub(crate) fn foreign_probe(path: &Path) -> TokenStream {
    let path = without_arguments(path);
    let Some(name) = path.segments.last().map(|last| &last.ident) else { return TokenStream::new() };
    let (support, span) = (support(), generated(name.span()));
    // rustc prints this name. Under its own, a trait such as `Sum` would clash with einkorn's prelude.
    let alias = format_ident!("Your{}IsNotTheTraitThatKernelsKnow", name.unraw(), span = span);
    quote_spanned! {span=>
        #[allow(unused_imports)]
        {
            use #path as #alias;
            mod __known { pub(super) use #support::foreign::#name as #alias; }
            { use __known::*; use #alias as _; }
        }
    }
}

/// Packs arguments as `(((), a), b)`, a form that a shim can build up one exact type at a time.
pub(crate) fn chain(items: &[impl ToTokens]) -> TokenStream {
    let link = |earlier: TokenStream, item| quote_spanned!(origin()=> (#earlier, #item));
    items.iter().fold(quote_spanned!(origin()=> ()), link)
}

/// Packs any number of items into nested tuples that are short enough to implement traits.
pub(crate) fn nest(items: &[TokenStream]) -> TokenStream {
    const WIDTH: usize = 8;
    if items.len() <= WIDTH {
        return quote_spanned!(origin()=> (#(#items,)*));
    }
    nest(&items.chunks(WIDTH).map(nest).collect::<Vec<TokenStream>>())
}
