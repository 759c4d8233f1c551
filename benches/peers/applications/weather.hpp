// miniWeather's rising thermal, for both peers: its arithmetic, its data and its time steps. A job's size is the
// columns of cells, which are twice the rows, and its width is the steps.
//
// A stage makes the passes that examples/weather makes: ghosts, fluxes, and the cells. The equations are
// rearranged so that a face has one division, and a cell has none.
#pragma once

#include <cmath>
#include <cstddef>

#include "../array.hpp"

namespace weather {

constexpr double GRAVITY = 9.8, CP = 1004.0, CV = 717.0, GAS_CONSTANT = 287.0, GAMMA = CP / CV;
constexpr double SURFACE_PRESSURE = 1e5, THETA_0 = 300.0, C0 = 27.5629410929725921310572974482;
constexpr double HYPERVISCOSITY = 0.05;
constexpr double WIDTH = 20000.0, HEIGHT = 10000.0;

constexpr int RHO = 0, RHO_U = 1, RHO_W = 2, RHO_THETA = 3, VARIABLES = 4;
constexpr int HALO = 2;

// Row k and column i count from the first interior cell, which starts a cache line in every row.
struct Grid {
    static constexpr int LINE = 16;
    int nx, nz, pitch, plane;
    double dx, dz;

    Grid(int nx, int nz)
        : nx(nx), nz(nz), pitch((nx + HALO + LINE - 1) / LINE * LINE + LINE), plane((nz + 2 * HALO) * pitch),
          dx(WIDTH / nx), dz(HEIGHT / nz) {}

    ANYWHERE int at(int k, int i) const { return (k + HALO) * pitch + LINE + i; }
    size_t len() const { return VARIABLES * plane; }
};

ANYWHERE inline double pressure(double rho_theta) { return C0 * pow(rho_theta, GAMMA); }

ANYWHERE inline double background_density(double z) {
    double exner = 1.0 - GRAVITY * z / (CP * THETA_0);
    return pow(SURFACE_PRESSURE * pow(exner, CP / GAS_CONSTANT) / C0, 1.0 / GAMMA) / THETA_0;
}

// The background at heights of `first`, `first + 1` and so on, in cells.
struct Density {
    double first, dz;
    ANYWHERE double operator()(size_t level) const { return background_density((first + level) * dz); }
};

struct FacePressure {
    double dz;
    ANYWHERE double operator()(size_t face) const { return pressure(THETA_0 * background_density(face * dz)); }
};

// Each element of the first state.
struct Thermal {
    Grid grid;

    ANYWHERE double operator()(size_t element) const {
        int variable = element / grid.plane, k = int(element % grid.plane) / grid.pitch - HALO;
        int i = int(element % grid.pitch) - Grid::LINE;
        if (variable != RHO_THETA || k < 0 || k >= grid.nz || i < 0 || i >= grid.nx) return 0.0;
        const double nodes[3] = {0.5 - sqrt(0.15), 0.5, 0.5 + sqrt(0.15)}, weights[3] = {5 / 18.0, 8 / 18.0, 5 / 18.0};
        double average = 0.0;
        for (int up = 0; up < 3; ++up) {
            for (int across = 0; across < 3; ++across) {
                double x = (i + nodes[across]) * grid.dx, z = (k + nodes[up]) * grid.dz;
                double distance = hypot(x - 10000.0, z - 2000.0) / 2000.0, cosine = cos(M_PI_2 * distance);
                if (distance > 1.0) continue;
                average += weights[up] * weights[across] * background_density(z) * 3.0 * cosine * cosine;
            }
        }
        return average;
    }
};

// One Runge-Kutta stage in one direction: `next` is `start` plus `h` times the tendency of `forcing`. The flux
// through a cell's left or lower face has the cell's place in `flux`.
template <bool UP>
struct Stage {
    // The momentum that the pressure pushes.
    static constexpr int NORMAL = UP ? RHO_W : RHO_U;

    Grid grid;
    // `row_density` starts at the lowest ghost row.
    const double *row_density, *face_density, *face_pressure;
    const double* start;
    double *forcing, *flux, *next;
    double h, viscosity, per_spacing;

    ANYWHERE int face_rows() const { return grid.nz + UP; }
    ANYWHERE int face_columns() const { return grid.nx + !UP; }
    ANYWHERE int stride() const { return UP ? grid.pitch : 1; }

    // The lines along the direction: columns if UP, and otherwise rows.
    ANYWHERE int lines() const { return UP ? grid.nx : grid.nz; }

    ANYWHERE void fill_ghosts(int line, int variable) const {
        double* q = forcing + variable * grid.plane;
        if constexpr (UP) {
            for (int layer = 1; layer <= HALO; ++layer) {
                fill_wall(q, variable, line, 0, -layer);
                fill_wall(q, variable, line, grid.nz - 1, grid.nz - 1 + layer);
            }
        } else {
            for (int layer = 1; layer <= HALO; ++layer) {
                q[grid.at(line, -layer)] = q[grid.at(line, grid.nx - layer)];
                q[grid.at(line, grid.nx - 1 + layer)] = q[grid.at(line, layer - 1)];
            }
        }
    }

