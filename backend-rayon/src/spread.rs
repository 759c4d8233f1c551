//! A few long teams, spread over all the cores in [phases](einkorn_core::backend::ir::Phases).

use std::any::Any;
use std::sync::{Mutex, PoisonError};

use einkorn_core::backend::{Launch, fault};

use crate::compiled::{Compiled, Part};
use crate::{Executor, Outcome};

/// A fault, after its team, the item that had been reached, and the number of its part.
type Failure = ([u64; 3], Box<dyn Any + Send>);

/// Runs all the phases but the last, which is the launch's own pattern.
///
/// # Safety
///
/// The launch's views are in host memory, and `code` is spread.
pub(crate) unsafe fn run_phases(executor: &Executor<'_>, launch: &Launch<'_>, code: &Compiled<'_, '_>) -> Outcome {
    let loops = launch.plan.analysis.phases.map_or(0, |phases| phases.loops) as u64;
    let (mut teams, mut failure) = (launch.domain.count, None);
    let parts = (executor.pool.threads() as u64).div_ceil(teams);
    for phase in 1..=loops + 1 {
        let parts = match (phase <= loops, &failure) {
            (true, _) => parts,
            // An earlier team may fault at its end, and that comes first.
            (false, Some(_)) => 1,
            (false, None) => break,
        };
        let first = Mutex::new(None::<Failure>);
        executor.share_long(launch, teams * parts, |units| {
            for (team, number) in units.map(|unit| (unit / parts, unit % parts)) {
                let mut reached = 0;
                // SAFETY: the caller's promise, the earlier phases have ended, and each part runs once.
                let outcome =
                    fault::catch(|| unsafe { code.run_part(Part { team, phase, number, parts }, &mut reached) });
                if let Err(payload) = outcome {
                    let (place, mut first) =
                        ([team, reached, number], first.lock().unwrap_or_else(PoisonError::into_inner));
                    *first = first.take().filter(|(earlier, _)| *earlier < place).or(Some((place, payload)));
                }
            }
        })?;
        if let Some(([team, ..], payload)) = first.into_inner().unwrap_or_else(PoisonError::into_inner) {
            (teams, failure) = (team, Some(payload));
        }
    }
    failure.map_or(Ok(()), Err)
}
