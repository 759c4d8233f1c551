// Views, and the loop that every pattern's threads run.

extern __shared__ __align__(16) unsigned char ek_shared[];

namespace ek {

// For scratch, `data` is an offset in the team's memory. Strides are in elements.
template <int RANK> struct View { unsigned char* data; u64 shape[RANK]; u64 stride[RANK]; };
template <> struct View<0> { unsigned char* data; };

template <int RANK> struct Point { u64 index[RANK]; };

// What the body of a loop that reduces nothing returns.
struct Nothing {};

// Unrolling a long loop over an array puts it in registers, which takes minutes to compile.
template <u64 N> constexpr int UNROLLED = N <= LONGEST_UNROLLED ? N : 1;

template <class T> EK_INLINE void copy(T& to, const T& from) { to = from; }

template <class T, u64 N> EK_INLINE void copy(T (&to)[N], const T (&from)[N]) {
#pragma unroll UNROLLED<N>
    for (u64 k = 0; k < N; ++k) to[k] = from[k];
}

// `reciprocal` is 2^64 / `value`, rounded up, or zero where that would not be exact for 32 bits.
struct Divisor {
    u64 value, reciprocal;

    // Leaves the quotient in `rest`.
    EK_INLINE u64 take_from(u64& rest) const {
        const u64 whole = rest;
        rest = reciprocal != 0 && whole >> 32 == 0 ? __umul64hi(u32(whole), reciprocal) : whole / value;
        return whole - rest * value;
    }
};

// A loop's body comes in stages: `start(guard, k)` does its first loads and returns the next stage, and
// only the last has effects. So a thread can have the loads of a batch of items in flight at once.
template <class T, class = void> constexpr bool IS_STAGE = false;
template <class T> constexpr bool IS_STAGE<T, decltype(void(&T::operator()))> = true;

// A branch between two loads makes the second wait for the first. So in a batch, a bad index only turns
// off the loads after it. The thread then goes on one item at a time, and faults where it should.
struct Hopeful {
    bool& sound;

    EK_INLINE bool stops(bool is_bad) const { return sound &= !is_bad, false; }
    EK_INLINE bool allows() const { return sound; }
};

struct Careful {
    EK_INLINE bool stops(bool is_bad) const { return is_bad; }
    EK_INLINE bool allows() const { return true; }
};

template <class Body> EK_INLINE auto unstaged(Body body) {
    return [=](auto, auto at) { return [=] { return body(at); }; };
}

template <class Stage> EK_INLINE auto complete(Stage stage) {
    if constexpr (IS_STAGE<decltype(stage())>) return complete(stage());
    else return stage();
}

// With RAGGED, items at or past `end` repeat the loads of the first, and do no more.
template <bool RAGGED, class Take, class... Stages>
EK_INLINE void advance(bool& sound, u64 k, u64 end, u64 step, Take& take, Stages... stages) {
    if constexpr ((IS_STAGE<decltype(stages())> && ...)) advance<RAGGED>(sound, k, end, step, take, stages()...);
    else if (sound) (((!RAGGED || k < end ? take(stages()) : void()), k += step), ...);
}

template <int UNROLL, bool RAGGED, class Start, class Take, class... Stages>
EK_INLINE void batch(bool& sound, u64 first, u64 end, u64 step, Start& start, Take& take, Stages&... stages) {
    if constexpr (sizeof...(stages) < UNROLL) {
        const u64 k = first + sizeof...(stages) * step;
        auto stage = start(Hopeful{sound}, RAGGED && k >= end ? first : k);
        batch<UNROLL, RAGGED>(sound, first, end, step, start, take, stages..., stage);
    } else {
        advance<RAGGED>(sound, first, end, step, take, stages...);
    }
}

// Gives `take` the results of items `k`, `k + step` and so on, in order. SHORT is for loops of
// which most are shorter than a batch.
template <int UNROLL, bool SHORT, class Start, class Take>
EK_INLINE void strided(u64 k, u64 end, u64 step, Start start, Take take) {
    if constexpr (UNROLL > 1) {
#pragma unroll 1
        for (; SHORT ? k < end : k + (UNROLL - 1) * step < end; k += UNROLL * step) {
            bool sound = true;
            batch<UNROLL, SHORT>(sound, k, end, step, start, take);
            if (!sound) break;
        }
    }
#pragma unroll 1
    for (; k < end; k += step) take(complete(start(Careful(), k)));
}

}  // namespace ek
