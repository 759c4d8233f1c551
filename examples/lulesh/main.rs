//! LULESH 2.0, LLNL's model of a shock hydrodynamics code: a blast wave on a mesh of hexahedra that moves with it.
//!
//! ```sh
//! cargo run --release --example lulesh
//! cargo run --release --example lulesh --features cuda -- -s 150 -i 200
//! ```

#![forbid(unsafe_code)]

mod domain;
mod eos;
mod hex;
mod leapfrog;
mod mesh;
mod outcome;
mod simulation;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use outcome::Outcome;
use simulation::{STOP_TIME, Simulation, Style};

/// The first steps compile the kernels, and are left out of the time for a step.
const UNTIMED_STEPS: usize = 3;
const PROGRESS_UNITS: u64 = 1000;

/// Runs the Sedov blast problem, and checks the published answers for sizes 10 and 30.
#[derive(Parser)]
#[command(name = "lulesh")]
struct Options {
    /// The elements along each edge of the cube
    #[arg(short, long, default_value_t = 30, value_parser = value_parser!(u16).range(1..=800))]
    size: u16,

    /// Stop after this many steps [default: at the problem's end]
    #[arg(short, long, value_name = "STEPS")]
    iterations: Option<usize>,

    /// Where to run: a name such as cpu or cuda:1 [default: EINKORN_SPACE, else a GPU if there is one, else the CPU]
    #[arg(long, value_name = "NAME")]
    space: Option<String>,

    /// Keep each element in one piece, and launch each kernel, with no recording
    #[arg(long)]
    plain: bool,

    /// Fuse multiplies and adds, so that the digest can differ between spaces
    #[arg(long)]
    fast_math: bool,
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

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let space = options.space.as_deref().map_or_else(einkorn::default_space, einkorn::space)?;
    let (space, size) = (if options.fast_math { space.with_fast_math() } else { space }, usize::from(options.size));
    let mut simulation = Simulation::new(&space, size, if options.plain { Style::Plain } else { Style::Tuned })?;
    let most = options.iterations.unwrap_or(usize::MAX);
    let progress =
        ProgressBar::new(PROGRESS_UNITS).with_style(ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left")?);
    let mut timed = Duration::ZERO;
    while !simulation.is_finished() && simulation.cycle < most {
        let started = Instant::now();
        simulation.step()?;
        if simulation.cycle > UNTIMED_STEPS {
            timed += started.elapsed();
        }
        let share = (simulation.time / STOP_TIME).max(simulation.cycle as f64 / most as f64);
        progress.set_position((share * PROGRESS_UNITS as f64) as u64);
    }
    progress.finish_and_clear();

    let outcome = Outcome::of(&simulation, size)?;
    let Outcome { steps, origin_energy, asymmetry, digest } = outcome;
    let each = (steps > UNTIMED_STEPS).then(|| 1e3 * timed.as_secs_f64() / (steps - UNTIMED_STEPS) as f64);
    println!(
        "{}: {steps} steps of {size}^3 elements{}",
        space.name(),
        each.map(|each| format!(", {each:.4} ms each")).unwrap_or_default()
    );
    println!("The energy at the origin is {origin_energy:.6e}, and the largest asymmetry {asymmetry:.1e}.");
    println!("The elements and the nodes have the digest {digest:016x}.");
    if simulation.is_finished() && outcome.check(size)? {
        println!("That is the published answer.");
    }
    Ok(())
}
