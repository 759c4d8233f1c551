//! The methods of matrices.

use std::array::from_fn;

use super::{FloatComponent, Matrix};
use crate::function;
use crate::library::Real;
use crate::macros::remote;
use crate::remote::dense::{Dense, adjugate, applied, expanded, transposed, with_diagonal, zipped};

#[function(builtin)]
pub(super) fn entrywise<T: Real, const N: usize, M: Matrix<T, N>>(m: M, change: impl Fn(T) -> T) -> M {
    M::of_dense(m.to_dense().map(|column: [T; N]| column.map(|x: T| change(x))))
}

#[function(builtin)]
pub(super) fn pairwise<T: Real, const N: usize, M: Matrix<T, N>>(a: M, b: M, join: impl Fn(T, T) -> T) -> M {
    M::of_dense(zipped(a.to_dense(), b.to_dense(), |a: [T; N], b: [T; N]| zipped(a, b, |a: T, b: T| join(a, b))))
}

/// `m` in the top left of the identity, or as much of it as fits.
#[function(builtin)]
fn resized<T: Real, const N: usize, const K: usize, M: Matrix<T, K>>(m: [[T; N]; N]) -> M {
    let identity: [[T; K]; K] = with_diagonal(|_| T::UNIT);
    M::of_dense(from_fn(|j| from_fn(|i| if i < N && j < N { m[j][i] } else { identity[j][i] })))
}

/// The rotation that turns axis `from` towards axis `to`.
#[function(builtin)]
fn turning<T: Real, const N: usize, M: Matrix<T, N>>(from: usize, to: usize, angle: T) -> M {
    let (sin, cos) = angle.sin_cos();
    let mut m: [[T; N]; N] = with_diagonal(|k| if k == from || k == to { cos } else { T::UNIT });
    (m[from][to], m[to][from]) = (sin, -sin);
    M::of_dense(m)
}

/// Rodrigues's formula.
#[function(builtin)]
fn around<T: Real>(axis: [T; 3], angle: T) -> [[T; 3]; 3] {
    let (sin, cos) = angle.sin_cos();
    from_fn(|j| from_fn(|i| axis[i] * axis[j] * (T::UNIT - cos) + if i == j { cos } else { skew(axis, j, i) * sin }))
}

