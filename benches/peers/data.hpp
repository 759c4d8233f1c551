// The keys and the sparse matrices of the rows, which are those of suite/data.rs.
#pragma once

#include "common.hpp"

constexpr int BINS = 1024;
constexpr int NEIGHBOURS = 27;
constexpr int TILE = 32;
constexpr int STRIDE = 2;

struct Key {
    ANYWHERE uint32_t operator()(size_t index) const { return bits(1, index) >> 32; }
};

struct RowStart {
    size_t width;
    ANYWHERE size_t operator()(size_t row) const { return row * width; }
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

struct Band {
    size_t width;
    ANYWHERE size_t operator()(size_t entry) const { return entry / width + entry % width; }
};
