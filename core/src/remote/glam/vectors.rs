//! The methods of vectors and masks.

use std::array::from_fn;

use glam::{DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

use super::{Comparable, Component, Mask, Vector};
use crate::function;
use crate::library::{Integer, Number, Real, cast};
use crate::macros::remote;
use crate::remote::dense::{Dense, crossed, dotted, joined, summed, zipped};

#[function(builtin)]
fn both<T: Number, const N: usize, V: Vector<T, N>>(a: V, b: V, join: impl Fn(T, T) -> T) -> V {
    V::of_dense(zipped(a.to_dense(), b.to_dense(), join))
}

#[function(builtin)]
fn scaled<T: Number, const N: usize, V: Vector<T, N>>(vector: V, factor: T) -> V {
    vector.map(|x: T| x * factor)
}

#[function(builtin)]
fn difference<T: Number, const N: usize, V: Vector<T, N>>(a: V, b: V) -> V {
    both(a, b, |a: T, b: T| a - b)
}

/// The position of the first number that no later one beats.
#[function(builtin)]
fn position<T: Number, const N: usize>(numbers: [T; N], beats: impl Fn(T, T) -> bool) -> usize {
    (1..N).fold(0, |best: usize, k| if beats(numbers[k], numbers[best]) { k } else { best })
}

#[remote(pub trait VectorMethods)]
impl<T: Number, const N: usize, V: Vector<T, N>> V {
    fn splat(x: T) -> Self {
        Self::of_dense([x; N])
    }

    fn from_array(array: [T; N]) -> Self {
        Self::of_dense(array)
    }

    fn to_array(&self) -> [T; N] {
        self.to_dense()
    }

    fn from_slice(slice: &[T]) -> Self {
        Self::of_dense(from_fn(|k| slice[k]))
    }

    fn map<F: FnMut(T) -> T>(self, change: F) -> Self {
        Self::of_dense(self.to_dense().map(change))
    }

    fn with_x(self, x: T) -> Self {
        replaced(self, 0, x)
    }

    fn with_y(self, y: T) -> Self {
        replaced(self, 1, y)
    }

    fn dot(self, other: Self) -> T {
        dotted(self.to_dense(), other.to_dense())
    }

    fn length_squared(self) -> T {
        self.dot(self)
    }

    fn distance_squared(self, other: Self) -> T {
        difference(self, other).length_squared()
    }

    fn element_sum(self) -> T {
        summed(self.to_dense())
    }

    fn element_product(self) -> T {
        joined(self.to_dense(), |a: T, b: T| a * b)
    }

    fn min(self, other: Self) -> Self {
        both(self, other, |a: T, b: T| if a < b { a } else { b })
    }

    fn max(self, other: Self) -> Self {
        both(self, other, |a: T, b: T| if a > b { a } else { b })
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        self.max(min).min(max)
    }

    fn min_element(self) -> T {
        joined(self.to_dense(), |a: T, b: T| if a < b { a } else { b })
    }

    fn max_element(self) -> T {
        joined(self.to_dense(), |a: T, b: T| if a > b { a } else { b })
    }

    fn min_position(self) -> usize {
        position(self.to_dense(), |a: T, b: T| a < b)
    }

    fn max_position(self) -> usize {
        position(self.to_dense(), |a: T, b: T| a > b)
    }
}

#[function(builtin)]
fn replaced<T: Number, const N: usize, V: Vector<T, N>>(vector: V, axis: usize, x: T) -> V {
    V::of_dense(from_fn(|k| if k == axis { x } else { vector.to_dense()[k] }))
}

macro_rules! integer_methods {
    ($($binary:ident)*) => {
        #[remote(pub trait IntegerVectorMethods)]
        impl<T: Integer, const N: usize, V: Vector<T, N>> V {
            $(
                fn $binary(self, other: Self) -> Self {
                    both(self, other, |a: T, b: T| a.$binary(b))
                }
            )*

            fn abs(self) -> Self {
                self.map(|x: T| if x < T::NOUGHT { T::NOUGHT - x } else { x })
            }

            fn signum(self) -> Self {
                self.map(|x: T| cast::<T, bool>(x > T::NOUGHT) - cast::<T, bool>(x < T::NOUGHT))
            }
        }
    };
}

integer_methods!(div_euclid rem_euclid wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub);

macro_rules! float_methods {
    ($($unary:ident)*; $($binary:ident)*; $($others:tt)*) => {
        #[remote(pub trait FloatVectorMethods)]
        impl<T: Real, const N: usize, V: Vector<T, N>> V {
            $(
                fn $unary(self) -> Self {
                    self.map(|x: T| x.$unary())
                }
            )*

            $(
                fn $binary(self, other: Self) -> Self {
                    both(self, other, |a: T, b: T| a.$binary(b))
                }
            )*

            $($others)*
        }
    };
}

float_methods! {
    abs signum floor ceil trunc round fract recip sqrt exp exp2 ln log2 sin cos;
    copysign div_euclid rem_euclid;

    fn powf(self, exponent: T) -> Self {
        self.map(|x: T| x.powf(exponent))
    }

    fn fract_gl(self) -> Self {
        self.map(|x: T| x - x.floor())
    }

    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::of_dense(from_fn(|k| self.to_dense()[k].mul_add(factor.to_dense()[k], addend.to_dense()[k])))
    }

    fn is_finite(self) -> bool {
        self.to_dense().into_iter().all(|x: T| x.is_finite())
    }

    fn is_nan(self) -> bool {
        self.to_dense().into_iter().any(|x: T| x.is_nan())
    }

    fn abs_diff_eq(self, other: Self, most: T) -> bool {
        difference(self, other).to_dense().into_iter().all(|x: T| x.abs() <= most)
    }

    fn length(self) -> T {
        self.length_squared().sqrt()
    }

    fn length_recip(self) -> T {
        self.length().recip()
    }

    fn distance(self, other: Self) -> T {
        difference(self, other).length()
    }

    fn normalize(self) -> Self {
        scaled(self, self.length_recip())
    }

    fn try_normalize(self) -> Option<Self> {
        // Testing the length first makes no infinity of a zero vector.
        let length = self.length();
        if length > T::NOUGHT && length.is_finite() { Some(scaled(self, length.recip())) } else { None }
    }

    fn normalize_or(self, fallback: Self) -> Self {
        self.try_normalize().unwrap_or(fallback)
    }

    fn normalize_or_zero(self) -> Self {
        self.normalize_or(Self::splat(T::NOUGHT))
    }

    fn normalize_and_length(self) -> (Self, T) {
        self.try_normalize().map_or((Self::splat(T::NOUGHT).with_x(T::UNIT), T::NOUGHT), |unit| (unit, self.length()))
    }

    fn is_normalized(self) -> bool {
        (self.length_squared() - T::UNIT).abs() <= cast::<T, f64>(2e-4)
    }

    fn clamp_length(self, min: T, max: T) -> Self {
        if self.length_squared() < min * min { self.clamp_length_min(min) } else { self.clamp_length_max(max) }
    }

    fn clamp_length_min(self, min: T) -> Self {
        if self.length_squared() < min * min { with_length(self, min) } else { self }
    }

    fn clamp_length_max(self, max: T) -> Self {
        if self.length_squared() > max * max { with_length(self, max) } else { self }
    }

    fn project_onto(self, other: Self) -> Self {
        scaled(other, self.dot(other) / other.length_squared())
    }

    fn project_onto_normalized(self, other: Self) -> Self {
        scaled(other, self.dot(other))
    }

    fn reject_from(self, other: Self) -> Self {
        difference(self, self.project_onto(other))
    }

    fn reject_from_normalized(self, other: Self) -> Self {
        difference(self, self.project_onto_normalized(other))
    }

    fn reflect(self, normal: Self) -> Self {
        let height = self.dot(normal);
        difference(self, scaled(normal, height + height))
    }

    fn refract(self, normal: Self, ratio: T) -> Self {
        let cosine = self.dot(normal);
        let square = T::UNIT - ratio * ratio * (T::UNIT - cosine * cosine);
        if square >= T::NOUGHT {
            difference(scaled(self, ratio), scaled(normal, ratio * cosine + square.sqrt()))
        } else {
            Self::splat(T::NOUGHT)
        }
    }

    fn lerp(self, end: Self, share: T) -> Self {
        both(self, end, |a: T, b: T| a * (T::UNIT - share) + b * share)
    }

    fn midpoint(self, other: Self) -> Self {
        both(self, other, |a: T, b: T| (a + b) * cast::<T, f64>(0.5))
    }
}

