// miniWeather with OpenMP. One parallel region holds the whole run, and all but `pow` is vectorised.
#pragma once

#include "weather.hpp"

namespace weather {

// `rho_theta` is working space for a row.
template <bool UP>
void find_fluxes(const Stage<UP> stage, int k, double* rho_theta) {
    const typename Stage<UP>::Level level = stage.level(k);
    const ptrdiff_t row = stage.grid.at(k, 0), plane = stage.grid.plane, faces = stage.face_columns();
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < faces; ++i) {
        typename Stage<UP>::Face face = stage.face(row + i, level);
        for (int v = 0; v < VARIABLES; ++v) stage.flux[v * plane + row + i] = face.flux[v];
        rho_theta[i] = face.rho_theta;
    }
    double* normal = stage.flux + stage.NORMAL * plane + row;
    for (ptrdiff_t i = 0; i < faces; ++i) normal[i] += stage.push(rho_theta[i], level);
}

template <bool UP>
void advance(const Stage<UP> stage, int k) {
    const ptrdiff_t row = stage.grid.at(k, 0), cells = stage.grid.nx;
#pragma GCC ivdep
    for (ptrdiff_t i = 0; i < cells; ++i) stage.advance(row + i);
}

// Across, a row needs no other, so it goes through the whole stage while it is in the cache.
inline void run_stage(const Stage<false>& stage, double* rho_theta) {
#pragma omp for schedule(static)
    for (int k = 0; k < stage.grid.nz; ++k) {
        for (int v = 0; v < VARIABLES; ++v) stage.fill_ghosts(k, v);
        find_fluxes(stage, k, rho_theta);
        advance(stage, k);
    }
}

inline void run_stage(const Stage<true>& stage, double* rho_theta) {
#pragma omp for schedule(static)
    for (int i = 0; i < stage.lines(); ++i) {
        for (int v = 0; v < VARIABLES; ++v) stage.fill_ghosts(i, v);
    }
#pragma omp for schedule(static)
    for (int k = 0; k < stage.face_rows(); ++k) find_fluxes(stage, k, rho_theta);
#pragma omp for schedule(static)
    for (int k = 0; k < stage.grid.nz; ++k) advance(stage, k);
}

inline void run(const Case& job) {
    Model model(job);
    auto simulate = [&] {
#pragma omp parallel
        {
            std::vector<double> rho_theta(model.grid.nx + 1);
            model.for_each_stage(job.width, [&](const auto& stage) { run_stage(stage, rho_theta.data()); });
        }
    };
    job.measure("by rows", [&] { model.reset(); }, simulate, [&] { return model.sample(); });
}

}  // namespace weather
