//! The vectors and matrices of `nalgebra` whose sizes are fixed.

mod matrices;
mod operators;

use nalgebra::{ArrayStorage, SMatrix};

use super::assembled;
use super::dense::Dense;
use super::reductions::reductions;
use crate::function;
use crate::library::Number;
use crate::macros::remote;

pub mod methods {
    pub use super::matrices::{
        FloatMatrixMethods as _, FloatSquareMethods as _, Matrix2Methods as _, Matrix3Methods as _,
        Matrix4Methods as _, MatrixMethods as _, SquareMethods as _, Vector2Methods as _, Vector3Methods as _,
        Vector4Methods as _, Vector5Methods as _, Vector6Methods as _, VectorMethods as _,
    };
}

#[remote(ArrayStorage<T, R, C>)]
pub struct Columns<T, const R: usize, const C: usize>(pub [[T; R]; C]);

// The lowering finds the coordinates, such as `x` and `m12`, which nalgebra has behind `Deref`.
#[remote(SMatrix<T, R, C>, pod)]
pub struct Fields<T, const R: usize, const C: usize> {
    pub data: ArrayStorage<T, R, C>,
}

#[function(builtin)]
impl<T: Number, const R: usize, const C: usize> Dense for SMatrix<T, R, C> {
    type Array = [[T; R]; C];

    fn to_dense(self) -> [[T; R]; C] {
        self.data.0
    }

    fn of_dense(columns: [[T; R]; C]) -> Self {
        assembled::<Self>(Fields { data: ArrayStorage(columns) })
    }
}

reductions!([T: Number, const R: usize, const C: usize] SMatrix<T, R, C>: [[T; R]; C], false);
