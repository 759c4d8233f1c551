//! Calls that name a trait of std or num-traits, or a method of one. Those traits have no shims, so the library
//! has the same methods under traits of its own, and probes make sure that the user meant no other.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprCall, ExprPath, PathArguments, PathSegment, parse_quote_spanned};

use super::{Pair, Translator, method};
use crate::{hygiene, names};

const FLOAT_CONSTANTS: &str = "E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 \
                               FRAC_PI_6 FRAC_PI_8 LN_10 LN_2 LOG10_E LOG2_E PI SQRT_2 TAU";

/// The traits outside the prelude whose methods kernels have without an import.
const OPTIONAL_TRAITS: [(&str, &str); 17] = [
    ("Add", "add"),
    ("Sub", "sub"),
    ("Mul", "mul"),
    ("Div", "div"),
    ("Rem", "rem"),
    ("Neg", "neg"),
    ("Not", "not"),
    ("AddAssign", "add_assign"),
    ("SubAssign", "sub_assign"),
    ("MulAssign", "mul_assign"),
    ("DivAssign", "div_assign"),
    ("Zero", "zero is_zero"),
    ("One", "one"),
    ("Float", "nan infinity neg_infinity neg_zero epsilon min_value max_value min_positive_value"),
    ("FloatConst", FLOAT_CONSTANTS),
    ("ToPrimitive", "to_f32 to_f64 to_i32 to_i64 to_isize to_u32 to_u64 to_usize"),
    ("SpecialFunctions", "erf erfc gamma ln_gamma"),
];

/// A probe that counts as a use of the import which plain Rust needs for `method`. The function stands in if there is none.
pub(super) fn import_probe(method: &Ident) -> Option<TokenStream> {
    let name = optional_trait(method).filter(|name| name != "SpecialFunctions")?;
    Some(quote_spanned! {name.span()=> {
        #[allow(dead_code, non_snake_case)]
        fn #name() {}
        #[allow(unused_imports)]
        use #name as _;
    }})
}

pub(super) fn is_float_constant(name: &str) -> bool {
    FLOAT_CONSTANTS.split(' ').any(|constant| constant == name)
}

/// The methods that floats have for themselves, and that num-traits' `Float` lacks. On a `T: Real`, Rust would call a
/// user's method of such a name, so a probe looks for one.
const INHERENT_ONLY: &str = "div_euclid midpoint next_down next_up rem_euclid round_ties_even to_bits total_cmp";
/// The other functions of floats, which `Float::name` may mean.
const OTHER_FLOAT_METHODS: &str = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp classify copysign cos cosh default \
                             exp exp2 exp_m1 floor fract from from_bits hypot is_finite is_infinite is_nan is_normal \
                             is_sign_negative is_sign_positive is_subnormal ln ln_1p log log10 log2 max min mul_add powf \
                             powi recip round signum sin sin_cos sinh sqrt tan tanh to_degrees to_radians trunc";

fn lists(names: &str, name: &Ident) -> bool {
    names.split(' ').any(|listed| name == listed)
}

fn optional_trait(method: &Ident) -> Option<Ident> {
    OPTIONAL_TRAITS.iter().find(|(_, methods)| lists(methods, method)).map(|(name, _)| format_ident!("{name}"))
}

fn is_operator(name: &Ident) -> bool {
    lists("Add Sub Mul Div Rem Neg Not AddAssign SubAssign MulAssign DivAssign", name)
}

fn is_of_floats(method: &Ident) -> bool {
    lists(OTHER_FLOAT_METHODS, method) || lists(INHERENT_ONLY, method) || optional_trait(method).is_some()
}

