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

// How a nested loop compares with a batch for each lane. A WHOLE one has constant bounds, and is exactly that long.
enum class Length { SHORT, LONG, WHOLE };

// A nested loop that LANES lanes share out, each of which is STRIDE threads of the group. In a packed team
// each of them plays ROLES of the lanes that set the order of a reduction: every LANESth, from its own.
template <u32 LANES, u32 STRIDE, u32 ROLES, int UNROLL, Length LENGTH> struct Nested {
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
            bool sound = true;
            batch<UNROLL>(sound, 0, LANES, [](u32) { return true; }, ahead, take);
            if (sound) return;
        }
        strided<LENGTH == Length::WHOLE ? 1 : UNROLL, LENGTH == Length::SHORT>(lane, bounds.count(), LANES, item, take);
    }

    template <class Group, int RANK, class Start>
    static EK_INLINE void parallel_for(const Group& group, const Bounds<RANK>& bounds, Start start) {
        each(group, bounds, start, [](Nothing, u32) {});
    }

    template <class Group, int RANK, class State, class Start, class Join>
    static EK_INLINE State parallel_reduce(const Group& group, const Bounds<RANK>& bounds, State state, Start start, Join join) {
        if constexpr (ROLES == 1) each(group, bounds, start, [&](const State& item, u32) { state = join(state, item); });
        else state = in_roles(group, bounds, state, start, join);
        return group.template total<STRIDE>(state, lesser<Index>(bounds.count(), LANES), join);
    }

    // The join of the lanes that this thread plays. Those 32 apart join in turn, and nearer ones by halves.
    template <class Group, int RANK, class State, class Start, class Join>
    static EK_INLINE State in_roles(const Group& group, const Bounds<RANK>& bounds, State identity, Start& start, Join& join) {
        static_assert(STRIDE == 1 && (UNROLL == 1 || UNROLL % ROLES == 0) && (LANES == 32 || ROLES == 4));
        State states[ROLES];
#pragma unroll
        for (u32 role = 0; role < ROLES; ++role) states[role] = identity;
        each(group, bounds, start, [&](const State& item, u32 turn) {
#pragma unroll
            for (u32 role = 0; role < ROLES; ++role) {
                if (turn % ROLES == role) states[role] = join(states[role], item);
            }
        });
        const auto take = [&](u32 role, u32 other) {
            if (group.rank() + other * LANES < bounds.count()) states[role] = join(states[role], states[other]);
        };
        if constexpr (LANES == 32) {
#pragma unroll
            for (u32 role = 1; role < ROLES; ++role) take(0, role);
        } else {
            take(0, 2), take(1, 3), take(0, 1);
        }
        return states[0];
    }

    template <class Group, int RANK, class State, class Item, class Join, class Emit>
    static EK_INLINE State parallel_scan(const Group& group, const Bounds<RANK>& bounds, State carry, Item item, Join join,
                                         Emit emit) {
        const u32 lane = group.rank() / STRIDE;
        for (u64 base = 0; base < bounds.count(); base += LANES) {
            const u32 count = lesser<u64>(bounds.count() - base, LANES);
            State own = carry, before = carry, all = carry;
            if (lane < count) own = item(bounds.point(Index(base + lane)));
            group.template spread<STRIDE>(own, count, join, before, all);
            if (lane < count) emit(bounds.point(Index(base + lane)), lane == 0 ? carry : join(carry, before), own);
            carry = join(carry, all);
        }
        return carry;
    }
};

// A team's part of shared memory or of the spill. Its scratch comes first.
struct Share { u64 bytes, scratch_bytes; };

// This launch runs the teams from `first` up to `end`, of a league of `size`.
struct League {
    Size size, first, end, teams_in_block;
    Share shared, spilled;
    unsigned char* spill;
};

template <u32 SIZE, class Count> EK_INLINE void clear(unsigned char* memory, Count bytes, u32 rank) {
    struct __align__(16) Zeros { u32 words[4]; };
#pragma unroll 1
    for (Count k = rank; k < bytes / 16; k += SIZE) ((Zeros*)memory)[k] = Zeros{};
}

// `body` is given the league rank, and the team's shared memory and spill.
template <u32 SIZE, bool FAULTS, bool SCRATCH, class Body> EK_INLINE void each_team(const League& league, Body body) {
    typedef Group<SIZE, FAULTS> Team;
    const u32 slot = Team::IS_BLOCK ? 0 : threadIdx.x / Team::Part::WIDTH;
    const Index in_block = Team::IS_BLOCK ? Index(1) : league.teams_in_block, place = blockIdx.x * in_block + slot;
    if (Team::rank() >= SIZE || slot >= in_block || (!Team::IS_BLOCK && league.first + place >= league.end)) return;
    unsigned char* const shared = ek_shared + slot * u32(league.shared.bytes);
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
