// parallel_reduce, in the order that core's `order` module lays down. A warp folds a tile, and a
// block joins its warps' tiles. Further launches gather the blocks' or the teams' states.

namespace ek {

struct Gather {
    u64 count;
    unsigned char* from;
    // Null for the last launch, which has one block, and ends the reduction.
    unsigned char* to;
    u64* result;
};

// Joins the states in the first lanes of `count` warps, and hands on their total.
template <bool FAULTS, class State, class Join, class Finish>
EK_INLINE void hand_on(const Gather& gather, State state, u32 count, Join& join, Finish& finish) {
    State* const states = (State*)ek_shared;
    if (threadIdx.x % 32 == 0) states[threadIdx.x / 32] = state;
    sync_block<FAULTS>(blockDim.x);
    if (threadIdx.x >= 32) return;
    if (threadIdx.x < count) state = states[threadIdx.x];
    state = Warp<32, FAULTS>::pair_up(state, count, join);
    if (threadIdx.x != 0) return;
    if (gather.to) ((State*)gather.to)[blockIdx.x] = state;
    else finish(state, gather.result);
}

// How many of `count` things, in parts of `len`, are in the part that starts at `start`.
EK_INLINE u64 part(u64 count, u64 start, u64 len) { return start < count ? lesser(count - start, len) : 0; }

template <bool FAULTS, class State, class Join, class Finish>
EK_INLINE void gather(const Reports& reports, const Gather& gather, State state, Join join, Finish finish) {
    if (reports.has_faulted()) return;
    const u64 index = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index < gather.count) state = ((const State*)gather.from)[index];
    state = Warp<32, FAULTS>::pair_up(state, part(gather.count, index / 32 * 32, 32), join);
    hand_on<FAULTS>(gather, state, (part(gather.count, index - threadIdx.x, blockDim.x) + 31) / 32, join, finish);
}

template <int RANK> struct Tiles {
    u64 count, tiles, tile_len;
    u64 first[RANK];
    Divisor extent[RANK];

    EK_INLINE Point<RANK> point(u64 item) const {
        Point<RANK> point;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; --axis) {
            point.index[axis] = first[axis] + (axis == 0 ? item : extent[axis].take_from(item));
        }
        return point;
    }
};

template <int UNROLL, bool FAULTS, int RANK, class State, class Start, class Join, class Finish>
EK_INLINE void parallel_reduce(const Tiles<RANK>& work, const Gather& gather, State state, Start start, Join join,
                               Finish finish) {
    const u64 first_tile = u64(blockIdx.x) * (blockDim.x / 32);
    const u64 base = (first_tile + threadIdx.x / 32) * work.tile_len, len = part(work.count, base, work.tile_len);
    strided<UNROLL, false>(
        base + threadIdx.x % 32, base + len, 32, [&](u64 item) { return start(work.point(item)); },
        [&](const State& item) { state = join(state, item); });
    state = Warp<32, FAULTS>::template halve<1>(state, lesser(len, 32ull), join);
    hand_on<FAULTS>(gather, state, part(work.tiles, first_tile, blockDim.x / 32), join, finish);
}

}  // namespace ek
