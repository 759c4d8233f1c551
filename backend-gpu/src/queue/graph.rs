//! Building a graph from launches, instead of queuing them.

use super::encoder::{Destination, Encoder, REPORT_WORDS, Workspaces};
use crate::driver::{Address, Driver, DriverResult, KernelNode, Stream};

const WORD: usize = size_of::<u64>();

/// Device memory that lasts as long as a graph. All that uses it is in one stream.
pub(crate) struct GraphMemory {
    driver: &'static dyn Driver,
    stream: Stream,
    blocks: Vec<Address>,
}

impl GraphMemory {
    pub(crate) fn allocate(&mut self, bytes: usize) -> DriverResult<Address> {
        Ok(*self.blocks.push_mut(self.driver.allocate(self.stream, bytes)?))
    }

    pub(crate) fn copy_of(&mut self, words: &[u64]) -> DriverResult<Address> {
        let block = self.allocate(size_of_val(words))?;
        // SAFETY: that is the block's size.
        unsafe { self.driver.upload(self.stream, block, words.as_ptr().cast(), size_of_val(words)) }.map(|()| block)
    }

    pub(crate) fn zeros(&mut self, words: usize) -> DriverResult<Address> {
        let block = self.allocate(words * WORD)?;
        // SAFETY: that is the block's size.
        unsafe { self.driver.zero(self.stream, block, words * WORD) }.map(|()| block)
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        for &block in &self.blocks {
            // Only a broken context refuses, and the next wait reports that.
            // SAFETY: only work that is already in the stream uses the block.
            unsafe { self.driver.free(self.stream, block) }.ok();
        }
    }
}

pub(crate) struct GraphBuilder {
    pub(crate) memory: GraphMemory,
    /// The address of the graph's `ek::Tickets`, and of the words of its result.
    pub(crate) tickets: Address,
    pub(crate) result: Address,
    pub(super) workspace: Workspaces,
    /// The words of `ek::Reports` for the launch that is being added, and what has come of it so far.
    reports: [u64; REPORT_WORDS],
    pub(super) current: Encoded,
}

/// One launch, as nodes that run one after another.
#[derive(Default)]
pub(crate) struct Encoded {
    pub(crate) nodes: Vec<KernelNode>,
    pub(crate) needs: Needs,
}

/// What a launch needs of its graph.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Needs {
    /// It has a loop that garbage could keep from ending.
    pub(crate) loops: bool,
    /// It uses the graph's working memory or its tickets.
    pub(crate) has_workspace: bool,
    /// Its parameters are in device memory.
    pub(crate) copies_parameters: bool,
}

impl GraphBuilder {
    pub(crate) fn new(driver: &'static dyn Driver, stream: Stream) -> Self {
        let (tickets, result, workspace, reports, current) = Default::default();
        Self {
            memory: GraphMemory { driver, stream, blocks: Vec::new() },
            tickets,
            result,
            workspace,
            reports,
            current,
        }
    }

    pub(crate) fn begin(&mut self, reports: [u64; REPORT_WORDS]) {
        (self.reports, self.current) = (reports, Encoded::default());
    }

    /// Adds the nodes that `start` launches.
    pub(crate) fn add(
        &mut self,
        loops: bool,
        start: impl FnOnce(&mut Encoder<'_>) -> DriverResult<()>,
    ) -> DriverResult<()> {
        self.current.needs.loops = loops;
        let GraphMemory { driver, stream, .. } = self.memory;
        start(&mut Encoder { driver, stream, reports: self.reports, destination: Destination::Graph(self) })
    }

    pub(crate) fn end(&mut self) -> Encoded {
        std::mem::take(&mut self.current)
    }
}
