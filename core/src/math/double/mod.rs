//! The functions for `f64`.

mod angle;
mod constants;
mod error_function;
mod exponential;
mod format;
mod gamma_function;
mod hyperbolic;
mod inverse_hyperbolic;
mod inverse_trigonometric;
mod logarithm;
mod pair;
pub(super) mod polynomial;
mod power;
mod root;
mod trigonometric;

pub(crate) use error_function::{erf, erfc};
pub(crate) use exponential::{exp, exp_m1, exp2, rough_exp_m1};
pub(super) use format::ROUNDER;
pub(crate) use gamma_function::{gamma, ln_gamma};
pub(crate) use hyperbolic::{cosh, sinh, tanh};
pub(crate) use inverse_hyperbolic::{acosh, asinh, atanh};
pub(crate) use inverse_trigonometric::{acos, asin, atan, atan2};
pub(crate) use logarithm::{ln, ln_1p, log2, log10};
pub(crate) use power::{powf, powi};
pub(crate) use root::{cbrt, hypot};
pub(crate) use trigonometric::{cos, sin, sin_cos, tan};
