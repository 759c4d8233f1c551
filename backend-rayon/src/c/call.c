// What one thread passes to a kernel's entry point. `compiled/call.rs` has the same structs, and says what each field is.

typedef struct {
    u8* data;
    const u64 *shape, *strides;
} View;

typedef struct {
    u64 slab, width, slab_len, most_tiles;
    const u64 *starts, *lens, *by_start;
    u64 shared_start, shared_end;
    u8* lanes;
} Band;

typedef struct Call {
    const u64* words;
    const View* views;
    const u64 *first, *extents;
    u64 start, end, tile_len, ahead;
    void* states;
    const void* carry_in;
    void* carry_out;
    const Band* band;
    u64 uses_lanes;
    u64 phase, part, parts;
    u8* kept;
    u64 reached;
    u64* result;
    u64 faulted_lane;
    u64 league_rank, thread;
    struct Tally* const* tallies;
    void (*fail)(struct Call*, u64 report, const u64* operands);
    void (*print)(struct Call*, u64 message, const u64* operands);
} Call;

#define NO_FAULT (~0ull)

// Keeps the fault of the lowest lane, which is the first in index order. Scalar code is lane 0.
static __attribute__((cold, noinline)) void fail(Call* call, u64 lane, u64 report, const u64* operands) {
    if (lane < call->faulted_lane) {
        call->faulted_lane = lane;
        call->fail(call, report, operands);
    }
}
