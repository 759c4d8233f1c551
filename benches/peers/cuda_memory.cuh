// The CUDA peers' arrays, their device, and their handling of errors.
#pragma once

#include <cuda_runtime.h>

#include "common.hpp"

inline void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

inline void fence() {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(nullptr));
}

inline const cudaDeviceProp& device() {
    static const cudaDeviceProp first = [] {
        cudaDeviceProp properties;
        check(cudaGetDeviceProperties(&properties, 0));
        return properties;
    }();
    return first;
}

inline std::string machine() { return device().name; }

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
        check(cudaMalloc(&data_, len * sizeof(T)));
        fill(generator);
    }
    explicit Array(const std::vector<T>& values) : Array(values.size(), Zero{}) {
        check(cudaMemcpy(data_, values.data(), len_ * sizeof(T), cudaMemcpyHostToDevice));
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

    template <class Generator>
    void fill(Generator generator) const {
        constexpr int THREADS = 256;
        generate<<<blocks_for(len_, THREADS), THREADS>>>(len_, data_, generator);
    }

    void clear() const { check(cudaMemsetAsync(data_, 0, len_ * sizeof(T))); }

    Answer sample() const { return sample(positions(len_)); }

    Answer sample(const std::vector<size_t>& wanted) const {
        Array<size_t> at(wanted);
        Array<double> picked(wanted.size(), Gather<T>{data_, at});
        Answer answer(wanted.size());
        check(cudaMemcpy(answer.data(), picked, answer.size() * sizeof(double), cudaMemcpyDeviceToHost));
        return answer;
    }

private:
    size_t len_;
    T* data_ = nullptr;
};

// Clearing the output keeps a variant from passing on the answer of the one before.
template <class T, class Call>
void measure(const Case& row, const std::string& variant, const Array<T>& output, Call call) {
    output.clear();
    row.measure(variant, call, [&] { return output.sample(); });
}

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
