//! The transcendental methods of floats, from einkorn's own math library.

use crate::function;
use crate::math::{double, single};

/// Each method comes with its name in C, which a space with fast math calls instead.
macro_rules! transcendental {
    ($($name:ident($($argument:ident)?) $vendor:literal;)*) => {
        #[function(builtin)]
        pub trait Transcendental: Sized {
            $(fn $name(self $(, $argument: Self)?) -> Self;)*

            fn powi(self, exponent: i32) -> Self;

            fn sin_cos(self) -> (Self, Self);

            fn log(self, base: Self) -> Self;

            fn gamma(self) -> Self;

            fn ln_gamma(self) -> (Self, i32);
        }

        /// Each function gives back `ours`, marked so that fast math can replace it by the vendor's function of that
        /// name.
        #[allow(unused_variables)]
        mod marked {$(
            #[crate::function(builtin)]
            #[intrinsic(einkorn_frontend::Intrinsic::Vendor($vendor))]
            pub(super) fn $name<T: Copy>(ours: T, x: T $(, $argument: T)?) -> T {
                ours
            }
        )*}

        transcendental!(@for f32 single $($name($($argument)?))*);
        transcendental!(@for f64 double $($name($($argument)?))*);
    };
    (@for $float:ident $module:ident $($name:ident($($argument:ident)?))*) => {
        #[function(builtin)]
        impl Transcendental for $float {
            $(
                fn $name(self $(, $argument: Self)?) -> Self {
                    marked::$name($module::$name(self $(, $argument)?), self $(, $argument)?)
                }
            )*

            fn powi(self, exponent: i32) -> Self {
                $module::powi(self, exponent)
            }

            fn sin_cos(self) -> (Self, Self) {
                let (sine, cosine) = $module::sin_cos(self);
                (marked::sin(sine, self), marked::cos(cosine, self))
            }

            fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }

            fn gamma(self) -> Self {
                $module::gamma(self)
            }

            fn ln_gamma(self) -> (Self, i32) {
                $module::ln_gamma(self)
            }
        }
    };
}

transcendental! {
    exp() "exp";
    exp2() "exp2";
    exp_m1() "expm1";
    ln() "log";
    log2() "log2";
    log10() "log10";
    ln_1p() "log1p";
    cbrt() "cbrt";
    sin() "sin";
    cos() "cos";
    tan() "tan";
    asin() "asin";
    acos() "acos";
    atan() "atan";
    sinh() "sinh";
    cosh() "cosh";
    tanh() "tanh";
    asinh() "asinh";
    acosh() "acosh";
    atanh() "atanh";
    erf() "erf";
    erfc() "erfc";
    powf(exponent) "pow";
    hypot(other) "hypot";
    atan2(other) "atan2";
}
