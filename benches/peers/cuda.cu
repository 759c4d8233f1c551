// The GPU peer in CUDA C++. Where the best way to write a row depends on the card, each way is
// timed, and `compare` takes the fastest.

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "array.hpp"
#include "cuda_kernels.cuh"

namespace {

// A row shorter than this would leave most of a block idle.
constexpr size_t NARROWEST_FOR_A_BLOCK = 256;

struct Product {
    const double *b, *c;
    __host__ __device__ double operator()(int i) const { return b[i] * c[i]; }
};

struct LowBits {
    __host__ __device__ uint32_t operator()(uint32_t key) const { return key & 15; }
};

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

template <class T>
void triad_row(const Case& row) {
    unsigned n = row.size, wides = n / Wide<T>::LEN;
    Array<T> a(n, Zero{}), b(n, Uniform{1}), c(n, Uniform{2});
    Wide<T> *wide_a = a.template as<Wide<T>>(), *wide_b = b.template as<Wide<T>>(), *wide_c = c.template as<Wide<T>>();
    measure(row, "plain", a, [&] { triad<1, T><<<blocks_for(n, BLOCK), BLOCK>>>(n, a, b, c); });
    measure(row, "wide loads", a,
            [&] { triad_wide<T><<<blocks_for(wides, BLOCK), BLOCK>>>(wides, wide_a, wide_b, wide_c); });
}

void triad_strided_row(const Case& row) {
    unsigned n = row.size;
    Array<double> a(n * STRIDE, Zero{}), b(n * STRIDE, Uniform{1}), c(n * STRIDE, Uniform{2});
    measure(row, "plain", a, [&] { triad<STRIDE, double><<<blocks_for(n, BLOCK), BLOCK>>>(n, a, b, c); });
}

// Two matrices of one layout are two vectors.
void dot_row(const Case& row) {
    int n = row.size * row.width;
    Array<double> b(n, Uniform{1}), c(n, Uniform{2});
    HostValue<double> total;

    auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Product{b, c});
    Cub sum([&](void* storage, size_t& bytes) {
        return cub::DeviceReduce::Sum(storage, bytes, products, total.data(), n);
    });
    measure_sum(row, "CUB", total, [&] { sum(); });

    unsigned blocks = std::min<unsigned>(blocks_for(n, 8 * BLOCK), 32 * device().multiProcessorCount);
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
    // einkorn's scan waits for its total, so a run of several calls waits after each, as a run of one does.
    measure(row, "CUB", out, [&] {
        scan();
        if (row.calls > 1) fence();
    });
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
        histogram<<<2 * device().multiProcessorCount, THREADS>>>(row.size / 4, bins, keys.as<uint4>());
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

template <int LANES, class T, class Terms>
void measure_by_lanes(const Case& row, unsigned rows, const Array<T>& sums, Terms terms) {
    if (row.width < LANES || row.width > 256 * LANES) return;
    measure(row, std::to_string(LANES) + " lanes a row", sums,
            [&] { sum_by_lanes<LANES><<<blocks_for(rows, BLOCK / LANES), BLOCK>>>(rows, sums.data(), terms); });
}

// Each way of sharing out the rows that suits their number and their length.
template <class T, class Terms>
void measure_row_sums(const Case& row, unsigned rows, const Array<T>& sums, Terms terms) {
    measure_by_lanes<1>(row, rows, sums, terms);
    measure_by_lanes<4>(row, rows, sums, terms);
    measure_by_lanes<8>(row, rows, sums, terms);
    measure_by_lanes<32>(row, rows, sums, terms);
    if (row.width < NARROWEST_FOR_A_BLOCK) return;
    measure(row, "a block a row", sums, [&] { sum_by_blocks<BLOCK><<<rows, BLOCK>>>(sums.data(), terms); });

    unsigned parts = std::min(blocks_for(32 * device().multiProcessorCount, rows), blocks_for(row.width, 4 * BLOCK));
    if (parts == 1) return;
    measure(row, std::to_string(parts) + " blocks a row", sums, [&] {
        sums.clear();
        sum_by_blocks<BLOCK><<<dim3(rows, parts), BLOCK>>>(sums.data(), terms);
    });
}

void matvec_row(const Case& row) {
    unsigned rows = row.size, n = row.width;
    Array<double> y(rows, Zero{}), a(row.size * row.width, Uniform{1}), x(n, Uniform{2});
    measure_row_sums(row, rows, y, DenseTerms{n, a, x});
    if (n < NARROWEST_FOR_A_BLOCK) return;
    const double2 *a2 = a.as<double2>(), *x2 = x.as<double2>();
    measure(row, "256 threads", y, [&] { matvec<256><<<rows, 256>>>(n / 2, y, a2, x2); });
    measure(row, "512 threads", y, [&] { matvec<512><<<rows, 512>>>(n / 2, y, a2, x2); });
}

template <class Column>
void measure_sparse(const Case& row, size_t rows, size_t x_len, Column column) {
    Array<uint32_t> starts(rows + 1, RowStart{row.width}), columns(rows * row.width, column);
    Array<double> y(rows, Zero{}), values(rows * row.width, Uniform{1}), x(x_len, Uniform{2});
    measure_row_sums(row, rows, y, SparseTerms{starts, columns, values, x});
    measure(row, "8 lanes", y, [&] {
        spmv<<<blocks_for(rows * SPMV_LANES, BLOCK), BLOCK>>>(rows, y, starts, columns, values, x);
    });
}

void spmv_row(const Case& row) {
    size_t rows = row.size * row.size * row.size;
    measure_sparse(row, rows, rows, Neighbour{row.size});
}

void band_row(const Case& row) { measure_sparse(row, row.size, row.size + row.width, Band{row.width}); }

void transpose_row(const Case& row) {
    unsigned n = row.size, width = row.width, down = n / TILE, across = width / TILE;
    Array<double> b(row.size * row.width, Zero{}), a(row.size * row.width, Uniform{1});
    dim3 block(TILE, TILE_ROWS_AT_ONCE);
    measure(row, "input order", b, [&] { transpose<false><<<dim3(across, down), block>>>(n, width, b, a); });
    measure(row, "output order", b, [&] { transpose<true><<<dim3(down, across), block>>>(n, width, b, a); });
}

void nbody_row(const Case& row) {
    unsigned n = row.size, sources = row.width, bodies = std::max(n, sources);
    Array<float> potential(n, Zero{}), x(bodies, Uniform{1}), y(bodies, Uniform{2}), z(bodies, Uniform{3});
    measure_row_sums(row, n, potential, BodyTerms{sources, x, y, z});
    if (sources < NARROWEST_FOR_A_BLOCK) return;
    measure(row, "128 threads", potential, [&] { nbody<128><<<n, 128>>>(sources, potential, x, y, z); });
    measure(row, "256 threads", potential, [&] { nbody<256><<<n, 256>>>(sources, potential, x, y, z); });
}

}  // namespace

int main(int argc, char** argv) {
    return run_rows(argc, argv, machine(),
                    {{"triad", triad_row<double>},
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
                     {"launch", triad_row<double>},
                     {"small_reduce", dot_row},
                     {"triad_f32", triad_row<float>},
                     {"triad_strided", triad_strided_row},
                     {"dot_left", dot_row},
                     {"stencil_left", stencil_row},
                     {"team_band", band_row}});
}
