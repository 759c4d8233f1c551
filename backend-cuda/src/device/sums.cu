// Exact float adds: the memory of a launch's sums, and who settles which of them. `tallies.c` has the arithmetic. The
// host defines SUMS_REPORT.

namespace ek {

using ::Pool;

// A flag of the key of a tally in shared memory.
constexpr u64 IN_SHARED = 1ull << 62;

// The tallies of a view. `list` has a length, and then room for the first numbers that are touched.
struct Sum {
    Tally* tallies;
    u64 count;
    u64* list;
    u64 room;
};

EK_INLINE void add_exactly(const Pool& pool, const Sum& sum, u64 number, f64 term) {
    add_to_tally(pool, sum.tallies + number, u64(sum.tallies + number), term, sum.list, sum.room, number);
}

template <class T> EK_INLINE void settle(const Reports& reports, const Pool& pool, Tally* tally, u64 key, T* number) {
    if (tally->notes == 0) return;
    const Total total = settle_tally(pool, tally, key, *number, sizeof(T) == 4);
    if (total.is_in_doubt) record(reports, SUMS_REPORT, nullptr, 0);
    *number = T(total.value);
}

// The `count` numbers of a team's scratch, which their tallies follow.
template <class T, bool SHARED> struct ScratchSum {
    unsigned char* data;
    u64 count;

    EK_INLINE Tally* tally(u64 number) const { return (Tally*)(data + (count * sizeof(T) + 15) / 16 * 16) + number; }

    static EK_INLINE u64 key(Tally* tally) {
        if (!SHARED) return OF_SCRATCH | u64(tally);
        return OF_SCRATCH | IN_SHARED | u64(blockIdx.x) << 24 | u32((unsigned char*)tally - ek_shared);
    }

    EK_INLINE void add(const Pool& pool, u64 number, T term) const {
        Tally* const at = tally(number);
        add_to_tally(pool, at, key(at), term, nullptr, 0, number);
    }

    // The SIZE threads of `group` settle part `own` of PARTS, whose elements of WIDTH numbers are interleaved.
    template <u32 SIZE, u32 WIDTH, u32 PARTS, class Group>
    EK_INLINE void settle_part(const Reports& reports, const Pool& pool, const Group& group, u32 own) const {
        group.sync();
#pragma unroll 1
        for (u64 k = group.rank(); k < count / PARTS; k += SIZE) {
            const u64 number = (k / WIDTH * PARTS + own) * WIDTH + k % WIDTH;
            settle(reports, pool, tally(number), key(tally(number)), (T*)data + number);
        }
        group.sync();
    }
};

// What follows is for the launch that settles, after the kernel's own.

template <class Take> EK_INLINE void over_grid(u64 count, Take take) {
#pragma unroll 1
    for (u64 k = u64(blockIdx.x) * blockDim.x + threadIdx.x; k < count; k += u64(gridDim.x) * blockDim.x) take(k);
}

template <class T> EK_INLINE void settle_view(const Reports& reports, const Pool& pool, const Sum& sum, T* data) {
    const u64 touched = *sum.list;
    const bool is_listed = sum.room != 0 && touched <= sum.room;
    over_grid(is_listed ? touched : sum.count, [&](u64 k) {
        const u64 number = is_listed ? sum.list[1 + k] : k;
        if (k < sum.room) sum.list[1 + k] = 0;
        settle(reports, pool, sum.tallies + number, u64(sum.tallies + number), data + number);
    });
}

// Frees the slots of any teams that a fault stopped. The last block then clears the counters that all have read.
template <class... Sums> EK_INLINE void finish_settling(const Pool& pool, const Sums&... sums) {
    over_grid(pool.counters[1] != 0 ? pool.slots : 0, [&](u64 slot) { free_if_of_scratch(pool, slot); });
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(pool.counters, 1ull) == gridDim.x - 1) {
        pool.counters[0] = pool.counters[1] = 0;
        ((*sums.list = 0), ...);
    }
}

}  // namespace ek
