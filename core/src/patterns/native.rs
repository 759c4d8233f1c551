//! Running a kernel's native code on one thread.
//!
//! Each kernel is compiled a few times, and each launch takes the fastest [`Variant`] that the access
//! analysis allows. Inlining makes the variant a constant at every access.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;

use crate::backend::{Analysis, Backing, Domain, Launch, PrivateCopy, ViewArgument};
use crate::capture::{Capture, Locality};
use crate::recording::Keeper;
use crate::view::{Access, scratch_layout};
use crate::{TeamHandle, fault};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    /// Proved indices are not checked, the last index of each view is its fastest, and loads and
    /// stores are plain. This vectorises.
    Plain,
    /// The same, but the first index is the fastest, in the views and in the loop.
    Reversed,
    /// As `Plain`, but views that are written are reached through relaxed atomics.
    Atomic,
    /// Takes nothing for granted.
    Checked,
}

/// What a thread does with its copy of the captures `C`.
pub(super) trait Task<C> {
    /// Its domain can be reversed.
    const REVERSES: bool = false;

    /// This thread's stand-ins for the scattered views.
    #[inline(always)]
    fn copies<'a>(&self) -> &'a [PrivateCopy]
    where
        Self: 'a,
    {
        &[]
    }

    /// # Safety
    ///
    /// That of the `Native…` method that made the task.
    unsafe fn run(self, captures: &C, team: &TeamHandle, variant: Variant);
}

/// A launch's captures, ready to be copied by any thread.
pub(super) struct Native<'a, C> {
    captures: &'a C,
    pub(super) domain: Domain,
    variant: Variant,
    /// With copies of the scattered views, the variant is `Plain`.
    pub(super) takes_copies: bool,
    scratch: (usize, usize),
    has_scratch_per_thread: bool,
}

// SAFETY: any thread may read a capture, and the variant says how threads share the written views.
unsafe impl<C> Sync for Native<'_, C> {}

fn choose(launch: &Launch<'_>, reversed: bool) -> Variant {
    let analysis: &Analysis = &launch.plan.analysis;
    let is_dense = |view: &ViewArgument<'_>| {
        view.shape.is_empty() || view.is_dense_along(if reversed { 0 } else { view.shape.len() - 1 })
    };
    let is_fast: bool = launch.proved && analysis.covers_native && launch.arguments.views.iter().all(is_dense);
    match (is_fast, analysis.disjoint, reversed) {
        (true, true, false) => Variant::Plain,
        (true, true, true) => Variant::Reversed,
        (true, false, false) => Variant::Atomic,
        _ => Variant::Checked,
    }
}

/// Runs a task as one variant, with the processor's vector instructions. The caller is `Native::run` or its like.
macro_rules! vectorised {
    ($native:ident, $variant:ident, $task:ident, $scratch:ident) => {{
        #[cfg(target_arch = "x86_64")]
        let Some(instructions) = pulp::x86::V3::try_new() else {
            // SAFETY: the caller's promise, and this variant suits every launch.
            return unsafe { $native.run_portably($task, $scratch) };
        };
        #[cfg(not(target_arch = "x86_64"))]
        let instructions: Baseline = Baseline;
        instructions.vectorize(
            #[inline(always)]
            move || {
                // SAFETY: the caller's promise, and the analysis allowed this variant.
                unsafe { $native.run_as(Variant::$variant, $task, $scratch) }
            },
        )
    }};
}

impl<'a, C: Capture> Native<'a, C> {
    pub(super) fn new(launch: &Launch<'_>, captures: &'a C) -> Self {
        Self::with_order(launch, captures, launch.domain.reversed)
    }

    /// With `reversed`, the fast variant is the one for column-major views.
    pub(super) fn with_order(launch: &Launch<'_>, captures: &'a C, reversed: bool) -> Self {
        let Launch { domain, arguments, plan, .. } = launch;
        let scratch: (usize, usize) =
            if plan.program.is_team { scratch_layout(&arguments.views, domain.team.team_size) } else { (0, 1) };
        let variant: Variant = choose(launch, reversed);
        let takes_copies: bool = variant == Variant::Atomic && plan.analysis.disjoint_with_copies;
        let has_scratch_per_thread: bool = C::HOLDS_SCRATCH
            && arguments.views.iter().any(|view| matches!(view.backing, Backing::Scratch { per_thread: true, .. }));
        Self { captures, domain: *domain, variant, takes_copies, scratch, has_scratch_per_thread }
    }

