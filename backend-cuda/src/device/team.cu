// Teams. All the threads of a team run its program in step, and one of them does each side effect.
// A team of more than 32 is a block. Smaller ones share a block, each within one warp.

namespace ek {

// A team, or the lanes of one of its threads.
template <u32 SIZE, bool FAULTS> struct Group {
    static constexpr bool IS_BLOCK = SIZE > 32;
    typedef Warp<IS_BLOCK ? 32 : SIZE, FAULTS> Part;

    // For a block: room for one result, and after it for a state from each thread.
    unsigned char* exchange;

    static EK_INLINE u32 rank() { return IS_BLOCK ? threadIdx.x : Part::rank(); }
    static EK_INLINE bool leads() { return rank() == 0; }

    static EK_INLINE void sync() {
        if constexpr (IS_BLOCK) sync_block<FAULTS>(SIZE);
        else Part::sync();
    }

    // After a barrier, the leader runs `action`, and every thread gets its result.
    template <class Action> EK_INLINE auto once(Action action) const {
        typedef decltype(action()) Result;
        sync();
        if constexpr (IS_BLOCK) {
            if (leads()) *(Result*)exchange = action();
            sync();
            return Result(*(Result*)exchange);
        } else {
            return Part::shuffle(leads() ? action() : Result(), 0);
        }
    }

    // In `total` and `scan`, each of `count` states is held by STRIDE threads in a row.

    template <u32 STRIDE, class State, class Join> EK_INLINE State total(State state, u32 count, Join& join) const {
        if constexpr (IS_BLOCK) {
            State* const states = (State*)(exchange + STATE_BYTES);
            if (rank() % STRIDE == 0 && rank() / STRIDE < greater(count, 1u)) states[rank() / STRIDE] = state;
            sync();
            if (rank() < 32) {
                if (rank() < count) state = states[rank()];
                for (u32 k = rank() + 32; k < count; k += 32) state = join(state, states[k]);
                state = Part::template halve<1>(state, count, join);
                if (leads()) *(State*)exchange = state;
            }
            sync();
            return *(State*)exchange;
        } else {
            const auto by = [&](auto part) { return part.shuffle(part.template halve<STRIDE>(state, count, join), 0); };
            // Shuffles are much cheaper with one mask for the whole warp.
            if constexpr (SIZE > 1 && Part::WIDTH < 32 && !JOINS_FAULT) {
                if (__activemask() == ~0u) return by(Warp<SIZE, false, true>());
            }
            Part::exit_if_peer_faulted();
            return by(Warp<SIZE, FAULTS && JOINS_FAULT>());
        }
    }

    // Joins the states before this thread's onto `state`. Sets `before` to the join of those, if there are any, and
    // `all` to the join of all states.
    template <u32 STRIDE, class State, class Join>
    EK_INLINE void scan(State& state, u32 count, Join& join, State& before, State& all) const {
        const u32 index = rank() / STRIDE;
        if constexpr (IS_BLOCK) {
            State* const states = (State*)(exchange + STATE_BYTES);
            const bool holds = rank() % STRIDE == 0 && index < count;
            if (holds) states[index] = state;
            sync();
            for (u32 gap = 1; gap < count; gap *= 2) {
                if (holds && (index & gap) != 0) states[index] = state = join(states[(index & ~(gap - 1)) - 1], state);
                sync();
            }
            if (index != 0 && index < count) before = states[index - 1];
            if (STRIDE > 1 && index < count) state = states[index];
            all = states[count - 1];
            sync();
        } else {
            state = Part::template scan<STRIDE>(state, count, join);
            before = Part::shuffle(state, (index - 1) * STRIDE);
            all = Part::shuffle(state, (count - 1) * STRIDE);
        }
    }
};

template <int RANK> struct Bounds {
    Index first[RANK], extent[RANK];

    EK_INLINE Index count() const {
        Index count = 1;
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) count *= extent[axis];
        return count;
    }

    template <class Item> EK_INLINE Point<RANK> point(Item item) const {
        Point<RANK> point;
        Index rest = item;
#pragma unroll
        for (int axis = RANK - 1; axis > 0; --axis) {
            point.index[axis] = first[axis] + rest % extent[axis];
            rest /= extent[axis];
        }
        point.index[0] = RANK == 1 ? first[0] + item : first[0] + rest;
        return point;
    }
};

template <class T> EK_INLINE Index extent(T start, T end) { return start < end ? Index(end) - Index(start) : 0; }

// The length of a nested loop, compared with one batch for each lane. A WHOLE loop has constant bounds, and is exactly
// one batch long.
enum class Length { SHORT, LONG, WHOLE };

