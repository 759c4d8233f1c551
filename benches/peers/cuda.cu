// The GPU peer in CUDA C++. Where the best way to write a row depends on the card, each way is
// timed, and `compare` takes the fastest.

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "common.hpp"
#include "cuda_kernels.cuh"
#include "cuda_memory.cuh"

void fence() {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(nullptr));
}

namespace {

cudaDeviceProp device;

struct Product {
    const double *b, *c;
    __host__ __device__ double operator()(int i) const { return b[i] * c[i]; }
};

struct LowBits {
    __host__ __device__ uint32_t operator()(uint32_t key) const { return key & 15; }
};

// Clearing the output keeps a variant from passing on the answer of the one before.
template <class T, class Call>
void measure(const Case& row, const std::string& variant, const Array<T>& output, Call call) {
    output.clear();
    row.measure(variant, call, [&] { return output.sample(); });
}

// Each call waits for its result, as a caller who needs the number must.
template <class Call>
void measure_sum(const Case& row, const std::string& variant, const HostValue<double>& sum, Call call) {
    *sum.data() = 0.0;
    row.measure(variant, [&] { call(), fence(); }, [&] { return Answer{*sum.data()}; });
}

// A CUB algorithm with its temporary storage, which is allocated before the timing starts.
template <class Algorithm>
class Cub {
public:
    explicit Cub(Algorithm algorithm) : algorithm_(algorithm), storage_(bytes_needed(), Zero{}) {}
    void operator()() { check(algorithm_(storage_.data(), bytes_)); }

private:
    size_t bytes_needed() {
        check(algorithm_(nullptr, bytes_));
        return std::max<size_t>(bytes_, 1);
    }

    Algorithm algorithm_;
    size_t bytes_ = 0;
    Array<char> storage_;
};

void triad_row(const Case& row) {
    unsigned n = row.size;
    Array<double> a(n, Zero{}), b(n, Uniform{1}), c(n, Uniform{2});
    measure(row, "plain", a, [&] { triad<<<blocks_for(n, BLOCK), BLOCK>>>(n, a, b, c); });
    measure(row, "wide loads", a, [&] {
        triad_pairs<<<blocks_for(n / 2, BLOCK), BLOCK>>>(n / 2, a.as<double2>(), b.as<double2>(),
                                                         c.as<double2>());
    });
}

void dot_row(const Case& row) {
    int n = row.size;
    Array<double> b(n, Uniform{1}), c(n, Uniform{2});
    HostValue<double> total;

    auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Product{b, c});
    Cub sum([&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::Sum(storage, bytes, products, total.data(), n);
    });
    measure_sum(row, "CUB", total, [&] { sum(); });

    unsigned blocks = std::min<unsigned>(blocks_for(n, 8 * BLOCK), 32 * device.multiProcessorCount);
    Array<double> block_sums(blocks, Zero{});
    Array<unsigned> finished(1, Zero{});
    measure_sum(row, "one pass", total, [&] {
        dot<<<blocks, BLOCK>>>(n / 2, total.data(), b.as<double2>(), c.as<double2>(), block_sums.data(),
                               finished);
    });
}

void minloc_row(const Case& row) {
    Array<double> x(row.size, Uniform{1});
    HostValue<double> value;
    HostValue<int64_t> index;
    Cub arg_min([&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::ArgMin(storage, bytes, x.data(), value.data(), index.data(),
                                         static_cast<int64_t>(row.size));
    });
    row.measure(
        "CUB", [&] { arg_min(); },
        [&] { return Answer{*value.data(), static_cast<double>(*index.data())}; });
}

template <class T, class Items>
void measure_scan(const Case& row, Items items) {
    Array<T> out(row.size, Zero{});
    Cub scan([&](void* storage, size_t& bytes) {
        return cub::DeviceScan::ExclusiveSum(storage, bytes, items, out.data(), static_cast<int>(row.size));
    });
    measure(row, "CUB", out, [&] { scan(); });
}

void scan_f64_row(const Case& row) {
    Array<double> x(row.size, Uniform{1});
    measure_scan<double>(row, x.data());
}

void scan_u32_row(const Case& row) {
    Array<uint32_t> keys(row.size, Key{});
    measure_scan<uint32_t>(row, thrust::make_transform_iterator(keys.data(), LowBits{}));
}

