//! Translates a body written in the kernel language, in one walk, into two things that cannot
//! disagree: native Rust, and a syntax tree (`einkorn_core::syntax`) of the same code.
//!
//! A macro sees no types. So wherever the tree needs one, the native code passes a value through a
//! zero-sized *slot*, rustc infers the slot's type, and the tree refers to the slot by number.

mod assignment;
mod call;
mod captures;
mod control;
mod expression;
mod format;
mod literal;
mod pattern;
mod place;
mod scope;
mod standard_macros;
mod statement;

pub(crate) use captures::Captures;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Pat, Type};

use crate::names;
use scope::Scope;

/// One piece of a body, in both forms.
#[derive(Default)]
pub(crate) struct Pair {
    pub(crate) native: TokenStream,
    pub(crate) tree: TokenStream,
}

impl Pair {
    fn new(native: TokenStream, tree: TokenStream) -> Self {
        Self { native, tree }
    }

    fn unzip(pairs: impl IntoIterator<Item = Self>) -> (Vec<TokenStream>, Vec<TokenStream>) {
        pairs.into_iter().map(|pair| (pair.native, pair.tree)).unzip()
    }
}

/// What the tree learns from a slot. Each is named after the slot's method that reads it.
#[derive(Clone, Copy)]
enum Fact {
    Type,
    Callee,
    Constant,
    Format,
}

impl Fact {
    /// Both have the span of the slot's use, so that rustc sees any errors in them as one.
    fn declare_and_read(self, slot: &Ident) -> (TokenStream, TokenStream) {
        let reader: &str = match self {
            Self::Type => "ty",
            Self::Callee => "callee",
            Self::Constant => "value",
            Self::Format => "format",
        };
        let (reader, span): (Ident, Span) = (Ident::new(reader, slot.span()), slot.span());
        (quote_spanned!(span=> let #slot = __ek::Slot::NEW;), quote_spanned!(span=> #slot.#reader()))
    }
}

struct Slot {
    name: Ident,
    number: u32,
}

pub(crate) struct Parameter {
    pub(crate) pattern: Pat,
    pub(crate) ty: Option<Type>,
}

/// A kernel's or a function's code.
pub(crate) struct Source<'a> {
    pub(crate) name: String,
    pub(crate) parameters: &'a [Parameter],
    /// Whether the native code must state the parameters' types, as a kernel's must.
    pub(crate) annotate: bool,
    pub(crate) result: Option<&'a Type>,
    pub(crate) body: &'a Expr,
    /// Faults are reported at the caller's line.
    pub(crate) tracks_caller: bool,
}

#[derive(Default)]
pub(crate) struct Translator {
    scope: Scope,
    /// `None` in a function, where every free name is an item.
    captures: Option<Captures>,
    /// What the first walk of a kernel finds, for the second to capture.
    uses: Vec<captures::Path>,
    /// The constants that are declared or imported inside the body, and so are not captures.
    items: Vec<String>,
    slots: Vec<(Fact, Ident)>,
    /// Statements that fill the slots of constants in patterns, to go before the current one.
    preludes: Vec<TokenStream>,
    /// Counts the uses of data-dependent values, so that an index can tell if it holds one.
    loads: usize,
    temporaries: usize,
    tracks_caller: bool,
    errors: Vec<syn::Error>,
}

impl Translator {
    pub(crate) fn for_kernel(captures: Captures) -> Self {
        Self { captures: Some(captures), ..Self::default() }
    }

    pub(crate) fn into_captures(self) -> Captures {
        Captures::covering(&self.uses)
    }

