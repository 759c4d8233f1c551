// Takes UNROLL items at a time, or with IS_SHORT up to that many. A branch between two loads makes the second wait for
// the first, so a bad index only turns off the loads after it. The batch then has no effects, and is left to a plain loop.
#pragma unroll 1
while (IS_SHORT ? turns != 0 : turns >= UNROLL) {
    bool passes = true;
    #pragma unroll
    for (u32 nth = 0; nth < UNROLL; ++nth) {
        const u64 number = (u64)next + nth * STEP;
        $indices
    }
    $stages
    if (!passes) break;
    #pragma unroll
    for (u32 nth = 0; nth < UNROLL; ++nth) {
        if (IS_PRESENT) {
            $last_stage
        }
    }
    const u32 taken = IS_SHORT && turns < UNROLL ? turns : UNROLL;
    turns = MOST_TURNS == UNROLL ? 0 : turns - taken;
    next += taken * STEP;
}
