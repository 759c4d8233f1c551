// What the C++ peers share: the random data, the way of timing, and the exchange with harness/native.rs.
//
// Arguments: WARM_UPS RUNS, then ROW SIZE WIDTH CALLS for each job.
// Output, with tabs between the fields:
//   machine  DESCRIPTION
//   JOB  VARIANT  SECONDS_PER_CALL  ANSWER...     (a line for each way in which the row is written; jobs count from 0)
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

constexpr size_t SAMPLES = 1024;

// The generator is that of common/random.rs.
ANYWHERE inline uint64_t bits(uint64_t stream, size_t index) {
    uint64_t z = ((stream << 40) + index) * 0x9e3779b97f4a7c15ull;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}

struct Uniform {
    uint64_t stream;
    ANYWHERE double operator()(size_t index) const { return (bits(stream, index) >> 11) * 0x1p-53; }
};

struct Zero {
    ANYWHERE int operator()(size_t) const { return 0; }
};

using Answer = std::vector<double>;

// The positions are those of common/answer.rs.
inline std::vector<size_t> positions(size_t len) {
    std::vector<size_t> at;
    if (len <= SAMPLES) {
        for (size_t i = 0; i < len; ++i) at.push_back(i);
        return at;
    }
    at = {0, len - 1};
    for (size_t sample = 2; sample < SAMPLES; ++sample) at.push_back(bits(0, sample) % len);
    std::sort(at.begin(), at.end());
    return at;
}

// Waits for the work that has been queued. array.hpp has the definition.
inline void fence();

struct Case {
    int job;
    size_t size, width;
    int calls, warm_ups, runs;

    // Times `call`, and prints the median with what `answer` then gives.
    template <class Call, class GetAnswer>
    void measure(const std::string& variant, Call call, GetAnswer answer) const {
        measure(variant, [] {}, call, answer);
    }

    // The same, with an untimed `reset` before each run.
    template <class Reset, class Call, class GetAnswer>
    void measure(const std::string& variant, Reset reset, Call call, GetAnswer answer) const {
        using Clock = std::chrono::steady_clock;
        std::vector<double> seconds;
        for (int run = -warm_ups; run < runs; ++run) {
            reset();
            fence();
            Clock::time_point started = Clock::now();
            for (int i = 0; i < calls; ++i) call();
            fence();
            std::chrono::duration<double> elapsed = Clock::now() - started;
            if (run >= 0) seconds.push_back(elapsed.count() / calls);
        }
        std::sort(seconds.begin(), seconds.end());
        std::printf("%d\t%s\t%.17g", job, variant.c_str(), seconds[seconds.size() / 2]);
        for (double value : answer()) std::printf("\t%.17g", value);
        std::printf("\n");
    }
};

using Rows = std::map<std::string, void (*)(const Case&)>;

inline int run_rows(int argc, char** argv, const std::string& machine, const Rows& rows) {
    if (argc < 3 || argc % 4 != 3 || std::atoi(argv[2]) < 1) {
        std::fprintf(stderr, "usage: %s WARM_UPS RUNS [ROW SIZE WIDTH CALLS]...\n", argv[0]);
        return EXIT_FAILURE;
    }
    std::printf("machine\t%s\n", machine.c_str());
    for (int at = 3; at < argc; at += 4) {
        Rows::const_iterator row = rows.find(argv[at]);
        if (row == rows.end()) {
            std::fprintf(stderr, "%s has no row named %s\n", argv[0], argv[at]);
            return EXIT_FAILURE;
        }
        row->second({at / 4, std::strtoull(argv[at + 1], nullptr, 10), std::strtoull(argv[at + 2], nullptr, 10),
                     std::atoi(argv[at + 3]), std::atoi(argv[1]), std::atoi(argv[2])});
    }
    return EXIT_SUCCESS;
}
