// The CPU peer in C++ with OpenMP: the plain loops, under static schedules.

#include <omp.h>

#include <cmath>
#include <limits>
#include <memory>
#include <parallel/algorithm>

#include "common.hpp"

// A parallel region is complete when it ends.
void fence() {}

namespace {

template <class T>
class Array {
public:
    // Filled under the schedule that the rows use, so that each page lands near its thread.
    template <class Generator>
    Array(size_t len, Generator generator) : len_(len), data_(allocate(len), &std::free) {
        T* data = data_.get();
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < len; ++i) data[i] = static_cast<T>(generator(i));
    }

    operator T*() const { return data_.get(); }

    Answer sample() const {
        Answer answer;
        for (size_t at : positions(len_)) answer.push_back(data_.get()[at]);
        return answer;
    }

private:
    static T* allocate(size_t len) {
        constexpr size_t LINE = 64;
        void* memory = std::aligned_alloc(LINE, (len * sizeof(T) + LINE - 1) / LINE * LINE);
        if (memory == nullptr) throw std::bad_alloc();
        return static_cast<T*>(memory);
    }

    size_t len_;
    std::unique_ptr<T, decltype(&std::free)> data_;
};

void triad(size_t n, double* __restrict a, const double* __restrict b, const double* __restrict c) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; ++i) a[i] = b[i] + 0.4 * c[i];
}

double dot(size_t n, const double* b, const double* c) {
    double total = 0.0;
#pragma omp parallel for schedule(static) reduction(+ : total)
    for (size_t i = 0; i < n; ++i) total += b[i] * c[i];
    return total;
}

struct Lowest {
    double value = std::numeric_limits<double>::infinity();
    size_t index = 0;
};

Lowest lower(Lowest a, Lowest b) {
    return b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

#pragma omp declare reduction(lower : Lowest : omp_out = lower(omp_out, omp_in))

Lowest minloc(size_t n, const double* x) {
    Lowest lowest;
#pragma omp parallel for schedule(static) reduction(lower : lowest)
    for (size_t i = 0; i < n; ++i) {
        if (x[i] < lowest.value) lowest = {x[i], i};
    }
    return lowest;
}

// Sums each thread's part, then scans it from the total of the parts before. GCC's `inscan`
// reduction goes through a temporary array as long as the input.
template <class T, class Item>
void exclusive_sum(size_t n, T* __restrict out, Item item) {
    std::vector<T> totals(omp_get_max_threads());
#pragma omp parallel
    {
        size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
        size_t first = n * thread / threads, end = n * (thread + 1) / threads;
        T total = 0;
        for (size_t i = first; i < end; ++i) total += item(i);
        totals[thread] = total;
#pragma omp barrier
        T running = 0;
        for (size_t before = 0; before < thread; ++before) running += totals[before];
        for (size_t i = first; i < end; ++i) {
            T next = item(i);
            out[i] = running;
            running += next;
        }
    }
}

void histogram(size_t n, uint32_t* __restrict bins, const uint32_t* __restrict keys) {
    std::fill_n(bins, BINS, 0);
#pragma omp parallel for schedule(static) reduction(+ : bins[:BINS])
    for (size_t i = 0; i < n; ++i) ++bins[keys[i] % BINS];
}

void stencil(size_t n, double* __restrict v, const double* __restrict u) {
#pragma omp parallel for schedule(static) collapse(2)
    for (size_t i = 1; i < n - 1; ++i) {
        for (size_t j = 1; j < n - 1; ++j) {
            size_t line = (i * n + j) * n;
#pragma omp simd
            for (size_t at = line + 1; at < line + n - 1; ++at) {
                v[at] = 0.4 * u[at] + 0.1 * (u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] +
                                             u[at - 1] + u[at + 1]);
            }
        }
    }
}

void matvec(size_t n, double* __restrict y, const double* a, const double* x) {
#pragma omp parallel for schedule(static)
    for (size_t r = 0; r < n; ++r) {
        double total = 0.0;
        for (size_t j = 0; j < n; ++j) total += a[r * n + j] * x[j];
        y[r] = total;
    }
}

void spmv(size_t rows, double* __restrict y, const uint32_t* starts, const uint32_t* columns,
          const double* values, const double* x) {
#pragma omp parallel for schedule(static)
    for (size_t r = 0; r < rows; ++r) {
        double total = 0.0;
        for (size_t e = starts[r]; e < starts[r + 1]; ++e) total += values[e] * x[columns[e]];
        y[r] = total;
    }
}

