//! Translates a body written in the kernel language, in one walk, into two things that cannot
//! disagree: native Rust, and a syntax tree (`einkorn_frontend::syntax`) of the same code.
//!
//! A macro sees no types, and cannot resolve a path. So wherever the tree needs either, the native code
//! ties a zero-sized *witness* to the answer, rustc infers the witness's type, and the tree refers to the witness
//! by number. Most of this happens in *probes*: code that rustc type-checks and that never runs. Where the
//! macro has to go by a name's spelling, a probe fails to compile unless rustc agrees.

mod assignment;
mod attributes;
mod by_name;
mod call;
mod captures;
mod control;
mod expression;
mod foreign;
mod format;
mod groups;
mod literal;
mod method;
mod pattern;
mod place;
mod scope;
mod standard_macros;
mod statement;

pub(crate) use attributes::is_inert;
pub(crate) use captures::Captures;
use groups::Witnesses;
use pattern::Scrutinee;
pub(crate) use place::mentions;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use scope::Scope;
use syn::{Expr, Pat, Type};

use crate::names;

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

/// What the tree learns from a witness.
#[derive(Clone, Copy)]
enum Fact {
    Type,
    Callee,
    /// For the witness of an index, the function that it calls if its place is borrowed mutably.
    MutableIndexer,
    Constant,
    /// A function or a constant that is passed by its name.
    Item,
    ConstantPlace,
    /// What a name in a pattern is: a constant, or a unit variant.
    Named,
    Variant,
    IsReference,
    /// Whether a type is a reference, and of which kind.
    Borrow,
    IsOverloaded,
    Format,
}

impl Fact {
    /// It has the span of the witness's use, so that rustc sees errors in the two as one.
    fn read(self, witness: &Ident) -> TokenStream {
        let reader = match self {
            Self::Type => "ty",
            Self::Callee => "callee",
            Self::MutableIndexer => "mutable_indexer",
            Self::Borrow => "borrow",
            Self::Constant => "value",
            Self::Item => "item",
            Self::ConstantPlace => "place",
            Self::Named => "constant_or_variant",
            Self::Variant => "variant",
            Self::IsReference => "is_reference",
            Self::IsOverloaded => "is_overloaded",
            Self::Format => "format",
        };
        let reader = Ident::new(reader, witness.span());
        quote_spanned!(witness.span()=> #witness.#reader())
    }
}

struct Witness {
    name: Ident,
    number: u32,
}

pub(crate) struct Parameter {
    pub(crate) pattern: Pat,
    /// A kernel may state it. A function's is in its signature.
    pub(crate) ty: Option<Type>,
}

/// A kernel's or a function's code.
pub(crate) struct Definition<'a> {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) parameters: &'a [Parameter],
    pub(crate) result: Option<&'a Type>,
    pub(crate) body: &'a Expr,
}

pub(crate) enum Kind {
    Kernel,
    Function {
        has_receiver: bool,
        /// The variable that holds the site of the call.
        site: Ident,
        /// Whether faults are reported there.
        tracks_caller: bool,
    },
}

#[derive(Default)]
pub(crate) struct Translator {
    scope: Scope,
    /// `None` in a function, where every free name is an item.
    captures: Option<Captures>,
    /// What the first walk of a kernel finds, for the second to capture.
    uses: Vec<captures::Path>,
    witnesses: Witnesses,
    facts: Vec<TokenStream>,
    /// The names of the methods that the body calls.
    methods: Vec<Ident>,
    temporaries: usize,
    caller: Option<Ident>,
    errors: Vec<syn::Error>,
}

impl Translator {
    pub(crate) fn for_kernel(captures: Captures) -> Self {
        Self { captures: Some(captures), ..Self::default() }
    }

    pub(crate) fn into_captures(self) -> Captures {
        Captures::covering(&self.uses)
    }

