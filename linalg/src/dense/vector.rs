//! Operations on vectors.

use einkorn_core::{Result, Sum, ViewRef};
use einkorn_macros::{function, kernel};

use crate::error::require_shape;
use crate::scalar::{Scalar, combine, magnitude, narrow, real_product};

/// `x = alpha x`. [`axpy`] has an example.
///
/// # Errors
///
/// If `x` is poisoned.
pub fn scale<T: Scalar>(alpha: T, x: &mut ViewRef<T, 1>) -> Result<()> {
    x.space().clone().parallel_for("scale", 0..x.len(), kernel!(|i| x[i] = alpha * x[i]))
}

/// `y = alpha x + y`.
///
/// ```
/// use einkorn::linalg::{axpby, axpy, dot, norm, scale};
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let x = View::from_slice(&space, "x", [2], &[1.0, 2.0])?;
/// let mut y = View::from_slice(&space, "y", [2], &[1.0, 0.0])?;
/// axpy(2.0, &x, &mut y)?;
/// assert_eq!((dot(&x, &y)?, norm(&y)?), (11.0, 5.0));
/// axpby(1.0, &x, -1.0, &mut y)?;
/// scale(0.5, &mut y)?;
/// assert_eq!(y.to_vec()?, [-1.0, -1.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If the views differ in length or memory, or one is poisoned.
pub fn axpy<T: Scalar>(alpha: T, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
    require_shape("add two vectors", y, x.shape())?;
    y.space().clone().parallel_for("axpy", 0..x.len(), kernel!(|i| y[i] += alpha * x[i]))
}

/// `y = alpha x + beta y`. If `beta` is zero, `y` is not read. [`axpy`] has an example.
///
/// # Errors
///
/// As for [`axpy`].
pub fn axpby<T: Scalar>(alpha: T, x: &ViewRef<T, 1>, beta: T, y: &mut ViewRef<T, 1>) -> Result<()> {
    require_shape("add two vectors", y, x.shape())?;
    y.space().clone().parallel_for("axpby", 0..x.len(), kernel!(|i| y[i] = combine(alpha, x[i], beta, || y[i])))
}

/// The sum of `conj(x[i]) y[i]`. It waits for the result. [`axpy`] has an example.
///
/// # Errors
///
/// As for [`axpy`].
pub fn dot<T: Scalar>(x: &ViewRef<T, 1>, y: &ViewRef<T, 1>) -> Result<T> {
    require_shape("take a dot product", y, x.shape())?;
    x.space().parallel_reduce("dot", 0..x.len(), Sum, kernel!(|i| x[i].conjugate() * y[i]))
}

/// The Euclidean norm, with no overflow or underflow on the way. It waits for the result. [`axpy`] has an example.
///
/// # Errors
///
/// If `x` is poisoned.
pub fn norm<T: Scalar>(x: &ViewRef<T, 1>) -> Result<T::Real> {
    Ok(narrow(root_of_squares(x.space().parallel_reduce("norm", 0..x.len(), Sum, kernel!(|i| squares(x[i])))?)))
}

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The squares of numbers between these two can be summed as they are.
const TINY: f64 = power_of_two(-480);
const HUGE: f64 = power_of_two(480);
/// These bring the others into that range.
const RAISE: f64 = power_of_two(600);
const LOWER: f64 = power_of_two(-600);

/// The square of `x`, as a term of one of three sums: of tiny numbers raised, of ordinary ones, and of huge ones lowered.
#[function]
pub(crate) fn squares<T: Scalar>(x: T) -> [f64; 3] {
    if size_of::<T::Real>() < size_of::<f64>() {
        return [0.0, real_product(x, x), 0.0];
    }
    let (is_tiny, is_huge) = (magnitude(x) < TINY, magnitude(x) > HUGE);
    let raised = if is_tiny { RAISE } else { 1.0 };
    let scaled = x.scaled(narrow(if is_huge { LOWER } else { raised }));
    let square = real_product(scaled, scaled);
    [
        if is_tiny { square } else { 0.0 },
        if is_tiny | is_huge { 0.0 } else { square },
        if is_huge { square } else { 0.0 },
    ]
}

/// The norm, from the sums of [`squares`].
#[function]
pub(crate) fn root_of_squares(sums: [f64; 3]) -> f64 {
    let [tiny, ordinary, huge] = sums;
    if huge > 0.0 {
        (huge + ordinary * LOWER * LOWER).sqrt() * RAISE
    } else if ordinary == 0.0 {
        tiny.sqrt() * LOWER
    } else {
        (ordinary + tiny * LOWER * LOWER).sqrt()
    }
}
