//! The functions that are computed in `f64` and rounded.

use crate::function;
use crate::math::double;

macro_rules! widened {
    ($($name:ident)*) => {$(
        #[function]
        pub(crate) fn $name(x: f32) -> f32 {
            double::$name(x as f64) as f32
        }
    )*};
}

widened!(exp_m1 ln_1p cbrt tan asin acos atan sinh cosh asinh acosh atanh erf erfc gamma);

#[function]
pub(crate) fn tanh(x: f32) -> f32 {
    // Every larger argument rounds to 1 as well.
    let magnitude = if x.abs() > 10.0 { 10.0 } else { x.abs() };
    let growth = double::rough_exp_m1(2.0 * magnitude as f64);
    ((growth / (growth + 2.0)) as f32).copysign(x)
}

#[function]
pub(crate) fn ln_gamma(x: f32) -> (f32, i32) {
    let (value, sign) = double::ln_gamma(x as f64);
    (value as f32, sign)
}

#[function]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    double::atan2(y as f64, x as f64) as f32
}

#[function]
pub(crate) fn hypot(x: f32, y: f32) -> f32 {
    // The squares fit in an `f64`, so nothing needs scaling.
    let (a, b) = (x as f64, y as f64);
    if x.is_infinite() || y.is_infinite() { f32::INFINITY } else { a.mul_add(a, b * b).sqrt() as f32 }
}
