//! Matrices and vectors, and the host's own products.

use einkorn::Result;
use einkorn::linalg::{Csr, Scalar};
use einkorn::prelude::*;

use crate::support::random::Random;

pub type Entries<T> = Vec<(usize, usize, T)>;

/// Small whole numbers, whose products and sums are exact in any order.
pub fn whole<T: Scalar>(random: &mut Random, count: usize) -> Vec<T> {
    (0..count).map(|_| T::from_parts(random.below(9) as f64 - 4.0, random.below(9) as f64 - 4.0)).collect()
}

/// Numbers between -1 and 1, whose sums depend on their order.
pub fn fractions<T: Scalar>(random: &mut Random, count: usize) -> Vec<T> {
    let mut part = || random.word() as i64 as f64 / i64::MAX as f64;
    (0..count).map(|_| T::from_parts(part(), part())).collect()
}

pub fn vector<T: Scalar>(space: &Space, values: &[T]) -> Result<View<T, 1>> {
    View::from_slice(space, "vector", [values.len()], values)
}

pub fn product<T: Scalar>(entries: &Entries<T>, rows: usize, x: &[T]) -> Vec<T> {
    let mut y = vec![T::ZERO; rows];
    entries.iter().for_each(|&(row, column, value)| y[row] += value * x[column]);
    y
}

/// `‖b - A x‖ / ‖b‖`.
pub fn residual<T: Scalar>(entries: &Entries<T>, b: &[T], x: &[T]) -> f64 {
    let norm = |v: &mut dyn Iterator<Item = T>| v.flat_map(T::parts).fold(0.0, f64::hypot);
    norm(&mut b.iter().zip(product(entries, b.len(), x)).map(|(&b, ax)| b - ax)) / norm(&mut b.iter().copied())
}

/// A stencil on a box of cells, with `diagonal` at each, and `before` and `after` toward its neighbours.
pub fn stencil<T: Scalar>(shape: &[usize], [before, diagonal, after]: [T; 3]) -> Entries<T> {
    let mut entries = Vec::new();
    for cell in 0..shape.iter().product() {
        entries.push((cell, cell, diagonal));
        for axis in 0..shape.len() {
            let step: usize = shape[axis + 1..].iter().product();
            if !(cell / step).is_multiple_of(shape[axis]) {
                entries.extend([(cell, cell - step, before), (cell - step, cell, after)]);
            }
        }
    }
    entries
}

pub fn poisson(shape: &[usize]) -> Entries<f64> {
    stencil(shape, [-1.0, 2.0 * shape.len() as f64, -1.0])
}

/// Poisson's equation with walls that let nothing through. Its rows sum to zero, so it is singular.
pub fn neumann(shape: &[usize]) -> Entries<f64> {
    let beside = poisson(shape).into_iter().filter(|entry| entry.0 != entry.1);
    beside.flat_map(|(row, column, _)| [(row, column, -0.3), (row, row, 0.3)]).collect()
}

pub fn square<T: Scalar>(space: &Space, entries: &Entries<T>) -> Result<Csr<T>> {
    let len = entries.iter().map(|entry| entry.0.max(entry.1) + 1).max().unwrap_or(0);
    Csr::from_entries(space, [len, len], entries.iter().copied())
}
