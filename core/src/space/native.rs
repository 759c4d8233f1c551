//! A launch's code, as the CPU's backend calls it.
//!
//! The backend shares out a [`ForCode`], a [`ReduceCode`] or a [`ScanCode`]. That is either the kernel's closure, which
//! is its *native* code, or what the backend has compiled from its IR.

use std::alloc::Layout;
use std::ops::Range;

use bumpalo::Bump;
use einkorn_frontend::Type;

use super::{Arguments, Backend, Band, Domain, Launch, Reading};
use crate::Result;

/// A launch's native code, by pattern.
#[derive(Clone, Copy)]
pub(crate) enum NativeCode<'a> {
    For(&'a dyn NativeFor),
    Reduce(&'a dyn NativeReduce),
    Scan(&'a dyn NativeScan),
}

impl NativeCode<'_> {
    /// # Safety
    ///
    /// The launch's views are in the backend's memory, and the caller holds their borrows.
    pub(crate) unsafe fn run(self, backend: &dyn Backend, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::For(native) => backend.parallel_for(launch, native),
                Self::Reduce(native) => backend.parallel_reduce(launch, native),
                Self::Scan(native) => backend.parallel_scan(launch, native),
            }
        }
    }
}

/// Where native code copies its captures, so that they outlive the launch.
pub struct CaptureStore<'a> {
    pub(crate) heap: &'a Bump,
    /// The arguments that were gathered from the copied captures.
    pub(crate) arguments: Arguments<'a>,
    /// The parameters among them.
    pub(crate) parameters: Vec<Reading>,
}

/// One thread's private copy of a view that the kernel only adds to. Both pointers are to a first element.
#[derive(Clone, Copy)]
pub struct ScatterCopy {
    pub original: *mut u8,
    pub copy: *mut u8,
}

/// A `parallel_for`, as code for this machine.
pub trait ForCode: Sync {
    /// Runs some items of `part`, which is the launch's domain or a box inside it.
    ///
    /// # Safety
    ///
    /// The launch's views are in host memory, and no index is run twice. `copies` is empty, unless the code takes
    /// copies and it has a copy of each scattered view, which no other thread is using.
    unsafe fn run(&self, part: &Domain, items: Range<u64>, copies: &[ScatterCopy]);

    fn grouping(&self) -> Grouping {
        Grouping::ANY
    }
}

/// Which items of a `parallel_for` its code would like to be given together.
#[derive(Clone, Copy)]
pub struct Grouping {
    /// How many neighbouring items it runs at once.
    pub gang_len: u64,
    /// Whether a box of several dimensions is best cut into tiles. Nothing can then show the order of its items.
    pub prefers_tiles: bool,
}

impl Grouping {
    pub const ANY: Self = Self { gang_len: 1, prefers_tiles: false };
}

/// The closure of a `parallel_for`.
pub trait NativeFor: ForCode {
    fn takes_copies(&self) -> bool;

    /// Copies this code and its captures into `store`, for a recording.
    fn store_in<'a>(&'a self, store: &mut CaptureStore<'a>) -> &'a dyn NativeFor;
}

/// Which of the [orders](super::order) some states are joined in.
#[derive(Clone, Copy)]
pub enum JoinOrder {
    /// As the results of tiles are.
    Pairwise,
    /// As the lanes of one tile are.
    Lanes,
}

/// A `parallel_reduce`, as code for this machine. A *state* is a partial result.
///
/// The unsafe methods have the requirements of [`ForCode::run`], and need pointers to as many states as they use.
#[allow(clippy::missing_safety_doc)]
pub trait ReduceCode: Sync {
    fn state_layout(&self) -> Layout;

    /// Cuts `items` into tiles of `tile_len`, and writes the state of each.
    unsafe fn fold_tiles(&self, items: Range<u64>, tile_len: u64, states: *mut u8);

    /// Whether `fold_band` may be called. If so, it is faster than `fold_tiles`.
    fn takes_bands(&self) -> bool;

    /// Writes the state of each tile of `band`, at its place among the `states` of all the tiles.
    unsafe fn fold_band(&self, band: &Band, states: *mut u8);

    /// Joins `count` states into the first. `count` is at least 1.
    unsafe fn join(&self, states: *mut u8, count: usize, order: JoinOrder);

    /// Ends the reduction with its total, which is null if there were no items. Call it once in a run.
    unsafe fn finish(&self, total: *const u8);
}

/// The closure of a `parallel_reduce`, which also holds its result for the host.
#[allow(clippy::missing_safety_doc)]
pub trait NativeReduce: ReduceCode {
    /// Ends the reduction with the words of a result that other code computed. Call it in place of `finish`.
    unsafe fn deliver(&self, words: &[u64]);

    /// The result for the host, if there is one, as a constant. Call it once the reduction has ended.
    unsafe fn outcome(&self) -> Option<Type>;

    /// Copies this code and its captures into `store`, for a recording. The copy can run many times.
    fn store_in<'a>(&'a self, store: &mut CaptureStore<'a>) -> &'a dyn NativeReduce;
}

/// A `parallel_scan`, as code for this machine. It has the three passes of a reduce-then-scan, whose
/// requirements are those of [`ReduceCode`]'s methods. Ranges of items start at a tile's start.
///
/// The passes share two buffers, and each pointer is to the place of the call's first tile. The carries `r`, `w`, `t`
/// and `g` are those of the [order](super::order).
///
/// - `runs` has one state for each run, so [`RUNS`](super::order::RUNS) for a whole tile. Only `upsweep` and
///   `downsweep` use it, so what it holds is up to the implementation.
/// - `tiles` has two states for each tile, side by side. `upsweep` writes the tile's total to the
///   first. `scan_totals` then leaves `g` in the first, and `t` in the second.
#[allow(clippy::missing_safety_doc)]
pub trait ScanCode: Sync {
    fn state_layout(&self) -> Layout;

    /// The first pass. Writes each tile's total, and what the third pass needs for each run.
    unsafe fn upsweep(&self, items: Range<u64>, runs: *mut u8, tiles: *mut u8);

    /// The second pass. Replaces the totals of `count` tiles, from a group's start, by their carries. `carry_in` is the
    /// first group's `g`, or `None` for the identity. The `g` of the group after these tiles goes to `carry_out`, which
    /// may be the same place.
    unsafe fn scan_totals(&self, tiles: *mut u8, count: usize, carry_in: Option<*const u8>, carry_out: *mut u8);

    /// The third pass. Runs the second kernel, from the states that the first two passes left. The last item ends the
    /// scan. As a hint, this thread's next first pass is `ahead` items further on.
    unsafe fn downsweep(&self, items: Range<u64>, runs: *const u8, tiles: *const u8, ahead: u64);
}

/// The closures of a `parallel_scan`, which also hold its total.
#[allow(clippy::missing_safety_doc)]
pub trait NativeScan: ScanCode {
    fn run_len(&self) -> u64;

    /// Ends the scan with the words of a total that other code computed.
    unsafe fn deliver(&self, words: &[u64]);

    /// The total, as a constant. Call it once the scan has ended.
    unsafe fn outcome(&self) -> Option<Type>;
}