#[function(builtin)]
fn with_length<T: Real, const N: usize, V: Vector<T, N>>(vector: V, wanted: T) -> V {
    let length = vector.length();
    vector.map(|x: T| wanted * (x / length))
}

/// The arc cosine of a number that rounding may have taken past 1.
#[function(builtin)]
pub(super) fn angle_of<T: Real>(cosine: T) -> T {
    cosine.clamp(-T::UNIT, T::UNIT).acos()
}

/// The methods of one length, with its casts.
macro_rules! sized_methods {
    ($name:ident $len:literal: $($cast:ident $to:ident)*; $($others:tt)*) => {
        #[remote(pub trait $name)]
        impl<T: Component, V: Vector<T, $len>> V {
            $(
                fn $cast(self) -> $to {
                    $to::of_dense(self.to_dense().map(|x: T| cast(x)))
                }
            )*

            $($others)*
        }
    };
}

sized_methods! {
    Vector2Methods 2: as_vec2 Vec2 as_dvec2 DVec2 as_ivec2 IVec2 as_uvec2 UVec2;

    fn new(x: T, y: T) -> Self {
        Self::of_dense([x, y])
    }

    fn extend(self, z: T) -> T::Vector3 {
        let [x, y] = self.to_dense();
        T::Vector3::of_dense([x, y, z])
    }

    fn perp(self) -> Self {
        let [x, y] = self.to_dense();
        Self::of_dense([cast::<T, f64>(-0.0) - y, x])
    }

    fn perp_dot(self, other: Self) -> T {
        self.perp().dot(other)
    }

    fn rotate(self, other: Self) -> Self {
        let [x, y] = other.to_dense();
        both(self, self.perp(), |along: T, across: T| along * x + across * y)
    }
}

