//! The GPU side of the seam: cust, with NVRTC.
//!
//! A GPU is opened once and kept, so its context, streams and modules are leaked. A `Stream` or a
//! `Function` is then the address of a `'static` object, and a launch looks nothing up.

mod event;
mod graph;
mod pool;
mod probe;
mod raw;
mod status;
mod transfer;

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};

use cust::context::{Context, CurrentContext};
use cust::device::Device;
use cust::function::{Function as CustFunction, FunctionAttribute};
use cust::module::Module;
use cust::stream::{Stream as CustStream, StreamFlags};

use super::cache::Cache;
use super::nvrtc::{Nvrtc, Output, Target};
use super::{Address, Chain, Driver, DriverError, DriverResult, Function, Grid, Mapped, Node, Properties, Stream};
use event::Event;
use graph::Executable;
use pool::Pool;
use status::Check;
use transfer::Transfers;

pub(crate) use probe::count;

/// Opens a GPU through its primary context, which other CUDA code in the process shares.
pub(crate) fn open(ordinal: usize) -> DriverResult<Box<dyn Driver>> {
    Ok(Box::new(Gpu::open(ordinal).map_err(probe::unusable)?))
}

struct Gpu {
    context: &'static Context,
    properties: Properties,
    nvrtc: Nvrtc,
    target: Target,
    cache: Cache,
    pool: Pool,
    transfers: Transfers,
}

/// What a `Stream` points to.
struct Queue {
    stream: CustStream,
    /// Threads may record it at once. That only moves it later, which still orders enough.
    tail: Event,
}

impl Gpu {
    fn open(ordinal: usize) -> DriverResult<Gpu> {
        let device: Device = probe::device(ordinal)?;
        let (nvrtc, target): (Nvrtc, Target) = probe::compiler(device)?;
        let context: &'static Context = leak(Context::new(device).check("create a context")?);
        Ok(Gpu {
            context,
            properties: probe::properties(device)?,
            nvrtc,
            target,
            cache: Cache::from_environment(),
            pool: Pool::of(device)?,
            transfers: Transfers::new(context),
        })
    }

    /// Done on every call, since other CUDA code may have changed this thread's context.
    #[inline]
    fn bind(&self) -> DriverResult<()> {
        CurrentContext::set_current(self.context).check("bind the context")
    }

    /// Binds the context, and gives the stream behind a handle.
    #[inline]
    fn enter(&self, stream: Stream) -> DriverResult<&'static CustStream> {
        self.bind()?;
        Ok(&queue(stream).stream)
    }

    fn load_module(&self, source: &str) -> DriverResult<&'static Module> {
        let compiler: String = format!("NVRTC {:?}", self.nvrtc.version);
        let options: String = self.nvrtc.options(self.target).join(" ");
        let image: Vec<u8> = self.cache.get_or_compile(&[&compiler, &options, source], || {
            self.nvrtc.compile(source, self.target).map_err(DriverError::Compile)
        })?;
        self.bind()?;
        let module: Module = match self.target.output {
            Output::Cubin => Module::from_cubin(&image, &[]),
            Output::Ptx => {
                let text: &CStr = CStr::from_bytes_until_nul(&image)
                    .map_err(|error| DriverError::Compile(format!("NVRTC's PTX: {error}")))?;
                Module::from_ptx_cstr(text, &[])
            }
        }
        .check("load a kernel")?;
        Ok(leak(module))
    }

    fn entry(&self, module: &'static Module, name: &str) -> DriverResult<Function> {
        let function: CustFunction<'static> =
            module.get_function(name).check(&format!("find the entry point `{name}`"))?;
        let static_bytes: i32 =
            function.get_attribute(FunctionAttribute::SharedMemorySizeBytes).check("query a kernel")?;
        // This only lifts the 48 KiB limit. Each launch still takes just what it asks for.
        let limit: i32 = self.properties.shared_bytes as i32 - static_bytes;
        // SAFETY: the function's module is never unloaded.
        unsafe { raw::cuFuncSetAttribute(function.to_raw(), raw::FUNCTION_DYNAMIC_SHARED_BYTES, limit) }
            .check("raise a kernel's shared memory limit")?;
        Ok(Function(ptr::from_ref(leak(function)).expose_provenance()))
    }
}

