//! The numbers that set a GPU's speed. None of them affects a result. A kernel is *light* if its loop is small enough
//! to unroll.

/// Threads in a block, unless a pattern has a reason to differ.
pub const THREADS: u32 = 256;
/// Threads in a block of a kernel that is not light. It may take many registers, and small blocks leave fewer of them
/// unused.
pub(crate) const HEAVY_THREADS: u32 = 128;
/// A kernel with fewer operations than this still gets `THREADS`, since its blocks would end sooner than new ones can start.
pub(crate) const BRIEF_WEIGHT: usize = 384;
/// Threads in a block of a sparse range with a long loop, so that every multiprocessor has some.
pub(crate) const SPARSE_THREADS: u32 = 32;
/// The most threads in a block. That leaves each thread 64 registers, so only light kernels get so many.
pub const MAX_THREADS: u32 = 1024;

/// A loop is unrolled if it has fewer operations than this.
pub(crate) const LIGHT_WEIGHT: usize = 96;
/// A loop of a known length is unrolled whole only up to this length.
pub const LONGEST_UNROLLED: usize = 64;
/// A light loop is unrolled this much.
pub(crate) const FOR_UNROLL: usize = 4;
pub(crate) const REDUCE_UNROLL: usize = 8;
pub(crate) const NESTED_UNROLL: usize = 8;
/// How many times a short nested loop is unrolled, and the remainder of a long one.
pub const SHORT_UNROLL: usize = 4;
/// A light outer loop is unrolled further, until the loads of one batch take this many bytes.
pub(crate) const BYTES_IN_FLIGHT: usize = 32;
pub(crate) const MAX_UNROLLED: usize = 16;
/// It is unrolled less if they would take more than this. A long reduction has registers for more.
pub(crate) const MOST_BYTES_IN_FLIGHT: usize = 128;
pub(crate) const MOST_REDUCED_BYTES_IN_FLIGHT: usize = 384;
/// In a box, a thread of a light kernel takes this many indices of the slowest axis.
pub(crate) const PLANES: usize = 4;
/// Threads in a block of a long reduction.
pub(crate) const REDUCE_THREADS: u32 = 512;
/// A reduction over column-major views goes by slabs if it has this many items for each thread that the card
/// holds, and this many slabs, and if a tile spans at most this many slabs.
pub(crate) const SLAB_ITEMS_PER_THREAD: u64 = 2;
pub(crate) const MIN_SLABS: u64 = 16;
pub(crate) const SLABS_PER_TILE: u64 = 4;
/// The blocks of a light scan that a multiprocessor should hold. A scan is narrow if its states have 32 bits.
pub(crate) const SCAN_BLOCKS: u32 = 5;
pub(crate) const NARROW_SCAN_BLOCKS: u32 = 6;
/// A nested loop over at most this many lanes is taken to be short.
pub const SHORT_LOOP_LANES: usize = 32;

/// Successive launches alternate between running forwards and backwards, to reuse the cache. That stops once a launch
/// fills the card this many times over, since the cache then holds little of its data.
pub(crate) const MAX_ALTERNATING_WAVES: u64 = 64;

/// A block spans at most this many indices of a box's fastest axis.
pub(crate) const WIDEST_ROW: u64 = 128;
/// The same if its items have loops, and if neighbours' loops also walk along different rows.
pub(crate) const WIDEST_LOOPING_ROW: u64 = 32;
pub(crate) const WIDEST_CROSSING_ROW: u64 = 8;
/// In rows that are at least `WIDEST_ROW` long, each warp starts at an index that is a multiple of this.
pub(crate) const ROW_ALIGNMENT: u64 = 16;

/// The most shared memory for a block's copies of scattered views.
pub(crate) const MAX_COPIED_BYTES: usize = 48 << 10;
/// A block copies a scattered view only if it has this many items for each number in the view.
pub(crate) const ITEMS_PER_COPIED_NUMBER: u64 = 2;

/// A sort's counting kernel has this many blocks for each multiprocessor, and this many keys or more for each.
pub(crate) const COUNTING_BLOCKS: usize = 8;
pub(crate) const COUNTED_KEYS: usize = 2048;
/// One block, of this many threads, sorts up to this many keys.
pub(crate) const SMALL_SORT_THREADS: usize = 512;
pub(crate) const SMALL_SORT_KEYS: usize = 4096;

/// Teams of up to a warp share blocks of this many threads, and this much shared memory.
pub(crate) const SMALL_TEAM_THREADS: usize = 128;
pub(crate) const SMALL_TEAM_SHARED_BYTES: usize = 24 << 10;
/// A team runs on fewer threads than it has only if its states are no larger than this.
pub(crate) const MAX_PACKED_BYTES: usize = 16;
/// The numbers of threads that a team can be packed onto if its loops have at most 32 items. Each number costs a
/// compile.
pub(crate) const PACKED_THREADS: [usize; 3] = [1, 4, 8];
/// A thread stands for up to this many lanes of a short row.
pub(crate) const PACKED_LANES: usize = 8;
/// A team of 64 or 128 is packed onto a warp if each of its threads would have at most this many items.
pub(crate) const MAX_PACKED_ITEMS: usize = 4;
/// A league is sparse if it has at most one in this many of the threads that the card holds.
pub(crate) const SPARSE_SHARE: u64 = 4;
/// A nested loop is long if it can give each thread this many items.
pub(crate) const LONG_LOOP_ITEMS: usize = 256;
/// A sparse league with a long loop is unrolled this much.
pub(crate) const SPARSE_UNROLL: usize = 32;
/// A sparse launch asks for only this many resident blocks, which leaves it the registers for its loads in flight.
pub(crate) const SPARSE_BLOCKS: u32 = 2;
/// A kernel is compiled for each of its first few arrangements of scratch, and once more for all others.
pub(crate) const COMPILED_ARRANGEMENTS: usize = 2;
/// A thread keeps a scratch of up to this size to itself.
pub(crate) const MAX_LOCAL_BYTES: usize = 256;
/// Fewer teams run at once if their scratch in device memory would take more than this.
pub(crate) const MAX_SPILLED_BYTES: u64 = 1 << 30;
/// A reduction over teams goes in batches if the states of all its teams would take more than this.
pub(crate) const MAX_TEAM_STATE_BYTES: u64 = 16 << 20;
/// A queue keeps its working memory between launches, up to this size.
pub(crate) const MAX_KEPT_BYTES: usize = 32 << 20;

