//! The methods of matrices and vectors. Up to 7 rows, sums keep nalgebra's order of operations.

use std::array::from_fn;

use nalgebra::{SMatrix, SVector};

use crate::function;
use crate::library::{Number, Real, cast};
use crate::macros::remote;
use crate::remote::dense::{
    Dense, adjugate, crossed, dotted, expanded, joined, summed, transposed, with_diagonal, zipped,
};

/// The dot product of two columns. nalgebra adds four terms in pairs.
#[function(builtin)]
fn column_dot<T: Number, const R: usize>(a: [T; R], b: [T; R]) -> T {
    let term = |k: usize| a[k] * b[k];
    if R == 4 { (term(0) + term(2)) + (term(1) + term(3)) } else { dotted(a, b) }
}

/// Joins all entries, down each column in turn.
#[function(builtin)]
fn folded<T: Number, const R: usize, const C: usize>(m: SMatrix<T, R, C>, join: impl Fn(T, T) -> T) -> T {
    let (columns, mut total) = (m.to_dense(), T::NOUGHT);
    let _: [u8; C] = from_fn(|j| {
        let carried = from_fn(|i| if i == 0 && j != 0 { join(total, columns[j][i]) } else { columns[j][i] });
        total = joined::<T, R>(carried, |a: T, b: T| join(a, b));
        0
    });
    total
}

#[remote(pub trait MatrixMethods)]
impl<T: Number, const R: usize, const C: usize> SMatrix<T, R, C> {
    fn zeros() -> Self {
        Self::repeat(T::NOUGHT)
    }

    fn repeat(entry: T) -> Self {
        Self::of_dense([[entry; R]; C])
    }

    fn from_element(entry: T) -> Self {
        Self::repeat(entry)
    }

    fn identity() -> Self {
        Self::from_diagonal_element(T::UNIT)
    }

    fn from_diagonal_element(entry: T) -> Self {
        Self::of_dense(with_diagonal(|_| entry))
    }

    fn from_fn<F: FnMut(usize, usize) -> T>(mut entry: F) -> Self {
        Self::of_dense(from_fn(|column| from_fn(|row| entry(row, column))))
    }

    fn from_row_slice(entries: &[T]) -> Self {
        assert!(entries.len() == R * C, "a matrix of {} entries cannot be made from {}", R * C, entries.len());
        Self::from_fn(|row, column| entries[row * C + column])
    }

    fn from_column_slice(entries: &[T]) -> Self {
        SMatrix::<T, C, R>::from_row_slice(entries).transpose()
    }

    fn from_columns(columns: &[SVector<T, R>]) -> Self {
        assert!(columns.len() == C, "a matrix of {} columns cannot be made from {}", C, columns.len());
        Self::of_dense(from_fn(|column| columns[column].to_dense()[0]))
    }

    fn from_rows(rows: &[SMatrix<T, 1, C>]) -> Self {
        assert!(rows.len() == R, "a matrix of {} rows cannot be made from {}", R, rows.len());
        Self::from_fn(|row, column| rows[row].to_dense()[column][0])
    }

    fn nrows(&self) -> usize {
        R
    }

    fn ncols(&self) -> usize {
        C
    }

    fn shape(&self) -> (usize, usize) {
        (R, C)
    }

    fn len(&self) -> usize {
        R * C
    }

    fn fill(&mut self, entry: T) {
        *self = Self::repeat(entry);
    }

    fn set_column(&mut self, column: usize, entries: &SVector<T, R>) {
        self.data.0[column] = entries.to_dense()[0];
    }

    fn set_row(&mut self, row: usize, entries: &SMatrix<T, 1, C>) {
        for column in 0..C {
            self.data.0[column][row] = entries.data.0[column][0];
        }
    }

    fn transpose(&self) -> SMatrix<T, C, R> {
        SMatrix::<T, C, R>::of_dense(transposed(self.to_dense()))
    }

