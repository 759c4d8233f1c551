//! The functions for `f32`.

mod angle;
mod constants;
mod exponential;
mod format;
mod logarithm;
mod polynomial;
mod power;
mod trigonometric;
mod widened;

pub(crate) use exponential::{exp, exp2};
pub(crate) use logarithm::{ln, log2, log10};
pub(crate) use power::{powf, powi};
pub(crate) use trigonometric::{cos, sin, sin_cos};
pub(crate) use widened::{
    acos, acosh, asin, asinh, atan, atan2, atanh, cbrt, cosh, erf, erfc, exp_m1, gamma, hypot, ln_1p, ln_gamma, sinh,
    tan, tanh,
};
