// The hand-written kernels of the CUDA peer. They use what a specialist would: wide loads, 32-bit
// indices, fused multiply-add and no bounds checks. Vector lengths are multiples of four.
#pragma once

#include "cuda_sums.cuh"
#include "data.hpp"

constexpr int SPMV_LANES = 8;
constexpr int TILE_ROWS_AT_ONCE = 8;

template <int STEP, class T>
__global__ void triad(unsigned n, T* __restrict__ a, const T* __restrict__ b, const T* __restrict__ c) {
    unsigned i = thread_index();
    if (i < n) a[i * STEP] = b[i * STEP] + T(0.4) * c[i * STEP];
}

// As many elements as one load can take.
template <class T>
struct alignas(16) Wide {
    static constexpr int LEN = 16 / sizeof(T);
    T at[LEN];
};

template <class T>
__global__ void triad_wide(unsigned n, Wide<T>* __restrict__ a, const Wide<T>* __restrict__ b,
                           const Wide<T>* __restrict__ c) {
    unsigned i = thread_index();
    if (i >= n) return;
    Wide<T> ai, bi = b[i], ci = c[i];
#pragma unroll
    for (int e = 0; e < Wide<T>::LEN; ++e) ai.at[e] = bi.at[e] + T(0.4) * ci.at[e];
    a[i] = ai;
}

// One launch: the last block to finish adds up the sums of all, and resets `finished`.
__global__ void __launch_bounds__(BLOCK)
    dot(unsigned pairs, double* total, const double2* __restrict__ b, const double2* __restrict__ c,
        volatile double* block_sums, unsigned* finished) {
    double sum = 0.0;
#pragma unroll 4
    for (unsigned i = thread_index(); i < pairs; i += gridDim.x * BLOCK) {
        double2 bi = b[i], ci = c[i];
        sum += bi.x * ci.x + bi.y * ci.y;
    }
    sum = block_sum<BLOCK>(sum);
    if (gridDim.x > 1) {
        bool last = false;
        if (threadIdx.x == 0) {
            block_sums[blockIdx.x] = sum;
            __threadfence();
            last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
        }
        if (!__syncthreads_or(last)) return;
        __threadfence();
        sum = 0.0;
        for (unsigned block = threadIdx.x; block < gridDim.x; block += BLOCK) sum += block_sums[block];
        sum = block_sum<BLOCK>(sum);
    }
    if (threadIdx.x == 0) *total = sum;
}

__global__ void histogram(unsigned quads, uint32_t* bins, const uint4* __restrict__ keys) {
    __shared__ uint32_t local[BINS];
    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x) local[bin] = 0;
    __syncthreads();
    for (unsigned i = thread_index(); i < quads; i += gridDim.x * blockDim.x) {
        uint4 quad = keys[i];
        atomicAdd(&local[quad.x % BINS], 1);
        atomicAdd(&local[quad.y % BINS], 1);
        atomicAdd(&local[quad.z % BINS], 1);
        atomicAdd(&local[quad.w % BINS], 1);
    }
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&bins[bin], local[bin]);
}

// Each thread walks through PLANES planes, and keeps its column in registers. Threads are numbered
// from the boundary, so that a warp's accesses are aligned.
template <int PLANES>
__global__ void stencil(int n, double* __restrict__ v, const double* __restrict__ u) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int first = blockIdx.z * PLANES + 1;
    if (k < 1 || k >= n - 1 || j < 1 || j >= n - 1) return;
    int at = (first * n + j) * n + k;
    double column[PLANES + 2];
#pragma unroll
    for (int p = 0; p < PLANES + 2; ++p) column[p] = first + p <= n ? u[at + (p - 1) * n * n] : 0.0;
#pragma unroll
    for (int p = 0; p < PLANES; ++p, at += n * n) {
        if (first + p < n - 1) {
            v[at] = 0.4 * column[p + 1] +
                    0.1 * (column[p] + column[p + 2] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
        }
    }
}

