//! Operations on dense vectors and matrices, which are plain views.

mod gemm;
mod gemv;
mod vector;

pub use gemm::gemm;
pub use gemv::gemv;
pub use vector::{axpby, axpy, dot, norm, scale};
pub(crate) use vector::{root_of_squares, squares};
