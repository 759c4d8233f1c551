//! The methods of quaternions.

use std::array::from_fn;

use super::vectors::angle_of;
use super::{FloatComponent, Quaternion};
use crate::function;
use crate::library::{Real, cast};
use crate::macros::remote;
use crate::remote::dense::{Dense, crossed, dotted, zipped};

#[function(builtin)]
fn vector4<T: FloatComponent, Q: Quaternion<T>>(quaternion: Q) -> T::Vector4 {
    T::Vector4::of_dense(quaternion.to_dense())
}

#[function(builtin)]
fn about_axis<T: Real, Q: Quaternion<T>>(axis: usize, angle: T) -> Q {
    let (sin, cos) = (angle * cast::<T, f64>(0.5)).sin_cos();
    Q::of_dense(from_fn(|k| {
        if k == 3 {
            cos
        } else if k == axis {
            sin
        } else {
            T::NOUGHT
        }
    }))
}

/// `end` or its opposite, which are one rotation: whichever is nearer to `start`.
#[function(builtin)]
fn nearer<T: Real>(start: [T; 4], end: [T; 4]) -> [T; 4] {
    if dotted(start, end) < T::NOUGHT { end.map(|x: T| -x) } else { end }
}

#[remote(pub trait QuaternionMethods)]
impl<T: FloatComponent, Q: Quaternion<T>> Q {
    fn from_xyzw(x: T, y: T, z: T, w: T) -> Self {
        Self::of_dense([x, y, z, w])
    }

    fn from_array(array: [T; 4]) -> Self {
        Self::of_dense(array)
    }

    fn from_vec4(vector: T::Vector4) -> Self {
        Self::of_dense(vector.to_dense())
    }

    fn from_axis_angle(axis: T::Vector3, angle: T) -> Self {
        let (sin, cos) = (angle * cast::<T, f64>(0.5)).sin_cos();
        Self::from_vec4(axis.map(|x: T| x * sin).extend(cos))
    }

    fn from_scaled_axis(vector: T::Vector3) -> Self {
        let angle = vector.length();
        Self::from_axis_angle(if angle == T::NOUGHT { vector } else { vector.map(|x: T| x / angle) }, angle)
    }

    fn from_rotation_x(angle: T) -> Self {
        about_axis(0, angle)
    }

    fn from_rotation_y(angle: T) -> Self {
        about_axis(1, angle)
    }

    fn from_rotation_z(angle: T) -> Self {
        about_axis(2, angle)
    }

    /// Four times the product of any two parts can be read off the matrix. The row of a part that is not small is scaled.
    fn from_mat3(matrix: &T::Matrix3) -> Self {
        let m = matrix.to_dense();
        let (xy, xz, yz) = (m[0][1] + m[1][0], m[0][2] + m[2][0], m[1][2] + m[2][1]);
        let (wx, wy, wz) = (m[1][2] - m[2][1], m[2][0] - m[0][2], m[0][1] - m[1][0]);
        let is_low = m[2][2] <= T::NOUGHT;
        let lean = if is_low { m[1][1] - m[0][0] } else { m[1][1] + m[0][0] };
        let square = T::UNIT + m[2][2].abs() + lean.abs();
        let row = match (is_low, lean <= T::NOUGHT) {
            (true, true) => [square, xy, xz, wx],
            (true, false) => [xy, square, yz, wy],
            (false, true) => [xz, yz, square, wz],
            (false, false) => [wx, wy, wz, square],
        };
        let scale = cast::<T, f64>(0.5) / square.sqrt();
        Self::of_dense(row.map(|x: T| x * scale))
    }

    fn to_array(&self) -> [T; 4] {
        self.to_dense()
    }

    fn xyz(self) -> T::Vector3 {
        vector4(self).truncate()
    }

    fn to_axis_angle(self) -> (T::Vector3, T) {
        let sine = self.xyz().length();
        if sine >= cast::<T, f64>(1e-8) {
            let half = sine.atan2(self.to_dense()[3]);
            (self.xyz().map(|x: T| x / sine), half + half)
        } else {
            (T::Vector3::of_dense([T::UNIT, T::NOUGHT, T::NOUGHT]), T::NOUGHT)
        }
    }

    fn to_scaled_axis(self) -> T::Vector3 {
        let (axis, angle) = self.to_axis_angle();
        axis.map(|x: T| x * angle)
    }

    fn conjugate(self) -> Self {
        let [x, y, z, w] = self.to_dense();
        Self::of_dense([-x, -y, -z, w])
    }

    fn inverse(self) -> Self {
        self.conjugate()
    }

    fn dot(self, other: Self) -> T {
        dotted(self.to_dense(), other.to_dense())
    }

    fn length(self) -> T {
        vector4(self).length()
    }

    fn length_squared(self) -> T {
        self.dot(self)
    }

    fn length_recip(self) -> T {
        vector4(self).length_recip()
    }

    fn normalize(self) -> Self {
        Self::from_vec4(vector4(self).normalize())
    }

    fn is_finite(self) -> bool {
        vector4(self).is_finite()
    }

    fn is_nan(self) -> bool {
        vector4(self).is_nan()
    }

    fn is_normalized(self) -> bool {
        vector4(self).is_normalized()
    }

    fn abs_diff_eq(self, other: Self, most: T) -> bool {
        vector4(self).abs_diff_eq(vector4(other), most)
    }

    fn angle_between(self, other: Self) -> T {
        let half = angle_of(self.dot(other).abs());
        half + half
    }

    fn lerp(self, end: Self, share: T) -> Self {
        let end = T::Vector4::of_dense(nearer(self.to_dense(), end.to_dense()));
        Self::from_vec4(vector4(self).lerp(end, share).normalize())
    }

    fn slerp(self, end: Self, share: T) -> Self {
        let cosine = self.dot(end).abs();
        if cosine > T::UNIT - T::epsilon() {
            return self.lerp(end, share);
        }
        let angle = angle_of(cosine);
        let (first, last, scale) = ((angle * (T::UNIT - share)).sin(), (angle * share).sin(), angle.sin().recip());
        let end = nearer(self.to_dense(), end.to_dense());
        Self::of_dense(zipped(self.to_dense(), end, |a: T, b: T| (a * first + b * last) * scale))
    }

    fn mul_vec3(self, vector: T::Vector3) -> T::Vector3 {
        let (axis, w, v) = (self.xyz().to_dense(), self.to_dense()[3], vector.to_dense());
        let (keep, along, across) = (w * w - dotted(axis, axis), dotted(v, axis), crossed(axis, v));
        T::Vector3::of_dense(from_fn(|k| v[k] * keep + axis[k] * (along + along) + across[k] * (w + w)))
    }

    fn mul_quat(self, other: Self) -> Self {
        let [x, y, z, w] = self.to_dense();
        let [a, b, c, d] = other.to_dense();
        let columns = [[a, d, c, -b], [b, -c, d, a], [c, b, -a, d], [d, -a, -b, -c]];
        Self::of_dense(columns.map(|column: [T; 4]| dotted([w, x, y, z], column)))
    }
}