template <int THREADS>
__global__ void __launch_bounds__(THREADS)
    matvec(unsigned pairs, double* __restrict__ y, const double2* __restrict__ a,
           const double2* __restrict__ x) {
    const double2* row = a + static_cast<size_t>(blockIdx.x) * pairs;
    double sum = 0.0;
#pragma unroll 4
    for (unsigned j = threadIdx.x; j < pairs; j += THREADS) {
        // The matrix is read once, and should not push the vector out of the cache.
        double2 aj = __ldcs(&row[j]), xj = x[j];
        sum += aj.x * xj.x + aj.y * xj.y;
    }
    sum = block_sum<THREADS>(sum);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

struct DenseTerms {
    unsigned width;
    const double *a, *x;
    __device__ unsigned first(unsigned) const { return 0; }
    __device__ unsigned end(unsigned) const { return width; }
    __device__ double operator()(unsigned row, unsigned j) const { return __ldg(&a[row * width + j]) * __ldg(&x[j]); }
};

__global__ void spmv(unsigned rows, double* __restrict__ y, const uint32_t* __restrict__ starts,
                     const uint32_t* __restrict__ columns, const double* __restrict__ values,
                     const double* __restrict__ x) {
    unsigned row = thread_index() / SPMV_LANES, lane = threadIdx.x % SPMV_LANES;
    double sum = 0.0;
    if (row < rows) {
        // Predicated steps let the loads of a short row all be in flight together.
        constexpr int STEPS = 4;
        for (unsigned e = starts[row] + lane, end = starts[row + 1]; e < end; e += STEPS * SPMV_LANES) {
            double value[STEPS];
            unsigned column[STEPS];
#pragma unroll
            for (int step = 0; step < STEPS; ++step) {
                unsigned at = e + step * SPMV_LANES;
                value[step] = at < end ? values[at] : 0.0;
                column[step] = at < end ? columns[at] : row;
            }
#pragma unroll
            for (int step = 0; step < STEPS; ++step) sum += value[step] * x[column[step]];
        }
    }
    sum = lanes_sum<SPMV_LANES>(sum);
    if (row < rows && lane == 0) y[row] = sum;
}

// BY_OUTPUT says whether consecutive blocks are neighbours in the output, or in the input.
template <bool BY_OUTPUT>
__global__ void transpose(unsigned n, unsigned width, double* __restrict__ b, const double* __restrict__ a) {
    __shared__ double tile[TILE][TILE + 1];
    unsigned r = (BY_OUTPUT ? blockIdx.x : blockIdx.y) * TILE;
    unsigned c = (BY_OUTPUT ? blockIdx.y : blockIdx.x) * TILE;
#pragma unroll
    for (int step = 0; step < TILE; step += TILE_ROWS_AT_ONCE) {
        unsigned i = step + threadIdx.y;
        tile[i][threadIdx.x] = a[(r + i) * width + c + threadIdx.x];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += TILE_ROWS_AT_ONCE) {
        unsigned i = step + threadIdx.y;
        b[(c + i) * n + r + threadIdx.x] = tile[threadIdx.x][i];
    }
}

// The square root and the division are rounded correctly, as they are on the other sides.
__device__ inline float potential_at(float dx, float dy, float dz) {
    return 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.001f);
}

struct BodyTerms {
    unsigned sources;
    const float *x, *y, *z;
    __device__ unsigned first(unsigned) const { return 0; }
    __device__ unsigned end(unsigned) const { return sources; }
    __device__ float operator()(unsigned i, unsigned j) const {
        return potential_at(__ldg(&x[j]) - __ldg(&x[i]), __ldg(&y[j]) - __ldg(&y[i]), __ldg(&z[j]) - __ldg(&z[i]));
    }
};

template <int THREADS>
__global__ void __launch_bounds__(THREADS)
    nbody(unsigned n, float* __restrict__ potential, const float* __restrict__ x,
          const float* __restrict__ y, const float* __restrict__ z) {
    float xi = x[blockIdx.x], yi = y[blockIdx.x], zi = z[blockIdx.x], sum = 0.0f;
#pragma unroll 4
    for (unsigned j = threadIdx.x; j < n; j += THREADS) sum += potential_at(x[j] - xi, y[j] - yi, z[j] - zi);
    sum = block_sum<THREADS>(sum);
    if (threadIdx.x == 0) potential[blockIdx.x] = sum;
}
