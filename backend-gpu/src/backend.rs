//! einkorn-core's `Backend`, for a handle to a device.

use std::alloc::Layout;
use std::ffi::c_void;
use std::sync::Arc;

use einkorn_core::backend::{
    AllocInit, Backend, Graph, GraphLaunch, Launch, Memory, NativeFor, NativeReduce, NativeScan, Region, Sort, Status,
    Storage, Usage,
};
use einkorn_core::{DeviceInfo, Error, ErrorKind, Result};

use crate::driver::{Address, Driver, DriverError, DriverResult, Stream};
use crate::patterns;
use crate::queue::{Command, Handle, Submission};

/// An atomic on one or two bytes changes the whole word around them, so allocations are padded to this.
const ALLOCATION_GRAIN: usize = 16;
/// The alignment of the driver's allocations.
const MAX_ALIGN: usize = 256;

fn address(pointer: *mut u8) -> Address {
    pointer.addr() as Address
}

/// The owner of memory from outside the pool.
struct Unpooled {
    driver: &'static dyn Driver,
    address: Address,
}

impl Drop for Unpooled {
    fn drop(&mut self) {
        // SAFETY: a view drops its owner after all its work. Only a broken context refuses, and the next wait says so.
        unsafe { self.driver.free_unpooled(self.address) }.ok();
    }
}

impl Handle {
    /// Queues a copy into `to`, from another view or from the host.
    fn write(
        &self,
        to: Region<'_>,
        from: Option<Region<'_>>,
        copy: impl FnOnce(Stream) -> DriverResult<()>,
    ) -> Result<()> {
        let views = std::iter::once((&to.storage.status, to.write_usage()))
            .chain(from.map(|from| (&from.storage.status, Usage::Read)));
        self.submit(Submission::new(views), |encoder| if to.bytes == 0 { Ok(()) } else { copy(encoder.stream) })
            .map(drop)
    }
}

// SAFETY: the queue keeps work in call order, and the driver copies what it is given before it returns.
unsafe impl Backend for Handle {
    fn name(&self) -> &str {
        &self.device.name
    }

    fn memory(&self) -> Memory {
        Memory::Device(self.device.number)
    }

    fn device_info(&self) -> Option<&DeviceInfo> {
        Some(&self.device.driver.properties().info)
    }

    fn new_stream(self: Arc<Self>) -> Result<Arc<dyn Backend>> {
        Ok(Arc::new(Self::new(self.device, self.device.take_queue()?)))
    }

