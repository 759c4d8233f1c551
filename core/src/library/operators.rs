//! The operators of numbers and `bool`, of references to them, and `==` on tuples, arrays and options.
//!
//! Each has one blanket impl, so rustc infers `{integer} + {integer}` as it does the real operator.

use std::cmp::Ordering;

use einkorn_frontend::Intrinsic;
use einkorn_ir::{BinaryOp, UnaryOp};

use super::mirrors;
use super::numbers::{Bits, Integer, Number, Primitive, Signed};
use crate::{fault, function};

/// The compound form of an operator, and its forms with a reference on one side.
macro_rules! derived_forms {
    ($family:ident, $operator:ident $method:ident $sign:tt, $assign:ident $assign_method:ident) => {
        #[function(builtin)]
        impl<T: $family> mirrors::$assign for T {
            fn $assign_method(&mut self, other: T) {
                *self = *self $sign other;
            }
        }

        #[function(builtin)]
        impl<T: $family> mirrors::$assign<&T> for T {
            fn $assign_method(&mut self, other: &T) {
                *self = *self $sign *other;
            }
        }

        #[function(builtin)]
        impl<T: $family> mirrors::$operator<&T> for T {
            type Output = T;

            fn $method(self, other: &T) -> T {
                self $sign *other
            }
        }

        #[function(builtin)]
        impl<T: $family> mirrors::$operator<T> for &T {
            type Output = T;

            fn $method(self, other: T) -> T {
                *self $sign other
            }
        }
    };
}

/// A blanket impl for two references would overlap the one for two numbers.
macro_rules! between_references {
    ($operator:ident $method:ident $sign:tt, $($ty:ty)*) => {$(
        #[function(builtin)]
        impl mirrors::$operator<&$ty> for &$ty {
            type Output = $ty;

            fn $method(self, other: &$ty) -> $ty {
                *self $sign *other
            }
        }
    )*};
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $sign:tt $assign:ident $assign_method:ident;)*) => {$(
        #[function(builtin)]
        impl<T: Number> mirrors::$operator for T {
            type Output = T;

            #[intrinsic(T::describe_intrinsic(Intrinsic::Operator(BinaryOp::$operator)))]
            fn $method(self, other: T) -> T {
                self.operator(BinaryOp::$operator, other, site)
            }
        }

        derived_forms!(Number, $operator $method $sign, $assign $assign_method);
        between_references!($operator $method $sign, f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
    )*};
}

arithmetic! {
    Add add + AddAssign add_assign;
    Sub sub - SubAssign sub_assign;
    Mul mul * MulAssign mul_assign;
    Div div / DivAssign div_assign;
    Rem rem % RemAssign rem_assign;
}

