//! The driver of an OpenCL device.
//!
//! All of einkorn's streams are one in-order queue. Launches share words of fault flags, and OpenCL does not define what
//! two queues see of a buffer that both write. So streams keep their meaning, but their work does not overlap.

mod compiler;
mod graph;
mod kernel;
mod memory;

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use compiler::Compiler;
use einkorn_gpu::driver::{
    Address, Driver, DriverResult, EntryPoint, ExecutableGraph, Grid, KernelNode, Properties, Source, Stream,
};
use graph::Sequence;
use kernel::Entry;
use memory::Memory;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::types::CL_BLOCKING;

use crate::limits::Limits;
use crate::probe::Found;
use crate::result::Check;

pub(crate) struct OpenCl {
    limits: &'static Limits,
    properties: Properties,
    context: Context,
    queue: CommandQueue,
    compiler: Compiler,
    /// Its lock also keeps two threads from setting the arguments of one kernel.
    memory: Mutex<Memory>,
}

impl OpenCl {
    pub(crate) fn open(Found { device, limits }: &'static Found) -> DriverResult<Self> {
        let context = Context::from_device(device).check("open the device")?;
        #[allow(deprecated, reason = "its successor needs OpenCL 2.0")]
        let queue = CommandQueue::create_default(&context, 0).check("create a queue")?;
        let properties = limits.properties();
        let memory = Memory::new(&context, &properties.info)?.into();
        Ok(Self { limits, properties, context, queue, compiler: Compiler::new(limits), memory })
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Driver for OpenCl {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        Ok(Stream(0))
    }

    fn allocate(&self, _: Stream, bytes: usize) -> DriverResult<Address> {
        self.memory().allocate(&self.context, &self.queue, bytes)
    }

    unsafe fn free(&self, _: Stream, address: Address) -> DriverResult<()> {
        self.memory().free(address);
        Ok(())
    }

    fn release_unused(&self) -> DriverResult<()> {
        self.memory().release_unused(&self.queue)
    }

    unsafe fn zero(&self, _: Stream, to: Address, bytes: usize) -> DriverResult<()> {
        let (mut buffer, offset) = self.memory().resolve(to);
        let pattern = &[MaybeUninit::new(0); 16][..1 << (offset | bytes | 16).trailing_zeros()];
        // SAFETY: the caller vouches for the range.
        unsafe { self.queue.enqueue_fill_buffer(&mut buffer, pattern, offset, bytes, &[]) }.check("clear memory")?;
        Ok(())
    }

    unsafe fn upload(&self, _: Stream, to: Address, host: *const u8, bytes: usize) -> DriverResult<()> {
        let (mut buffer, offset) = self.memory().resolve(to);
        // SAFETY: the caller vouches for both ranges.
        unsafe {
            let host = std::slice::from_raw_parts(host.cast(), bytes);
            self.queue.enqueue_write_buffer(&mut buffer, CL_BLOCKING, offset, host, &[]).check("copy to the device")?;
        }
        Ok(())
    }

    unsafe fn download(&self, _: Stream, host: *mut u8, from: Address, bytes: usize) -> DriverResult<()> {
        let (buffer, offset) = self.memory().resolve(from);
        // SAFETY: the caller vouches for both ranges.
        unsafe {
            let host = std::slice::from_raw_parts_mut(host.cast(), bytes);
            self.queue.enqueue_read_buffer(&buffer, CL_BLOCKING, offset, host, &[]).check("copy from the device")?;
        }
        Ok(())
    }

    unsafe fn copy(&self, _: Stream, to: Address, from: Address, bytes: usize) -> DriverResult<()> {
        let [(mut to, to_offset), (from, from_offset)] = [to, from].map(|address| self.memory().resolve(address));
        // SAFETY: the caller vouches for both ranges.
        unsafe { self.queue.enqueue_copy_buffer(&from, &mut to, from_offset, to_offset, bytes, &[]) }
            .check("copy on the device")?;
        Ok(())
    }

    fn load(&self, source: &Source, entries: &[&str]) -> DriverResult<Vec<EntryPoint>> {
        let program = self.compiler.build(&self.context, &source.text)?;
        let loaded = Entry::load(&self.context, &program, source, entries)?.leak();
        Ok(loaded.iter().map(|entry| EntryPoint(ptr::from_ref(entry).expose_provenance())).collect())
    }

    unsafe fn launch(&self, _: Stream, function: EntryPoint, grid: Grid, parameter: &[u64]) -> DriverResult<()> {
        // SAFETY: the caller's promise.
        unsafe { self.enqueue(function, grid, parameter) }
    }

    fn flush(&self, _: Stream) -> DriverResult<()> {
        self.queue.flush().check("start queued work")
    }

    fn create_graph(&self, nodes: Vec<KernelNode>) -> DriverResult<Box<dyn ExecutableGraph + '_>> {
        Ok(Box::new(Sequence { driver: self, nodes }))
    }

    fn native_stream(&self, _: Stream) -> DriverResult<*mut c_void> {
        Ok(self.queue.get())
    }

    fn order(&self, _: Stream, _: Stream) -> DriverResult<()> {
        Ok(())
    }

    fn wait(&self, _: Stream) -> DriverResult<()> {
        self.wait_for_device()
    }

    fn wait_for_device(&self) -> DriverResult<()> {
        self.queue.finish().check("finish the device's work")
    }
}
