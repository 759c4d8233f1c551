//! The operators and the traits of std. An impl for all types of a shape would overlap the one for all numbers, so each
//! type has its own.

use crate::function;
use crate::remote::dense::Dense;

/// What can stand on the right of a vector `V`: a `V` or one of its numbers, or a reference to either.
#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot combine a `{V}` with a `{Self}`",
    note = "the other side must be a `{V}` too, or a number of the type of its components"
)]
pub trait Operand<V: Dense>: Sized {
    fn spread(self) -> V::Array;
}

/// Implements a mirror of std's, whose one method has the signature and the body given.
macro_rules! mirror {
    ([$($generics:tt)*] $mirror:ident$(<$right:ty>)? for $left:ty $(=> $output:ty)?: $($method:tt)*) => {
        #[crate::function(builtin)]
        impl<$($generics)*> crate::library::mirrors::$mirror$(<$right>)? for $left {
            $(type Output = $output;)?

            $($method)*
        }
    };
}

/// `op=` for whatever `op` takes.
macro_rules! assignments {
    ($ty:ident: $($operator:ident $assign:ident $method:ident $sign:tt)*) => {$(
        #[crate::function(builtin)]
        impl<Right> crate::library::mirrors::$assign<Right> for $ty
        where
            Self: crate::library::mirrors::$operator<Right, Output = Self>,
        {
            fn $method(&mut self, other: Right) {
                *self = *self $sign other;
            }
        }
    )*};
}

