//! Calls. Each goes to the callee's twin, so rustc resolves it, and an unmarked callee is an error.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, ExprPath, Lit, Member, Pat, PathArguments, PathSegment, Token};

use super::place::Use;
use super::{Fact, Pair, Slot, Translator, unwrapped};
use crate::names;

/// Capitalised names that are functions, not constructors.
const NESTED_POLICIES: [&str; 3] = ["TeamThreadRange", "ThreadVectorRange", "TeamVectorRange"];
const NESTED_PATTERNS: [&str; 3] = ["parallel_for", "parallel_reduce", "parallel_scan"];
const PRIMITIVES: [&str; 13] =
    ["bool", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];
/// Foreign traits whose methods kernels have, under other traits.
const FOREIGN_TRAITS: [&str; 10] =
    ["Clone", "Default", "Float", "From", "Into", "One", "Ord", "PartialEq", "PartialOrd", "Zero"];
const STANDARD_FUNCTIONS: [(&str, &str); 5] =
    [("mem", "swap"), ("mem", "replace"), ("array", "from_fn"), ("cmp", "min"), ("cmp", "max")];
/// What takes a function, and how many arguments it gives that.
const TAKE_FUNCTIONS: [(&str, usize); 9] = [
    ("all", 1),
    ("and_then", 1),
    ("any", 1),
    ("fold", 2),
    ("from_fn", 1),
    ("is_some_and", 1),
    ("map", 1),
    ("map_or", 1),
    ("position", 1),
];
/// The support module has a stand-in for unmarked functions of up to this many arguments.
const STAND_IN_ARITY: usize = 8;

