// A sparse matrix times a vector, with the rows shared out in three ways.

#include "matrices.hpp"

void product(const Case& row, const Matrix& a) {
    const Array<double> xs(a.rows, Uniform{1}), ys(a.rows, Zero{});
    const int *const starts = a.starts, *const columns = a.columns, rows = a.rows;
    const double *const values = a.values, *const x = xs;
    double* const y = ys;
    const auto one = [=](int i) {
        double sum = 0;
        for (int at = starts[i]; at < starts[i + 1]; ++at) sum += values[at] * x[columns[at]];
        y[i] = sum;
    };
    const auto measure = [&](const char* variant, auto call) {
        ys.fill(Zero{});
        row.measure(variant, call, [&] { return ys.sample(); });
    };
    measure("static", [=] {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < rows; ++i) one(i);
    });
    measure("dynamic", [=] {
#pragma omp parallel for schedule(dynamic, 1024)
        for (int i = 0; i < rows; ++i) one(i);
    });
    measure("equal entries", [=] {
#pragma omp parallel
        {
            const auto first = [=](int64_t thread) {
                return std::lower_bound(starts, starts + rows, starts[rows] * thread / omp_get_num_threads()) - starts;
            };
            for (int i = first(omp_get_thread_num()), end = first(omp_get_thread_num() + 1); i < end; ++i) one(i);
        }
    });
}

int main(int argc, char** argv) { return run_rows(argc, argv, machine(), product_rows<product>()); }
