// Collectives among the threads of one warp, or of an aligned part of one.
//
// A thread that faults exits. With FAULTS, every wait first looks for a missing thread, and exits too
// if there is one. So nobody acts on a value that was never sent.

namespace ek {

template <bool FAULTS> EK_INLINE void sync_block(u32 threads) {
    if constexpr (!FAULTS) __syncthreads();
    else if (__syncthreads_count(1) != threads) ek_exit();
}

// The `k`th 32-bit word of a value. A number narrower than that is zero-extended.
template <class T> EK_INLINE u32 word(const T& value, u32 k) {
    u32 word = 0;
    memcpy(&word, (const unsigned char*)&value + 4 * k, sizeof(T) < 4 ? sizeof(T) : 4);
    return word;
}

template <class T> EK_INLINE void set_word(T& value, u32 k, u32 word) {
    memcpy((unsigned char*)&value + 4 * k, &word, sizeof(T) < 4 ? sizeof(T) : 4);
}

// A state for other blocks to read. Each word has its own tag that says it is written, so no fence is needed.
template <class State> struct Posted {
    static constexpr u32 WORDS = sizeof(State) / 4;
    volatile u64 words[WORDS];

    EK_INLINE void publish(const State& state, u32 tag = 1) {
#pragma unroll UNROLLED<WORDS>
        for (u32 k = 0; k < WORDS; ++k) words[k] = u64(tag) << 32 | word(state, k);
    }

    EK_INLINE bool read(State& state, u32 tag = 1) const {
        u32 wrong = 0;
#pragma unroll UNROLLED<WORDS>
        for (u32 k = 0; k < WORDS; ++k) {
            const u64 published = words[k];
            set_word(state, k, u32(published));
            wrong |= u32(published >> 32) ^ tag;
        }
        return wrong == 0;
    }
};

// SIZE threads of a warp, which start at a multiple of the next power of two. With WHOLE, all parts of the warp are in
// step.
template <u32 SIZE, bool FAULTS, bool WHOLE = false> struct Warp {
    static constexpr u32 WIDTH = SIZE > 16 ? 32 : SIZE > 8 ? 16 : SIZE > 4 ? 8 : SIZE > 2 ? 4 : SIZE;

    static EK_INLINE u32 rank() { return threadIdx.x % WIDTH; }
    static EK_INLINE u32 mask() { return WHOLE ? ~0u : ~0u >> (32 - SIZE) << (threadIdx.x % 32 / WIDTH * WIDTH); }

    static EK_INLINE void exit_if_peer_faulted() {
        if constexpr (FAULTS && SIZE > 1) {
            if (__ballot_sync(mask(), 1) != mask()) ek_exit();
        }
    }

    static EK_INLINE void sync() {
        if constexpr (SIZE > 1) __syncwarp(mask());
        exit_if_peer_faulted();
    }

    // The value of the thread `source`. If there is no such thread, the result is not to be used.
    template <class T> static EK_INLINE T shuffle(T value, u32 source) {
        if constexpr (SIZE > 1) {
            exit_if_peer_faulted();
#pragma unroll UNROLLED<(sizeof(T) + 3) / 4>
            for (u32 k = 0; k < (sizeof(T) + 3) / 4; ++k) {
                set_word(value, k, __shfl_sync(mask(), word(value, k), SIZE == WIDTH || source < SIZE ? source : 0, WIDTH));
            }
        }
        return value;
    }

    // In the methods below, each of `count` states is held by STRIDE threads in a row.

    // Joins the lanes of a tile into the first.
    template <u32 STRIDE, class State, class Join> static EK_INLINE State halve(State state, u32 count, Join& join) {
#pragma unroll sizeof(State) <= 32 ? 5 : 1
        for (u32 half = WIDTH / STRIDE / 2; half > 0; half /= 2) {
            const State other = shuffle(state, rank() + half * STRIDE);
            if (rank() / STRIDE < half && rank() / STRIDE + half < count) state = join(state, other);
        }
        return state;
    }

    // Joins neighbours, then neighbouring pairs and so on, into the first.
    template <class State, class Join> static EK_INLINE State pair_up(State state, u32 count, Join& join) {
#pragma unroll 1
        for (u32 gap = 1; gap < count; gap *= 2) {
            const State other = shuffle(state, rank() + gap);
            if ((rank() & (2 * gap - 1)) == 0 && rank() + gap < count) state = join(state, other);
        }
        return state;
    }

    // An inclusive scan: gives each thread its state joined with all the states before it.
    template <u32 STRIDE, class State, class Join> static EK_INLINE State scan(State state, u32 count, Join& join) {
        const u32 index = rank() / STRIDE;
#pragma unroll sizeof(State) <= 32 ? 5 : 1
        for (u32 gap = 1; gap < WIDTH / STRIDE; gap *= 2) {
            const State before = shuffle(state, ((index & ~(gap - 1)) - 1) * STRIDE);
            if ((index & gap) != 0 && index < count) state = join(before, state);
        }
        return state;
    }
};

}  // namespace ek