impl Translator {
    /// Wraps the call of a twin. The tree is the callee's slot and the site of the call.
    pub(super) fn through_twin(&mut self, at: Span, call: impl FnOnce(&TokenStream) -> TokenStream) -> Pair {
        let (Slot { name, number }, site): (Slot, Pair) = (self.slot(Fact::Callee, at), self.site(at));
        let (call, location): (TokenStream, TokenStream) = (call(&site.native), site.tree);
        // The callee's type may hold short lifetimes. Naming the slot only in dead code ties the
        // two types together for inference, and leaves the borrow checker nothing to tie.
        Pair::new(
            quote_spanned! {names::generated(at)=>
                __ek::called(#call, '__link: { break '__link __ek::Slot::NEW; #name })
            },
            quote!(#number, #location),
        )
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Pair {
        let Expr::Path(path) = unwrapped(&call.func) else {
            return self.invoke(call);
        };
        let Some(last) = path.path.segments.last().filter(|_| self.local(path).is_none()) else {
            return self.invoke(call);
        };
        // num-traits has functions such as `T::PI()`.
        let is_constant: bool = call.args.is_empty() && !last.ident.to_string().contains(char::is_lowercase);
        if names::is_capitalised(&last.ident) && !is_constant && !NESTED_POLICIES.iter().any(|name| last.ident == name)
        {
            let fields: Vec<(Member, &Expr)> =
                call.args.iter().enumerate().map(|(index, argument)| (Member::from(index), argument)).collect();
            return self.record(&path.path, &fields, None);
        }
        if last.ident == "size_of" && call.args.is_empty() {
            return self.constant(&quote_spanned!(names::generated(call.span())=> const { #call }));
        }
        let span: Span = names::generated(last.ident.span());
        if let Some(method_call) = as_method_call(call, path, span) {
            return self.desugared(method_call);
        }
        let (natives, trees) = self.arguments(&call.args, &last.ident.to_string());
        let twin: TokenStream = twin_path(path, last, call.args.len(), self.captures.is_some());
        // The site comes second, where a method has it.
        let (first, rest): (&[TokenStream], &[TokenStream]) = natives.split_at(natives.len().min(1));
        let Pair { native, tree } =
            self.through_twin(last.ident.span(), |site| quote_spanned!(span=> #twin(#(#first,)* #site, #(#rest),*)));
        Pair::new(native, quote!(E::Call(#tree, &[#(#trees),*])))
    }

    /// The call of a local closure.
    fn invoke(&mut self, call: &ExprCall) -> Pair {
        if self.captured_path(&call.func).is_some() {
            return self.refuse(
                &call.func,
                "a kernel cannot call a captured closure; make it with `kernel!`, and write `.call(..)`",
            );
        }
        let Pair { native, tree } = self.read_place(&call.func);
        let (natives, trees) = self.arguments(&call.args, "");
        Pair::new(
            quote_spanned!(names::generated(call.paren_token.span.join())=> (#native)(#(#natives),*)),
            quote!(E::Invoke(&#tree, &[#(#trees),*])),
        )
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Pair {
        let (name, span): (String, Span) = (call.method.to_string(), names::generated(call.method.span()));
        if let (Some(Expr::Lit(message)), "expect") = (call.args.first().map(unwrapped), name.as_str())
            && matches!(message.lit, Lit::Str(_))
        {
            let option: &Expr = &call.receiver;
            return self.desugared(quote_spanned! {span=>
                match (#option) { __ek::Some(value) => value, __ek::None => panic!("{}", #message) }
            });
        }
        let is_atomic: bool = name.starts_with("atomic_");
        let usage: Use = match self.root(&call.receiver) {
            _ if is_atomic || name == "iter_mut" => Use::Write,
            Some((variable, true)) if variable.mutable => Use::LocalReceiver,
            _ => Use::Read,
        };
        let mut hoisted: TokenStream = TokenStream::new();
        let is_element: bool = matches!(unwrapped(&call.receiver), Expr::Index(_) | Expr::Field(_));
        let receiver: Pair = if usage == Use::Write && !is_atomic && is_element {
            let Pair { native, tree } = self.borrow_mutably(&call.receiver);
            Pair::new(quote_spanned!(span=> (#native)), tree)
        } else {
            self.place(&call.receiver, usage, &mut hoisted)
        };
        let (mut natives, mut trees) = self.arguments(&call.args, &name);
        if name == "call" && natives.len() != 1 {
            natives = vec![quote_spanned!(span=> (#(#natives,)*))];
            trees = vec![quote!(E::Tuple(&[#(#trees),*]))];
        }
        if is_atomic {
            // The arguments may read the view that the call borrows.
            self.loads += 1;
            for (native, argument) in natives.iter_mut().zip(&call.args) {
                let temporary: Ident = self.temporary(argument.span());
                hoisted.extend(quote_spanned!(span=> let #temporary = #native;));
                *native = quote!(#temporary);
            }
        }
        let Pair { native: receiver, tree: receiver_tree } = receiver;
        let (twin, turbofish) = (names::twin(&call.method), &call.turbofish);
        let Pair { native, tree } = self.through_twin(
            call.method.span(),
            |site| quote_spanned!(span=> #receiver.#twin #turbofish(#site, #(#natives),*)),
        );
        Pair::new(
            if hoisted.is_empty() { native } else { quote_spanned!(span=> { #hoisted #native }) },
            quote!(E::Method(#tree, &#receiver_tree, &[#(#trees),*])),
        )
    }

    fn arguments(
        &mut self,
        arguments: &Punctuated<Expr, Token![,]>,
        callee: &str,
    ) -> (Vec<TokenStream>, Vec<TokenStream>) {
        let before: usize = self.loads;
        Pair::unzip(arguments.iter().map(|argument| {
            let wrapped: Option<Expr> = function_as_closure(argument, callee);
            let Expr::Closure(closure) = wrapped.as_ref().unwrap_or(unwrapped(argument)) else {
                return self.expr(argument);
            };
            let outer: u32 = self.scope.shared_below;
            if NESTED_PATTERNS.contains(&callee) {
                self.scope.shared_below = self.scope.count();
            }
            let translated: Pair = self.closure(closure, self.loads != before);
            self.scope.shared_below = outer;
            translated
        }))
    }

    /// A closure, for where an attribute may stand. `loaded` says that its arguments depend on data.
    pub(super) fn closure(&mut self, closure: &ExprClosure, loaded: bool) -> Pair {
        if let Some(keyword) = closure.asyncness {
            return self.refuse(keyword, "a closure in a kernel cannot be `async`");
        }
        let (depth, outer): (usize, u32) = (self.scope.depth(), self.scope.moved_below);
        if closure.capture.is_some() {
            self.scope.moved_below = self.scope.count();
        }
        let (parameters, trees) =
            Pair::unzip(closure.inputs.iter().map(|input: &Pat| self.typed_pattern(input, loaded)));
        let Pair { native, tree } = self.returning(&closure.body);
        self.scope.leave(depth);
        self.scope.moved_below = outer;
        let (inline, by_move, output) = (names::inline(), &closure.capture, &closure.output);
        Pair::new(
            quote_spanned! {names::generated(closure.or1_token.span)=>
                #inline #by_move |#(#parameters),*| #output { #native }
            },
            quote!(E::Closure(&[#(#trees),*], &#tree)),
        )
    }
}

/// `Float::abs(x)` as `x.abs()`. Several of the library's traits have such a method, and only the type
/// of `x` tells which is meant.
fn as_method_call(call: &ExprCall, path: &ExprPath, span: Span) -> Option<TokenStream> {
    let mut owner: Vec<&PathSegment> = path.path.segments.iter().collect();
    let method: &PathSegment = owner.pop()?;
    if path.qself.is_some() || !["Float", "Ord"].iter().any(|name| owner.last().is_some_and(|last| last.ident == name))
    {
        return None;
    }
    let (root, receiver, rest) = (&path.path.leading_colon, call.args.first()?, call.args.iter().skip(1));
    Some(
        quote_spanned!(span=> { #[allow(unused_imports)] use #root #(#owner)::* as _; (#receiver).#method(#(#rest),*) }),
    )
}

/// A function has no twin as a value, so `fold(0.0, f64::max)` is read as `fold(0.0, |a, b| f64::max(a, b))`.
/// A name without `::` may be a variable, and is left alone.
fn function_as_closure(argument: &Expr, callee: &str) -> Option<Expr> {
    let Expr::Path(path) = unwrapped(argument) else { return None };
    let name: &Ident = &path.path.segments.last()?.ident;
    if names::is_capitalised(name) || (path.qself.is_none() && path.path.segments.len() == 1) {
        return None;
    }
    let &(_, arity) = TAKE_FUNCTIONS.iter().find(|(known, _)| *known == callee)?;
    let parameters: Vec<Ident> = (0..arity).map(|number| names::hidden("parameter", number)).collect();
    syn::parse2(quote_spanned!(names::generated(name.span())=> |#(#parameters),*| #path(#(#parameters),*))).ok()
}

/// The path of the twin of the function at `path`, whose last segment is `last`.
fn twin_path(path: &ExprPath, last: &PathSegment, arity: usize, in_kernel: bool) -> TokenStream {
    let span: Span = names::generated(last.ident.span());
    let (twin, generics): (Ident, &PathArguments) = (names::twin(&last.ident), &last.arguments);
    let owner: Option<&Ident> = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
    let is = |names: &[&str]| owner.is_some_and(|owner| names.iter().any(|name| owner == name));
    if is(&FOREIGN_TRAITS) {
        let ty: TokenStream = path.qself.as_ref().map_or_else(
            || quote_spanned!(span=> _),
            |own| {
                let ty: &syn::Type = &own.ty;
                quote!(#ty)
            },
        );
        return quote_spanned!(span=> <#ty>::#twin #generics);
    }
    if path.qself.is_some() || is(&PRIMITIVES) || owner.is_some_and(names::is_capitalised) {
        let mut path: ExprPath = path.clone();
        if let Some(last) = path.path.segments.last_mut() {
            last.ident = twin;
        }
        // With one span for the whole path, rustc sees its two reports of a missing impl as one.
        if let Some(owner) =
            path.path.segments.first_mut().filter(|first| PRIMITIVES.iter().any(|name| first.ident == name))
        {
            owner.ident.set_span(span);
        }
        return quote!(#path);
    }

    // A free function's twin belongs to a type of the same name, which `use` brings along.
    let twin: Ident = names::twin(&Ident::new("call", last.ident.span()));
    let name: &Ident = &last.ident;
    if STANDARD_FUNCTIONS.iter().any(|&(module, function)| is(&[module]) && name == function) {
        let mut path: syn::Path = path.path.clone();
        path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
        return quote_spanned!(span=> ({ #[allow(unused_imports)] use #path as _; __ek::standard::#name::#twin #generics }));
    }
    let mut path: syn::Path = path.path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    // If there is no such type, the glob supplies one: std's function, or one that explains.
    let is_standard: bool = owner.is_none() && (name == "swap" || name == "from_fn");
    let stand_in: Ident =
        if is_standard { format_ident!("{name}") } else { format_ident!("arity{}", arity.min(STAND_IN_ARITY)) };
    // In a kernel the name may be a variable's, which `use` refuses. Hygiene hides that, and the
    // decoy gives `use` something to find. It hides no type.
    let decoy: Option<TokenStream> = (in_kernel && owner.is_none() && !is_standard).then(|| {
        path.segments[0].ident.set_span(span);
        quote_spanned!(span=> #[allow(dead_code, non_snake_case)] fn #path() {})
    });
    quote_spanned! {span=> ({
        #decoy
        #[allow(unused_imports)]
        use {#path as __Callee, __ek::stand_ins::#stand_in::*};
        __Callee::#twin #generics
    })}
}
