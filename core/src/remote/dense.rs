//! Small vectors and matrices, as arrays. A matrix is an array of columns.

use std::array::from_fn;

use crate::library::{Number, Real};
use crate::{Value, function};

/// A vector, a matrix or a quaternion.
#[function(builtin)]
pub trait Dense: Value {
    type Array: Value;

    fn to_dense(self) -> Self::Array;

    fn of_dense(array: Self::Array) -> Self;
}

/// Joins the numbers from the first to the last, and gives zero for none. Unlike a `for`, `from_fn` is unrolled.
#[function(builtin)]
pub(super) fn joined<T: Number, const N: usize>(numbers: [T; N], join: impl Fn(T, T) -> T) -> T {
    let mut total = T::NOUGHT;
    let _: [u8; N] = from_fn(|k| {
        total = if k == 0 { numbers[k] } else { join(total, numbers[k]) };
        0
    });
    total
}

#[function(builtin)]
pub(super) fn summed<T: Number, const N: usize>(numbers: [T; N]) -> T {
    joined(numbers, |sum: T, next: T| sum + next)
}

#[function(builtin)]
pub(super) fn zipped<T: Value, U: Value, const N: usize>(a: [T; N], b: [T; N], join: impl Fn(T, T) -> U) -> [U; N] {
    from_fn(|k| join(a[k], b[k]))
}

#[function(builtin)]
pub(super) fn dotted<T: Number, const N: usize>(a: [T; N], b: [T; N]) -> T {
    summed(zipped(a, b, |a: T, b: T| a * b))
}

#[function(builtin)]
pub(super) fn crossed<T: Number>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    from_fn(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3])
}

#[function(builtin)]
pub(super) fn transposed<T: Value, const R: usize, const C: usize>(m: [[T; R]; C]) -> [[T; C]; R] {
    from_fn(|row| from_fn(|column| m[column][row]))
}

#[function(builtin)]
pub(super) fn with_diagonal<T: Number, const R: usize, const C: usize>(entry: impl Fn(usize) -> T) -> [[T; R]; C] {
    from_fn(|column| from_fn(|row| if row == column { entry(row) } else { T::NOUGHT }))
}

/// A matrix times a vector.
#[function(builtin)]
pub(super) fn applied<T: Number, const R: usize, const C: usize>(m: [[T; R]; C], x: [T; C]) -> [T; R] {
    from_fn(|row| dotted(from_fn(|column| m[column][row]), x))
}

/// The signed determinant of what is left without a column and a row.
#[function(builtin)]
fn cofactor<T: Real, const N: usize>(m: [[T; N]; N], column: usize, row: usize) -> T {
    const { assert!(N <= 4, "a kernel has the determinant and the inverse of matrices up to 4 by 4") };
    let at = |j: usize, i: usize| m[j + (j >= column) as usize][i + (i >= row) as usize];
    let two = |j: usize, upper: usize, lower: usize| at(j, upper) * at(j + 1, lower) - at(j + 1, upper) * at(j, lower);
    let minor = if N == 1 {
        T::UNIT
    } else if N == 2 {
        at(0, 0)
    } else if N == 3 {
        two(0, 0, 1)
    } else {
        at(0, 0) * two(1, 1, 2) - at(0, 1) * two(1, 0, 2) + at(0, 2) * two(1, 0, 1)
    };
    if (column + row) & 1 == 0 { minor } else { -minor }
}

/// The determinant, by the first column.
#[function(builtin)]
pub(super) fn expanded<T: Real, const N: usize>(m: [[T; N]; N]) -> T {
    if N == 0 { T::UNIT } else { dotted(m[0], from_fn(|row| cofactor(m, 0, row))) }
}

/// The inverse, times the determinant.
#[function(builtin)]
pub(super) fn adjugate<T: Real, const N: usize>(m: [[T; N]; N]) -> [[T; N]; N] {
    from_fn(|column| from_fn(|row| cofactor(m, row, column)))
}
