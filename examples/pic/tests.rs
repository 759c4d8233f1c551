//! The physics, and the digest on several spaces.

use einkorn::{CpuCode, Space};

use super::*;
use problem::{Problem, RIPPLE, TIME_STEP};
use simulation::Outcome;

/// No number of ranks but 1 divides the cells.
pub const SMALL: Problem = Problem { cells: 35, per_cell: 3 };
/// Past the end of the wave's growth.
const STEPS: usize = 400;

pub fn simulate(space: Space, problem: Problem, steps: usize) -> Outcome {
    simulation::run(&Alone::new(space, problem), problem, steps).unwrap().unwrap()
}

pub fn one_thread() -> Space {
    einkorn::cpu_with_code(1, CpuCode::Closure).unwrap()
}

#[test]
fn the_wave_grows_as_theory_says_and_every_particle_is_drawn() {
    assert!((growth::theory() - 0.125f64.sqrt()).abs() < 1e-15);
    let outcome = simulate(one_thread(), SMALL, STEPS);
    let rate = growth::measured(&outcome.amplitudes).unwrap();
    assert!((rate / growth::theory() - 1.0).abs() < 0.01, "{rate}");
    assert_eq!(outcome.phase_space.to_vec().unwrap().iter().sum::<u32>() as usize, SMALL.particles());
}

#[test]
fn another_rate_fails_the_check() {
    let check = |rate: f64, steps: i32| {
        growth::check(&(0..steps).map(|step| RIPPLE * (rate * TIME_STEP * f64::from(step)).exp()).collect::<Vec<_>>())
    };
    assert_eq!(check(0.355, 700).unwrap(), "The growth rate is 0.3550, and theory gives 0.3536.");
    assert!(check(0.34, 700).unwrap_err().contains("0.3400, but theory"));
    assert!(check(0.0, 700).unwrap_err().contains("did not grow"));
    assert!(check(0.355, 100).unwrap().contains("not checked"));
}

fn check_digest(spaces: impl IntoIterator<Item = einkorn::Result<Space>>, per_cell: usize, steps: usize) {
    let problem = Problem { per_cell, ..SMALL };
    let expected = simulate(one_thread(), problem, steps).digest;
    for space in spaces {
        assert_eq!(simulate(space.unwrap(), problem, steps).digest, expected);
    }
}

#[test]
fn any_number_of_threads_gives_one_digest() {
    check_digest([einkorn::cpu_with_code(16, CpuCode::Closure), einkorn::cpu_with_code(3, CpuCode::Compiled)], 100, 10);
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn the_emulator_gives_that_digest() {
    check_digest([einkorn::space("cuda-emulator")], 10, 5);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn opencl_agrees() {
    check_digest([einkorn::opencl(0)], 10, 5);
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_gives_that_digest() {
    check_digest([einkorn::cuda(0)], 300, 700);
}
