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

// A loop's body comes in two stages: `start(k)` does its first loads and returns the rest of it. So a
// thread can have the loads of several items in flight, which a bounds check would otherwise prevent.
template <class Body> EK_INLINE auto unstaged(Body body) {
    return [=](auto at) { return [=] { return body(at); }; };
}

// With RAGGED, items at or past `end` repeat the loads of the first, and do no more.
template <int UNROLL, bool RAGGED, class Start, class Take, class... Rests>
EK_INLINE void batch(u64 first, u64 end, u64 step, Start& start, Take& take, Rests&... rests) {
    if constexpr (sizeof...(rests) < UNROLL) {
        const u64 k = first + sizeof...(rests) * step;
        auto rest = start(RAGGED && k >= end ? first : k);
        batch<UNROLL, RAGGED>(first, end, step, start, take, rests..., rest);
    } else {
        u64 k = first;
        (((!RAGGED || k < end ? take(rests()) : void()), k += step), ...);
    }
}

// Gives `take` the results of items `k`, `k + step` and so on, in order. SHORT is for loops of
// which most are shorter than a batch.
template <int UNROLL, bool SHORT, class Start, class Take>
EK_INLINE void strided(u64 k, u64 end, u64 step, Start start, Take take) {
    if constexpr (UNROLL > 1) {
#pragma unroll 1
        for (; SHORT ? k < end : k + (UNROLL - 1) * step < end; k += UNROLL * step) {
            batch<UNROLL, SHORT>(k, end, step, start, take);
        }
    }
    if constexpr (UNROLL == 1 || !SHORT) {
#pragma unroll 1
        for (; k < end; k += step) take(start(k)());
    }
}

}  // namespace ek
