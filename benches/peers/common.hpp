// What the two C++ peers share: the data, the way of timing, and the exchange with `compare`.
//
// Arguments: WARM_UPS RUNS, then ROW SIZE CALLS for each row.
// Output, with tabs between the fields:
//   machine  DESCRIPTION
//   ROW  VARIANT  SECONDS_PER_CALL  ANSWER...     (a line for each way in which the row is written)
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

constexpr int BINS = 1024;
constexpr int NEIGHBOURS = 27;
constexpr int TILE = 32;
constexpr size_t SAMPLES = 1024;

// The generator is that of suite/data.rs.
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

struct Key {
    ANYWHERE uint32_t operator()(size_t index) const { return bits(1, index) >> 32; }
};

struct Zero {
    ANYWHERE int operator()(size_t) const { return 0; }
};

struct RowStart {
    ANYWHERE size_t operator()(size_t row) const { return row * NEIGHBOURS; }
};

struct Neighbour {
    size_t edge;
    ANYWHERE size_t step(size_t at, size_t by) const { return (at % edge + edge + by % 3 - 1) % edge; }
    ANYWHERE size_t operator()(size_t entry) const {
        size_t row = entry / NEIGHBOURS, which = entry % NEIGHBOURS;
        return (step(row / (edge * edge), which / 9) * edge + step(row / edge, which / 3)) * edge +
               step(row, which);
    }
};

using Answer = std::vector<double>;

// The positions are those of suite/answer.rs.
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

// Each peer defines this to wait for the work that it has queued.
void fence();

struct Case {
    std::string row;
    size_t size;
    int calls, warm_ups, runs;

    // Times `call`, and prints the median with what `answer` then gives.
    template <class Call, class GetAnswer>
    void measure(const std::string& variant, Call call, GetAnswer answer) const {
        using Clock = std::chrono::steady_clock;
        std::vector<double> seconds;
        fence();
        for (int run = -warm_ups; run < runs; ++run) {
            Clock::time_point started = Clock::now();
            for (int i = 0; i < calls; ++i) call();
            fence();
            std::chrono::duration<double> elapsed = Clock::now() - started;
            if (run >= 0) seconds.push_back(elapsed.count() / calls);
        }
        std::sort(seconds.begin(), seconds.end());
        std::printf("%s\t%s\t%.17g", row.c_str(), variant.c_str(), seconds[seconds.size() / 2]);
        for (double value : answer()) std::printf("\t%.17g", value);
        std::printf("\n");
    }
};

using Rows = std::map<std::string, void (*)(const Case&)>;

inline int run_rows(int argc, char** argv, const std::string& machine, const Rows& rows) {
    if (argc < 3 || argc % 3 != 0 || std::atoi(argv[2]) < 1) {
        std::fprintf(stderr, "usage: %s WARM_UPS RUNS [ROW SIZE CALLS]...\n", argv[0]);
        return EXIT_FAILURE;
    }
    std::printf("machine\t%s\n", machine.c_str());
    for (int at = 3; at < argc; at += 3) {
        Rows::const_iterator row = rows.find(argv[at]);
        if (row == rows.end()) {
            std::fprintf(stderr, "%s has no row named %s\n", argv[0], argv[at]);
            return EXIT_FAILURE;
        }
        row->second({row->first, std::strtoull(argv[at + 1], nullptr, 10), std::atoi(argv[at + 2]),
                     std::atoi(argv[1]), std::atoi(argv[2])});
    }
    return EXIT_SUCCESS;
}
