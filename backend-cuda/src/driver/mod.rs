//! The driver of NVIDIA's GPUs. cust links libcuda and finds the devices, and NVRTC compiles.
//!
//! A GPU is opened once and kept, so its context, streams and modules are never destroyed. A `Stream` or a
//! `EntryPoint` is then an address that stays valid, and a launch looks nothing up.

mod context;
mod event;
mod graph;
mod pool;
mod probe;
mod raw;
mod result;
mod staging;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod transfer;
mod tuning;

use std::ffi::{CString, c_void};
use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use context::Context;
use cust::sys::{CUfunction, CUmodule, CUstream};
use einkorn_core::backend::Cache;
use einkorn_core::{Result, Space};
use einkorn_gpu::driver::{
    Address, Driver, DriverError, DriverResult, EntryPoint, ExecutableGraph, Grid, KernelNode, Mapped, Properties,
    Source, Stream,
};
use event::Event;
use graph::CudaGraph;
use pool::MemoryPool;
use result::Check;
use transfer::Transfers;

use crate::codegen::CudaCodegen;
use crate::nvrtc::{Nvrtc, Target};

/// A space on the GPU with this number.
pub fn gpu(ordinal: usize) -> Result<Space> {
    let name = if ordinal == 0 { "cuda".to_owned() } else { format!("cuda:{ordinal}") };
    // SAFETY: NVRTC compiles CUDA C++, and einkorn-gpu gives a driver only its own handles.
    unsafe { einkorn_gpu::open(&name, &CudaCodegen, || open_driver(ordinal)) }
}

/// The number of GPUs, which is zero without a driver. The error is for a driver that is there and does not work.
pub fn gpu_count() -> Result<usize> {
    match probe::count() {
        Err(DriverError::Absent(_)) => Ok(0),
        count => Ok(count?),
    }
}

/// Opens a GPU through its primary context, which other CUDA code in the process shares.
///
/// # Safety
///
/// The driver is given only streams and entry points that it made.
pub unsafe fn open_driver(ordinal: usize) -> DriverResult<Box<dyn Driver>> {
    Ok(Box::new(Gpu::open(ordinal).map_err(probe::unusable)?))
}

struct Gpu {
    context: Context,
    properties: Properties,
    nvrtc: Nvrtc,
    target: Target,
    cache: Cache,
    pool: MemoryPool,
    transfers: Transfers,
    /// Marks the end of another library's stream. The lock keeps it there until one of ours has been told to wait.
    foreign_tail: Mutex<Event>,
}

/// What a `Stream` points to.
struct CudaStream {
    stream: CUstream,
    /// Marks the stream's end for another stream to wait for. Threads may record it at once, which only moves it later.
    tail: Event,
}

// SAFETY: any thread may use a driver handle, and the driver serialises calls on one stream.
unsafe impl Sync for CudaStream {}

impl Gpu {
    fn open(ordinal: usize) -> DriverResult<Gpu> {
        let device = probe::device(ordinal)?;
        let (nvrtc, target) = probe::compiler(device)?;
        let context = Context::primary(device)?;
        let _current = context.enter()?;
        Ok(Gpu {
            context,
            properties: probe::properties(device)?,
            nvrtc,
            target,
            cache: Cache::from_environment(),
            pool: MemoryPool::new(device)?,
            transfers: Transfers::new(context)?,
            foreign_tail: Mutex::new(Event::new()?),
        })
    }

    /// Whether a kernel may start while the one before it ends. It then waits in `start.cu`.
    fn overlaps_launches(&self) -> bool {
        self.target.arch >= 90
    }

    /// Compiles `source`, or finds it in the cache. The image is a cubin, or PTX that ends in NUL.
    fn compile(&self, source: &str) -> DriverResult<Vec<u8>> {
        let compiler = format!("NVRTC {:?}", self.nvrtc.version);
        let options = self.nvrtc.options(self.target).join(" ");
        self.cache.get_or_compile(&[&compiler, &options, source], || {
            self.nvrtc.compile(source, self.target).map_err(DriverError::Compile)
        })
    }

