// The start of a nested parallel_reduce. Each lane leaves the fold of its items in `states`.
#pragma unroll 1
for (u32 round = 0; round * (RANKS / STRIDE) < LANES; ++round) {
    $include lane.cl
    Index next = lane, turns = lane < LANES && takes_items ? turns_of(lane, count, STEP) : 0;
    State state = identity;
    $items nested_point(&bounds, DIMENSIONS, number)
    if (!paused && leads && lane < LANES) states[lane] = state;
}
const u32 used = min(count, (Index)LANES);
$sync
