//! Gaussian elimination with partial pivoting.

use einkorn_macros::{Value, function};

use super::if_finite;
use crate::scalar::{Scalar, is_usable_pivot, magnitude};

/// The LU factors of a small matrix, with partial pivoting.
///
/// ```
/// use einkorn::linalg::Lu;
/// use einkorn::prelude::*;
///
/// let solve = kernel!(|i: usize| {
///     let lu = Lu::new([[0.0, 2.0], [1.0 + i as f64, 1.0]]).expect("the block is singular");
///     lu.solve([4.0, 6.0]).unwrap()
/// });
/// assert_eq!(einkorn::default_space()?.parallel_map("blocks", 0..2, solve)?.to_vec()?, [[4.0, 2.0], [2.0, 2.0]]);
/// assert!(Lu::new([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]).is_none());
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Value)]
pub struct Lu<T, const N: usize> {
    /// Both factors, without the lower one's diagonal of ones.
    factors: [[T; N]; N],
    /// The row that each step exchanged its own with.
    exchanges: [usize; N],
}

#[function]
impl<T: Scalar, const N: usize> Lu<T, N> {
    /// Factors a matrix of rows. Gives `None` if it is singular to working precision, or is not finite.
    pub fn new(matrix: [[T; N]; N]) -> Option<Self> {
        let (mut a, mut exchanges, mut is_regular) = (matrix, [0; N], true);
        for k in 0..N {
            let (mut best, mut largest) = (k, magnitude(a[k][k]));
            for i in k + 1..N {
                if magnitude(a[i][k]) > largest {
                    (best, largest) = (i, magnitude(a[i][k]));
                }
            }
            exchanges[k] = best;
            exchange(&mut a, k, best);
            let subtracted = (0..k).map(|j| magnitude(a[k][j] * a[j][k])).sum::<f64>();
            is_regular &= is_usable_pivot(a[k][k], subtracted, N);
            for i in k + 1..N {
                let multiplier = a[i][k].divided_by(a[k][k]);
                a[i][k] = multiplier;
                for j in k + 1..N {
                    a[i][j] = a[i][j] - multiplier * a[k][j];
                }
            }
        }
        is_regular.then_some(Self { factors: a, exchanges })
    }

    /// The solution of `A x = b`, or `None` if it is not finite.
    pub fn solve(&self, b: [T; N]) -> Option<[T; N]> {
        let mut x = b;
        for k in 0..N {
            exchange(&mut x, k, self.exchanges[k]);
        }
        for i in 0..N {
            x[i] = (0..i).fold(x[i], |rest, j| rest - self.factors[i][j] * x[j]);
        }
        for i in (0..N).rev() {
            x[i] = (i + 1..N).fold(x[i], |rest, j| rest - self.factors[i][j] * x[j]).divided_by(self.factors[i][i]);
        }
        if_finite(x)
    }
}

/// Swaps element `k` with a later one. No index depends on the data, so a GPU can keep the array in registers.
#[function]
fn exchange<V: einkorn_core::Value, const N: usize>(array: &mut [V; N], k: usize, other: usize) {
    for i in k + 1..N {
        if i == other {
            array.swap(k, i);
        }
    }
}
