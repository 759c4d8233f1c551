//! Each type as a value, and as an array.

use glam::{
    BVec2, BVec3, BVec4, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat,
    UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4,
};

use super::operators::{mask_operators, matrix_operators, quaternion_operators, vector_operators};
use super::{Comparable, Component, FloatComponent, Mask, Matrix, Quaternion, Vector};
use crate::function;
use crate::macros::remote;
use crate::remote::dense::Dense;
use crate::remote::reductions::reductions;
use crate::remote::{assembled, disassembled};

/// A struct of numbers. glam's SIMD types have their fields behind `Deref`. A `Vec3A` has a fourth lane, like its third.
macro_rules! flat {
    ($ty:ident $(, $pod:ident)?: [$number:ty; $len:literal] $($field:ident)* $(; $spare:ident = $like:ident)?) => {
        const _: () = {
            #[remote($ty $(, $pod)?)]
            pub struct Fields {
                $(pub $field: $number,)*
                $($spare: $number,)?
            }

            #[function(builtin)]
            impl Dense for $ty {
                type Array = [$number; $len];

                fn to_dense(self) -> Self::Array {
                    let fields = disassembled(self);
                    [$(fields.$field),*]
                }

                fn of_dense([$($field),*]: Self::Array) -> Self {
                    assembled::<Self>(Fields { $($field,)* $($spare: $like)? })
                }
            }
        };
    };
}

macro_rules! vectors {
    ($($ty:ident: [$number:ident; $len:tt] $($field:ident)* $(; $spare:ident = $like:ident)? $(=> $mask:ident)?,)*) => {$(
        flat!($ty, pod: [$number; $len] $($field)* $(; $spare = $like)?);
        vector_operators!($ty: [$number; $len] $($field)*);
        reductions!([] $ty: [$number; $len], true);

        impl Vector<$number, $len> for $ty {}

        $(impl Comparable<$number, $len> for $ty {
            type Mask = $mask;
        })?
    )*};
}

vectors! {
    Vec2: [f32; 2] x y => BVec2,
    Vec3: [f32; 3] x y z => BVec3,
    Vec3A: [f32; 3] x y z; spare = z,
    Vec4: [f32; 4] x y z w,
    DVec2: [f64; 2] x y => BVec2,
    DVec3: [f64; 3] x y z => BVec3,
    DVec4: [f64; 4] x y z w => BVec4,
    IVec2: [i32; 2] x y => BVec2,
    IVec3: [i32; 3] x y z => BVec3,
    IVec4: [i32; 4] x y z w => BVec4,
    UVec2: [u32; 2] x y => BVec2,
    UVec3: [u32; 3] x y z => BVec3,
    UVec4: [u32; 4] x y z w => BVec4,
}

macro_rules! masks {
    ($($ty:ident: $len:literal $($field:ident)*,)*) => {$(
        flat!($ty: [bool; $len] $($field)*);
        mask_operators!($ty);

        impl Mask<$len> for $ty {}
    )*};
}

masks! {
    BVec2: 2 x y,
    BVec3: 3 x y z,
    BVec4: 4 x y z w,
}

macro_rules! quaternions {
    ($($ty:ident: $float:ident $vector:ident,)*) => {$(
        flat!($ty, pod: [$float; 4] x y z w);
        quaternion_operators!($ty: $float $vector);
        reductions!([] $ty: [$float; 4], false);

        impl Quaternion<$float> for $ty {}
    )*};
}

quaternions! {
    Quat: f32 Vec3,
    DQuat: f64 DVec3,
}

macro_rules! matrices {
    ($($ty:ident: [$float:ident; $len:literal] $column:ident $($field:ident)*,)*) => {$(
        const _: () = {
            #[remote($ty, pod)]
            pub struct Fields {
                $(pub $field: $column,)*
            }

            #[function(builtin)]
            impl Dense for $ty {
                type Array = [[$float; $len]; $len];

                fn to_dense(self) -> Self::Array {
                    let fields = disassembled(self);
                    [$(fields.$field.to_dense()),*]
                }

                fn of_dense([$($field),*]: Self::Array) -> Self {
                    assembled::<Self>(Fields { $($field: $column::of_dense($field)),* })
                }
            }
        };

        matrix_operators!($ty: $float $column);
        reductions!([] $ty: [[$float; $len]; $len], false);

        impl Matrix<$float, $len> for $ty {
            type Column = $column;
        }
    )*};
}

matrices! {
    Mat2: [f32; 2] Vec2 x_axis y_axis,
    Mat3: [f32; 3] Vec3 x_axis y_axis z_axis,
    Mat4: [f32; 4] Vec4 x_axis y_axis z_axis w_axis,
    DMat2: [f64; 2] DVec2 x_axis y_axis,
    DMat3: [f64; 3] DVec3 x_axis y_axis z_axis,
    DMat4: [f64; 4] DVec4 x_axis y_axis z_axis w_axis,
}

macro_rules! components {
    ($($number:ident: $two:ident $three:ident $four:ident $(, $matrix3:ident $matrix4:ident $quaternion:ident)?;)*) => {$(
        impl Component for $number {
            type Vector2 = $two;
            type Vector3 = $three;
            type Vector4 = $four;
        }

        $(impl FloatComponent for $number {
            type Matrix3 = $matrix3;
            type Matrix4 = $matrix4;
            type Quaternion = $quaternion;
        })?
    )*};
}

components! {
    f32: Vec2 Vec3 Vec4, Mat3 Mat4 Quat;
    f64: DVec2 DVec3 DVec4, DMat3 DMat4 DQuat;
    i32: IVec2 IVec3 IVec4;
    u32: UVec2 UVec3 UVec4;
}
