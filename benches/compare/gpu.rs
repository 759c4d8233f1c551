//! The GPU table: einkorn beside native CUDA, and beside the recorded times of Kokkos.

use std::iter::zip;
use std::path::PathBuf;
use std::process::Command;
use std::thread::{self, ScopedJoinHandle};

use einkorn::prelude::Space;

use crate::bars::{self, Recorded};
use crate::method::Measurement;
use crate::native::PeerRun;
use crate::suite::Outcome;
use crate::suite::reference::Reference;
use crate::suite::row::{Case, Row, Scale};
use crate::{Options, machine, markdown, subject, toolchain};

const COLUMNS: [&str; 7] =
    ["Row", "einkorn", "Native", "Native, recorded", "÷ faster native", "Kokkos, recorded", "÷ Kokkos"];

pub fn compare(options: &Options) -> Outcome<()> {
    let space: Space = einkorn::cuda(0)?;
    let scale: Scale = options.scale("cuda");
    let cases: Vec<Case> = options.cases(scale);
    let references: Vec<Reference> = cases.iter().map(|&case| Reference::new(case)).collect();

    // nvcc takes longer than all of einkorn's rows, and needs only one core.
    let (times, executable): (Outcome<Vec<Option<f64>>>, Outcome<PathBuf>) = thread::scope(|scope| {
        let build: ScopedJoinHandle<'_, Outcome<PathBuf>> =
            scope.spawn(|| (options.cuda_peer.clone()).map_or_else(|| toolchain::CUDA.build(), Ok));
        let times: Outcome<Vec<Option<f64>>> =
            zip(&cases, &references).map(|(&case, reference)| subject::measure(&space, case, reference)).collect();
        (times, build.join().expect("the build does not panic"))
    });
    let times: Vec<Option<f64>> = times?;
    // One process runs every row, because each would spend most of its time starting CUDA.
    let peer: PeerRun = PeerRun::new(Command::new(executable?), &cases)?;

    let title: String = format!("GPU: {}, hosted by {}", peer.machine, machine::cpu_model());
    markdown::begin(&title, scale, &COLUMNS);
    for ((case, reference), einkorn) in zip(zip(cases, &references), times) {
        let recorded: Option<Recorded> = bars::recorded(&peer.machine, case.row).filter(|_| scale == Scale::Gpu);
        print_row(case.row, einkorn, peer.best(case, reference)?, recorded);
    }
    println!(
        "\nRecorded times come from earlier runs on an H100 or H200. A native one is shown, and \
         sets the bar, where it beats this run's.\n"
    );
    Ok(())
}

fn print_row(row: Row, einkorn: Option<f64>, native: &Measurement, recorded: Option<Recorded>) {
    let record: Option<f64> =
        (recorded.and_then(|recorded| recorded.native)).filter(|&seconds| seconds < native.seconds);
    let fastest: f64 = record.unwrap_or(native.seconds);
    let kokkos: Option<f64> = recorded.map(|recorded| recorded.kokkos);
    let native_time: String = markdown::time(native.seconds);
    markdown::line(&[
        Some(row.name()),
        einkorn.map(markdown::time),
        Some(format!("{native_time} ({})", native.variant)),
        record.map(markdown::time),
        einkorn.map(|time| markdown::verdict(time / fastest, bars::native(row))),
        kokkos.map(markdown::time),
        (einkorn.zip(kokkos)).map(|(time, kokkos)| markdown::verdict(time / kokkos, bars::KOKKOS)),
    ]);
}
