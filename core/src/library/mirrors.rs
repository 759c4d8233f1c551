//! Mirrors of std's traits, which hold the shims that cannot be added to std's traits. An operator in a kernel calls
//! the mirror, and `#[function]` on an impl of std's trait implements the mirror too.

use std::cmp::Ordering;

use super::Iterable;
use crate::function;

macro_rules! operators {
    ($($operator:ident $method:ident $assign:ident $assign_method:ident $message:literal $assign_message:literal;)*) => {$(
        #[function(builtin)]
        #[diagnostic::on_unimplemented(
            message = $message,
            note = "both sides must have one type; for a type of your own, put `#[einkorn::function]` on the operator's `impl`"
        )]
        pub trait $operator<Rhs = Self>: Sized {
            type Output;

            fn $method(self, other: Rhs) -> Self::Output;
        }

        #[function(builtin)]
        #[diagnostic::on_unimplemented(
            message = $assign_message,
            note = "both sides must have one type; for a type of your own, put `#[einkorn::function]` on the operator's `impl`"
        )]
        pub trait $assign<Rhs = Self> {
            fn $assign_method(&mut self, other: Rhs);
        }
    )*};
}

operators! {
    Add add AddAssign add_assign "a kernel cannot compute `{Self} + {Rhs}`" "a kernel cannot compute `{Self} += {Rhs}`";
    Sub sub SubAssign sub_assign "a kernel cannot compute `{Self} - {Rhs}`" "a kernel cannot compute `{Self} -= {Rhs}`";
    Mul mul MulAssign mul_assign "a kernel cannot compute `{Self} * {Rhs}`" "a kernel cannot compute `{Self} *= {Rhs}`";
    Div div DivAssign div_assign "a kernel cannot compute `{Self} / {Rhs}`" "a kernel cannot compute `{Self} /= {Rhs}`";
    Rem rem RemAssign rem_assign "a kernel cannot compute `{Self} % {Rhs}`" "a kernel cannot compute `{Self} %= {Rhs}`";
    BitAnd bitand BitAndAssign bitand_assign "a kernel cannot compute `{Self} & {Rhs}`" "a kernel cannot compute `{Self} &= {Rhs}`";
    BitOr bitor BitOrAssign bitor_assign "a kernel cannot compute `{Self} | {Rhs}`" "a kernel cannot compute `{Self} |= {Rhs}`";
    BitXor bitxor BitXorAssign bitxor_assign "a kernel cannot compute `{Self} ^ {Rhs}`" "a kernel cannot compute `{Self} ^= {Rhs}`";
    Shl shl ShlAssign shl_assign "a kernel cannot compute `{Self} << {Rhs}`" "a kernel cannot compute `{Self} <<= {Rhs}`";
    Shr shr ShrAssign shr_assign "a kernel cannot compute `{Self} >> {Rhs}`" "a kernel cannot compute `{Self} >>= {Rhs}`";
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot negate a `{Self}`",
    note = "for a type of your own, put `#[einkorn::function]` on its `impl Neg`"
)]
pub trait Neg: Sized {
    type Output;

    fn neg(self) -> Self::Output;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot apply `!` to a `{Self}`",
    note = "for a type of your own, put `#[einkorn::function]` on its `impl Not`"
)]
pub trait Not: Sized {
    type Output;

    fn not(self) -> Self::Output;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare `{Self}` with `{Rhs}`",
    note = "both sides must have one type; for a type of your own, compare values and not references, and put `#[einkorn::function]` above its `#[derive(PartialEq)]` or its `impl PartialEq`"
)]
pub trait PartialEq<Rhs = Self> {
    fn eq(&self, other: &Rhs) -> bool;

    fn ne(&self, other: &Rhs) -> bool {
        !Self::eq(self, other)
    }
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot order `{Self}` and `{Rhs}`",
    note = "both sides must have one type; for a type of your own, write `impl PartialOrd` with `#[einkorn::function]`"
)]
pub trait PartialOrd<Rhs = Self> {
    fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>;

    fn lt(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Ordering::Less))
    }

    fn le(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Ordering::Less | Ordering::Equal))
    }

    fn gt(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Ordering::Greater))
    }

    fn ge(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Ordering::Greater | Ordering::Equal))
    }
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make a `{Self}` from a `{T}`",
    note = "use `as` where the conversion can lose something; for a type of your own, put `#[einkorn::function]` on its `impl From`"
)]
pub trait From<T>: Sized {
    fn from(value: T) -> Self;

    fn __into_is_unhidden() -> impl Sized {}
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot see the `Default` of `{Self}`",
    note = "put `#[einkorn::function]` above its `#[derive(Default)]` or its `impl Default`"
)]
pub trait Default: Sized {
    fn default() -> Self;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot index a `{Self}` this way",
    note = "an array takes a `usize`; for a type of your own, put `#[einkorn::function]` on its `impl Index`"
)]
pub trait Index<I> {
    type Output: ?Sized;

    fn index(&self, index: I) -> &Self::Output;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot write to an element of a `{Self}`",
    note = "an array takes a `usize`; for a type of your own, put `#[einkorn::function]` on its `impl IndexMut`"
)]
pub trait IndexMut<I>: Index<I> {
    fn index_mut(&mut self, index: I) -> &mut Self::Output;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make a `{Self}` by summing items of type `{Item}`",
    note = "for a type of your own, put `#[einkorn::function]` on its `impl std::iter::Sum`"
)]
pub trait Sum<Item = Self>: Sized {
    fn sum<I: Iterator<Item = Item> + Iterable>(items: I) -> Self;
}

#[function(builtin)]
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make a `{Self}` by multiplying items of type `{Item}`",
    note = "for a type of your own, put `#[einkorn::function]` on its `impl std::iter::Product`"
)]
pub trait Product<Item = Self>: Sized {
    fn product<I: Iterator<Item = Item> + Iterable>(items: I) -> Self;
}
