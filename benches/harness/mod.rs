//! What the benchmarks that run einkorn beside C++ share: the command line, the peers, the timing and the report.

pub mod machine;
pub mod markdown;
pub mod method;
pub mod native;
pub mod options;
pub mod threads;
pub mod toolchain;

use std::process::ExitCode;

use crate::common::Outcome;

/// Prints the error, if there is one.
pub fn exit_code(outcome: Outcome<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
