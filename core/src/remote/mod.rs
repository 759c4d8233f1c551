//! The types of other crates as values: what `#[remote]` calls, and the crates that einkorn has a feature for.

#[cfg(any(feature = "glam", feature = "nalgebra"))]
#[forbid(unsafe_code)]
mod dense;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "half")]
mod half;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(any(feature = "glam", feature = "nalgebra"))]
#[forbid(unsafe_code)]
mod reductions;

use std::any::type_name;

pub use bytemuck::Pod;
use einkorn_frontend::Intrinsic;

use crate::{Value, function};

/// The traits that hold those crates' methods.
pub mod methods {
    #[cfg(feature = "glam")]
    pub use super::glam::methods::*;
    #[cfg(feature = "half")]
    pub use super::half::{Bf16Methods as _, F16Methods as _};
    #[cfg(feature = "nalgebra")]
    pub use super::nalgebra::methods::*;
}

/// A type that is read as a struct of ours.
///
/// # Safety
///
/// If `HAS_THOSE_PLACES` is true and the two types have one size, the bytes of either are a valid value of the other.
pub unsafe trait Remote: Copy {
    type Fields: Value;
    const HAS_THOSE_PLACES: bool;
}

/// Gives `value`, and does not build unless an `R` can be read as its fields.
pub const fn checked<R: Remote, T>(value: T) -> T {
    const {
        assert!(
            R::HAS_THOSE_PLACES
                && size_of::<R>() == size_of::<R::Fields>()
                && align_of::<R>() >= align_of::<R::Fields>(),
            "the fields under `#[einkorn::remote]` are not laid out as the other crate's are; list all of them, in their order in memory"
        );
    }
    value
}

#[inline(always)]
pub fn fields_of<R: Remote>(value: &R) -> &R::Fields {
    // SAFETY: the trait's promise, whose conditions `checked` tests, along with the alignment.
    unsafe { &*std::ptr::from_ref(checked::<R, _>(value)).cast() }
}

#[function]
#[intrinsic(Intrinsic::Read)]
pub fn assembled<R: Remote>(fields: R::Fields) -> R {
    // SAFETY: the trait's promise, whose conditions `checked` tests.
    unsafe { std::mem::transmute_copy(&checked::<R, _>(fields)) }
}

#[function]
#[intrinsic(Intrinsic::Read)]
pub fn disassembled<R: Remote>(value: R) -> R::Fields {
    *fields_of(&value)
}

/// # Panics
///
/// Unless `field` is at `offset`. A field that is reached through `Deref` has no offset that rustc could check.
pub fn assert_field<T: Pod, F>(field: fn(&T) -> &F, offset: usize) {
    let sample = T::zeroed();
    let found = std::ptr::from_ref(field(&sample)).addr().wrapping_sub((&raw const sample).addr());
    assert!(
        found == offset,
        "the fields under `#[einkorn::remote({})]` are not in their order in memory",
        type_name::<T>()
    );
}