sized_methods! {
    Vector3Methods 3: as_vec3 Vec3 as_vec3a Vec3A as_dvec3 DVec3 as_ivec3 IVec3 as_uvec3 UVec3;

    fn new(x: T, y: T, z: T) -> Self {
        Self::of_dense([x, y, z])
    }

    fn with_z(self, z: T) -> Self {
        replaced(self, 2, z)
    }

    fn extend(self, w: T) -> T::Vector4 {
        let [x, y, z] = self.to_dense();
        T::Vector4::of_dense([x, y, z, w])
    }

    fn truncate(self) -> T::Vector2 {
        T::Vector2::from_slice(&self.to_dense())
    }

    fn xy(self) -> T::Vector2 {
        self.truncate()
    }

    fn xz(self) -> T::Vector2 {
        let [x, _, z] = self.to_dense();
        T::Vector2::of_dense([x, z])
    }

    fn yz(self) -> T::Vector2 {
        let [_, y, z] = self.to_dense();
        T::Vector2::of_dense([y, z])
    }

    fn cross(self, other: Self) -> Self {
        Self::of_dense(crossed(self.to_dense(), other.to_dense()))
    }
}

sized_methods! {
    Vector4Methods 4: as_vec4 Vec4 as_dvec4 DVec4 as_ivec4 IVec4 as_uvec4 UVec4;

    fn new(x: T, y: T, z: T, w: T) -> Self {
        Self::of_dense([x, y, z, w])
    }

    fn with_z(self, z: T) -> Self {
        replaced(self, 2, z)
    }

    fn xyz(self) -> T::Vector3 {
        self.truncate()
    }

    fn with_w(self, w: T) -> Self {
        replaced(self, 3, w)
    }

    fn truncate(self) -> T::Vector3 {
        T::Vector3::from_slice(&self.to_dense())
    }
}

#[remote(pub trait FloatVector2Methods)]
impl<T: Real + Component, V: Vector<T, 2>> V {
    fn from_angle(angle: T) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::of_dense([cos, sin])
    }

    fn to_angle(self) -> T {
        let [x, y] = self.to_dense();
        y.atan2(x)
    }

    fn angle_to(self, other: Self) -> T {
        angle_of(self.dot(other) / (self.length() * other.length())) * self.perp_dot(other).signum()
    }
}

#[remote(pub trait FloatVector3Methods)]
impl<T: Real, V: Vector<T, 3>> V {
    fn angle_between(self, other: Self) -> T {
        angle_of(self.dot(other) / (self.length() * other.length()))
    }

    fn any_orthogonal_vector(self) -> Self {
        let [x, y, z] = self.to_dense();
        Self::of_dense(if x.abs() > y.abs() { [-z, T::NOUGHT, x] } else { [T::NOUGHT, z, -y] })
    }
}

macro_rules! comparisons {
    ($($name:ident $sign:tt)*) => {
        #[remote(pub trait ComparisonMethods)]
        impl<T: Number, const N: usize, V: Comparable<T, N>> V {
            $(
                fn $name(self, other: Self) -> V::Mask {
                    V::Mask::of_dense(zipped(self.to_dense(), other.to_dense(), |a: T, b: T| a $sign b))
                }
            )*

            fn select(mask: V::Mask, if_true: Self, if_false: Self) -> Self {
                Self::of_dense(from_fn(|k| if mask.to_dense()[k] { if_true.to_dense()[k] } else { if_false.to_dense()[k] }))
            }
        }
    };
}

comparisons!(cmpeq == cmpne != cmplt < cmple <= cmpgt > cmpge >=);

#[remote(pub trait MaskMethods)]
impl<const N: usize, M: Mask<N>> M {
    fn splat(bit: bool) -> Self {
        Self::of_dense([bit; N])
    }

    fn bitmask(self) -> u32 {
        summed::<u32, N>(from_fn(|k| (self.to_dense()[k] as u32) << k))
    }

    fn any(self) -> bool {
        self.bitmask() != 0
    }

    fn all(self) -> bool {
        self.bitmask() == (1 << N) - 1
    }

    fn test(self, index: usize) -> bool {
        self.to_dense()[index]
    }
}

macro_rules! mask_constructors {
    ($($name:ident $len:literal: $($field:ident)*;)*) => {$(
        #[remote(pub trait $name)]
        impl<M: Mask<$len>> M {
            fn new($($field: bool),*) -> Self {
                Self::of_dense([$($field),*])
            }
        }
    )*};
}

mask_constructors! {
    Mask2Methods 2: x y;
    Mask3Methods 3: x y z;
    Mask4Methods 4: x y z w;
}
