//! Approximate inverses. Each is an [`Operator`](crate::Operator).

mod aggregation;
mod chebyshev;
mod ilu;
mod jacobi;
mod multigrid;
mod spectrum;
mod triangular;

pub use chebyshev::Chebyshev;
pub use ilu::Ilu0;
pub use jacobi::Jacobi;
pub use multigrid::Multigrid;
#[cfg(feature = "mpi")]
pub(crate) use {jacobi::invert, spectrum::noise};
