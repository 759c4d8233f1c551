// A few long teams, each spread over PARTS blocks, in the phases that the IR's `Phases` describes. A launch is a phase.
//
// A block has far more threads than the lanes that it stands for. They compute the items of a reduction, and the
// block's first warp joins them in their lanes' order.

namespace ek {

constexpr u32 PRODUCERS = THREADS - 32;

// One block's part in its team. In the last phase a team has only one.
template <bool FAULTS> struct Part : Group<THREADS, FAULTS> {
    u32 phase, number;
    // The lanes of each of the team's own loops.
    unsigned char* kept;
    bool acts;

    EK_INLINE bool leads() const { return acts && threadIdx.x == 0; }

    // Comes before any effect or loop that follows this many of the team's own loops.
    EK_INLINE void pass(u32 loops) {
        if (phase <= loops) ek_exit();
        acts = number == 0 && phase == loops + 1;
    }
};

// Folds `count` items, of which item `k` is in lane `k % OWN`. Each of the first OWN threads gets the state of its lane.
// While they join one round of items, the producers compute the next.
template <u32 OWN, int UNROLL, bool FAULTS, class State, class Start, class Join>
EK_INLINE State fold_produced(const Group<THREADS, FAULTS>& block, u64 count, State state, Start start, Join& join) {
    constexpr u32 ROUND = PRODUCERS * PRODUCED / OWN * OWN;
    State* const rounds = (State*)(block.exchange + STATE_BYTES);
#pragma unroll 1
    for (u64 base = 0, side = 0; base < count + ROUND; base += ROUND, side ^= ROUND) {
        if (const u64 first = base + threadIdx.x - 32; threadIdx.x >= 32 && first < count) {
            State* next = rounds + u32(side) + threadIdx.x - 32;
            const auto take = [&](const State& item, u32) { *next = item, next += PRODUCERS; };
            strided<UNROLL, false>(first, lesser(base + ROUND, count), PRODUCERS, start, take);
        } else if (threadIdx.x < OWN && base != 0) {
            const State* const items = rounds + u32(side ^ ROUND) + threadIdx.x;
            if (base <= count) {
#pragma unroll 32
                for (u32 k = 0; k < ROUND; k += OWN) state = join(state, items[k]);
            } else {
#pragma unroll 4
                for (u32 k = 0; k + threadIdx.x < u32(count + ROUND - base); k += OWN) state = join(state, items[k]);
            }
        }
        block.sync();
    }
    return state;
}

// A loop over the LANES lanes of one thread, which is a whole block.
template <u32 LANES, int UNROLL> struct Helped {
    template <class Block, int RANK, class Start>
    static EK_INLINE void parallel_for(const Block&, const Bounds<RANK>& bounds, Start start) {
        const auto item = [&](auto guard, auto k) { return start(guard, bounds.point(k)); };
        strided<UNROLL, false>(threadIdx.x, bounds.count(), THREADS, item, [](Nothing, u32) {});
    }

    template <bool FAULTS, int RANK, class State, class Start, class Join>
    static EK_INLINE State parallel_reduce(const Group<THREADS, FAULTS>& block, const Bounds<RANK>& bounds, State state,
                                           Start start, Join join) {
        const auto item = [&](auto guard, auto k) { return start(guard, bounds.point(k)); };
        state = fold_produced<LANES, UNROLL>(block, bounds.count(), state, item, join);
        if (threadIdx.x < 32) {
            state = Warp<32, FAULTS>::template halve<1>(state, lesser<Index>(bounds.count(), LANES), join);
            if (threadIdx.x == 0) *(State*)block.exchange = state;
        }
        block.sync();
        return *(State*)block.exchange;
    }
};

// The team's own loop number LOOP, over LANES lanes. With IN_STEP a block is one lane, and its threads run each item
// together.
template <u32 LOOP, u32 LANES, bool IN_STEP, int UNROLL> struct Spread {
    static constexpr u32 OWN = LANES / PARTS;

    template <bool FAULTS, int RANK, class Start>
    static EK_INLINE void parallel_for(const Part<FAULTS>& part, const Bounds<RANK>& bounds, Start start) {
        if (part.phase != LOOP) return;
        const auto item = [&](auto guard, auto k) { return start(guard, bounds.point(k)); };
        const u32 first = IN_STEP ? part.number : part.number * THREADS + threadIdx.x;
        strided<UNROLL, false>(first, bounds.count(), IN_STEP ? PARTS : PARTS * THREADS, item, [](Nothing, u32) {});
        ek_exit();
    }

    template <bool FAULTS, int RANK, class State, class Start, class Join>
    static EK_INLINE State parallel_reduce(const Part<FAULTS>& part, const Bounds<RANK>& bounds, State state, Start start,
                                           Join join) {
        State* const lanes = (State*)(part.kept + (LOOP - 1) * KEPT_LANES * STATE_BYTES);
        const Index count = bounds.count();
        if (part.phase == LOOP) {
            const u32 low = part.number * OWN;
            if constexpr (IN_STEP) {
                const auto item = [&](auto guard, auto k) { return start(guard, bounds.point(k)); };
                strided<1, false>(low, count, LANES, item, [&](const State& item, u32) { state = join(state, item); });
            } else {
                const auto item = [&](auto guard, auto k) {
                    return start(guard, bounds.point(Index(k) / OWN * LANES + low + Index(k) % OWN));
                };
                const u32 rest = lesser<u32>(greater<u32>(count % LANES, low) - low, OWN);
                state = fold_produced<OWN, UNROLL>(part, count / LANES * OWN + rest, state, item, join);
            }
            if (threadIdx.x < OWN) lanes[low + threadIdx.x] = state;
            ek_exit();
        }
        const u32 used = lesser<Index>(count, LANES), lane = threadIdx.x % 32;
        if (lane < used) state = lanes[lane];
        for (u32 k = lane + 32; k < used; k += 32) state = join(state, lanes[k]);
        return Warp<32, FAULTS>::shuffle(Warp<32, FAULTS>::template halve<1>(state, used, join), 0);
    }
};

// `body` is given the league rank, and the block's part.
template <bool FAULTS, class Body> EK_INLINE void each_part(const Reports& reports, const League& league, Body body) {
    if (FAULTS && reports.has_faulted()) return;
    const u32 parts = league.phase <= LOOPS ? PARTS : 1, team = blockIdx.x / parts;
    unsigned char* const kept = league.spill + u64(team) * LOOPS * KEPT_LANES * STATE_BYTES;
    body(league.first + team, Part<FAULTS>{{ek_shared}, u32(league.phase), blockIdx.x % parts, kept, false});
}

}  // namespace ek
