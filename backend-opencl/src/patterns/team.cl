// A league. Each team has TEAM_RANKS work-items, and a work-group may have several teams.
const u32 team_in_group = own_rank() / TEAM_RANKS, team_rank = own_rank() % TEAM_RANKS, lane_rank = team_rank % VECTOR_LENGTH;
const u32 teams_in_group = in->work.teams_in_group;
const bool leads = team_rank == 0;
p->shared += team_in_group * (u32)in->work.shared.bytes;
p->spill = p->workspace + get_group_id(0) * in->work.spilled.bytes;
EXCHANGE u8* const team_exchange = TEAM_EXCHANGE;
EXCHANGE u8* const lane_exchange = team_exchange + (TEAM_SIZE * VECTOR_LENGTH + team_rank - lane_rank) * EXCHANGED_BYTES;
for (u64 part = get_group_id(0); part < in->work.step.parts; part += get_num_groups(0)) {
    const u64 number = part * teams_in_group + team_in_group;
    p->league_rank = (Index)(in->work.first + number);
    if (!paused && (team_in_group >= teams_in_group || number >= in->work.end - in->work.first)) paused = IDLE;
    if (HAS_SCRATCH && !paused) {
        for (u32 k = team_rank; k < (u32)in->work.shared.scratch_bytes / 8; k += TEAM_RANKS) ((local u64*)p->shared)[k] = 0;
        for (u64 k = team_rank; k < in->work.spilled.scratch_bytes / 8; k += TEAM_RANKS) ((global u64*)p->spill)[k] = 0;
    }
    $program
    $sync
    if (!STRIDES) break;
    if (paused == IDLE) paused = 0;
    if (FAULTS && paused) break;
}
