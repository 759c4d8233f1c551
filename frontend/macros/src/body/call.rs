//! Calls of functions and closures. A function's call goes to its shim, so an unmarked callee is an error.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprPath, Member, PathSegment, Token};

use super::{Fact, Pair, Translator, Witness, foreign, link, unwrapped};
use crate::{hygiene, names};

/// Capitalised names that are functions, not constructors.
const NESTED_POLICIES: [&str; 3] = ["TeamThreadRange", "ThreadVectorRange", "TeamVectorRange"];
const NESTED_PATTERNS: [&str; 3] = ["parallel_for", "parallel_reduce", "parallel_scan"];
/// The types whose names are not capitalised.
const PRIMITIVES: [&str; 15] =
    ["bf16", "bool", "f16", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];
/// The functions of std that kernels have, and whether they can be written without their module.
const STANDARD_FUNCTIONS: [(&str, &str, bool); 5] = [
    ("mem", "swap", true),
    ("mem", "replace", false),
    ("array", "from_fn", true),
    ("cmp", "min", false),
    ("cmp", "max", false),
];
/// What takes a function as its last argument, by the number of arguments that it gives that.
const TAKE_FUNCTIONS: [&str; 3] = [
    "ok_or_else or_else then unwrap_or_else",
    "all and_then any filter filter_map find find_map flat_map for_each from_fn is_err_and is_none_or is_ok_and \
     is_some_and map map_err map_or map_while max_by_key min_by_key position skip_while take_while",
    "fold max_by min_by reduce",
];
/// The support module has a stand-in for unmarked functions of up to this many arguments.
const STAND_IN_ARITY: usize = 8;

