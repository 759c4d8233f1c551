//! miniWeather, by Matthew Norman of Oak Ridge National Laboratory: dry, compressible air in a vertical
//! slice of the atmosphere, by fourth-order finite volumes.
//!
//! ```sh
//! cargo run --release --example weather
//! cargo run --release --example weather --features cuda -- --case collision --nx 400 --nz 200 --space all
//! ```

#![forbid(unsafe_code)]

mod air;
mod background;
mod canvas;
mod case;
mod diagnostics;
mod dynamics;
mod grid;
mod model;
mod options;
mod output;
mod picture;
mod state;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use einkorn::parity::{self, Agreement, Parity};
use einkorn::prelude::*;
use indicatif::{ProgressBar, ProgressStyle};

use diagnostics::Totals;
use grid::Grid;
use model::Model;
use options::Options;
use output::Folder;

/// The four variables, θ′, and the drifts of mass and energy.
type Outcome = (View<f64, 3>, View<f64, 2>, [f64; 2]);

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
    let spaces: Vec<Space> = options.spaces()?;
    let folder: Folder = Folder::create(&options.output)?;
    let title: String =
        format!("{}, {} x {} cells, t = {} s", options.case.name(), options.nx, options.nz, options.end_time());
    println!("{title}");

    let agreement: Agreement<Outcome> = Parity::on(spaces).check(|space| simulate(space, options))?;
    let (fields, theta, drifts): &Outcome = &agreement.result;
    if !drifts.iter().all(|drift| drift.is_finite()) {
        return Err("the flow became unstable, and its fields are no longer finite".into());
    }
    println!("The fields have the digest {:016x}.", parity::digest(fields)?);
    if agreement.spaces.len() > 1 {
        println!("They have {agreement}.");
    } else if options.compares_spaces() {
        println!("There is only one space, so no bits were compared.");
    }

    for (variable, name) in air::NAMES.iter().enumerate() {
        folder.write_npy(name, &fields.slice((variable, .., ..))?)?;
    }
    folder.write_npy("theta", theta)?;
    folder.write_png("theta", &theta.with_host(|theta| picture::draw(&title, theta))?)?;
    println!("Wrote theta.png and the fields to {}", options.output.display());
    Ok(())
}

/// Runs the case on one space, and prints its summary.
fn simulate(space: &Space, options: &Options) -> einkorn::Result<Outcome> {
    let grid: Grid = Grid::new(options.nx, options.nz);
    let mut model: Model = Model::new(space, grid, options.case)?;
    let before: Totals = model.totals()?;

    let progress: ProgressBar = progress_bar(space, grid.time_steps(options.end_time()).count());
    let started: Instant = Instant::now();
    for dt in grid.time_steps(options.end_time()) {
        model.step(dt)?;
        // A GPU's launches return early. Waiting now and then keeps the bar with the work.
        if model.steps().is_multiple_of(32) {
            space.fence()?;
            progress.set_position(model.steps() as u64);
        }
    }
    let after: Totals = model.totals()?;
    let seconds: f64 = started.elapsed().as_secs_f64();
    progress.finish_and_clear();

    let drift: Totals = after.drift_from(before);
    println!("{}: {} steps in {seconds:.3} s", space.name(), model.steps());
    println!("  mass   {:.14e} kg/m at the start, relative drift {:+.8e}", before.mass, drift.mass);
    println!("  energy {:.14e} J/m at the start, relative drift {:+.8e}", before.energy, drift.energy);
    Ok((model.fields()?, model.theta_perturbation()?, [drift.mass, drift.energy]))
}

fn progress_bar(space: &Space, steps: usize) -> ProgressBar {
    let style: ProgressStyle = ProgressStyle::with_template("{prefix} {wide_bar} step {pos} of {len}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style).with_prefix(space.name().to_owned())
}
