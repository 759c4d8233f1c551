//! What all patterns share: the parameters, the module, and the launch itself.

use std::cell::Cell;
use std::iter::zip;

use einkorn_core::backend::{Backing, Launch, Reach, ViewArgument};
use einkorn_core::{Error, Result};
use einkorn_ir::ViewParameter;
use smallvec::SmallVec;

use super::MAX_BLOCKS;
use super::sums::Sums;
use crate::codegen::{KernelInfo, Patterns, Placement, Specialization, ViewSpecialization};
use crate::driver::{Address, DriverError, DriverResult, EntryPoint, Grid};
use crate::modules::Module;
use crate::queue::{Command, Encoder, GraphBuilder, Handle, REPORT_WORDS, ResultWords, Submission};
use crate::tuning;

/// The most that a store can gain from being aligned to.
const SECTOR_BYTES: usize = 32;

/// A launch whose pattern is still choosing how to run it.
pub(super) struct LaunchBuilder<'a, 'b> {
    pub(super) handle: &'a Handle,
    pub(super) launch: &'a Launch<'b>,
    pub(super) reach: Reach,
    pub(super) specialization: Specialization,
    /// The address of each view, or for scratch its offset in the team's memory.
    pub(super) places: SmallVec<[u64; 8]>,
}

/// A launch that is being queued, as one grid or several.
pub(super) struct Launcher<'a, 'b> {
    pub(super) encoder: &'a mut Encoder<'b>,
    pub(super) module: Module,
    /// Where the words of its result go.
    pub(super) result: Address,
    parameters: &'a mut [u64],
}

