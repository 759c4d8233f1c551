//! Graphs, which OpenCL 1.2 does not have.

use einkorn_gpu::driver::{DriverResult, ExecutableGraph, KernelNode, Stream};

use super::OpenCl;

/// Nodes that are launched one after another. Each waits only for earlier ones, so that order suits.
pub(super) struct Sequence<'a> {
    pub(super) driver: &'a OpenCl,
    pub(super) nodes: Vec<KernelNode>,
}

impl ExecutableGraph for Sequence<'_> {
    unsafe fn launch(&mut self, _: Stream) -> DriverResult<()> {
        for KernelNode { function, grid, parameter, .. } in &self.nodes {
            // SAFETY: the caller's promise.
            unsafe { self.driver.enqueue(*function, *grid, parameter)? };
        }
        Ok(())
    }

    fn update(&mut self, position: usize, node: KernelNode) -> DriverResult<()> {
        self.nodes[position] = node;
        Ok(())
    }
}
