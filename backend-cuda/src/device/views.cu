// Views, and the loop that every pattern's threads run.

extern __shared__ __align__(16) unsigned char ek_shared[];

namespace ek {

// The host defines `Index`, which is `u32` if that holds every index and offset of the launch, and if not `u64`.
// A `Size` is an `Index` in the low bits of a 64-bit parameter.
struct __align__(8) Size {
    Index value;

    EK_INLINE operator Index() const { return value; }
};

// For scratch, `data` is an offset in the team's memory. Strides are in elements.
template <int RANK> struct View { unsigned char* data; Size shape[RANK], stride[RANK]; };
template <> struct View<0> { unsigned char* data; };

// The indices of one item. Of a signed index, only as many low bits as an `Index` has are valid.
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
    Size value;
    u64 reciprocal;

    // Returns the remainder, and leaves the quotient in `rest`. A divisor of 32 bits has a reciprocal unless it is 1.
    EK_INLINE Index div_rem(Index& rest) const {
        const Index whole = rest;
        if (reciprocal != 0 && whole == u32(whole)) rest = __umul64hi(u32(whole), reciprocal);
        else if (sizeof(Index) == 8) rest = whole / value;
        return whole - rest * value;
    }
};

// Calls `take` with `first`. With STRIDES it is a grid-stride loop, which goes on to each later number below `end` that
// falls to this block. Without STRIDES the host launches a block for each number, and the caller makes sure that
// `first` is below `end`.
template <class Take> EK_INLINE void grid_strided(Index first, Index end, Index step, Take take) {
    if constexpr (STRIDES) {
#pragma unroll 1
        for (Index number = first; number < end; number += gridDim.x * step) take(number);
    } else {
        take(first);
    }
}

// A loop's body comes in stages: `start(guard, k)` does its first loads and returns the next stage, and
// only the last has effects. So a thread can have the loads of a batch of items in flight at once.
template <class T, class = void> constexpr bool IS_STAGE = false;
template <class T> constexpr bool IS_STAGE<T, decltype(void(&T::operator()))> = true;

// The guard of a batch's loads. A branch between two loads makes the second wait for the first. So in a batch, a bad
// index only turns off the loads after it. The thread then starts again one item at a time, with the `Branching` guard,
// and faults where it should. An item that is not `present` loads nothing.
struct Speculative {
    bool& in_bounds;
    bool present;

    EK_INLINE bool stops(bool is_bad) const { return in_bounds &= !(is_bad && present), false; }
    EK_INLINE bool allows() const { return in_bounds && present; }
    // Whether to check an index that has been checked for the whole loop.
    static constexpr bool RECHECKS = false;
};

struct Branching {
    EK_INLINE bool stops(bool is_bad) const { return is_bad; }
    EK_INLINE bool allows() const { return true; }
    static constexpr bool RECHECKS = true;
};

template <class Body> EK_INLINE auto unstaged(Body body) {
    return [=](auto, auto at) { return [=] { return body(at); }; };
}

template <class Stage> EK_INLINE auto complete(Stage stage) {
    if constexpr (IS_STAGE<decltype(stage())>) return complete(stage());
    else return stage();
}

template <class Has, class Take, class... Stages>
EK_INLINE void advance(bool& in_bounds, Has& has, Take& take, Stages... stages) {
    if constexpr ((IS_STAGE<decltype(stages())> && ...)) advance(in_bounds, has, take, stages()...);
    else if (u32 nth = 0; in_bounds) (((has(nth) ? take(stages(), nth) : void()), ++nth), ...);
}

// Of UNROLL items, `step` apart, takes each `nth` one that `has` accepts. It has no effects unless `in_bounds` stays
// true. An item's number has 64 bits so that it cannot wrap, and a constant part of it can move into an address.
template <int UNROLL, class Has, class Start, class Take, class... Stages>
EK_INLINE void batch(bool& in_bounds, u64 first, u32 step, Has has, Start& start, Take& take, Stages&... stages) {
    if constexpr (constexpr u32 NTH = sizeof...(stages); NTH < UNROLL) {
        auto stage = start(Speculative{in_bounds, has(NTH)}, first + NTH * step);
        batch<UNROLL>(in_bounds, first, step, has, start, take, stages..., stage);
    } else {
        advance(in_bounds, has, take, stages...);
    }
}

// Gives `take` the results of items `k`, `k + step` and so on, in order. SHORT is for loops of which most are shorter
// than a batch. `take` also gets `nth`. With an UNROLL of 1 that is the number of items taken before, and with SHORT it
// equals that number modulo any divisor of UNROLL.
template <int UNROLL, bool SHORT, class Start, class Take>
EK_INLINE void strided(Index k, Index end, u32 step, Start start, Take take) {
    if (k >= end) return;
    if constexpr (UNROLL > 1) {
#pragma unroll 1
        for (; SHORT || end - k > (UNROLL - 1) * step; k += UNROLL * step) {
            const auto has = [&](u32 nth) { return !SHORT || nth == 0 || nth * step < end - k; };
            bool in_bounds = true;
            batch<UNROLL>(in_bounds, k, step, has, start, take);
            if (!in_bounds) break;
            if (end - k <= UNROLL * step) return;
        }
        strided<SHORT || UNROLL <= SHORT_UNROLL ? 1 : SHORT_UNROLL, false>(k, end, step, start, take);
    } else {
#pragma unroll 1
        for (u32 nth = 0;; k += step, ++nth) {
            take(complete(start(Branching(), k)), nth);
            if (end - k <= step) return;
        }
    }
}

}  // namespace ek
