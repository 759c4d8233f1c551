// A spread team's own `parallel_for`. Each part takes a stretch of the items.
if (call->phase == LOOP) {
    const u64 count = end, share = (count / call->parts | 63) + 1;
    {
        const u64 start = min_u64(call->part * share, count), end = start + min_u64(share, count - start);
        $include items.c
    }
    return;
}