    /// A block that runs the source if `request` holds arguments, and describes it if not.
    /// `unpack` makes the pattern for those arguments from one name for each parameter.
    pub(crate) fn translate(
        &mut self,
        source: &Source<'_>,
        request: &Ident,
        unpack: impl FnOnce(&[Ident]) -> TokenStream,
    ) -> syn::Result<TokenStream> {
        self.tracks_caller = source.tracks_caller;
        let opened: Vec<TokenStream> = self.declare_captures();
        let captured: usize = opened.len();
        let arguments: Vec<Ident> =
            (0..source.parameters.len()).map(|number| names::hidden("argument", number)).collect();
        let (bindings, parameters) =
            Pair::unzip(source.parameters.iter().zip(&arguments).map(|(parameter, argument)| {
                let Pair { native, tree } = self.parameter(&parameter.pattern, parameter.ty.as_ref());
                let ty: Option<TokenStream> = parameter.ty.as_ref().filter(|_| source.annotate).map(|ty| quote!(: #ty));
                Pair::new(quote_spanned!(Span::mixed_site()=> let #native #ty = #argument;), tree)
            }));
        let Pair { native, tree } = self.returning(source.body);
        if let Some(error) = self.errors.drain(..).reduce(|mut all, next| {
            all.combine(next);
            all
        }) {
            return Err(error);
        }

        let support: TokenStream = names::support();
        let pattern: TokenStream = unpack(&arguments);
        let result_type: Option<TokenStream> = source.result.filter(|_| source.annotate).map(|ty| quote!(: #ty));
        let result_depth: TokenStream = pattern::reference_depth(source.result);
        let (declarations, facts): (Vec<TokenStream>, Vec<TokenStream>) =
            self.slots.iter().map(|(fact, slot)| fact.declare_and_read(slot)).unzip();
        let variables: Vec<String> = self.scope.names();
        let Source { name, tracks_caller, .. } = source;
        Ok(quote_spanned! {Span::mixed_site()=> {
            #[allow(unused_imports)]
            use #support::{self as __ek, methods::*};
            const __CHECKED: bool = ::core::cfg!(debug_assertions);
            #(#declarations)*
            #[allow(unreachable_code, clippy::diverging_sub_expression, clippy::redundant_pattern, clippy::unused_unit)]
            #[allow(clippy::no_effect_underscore_binding, clippy::redundant_field_names)]
            match #request {
                __ek::Some(#pattern) => {
                    #(#opened)*
                    #(#bindings)*
                    let __result #result_type = #native;
                    __ek::Reply::Value(__result)
                }
                __ek::None => __ek::describe(move || {
                    static TREE: __ek::syntax::Function = {
                        use __ek::syntax::{Expr as E, Pattern as P, *};
                        Function {
                            name: #name,
                            variables: &[#(#variables),*],
                            captures: #captured,
                            parameters: &[#(#parameters),*],
                            result_depth: #result_depth,
                            body: #tree,
                            tracks_caller: #tracks_caller,
                            checks_overflow: __CHECKED,
                        }
                    };
                    __ek::Description::of(&TREE, &[#(#facts),*])
                }),
            }
        }})
    }

    /// Records an error, and gives a stand-in so that the walk can find the others.
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> Pair {
        self.errors.push(syn::Error::new_spanned(tokens, message));
        Pair::default()
    }

    fn slot(&mut self, fact: Fact, span: Span) -> Slot {
        let number: usize = self.slots.len();
        let mut name: Ident = names::hidden("slot", number);
        name.set_span(names::generated(span));
        self.slots.push((fact, name.clone()));
        Slot { name, number: number as u32 }
    }

    fn temporary(&mut self, span: Span) -> Ident {
        self.temporaries += 1;
        let mut name: Ident = names::hidden("value", self.temporaries);
        name.set_span(names::generated(span));
        name
    }

    /// Where a fault at `span` is reported.
    fn site(&self, span: Span) -> Pair {
        let location: String = names::location(span);
        let native: TokenStream = if self.tracks_caller {
            quote_spanned!(Span::mixed_site()=> __site)
        } else {
            quote_spanned!(Span::mixed_site()=> __ek::Site(#location, __CHECKED))
        };
        Pair::new(native, quote!(#location))
    }

    /// Runs `walk`, and tells whether what it walked depends on data in memory.
    fn watching_loads<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before: usize = self.loads;
        let walked: T = walk(self);
        (walked, self.loads != before)
    }
}

fn optional(tree: Option<TokenStream>) -> TokenStream {
    tree.map_or_else(|| quote!(None), |tree| quote!(Some(&#tree)))
}

/// The expression inside any parentheses, visible or put there by a `macro_rules!`.
fn unwrapped(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}
