//! Runs einkorn beside its peers, and prints Markdown tables of the times and ratios.
//!
//! ```sh
//! cargo bench --bench compare
//! cargo bench --bench compare --features cuda -- cuda triad dot
//! cargo bench --bench compare -- --sweep --largest 24
//! RAYON_NUM_THREADS=64 cargo bench --bench compare
//! ```
//!
//! A wrong answer on any side is a failure. A missed bar is only reported, since times are noisy.

#[path = "../suite/backends.rs"]
mod backends;
mod bars;
#[path = "../common/mod.rs"]
mod common;
mod cpu;
mod gpu;
#[path = "../harness/mod.rs"]
mod harness;
mod method;
#[path = "../peers/rayon.rs"]
mod rayon_peer;
mod subject;
#[path = "../suite/mod.rs"]
mod suite;
mod sweep;

use std::process::ExitCode;

use clap::{Parser, value_parser};

use common::Outcome;
use common::scale::Scale;
use harness::options::Selection;
use suite::row::{Case, Row};
use suite::workload;

/// Runs einkorn beside C++ with OpenMP, rayon and CUDA C++.
///
/// The C++ peers are built on first use, with g++ and nvcc, or with the compilers that CXX and NVCC
/// name. RAYON_NUM_THREADS sets the number of threads for all three CPU sides.
#[derive(Parser)]
#[command(name = "compare")]
struct Options {
    #[command(flatten)]
    selection: Selection<Row>,

    /// Run triad, dot, the scans and sort at each size, and the team rows from many short rows to few long ones
    #[arg(long)]
    sweep: bool,

    /// Give no point of a sweep more than 2^POWER elements [default: 30 on a GPU, 28 on the CPU]
    #[arg(long, value_name = "POWER", requires = "sweep", value_parser = value_parser!(u32).range(12..=30))]
    largest: Option<u32>,
}

impl Options {
    fn cases(&self, scale: Scale) -> Outcome<Vec<Case>> {
        let rows = self.selection.rows().into_iter();
        if !self.sweep {
            return Ok(rows.map(|row| row.at(scale)).collect());
        }
        let cases: Vec<Case> = rows.flat_map(|row| sweep::cases(row, scale, self.largest)).collect();
        if cases.is_empty() { Err("none of those rows has a sweep".into()) } else { Ok(cases) }
    }
}

fn main() -> ExitCode {
    harness::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> Outcome<()> {
    if options.selection.wants_cpu() {
        cpu::compare(options)?;
    }
    if options.selection.wants_cuda() {
        gpu::compare(options)?;
    }
    if options.selection.wants_opencl() {
        let scale = options.selection.scale("opencl");
        let job = |case: Case| -> backends::Job<'_> {
            let name = if options.sweep { sweep::label(case) } else { case.row.name() };
            (name, case.calls, Box::new(move |space| suite::kernels::prepare(space, case)))
        };
        backends::compare(method::METHOD, scale, options.cases(scale)?.into_iter().map(job))?;
    }
    Ok(())
}
