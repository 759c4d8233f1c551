// A nested parallel_reduce over a few lanes. Each work-item joins all their states, by halves, which needs no more barriers.
$include lane_states.cl
$region {
    State held[LANES];
    #pragma unroll
    for (u32 lane = 0; lane < LANES; ++lane) held[lane] = states[lane];
    #pragma unroll
    for (u32 gap = 4; gap != 0; gap /= 2) {
        #pragma unroll
        for (u32 lane = 0; lane < 4; ++lane) {
            if (lane < gap && lane + gap < LANES && lane + gap < used) {
                $join held[lane] | held[lane] | held[lane + gap]
            }
        }
    }
    $total held[0]
}
