// The applications in CUDA C++.

#include "cg_cuda.cuh"
#include "matmul_cuda.cuh"
#include "weather_cuda.cuh"

int main(int argc, char** argv) {
    return run_rows(argc, argv, machine(), {{"cg", cg::run}, {"weather", weather::run}, {"matmul", matmul::run}});
}
