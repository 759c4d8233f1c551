//! The one way by which a launch reaches its backend.

use crate::backend::{Backend, Launch, NativeFor, NativeReduce, NativeScan};
use crate::{Result, Space, observe, recording};

/// A launch's native code, which also tells its pattern.
#[derive(Clone, Copy)]
pub(crate) enum Code<'a> {
    For(&'a dyn NativeFor),
    Reduce(&'a dyn NativeReduce),
    Scan(&'a dyn NativeScan),
}

impl Code<'_> {
    /// # Safety
    ///
    /// The launch's views are in the backend's memory, and the caller holds their borrows.
    pub(crate) unsafe fn run(self, backend: &dyn Backend, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::For(native) => backend.parallel_for(launch, native),
                Self::Reduce(native) => backend.parallel_reduce(launch, native),
                Self::Scan(native) => backend.parallel_scan(launch, native),
            }
        }
    }
}

impl Space {
    /// Runs a launch, or adds it to the recording that this thread is making.
    ///
    /// # Safety
    ///
    /// As for `Code::run`.
    pub(super) unsafe fn dispatch(&self, launch: &Launch<'_>, code: Code<'_>) -> Result<()> {
        if recording::is_on() {
            return recording::add(self, launch, code);
        }
        let pattern: &'static str = match code {
            Code::For(_) => "parallel_for",
            Code::Reduce(_) => "parallel_reduce",
            Code::Scan(_) => "parallel_scan",
        };
        // SAFETY: the caller's promise.
        let run = || unsafe { code.run(self.backend(), launch) };
        observe::launch(self, pattern, launch.label, launch.domain.count, run)
    }
}
