//! The command line's choice of tables, rows and peers.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::toolchain::{self, SourceFile};
use crate::common::Outcome;
use crate::common::scale::Scale;

/// `R` names the rows.
#[derive(Args)]
pub struct Selection<R: ValueEnum + PartialEq + Send + Sync + 'static> {
    /// The tables and the rows to run [default: each table that this build has, with all its rows]
    #[arg(value_name = "cpu|cuda|opencl|ROW", value_parser = Choice::<R>::parse)]
    choices: Vec<Choice<R>>,

    /// Use tiny sizes, only to check the answers. A build without optimisation always does
    #[arg(long)]
    small: bool,

    /// Run this build of the OpenMP peer
    #[arg(long, value_name = "FILE")]
    openmp_peer: Option<PathBuf>,

    /// Run this build of the CUDA peer
    #[arg(long, value_name = "FILE")]
    cuda_peer: Option<PathBuf>,

    /// `cargo bench` passes this to every benchmark.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, PartialEq)]
enum Choice<R> {
    Cpu,
    Cuda,
    OpenCl,
    Row(R),
}

impl<R: ValueEnum> Choice<R> {
    fn parse(word: &str) -> Result<Choice<R>, String> {
        match word {
            "cpu" => Ok(Choice::Cpu),
            "cuda" => Ok(Choice::Cuda),
            "opencl" => Ok(Choice::OpenCl),
            _ => R::from_str(word, false).map(Choice::Row).map_err(|_| {
                let rows: Vec<PossibleValue> = R::value_variants().iter().filter_map(R::to_possible_value).collect();
                let names: Vec<&str> = rows.iter().map(PossibleValue::get_name).collect();
                format!("expected cpu, cuda, opencl or one of {}", names.join(", "))
            }),
        }
    }
}

impl<R: ValueEnum + PartialEq + Send + Sync + 'static> Selection<R> {
    pub fn wants_cpu(&self) -> bool {
        self.choices.contains(&Choice::Cpu) || !self.names_a_table()
    }

    pub fn wants_cuda(&self) -> bool {
        self.choices.contains(&Choice::Cuda) || (cfg!(feature = "cuda") && !self.names_a_table())
    }

    /// Whether the table of OpenCL against einkorn's CUDA backend is asked for.
    #[allow(dead_code, reason = "only some benchmarks have that table")]
    pub fn wants_opencl(&self) -> bool {
        self.choices.contains(&Choice::OpenCl)
    }

    fn names_a_table(&self) -> bool {
        self.choices.iter().any(|choice| !matches!(choice, Choice::Row(_)))
    }

    /// The rows that were named, or all if none was.
    pub fn rows(&self) -> Vec<R> {
        let any_named = self.choices.iter().any(|choice| matches!(choice, Choice::Row(_)));
        let chosen = |row: &&R| -> bool { !any_named || self.choices.contains(&Choice::Row(R::clone(row))) };
        R::value_variants().iter().filter(chosen).cloned().collect()
    }

    pub fn scale(&self, space: &str) -> Scale {
        if self.small { Scale::Small } else { Scale::for_space(space) }
    }

    /// The executable that was named, or else a build of `sources`.
    pub fn openmp_peer(&self, sources: &[SourceFile], extra_flags: &[&str]) -> Outcome<PathBuf> {
        self.openmp_peer.clone().map_or_else(|| toolchain::OPENMP.build(sources, extra_flags), Ok)
    }

    /// The executable that was named, or else a build of `sources`.
    pub fn cuda_peer(&self, sources: &[SourceFile], extra_flags: &[&str]) -> Outcome<PathBuf> {
        self.cuda_peer.clone().map_or_else(|| toolchain::CUDA.build(sources, extra_flags), Ok)
    }
}
