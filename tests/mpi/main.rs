//! `einkorn::mpi`, in real jobs of 1 to 4 ranks. It needs Open MPI's `mpirun`.

#![cfg(feature = "mpi")]
#![forbid(unsafe_code)]

#[path = "../support/hard_sums.rs"]
mod hard_sums;
#[path = "../support/mod.rs"]
mod support;

/// Runs each case on each rank of jobs of several sizes, as three tests: `cpu`, `emulator` and `gpu`.
/// Starting a job is slow, so the cases of a file share one.
macro_rules! on_every_rank {
    ($($case:ident),* $(,)?) => {
        fn cases(ranks: &einkorn::mpi::Ranks) -> einkorn::Result<()> {
            let space = ranks.default_space()?;
            assert!(space.name().starts_with(&std::env::var("EINKORN_SPACE").unwrap()));
            $($case(ranks, &space).inspect_err(|_| eprintln!("`{}` failed", stringify!($case)))?;)*
            Ok(())
        }

        fn run_cases(job: $crate::mpirun::Mpirun, space: &str) {
            job.variable("EINKORN_SPACE", space).run(|| einkorn::mpi::run(cases).unwrap()).assert_succeeded();
        }

        #[test]
        fn cpu() {
            [1, 2, 3, 4].into_iter().for_each(|ranks| run_cases($crate::mpirun::Mpirun::new(ranks), "cpu"));
            run_cases($crate::mpirun::Mpirun::new(4).over_tcp(), "cpu");
        }

        #[test]
        #[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
        fn emulator() {
            run_cases($crate::mpirun::Mpirun::new(2), "cuda-emulator");
        }

        #[test]
        #[ignore = "needs an OpenCL device"]
        fn opencl() {
            run_cases($crate::mpirun::Mpirun::new(2), "opencl");
        }

        #[test]
        #[ignore = "needs a GPU"]
        fn gpu() {
            [1, 2, 4].into_iter().for_each(|ranks| run_cases($crate::mpirun::Mpirun::new(ranks), "cuda"));
        }
    };
}

mod exchanges;
mod failures;
mod grids;
mod jobs;
mod mpirun;
mod reductions;
mod solvers;

/// The ranks before and after this one, in a ring.
fn neighbours(ranks: &einkorn::mpi::Ranks) -> (usize, usize) {
    ((ranks.rank() + ranks.size() - 1) % ranks.size(), (ranks.rank() + 1) % ranks.size())
}
