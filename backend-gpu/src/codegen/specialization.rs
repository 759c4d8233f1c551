//! What a module is compiled for, besides its kernel. Each field has few possible values, which bounds the number of
//! compiles.

use einkorn_core::backend::TeamShape;
use einkorn_ir::{Analysis, Summed};
use smallvec::SmallVec;

use super::{Hot, Supplied};

/// The choices that a module is compiled for.
#[derive(Clone, PartialEq, Eq)]
pub struct Specialization {
    /// The most threads in a block.
    pub threads: u32,
    /// Registers are rationed so that a multiprocessor holds this many blocks. `None` leaves that to the compiler.
    pub resident_blocks: Option<u32>,
    /// How many items a thread starts at once: of the outer loop, or of a team's long loops. For a scan, the
    /// length of a run.
    pub unroll: usize,
    /// The launch leaves most of the card idle, so each thread must keep many loads of its serial loops in flight.
    pub is_sparse: bool,
    /// Every index, count and offset fits in 32 bits.
    pub is_narrow: bool,
    /// The module has only the entry point that checks every index. Portable modules have one or the other.
    pub is_checked: bool,
    /// The shape of a team, as the kernel's code sees it.
    pub team: TeamShape,
    /// How a team runs on fewer threads than it has, if it does.
    pub packing: Option<Packing>,
    /// How a team runs on more threads than it has, if it does.
    pub spread: Option<Spread>,
    /// Neighbouring threads take neighbouring values of the first index, and not of the last.
    pub first_is_fastest: bool,
    /// Multiplies and adds may be fused, and the vendor's math functions called.
    pub fast_math: bool,
    /// Where a team's threads exchange values.
    pub exchange: Placement,
    /// The choices for each view.
    pub views: SmallVec<[ViewSpecialization; 8]>,
    /// The layout of each scratch, or nothing if the module reads those from its parameters.
    pub scratch_layouts: &'static [ScratchLayout],
    /// What is known of a kernel whose large launches repeat.
    pub hot: Option<&'static Hot>,
}

/// A team runs on several blocks, in [phases](einkorn_ir::Phases).
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spread {
    /// The blocks of each team, which have an equal share of its lanes.
    pub parts: usize,
    /// The items of a reduction that each thread computes in a round.
    pub produced: usize,
}

/// Thread coarsening: a team runs on fewer threads than it has, and each does the work of several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packing {
    /// Whether the lanes of each thread are packed, and not the team's threads.
    pub of_vectors: bool,
    /// The threads that run those.
    pub threads: usize,
    /// The number of them that each of those stands for.
    pub coarsening: usize,
}

/// The choices that a module is compiled for, about one view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ViewSpecialization {
    /// Where the view's elements are.
    pub placement: Placement,
    /// An axis whose stride is 1.
    pub unit_axis: Option<u8>,
    /// A power of two, up to 32, that divides the address of each element.
    pub align: u8,
    /// The view is scratch of which each thread has its own.
    pub per_thread: bool,
}

/// The memory that a view's elements are in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// The view's own allocation.
    Device,
    /// A team's part of shared memory.
    Shared,
    /// A team's part of device memory, for scratch that does not fit shared memory.
    Spill,
    /// An array of the thread's, which is in registers if every index is a constant.
    Local,
    /// A block's own copy in shared memory, which it adds to the view when it is done.
    Copy,
}

/// The shape and the offset of a scratch, as constants to compile in.
#[derive(Clone, PartialEq, Eq)]
pub struct ScratchLayout {
    /// The number of the scratch among the program's views.
    pub view: usize,
    /// Its extents.
    pub shape: SmallVec<[usize; 4]>,
    /// Its first byte in the team's memory.
    pub offset: u64,
}

impl ScratchLayout {
    /// The stride of an axis. Scratch is row-major. The product can wrap only if there are no elements.
    pub fn stride(&self, axis: usize) -> usize {
        self.shape[axis + 1..].iter().copied().fold(1, usize::wrapping_mul)
    }
}

impl Specialization {
    /// The shape of a team on the device, after any packing.
    pub fn running_team(&self) -> TeamShape {
        match self.packing {
            Some(Packing { of_vectors: true, threads, .. }) => TeamShape { vector_length: threads, ..self.team },
            Some(Packing { threads, .. }) => TeamShape { team_size: threads, ..self.team },
            None => self.team,
        }
    }

    /// The value of a number that the launch supplies, if it is compiled in.
    pub fn constant(&self, number: Supplied) -> Option<u64> {
        self.hot?.constant(number)
    }

    /// Whether the grid may have too few blocks to give each part of the work its own.
    pub fn strides(&self) -> bool {
        let mut placements = self.views.iter().map(|view| view.placement).chain([self.exchange]);
        !self.is_narrow || placements.any(|placement| matches!(placement, Placement::Spill | Placement::Copy))
    }

    /// How a view or a scratch is summed, if its adds are exact.
    pub fn summed(&self, analysis: &Analysis, view: usize) -> Option<Summed> {
        analysis.exact(view, self.views[view].per_thread).filter(|_| !self.fast_math)
    }

    /// The views and scratch whose adds are exact, in order.
    pub fn sums(&self, analysis: &Analysis) -> Vec<(usize, Summed)> {
        (0..self.views.len()).filter_map(|view| Some((view, self.summed(analysis, view)?))).collect()
    }

    /// The views of which each block has a copy.
    pub fn copied_views(&self) -> Vec<usize> {
        (0..self.views.len()).filter(|&view| self.views[view].placement == Placement::Copy).collect()
    }

    /// The compiled-in layout of a scratch, if it has one.
    pub fn scratch_layout(&self, view: usize) -> Option<&ScratchLayout> {
        self.scratch_layouts.iter().find(|layout| layout.view == view)
    }
}
