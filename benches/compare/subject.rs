//! Times einkorn's side of a row.

use einkorn::prelude::Space;

use crate::method::time_per_call;
use crate::suite::reference::Reference;
use crate::suite::row::Case;
use crate::suite::workload::Workload;
use crate::suite::{Outcome, kernels};

/// The seconds for one call, or `None` if einkorn has no side of this row.
pub fn measure(space: &Space, case: Case, reference: &Reference) -> Outcome<Option<f64>> {
    let Some(prepare) = kernels::for_row(case.row) else {
        return Ok(None);
    };
    let mut workload: Box<dyn Workload> = prepare(space, case.size)?;
    let seconds: f64 = time_per_call(case, || Ok(workload.run(space, case.calls)?))?;
    reference.check("einkorn", &workload.answer()?)?;
    Ok(Some(seconds))
}
