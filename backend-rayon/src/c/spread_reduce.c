// A spread team's own `parallel_reduce`. Each part folds some neighbouring lanes, and later phases join them all.
State* const kept = (State*)(call->kept + (league_rank * LOOPS + LOOP - 1) * KEPT_BYTES);
$declare_lanes
if (call->phase == LOOP) {
    const u64 count = end, share = ((LANES - 1) / call->parts | (SPREAD_LANES - 1)) + 1;
    const u64 low = min_u64(call->part * share, LANES), own = min_u64(share, LANES - low);
    for (u64 lane = 0; lane < own; ++lane) {
        SCALAR;
        $set lanes[lane], identity
    }
    for (u64 start = low; own != 0 && start < count; start += LANES) {
        const u64 end = start + min_u64(own, count - start);
        call->reached = start - low;
        $include items.c
    }
    for (u64 lane = 0; lane < own; ++lane) {
        SCALAR;
        $set kept[low + lane], lanes[lane]
    }
    return;
}
const u64 used = min_u64(end, LANES);
for (u64 lane = 0; lane < LANES; ++lane) {
    SCALAR;
    $set lanes[lane], kept[lane]
}
$include join_lanes.c
$set total, lanes[0]
