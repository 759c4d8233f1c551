//! One rank fails while the others wait for it. The job must end, and say why.

use einkorn::Result;
use einkorn::mpi::Ranks;
use einkorn::prelude::*;

use crate::mpirun::{Ended, Mpirun};

/// The last rank runs `last`, and the others wait for a view that it never sends.
fn with_last_rank(size: usize, space: &str, last: fn(&Ranks, &mut ViewRef<i32, 1>) -> Result<()>) -> Ended {
    let program = |ranks: &Ranks| {
        let mut x = View::<i32, 1>::zeros(&ranks.default_space()?, "x", [4])?;
        let failing = ranks.size() - 1;
        if ranks.rank() == failing { last(ranks, &mut x) } else { ranks.receive(failing, &mut x) }
    };
    Mpirun::new(size).variable("EINKORN_SPACE", space).run(|| einkorn::mpi::run(program).unwrap())
}

/// On a device the launch returns `Ok`, and nothing in the program collects its fault.
fn check_fault(space: &str, sizes: &[usize]) {
    for &size in sizes {
        let ended = with_last_rank(size, space, |ranks, x| {
            ranks.default_space()?.parallel_for("overrun", 0..5, kernel!(|i| x[i] = 1))
        });
        let rank = format!("rank {} of {size}", size - 1);
        ended.assert_failed(&[&rank, "launch `overrun`", "failures.rs", "index 4 is out of bounds for view `x`"]);
    }
}

#[test]
fn a_fault_on_the_cpu() {
    check_fault("cpu", &[1, 2, 4]);
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn a_fault_in_the_emulator() {
    check_fault("cuda-emulator", &[2]);
}

#[test]
#[ignore = "needs an OpenCL device"]
fn a_fault_on_opencl_ends_the_job() {
    check_fault("opencl", &[2]);
}

#[test]
#[ignore = "needs a GPU"]
fn a_fault_on_a_gpu() {
    check_fault("cuda", &[1, 2, 4]);
}

#[test]
fn a_panic_with_an_exchange_under_way() {
    let ended = with_last_rank(4, "cpu", |ranks, x| {
        let _pending = ranks.start_exchange(None, x, 0)?;
        panic!("rank {} is lost", ranks.rank())
    });
    ended.assert_failed(&["rank 3 of 4", "it panicked: rank 3 is lost"]);
}

#[test]
fn a_shape_mismatch() {
    let ended = with_last_rank(4, "cpu", |ranks, x| ranks.send(1, &x.slice(1..)?));
    ended.assert_failed(&["rank 1 of 4", "rank 3 sent view `x` of shape [3]", "view `x` of shape [4]"]);
}

#[test]
fn a_space_that_does_not_exist() {
    with_last_rank(2, "gpu", |_, _| Ok(())).assert_failed(&["EINKORN_SPACE is `gpu`"]);
}

fn two_ranks(program: fn(&Ranks) -> Result<()>) -> Ended {
    Mpirun::new(2).run(|| einkorn::mpi::run(program).unwrap())
}

#[test]
fn a_reduction_that_one_rank_skips() {
    let ended = two_ranks(|ranks| if ranks.rank() == 0 { ranks.reduce(Sum, 1).map(drop) } else { Ok(()) });
    ended.assert_failed(&["rank 0 reduces by `Sum` to `i32`, but rank 1 has reached the end of its program"]);
}

#[test]
fn a_view_that_nobody_receives() {
    let ended = two_ranks(|ranks| {
        let x = View::<f64, 1>::zeros(&einkorn::cpu(), "x", [1 << 18])?;
        ranks.start_exchange(0, &x, (ranks.rank() == 0).then_some(0)).map(drop)
    });
    ended.assert_failed(&["sends of views number 2 but their receives 1"]);
}

#[test]
fn an_exchange_of_ghosts_that_one_rank_skips() {
    let ended = two_ranks(|ranks| {
        let grid = ranks.grid(&einkorn::cpu(), [einkorn::mpi::Axis::periodic(4).ghosts(1)])?;
        if ranks.rank() == 0 { grid.start_exchange(&grid.zeros::<u8>("x")?).map(drop) } else { Ok(()) }
    });
    ended.assert_failed(&["rank 0 has ended after 1 exchanges of ghosts, but rank 1 has ended after 0"]);
}
