// parallel_for over a range. A work-item takes at most UNROLL items at a time.
enum { IS_SHORT = false, STEP = THREADS, MOST_TURNS = UNROLL };
const Index count = in->work.count, span = in->work.span;
for (Index base = first_part(in->work.backward) * span; !paused; base += (Index)get_num_groups(0) * span) {
    if (STRIDES && base >= count) break;
    Index next = base + own_rank();
    u32 turns = UNROLL == 1 ? next < count : turns_of(own_rank(), part_len(count, base, span), STEP);
    $items line_point((Index)in->work.first, number)
    if (!STRIDES) break;
    // The fault to report may be that of a later item.
    if (FAULTS_COMPETE) paused = 0, p->has_faulted = false;
}
