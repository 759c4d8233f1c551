// Joins the states that an earlier launch has left: neighbours, then neighbouring pairs, and so on.
const u64 first = get_group_id(0) * in->work.step.fan;
const u32 len = min(in->work.step.len - first, in->work.step.fan);
global State* const states = STATES(from) + first;
#pragma unroll 1
for (u32 gap = 1; gap < len; gap *= 2) {
    $region {
        #pragma unroll 1
        for (u32 place = 2 * gap * own_rank(); place + gap < len; place += 2 * gap * THREADS) {
            $join states[place] | states[place] | states[place + gap]
        }
    }
    $sync
}
$region own_rank() == 0 {
    State state = identity;
    if (len != 0) state = states[0];
    if (!in->work.step.finishes) STATES(to)[get_group_id(0)] = state;
    else {
        $epilogue state
    }
}
