//! Loaded kernels, and their arguments.

use std::ptr;
use std::sync::Arc;

use einkorn_gpu::driver::{DriverResult, EntryPoint, Grid, Source};
use opencl3::context::Context;
use opencl3::error_codes::{CL_SUCCESS, ClError, DLOPEN_FUNCTION_NOT_AVAILABLE};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, ClMem};
use opencl3::program::Program;

use super::OpenCl;
use crate::limits::FIXED_ARGUMENTS;
use crate::result::Check;

/// What an `EntryPoint` points to.
pub(super) struct Entry {
    kernel: Kernel,
    /// As in [`Source`].
    addresses: Vec<usize>,
    tables: Option<Arc<Buffer<u64>>>,
}

impl Entry {
    pub(super) fn load(
        context: &Context,
        program: &Program,
        source: &Source,
        names: &[&str],
    ) -> DriverResult<Vec<Self>> {
        let tables =
            (!source.tables.is_empty()).then(|| buffer_of(context, &source.tables).map(Arc::new)).transpose()?;
        let entry = |name: &&str| {
            let kernel = Kernel::create(program, name).check(&format!("find the entry point `{name}`"))?;
            Ok(Self { kernel, addresses: source.addresses.clone(), tables: tables.clone() })
        };
        names.iter().map(entry).collect()
    }
}

fn buffer_of(context: &Context, words: &[u64]) -> DriverResult<Buffer<u64>> {
    let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    // SAFETY: the driver only reads the words, and before it returns.
    unsafe { Buffer::create(context, flags, words.len(), words.as_ptr().cast_mut().cast()) }.check("allocate memory")
}

impl OpenCl {
    /// # Safety
    ///
    /// As for `Driver::launch`.
    pub(super) unsafe fn enqueue(&self, function: EntryPoint, grid: Grid, parameter: &[u64]) -> DriverResult<()> {
        // SAFETY: only `load` makes this driver's entry points, from leaked entries.
        let Entry { kernel, addresses, tables } = unsafe { &*ptr::with_exposed_provenance(function.0) };
        let is_by_value = self.limits.passes_by_value(parameter.len(), addresses.len());
        // The driver keeps a released buffer until its kernels are done.
        let copy = (!is_by_value).then(|| buffer_of(&self.context, parameter)).transpose()?;
        let (local, global) = (grid.threads as usize, grid.threads as usize * grid.blocks[0] as usize);
        let memory = self.memory();
        // SAFETY: these are the arguments that the code generator declares, and the caller vouches for their values. No
        // other thread sets them while this one holds the lock.
        let launch = || unsafe {
            match &copy {
                Some(copy) => kernel.set_arg(0, &copy.get())?,
                None => set_kernel_arg(kernel.get(), 0, size_of_val(parameter), parameter.as_ptr().cast())
                    .map_err(ClError)?,
            }
            kernel.set_arg_local_buffer(1, (grid.shared_bytes as usize).max(16))?;
            kernel.set_arg(2, &tables.as_ref().map_or(ptr::null_mut(), |tables| tables.get()))?;
            for (position, &word) in (FIXED_ARGUMENTS as u32..).zip(addresses) {
                kernel.set_arg(position, &memory.argument(parameter[word]))?;
            }
            // opencl3 would ask for an event, which costs more than the launch.
            let (queue, library) = (self.queue.get(), cl3::load_library().as_ref().ok());
            let code = library.and_then(|library| {
                library.clEnqueueNDRangeKernel(
                    queue,
                    kernel.get(),
                    1,
                    ptr::null(),
                    &global,
                    &local,
                    0,
                    ptr::null(),
                    ptr::null_mut(),
                )
            });
            match code.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
                CL_SUCCESS => Ok(()),
                code => Err(ClError(code)),
            }
        };
        launch().check("launch a kernel")
    }
}
