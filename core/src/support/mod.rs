//! What the macros' output calls, and what the backends share. None of it is for users, and any of
//! it may change in any release.

mod description;
mod indexing;
mod slot;
pub mod stand_ins;

pub use std::ops::{Range, RangeFrom, RangeInclusive};
pub use std::option::Option::{self, None, Some};

pub use description::{
    Callee, Describe, Description, Fact, Folding, Format, Intrinsic, ItemsOp, Parameters, Reply, describe,
};
pub use indexing::At;
pub use slot::{Slot, assert_value, assigned, called};

pub use crate::capture::{
    Arguments, Capture, Field, Locality, ScalarVisitor, Type, Value, Variant, Words, Writable, capture, capture_moved,
    capture_named, iterate, printed,
};
pub use crate::fault::Site;
pub use crate::for_editors;
pub use crate::kernel::{Faithful, kernel};
pub use crate::library::{applied, mirrors, standard};
pub use crate::syntax;

/// The traits that a kernel's captures are taken with.
pub mod capturing {
    pub use crate::capture::{CaptureWritten as _, TakeByReference as _};
}

/// The traits whose methods a translated body can call.
pub mod methods {
    pub use super::indexing::IndexArray as _;
    pub use crate::library::methods::*;
    pub use crate::view::IndexRow as _;
}

/// rustc would follow a `Deref` to fields that the description takes for others. So the derives implement
/// this, which conflicts with the blanket impl, and the error prints its name.
pub trait KernelsCannotFollowYourOwnDeref {}

impl<T: std::ops::Deref> KernelsCannotFollowYourOwnDeref for T {}

/// Nothing for rustc. An editor sees the closure that `kernel!` could not translate.
#[doc(hidden)]
#[macro_export]
macro_rules! for_editors {
    (@parsed $($tokens:tt)*) => {
        let _ = $($tokens)*;
    };
    ($($tokens:tt)*) => {
        #[allow(unexpected_cfgs)]
        {
            #[cfg(rust_analyzer)]
            $crate::for_editors!(@parsed $($tokens)*);
        }
    };
}
