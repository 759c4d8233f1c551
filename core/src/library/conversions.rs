//! Conversions between values.

use super::mirrors;
use super::numbers::{FloatFormat, Number, Primitive};
use crate::support::Intrinsic;
use crate::{Value, function};

/// `as`, for generic code.
#[function(builtin)]
#[intrinsic(Intrinsic::Cast(To::SCALAR))]
pub fn cast<To: Primitive, T: Primitive>(value: T) -> To {
    value.cast_to()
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
}

/// `T::from(0.5)` of num-traits. It is a supertrait of `Real` and is never imported, so rustc finds
/// it for a generic `T`, and `From` for a named type, as it does outside kernels.
#[function(builtin)]
pub trait NumCastMethod: FloatFormat {
    fn from<T: Number>(value: T) -> Option<Self> {
        Some(cast(value))
    }
}

impl<T: FloatFormat> NumCastMethod for T {}

#[function(builtin)]
pub trait ValueMethods: Value {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Value> ValueMethods for T {}

#[function(builtin)]
impl<T: Primitive> mirrors::Default for T {
    fn default() -> T {
        T::NOUGHT
    }
}

#[function(builtin)]
impl<T: mirrors::Default + Value, const N: usize> mirrors::Default for [T; N] {
    fn default() -> Self {
        [T::default(); N]
    }
}

#[function(builtin)]
impl<T: Value> mirrors::Default for Option<T> {
    fn default() -> Self {
        None
    }
}

macro_rules! tuple_defaults {
    ($(($($parameter:ident)*))*) => {$(
        #[function(builtin)]
        impl<$($parameter: mirrors::Default),*> mirrors::Default for ($($parameter,)*) {
            fn default() -> Self {
                ($($parameter::default(),)*)
            }
        }
    )*};
}

tuple_defaults!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
