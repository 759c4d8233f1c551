//! Arithmetic on pairs `(high, low)`, which stand for the unrounded sum of their parts.
//!
//! `low` is within a few last places of `high` unless a function says otherwise.

use crate::function;

/// `a + b` exactly.
#[function]
pub(super) fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// `a + b` exactly, if `a` is a multiple of the last place of `b`, as it is when `|a| >= |b|`.
#[function]
pub(super) fn ordered_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    (sum, (a - sum) + b)
}

/// `a b` exactly, unless the low part underflows.
#[function]
pub(super) fn exact_product(a: f64, b: f64) -> (f64, f64) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// `a b + c`, if `|a b|` is at most half of `|c|`.
#[function]
pub(super) fn product_plus(a: f64, b: f64, c: f64) -> (f64, f64) {
    let sum = a.mul_add(b, c);
    (sum, a.mul_add(b, c - sum))
}

/// `a + b`. After cancellation the low part may be as large as the high one.
#[function]
pub(super) fn plus(a: (f64, f64), b: f64) -> (f64, f64) {
    let (high, low) = exact_sum(a.0, b);
    (high, low + a.1)
}

/// As [`plus`], for two pairs.
#[function]
pub(super) fn add(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    let (high, low) = plus(a, b.0);
    (high, low + b.1)
}

#[function]
pub(super) fn multiply(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    let (high, low) = exact_product(a.0, b.0);
    (high, a.0.mul_add(b.1, a.1.mul_add(b.0, low)))
}

#[function]
pub(super) fn divide(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    let inverse = 1.0 / b.0;
    let high = a.0 * inverse;
    let remainder = (-high).mul_add(b.1, (-high).mul_add(b.0, a.0) + a.1);
    (high, remainder * inverse)
}

/// The square root of a positive `a`.
#[function]
pub(super) fn square_root(a: (f64, f64)) -> (f64, f64) {
    let high = a.0.sqrt();
    (high, ((-high).mul_add(high, a.0) + a.1) / (high + high))
}

#[function]
pub(super) fn rounded(a: (f64, f64)) -> f64 {
    a.0 + a.1
}
