// The CUDA peer's arrays, and its handling of errors.
#pragma once

#include <cuda_runtime.h>

#include "common.hpp"

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

inline unsigned blocks_for(size_t items, size_t per_block) { return (items + per_block - 1) / per_block; }

template <class T, class Generator>
__global__ void generate(size_t len, T* data, Generator generator) {
    size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < len) data[i] = static_cast<T>(generator(i));
}

template <class T>
struct Gather {
    const T* data;
    const size_t* at;
    __device__ T operator()(size_t sample) const { return data[at[sample]]; }
};

// An array in device memory.
template <class T>
class Array {
public:
    template <class Generator>
    Array(size_t len, Generator generator) : len_(len) {
        constexpr int THREADS = 256;
        check(cudaMalloc(&data_, len * sizeof(T)));
        generate<<<blocks_for(len, THREADS), THREADS>>>(len, data_, generator);
    }
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;
    ~Array() { cudaFree(data_); }

    operator T*() const { return data_; }
    T* data() const { return data_; }

    // The same memory, for loads and stores of several elements at once.
    template <class Wide>
    Wide* as() const {
        return reinterpret_cast<Wide*>(data_);
    }

    void clear() const { check(cudaMemsetAsync(data_, 0, len_ * sizeof(T))); }

    Answer sample() const {
        std::vector<size_t> wanted = positions(len_);
        Array<size_t> at(wanted.size(), Zero{});
        check(cudaMemcpy(at, wanted.data(), wanted.size() * sizeof(size_t), cudaMemcpyHostToDevice));
        Array<double> picked(wanted.size(), Gather<T>{data_, at});
        Answer answer(wanted.size());
        check(cudaMemcpy(answer.data(), picked, answer.size() * sizeof(double), cudaMemcpyDeviceToHost));
        return answer;
    }

private:
    size_t len_;
    T* data_ = nullptr;
};

// A value in host memory that a kernel can write, which saves a reduction its copy.
template <class T>
class HostValue {
public:
    HostValue() {
        check(cudaMallocHost(&value_, sizeof(T)));
        *value_ = T{};
    }
    HostValue(const HostValue&) = delete;
    HostValue& operator=(const HostValue&) = delete;
    ~HostValue() { cudaFreeHost(value_); }

    T* data() const { return value_; }

private:
    T* value_ = nullptr;
};
