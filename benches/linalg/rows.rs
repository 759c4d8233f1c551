//! The rows, and einkorn's side of each.

use clap::ValueEnum;
use einkorn::linalg::{Csr, Outcome as Ending, SolveError, Solver, gemm};
use einkorn::prelude::*;

use crate::common::Outcome;
use crate::common::answer::Answer;
use crate::common::random::uniform;
use crate::common::reference::Reference;
use crate::common::scale::Scale;
use crate::harness::method::{Method, timed};
use crate::harness::native::PeerJob;
use crate::matrices::Pattern;

pub const METHOD: Method = Method { warm_ups: 2, runs: 7 };

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Row {
    /// A product with a stencil of 7 points
    Stencil7,
    /// A product with a stencil of 27 points
    Stencil27,
    /// A product with an irregular mesh, of about 15 entries a row
    Mesh,
    /// The same with three unknowns at each node
    Elasticity,
    /// A product whose row lengths follow a power law
    PowerLaw,
    /// The same, with a few rows that hold most entries
    Hubs,
    /// Iterations of plain CG on a large Poisson problem
    Cg,
    /// The same on one that fits a GPU's cache
    CgSmall,
    /// A dense product of `f32`s
    Gemm,
    /// CG with multigrid, set-up included
    Multigrid,
}

impl Row {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no row is hidden").get_name().to_owned()
    }

    pub fn is_product(self) -> bool {
        !matches!(self, Row::Cg | Row::CgSmall | Row::Gemm | Row::Multigrid)
    }

    pub fn job(self, scale: Scale) -> PeerJob {
        let (row, [gpu, cpu, small], width) = match self {
            Row::Stencil7 => ("star", [256, 200, 12], 1),
            Row::Stencil27 => ("cube", [160, 128, 12], 1),
            Row::Mesh => ("mesh", [192, 160, 12], 1),
            Row::Elasticity => ("mesh", [96, 72, 8], 3),
            Row::PowerLaw => ("power_law", [1 << 22, 1 << 22, 1 << 11], 1),
            Row::Hubs => ("hubs", [1 << 21, 1 << 21, 1 << 11], 1),
            Row::Cg => ("cg", [256, 0, 32], 50),
            Row::CgSmall => ("cg", [64, 0, 24], 50),
            Row::Gemm => ("gemm", [4096, 0, 100], 1),
            Row::Multigrid => unreachable!("multigrid has a table of its own"),
        };
        let size = match scale {
            Scale::Gpu => gpu,
            Scale::Cpu => cpu,
            Scale::Small => small,
        };
        PeerJob {
            row: row.to_owned(),
            size,
            width,
            calls: if self.is_product() && scale == Scale::Gpu { 10 } else { 1 },
        }
    }

    /// The seconds of one call, and its answer, which a peer's must match.
    pub fn measure(self, space: &Space, job: &PeerJob) -> Outcome<(f64, Reference)> {
        let PeerJob { size, width, .. } = *job;
        let product = |pattern: Pattern| product(&pattern.matrix(space)?, job.calls);
        let ((seconds, answer), tolerance) = match self {
            Row::Stencil7 => (product(Pattern::Star { edge: size })?, 1e-9),
            Row::Stencil27 => (product(Pattern::Cube { edge: size })?, 1e-11),
            Row::Mesh | Row::Elasticity => (product(Pattern::Mesh { edge: size, unknowns: width })?, 1e-11),
            Row::PowerLaw => (product(Pattern::PowerLaw { rows: size })?, 1e-11),
            Row::Hubs => (product(Pattern::Hubs { rows: size })?, 1e-11),
            Row::Cg | Row::CgSmall => (cg(&Pattern::Star { edge: size }.matrix(space)?, width)?, 1e-8),
            Row::Gemm => (dense_product(space, size)?, 1e-4),
            Row::Multigrid => unreachable!("multigrid has a table of its own"),
        };
        Ok((seconds, Reference::relative(self.name(), answer.0, tolerance)))
    }
}

/// A random vector and a vector of zeros.
pub fn vectors(a: &Csr<f64>) -> Outcome<(View<f64, 1>, View<f64, 1>)> {
    let (space, len) = (a.space(), a.shape()[0]);
    Ok((space.parallel_map("random", 0..len, kernel!(|i| uniform(1, i)))?, View::zeros(space, "result", [len])?))
}

fn product(a: &Csr<f64>, calls: u32) -> Outcome<(f64, Answer)> {
    let (x, mut y) = vectors(a)?;
    let seconds = METHOD.median(|| {
        timed(|| {
            (0..calls).try_for_each(|_| a.multiply(&x, &mut y))?;
            Ok(a.space().fence()?)
        })
    })?;
    Ok((seconds / f64::from(calls), Answer::of(&y, Layout::Right)?))
}

/// The time is that of a whole solve, with its allocations and its two true residuals. The peer only iterates.
fn cg(a: &Csr<f64>, iterations: usize) -> Outcome<(f64, Answer)> {
    let (b, mut x) = vectors(a)?;
    let seconds = METHOD.median(|| {
        x.fill(0.0)?;
        a.space().fence()?;
        timed(|| match Solver::cg().tolerance(0.0).max_iterations(iterations).solve(a, &b, &mut x) {
            Err(SolveError::NotConverged(report)) if report.outcome == Ending::IterationLimit => {
                Ok(a.space().fence()?)
            }
            other => Err(format!("CG ended early: {other:?}").into()),
        })
    })?;
    Ok((seconds, Answer::of(&x, Layout::Right)?))
}

fn dense_product(space: &Space, n: usize) -> Outcome<(f64, Answer)> {
    let random =
        |stream: u64| space.parallel_map("random", [0..n, 0..n], kernel!(|[i, j]| uniform(stream, i * n + j) as f32));
    let (a, b, mut c) = (random(1)?, random(2)?, View::zeros(space, "c", [n, n])?);
    let seconds = METHOD.median(|| timed(|| Ok(gemm(1.0, &a, &b, 0.0, &mut c).and_then(|()| space.fence())?)))?;
    Ok((seconds, Answer::of(&c, Layout::Right)?))
}
