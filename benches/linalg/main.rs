//! Sparse products, CG, `gemm` and multigrid, beside cuSPARSE, cuBLAS, OpenMP and pyamg.
//!
//! ```sh
//! cargo bench --bench linalg --features cuda  # the peers need g++, nvcc, and a `python3` or `$PYTHON` with pyamg
//! ```

#[expect(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../common/mod.rs"]
mod common;
#[path = "../harness/mod.rs"]
mod harness;
mod matrices;
mod multigrid;
mod rows;

use std::process::{Command, ExitCode};

use clap::Parser;
use einkorn::prelude::*;

use common::Outcome;
use harness::native::PeerRun;
use harness::options::Selection;
use harness::toolchain::sources;
use harness::{machine, markdown, threads};
use rows::{METHOD, Row};

#[derive(Parser)]
#[command(name = "linalg", about = "Times sparse products, CG, gemm and multigrid beside their peers")]
struct Options {
    #[command(flatten)]
    selection: Selection<Row>,
}

/// `bar` gives the most that a row's ratio should be, and `mean_bar` that of the sparse products' geometric mean.
fn table(
    selection: &Selection<Row>,
    space: &Space,
    rows: &[Row],
    peer: Command,
    bar: fn(Row) -> f64,
    mean_bar: f64,
) -> Outcome<()> {
    let scale = selection.scale(space.name());
    let peer = PeerRun::new(peer, METHOD, rows.iter().map(|row| row.job(scale)))?;
    let title = if space.name() == "cpu" { threads::title() } else { machine::gpu_title(&peer.machine) };
    markdown::begin(&title, METHOD, scale, &["Row", "einkorn", "Peer", "÷ peer"]);
    let mut logs = Vec::new();
    for (number, &row) in rows.iter().enumerate() {
        let (seconds, reference) = row.measure(space, &row.job(scale))?;
        let best = peer.best(number, &reference)?;
        let ratio = seconds / best.seconds;
        markdown::line(&[
            row.name(),
            markdown::time(seconds),
            markdown::measurement(best),
            markdown::verdict(ratio, bar(row)),
        ]);
        logs.extend(row.is_product().then(|| ratio.ln()));
    }
    if !logs.is_empty() {
        let mean = markdown::verdict((logs.iter().sum::<f64>() / logs.len() as f64).exp(), mean_bar);
        markdown::line(&["Geometric mean of the products".to_owned(), String::new(), String::new(), mean]);
    }
    println!();
    Ok(())
}

fn run(selection: &Selection<Row>) -> Outcome<()> {
    let rows: Vec<_> = selection.rows().into_iter().filter(|&row| row != Row::Multigrid).collect();
    let products: Vec<_> = rows.iter().copied().filter(|row| row.is_product()).collect();
    if selection.wants_cpu() && !products.is_empty() {
        let peer = selection.openmp_peer(sources!["linalg/openmp.cpp", "linalg/matrices.hpp"], &[])?;
        table(selection, &einkorn::cpu(), &products, threads::openmp(&peer), |_| 0.9, 0.9)?;
    }
    if selection.wants_cuda() && !rows.is_empty() {
        let peer =
            selection.cuda_peer(sources!["linalg/cuda.cu", "linalg/matrices.hpp"], &["-lcusparse", "-lcublas"])?;
        let bar = |row| match row {
            Row::Cg | Row::CgSmall => 0.85,
            Row::Gemm => 1.5,
            _ => 1.25,
        };
        table(selection, &einkorn::cuda(0)?, &rows, Command::new(peer), bar, 1.0)?;
    }
    if selection.wants_cpu() && selection.rows().contains(&Row::Multigrid) {
        let title = format!("Multigrid: one thread of {}", machine::cpu_model());
        multigrid::table(&einkorn::cpu_with_threads(1)?, selection.scale("cpu"), &title)?;
    }
    if selection.wants_cuda() && selection.rows().contains(&Row::Multigrid) {
        multigrid::table(&einkorn::cuda(0)?, selection.scale("cuda"), "Multigrid: GPU")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    harness::exit_code(run(&Options::parse().selection))
}
