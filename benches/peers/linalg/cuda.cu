// The rows of ../../linalg/main.rs, in calls of cuSPARSE and cuBLAS.

#include <cublas_v2.h>
#include <cusparse.h>

#include "matrices.hpp"

template <class Status>
void require(Status status) {
    if (status == 0) return;
    std::fprintf(stderr, "a call of cuSPARSE or cuBLAS failed with status %d\n", int(status));
    std::exit(EXIT_FAILURE);
}

cusparseHandle_t sparse;
cublasHandle_t blas;

// `y = A x`, with the analysis done ahead.
class Product {
public:
    Product(const Matrix& a, double* x, double* y, cusparseSpMVAlg_t algorithm) : algorithm_(algorithm) {
        require(cusparseCreateCsr(&a_, a.rows, a.rows, a.count, a.starts.data(), a.columns.data(), a.values.data(),
                                  CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        require(cusparseCreateDnVec(&x_, a.rows, x, CUDA_R_64F));
        require(cusparseCreateDnVec(&y_, a.rows, y, CUDA_R_64F));
        size_t bytes;
        call(cusparseSpMV_bufferSize, &bytes);
        check(cudaMalloc(&buffer_, bytes));
        call(cusparseSpMV_preprocess, buffer_);
    }
    ~Product() { cudaFree(buffer_); }

    void operator()() const { call(cusparseSpMV, buffer_); }

private:
    template <class Function, class Last>
    void call(Function function, Last last) const {
        const double one = 1, zero = 0;
        require(function(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, x_, &zero, y_, CUDA_R_64F, algorithm_, last));
    }

    cusparseSpMVAlg_t algorithm_;
    cusparseSpMatDescr_t a_;
    cusparseDnVecDescr_t x_, y_;
    void* buffer_;
};

void product(const Case& row, const Matrix& a) {
    const Array<double> x(a.rows, Uniform{1}), y(a.rows, Zero{});
    for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        const Product multiply(a, x, y, algorithm);
        measure(row, algorithm == CUSPARSE_SPMV_CSR_ALG1 ? "ALG1" : "ALG2", y, [&] { multiply(); });
    }
}

// The scalars of CG stay on the device, so that no call waits.
enum { RHO, DOT, ALPHA, MINUS_ALPHA, BETA, ONE, SCALARS };
__global__ void set_alpha(double* s) { s[ALPHA] = s[RHO] / s[DOT], s[MINUS_ALPHA] = -s[ALPHA], s[ONE] = 1; }
__global__ void set_beta(double* s) { s[BETA] = s[DOT] / s[RHO], s[RHO] = s[DOT]; }

// A job's width is its iterations.
void cg(const Case& row) {
    const Matrix a({STAR, row.size, 1});
    const int n = a.rows;
    const Array<double> x(n, Zero{}), r(n, Zero{}), p(n, Zero{}), q(n, Zero{}), scalars(SCALARS, Zero{});
    const Product multiply(a, p, q, CUSPARSE_SPMV_CSR_ALG1);
    double* const s = scalars;
    require(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    const auto reset = [&] {
        x.clear(), r.fill(Uniform{1}), p.fill(Uniform{1});
        require(cublasDdot(blas, n, r, 1, r, 1, s + RHO));
    };
    const auto solve = [&] {
        for (size_t iteration = 0; iteration < row.width; ++iteration) {
            multiply();
            require(cublasDdot(blas, n, p, 1, q, 1, s + DOT));
            set_alpha<<<1, 1>>>(s);
            require(cublasDaxpy(blas, n, s + ALPHA, p, 1, x, 1));
            require(cublasDaxpy(blas, n, s + MINUS_ALPHA, q, 1, r, 1));
            require(cublasDdot(blas, n, r, 1, r, 1, s + DOT));
            set_beta<<<1, 1>>>(s);
            require(cublasDscal(blas, n, s + BETA, p, 1));
            require(cublasDaxpy(blas, n, s + ONE, r, 1, p, 1));
        }
    };
    row.measure("cuSPARSE and cuBLAS", reset, solve, [&] { return x.sample(); });
    require(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
}

// cuBLAS's default math mode uses no tensor cores for `float`. Its matrices are column-major, so the factors swap.
void gemm(const Case& row) {
    const size_t n = row.size;
    const Array<float> a(n * n, Uniform{1}), b(n * n, Uniform{2}), c(n * n, Zero{});
    const float one = 1, zero = 0;
    measure(row, "cuBLAS", c, [&] { require(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n)); });
}

int main(int argc, char** argv) {
    require(cusparseCreate(&sparse));
    require(cublasCreate(&blas));
    Rows rows = product_rows<product>();
    rows.insert({{"cg", cg}, {"gemm", gemm}});
    return run_rows(argc, argv, machine(), rows);
}
