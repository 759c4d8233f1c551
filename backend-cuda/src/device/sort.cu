// A stable radix sort, a byte at a time from the lowest, in the manner of Adinets and Merrill's
// Onesweep. One kernel counts the digits of every pass. Each pass then reads and writes the keys once:
// a block orders its tile in shared memory, and learns from the tiles before it where each digit goes.
//
// An input of one tile needs no counts. With `IS_SMALL`, one block makes all the passes, in place.
//
// The host defines the unsigned types `Key` and `Word`, and the constants `IS_SIGNED`, `IS_FLOAT`, `IS_SMALL`,
// `HAS_VALUES`, `THREADS`, `ITEMS`, `BLOCKS` and `SHARED_BYTES`. A value is some number of `Word`s.

typedef unsigned u32;
typedef unsigned long long u64;

extern __shared__ __align__(16) unsigned char ek_shared[];

namespace ek {

constexpr u32 DIGITS = 256, PASSES = sizeof(Key), WARPS = THREADS / 32, TILE = THREADS * ITEMS;
constexpr Key ONES = Key(~0ull), SIGN = ONES ^ ONES >> 1;
// A key that sorts last, whatever the type of the keys.
constexpr Key PADDING = IS_SIGNED || IS_FLOAT ? ONES >> 1 : ONES;

// A tile's status for a digit is zero, or a count with one of these flags. A PARTIAL count is of that tile alone, and
// an INCLUSIVE one is of all the grid's tiles up to and including it.
constexpr u32 PARTIAL = 1u << 30, INCLUSIVE = 1u << 31, COUNT = PARTIAL - 1;
// The statuses that a thread reads at once.
constexpr u32 LOOK_BACK = 4;

// `starts` has a row of DIGITS for each pass, and is zeroed.
struct Histogram { const Key* keys; u64 len; u64* starts; };

// A grid takes the `len` items at `keys` and `values`, which are a portion of the input. `starts` says where the
// portion's items with each digit go, and the grid writes the next portion's starts to `next_starts`. `statuses` is
// zeroed: a row for each tile, and then the counter of tiles.
struct Pass {
    const Key* keys;
    Key* sorted_keys;
    const Word* values;
    Word* sorted_values;
    u64 value_words, len, shift;
    const u64* starts;
    u64* next_starts;
    u32* statuses;
};

// Maps a key to an unsigned integer with the same order. Every NaN gets the highest.
__device__ __forceinline__ Key ordinal(Key key) {
    if constexpr (IS_FLOAT) {
        constexpr Key INFINITE = Key(sizeof(Key) == 4 ? 0x7f800000ull : 0x7ffull << 52);
        return (key & ~SIGN) > INFINITE ? ONES : key & SIGN ? ~key : key | SIGN;
    }
    return IS_SIGNED ? key ^ SIGN : key;
}

__device__ __forceinline__ u32 digit_of(Key key, u32 shift) { return u32(ordinal(key) >> shift) % DIGITS; }

// The sum of `count` over the threads before this one, for the first DIGITS threads. All threads call it.
template <class T> __device__ __forceinline__ T before_digit(T count, T* warp_sums) {
    const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    T sum = count;
    if (threadIdx.x < DIGITS) {
#pragma unroll
        for (u32 gap = 1; gap < 32; gap *= 2) {
            const T other = __shfl_up_sync(~0u, sum, gap);
            if (lane >= gap) sum += other;
        }
        if (lane == 31) warp_sums[warp] = sum;
    }
    __syncthreads();
#pragma unroll
    for (u32 other = 0; other + 1 < DIGITS / 32; ++other) {
        if (other < warp) sum += warp_sums[other];
    }
    return sum - count;
}

// The lanes of this warp that have the same digit.
__device__ __forceinline__ u32 peers_of(u32 digit) {
    u32 peers = ~0u;
#pragma unroll
    for (u32 bit = 1; bit < DIGITS; bit *= 2) {
#ifdef EINKORN_EMULATOR
        peers &= __ballot_sync(~0u, digit & bit) ^ (digit & bit ? 0 : ~0u);
#else
        // Written in C++, this makes the whole sort 40% slower.
        u32 same;
        asm("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
            "  vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
            : "=r"(same) : "r"(digit), "r"(bit));
        peers &= same;
#endif
    }
    return peers;
}

// How many items with this thread's digit the tiles before `tile` have. Blocks take their tiles from a counter, so
// those tiles have all started.
__device__ __forceinline__ u32 look_back(const volatile u32* statuses, u32 tile) {
    u32 sum = 0;
    while (true) {
        u32 seen[LOOK_BACK];
#pragma unroll
        for (u32 k = 0; k < LOOK_BACK; ++k) seen[k] = k < tile ? statuses[(tile - 1 - k) * DIGITS] : INCLUSIVE;
#pragma unroll
        for (u32 k = 0; k < LOOK_BACK; ++k) {
            if (seen[k] == 0) {
                __nanosleep(20);
                break;
            }
            sum += seen[k] & COUNT;
            if (seen[k] & INCLUSIVE) return sum;
            --tile;
        }
    }
}

// A block's shared memory. The host computes its size as SHARED_BYTES.
struct Shared {
    // Where the item at a place in the ordered tile goes, less that place.
    u64 offsets[DIGITS];
    // First how many items of each warp have each digit, and then the place of the next.
    u32 places[WARPS][DIGITS];
    u32 warp_sums[DIGITS / 32];
    u32 tile;
    // Reading the shift from shared memory keeps the compiler from holding each key's digit in a register.
    u32 shift;
    union {
        Key keys[TILE];
        Word words[TILE];
    };
};

static_assert(sizeof(Shared) <= SHARED_BYTES);

// Only the input's last tile is not WHOLE. It is padded, and the padding is never written.
template <bool WHOLE> __device__ __forceinline__ void sort_tile(const Pass& pass, Shared& shared, u32 tile) {
    const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const u32 first = tile * TILE, len = WHOLE ? TILE : pass.len - first, own = warp * 32 * ITEMS + lane;
    u32* const places = shared.places[warp];

    Key keys[ITEMS];
    const Key* const source = pass.keys + first + own;
#pragma unroll
    for (u32 k = 0; k < ITEMS; ++k) keys[k] = WHOLE || own + 32 * k < len ? source[32 * k] : PADDING;
#pragma unroll
    for (u32 k = 0; k < ITEMS; ++k) atomicAdd(&places[digit_of(keys[k], pass.shift)], 1u);
    __syncthreads();

    // The counts are published before the tile is ordered, so later tiles seldom wait for them.
    volatile u32* const statuses = pass.statuses + threadIdx.x;
    u32 count = 0;
    if (threadIdx.x < DIGITS) {
#pragma unroll
        for (u32 other = 0; other < WARPS; ++other) count += shared.places[other][threadIdx.x];
        if (!IS_SMALL) statuses[tile * DIGITS] = PARTIAL | count;
    }
    const u32 start = before_digit(count, shared.warp_sums);
    if (threadIdx.x < DIGITS) {
        u32 place = start;
#pragma unroll
        for (u32 other = 0; other < WARPS; ++other) {
            const u32 held = shared.places[other][threadIdx.x];
            shared.places[other][threadIdx.x] = place;
            place += held;
        }
    }
    __syncthreads();

    const u32 shift = shared.shift;
    u32 moves[ITEMS];
#pragma unroll
    for (u32 k = 0; k < ITEMS; ++k) {
        const u32 digit = digit_of(keys[k], shift);
        const u32 peers = peers_of(digit);
        // The last of the peers takes places for them all.
        const u32 through = __popc(peers & ((2u << lane) - 1)), last = 31 - __clz(peers);
        const u32 place = lane == last ? atomicAdd(&places[digit], through) : 0;
        moves[k] = __shfl_sync(~0u, place, last) + through - 1;
        shared.keys[moves[k]] = keys[k];
    }

    if (!IS_SMALL && threadIdx.x < DIGITS) {
        const u64 portion = pass.starts[threadIdx.x];
        const u32 before = look_back(statuses, tile);
        statuses[tile * DIGITS] = INCLUSIVE | (before + count);
        shared.offsets[threadIdx.x] = portion + before - start;
        if (tile + 1 == gridDim.x) pass.next_starts[threadIdx.x] = portion + before + count;
    }
    __syncthreads();

    u32 digits[ITEMS];
    const auto offset = [&](u32 k) { return IS_SMALL ? 0 : shared.offsets[digits[k]]; };
#pragma unroll
    for (u32 k = 0; k < ITEMS; ++k) {
        const u32 place = k * THREADS + threadIdx.x;
        const Key key = shared.keys[place];
        digits[k] = digit_of(key, shift);
        if (WHOLE || place < len) (pass.sorted_keys + threadIdx.x + offset(k))[k * THREADS] = key;
    }

    if constexpr (HAS_VALUES) {
        const u64 words = pass.value_words;
        for (u64 word = 0; word < words; ++word) {
            Word held[ITEMS];
#pragma unroll
            for (u32 k = 0; k < ITEMS; ++k) {
                held[k] = WHOLE || own + 32 * k < len ? pass.values[(first + own + 32 * k) * words + word] : 0;
            }
            __syncthreads();
#pragma unroll
            for (u32 k = 0; k < ITEMS; ++k) shared.words[moves[k]] = held[k];
            __syncthreads();
#pragma unroll
            for (u32 k = 0; k < ITEMS; ++k) {
                const u32 place = k * THREADS + threadIdx.x;
                const u64 target = offset(k) + place;
                if (WHOLE || place < len) pass.sorted_values[target * words + word] = shared.words[place];
            }
        }
    }
}

__device__ __forceinline__ void prepare(Shared& shared, u32 shift) {
    if (threadIdx.x == 0) shared.shift = shift;
#pragma unroll
    for (u32 k = 0; k < DIGITS / 32; ++k) shared.places[threadIdx.x / 32][32 * k + threadIdx.x % 32] = 0;
    __syncthreads();
}

}  // namespace ek

