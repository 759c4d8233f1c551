// parallel_scan in one pass, with decoupled look-back, in the order that core's `order` module lays down. A thread has
// a run, and a block has a tile. Blocks take their tiles from a counter, so a block only ever waits for one that has
// started.

namespace ek {

// `statuses` is zeroed. It has the counter of tiles, then a `Posted` state for each tile, then two for each group of 32
// tiles: the group's total, and its inclusive prefix.
struct Sweep { u64 first, count; u64* statuses; u64* result; };

template <bool FAULTS> EK_INLINE void back_off(const Reports& reports) {
    if (FAULTS && reports.has_faulted()) ek_exit();
    __nanosleep(40);
}

// One warp finds the state before a group: it starts from the nearest group whose inclusive prefix is published, and
// joins the totals since. Whichever group that is, the joins are those of one left fold.
template <bool FAULTS, class State, class Join>
EK_INLINE State before_group(const Reports& reports, const Posted<State>* groups, u32 group, State identity,
                             Join& join) {
    typedef Warp<32, FAULTS> Lanes;
    const u32 back = Lanes::rank() + 1;
    while (true) {
        State total = identity, inclusive = identity;
        const bool has_inclusive = back > group || groups[2 * (group - back) + 1].read(inclusive);
        const bool has_total = back > group || groups[2 * (group - back)].read(total);
        Lanes::exit_if_peer_faulted();
        const u32 inclusive_lanes = __ballot_sync(~0u, has_inclusive), total_lanes = __ballot_sync(~0u, has_total);
        const u32 nearer = (inclusive_lanes - 1) & ~inclusive_lanes;
        if (inclusive_lanes != 0 && (total_lanes & nearer) == nearer) {
            State state = Lanes::shuffle(inclusive, __popc(nearer));
            for (u32 lane = __popc(nearer); lane > 0; --lane) state = join(state, Lanes::shuffle(total, lane - 1));
            return state;
        }
        back_off<FAULTS>(reports);
    }
}

// Gives each lane the fold of the states of the lanes before it, among the first `count`. `state_of` gives a lane's
// state, and does not depend on the joins, so it can run ahead of them.
template <class State, class StateOf, class Join>
EK_INLINE State fold_before(State state, u32 count, StateOf state_of, Join& join) {
    const u32 end = lesser(threadIdx.x % 32, count);
    if constexpr (sizeof(State) <= 16 && !JOINS_FAULT) {
        // Every lane makes every join, so that no load or join waits for a test. Those past `count` are not used.
        State all = state;
#pragma unroll
        for (u32 lane = 0; lane < 31; ++lane) {
            all = join(all, state_of(lane));
            if (lane + 1 == end) state = all;
        }
    } else {
#pragma unroll 1
        for (u32 lane = 0; lane < lesser(count, 31u); ++lane) {
            const State other = state_of(lane);
            if (lane < end) state = join(state, other);
        }
    }
    return state;
}

// UNROLL is 1 or RUN. `item` has no effects, so threads past the end compute the last item again. An EXACT join may be
// grouped in any way, so lanes get a Sklansky scan, and a run's carries are joined once.
template <u32 RUN, u32 UNROLL, bool EXACT, bool FAULTS, class State, class Item, class Join, class Emit, class Finish>
EK_INLINE void parallel_scan(const Reports& reports, const Sweep& work, const State identity, Item item, Join join,
                             Emit emit, Finish finish) {
    typedef Warp<32, FAULTS> Lanes;
    typedef Warp<32, FAULTS && JOINS_FAULT> Joining;
    constexpr u32 WARPS = THREADS / 32, TILE = THREADS * RUN;
    // Only seven of the largest states fit the 64 KiB of an sm_75. So the last warp keeps a large total to
    // itself, and the states from other tiles take the places of the warps' once those have been read.
    constexpr bool IS_LARGE = sizeof(State) > 4096;
    constexpr u32 SHARING_WARPS = IS_LARGE ? WARPS - 1 : WARPS, BEFORE_GROUP = IS_LARGE ? 0 : WARPS;
    constexpr u32 BEFORE_TILE = BEFORE_GROUP + 1, GROUP_TOTAL = BEFORE_GROUP + 2;
    struct Shared { u32 tile; State states[IS_LARGE ? SHARING_WARPS : GROUP_TOTAL + 1]; };
    Shared& shared = *(Shared*)ek_shared;
    const u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (threadIdx.x == 0) shared.tile = atomicAdd(work.statuses, 1ull);
    sync_block<FAULTS>(THREADS);
    const u32 tile = shared.tile, group = tile / 32, place = tile % 32;
    const u64 first = work.first + u64(tile) * TILE, left = work.count - u64(tile) * TILE;
    const u32 len = lesser(left, u64(TILE));

    // Lanes compute neighbouring items, and transpose them into runs through shared memory. One state of padding after
    // each run avoids bank conflicts in both orders. It holds the run's total, and later its last inclusive prefix.
    State only[EXACT ? 1 : 2], items[RUN];
    State* const run = RUN == 1 ? only : (State*)(&shared + 1) + threadIdx.x * (RUN + 1);
    State* const column = RUN == 1 ? only : (State*)(&shared + 1) + warp * 32 * (RUN + 1) + lane + lane / RUN;
    constexpr u32 ROW = 32 + 32 / RUN;
    const u32 own = warp * 32 * RUN + lane;
#pragma unroll UNROLL
    for (u32 k = 0; k < RUN; ++k) items[k] = item(Point<1>{{first + lesser(own + 32 * k, len - 1)}});
#pragma unroll
    for (u32 k = 0; k < RUN; ++k) column[k * ROW] = items[k];
    Lanes::sync();
    const u32 run_len = lesser(len - lesser(len, threadIdx.x * RUN), RUN);
    State state = identity;
#pragma unroll UNROLL
    for (u32 k = 0; k < RUN; ++k) {
        if (k < run_len) state = join(state, run[k]);
    }
    State before_run = identity;
    if constexpr (EXACT) {
        state = Lanes::template scan<1>(state, 32, join);
        before_run = Lanes::shuffle(state, lane - 1);
    } else {
        if (RUN > 1) run[RUN] = state;
        Lanes::sync();
        const auto total_of = [&](u32 other) {
            if constexpr (RUN == 1) return Joining::shuffle(state, other);
            else return (run - lane * (RUN + 1))[other * (RUN + 1) + RUN];
        };
        // A row past the end has no runs, and its total is not used.
        before_run = fold_before(identity, warp * 32 * RUN < len ? 32 : 0, total_of, join);
        state = join(before_run, state);
    }
    if (lane == 31 && (!IS_LARGE || warp < SHARING_WARPS)) shared.states[warp] = state;
    sync_block<FAULTS>(THREADS);

    Posted<State>* const tiles = (Posted<State>*)(work.statuses + 1);
    Posted<State>* const groups = tiles + gridDim.x;
    State before_warp = identity;
    for (u32 k = 0; k < warp; ++k) before_warp = join(before_warp, shared.states[k]);
    if (IS_LARGE) sync_block<FAULTS>(THREADS);
    if (warp == WARPS - 1) {
        if constexpr (IS_LARGE) state = join(before_warp, Lanes::shuffle(state, 31));
        else state = join(before_warp, shared.states[warp]);
        if (lane == place) tiles[tile].publish(state);
    }
    // While the other tiles' totals arrive, each item gets its exclusive prefix within the tile. Its inclusive one lands
    // in the next place. One join to a statement lets large states share one temporary.
    if (!EXACT && run_len != 0) {
        State in_run = identity, in_tile;
        const auto join_carries = [&] {
            in_tile = join(before_run, in_run);
            in_tile = join(before_warp, in_tile);
        };
        join_carries();
#pragma unroll UNROLL
        for (u32 k = 0; k < RUN; ++k) {
            if (k < run_len) {
                in_run = join(in_run, run[k]);
                run[k] = in_tile;
                join_carries();
            }
        }
        run[RUN == 1 ? !EXACT : run_len] = in_tile;
    }
    if (warp == WARPS - 1) {
        while (lane < place && !tiles[tile - place + lane].read(state)) back_off<FAULTS>(reports);
        if constexpr (EXACT) {
            state = Lanes::template scan<1>(state, place + 1, join);
            if (lane + 1 == place) shared.states[BEFORE_TILE] = state;
        } else {
            Lanes::exit_if_peer_faulted();
            const auto total_of = [&](u32 other) { return Joining::shuffle(state, other); };
            const State before_tile = fold_before(identity, place, total_of, join);
            if (lane == place) shared.states[BEFORE_TILE] = before_tile;
            if (lane == 31 && place == 31) state = join(before_tile, state);
        }
        if (lane == 31 && place == 31) groups[2 * group].publish(shared.states[GROUP_TOTAL] = state);
    } else if (warp == 0) {
        state = before_group<FAULTS>(reports, groups, group, identity, join);
        if (lane == 0) shared.states[BEFORE_GROUP] = state;
    }
    sync_block<FAULTS>(THREADS);

    state = shared.states[BEFORE_GROUP];
    if (threadIdx.x == 0 && place == 31) groups[2 * group + 1].publish(join(state, shared.states[GROUP_TOTAL]));
    if constexpr (EXACT) {
        if (place != 0) state = join(state, shared.states[BEFORE_TILE]);
        if (run_len != 0) state = join(state, lane == 0 ? before_warp : join(before_warp, before_run));
#pragma unroll UNROLL
        for (u32 k = 0; k < RUN; ++k) {
            if (k < run_len) {
                const State next = join(state, run[k]);
                run[k] = state;
                state = next;
            }
        }
        if (run_len != 0 && threadIdx.x * RUN + run_len == left) finish(state, work.result);
        Lanes::sync();
#pragma unroll UNROLL
        for (u32 k = 0; k < RUN; ++k) {
            const Point<1> point{{first + own + 32 * k}};
            if (own + 32 * k < len) emit(point, column[k * ROW], join(column[k * ROW], items[k]));
        }
    } else {
        const State before_tile = shared.states[BEFORE_TILE];
        const auto in_range = [&](State prefix) {
            prefix = join(before_tile, prefix);
            return join(state, prefix);
        };
        if (run_len != 0 && threadIdx.x * RUN + run_len == left) finish(in_range(run[RUN == 1 ? 1 : run_len]), work.result);
#pragma unroll UNROLL
        for (u32 k = 0; k < RUN; ++k) {
            const Point<1> point{{first + own + 32 * k}};
            if (own + 32 * k < len) emit(point, in_range(column[k * ROW]), in_range(column[k * ROW + 1]));
        }
    }
}

}  // namespace ek
