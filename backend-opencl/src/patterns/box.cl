// parallel_for over a box of several dimensions.
enum { IS_SHORT = false, STEP = 1, MOST_TURNS = UNROLL };
for (Index tile = first_part(in->work.backward); !paused; tile += get_num_groups(0)) {
    if (STRIDES && tile >= in->work.tiles) break;
    Point corner;
    Index rest = tile, planes = UNROLL > 1 ? in->work.planes : 1;
    u32 rank = own_rank();
    bool is_inside = true;
    #pragma unroll
    for (int place = 0; place < RANK; ++place) {
        const Axis axis = in->work.axes[place];
        const bool is_slowest = place == RANK - 1;
        const u32 shift = axis.shift;
        Index offset = ((is_slowest ? rest : div_rem(axis.tiles, &rest)) << shift) + (rank & ((1u << shift) - 1));
        offset = is_slowest ? offset * planes : offset - (Index)axis.lead;
        rank >>= shift;
        is_inside &= offset < (Index)axis.extent;
        if (is_slowest) planes = min(planes, (Index)(axis.extent - offset));
        corner.index[FIRST_IS_FASTEST ? place : RANK - 1 - place] = (Index)axis.first + offset;
    }
    u32 next = 0, turns = is_inside && rank == 0 ? planes : 0;
    $items later_plane(corner, number)
    if (!STRIDES) break;
    if (FAULTS_COMPETE) paused = 0, p->has_faulted = false;
}
