//! Six element-wise launches over large views: launched, recorded, and written as one kernel.

use einkorn::Result;
use einkorn::prelude::*;

use crate::timing;

const N: usize = 1 << 24;
const DT: f64 = 0.01;
/// The steps in one timed run, which ends in a fence.
const STEPS: usize = 10;

#[derive(Capture)]
struct Springs {
    x: View<f64, 1>,
    v: View<f64, 1>,
    force: View<f64, 1>,
    energy: View<f64, 1>,
}

impl Springs {
    fn new(space: &Space) -> Result<Springs> {
        let zeros = |label| View::zeros(space, label, [N]);
        let x = View::from_fn(space, "x", [N], |[i]| 1.0 / (1 + i) as f64)?;
        Ok(Springs { x, v: zeros("v")?, force: zeros("force")?, energy: zeros("energy")? })
    }

    fn step(&mut self, space: &Space) -> Result<()> {
        let Springs { x, v, force, energy } = self;
        space.parallel_for("kick", 0..N, kernel!(|i| v[i] += 0.5 * DT * force[i]))?;
        space.parallel_for("drift", 0..N, kernel!(|i| x[i] += DT * v[i]))?;
        space.parallel_for("spring", 0..N, kernel!(|i| force[i] = -x[i]))?;
        space.parallel_for("drag", 0..N, kernel!(|i| force[i] -= 0.1 * v[i]))?;
        space.parallel_for("kick", 0..N, kernel!(|i| v[i] += 0.5 * DT * force[i]))?;
        space.parallel_for("energy", 0..N, kernel!(|i| energy[i] = 0.5 * (x[i] * x[i] + v[i] * v[i])))
    }

    fn step_in_one_kernel(&mut self, space: &Space) -> Result<()> {
        let Springs { x, v, force, energy } = self;
        space.parallel_for(
            "step",
            0..N,
            kernel!(|i| {
                let half = v[i] + 0.5 * DT * force[i];
                let position = x[i] + DT * half;
                let pull = -position - 0.1 * half;
                let speed = half + 0.5 * DT * pull;
                (x[i], v[i], force[i]) = (position, speed, pull);
                energy[i] = 0.5 * (position * position + speed * speed);
            }),
        )
    }
}

pub fn report(space: &Space) -> Result<()> {
    let (mut launched, mut replayed, mut by_hand) = (Springs::new(space)?, Springs::new(space)?, Springs::new(space)?);
    let mut recording = space.record("step", &mut replayed, |springs| springs.step(space))?;
    let steps = |step: &mut dyn FnMut() -> Result<()>| (0..STEPS).try_for_each(|_| step()).and_then(|()| space.fence());
    let [launch, replay, one] = timing::medians([
        &mut || steps(&mut || launched.step(space)),
        &mut || steps(&mut || recording.replay(&mut replayed)),
        &mut || steps(&mut || by_hand.step_in_one_kernel(space)),
    ])?
    .map(|seconds| seconds * 1e3 / STEPS as f64);
    let energy = launched.energy.to_vec()?;
    assert!(
        energy[0] > 0.0 && energy == replayed.energy.to_vec()? && energy == by_hand.energy.to_vec()?,
        "the three ways differ"
    );
    println!(
        "| Six launches, on {} | Launched, ms | Replayed, ms | Fused by hand, ms | Replayed ÷ by hand |",
        space.name()
    );
    println!("|---|--:|--:|--:|--:|");
    println!("| {N} elements | {launch:.3} | {replay:.3} | {one:.3} | {:.2} |", replay / one);
    Ok(())
}
