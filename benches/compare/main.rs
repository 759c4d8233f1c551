//! Runs einkorn beside its peers, and prints Markdown tables of the times and ratios.
//!
//! ```sh
//! cargo bench --bench compare
//! cargo bench --bench compare --features cuda -- cuda triad dot
//! ```
//!
//! A wrong answer on any side is a failure. A missed bar is only reported, since times are noisy.

mod bars;
mod cpu;
mod gpu;
mod machine;
mod markdown;
mod method;
mod native;
#[path = "../peers/rayon.rs"]
mod rayon_peer;
mod subject;
#[path = "../suite/mod.rs"]
mod suite;
mod toolchain;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use suite::row::{Case, Row, Scale};
use suite::{Outcome, kernels};

/// Runs einkorn beside C++ with OpenMP, rayon and CUDA C++.
///
/// The C++ peers are built on first use, with g++ and nvcc, or with the compilers that CXX and NVCC
/// name. RAYON_NUM_THREADS sets the number of threads for all three CPU sides.
#[derive(Parser)]
#[command(name = "compare")]
struct Options {
    /// The tables and the rows to run, or `all` for every row that the peers have [default: each
    /// table that this build has, with each row that einkorn has]
    #[arg(value_name = "cpu|cuda|ROW|all", value_parser = Choice::parse)]
    choices: Vec<Choice>,

    /// Use tiny sizes, only to check the answers. A build without optimisation always does
    #[arg(long)]
    small: bool,

    /// Run this build of peers/openmp.cpp
    #[arg(long, value_name = "FILE")]
    openmp_peer: Option<PathBuf>,

    /// Run this build of peers/cuda.cu
    #[arg(long, value_name = "FILE")]
    cuda_peer: Option<PathBuf>,

    /// `cargo bench` passes this to every benchmark.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Cpu,
    Cuda,
    Row(Row),
    AllRows,
}

impl Choice {
    fn parse(word: &str) -> Result<Choice, String> {
        match word {
            "cpu" => Ok(Choice::Cpu),
            "cuda" => Ok(Choice::Cuda),
            "all" => Ok(Choice::AllRows),
            _ => Row::from_str(word, false).map(Choice::Row).map_err(|_| {
                let rows: Vec<String> = Row::all().iter().map(|row| row.name()).collect();
                format!("expected cpu, cuda, all or one of {}", rows.join(", "))
            }),
        }
    }
}

impl Options {
    fn chose(&self, choice: Choice) -> bool {
        self.choices.contains(&choice)
    }

    fn scale(&self, space: &str) -> Scale {
        if self.small { Scale::Small } else { Scale::for_space(space) }
    }

    fn cases(&self, scale: Scale) -> Vec<Case> {
        let named = |row: Row| -> bool { self.chose(Choice::Row(row)) || self.chose(Choice::AllRows) };
        let any_named: bool = Row::all().iter().any(|&row| named(row));
        (Row::all().iter())
            .filter(|&&row| named(row) || (!any_named && kernels::for_row(row).is_some()))
            .map(|row| row.at(scale))
            .collect()
    }
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Outcome<()> {
    let (cpu, cuda): (bool, bool) = (options.chose(Choice::Cpu), options.chose(Choice::Cuda));
    if cpu || !cuda {
        cpu::compare(options)?;
    }
    if cuda || (!cpu && cfg!(feature = "cuda")) {
        gpu::compare(options)?;
    }
    Ok(())
}
