// The kernels that run before and after a graph. The parameters of a graph's kernels never change, so all have the
// serial number 1, and report to words of the graph's own. `replay_start` carries earlier faults into those words, and
// `replay_end` carries the graph's fault out.

namespace ek {

struct Replay {
    Reports reports;
    // The graph's fault flags, its tickets, and the `faulted` words and the records of its launches.
    u64* control;
    u64 control_words;
    // Where the record of each launch that can fault is in `control`. None has more than `stride` words.
    const u64* records;
    u64 launches, stride;
    // In the host's memory, if it waits: the word that gets the replay's serial number.
    u64* done;
};

// The flag that every launch of the graph inherits.
constexpr u64 EARLIER_FAULT = 1;

}  // namespace ek

extern "C" __global__ void __launch_bounds__(THREADS) replay_start(const __grid_constant__ ek::Replay p) {
    EK_START;
    if (threadIdx.x == 0) p.control[0] = p.reports.follows_fault() ? ek::EARLIER_FAULT : 0;
}

extern "C" __global__ void __launch_bounds__(THREADS) replay_end(const __grid_constant__ ek::Replay p) {
    EK_START;
    if ((p.control[0] & ~ek::EARLIER_FAULT) != 0) {
        __syncthreads();
        if (threadIdx.x == 0) {
            u64 launch = 0;
            while (launch + 1 < p.launches && p.control[p.records[launch]] == 0) ++launch;
            ek::record(p.reports, launch, p.control + p.records[launch], p.stride);
        }
        __syncthreads();
        // A replay that comes straight after this one inherits the fault.
        for (u64 word = threadIdx.x; word < p.control_words; word += THREADS) p.control[word] = word == 0 ? ek::EARLIER_FAULT : 0;
    }
    if (threadIdx.x == 0 && p.done) {
        __threadfence_system();
        *(volatile u64*)p.done = p.reports.serial;
    }
}