    /// The context is current.
    fn entry(&self, module: CUmodule, name: &str) -> DriverResult<EntryPoint> {
        let action = format!("find the entry point `{name}`");
        let name = CString::new(name).map_err(|cause| DriverError::Failed(format!("could not {action}: {cause}")))?;
        let (mut function, mut static_bytes) = (ptr::null_mut(), 0);
        // SAFETY: the module is never unloaded, and the name ends in NUL.
        unsafe {
            // A driver that loads lazily takes the kernel's memory here.
            self.pool
                .retrying_if_full(|| raw::cuModuleGetFunction(&mut function, module, name.as_ptr()).check(&action))?;
            raw::cuFuncGetAttribute(&mut static_bytes, raw::FUNCTION_STATIC_SHARED_BYTES, function)
                .check("query a kernel")?;
            // This only lifts the 48 KiB limit. Each launch still takes just what it asks for.
            let limit = self.properties.info.shared_bytes as i32 - static_bytes;
            raw::cuFuncSetAttribute(function, raw::FUNCTION_DYNAMIC_SHARED_BYTES, limit)
                .check("raise a kernel's shared memory limit")?;
        }
        Ok(EntryPoint(function.expose_provenance()))
    }
}

impl Driver for Gpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        let _current = self.context.enter()?;
        let mut stream = ptr::null_mut();
        self.pool.retrying_if_full(|| raw::cuStreamCreate(&mut stream, 0).check("create a stream"))?;
        let queue = Box::leak(Box::new(CudaStream { stream, tail: Event::new()? }));
        Ok(Stream(ptr::from_ref(queue).expose_provenance()))
    }

    fn allocate(&self, stream: Stream, bytes: usize) -> DriverResult<Address> {
        let _current = self.context.enter()?;
        self.pool.allocate(queue(stream), bytes)
    }

    unsafe fn free(&self, stream: Stream, address: Address) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for the address.
        unsafe { raw::cuMemFreeAsync(address, queue(stream).stream) }.check("free memory")
    }

    fn allocate_unpooled(&self, bytes: usize) -> DriverResult<Address> {
        let _current = self.context.enter()?;
        let mut address = 0;
        self.pool.retrying_if_full(|| raw::cuMemAlloc_v2(&mut address, bytes).check("allocate memory"))?;
        Ok(address)
    }

    unsafe fn free_unpooled(&self, address: Address) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for the address.
        unsafe { raw::cuMemFree_v2(address) }.check("free memory")
    }

    fn release_unused(&self) -> DriverResult<()> {
        let _current = self.context.enter()?;
        self.pool.release_unused()
    }

    fn allocate_mapped(&self, bytes: usize) -> DriverResult<Mapped> {
        let _current = self.context.enter()?;
        let mut host = ptr::null_mut();
        raw::cuMemHostAlloc(&mut host, bytes.max(1), raw::HOST_MEMORY_MAPPED).check("lock host memory")?;
        let host = NonNull::new(host).ok_or(DriverError::OutOfMemory)?;
        let mut device = 0;
        // SAFETY: `host` is a fresh, mapped allocation of at least `bytes`.
        unsafe {
            host.write_bytes(0, bytes);
            raw::cuMemHostGetDevicePointer_v2(&mut device, host.as_ptr(), 0)
        }
        .check("map host memory")?;
        Ok(Mapped { host, device })
    }

    unsafe fn zero(&self, stream: Stream, to: Address, bytes: usize) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for the range.
        unsafe { raw::cuMemsetD8Async(to, 0, bytes, queue(stream).stream) }.check("clear memory")
    }

    unsafe fn upload(&self, stream: Stream, to: Address, host: *const u8, bytes: usize) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.transfers.upload(queue(stream), to, host, bytes) }
    }

    unsafe fn download(&self, stream: Stream, host: *mut u8, from: Address, bytes: usize) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.transfers.download(queue(stream), host, from, bytes) }
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult<()> {
        let _current = self.context.enter()?;
        // SAFETY: the caller vouches for both ranges.
        unsafe { raw::cuMemcpyDtoDAsync_v2(to, from, bytes, queue(stream).stream) }.check("copy on the GPU")
    }

    fn load(&self, source: &Source, entries: &[&str]) -> DriverResult<Vec<EntryPoint>> {
        let image = self.compile(&source.text)?;
        let _current = self.context.enter()?;
        let mut module = ptr::null_mut();
        // SAFETY: the image is NVRTC's, whole, since the cache checks what it reads.
        let load = || unsafe { raw::cuModuleLoadData(&mut module, image.as_ptr()) }.check("load a kernel");
        self.pool.retrying_if_full(load)?;
        entries.iter().map(|name| self.entry(module, name)).collect()
    }

    unsafe fn launch(&self, stream: Stream, function: EntryPoint, grid: Grid, parameter: &[u64]) -> DriverResult<()> {
        let _current = self.context.enter()?;
        let config = raw::LaunchConfig {
            blocks: grid.blocks,
            threads: [grid.threads, 1, 1],
            shared_bytes: grid.shared_bytes,
            stream: queue(stream).stream,
            attributes: &raw::PROGRAMMATIC_LAUNCH,
            attribute_count: self.overlaps_launches().into(),
        };
        let (function, arguments) = (entry_point(function), [parameter.as_ptr().cast()]);
        // A launch takes device memory if the kernel has larger local arrays than any before it.
        self.pool.retrying_if_full(|| {
            // SAFETY: the caller vouches for the parameter, which the driver copies before it returns.
            unsafe { raw::cuLaunchKernelEx(&config, function, &arguments, ptr::null()) }.check("launch a kernel")
        })
    }

    fn create_graph(&self, nodes: Vec<KernelNode>) -> DriverResult<Box<dyn ExecutableGraph + '_>> {
        let _current = self.context.enter()?;
        Ok(Box::new(self.pool.retrying_if_full(|| CudaGraph::new(self, &nodes))?))
    }

    fn native_stream(&self, stream: Stream) -> DriverResult<*mut c_void> {
        Ok(queue(stream).stream.cast())
    }

    fn in_context(&self, work: &mut dyn FnMut()) -> DriverResult<()> {
        let _current = self.context.enter()?;
        work();
        Ok(())
    }

    fn order(&self, first: Stream, then: Stream) -> DriverResult<()> {
        if first == then {
            return Ok(());
        }
        let _current = self.context.enter()?;
        let first = queue(first);
        first.tail.record(first)?;
        first.tail.make_wait(queue(then))
    }

    unsafe fn order_after_native(&self, first: *mut c_void, then: Stream) -> DriverResult<()> {
        // `create_stream` makes blocking streams, whose work always waits for that of the legacy default stream.
        if first.is_null() {
            return Ok(());
        }
        let _current = self.context.enter()?;
        let tail = self.foreign_tail.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller vouches for the stream.
        unsafe { tail.record_in(first.cast())? };
        tail.make_wait(queue(then))
    }

    fn wait(&self, stream: Stream) -> DriverResult<()> {
        let _current = self.context.enter()?;
        queue(stream).synchronize()
    }

    fn wait_for_device(&self) -> DriverResult<()> {
        let _current = self.context.enter()?;
        raw::cuCtxSynchronize().check("wait for the GPU")
    }
}

impl CudaStream {
    /// The context is current.
    fn synchronize(&self) -> DriverResult<()> {
        // SAFETY: the stream is live.
        unsafe { raw::cuStreamSynchronize(self.stream) }.check("wait for the GPU")
    }
}

#[inline]
fn queue(stream: Stream) -> &'static CudaStream {
    // SAFETY: only `create_stream` makes this driver's stream handles, from leaked queues.
    unsafe { &*ptr::with_exposed_provenance(stream.0) }
}

#[inline]
fn entry_point(function: EntryPoint) -> CUfunction {
    ptr::with_exposed_provenance_mut(function.0)
}
