//! Runs every program on one space, and in plain Rust.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use einkorn::prelude::*;
use einkorn::{CpuCode, ErrorKind, Result};

use crate::input::{Input, inputs};
use crate::programs::{COLUMNS, GROUPS, Group, Job, Plain, Row, VIEW_INDEX};

/// A fault ends its launch, so each needs one of its own.
const FAULTS_PER_PROGRAM: usize = 3;

/// Whole gangs of any width, and too few items for the CPU to time its gangs against its scalar code.
const BATCH: usize = 64;

/// One way to run the programs.
pub struct Way {
    pub name: String,
    space: Space,
    /// The jobs in each launch.
    batch: usize,
    /// Whether a launch reports the first of its faults.
    is_ordered: bool,
}

impl Way {
    /// The CPU has its closure, and compiled code with lanes and without.
    pub fn all_of(space: Space) -> Result<Vec<Self>> {
        if space.name() != "cpu" {
            return Ok(vec![Self { name: space.name().to_owned(), space, batch: BATCH, is_ordered: false }]);
        }
        let way = |(name, code, batch)| {
            Ok(Self { name: format!("cpu, {name}"), space: einkorn::cpu_with_code(1, code)?, batch, is_ordered: true })
        };
        [("closure", CpuCode::Closure, BATCH), ("scalar", CpuCode::Compiled, 1), ("lanes", CpuCode::Compiled, BATCH)]
            .into_iter()
            .map(way)
            .collect()
    }
}

/// The trace of a run, and its row of the view.
type Outcome = (u64, [i64; COLUMNS]);

#[derive(Default)]
pub struct Tally {
    pub programs: usize,
    pub kernels: usize,
    pub results: usize,
    pub faults: usize,
    pub launches: usize,
    pub differences: Vec<String>,
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, kernels, results, faults, launches, differences } = self;
        write!(formatter, "{results} results and {faults} faults of {programs} programs, and {launches} launches, ")?;
        write!(formatter, "compared in {kernels} kernels: {} differences", differences.len())?;
        differences.iter().take(10).try_for_each(|difference| write!(formatter, "\n  {difference}"))
    }
}

pub fn compare(way: &Way) -> Tally {
    let mut tally = Tally::default();
    GROUPS.iter().for_each(|group| compare_group(way, group, &mut tally));
    crate::launches::compare(&way.space, &mut tally);
    tally
}

fn compare_group(way: &Way, group: &Group, tally: &mut Tally) {
    let (mut jobs, mut expected, mut faulting) = (Vec::new(), Vec::new(), Vec::new());
    for &(seed, program) in group.programs {
        let mut panics = Vec::new();
        for input in inputs() {
            match in_plain_rust(program, &input) {
                Ok(outcome) => {
                    jobs.push(Job { seed, input });
                    expected.push(outcome);
                }
                Err(message) => panics.push((Job { seed, input }, message)),
            }
        }
        let step = panics.len().div_ceil(FAULTS_PER_PROGRAM).max(1);
        faulting.extend(panics.into_iter().step_by(step));
    }
    tally.programs += group.programs.len();
    tally.kernels += 1;
    tally.results += jobs.len();
    tally.faults += faulting.len();

    let mut differ = |job: &Job, found: &dyn fmt::Debug, expected: &dyn fmt::Debug| {
        tally
            .differences
            .push(format!("seed {} gives {found:?}, and Rust {expected:?}, for {:?}", job.seed, job.input));
    };
    let (space, mut failure) = (&way.space, None);
    for start in (0..jobs.len()).step_by(way.batch) {
        // The last batch is filled up from the first, so that none of its jobs is left to scalar code.
        let numbers = (start..start + way.batch).map(|number| number % jobs.len()).collect::<Vec<_>>();
        let all = launch(space, group, &numbers.iter().map(|&number| jobs[number]).collect::<Vec<_>>());
        for (row, number) in numbers.into_iter().enumerate() {
            // If the launch failed, the job that is to blame may fail alone too.
            let alone = || launch(space, group, &[jobs[number]]).map(|outcomes| outcomes[0]);
            let found = all.as_ref().map_or_else(|_| alone(), |outcomes| Ok(outcomes[row]));
            if found.as_ref().ok() != Some(&expected[number]) {
                differ(&jobs[number], &found, &expected[number]);
            }
        }
        failure = failure.or(all.err());
    }
    for (number, (job, message)) in faulting.iter().enumerate() {
        // Around the job are others of its program that end well, and after it one that has a fault of its own.
        let from = jobs.iter().position(|other| other.seed == job.seed).unwrap_or(0);
        let mut batch = jobs.iter().cycle().skip(from).take(way.batch - 1).copied().collect::<Vec<_>>();
        let row = 5 * number % (batch.len() + 1);
        batch.insert(row, *job);
        if let Some(next) = batch.get_mut(row + 1).filter(|_| way.is_ordered) {
            *next = faulting[(number + faulting.len() - 1) % faulting.len()].0;
        }
        let is_the_cause = |text: String| {
            text.contains(&format!(", in iteration {row}: "))
                && (text.ends_with(message) || (message == VIEW_INDEX && text.contains(VIEW_INDEX)))
        };
        match launch(space, group, &batch) {
            Err(error) if error.kind() == ErrorKind::Fault && is_the_cause(error.to_string()) => {}
            found => differ(job, &found.map(|outcomes| outcomes[row]), message),
        }
    }
    if let Some(error) = failure {
        tally.differences.push(format!("the kernel that starts with seed {} failed: {error}", group.programs[0].0));
    }
}

fn first_row(input: &Input) -> [i64; COLUMNS] {
    std::array::from_fn(|column| input.words[column].cast_signed())
}

fn in_plain_rust(program: Plain, input: &Input) -> std::result::Result<Outcome, String> {
    let (mut row, mut trace) = (Row(first_row(input)), 0);
    match panic::catch_unwind(AssertUnwindSafe(|| program(input, 0, &mut row, &mut trace))) {
        Ok(()) => Ok((trace, row.0)),
        Err(payload) => Err(match payload.downcast::<String>() {
            Ok(text) => *text,
            Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
        }),
    }
}

fn launch(space: &Space, group: &Group, jobs: &[Job]) -> Result<Vec<Outcome>> {
    let rows = jobs.iter().flat_map(|job| first_row(&job.input)).collect::<Vec<_>>();
    let mut memory = View::from_slice(space, "memory", [jobs.len(), COLUMNS], &rows)?;
    let jobs = View::from_slice(space, "jobs", [jobs.len()], jobs)?;
    let traces = (group.launch)(space, &jobs, &mut memory)?.to_vec()?;
    Ok(traces.into_iter().zip(memory.to_vec()?.as_chunks().0.iter().copied()).collect())
}
