//! The driver calls that cust 0.3.2 lacks or cannot make well.
//!
//! A call that makes or uses a context can return any code, such as that of an earlier kernel's crash. cust
//! would read the code as an enum that lacks 46 and every code since CUDA 11.4, which is undefined behaviour,
//! and would turn 222 and others into 999. So these calls return a plain integer. cust's build script links
//! the library.

use std::ffi::{c_char, c_void};
use std::ptr;

use cust::CudaApiVersion;
use cust::sys::{
    CUDA_KERNEL_NODE_PARAMS, CUcontext, CUdevice, CUevent, CUfunction, CUgraph, CUgraphExec, CUgraphNode,
    CUmemPoolProps, CUmemoryPool, CUmodule, CUstream,
};
use einkorn_gpu::driver::Address;

use super::result::{Check, ResultCode};

pub(super) const DEVICE_SHARED_BYTES_OPT_IN: i32 = 97;
pub(super) const DEVICE_RESIDENT_BLOCKS: i32 = 106;
pub(super) const DEVICE_HAS_MEMORY_POOLS: i32 = 115;
pub(super) const FUNCTION_STATIC_SHARED_BYTES: i32 = 1;
pub(super) const FUNCTION_DYNAMIC_SHARED_BYTES: i32 = 8;
pub(super) const POOL_RELEASE_THRESHOLD: i32 = 4;
pub(super) const POOL_RESERVED_BYTES: i32 = 5;
pub(super) const HOST_MEMORY_MAPPED: u32 = 2;
pub(super) const EVENT_WITHOUT_TIMING: u32 = 2;

/// `CUlaunchConfig`.
#[repr(C)]
pub(super) struct LaunchConfig<'a> {
    pub(super) blocks: [u32; 3],
    pub(super) threads: [u32; 3],
    pub(super) shared_bytes: u32,
    pub(super) stream: CUstream,
    pub(super) attributes: &'a LaunchAttribute,
    pub(super) attribute_count: u32,
}

/// `CUlaunchAttribute`, with a value that is one `int`.
#[repr(C, align(8))]
pub(super) struct LaunchAttribute {
    id: [u32; 2],
    value: [i32; 16],
}

/// Lets a kernel start before the one ahead of it in its stream has ended.
pub(super) const PROGRAMMATIC_LAUNCH: LaunchAttribute =
    LaunchAttribute { id: [6, 0], value: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] };

/// The same for two nodes, as a `CUgraphEdgeData`: its ports, its type, and padding.
pub(super) const PROGRAMMATIC_EDGE: [u8; 8] = [1, 0, 1, 0, 0, 0, 0, 0];

type AddEdges = unsafe extern "C" fn(CUgraph, &CUgraphNode, &CUgraphNode, &[u8; 8], usize) -> ResultCode;

/// The `cuGraphAddDependencies` that takes the type of each edge, which a driver has from CUDA 12.3 on.
pub(super) fn graph_add_edges() -> Option<AddEdges> {
    const VERSION: i32 = 12_030;
    let mut function = None;
    // An older driver would give the function that takes no types.
    CudaApiVersion::get().ok().filter(|version| 1000 * version.major() + 10 * version.minor() >= VERSION)?;
    // SAFETY: the name ends in NUL, and that is the function's type in this version.
    let found =
        unsafe { cuGetProcAddress_v2(c"cuGraphAddDependencies".as_ptr(), &mut function, VERSION, 0, ptr::null_mut()) };
    found.check("find a function of the driver").ok().and(function)
}

