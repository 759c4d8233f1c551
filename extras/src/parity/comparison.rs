//! Running a closure on several spaces, and comparing what it returns.

use std::fmt;

use super::column::Column;
use super::comparable::{self, Comparable};
use super::first_divergence;
use crate::{Error, ErrorKind, Result, Space};

/// The spaces to compare, each with the first, and the tolerance.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Each space, after the name that reports give it.
    spaces: Vec<(String, Space)>,
    /// How many units in the last place finite floats may differ by. `None` compares bits.
    pub ulps: Option<u64>,
}

impl Comparison {
    /// Adds a space. A name that is already taken gets a number.
    pub fn add(&mut self, name: String, space: Space) {
        let is_taken = self.spaces.iter().any(|(known, _)| *known == name);
        self.spaces.push((if is_taken { format!("{name} #{}", self.spaces.len() + 1) } else { name }, space));
    }

    /// Whether one of the spaces is a real GPU.
    pub fn has_gpu(&self) -> bool {
        self.spaces.iter().any(|(_, space)| space.device_info().is_some_and(|device| device.is_gpu))
    }

    /// The names of the spaces, as a list for a message.
    pub fn names(&self) -> String {
        list(self.spaces.iter().map(|(name, _)| name))
    }

    /// Runs `run` on each space, and compares the results.
    pub fn run<T: Comparable>(&self, run: impl Fn(&Space) -> Result<T>) -> Result<Agreement<T>> {
        let [(first_name, first), others @ ..] = &self.spaces[..] else {
            return Err(Error::new(ErrorKind::Unavailable, "there is no space to compare results on".to_owned()));
        };
        let run_on = |name: &str, space: &Space| -> Result<(Vec<Column>, T)> {
            let outcome = run(space).and_then(|result| space.fence().and(Ok((comparable::columns(&result)?, result))));
            outcome.map_err(|error| Error::new(error.kind(), format!("on `{name}`: {error}")))
        };
        let (expected, result) = run_on(first_name, first)?;
        let mut report = Vec::new();
        for (name, space) in others {
            let (found, names) = (run_on(name, space)?.0, [format!("`{first_name}`"), format!("`{name}`")]);
            let differ = |(a, b): (&Column, &Column)| a.difference(b, self.ulps, [&names[0], &names[1]]);
            let differences: Vec<String> = expected.iter().zip(&found).filter_map(differ).collect();
            if !differences.is_empty() {
                let by = self.ulps.map(|ulps| format!(" by more than {ulps} ULP")).unwrap_or_default();
                let (differences, cause) = (differences.join("\n  "), explain(first, space, &run));
                report.push(format!("`{name}` differs from `{first_name}`{by}:\n  {differences}\n  {cause}"));
            }
        }
        let spaces = self.spaces.iter().map(|(name, _)| name.clone()).collect();
        let agreement = Agreement { result, spaces, ran_on_gpu: self.has_gpu(), ulps: self.ulps };
        if report.is_empty() {
            return Ok(agreement);
        }
        Err(Error::new(ErrorKind::Mismatch, format!("{}\nit ran {}", report.join("\n"), agreement.where_it_ran())))
    }
}

fn explain<T>(a: &Space, b: &Space, run: impl Fn(&Space) -> Result<T>) -> String {
    match first_divergence(a, b, run) {
        Ok(Some(divergence)) => divergence.to_string(),
        Ok(None) => "no launch differed in a second run, so look for a cause on the host, a race or atomics".to_owned(),
        Err(error) => format!("a second run, to find the first launch that differs, failed: {error}"),
    }
}

fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<String>>().join(", ")
}

/// What a comparison that passed found. `Display` says which spaces ran.
///
/// ```
/// let agreement = einkorn::parity::Parity::on([einkorn::cpu()]).check(|_| Ok(42))?;
/// assert_eq!(agreement.result, 42);
/// assert_eq!(agreement.to_string(), "the same bits on `cpu`; no real GPU took part");
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Agreement<T> {
    /// What the closure returned on the first space.
    pub result: T,
    /// The names of the spaces that ran, in order.
    pub spaces: Vec<String>,
    /// Whether one of them was a real GPU.
    pub ran_on_gpu: bool,
    ulps: Option<u64>,
}

impl<T> Agreement<T> {
    fn where_it_ran(&self) -> String {
        format!("on {}{}", list(&self.spaces), if self.ran_on_gpu { "" } else { "; no real GPU took part" })
    }
}

impl<T> fmt::Display for Agreement<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finding = self.ulps.map_or_else(|| "the same bits".to_owned(), |ulps| format!("within {ulps} ULP"));
        write!(formatter, "{finding} {}", self.where_it_ran())
    }
}
