//! The gamma function and its logarithm, from Stirling's series in pairs.
//!
//! Γ(x) = Γ(x + n) / (x (x + 1) … (x + n - 1)) brings a small argument up to where the series holds, and
//! Γ(-x) = -π / (x sin(πx) Γ(x)) gives the negative ones.

use super::constants::{
    HALF_PI, HALF_PI_LOW, LN_GAMMA_AT_1, LN_GAMMA_AT_2, SLOPE_AT_1, SLOPE_AT_1_LOW, SLOPE_AT_2, SLOPE_AT_2_LOW,
    STIRLING, STIRLING_OFFSET, STIRLING_OFFSET_LOW,
};
use super::exponential::exp_pair;
use super::format::times_two_to;
use super::logarithm::{ln, ln_pair};
use super::pair::{add, divide, exact_sum, multiply, ordered_sum, plus, product_plus, rounded};
use super::polynomial::horner;
use super::trigonometric::{cosine_parts, sine_tail};
use crate::function;

const PI: (f64, f64) = (2.0 * HALF_PI, 2.0 * HALF_PI_LOW);
/// The series holds from here on.
const STIRLING_START: u32 = 10;
/// Below this, Γ(x) is 1/x.
const TINY: f64 = 1.0 / (1u64 << 60) as f64;
/// Beyond this, Γ(x) overflows and Γ(-x) underflows.
const FAR: f64 = 200.0;
/// Within this of its zeros at 1 and 2, the logarithm has polynomials of its own.
const NEAR_ZERO: f64 = 0.125;

#[function]
pub(crate) fn gamma(x: f64) -> f64 {
    let size = x.abs();
    let (log, divisor) = raised(size.min(FAR));
    let (growth, n) = exp_pair(ordered_sum(log.0, log.1));
    let positive = divide(growth, divisor);
    if size < TINY {
        1.0 / x
    } else if x > 0.0 {
        times_two_to(rounded(positive), n)
    } else if x.trunc() == x || x.is_nan() {
        f64::NAN
    } else {
        times_two_to(rounded(divide(reflection(size), positive)), n.wrapping_neg())
    }
}

/// ln |Γ(x)|, and the sign of Γ(x).
#[function]
pub(crate) fn ln_gamma(x: f64) -> (f64, i32) {
    let size = x.abs();
    let is_pole = x < 0.0 && x.trunc() == x;
    let is_negative = x.is_sign_negative() && !is_pole && (0.5 * size).fract() < 0.5;
    let value = if size < TINY {
        -ln(size)
    } else if (x - 1.0).abs() < NEAR_ZERO {
        near_zero(x - 1.0, (SLOPE_AT_1, SLOPE_AT_1_LOW), horner(x - 1.0, LN_GAMMA_AT_1))
    } else if (x - 2.0).abs() < NEAR_ZERO {
        near_zero(x - 2.0, (SLOPE_AT_2, SLOPE_AT_2_LOW), horner(x - 2.0, LN_GAMMA_AT_2))
    } else {
        let (log, mut divisor) = raised(size);
        if x < 0.0 {
            divisor = multiply(divisor, reflection(size));
        }
        let (high, low) = ln_of_size(divisor);
        let difference = rounded(add(log, (-high, -low)));
        if x.is_nan() {
            x
        } else if is_pole || !difference.is_finite() {
            f64::INFINITY
        } else if x < 0.0 {
            -difference
        } else {
            difference
        }
    };
    (value, if is_negative { -1 } else { 1 })
}

/// `t (slope + t curve)`. Adding 0 makes the zero positive.
#[function]
fn near_zero(t: f64, slope: (f64, f64), curve: f64) -> f64 {
    let (high, low) = product_plus(t, curve, slope.0);
    t.mul_add(high, t * (low + slope.1)) + 0.0
}

/// `(log, divisor)` with `Γ(x) = exp(log) / divisor`, for a positive `x`.
#[function]
fn raised(x: f64) -> ((f64, f64), (f64, f64)) {
    let (mut divisor, mut steps) = ((1.0, 0.0), 0.0);
    for _ in 0..STIRLING_START {
        if x + steps < STIRLING_START as f64 {
            divisor = multiply(divisor, exact_sum(x, steps));
            steps += 1.0;
        }
    }
    let y = exact_sum(x, steps);
    let lead = multiply(plus(y, -0.5), plus(ln_of_size(y), -1.0));
    let inverse = 1.0 / y.0;
    (plus(add(lead, (STIRLING_OFFSET, STIRLING_OFFSET_LOW)), inverse * horner(inverse * inverse, STIRLING)), divisor)
}

/// `ln |x|`.
#[function]
fn ln_of_size(x: (f64, f64)) -> (f64, f64) {
    let (high, low) = ln_pair(x.0.abs());
    exact_sum(high, low + x.1 / x.0)
}

/// `Γ(x) Γ(-x)`, for a positive `x` that is not whole.
#[function]
fn reflection(x: f64) -> (f64, f64) {
    let distance = (x - x.round_ties_even()).abs();
    let angle = multiply(PI, (distance.min(0.5 - distance), 0.0));
    let (head, tail) = if distance <= 0.25 { (angle.0, sine_tail(angle)) } else { cosine_parts(angle) };
    let signed = if (0.5 * x).fract() < 0.5 { -x } else { x };
    divide(PI, multiply(ordered_sum(head, tail), (signed, 0.0)))
}