    ANYWHERE void fill_wall(double* q, int variable, int i, int nearest, int ghost) const {
        double value = variable == RHO_W ? 0.0 : q[grid.at(nearest, i)];
        if (variable == RHO_U) value = value / row_density[nearest + HALO] * row_density[ghost + HALO];
        q[grid.at(ghost, i)] = value;
    }

    // What is the same for each face of a row.
    struct Level {
        double density, pressure;
        // 0 at a wall, which no mass crosses, and otherwise 1.
        double open;
    };

    ANYWHERE Level level(int k) const {
        if constexpr (UP) {
            return {face_density[k], face_pressure[k], k == 0 || k == grid.nz ? 0.0 : 1.0};
        } else {
            return {row_density[k + HALO], 0.0, 1.0};
        }
    }

    // A face's flux without the pressure, which is apart so that the CPU can vectorise the rest.
    struct Face {
        double flux[VARIABLES], rho_theta;
    };

    ANYWHERE Face face(ptrdiff_t at, Level level) const {
        double value[VARIABLES], difference[VARIABLES];
        for (int v = 0; v < VARIABLES; ++v) {
            const double* q = forcing + v * grid.plane + at;
            double a = q[-2 * stride()], b = q[-stride()], c = q[0], d = q[stride()];
            value[v] = (7.0 * (b + c) - (a + d)) * (1.0 / 12.0);
            difference[v] = 3.0 * (b - c) + (d - a);
        }
        value[RHO_W] *= level.open;
        difference[RHO] *= level.open;
        double rho_theta = value[RHO_THETA] + THETA_0 * level.density;
        double speed = value[NORMAL] / (value[RHO] + level.density);
        return {{value[NORMAL] + viscosity * difference[RHO], speed * value[RHO_U] + viscosity * difference[RHO_U],
                 speed * value[RHO_W] + viscosity * difference[RHO_W],
                 speed * rho_theta + viscosity * difference[RHO_THETA]},
                rho_theta};
    }

    // What the pressure adds to the flux of the NORMAL momentum.
    ANYWHERE static double push(double rho_theta, Level level) { return pressure(rho_theta) - level.pressure; }

    // Every load comes before every store, since the compiler cannot see that they are apart.
    ANYWHERE void advance(ptrdiff_t at) const {
        double cell[VARIABLES];
        for (int v = 0; v < VARIABLES; ++v) {
            ptrdiff_t own = v * grid.plane + at;
            double tendency = (flux[own] - flux[own + stride()]) * per_spacing;
            if (UP && v == RHO_W) tendency -= GRAVITY * forcing[RHO * grid.plane + at];
            cell[v] = start[own] + h * tendency;
        }
        for (int v = 0; v < VARIABLES; ++v) next[v * grid.plane + at] = cell[v];
    }
};

struct Model {
    Grid grid;
    Array<double> row_density{size_t(grid.nz + 2 * HALO), Density{0.5 - HALO, grid.dz}};
    Array<double> face_density{size_t(grid.nz + 1), Density{0.0, grid.dz}};
    Array<double> face_pressure{size_t(grid.nz + 1), FacePressure{grid.dz}};
    Array<double> state{grid.len(), Zero{}}, first{grid.len(), Zero{}}, second{grid.len(), Zero{}};
    Array<double> flux{grid.len(), Zero{}};

    explicit Model(const Case& job) : grid(job.size, job.size / 2) {}

    void reset() const { state.fill(Thermal{grid}); }

    // Gives each stage of these many steps to `run`. A step's two sweeps go from `state` to `first`, and back.
    template <class Run>
    void for_each_stage(size_t steps, Run run) const {
        for (size_t step = 0; step < steps; ++step) {
            if (step % 2 == 0) {
                sweep<false>(state, first, run);
                sweep<true>(first, state, run);
            } else {
                sweep<true>(state, first, run);
                sweep<false>(first, state, run);
            }
        }
    }

    // The sample of each variable's interior, in turn.
    Answer sample() const {
        std::vector<size_t> wanted;
        for (int v = 0; v < VARIABLES; ++v) {
            for (size_t cell : positions(grid.nx * grid.nz)) {
                wanted.push_back(v * grid.plane + grid.at(cell / grid.nx, cell % grid.nx));
            }
        }
        return state.sample(wanted);
    }

private:
    template <bool UP, class Run>
    void sweep(double* from, double* to, Run run) const {
        double dt = std::min(grid.dx, grid.dz) / 450.0 * 1.5, spacing = UP ? grid.dz : grid.dx;
        auto stage = [&](double h, double* forcing, double* next) {
            return Stage<UP>{grid, row_density, face_density, face_pressure, from, forcing, flux, next,
                             h,    HYPERVISCOSITY * spacing / (16.0 * h), 1.0 / spacing};
        };
        run(stage(dt / 3.0, from, to));
        run(stage(dt / 2.0, to, second));
        run(stage(dt, second, to));
    }
};

}  // namespace weather
