//! The operators and the traits of std.

use nalgebra::{SMatrix, SVector};

use crate::function;
use crate::library::{Iterable, Number, mirrors};
use crate::remote::dense::{Dense, applied};

/// An operator from its form for two values, with the forms for references that are listed.
macro_rules! binary {
    ($($generics:tt $operator:ident $method:ident $sign:tt $forms:tt: |$a:ident: $left:ty, $b:ident: $right:ty| -> $output:ty { $result:expr })*) => {$(
        binary!(@one $generics $operator $method $left, $right => $output: |$a, $b| $result);
        binary!(@forms $forms $generics $operator $method $sign $left, $right => $output);
    )*};
    (@forms [$($form:ident)*] $generics:tt $operator:ident $method:ident $sign:tt $left:ty, $right:ty => $output:ty) => {$(
        binary!(@$form $generics $operator $method $sign $left, $right => $output);
    )*};
    (@left $generics:tt $operator:ident $method:ident $sign:tt $left:ty, $right:ty => $output:ty) => {
        binary!(@one $generics $operator $method &$left, $right => $output: |a, b| *a $sign b);
    };
    (@right $generics:tt $operator:ident $method:ident $sign:tt $left:ty, $right:ty => $output:ty) => {
        binary!(@one $generics $operator $method $left, &$right => $output: |a, b| a $sign *b);
    };
    (@both $generics:tt $operator:ident $method:ident $sign:tt $left:ty, $right:ty => $output:ty) => {
        binary!(@one $generics $operator $method &$left, &$right => $output: |a, b| *a $sign *b);
    };
    (@one [$($generics:tt)*] $operator:ident $method:ident $left:ty, $right:ty => $output:ty: |$a:ident, $b:ident| $result:expr) => {
        #[function(builtin)]
        impl<const R: usize, const C: usize, $($generics)*> mirrors::$operator<$right> for $left {
            type Output = $output;

            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $result
            }
        }
    };
}

binary! {
    [T: Number] Add add + [left right both]: |a: SMatrix<T, R, C>, b: SMatrix<T, R, C>| -> SMatrix<T, R, C> {
        a.zip_map(&b, |a: T, b: T| a + b)
    }
    [T: Number] Sub sub - [left right both]: |a: SMatrix<T, R, C>, b: SMatrix<T, R, C>| -> SMatrix<T, R, C> {
        a.zip_map(&b, |a: T, b: T| a - b)
    }
    [T: Number, const K: usize] Mul mul * [left right both]: |a: SMatrix<T, R, K>, b: SMatrix<T, K, C>| -> SMatrix<T, R, C> {
        SMatrix::<T, R, C>::of_dense(b.to_dense().map(|column: [T; K]| applied(a.to_dense(), column)))
    }
    [T: Number] Mul mul * [left]: |a: SMatrix<T, R, C>, b: T| -> SMatrix<T, R, C> { a.map(|x: T| x * b) }
    [T: Number] Div div / [left]: |a: SMatrix<T, R, C>, b: T| -> SMatrix<T, R, C> { a.map(|x: T| x / b) }
}

macro_rules! scalars {
    ($($number:ident)*) => {
        binary! {
            $([] Mul mul * [right]: |a: $number, b: SMatrix<$number, R, C>| -> SMatrix<$number, R, C> { b * a })*
        }
    };
}

scalars!(f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! assignments {
    ($($operator:ident $assign:ident $method:ident $sign:tt)*) => {$(
        #[function(builtin)]
        impl<T: Number, const R: usize, const C: usize, Right> mirrors::$assign<Right> for SMatrix<T, R, C>
        where
            Self: mirrors::$operator<Right, Output = Self>,
        {
            fn $method(&mut self, other: Right) {
                *self = *self $sign other;
            }
        }
    )*};
}

assignments!(Add AddAssign add_assign + Sub SubAssign sub_assign - Mul MulAssign mul_assign * Div DivAssign div_assign /);

macro_rules! negations {
    ($($ty:ty),*) => {$(
        #[function(builtin)]
        impl<T: Number + mirrors::Neg<Output = T>, const R: usize, const C: usize> mirrors::Neg for $ty {
            type Output = SMatrix<T, R, C>;

            fn neg(self) -> SMatrix<T, R, C> {
                self.map(|x: T| -x)
            }
        }
    )*};
}

negations!(SMatrix<T, R, C>, &SMatrix<T, R, C>);

/// One index counts down the columns.
macro_rules! indexing {
    ($($index:pat_param = $ty:ty => [$column:expr][$row:expr];)*) => {$(
        #[function(builtin)]
        impl<T: Number, const R: usize, const C: usize> mirrors::Index<$ty> for SMatrix<T, R, C> {
            type Output = T;

            fn index(&self, $index: $ty) -> &T {
                &self.data.0[$column][$row]
            }
        }

        #[function(builtin)]
        impl<T: Number, const R: usize, const C: usize> mirrors::IndexMut<$ty> for SMatrix<T, R, C> {
            fn index_mut(&mut self, $index: $ty) -> &mut T {
                &mut self.data.0[$column][$row]
            }
        }
    )*};
}

indexing! {
    (row, column) = (usize, usize) => [column][row];
    k = usize => [if C == 1 { 0 } else { k / R }][if C == 1 { k } else { k % R }];
}

#[function(builtin)]
impl<T: Number, const R: usize, const C: usize> mirrors::PartialEq for SMatrix<T, R, C> {
    fn eq(&self, other: &Self) -> bool {
        self.to_dense() == other.to_dense()
    }
}

#[function(builtin)]
impl<T: Number, const R: usize, const C: usize> mirrors::Default for SMatrix<T, R, C> {
    fn default() -> Self {
        Self::zeros()
    }
}

macro_rules! sums {
    ($([$($lifetime:lifetime)?] $item:ty),*) => {$(
        #[function(builtin)]
        impl<$($lifetime,)? T: Number, const R: usize, const C: usize> mirrors::Sum<$item> for SMatrix<T, R, C> {
            fn sum<I: Iterator<Item = $item> + Iterable>(items: I) -> Self {
                items.fold(Self::zeros(), |sum: Self, item| sum + item)
            }
        }
    )*};
}

sums!([] SMatrix<T, R, C>, ['a] &'a SMatrix<T, R, C>);

macro_rules! conversions {
    ($([$($generics:tt)*] |$x:ident: $from:ty| -> $to:ty { $converted:expr })*) => {$(
        #[function(builtin)]
        impl<T: Number, $($generics)*> mirrors::From<$from> for $to {
            fn from($x: $from) -> Self {
                $converted
            }
        }
    )*};
}

conversions! {
    [const R: usize, const C: usize] |columns: [[T; R]; C]| -> SMatrix<T, R, C> { Self::of_dense(columns) }
    [const R: usize, const C: usize] |matrix: SMatrix<T, R, C>| -> [[T; R]; C] { matrix.to_dense() }
    [const N: usize] |array: [T; N]| -> SVector<T, N> { Self::of_dense([array]) }
    [const N: usize] |vector: SVector<T, N>| -> [T; N] { vector.to_dense()[0] }
}