fn view_specialization((view, parameter): (&ViewArgument<'_>, &ViewParameter)) -> ViewSpecialization {
    let axes = || (0..view.shape.len() as u8).rev();
    let has_unit_stride = |&axis: &u8| view.strides[usize::from(axis)] == 1;
    ViewSpecialization {
        placement: Placement::Device,
        unit_axis: axes().filter(has_unit_stride).max_by_key(|&axis| (view.shape[usize::from(axis)] > 1, axis)),
        align: 1 << (view.data.addr() | parameter.element_bytes | SECTOR_BYTES).trailing_zeros(),
        per_thread: matches!(view.backing, Backing::Scratch { per_thread: true, .. }),
    }
}

/// Whether each of the view's extents, and the offset of each element, fits in 32 bits.
fn has_narrow_offsets(view: &ViewArgument<'_>) -> bool {
    let last = zip(view.shape, view.strides).map(|(&extent, &stride)| extent.saturating_sub(1).saturating_mul(stride));
    view.shape.iter().fold(last.fold(0, usize::saturating_add), |most, &extent| most.max(extent)) <= u32::MAX as usize
}

impl<'a, 'b> LaunchBuilder<'a, 'b> {
    pub(super) fn new(handle: &'a Handle, launch: &'a Launch<'b>, threads: u32, unroll: usize) -> Self {
        let views = &launch.arguments.views;
        let reach = launch.reach();
        let is_narrow = reach.fits_32_bits && launch.domain.count <= MAX_BLOCKS && views.iter().all(has_narrow_offsets);
        let specialization = Specialization {
            threads,
            resident_blocks: None,
            unroll,
            is_sparse: false,
            is_narrow,
            is_checked: handle.device.patterns == Patterns::Portable
                && !launch.proved
                && !launch.plan.analysis.covered.is_empty(),
            team: launch.domain.team,
            packing: None,
            spread: None,
            hot: None,
            scratch_layouts: &[],
            first_is_fastest: launch.domain.reversed,
            fast_math: launch.fast_math,
            exchange: Placement::Shared,
            views: zip(views, &launch.plan.program.views).map(view_specialization).collect(),
        };
        Self {
            handle,
            launch,
            reach,
            specialization,
            places: views.iter().map(|view| view.data.addr() as u64).collect(),
        }
    }

    pub(super) fn is_portable(&self) -> bool {
        self.handle.device.patterns == Patterns::Portable
    }

    /// The threads that the card holds at once.
    pub(super) fn resident_threads(&self) -> u64 {
        let card = self.handle.device.driver.properties();
        u64::from(card.info.multiprocessors) * u64::from(card.resident_threads)
    }

    /// The blocks of this many threads that one multiprocessor holds at once, if its registers allow.
    pub(super) fn resident_blocks(&self, threads: u32) -> u32 {
        let card = self.handle.device.driver.properties();
        (card.resident_threads / threads).min(card.resident_blocks)
    }

    /// Queues the launch, or adds it to `graph`. `work` is the pattern's own words, which `start` may change
    /// between grids.
    ///
    /// If the program has a result for the host, this waits, and calls `deliver` with it.
    pub(super) fn run(
        mut self,
        graph: Option<&mut GraphBuilder>,
        work: &[u64],
        start: impl FnOnce(&mut Launcher<'_, '_>) -> DriverResult<()>,
        deliver: impl FnOnce(&[u64]),
    ) -> Result<()> {
        let (sums, info) = (Sums::of(&self), KernelInfo::of(self.launch.plan));
        if self.launch.domain.lanes() >= self.resident_threads() / tuning::HOT_SHARE {
            self.specialization.hot = info.hot(self.launch, graph.is_some());
        }
        let Self { handle: handle @ Handle { device, .. }, launch, .. } = self;
        let mut parameters: SmallVec<[u64; 64]> = SmallVec::from_elem(0, REPORT_WORDS);
        parameters.extend_from_slice(work);
        for (view, &place) in launch.arguments.views.iter().zip(&self.places) {
            parameters.push(place);
            parameters.extend(view.shape.iter().chain(view.strides).map(|&word| word as u64));
        }
        parameters.extend_from_slice(if launch.arguments.words.is_empty() { &[0] } else { &launch.arguments.words });
        let sums_start = parameters.len();
        parameters.extend(sums.iter().flat_map(|sums| sums.words(0).0));
        let module = device.modules.kernel(launch, &self.specialization, parameters.len())?;

        let program = &launch.plan.program;
        let len = program.result_words().filter(|_| graph.is_none());
        let mut words = len.map(|len| device.results.take(device.driver, || handle.stream(), 1 + len)).transpose()?;
        let Module { record_words, prints_with_user_code, .. } = module;
        let submission = Submission {
            command: Command::Kernel { label: launch.label, plan: launch.plan, prints_with_user_code },
            awaited: words.is_some() || prints_with_user_code,
            record_words,
            loops: info.loops,
            ..Submission::new(launch.statuses())
        };
        let result = match (&graph, &words) {
            (Some(graph), _) if program.result.is_some() => graph.result,
            (_, words) => words.as_ref().map_or(0, |words| words.address(1)),
        };
        let lacks_room = Cell::new(false);
        let start = |encoder: &mut Encoder<'_>| {
            parameters[..REPORT_WORDS].copy_from_slice(&encoder.reports);
            if let Some(sums) = &sums {
                let memory = encoder.zeros(sums.words(0).1 as usize);
                lacks_room.set(matches!(memory, Err(DriverError::OutOfMemory)));
                parameters[sums_start..].copy_from_slice(&sums.words(memory?).0);
            }
            let mut launcher = Launcher { encoder, module, result, parameters: &mut parameters };
            let started = start(&mut launcher);
            let threads = tuning::THREADS.min(device.driver.properties().info.max_threads);
            // SAFETY: the parameter is the kernel's own, and the blocks stride.
            let settle = |sums: &Sums| unsafe { launcher.launch(module.settle, sums.blocks, threads, 0) };
            started.and(sums.as_ref().map_or(Ok(()), settle))
        };
        let explain = |error: Error| if lacks_room.get() { launch.no_room_for_sums() } else { error };
        if let Some(graph) = graph {
            return graph.add(info.loops, start).map_err(|error| explain(error.into()));
        }
        let submitted = handle.submit(submission, start).map_err(explain)?;
        // A scan's total can arrive before its last block is done, and any total before the sums are settled.
        let is_signalled = program.outer.scan().is_none() && sums.is_none() && !prints_with_user_code;
        let mut result = words.as_mut().zip(len);
        let receive = |(words, len): &mut (&mut ResultWords, usize)| {
            words.receive(submitted.stream, submitted.serial, 1 + *len, is_signalled)
        };
        match result.as_mut().map(receive).transpose()? {
            _ if prints_with_user_code => handle.finish_printing(submitted, launch)?,
            Some(true) => handle.finished(submitted)?,
            Some(false) => handle.finish(Some(submitted))?,
            None => {}
        }
        if let Some((words, len)) = result {
            // SAFETY: the launch is done.
            deliver(unsafe { words.get(1..1 + len) });
        }
        Ok(())
    }
}

impl Launcher<'_, '_> {
    /// The kernel's parameter, from the pattern's own words on.
    pub(super) fn work(&mut self) -> &mut [u64] {
        &mut self.parameters[REPORT_WORDS..]
    }

    /// # Safety
    ///
    /// The launch's views are in this device's memory, and the grid suits the pattern's words.
    pub(super) unsafe fn launch(
        &mut self,
        function: EntryPoint,
        blocks: u64,
        threads: u32,
        shared_bytes: usize,
    ) -> DriverResult<()> {
        let grid = Grid { blocks: [blocks.min(MAX_BLOCKS) as u32, 1, 1], threads, shared_bytes: shared_bytes as u32 };
        if blocks == 0 {
            Ok(())
        } else {
            // SAFETY: the caller's promise.
            unsafe { self.encoder.launch(function, grid, self.parameters, self.module.passing) }
        }
    }
}
