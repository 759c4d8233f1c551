// The applications in C++ with OpenMP.

#include "cg_openmp.hpp"
#include "weather_openmp.hpp"

int main(int argc, char** argv) {
    return run_rows(argc, argv, machine(), {{"cg", cg::run}, {"weather", weather::run}});
}
