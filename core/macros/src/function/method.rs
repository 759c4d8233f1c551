//! The body, the original and the twin of one function.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, Expr, FnArg, GenericParam, Generics, Lifetime, Pat, ReturnType, Signature, Type, Visibility,
    parse_quote,
};

use crate::body::{Parameter, Source, Translator};
use crate::names;

pub(super) struct Method<'a> {
    pub(super) attributes: &'a [Attribute],
    pub(super) visibility: &'a Visibility,
    pub(super) signature: &'a Signature,
    /// The name that the body and the twin are named after.
    pub(super) stem: Ident,
    /// The type that holds the body, as a path prefix.
    pub(super) owner: TokenStream,
    /// The implementing type, if it is known.
    pub(super) self_type: Option<&'a Type>,
    pub(super) builtin: bool,
    /// Adds `where Self: Sized` to the hidden functions, which keeps a trait usable as `dyn`.
    pub(super) sized_only: bool,
}

impl Method<'_> {
    pub(super) fn validate(&self) -> syn::Result<()> {
        let Signature { asyncness, unsafety, abi, .. } = self.signature;
        let qualifiers: TokenStream = quote!(#asyncness #unsafety #abi);
        if !qualifiers.is_empty() {
            let message: &str =
                "a function for kernels is a plain `fn`; remove this, or move the function out of the marked block";
            return Err(syn::Error::new_spanned(qualifiers, message));
        }
        let mut search: OpaqueSearch = OpaqueSearch(None);
        search.visit_return_type_mut(&mut self.signature.output.clone());
        match search.0 {
            Some(opaque) => {
                Err(syn::Error::new_spanned(opaque, "a function for kernels cannot return `impl Trait`; name the type"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn original(&self, block: &Block) -> TokenStream {
        let Self { attributes, visibility, signature, .. } = self;
        if signature.constness.is_some() {
            // It cannot call the body, and needs nothing of it: no view, and no `sin`, is `const`.
            return quote!(#(#attributes)* #visibility #signature #block);
        }
        let attributes = self.attributes.iter().filter(|attribute| {
            !["inline", "intrinsic", "track_caller"].iter().any(|name| attribute.path().is_ident(name))
        });
        let (signature, arguments): (Signature, Vec<Ident>) = self.forwarding();
        let arguments: TokenStream = names::chain(&arguments);
        let (body, support): (TokenStream, TokenStream) = (self.body_path(), names::support());
        let location: String = names::location(self.signature.ident.span());
        let inline: TokenStream = if names::inside_core() { names::inline() } else { quote!(#[inline]) };
        quote_spanned! {Span::mixed_site()=>
            #(#attributes)*
            #inline
            #visibility #signature {
                #body(#support::Site(#location, ::core::cfg!(debug_assertions)), #support::Some(#arguments)).value()
            }
        }
    }

    pub(super) fn twin(&self) -> TokenStream {
        let (mut signature, arguments): (Signature, Vec<Ident>) = self.forwarding();
        for (input, name) in signature.inputs.iter_mut().zip(&arguments) {
            let ty: &Type = match &input {
                FnArg::Receiver(receiver) => &receiver.ty,
                FnArg::Typed(typed) => &typed.ty,
            };
            *input = syn::parse_quote_spanned!(Span::mixed_site()=> mut #name: #ty);
        }
        let request: TokenStream = names::chain(&arguments);
        let (body, support, result) = (self.body_path(), names::support(), self.result());
        (signature.ident, signature.constness) = (names::twin(&self.stem), None);
        let site: FnArg = syn::parse_quote_spanned!(Span::mixed_site()=> __site: #support::Site);
        signature.inputs.insert(signature.inputs.len().min(1), site);
        signature.output = syn::parse_quote_spanned!(Span::mixed_site()=> -> (#result, impl #support::Describe));
        self.restrict(&mut signature.generics);
        let (attributes, visibility): (TokenStream, &Visibility) = (self.hidden_attributes(), self.visibility);
        let inline: TokenStream = names::inline();
        quote_spanned! {Span::mixed_site()=>
            #attributes
            #inline
            #visibility #signature {
                let __marker = #support::Parameters::NONE #(.and(&mut #arguments))*.of(#body);
                (#body(__site, #support::Some(#request)).value(), __marker)
            }
        }
    }

    /// The body function, or only its declaration for a trait's required method.
    pub(super) fn body(&self, block: Option<&Block>) -> syn::Result<TokenStream> {
        let (mut generics, mut result): (Generics, Type) = (self.signature.generics.clone(), self.result());
        let mut parameters: Vec<Parameter> = self.parameters();
        // Without a receiver, elision no longer ties the result to `self`.
        if let (Some(_), Some(Type::Reference(receiver))) =
            (self.signature.receiver(), parameters.first_mut().and_then(|first| first.ty.as_mut()))
        {
            let lifetime: Lifetime = receiver.lifetime.clone().unwrap_or_else(|| parse_quote!('__self));
            let mut elided: Elided = Elided { lifetime: lifetime.clone(), found: false };
            elided.visit_type_mut(&mut result);
            if elided.found && receiver.lifetime.replace(lifetime.clone()).is_none() {
                generics.params.insert(0, parse_quote!(#lifetime));
            }
        }
        self.restrict(&mut generics);
        let types: Vec<Option<Type>> = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let types: TokenStream = names::chain(&types);
        let (name, support, attributes) = (names::body(&self.stem), names::support(), self.hidden_attributes());
        let (request, bounds): (Ident, _) = (names::hidden("request", 0), &generics.where_clause);
        let visibility: &Visibility = self.visibility;
        let head: TokenStream = quote_spanned! {Span::mixed_site()=>
            #visibility fn #name #generics(__site: #support::Site, #request: #support::Option<#types>)
                -> #support::Reply<#result> #bounds
        };
        let Some(block) = block else {
            return Ok(quote!(#attributes #head;));
        };
        let code: TokenStream = match self.attribute("intrinsic").filter(|_| names::inside_core()) {
            Some(intrinsic) => intrinsic_body(&intrinsic.parse_args()?, &parameters, block, &request),
            // The function stays marked whatever is wrong with its body, so its callers draw no error.
            None => self.translated_body(parameters, block, &request).unwrap_or_else(|error| {
                let error: TokenStream = error.into_compile_error();
                quote!({ #support::for_editors!(#block); #error })
            }),
        };
        let inline: TokenStream = names::inline();
        Ok(quote_spanned!(Span::mixed_site()=> #attributes #inline #head #code))
    }

    fn translated_body(
        &self,
        mut parameters: Vec<Parameter>,
        block: &Block,
        request: &Ident,
    ) -> syn::Result<TokenStream> {
        if let (Some(receiver), Some(Type::Reference(_))) = (self.signature.receiver(), self.self_type)
            && receiver.reference.is_none()
        {
            parameters[0].ty = self.self_type.cloned();
        }
        let source: Source<'_> = Source {
            name: self.signature.ident.to_string(),
            parameters: &parameters,
            annotate: false,
            result: Some(&self.result()),
            body: &Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block.clone() }),
            tracks_caller: self.builtin || self.attribute("track_caller").is_some(),
        };
        Translator::default().translate(&source, request, names::chain)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let parameter = |input: &FnArg| match input {
            FnArg::Typed(typed) => Parameter { pattern: (*typed.pat).clone(), ty: Some((*typed.ty).clone()) },
            FnArg::Receiver(receiver) => Parameter {
                pattern: Pat::Ident(syn::PatIdent {
                    attrs: Vec::new(),
                    by_ref: None,
                    mutability: receiver.mutability.filter(|_| receiver.reference.is_none()),
                    ident: Ident::new("self", receiver.self_token.span),
                    subpat: None,
                }),
                ty: Some((*receiver.ty).clone()),
            },
        };
        self.signature.inputs.iter().map(parameter).collect()
    }

    /// The signature with a plain name for each parameter, and those names.
    fn forwarding(&self) -> (Signature, Vec<Ident>) {
        let mut signature: Signature = self.signature.clone();
        let mut spellings: HashSet<String> = HashSet::new();
        let arguments = signature.inputs.iter_mut().enumerate().map(|(number, input)| match input {
            FnArg::Receiver(receiver) => {
                receiver.mutability = receiver.mutability.filter(|_| receiver.reference.is_some());
                Ident::new("self", receiver.self_token.span)
            }
            FnArg::Typed(typed) => {
                let name: Ident = match &*typed.pat {
                    // Inside a `macro_rules!`, two parameters can share a spelling.
                    Pat::Ident(name) if spellings.insert(name.ident.to_string()) => {
                        Ident::new(&name.ident.to_string().replace("r#", "_"), names::generated(name.ident.span()))
                    }
                    _ => names::hidden("argument", number),
                };
                *typed.pat = parse_quote!(#name);
                name
            }
        });
        let arguments: Vec<Ident> = arguments.collect();
        (signature, arguments)
    }

    fn body_path(&self) -> TokenStream {
        let arguments = self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => Some(&ty.ident),
            GenericParam::Const(constant) => Some(&constant.ident),
            GenericParam::Lifetime(_) => None,
        });
        let (owner, name): (&TokenStream, Ident) = (&self.owner, names::body(&self.stem));
        quote!(#owner::#name::<#(#arguments),*>)
    }

    fn result(&self) -> Type {
        match &self.signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        }
    }

    fn restrict(&self, generics: &mut Generics) {
        if self.sized_only {
            generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Sized));
        }
    }

    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.path().is_ident(name))
    }

    fn hidden_attributes(&self) -> TokenStream {
        let kept = self
            .attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg") || attribute.path().is_ident("allow"));
        quote_spanned! {Span::mixed_site()=>
            #(#kept)*
            #[doc(hidden)]
            #[allow(dead_code, non_snake_case, clippy::too_many_arguments, clippy::type_complexity)]
            #[allow(clippy::inline_always, clippy::wrong_self_convention, clippy::extra_unused_type_parameters)]
            #[allow(clippy::needless_arbitrary_self_type)]
        }
    }
}

/// A body that stays native Rust, since the lowering knows the operation by name.
fn intrinsic_body(intrinsic: &Expr, parameters: &[Parameter], block: &Block, request: &Ident) -> TokenStream {
    let mut block: Block = block.clone();
    RenameSelf.visit_block_mut(&mut block);
    let patterns = parameters.iter().map(|parameter| {
        let mut pattern: Pat = parameter.pattern.clone();
        RenameSelf.visit_pat_mut(&mut pattern);
        pattern
    });
    let patterns: TokenStream = names::chain(&patterns.collect::<Vec<Pat>>());
    let (support, site): (TokenStream, Ident) = (names::support(), Ident::new("site", block.brace_token.span.open()));
    quote_spanned! {Span::mixed_site()=> {
        #[allow(unused_variables)]
        let #site: #support::Site = __site;
        match #request {
            #support::Some(#patterns) => #support::Reply::Value(#block),
            #support::None => #support::describe(|| #support::Description::Intrinsic(#intrinsic)),
        }
    }}
}

struct RenameSelf;

impl VisitMut for RenameSelf {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        if name == "self" {
            *name = names::hidden("self", 0);
        }
    }
}

/// Writes a lifetime wherever a type leaves one out.
struct Elided {
    lifetime: Lifetime,
    found: bool,
}

impl VisitMut for Elided {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('_));
        syn::visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            *lifetime = self.lifetime.clone();
            self.found = true;
        }
    }
}

struct OpaqueSearch(Option<syn::TypeImplTrait>);

impl VisitMut for OpaqueSearch {
    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        self.0 = Some(opaque.clone());
    }
}