impl Translator {
    /// Wraps the call of a shim, which `call` makes from the site. `probes` are given the callee's witness.
    /// The tree is that witness and the site.
    pub(super) fn through_shim(
        &mut self,
        at: Span,
        call: impl FnOnce(&TokenStream) -> TokenStream,
        probes: impl FnOnce(&Ident) -> TokenStream,
    ) -> Pair {
        let (Witness { name, number }, site) = (self.witness(Fact::Callee, at), self.site(at));
        // The library's own names need no checking, and many have no original.
        let probes = if names::inside_core() { TokenStream::new() } else { probes(&name) };
        let (call, link, location) = (call(&site.native), link(&name, &probes), site.tree);
        Pair::new(quote_spanned!(names::generated(at)=> __ek::called(#call, #link)), quote!(#number, #location))
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Pair {
        let Expr::Path(path) = unwrapped(&call.func) else {
            return self.invoke(call);
        };
        let Some(last) = path.path.segments.last().filter(|_| self.local(path).is_none()) else {
            return self.invoke(call);
        };
        let name = hygiene::spelling(&last.ident);
        // num-traits has functions such as `T::PI()`.
        let is_constant = call.args.is_empty() && foreign::is_float_constant(&name);
        if names::is_capitalised(&last.ident) && !is_constant && !NESTED_POLICIES.contains(&name.as_str()) {
            let fields: Vec<(Member, &Expr)> =
                call.args.iter().enumerate().map(|(index, argument)| (Member::from(index), argument)).collect();
            return self.tuple_record(path, &fields);
        }
        if name == "size_of" && call.args.is_empty() {
            return self.constant(&quote_spanned!(names::generated(call.span())=> const { #call }));
        }
        if let Some(translated) = self.foreign_call(call, path) {
            return translated;
        }
        let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let is_type = |owner: &Ident| PRIMITIVES.iter().any(|name| owner == name) || names::is_capitalised(owner);
        if path.qself.is_some() || owner.is_some_and(is_type) {
            self.associated_call(call, path, owner)
        } else {
            self.free_call(call, path, last, owner)
        }
    }

    /// The call of `shim`. Its site comes second, where a method has it.
    pub(super) fn shim_call(
        &mut self,
        shim: &TokenStream,
        (natives, trees): (Vec<TokenStream>, Vec<TokenStream>),
        at: Span,
        caller: impl FnOnce(&TokenStream) -> TokenStream,
        probes: impl FnOnce(&Ident) -> TokenStream,
    ) -> Pair {
        let (first, rest) = natives.split_at(natives.len().min(1));
        let call = |site: &TokenStream| {
            let caller = caller(site);
            quote_spanned!(names::generated(at)=> #shim(#(#first,)* #caller, #(#rest),*))
        };
        let Pair { native, tree } = self.through_shim(at, call, probes);
        Pair::new(native, quote!(E::Call(#tree, &[#(#trees),*])))
    }

    /// `Type::function(..)`, `Trait::function(..)` or `<Type as Trait>::function(..)`.
    fn associated_call(&mut self, call: &ExprCall, path: &ExprPath, owner: Option<&Ident>) -> Pair {
        let mut shim = path.clone();
        let Some(last) = shim.path.segments.last_mut() else { return Pair::default() };
        let (function, at) = (last.ident.clone(), last.ident.span());
        let span = names::generated(at);
        last.ident = names::shim(&function);
        // With one span for the whole path, rustc sees its two reports of a missing impl as one.
        let has_blanket_shim = |first: &Ident| function == "default" && path.qself.is_none() && first != "$crate";
        if let Some(first) = (shim.path.segments.first_mut())
            .filter(|first| PRIMITIVES.iter().any(|name| first.ident == name) || has_blanket_shim(&first.ident))
        {
            first.ident.set_span(span);
        }
        let (mut natives, trees) = self.arguments(&call.args, &function.to_string());
        let rival = self.rival_call(&function, &quote!(#path), &mut natives);
        // A path that starts with the shim's own trait cannot mean an inherent function.
        let owner = owner.map_or(0, |owner| names::digest(hygiene::spelling(owner)));
        let is_qualified = path.qself.as_ref().is_some_and(|qself| qself.position > 0);
        let probes = |witness: &Ident| match is_qualified {
            true => TokenStream::new(),
            false => {
                let (rival, import) = (rival.iter(), foreign::import_probe(&function));
                quote_spanned!(span=> #import #witness.owned_by::<#owner>().assert_unhidden(); #(#witness.returned(#rival);)*)
            }
        };
        self.shim_call(&quote!(#shim), (natives, trees), at, TokenStream::clone, probes)
    }

    /// A free function's shim belongs to a type of the same name, which `use` brings along. Something else may hide
    /// the function and not the type, so the shim is given what the name means, and a probe compares the two.
    fn free_call(&mut self, call: &ExprCall, path: &ExprPath, last: &PathSegment, module: Option<&Ident>) -> Pair {
        let (name, at, generics) = (hygiene::spelling(&last.ident), last.ident.span(), &last.arguments);
        let (span, shim) = (names::generated(at), names::shim(&Ident::new("call", at)));
        let is_standard = STANDARD_FUNCTIONS.iter().any(|&(standard_module, function, can_be_bare)| {
            name == function && module.map_or(can_be_bare, |module| module == standard_module)
        });
        // If there is no such type, the glob supplies one: std's function, or one that explains.
        let stand_in = if is_standard {
            format_ident!("{name}")
        } else {
            format_ident!("arity{}", call.args.len().min(STAND_IN_ARITY))
        };
        let mut import = names::without_arguments(&path.path);
        // The name may be a variable's, which `use` refuses. Hygiene hides that, and the
        // decoy gives `use` something to find. It hides no type.
        let may_be_variable = self.captures.is_some() || self.scope.names().contains(&name);
        let decoy = (may_be_variable && module.is_none()).then(|| {
            import.segments[0].ident.set_span(span);
            quote_spanned!(span=> #[allow(dead_code, non_snake_case)] fn #import() {})
        });
        let shim = quote_spanned! {span=> ({
            #decoy
            #[allow(unused_imports)]
            use {#import as __Callee, __ek::stand_ins::#stand_in::*};
            __Callee::#shim #generics
        })};
        let meant = if names::inside_core() {
            quote_spanned!(span=> __ek::Witness::<()>::NEW)
        } else {
            quote_spanned!(span=> __ek::like_type(&#path))
        };
        let arguments = self.arguments(&call.args, &name);
        let caller = |site: &TokenStream| quote_spanned!(span=> (#site, #meant));
        self.shim_call(&shim, arguments, at, caller, |witness| quote_spanned!(span=> #witness.assert_named();))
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

    pub(super) fn arguments(
        &mut self,
        arguments: &Punctuated<Expr, Token![,]>,
        callee: &str,
    ) -> (Vec<TokenStream>, Vec<TokenStream>) {
        Pair::unzip(arguments.iter().map(|argument| {
            let wrapped = function_as_closure(argument, callee);
            let Expr::Closure(closure) = wrapped.as_ref().unwrap_or(unwrapped(argument)) else {
                return self.argument(argument);
            };
            let outer = self.scope.shared_below;
            if NESTED_PATTERNS.contains(&callee) {
                self.scope.shared_below = self.scope.count();
            }
            let translated = self.closure(closure);
            self.scope.shared_below = outer;
            translated
        }))
    }

    /// A closure, for where an attribute may stand.
    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Pair {
        if let Some(keyword) = closure.asyncness {
            return self.refuse(keyword, "a closure in a kernel cannot be `async`");
        }
        let (depth, outer, mark) = (self.scope.depth(), self.scope.moved_below, self.witnesses.mark());
        if closure.capture.is_some() {
            self.scope.moved_below = self.scope.count();
        }
        let mut opening = TokenStream::new();
        let (parameters, trees) = Pair::unzip(closure.inputs.iter().map(|input| {
            let bound = self.parameter(input);
            opening.extend(bound.probes);
            Pair::new(bound.native, bound.tree)
        }));
        let Pair { native, tree } = self.returning(&closure.body);
        self.scope.leave(depth);
        self.scope.moved_below = outer;
        if closure.capture.is_none() {
            self.witnesses.lend(mark);
        }
        let (by_move, output) = (&closure.capture, &closure.output);
        Pair::new(
            quote_spanned! {names::generated(closure.or1_token.span)=>
                #[inline] #by_move |#(#parameters),*| #output { #opening #native }
            },
            quote!(E::Closure(&[#(#trees),*], &#tree)),
        )
    }
}

/// A method has no shim as a value, so `fold(0.0, f64::max)` is read as `fold(0.0, |a, b| f64::max(a, b))`.
/// A name without `::` may be a variable, and is left to `argument`.
fn function_as_closure(argument: &Expr, callee: &str) -> Option<Expr> {
    let Expr::Path(path) = unwrapped(argument) else { return None };
    let name = &path.path.segments.last()?.ident;
    let is_variant = ["Some", "Ok", "Err"].contains(&hygiene::spelling(name).as_str());
    if !is_variant && (names::is_capitalised(name) || (path.qself.is_none() && path.path.segments.len() == 1)) {
        return None;
    }
    let arity = TAKE_FUNCTIONS.iter().position(|known| known.split(' ').any(|known| known == callee))?;
    let parameters: Vec<Ident> = (0..arity).map(|number| names::hidden("parameter", number)).collect();
    syn::parse2(quote_spanned!(names::generated(name.span())=> |#(#parameters),*| #path(#(#parameters),*))).ok()
}
