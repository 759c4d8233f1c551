//! OpenCL's error codes, as errors that say what was being done.

use einkorn_gpu::driver::{DriverError, DriverResult};
use opencl3::error_codes::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError};

pub(crate) trait Check<T> {
    /// `action` completes "OpenCL could not".
    fn check(self, action: &str) -> DriverResult<T>;
}

impl<T> Check<T> for Result<T, ClError> {
    fn check(self, action: &str) -> DriverResult<T> {
        self.map_err(|error| match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_INVALID_BUFFER_SIZE | CL_OUT_OF_HOST_MEMORY => {
                DriverError::OutOfMemory
            }
            code => DriverError::Failed(format!("OpenCL could not {action}: {error} ({code})")),
        })
    }
}
