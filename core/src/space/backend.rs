//! What a backend implements.

use std::alloc::Layout;
use std::ffi::c_void;
use std::sync::Arc;

use super::{
    DeviceInfo, Graph, GraphLaunch, Launch, NativeFor, NativeReduce, NativeScan, Plan, Sort, Status, Storage, Usage,
    check_poison,
};
use crate::{Error, ErrorKind, Result};

/// Where a space keeps its views. A launch can capture any view in the memory of its space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Host,
    /// A device's memory, with a number that no other device has.
    Device(usize),
}

/// What new memory must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocInit {
    Zeroed,
    /// The caller overwrites all of the memory before anything reads it.
    Uninitialised,
}

/// The implementation of a space.
///
/// Work takes effect in call order. A method that is given a poisoned view to read, or to write in
/// part, gives that view's error, and poisons the views that it would have written.
///
/// # Safety
///
/// An implementation does what each method says, and keeps no pointer to the host after a call
/// returns. The callers of its unsafe methods hold the borrows for what those read and write, and
/// pass only views that are in its memory.
#[allow(clippy::missing_safety_doc)]
pub unsafe trait Backend: Send + Sync {
    /// The space's name, as `EINKORN_SPACE` spells it.
    fn name(&self) -> &str;

    fn memory(&self) -> Memory;

    fn device_info(&self) -> Option<&DeviceInfo> {
        None
    }

    /// Makes another queue for the same memory.
    fn new_stream(self: Arc<Self>) -> Result<Arc<dyn Backend>>;

    /// Allocates a view's memory, or gives `None` if there is no room. The size is not zero.
    fn allocate(&self, layout: Layout, init: AllocInit, status: &Status) -> Result<Option<*mut u8>>;

    /// Allocates a device's memory outside its pool, where other processes can be let in. This is slow. It gives the
    /// address and an owner whose drop frees it, or `None` if there is no room or no device. The size is not zero.
    fn allocate_unpooled(&self, _bytes: usize) -> Result<Option<(*mut u8, Box<dyn Send + Sync>)>> {
        Ok(None)
    }

    /// Frees a view's memory, which queued work may still be using.
    unsafe fn free(&self, storage: &Storage);

    unsafe fn upload(&self, to: Region<'_>, host: *const u8) -> Result<()>;

    /// Copies to the host, and waits as `fence` does.
    unsafe fn download(&self, host: *mut u8, from: Region<'_>) -> Result<()>;

    unsafe fn copy(&self, to: Region<'_>, from: Region<'_>) -> Result<()>;

    fn fence(&self) -> Result<()>;

    /// Waits for all work in its memory, and leaves any error for a later call to collect.
    fn wait_idle(&self) {}

    /// Gives the system the memory that the backend keeps for later allocations. Errors of earlier work stay
    /// uncollected.
    fn release_memory(&self) -> Result<()> {
        Ok(())
    }

    /// Calls `work` once, with the device's CUDA context current on this thread. On an error `work` is not called.
    fn in_context(&self, work: &mut dyn FnMut()) -> Result<()> {
        work();
        Ok(())
    }

    /// Orders another library's work on these views after all earlier work, and gives the raw stream. Once this
    /// succeeds, no earlier fault can poison the views.
    fn order_foreign_work(&self, views: &[(&Arc<Status>, Usage)]) -> Result<*mut c_void> {
        check_poison(views.iter().copied()).map(|()| std::ptr::null_mut())
    }

    /// Makes the work that is queued from now on wait for the work now in `stream`, a live stream of this device.
    unsafe fn follow_foreign_stream(&self, _stream: *mut c_void) -> Result<()> {
        Ok(())
    }

    /// Waits for all work on the device, other libraries' too, and leaves any fault for a later call to collect.
    fn wait_for_device(&self) -> Result<()> {
        Ok(())
    }

    /// Poisons a view, in call order, whose new contents were to come from other memory.
    fn poison(&self, status: &Status, error: &Error) {
        status.set_poison(Some(error.clone()));
    }

    unsafe fn parallel_for(&self, launch: &Launch<'_>, native: &dyn NativeFor) -> Result<()>;

    /// Runs launches over one range, which may take turns at each part of it. `fused` is the plan that does all their
    /// work. The error is that of the first launch to fault.
    unsafe fn parallel_for_fused(&self, _fused: &'static Plan, parts: &[(&Launch<'_>, &dyn NativeFor)]) -> Result<()> {
        // SAFETY: the caller's promise.
        parts.iter().try_for_each(|&(launch, native)| unsafe { self.parallel_for(launch, native) })
    }

    /// If the program has a result for the host, this waits, and delivers it to `native`.
    unsafe fn parallel_reduce(&self, launch: &Launch<'_>, native: &dyn NativeReduce) -> Result<()>;

    /// Runs a scan that has at least one item, waits, and delivers the total to `native`.
    unsafe fn parallel_scan(&self, launch: &Launch<'_>, native: &dyn NativeScan) -> Result<()>;

    /// A stable sort, which puts -0 before +0, and every NaN last.
    unsafe fn sort(&self, sort: &Sort<'_>) -> Result<()>;

    /// Makes one graph of launches that do not print, and of which only the last may have a result for the host. On
    /// `None` the caller runs them one by one. Their views' memory outlives the graph.
    unsafe fn record(self: Arc<Self>, _launches: &[GraphLaunch<'_>]) -> Result<Option<Box<dyn Graph>>> {
        Ok(None)
    }
}

/// Contiguous bytes of a view.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub storage: &'a Storage,
    pub data: *mut u8,
    pub bytes: usize,
}

impl Region<'_> {
    /// How work that sets every byte of this region uses the region's view.
    pub fn write_usage(&self) -> Usage {
        if self.bytes == self.storage.used_bytes() { Usage::Overwrite } else { Usage::Write }
    }

    /// Poisons the region's view, if `error` is a fault that kept its new contents from being computed.
    pub fn poison_if_fault(&self, error: &Error) {
        if error.kind() == ErrorKind::Fault {
            self.storage.space.backend().poison(&self.storage.status, error);
        }
    }

    /// Runs `write`, which fills this region. Filling all of a poisoned view clears the poison, and filling a part of
    /// one is an error. A fault of `write` poisons the view.
    pub fn overwritten_by(&self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        let poison = self.storage.status.poison();
        let blocking = poison.clone().filter(|_| self.write_usage() != Usage::Overwrite);
        blocking.map_or_else(write, Err).inspect_err(|error| self.poison_if_fault(error))?;
        if poison.is_some() {
            self.storage.status.set_poison(None);
        }
        Ok(())
    }
}
