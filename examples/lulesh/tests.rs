//! The published answers, and the digest on several spaces.

use einkorn::{CpuCode, Space};

use super::*;

fn simulate(space: Space, size: usize, style: Style, most: usize) -> Outcome {
    let mut simulation = Simulation::new(&space, size, style).unwrap();
    while !simulation.is_finished() && simulation.cycle < most {
        simulation.step().unwrap();
    }
    Outcome::of(&simulation, size).unwrap()
}

/// A few steps in both styles have the bits of the closures.
fn agrees(space: Space) {
    let expected = simulate(einkorn::cpu_with_code(1, CpuCode::Closure).unwrap(), 4, Style::Plain, 12);
    for style in [Style::Plain, Style::Tuned] {
        assert_eq!(simulate(space.clone(), 4, style, 12), expected, "{style:?}");
    }
}

#[test]
fn size_10_has_the_published_answer() {
    let outcome = simulate(einkorn::cpu_with_code(2, CpuCode::Compiled).unwrap(), 10, Style::Tuned, usize::MAX);
    assert_eq!(outcome.check(10), Ok(true));
    assert!(outcome.asymmetry < 1e-8, "{outcome:?}");
    assert!(Outcome { steps: 232, ..outcome }.check(10).is_err());
}

#[test]
fn closures_agree() {
    agrees(einkorn::cpu_with_code(3, CpuCode::Closure).unwrap());
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn the_emulator_agrees() {
    agrees(einkorn::space("cuda-emulator").unwrap());
}

#[test]
#[ignore = "needs an OpenCL device"]
fn opencl_agrees() {
    agrees(einkorn::opencl(0).unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_agrees_and_has_the_published_answer_for_size_30() {
    agrees(einkorn::cuda(0).unwrap());
    for style in [Style::Plain, Style::Tuned] {
        assert_eq!(simulate(einkorn::cuda(0).unwrap(), 30, style, usize::MAX).check(30), Ok(true), "{style:?}");
    }
}