/// For the call of a method that the library may have given a number: a probe that fails if the user has given it one too.
pub(super) fn rival_probe(method: &Ident, witness: &Ident) -> Option<TokenStream> {
    let span = names::generated(method.span());
    if lists(INHERENT_ONLY, method) {
        return Some(method::unclaimed(method, &quote_spanned!(span=> #witness.rival().if_generic)));
    }
    let (name, operator) = (optional_trait(method)?, quote_spanned!(span=> .of_operator()));
    let (adjustment, calls) = match name.to_string().as_str() {
        "SpecialFunctions" => return Some(method::unclaimed(method, &quote_spanned!(span=> #witness.rival().if_real))),
        "One" | "Float" | "FloatConst" => return None,
        "Zero" if method == "zero" => return None,
        "Zero" | "ToPrimitive" => (None, quote_spanned!(span=> (*__number).#method();)),
        "Neg" | "Not" => (Some(operator), quote_spanned!(span=> (*__number).#method(); (&*__number).#method();)),
        _ => (Some(operator), quote_spanned!(span=> (*__number).#method(*__number); (&*__number).#method(*__number);)),
    };
    Some(quote_spanned! {span=> {
        #[allow(unused_imports)]
        use __ek::foreign::#name as _;
        let __number = #witness.rival() #adjustment.number(__ek::NotANumber);
        #[allow(unused_must_use)]
        { #calls }
    }})
}

impl Translator {
    /// For a path to a method of one of `OPTIONAL_TRAITS`, the user's own call, with that trait imported. If the user meant
    /// another trait's method, this is ambiguous.
    pub(super) fn rival_call(
        &mut self,
        method: &Ident,
        callee: &TokenStream,
        arguments: &mut [TokenStream],
    ) -> Option<TokenStream> {
        let (name, mut echoes) = (optional_trait(method).filter(|_| !names::inside_core())?, Vec::new());
        for argument in arguments {
            let mut echo = Some(TokenStream::new());
            *argument = self.echoed(std::mem::take(argument), method.span(), &mut echo);
            echoes.push(echo);
        }
        Some(quote_spanned! {names::generated(method.span())=> {
            #[allow(unused_imports)]
            use __ek::foreign::#name as _;
            #[allow(unstable_name_collisions, deprecated)]
            let __returned = #callee(#(#echoes),*);
            __returned
        }})
    }

    /// `Trait::method(..)` or `<Type as Trait>::method(..)`, if the trait has the name of a foreign one.
    pub(super) fn foreign_call(&mut self, call: &ExprCall, path: &ExprPath) -> Option<Pair> {
        let mut segments: Vec<&PathSegment> = path.path.segments.iter().collect();
        let (method, owner) = (segments.pop()?, *segments.last()?);
        let (at, root) = (method.ident.span(), &path.path.leading_colon);
        let (span, shim, generics, arguments) =
            (names::generated(at), names::shim(&method.ident), &method.arguments, &owner.arguments);
        let ty = path.qself.as_ref().map_or_else(|| parse_quote_spanned!(span=> _), |own| (*own.ty).clone());
        let ours = match (hygiene::spelling(&owner.ident).as_str(), method.ident.to_string().as_str()) {
            ("Default" | "From" | "PartialEq" | "PartialOrd", _) => {
                let name = Ident::new(&hygiene::spelling(&owner.ident), span);
                let inferred = (name != "Default" && matches!(arguments, PathArguments::None) && path.qself.is_none())
                    .then(|| quote_spanned!(span=> <_>));
                quote_spanned!(span=> <#ty as __ek::mirrors::#name #arguments #inferred>)
            }
            (operator, called)
                if optional_trait(&method.ident).is_some_and(|name| is_operator(&name) && name == operator) =>
            {
                let name = Ident::new(operator, span);
                let inferred =
                    (arguments.is_none() && !matches!(called, "neg" | "not")).then(|| quote_spanned!(span=> <_>));
                quote_spanned!(span=> <#ty as __ek::mirrors::#name #arguments #inferred>)
            }
            ("Ord", "cmp") => quote_spanned!(span=> <#ty as __ek::library::IntegerMethods>),
            ("Ord", _) => quote_spanned!(span=> <#ty as __ek::library::NumberMethods>),
            ("Zero" | "One", _) => quote_spanned!(span=> <#ty as __ek::library::Identities>),
            ("Clone", _) => quote_spanned!(span=> <#ty as __ek::library::CloneMethod>),
            ("Into", _) if arguments.is_none() => quote_spanned!(span=> <#ty as __ek::library::IntoMethod<_>>),
            ("Into", _) => quote_spanned!(span=> <#ty as __ek::library::IntoMethod #arguments>),
            ("Float", _) if !is_of_floats(&method.ident) => return None,
            ("Float", _) if path.qself.is_some() => quote_spanned!(span=> <<#ty as __ek::Floating>::Itself>),
            ("Float", _) => return Some(self.float_call(call, method, &quote!(#root #(#segments)::*))),
            _ => return None,
        };
        let probes = |_: &Ident| names::foreign_probe(&syn::parse_quote!(#root #(#segments)::*));
        let arguments = self.arguments(&call.args, "");
        Some(self.shim_call(&quote_spanned!(span=> #ours::#shim #generics), arguments, at, TokenStream::clone, probes))
    }

    /// `Float` may be the trait of num-traits, or an alias of `f32` or `f64`. Only those have `integer_decode`.
    /// Several of the library's traits have the methods of floats, so `Float::abs(x)` is read as `x.abs()`.
    fn float_call(&mut self, call: &ExprCall, method: &PathSegment, owner: &TokenStream) -> Pair {
        let (at, generics) = (method.ident.span(), &method.arguments);
        let span = names::generated(at);
        let probe = |float: &TokenStream| {
            quote_spanned! {span=> {
                #[allow(unused_imports)]
                use __ek::foreign::Float as _;
                #owner::integer_decode(#float);
            }}
        };
        let mut arguments = call.args.iter();
        if let Some(receiver) = arguments.next().filter(|_| !method.ident.to_string().starts_with("from")) {
            let Expr::MethodCall(call) = parse_quote_spanned!(span=> (#receiver).#method(#(#arguments),*)) else {
                unreachable!("it is written as a method call")
            };
            return self.probed_method_call(&call, &|echo| probe(&quote_spanned!(span=> #echo.__float())));
        }
        let (shim, arguments) = (names::shim(&method.ident), self.arguments(&call.args, ""));
        let probes = |witness: &Ident| probe(&quote_spanned!(span=> #witness.result()));
        // Other crates' types have a `from_bits` too.
        let ours = (method.ident == "from_bits").then(|| quote_spanned!(span=> as __ek::library::FloatMethods));
        self.shim_call(&quote_spanned!(span=> <_ #ours>::#shim #generics), arguments, at, TokenStream::clone, probes)
    }
}