    fn map<U: Number, F: FnMut(T) -> U>(&self, mut change: F) -> SMatrix<U, R, C> {
        SMatrix::<U, R, C>::of_dense(self.to_dense().map(|column: [T; R]| column.map(|x: T| change(x))))
    }

    fn zip_map<U: Number, V: Number, F: FnMut(T, U) -> V>(
        &self,
        other: &SMatrix<U, R, C>,
        mut join: F,
    ) -> SMatrix<V, R, C> {
        SMatrix::<V, R, C>::from_fn(|row, column| join(self.data.0[column][row], other.data.0[column][row]))
    }

    fn cast<U: Number>(self) -> SMatrix<U, R, C> {
        self.map(|x: T| cast::<U, T>(x))
    }

    fn component_mul(&self, other: &Self) -> Self {
        self.zip_map(other, |a: T, b: T| a * b)
    }

    fn component_div(&self, other: &Self) -> Self {
        self.zip_map(other, |a: T, b: T| a / b)
    }

    fn add_scalar(&self, addend: T) -> Self {
        self.map(|x: T| x + addend)
    }

    /// Adding 0 makes a zero positive.
    fn abs(&self) -> Self {
        self.map(|x: T| if x < T::NOUGHT { T::NOUGHT - x } else { x + T::NOUGHT })
    }

    fn inf(&self, other: &Self) -> Self {
        self.zip_map(other, |a: T, b: T| if a <= b { a } else { b })
    }

    fn sup(&self, other: &Self) -> Self {
        self.zip_map(other, |a: T, b: T| if a >= b { a } else { b })
    }

    fn sum(&self) -> T {
        folded(*self, |a: T, b: T| a + b)
    }

    fn product(&self) -> T {
        if R * C == 0 { T::UNIT } else { folded(*self, |a: T, b: T| a * b) }
    }

    fn min(&self) -> T {
        folded(*self, |a: T, b: T| if a <= b { a } else { b })
    }

    fn max(&self) -> T {
        folded(*self, |a: T, b: T| if a >= b { a } else { b })
    }

    fn amin(&self) -> T {
        self.abs().min()
    }

    fn amax(&self) -> T {
        self.abs().max()
    }

    fn dot(&self, other: &Self) -> T {
        if C == 1 { column_dot(self.to_dense()[0], other.to_dense()[0]) } else { self.component_mul(other).sum() }
    }

    fn tr_mul<const K: usize>(&self, other: &SMatrix<T, R, K>) -> SMatrix<T, C, K> {
        SMatrix::<T, C, K>::from_fn(|row, column| column_dot(self.data.0[row], other.data.0[column]))
    }
}

#[remote(pub trait FloatMatrixMethods)]
impl<T: Real, const R: usize, const C: usize> SMatrix<T, R, C> {
    fn scale(&self, factor: T) -> Self {
        *self * factor
    }

    fn unscale(&self, divisor: T) -> Self {
        *self / divisor
    }

    fn mean(&self) -> T {
        self.sum() / cast::<T, usize>((R * C).max(1))
    }

    fn norm_squared(&self) -> T {
        summed(self.to_dense().map(|column: [T; R]| column_dot(column, column)))
    }

    fn norm(&self) -> T {
        self.norm_squared().sqrt()
    }

    fn magnitude_squared(&self) -> T {
        self.norm_squared()
    }

    fn magnitude(&self) -> T {
        self.norm()
    }

    fn lp_norm(&self, p: i32) -> T {
        self.map(|x: T| x.abs().powi(p)).sum().powf(cast::<T, f64>(1.0 / p as f64))
    }

    fn metric_distance(&self, other: &Self) -> T {
        self.zip_map(other, |a: T, b: T| (a - b) * (a - b)).sum().sqrt()
    }

    fn normalize(&self) -> Self {
        self.unscale(self.norm())
    }

    fn try_normalize(&self, least_norm: T) -> Option<Self> {
        if self.norm() <= least_norm { None } else { Some(self.normalize()) }
    }

