//! Recorded launches, as one graph.

use std::ops::Range;
use std::sync::Arc;

use einkorn_core::Result;
use einkorn_core::backend::{Graph, GraphLaunch, Launch, Status, Usage};

use super::{parallel_for, parallel_reduce};
use crate::codegen::{Builtin, Passing};
use crate::driver::{DriverResult, EntryPoint, ExecutableGraph, Grid, KernelNode};
use crate::queue::{
    Command, Dependencies, Encoded, Encoder, GraphBuilder, GraphFaults, Handle, Needs, ResultWords, Submission, Use,
};
use crate::tuning::THREADS;

/// The resources that are no view's status, whose address is never so low.
const WORKSPACE: usize = 0;
const LAST_FAULT_FLAG: usize = 1;

struct Replay {
    /// `None` if no launch has an item.
    graph: Option<Box<dyn ExecutableGraph>>,
    /// The nodes of each launch, and what it needs of the graph.
    launches: Vec<(Range<usize>, Needs)>,
    /// `replay_start` and `replay_end`, or nothing if the graph needs neither.
    around: &'static [EntryPoint],
    faults: GraphFaults,
    /// The word that says a replay is done, then the last launch's own such word, and then its result.
    result: Option<(ResultWords, usize)>,
    loops: bool,
    /// The serial number of its last replay.
    last: Option<u64>,
    builder: GraphBuilder,
    /// Dropped last, because dropping a handle waits for its queue.
    handle: Arc<Handle>,
}