// Counts each digit of each pass. No block is given 2^32 keys.
extern "C" __global__ void __launch_bounds__(ek::DIGITS) sort_count(ek::Histogram histogram) {
    EK_START;
    using namespace ek;
    constexpr u32 LOADS = 8;
    u32* const counts = (u32*)ek_shared;
    for (u32 pass = 0; pass < PASSES; ++pass) counts[pass * DIGITS + threadIdx.x] = 0;
    __syncthreads();
    const auto count = [&](Key key) {
#pragma unroll
        for (u32 pass = 0; pass < PASSES; ++pass) atomicAdd(&counts[pass * DIGITS + digit_of(key, 8 * pass)], 1u);
    };
    u64 index = u64(blockIdx.x) * LOADS * DIGITS + threadIdx.x;
    for (; index + (LOADS - 1) * DIGITS < histogram.len; index += u64(gridDim.x) * LOADS * DIGITS) {
        Key keys[LOADS];
#pragma unroll
        for (u32 k = 0; k < LOADS; ++k) keys[k] = histogram.keys[index + k * DIGITS];
#pragma unroll
        for (u32 k = 0; k < LOADS; ++k) count(keys[k]);
    }
    for (; index < histogram.len; index += DIGITS) count(histogram.keys[index]);
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < PASSES * DIGITS; bin += DIGITS) {
        if (counts[bin] != 0) atomicAdd(&histogram.starts[bin], u64(counts[bin]));
    }
}

// Turns the counts into starts, with a block for each pass.
extern "C" __global__ void __launch_bounds__(ek::DIGITS) sort_starts(ek::Histogram histogram) {
    EK_START;
    u64& count = histogram.starts[blockIdx.x * ek::DIGITS + threadIdx.x];
    count = ek::before_digit(count, (u64*)ek_shared);
}

// One pass over a portion, with a block for each tile.
extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) sort_pass(ek::Pass pass) {
    EK_START;
    using namespace ek;
    Shared& shared = *(Shared*)ek_shared;
    if constexpr (IS_SMALL) {
#pragma unroll 1
        for (pass.shift = 0; pass.shift < 8 * PASSES; pass.shift += 8) {
            prepare(shared, pass.shift);
            sort_tile<false>(pass, shared, 0);
        }
    } else {
        if (threadIdx.x == 0) shared.tile = atomicAdd(pass.statuses + gridDim.x * DIGITS, 1u);
        prepare(shared, pass.shift);
        const u32 tile = shared.tile;
        if ((tile + 1) * TILE <= pass.len) sort_tile<true>(pass, shared, tile);
        else sort_tile<false>(pass, shared, tile);
    }
}
