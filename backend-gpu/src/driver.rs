//! What a backend's driver implements: allocate, copy, compile, launch and wait.

use std::ffi::c_void;
use std::ptr::NonNull;

use einkorn_core::{DeviceInfo, Error, ErrorKind};

/// An address in a device's memory.
pub type Address = u64;

/// The result of a driver call.
pub type DriverResult<T> = Result<T, DriverError>;

/// Why a driver call failed. Each text names the cause, and what to do if anything helps.
#[derive(Clone, Debug)]
pub enum DriverError {
    /// There is no driver or no GPU. The default space is then the CPU.
    Absent(String),
    /// There is a GPU, or the emulator was asked for, but it cannot be used.
    Unusable(String),
    /// The device has no room for what the call needs.
    OutOfMemory,
    /// The compiler refused generated source. The text holds its log.
    Compile(String),
    /// The device cannot do what was asked.
    Unsupported(String),
    /// The call failed for any other reason.
    Failed(String),
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        match error {
            DriverError::Absent(cause) | DriverError::Unusable(cause) => Self::new(ErrorKind::Unavailable, cause),
            DriverError::OutOfMemory => Self::new(
                ErrorKind::OutOfMemory,
                "out of memory: the GPU has no room for a launch's own needs".to_owned(),
            ),
            DriverError::Compile(log) => {
                Self::new(ErrorKind::Device, format!("a kernel did not compile, which is a bug in einkorn:\n{log}"))
            }
            DriverError::Unsupported(cause) => Self::new(ErrorKind::Unsupported, cause),
            DriverError::Failed(cause) => Self::new(ErrorKind::Device, cause),
        }
    }
}

/// The limits of a device, by which the patterns size their grids.
#[derive(Clone, Debug)]
pub struct Properties {
    /// Those that users can ask for.
    pub info: DeviceInfo,
    /// The threads that one multiprocessor holds at once.
    pub resident_threads: u32,
    /// The blocks that one multiprocessor holds at once.
    pub resident_blocks: u32,
    /// Queued work runs even if nothing waits for it, so the host may poll for a result.
    pub runs_eagerly: bool,
}

/// A module to load. Only a driver whose addresses are not pointers needs more than its text.
#[derive(Clone, Default)]
pub struct Source {
    /// The text to compile.
    pub text: String,
    /// The words of its kernels' parameter that are addresses, whose allocations a launch must name.
    pub addresses: Vec<usize>,
    /// Constants that its kernels expect in the device's memory.
    pub tables: Vec<u64>,
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// A driver's handle of a queue whose work takes effect in order. The queue lives as long as the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A driver's handle of a loaded kernel, which lives as long as the driver.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint(pub usize);

/// Zeroed, page-locked host memory that kernels can write. It lives as long as its driver.
#[derive(Clone, Copy, Debug)]
pub struct Mapped {
    /// The memory's address on the host.
    pub host: NonNull<u8>,
    /// The memory's address in a kernel.
    pub device: Address,
}

/// The shape of one launch of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The number of blocks, or work-groups, along each axis.
    pub blocks: [u32; 3],
    /// Threads in a block, all along x. A multiple of 32.
    pub threads: u32,
    /// The dynamic shared memory of each block.
    pub shared_bytes: u32,
}

/// One kernel of a graph, with the operands of its [`Driver::launch`].
pub struct KernelNode {
    /// The kernel.
    pub function: EntryPoint,
    /// The shape of its launch.
    pub grid: Grid,
    /// The words of its one parameter.
    pub parameter: Vec<u64>,
    /// The earlier nodes that it waits for.
    pub after: Vec<usize>,
}

/// Kernels that are queued by one call. The graph can be dropped while they are queued.
pub trait ExecutableGraph: Send {
    /// Queues the kernels.
    ///
    /// # Safety
    ///
    /// As for `Driver::launch`, for each kernel.
    unsafe fn launch(&mut self, stream: Stream) -> DriverResult<()>;

    /// Replaces a node for later launches. It waits for the nodes that it did.
    fn update(&mut self, position: usize, node: KernelNode) -> DriverResult<()>;
}