// Going through a local tile keeps both the reads and the writes contiguous. With a row length
// that is a power of two, a column of the matrix would fall into a single cache set.
void transpose(size_t n, double* __restrict b, const double* __restrict a) {
#pragma omp parallel for schedule(static) collapse(2)
    for (size_t r = 0; r < n; r += TILE) {
        for (size_t c = 0; c < n; c += TILE) {
            double tile[TILE][TILE + 1];
            for (int i = 0; i < TILE; ++i)
                for (int j = 0; j < TILE; ++j) tile[i][j] = a[(r + i) * n + c + j];
            for (int i = 0; i < TILE; ++i)
                for (int j = 0; j < TILE; ++j) b[(c + i) * n + r + j] = tile[j][i];
        }
    }
}

void nbody(size_t n, float* __restrict potential, const float* x, const float* y, const float* z) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; ++i) {
        float total = 0.0f, xi = x[i], yi = y[i], zi = z[i];
        for (size_t j = 0; j < n; ++j) {
            float dx = x[j] - xi, dy = y[j] - yi, dz = z[j] - zi;
            total += 1.0f / std::sqrt(dx * dx + dy * dy + dz * dz + 0.001f);
        }
        potential[i] = total;
    }
}

template <class T, class Call>
void measure(const Case& row, const Array<T>& output, Call call) {
    row.measure("OpenMP", call, [&] { return output.sample(); });
}

void triad_row(const Case& row) {
    size_t n = row.size;
    Array<double> a(n, Zero{}), b(n, Uniform{1}), c(n, Uniform{2});
    measure(row, a, [&] { triad(n, a, b, c); });
}

void dot_row(const Case& row) {
    size_t n = row.size;
    Array<double> total(1, Zero{}), b(n, Uniform{1}), c(n, Uniform{2});
    measure(row, total, [&] { *total = dot(n, b, c); });
}

void minloc_row(const Case& row) {
    Array<double> x(row.size, Uniform{1});
    Lowest lowest;
    row.measure(
        "OpenMP", [&] { lowest = minloc(row.size, x); },
        [&] { return Answer{lowest.value, static_cast<double>(lowest.index)}; });
}

void scan_f64_row(const Case& row) {
    size_t n = row.size;
    Array<double> out(n, Zero{}), items(n, Uniform{1});
    const double* x = items;
    measure(row, out, [&] { exclusive_sum<double>(n, out, [x](size_t i) { return x[i]; }); });
}

void scan_u32_row(const Case& row) {
    size_t n = row.size;
    Array<uint32_t> out(n, Zero{}), keys(n, Key{});
    const uint32_t* k = keys;
    measure(row, out, [&] { exclusive_sum<uint32_t>(n, out, [k](size_t i) { return k[i] & 15; }); });
}

void histogram_row(const Case& row) {
    Array<uint32_t> bins(BINS, Zero{}), keys(row.size, Key{});
    measure(row, bins, [&] { histogram(row.size, bins, keys); });
}

void sort_row(const Case& row) {
    Array<uint32_t> sorted(row.size, Zero{}), keys(row.size, Key{});
    measure(row, sorted, [n = row.size, to = &sorted[0], from = &keys[0]] {
#pragma omp parallel for schedule(static)
        for (size_t i = 0; i < n; ++i) to[i] = from[i];
        __gnu_parallel::sort(to, to + n);
    });
}

void stencil_row(const Case& row) {
    size_t n = row.size;
    Array<double> v(n * n * n, Zero{}), u(n * n * n, Uniform{1});
    measure(row, v, [&] { stencil(n, v, u); });
}

void matvec_row(const Case& row) {
    size_t n = row.size;
    Array<double> y(n, Zero{}), a(n * n, Uniform{1}), x(n, Uniform{2});
    measure(row, y, [&] { matvec(n, y, a, x); });
}

void spmv_row(const Case& row) {
    size_t rows = row.size * row.size * row.size, stored = rows * NEIGHBOURS;
    Array<uint32_t> starts(rows + 1, RowStart{}), columns(stored, Neighbour{row.size});
    Array<double> y(rows, Zero{}), values(stored, Uniform{1}), x(rows, Uniform{2});
    measure(row, y, [&] { spmv(rows, y, starts, columns, values, x); });
}

void transpose_row(const Case& row) {
    size_t n = row.size;
    Array<double> b(n * n, Zero{}), a(n * n, Uniform{1});
    measure(row, b, [&] { transpose(n, b, a); });
}

void nbody_row(const Case& row) {
    size_t n = row.size;
    Array<float> potential(n, Zero{}), x(n, Uniform{1}), y(n, Uniform{2}), z(n, Uniform{3});
    measure(row, potential, [&] { nbody(n, potential, x, y, z); });
}

}  // namespace

int main(int argc, char** argv) {
    return run_rows(argc, argv, std::to_string(omp_get_max_threads()) + " threads",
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
