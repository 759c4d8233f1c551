//! Sums over vectors, which one process may hold or many may share.

use einkorn_core::{Arithmetic, Body, Kernel, Result, Space, Sum, ViewRef};
use einkorn_macros::kernel;

use crate::dense::{root_of_squares, squares};
use crate::scalar::Scalar;

/// `len` is the number of this process's elements.
pub(crate) trait Sums {
    fn space(&self) -> &Space;

    fn sum<V: Arithmetic>(&self, label: &str, len: usize, term: Kernel<usize, V, impl Body>) -> Result<V>;

    /// Passes the sum to `then`, which runs once in the space.
    fn sum_then<V: Arithmetic>(
        &self,
        label: &str,
        len: usize,
        term: Kernel<usize, V, impl Body>,
        then: Kernel<V, (), impl Body>,
    ) -> Result<()>;

    fn norm<T: Scalar>(&self, x: &ViewRef<T, 1>) -> Result<f64> {
        self.sum("norm", x.len(), kernel!(|i| squares(x[i]))).map(root_of_squares)
    }
}

impl Sums for Space {
    fn space(&self) -> &Space {
        self
    }

    fn sum<V: Arithmetic>(&self, label: &str, len: usize, term: Kernel<usize, V, impl Body>) -> Result<V> {
        self.parallel_reduce(label, 0..len, Sum, term)
    }

    fn sum_then<V: Arithmetic>(
        &self,
        label: &str,
        len: usize,
        term: Kernel<usize, V, impl Body>,
        then: Kernel<V, (), impl Body>,
    ) -> Result<()> {
        self.parallel_reduce_then(label, 0..len, Sum, term, then)
    }
}
