// parallel_reduce, in the order that core's `order` module lays down. A warp folds a tile, and a block
// joins its warps' tiles. Of each 32 blocks, the last to finish joins their states, and so on upwards.
// Up to 32 blocks have a quicker way.
// Teams and slabs leave their states in memory, for a second launch to gather in the same way.

namespace ek {

constexpr u32 POSTED_WORDS = 16, TICKET_COUNTERS = 7679;

// Memory that is free between launches.
struct Tickets { u64 posted[32 * POSTED_WORDS], counters[TICKET_COUNTERS]; };

struct Gather {
    // The number of states that teams or tiles have left at `from`.
    u64 count;
    unsigned char* from;
    // Room for the states of the blocks, and of the levels above them.
    unsigned char* levels;
    // Where the total goes. If this is null, the total is the reduction's result.
    unsigned char* to;
    // Where a result for the host goes. Once it is there, the word before it gets the launch's serial number.
    u64* result;
    Tickets* tickets;
};

// Counts a block at a ticket counter, and gives the number of blocks before it. A fault can leave a counter part way, so
// each launch counts up from a multiple of its serial number.
EK_INLINE u32 draw_ticket(const Reports& reports, u64* counter) {
    atomicMax(counter, reports.serial << 6);
    return atomicAdd(counter, 1ull) & 63;
}

// Whether this block is the last of `members` to finish.
EK_INLINE bool is_last_of(const Reports& reports, u64* counter, u32 members) {
    __threadfence();
    if (draw_ticket(reports, counter) + 1 != members) return false;
    atomicExch(counter, 0ull);
    __threadfence();
    return true;
}

// A few blocks post their states instead, for the last of them to start. That one can wait for the others, and knows
// that it is the last long before it needs to.
template <class State> EK_INLINE bool posts() { return sizeof(State) <= POSTED_WORDS * 4 && gridDim.x > 1 && gridDim.x <= 32; }

template <class State> EK_INLINE u32 starting_ticket(const Reports& reports, const Gather& gather) {
    return posts<State>() && threadIdx.x == 0 ? draw_ticket(reports, gather.tickets->counters) : 0;
}

// Gives each lane the state of one block, if this is the block that joins them.
template <bool FAULTS, class State> EK_INLINE bool collect(const Reports& reports, const Gather& gather, u32 ticket, State& state) {
    typedef Warp<32, FAULTS> Lanes;
    Posted<State>* const posted = (Posted<State>*)gather.tickets->posted;
    const u32 tag = u32(reports.serial) | 1u << 31;
    if (Lanes::shuffle(ticket, 0) + 1 != gridDim.x) {
        // The host takes the result to mean that all writes are done.
        if (WRITES && gather.result) __threadfence();
        if (threadIdx.x == 0) posted[blockIdx.x].publish(state, tag);
        return false;
    }
    state = Lanes::shuffle(state, 0);
    if (threadIdx.x == 0) gather.tickets->counters[0] = 0;
    if (threadIdx.x < gridDim.x && threadIdx.x != blockIdx.x) {
        while (!posted[threadIdx.x].read(state, tag)) {
            if (FAULTS && reports.has_faulted()) ek_exit();
            __nanosleep(0);
        }
        posted[threadIdx.x].publish(state, 0);
    }
    Lanes::sync();
    return true;
}

// Joins the states in the first lanes of `count` warps, and then those of all blocks.
template <bool FAULTS, class State, class Join, class Finish>
EK_INLINE void join_blocks(const Reports& reports, const Gather& gather, u32 ticket, State state, u32 count,
                           Join& join, Finish& finish) {
    typedef Warp<32, FAULTS && JOINS_FAULT> Lanes;
    const State* states = (State*)ek_shared;
    if (threadIdx.x % 32 == 0) ((State*)ek_shared)[threadIdx.x / 32] = state;
    sync_block<FAULTS>(blockDim.x);
    if (threadIdx.x >= 32) return;
    State* level = (State*)gather.levels;
#pragma unroll 1
    for (u32 index = blockIdx.x, width = gridDim.x, tickets = 0;; index /= 32) {
        if (threadIdx.x < count) state = states[threadIdx.x];
        state = Lanes::pair_up(state, count, join);
        if (width == 1) break;
        if constexpr (sizeof(State) <= POSTED_WORDS * 4) {
            if (posts<State>()) {
                if (!collect<FAULTS>(reports, gather, ticket, state)) return;
                state = Lanes::pair_up(state, width, join);
                break;
            }
        }
        states = level + index / 32 * 32;
        count = lesser(width - index / 32 * 32, 32u);
        if (threadIdx.x == 0) level[index] = state;
        u64* const counter = gather.tickets->counters + tickets + index / 32;
        if (!Lanes::shuffle(threadIdx.x == 0 && is_last_of(reports, counter, count), 0)) return;
        Lanes::sync();
        level += width;
        width = (width + 31) / 32;
        tickets += width;
    }
    if (threadIdx.x != 0) return;
    if (gather.to) {
        *(State*)gather.to = state;
        return;
    }
    finish(state, gather.result);
    if (gather.result) {
        __threadfence_system();
        ((volatile u64*)gather.result)[-1] = reports.serial;
    }
}

// How many of `count` things, in parts of `len`, are in the part that starts at `start`.
template <class T> EK_INLINE T part(T count, T start, T len) { return start < count ? lesser(count - start, len) : 0; }

template <bool FAULTS, class State, class Join, class Finish>
EK_INLINE void gather(const Reports& reports, const Gather& gather, State state, Join join, Finish finish) {
    if (reports.has_faulted()) return;
    const u32 ticket = starting_ticket<State>(reports, gather);
    const u64 index = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    if (index < gather.count) state = ((const State*)gather.from)[index];
    state = Warp<32, FAULTS>::pair_up(state, part<u64>(gather.count, index / 32 * 32, 32), join);
    const u32 warps = (part<u64>(gather.count, index - threadIdx.x, blockDim.x) + 31) / 32;
    join_blocks<FAULTS>(reports, gather, ticket, state, warps, join, finish);
}

template <int RANK> struct Tiles {
    Size count, tiles, tile_len, first[RANK];
    Divisor extent[RANK];

    template <class Item> EK_INLINE Point<RANK> point(Item item) const {
        Point<RANK> point;
        Index rest = item;
#pragma unroll
        for (int axis = RANK - 1; axis > 0; --axis) point.index[axis] = first[axis] + extent[axis].div_rem(rest);
        point.index[0] = RANK == 1 ? first[0] + item : first[0] + rest;
        return point;
    }
};

template <int UNROLL, bool FAULTS, int RANK, class State, class Start, class Join, class Finish>
EK_INLINE void parallel_reduce(const Reports& reports, const Tiles<RANK>& work, const Gather& gather, State state,
                               Start start, Join join, Finish finish) {
    const u32 ticket = starting_ticket<State>(reports, gather);
    const Index warps = blockDim.x / 32, first_tile = blockIdx.x * warps;
    const Index base = (first_tile + threadIdx.x / 32) * work.tile_len, len = part<Index>(work.count, base, work.tile_len);
    strided<UNROLL, false>(
        base + threadIdx.x % 32, base + len, 32, [&](auto guard, auto item) { return start(guard, work.point(item)); },
        [&](const State& item, u32) { state = join(state, item); });
    Warp<32, FAULTS>::exit_if_peer_faulted();
    state = Warp<32, FAULTS && JOINS_FAULT>::template halve<1>(state, lesser<Index>(len, 32), join);
    join_blocks<FAULTS>(reports, gather, ticket, state, part<Index>(work.tiles, first_tile, warps), join, finish);
}

}  // namespace ek