    pub(super) fn kept<'k>(&self, keeper: &mut Keeper<'k>) -> Native<'k, C> {
        let Self { captures, domain, variant, takes_copies, scratch, has_scratch_per_thread } = *self;
        Native { captures: keeper.copy(captures), domain, variant, takes_copies, scratch, has_scratch_per_thread }
    }

    /// # Safety
    ///
    /// The launch's views are in host memory; and that of the task.
    #[inline(always)]
    pub(super) unsafe fn run<T: Task<C>>(&self, task: T) {
        let memory: ScratchMemory = ScratchMemory::new(self.scratch);
        let scratch: *mut u8 = memory.data;
        match if task.copies().is_empty() { self.variant } else { Variant::Plain } {
            Variant::Plain => vectorised!(self, Plain, task, scratch),
            Variant::Reversed if T::REVERSES => vectorised!(self, Reversed, task, scratch),
            Variant::Atomic if C::WRITES => vectorised!(self, Atomic, task, scratch),
            _ => vectorised!(self, Checked, task, scratch),
        }
    }

    pub(super) fn is_reversed(&self) -> bool {
        self.variant == Variant::Reversed
    }

    /// For a task that is only for column-major views, and so needs no other variant.
    ///
    /// # Safety
    ///
    /// As for `run_once`.
    pub(super) unsafe fn run_reversed(&self, task: impl Task<C>) {
        assert!(self.is_reversed());
        let scratch: *mut u8 = std::ptr::null_mut();
        vectorised!(self, Reversed, task, scratch);
    }

    /// For a task that runs too seldom to be worth compiling more than once.
    ///
    /// # Safety
    ///
    /// As for `run`. The task does not index scratch.
    pub(super) unsafe fn run_once(&self, task: impl Task<C>) {
        // SAFETY: the caller's promise.
        unsafe { self.run_portably(task, std::ptr::null_mut()) };
    }

    /// # Safety
    ///
    /// As for `run_as`.
    #[inline(never)]
    unsafe fn run_portably(&self, task: impl Task<C>, scratch: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { self.run_as(Variant::Checked, task, scratch) };
    }

    /// # Safety
    ///
    /// As for `run`. `scratch` is this thread's, and `variant` suits the launch.
    #[inline(always)]
    unsafe fn run_as(&self, variant: Variant, task: impl Task<C>, scratch: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            // Finding a thread's part of a scratch would keep each loop over a team's from vectorising.
            if const { C::HOLDS_SCRATCH } && variant != Variant::Checked && !self.has_scratch_per_thread {
                self.localise_and_run(variant, false, task, scratch);
            } else {
                self.localise_and_run(variant, true, task, scratch);
            }
        }
    }

    /// # Safety
    ///
    /// As for `run_as`. It `tells_threads` if any scratch is per thread.
    #[inline(always)]
    unsafe fn localise_and_run(&self, variant: Variant, tells_threads: bool, task: impl Task<C>, scratch: *mut u8) {
        let (dense, atomic): (Option<crate::Layout>, bool) = match variant {
            Variant::Plain => (Some(crate::Layout::Right), false),
            Variant::Reversed => (Some(crate::Layout::Left), false),
            Variant::Atomic => (Some(crate::Layout::Right), true),
            Variant::Checked => (None, true),
        };
        let access: Access = Access { in_launch: true, unchecked: dense.is_some(), atomic, scratch: false };
        // SAFETY: the caller's promise. The copy is not dropped, and does not outlive the closure.
        unsafe {
            let team: TeamHandle = TeamHandle::new(&self.domain, scratch, self.scratch.0, C::HOLDS_SCRATCH);
            Locality::with(
                access,
                dense,
                task.copies(),
                &team,
                tells_threads,
                #[inline(always)]
                |locality| {
                    let mut captures: ManuallyDrop<C> = ManuallyDrop::new(std::ptr::read(self.captures));
                    captures.localise(locality);
                    task.run(&captures, &team, variant);
                },
            );
        }
    }
}

/// Other processors have their vector instructions in every build.
#[cfg(not(target_arch = "x86_64"))]
struct Baseline;

#[cfg(not(target_arch = "x86_64"))]
impl Baseline {
    fn vectorize(self, work: impl FnOnce()) {
        work();
    }
}

/// One thread's memory for the scratch of the teams that it runs.
struct ScratchMemory {
    data: *mut u8,
    layout: Option<Layout>,
}

impl ScratchMemory {
    #[inline]
    fn new((bytes, align): (usize, usize)) -> Self {
        let Some(layout) = Layout::from_size_align(bytes, align).ok().filter(|_| bytes != 0) else {
            return Self { data: std::ptr::without_provenance_mut(align), layout: None };
        };
        // SAFETY: the size is not zero.
        let data: *mut u8 = unsafe { alloc::alloc(layout) };
        if data.is_null() {
            fault::raise("its start", &format!("out of memory: there is no room for {bytes} bytes of scratch"));
        }
        Self { data, layout: Some(layout) }
    }
}

impl Drop for ScratchMemory {
    #[inline]
    fn drop(&mut self) {
        if let Some(layout) = self.layout {
            // SAFETY: `new` allocated it so.
            unsafe { alloc::dealloc(self.data, layout) };
        }
    }
}
