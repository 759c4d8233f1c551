//! Runs a C++ peer and reads its output, which `peers/common.hpp` describes.

use std::process::{Command, Output, Stdio};

use crate::method::{Measurement, RUNS, WARM_UPS};
use crate::suite::Outcome;
use crate::suite::answer::Answer;
use crate::suite::reference::Reference;
use crate::suite::row::Case;

/// All that one run of a peer measured.
pub struct PeerRun {
    /// What the peer says that it ran on.
    pub machine: String,
    /// Each measurement, with the name of its row.
    measurements: Vec<(String, Measurement)>,
}

impl PeerRun {
    pub fn new(mut peer: Command, cases: &[Case]) -> Outcome<PeerRun> {
        peer.args([WARM_UPS.to_string(), RUNS.to_string()]);
        for case in cases {
            peer.arg(case.row.name());
            peer.args([case.size.to_string(), case.calls.to_string()]);
        }
        let program: String = peer.get_program().display().to_string();
        let output: Output =
            (peer.stderr(Stdio::inherit()).output()).map_err(|error| format!("cannot start {program}: {error}"))?;
        if !output.status.success() {
            return Err(format!("{program} failed ({})", output.status).into());
        }
        PeerRun::parse(&output.stdout).ok_or_else(|| format!("{program} did not print what a peer prints").into())
    }

    fn parse(output: &[u8]) -> Option<PeerRun> {
        let (first, rest): (&str, &str) = str::from_utf8(output).ok()?.split_once('\n')?;
        Some(PeerRun {
            machine: first.strip_prefix("machine\t")?.to_owned(),
            measurements: rest.lines().map(parse_line).collect::<Option<_>>()?,
        })
    }

    /// The fastest variant of a row. Fails if any variant's answer is wrong.
    pub fn best(&self, case: Case, reference: &Reference) -> Outcome<&Measurement> {
        let name: String = case.row.name();
        let variants = (self.measurements.iter()).filter(|(row, _)| *row == name).map(|(_, measurement)| measurement);
        for measurement in variants.clone() {
            let side: String = format!("the C++ peer ({})", measurement.variant);
            reference.check(&side, &measurement.answer)?;
        }
        (variants.min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
            .ok_or_else(|| format!("the C++ peer gave no time for {name}").into())
    }
}

fn parse_line(line: &str) -> Option<(String, Measurement)> {
    let fields: Vec<&str> = line.split('\t').collect();
    let [row, variant, seconds, values @ ..] = fields.as_slice() else {
        return None;
    };
    let values: Option<Vec<f64>> = values.iter().map(|value| value.parse().ok()).collect();
    let measurement: Measurement =
        Measurement { variant: variant.to_string(), seconds: seconds.parse().ok()?, answer: Answer(values?) };
    Some((row.to_string(), measurement))
}
