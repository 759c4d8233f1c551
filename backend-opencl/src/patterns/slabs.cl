// parallel_reduce over views whose first index is the fastest. einkorn-gpu's `slabs.rs` has the terms. Neighbouring
// work-items have neighbouring slabs, and each folds some lanes of its slab's tile.
enum { IS_SHORT = false, STEP = 32, MOST_TURNS = 0, ROWS = THREADS / 32 };
local State* const lanes = (local State*)p->shared + own_rank() % 32 * 33;
const Index tile_len = in->work.tile_len, slab_len = in->work.slab_len;
for (u64 part = get_group_id(0); part < in->work.step.parts; part += get_num_groups(0)) {
    Index window = part;
    const Index slab = div_rem(in->work.groups, &window) * 32 + own_rank() % 32;
    // The tile starts `skipped` items into its slab's window.
    const Index origin = slab * slab_len + window * tile_len, skipped = -origin & (tile_len - 1);
    const bool exists = slab < in->work.slabs && window * tile_len + skipped < slab_len;
    const Index len = exists ? part_len(in->work.count, origin + skipped, tile_len) : 0;
    #pragma unroll 1
    for (u32 column = own_rank() / 32; column < 32; column += ROWS) {
        const u32 lane = (column - skipped) % 32;
        Index next = origin + skipped + lane, turns = turns_of(lane, len, STEP);
        State state = identity;
        $items tile_point(&in->work, number)
        lanes[lane] = state;
    }
    $sync
    #pragma unroll 1
    for (u32 gap = 16; gap != 0; gap /= 2) {
        $region {
            for (u32 lane = own_rank() / 32; lane < gap && lane + gap < len; lane += ROWS) {
                $join lanes[lane] | lanes[lane] | lanes[lane + gap]
            }
        }
        $sync
    }
    if (own_rank() < 32 && len != 0) STATES(to)[(origin + skipped) / tile_len] = lanes[0];
    $sync
    if (FAULTS && paused) break;
}
