//! What a kernel is compiled for, beside its IR.

use einkorn_core::backend::ir::{Program, Scalar};
use einkorn_core::backend::{Backing, Launch, MAX_RANK, TeamShape, ViewArgument};
use smallvec::SmallVec;

use crate::tuning::{
    CACHED_BYTES_PER_CORE, FEWEST_CACHING_CORES, FEWEST_SPREAD_ITEMS, LARGEST_CONSTANT_STRIDE, SHORT_ROW,
    SHORTEST_HALF_STREAMED_ROW, SHORTEST_STREAMED_ROW, SMALLEST_SPECIALISED_VIEW,
};

/// The widest vectors that kernels use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Vectors {
    /// Those that every processor of this architecture has.
    Baseline,
    Avx2,
    Avx512,
    /// With gathers that are quicker than a load for each lane. Microcode has made those of older processors slow.
    Avx512WithGathers,
}

impl Vectors {
    pub(crate) fn of_this_processor() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
            }
            if has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
                return match (has!("avx512f" "avx512vl" "avx512dq" "avx512bw"), has!("avx512fp16")) {
                    (true, true) => Self::Avx512WithGathers,
                    (true, false) => Self::Avx512,
                    (false, _) => Self::Avx2,
                };
            }
        }
        Self::Baseline
    }

    pub(super) fn bytes(self) -> usize {
        [16, 32, 64, 64][self as usize]
    }

    /// Whether this many elements fill a register that can be loaded and stored under a mask.
    pub(super) fn has_masks(self, ty: Scalar, lanes: usize) -> bool {
        let fills_register = (16..=self.bytes()).contains(&(lanes * ty.bytes()));
        fills_register && (self >= Self::Avx512 || (self == Self::Avx2 && ty.bits() >= 32))
    }

    /// The compiler's options for these instructions and no others, so that the code suits any processor that has them.
    pub(crate) fn options(self) -> &'static [&'static str] {
        const ALL: [&str; 10] = [
            "-mavx2",
            "-mfma",
            "-mbmi",
            "-mbmi2",
            "-mlzcnt",
            "-mpopcnt",
            "-mavx512f",
            "-mavx512vl",
            "-mavx512dq",
            "-mavx512bw",
        ];
        &ALL[..[0, 6, 10, 10][self as usize]]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pattern {
    /// With `has_copies`, each thread adds to its own copies of the scattered views.
    For {
        has_copies: bool,
    },
    /// A `parallel_for` that takes turns with others, which read what it writes from the cache.
    Fused,
    Reduce {
        has_bands: bool,
    },
    Scan {
        run_len: u64,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct ViewKind {
    /// Zero for a stride that is not compiled in.
    strides: [u8; MAX_RANK],
    pub(super) per_thread: bool,
}

/// The facts of a launch that are compiled in. Launches of one kernel share their code if these are the same.
#[derive(Clone, PartialEq)]
pub(crate) struct Specialization {
    pub(crate) pattern: Pattern,
    pub(super) proved: bool,
    /// Whether the first index is the fastest.
    pub(super) reversed: bool,
    pub(super) has_short_rows: bool,
    /// Whether its views are too large for the caches, and its rows long enough to fill whole lines.
    pub(super) streams: bool,
    /// Whether its teams run in phases, each on several cores.
    pub(super) is_spread: bool,
    pub(super) fast_math: bool,
    pub(super) team: TeamShape,
    pub(super) views: SmallVec<[ViewKind; 8]>,
}

impl Specialization {
    pub(crate) fn of(launch: &Launch<'_>, pattern: Pattern, vectors: Vectors, cores: usize) -> Self {
        let domain = &launch.domain;
        let fastest = if domain.reversed { 0 } else { domain.rank.saturating_sub(1) };
        let row = domain.tile.map_or(u64::MAX, |tile| tile[fastest]).min(domain.extents[fastest]);
        let shortest_streamed =
            if vectors >= Vectors::Avx512 { SHORTEST_STREAMED_ROW } else { SHORTEST_HALF_STREAMED_ROW };
        Self {
            pattern,
            proved: launch.proved,
            reversed: domain.reversed,
            has_short_rows: row < SHORT_ROW && !launch.plan.program.is_team,
            streams: (row >= shortest_streamed || launch.plan.program.is_team)
                && touched_bytes(launch) >= CACHED_BYTES_PER_CORE * cores.max(FEWEST_CACHING_CORES)
                && !is_in_place(launch)
                && pattern != Pattern::Fused,
            is_spread: pattern != Pattern::For { has_copies: true } && is_worth_spreading(launch, cores),
            fast_math: launch.fast_math,
            team: domain.team,
            views: launch.arguments.views.iter().map(ViewKind::of).collect(),
        }
    }

    /// This, but with only the strides of 1 compiled in, of which there are few combinations.
    pub(crate) fn widened(mut self) -> Self {
        self.views.iter_mut().flat_map(|view| &mut view.strides).for_each(|stride| *stride = u8::from(*stride == 1));
        self
    }

    pub(super) fn strides(&self, program: &Program) -> Vec<Vec<Option<usize>>> {
        let known = |stride: &u8| (*stride != 0).then_some(usize::from(*stride));
        self.views
            .iter()
            .zip(&program.views)
            .map(|(kind, view)| kind.strides[..view.rank].iter().map(known).collect())
            .collect()
    }
}

/// Whether a launch has too few teams for the cores, and enough work in each.
fn is_worth_spreading(launch: &Launch<'_>, cores: usize) -> bool {
    let is_long = || {
        let lengths = launch.loop_lengths(launch.reach());
        lengths.team.saturating_mul(lengths.vector.max(1)) >= FEWEST_SPREAD_ITEMS
    };
    launch.plan.analysis.phases.is_some() && (1..=cores as u64 / 2).contains(&launch.domain.count) && is_long()
}

/// Whether a launch has one view twice, as a scan in place does. It then reads the lines that it writes.
fn is_in_place(launch: &Launch<'_>) -> bool {
    let views = &launch.arguments.views;
    let mut written = views.iter().zip(&launch.plan.program.views).filter(|(_, view)| view.written && !view.scratch);
    written.any(|(view, _)| views.iter().filter(|other| other.data == view.data).count() > 1)
}

/// A guess at the memory that a launch touches. An item of a range is taken to touch little of each view.
fn touched_bytes(launch: &Launch<'_>) -> usize {
    let program = &launch.plan.program;
    let most = if program.is_team { usize::MAX } else { (launch.domain.count as usize).saturating_mul(256) };
    let views = launch.arguments.views.iter().zip(&program.views);
    views
        .map(|(view, parameter)| view.count().saturating_mul(parameter.element_bytes).min(most))
        .fold(0, usize::saturating_add)
}

impl ViewKind {
    fn of(view: &ViewArgument<'_>) -> Self {
        // The shapes of small views vary from launch to launch, unlike a scratch's or the 3 of a view of n by 3.
        let is_stable = view.shape.len() > 1 && (view.storage().is_none() || view.count() >= SMALLEST_SPECIALISED_VIEW);
        let largest = if is_stable { LARGEST_CONSTANT_STRIDE } else { 1 };
        let mut strides = [0; MAX_RANK];
        for (known, &stride) in strides.iter_mut().zip(view.strides) {
            *known = if stride <= largest { stride as u8 } else { 0 };
        }
        Self { strides, per_thread: matches!(view.backing, Backing::Scratch { per_thread: true, .. }) }
    }
}
