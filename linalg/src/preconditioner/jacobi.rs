//! The inverse of the diagonal.

use einkorn_core::{Min, Result, View, ViewRef};
use einkorn_macros::kernel;

use crate::error::{numerical, require_shape, require_square};
use crate::operator::Operator;
use crate::scalar::{Scalar, is_finite};
use crate::sparse::Csr;

const MAKE: &str = "make a Jacobi preconditioner";

/// The preconditioner that divides by the diagonal.
///
/// ```
/// use einkorn::linalg::{Csr, Jacobi, Solver};
/// use einkorn::prelude::*;
///
/// let space = einkorn::default_space()?;
/// let a = Csr::from_entries(&space, [9, 9], (0..9).map(|i| (i, i, 1.0 + i as f64)))?;
/// let (b, mut x) = (View::from_fn(&space, "b", [9], |_| 1.0)?, View::zeros(&space, "x", [9])?);
/// assert_eq!(Solver::cg().preconditioner(&mut Jacobi::new(&a)?).solve(&a, &b, &mut x)?.iterations, 1);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Debug)]
pub struct Jacobi<T: Scalar> {
    pub(crate) inverse: View<T, 1>,
}

impl<T: Scalar> Jacobi<T> {
    /// Takes a matrix's diagonal.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if the matrix is not square. `Numerical` if an element of the diagonal is zero or not finite.
    pub fn new(a: &Csr<T>) -> Result<Self> {
        require_square(MAKE, a.shape())?;
        Self::from_diagonal(&a.diagonal()?)
    }

    /// Takes the diagonal of an operator that has no matrix.
    ///
    /// # Errors
    ///
    /// `Numerical` if an element is zero or not finite.
    pub fn from_diagonal(diagonal: &ViewRef<T, 1>) -> Result<Self> {
        Ok(Self { inverse: invert(MAKE, diagonal, |row| format!("row {row}"))? })
    }
}

impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn apply(&mut self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        require_vectors(self.inverse.len(), x, y)?;
        y.space().clone().parallel_for("jacobi", 0..x.len(), kernel!(|i| y[i] = self.inverse[i] * x[i]))
    }
}

pub(super) fn require_vectors<T>(len: usize, x: &ViewRef<T, 1>, y: &ViewRef<T, 1>) -> Result<()> {
    [x, y].into_iter().try_for_each(|vector| require_shape("apply a preconditioner", vector, [len]))
}

/// `place` names an element in an error.
pub(crate) fn invert<T: Scalar>(
    doing: &str,
    diagonal: &ViewRef<T, 1>,
    place: impl Fn(usize) -> String,
) -> Result<View<T, 1>> {
    let (space, all) = (diagonal.space(), 0..diagonal.len());
    let inverse = space.parallel_map("inverse diagonal", all.clone(), kernel!(|i| T::ONE.divided_by(diagonal[i])))?;
    let bad = kernel!(|i: usize| if is_finite(inverse[i]) && is_finite(diagonal[i]) { usize::MAX } else { i });
    match space.parallel_reduce("check diagonal", all, Min, bad)? {
        usize::MAX => Ok(inverse),
        at => {
            let value = diagonal.slice(at)?.to_vec()?[0];
            let value = if value == T::ZERO { "zero".to_owned() } else { format!("{value:e}") };
            Err(numerical(doing, format_args!("the diagonal is {value} in {}, counted from 0", place(at))))
        }
    }
}
