// The tiling of examples/matmul.rs in CUDA C++: 64 threads make a tile of 32 by 32, and each has 4 by 4 sums in
// registers. A job's size is the edge of the matrices.
#pragma once

#include "../array.hpp"

namespace matmul {

constexpr int TILE = 32, SUMS = 4, SIDE = TILE / SUMS, THREADS = SIDE * SIDE;

// Zeros pad the tiles that hang over the edge.
__device__ inline double padded(unsigned n, const double* __restrict__ matrix, unsigned i, unsigned j) {
    return i < n && j < n ? matrix[i * n + j] : 0.0;
}

// PADDING puts the rows of `a_tile` that a warp reads together into different banks.
template <int PADDING>
__global__ void __launch_bounds__(THREADS)
    product(unsigned n, double* __restrict__ c, const double* __restrict__ a, const double* __restrict__ b) {
    __shared__ __align__(16) double a_tile[TILE][TILE + PADDING];
    __shared__ __align__(16) double b_tile[TILE][TILE];
    unsigned top = blockIdx.y * TILE, left = blockIdx.x * TILE, row = threadIdx.x / SIDE, column = threadIdx.x % SIDE;
    double sums[SUMS][SUMS] = {};
    for (unsigned first = 0; first < n; first += TILE) {
#pragma unroll
        for (int step = 0; step < TILE; step += THREADS / TILE) {
            unsigned i = step + threadIdx.x / TILE, j = threadIdx.x % TILE;
            a_tile[i][j] = padded(n, a, top + i, first + j);
            b_tile[i][j] = padded(n, b, first + i, left + j);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; ++k) {
#pragma unroll
            for (int i = 0; i < SUMS; ++i) {
#pragma unroll
                for (int j = 0; j < SUMS; ++j) sums[i][j] += a_tile[row + i * SIDE][k] * b_tile[k][column + j * SIDE];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < SUMS; ++i) {
#pragma unroll
        for (int j = 0; j < SUMS; ++j) {
            unsigned at_row = top + row + i * SIDE, at_column = left + column + j * SIDE;
            if (at_row < n && at_column < n) c[at_row * n + at_column] = sums[i][j];
        }
    }
}

inline void run(const Case& job) {
    unsigned n = job.size;
    Array<double> c(job.size * n, Zero{}), a(job.size * n, Uniform{1}), b(job.size * n, Uniform{2});
    dim3 grid(blocks_for(n, TILE), blocks_for(n, TILE));
    measure(job, "no padding", c, [&] { product<0><<<grid, THREADS>>>(n, c, a, b); });
    measure(job, "padded", c, [&] { product<2><<<grid, THREADS>>>(n, c, a, b); });
}

}  // namespace matmul