void histogram_row(const Case& row) {
    constexpr int THREADS = 1024;
    Array<uint32_t> bins(BINS, Zero{}), keys(row.size, Key{});
    measure(row, "shared bins", bins, [&] {
        bins.clear();
        histogram<<<2 * device.multiProcessorCount, THREADS>>>(row.size / 4, bins, keys.as<uint4>());
    });
}

void sort_row(const Case& row) {
    Array<uint32_t> sorted(row.size, Zero{}), keys(row.size, Key{});
    Cub sort([&](void* storage, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, keys.data(), sorted.data(), static_cast<int>(row.size));
    });
    measure(row, "CUB", sorted, [&] { sort(); });
}

template <int PLANES>
void measure_stencil(const Case& row, const Array<double>& v, const Array<double>& u) {
    int n = row.size;
    for (dim3 block : {dim3(128, 2), dim3(64, 4)}) {
        dim3 grid(blocks_for(n, block.x), blocks_for(n, block.y), blocks_for(n - 2, PLANES));
        std::string variant = std::to_string(PLANES) + " planes, " + std::to_string(block.x) + " wide";
        measure(row, variant, v, [&] { stencil<PLANES><<<grid, block>>>(n, v, u); });
    }
}

void stencil_row(const Case& row) {
    size_t len = row.size * row.size * row.size;
    Array<double> v(len, Zero{}), u(len, Uniform{1});
    measure_stencil<4>(row, v, u);
    measure_stencil<8>(row, v, u);
}

void matvec_row(const Case& row) {
    unsigned n = row.size;
    Array<double> y(n, Zero{}), a(row.size * row.size, Uniform{1}), x(n, Uniform{2});
    const double2 *a2 = a.as<double2>(), *x2 = x.as<double2>();
    measure(row, "256 threads", y, [&] { matvec<256><<<n, 256>>>(n / 2, y, a2, x2); });
    measure(row, "512 threads", y, [&] { matvec<512><<<n, 512>>>(n / 2, y, a2, x2); });
}

void spmv_row(const Case& row) {
    size_t rows = row.size * row.size * row.size, stored = rows * NEIGHBOURS;
    Array<uint32_t> starts(rows + 1, RowStart{}), columns(stored, Neighbour{row.size});
    Array<double> y(rows, Zero{}), values(stored, Uniform{1}), x(rows, Uniform{2});
    measure(row, "8 lanes", y, [&] {
        spmv<<<blocks_for(rows * SPMV_LANES, BLOCK), BLOCK>>>(rows, y, starts, columns, values, x);
    });
}

void transpose_row(const Case& row) {
    unsigned n = row.size;
    Array<double> b(row.size * row.size, Zero{}), a(row.size * row.size, Uniform{1});
    dim3 grid(n / TILE, n / TILE), block(TILE, TILE_ROWS_AT_ONCE);
    measure(row, "input order", b, [&] { transpose<false><<<grid, block>>>(n, b, a); });
    measure(row, "output order", b, [&] { transpose<true><<<grid, block>>>(n, b, a); });
}

void nbody_row(const Case& row) {
    unsigned n = row.size;
    Array<float> potential(n, Zero{}), x(n, Uniform{1}), y(n, Uniform{2}), z(n, Uniform{3});
    measure(row, "128 threads", potential, [&] { nbody<128><<<n, 128>>>(n, potential, x, y, z); });
    measure(row, "256 threads", potential, [&] { nbody<256><<<n, 256>>>(n, potential, x, y, z); });
}

}  // namespace

int main(int argc, char** argv) {
    check(cudaGetDeviceProperties(&device, 0));
    return run_rows(argc, argv, device.name,
                    {{"triad", triad_row},
                     {"dot", dot_row},
                     {"dot_cached", dot_row},
                     {"minloc", minloc_row},
                     {"scan_f64", scan_f64_row},
                     {"scan_u32", scan_u32_row},
                     {"histogram", histogram_row},
                     {"sort", sort_row},
                     {"stencil", stencil_row},
                     {"team_matvec", matvec_row},
                     {"team_spmv", spmv_row},
                     {"team_transpose", transpose_row},
                     {"team_nbody", nbody_row},
                     {"launch", triad_row},
                     {"small_reduce", dot_row}});
}
