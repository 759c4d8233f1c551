//! The body, the original and the shim of one function.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{
    Attribute, Block, Expr, ExprClosure, FnArg, GenericParam, Generics, Lifetime, Meta, Pat, ReturnType, Signature,
    Token, Type, TypeImplTrait, Visibility, parse_quote,
};

use super::constant;
use crate::body::{Definition, Kind, Parameter, Translator, is_inert};
use crate::{hygiene, names};

pub(super) struct Method<'a> {
    pub(super) attributes: &'a [Attribute],
    pub(super) visibility: &'a Visibility,
    pub(super) signature: &'a Signature,
    /// The name that the body and the shim are named after.
    pub(super) stem: Ident,
    /// The type that holds the body, as a path prefix.
    pub(super) owner: TokenStream,
    pub(super) home: Home<'a>,
    pub(super) builtin: bool,
    /// Adds `where Self: Sized` to the hidden functions, which keeps a trait usable as `dyn`.
    pub(super) sized_only: bool,
}

/// Where a function is defined, which says what could be mistaken for it.
#[derive(Clone, Copy)]
pub(super) enum Home<'a> {
    /// Another function of its name could hide it. This holds the path of its original, if it has one.
    Module(Option<&'a TokenStream>),
    /// An inherent method of its name could hide it. This holds the trait's name.
    Trait(&'a Ident),
    /// It is inherent, or stands for a method that is.
    Type,
}

impl Method<'_> {
    pub(super) fn validate(&self) -> syn::Result<()> {
        let Signature { asyncness, unsafety, abi, .. } = self.signature;
        let qualifiers = quote!(#asyncness #unsafety #abi);
        if !qualifiers.is_empty() {
            let message =
                "a function for kernels is a plain `fn`; remove this, or move the function out of the marked block";
            return Err(syn::Error::new_spanned(qualifiers, message));
        }
        if let Some(opaque) = opaque_in(&self.result()) {
            return Err(syn::Error::new_spanned(
                opaque,
                "a function for kernels cannot return `impl Trait`; name the type",
            ));
        }
        let mut attributes = self.signature.inputs.iter().flat_map(|input| match input {
            FnArg::Receiver(receiver) => &receiver.attrs,
            FnArg::Typed(typed) => &typed.attrs,
        });
        if let Some(attribute) = attributes.find(|attribute| !is_inert(&attribute.meta)) {
            let message = "on a parameter of a function for kernels, an attribute can only set a lint; put `#[cfg]` on the function";
            return Err(syn::Error::new_spanned(attribute, message));
        }
        match self.signature.receiver() {
            // Its arguments are evaluated before its receiver is, which only a borrowed receiver cannot notice.
            Some(receiver)
                if self.stem.to_string().starts_with("atomic_") && !matches!(*receiver.ty, Type::Reference(_)) =>
            {
                Err(syn::Error::new_spanned(
                    receiver,
                    "in a kernel, a method named `atomic_*` borrows its receiver; take `&mut self`, or rename it",
                ))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn original(&self, block: &Block) -> TokenStream {
        let Self { attributes, visibility, signature, .. } = self;
        if signature.constness.is_some() {
            let block = constant::with_fixed_extremes(block);
            return quote!(#(#attributes)* #visibility #signature #block);
        }
        let attributes = self.attributes.iter().filter(|attribute| {
            !["inline", "intrinsic", "track_caller"].iter().any(|name| attribute.path().is_ident(name))
        });
        let (signature, arguments) = self.forwarding();
        let arguments = names::chain(&arguments);
        let (body, support) = (self.body_path(), names::support());
        let has_location = names::inside_core() || self.attribute("track_caller").is_some();
        let location = if has_location { names::location(self.signature.ident.span()) } else { String::new() };
        let inline = self.inline();
        quote_spanned! {Span::mixed_site()=>
            #(#attributes)*
            #inline
            #visibility #signature {
                #body(
                    &#support::SiteData { location: #location, checks_overflow: ::core::cfg!(debug_assertions) },
                    #support::Some(#arguments),
                )
                .value()
            }
        }
    }

    pub(super) fn shim(&self) -> TokenStream {
        let (mut signature, mut arguments) = self.forwarding();
        for (number, (input, name)) in signature.inputs.iter_mut().zip(&mut arguments).enumerate() {
            // A parameter must not hide the original.
            if name != "self" {
                *name = names::hidden("argument", number);
            }
            let ty: &Type = match &input {
                FnArg::Receiver(receiver) => &receiver.ty,
                FnArg::Typed(typed) => &typed.ty,
            };
            *input = syn::parse_quote_spanned!(Span::mixed_site()=> mut #name: #ty);
        }
        let request = names::chain(&arguments);
        let (body, support, result) = (self.body_path(), names::support(), self.result());
        (signature.ident, signature.constness) = (names::shim(&self.stem), None);
        let (caller, tag, shim) = match self.home {
            Home::Module(original) => {
                let caller = quote_spanned!(Span::mixed_site()=> (__site, __named): (#support::Site, #support::Witness<impl ::core::marker::Sized>));
                (caller, original.map_or_else(|| quote!(()), |original| self.identity(original, &arguments)), None)
            }
            Home::Trait(name) => {
                let (owner, unhidden, digest) =
                    (&self.owner, names::unhidden(&self.stem), names::digest(hygiene::spelling(name)));
                let caller = quote_spanned!(Span::mixed_site()=> __site: #support::Site);
                (caller, quote!(#owner::#unhidden()), Some(quote!(#support::OfTrait<#digest>)))
            }
            Home::Type => (
                quote_spanned!(Span::mixed_site()=> __site: #support::Site),
                quote!(()),
                Some(quote!(#support::OfType)),
            ),
        };
        signature.inputs.insert(signature.inputs.len().min(1), parse_quote!(#caller));
        let receiver = match (self.attribute("receiver").filter(|_| self.builtin), self.signature.receiver()) {
            (Some(attribute), _) => attribute.parse_args().unwrap_or_else(syn::Error::into_compile_error),
            (None, Some(receiver)) => receiver.ty.to_token_stream(),
            (None, None) => quote!(()),
        };
        let home = shim.unwrap_or_else(|| quote!(#support::OfType));
        signature.output = syn::parse_quote_spanned! {Span::mixed_site()=>
            -> (#result, #support::Shim<#receiver, #home, impl #support::Describe>)
        };
        self.restrict(&mut signature.generics);
        let (attributes, visibility, inline) = (self.hidden_attributes(), self.visibility, self.inline());
        quote_spanned! {Span::mixed_site()=>
            #attributes
            #inline
            #visibility #signature {
                let __marker = #support::Parameters::NONE #(.and(&mut #arguments))*.of(#body, #tag);
                (#body(__site, #support::Some(#request)).value(), __marker)
            }
        }
    }

    /// A value whose type is `Unpin` if the shim's caller named `original`.
    fn identity(&self, original: &TokenStream, arguments: &[Ident]) -> TokenStream {
        let (support, generics) = (names::support(), self.generic_arguments());
        // Only a call tells rustc the types of `impl Trait` parameters.
        quote_spanned! {Span::mixed_site()=> {
            let __original = #original::<#(#generics),*>;
            '__probe: {
                break '__probe;
                let _ = __original(#(#arguments),*);
            };
            #support::same_function(__named, __original)
        }}
    }

    /// What makes an argument of a free function's bare name. The function's own item is `original`. The
    /// `PhantomData` implies the bounds on lifetimes that the function's own signature does.
    pub(super) fn passed(&self, original: &Ident) -> Option<TokenStream> {
        let types: Vec<Type> = self.parameters().into_iter().filter_map(|parameter| parameter.ty).collect();
        // A lifetime that has a part in a bound, or none in the parameters, would be in the function's own type.
        let (own, inputs) = (&self.signature.generics, quote!(#(#types)*));
        let bounds = own.where_clause.to_token_stream().into_iter().chain(own.to_token_stream()).collect();
        let is_early = |lifetime: &Ident| occurrences(&bounds, lifetime) > 1 || occurrences(&inputs, lifetime) == 0;
        let has_early_lifetime =
            own.lifetimes().any(|parameter| !parameter.bounds.is_empty() || is_early(&parameter.lifetime.ident));
        if names::inside_core()
            || has_early_lifetime
            || self.attribute("track_caller").is_some()
            || types.iter().any(|ty| opaque_in(ty).is_some())
        {
            return None;
        }
        let (support, output, mut generics) =
            (names::support(), &self.signature.output, self.signature.generics.clone());
        generics.params.push(syn::parse_quote_spanned!(Span::mixed_site()=> __Named: ::core::marker::Copy + ::core::ops::Fn(#(#types),*) #output));
        let (arguments, body, bounds) = (self.generic_arguments(), self.body_path(), &generics.where_clause);
        let (attributes, visibility) = (self.hidden_attributes(), self.visibility);
        Some(quote_spanned! {Span::mixed_site()=>
            #attributes
            #[inline(always)]
            #visibility fn passed #generics(self, __named: &__Named, _: ::core::marker::PhantomData<fn(#(#types),*) #output>) -> #support::by_name::Function<
                __Named,
                impl ::core::marker::Copy + ::core::ops::Fn() -> #support::Description + use<#(#arguments,)* __Named>,
                impl ::core::marker::Sized + use<#(#arguments,)* __Named>,
            > #bounds {
                #support::by_name::function(
                    __named,
                    || #body(&#support::SiteData::NOWHERE, #support::None).description(),
                    #support::same_function(#support::Witness::<__Named>::NEW, #original::<#(#arguments),*>),
                )
            }
        })
    }

    /// A trait's default answer to whether an inherent method hides this one.
    pub(super) fn unhidden(&self) -> TokenStream {
        let (attributes, name) = (self.hidden_attributes(), names::unhidden(&self.stem));
        let bound = self.sized_only.then(|| quote!(where Self: ::core::marker::Sized));
        quote!(#attributes #[inline(always)] fn #name() -> impl ::core::marker::Sized #bound {})
    }

    /// The body function, or only its declaration for a trait's required method.
    pub(super) fn body(&self, block: Option<&Block>) -> syn::Result<TokenStream> {
        let (mut generics, mut result) = (self.signature.generics.clone(), self.result());
        let mut parameters = self.parameters();
        // Without a receiver, elision no longer ties the result to `self`.
        if let (Some(_), Some(Type::Reference(receiver))) =
            (self.signature.receiver(), parameters.first_mut().and_then(|first| first.ty.as_mut()))
        {
            let lifetime = receiver.lifetime.clone().unwrap_or_else(|| parse_quote!('__self));
            let mut elided = Elided { lifetime: lifetime.clone(), found: false };
            elided.visit_type_mut(&mut result);
            if elided.found && receiver.lifetime.replace(lifetime.clone()).is_none() {
                generics.params.insert(0, parse_quote!(#lifetime));
            }
        }
        self.restrict(&mut generics);
        let types: Vec<Option<Type>> = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let types = names::chain(&types);
        let (name, support, attributes) = (names::body(&self.stem), names::support(), self.hidden_attributes());
        let (request, bounds) = (names::hidden("request", 0), &generics.where_clause);
        let visibility: &Visibility = self.visibility;
        let head = quote_spanned! {Span::mixed_site()=>
            #visibility fn #name #generics(__site: #support::Site, #request: #support::Option<#types>)
                -> #support::Reply<#result> #bounds
        };
        let Some(block) = block else {
            return Ok(quote!(#attributes #head;));
        };
        let code = match self.attribute("intrinsic").filter(|_| names::inside_core()) {
            Some(intrinsic) => intrinsic_body(&intrinsic.parse_args()?, &parameters, block, &request),
            None => {
                let (name, patterns) = (&self.signature.ident, parameters.iter().map(|parameter| &parameter.pattern));
                let tracks_caller = self.builtin || self.attribute("track_caller").is_some();
                let site = quote_spanned!(Span::mixed_site()=> __site);
                hygiene::ask(&quote!(#name #request #site #tracks_caller), quote!(|#(#patterns),*| #block))
            }
        };
        let inline = self.attribute("inline").map_or_else(|| self.inline(), ToTokens::to_token_stream);
        Ok(quote_spanned!(Span::mixed_site()=> #attributes #inline #head #code))
    }

    /// The optimiser decides on all but intrinsics, since a tree of calls that is forced inline grows exponentially.
    fn inline(&self) -> TokenStream {
        if self.attribute("intrinsic").is_some() { names::inline_always() } else { quote!(#[inline]) }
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
        let mut signature = self.signature.clone();
        let mut spellings: HashSet<String> = HashSet::new();
        let arguments = signature.inputs.iter_mut().enumerate().map(|(number, input)| match input {
            FnArg::Receiver(receiver) => {
                receiver.mutability = receiver.mutability.filter(|_| receiver.reference.is_some());
                Ident::new("self", receiver.self_token.span)
            }
            FnArg::Typed(typed) => {
                let name = match &*typed.pat {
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

    fn generic_arguments(&self) -> Vec<&Ident> {
        let arguments = self.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(ty) => Some(&ty.ident),
            GenericParam::Const(constant) => Some(&constant.ident),
            GenericParam::Lifetime(_) => None,
        });
        arguments.collect()
    }

    fn body_path(&self) -> TokenStream {
        let (owner, name, arguments) = (&self.owner, names::body(&self.stem), self.generic_arguments());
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

    pub(super) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.path().is_ident(name))
    }

    fn hidden_attributes(&self) -> TokenStream {
        let allowed = self.attributes.iter().filter(|attribute| attribute.path().is_ident("allow"));
        let conditions = conditions(self.attributes);
        quote_spanned! {Span::mixed_site()=>
            #conditions
            #(#allowed)*
            #[doc(hidden)]
            #[allow(dead_code, deprecated, non_snake_case, unreachable_code, clippy::too_many_arguments, clippy::type_complexity)]
            #[allow(clippy::inline_always, clippy::wrong_self_convention, clippy::extra_unused_type_parameters)]
            #[allow(clippy::needless_arbitrary_self_type)]
        }
    }
}

fn occurrences(tokens: &TokenStream, name: &Ident) -> usize {
    let count = |token| match token {
        TokenTree::Group(group) => occurrences(&group.stream(), name),
        other => usize::from(matches!(other, TokenTree::Ident(own) if own == *name)),
    };
    tokens.clone().into_iter().map(count).sum()
}

/// Translates the code of a marked function. `job` holds its name, its request, its site, and whether it tracks its caller.
/// The function stays marked whatever is wrong with its body, so its callers draw no error.
pub(crate) fn translate(job: TokenStream, code: TokenStream) -> TokenStream {
    let parse = |input: ParseStream<'_>| {
        Ok((
            input.parse::<Ident>()?,
            input.parse::<Ident>()?,
            input.parse::<Ident>()?,
            input.parse::<syn::LitBool>()?.value,
        ))
    };
    let translated = parse.parse2(job).and_then(|(name, request, site, tracks_caller)| {
        let closure: ExprClosure = syn::parse2(code.clone())?;
        let parameters: Vec<Parameter> =
            closure.inputs.into_iter().map(|pattern| Parameter { pattern, ty: None }).collect();
        let has_receiver =
            matches!(parameters.first(), Some(Parameter { pattern: Pat::Ident(first), .. }) if first.ident == "self");
        let kind = Kind::Function { has_receiver, site, tracks_caller };
        let definition =
            Definition { name: name.to_string(), kind, parameters: &parameters, result: None, body: &closure.body };
        Translator::default().translate(&definition, &request, names::chain)
    });
    translated.unwrap_or_else(|error| {
        let (support, error) = (names::support(), error.into_compile_error());
        quote!({ #support::for_editors!(#code); #error })
    })
}

/// The attributes that say whether an item exists, for the items that go with it.
pub(crate) fn conditions(attributes: &[Attribute]) -> TokenStream {
    fn condition(meta: &Meta) -> Option<TokenStream> {
        let list = meta.require_list().ok()?;
        if !list.path.is_ident("cfg_attr") {
            return list.path.is_ident("cfg").then(|| quote!(#list));
        }
        let parts =
            list.parse_args_with(|input: ParseStream<'_>| input.parse_terminated(Meta::parse, Token![,])).ok()?;
        let (predicate, inner) = (parts.first()?, parts.iter().skip(1).filter_map(condition));
        Some(quote!(cfg_attr(#predicate, #(#inner),*)))
    }
    let conditions = attributes.iter().filter(|attribute| !is_inert(&attribute.meta));
    let conditions = conditions.filter_map(|attribute| condition(&attribute.meta));
    quote!(#(#[#conditions])*)
}

/// A body that stays native Rust, since the lowering knows the operation by name.
fn intrinsic_body(intrinsic: &Expr, parameters: &[Parameter], block: &Block, request: &Ident) -> TokenStream {
    let mut block = block.clone();
    RenameSelf.visit_block_mut(&mut block);
    let patterns = parameters.iter().map(|parameter| {
        let mut pattern = parameter.pattern.clone();
        RenameSelf.visit_pat_mut(&mut pattern);
        pattern
    });
    let patterns = names::chain(&patterns.collect::<Vec<Pat>>());
    let (support, site) = (names::support(), Ident::new("site", block.brace_token.span.open()));
    quote_spanned! {Span::mixed_site()=> {
        #[allow(unused_variables)]
        let #site: #support::Site = __site;
        match #request {
            #support::Some(#patterns) => #support::Reply::Value(#block),
            #support::None => #support::describe(|| #support::Description::from(#intrinsic)),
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

/// An `impl Trait` anywhere in `ty`.
pub(super) fn opaque_in(ty: &Type) -> Option<&TypeImplTrait> {
    struct Search<'a>(Option<&'a TypeImplTrait>);

    impl<'a> Visit<'a> for Search<'a> {
        fn visit_type_impl_trait(&mut self, opaque: &'a TypeImplTrait) {
            self.0 = Some(opaque);
        }
    }

    let mut search = Search(None);
    search.visit_type(ty);
    search.0
}
