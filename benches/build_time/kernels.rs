//! Ten kernels of the kinds that simulation codes have. The benchmark's crate holds ten copies.

use einkorn::Result;
use einkorn::prelude::*;

type Vector = ViewRef<f64, 1>;

pub fn triad(space: &Space, a: &mut Vector, b: &Vector, c: &Vector, scale: f64) -> Result<()> {
    space.parallel_for("triad", 0..a.len(), kernel!(|i| a[i] = b[i] + scale * c[i]))
}

pub fn dot(space: &Space, x: &Vector, y: &Vector) -> Result<f64> {
    space.parallel_reduce("dot", 0..x.len(), Sum, kernel!(|i| x[i] * y[i]))
}

pub fn jacobi(space: &Space, v: &mut ViewRef<f64, 2>, u: &ViewRef<f64, 2>) -> Result<()> {
    let [n, m]: [usize; 2] = u.shape();
    space.parallel_for(
        "jacobi",
        [1..n - 1, 1..m - 1],
        kernel!(|[i, j]| v[[i, j]] = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]])),
    )
}

pub fn time_step(space: &Space, speed: &Vector, sound: &Vector, dx: f64) -> Result<f64> {
    space.parallel_reduce("time_step", 0..speed.len(), Min, kernel!(|i| dx / (speed[i].abs() + sound[i])))
}

pub fn spmv(
    space: &Space,
    y: &mut Vector,
    (ptr, col, val): (&ViewRef<u32, 1>, &ViewRef<u32, 1>, &Vector),
    x: &Vector,
) -> Result<()> {
    space.parallel_for(
        "spmv",
        0..y.len(),
        kernel!(|r| {
            let mut sum: f64 = 0.0;
            for p in ptr[r] as usize..ptr[r + 1] as usize {
                sum += val[p] * x[col[p] as usize];
            }
            y[r] = sum;
        }),
    )
}

pub fn matvec(space: &Space, y: &mut Vector, a: &ViewRef<f64, 2>, x: &Vector) -> Result<()> {
    space.parallel_for(
        "matvec",
        Team::new(y.len()),
        kernel!(|team| {
            let r: usize = team.league_rank();
            y[r] = team.parallel_reduce(TeamThreadRange(0..x.len()), Sum, |j| a[[r, j]] * x[j]);
        }),
    )
}

pub fn histogram(space: &Space, bins: &mut ViewRef<u32, 1>, x: &Vector, low: f64, width: f64) -> Result<()> {
    space.parallel_for(
        "histogram",
        0..x.len(),
        kernel!(|i| {
            let bin: usize = ((x[i] - low) / width) as usize;
            if bin < bins.len() {
                bins.atomic_add(bin, 1);
            }
        }),
    )
}

#[derive(Clone, Copy, Value)]
pub struct Gas {
    pub gamma: f64,
}

#[einkorn::function]
impl Gas {
    fn pressure(&self, density: f64, energy: f64) -> f64 {
        (self.gamma - 1.0) * density * energy
    }
}

pub fn state(space: &Space, gas: Gas, p: &mut Vector, sound: &mut Vector, rho: &Vector, e: &Vector) -> Result<()> {
    space.parallel_for(
        "state",
        0..p.len(),
        kernel!(|i| {
            p[i] = gas.pressure(rho[i], e[i]).max(0.0);
            sound[i] = (gas.gamma * p[i] / rho[i]).sqrt();
        }),
    )
}

pub fn push(space: &Space, x: &mut ViewRef<[f64; 3], 1>, v: &ViewRef<[f64; 3], 1>, dt: f64, side: f64) -> Result<()> {
    space.parallel_for(
        "push",
        0..x.len(),
        kernel!(|i| {
            let mut moved: [f64; 3] = x[i];
            for d in 0..3 {
                moved[d] += dt * v[i][d];
                if moved[d] < 0.0 {
                    moved[d] += side;
                } else if moved[d] >= side {
                    moved[d] -= side;
                }
            }
            x[i] = moved;
        }),
    )
}

pub fn decay(space: &Space, amount: &mut Vector, rate: &Vector, dt: f64) -> Result<()> {
    space.parallel_for("decay", 0..amount.len(), kernel!(|i| amount[i] *= (-rate[i] * dt).exp()))
}
