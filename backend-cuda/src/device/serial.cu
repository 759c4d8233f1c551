// A serial loop inside an item, in batches of UNROLL turns whose loads overlap. SHORT is as for `strided`.

namespace ek {

// `in_bounds` tests, for all the turns at once, the indices that a batch does not check.
template <int UNROLL, bool SHORT, class T, class InBounds, class Start>
EK_INLINE void serial(T turn, T end, InBounds in_bounds, Start start) {
    if (turn >= end) return;
    const auto take = [](Nothing, u32) {};
    const auto at = [&](auto guard, u64 number) { return start(guard, T(number)); };
    if (const u64 count = u64(end) - u64(turn); UNROLL > 1 && count == u32(count) && in_bounds()) {
        u64 next = turn;
#pragma unroll 1
        for (u32 left = count; SHORT || left >= UNROLL; left -= UNROLL, next += UNROLL) {
            bool passes = true;
            batch<UNROLL>(passes, next, 1, [&](u32 nth) { return !SHORT || nth == 0 || nth < left; }, at, take);
            if (!passes) break;
            if (left <= UNROLL) return;
        }
        turn = T(next);
    }
#pragma unroll 1
    for (; turn < end; ++turn) complete(start(Branching(), turn));
}

}  // namespace ek
