//! Kernels that rest on the library, beside hand-written CUDA: half precision, glam, and the hash map.
//!
//! ```sh
//! cargo bench --bench library --features cuda,glam,half
//! ```

#[expect(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../common/mod.rs"]
mod common;
#[expect(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../harness/mod.rs"]
mod harness;

use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};
use einkorn::collections::HashMap;
use einkorn::prelude::*;
use glam::{DMat3, DQuat, DVec3};
use half::f16;

use common::Outcome;
use common::answer::Answer;
use common::random::{bits, uniform};
use common::reference::Reference;
use common::scale::Scale;
use harness::markdown;
use harness::method::{Method, timed};
use harness::native::{PeerJob, PeerRun};
use harness::options::Selection;
use harness::toolchain::sources;

const METHOD: Method = Method { warm_ups: 2, runs: 9 };
const BAR: f64 = 1.15;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Row {
    /// a = b + s c, in `f16`
    HalfTriad,
    /// Each body's torque, from its orientation, its spin and an inertia tensor, in glam's `f64` types
    Torques,
    /// Counts in a hash map, of keys that all differ
    DistinctKeys,
    /// The same, where each key comes about 16 times
    RepeatedKeys,
}

impl Row {
    fn name(self) -> String {
        self.to_possible_value().expect("no row is hidden").get_name().to_owned()
    }

    /// A map's width is its capacity.
    fn job(self, scale: Scale) -> PeerJob {
        let size = if scale == Scale::Small { 1 << 12 } else { 1 << 24 };
        let (size, width) = match self {
            Row::HalfTriad => (16 * size, 0),
            Row::Torques => (size, 0),
            Row::DistinctKeys => (size, size),
            Row::RepeatedKeys => (size, size / 16),
        };
        PeerJob { row: self.name(), size, width, calls: 1 }
    }

    /// The seconds of one launch, and a sample of its result.
    fn measure(self, space: &Space, job: &PeerJob) -> Outcome<(f64, Answer)> {
        match self {
            Row::HalfTriad => half_triad(space, job.size),
            Row::Torques => torques(space, job.size),
            Row::DistinctKeys | Row::RepeatedKeys => inserts(space, job.size, job.width),
        }
    }
}

#[derive(Parser)]
#[command(name = "library", about = "Times half precision, glam and the hash map")]
struct Options {
    #[command(flatten)]
    selection: Selection<Row>,
}

fn seconds_of(space: &Space, launch: impl FnOnce() -> einkorn::Result<()>) -> Outcome<f64> {
    space.fence()?;
    timed(|| Ok(launch().and_then(|()| space.fence())?))
}

fn half_triad(space: &Space, n: usize) -> Outcome<(f64, Answer)> {
    let random = |stream: u64| space.parallel_map("input", 0..n, kernel!(|i| f16::from_f64(uniform(stream, i))));
    let (mut a, b, c, s) = (View::<f16, 1>::zeros(space, "a", [n])?, random(1)?, random(2)?, f16::from_f32(0.4));
    let seconds = METHOD
        .median(|| seconds_of(space, || space.parallel_for("triad", 0..n, kernel!(|i| a[i] = b[i] + s * c[i]))))?;
    Ok((seconds, Answer::of(&a, Layout::Right)?))
}

fn torques(space: &Space, n: usize) -> Outcome<(f64, Answer)> {
    let spin =
        space.parallel_map("spin", 0..n, kernel!(|i| DVec3::new(uniform(1, i), uniform(2, i), uniform(3, i))))?;
    let random = kernel!(|i| DQuat::from_xyzw(uniform(4, i), uniform(5, i), uniform(6, i), uniform(7, i)));
    let orientation = space.parallel_map("orientation", 0..n, random)?;
    let inertia = DMat3::from_cols_array(&[2.0, 0.1, 0.2, 0.1, 3.0, 0.3, 0.2, 0.3, 5.0]);
    let mut torque = View::<DVec3, 1>::zeros(space, "torque", [n])?;
    let each_body = kernel!(|i: usize| {
        let turn = orientation[i].normalize();
        let own = turn.inverse() * spin[i];
        torque[i] = turn * own.cross(inertia * own);
    });
    let seconds = METHOD.median(|| seconds_of(space, || space.parallel_for("torques", 0..n, each_body)))?;
    let lengths = space.parallel_map("lengths", 0..n, kernel!(|i| torque[i].length()))?;
    Ok((seconds, Answer::of(&lengths, Layout::Right)?))
}

fn inserts(space: &Space, n: usize, capacity: usize) -> Outcome<(f64, Answer)> {
    let pick = kernel!(|i| bits(2, if capacity == n { i } else { bits(1, i) as usize % capacity }));
    let keys = space.parallel_map("keys", 0..n, pick)?;
    let mut counts = HashMap::with_capacity(space, "counts", capacity, Sum)?;
    let seconds = METHOD.median(|| {
        counts.clear()?;
        seconds_of(space, || space.parallel_for("insert", 0..n, kernel!(|i| _ = counts.atomic_insert(keys[i], 1u32))))
    })?;
    let found = space.parallel_map("found", 0..n, kernel!(|i| counts.get(keys[i]).unwrap_or(0)))?;
    Ok((seconds, Answer::of(&found, Layout::Right)?))
}

fn run(selection: &Selection<Row>) -> Outcome<()> {
    if selection.wants_cpu() {
        let (space, scale) = (einkorn::cpu(), selection.scale("cpu"));
        println!("## {}\n", harness::threads::title());
        for row in selection.rows() {
            println!("- {}: {}", row.name(), markdown::time(row.measure(&space, &row.job(scale))?.0));
        }
        println!();
    }
    if selection.wants_cuda() {
        let (space, scale) = (einkorn::cuda(0)?, selection.scale("cuda"));
        let executable = selection.cuda_peer(sources!["library.cu"], &["--extended-lambda"])?;
        let peer =
            PeerRun::new(Command::new(executable), METHOD, selection.rows().into_iter().map(|row| row.job(scale)))?;
        markdown::begin(&peer.machine, METHOD, scale, &["Row", "einkorn", "CUDA", "÷ CUDA"]);
        for (number, row) in selection.rows().into_iter().enumerate() {
            let (seconds, answer) = row.measure(&space, &row.job(scale))?;
            // The peer fuses multiplies and adds.
            let tolerance = if row == Row::HalfTriad { 2e-3 } else { 1e-9 };
            let best = peer.best(number, &Reference::relative(row.name(), answer.0, tolerance))?;
            let verdict = markdown::verdict(seconds / best.seconds, BAR);
            markdown::line(&[row.name(), markdown::time(seconds), markdown::measurement(best), verdict]);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    harness::exit_code(run(&Options::parse().selection))
}
