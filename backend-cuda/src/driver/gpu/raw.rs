//! The driver calls that cust 0.3.2 lacks or cannot make well.
//!
//! They return a plain integer, because cust's closed enum lacks the codes of newer drivers. cust's
//! build script links the library.

use std::ffi::c_void;

use cust::sys::{
    CUDA_KERNEL_NODE_PARAMS, CUdevice, CUevent, CUfunction, CUgraph, CUgraphExec, CUgraphNode, CUmemoryPool, CUstream,
};

use super::status::Status;
use crate::driver::Address;

pub(super) const DEVICE_SHARED_BYTES_OPT_IN: i32 = 97;
pub(super) const DEVICE_HAS_MEMORY_POOLS: i32 = 115;
pub(super) const FUNCTION_DYNAMIC_SHARED_BYTES: i32 = 8;
pub(super) const POOL_RELEASE_THRESHOLD: i32 = 4;
pub(super) const POOL_RESERVED_BYTES: i32 = 5;
pub(super) const POINTER_MEMORY_TYPE: i32 = 2;
pub(super) const HOST_MEMORY_MAPPED: u32 = 2;
pub(super) const EVENT_WITHOUT_TIMING: u32 = 2;

unsafe extern "C" {
    // cust turns the codes that tell "no driver" from "a broken driver" into `UnknownError`.
    pub(super) safe fn cuInit(flags: u32) -> Status;

    // A kernel's failure comes out of a wait, and may have any code.
    pub(super) safe fn cuCtxSynchronize() -> Status;
    pub(super) fn cuStreamSynchronize(stream: CUstream) -> Status;

    // cust has no memory pools, and no shared memory above 48 KiB.
    pub(super) safe fn cuDeviceGetAttribute(value: &mut i32, attribute: i32, device: CUdevice) -> Status;
    pub(super) safe fn cuDeviceGetMemPool(pool: &mut CUmemoryPool, device: CUdevice) -> Status;
    pub(super) fn cuMemPoolSetAttribute(pool: CUmemoryPool, attribute: i32, value: *mut c_void) -> Status;
    pub(super) fn cuMemPoolGetAttribute(pool: CUmemoryPool, attribute: i32, value: *mut c_void) -> Status;
    pub(super) fn cuMemPoolTrimTo(pool: CUmemoryPool, keep_bytes: usize) -> Status;
    pub(super) fn cuFuncSetAttribute(function: CUfunction, attribute: i32, value: i32) -> Status;

    // cust's `wait_event` consumes its event, and an event's handle is private.
    pub(super) safe fn cuEventCreate(event: &mut CUevent, flags: u32) -> Status;
    pub(super) fn cuEventRecord(event: CUevent, stream: CUstream) -> Status;
    pub(super) fn cuEventSynchronize(event: CUevent) -> Status;
    pub(super) fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: u32) -> Status;

    // cust cannot launch a graph.
    pub(super) safe fn cuGraphCreate(graph: &mut CUgraph, flags: u32) -> Status;
    pub(super) fn cuGraphAddKernelNode(
        node: &mut CUgraphNode,
        graph: CUgraph,
        dependencies: *const CUgraphNode,
        count: usize,
        kernel: &CUDA_KERNEL_NODE_PARAMS,
    ) -> Status;
    pub(super) fn cuGraphInstantiateWithFlags(executable: &mut CUgraphExec, graph: CUgraph, flags: u64) -> Status;
    pub(super) fn cuGraphDestroy(graph: CUgraph) -> Status;
    pub(super) fn cuGraphLaunch(executable: CUgraphExec, stream: CUstream) -> Status;
    pub(super) fn cuGraphExecDestroy(executable: CUgraphExec) -> Status;

    // cust cannot map host memory, and copies only between slices, which must be initialised.
    pub(super) safe fn cuMemHostAlloc(host: &mut *mut u8, bytes: usize, flags: u32) -> Status;
    pub(super) fn cuMemHostGetDevicePointer_v2(device: &mut Address, host: *mut u8, flags: u32) -> Status;
    pub(super) fn cuPointerGetAttributes(
        count: u32,
        attributes: *const i32,
        values: *const *mut c_void,
        pointer: Address,
    ) -> Status;
    pub(super) fn cuMemsetD8Async(to: Address, value: u8, bytes: usize, stream: CUstream) -> Status;
    pub(super) fn cuMemcpyHtoDAsync_v2(to: Address, from: *const u8, bytes: usize, stream: CUstream) -> Status;
    pub(super) fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: Address, bytes: usize, stream: CUstream) -> Status;
    pub(super) fn cuMemcpyDtoDAsync_v2(to: Address, from: Address, bytes: usize, stream: CUstream) -> Status;
}
