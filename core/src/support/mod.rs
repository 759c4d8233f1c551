//! What the macros' output calls, and what the backends share. None of it is for users, and any of
//! it may change in any release.

mod indexing;
mod inside;
mod order;
mod resolution;
mod rivals;
pub mod stand_ins;
mod witness;

pub use std::ops::{Range, RangeInclusive};
pub use std::option::Option::{self, None, Some};

pub use einkorn_frontend::{
    Describe, Description, Field, Parameters, Reply, Shim, Site as SiteData, Type, Variant, answers, describe, syntax,
};
pub use indexing::{At, Indexed, IndexedMutably, Reached, SliceAt, store, via};
pub use order::Operands;
pub use resolution::{
    Compared, Differ, OfTrait, OfType, Unclaimed, UnlessMarked, like, like_type, same_function, unclaimed,
};
pub use rivals::NotANumber;
pub use witness::{Witness, all_facts, assert_value, assigned, called, linked, once};

pub use crate::capture::{
    Capture, CopyContext, Derived, Encoding, NumberSink, NumberSource, Part, PartVisitor, ScalarVisitor, Value,
    Writable, blank, decode, encode, fields, narrow,
};
pub use crate::fault::{Site, in_call};
pub use crate::for_editors;
pub use crate::kernel::{PartOf, by_name, capture, capture_moved, capture_named, iterate, kernel, printed, type_of};
pub use crate::library::accumulator::{Rounded, SumOfF64};
pub use crate::library::indexing::ByIndex;
pub use crate::library::{
    Floating, FromFailure, Iterable, Number, OnHost, OpenRange, Outcome, applied, extremes, foreign, mirrors,
    traits as library,
};
pub use crate::macros::{answered, listed};
pub use crate::reducer::Summand;
pub use crate::space::{Arguments, Words};
pub use crate::view::{Addend, WriteBack};

/// What `#[remote]` calls.
pub mod remote {
    pub use crate::remote::{Pod, Remote, assembled, assert_field, checked, disassembled, fields_of};
}

/// The traits that a kernel's captures are taken with.
pub mod capturing {
    pub use crate::kernel::by_name::{MayBeFunction as _, NotPassed as _};
    pub use crate::kernel::{CaptureWritten as _, TakeByReference as _};
}

/// The traits whose methods a translated body can call.
pub mod methods {
    pub use super::indexing::{
        BorrowUnbounded as _, FieldOfReference as _, Indexed as _, IndexedMutably as _, OnlyIndex as _,
        ReadUnbounded as _,
    };
    pub use super::inside::{IndexInside as _, IndexInsideMutably as _};
    pub use super::order::Overloaded as _;
    pub use super::resolution::{
        BehindReference as _, ByValue as _, OfKnownType as _, OfTypeParameter as _, Unsized as _,
    };
    pub use super::rivals::{NoRival as _, OfRealParameter as _};
    pub use super::witness::UnitVariant as _;
    pub use crate::kernel::by_name::{MayBeFunction as _, NotPassed as _};
    pub use crate::library::methods::*;
    #[allow(unused_imports, reason = "it is empty without features")]
    pub use crate::remote::methods::*;
    pub use crate::view::IndexRow as _;
}

/// The macros that a body can use. A probe imports them by a glob, which is ambiguous if the user has another.
pub mod standard_macros {
    pub use std::{
        assert, assert_eq, assert_ne, cfg, debug_assert, debug_assert_eq, debug_assert_ne, eprint, eprintln, line,
        matches, print, println, todo, unimplemented, unreachable,
    };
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
