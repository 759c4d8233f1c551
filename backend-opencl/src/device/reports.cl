// Faults and printed lines. The device hands over numbers, and the host makes the text.

// The reasons to be paused that outlast any statement: a fault in the group, and having no team.
enum { STOPPED = 1, IDLE = 2 };

typedef struct { u64 serial, faulted, record, printed, flags, own_flag, inherited; } ReportWords;

typedef struct {
    // The launch's serial number, and that of the last launch to fault. In a graph, each launch has such a word.
    u64 serial;
    volatile global u64* faulted;
    // The report's number plus one, and then its operands.
    global u64* record;
    // The words requested, the number of lines lost, and then PRINT_WORDS words of lines.
    global u64* printed;
    // A flag for each pending launch that has faulted, this launch's flag, and those of the launches that it depends on.
    volatile global u64* flags;
    u64 own_flag, inherited;
} Reports;

INLINE Reports reports_of(ReportWords words, global u8* faulted, global u8* records, global u8* printed, global u8* flags) {
    const Reports reports = {
        words.serial, (global u64*)at(faulted, words.faulted), (global u64*)at(records, words.record),
        (global u64*)at(printed, words.printed), (global u64*)at(flags, words.flags), words.own_flag, words.inherited,
    };
    return reports;
}

// These two race with the faults of their own launch. Either value will do, and an atomic in each work-item would be slow.
INLINE bool follows_fault(Reports reports) { return reports.inherited != 0 && (*reports.flags & reports.inherited) != 0; }
INLINE bool has_faulted(Reports reports) { return *reports.faulted == reports.serial; }

// Garbage could keep a loop from ending. Late in a long graph a launch inherits its own flag, and the earlier parts of a
// fused one must still run.
INLINE bool is_skipped(Reports reports, bool reads_states) {
    if (FAULTS && reads_states && has_faulted(reports)) return true;
    return LOOPS && follows_fault(reports) && !(IS_FUSED && has_faulted(reports));
}

// The functions below take no struct. A compiler would pass its address, and then keep all of a `Context` in memory.

// The high half of `report` is the number of its part, from 1, or zero if the launch is not fused. Each part has a
// `faulted` word and a record of its own, after those of the whole.
OUTLINE void record_fault(u64 serial, volatile global u64* faulted, global u64* records, volatile global u64* flags, u64 own_flag,
                          u64 report, const u64* operands, u32 count) {
    const u32 part = report >> 32;
    if (atom_max(faulted + part, serial) >= serial) return;
    global u64* const words = records + part * RECORD_WORDS;
    words[0] = (u32)report + 1;
#pragma unroll 1
    for (u32 k = 0; k < count; ++k) words[1 + k] = operands[k];
    if (part != 0) atom_max(faulted, serial);
    // A work-item that sees the flag must see whose it is.
    device_fence();
    atom_or(flags, own_flag);
}

// A line is the launch's number, the message's, and its operands. A zero ends the lines early.
OUTLINE void print_line(u64 serial, global u64* printed, u64 message, const u64* operands, u32 count) {
    const u64 start = atom_add(printed, 2ul + count);
    if (start + 2 + count > PRINT_WORDS) {
        atom_inc(printed + 1);
        if (start < PRINT_WORDS) printed[2 + start] = 0;
        return;
    }
    global u64* const line = printed + 2 + start;
    line[0] = serial;
    line[1] = message;
#pragma unroll 1
    for (u32 k = 0; k < count; ++k) line[2 + k] = operands[k];
}

#define record(to, report, operands, count) \
    record_fault((to).serial, (to).faulted, (to).record, (to).flags, (to).own_flag, report, operands, count)
#define print(to, message, operands, count) print_line((to).serial, (to).printed, message, operands, count)
