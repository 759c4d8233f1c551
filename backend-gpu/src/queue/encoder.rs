//! The encoder, through which a pattern puts its kernels in a stream or a graph.

use super::graph::GraphBuilder;
use crate::codegen::Passing;
use crate::driver::{Address, Driver, DriverResult, EntryPoint, Grid, KernelNode, Stream};
use crate::tuning;

/// The size of `ek::Reports`.
pub(crate) const REPORT_WORDS: usize = 7;

pub(crate) struct Encoder<'a> {
    pub(crate) driver: &'a dyn Driver,
    pub(crate) stream: Stream,
    /// The words of `ek::Reports`, with which the parameter of a user's kernel starts.
    pub(crate) reports: [u64; REPORT_WORDS],
    pub(super) destination: Destination<'a>,
}

/// Where launches go.
pub(super) enum Destination<'a> {
    Stream(&'a mut Workspaces),
    Graph(&'a mut GraphBuilder),
}

impl Encoder<'_> {
    /// Temporary device memory for this work. A second call may free the memory of the first.
    pub(crate) fn workspace(&mut self, bytes: usize) -> DriverResult<Address> {
        self.memory(bytes, |workspaces| &mut workspaces.temporary).map(|(address, _)| address)
    }

    /// Device memory that is all zeros, and that this work leaves so. It is kept whatever its size, since zeroing it
    /// again would take a time that grows with the size.
    pub(crate) fn zeros(&mut self, bytes: usize) -> DriverResult<Address> {
        let (address, fresh) = self.memory(bytes, |workspaces| &mut workspaces.zeros)?;
        // SAFETY: that many bytes have just been allocated.
        fresh.map_or(Ok(()), |bytes| unsafe { self.driver.zero(self.stream, address, bytes) })?;
        Ok(address)
    }

    /// The address of an `ek::Tickets`.
    pub(crate) fn tickets(&mut self) -> Address {
        match &mut self.destination {
            // They follow the queue's `faulted` word.
            Destination::Stream(_) => self.reports[1] + size_of::<u64>() as Address,
            Destination::Graph(graph) => {
                graph.current.needs.has_workspace = true;
                graph.tickets
            }
        }
    }

    /// One of the workspaces, with at least `bytes`, and its size if it is new.
    fn memory(
        &mut self,
        bytes: usize,
        which: fn(&mut Workspaces) -> &mut Workspace,
    ) -> DriverResult<(Address, Option<usize>)> {
        let (address, bytes) = match &mut self.destination {
            Destination::Stream(workspaces) => {
                let workspace = which(workspaces);
                if let Some(address) = workspace.get(bytes) {
                    return Ok((address, None));
                }
                workspace.release(self.driver, self.stream)?;
                let bytes = if bytes < tuning::MAX_KEPT_BYTES { bytes.next_power_of_two() } else { bytes };
                *workspace.0.insert((self.driver.allocate(self.stream, bytes)?, bytes))
            }
            Destination::Graph(graph) => {
                graph.current.needs.has_workspace = true;
                if let Some(address) = which(&mut graph.workspace).get(bytes) {
                    return Ok((address, None));
                }
                // Earlier nodes still use the smaller workspace, so the graph keeps both.
                *which(&mut graph.workspace).0.insert((graph.memory.allocate(bytes)?, bytes))
            }
        };
        Ok((address, Some(bytes)))
    }

    /// Queues a kernel, or adds it to the graph.
    ///
    /// # Safety
    ///
    /// As for `Driver::launch`.
    pub(crate) unsafe fn launch(
        &mut self,
        function: EntryPoint,
        grid: Grid,
        parameters: &[u64],
        passing: Passing,
    ) -> DriverResult<()> {
        let by_address = passing == Passing::ByAddress;
        let (driver, stream, bytes) = (self.driver, self.stream, size_of_val(parameters));
        // SAFETY: the caller's promise, and a copy of the parameters lives until its last launch is done.
        unsafe {
            match &mut self.destination {
                Destination::Stream(_) if by_address => {
                    let copy = driver.allocate(stream, bytes)?;
                    driver
                        .upload(stream, copy, parameters.as_ptr().cast(), bytes)
                        .and_then(|()| driver.launch(stream, function, grid, &[copy]))
                        .and(driver.free(stream, copy))
                }
                Destination::Stream(_) => driver.launch(stream, function, grid, parameters),
                Destination::Graph(graph) => {
                    let copy = by_address.then(|| graph.memory.copy_of(parameters)).transpose()?;
                    let parameter = copy.map_or_else(|| parameters.to_vec(), |copy| vec![copy]);
                    graph.current.needs.copies_parameters |= by_address;
                    graph.current.nodes.push(KernelNode { function, grid, parameter, after: Vec::new() });
                    Ok(())
                }
            }
        }
    }
}

/// Device memory that the launches of one queue or graph use one after another.
#[derive(Default)]
pub(super) struct Workspaces {
    temporary: Workspace,
    zeros: Workspace,
}

impl Workspaces {
    /// Frees the temporary memory if it is too large to keep between launches.
    pub(super) fn trim(&mut self, driver: &dyn Driver, stream: Stream) -> DriverResult<()> {
        self.temporary.get(tuning::MAX_KEPT_BYTES + 1).map_or(Ok(()), |_| self.temporary.release(driver, stream))
    }

    pub(super) fn release(&mut self, driver: &dyn Driver, stream: Stream) -> DriverResult<()> {
        self.temporary.release(driver, stream).and(self.zeros.release(driver, stream))
    }
}

/// An address and a size.
#[derive(Default)]
struct Workspace(Option<(Address, usize)>);

impl Workspace {
    /// The memory, if it has `bytes` already.
    fn get(&self, bytes: usize) -> Option<Address> {
        self.0.filter(|&(_, held)| held >= bytes).map(|(address, _)| address)
    }

    fn release(&mut self, driver: &dyn Driver, stream: Stream) -> DriverResult<()> {
        // SAFETY: only work that is already in this stream uses the memory.
        self.0.take().map_or(Ok(()), |(address, _)| unsafe { driver.free(stream, address) })
    }
}
