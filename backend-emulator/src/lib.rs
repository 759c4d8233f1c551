//! A driver for einkorn that runs, on the host, the very CUDA C++ that a GPU would. Use it through the `einkorn` crate.
//!
//! It is a test aid, so it makes mistakes show where a GPU might forgive them. Work runs only when something waits for
//! it. Fresh memory holds garbage. Threads run in orders that expose races. A deadlock, a divergent barrier, a write
//! just past an allocation and a copy of freed memory are errors from the next wait. It does not model a weak memory
//! order, and a loop that spins without `__nanosleep` never lets another thread run.

mod abi;
mod compiler;
mod fiber;
mod grid;
mod heap;
mod kernel;
mod scheduler;
#[cfg(test)]
mod tests;
mod warp;

use std::collections::BinaryHeap;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, MutexGuard, PoisonError};

use compiler::Compiler;
use einkorn_core::backend::Cache;
use einkorn_core::{DeviceInfo, Result, Space};
use einkorn_cuda::CudaCodegen;
use einkorn_gpu::driver::{
    Address, Driver, DriverError, DriverResult, EntryPoint, ExecutableGraph, Grid, KernelNode, Mapped, Properties,
    Source, Stream,
};
use kernel::Kernel;
use scheduler::{Job, Scheduler};

const MEMORY_BYTES: u64 = 8 << 30;
/// The limits of an sm_75, which are the tightest of any card that einkorn supports.
const SHARED_BYTES: u32 = 64 << 10;
const RESIDENT_THREADS: u32 = 1024;
const RESIDENT_BLOCKS: u32 = 16;
/// There are few multiprocessors, so that grids which are sized by the device stay small.
const MULTIPROCESSORS: u32 = 8;
/// The byte that fills fresh and freed memory. Repeated, it is a huge number in every integer and float type, which no
/// sum hides.
const GARBAGE: u8 = 0x7b;
/// The width of a guard, and the alignment of an allocation.
const GUARD_BYTES: usize = 256;

/// A space on the emulated GPU.
pub fn space() -> Result<Space> {
    // SAFETY: the emulator compiles CUDA C++, and does what a GPU's driver does.
    unsafe { einkorn_gpu::open("cuda-emulator", &CudaCodegen, open) }
}

/// Opens a device of its own, which shares nothing with any other.
fn open() -> DriverResult<Box<dyn Driver>> {
    Ok(Box::new(Emulator {
        properties: Properties {
            info: DeviceInfo {
                model: "CUDA emulator".into(),
                is_gpu: false,
                multiprocessors: MULTIPROCESSORS,
                memory_bytes: MEMORY_BYTES,
                max_view_bytes: MEMORY_BYTES,
                max_threads: einkorn_gpu::tuning::MAX_THREADS,
                shared_bytes: SHARED_BYTES,
                has_pointers: true,
                lacks: Vec::new(),
            },
            resident_threads: RESIDENT_THREADS,
            resident_blocks: RESIDENT_BLOCKS,
            runs_eagerly: false,
        },
        compiler: Compiler::find(std::env::var_os("CXX"), Cache::from_environment())?,
        scheduler: Mutex::default(),
    }))
}

struct Emulator {
    properties: Properties,
    compiler: Compiler,
    /// Jobs run under this lock, on whichever thread waits. Only a deferred kernel compiles under it.
    scheduler: Mutex<Scheduler>,
}

impl Emulator {
    fn scheduler(&self) -> MutexGuard<'_, Scheduler> {
        self.scheduler.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues any job but a launch. The device checks its addresses when it runs.
    fn submit(&self, stream: Stream, job: Job) -> DriverResult<()> {
        assert!(!matches!(job, Job::Launch { .. }));
        // SAFETY: it is not a launch.
        unsafe { self.scheduler().submit(stream, job) };
        Ok(())
    }
}

impl Driver for Emulator {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_stream(&self) -> DriverResult<Stream> {
        Ok(self.scheduler().create_stream())
    }

    fn allocate(&self, _: Stream, bytes: usize) -> DriverResult<Address> {
        self.scheduler().allocate(bytes)
    }

    unsafe fn free(&self, stream: Stream, address: Address) -> DriverResult<()> {
        self.submit(stream, Job::Free(address))
    }

    fn allocate_unpooled(&self, bytes: usize) -> DriverResult<Address> {
        self.scheduler().allocate(bytes)
    }

    unsafe fn free_unpooled(&self, address: Address) -> DriverResult<()> {
        // A device has made its first stream before it allocates.
        self.submit(Stream(0), Job::Free(address))
    }

    fn release_unused(&self) -> DriverResult<()> {
        self.wait_for_device()
    }

    fn allocate_mapped(&self, bytes: usize) -> DriverResult<Mapped> {
        let device = self.scheduler().allocate(bytes)?;
        let host = NonNull::new(ptr::with_exposed_provenance_mut(device as usize)).ok_or(DriverError::OutOfMemory)?;
        // SAFETY: the device's memory is the host's, and this allocation of `bytes` is fresh.
        unsafe { host.write_bytes(0, bytes) };
        Ok(Mapped { host, device })
    }

