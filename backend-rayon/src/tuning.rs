//! The numbers that set the backend's speed. None of them affects a result.

use std::time::Duration;

// When to compile.

/// A launch whose work on one thread is estimated at this or more waits for its compiled kernel.
pub(crate) const WORTH_WAITING: Duration = Duration::from_millis(1);
/// A shorter one is compiled in the background once its closure has run this often, or for this long.
pub(crate) const CALLS_BEFORE_COMPILING: u64 = 2000;
pub(crate) const TIME_BEFORE_COMPILING: Duration = Duration::from_millis(30);
pub(crate) const CORES_PER_COMPILER: usize = 4;

// What is compiled in.

/// After this many variants of a kernel, only the strides of 1 are compiled in.
pub(crate) const MOST_NARROW_VARIANTS: usize = 6;
pub(crate) const LARGEST_CONSTANT_STRIDE: usize = 64;
pub(crate) const SMALLEST_SPECIALISED_VIEW: usize = 1 << 12;
/// A larger program gets no lanes and little optimisation, since a compiler's time grows faster than its input.
pub(crate) const MOST_OPTIMISED_STATEMENTS: usize = 6000;
/// A nested reduction in few lanes is unrolled over them, if it has no more statements than this.
pub(crate) const MOST_UNROLLED_STATEMENTS: usize = 24;
/// The joins of a larger state's lanes are left as loops.
pub(crate) const LARGEST_UNROLLED_STATE: usize = 32;

/// A launch that touches more memory than this for each core stores past the caches, which spares it a read of each
/// line. Even a machine with few cores has the cache of several.
pub(crate) const CACHED_BYTES_PER_CORE: usize = 16 << 20;
pub(crate) const FEWEST_CACHING_CORES: usize = 4;
pub(crate) const SHORTEST_STREAMED_ROW: u64 = 256;
/// The same with AVX2. The ends of a row leave lines half streamed, which is slow.
pub(crate) const SHORTEST_HALF_STREAMED_ROW: u64 = 4096;
/// A vector of AVX2 is half a line, and the processor can hold only a few lines that wait for their other half.
pub(crate) const MOST_HALF_LINE_STREAMS: usize = 4;

// Gangs.

/// A loop of a constant number of turns is unrolled, if that leaves it within `MOST_GANG_OPERATIONS`.
pub(crate) const MOST_UNROLLED_TURNS: usize = 16;
/// The most vectors that run side by side.
pub(crate) const MOST_VECTORS: usize = 4;
/// The most operations that a gang of several vectors has in all.
pub(crate) const MOST_GANG_OPERATIONS: usize = 600;
/// The processor itself overlaps the gangs of a body that has fewer operations.
pub(crate) const SHORTEST_CHAIN: usize = 30;
/// A loop with shorter rows than this takes one vector at a time, which leaves fewer items over.
pub(crate) const SHORT_ROW: u64 = 128;
/// The most bytes in a gang's local arrays.
pub(crate) const MOST_GANG_BYTES: usize = 128 << 10;
pub(crate) const PREFETCH_BYTES: usize = 1024;
/// A larger arm of a branch is skipped if no lane takes it. This counts the nodes of its expressions.
pub(crate) const LARGEST_UNTESTED_ARM: u32 = 24;

/// A trial of gangs against scalar code cuts a call into about this many slices, and has twice as many pairs of them.
pub(crate) const TRIAL_SLICES: u64 = 8;
pub(crate) const SHORTEST_TRIAL_SLICE: u64 = 64;
pub(crate) const LONGEST_TRIAL_SLICE: u64 = 4096;
pub(crate) const TRIAL_TIME: Duration = Duration::from_micros(100);
pub(crate) const SCALAR_ADVANTAGE: f64 = 1.05;
/// The next trial comes after this many times the length of the last.
pub(crate) const TRIAL_SPACING: u32 = 200;

// The patterns.

/// Shares of a loop start at multiples of this many items, so that threads seldom write one cache line.
pub(crate) const ALIGNED_ITEMS: u64 = 64;
/// The alignment of shares is lowered until each thread has this many blocks to balance its load with.
pub(crate) const BLOCKS_PER_THREAD: u64 = 256;

/// The tiles of a loop that reuses what it reads from row to row, and the fewest that balance the load.
pub(crate) const TILE_EDGE: u64 = 64;
pub(crate) const TILES_PER_THREAD: u64 = 8;

/// Private copies of scattered views pay once there are this many items for each number in all of them.
pub(crate) const ITEMS_PER_COPIED_NUMBER: u64 = 2;

/// More groups of a reduction's tiles balance better, and cost the caller more to gather.
pub(crate) const GROUPS_PER_THREAD_IF_SHORT: u64 = 16;
pub(crate) const GROUPS_PER_THREAD_IF_LONG: u64 = 256;
pub(crate) const LONG_REDUCTION: u64 = 1 << 20;
/// The most tiles of a reduction whose states a thread holds at once.
pub(crate) const BATCH: u64 = 256;

/// The slabs in a band. More make longer runs in memory, and need more room for their lanes.
pub(crate) const NARROWEST_BAND: u64 = 16;
pub(crate) const WIDEST_BAND: u64 = 4096;
/// Up to a tile at either end of a band's window is in some slabs only, and is slower. This is a power of two.
pub(crate) const TILES_PER_WINDOW: u64 = 16;
pub(crate) const BANDS_PER_CORE: u64 = 2;

