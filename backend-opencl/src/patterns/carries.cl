// One level of a scan. A work-item replaces each of `fan` totals by the fold of those before it, and leaves the fold of
// them all for the next level. It loads a few at a time, since one work-item has the whole of the last level.
enum { HELD = sizeof(State) <= 16 ? 8 : 1 };
const u64 fan = in->work.step.fan, len = in->work.step.len;
for (u64 own = get_global_id(0); own * fan < len; own += get_global_size(0)) {
    $region {
        global State* const totals = STATES(from) + own * fan;
        const u64 count = min(len - own * fan, fan);
        State state = identity;
        #pragma unroll 1
        for (u64 first = 0; first < count; first += HELD) {
            State held[HELD];
            for (u32 k = 0; k < HELD; ++k) held[k] = totals[min(first + k, count - 1)];
            UNROLL_IF_LIGHT
            for (u32 k = 0; k < HELD; ++k) {
                if (first + k < count) {
                    totals[first + k] = state;
                    $join state | state | held[k]
                }
            }
        }
        STATES(to)[own] = state;
    }
}