/// What vectors, matrices and quaternions all have. A sum starts from zero, and a product from `$one`.
macro_rules! common {
    ($ty:ident: $one:ident, $default:ident) => {
        mirror!([] PartialEq for $ty: fn eq(&self, other: &Self) -> bool { self.to_dense() == other.to_dense() });
        mirror!([] Default for $ty: fn default() -> Self { $ty::$default });
        assignments!($ty: Add AddAssign add_assign + Sub SubAssign sub_assign - Mul MulAssign mul_assign * Div DivAssign div_assign /);
        common!(@folds $ty $one: [] $ty, ['a] &'a $ty);
    };
    (@folds $ty:ident $one:ident: $([$($lifetime:lifetime)?] $item:ty),*) => {$(
        mirror!([$($lifetime)?] Sum<$item> for $ty: fn sum<I: Iterator<Item = $item> + crate::library::Iterable>(items: I) -> Self {
            items.fold(<Self as crate::reducer::Summand>::empty_sum(), |sum: Self, item| sum + item)
        });
        mirror!([$($lifetime)?] Product<$item> for $ty: fn product<I: Iterator<Item = $item> + crate::library::Iterable>(items: I) -> Self {
            items.fold($ty::$one, |product: Self, item| product * item)
        });
    )*};
}

macro_rules! vector_operators {
    ($ty:ident: [$number:ident; $len:tt] $($field:ident)*) => {
        const _: () = {
            use crate::remote::dense::zipped;
            use crate::remote::glam::operators::{Operand, assignments, common, mirror};

            common!($ty: ONE, ZERO);
            assignments!($ty: Rem RemAssign rem_assign %);
            vector_operators!(@operands $ty [$number; $len]: |x| $ty => x.to_dense(), &$ty => x.to_dense(), $number => [x; $len], &$number => [*x; $len]);
            vector_operators!(@binary $ty $number: Add add + Sub sub - Mul mul * Div div / Rem rem %);
            vector_operators!(@scaled $ty: &$number, $ty; $number, &$ty; &$number, &$ty);
            vector_operators!(@neg $ty $number);
            vector_operators!(@index $ty $number $len);
            mirror!([] From<[$number; $len]> for $ty: fn from(array: [$number; $len]) -> Self { Self::of_dense(array) });
            mirror!([] From<$ty> for [$number; $len]: fn from(vector: $ty) -> Self { vector.to_dense() });
            vector_operators!(@tuples $ty ($(vector_operators!(@instead $field $number)),*): $($field)*);
        };
    };
    (@instead $field:ident $number:ident) => { $number };
    (@tuples $ty:ident $tuple:ty: $($field:ident)*) => {
        mirror!([] From<$tuple> for $ty: fn from(($($field),*): $tuple) -> Self { Self::of_dense([$($field),*]) });
        mirror!([] From<$ty> for $tuple: fn from(vector: $ty) -> Self { ($(vector.$field),*) });
    };
    (@operands $ty:ident $array:ty: |$x:ident| $($operand:ty => $spread:expr),*) => {$(
        #[crate::function(builtin)]
        impl Operand<$ty> for $operand {
            fn spread(self) -> $array {
                let $x = self;
                $spread
            }
        }
    )*};
    (@binary $ty:ident $number:ident: $($operator:ident $method:ident $sign:tt)*) => {$(
        mirror!([Right: Operand<$ty>] $operator<Right> for $ty => $ty: fn $method(self, other: Right) -> $ty {
            $ty::of_dense(zipped(self.to_dense(), other.spread(), |a: $number, b: $number| a $sign b))
        });
        mirror!([Right: Operand<$ty>] $operator<Right> for &$ty => $ty: fn $method(self, other: Right) -> $ty { *self $sign other });
        mirror!([] $operator<$ty> for $number => $ty: fn $method(self, other: $ty) -> $ty { $ty::splat(self) $sign other });
    )*};
    (@scaled $ty:ident: $($left:ty, $right:ty);*) => {$(
        mirror!([] Mul<$right> for $left => $ty: fn mul(self, other: $right) -> $ty { other * self });
    )*};
    (@neg $ty:ident u32) => {};
    (@neg $ty:ident $number:ident) => {
        mirror!([] Neg for $ty => $ty: fn neg(self) -> $ty { self.map(|x: $number| -x) });
    };
    (@index $ty:ident $number:ident 2) => { vector_operators!(@arms $ty $number: 0 x 1 y); };
    (@index $ty:ident $number:ident 3) => { vector_operators!(@arms $ty $number: 0 x 1 y 2 z); };
    (@index $ty:ident $number:ident 4) => { vector_operators!(@arms $ty $number: 0 x 1 y 2 z 3 w); };
    (@arms $ty:ident $number:ident: $($index:literal $field:ident)*) => {
        mirror!([] Index<usize> for $ty => $number: fn index(&self, index: usize) -> &$number {
            match index { $($index => &self.$field,)* _ => panic!("index {index} is out of bounds for a vector") }
        });
        mirror!([] IndexMut<usize> for $ty: fn index_mut(&mut self, index: usize) -> &mut $number {
            match index { $($index => &mut self.$field,)* _ => panic!("index {index} is out of bounds for a vector") }
        });
    };
}

macro_rules! mask_operators {
    ($ty:ident) => {
        const _: () = {
            use crate::remote::dense::zipped;
            use crate::remote::glam::operators::{assignments, mirror};

            mirror!([] PartialEq for $ty: fn eq(&self, other: &Self) -> bool { self.to_dense() == other.to_dense() });
            mirror!([] Not for $ty => $ty: fn not(self) -> $ty { Self::of_dense(self.to_dense().map(|bit: bool| !bit)) });
            mask_operators!(@binary $ty: BitAnd bitand & BitOr bitor | BitXor bitxor ^);
            assignments!($ty: BitAnd BitAndAssign bitand_assign & BitOr BitOrAssign bitor_assign | BitXor BitXorAssign bitxor_assign ^);
        };
    };
    (@binary $ty:ident: $($operator:ident $method:ident $sign:tt)*) => {$(
        mirror!([] $operator for $ty => $ty: fn $method(self, other: $ty) -> $ty {
            Self::of_dense(zipped(self.to_dense(), other.to_dense(), |a: bool, b: bool| a $sign b))
        });
    )*};
}

/// An operator from its form for two values, with the form for a reference on the right.
macro_rules! binary {
    ($($operator:ident $method:ident $sign:tt: |$a:ident: $left:ty, $b:ident: $right:ty| -> $output:ty { $result:expr })*) => {$(
        mirror!([] $operator<$right> for $left => $output: fn $method(self, $b: $right) -> $output { let $a = self; $result });
        mirror!([] $operator<&$right> for $left => $output: fn $method(self, other: &$right) -> $output { self $sign *other });
    )*};
}

macro_rules! matrix_operators {
    ($ty:ident: $float:ident $column:ident) => {
        const _: () = {
            use crate::remote::dense::applied;
            use crate::remote::glam::matrices::{entrywise, pairwise};
            use crate::remote::glam::operators::{assignments, binary, common, mirror};

            common!($ty: IDENTITY, IDENTITY);
            mirror!([] Neg for $ty => $ty: fn neg(self) -> $ty { entrywise(self, |x: $float| -x) });
            binary! {
                Add add +: |a: $ty, b: $ty| -> $ty { pairwise(a, b, |a: $float, b: $float| a + b) }
                Sub sub -: |a: $ty, b: $ty| -> $ty { pairwise(a, b, |a: $float, b: $float| a - b) }
                Mul mul *: |a: $ty, b: $ty| -> $ty { $ty::of_dense(b.to_dense().map(|column| applied(a.to_dense(), column))) }
                Mul mul *: |a: $ty, b: $column| -> $column { $column::of_dense(applied(a.to_dense(), b.to_dense())) }
                Mul mul *: |a: $ty, b: $float| -> $ty { a.mul_scalar(b) }
                Mul mul *: |a: $float, b: $ty| -> $ty { b.mul_scalar(a) }
                Div div /: |a: $ty, b: $float| -> $ty { a.div_scalar(b) }
            }
        };
    };
}

macro_rules! quaternion_operators {
    ($ty:ident: $float:ident $vector:ident) => {
        const _: () = {
            use crate::remote::dense::zipped;
            use crate::remote::glam::operators::{assignments, binary, common, mirror};

            common!($ty: IDENTITY, IDENTITY);
            mirror!([] Neg for $ty => $ty: fn neg(self) -> $ty { $ty::of_dense(self.to_dense().map(|x: $float| -x)) });
            binary! {
                Add add +: |a: $ty, b: $ty| -> $ty { $ty::of_dense(zipped(a.to_dense(), b.to_dense(), |a: $float, b: $float| a + b)) }
                Sub sub -: |a: $ty, b: $ty| -> $ty { a + -b }
                Mul mul *: |a: $ty, b: $ty| -> $ty { a.mul_quat(b) }
                Mul mul *: |a: $ty, b: $vector| -> $vector { a.mul_vec3(b) }
                Mul mul *: |a: $ty, b: $float| -> $ty { $ty::of_dense(a.to_dense().map(|x: $float| x * b)) }
                Div div /: |a: $ty, b: $float| -> $ty { $ty::of_dense(a.to_dense().map(|x: $float| x / b)) }
            }
        };
    };
}

pub(super) use {
    assignments, binary, common, mask_operators, matrix_operators, mirror, quaternion_operators, vector_operators,
};
