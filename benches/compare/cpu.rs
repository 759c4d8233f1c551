//! The CPU table: einkorn beside OpenMP and rayon.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use einkorn::prelude::Space;

use crate::method::Measurement;
use crate::native::PeerRun;
use crate::suite::Outcome;
use crate::suite::reference::Reference;
use crate::suite::row::{Case, Scale};
use crate::{Options, bars, machine, markdown, rayon_peer, subject, toolchain};

const COLUMNS: [&str; 7] = ["Row", "einkorn", "OpenMP", "rayon", "÷ OpenMP", "÷ rayon", "÷ faster peer"];

pub fn compare(options: &Options) -> Outcome<()> {
    let space: Space = einkorn::cpu();
    let scale: Scale = options.scale("cpu");
    let executable: PathBuf = match &options.openmp_peer {
        Some(prebuilt) => prebuilt.clone(),
        None => toolchain::OPENMP.build()?,
    };
    let threads: String = PeerRun::new(openmp(&executable), &[])?.machine;
    let title: String = format!("CPU: {}, {threads}", machine::cpu_model());
    markdown::begin(&title, scale, &COLUMNS);

    // The three sides of a row run back to back, so that a change in the machine's load hits all.
    let mut against_openmp: Vec<f64> = Vec::new();
    for case in options.cases(scale) {
        against_openmp.extend(compare_row(&space, &executable, case)?);
    }
    if !against_openmp.is_empty() {
        let rows: usize = against_openmp.len();
        let mean: f64 = (against_openmp.iter().product::<f64>()).powf(1.0 / rows as f64);
        let verdict: String = markdown::verdict(mean, bars::CPU_MEAN);
        println!("\nThe geometric mean of einkorn ÷ OpenMP, over {rows} of the rows: {verdict}");
    }
    println!();
    Ok(())
}

/// Prints a row, and gives einkorn's time as a multiple of OpenMP's.
fn compare_row(space: &Space, executable: &Path, case: Case) -> Outcome<Option<f64>> {
    let reference: Reference = Reference::new(case);
    let peer: PeerRun = PeerRun::new(openmp(executable), &[case])?;
    let openmp: f64 = peer.best(case, &reference)?.seconds;
    let rayon: Measurement = rayon_peer::measure(case)?;
    reference.check(&rayon.variant, &rayon.answer)?;
    let einkorn: Option<f64> = subject::measure(space, case, &reference)?;

    let faster: f64 = openmp.min(rayon.seconds);
    markdown::line(&[
        Some(case.row.name()),
        einkorn.map(markdown::time),
        Some(markdown::time(openmp)),
        Some(markdown::time(rayon.seconds)),
        einkorn.map(|time| markdown::ratio(time / openmp)),
        einkorn.map(|time| markdown::ratio(time / rayon.seconds)),
        einkorn.map(|time| markdown::verdict(time / faster, bars::CPU_ROW)),
    ]);
    Ok(einkorn.map(|time| time / openmp))
}

/// The peer, with as many threads as rayon has, bound unless the environment says otherwise.
fn openmp(executable: &Path) -> Command {
    let mut command: Command = Command::new(executable);
    command.env("OMP_NUM_THREADS", rayon::current_num_threads().to_string());
    if env::var_os("OMP_PROC_BIND").is_none() {
        command.env("OMP_PROC_BIND", "spread");
    }
    command
}
