//! The traits of std that cannot hold shims. The support module has a mirror of each, which can.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, FnArg, GenericArgument, Item, ItemImpl, Path, PathArguments, Signature, Token, Type,
    TypeParamBound, parse_quote,
};

use crate::names;

const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
const OTHERS: [&str; 6] = ["Neg", "Not", "PartialEq", "PartialOrd", "From", "Default"];
const FOLDS: [&str; 2] = ["Sum", "Product"];

pub(super) fn mirror_of(path: &Path) -> Option<Path> {
    let last = path.segments.last()?;
    let name = last.ident.to_string();
    let is_mirrored = BINARY.contains(&name.strip_suffix("Assign").unwrap_or(&name))
        || OTHERS.iter().chain(&FOLDS).any(|known| name == *known)
        || index_type(path).is_some();
    is_mirrored.then(|| {
        let support = names::support();
        parse_quote!(#support::mirrors::#last)
    })
}

/// The `I` of `Index<I>` or `IndexMut<I>`. einkorn's own trait `Index` has no parameter.
fn index_type(path: &Path) -> Option<&Type> {
    let last = path.segments.last().filter(|last| last.ident == "Index" || last.ident == "IndexMut")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    if let GenericArgument::Type(index) = arguments.args.first()? { Some(index) } else { None }
}

/// For an impl of the mirror of `Index` or `IndexMut`, the impl that lets rustc choose between the two in
/// `local[index].method()`. It would overlap the user's own impl if that is for every type of index.
pub(super) fn indexing_of_locals(block: &ItemImpl) -> Option<TokenStream> {
    let (_, mirror, _) = block.trait_.as_ref()?;
    let (index, ty, support) = (index_type(mirror)?, &block.self_ty, names::support());
    let is_any =
        block.generics.type_params().any(|own| matches!(index, Type::Path(path) if path.path.is_ident(&own.ident)));
    // std indexes an array as a slice.
    if is_any || matches!(super::inherent::referent(ty), Type::Array(_)) {
        return None;
    }
    let at = quote!(#support::At<#index, #support::ByIndex<#ty, #index>>);
    let (standard, items) = match mirror.segments.last()?.ident == "Index" {
        true => (
            quote!(Index),
            quote_spanned! {Span::mixed_site()=>
                type Output = <Self as #mirror>::Output;

                #[inline]
                fn index(&self, at: #at) -> &Self::Output {
                    #support::Indexed::__at(self, at.0, at.1, at.2)
                }
            },
        ),
        false => (
            quote!(IndexMut),
            quote_spanned! {Span::mixed_site()=>
                #[inline]
                fn index_mut(&mut self, at: #at) -> &mut Self::Output {
                    #support::IndexedMutably::__at_mut(self, at.0, at.1, ::core::marker::PhantomData)
                }
            },
        ),
    };
    let ((parameters, _, bounds), conditions) =
        (block.generics.split_for_impl(), super::method::conditions(&block.attrs));
    Some(quote!(#conditions #[doc(hidden)] impl #parameters ::core::ops::#standard<#at> for #ty #bounds { #items }))
}

/// The method of an impl of `Sum` or `Product`. Its body loops over any iterator that kernels have, and the original
/// passes off the host's as one.
pub(super) struct Fold<'a> {
    signature: &'a Signature,
    pub(super) bounded: Signature,
}

pub(super) fn fold<'a>(mirror: &Path, signature: &'a Signature) -> Option<Fold<'a>> {
    mirror.segments.last().filter(|last| FOLDS.iter().any(|name| last.ident == name))?;
    let (mut bounded, support) = (signature.clone(), names::support());
    bounded.generics.type_params_mut().next()?.bounds.push(parse_quote!(#support::Iterable));
    Some(Fold { signature, bounded })
}

impl Fold<'_> {
    pub(super) fn original(&self, attributes: &[Attribute], owner: &TokenStream) -> TokenStream {
        let (mut signature, items) = (self.signature.clone(), names::hidden("items", 0));
        if let Some(FnArg::Typed(parameter)) = signature.inputs.first_mut() {
            *parameter.pat = parse_quote!(#items);
        }
        let attributes = attributes.iter().filter(|attribute| !attribute.path().is_ident("track_caller"));
        let (support, body, location) =
            (names::support(), names::body(&signature.ident), names::location(signature.ident.span()));
        quote_spanned! {Span::mixed_site()=>
            #(#attributes)*
            #signature {
                let site = &#support::SiteData { location: #location, checks_overflow: ::core::cfg!(debug_assertions) };
                #owner::#body(site, #support::Some(((), #support::OnHost(#items)))).value()
            }
        }
    }
}

/// The methods that the trait of a mirror provides.
pub(super) fn provided(mirror: &Path) -> impl Iterator<Item = Ident> {
    let names: &[&str] = match mirror.segments.last() {
        Some(last) if last.ident == "PartialEq" => &["ne"],
        Some(last) if last.ident == "PartialOrd" => &["lt", "le", "gt", "ge"],
        _ => &[],
    };
    names.iter().map(|name| Ident::new(name, Span::mixed_site()))
}

/// Puts the mirror beside each bound such as `T: Add`, so that a body can write `+` for a `T`.
pub(super) fn extend_bounds(item: &mut Item) {
    Bounds.visit_item_mut(item);
}

struct Bounds;

fn extend(bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
    let mirror = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            Some(TypeParamBound::Trait(syn::TraitBound { path: mirror_of(&bound.path)?, ..bound.clone() }))
        }
        _ => None,
    };
    let mirrors: Vec<TypeParamBound> = bounds.iter().filter_map(mirror).collect();
    bounds.extend(mirrors);
}

impl VisitMut for Bounds {
    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        extend(&mut parameter.bounds);
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        extend(&mut predicate.bounds);
    }

    fn visit_item_trait_mut(&mut self, definition: &mut syn::ItemTrait) {
        extend(&mut definition.supertraits);
        visit_mut::visit_item_trait_mut(self, definition);
    }

    /// An item inside a body has an attribute of its own.
    fn visit_block_mut(&mut self, _: &mut Block) {}
}
