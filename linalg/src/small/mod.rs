//! Direct solves of small systems, which a kernel can call. The host can too, and gets the same bits.
//!
//! Each gives `None` for a matrix that is singular, even if rounding leaves a pivot that is not quite zero, and for a NaN or
//! an infinity.

mod cholesky;
mod lu;
mod tridiagonal;

use einkorn_macros::function;

use crate::scalar::{Scalar, is_finite};
pub use cholesky::Cholesky;
pub use lu::Lu;
pub use tridiagonal::{solve_tridiagonal, solve_tridiagonal_in_place};

#[function]
fn if_finite<T: Scalar, const N: usize>(x: [T; N]) -> Option<[T; N]> {
    (0..N).all(|i| is_finite(x[i])).then_some(x)
}
