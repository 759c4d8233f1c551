//! An estimate of the spectral radius of `D⁻¹ A`, where `D` is the diagonal of a Hermitian `A`.

use einkorn_core::{Result, View, ViewRef};
use einkorn_macros::{function, kernel};

use crate::error::numerical;
use crate::operator::Operator;
use crate::scalar::{Scalar, narrow, real_product};
use crate::sums::Sums;

const LANCZOS_STEPS: usize = 10;
const POWER_STEPS: usize = 200;

/// An element of the vector that the estimate starts from, between -1 and 1.
#[function]
pub(crate) fn noise<T: Scalar>(index: usize) -> T {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40;
    T::from_parts((bits as f64 + 0.5) / 8_388_608.0 - 1.0, 0.0)
}

/// A few steps of Lanczos's method on `|D|^-½ A |D|^-½`, from `start`. The result is at most the true radius, and in
/// practice within a few percent of it.
pub(super) fn spectral_radius<T: Scalar>(
    doing: &str,
    sums: &impl Sums,
    a: &mut dyn Operator<T>,
    inverse_diagonal: &ViewRef<T, 1>,
    start: View<T, 1>,
) -> Result<f64> {
    let (space, len) = (sums.space(), start.len());
    let roots = space.parallel_map("roots", 0..len, kernel!(|i| inverse_diagonal[i].modulus().sqrt()))?;
    let vector = |label| View::<T, 1>::zeros(space, label, [len]);
    let (mut next, mut v, mut previous, mut scaled) = (start, vector("v")?, vector("previous")?, vector("scaled")?);
    let (mut beta, mut rows) = (sums.norm(&next)?, Vec::new());
    while rows.len() < LANCZOS_STEPS && beta > T::PRECISION.sqrt() {
        std::mem::swap(&mut v, &mut previous);
        let inverse: T::Real = narrow(1.0 / beta);
        let normalise = kernel!(|i: usize| {
            let unit = next[i].scaled(inverse);
            (v[i], scaled[i]) = (unit, unit.scaled(roots[i]));
        });
        space.parallel_for("lanczos normalise", 0..len, normalise)?;
        a.apply(&scaled, &mut next)?;
        let alpha = sums.sum("lanczos alpha", len, kernel!(|i| real_product(scaled[i], next[i])))?;
        let along: [T::Real; 2] = [narrow(alpha), narrow(beta)];
        let subtract = kernel!(
            |i: usize| next[i] = next[i].scaled(roots[i]) - v[i].scaled(along[0]) - previous[i].scaled(along[1])
        );
        space.parallel_for("lanczos subtract", 0..len, subtract)?;
        rows.push((alpha.abs(), beta));
        beta = sums.norm(&next)?;
    }
    if !beta.is_finite() {
        return Err(numerical(doing, "the matrix holds a NaN or an infinity"));
    }
    // The eigenvalues of `D⁻¹ A` have a mean of 1.
    Ok(largest_eigenvalue(&rows).max(1.0))
}

/// The power method on a symmetric tridiagonal matrix with no negative element. A row is its element on the diagonal,
/// and the one before that.
fn largest_eigenvalue(rows: &[(f64, f64)]) -> f64 {
    let (mut v, mut norm) = (vec![1.0; rows.len()], 1.0);
    for _ in 0..if rows.is_empty() { 0 } else { POWER_STEPS } {
        let element = |i: usize| {
            let before = if i > 0 { rows[i].1 * v[i - 1] } else { 0.0 };
            (rows[i].0 * v[i] + before + rows.get(i + 1).map_or(0.0, |row| row.1 * v[i + 1])) / norm
        };
        v = (0..rows.len()).map(element).collect();
        norm = v.iter().map(|x| x * x).sum::<f64>().sqrt();
    }
    norm
}
