// The NAS CG benchmark's matrix and vectors, for both peers. A job's size is the rows of a class.
#pragma once

#include <cmath>

#include "../array.hpp"

namespace cg {

constexpr int POWER_ITERATIONS = 15;
constexpr int CG_ITERATIONS = 25;

struct Problem {
    unsigned rows;
    // The random entries of each sparse vector.
    unsigned entries;
    double shift;
};

inline Problem problem_with(size_t rows) {
    for (Problem problem : {Problem{1400, 7, 10.0}, Problem{7000, 8, 12.0}, Problem{14000, 11, 20.0}}) {
        if (problem.rows == rows) return problem;
    }
    std::fprintf(stderr, "no class of CG has %zu rows\n", rows);
    std::exit(EXIT_FAILURE);
}

class Random {
public:
    double draw() {
        state_ = state_ * 1220703125 & ((uint64_t{1} << 46) - 1);
        return state_ * 0x1p-46;
    }

private:
    uint64_t state_ = 314159265;
};

// The value at each position that has one.
using Sparse = std::map<uint32_t, double>;

inline Sparse random_vector(const Problem& problem, unsigned row, Random& random) {
    unsigned scale = 1;
    while (scale < problem.rows) scale *= 2;
    Sparse vector;
    while (vector.size() < problem.entries) {
        double value = random.draw();
        uint32_t position = static_cast<uint32_t>(scale * random.draw());
        if (position < problem.rows) vector.emplace(position, value);
    }
    vector[row] = 0.5;
    return vector;
}

struct Csr {
    std::vector<uint32_t> starts{0}, columns;
    std::vector<double> values;

    explicit Csr(const Problem& problem) {
        std::vector<Sparse> rows(problem.rows);
        Random random;
        random.draw();
        double weight = 1.0, ratio = std::pow(0.1, 1.0 / problem.rows);
        for (unsigned i = 0; i < problem.rows; ++i, weight *= ratio) {
            Sparse vector = random_vector(problem, i, random);
            for (auto [r, left] : vector) {
                for (auto [c, right] : vector) rows[r][c] += weight * left * right;
            }
            rows[i][i] += 0.1 - problem.shift;
        }
        for (const Sparse& row : rows) {
            for (auto [column, value] : row) columns.push_back(column), values.push_back(value);
            starts.push_back(columns.size());
        }
    }
};

// The sums of one power iteration. Each has a place of its own, so that all can be cleared at once.
struct Sums {
    double rho[CG_ITERATIONS + 1], pq[CG_ITERATIONS], xz, zz;
};

struct One {
    ANYWHERE double operator()(size_t) const { return 1.0; }
};

// A problem in the peer's memory.
struct Data {
    unsigned n;
    double shift;
    Array<uint32_t> starts, columns;
    Array<double> values, x{n, One{}}, z{n, Zero{}}, r{n, Zero{}}, p{n, Zero{}}, q{n, Zero{}};

    explicit Data(const Problem& problem) : Data(problem, Csr(problem)) {}

private:
    Data(const Problem& problem, const Csr& a)
        : n(problem.rows), shift(problem.shift), starts(a.starts), columns(a.columns), values(a.values) {}
};

}  // namespace cg
