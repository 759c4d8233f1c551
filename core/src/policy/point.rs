//! What a kernel is given for each index of a domain, and the walk over those indices.

use std::ops::Range;

use einkorn_frontend::{Argument, Intrinsic};

use super::{Domain, MAX_RANK, Ordinal};
use crate::library::Integer;
use crate::{Body, Kernel, Layout, TeamHandle, fault, function};

/// An integer that ranges can be over: `usize`, `isize`, `u32`, `i32`, `u64` or `i64`.
#[diagnostic::on_unimplemented(
    message = "a policy cannot range over `{Self}`",
    note = "use `usize`, `isize`, `u32`, `i32`, `u64` or `i64`"
)]
pub trait Index: Integer {
    /// # Safety
    ///
    /// The sum does not overflow. Knowing that lets the optimiser widen a 32-bit index once.
    #[doc(hidden)]
    unsafe fn stepped(self, offset: usize) -> Self;
}

macro_rules! indices {
    ($($ty:ty)*) => {$(
        impl Index for $ty {
            #[inline(always)]
            unsafe fn stepped(self, offset: usize) -> Self {
                // SAFETY: the caller's promise.
                unsafe { self.unchecked_add(offset as Self) }
            }
        }
    )*};
}

indices!(usize isize u32 i32 u64 i64);

/// Consecutive items that differ in one index only.
#[derive(Clone, Copy)]
pub struct Run {
    first: [u64; MAX_RANK],
    /// Whether the index that differs is the first. Otherwise it is the last.
    along_first: bool,
    pub(crate) len: usize,
}

impl Run {
    /// The most items in a run, so that an offset fits every index type.
    pub(crate) const LONGEST: u64 = 1 << 30;

    /// Visits each point of the run. Adding a step to both ends' indices, in place of choosing one, lets the optimiser
    /// step through addresses even though it does not know the direction.
    ///
    /// # Safety
    ///
    /// The requirements of [`Point::at`] hold.
    #[inline(always)]
    pub(crate) unsafe fn for_each<P: Point>(mut self, team: &TeamHandle, mut visit: impl FnMut(P)) {
        for _ in 0..self.len {
            // SAFETY: the caller's promise, and the rest of the run is not empty.
            visit(unsafe { P::at(&self, 0, team) });
            self.first[0] = self.first[0].wrapping_add(self.along_first.into());
            let last = P::RANK.saturating_sub(1);
            self.first[last] = self.first[last].wrapping_add((!self.along_first).into());
        }
    }

    /// The run from the item `position` after the start of `slab`, along the first index to the end of the domain.
    #[inline(always)]
    pub(crate) fn across<P: Point>(domain: &Domain, slab: u64, position: u64) -> Self {
        let (mut first, mut rest) = (domain.first, position);
        for dimension in (1..P::RANK).rev() {
            first[dimension] = first[dimension].wrapping_add(rest % domain.extents[dimension]);
            rest /= domain.extents[dimension];
        }
        first[0] = first[0].wrapping_add(slab + rest);
        Self { first, along_first: true, len: domain.extents[0].saturating_sub(slab + rest) as usize }
    }
}

pub trait Point: Ordinal + 'static {
    const RANK: usize;
    const ARGUMENT: Argument;

    /// # Safety
    ///
    /// `run` is from a domain of such points, and `offset` is below its length. A team's handle is
    /// not used after the next call, nor after `team` is gone.
    unsafe fn at(run: &Run, offset: usize, team: &TeamHandle) -> Self;

    /// How a fault's message names this point.
    fn in_words(point: Self) -> String;
}

impl<I: Index> Point for I {
    const RANK: usize = 1;
    const ARGUMENT: Argument = Argument::Index(I::SCALAR);

    fn in_words(point: Self) -> String {
        fault::iteration(point)
    }

    #[inline(always)]
    unsafe fn at(run: &Run, offset: usize, _: &TeamHandle) -> Self {
        // SAFETY: the sum is an index of the domain.
        unsafe { I::cast_u64(run.first[0]).stepped(offset) }
    }
}