/// # Safety
///
/// The launches' views are in the handle's memory, and outlive the graph.
pub(crate) unsafe fn record(handle: Arc<Handle>, launches: &[GraphLaunch<'_>]) -> Result<Box<dyn Graph>> {
    let device = handle.device;
    let mut builder = GraphBuilder::new(device.driver, handle.stream());
    let faults = GraphFaults::new(&mut builder, launches)?;
    let len = launches.last().and_then(|last| last.launch.plan.program.result_words());
    let result = len
        .map(|len| device.results.take(device.driver, || handle.stream(), 2 + len).map(|words| (words, len)))
        .transpose()?;
    builder.result = result.as_ref().map_or(0, |(words, _)| words.address(2));

    let (mut nodes, mut added) = (Vec::new(), Vec::<(Range<usize>, Needs)>::new());
    // The nodes that have ended once each launch has.
    let (mut dependencies, mut ends) = (Dependencies::default(), Vec::<Vec<usize>>::new());
    for (position, GraphLaunch { launch, .. }) in launches.iter().enumerate() {
        // SAFETY: the caller's promise.
        let Encoded { nodes: own, needs } = unsafe { encode(&handle, &mut builder, &faults, position, launch)? };
        let views = launch
            .statuses()
            .map(|(status, usage)| Use { resource: Arc::as_ptr(status).addr(), writes: usage.writes() });
        let shared = [(needs.has_workspace, WORKSPACE), (faults.shares_flag(position), LAST_FAULT_FLAG)];
        let shared =
            shared.into_iter().filter(|&(is_used, _)| is_used).map(|(_, resource)| Use { resource, writes: true });
        let earlier = dependencies.add(views.chain(shared).collect(), launch.plan.program.result.is_some());
        let mut after: Vec<_> = earlier.into_iter().flat_map(|launch| ends[launch].iter().copied()).collect();
        after.sort_unstable();
        after.dedup();
        let first = nodes.len();
        for node in own {
            nodes.push(KernelNode { after: std::mem::replace(&mut after, vec![nodes.len()]), ..node });
        }
        added.push((first..nodes.len(), needs));
        ends.push(after);
    }
    let loops = added.iter().any(|(_, needs)| needs.loops);
    let has_around = loops || faults.record_words() != 0 || result.is_some();
    Ok(Box::new(Replay {
        around: if has_around { device.modules.builtin(Builtin::Replay)? } else { &[] },
        graph: (!nodes.is_empty()).then(|| device.driver.create_graph(nodes)).transpose()?,
        launches: added,
        faults,
        result,
        loops,
        last: None,
        builder,
        handle,
    }))
}

/// # Safety
///
/// As for `record`.
unsafe fn encode(
    handle: &Handle,
    builder: &mut GraphBuilder,
    faults: &GraphFaults,
    position: usize,
    launch: &Launch<'_>,
) -> Result<Encoded> {
    builder.begin(faults.reports(position));
    // SAFETY: the caller's promise.
    unsafe {
        match launch.plan.program.outer.fold {
            Some(_) => parallel_reduce(handle, launch, Some(builder), |_| {})?,
            None => parallel_for(handle, launch, Some(builder))?,
        }
    }
    Ok(builder.end())
}

impl Graph for Replay {
    unsafe fn update(&mut self, position: usize, launch: &GraphLaunch<'_>) -> Result<bool> {
        let (nodes, needs) = &self.launches[position];
        // Each copy of the parameters in device memory lasts as long as the graph.
        if needs.copies_parameters {
            return Ok(false);
        }
        // A fused launch can lose a proof that none of its parts had.
        if launch.launch.can_fault() && !self.faults.has_record(position) {
            return Ok(false);
        }
        // SAFETY: the caller's promise.
        let encoded = unsafe { encode(&self.handle, &mut self.builder, &self.faults, position, &launch.launch)? };
        if (encoded.nodes.len(), encoded.needs) != (nodes.len(), *needs) {
            return Ok(false);
        }
        for (number, node) in nodes.clone().zip(encoded.nodes) {
            self.graph.as_mut().expect("there is a node").update(number, node)?;
        }
        Ok(true)
    }

    unsafe fn replay(
        &mut self,
        views: &mut dyn Iterator<Item = (&Arc<Status>, Usage)>,
        deliver: &mut dyn FnMut(&[u64]),
    ) -> Result<()> {
        let (record_words, loops, awaited) = (self.faults.record_words(), self.loops, self.result.is_some());
        let command = Command::Graph(&self.faults.launches);
        let work = Submission { command, record_words, loops, awaited, ..Submission::new(views) };
        let writes = work.views().any(|(_, usage)| usage.writes());
        let start = |encoder: &mut Encoder<'_>| -> DriverResult<()> {
            let threads = THREADS.min(encoder.driver.properties().info.max_threads);
            let (grid, serial) = (Grid { blocks: [1; 3], threads, shared_bytes: 0 }, encoder.reports[0]);
            let done = self.result.as_ref().map_or(0, |(words, _)| words.address(0));
            let parameter = [&encoder.reports[..], &self.faults.words, &[done]].concat();
            // A replay that directly follows another inherits the same faults, through the views that both write. So
            // the graph's fault flags are still right.
            let is_continued = self.last.replace(serial) == Some(serial - 1) && writes;
            // SAFETY: the caller's promise, and the graph's own memory lives until its stream is done with it.
            unsafe {
                if loops && !is_continued {
                    encoder.launch(self.around[0], grid, &parameter, Passing::ByValue)?;
                }
                self.graph.as_mut().map_or(Ok(()), |graph| graph.launch(encoder.stream))?;
                if record_words != 0 || awaited {
                    encoder.launch(self.around[1], grid, &parameter, Passing::ByValue)?;
                }
            }
            Ok(())
        };
        let submitted = self.handle.submit(work, start)?;
        let Some((words, len)) = &mut self.result else { return Ok(()) };
        let is_done = words.receive(submitted.stream, submitted.serial, 2 + *len, true)?;
        if is_done { self.handle.finished(submitted) } else { self.handle.finish(Some(submitted)) }?;
        // SAFETY: the replay is done.
        deliver(unsafe { words.get(2..2 + *len) });
        Ok(())
    }
}
