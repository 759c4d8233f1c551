//! Cholesky's factorisation.

use einkorn_macros::{Value, function};

use super::if_finite;
use crate::scalar::{Scalar, is_usable_pivot, real_product};

/// The Cholesky factor of a small matrix that is Hermitian and positive definite.
///
/// ```
/// use einkorn::linalg::Cholesky;
/// use einkorn::prelude::*;
///
/// let solve = kernel!(|i: usize| Cholesky::new([[4.0, 2.0], [2.0, 2.0]]).unwrap().solve([2.0, i as f64]).unwrap());
/// assert_eq!(einkorn::default_space()?.parallel_map("blocks", 0..2, solve)?.to_vec()?, [[1.0, -1.0], [0.5, 0.0]]);
/// assert!(Cholesky::new([[1.0, 2.0], [2.0, 1.0]]).is_none());
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Value)]
pub struct Cholesky<T, const N: usize> {
    lower: [[T; N]; N],
}

#[function]
impl<T: Scalar, const N: usize> Cholesky<T, N> {
    /// Factors a matrix of rows, of which it reads the lower triangle. Gives `None` if it is not positive definite to
    /// working precision, or is not finite.
    pub fn new(matrix: [[T; N]; N]) -> Option<Self> {
        let (mut lower, mut is_definite) = ([[T::ZERO; N]; N], true);
        for j in 0..N {
            let subtracted = (0..j).map(|k| real_product(lower[j][k], lower[j][k])).sum::<f64>();
            let pivot = matrix[j][j].parts()[0] - subtracted;
            is_definite &= pivot > 0.0 && is_usable_pivot(T::from_parts(pivot, 0.0), subtracted, N);
            lower[j][j] = T::from_parts(pivot.sqrt(), 0.0);
            for i in j + 1..N {
                let rest = (0..j).fold(matrix[i][j], |rest, k| rest - lower[i][k] * lower[j][k].conjugate());
                lower[i][j] = rest.divided_by(lower[j][j]);
            }
        }
        is_definite.then_some(Self { lower })
    }

    /// The factor `L` of `A = L Lᴴ`, in rows.
    pub fn lower(&self) -> [[T; N]; N] {
        self.lower
    }

    /// The solution of `A x = b`, or `None` if it is not finite.
    pub fn solve(&self, b: [T; N]) -> Option<[T; N]> {
        let mut x = b;
        for i in 0..N {
            x[i] = (0..i).fold(x[i], |rest, j| rest - self.lower[i][j] * x[j]).divided_by(self.lower[i][i]);
        }
        for i in (0..N).rev() {
            x[i] = (i + 1..N)
                .fold(x[i], |rest, j| rest - self.lower[j][i].conjugate() * x[j])
                .divided_by(self.lower[i][i]);
        }
        if_finite(x)
    }
}
