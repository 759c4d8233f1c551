//! Exponentials, from `exp(x) = 2^n exp(r)` with `|r| <= ln(2)/2`.

use super::constants::{EXP, EXP_PRECISE, LN_2, LN_2_LOW, LOG2_E};
use super::format::{ROUNDER, SMALL, times_two_to, two_to};
use super::pair::{ordered_sum, plus, product_plus, rounded};
use super::polynomial::horner;
use crate::function;

#[function]
pub(crate) fn exp(x: f64) -> f64 {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2, x));
    exp_assemble(exp_reduced(r), shifted.to_bits() as i32, x)
}

#[function]
pub(crate) fn exp2(x: f64) -> f64 {
    let shifted = x + ROUNDER;
    let fraction = x - (shifted - ROUNDER);
    let r = fraction.mul_add(LN_2, fraction * LN_2_LOW);
    exp_assemble(exp_reduced(r), shifted.to_bits() as i32, x * LN_2)
}

#[function]
pub(crate) fn exp_m1(x: f64) -> f64 {
    let (growth, n) = exp_pair((x, 0.0));
    // The 1 is lost in rounding long before the limit on `n` takes effect.
    let difference = rounded(plus(growth, -two_to(n.min(1000).wrapping_neg())));
    if x.abs() < SMALL {
        (0.5 * x).mul_add(x, x).copysign(x)
    } else if x < -40.0 {
        -1.0
    } else if x > 710.0 {
        f64::INFINITY
    } else {
        times_two_to(difference, n)
    }
}

/// `exp(x) - 1` with no pairs, which is enough for an `f32` result. `x` is from 0 to 36.
#[function]
pub(crate) fn rough_exp_m1(x: f64) -> f64 {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2, x));
    let scale = two_to(shifted.to_bits() as i32);
    (r * r).mul_add(horner(r, EXP), r).mul_add(scale, scale - 1.0)
}

#[function]
fn exp_reduced(r: f64) -> f64 {
    horner(r, EXP).mul_add(r, 1.0).mul_add(r, 1.0)
}

/// `(m, n)` with `exp(x) = m 2^n` and `m` from √½ to √2, good to about 2^-57, for `|x| < 2^20`.
#[function]
pub(super) fn exp_pair(x: (f64, f64)) -> ((f64, f64), i32) {
    let shifted = x.0.mul_add(LOG2_E, ROUNDER);
    let n = shifted - ROUNDER;
    let (r, r_low) = ordered_sum(n.mul_add(-LN_2, x.0), n.mul_add(-LN_2_LOW, x.1));
    let (quadratic, quadratic_low) = product_plus(0.5 * r, r, r);
    let (high, low) = ordered_sum(1.0, quadratic);
    let small_terms = r_low.mul_add(high, low + quadratic_low);
    let rest = (r * r * r).mul_add(horner(r, EXP_PRECISE), small_terms);
    (ordered_sum(high, rest), shifted.to_bits() as i32)
}

/// `m 2^n`, where that is `exp(x)` and `m` is from √½ to √2.
///
/// `x` only tells the cases apart. When it is far out of range, `m` and `n` may be anything.
#[function]
pub(super) fn exp_assemble(m: f64, n: i32, x: f64) -> f64 {
    if x.abs() < 708.0 {
        f64::from_bits(m.to_bits().wrapping_add((n as u64) << 52))
    } else if x.abs() > 750.0 {
        if x > 0.0 { f64::INFINITY } else { 0.0 }
    } else {
        times_two_to(m, n)
    }
}