/// A thread's share of one stretch of a scan, which should fit its cache.
pub(crate) const SCAN_TILES_PER_THREAD: u64 = 16;

/// The fewest items in a stretch of a sort, so that its digit counts take little room and time beside its items.
pub(crate) const SHORTEST_STRETCH: usize = 1 << 16;
/// A sort gives each thread several stretches, so that a thread which starts late holds up the others less.
pub(crate) const STRETCHES_PER_THREAD: usize = 4;
/// How far ahead of each digit's next place its memory is fetched. No hardware prefetcher follows so many streams.
pub(crate) const LOOKAHEAD_BYTES: usize = 64;

/// A copy is shared out in blocks of this size.
pub(crate) const COPY_BLOCK: u64 = 64 << 10;

// The pool.

/// A launch with less work than this stays on the caller: handing it out would cost more.
pub(crate) const INLINE_LIMIT: Duration = Duration::from_micros(3);

/// The least work for which one more thread is worth its cache misses.
pub(crate) const MIN_SHARE: Duration = Duration::from_micros(1);

/// The part of a share's measured time that is put down to fetching the launch from another core.
/// Counted as work, it would make a tiny launch look heavy for as long as it stayed spread out.
pub(crate) const SHARE_OVERHEAD: Duration = Duration::from_nanos(400);

/// The most of a launch's measured time that `SHARE_OVERHEAD` may explain away.
pub(crate) const MAX_OVERHEAD_FRACTION: f64 = 0.75;

/// A new measurement replaces the remembered one only if they differ by more than this factor, so
/// that noise does not move the shares from one launch to the next.
pub(crate) const COST_DEAD_BAND: f64 = 1.4;

/// A caller that works alone cuts the launch into at least this many slices, and tries to share it after each.
pub(crate) const MIN_SLICES: u64 = 8;

/// A first slice is taken as evidence of heavy work only for the time that it runs beyond this.
pub(crate) const PROBE_SLACK: Duration = Duration::from_nanos(750);

/// How many tickets a share is cut into, which is the finest grain of stealing.
pub(crate) const TICKETS: u64 = 256;

/// The most tickets claimed at once from a long share. It bounds both the imbalance that uneven
/// units can cause and the work that still runs after a failure.
pub(crate) const MAX_CLAIM: u64 = TICKETS / 16;

/// The least work that is worth a claim and a call of its own.
pub(crate) const MIN_CLAIM_WORK: Duration = Duration::from_micros(4);

/// How long a worker that has done its share waits before it looks at the others. A short launch
/// is over by then, and its threads have not fought over each other's cache lines.
pub(crate) const STEAL_DELAY: Duration = Duration::from_micros(4);

/// How long a worker stays with nothing to do before it goes back to rayon, and so to sleep.
pub(crate) const IDLE_TIMEOUT: Duration = Duration::from_micros(300);

/// How often a worker between launches runs one of the application's waiting rayon jobs.
pub(crate) const RAYON_YIELD_INTERVAL: Duration = Duration::from_micros(50);

/// How long a worker stays at most. Rayon may have started it on top of a `join` that was waiting,
/// and that `join` cannot return before the worker does.
pub(crate) const MAX_WORKER_LIFETIME: Duration = Duration::from_millis(20);

/// How many workers one thread wakes. They wake the rest, which spreads the system calls.
pub(crate) const SPAWNS_AT_ONCE: usize = 2;

/// How many times a waiting thread polls between two readings of the clock.
pub(crate) const POLLS_PER_CLOCK_READING: u32 = 16;

/// How long a thread waits before it starts to offer its core to others.
pub(crate) const YIELD_AFTER: Duration = Duration::from_micros(25);

/// How long a caller waits for a straggler before it starts to sleep.
pub(crate) const SLEEP_AFTER: Duration = Duration::from_millis(20);

/// The length of each sleep of a waiting caller, small beside `SLEEP_AFTER`.
pub(crate) const SLEEP: Duration = Duration::from_micros(200);

/// A thread has its own pairs for the exact sums of a view only up to this many numbers, which its caches can hold.
pub(crate) const MOST_COPIED_PAIRS: usize = 1 << 18;
/// The pairs of this many views are kept for later launches.
pub(crate) const KEPT_PAIRS: usize = 16;
/// With fewer pairs than this for each item, a launch is expected to touch most pages of them.
pub(crate) const PAIRS_PER_ITEM_IF_DENSE: u64 = 64;
/// Threads lock one of this many maps, for each other thread, to add a remainder.
pub(crate) const REMAINDER_MAPS_PER_THREAD: usize = 8;
/// Threads settle numbers in multiples of this.
pub(crate) const SETTLED_BLOCK: u64 = 512;

/// Fused launches take turns at pieces of their range whose elements take about this much, which a cache holds.
pub(crate) const FUSED_PIECE_BYTES: usize = 16 << 10;

/// A team is spread over several cores only if its loops seem to have this many items.
pub(crate) const FEWEST_SPREAD_ITEMS: u64 = 1 << 17;
/// A part folds a multiple of this many lanes, so that it loads whole lines.
pub(crate) const SPREAD_LANES: usize = 16;
