// A nested parallel_reduce. Lanes 32 apart are joined from left to right, and nearer lanes by halves.
$include lane_states.cl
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
