// Faults and printed lines. The device hands over numbers, and the host makes the text.

namespace ek {

struct Reports {
    // The launch's serial number. Within a queue, serial numbers only grow.
    u64 serial;
    // The number of the queue's last launch to fault. In a graph, each launch has such a word of its own.
    u64* faulted;
    // In the host's memory: the report's number plus one, then its operands.
    u64* record;
    // The buffer of printed lines: the words requested, the number of lines lost, and then PRINT_WORDS words of lines.
    u64* printed;
    // A word with a flag for each pending launch that has faulted, then this launch's flag, and the flags of the
    // launches that it depends on.
    u64* fault_flags;
    u64 own_flag, inherited;

    EK_INLINE bool follows_fault() const { return inherited != 0 && (__ldg(fault_flags) & inherited) != 0; }

    EK_INLINE bool has_faulted() const { return *(volatile u64*)faulted == serial; }
};

// In a fused launch, the high half of `report` is the number of its part, from 1. Each part has a `faulted` word and a
// record of its own, after those of the whole.
__device__ __noinline__ void record(const Reports& reports, u64 report, const u64* operands, u32 count) {
    const u32 part = report >> 32;
    u64* const faulted = reports.faulted + part;
    if (*(volatile u64*)faulted != reports.serial && atomicMax(faulted, reports.serial) < reports.serial) {
        u64* const record = reports.record + part * RECORD_WORDS;
#pragma unroll 1
        for (u32 k = 0; k < count; ++k) record[1 + k] = operands[k];
        record[0] = u32(report) + 1;
        if (part != 0) atomicMax(reports.faulted, reports.serial);
        // A thread that sees the flag must see whose it is.
        __threadfence();
        atomicOr(reports.fault_flags, reports.own_flag);
    }
}

template <class... Words> __device__ __noinline__ void record_listed(const Reports& reports, u64 report, Words... listed) {
    const u64 operands[] = {listed..., 0};
    record(reports, report, operands, sizeof...(listed));
}

// A trap would take the context with it. So the thread exits, and its team follows at its next wait.
// The exit is not in the callee: ptxas takes every call to return, and may make the thread wait for
// its warp first.
[[noreturn]] EK_INLINE void fail_with(const Reports& reports, u64 report, const u64* operands, u32 count) {
    record(reports, report, operands, count);
    ek_exit();
}

template <class... Operands> [[noreturn]] EK_INLINE void fail(const Reports& reports, u64 report, Operands... listed) {
    record_listed(reports, report, u64(listed)...);
    ek_exit();
}

// A line is the launch's number, the message's, and its operands. A zero ends the lines early.
__device__ __noinline__ void print(const Reports& reports, u32 message, const u64* operands, u32 count) {
    const u64 start = atomicAdd(reports.printed, 2ull + count);
    u64* const line = reports.printed + 2 + start;
    if (start + 2 + count > PRINT_WORDS) {
        atomicAdd(reports.printed + 1, 1ull);
        if (start < PRINT_WORDS) line[0] = 0;
        return;
    }
    line[0] = reports.serial;
    line[1] = message;
#pragma unroll 1
    for (u32 k = 0; k < count; ++k) line[2 + k] = operands[k];
}

}  // namespace ek
