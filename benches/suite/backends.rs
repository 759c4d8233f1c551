//! Times workloads on OpenCL and on CUDA, which should be the same card.

use einkorn::Space;

use crate::common::Outcome;
use crate::common::scale::Scale;
use crate::harness::markdown;
use crate::harness::method::{Method, timed};
use crate::workload::Prepared;

/// A row's name, its calls in a timed run, and what makes its data.
pub type Job<'a> = (String, u32, Box<dyn Fn(&Space) -> Prepared + 'a>);

/// Prints the table, and gives each row's ratio. The answers must have the same bits.
pub fn compare<'a>(method: Method, scale: Scale, jobs: impl Iterator<Item = Job<'a>>) -> Outcome<Vec<f64>> {
    let spaces = [einkorn::opencl(0)?, einkorn::cuda(0)?];
    let [portable, native] = spaces.each_ref().map(|space| &space.device_info().expect("it is a device").model);
    markdown::begin(
        &format!("OpenCL on {portable}, and CUDA on {native}"),
        method,
        scale,
        &["Row", "OpenCL", "CUDA", "÷ CUDA"],
    );
    let mut ratios = Vec::new();
    for (name, calls, prepare) in jobs {
        let time = |space: &Space| -> Outcome<_> {
            let mut workload = prepare(space)?;
            let seconds = method.median(|| timed(|| Ok(workload.run(space, calls)?)))?;
            Ok((seconds / f64::from(calls), workload.answer()?.0.into_iter().map(f64::to_bits).collect::<Vec<_>>()))
        };
        let [(portable, answer), (native, expected)] = [time(&spaces[0])?, time(&spaces[1])?];
        spaces.iter().try_for_each(Space::release_memory)?;
        if answer != expected {
            return Err(format!("OpenCL and CUDA disagree on {name}").into());
        }
        ratios.push(portable / native);
        markdown::line(&[name, markdown::time(portable), markdown::time(native), markdown::ratio(portable / native)]);
    }
    Ok(ratios)
}