    fn allocate(&self, layout: Layout, init: AllocInit, status: &Status) -> Result<Option<*mut u8>> {
        if layout.align() > MAX_ALIGN {
            let message = format!("the elements of view `{}` are aligned to over {MAX_ALIGN} bytes", status.label);
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let (driver, bytes) = (&self.device.driver, layout.size().next_multiple_of(ALLOCATION_GRAIN));
        let DeviceInfo { max_view_bytes, memory_bytes, .. } = driver.properties().info;
        if (max_view_bytes + 1..=memory_bytes).contains(&(bytes as u64)) {
            let message = format!(
                "out of memory: view `{}` needs {bytes} bytes, and the driver of `{}` allocates at most {max_view_bytes} \
                 at once; split it into several views",
                status.label, self.device.name
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let allocate = |stream: Stream| {
            let data = driver.allocate(stream, bytes)?;
            let start = if init == AllocInit::Zeroed { 0 } else { layout.size() };
            if start < bytes {
                // SAFETY: the bytes are in the fresh allocation.
                unsafe { driver.zero(stream, data + start as Address, bytes - start)? };
            }
            Ok(data)
        };
        let mut outcome = self.with_memory_of(status, allocate);
        if matches!(outcome, Err(DriverError::OutOfMemory)) {
            // The queues' own working memory may be what is in the way.
            self.device.release_memory()?;
            outcome = self.with_memory_of(status, allocate);
        }
        match outcome {
            Ok(data) => Ok(Some(std::ptr::without_provenance_mut(data as usize))),
            Err(DriverError::OutOfMemory) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn allocate_unpooled(&self, bytes: usize) -> Result<Option<(*mut u8, Box<dyn Send + Sync>)>> {
        let driver = self.device.driver;
        let address = match driver.allocate_unpooled(bytes) {
            Err(DriverError::OutOfMemory) => return Ok(None),
            other => other?,
        };
        Ok(Some((std::ptr::with_exposed_provenance_mut(address as usize), Box::new(Unpooled { driver, address }))))
    }

    unsafe fn free(&self, storage: &Storage) {
        // SAFETY: the caller's promise, and this comes after all work on the memory.
        let free = |stream: Stream| unsafe { self.device.driver.free(stream, address(storage.data)) };
        // Only a broken context refuses, and the next wait reports that.
        self.with_memory_of(&storage.status, free).ok();
    }

    unsafe fn upload(&self, to: Region<'_>, host: *const u8) -> Result<()> {
        // SAFETY: the caller's promise.
        self.write(to, None, |stream| unsafe { self.device.driver.upload(stream, address(to.data), host, to.bytes) })
    }

    unsafe fn download(&self, host: *mut u8, from: Region<'_>) -> Result<()> {
        let read =
            Submission { awaited: true, ..Submission::new(std::iter::once((&from.storage.status, Usage::Read))) };
        let submitted = self.submit(read, |_| Ok(()))?;
        if from.bytes != 0 {
            // SAFETY: the caller's promise. Its borrow keeps any write from being queued meanwhile.
            unsafe { self.device.driver.download(submitted.stream, host, address(from.data), from.bytes)? };
        }
        self.finish(Some(submitted))
    }

    unsafe fn copy(&self, to: Region<'_>, from: Region<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        let copy = |stream| unsafe { self.device.driver.copy(stream, address(to.data), address(from.data), to.bytes) };
        self.write(to, Some(from), copy)
    }

    fn fence(&self) -> Result<()> {
        self.finish(None)
    }

    fn wait_idle(&self) {
        self.device.wait_idle();
    }

    fn release_memory(&self) -> Result<()> {
        Ok(self.device.release_memory()?)
    }

    fn in_context(&self, work: &mut dyn FnMut()) -> Result<()> {
        Ok(self.device.driver.in_context(work)?)
    }

    fn order_foreign_work(&self, views: &[(&Arc<Status>, Usage)]) -> Result<*mut c_void> {
        let work = Submission { command: Command::Foreign, ..Submission::new(views.iter().copied()) };
        let submitted = self.submit(work, |_| Ok(()))?;
        Ok(self.device.driver.native_stream(submitted.stream)?)
    }

    unsafe fn follow_foreign_stream(&self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.device.driver.order_after_native(stream, self.stream()) }?)
    }

    fn wait_for_device(&self) -> Result<()> {
        Ok(self.device.driver.wait_for_device()?)
    }

    fn poison(&self, status: &Status, error: &Error) {
        self.device.when_idle(|| status.set_poison(Some(error.clone())));
    }

    unsafe fn parallel_for(&self, launch: &Launch<'_>, _: &dyn NativeFor) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { patterns::parallel_for(self, launch, None) }
    }

    unsafe fn parallel_reduce(&self, launch: &Launch<'_>, native: &dyn NativeReduce) -> Result<()> {
        // SAFETY: the caller's promise, and the result is delivered once.
        unsafe { patterns::parallel_reduce(self, launch, None, |words| native.deliver(words)) }
    }

    unsafe fn parallel_scan(&self, launch: &Launch<'_>, native: &dyn NativeScan) -> Result<()> {
        // SAFETY: the caller's promise, and the total is delivered once.
        unsafe { patterns::parallel_scan(self, launch, native.run_len(), |words| native.deliver(words)) }
    }

    unsafe fn sort(&self, sort: &Sort<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { patterns::sort(self, sort) }
    }

    unsafe fn record(self: Arc<Self>, launches: &[GraphLaunch<'_>]) -> Result<Option<Box<dyn Graph>>> {
        // SAFETY: the caller's promise.
        unsafe { patterns::record(self, launches) }.map(Some)
    }
}
