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

    // The leader acts, after all that came before, and everyone gets its result.
    template <class Action> EK_INLINE auto once(Action action) const {
        typedef decltype(action()) Result;
        sync();
        if constexpr (IS_BLOCK) {
            if (leads()) *(Result*)exchange = action();
            sync();
            return Result(*(Result*)exchange);
        } else {
            return Part::fetch(leads() ? action() : Result(), 0);
        }
    }

    // In these, STRIDE threads in a row hold each of `count` states.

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
            const auto by = [&](auto part) { return part.fetch(part.template halve<STRIDE>(state, count, join), 0); };
            // Shuffles are much cheaper with one mask for the whole warp.
            if constexpr (SIZE > 1 && Part::WIDTH < 32 && !JOINS_FAULT) {
                if (__activemask() == ~0u) return by(Warp<SIZE, false, true>());
            }
            Part::roll_call();
            return by(Warp<SIZE, FAULTS && JOINS_FAULT>());
        }
    }

    // Gives the join of the states before this thread's, if there are any, and that of all.
    template <u32 STRIDE, class State, class Join>
    EK_INLINE void spread(State state, u32 count, Join& join, State& before, State& all) const {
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
            all = states[count - 1];
            sync();
        } else {
            state = Part::template spread<STRIDE>(state, count, join);
            before = Part::fetch(state, (index - 1) * STRIDE);
            all = Part::fetch(state, (count - 1) * STRIDE);
        }
    }
};

template <int RANK> struct Bounds {
    u64 first[RANK], extent[RANK];

    EK_INLINE u64 count() const {
        u64 count = 1;
#pragma unroll
        for (int axis = 0; axis < RANK; ++axis) count *= extent[axis];
        return count;
    }

    EK_INLINE Point<RANK> point(u64 item) const {
        Point<RANK> point;
#pragma unroll
        for (int axis = RANK - 1; axis > 0; --axis) {
            point.index[axis] = first[axis] + item % extent[axis];
            item /= extent[axis];
        }
        point.index[0] = first[0] + item;
        return point;
    }
};

template <class T> EK_INLINE u64 extent(T start, T end) { return start < end ? u64(end) - u64(start) : 0; }

// A nested loop that LANES lanes share out, each of which is STRIDE threads of the group.
template <u32 LANES, u32 STRIDE, int UNROLL, bool SHORT> struct Nested {
    template <class Group, int RANK, class Start, class Take>
    static EK_INLINE void each(const Group& group, const Bounds<RANK>& bounds, Start& start, Take take) {
        const u32 lane = group.rank() / STRIDE;
        const auto item = [&](auto guard, u64 k) { return start(guard, bounds.point(k)); };
        if (lane < LANES) strided<UNROLL, SHORT>(lane, bounds.count(), LANES, item, take);
    }

    template <class Group, int RANK, class Start>
    static EK_INLINE void parallel_for(const Group& group, const Bounds<RANK>& bounds, Start start) {
        each(group, bounds, start, [](Nothing) {});
    }

    template <class Group, int RANK, class State, class Start, class Join>
    static EK_INLINE State parallel_reduce(const Group& group, const Bounds<RANK>& bounds, State state, Start start, Join join) {
        each(group, bounds, start, [&](const State& item) { state = join(state, item); });
        return group.template total<STRIDE>(state, lesser(bounds.count(), u64(LANES)), join);
    }

    template <class Group, int RANK, class State, class Item, class Join, class Emit>
    static EK_INLINE State parallel_scan(const Group& group, const Bounds<RANK>& bounds, State carry, Item item, Join join,
                                         Emit emit) {
        const u32 lane = group.rank() / STRIDE;
        for (u64 base = 0; base < bounds.count(); base += LANES) {
            const u32 count = lesser(bounds.count() - base, u64(LANES));
            State own = carry, before = carry, all = carry;
            if (lane < count) own = item(bounds.point(base + lane));
            group.template spread<STRIDE>(own, count, join, before, all);
            if (lane < count) emit(bounds.point(base + lane), lane == 0 ? carry : join(carry, before), own);
            carry = join(carry, all);
        }
        return carry;
    }
};

// A team's part of shared memory or of the spill. Its scratch comes first.
struct Share { u64 bytes, scratch_bytes; };

// This launch runs the teams from `first` up to `end`, of a league of `size`.
struct League {
    u64 size, first, end, teams_in_block;
    Share shared, spilled;
    unsigned char* spill;
};

template <u32 SIZE> EK_INLINE void clear(unsigned char* memory, u64 bytes, u32 rank) {
    struct __align__(16) Zeros { u32 words[4]; };
#pragma unroll 1
    for (u64 k = rank; k < bytes / 16; k += SIZE) ((Zeros*)memory)[k] = Zeros{};
}

// `body` is given the league rank, and the team's shared memory and spill.
template <u32 SIZE, bool FAULTS, bool SCRATCH, class Body> EK_INLINE void each_team(const League& league, Body body) {
    typedef Group<SIZE, FAULTS> Team;
    const u32 slot = Team::IS_BLOCK ? 0 : threadIdx.x / Team::Part::WIDTH;
    const u64 in_block = Team::IS_BLOCK ? 1 : league.teams_in_block, place = blockIdx.x * in_block + slot;
    if (Team::rank() >= SIZE || slot >= in_block) return;
    unsigned char* const shared = ek_shared + slot * u32(league.shared.bytes);
    unsigned char* const spill = league.spill + place * league.spilled.bytes;
#pragma unroll 1
    for (u64 rank = league.first + place; rank < league.end; rank += gridDim.x * in_block) {
        if constexpr (SCRATCH) {
            if (rank != league.first + place) Team::sync();
            clear<SIZE>(shared, league.shared.scratch_bytes, Team::rank());
            clear<SIZE>(spill, league.spilled.scratch_bytes, Team::rank());
        }
        body(rank, shared, spill);
    }
}

}  // namespace ek
