//! One of einkorn's rows with its data in place, ready to be timed by either harness.

use einkorn::Result;
use einkorn::prelude::*;

use crate::common::answer::Answer;

pub trait Workload {
    /// Does the row's work `calls` times, and then waits for the space.
    fn run(&mut self, space: &Space, calls: u32) -> Result<()>;

    /// What the last call computed.
    fn answer(&self) -> Result<Answer>;
}

pub type Prepared = Result<Box<dyn Workload>>;

/// The workload in which each `call` writes to `output`. The inputs are what `call` captures.
pub fn workload<O: Output + 'static>(output: O, call: impl FnMut(&Space, &mut O) -> Result<()> + 'static) -> Prepared {
    Ok(Box::new(Calls { output, call }))
}

struct Calls<O, F> {
    output: O,
    call: F,
}

impl<O: Output, F: FnMut(&Space, &mut O) -> Result<()>> Workload for Calls<O, F> {
    fn run(&mut self, space: &Space, calls: u32) -> Result<()> {
        for _ in 0..calls {
            (self.call)(space, &mut self.output)?;
        }
        space.fence()
    }

    fn answer(&self) -> Result<Answer> {
        self.output.answer()
    }
}

/// Where a row leaves its result.
pub trait Output {
    fn answer(&self) -> Result<Answer>;
}

impl Output for f64 {
    fn answer(&self) -> Result<Answer> {
        Ok(Answer(vec![*self]))
    }
}

impl Output for Option<(f64, usize)> {
    fn answer(&self) -> Result<Answer> {
        Ok(Answer(self.iter().flat_map(|&(value, index)| [value, index as f64]).collect()))
    }
}

impl<T: einkorn::Element + Into<f64>, const N: usize> Output for View<T, N> {
    fn answer(&self) -> Result<Answer> {
        Answer::of(self, self.layout())
    }
}
