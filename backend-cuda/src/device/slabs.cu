// parallel_reduce over views whose first index is the fastest, in the same row-major order as over any others.
// einkorn-gpu's `slabs.rs` has the terms. A warp folds one lane of each of a block's tiles, so its threads are always at
// the same place in their slabs, and load neighbouring elements.

namespace ek {

// `groups` is the number of blocks for each window.
template <int RANK> struct Slabs { Tiles<RANK> tiles; Size slabs, slab_len; Divisor groups; };

template <int UNROLL, bool FAULTS, int RANK, class State, class Start, class Join, class Finish>
EK_INLINE void parallel_reduce(const Reports&, const Slabs<RANK>& work, const Gather& gather, const State identity,
                               Start start, Join join, Finish) {
    constexpr u32 WARPS = THREADS / 32;
    State (*const states)[33] = (State(*)[33])ek_shared;
    const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const Index tile_len = work.tiles.tile_len;
    Index window = blockIdx.x;
    const Index first_slab = work.groups.div_rem(window) * 32;
    // A tile starts `skipped` items into its slab's window.
    struct Tile { Index origin, skipped, len; };
    const auto tile_of = [&](Index slab) {
        const Index origin = slab * work.slab_len + window * tile_len, skipped = -origin & (tile_len - 1);
        const bool exists = slab < work.slabs && window * tile_len + skipped < work.slab_len;
        return exists ? Tile{origin, skipped, lesser<Index>(work.tiles.count - origin - skipped, tile_len)} : Tile{};
    };

    const Tile tile = tile_of(first_slab + lane);
    const auto item = [&](auto guard, Index place) { return start(guard, work.tiles.point(tile.origin + place)); };
#pragma unroll 1
    for (u32 column = warp; column < 32; column += WARPS) {
        State state = identity;
        const auto take = [&](const State& item, u32) { state = join(state, item); };
#pragma unroll 1
        for (Index place = column; place < tile.skipped + tile.len; place += 32 * UNROLL) {
            const auto has = [&](u32 nth) { return place + 32 * nth - tile.skipped < tile.len; };
            bool in_bounds = UNROLL > 1;
            if constexpr (UNROLL > 1) batch<UNROLL>(in_bounds, place, 32, has, item, take);
#pragma unroll 1
            for (u32 nth = 0; !in_bounds && nth < UNROLL; ++nth) {
                if (has(nth)) take(complete(item(Branching(), place + 32 * nth)), nth);
            }
        }
        states[lane][(column - tile.skipped) % 32] = state;
    }
    sync_block<FAULTS>(THREADS);
#pragma unroll 1
    for (u32 slab = warp; slab < 32; slab += WARPS) {
        const Tile tile = tile_of(first_slab + slab);
        const State state = Warp<32, FAULTS && JOINS_FAULT>::template halve<1>(states[slab][lane], lesser<Index>(tile.len, 32), join);
        if (lane == 0 && tile.len != 0) ((State*)gather.from)[(tile.origin + tile.skipped) / tile_len] = state;
    }
}

}  // namespace ek
