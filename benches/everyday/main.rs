//! Runs everyday kernels, each written as a user first would, beside the same loops in C++.
//!
//! ```sh
//! cargo bench --bench everyday
//! cargo bench --bench everyday --features cuda -- cuda euler forces
//! ```
//!
//! To add a row, write its function in one family here and in `peers/everyday`, and name it in `rows.rs` and in
//! `peers/everyday/main.cpp`. A wrong answer is a failure. A missed bar is only reported, since times are noisy.

#[path = "../suite/backends.rs"]
mod backends;
#[expect(dead_code, reason = "the peer gives the right answers here, so nothing samples a reference on the host")]
#[path = "../common/mod.rs"]
mod common;
mod data;
#[path = "../harness/mod.rs"]
mod harness;
mod kernels;
mod measure;
mod report;
mod row;
mod rows;
#[path = "../suite/workload.rs"]
mod workload;

use std::process::{Command, ExitCode};

use clap::Parser;

use common::Outcome;
use harness::native::PeerRun;
use harness::options::Selection;
use harness::toolchain::{SourceFile, sources};
use harness::{machine, threads};
use measure::{METHOD, measure};
use report::Report;
use row::Row;

const PEER: &[SourceFile] = sources![
    "everyday/main.cpp",
    "everyday/loops.hpp",
    "everyday/loops_cuda.cuh",
    "everyday/loops_openmp.hpp",
    "everyday/problem.hpp",
    "everyday/arithmetic.hpp",
    "everyday/irregular.hpp",
    "everyday/matrices.hpp",
    "everyday/reductions.hpp",
    "everyday/stencils.hpp",
    "everyday/streaming.hpp",
];

/// Runs everyday kernels beside C++ with OpenMP and CUDA C++.
///
/// The C++ peers are built on first use, with g++ and nvcc, or with the compilers that CXX and NVCC
/// name. RAYON_NUM_THREADS sets the number of threads for both CPU sides, and the sizes grow with it.
#[derive(Parser)]
#[command(name = "everyday")]
struct Options {
    #[command(flatten)]
    selection: Selection<Row>,
}

fn main() -> ExitCode {
    harness::exit_code(run(&Options::parse().selection))
}

fn run(selection: &Selection<Row>) -> Outcome<()> {
    if selection.wants_cpu() {
        on_cpu(selection)?;
    }
    if selection.wants_cuda() {
        on_gpu(selection)?;
    }
    if selection.wants_opencl() {
        on_opencl(selection)?;
    }
    Ok(())
}

fn on_cpu(selection: &Selection<Row>) -> Outcome<()> {
    let space = einkorn::cpu();
    let scale = selection.scale("cpu");
    // With fast math, glibc's headers offer its vector math functions, which g++ links by itself.
    let executable = selection.openmp_peer(PEER, &["-ffast-math"])?;
    let mut report = Report::begin(&threads::title(), scale, report::OPENMP);
    for row in selection.rows() {
        // The sides of a row run back to back, so that a change in the machine's load hits both.
        let peer = PeerRun::new(threads::openmp(&executable), METHOD, [row.job(scale)])?;
        report.add(&row, &measure(&space, &row, scale, &peer, 0)?);
    }
    report.end();
    Ok(())
}

fn on_gpu(selection: &Selection<Row>) -> Outcome<()> {
    let space = einkorn::cuda(0)?;
    let scale = selection.scale("cuda");
    let executable = selection.cuda_peer(PEER, &["--x=cu", "--extended-lambda"])?;
    let rows = selection.rows();
    // One process runs every row, because each would spend most of its time starting CUDA.
    let peer = PeerRun::new(Command::new(executable), METHOD, rows.iter().map(|row| row.job(scale)))?;
    let mut report = Report::begin(&machine::gpu_title(&peer.machine), scale, report::CUDA);
    for (job, row) in rows.iter().enumerate() {
        report.add(row, &measure(&space, row, scale, &peer, job)?);
    }
    report.end();
    Ok(())
}

/// Every row has the same bits here.
fn on_opencl(selection: &Selection<Row>) -> Outcome<()> {
    const BAR: f64 = 1.15;
    let scale = selection.scale("opencl");
    let job = |row: Row| -> backends::Job<'_> {
        (row.name.to_owned(), row.calls(scale), Box::new(move |space| (row.prepare)(space, row.size(scale))))
    };
    let ratios = backends::compare(METHOD, scale, selection.rows().into_iter().map(job))?;
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nThe geometric mean of {} rows: {}\n", ratios.len(), harness::markdown::verdict(mean, BAR));
    Ok(())
}
