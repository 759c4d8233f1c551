// NAS CG with OpenMP. One parallel region holds the whole run, and an iteration has three barriers.
#pragma once

#include "cg.hpp"

namespace cg {

// Every thread gives its part. `total` is whole when this returns.
inline void gather(double& total, double part) {
#pragma omp atomic
    total += part;
#pragma omp barrier
}

// VECTORISED lets the compiler reorder a row's sum. Whether its gathers pay depends on the processor.
template <bool VECTORISED>
double row_product(size_t first, size_t end, const uint32_t* columns, const double* values, const double* p) {
    double sum = 0.0;
    if constexpr (VECTORISED) {
#pragma omp simd reduction(+ : sum)
        for (size_t e = first; e < end; ++e) sum += values[e] * p[columns[e]];
    } else {
        // Four sums hide the latency of an addition.
        double sums[4] = {};
        size_t e = first;
        for (; e + 4 <= end; e += 4) {
            for (int s = 0; s < 4; ++s) sums[s] += values[e + s] * p[columns[e + s]];
        }
        for (; e < end; ++e) sum += values[e] * p[columns[e]];
        sum += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    return sum;
}

// One thread's part of a power iteration, which is the rows from `first` to `end`.
template <bool VECTORISED>
void power_iteration(const Data& data, size_t first, size_t end, Sums& sums) {
    const uint32_t* starts = data.starts;
    double *x = data.x, *z = data.z, *r = data.r, *p = data.p, *q = data.q;
    double xx = 0.0, xz = 0.0, zz = 0.0;
#pragma omp simd reduction(+ : xx)
    for (size_t i = first; i < end; ++i) {
        z[i] = 0.0;
        r[i] = p[i] = x[i];
        xx += x[i] * x[i];
    }
    gather(sums.rho[0], xx);
    for (int iteration = 0; iteration < CG_ITERATIONS; ++iteration) {
        double pq = 0.0, rr = 0.0;
        for (size_t i = first; i < end; ++i) {
            q[i] = row_product<VECTORISED>(starts[i], starts[i + 1], data.columns, data.values, p);
            pq += p[i] * q[i];
        }
        gather(sums.pq[iteration], pq);
        double alpha = sums.rho[iteration] / sums.pq[iteration];
#pragma omp simd reduction(+ : rr)
        for (size_t i = first; i < end; ++i) {
            z[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            rr += r[i] * r[i];
        }
        gather(sums.rho[iteration + 1], rr);
        double beta = sums.rho[iteration + 1] / sums.rho[iteration];
#pragma omp simd
        for (size_t i = first; i < end; ++i) p[i] = r[i] + beta * p[i];
#pragma omp barrier
    }
#pragma omp simd reduction(+ : xz, zz)
    for (size_t i = first; i < end; ++i) {
        xz += x[i] * z[i];
        zz += z[i] * z[i];
    }
    gather(sums.xz, xz);
    gather(sums.zz, zz);
    double scale = 1.0 / std::sqrt(sums.zz);
#pragma omp simd
    for (size_t i = first; i < end; ++i) x[i] = scale * z[i];
}

// Gives the final zeta.
template <bool VECTORISED>
double solve(const Data& data) {
    Sums sums[POWER_ITERATIONS] = {};
    data.x.fill(One{});
#pragma omp parallel
    {
        // The threads have equal shares of the stored entries.
        const uint32_t* starts = data.starts;
        auto boundary = [&](size_t thread) -> size_t {
            size_t entry = starts[data.n] * thread / omp_get_num_threads();
            return std::lower_bound(starts, starts + data.n, entry) - starts;
        };
        size_t first = boundary(omp_get_thread_num()), end = boundary(omp_get_thread_num() + 1);
        for (Sums& next : sums) power_iteration<VECTORISED>(data, first, end, next);
    }
    return data.shift + 1.0 / sums[POWER_ITERATIONS - 1].xz;
}

inline void run(const Case& job) {
    Data data(problem_with(job.size));
    double zeta = 0.0;
    auto answer = [&] { return Answer{zeta}; };
    job.measure("four sums", [&] { zeta = solve<false>(data); }, answer);
    job.measure("simd", [&] { zeta = solve<true>(data); }, answer);
}

}  // namespace cg
