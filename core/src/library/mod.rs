//! The kernel language's library: the operators and methods of std and num-traits, as kernels have
//! them.
//!
//! A few operations are *intrinsics*, with native code here and a translation in the lowering. All
//! the rest is written once, in the kernel language, so the backends cannot differ on it.

#![deny(unsafe_code)]

pub mod accumulator;
pub mod applied;
mod arrays;
mod complex;
mod conversions;
mod dual;
#[allow(unsafe_code)]
pub mod extremes;
mod floats;
pub mod foreign;
#[allow(unsafe_code)]
pub(crate) mod fused;
pub(crate) mod indexing;
mod integers;
mod iterable;
mod iterators;
pub mod mirrors;
mod neighbours;
mod numbers;
mod open_range;
mod operators;
mod options;
mod progression;
mod results;
#[allow(unsafe_code)]
pub mod standard;
mod transcendental;

pub(crate) use conversions::cast;
pub use dual::Dual;
pub use floats::Floating;
pub use iterable::{Iterable, OnHost};
pub(crate) use iterators::{Exclusive, inclusive_bounds};
pub(crate) use numbers::{BeyondRank, NumberMethods, wrapping_add, wrapping_mul};
pub use numbers::{Integer, Number, Primitive, Real};
pub use open_range::OpenRange;
pub(crate) use progression::terms;
pub use progression::{Progression, count_of};
pub use results::{FromFailure, Outcome};

/// The traits that stand for foreign ones in a path such as `Ord::max`.
pub mod traits {
    pub use super::conversions::{CloneMethod, IntoMethod};
    pub use super::floats::FloatMethods;
    pub use super::integers::IntegerMethods;
    pub use super::numbers::{Identities, NumberMethods};
}

pub mod methods {
    pub use super::arrays::{ArrayMethods as _, BorrowedMethods as _, PartMethods as _, SliceMethods as _};
    pub use super::complex::{ComplexFunctions as _, ComplexMethods as _};
    pub use super::conversions::{CloneMethod as _, DefaultMethod as _, InclusiveRangeMethods as _, IntoMethod as _};
    pub use super::floats::{FloatMethods as _, Floating as _};
    pub use super::integers::{IntegerMethods as _, SignedMethods as _, UnsignedMethods as _};
    pub use super::iterators::{AdaptorMethods as _, ConsumerMethods as _, RangeMethods as _};
    pub use super::mirrors::{
        Add as _, AddAssign as _, Div as _, DivAssign as _, From as _, Mul as _, MulAssign as _, Neg as _, Not as _,
        PartialEq as _, PartialOrd as _, Rem as _, Sub as _, SubAssign as _,
    };
    pub use super::neighbours::Neighbours as _;
    pub use super::numbers::{Identities as _, NumberMethods as _};
    pub use super::options::{BoolMethods as _, OptionMethods as _, OrderingMethods as _};
    pub use super::results::ResultMethods as _;
    pub use super::transcendental::Transcendental as _;
}