    fn cap_magnitude(&self, most: T) -> Self {
        if self.norm() > most { self.scale(most / self.norm()) } else { *self }
    }

    fn angle(&self, other: &Self) -> T {
        let (ours, theirs) = (self.norm(), other.norm());
        if ours == T::NOUGHT || theirs == T::NOUGHT {
            return T::NOUGHT;
        }
        (self.dot(other) / (ours * theirs)).clamp(-T::UNIT, T::UNIT).acos()
    }
}

#[remote(pub trait SquareMethods)]
impl<T: Number, const N: usize> SMatrix<T, N, N> {
    fn from_diagonal(diagonal: &SVector<T, N>) -> Self {
        Self::of_dense(with_diagonal(|k| diagonal.data.0[0][k]))
    }

    fn diagonal(&self) -> SVector<T, N> {
        SVector::<T, N>::from_fn(|k, _| self.data.0[k][k])
    }

    fn trace(&self) -> T {
        self.diagonal().sum()
    }
}

#[remote(pub trait FloatSquareMethods)]
impl<T: Real, const N: usize> SMatrix<T, N, N> {
    fn determinant(&self) -> T {
        expanded(transposed(self.to_dense()))
    }

    fn try_inverse(self) -> Option<Self> {
        let determinant = self.determinant();
        if determinant == T::NOUGHT { None } else { Some(Self::of_dense(adjugate(self.to_dense())) / determinant) }
    }
}

#[remote(pub trait VectorMethods)]
impl<T: Number, const N: usize> SVector<T, N> {
    fn ith(axis: usize, entry: T) -> Self {
        let mut vector = Self::zeros();
        vector.data.0[0][axis] = entry;
        vector
    }

    fn x() -> Self {
        Self::ith(0, T::UNIT)
    }

    fn y() -> Self {
        Self::ith(1, T::UNIT)
    }

    fn z() -> Self {
        Self::ith(2, T::UNIT)
    }

    fn lerp(&self, end: &Self, share: T) -> Self {
        Self::of_dense([zipped(self.to_dense()[0], end.to_dense()[0], |a: T, b: T| share * b + (T::UNIT - share) * a)])
    }
}

/// `new` takes the entries row by row.
macro_rules! sized_methods {
    ($($name:ident $rows:literal $columns:literal: $([$($entry:ident)*])* { $($others:tt)* })*) => {$(
        #[remote(pub trait $name)]
        impl<T: Number> SMatrix<T, $rows, $columns> {
            fn new($($($entry: T),*),*) -> Self {
                Self::of_dense(transposed([$([$($entry),*]),*]))
            }

            $($others)*
        }
    )*};
}

sized_methods! {
    Vector2Methods 2 1: [x] [y] {
        fn perp(&self, other: &Self) -> T {
            let ([x, y], [u, v]) = (self.to_dense()[0], other.to_dense()[0]);
            x * v - y * u
        }
    }
    Vector3Methods 3 1: [x] [y] [z] {
        fn cross(&self, other: &Self) -> Self {
            Self::of_dense([crossed(self.to_dense()[0], other.to_dense()[0])])
        }

        fn cross_matrix(&self) -> SMatrix<T, 3, 3> {
            let ([x, y, z], zero) = (self.to_dense()[0], T::NOUGHT);
            SMatrix::<T, 3, 3>::of_dense([[zero, z, zero - y], [zero - z, zero, x], [y, zero - x, zero]])
        }
    }
    Vector4Methods 4 1: [x] [y] [z] [w] {}
    Vector5Methods 5 1: [x] [y] [z] [w] [a] {}
    Vector6Methods 6 1: [x] [y] [z] [w] [a] [b] {}
    Matrix2Methods 2 2: [m11 m12] [m21 m22] {}
    Matrix3Methods 3 3: [m11 m12 m13] [m21 m22 m23] [m31 m32 m33] {}
    Matrix4Methods 4 4: [m11 m12 m13 m14] [m21 m22 m23 m24] [m31 m32 m33 m34] [m41 m42 m43 m44] {}
}
