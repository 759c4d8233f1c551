// A nested parallel_for.
#pragma unroll 1
for (u32 round = 0; round * (RANKS / STRIDE) < LANES; ++round) {
    $include lane.cl
    Index next = lane, turns = lane < LANES && takes_items ? turns_of(lane, count, STEP) : 0;
    $items nested_point(&bounds, DIMENSIONS, number)
}
