//! The vectors, matrices and quaternions of `glam`.
//!
//! Each method is written once, for all types of a shape. It keeps the order of operations of glam's scalar code.

mod matrices;
mod operators;
mod quaternions;
mod types;
mod vectors;

use super::dense::Dense;
use crate::library::{Number, Real};

pub mod methods {
    pub use super::matrices::{Matrix2Methods as _, Matrix3Methods as _, Matrix4Methods as _, MatrixMethods as _};
    pub use super::quaternions::QuaternionMethods as _;
    pub use super::vectors::{
        ComparisonMethods as _, FloatVector2Methods as _, FloatVector3Methods as _, FloatVectorMethods as _,
        IntegerVectorMethods as _, Mask2Methods as _, Mask3Methods as _, Mask4Methods as _, MaskMethods as _,
        Vector2Methods as _, Vector3Methods as _, Vector4Methods as _, VectorMethods as _,
    };
}

pub trait Vector<T, const N: usize>: Dense<Array = [T; N]> {}

pub trait Mask<const N: usize>: Dense<Array = [bool; N]> {}

/// A vector whose comparisons give a mask of `bool`s, and not one of SIMD lanes.
pub trait Comparable<T, const N: usize>: Vector<T, N> {
    type Mask: Mask<N>;
}

pub trait Matrix<T, const N: usize>: Dense<Array = [[T; N]; N]> {
    type Column: Vector<T, N>;
}

pub trait Quaternion<T>: Dense<Array = [T; 4]> {}

/// A number, and the vectors that are made of it.
pub trait Component: Number {
    type Vector2: Vector<Self, 2>;
    type Vector3: Vector<Self, 3>;
    type Vector4: Vector<Self, 4>;
}

/// A float, and the other types that are made of it.
pub trait FloatComponent: Component + Real {
    type Matrix3: Matrix<Self, 3>;
    type Matrix4: Matrix<Self, 4>;
    type Quaternion: Quaternion<Self>;
}
