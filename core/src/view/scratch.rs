//! Memory that belongs to one team, or to one of its threads.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{alloc, fmt};

use einkorn_frontend::Type;

use super::encoded::view_type;
use super::raw::{Direction, RawView};
use super::{Element, Layout, ViewAccess, ViewRef};
use crate::Capture;
use crate::capture::{CopyContext, Writable, stored_layout};
use crate::kernel::ByCopyMut;
use crate::space::{Arguments, Backing, MAX_RANK, ViewArgument};

/// The identity of a scratch that is captured through a `ViewRef`, which a launch refuses.
pub(crate) const NO_IDENTITY: u64 = 0;

/// An array that each team, or each thread of a team, has for itself while it runs.
///
/// Make a scratch before the launch, and use it in the kernel as a view; it needs no `mut`. It starts as zeros. On a
/// GPU it is in shared memory, and what does not fit there is in device memory.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = einkorn::cpu();
/// let mut x = View::from_slice(&space, "x", [4], &[1, 2, 3, 4])?;
/// let copy = Scratch::<i32, 1>::per_team([4]);
/// space.parallel_for("reverse", Team::new(1), kernel!(|team| {
///     team.parallel_for(TeamThreadRange(0..4), |i| copy[i] = x[i]);
///     team.parallel_for(TeamThreadRange(0..4), |i| x[i] = copy[3 - i]);
/// }))?;
/// assert_eq!(x.to_vec()?, [4, 3, 2, 1]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Scratch<T, const N: usize>(ScratchHeader<T, N>);

/// A `Scratch` that can be copied, which a kernel's captures must be.
#[derive(Clone, Copy)]
pub struct ScratchHeader<T, const N: usize> {
    raw: RawView<N>,
    /// Tells when one kernel has captured the same scratch twice.
    identity: u64,
    per_thread: bool,
    element: PhantomData<T>,
}

impl<T: Element, const N: usize> Scratch<T, N> {
    /// One array for each team.
    pub fn per_team(shape: [usize; N]) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(NO_IDENTITY + 1);
        let (data, storage, strides) = (std::ptr::null_mut(), std::ptr::null(), Layout::Right.strides(shape));
        let raw = RawView {
            data,
            shape,
            strides,
            direction: Direction::forward(strides),
            pitch: None,
            storage,
            access: ViewAccess::Host,
            skipped: 0,
        };
        let identity = MADE.fetch_add(1, Ordering::Relaxed);
        Self(ScratchHeader { raw, identity, per_thread: false, element: PhantomData })
    }

    /// One array for each thread, which lasts for the team. Only an item of a `TeamThreadRange` can
    /// index it: the `k`th item has that of thread `k % team_size`.
    pub fn per_thread(shape: [usize; N]) -> Self {
        Self(ScratchHeader { per_thread: true, ..Self::per_team(shape).0 })
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn __capture_written(&self) -> ByCopyMut<ScratchHeader<T, N>> {
        ByCopyMut(self.0)
    }
}

/// Where a scratch of `count` elements goes in a team's memory, of which `used` bytes are taken: its
/// first byte, and the bytes taken after it. Both saturate.
#[inline(always)]
fn next_span(used: usize, element: alloc::Layout, count: usize, copies: usize) -> (usize, usize) {
    let start = used.checked_next_multiple_of(element.align().max(16)).unwrap_or(usize::MAX);
    (start, start.saturating_add(element.size().saturating_mul(count).saturating_mul(copies)))
}

/// The bytes that a team's scratch takes, saturating, and their alignment.
pub fn scratch_layout(views: &[ViewArgument<'_>], team_size: usize) -> (usize, usize) {
    views.iter().fold((0, 64), |(used, align): (usize, usize), view| match view.backing {
        Backing::Scratch { per_thread, element, .. } => {
            let copies = if per_thread { team_size } else { 1 };
            (next_span(used, element, view.count(), copies).1, align.max(element.align()))
        }
        Backing::Storage(_) => (used, align),
    })
}

/// The first byte, in a team's memory, of a scratch that follows the views `before`. Unlike the closure, this ignores
/// an alignment of over 16 bytes, which no number has.
pub fn scratch_offset(before: &[ViewArgument<'_>], team_size: usize) -> usize {
    scratch_layout(before, team_size).0.next_multiple_of(16)
}

// SAFETY: a scratch is one view, and takes the part of the team's memory that `scratch_layout` counts for it.
unsafe impl<T: Element, const N: usize> Capture for ScratchHeader<T, N> {
    const WORDS: usize = 0;
    const HOLDS_VIEWS: bool = true;
    const HOLDS_SCRATCH: bool = true;

    fn ty() -> Type {
        const { assert!(N <= MAX_RANK, "a view has at most 6 dimensions") };
        view_type::<T>(N, true)
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        let Self { raw: RawView { data, shape, strides, .. }, identity, per_thread, .. } = self;
        let backing = Backing::Scratch { identity: *identity, per_thread: *per_thread, element: stored_layout::<T>() };
        into.views.push(ViewArgument { data: *data, shape, strides, backward: 0, backing });
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        let Some(team) = context.team else { return };
        let (count, copies) = (self.len(), if self.per_thread { team.team_size } else { 1 });
        let (start, used) = next_span(context.scratch_used, stored_layout::<T>(), count, copies);
        context.scratch_used = used;
        self.raw.data = team.scratch.wrapping_add(start);
        // One thread runs the whole team, so it needs no atomics.
        self.raw.access = if self.per_thread {
            ViewAccess::PerThread { thread: team.thread, stride: count }
        } else {
            ViewAccess::Plain
        };
    }
}

// SAFETY: every item delegates to the header.
unsafe impl<T: Element, const N: usize> Capture for Scratch<T, N> {
    const WORDS: usize = 0;
    const HOLDS_VIEWS: bool = true;
    const HOLDS_SCRATCH: bool = true;

    fn ty() -> Type {
        ScratchHeader::<T, N>::ty()
    }

    fn gather<'a>(&'a self, into: &mut Arguments<'a>) {
        self.0.gather(into);
    }

    #[inline(always)]
    unsafe fn privatise(&mut self, context: &mut CopyContext<'_>) {
        // SAFETY: the caller's promise covers the header.
        unsafe { self.0.privatise(context) };
    }
}

macro_rules! dereferences {
    ($($name:ident $($field:tt).+;)*) => {$(
        impl<T, const N: usize> Deref for $name<T, N> {
            type Target = ViewRef<T, N>;

            #[inline(always)]
            fn deref(&self) -> &ViewRef<T, N> {
                self.$($field).+.as_view()
            }
        }

        impl<T, const N: usize> DerefMut for $name<T, N> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut ViewRef<T, N> {
                self.$($field).+.as_view_mut()
            }
        }
    )*};
}

dereferences! {
    ScratchHeader raw;
    Scratch 0.raw;
}

impl<T, const N: usize> Writable for Scratch<T, N> {}

impl<T, const N: usize> fmt::Debug for Scratch<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scratch").field("shape", &self.shape()).field("per_thread", &self.0.per_thread).finish()
    }
}
