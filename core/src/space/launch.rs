//! What a backend is given for one call of a pattern.

use std::sync::Arc;

use einkorn_ir::{Inputs, Reach, Scalar, Summed, ViewLayout};
use smallvec::SmallVec;

use super::{Arguments, Backing, Domain, Plan, Status, Usage, ViewArgument, check_poison, poison};
use crate::{Error, ErrorKind, Result};

/// One call of a pattern.
#[derive(Clone)]
pub struct Launch<'a> {
    pub label: &'a str,
    pub plan: &'static Plan,
    pub domain: Domain,
    pub arguments: Arguments<'a>,
    /// Every index that the analysis covers is in bounds.
    pub proved: bool,
    /// How the kernel uses the views that it writes.
    pub write_usage: Usage,
    /// The backend may fuse multiplies and adds, and call its vendor's functions.
    pub fast_math: bool,
}

impl<'a> Launch<'a> {
    /// The status of each view, and how the kernel uses the view.
    pub fn statuses(&self) -> impl Iterator<Item = (&'a Arc<Status>, Usage)> + Clone {
        let views = self.arguments.views.iter().zip(&self.plan.program.views);
        let write_usage = self.write_usage;
        views.filter_map(move |(view, parameter)| {
            Some((&view.storage()?.status, if parameter.written { write_usage } else { Usage::Read }))
        })
    }

    /// Whether most views of at least the policy's rank are column-major. A written view counts double.
    pub fn first_index_is_fastest(&self) -> bool {
        let rank = self.domain.rank;
        let vote = |view: &ViewArgument<'_>| {
            let strides =
                || view.strides.iter().zip(view.shape).filter(|&(_, &extent)| extent > 1).map(|(&stride, _)| stride);
            strides().next_back().cmp(&strides().next()) as i32
        };
        let views =
            self.arguments.views.iter().zip(&self.plan.program.views).filter(|(view, _)| view.shape.len() >= rank);
        rank > 1 && views.map(|(view, parameter)| vote(view) << u8::from(parameter.written)).sum::<i32>() > 0
    }

    /// Sets `proved`, for the present domain and arguments.
    #[inline]
    pub(crate) fn prove(&mut self) {
        self.proved = self.with_inputs(|inputs| self.plan.analysis.proves(inputs));
    }

    pub fn can_fault(&self) -> bool {
        self.plan.analysis.can_fault(self.proved)
    }

    pub fn reach(&self) -> Reach {
        self.with_inputs(|inputs| self.plan.analysis.reach(&self.plan.program, inputs))
    }

    /// A guess at the lengths of a team's loops. One whose bounds are read from memory is taken to cover its share of
    /// the largest view, as the rows of a sparse matrix do.
    pub fn loop_lengths(&self, reach: Reach) -> LoopLengths {
        let largest = self.arguments.views.iter().map(|view| view.count() as u64).max().unwrap_or(0);
        let known = |items: u64| (items < i32::MAX as u64).then_some(items);
        let threads = self.domain.count.saturating_mul(self.domain.team.team_size as u64);
        let rows = threads.max(known(reach.most_items).unwrap_or(0)).max(1);
        LoopLengths {
            team: known(reach.most_items).unwrap_or(largest / self.domain.count.max(1)),
            vector: known(reach.most_vector_items).unwrap_or(largest / rows),
        }
    }

    /// Poisons the views that the kernel can write.
    pub fn poison(&self, error: &Error) {
        poison(self.statuses(), error);
    }

    /// Fails if the kernel needs the contents of a poisoned view: see [`check_poison`].
    pub fn check_poison(&self) -> Result<()> {
        check_poison(self.statuses())
    }

    /// The views and scratch whose float adds are exact.
    pub fn sums(&self) -> impl Iterator<Item = Sum> {
        let views = if self.plan.sums_report.is_some() { self.arguments.views.len() } else { 0 };
        (0..views).filter_map(|view| self.sum(view))
    }

    /// The exact sums of a view or a scratch, if it has them.
    pub fn sum(&self, view: usize) -> Option<Sum> {
        let argument = &self.arguments.views[view];
        let per_thread = matches!(argument.backing, Backing::Scratch { per_thread: true, .. });
        let Summed { ty, depth } = self.plan.analysis.exact(view, per_thread).filter(|_| !self.fast_math)?;
        let numbers = argument.span_bytes(self.plan.program.views[view].element_bytes) / ty.bytes();
        Some(Sum { view, ty, depth, len: numbers * if per_thread { self.domain.team.team_size } else { 1 } })
    }

    /// The error of a launch whose exact sums do not fit in memory.
    pub fn no_room_for_sums(&self) -> Error {
        Error::new(ErrorKind::OutOfMemory, format!("out of memory in launch `{}`: {}", self.label, Sum::ADVICE))
    }

    /// The other views that the kernel only adds to. A view with gaps between its elements is `None`.
    pub fn scatters(&self) -> impl Iterator<Item = Option<Scatter>> {
        let scattered = self.plan.analysis.scattered.iter().enumerate().filter_map(|(view, ty)| Some((view, (*ty)?)));
        scattered.filter(|&(view, _)| self.sum(view).is_none()).map(|(view, ty)| {
            let argument = &self.arguments.views[view];
            let count = argument.count() * (self.plan.program.views[view].element_bytes / ty.bytes());
            (count != 0 && argument.span() == argument.count() && argument.soa().is_none()).then_some(Scatter {
                view,
                ty,
                data: argument.data,
                count,
            })
        })
    }

    /// Calls `read` with the launch's numbers, in the form that the IR's analysis and interpreter take.
    pub fn with_inputs<T>(&self, read: impl FnOnce(&Inputs<'_>) -> T) -> T {
        let Self { domain, arguments, .. } = self;
        let views = arguments.views.iter().map(|view| ViewLayout {
            shape: view.shape,
            strides: view.strides,
            per_thread: matches!(view.backing, Backing::Scratch { per_thread: true, .. }),
        });
        let views: SmallVec<[_; 6]> = views.collect();
        let (first, extents) = (&domain.first[..domain.rank], &domain.extents[..domain.rank]);
        read(&Inputs { words: &arguments.words, views: &views, first, extents, team: domain.team })
    }
}

/// The items in the longest loop of each kind.
#[derive(Clone, Copy)]
pub struct LoopLengths {
    /// Of those that a team's threads share out.
    pub team: u64,
    /// Of those that one thread's lanes share out.
    pub vector: u64,
}

/// A view or a scratch whose float adds are exact.
#[derive(Clone, Copy)]
pub struct Sum {
    pub view: usize,
    pub ty: Scalar,
    /// As in [`Summed`]: zero for a view.
    pub depth: usize,
    /// The numbers from its first to its last, with any gaps. For scratch, those of one team.
    pub len: usize,
}

impl Sum {
    pub const ADVICE: &str = "there is no room for the exact sums of its `atomic_add`s. Add to a smaller part of the \
                              view in each launch, or launch on `with_fast_math()`, which rounds each term";
}

/// A view that a kernel only adds to, as `count` numbers in a row.
#[derive(Clone, Copy)]
pub struct Scatter {
    pub view: usize,
    pub ty: Scalar,
    pub data: *mut u8,
    pub count: usize,
}

// SAFETY: the pointer is only an address here.
unsafe impl Sync for Scatter {}
