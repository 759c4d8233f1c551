//! Sine, cosine and tangent.

use super::angle::reduce_angle;
use super::constants::{COS, SIN};
use super::format::SIGN_MASK;
use super::pair::{divide, ordered_sum, product_plus, rounded};
use super::polynomial::horner;
use crate::{function, on_device};

const SIN_AND_COS: [[f64; 6]; 2] = [SIN, COS];

#[function]
pub(crate) fn sin(x: f64) -> f64 {
    let (r, quadrant) = reduce_angle(x.abs());
    flip_sign(lone_sine(r, quadrant), x.to_bits())
}

#[function]
pub(crate) fn cos(x: f64) -> f64 {
    let (r, quadrant) = reduce_angle(x.abs());
    lone_sine(r, quadrant.wrapping_add(1))
}

#[function]
pub(crate) fn sin_cos(x: f64) -> (f64, f64) {
    let (r, quadrant) = reduce_angle(x.abs());
    (flip_sign(sine_in_quadrant(r, quadrant), x.to_bits()), sine_in_quadrant(r, quadrant.wrapping_add(1)))
}

#[function]
pub(crate) fn tan(x: f64) -> f64 {
    let (r, quadrant) = reduce_angle(x.abs());
    let sine = ordered_sum(r.0, sine_tail(r));
    let (cosine_head, cosine_tail) = cosine_parts(r);
    let cosine = ordered_sum(cosine_head, cosine_tail);
    let (above, below) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, sine) };
    flip_sign(rounded(divide(above, below)), x.to_bits() ^ (quadrant << 63))
}

/// Gives the same bits as `sine_in_quadrant`, but evaluates only the polynomial that the quadrant needs.
///
/// A GPU spends two instructions on each constant and one on a load, so it looks the coefficients up. A lookup would
/// keep a CPU's loop scalar.
#[function]
fn lone_sine(r: (f64, f64), quadrant: u64) -> f64 {
    if !on_device() {
        return sine_in_quadrant(r, quadrant);
    }
    let (square, is_cosine) = (r.0 * r.0, quadrant as u32 & 1);
    let (cosine_head, cosine_low) = cosine_lead(r);
    let (head, factor, low) = if is_cosine == 0 { (r.0, r.0, r.1) } else { (cosine_head, square, cosine_low) };
    let tail = (factor * square).mul_add(horner(square, SIN_AND_COS[is_cosine as usize]), low);
    flip_sign(head + tail, quadrant << 62)
}

/// `sin(r + quadrant π/2)`.
#[function]
fn sine_in_quadrant(r: (f64, f64), quadrant: u64) -> f64 {
    let sine = r.0 + sine_tail(r);
    let cosine = rounded(cosine_parts(r));
    flip_sign(if quadrant & 1 == 0 { sine } else { cosine }, quadrant << 62)
}

/// `sin(r) - r.0`.
#[function]
pub(super) fn sine_tail(r: (f64, f64)) -> f64 {
    let square = r.0 * r.0;
    (r.0 * square).mul_add(horner(square, SIN), r.1)
}

/// Two terms whose sum is `cos(r)`, the larger first.
#[function]
pub(super) fn cosine_parts(r: (f64, f64)) -> (f64, f64) {
    let square = r.0 * r.0;
    let (head, low) = cosine_lead(r);
    (head, (square * square).mul_add(horner(square, COS), low))
}

/// `1 - r²/2`, as a pair.
#[function]
fn cosine_lead(r: (f64, f64)) -> (f64, f64) {
    let (head, error) = product_plus(-0.5 * r.0, r.0, 1.0);
    (head, (-r.0).mul_add(r.1, error))
}

/// `value`, negated if the top bit of `sign` is set.
#[function]
fn flip_sign(value: f64, sign: u64) -> f64 {
    f64::from_bits(value.to_bits() ^ (sign & SIGN_MASK))
}
