//! A space that passes its work on to another, and shows each launch to a watcher.

use std::alloc::Layout;
use std::ffi::c_void;
use std::sync::Arc;

use einkorn_core::DeviceInfo;
use einkorn_core::backend::{
    AllocInit, Backend, Launch, Memory, NativeFor, NativeReduce, NativeScan, Region, Sort, Status, Storage, Usage,
};
use einkorn_core::support::Type;

use crate::{Error, Result, Space};

/// Runs a launch's code on a space, and gives what the launch returns, as a constant. The launch that it is given has the
/// kernel and the arguments of the watched one, and the space has its memory.
pub(crate) type Run<'a> = &'a dyn Fn(&Space, &Launch<'_>) -> Result<Option<Type>>;

/// Code that runs around each launch.
pub(crate) trait Watcher: Send + Sync {
    /// Runs `launch` on `inner`, with `run`. `run_len` is the length of a scan's runs, and 1 for the other patterns.
    ///
    /// # Safety
    ///
    /// The caller holds the launch's borrows.
    unsafe fn watch(&self, inner: &Space, launch: &Launch<'_>, run_len: u64, run: Run<'_>) -> Result<()>;
}

/// A space that shows `watcher` each launch, with the memory and the fast math of `inner`.
pub(crate) fn space(name: &str, inner: &Space, watcher: Arc<dyn Watcher>) -> Space {
    let space = Space::from_backend(Arc::new(Watched { name: name.to_owned(), inner: inner.clone(), watcher }));
    if inner.has_fast_math() { space.with_fast_math() } else { space }
}

struct Watched {
    name: String,
    inner: Space,
    watcher: Arc<dyn Watcher>,
}

// SAFETY: the backend has the inner space's memory, and each block passes a call on with its caller's promise.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl Backend for Watched {
    fn name(&self) -> &str {
        &self.name
    }

    fn memory(&self) -> Memory {
        self.inner.backend().memory()
    }

    fn device_info(&self) -> Option<&DeviceInfo> {
        self.inner.device_info()
    }

    fn new_stream(self: Arc<Self>) -> Result<Arc<dyn Backend>> {
        Ok(Arc::new(Self { name: self.name.clone(), inner: self.inner.new_stream()?, watcher: self.watcher.clone() }))
    }

    /// Always zeroed, since a watcher may read a view before all of it has been written.
    fn allocate(&self, layout: Layout, _: AllocInit, status: &Status) -> Result<Option<*mut u8>> {
        self.inner.backend().allocate(layout, AllocInit::Zeroed, status)
    }

    fn allocate_unpooled(&self, bytes: usize) -> Result<Option<(*mut u8, Box<dyn Send + Sync>)>> {
        self.inner.backend().allocate_unpooled(bytes)
    }

    unsafe fn free(&self, storage: &Storage) {
        unsafe { self.inner.backend().free(storage) }
    }

    unsafe fn upload(&self, to: Region<'_>, host: *const u8) -> Result<()> {
        unsafe { self.inner.backend().upload(to, host) }
    }

    unsafe fn download(&self, host: *mut u8, from: Region<'_>) -> Result<()> {
        unsafe { self.inner.backend().download(host, from) }
    }

    unsafe fn copy(&self, to: Region<'_>, from: Region<'_>) -> Result<()> {
        unsafe { self.inner.backend().copy(to, from) }
    }

    fn fence(&self) -> Result<()> {
        self.inner.fence()
    }

    fn wait_idle(&self) {
        self.inner.backend().wait_idle();
    }

    fn release_memory(&self) -> Result<()> {
        self.inner.backend().release_memory()
    }

    fn in_context(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.inner.backend().in_context(work)
    }

    fn order_foreign_work(&self, views: &[(&Arc<Status>, Usage)]) -> Result<*mut c_void> {
        self.inner.backend().order_foreign_work(views)
    }

    unsafe fn follow_foreign_stream(&self, stream: *mut c_void) -> Result<()> {
        unsafe { self.inner.backend().follow_foreign_stream(stream) }
    }

    fn wait_for_device(&self) -> Result<()> {
        self.inner.backend().wait_for_device()
    }

    fn poison(&self, status: &Status, error: &Error) {
        self.inner.backend().poison(status, error);
    }

    unsafe fn parallel_for(&self, launch: &Launch<'_>, native: &dyn NativeFor) -> Result<()> {
        unsafe {
            self.watcher.watch(&self.inner, launch, 1, &|space, launch| {
                space.backend().parallel_for(launch, native).map(|()| None)
            })
        }
    }

    unsafe fn parallel_reduce(&self, launch: &Launch<'_>, native: &dyn NativeReduce) -> Result<()> {
        unsafe {
            self.watcher.watch(&self.inner, launch, 1, &|space, launch| {
                space.backend().parallel_reduce(launch, native).map(|()| native.outcome())
            })
        }
    }

    unsafe fn parallel_scan(&self, launch: &Launch<'_>, native: &dyn NativeScan) -> Result<()> {
        unsafe {
            self.watcher.watch(&self.inner, launch, native.run_len(), &|space, launch| {
                space.backend().parallel_scan(launch, native).map(|()| native.outcome())
            })
        }
    }

    unsafe fn sort(&self, sort: &Sort<'_>) -> Result<()> {
        unsafe { self.inner.backend().sort(sort) }
    }
}