// A nested loop that LANES lanes share out, each of which is STRIDE threads of the group. In a packed team, each lane
// stands for COARSENING of the lanes that set the order of a reduction: its own, and every LANESth after it.
template <u32 LANES, u32 STRIDE, u32 COARSENING, int UNROLL, Length LENGTH> struct Nested {
    template <class Group, int RANK, class Start, class Take>
    static EK_INLINE void each(const Group& group, const Bounds<RANK>& bounds, Start& start, Take take) {
        const u32 lane = group.rank() / STRIDE;
        const auto item = [&](auto guard, auto k) { return start(guard, bounds.point(k)); };
        if (lane >= LANES) return;
        if constexpr (LENGTH == Length::WHOLE && UNROLL > 1) {
            // If the lanes cover whole rows, a lane's items differ only in their first index.
            const Index row = bounds.count() / bounds.extent[0];
            const auto ahead = [&](auto guard, u64 distance) {
                Point<RANK> point = bounds.point(LANES % row == 0 ? lane : lane + Index(distance));
                if (LANES % row == 0) point.index[0] += distance / row;
                return start(guard, point);
            };
            bool in_bounds = true;
            batch<UNROLL>(in_bounds, 0, LANES, [](u32) { return true; }, ahead, take);
            if (in_bounds) return;
        }
        strided<LENGTH == Length::WHOLE ? 1 : UNROLL, LENGTH == Length::SHORT>(lane, bounds.count(), LANES, item, take);
    }

    template <class Group, int RANK, class Start>
    static EK_INLINE void parallel_for(const Group& group, const Bounds<RANK>& bounds, Start start) {
        each(group, bounds, start, [](Nothing, u32) {});
    }

    template <class Group, int RANK, class State, class Start, class Join>
    static EK_INLINE State parallel_reduce(const Group& group, const Bounds<RANK>& bounds, State state, Start start, Join join) {
        if constexpr (COARSENING == 1) each(group, bounds, start, [&](const State& item, u32) { state = join(state, item); });
        else state = coarsened(group, bounds, state, start, join);
        return group.template total<STRIDE>(state, lesser<Index>(bounds.count(), LANES), join);
    }

    // The join of the lanes that this thread stands for. Lanes 32 apart are joined from left to right, and nearer lanes
    // by halves.
    template <class Group, int RANK, class State, class Start, class Join>
    static EK_INLINE State coarsened(const Group& group, const Bounds<RANK>& bounds, State identity, Start& start, Join& join) {
        static_assert(STRIDE == 1 && (UNROLL == 1 || UNROLL % COARSENING == 0) && (LANES == 32 || LANES * COARSENING <= 32));
        State states[COARSENING];
#pragma unroll
        for (u32 part = 0; part < COARSENING; ++part) states[part] = identity;
        each(group, bounds, start, [&](const State& item, u32 nth) {
#pragma unroll
            for (u32 part = 0; part < COARSENING; ++part) {
                // A choice of values keeps the states in registers, where a choice of places would not.
                const bool is_own = nth % COARSENING == part;
                if (JOINS_FAULT && !is_own) continue;
                const State before = states[part], joined = join(before, item);
                states[part] = is_own ? State(joined) : State(before);
            }
        });
        const auto take = [&](u32 part, u32 other) {
            if (group.rank() + other * LANES < bounds.count()) states[part] = join(states[part], states[other]);
        };
        if constexpr (LANES == 32) {
#pragma unroll
            for (u32 part = 1; part < COARSENING; ++part) take(0, part);
        } else {
#pragma unroll
            for (u32 half = COARSENING / 2; half > 0; half /= 2) {
#pragma unroll
                for (u32 part = 0; part < half; ++part) take(part, part + half);
            }
        }
        return states[0];
    }

    template <class Group, int RANK, class State, class Item, class Join, class Emit>
    static EK_INLINE State parallel_scan(const Group& group, const Bounds<RANK>& bounds, State carry, Item item, Join join,
                                         Emit emit) {
        const u32 lane = group.rank() / STRIDE;
        for (u64 base = 0; base < bounds.count(); base += LANES) {
            const u32 count = lesser<u64>(bounds.count() - base, LANES);
            State state = carry, before = carry, all = carry;
            if (lane < count) state = item(bounds.point(Index(base + lane)));
            group.template scan<STRIDE>(state, count, join, before, all);
            if (lane < count) {
                emit(bounds.point(Index(base + lane)), lane == 0 ? carry : join(carry, before), join(carry, state));
            }
            carry = join(carry, all);
        }
        return carry;
    }
};

// A team's part of shared memory, or of the device memory that scratch spills to. Its scratch comes first.
struct TeamMemory { u64 bytes, scratch_bytes; };

// This launch runs the teams from `first` up to `end`, of a league of `size`.
struct League {
    Size size, first, end, teams_in_block;
    TeamMemory shared, spilled;
    // Device memory for scratch, or for what spread teams keep from one phase to the next.
    unsigned char* spill;
    Size phase;
};

template <u32 SIZE, class Count> EK_INLINE void clear(unsigned char* memory, Count bytes, u32 rank) {
    struct __align__(16) Zeros { u32 words[4]; };
#pragma unroll 1
    for (Count k = rank; k < bytes / 16; k += SIZE) ((Zeros*)memory)[k] = Zeros{};
}

// `body` is given the league rank, and the team's shared memory and spill.
template <u32 SIZE, bool FAULTS, bool SCRATCH, class Body> EK_INLINE void each_team(const League& league, Body body) {
    typedef Group<SIZE, FAULTS> Team;
    const u32 team_in_block = Team::IS_BLOCK ? 0 : threadIdx.x / Team::Part::WIDTH;
    const Index in_block = Team::IS_BLOCK ? Index(1) : league.teams_in_block, place = blockIdx.x * in_block + team_in_block;
    if (Team::rank() >= SIZE || team_in_block >= in_block || (!Team::IS_BLOCK && league.first + place >= league.end)) return;
    unsigned char* const shared = ek_shared + team_in_block * u32(league.shared.bytes);
    unsigned char* const spill = league.spill + place * league.spilled.bytes;
    grid_strided(league.first + place, league.end, in_block, [&](Index rank) {
        if constexpr (SCRATCH) {
            if (rank != league.first + place) Team::sync();
            clear<SIZE>(shared, u32(league.shared.scratch_bytes), Team::rank());
            if (STRIDES) clear<SIZE>(spill, league.spilled.scratch_bytes, Team::rank());
        }
        body(rank, shared, spill);
    });
}

}  // namespace ek
