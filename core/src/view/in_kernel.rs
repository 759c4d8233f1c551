//! `slice` and `slice_mut` in a kernel, and the error that they give there.

use std::array::from_fn;
use std::fmt;

use einkorn_frontend::{Intrinsic, Type};

use super::selection::{BadCut, Cut, Rank, Taken};
use super::{Element, Selection, Subview, SubviewMut, ViewRef};
use crate::capture::{CopyContext, Failure, blank};
use crate::kernel::PrintedAs;
use crate::space::{Arguments, Words};
use crate::{Capture, Error, Result, Value, function};

#[function(builtin)]
impl<T: Element, const N: usize> ViewRef<T, N> {
    pub fn slice<const M: usize>(&self, selection: impl Selection<N, Kept = Rank<M>>) -> Result<Subview<'_, T, M>> {
        let (cuts, shape) = (selection.cuts(), self.shape());
        if are_legal(cuts, shape) { Ok(part(self, taken(cuts, shape))) } else { Err(refusal(cuts, shape)) }
    }

    pub fn slice_mut<const M: usize>(
        &mut self,
        selection: impl Selection<N, Kept = Rank<M>>,
    ) -> Result<SubviewMut<'_, T, M>> {
        let (cuts, shape) = (selection.cuts(), self.shape());
        if are_legal(cuts, shape) { Ok(part_mut(self, taken(cuts, shape))) } else { Err(refusal(cuts, shape)) }
    }
}

/// With no loop, the lowering keeps the constants of each cut.
#[function(builtin)]
fn are_legal<const N: usize>(cuts: [Cut; N], shape: [usize; N]) -> bool {
    let is_legal = |dimension: usize| dimension >= N || cuts[dimension].is_legal(shape[dimension]);
    is_legal(0) & is_legal(1) & is_legal(2) & is_legal(3) & is_legal(4) & is_legal(5)
}

#[function(builtin)]
fn taken<const N: usize>(cuts: [Cut; N], shape: [usize; N]) -> [Taken; N] {
    from_fn(|dimension| cuts[dimension].taken(shape[dimension]))
}

#[function(builtin)]
#[intrinsic(Intrinsic::Subview)]
fn part<'a, T: Element, const N: usize, const M: usize>(
    view: &'a ViewRef<T, N>,
    taken: [Taken; N],
) -> Subview<'a, T, M> {
    Subview::new(view.taken(taken))
}

#[function(builtin)]
#[intrinsic(Intrinsic::Subview)]
fn part_mut<'a, T: Element, const N: usize, const M: usize>(
    view: &'a mut ViewRef<T, N>,
    taken: [Taken; N],
) -> SubviewMut<'a, T, M> {
    SubviewMut::new(view.taken(taken))
}

#[function(builtin)]
fn refusal<const N: usize>(cuts: [Cut; N], shape: [usize; N]) -> Error {
    let at = |dimension: usize| SliceError {
        is_known: true,
        dimension,
        reason: BadCut { cut: cuts[dimension], extent: shape[dimension] },
    };
    let or_later = |dimension: usize, later: SliceError| {
        if dimension >= N || cuts[dimension].is_legal(shape[dimension]) { later } else { at(dimension) }
    };
    to_error(or_later(0, or_later(1, or_later(2, or_later(3, or_later(4, or_later(5, SliceError::OF_THE_HOST)))))))
}

#[function(builtin)]
#[intrinsic(Intrinsic::Read)]
fn to_error(error: SliceError) -> Error {
    Error::with_words(error.to_string(), Arguments::of(&error).words.to_vec())
}

/// What an [`Error`] is in a kernel.
#[derive(Clone, Copy, crate::macros::Value)]
pub struct SliceError {
    /// If not, the error has been captured.
    is_known: bool,
    dimension: usize,
    reason: BadCut,
}

impl SliceError {
    const OF_THE_HOST: Self = Self { is_known: false, dimension: 0, reason: BadCut { cut: Cut::NOTHING, extent: 0 } };
}

impl fmt::Display for SliceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { is_known: true, dimension, reason } = self else {
            return formatter.write_str("an error of the host");
        };
        write!(formatter, "cannot slice a view: in dimension {dimension}, of extent {}, {reason}", reason.extent)
    }
}

impl fmt::Debug for SliceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

// SAFETY: the words are those of a `SliceError`.
unsafe impl Capture for Error {
    const WORDS: usize = SliceError::WORDS;
    const HAS_DROP: bool = false;

    fn ty() -> Type {
        SliceError::ty()
    }

    fn gather(&self, into: &mut Arguments<'_>) {
        into.words.extend_from_slice(&Arguments::of(&self.shown()).words);
    }

    /// A copy on the heap outlives the original, and is never dropped.
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        if context.heap.is_some() {
            std::mem::forget(self.clone());
        }
    }
}

impl Failure for Error {
    type Shown = SliceError;

    fn shown(&self) -> SliceError {
        if self.words().is_empty() { blank() } else { SliceError::from_words(&mut Words(self.words())) }
    }

    fn sample() -> Self {
        Self::invalid(String::new())
    }
}

#[diagnostic::do_not_recommend]
impl PrintedAs<SliceError, ()> for Error {
    fn copy(&self) -> SliceError {
        self.shown()
    }
}