macro_rules! bitwise {
    ($($operator:ident $method:ident $op:ident $sign:tt $assign:ident $assign_method:ident;)*) => {$(
        #[function(builtin)]
        impl<T: Bits> mirrors::$operator for T {
            type Output = T;

            #[intrinsic(Intrinsic::Binary(BinaryOp::$op))]
            fn $method(self, other: T) -> T {
                self $sign other
            }
        }

        derived_forms!(Bits, $operator $method $sign, $assign $assign_method);
        between_references!($operator $method $sign, bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
    )*};
}

bitwise! {
    BitAnd bitand And & BitAndAssign bitand_assign;
    BitOr bitor Or | BitOrAssign bitor_assign;
    BitXor bitxor Xor ^ BitXorAssign bitxor_assign;
}

macro_rules! shifts {
    ($($operator:ident $method:ident $sign:tt $wrapping:ident $text:ident $assign:ident $assign_method:ident;)*) => {$(
        #[function(builtin)]
        impl<T: Integer, Amount: Integer> mirrors::$operator<Amount> for T {
            type Output = T;

            #[intrinsic(Intrinsic::Operator(BinaryOp::$operator))]
            fn $method(self, amount: Amount) -> T {
                let amount: u64 = amount.as_();
                if site.checks_overflow && amount >= T::WIDTH.into() {
                    fault::raise(site.location, fault::$text);
                }
                self.$wrapping(amount as u32)
            }
        }

        #[function(builtin)]
        impl<T: Integer, Amount: Integer> mirrors::$assign<Amount> for T {
            fn $assign_method(&mut self, amount: Amount) {
                *self = *self $sign amount;
            }
        }
    )*};
}

shifts! {
    Shl shl << wrapping_shl SHL_OVERFLOW ShlAssign shl_assign;
    Shr shr >> wrapping_shr SHR_OVERFLOW ShrAssign shr_assign;
}

#[function(builtin)]
impl<T: Signed> mirrors::Neg for T {
    type Output = T;

    #[intrinsic(T::describe_intrinsic(Intrinsic::Negate))]
    fn neg(self) -> T {
        self.negated(site)
    }
}

#[function(builtin)]
impl<T: Bits> mirrors::Not for T {
    type Output = T;

    #[intrinsic(Intrinsic::Unary(UnaryOp::Not))]
    fn not(self) -> T {
        !self
    }
}

macro_rules! negated_references {
    ($($ty:ty)*) => {$(
        #[function(builtin)]
        impl mirrors::Neg for &$ty {
            type Output = $ty;

            fn neg(self) -> $ty {
                -*self
            }
        }
    )*};
}

negated_references!(f32 f64 i8 i16 i32 i64 isize);

macro_rules! comparisons {
    ($([$($generics:tt)*] $ty:ty: $number:ty),*) => {$(
        #[function(builtin)]
        impl<$($generics)*> mirrors::PartialEq for $ty {
            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Eq)))]
            fn eq(&self, other: &Self) -> bool {
                self == other
            }

            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Ne)))]
            fn ne(&self, other: &Self) -> bool {
                self != other
            }
        }

        #[function(builtin)]
        impl<$($generics)*> mirrors::PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                match (*self < *other, *self == *other, *self > *other) {
                    (true, _, _) => Some(Ordering::Less),
                    (_, true, _) => Some(Ordering::Equal),
                    (_, _, true) => Some(Ordering::Greater),
                    _ => None,
                }
            }

            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Lt)))]
            fn lt(&self, other: &Self) -> bool {
                self < other
            }

            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Le)))]
            fn le(&self, other: &Self) -> bool {
                self <= other
            }

            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Gt)))]
            fn gt(&self, other: &Self) -> bool {
                self > other
            }

            #[intrinsic(<$number>::describe_intrinsic(Intrinsic::Binary(BinaryOp::Ge)))]
            fn ge(&self, other: &Self) -> bool {
                self >= other
            }
        }
    )*};
}

macro_rules! compared_references {
    ($($ty:ty)*) => { comparisons!($([] &$ty: $ty),*); };
}

comparisons!([T: Primitive] T: T);
compared_references!(bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! tuples {
    ($(($($field:tt $parameter:ident)*))*) => {$(
        #[function(builtin)]
        impl<$($parameter: mirrors::PartialEq + Copy),*> mirrors::PartialEq for ($($parameter,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }

            fn ne(&self, other: &Self) -> bool {
                $(self.$field != other.$field)||*
            }
        }

        #[function(builtin)]
        impl<$($parameter: mirrors::PartialOrd + Copy),*> mirrors::PartialOrd for ($($parameter,)*) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                $(
                    let order = $parameter::partial_cmp(&self.$field, &other.$field);
                    if !matches!(order, Some(Ordering::Equal)) {
                        return order;
                    }
                )*
                Some(Ordering::Equal)
            }
        }
    )*};
}

tuples!((0 A) (0 A 1 B) (0 A 1 B 2 C) (0 A 1 B 2 C 3 D) (0 A 1 B 2 C 3 D 4 E) (0 A 1 B 2 C 3 D 4 E 5 F));

#[function(builtin)]
impl<T: mirrors::PartialEq + Copy, const N: usize> mirrors::PartialEq for [T; N] {
    fn eq(&self, other: &Self) -> bool {
        for index in 0..N {
            if self[index] != other[index] {
                return false;
            }
        }
        true
    }
}

#[function(builtin)]
impl<T: mirrors::PartialEq + Copy> mirrors::PartialEq for Option<T> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Some(left), Some(right)) => left == right,
            (None, None) => true,
            _ => false,
        }
    }
}

macro_rules! fieldless {
    ($($ty:ty),*) => {$(
        #[function(builtin)]
        impl mirrors::PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                *self as i8 == *other as i8
            }
        }
    )*};
}

fieldless!(Ordering, std::num::FpCategory);
