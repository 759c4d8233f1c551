//! The cube root and the Euclidean norm.

use super::constants::{CBRT, CBRT_2, CBRT_4};
use super::format::{decompose, two_to};
use super::pair::exact_product;
use super::polynomial::horner;
use crate::function;

#[function]
pub(crate) fn cbrt(x: f64) -> f64 {
    let (m, k): (f64, i32) = decompose(x.abs());
    // The bias makes the division round down.
    let biased: u32 = k.wrapping_add(3 * 400) as u32;
    let (spare, spare_root): (f64, f64) = if biased % 3 == 1 {
        (2.0, CBRT_2)
    } else if biased % 3 == 2 {
        (4.0, CBRT_4)
    } else {
        (1.0, 1.0)
    };
    let target: f64 = m * spare;
    let guess: f64 = horner(m, CBRT) * spare_root;

    // One step of Halley's method triples the number of correct bits.
    let (square, square_low): (f64, f64) = exact_product(guess, guess);
    let residual: f64 = (-square_low).mul_add(guess, (-square).mul_add(guess, target));
    let root: f64 = guess.mul_add(residual / (2.0 * square).mul_add(guess, target), guess);
    if x != 0.0 && x.is_finite() { (root * two_to((biased / 3) as i32 - 400)).copysign(x) } else { x }
}

#[function]
pub(crate) fn hypot(x: f64, y: f64) -> f64 {
    let (large, small): (f64, f64) = if x.abs() < y.abs() { (y.abs(), x.abs()) } else { (x.abs(), y.abs()) };
    let (scale, unscale): (f64, f64) = if large > two_to(500) {
        (two_to(-600), two_to(600))
    } else if large < two_to(-400) {
        (two_to(600), two_to(-600))
    } else {
        (1.0, 1.0)
    };
    let (a, b): (f64, f64) = (large * scale, small * scale);
    if x.is_infinite() || y.is_infinite() { f64::INFINITY } else { a.mul_add(a, b * b).sqrt() * unscale }
}
