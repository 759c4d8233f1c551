// The items of a thread whose lanes share them. The whole work-group goes on until every thread is done.
$repeat_while turns != 0 {
    const u64 number = next;
    $indices
    $item
    --turns, next += STEP;
}