    /// A block that runs the definition if `request` holds arguments, and describes it if not.
    /// `unpack` makes the pattern for those arguments from one name for each parameter.
    pub(crate) fn translate(
        &mut self,
        definition: &Definition<'_>,
        request: &Ident,
        unpack: impl FnOnce(&[Ident]) -> TokenStream,
    ) -> syn::Result<TokenStream> {
        let arguments: Vec<Ident> =
            (0..definition.parameters.len()).map(|number| names::hidden("argument", number)).collect();
        let (mut receiver, mut receiver_probe) = (quote!(None), TokenStream::new());
        let mut traced_from = None;
        if let Kind::Function { has_receiver, site, tracks_caller } = &definition.kind {
            self.caller = tracks_caller.then(|| site.clone());
            traced_from = (!tracks_caller && !names::inside_core()).then_some(site);
            if *has_receiver {
                let (Witness { name, number }, argument) = (self.witness(Fact::Borrow, request.span()), &arguments[0]);
                (receiver, receiver_probe) = (quote!(Some(#number)), never_run(quote!(#name.observe(&#argument);)));
            }
        }
        let opened = self.declare_captures();
        let captured = opened.len();
        let (bindings, parameters) =
            Pair::unzip(definition.parameters.iter().zip(&arguments).map(|(Parameter { pattern, ty }, argument)| {
                self.refuse_attributes(|visitor| syn::visit::Visit::visit_pat(visitor, pattern));
                let bound = self.irrefutable(pattern, &Scrutinee::variable(argument).annotated(ty.as_ref()));
                let (native, probes, ty) = (bound.native, never_run(bound.probes), ty.iter());
                Pair::new(quote_spanned!(names::origin()=> let #native #(: #ty)* = #argument; #probes), bound.tree)
            }));
        self.refuse_attributes(|visitor| syn::visit::Visit::visit_expr(visitor, definition.body));
        let Pair { native, tree } = self.returning(definition.body);
        if let Some(error) = self.errors.drain(..).reduce(|mut all, next| {
            all.combine(next);
            all
        }) {
            return Err(error);
        }

        let (support, decoys) = (names::support(), method::decoys(&self.methods));
        let (pattern, result_type) = (unpack(&arguments), definition.result.iter());
        let (declarations, members) = (self.witnesses.declarations(), self.witnesses.members());
        let (name, variables, facts, tracks_caller) =
            (&definition.name, self.scope.names(), groups::facts(&self.facts), self.caller.is_some());
        let mut run = quote_spanned! {names::origin()=> {
            #receiver_probe
            #(#opened)*
            #(#bindings)*
            let __result #(: #result_type)* = #native;
            __result
        }};
        if !names::inside_core() {
            // A frame of its own, which may be larger than any stack, and which a request to describe does not enter.
            let inline = match definition.kind {
                _ if self.witnesses.is_long() => quote!(#[inline(never)]),
                Kind::Kernel => names::inline_always(),
                Kind::Function { .. } => quote!(#[inline]),
            };
            run = match traced_from {
                Some(site) => quote_spanned!(names::origin()=> __ek::in_call(&#name, #site, #inline move || #run)),
                None => quote_spanned!(names::origin()=> __ek::once(#inline move || #run)),
            };
        }
        let is_traced = traced_from.is_some();
        Ok(quote_spanned! {names::origin()=> {
            #[allow(unused_imports)]
            use #support::{self as __ek, methods::*};
            const __CHECKED: bool = ::core::cfg!(debug_assertions);
            #decoys
            #declarations
            #[allow(unreachable_code, clippy::diverging_sub_expression, clippy::redundant_pattern, clippy::unused_unit)]
            #[allow(clippy::no_effect_underscore_binding, clippy::redundant_field_names, clippy::let_and_return)]
            match #request {
                __ek::Some(#pattern) => __ek::Reply::Value(#run),
                __ek::None => __ek::describe(move || {
                    static TREE: __ek::syntax::Function = {
                        use __ek::{None, Some, syntax::{Expr as E, Pattern as P, *}};
                        Function {
                            name: #name,
                            variables: &[#(#variables),*],
                            captures: #captured,
                            parameters: &[#(#parameters),*],
                            receiver: #receiver,
                            body: #tree,
                            tracks_caller: #tracks_caller,
                            is_traced: #is_traced,
                            checks_overflow: __CHECKED,
                        }
                    };
                    #members
                    __ek::Description::of(&TREE, &#facts)
                }),
            }
        }})
    }

    /// Records an error, and gives a stand-in so that the walk can find the others.
    fn refuse(&mut self, tokens: impl ToTokens, message: &str) -> Pair {
        self.errors.push(syn::Error::new_spanned(tokens, message));
        Pair::default()
    }

    fn witness(&mut self, fact: Fact, span: Span) -> Witness {
        let name = self.unread_witness(span);
        Witness { number: self.fact(fact, &name), name }
    }

    /// Has the tree learn something from `witness`, and gives the fact's number.
    fn fact(&mut self, fact: Fact, witness: &Ident) -> u32 {
        self.facts.push(fact.read(witness));
        self.facts.len() as u32 - 1
    }

    /// A witness that carries a type to a probe, and not to the tree.
    fn unread_witness(&mut self, span: Span) -> Ident {
        self.witnesses.add(span)
    }

    fn temporary(&mut self, span: Span) -> Ident {
        self.temporaries += 1;
        let mut name = names::hidden("value", self.temporaries);
        name.set_span(names::generated(span));
        name
    }

    /// Where a fault at `span` is reported.
    fn site(&self, span: Span) -> Pair {
        let location = names::location(span);
        let native = match &self.caller {
            Some(caller) => quote!(#caller),
            None => {
                quote_spanned!(names::origin()=> &__ek::SiteData { location: #location, checks_overflow: __CHECKED })
            }
        };
        Pair::new(native, quote!(#location))
    }
}

/// A statement that holds `probes`. The borrow checker passes over code that cannot be reached.
fn never_run(probes: TokenStream) -> TokenStream {
    if probes.is_empty() {
        return probes;
    }
    quote_spanned!(names::origin()=> '__probe: { break '__probe; #probes };)
}

/// A witness of the type that its context expects, which it passes on to `witness` before it comes to `probes`.
/// The type may hold short lifetimes. Naming `witness` only in unreachable code ties the two types together
/// for inference, and leaves the borrow checker nothing to tie.
fn link(witness: &Ident, probes: &TokenStream) -> TokenStream {
    quote_spanned! {witness.span()=>
        '__link: { break '__link __ek::Witness::NEW; break '__link #witness; #probes #witness }
    }
}

/// `value`, with `witness` tied to its type.
fn linked(value: &TokenStream, witness: &Ident, probes: &TokenStream) -> TokenStream {
    let link = link(witness, probes);
    quote_spanned!(witness.span()=> __ek::linked(#value, #link))
}

fn optional(tree: Option<TokenStream>) -> TokenStream {
    tree.map_or_else(|| quote!(None), |tree| quote!(Some(&#tree)))
}

/// The expression inside any parentheses, visible or put there by a `macro_rules!`.
pub(crate) fn unwrapped(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}
