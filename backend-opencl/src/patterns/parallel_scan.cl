// parallel_scan, in the order that core's `order` module lays down. A work-item has a run of UNROLL items, and 32 have a
// row. The launch that does not finish only leaves the total of each row.
//
// Neighbours compute neighbouring items, and pass them through memory. A run has one more place there, which avoids bank
// conflicts. It holds the run's total, then its carry, and then its last inclusive prefix.
enum { RUN = UNROLL, SPAN = THREADS * RUN };
EXCHANGE State* const states = GROUP_STATES(THREADS * (RUN + 1));
EXCHANGE State* const run = states + own_rank() * (RUN + 1);
const bool finishes = in->work.step.finishes;
for (u64 part = get_group_id(0); part < in->work.step.parts; part += get_num_groups(0)) {
    const u64 first = in->work.first + part * SPAN, left = in->work.count - part * SPAN;
    const u64 row = part * (THREADS / 32) + own_rank() / 32, rows = in->work.step.len;
    const u32 len = min(left, (u64)SPAN), run_len = part_len(len, own_rank() * RUN, RUN);
    $region {
        // An item has no effects, so those past the end compute the last one again.
        UNROLL_IF_LIGHT
        for (u32 k = 0; k < RUN; ++k) {
            const u32 place = k * THREADS + own_rank();
            $indices line_point(first, min(place, len - 1))
            $item states[place + place / RUN]
        }
    }
    $sync
    $region {
        State state = identity;
        for (u32 k = 0; k < run_len; ++k) {
            $join state | state | run[k]
        }
        run[RUN] = state;
    }
    $sync
    $region own_rank() % 32 == 0 && run_len != 0 {
        State state = identity;
        for (u32 lane = 0; lane < 32 && (own_rank() + lane) * RUN < len; ++lane) {
            const State total = run[lane * (RUN + 1) + RUN];
            run[lane * (RUN + 1) + RUN] = state;
            $join state | state | total
        }
        if (!finishes) STATES(from)[row] = state;
    }
    $sync
    $region finishes && run_len != 0 {
        // The carries of the run, its row, its tile and its group. Each level follows the one below it in memory.
        State carries[4] = {run[RUN], identity, identity, identity}, in_run = identity;
        if (row % 8 != 0) carries[1] = STATES(from)[row];
        if (row / 8 % 32 != 0) carries[2] = STATES(from)[rows + row / 8];
        if (row / 256 != 0) carries[3] = STATES(from)[rows + (rows + 7) / 8 + row / 256];
        #pragma unroll 1
        for (u32 k = 0; k <= run_len; ++k) {
            State prefix = in_run;
            UNROLL_IF_LIGHT
            for (u32 level = 0; level < 4; ++level) {
                $join prefix | carries[level] | prefix
            }
            if (k < run_len) {
                $join in_run | in_run | run[k]
            }
            run[k] = prefix;
        }
        if (own_rank() * RUN + run_len == left) {
            $epilogue run[run_len]
        }
    }
    $sync
    $region finishes {
        #pragma unroll 1
        for (u32 place = own_rank(); place < len; place += THREADS) {
            $indices line_point(first, place)
            $emit states[place + place / RUN] | states[place + place / RUN + 1]
        }
    }
    $sync
    if (FAULTS && paused) break;
}
