//! Policies: which indices a pattern runs over. Each is a `Copy` value that owns its bounds.

#![deny(unsafe_code)]

mod domain;
mod md_range;
mod nested;
mod ordinal;
#[allow(unsafe_code)]
mod point;
mod range;
mod stepped;
mod team;
#[allow(unsafe_code)]
mod team_handle;

pub use md_range::MdRange;
pub use nested::{NestedPolicy, TeamThreadRange, TeamVectorRange, ThreadVectorRange};
pub(crate) use ordinal::{Numbering, Ordinal};
pub use point::Index;
pub(crate) use point::{Point, Run, repeat, run_at, run_with_argument, runs};
pub use range::Range;
pub use team::Team;
pub use team_handle::TeamHandle;

use crate::space::{Domain, MAX_RANK, TeamShape};
use crate::{Body, Kernel, Result};

/// What a pattern can run over: `lo..hi` or `lo..=hi`, with any `step_by` or `rev`; an array of such ranges; a
/// [`Range`], an [`MdRange`] or a [`Team`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a policy",
    note = "write a range such as `0..n`, an array of ranges, or `Team::new(league_size)`"
)]
pub trait Policy: Sized + sealed::Sealed {
    /// What the kernel is given: an integer, an array of them, or a `&TeamHandle`.
    type Index: Point;

    /// The policy's indices, or the reason why the policy is illegal.
    #[doc(hidden)]
    fn domain(self) -> Result<Domain, String>;

    /// `kernel`, as one that takes the points of the domain, where those are not the policy's indices.
    #[doc(hidden)]
    #[inline(always)]
    fn numbered<T, B: Body>(
        &self,
        kernel: Kernel<Self::Index, T, B>,
    ) -> Kernel<Self::Index, T, impl Body + use<Self, T, B>> {
        kernel
    }

    /// The same, for a kernel with a second argument.
    #[doc(hidden)]
    #[inline(always)]
    fn numbered_with<X, B: Body>(
        &self,
        kernel: Kernel<(Self::Index, X), (), B>,
    ) -> Kernel<(Self::Index, X), (), impl Body + use<Self, X, B>> {
        kernel
    }
}

mod sealed {
    pub trait Sealed {}
}

/// A policy with points of type `P`, which has already been turned into its domain.
pub(crate) struct Resolved<P>(Domain, std::marker::PhantomData<P>);

impl<P> Resolved<P> {
    pub(crate) fn new(domain: Domain) -> Self {
        Self(domain, std::marker::PhantomData)
    }
}

impl<P> sealed::Sealed for Resolved<P> {}

impl<P: Point> Policy for Resolved<P> {
    type Index = P;

    fn domain(self) -> Result<Domain, String> {
        Ok(self.0)
    }
}