unsafe extern "C" {
    pub(super) safe fn cuInit(flags: u32) -> ResultCode;
    pub(super) safe fn cuDeviceGetAttribute(value: &mut i32, attribute: i32, device: CUdevice) -> ResultCode;

    pub(super) safe fn cuDevicePrimaryCtxRetain(context: &mut CUcontext, device: CUdevice) -> ResultCode;
    pub(super) safe fn cuCtxGetCurrent(context: &mut CUcontext) -> ResultCode;
    pub(super) fn cuCtxSetCurrent(context: CUcontext) -> ResultCode;
    pub(super) safe fn cuCtxSynchronize() -> ResultCode;

    pub(super) safe fn cuStreamCreate(stream: &mut CUstream, flags: u32) -> ResultCode;
    pub(super) fn cuStreamSynchronize(stream: CUstream) -> ResultCode;

    pub(super) fn cuModuleLoadData(module: &mut CUmodule, image: *const u8) -> ResultCode;
    pub(super) fn cuModuleGetFunction(function: &mut CUfunction, module: CUmodule, name: *const c_char) -> ResultCode;
    pub(super) fn cuFuncGetAttribute(value: &mut i32, attribute: i32, function: CUfunction) -> ResultCode;
    pub(super) fn cuFuncSetAttribute(function: CUfunction, attribute: i32, value: i32) -> ResultCode;
    pub(super) fn cuLaunchKernelEx(
        config: &LaunchConfig<'_>,
        function: CUfunction,
        parameters: &[*const c_void; 1],
        extra: *const *mut c_void,
    ) -> ResultCode;
    fn cuGetProcAddress_v2(
        name: *const c_char,
        function: &mut Option<AddEdges>,
        version: i32,
        flags: u64,
        status: *mut i32,
    ) -> ResultCode;

    pub(super) safe fn cuMemGetInfo_v2(free: &mut usize, total: &mut usize) -> ResultCode;
    pub(super) safe fn cuMemAlloc_v2(address: &mut Address, bytes: usize) -> ResultCode;
    pub(super) fn cuMemFree_v2(address: Address) -> ResultCode;
    pub(super) fn cuMemPoolCreate(pool: &mut CUmemoryPool, properties: &CUmemPoolProps) -> ResultCode;
    pub(super) fn cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: i32, value: *mut c_void) -> ResultCode;
    pub(super) fn cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: i32, value: *mut c_void) -> ResultCode;
    pub(super) fn cuMemPoolTrimTo(pool: CUmemoryPool, keep_bytes: usize) -> ResultCode;
    pub(super) fn cuMemAllocFromPoolAsync(
        address: &mut Address,
        bytes: usize,
        pool: CUmemoryPool,
        stream: CUstream,
    ) -> ResultCode;
    pub(super) fn cuMemFreeAsync(address: Address, stream: CUstream) -> ResultCode;

    pub(super) safe fn cuEventCreate(event: &mut CUevent, flags: u32) -> ResultCode;
    pub(super) fn cuEventRecord(event: CUevent, stream: CUstream) -> ResultCode;
    pub(super) fn cuEventSynchronize(event: CUevent) -> ResultCode;
    pub(super) fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: u32) -> ResultCode;

    pub(super) safe fn cuGraphCreate(graph: &mut CUgraph, flags: u32) -> ResultCode;
    pub(super) fn cuGraphAddKernelNode(
        node: &mut CUgraphNode,
        graph: CUgraph,
        dependencies: *const CUgraphNode,
        count: usize,
        kernel: &CUDA_KERNEL_NODE_PARAMS,
    ) -> ResultCode;
    pub(super) fn cuGraphInstantiateWithFlags(executable: &mut CUgraphExec, graph: CUgraph, flags: u64) -> ResultCode;
    pub(super) fn cuGraphExecKernelNodeSetParams(
        executable: CUgraphExec,
        node: CUgraphNode,
        kernel: &CUDA_KERNEL_NODE_PARAMS,
    ) -> ResultCode;
    pub(super) fn cuGraphDestroy(graph: CUgraph) -> ResultCode;
    pub(super) fn cuGraphLaunch(executable: CUgraphExec, stream: CUstream) -> ResultCode;
    pub(super) fn cuGraphExecDestroy(executable: CUgraphExec) -> ResultCode;

    pub(super) safe fn cuMemHostAlloc(host: &mut *mut u8, bytes: usize, flags: u32) -> ResultCode;
    pub(super) fn cuMemHostGetDevicePointer_v2(device: &mut Address, host: *mut u8, flags: u32) -> ResultCode;
    pub(super) fn cuMemsetD8Async(to: Address, value: u8, bytes: usize, stream: CUstream) -> ResultCode;
    pub(super) fn cuMemcpyHtoDAsync_v2(to: Address, from: *const u8, bytes: usize, stream: CUstream) -> ResultCode;
    pub(super) fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: Address, bytes: usize, stream: CUstream) -> ResultCode;
    pub(super) fn cuMemcpyDtoDAsync_v2(to: Address, from: Address, bytes: usize, stream: CUstream) -> ResultCode;
}