    unsafe fn zero(&self, stream: Stream, to: Address, bytes: usize) -> DriverResult<()> {
        self.submit(stream, Job::Zero { to, bytes })
    }

    unsafe fn upload(&self, stream: Stream, to: Address, host: *const u8, bytes: usize) -> DriverResult<()> {
        // A value's padding is uninitialised.
        let mut data: Box<[MaybeUninit<u8>]> = Box::new_uninit_slice(bytes);
        // SAFETY: the caller vouches for `host`, and `data` is fresh and as long.
        unsafe { ptr::copy_nonoverlapping(host, data.as_mut_ptr().cast(), bytes) };
        self.submit(stream, Job::Upload { to, data })
    }

    unsafe fn download(&self, stream: Stream, host: *mut u8, from: Address, bytes: usize) -> DriverResult<()> {
        let mut scheduler = self.scheduler();
        scheduler.wait(stream)?;
        let from = scheduler.heap.resolve(from, bytes).map_err(scheduler::failed)?;
        // SAFETY: the caller vouches for `host`, and `resolve` checked `from`.
        unsafe { ptr::copy(from, host, bytes) };
        Ok(())
    }

    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult<()> {
        self.submit(stream, Job::Copy { to, from, bytes })
    }

    fn load(&self, source: &Source, entries: &[&str]) -> DriverResult<Vec<EntryPoint>> {
        let kernels = Kernel::load(&self.compiler, &source.text, entries)?;
        let mut scheduler = self.scheduler();
        let first = scheduler.kernels.len();
        scheduler.kernels.extend(kernels);
        Ok((first..scheduler.kernels.len()).map(EntryPoint).collect())
    }

    unsafe fn launch(&self, stream: Stream, function: EntryPoint, grid: Grid, parameter: &[u64]) -> DriverResult<()> {
        let mut scheduler = self.scheduler();
        scheduler.kernels[function.0].loaded(&self.compiler)?.check_launch(grid, parameter)?;
        let job = Job::Launch { function, grid, parameter: parameter.into() };
        // SAFETY: the launch was just checked, and the caller vouches for its addresses.
        unsafe { scheduler.submit(stream, job) };
        Ok(())
    }

    fn create_graph(&self, nodes: Vec<KernelNode>) -> DriverResult<Box<dyn ExecutableGraph + '_>> {
        Ok(Box::new(NodeList { emulator: self, order: latest_first(&nodes), nodes }))
    }

    /// The emulator's memory is the host's, so the caller can do its own work once the stream is done.
    fn native_stream(&self, stream: Stream) -> DriverResult<*mut c_void> {
        self.wait(stream).map(|()| ptr::null_mut())
    }

    fn order(&self, first: Stream, then: Stream) -> DriverResult<()> {
        self.scheduler().order(first, then);
        Ok(())
    }

    /// No other library has a stream on this device.
    unsafe fn order_after_native(&self, _: *mut c_void, _: Stream) -> DriverResult<()> {
        Ok(())
    }

    fn wait(&self, stream: Stream) -> DriverResult<()> {
        self.scheduler().wait(stream)
    }

    fn wait_for_device(&self) -> DriverResult<()> {
        self.scheduler().drain_all();
        Ok(())
    }
}

/// A graph, which is launched a kernel at a time.
struct NodeList<'a> {
    emulator: &'a Emulator,
    nodes: Vec<KernelNode>,
    order: Vec<usize>,
}

/// The order that runs each node as late as it may, which shows a missing dependency.
fn latest_first(nodes: &[KernelNode]) -> Vec<usize> {
    let mut followers = vec![Vec::new(); nodes.len()];
    nodes
        .iter()
        .enumerate()
        .for_each(|(position, node)| node.after.iter().for_each(|&earlier| followers[earlier].push(position)));
    let mut waiting: Vec<_> = nodes.iter().map(|node| node.after.len()).collect();
    let mut ready: BinaryHeap<_> = (0..nodes.len()).filter(|&position| waiting[position] == 0).collect();
    let mut order = Vec::new();
    while let Some(position) = ready.pop() {
        order.push(position);
        for &follower in &followers[position] {
            waiting[follower] -= 1;
            ready.extend((waiting[follower] == 0).then_some(follower));
        }
    }
    order
}

impl ExecutableGraph for NodeList<'_> {
    unsafe fn launch(&mut self, stream: Stream) -> DriverResult<()> {
        self.order.iter().map(|&position| &self.nodes[position]).try_for_each(|node| {
            // SAFETY: the caller's promise.
            unsafe { self.emulator.launch(stream, node.function, node.grid, &node.parameter) }
        })
    }

    fn update(&mut self, position: usize, node: KernelNode) -> DriverResult<()> {
        self.nodes[position] = node;
        Ok(())
    }
}
