//! What a solver multiplies by.

use einkorn_core::{Result, ViewRef};

use crate::scalar::Scalar;
use crate::sparse::Csr;

/// A linear map of vectors: a `&Csr`, a preconditioner, or a closure. A preconditioner applies its approximate inverse.
///
/// ```
/// use einkorn::linalg::Solver;
/// use einkorn::prelude::*;
///
/// let (space, n) = (einkorn::default_space()?, 100);
/// let ring = |u: &ViewRef<f64, 1>, v: &mut ViewRef<f64, 1>| {
///     space.parallel_for("ring", 0..n, kernel!(|i| v[i] = 4.0 * u[i] - u[(i + 1) % n] - u[(i + n - 1) % n]))
/// };
/// let (b, mut x) = (View::from_fn(&space, "b", [n], |_| 1.0)?, View::zeros(&space, "x", [n])?);
/// Solver::cg().solve(ring, &b, &mut x)?;
/// assert_eq!(x.to_vec()?, [0.5; 100]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub trait Operator<T: Scalar> {
    /// Sets all of `y` to the map's value at `x`.
    ///
    /// # Errors
    ///
    /// If a length is wrong, or a launch fails.
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()>;
}

impl<T: Scalar> Operator<T> for &Csr<T> {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self.multiply(x, y)
    }
}

impl<T: Scalar, F: FnMut(&ViewRef<T, 1>, &mut ViewRef<T, 1>) -> Result<()>> Operator<T> for F {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self(x, y)
    }
}
