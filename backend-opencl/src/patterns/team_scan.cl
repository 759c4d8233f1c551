// A nested parallel_scan. It takes one item for each lane at a time, and gives those a Sklansky scan.
State carry = identity;
Index start = 0;
$while start < count {
    const u32 used = part_len(count, start, LANES);
    #pragma unroll 1
    for (u32 round = 0; round * (RANKS / STRIDE) < LANES; ++round) {
        $include lane.cl
        $only_if lane < used {
            $indices nested_point(&bounds, DIMENSIONS, start + lane)
            $item states[lane]
        }
    }
    $sync
    #pragma unroll 1
    for (u32 gap = 1; gap < LANES; gap *= 2) {
        $region {
            for (u32 lane = rank; lane < used; lane += RANKS) {
                if ((lane & gap) != 0) {
                    $join states[lane] | states[(lane & ~(gap - 1)) - 1] | states[lane]
                }
            }
        }
        $sync
    }
    #pragma unroll 1
    for (u32 round = 0; round * (RANKS / STRIDE) < LANES; ++round) {
        $include lane.cl
        $only_if lane < used {
            State prefixes[2] = {carry, carry};
            $region {
                for (u32 k = lane == 0; k < 2; ++k) {
                    $join prefixes[k] | carry | states[lane + k - 1]
                }
            }
            $indices nested_point(&bounds, DIMENSIONS, start + lane)
            $emit prefixes[0] | prefixes[1]
        }
    }
    $region {
        $join carry | carry | states[used - 1]
    }
    start += used;
}
if (!paused) {
    $total carry
}
