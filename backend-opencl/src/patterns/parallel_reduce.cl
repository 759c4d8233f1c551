// parallel_reduce, in the order that core's `order` module lays down. 32 work-items fold a tile, and a work-group joins
// its tiles. If it is the only one, it finishes.
enum { IS_SHORT = false, STEP = 32, MOST_TURNS = 0, TILES = THREADS / 32 };
EXCHANGE State* const own = GROUP_STATES(THREADS) + own_rank();
for (u64 part = get_group_id(0); part < in->work.step.parts; part += get_num_groups(0)) {
    const Index tile = (Index)part * TILES + own_rank() / 32, base = tile * (Index)in->work.tile_len;
    const u32 lane = own_rank() % 32;
    const Index len = part_len(in->work.count, base, in->work.tile_len);
    Index next = base + lane, turns = turns_of(lane, len, STEP);
    State state = identity;
    $items tile_point(&in->work, number)
    *own = state;
    $sync
    // The lanes are joined by halves, and then the tiles in pairs.
    #pragma unroll 1
    for (u32 level = 0; 1 << level < THREADS; ++level) {
        const u32 gap = level < 5 ? 16 >> level : 1 << level;
        const bool has_lane = lane < gap && lane + gap < len;
        const bool has_tile = (own_rank() & (2 * gap - 1)) == 0 && tile + gap / 32 < (Index)in->work.tiles;
        $region (level < 5 ? has_lane : has_tile) {
            $join *own | *own | own[gap]
        }
        $sync
    }
    $region own_rank() == 0 {
        State total = *own;
        if (!in->work.step.finishes) STATES(to)[part] = total;
        else {
            $epilogue total
        }
    }
    if (FAULTS && paused) break;
}
