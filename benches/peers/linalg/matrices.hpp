// The matrices of ../../linalg/matrices.rs.
#pragma once

#include <cmath>
#include <numeric>

#include "../array.hpp"

enum Kind { STAR, CUBE, MESH, POWER_LAW, HUBS };

// `size` is the edge of a cube, or the rows of a power law.
struct Pattern {
    Kind kind;
    size_t size, unknowns;

    size_t rows() const { return kind >= POWER_LAW ? size : size * size * size * unknowns; }

    // Gives the length of a row. Unless `columns` is null, it also writes the row's entries, from `start` on.
    ANYWHERE int row(size_t row, int start, int* columns, double* values) const {
        int len = 0;
        const auto take = [&](size_t column) {
            const int at = start + len++;
            if (columns) columns[at] = column, values[at] = kind != STAR ? Uniform{4}(at) : column == row ? 6 : -1;
        };
        if (kind >= POWER_LAW) {
            const double chance = 1 - Uniform{2}(row);
            const size_t count = fmin(kind == HUBS ? 1 / chance : 4 / sqrt(chance), double(size / 4));
            if (!columns) return count;
            for (size_t k = 0; k < count; ++k) take(k * (size / count) + bits(3, row * 64 + k) % (size / count));
            return len;
        }
        const int edge = size, node = row / unknowns;
        for (int which = 0; which < 27; ++which) {
            const int i = which / 9 - 1, j = which / 3 % 3 - 1, k = which % 3 - 1;
            const unsigned z = node / edge / edge + i, y = node / edge % edge + j, x = node % edge + k;
            if (z >= size || y >= size || x >= size || (kind == STAR && i * i + j * j + k * k > 1)) continue;
            const int other = (z * edge + y) * edge + x;
            const size_t pair = size_t(node < other ? node : other) * 27 + abs(which - 13);
            if (kind == MESH && which != 13 && Uniform{2}(pair) >= 0.55) continue;
            for (size_t unknown = 0; unknown < unknowns; ++unknown) take(other * unknowns + unknown);
        }
        return len;
    }
};

struct RowLength {
    Pattern pattern;
    const int* starts;
    int* columns;
    double* values;
    ANYWHERE int operator()(size_t row) const { return pattern.row(row, starts ? starts[row] : 0, columns, values); }
};

struct Matrix {
    const int rows;
    const std::vector<int> host_starts;
    const int count;
    const Array<int> starts, columns;
    const Array<double> values;

    explicit Matrix(Pattern pattern)
        : rows(pattern.rows()), host_starts(starts_of(pattern)), count(host_starts.back()), starts(host_starts),
          columns(count, Zero{}), values(count, Zero{}) {
        Array<int>(rows, RowLength{pattern, starts, columns, values});
    }

    static std::vector<int> starts_of(Pattern pattern) {
        std::vector<size_t> all(pattern.rows());
        std::iota(all.begin(), all.end(), 0);
        const Answer lengths = Array<int>(all.size(), RowLength{pattern, nullptr, nullptr, nullptr}).sample(all);
        std::vector<int> starts(all.size() + 1);
        std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
        return starts;
    }
};

// The rows of the product with a vector. A job's width is the unknowns of a node.
template <void product(const Case&, const Matrix&)>
Rows product_rows() {
    return {
        {"star", [](const Case& row) { product(row, Matrix({STAR, row.size, 1})); }},
        {"cube", [](const Case& row) { product(row, Matrix({CUBE, row.size, 1})); }},
        {"mesh", [](const Case& row) { product(row, Matrix({MESH, row.size, row.width})); }},
        {"power_law", [](const Case& row) { product(row, Matrix({POWER_LAW, row.size, 1})); }},
        {"hubs", [](const Case& row) { product(row, Matrix({HUBS, row.size, 1})); }},
    };
}