/// How long the host polls for a reduction's result before it waits through the driver instead.
pub(crate) const POLL_LIMIT: std::time::Duration = std::time::Duration::from_millis(2);
/// The host waits for the device when it is this many pieces of work ahead.
pub(crate) const MAX_PENDING: usize = 4096;
/// The words of fault records for all pending launches.
pub(crate) const RECORD_WORDS: usize = 1 << 16;
/// The words of the lines that a queue can print between two waits.
pub const PRINT_WORDS: usize = 1 << 20;

/// A launch lists the numbers that it adds to, up to this share of a view's, and settles only those.
pub(crate) const LISTED_SHARE: u64 = 16;
/// The pool for exact sums has a wide integer for each number, up to this many.
pub(crate) const WIDE_SLOTS: u64 = 1 << 20;
/// The pool of still larger views has one for this many numbers.
pub(crate) const NUMBERS_PER_WIDE_SLOT: u64 = 32;
/// The threads of a block that has exact sums of its own, and how many such blocks share a multiprocessor.
pub(crate) const SUMMING_THREADS: u32 = 512;
pub(crate) const SUMMING_BLOCKS: u32 = 3;

/// A launch is large if it has one in this many of the threads that the card holds. Only those are compiled again.
pub(crate) const HOT_SHARE: u64 = 4;
/// A hot kernel is compiled again for this many sets of numbers.
pub(crate) const HOT_VARIANTS: usize = 2;
/// A bound, an extent or a stride is compiled in only up to this size, and only those of a view of this many elements.
pub(crate) const LARGEST_COMPILED_IN: u64 = 64;
pub(crate) const SMALLEST_COMPILED_VIEW: usize = 4096;

/// An element is copied in chunks only if it has at most this many, and is done with after this many statements.
pub(crate) const MOST_WIDE_CHUNKS: usize = 32;
pub(crate) const MOST_WIDE_STEPS: usize = 1024;

/// The most bytes that one batch of a serial loop loads, and the most turns in it. A short loop's length comes from memory.
pub(crate) const SHORT_BATCH: (usize, usize) = (256, 8);
pub(crate) const LONG_BATCH: (usize, usize) = (256, 16);
pub(crate) const SPARSE_BATCH: (usize, usize) = (512, 32);

/// Teams are spread if their league has at most one in this many of the threads that the card holds, and their loops
/// have this many items in all, and for each lane.
pub(crate) const SPREAD_SHARE: u64 = 8;
pub(crate) const SPREAD_ITEMS: u64 = 1 << 13;
pub(crate) const SPREAD_LANE_ITEMS: u64 = 256;
/// The most shared memory for the items that a spread team's block has computed and not yet joined.
pub(crate) const SPREAD_SHARED_BYTES: usize = 65 << 10;
/// Such a block has this many threads that compute items, each up to this many at a time.
pub(crate) const SPREAD_PRODUCERS: usize = 992;
pub(crate) const SPREAD_PRODUCED: usize = 4;
/// It has at least this many of its team's lanes, if it can.
pub(crate) const FEWEST_SPREAD_LANES: usize = 8;

/// A block of a portable reduction's later launches joins this many states. It is a power of two.
pub(crate) const GATHERED_STATES: u64 = 1024;
/// In a league that fills the card even so, a portable team of rows runs on this many threads. Fewer then wait at each barrier.
pub(crate) const ROW_TEAM_THREADS: usize = 64;
/// Each lane of a portable nested reduction joins all the states itself, if those are few, and take at most this many bytes.
pub const SELF_JOINED_BYTES: usize = 128;
/// A portable kernel's text has up to this many words of its tables.
pub const COMPILED_TABLE_WORDS: usize = 1024;
/// Threads in a block of a portable scan.
pub(crate) const PORTABLE_SCAN_THREADS: u32 = 128;
/// The portable sort has up to this many blocks for each multiprocessor.
pub(crate) const SORTING_BLOCKS: usize = 12;
/// A portable kernel whose threads keep more than this has the smallest blocks, since a processor that stands in for a GPU
/// holds all of a block's on one stack.
pub(crate) const LARGE_PRIVATE_BYTES: usize = 8 << 10;
/// The most states that a thread of a portable scan, or of a reduction, has at once.
pub(crate) const SCAN_STATES: usize = 12;
pub(crate) const REDUCTION_STATES: usize = 4;
