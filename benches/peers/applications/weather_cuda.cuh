// miniWeather in CUDA C++, with a thread for each face and for each cell.
#pragma once

#include "../cuda_sums.cuh"
#include "weather.hpp"

namespace weather {

// `blockIdx.y` is the variable.
template <bool UP>
__global__ void fill_ghosts(Stage<UP> stage) {
    int line = thread_index();
    if (line < stage.lines()) stage.fill_ghosts(line, blockIdx.y);
}

template <bool UP>
__global__ void __launch_bounds__(BLOCK) find_fluxes(Stage<UP> stage) {
    int i = thread_index(), k = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= stage.face_columns() || k >= stage.face_rows()) return;
    int at = stage.grid.at(k, i);
    typename Stage<UP>::Level level = stage.level(k);
    typename Stage<UP>::Face face = stage.face(at, level);
    face.flux[Stage<UP>::NORMAL] += stage.push(face.rho_theta, level);
#pragma unroll
    for (int v = 0; v < VARIABLES; ++v) stage.flux[v * stage.grid.plane + at] = face.flux[v];
}

template <bool UP>
__global__ void __launch_bounds__(BLOCK) advance(Stage<UP> stage) {
    int i = thread_index(), k = blockIdx.y * blockDim.y + threadIdx.y;
    if (i < stage.grid.nx && k < stage.grid.nz) stage.advance(stage.grid.at(k, i));
}

template <bool UP>
void run_stage(const Stage<UP>& stage, dim3 block) {
    auto covering = [&](int columns, int rows) { return dim3(blocks_for(columns, block.x), blocks_for(rows, block.y)); };
    fill_ghosts<UP><<<dim3(blocks_for(stage.lines(), BLOCK), VARIABLES), BLOCK>>>(stage);
    find_fluxes<UP><<<covering(stage.face_columns(), stage.face_rows()), block>>>(stage);
    advance<UP><<<covering(stage.grid.nx, stage.grid.nz), block>>>(stage);
}

inline void run(const Case& job) {
    Model model(job);
    for (unsigned wide : {128, 32}) {
        dim3 block(wide, BLOCK / wide);
        auto simulate = [&] { model.for_each_stage(job.width, [&](const auto& stage) { run_stage(stage, block); }); };
        job.measure(std::to_string(wide) + " wide", [&] { model.reset(); }, simulate, [&] { return model.sample(); });
    }
}

}  // namespace weather