/// A device, with its compiler. Any thread may call any method, and keeps whatever context the vendor's library had
/// bound to it.
///
/// [`Patterns`](crate::codegen::Patterns) says what grids it is given. Only a device that
/// [has pointers](DeviceInfo::has_pointers) implements the methods that are refused by default.
///
/// Every method is given only streams and entry points that this driver made. The unsafe methods share one more
/// requirement: each address is in a live allocation of this driver, or in the host's memory where the name says so,
/// with room for what is read or written.
#[allow(clippy::missing_safety_doc)]
pub trait Driver: Send + Sync {
    /// The limits of the device.
    fn properties(&self) -> &Properties;

    /// Makes a stream, whose work may overlap that of other streams.
    fn create_stream(&self) -> DriverResult<Stream>;

    /// Takes uninitialised memory, aligned to 256 bytes, from the pool. `bytes` is not zero.
    fn allocate(&self, stream: Stream, bytes: usize) -> DriverResult<Address>;

    /// Gives memory back to the pool once the work now in `stream` is done.
    unsafe fn free(&self, stream: Stream, address: Address) -> DriverResult<()>;

    /// Takes uninitialised memory, aligned to 256 bytes, that other processes can be let into. `bytes` is not zero.
    fn allocate_unpooled(&self, _bytes: usize) -> DriverResult<Address> {
        Err(no_pointers())
    }

    /// Frees memory from `allocate_unpooled`, which no queued work uses.
    unsafe fn free_unpooled(&self, _address: Address) -> DriverResult<()> {
        Err(no_pointers())
    }

    /// Waits for the whole device, and gives the system the memory that the pool holds and nothing uses.
    fn release_unused(&self) -> DriverResult<()>;

    /// Allocates host memory that kernels can write.
    fn allocate_mapped(&self, _bytes: usize) -> DriverResult<Mapped> {
        Err(no_pointers())
    }

    /// Queues the clearing of `bytes` bytes.
    unsafe fn zero(&self, stream: Stream, to: Address, bytes: usize) -> DriverResult<()>;

    /// Queues a copy to the device. `host` is not read after this returns.
    unsafe fn upload(&self, stream: Stream, to: Address, host: *const u8, bytes: usize) -> DriverResult<()>;

    /// Copies to the host after the work now in `stream`, and waits for the copy.
    unsafe fn download(&self, stream: Stream, host: *mut u8, from: Address, bytes: usize) -> DriverResult<()>;

    /// Queues a copy within the device.
    unsafe fn copy(&self, stream: Stream, to: Address, from: Address, bytes: usize) -> DriverResult<()>;

    /// Compiles `source`, or finds it in the disk cache, and loads these entry points from it.
    fn load(&self, source: &Source, entries: &[&str]) -> DriverResult<Vec<EntryPoint>>;

    /// Queues a kernel whose one parameter is a struct with the bytes of `parameter`.
    unsafe fn launch(&self, stream: Stream, function: EntryPoint, grid: Grid, parameter: &[u64]) -> DriverResult<()>;

    /// Makes sure that the work now in `stream` starts, though nothing waits for it.
    fn flush(&self, _stream: Stream) -> DriverResult<()> {
        Ok(())
    }

    /// Builds a graph of `nodes`. There is at least one node.
    fn create_graph(&self, nodes: Vec<KernelNode>) -> DriverResult<Box<dyn ExecutableGraph + '_>>;

    /// Readies `stream` for another library's work, and gives the vendor's own handle of the stream.
    fn native_stream(&self, stream: Stream) -> DriverResult<*mut c_void>;

    /// Calls `work` once, with the device's context current on this thread. On an error it is not called.
    fn in_context(&self, work: &mut dyn FnMut()) -> DriverResult<()> {
        work();
        Ok(())
    }

    /// Makes later work in `then` wait for the work now in `first`. The host does not wait.
    fn order(&self, first: Stream, then: Stream) -> DriverResult<()>;

    /// Makes later work in `then` wait for the work now in `first`, which is the vendor's handle of any live stream of
    /// this device. The host does not wait.
    unsafe fn order_after_native(&self, _first: *mut c_void, _then: Stream) -> DriverResult<()> {
        Err(no_pointers())
    }

    /// Waits until the work now in `stream` is done.
    fn wait(&self, stream: Stream) -> DriverResult<()>;

    /// Waits until the work now in any stream is done, other libraries' streams included.
    fn wait_for_device(&self) -> DriverResult<()>;
}

fn no_pointers() -> DriverError {
    let cause = "this space shares no pointers with other libraries, so it follows none of their streams; copy through the host";
    DriverError::Unsupported(cause.to_owned())
}
