// The CPU peer in C++ with OpenMP: the plain loops, under static schedules.

#include <omp.h>

#include <cmath>
#include <limits>
#include <parallel/algorithm>

#include "array.hpp"
#include "data.hpp"

namespace {

template <int STEP, class T>
void triad(size_t n, T* __restrict a, const T* __restrict b, const T* __restrict c) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; ++i) a[i * STEP] = b[i * STEP] + T(0.4) * c[i * STEP];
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

void matvec(size_t rows, size_t n, double* __restrict y, const double* a, const double* x) {
#pragma omp parallel for schedule(static)
    for (size_t r = 0; r < rows; ++r) {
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
void transpose(size_t n, size_t width, double* __restrict b, const double* __restrict a) {
#pragma omp parallel for schedule(static) collapse(2)
    for (size_t r = 0; r < n; r += TILE) {
        for (size_t c = 0; c < width; c += TILE) {
            double tile[TILE][TILE + 1];
            for (int i = 0; i < TILE; ++i)
                for (int j = 0; j < TILE; ++j) tile[i][j] = a[(r + i) * width + c + j];
            for (int i = 0; i < TILE; ++i)
                for (int j = 0; j < TILE; ++j) b[(c + i) * n + r + j] = tile[j][i];
        }
    }
}

void nbody(size_t n, size_t sources, float* __restrict potential, const float* x, const float* y, const float* z) {
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; ++i) {
        float total = 0.0f, xi = x[i], yi = y[i], zi = z[i];
        for (size_t j = 0; j < sources; ++j) {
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

template <class T, int STEP = 1>
void triad_row(const Case& row) {
    size_t n = row.size;
    Array<T> a(n * STEP, Zero{}), b(n * STEP, Uniform{1}), c(n * STEP, Uniform{2});
    measure(row, a, [&] { triad<STEP, T>(n, a, b, c); });
}

// Two matrices of one layout are two vectors.
void dot_row(const Case& row) {
    size_t n = row.size * row.width;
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
    Array<double> y(row.size, Zero{}), a(row.size * row.width, Uniform{1}), x(row.width, Uniform{2});
    measure(row, y, [&] { matvec(row.size, row.width, y, a, x); });
}

template <class Column>
void measure_sparse(const Case& row, size_t rows, size_t x_len, Column column) {
    Array<uint32_t> starts(rows + 1, RowStart{row.width}), columns(rows * row.width, column);
    Array<double> y(rows, Zero{}), values(rows * row.width, Uniform{1}), x(x_len, Uniform{2});
    measure(row, y, [&] { spmv(rows, y, starts, columns, values, x); });
}

void spmv_row(const Case& row) {
    size_t rows = row.size * row.size * row.size;
    measure_sparse(row, rows, rows, Neighbour{row.size});
}

void band_row(const Case& row) { measure_sparse(row, row.size, row.size + row.width, Band{row.width}); }

void transpose_row(const Case& row) {
    Array<double> b(row.size * row.width, Zero{}), a(row.size * row.width, Uniform{1});
    measure(row, b, [&] { transpose(row.size, row.width, b, a); });
}

void nbody_row(const Case& row) {
    size_t bodies = std::max(row.size, row.width);
    Array<float> potential(row.size, Zero{}), x(bodies, Uniform{1}), y(bodies, Uniform{2}), z(bodies, Uniform{3});
    measure(row, potential, [&] { nbody(row.size, row.width, potential, x, y, z); });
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
                     {"triad_strided", triad_row<double, STRIDE>},
                     {"dot_left", dot_row},
                     {"stencil_left", stencil_row},
                     {"team_band", band_row}});
}