impl<I: Index, const N: usize> Point for [I; N] {
    const RANK: usize = N;
    const ARGUMENT: Argument = Argument::Indices(I::SCALAR, N);

    fn in_words(point: Self) -> String {
        fault::iteration(point)
    }

    #[inline(always)]
    unsafe fn at(run: &Run, offset: usize, _: &TeamHandle) -> Self {
        let mut point = [I::NOUGHT; N];
        for (dimension, index) in point.iter_mut().enumerate() {
            let moves = if run.along_first { dimension == 0 } else { dimension + 1 == N };
            // SAFETY: the sum is an index of the domain.
            *index = unsafe { I::cast_u64(run.first[dimension]).stepped(if moves { offset } else { 0 }) };
        }
        point
    }
}

/// Kernels return values only, so the handle cannot outlive its team, whatever its type says.
impl Point for &'static TeamHandle {
    const RANK: usize = 1;
    const ARGUMENT: Argument = Argument::Team;

    fn in_words(point: Self) -> String {
        fault::team(point.league_rank())
    }

    #[inline(always)]
    unsafe fn at(run: &Run, offset: usize, team: &TeamHandle) -> Self {
        team.begin(run.first[0] as usize + offset);
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::from_ref(team) }
    }
}

/// Runs `kernel` as the iteration for `point`.
#[inline(always)]
pub(crate) fn run_at<P: Point, T>(point: P, kernel: &Kernel<P, T, impl Body>) -> T {
    fault::in_iteration(
        point,
        P::in_words,
        #[inline(always)]
        || kernel.call(point),
    )
}

/// The same for any argument, and for a kernel that calls another.
#[function]
#[intrinsic(Intrinsic::Iteration)]
pub(crate) fn run_with_argument<P: Point, A, T, B: Body>(point: P, kernel: &Kernel<A, T, B>, argument: A) -> T {
    fault::in_iteration(
        point,
        P::in_words,
        #[inline(always)]
        || kernel.call(argument),
    )
}

/// Runs `body` until it gives false. This is for the loops around a kernel's innermost one, and hides that they are
/// hot. In two hot loops LLVM inlines what it has just refused to inline, and so unfolds a whole tree of calls.
#[inline(always)]
pub(crate) fn repeat(mut body: impl FnMut() -> bool) {
    while body() {
        std::hint::cold_path();
    }
}

/// Visits `items` of `domain` in runs. `order` says which index is the fastest.
#[inline(always)]
pub(crate) fn runs<P: Point>(domain: &Domain, order: Layout, items: Range<u64>, mut visit: impl FnMut(&Run)) {
    let reversed = order == Layout::Left && P::RANK > 1;
    let mut left = items.end - items.start;
    if left == 0 {
        return;
    }
    // Both arrays go from the fastest dimension to the slowest.
    let (mut position, mut extents) = ([0; MAX_RANK], [1; MAX_RANK]);
    let mut rest = items.start;
    for place in 0..P::RANK {
        extents[place] = if reversed { domain.extents[place] } else { domain.extents[P::RANK - 1 - place] };
        (position[place], rest) =
            if place + 1 < P::RANK && rest != 0 { (rest % extents[place], rest / extents[place]) } else { (rest, 0) };
    }
    repeat(
        #[inline(always)]
        || {
            let len = if P::RANK == 1 { left } else { left.min(extents[0] - position[0]) }.min(Run::LONGEST);
            let mut run = Run { first: domain.first, along_first: reversed, len: len as usize };
            for dimension in 0..P::RANK {
                let moved = if reversed { position[dimension] } else { position[P::RANK - 1 - dimension] };
                run.first[dimension] = run.first[dimension].wrapping_add(moved);
            }
            visit(&run);
            left -= len;
            position[0] += len;
            for place in 1..P::RANK {
                let carries = position[place - 1] == extents[place - 1];
                position[place - 1] = if carries { 0 } else { position[place - 1] };
                position[place] += u64::from(carries);
            }
            left != 0
        },
    );
}
