//! Solves the linear system of a Matrix Market file, by a method that suits the matrix.
//!
//! ```sh
//! cargo run --release --example solve -- A.mtx --rhs b.npy --out x.npy
//! ```

mod matching;
mod methods;
mod right_side;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use einkorn::linalg::{Complex, MatrixMarket, Scalar};
use einkorn::prelude::*;

#[derive(Parser)]
#[command(name = "solve", about = "Solves A x = b to a relative residual of 1e-8, or fails")]
struct Options {
    /// The matrix A: a Matrix Market file, plain or compressed with gzip
    matrix: PathBuf,

    /// The right side b: an .npy file, or a Matrix Market file of one column [default: all ones]
    #[arg(long, value_name = "FILE")]
    rhs: Option<PathBuf>,

    /// Write x to this .npy file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Give up on a method after this many iterations
    #[arg(long, value_name = "COUNT", default_value_t = 10_000)]
    max_iterations: usize,
}

fn main() -> Result<()> {
    let options = Options::parse();
    run(&einkorn::default_space()?, &options)
}

fn run(space: &Space, options: &Options) -> Result<()> {
    let file = MatrixMarket::read(&options.matrix)?;
    let ([rows, columns], name) = (file.shape(), options.matrix.display());
    ensure!(rows == columns, "the matrix in `{name}` is {rows} by {columns}, and must be square");
    ensure!(file.entry_count() >= rows, "the matrix in `{name}` is singular: it has fewer entries than rows");
    let b = match &options.rhs {
        Some(path) => right_side::read(path, rows)?,
        None => vec![Complex::ONE; rows],
    };
    if file.is_complex() || b.iter().any(|value| value.im != 0.0) {
        solve::<Complex<f64>>(space, file, &b, options)
    } else {
        solve::<f64>(space, file, &b, options)
    }
}

fn solve<T: Scalar>(space: &Space, file: MatrixMarket, b: &[Complex<f64>], options: &Options) -> Result<()> {
    let (a, rows) = (file.to_csr::<T>(space)?, b.len());
    drop(file);
    let b = View::from_fn(space, "b", [rows], |[i]| T::from_parts(b[i].re, b[i].im))?;
    let kind = if T::IS_COMPLEX { "complex" } else { "real" };
    println!("{rows} {kind} unknowns and {} entries, on {}", a.entry_count(), space.name());

    let started = Instant::now();
    let (method, report, x) = methods::solve(&a, &b, options.max_iterations)?;
    println!("method:        {method}");
    println!("iterations:    {}", report.iterations);
    println!("true residual: {:.3e}", report.residual);
    println!("time:          {:.3} s", started.elapsed().as_secs_f64());
    if let Some(path) = &options.out {
        einkorn::io::write_npy(path, &x)?;
    }
    Ok(())
}
