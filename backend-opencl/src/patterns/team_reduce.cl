// A nested parallel_reduce. Lanes 32 apart are joined from left to right, and nearer lanes by halves.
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
#pragma unroll 1
for (u32 gap = LANES > 32 ? 32 : LANES > 16 ? 16 : LANES > 8 ? 8 : LANES > 4 ? 4 : LANES > 2 ? 2 : LANES - 1; gap != 0; gap /= 2) {
    $region rank < gap {
        #pragma unroll 1
        for (u32 other = rank + gap; other < used; other += 32) {
            $join states[rank] | states[rank] | states[other]
            if (LANES <= 32 || gap < 32) break;
        }
    }
    $sync
}
if (!paused) {
    $total states[0]
}
