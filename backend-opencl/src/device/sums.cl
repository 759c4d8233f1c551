// Exact float adds: the memory of a launch's sums, and who settles which of them. einkorn-gpu's `tallies.c`, which
// comes before this file, has the arithmetic.

typedef struct { u64 counters, keys, limbs, slots; } PoolWords;
typedef struct { u64 tallies, count, list, room; } SumWords;

// `first_key` is that of the first tally. `list` has a length, and then room for the first numbers that are touched.
typedef struct {
    global Tally* tallies;
    u64 count;
    global u64* list;
    u64 room, first_key;
} Sum;

INLINE Pool pool_of(PoolWords words, global u8* sums) {
    const Pool pool = {(global u64*)at(sums, words.counters), (global u64*)at(sums, words.keys), (global u64*)at(sums, words.limbs), words.slots};
    return pool;
}

INLINE Sum sum_of(SumWords words, global u8* sums) {
    const u64 first_key = words.tallies % (1ul << OFFSET_BITS) + sizeof(Tally);
    const Sum sum = {(global Tally*)at(sums, words.tallies), words.count, (global u64*)at(sums, words.list), words.room, first_key};
    return sum;
}

// The `count` numbers of a team's scratch, which their tallies follow.
INLINE Sum scratch_sum(global u8* data, u64 count, u32 number_bytes) {
    global Tally* const tallies = (global Tally*)(data + (count * number_bytes + 15) / 16 * 16);
    const Sum sum = {tallies, count, 0, 0, OF_SCRATCH | (size_t)tallies};
    return sum;
}

INLINE void add_exactly(Pool pool, Sum sum, u64 number, f64 term) {
    add_to_tally(pool, sum.tallies + number, sum.first_key + number * sizeof(Tally), term, sum.list, sum.room, number);
}

INLINE void settle(Reports reports, Pool pool, Sum sum, u64 number, global u8* data, u32 number_bytes) {
    if (sum.tallies[number].notes == 0) return;
    const bool is_single = number_bytes == 4;
    const f64 first = is_single ? ((global f32*)data)[number] : ((global f64*)data)[number];
    const Total total = settle_tally(pool, sum.tallies + number, sum.first_key + number * sizeof(Tally), first, is_single);
    if (total.is_in_doubt) record(reports, SUMS_REPORT, 0, 0);
    if (is_single) ((global f32*)data)[number] = total.value;
    else ((global f64*)data)[number] = total.value;
}

// `ranks` work-items settle part `own` of a scratch's `parts`, whose elements of `width` numbers are interleaved.
INLINE void settle_part(Reports reports, Pool pool, Sum sum, global u8* data, u32 number_bytes, u32 rank, u32 ranks, u32 width,
                        u32 parts, u32 own) {
#pragma unroll 1
    for (u64 k = rank; k < sum.count / parts; k += ranks) {
        settle(reports, pool, sum, (k / width * parts + own) * width + k % width, data, number_bytes);
    }
}

// What follows is for the launch that settles, after the kernel's own.

// A counter that the last group clears, which one work-item reads for its whole group.
INLINE u64 read_counter(global u64* counter, local u64* shared) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own_rank() == 0) *shared = global_load_u64(counter);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *shared;
}

INLINE void settle_view(Reports reports, Pool pool, Sum sum, global u8* data, u32 number_bytes, local u64* shared) {
    const u64 touched = read_counter(sum.list, shared);
    const bool is_listed = sum.room != 0 && touched <= sum.room;
#pragma unroll 1
    for (u64 k = get_global_id(0); k < (is_listed ? touched : sum.count); k += get_global_size(0)) {
        const u64 number = is_listed ? sum.list[1 + k] : k;
        if (k < sum.room) sum.list[1 + k] = 0;
        settle(reports, pool, sum, number, data, number_bytes);
    }
}

// Frees the slots of any teams that a fault stopped. One work-item of the last group to get here then clears the counters
// that all have read.
INLINE bool is_last_to_settle(Pool pool, local u64* shared) {
    const u64 slots = read_counter(pool.counters + 1, shared) != 0 ? pool.slots : 0;
#pragma unroll 1
    for (u64 slot = get_global_id(0); slot < slots; slot += get_global_size(0)) free_if_of_scratch(pool, slot);
    if (own_rank() != 0 || atom_inc(pool.counters) != get_num_groups(0) - 1) return false;
    atom_xchg(pool.counters, 0);
    atom_xchg(pool.counters + 1, 0);
    return true;
}
