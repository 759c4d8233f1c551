//! What the tables need of an application.

use einkorn::prelude::Space;

use crate::common::Outcome;
use crate::common::answer::Answer;
use crate::common::reference::Reference;
use crate::harness::method::Method;
use crate::harness::native::Job;

/// A run can take seconds, and is steadier than a single kernel.
pub const METHOD: Method = Method { warm_ups: 1, runs: 5 };

/// An application at one size.
pub trait Application {
    /// What the report calls it.
    fn label(&self) -> String;

    /// The most that it may take with same-bits math, as a multiple of the peer.
    fn bar(&self) -> f64 {
        1.1
    }

    /// The same work, as a C++ peer takes it.
    fn job(&self) -> Job;

    /// einkorn's seconds for a run, and its answer.
    fn measure(&self, space: &Space) -> Outcome<(f64, Answer)>;

    /// What every side must give. Where nothing else is known, it is `same_bits`, which is einkorn's answer.
    fn reference(&self, same_bits: &Answer) -> Reference;
}

/// einkorn's seconds with same-bits math, and the reference that its answer met.
pub fn measure_same_bits(application: &dyn Application, space: &Space) -> Outcome<(f64, Reference)> {
    let (seconds, answer): (f64, Answer) = application.measure(space)?;
    let reference: Reference = application.reference(&answer);
    reference.check("einkorn", &answer)?;
    Ok((seconds, reference))
}
