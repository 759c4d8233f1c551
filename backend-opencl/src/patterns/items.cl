// The items of a work-item on its own. There are at most MOST_TURNS, unless that is zero.
$batches
#pragma unroll 1
for (; turns != 0; --turns, next += STEP) {
    const u64 number = next;
    $indices
    $item
    if (MOST_TURNS == 1) break;
}
