//! What a backend needs of this crate: the [`Backend`] trait, and the types that its methods take.

pub use einkorn_ir::{self as ir, Reach, Scalar};

pub use crate::fault::FormattedLine;
pub use crate::library::{Progression, count_of};
pub use crate::space::observe::{compile, ran_compiled};
pub use crate::space::{
    AllocInit, Arguments, Backend, Backing, Band, BandTiles, Cache, CacheEntry, CacheKey, Domain, ForCode, Graph,
    GraphLaunch, Grouping, JoinOrder, Launch, LoopLengths, MAX_RANK, Memory, NativeFor, NativeReduce, NativeScan, Plan,
    ReduceCode, Region, ScanCode, Scatter, ScatterCopy, ScratchMemory, Soa, Sort, Status, Storage, Sum, TeamShape,
    Usage, ViewArgument, check_poison, command_words, dump, env_flag, order, poison, with_deep_stack,
};
pub use crate::view::{scratch_layout, scratch_offset};

/// Exact sums on the CPU.
pub mod exact {
    pub use crate::exact::{Home, Ledger, Pairs, Tally};
}

/// Catching faults, and the fault messages that all backends share.
pub mod fault {
    pub use crate::error::to_error;
    pub use crate::fault::{Decoded, catch, decode, in_launch, is_in_launch, raise};
}
