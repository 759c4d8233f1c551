//! The OpenCL backend of einkorn. Use it through the `einkorn` crate.
//!
//! It gives einkorn-gpu a code generator and a driver, and asks of a device only OpenCL 1.2 and 64-bit atomics. `codegen`
//! turns a launch's IR into OpenCL C, with the library in `device/` and the templates in `patterns/`. `driver` compiles
//! and runs that text. `probe` finds the devices, and their `limits`.

mod codegen;
mod driver;
mod limits;
mod probe;
mod result;

use einkorn_core::{Result, Space};
pub use limits::{Kind, Limits};

/// The number of each device, and whether it is a GPU that can be the default and is as good as the first such.
/// `has_cuda` leaves out NVIDIA's.
pub fn listed(has_cuda: bool) -> Vec<(usize, bool)> {
    limits::listed(probe::devices().iter().map(|found| &found.limits), has_cuda)
}

/// A space on the device with this number.
///
/// # Errors
///
/// If there is no such device, or it cannot be used.
pub fn space(ordinal: usize) -> Result<Space> {
    let name = if ordinal == 0 { "opencl".to_owned() } else { format!("opencl:{ordinal}") };
    open(&name, probe::device(ordinal)?)
}

/// A space on the first device, as if it had lower limits, for tests. Only the first call with a name sets them.
#[doc(hidden)]
pub fn space_with_limits(name: &str, lower: impl FnOnce(&mut Limits)) -> Result<Space> {
    let mut found = probe::device(0)?.clone();
    lower(&mut found.limits);
    open(name, Box::leak(Box::new(found)))
}

fn open(name: &str, found: &'static probe::Found) -> Result<Space> {
    // SAFETY: the driver compiles OpenCL C, and gives kernels their arguments as `Limits::passes_by_value` says.
    unsafe { einkorn_gpu::open(name, &found.limits, || Ok(Box::new(driver::OpenCl::open(found)?))) }
}
