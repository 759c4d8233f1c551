// Sums over the lanes of a warp and over a block, and the kernels that sum each row of a matrix with them.
//
// `Terms` describes the matrix. `terms.first(row)` and `terms.end(row)` bound the row's entries, and
// `terms(row, entry)` is one of them.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "common.hpp"

constexpr int BLOCK = 256;

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Only thread 0 gets the sum.
template <int THREADS, class T>
__device__ T block_sum(T value) {
    using Reduce = cub::BlockReduce<T, THREADS>;
    __shared__ typename Reduce::TempStorage storage;
    return Reduce(storage).Sum(value);
}

// The whole warp must call this. The first of each group of LANES gets the group's sum.
template <int LANES, class T>
__device__ T lanes_sum(T value) {
#pragma unroll
    for (int by = LANES / 2; by > 0; by /= 2) value += __shfl_down_sync(~0u, value, by, LANES);
    return value;
}

// One thread's share of a row, among `sharers` threads. Predicated steps keep several loads in flight.
template <class Terms>
__device__ auto share_of_row(const Terms& terms, unsigned row, unsigned sharer, unsigned sharers) {
    constexpr int STEPS = 4;
    using T = decltype(terms(0u, 0u));
    T sum = 0;
    for (unsigned e = terms.first(row) + sharer, end = terms.end(row); e < end; e += STEPS * sharers) {
        T term[STEPS];
#pragma unroll
        for (int step = 0; step < STEPS; ++step) {
            // An entry past the end repeats the last, so that no load sits behind a branch.
            term[step] = terms(row, min(e + step * sharers, end - 1));
        }
#pragma unroll
        for (int step = 0; step < STEPS; ++step) sum += e + step * sharers < end ? term[step] : T(0);
    }
    return sum;
}

// LANES neighbouring threads take each row.
template <int LANES, class T, class Terms>
__global__ void __launch_bounds__(BLOCK) sum_by_lanes(unsigned rows, T* __restrict__ sums, Terms terms) {
    unsigned row = blockIdx.x * (BLOCK / LANES) + threadIdx.x / LANES, lane = threadIdx.x % LANES;
    T sum = lanes_sum<LANES>(row < rows ? share_of_row(terms, row, lane, LANES) : T(0));
    if (row < rows && lane == 0) sums[row] = sum;
}

// `gridDim.y` blocks take each row. If that is more than one, the sums must start as zeros.
template <int THREADS, class T, class Terms>
__global__ void __launch_bounds__(THREADS) sum_by_blocks(T* __restrict__ sums, Terms terms) {
    unsigned row = blockIdx.x;
    T sum = block_sum<THREADS>(share_of_row(terms, row, blockIdx.y * THREADS + threadIdx.x, gridDim.y * THREADS));
    if (threadIdx.x != 0) return;
    if (gridDim.y == 1) {
        sums[row] = sum;
    } else {
        atomicAdd(&sums[row], sum);
    }
}

// A CSR matrix times a vector.
struct SparseTerms {
    const uint32_t *starts, *columns;
    const double *values, *x;
    __device__ unsigned first(unsigned row) const { return __ldg(&starts[row]); }
    __device__ unsigned end(unsigned row) const { return __ldg(&starts[row + 1]); }
    __device__ double operator()(unsigned, unsigned e) const {
        return __ldg(&values[e]) * __ldg(&x[__ldg(&columns[e])]);
    }
};
