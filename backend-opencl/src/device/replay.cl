// The kernels that run before and after a graph, whose launches report to words of the graph's own. `replay_start`
// carries earlier faults into those words, and `replay_end` carries the graph's first fault out.

typedef struct {
    ReportWords reports;
    // The graph's fault flags, and the `faulted` words and the records of its launches.
    u64 control, control_words;
    // Where the record of each launch that can fault is in `control`. None has more than `stride` words.
    u64 places, launches, stride;
    // For a host that polls.
    u64 done;
} Replay;

// The flag that every launch of the graph inherits.
#define EARLIER_FAULT 1ul

#define REPLAY_ARGUMENTS \
    const Replay in, FIXED_ARGUMENTS, global u8* faulted, global u8* records, global u8* flags, global u8* controls, global u8* table

ENTRY(THREADS) replay_start(REPLAY_ARGUMENTS) {
    const bool is_skipped = follows_fault(reports_of(in.reports, faulted, records, records, flags));
    if (own_rank() == 0) *(global u64*)at(controls, in.control) = is_skipped ? EARLIER_FAULT : 0;
}

ENTRY(THREADS) replay_end(REPLAY_ARGUMENTS) {
    const Reports reports = reports_of(in.reports, faulted, records, records, flags);
    global u64* const control = (global u64*)at(controls, in.control);
    const global u64* const places = (global u64*)at(table, in.places);
    if (own_rank() != 0 || (control[0] & ~EARLIER_FAULT) == 0) return;
    u64 launch = 0;
    while (launch + 1 < in.launches && control[places[launch]] == 0) ++launch;
    record(reports, launch, 0, 0);
    for (u64 k = 0; k < in.stride; ++k) reports.record[1 + k] = control[places[launch] + k];
    // A replay that comes straight after this one inherits the fault.
    for (u64 word = 0; word < in.control_words; ++word) control[word] = word == 0 ? EARLIER_FAULT : 0;
}
