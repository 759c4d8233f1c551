//! A bare name as an argument. Only rustc can tell whether it is a function's, as `kernel::by_name` in the core explains.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath};

use super::{Fact, Pair, Translator, Witness, linked, unwrapped};
use crate::{hygiene, names};

/// Names that a variable can have, and that `use` takes for something without items.
const BUILT_IN: &str = "bool char clippy diagnostic f16 f32 f64 f128 i8 i16 i32 i64 i128 isize miri rust_analyzer rustfmt \
                        self str u8 u16 u32 u64 u128 usize";

/// What captures the variable, the constant or the function that `path` names.
pub(super) fn passed(path: &syn::Path) -> TokenStream {
    let (span, mut import) = (names::generated(path.span()), names::without_arguments(path));
    // `use` refuses a variable. Hygiene hides that, and the decoy gives `use` something to find.
    let decoy = (import.segments.len() == 1).then(|| {
        import.segments[0].ident.set_span(span);
        quote_spanned!(span=> #[allow(dead_code, non_snake_case)] fn #import() {})
    });
    // A module of the same name has no companion in it, so the stand-in's is found.
    let companion = quote_spanned! {span=> {
        #[allow(unused_imports)]
        use __ek::stand_ins::argument::*;
        {
            #decoy
            #[allow(unused_imports)]
            use #import as __Callee;
            {
                #[allow(unused_imports, clippy::enum_glob_use, clippy::wildcard_imports)]
                use __Callee::*;
                __Companion
            }
        }
    }};
    quote_spanned! {span=>
        match &#path { __meant => __ek::by_name::Meant(__meant).or_companion(#companion).passed(__meant, ::core::marker::PhantomData) }
    }
}

fn may_be_function(path: &ExprPath) -> bool {
    let is_plain = |segment: &syn::PathSegment| {
        let name = hygiene::spelling(&segment.ident);
        !names::is_capitalised(&segment.ident) && !BUILT_IN.split(' ').any(|known| known == name)
    };
    path.qself.is_none() && path.path.segments.iter().rev().take(2).all(is_plain) && !names::inside_core()
}

impl Translator {
    /// An argument that is not a closure.
    pub(super) fn argument(&mut self, argument: &Expr) -> Pair {
        match unwrapped(argument) {
            Expr::Path(path) if may_be_function(path) && self.local(path).is_none() => match self
                .captured_path(argument)
            {
                Some(captured) => self.capture_argument(captured),
                None => {
                    let (Witness { name, number }, span) =
                        (self.witness(Fact::Item, path.span()), names::generated(path.span()));
                    let (passed, item) = (passed(&path.path), self.item(path));
                    let item = linked(&quote_spanned!(span=> (#passed).item(|| #item)), &name, &TokenStream::new());
                    Pair::new(quote_spanned!(span=> __ek::by_name::Item::value(#item)), quote!(E::Constant(#number)))
                }
            },
            _ => self.expr(argument),
        }
    }
}
