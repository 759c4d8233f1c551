// NAS CG in CUDA C++. An iteration is three launches, whose sums stay on the device.
#pragma once

#include "../cuda_sums.cuh"
#include "cg.hpp"

namespace cg {

// Every thread of the block gives its part.
__device__ inline void gather(double* total, double part) {
    part = block_sum<BLOCK>(part);
    if (threadIdx.x == 0) atomicAdd(total, part);
}

__global__ void __launch_bounds__(BLOCK) start(unsigned n, Sums* sums, const double* __restrict__ x,
                                               double* __restrict__ z, double* __restrict__ r, double* __restrict__ p) {
    unsigned i = thread_index();
    double xi = i < n ? x[i] : 0.0;
    if (i < n) z[i] = 0.0, r[i] = xi, p[i] = xi;
    gather(&sums->rho[0], xi * xi);
}

// q = A p, and the dot of p and q.
template <int LANES>
__global__ void __launch_bounds__(BLOCK)
    multiply(unsigned n, Sums* sums, int iteration, SparseTerms ap, double* __restrict__ q) {
    unsigned i = thread_index() / LANES, lane = threadIdx.x % LANES;
    double qi = lanes_sum<LANES>(i < n ? share_of_row(ap, i, lane, LANES) : 0.0);
    bool owner = i < n && lane == 0;
    if (owner) q[i] = qi;
    gather(&sums->pq[iteration], owner ? ap.x[i] * qi : 0.0);
}

__global__ void __launch_bounds__(BLOCK)
    advance(unsigned n, Sums* sums, int iteration, const double* __restrict__ p, const double* __restrict__ q,
            double* __restrict__ z, double* __restrict__ r) {
    unsigned i = thread_index();
    double alpha = sums->rho[iteration] / sums->pq[iteration], ri = 0.0;
    if (i < n) {
        z[i] += alpha * p[i];
        r[i] = ri = r[i] - alpha * q[i];
    }
    gather(&sums->rho[iteration + 1], ri * ri);
}

__global__ void turn(unsigned n, const Sums* sums, int iteration, const double* __restrict__ r,
                     double* __restrict__ p) {
    unsigned i = thread_index();
    if (i < n) p[i] = r[i] + sums->rho[iteration + 1] / sums->rho[iteration] * p[i];
}

__global__ void __launch_bounds__(BLOCK)
    dots(unsigned n, Sums* sums, const double* __restrict__ x, const double* __restrict__ z) {
    unsigned i = thread_index();
    double xi = i < n ? x[i] : 0.0, zi = i < n ? z[i] : 0.0;
    gather(&sums->xz, xi * zi);
    // The two sums use the same shared memory.
    __syncthreads();
    gather(&sums->zz, zi * zi);
}

__global__ void normalise(unsigned n, const Sums* sums, double shift, const double* __restrict__ z,
                          double* __restrict__ x, double* zeta) {
    unsigned i = thread_index();
    if (i < n) x[i] = z[i] / sqrt(sums->zz);
    if (i == 0) *zeta = shift + 1.0 / sums->xz;
}

template <int LANES>
void power_iteration(cudaStream_t stream, const Data& data, Sums* sums, double* zeta) {
    unsigned n = data.n, blocks = blocks_for(n, BLOCK), row_blocks = blocks_for(n, BLOCK / LANES);
    SparseTerms ap{data.starts, data.columns, data.values, data.p};
    check(cudaMemsetAsync(sums, 0, sizeof(Sums), stream));
    start<<<blocks, BLOCK, 0, stream>>>(n, sums, data.x, data.z, data.r, data.p);
    for (int iteration = 0; iteration < CG_ITERATIONS; ++iteration) {
        multiply<LANES><<<row_blocks, BLOCK, 0, stream>>>(n, sums, iteration, ap, data.q);
        advance<<<blocks, BLOCK, 0, stream>>>(n, sums, iteration, data.p, data.q, data.z, data.r);
        turn<<<blocks, BLOCK, 0, stream>>>(n, sums, iteration, data.r, data.p);
    }
    dots<<<blocks, BLOCK, 0, stream>>>(n, sums, data.x, data.z);
    normalise<<<blocks, BLOCK, 0, stream>>>(n, sums, data.shift, data.z, data.x, zeta);
}

// The launches that `record` makes on the stream that it is given, ready to be replayed on the default stream.
class Graph {
public:
    template <class Record>
    explicit Graph(Record record) {
        cudaStream_t stream;
        cudaGraph_t graph;
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
        record(stream);
        check(cudaStreamEndCapture(stream, &graph));
        check(cudaGraphInstantiateWithFlags(&executable_, graph, 0));
        check(cudaGraphDestroy(graph));
        check(cudaStreamDestroy(stream));
    }
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph() { cudaGraphExecDestroy(executable_); }

    void replay() const { check(cudaGraphLaunch(executable_, nullptr)); }

private:
    cudaGraphExec_t executable_ = nullptr;
};

template <int LANES>
void measure_with(const Case& job, const Data& data) {
    Array<double> sums(sizeof(Sums) / sizeof(double), Zero{});
    HostValue<double> zeta;
    auto launch = [&](cudaStream_t stream) { power_iteration<LANES>(stream, data, sums.as<Sums>(), zeta.data()); };
    auto measure_solve = [&](const std::string& how, auto iterate) {
        *zeta.data() = 0.0;
        auto solve = [&] {
            data.x.fill(One{});
            for (int iteration = 0; iteration < POWER_ITERATIONS; ++iteration) iterate();
        };
        job.measure(std::to_string(LANES) + " lanes, " + how, solve, [&] { return Answer{*zeta.data()}; });
    };
    measure_solve("launches", [&] { launch(nullptr); });
    Graph graph(launch);
    measure_solve("graph", [&] { graph.replay(); });
}

inline void run(const Case& job) {
    Data data(problem_with(job.size));
    measure_with<8>(job, data);
    measure_with<16>(job, data);
    measure_with<32>(job, data);
}

}  // namespace cg