#[function(builtin)]
fn rotation<T: Real>([x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let (v, twice) = ([x, y, z], [x + x, y + y, z + z]);
    let square = |k: usize| v[k % 3] * twice[k % 3];
    from_fn(|j| {
        from_fn(|i| {
            if i == j { T::UNIT - (square(i + 1) + square(i + 2)) } else { v[i] * twice[j] + w * skew(twice, j, i) }
        })
    })
}

/// An entry, off the diagonal, of the matrix that crosses `v` with a vector.
#[function(builtin)]
fn skew<T: Real>(v: [T; 3], column: usize, row: usize) -> T {
    if row == (column + 1) % 3 { v[3 - column - row] } else { -v[3 - column - row] }
}

#[remote(pub trait MatrixMethods)]
impl<T: Real, const N: usize, M: Matrix<T, N>> M {
    fn from_cols_array_2d(columns: &[[T; N]; N]) -> Self {
        Self::of_dense(*columns)
    }

    fn to_cols_array_2d(&self) -> [[T; N]; N] {
        self.to_dense()
    }

    fn from_diagonal(diagonal: M::Column) -> Self {
        Self::of_dense(with_diagonal(|k| diagonal.to_dense()[k]))
    }

    fn col(&self, index: usize) -> M::Column {
        M::Column::of_dense(self.to_dense()[index])
    }

    fn row(&self, index: usize) -> M::Column {
        self.transpose().col(index)
    }

    fn diagonal(&self) -> M::Column {
        M::Column::of_dense(from_fn(|k| self.to_dense()[k][k]))
    }

    fn transpose(&self) -> Self {
        Self::of_dense(transposed(self.to_dense()))
    }

    fn determinant(&self) -> T {
        expanded(self.to_dense())
    }

    fn inverse(&self) -> Self {
        Self::of_dense(adjugate(self.to_dense())).mul_scalar(self.determinant().recip())
    }

    fn try_inverse(&self) -> Option<Self> {
        (self.determinant() != T::NOUGHT).then(|| self.inverse()).filter(|inverse| inverse.is_finite())
    }

    fn inverse_or_zero(&self) -> Self {
        self.try_inverse().unwrap_or(Self::of_dense([[T::NOUGHT; N]; N]))
    }

    fn mul_scalar(&self, factor: T) -> Self {
        entrywise(*self, |x: T| x * factor)
    }

    fn div_scalar(&self, divisor: T) -> Self {
        entrywise(*self, |x: T| x / divisor)
    }

    fn abs(&self) -> Self {
        entrywise(*self, |x: T| x.abs())
    }

    fn is_finite(&self) -> bool {
        (0..N).all(|k| self.col(k).is_finite())
    }

    fn is_nan(&self) -> bool {
        (0..N).any(|k| self.col(k).is_nan())
    }

    fn abs_diff_eq(&self, other: Self, most: T) -> bool {
        (0..N).all(|k| self.col(k).abs_diff_eq(other.col(k), most))
    }
}

/// The methods of one size, with those that have the size in their names or their signatures.
macro_rules! sized_methods {
    ($name:ident $len:literal $entries:literal $mul_vec:ident $transpose_mul_vec:ident $mul_mat:ident: $($axis:ident)*; $($others:tt)*) => {
        #[remote(pub trait $name)]
        impl<T: FloatComponent, M: Matrix<T, $len>> M {
            fn from_cols($($axis: M::Column),*) -> Self {
                Self::of_dense([$($axis.to_dense()),*])
            }

            fn from_rows($($axis: M::Column),*) -> Self {
                Self::of_dense(transposed([$($axis.to_dense()),*]))
            }

            fn from_cols_array(entries: &[T; $entries]) -> Self {
                Self::of_dense(from_fn(|column| from_fn(|row| entries[column * $len + row])))
            }

            fn to_cols_array(&self) -> [T; $entries] {
                let columns = self.to_dense();
                from_fn(|k| columns[k / $len][k % $len])
            }

            fn $mul_vec(&self, x: M::Column) -> M::Column {
                M::Column::of_dense(applied(self.to_dense(), x.to_dense()))
            }

            fn $transpose_mul_vec(&self, x: M::Column) -> M::Column {
                self.transpose().$mul_vec(x)
            }

            fn $mul_mat(&self, other: &Self) -> Self {
                Self::of_dense(other.to_dense().map(|column| applied(self.to_dense(), column)))
            }

            $($others)*
        }
    };
}

/// Those of the sizes that can rotate in space.
macro_rules! spatial_methods {
    ($name:ident $len:literal $entries:literal $($names:ident)*: $($axis:ident)*; $($others:tt)*) => {
        sized_methods! {
            $name $len $entries $($names)*: $($axis)*;

            fn from_quat(quaternion: T::Quaternion) -> Self {
                resized(rotation(quaternion.to_dense()))
            }

            fn from_axis_angle(axis: T::Vector3, angle: T) -> Self {
                resized(around(axis.to_dense(), angle))
            }

            fn from_rotation_x(angle: T) -> Self {
                turning(1, 2, angle)
            }

            fn from_rotation_y(angle: T) -> Self {
                turning(2, 0, angle)
            }

            fn from_rotation_z(angle: T) -> Self {
                turning(0, 1, angle)
            }

            $($others)*
        }
    };
}

sized_methods! {
    Matrix2Methods 2 4 mul_vec2 transpose_mul_vec2 mul_mat2: x y;

    fn from_angle(angle: T) -> Self {
        turning(0, 1, angle)
    }
}

spatial_methods! {
    Matrix3Methods 3 9 mul_vec3 transpose_mul_vec3 mul_mat3: x y z;

    fn from_mat4(m: T::Matrix4) -> Self {
        resized(m.to_dense())
    }
}

spatial_methods! {
    Matrix4Methods 4 16 mul_vec4 transpose_mul_vec4 mul_mat4: x y z w;

    fn from_mat3(m: T::Matrix3) -> Self {
        resized(m.to_dense())
    }

    fn from_scale(scale: T::Vector3) -> Self {
        Self::of_dense(with_diagonal(|k| scale.extend(T::UNIT).to_dense()[k]))
    }

    fn from_translation(translation: T::Vector3) -> Self {
        moved(with_diagonal(|_| T::UNIT), translation)
    }

    fn from_rotation_translation(quaternion: T::Quaternion, translation: T::Vector3) -> Self {
        moved(rotation(quaternion.to_dense()), translation)
    }

    fn from_scale_rotation_translation(scale: T::Vector3, quaternion: T::Quaternion, translation: T::Vector3) -> Self {
        let turned = rotation(quaternion.to_dense());
        moved(from_fn(|k| turned[k].map(|x: T| x * scale.to_dense()[k])), translation)
    }

    fn transform_point3(&self, point: T::Vector3) -> T::Vector3 {
        T::Vector3::from_slice(&applied(self.to_dense(), point.extend(T::UNIT).to_dense()))
    }

    fn transform_vector3(&self, vector: T::Vector3) -> T::Vector3 {
        let [x, y, z, _] = self.to_dense();
        T::Vector3::from_slice(&applied([x, y, z], vector.to_dense()))
    }

    fn project_point3(&self, point: T::Vector3) -> T::Vector3 {
        let [x, y, z, w] = applied(self.to_dense(), point.extend(T::UNIT).to_dense());
        T::Vector3::of_dense([x / w, y / w, z / w])
    }
}

/// The affine map that applies `linear` and then moves by `translation`.
#[function(builtin)]
fn moved<T: FloatComponent, M: Matrix<T, 4>>(linear: [[T; 3]; 3], translation: T::Vector3) -> M {
    let [x, y, z] = linear.map(|[x, y, z]: [T; 3]| [x, y, z, T::NOUGHT]);
    M::of_dense([x, y, z, translation.extend(T::UNIT).to_dense()])
}
