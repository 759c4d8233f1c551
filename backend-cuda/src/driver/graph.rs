//! CUDA graphs of kernels.

use std::ffi::c_void;
use std::ptr;

use cust::sys::{CUDA_KERNEL_NODE_PARAMS, CUgraph, CUgraphExec, CUgraphNode};
use einkorn_gpu::driver::{DriverResult, ExecutableGraph, Grid, KernelNode, Stream};

use super::result::Check;
use super::{Gpu, entry_point, queue, raw};

pub(super) struct CudaGraph<'a> {
    gpu: &'a Gpu,
    /// The graph that was instantiated. An update names its nodes.
    template: CUgraph,
    nodes: Vec<CUgraphNode>,
    /// Null until it has been made.
    executable: CUgraphExec,
}

// SAFETY: any thread may use a driver handle, one at a time.
unsafe impl Send for CudaGraph<'_> {}

impl<'a> CudaGraph<'a> {
    /// The context is current.
    pub(super) fn new(gpu: &'a Gpu, nodes: &[KernelNode]) -> DriverResult<Self> {
        let mut template = ptr::null_mut();
        raw::cuGraphCreate(&mut template, 0).check("create a graph")?;
        let mut graph = Self { gpu, template, nodes: Vec::new(), executable: ptr::null_mut() };
        let add_edge = gpu.overlaps_launches().then(raw::graph_add_edges).flatten();
        for node in nodes {
            let (earlier, mut added) = (Vec::from_iter(node.after.iter().map(|&at| graph.nodes[at])), ptr::null_mut());
            // A kernel can start early only behind a single other.
            let overlapping = add_edge.filter(|_| earlier.len() == 1);
            let waited = if overlapping.is_some() { 0 } else { earlier.len() };
            // SAFETY: the template and its nodes are live, and the driver copies what it is given before it returns.
            unsafe {
                with_parameters(node, |kernel| {
                    raw::cuGraphAddKernelNode(&mut added, template, earlier.as_ptr(), waited, kernel)
                })
                .check("add a kernel to a graph")?;
                if let Some(add_edge) = overlapping {
                    add_edge(template, &earlier[0], &added, &raw::PROGRAMMATIC_EDGE, 1)
                        .check("order a graph's kernels")?;
                }
            }
            graph.nodes.push(added);
        }
        // SAFETY: the template is live.
        unsafe { raw::cuGraphInstantiateWithFlags(&mut graph.executable, template, 0) }.check("instantiate a graph")?;
        Ok(graph)
    }
}

fn with_parameters<T>(node: &KernelNode, call: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T) -> T {
    let Grid { blocks: [x, y, z], threads, shared_bytes } = node.grid;
    let mut arguments: [*mut c_void; 1] = [node.parameter.as_ptr().cast_mut().cast()];
    call(&CUDA_KERNEL_NODE_PARAMS {
        func: entry_point(node.function),
        gridDimX: x,
        gridDimY: y,
        gridDimZ: z,
        blockDimX: threads,
        blockDimY: 1,
        blockDimZ: 1,
        sharedMemBytes: shared_bytes,
        kernelParams: arguments.as_mut_ptr(),
        extra: ptr::null_mut(),
    })
}

impl ExecutableGraph for CudaGraph<'_> {
    unsafe fn launch(&mut self, stream: Stream) -> DriverResult<()> {
        let _current = self.gpu.context.enter()?;
        // SAFETY: both handles are live, and the caller vouches for the kernels' addresses.
        let launch = || unsafe { raw::cuGraphLaunch(self.executable, queue(stream).stream) }.check("launch a graph");
        self.gpu.pool.retrying_if_full(launch)
    }

    fn update(&mut self, position: usize, node: KernelNode) -> DriverResult<()> {
        let _current = self.gpu.context.enter()?;
        // SAFETY: both handles are live, and the driver copies the parameter before it returns.
        let set =
            |kernel: &_| unsafe { raw::cuGraphExecKernelNodeSetParams(self.executable, self.nodes[position], kernel) };
        self.gpu.pool.retrying_if_full(|| with_parameters(&node, set).check("update a graph"))
    }
}

impl Drop for CudaGraph<'_> {
    fn drop(&mut self) {
        // Only a broken context refuses these calls, and the next wait reports that.
        let Ok(_current) = self.gpu.context.enter() else { return };
        // SAFETY: the handles are live, and the driver lets queued launches of the graph finish.
        unsafe {
            if !self.executable.is_null() {
                raw::cuGraphExecDestroy(self.executable).check("destroy a graph").ok();
            }
            raw::cuGraphDestroy(self.template).check("destroy a graph").ok();
        }
    }
}
