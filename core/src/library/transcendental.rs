//! The transcendental methods of floats, from einkorn's own math library.

use crate::function;
use crate::math::{double, single};

macro_rules! transcendental {
    ($($name:ident($($argument:ident: $ty:ty)?) -> $result:ty;)*) => {
        #[function(builtin)]
        pub trait Transcendental: Sized {
            $(fn $name(self $(, $argument: $ty)?) -> $result;)*

            fn log(self, base: Self) -> Self;
        }

        transcendental!(@for f32 single $($name($($argument: $ty)?) -> $result;)*);
        transcendental!(@for f64 double $($name($($argument: $ty)?) -> $result;)*);
    };
    (@for $float:ident $module:ident $($name:ident($($argument:ident: $ty:ty)?) -> $result:ty;)*) => {
        #[function(builtin)]
        impl Transcendental for $float {
            $(
                fn $name(self $(, $argument: $ty)?) -> $result {
                    $module::$name(self $(, $argument)?)
                }
            )*

            fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }
        }
    };
}

transcendental! {
    exp() -> Self;
    exp2() -> Self;
    exp_m1() -> Self;
    ln() -> Self;
    log2() -> Self;
    log10() -> Self;
    ln_1p() -> Self;
    powf(exponent: Self) -> Self;
    powi(exponent: i32) -> Self;
    cbrt() -> Self;
    hypot(other: Self) -> Self;
    sin() -> Self;
    cos() -> Self;
    sin_cos() -> (Self, Self);
    tan() -> Self;
    asin() -> Self;
    acos() -> Self;
    atan() -> Self;
    atan2(other: Self) -> Self;
    sinh() -> Self;
    cosh() -> Self;
    tanh() -> Self;
    asinh() -> Self;
    acosh() -> Self;
    atanh() -> Self;
    erf() -> Self;
    erfc() -> Self;
}
