//! Conversions between values.

use std::ops::RangeInclusive;

use einkorn_frontend::{Describe, Shim};
use num_complex::Complex;

use super::iterators::inclusive_bounds;
use super::mirrors;
use super::numbers::{FloatFormat, Number, Primitive};
use crate::fault::Site;
use crate::macros::remote;
use crate::{Value, function};

/// `as`, for generic code.
#[function(builtin)]
#[intrinsic(To::describe_cast_from::<T>())]
pub fn cast<To: Primitive, T: Primitive>(value: T) -> To {
    To::cast_from(value)
}

#[function(builtin)]
impl<To: Primitive + From<T>, T: Primitive> mirrors::From<T> for To {
    fn from(value: T) -> To {
        cast(value)
    }
}

#[function(builtin)]
pub trait IntoMethod<To>: Sized {
    fn into(self) -> To;
}

#[function(builtin)]
impl<T, To: mirrors::From<T>> IntoMethod<To> for T {
    fn into(self) -> To {
        <To as mirrors::From<T>>::from(self)
    }

    fn __into_is_unhidden() -> impl Sized {
        To::__into_is_unhidden()
    }
}

/// `T::from(0.5)` of num-traits. This is a supertrait of `Real` and is never imported, so rustc finds it for a generic
/// `T`, and `From` for a named type, as it does outside kernels.
#[function(builtin)]
pub trait NumCastMethod: FloatFormat {
    fn from<T: Number>(value: T) -> Option<Self> {
        Some(cast(value))
    }
}

impl<T: FloatFormat> NumCastMethod for T {}

#[remote(pub trait InclusiveRangeMethods)]
impl<T: Copy> RangeInclusive<T> {
    fn into_inner(self) -> (T, T) {
        let (start, last) = inclusive_bounds(&self);
        (start, last)
    }
}

/// Gives the type back as its parameter. The second impl never applies, so for a bad type the parameter stays unknown,
/// and rustc reports nothing more about it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot see the `Default` of `{Self}`",
    note = "put `#[einkorn::function]` above its `#[derive(Default)]` or its `impl Default`"
)]
pub trait DefaultAs<Same> {}

pub trait NoType {}

pub enum Refused {}

#[diagnostic::do_not_recommend]
impl<T: mirrors::Default> DefaultAs<T> for T {}
#[diagnostic::do_not_recommend]
impl<T: NoType> DefaultAs<Refused> for T {}

/// Every type has the shim of `default`, so that one without a marked impl draws an error that says so.
pub trait DefaultMethod: Sized {
    #[inline(always)]
    fn default_with_einkorn_function_attribute<Same: mirrors::Default>(
        site: Site,
    ) -> (Same, Shim<(), impl Sized, impl Describe>)
    where
        Self: DefaultAs<Same>,
    {
        <Same as mirrors::Default>::default_with_einkorn_function_attribute(site)
    }
}

impl<T> DefaultMethod for T {}

/// A type whose `Clone` is known to make a plain copy. No macro can tell that of a user's type.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot see the `Clone` of `{Self}`",
    note = "every `Value` is `Copy`, so leave out the `.clone()`"
)]
pub trait PlainClone {}

impl<T: Primitive> PlainClone for T {}
impl<T: Primitive> PlainClone for Complex<T> {}
impl<T: PlainClone> PlainClone for Option<T> {}
impl<T: PlainClone, const N: usize> PlainClone for [T; N] {}

#[function(builtin)]
pub trait CloneMethod: Value {
    fn clone(&self) -> Self
    where
        Self: PlainClone,
    {
        *self
    }
}

impl<T: Value> CloneMethod for T {}

#[function(builtin)]
impl<T: Primitive> mirrors::Default for T {
    fn default() -> T {
        T::NOUGHT
    }
}

#[function(builtin)]
impl<T: mirrors::Default + Value, const N: usize> mirrors::Default for [T; N] {
    fn default() -> Self {
        super::standard::from_fn(|_| T::default())
    }
}

#[function(builtin)]
impl<T: Value> mirrors::Default for Option<T> {
    fn default() -> Self {
        None
    }
}

macro_rules! tuples {
    ($(($($parameter:ident)*))*) => {$(
        impl<$($parameter: PlainClone),*> PlainClone for ($($parameter,)*) {}

        #[function(builtin)]
        impl<$($parameter: mirrors::Default),*> mirrors::Default for ($($parameter,)*) {
            fn default() -> Self {
                ($($parameter::default(),)*)
            }
        }
    )*};
}

tuples!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