impl Driver for Gpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        self.bind()?;
        let queue: Queue = Queue {
            stream: CustStream::new(StreamFlags::DEFAULT, None).check("create a stream")?,
            tail: Event::new()?,
        };
        Ok(Stream(ptr::from_ref(leak(queue)).expose_provenance()))
    }

    fn allocate(&self, stream: Stream, bytes: usize) -> DriverResult<Address> {
        self.pool.allocate(self.enter(stream)?, bytes)
    }

    unsafe fn free(&self, stream: Stream, address: Address) -> DriverResult<()> {
        // SAFETY: the caller vouches for the address.
        unsafe { self.pool.free(self.enter(stream)?, address) }
    }

    fn allocate_mapped(&self, bytes: usize) -> DriverResult<Mapped> {
        self.bind()?;
        let mut host: *mut u8 = ptr::null_mut();
        raw::cuMemHostAlloc(&mut host, bytes.max(1), raw::HOST_MEMORY_MAPPED).check("lock host memory")?;
        let host: NonNull<u8> = NonNull::new(host).ok_or(DriverError::OutOfMemory)?;
        let mut device: Address = 0;
        // SAFETY: `host` is a fresh, mapped allocation of at least `bytes`.
        unsafe {
            host.write_bytes(0, bytes);
            raw::cuMemHostGetDevicePointer_v2(&mut device, host.as_ptr(), 0)
        }
        .check("map host memory")?;
        Ok(Mapped { host, device })
    }

    unsafe fn zero(&self, stream: Stream, to: Address, bytes: usize) -> DriverResult<()> {
        let stream: &CustStream = self.enter(stream)?;
        // SAFETY: the caller vouches for the range.
        unsafe { raw::cuMemsetD8Async(to, 0, bytes, stream.as_inner()) }.check("clear memory")
    }

    unsafe fn upload(&self, stream: Stream, to: Address, host: *const u8, bytes: usize) -> DriverResult<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.transfers.upload(self.enter(stream)?, to, host, bytes) }
    }

    unsafe fn download(&self, stream: Stream, host: *mut u8, from: Address, bytes: usize) -> DriverResult<()> {
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.transfers.download(self.enter(stream)?, host, from, bytes) }
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult<()> {
        let stream: &CustStream = self.enter(stream)?;
        // SAFETY: the caller vouches for both ranges.
        unsafe { raw::cuMemcpyDtoDAsync_v2(to, from, bytes, stream.as_inner()) }.check("copy on the GPU")
    }

    fn load(&self, source: &str, entries: &[&str]) -> DriverResult<Vec<Function>> {
        let module: &'static Module = self.load_module(source)?;
        entries.iter().map(|name| self.entry(module, name)).collect()
    }

    unsafe fn launch(&self, stream: Stream, function: Function, grid: Grid, parameter: &[u64]) -> DriverResult<()> {
        let stream: &CustStream = self.enter(stream)?;
        let function: &CustFunction<'static> = entry_point(function);
        let [x, y, z]: [u32; 3] = grid.blocks;
        let arguments: [*mut c_void; 1] = [parameter.as_ptr().cast_mut().cast()];
        // SAFETY: the caller vouches for the parameter, which the driver copies before it returns.
        unsafe { stream.launch(function, (x, y, z), grid.threads, grid.shared_bytes, &arguments) }
            .check("launch a kernel")
    }

    fn chain(&self, nodes: Vec<Node>) -> DriverResult<Box<dyn Chain + '_>> {
        Ok(Box::new(Executable::new(self, &nodes)?))
    }

    fn expose(&self, stream: Stream) -> DriverResult<*mut c_void> {
        Ok(self.enter(stream)?.as_inner().cast())
    }

    fn order(&self, first: Stream, then: Stream) -> DriverResult<()> {
        if first == then {
            return Ok(());
        }
        let tail: &Event = &queue(first).tail;
        tail.record(self.enter(first)?)?;
        tail.hold_back(&queue(then).stream)
    }

    fn wait(&self, stream: Stream) -> DriverResult<()> {
        synchronize(self.enter(stream)?)
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

#[inline]
fn queue(stream: Stream) -> &'static Queue {
    // SAFETY: only `create_stream` makes this driver's stream handles, from leaked queues.
    unsafe { &*ptr::with_exposed_provenance(stream.0) }
}

#[inline]
fn entry_point(function: Function) -> &'static CustFunction<'static> {
    // SAFETY: only `entry` makes this driver's function handles, from leaked functions.
    unsafe { &*ptr::with_exposed_provenance(function.0) }
}

fn synchronize(stream: &CustStream) -> DriverResult<()> {
    // SAFETY: the stream is live.
    unsafe { raw::cuStreamSynchronize(stream.as_inner()) }.check("wait for the GPU")
}
