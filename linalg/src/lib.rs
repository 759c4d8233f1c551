//! Sparse and dense matrices, Krylov solvers and preconditioners. Use them through the `einkorn` crate, as
//! `einkorn::linalg`.
//!
//! Every order of summation follows from the data's shape or pattern, and never from the space.

#![forbid(unsafe_code)]

// The macros' output names `::einkorn::__private`.
extern crate einkorn_core as einkorn;

mod dense;
mod error;
#[cfg(feature = "mpi")]
mod grid;
mod matrix_market;
mod operator;
mod preconditioner;
mod scalar;
mod small;
mod solver;
mod sparse;
mod sums;

pub use dense::{axpby, axpy, dot, gemm, gemv, norm, scale};
pub use matrix_market::MatrixMarket;
pub use operator::Operator;
pub use preconditioner::{Chebyshev, Ilu0, Jacobi, Multigrid};
pub use scalar::Scalar;
pub use small::{Cholesky, Lu, solve_tridiagonal, solve_tridiagonal_in_place};
pub use solver::{Outcome, Report, SolveError, Solver};
pub use sparse::Csr;
#[doc(no_inline)]
pub use {num_complex::Complex, sprs};
