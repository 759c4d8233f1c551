//! One call of a compiled kernel. `../c/call.c` has the same structs.
//!
//! Nothing unwinds through C. A fault is kept in the `Call`, the kernel returns, and the fault is raised here.

use std::alloc::Layout;
use std::any::Any;
use std::cell::Cell;
use std::panic;
use std::ptr::{null, null_mut};

use einkorn_core::backend::exact::Tally;
use einkorn_core::backend::fault::Decoded;
use einkorn_core::backend::ir::Program;
use einkorn_core::backend::{
    Domain, FormattedLine, Launch, ScatterCopy, ScratchMemory, fault, scratch_layout, scratch_offset,
};
use smallvec::SmallVec;

use super::library::{Entry, Library};
use crate::codegen::Source;
use crate::states::States;

/// The work of one call of a spread kernel.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) team: u64,
    pub(crate) phase: u64,
    /// Its number among the team's parts.
    pub(crate) number: u64,
    pub(crate) parts: u64,
}

/// Every thread has room for a kernel whose variables take less than this.
const SMALL_STACK: usize = 64 << 10;

#[repr(C)]
#[derive(Clone, Copy)]
struct View {
    data: *mut u8,
    shape: *const usize,
    strides: *const usize,
}

/// A band of a reduction, as core's `Band` and `BandTiles` describe it.
#[repr(C)]
pub(super) struct Band {
    pub(super) slab: u64,
    pub(super) width: u64,
    pub(super) slab_len: u64,
    pub(super) most_tiles: u64,
    pub(super) starts: *const u64,
    pub(super) lens: *const u64,
    pub(super) by_start: *const usize,
    pub(super) shared_start: u64,
    pub(super) shared_end: u64,
    /// Room for 32 states for each slab.
    pub(super) lanes: *mut u8,
}

/// The arguments of a method of `ForCode`, `ReduceCode` or `ScanCode`. Each entry point reads those that it needs.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Work {
    /// A range of items, or for a join the number of states.
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) tile_len: u64,
    pub(super) ahead: u64,
    pub(super) states: *mut u8,
    pub(super) carry_in: *const u8,
    pub(super) carry_out: *mut u8,
    pub(super) band: *const Band,
    /// Whether to use gangs, as 1 or 0.
    pub(super) uses_lanes: u64,
    /// For a spread team, as in [`Part`]. The pattern's own calls are the last phase.
    pub(super) phase: u64,
    pub(super) part: u64,
    pub(super) parts: u64,
}

impl Work {
    pub(super) const NONE: Self = Self {
        start: 0,
        end: 0,
        tile_len: 0,
        ahead: 0,
        states: null_mut(),
        carry_in: null(),
        carry_out: null_mut(),
        band: null(),
        uses_lanes: 1,
        phase: 0,
        part: 0,
        parts: 1,
    };
}

#[repr(C)]
pub(super) struct Call<'a> {
    words: *const u64,
    views: *const View,
    first: *const u64,
    extents: *const u64,
    work: Work,
    /// What spread teams keep from one phase to the next.
    kept: *mut u8,
    /// The first item of the round of lanes that a spread reduction has come to.
    reached: u64,
    /// Room for the words of a result for the host.
    result: *const Cell<u64>,
    /// The lowest lane that has faulted, or `u64::MAX`.
    faulted_lane: u64,
    /// What the kernel's entry point leaves here for its functions.
    league_rank: u64,
    thread: u64,
    /// The thread's tally for each view whose sums are exact.
    tallies: *mut Option<Box<Tally>>,
    fail: unsafe extern "C" fn(*mut Call<'_>, u64, *const u64),
    print: unsafe extern "C" fn(*mut Call<'_>, u64, *const u64),
    // C does not see the fields below.
    program: &'a Program,
    failure: Option<Failure>,
}

enum Failure {
    Fault {
        report: usize,
        operands: Vec<u64>,
    },
    /// Formatting a line has panicked.
    Panic(Box<dyn Any + Send>),
}

/// # Safety
///
/// `operands` points to `len` words, unless `len` is zero.
unsafe fn words<'a>(operands: *const u64, len: usize) -> &'a [u64] {
    // SAFETY: the caller's promise.
    if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(operands, len) } }
}

unsafe extern "C" fn fail(call: *mut Call<'_>, report: u64, operands: *const u64) {
    // SAFETY: a kernel passes its own `Call`, and as many words as the report has.
    unsafe {
        let (call, report) = (&mut *call, report as usize);
        let operands = words(operands, call.program.reports[report].words).to_vec();
        call.failure = Some(Failure::Fault { report, operands });
    }
}

unsafe extern "C" fn print(call: *mut Call<'_>, message: u64, operands: *const u64) {
    // SAFETY: a kernel passes its own `Call`.
    let call = unsafe { &mut *call };
    let message = call.program.messages[message as usize];
    // SAFETY: a kernel passes as many words as the message has.
    let operands = unsafe { words(operands, message.words) };
    let show = || FormattedLine { to_stderr: message.to_stderr, text: (message.format.render)(operands) }.show();
    if let Err(payload) = fault::catch(show) {
        (call.failure, call.faulted_lane) = (Some(Failure::Panic(payload)), 0);
    }
}

extern "C" fn print_nothing(_: *mut Call<'_>, _: u64, _: *const u64) {}

/// A launch, with its compiled kernel.
pub(crate) struct Compiled<'a, 'l> {
    pub(super) launch: &'a Launch<'l>,
    pub(super) library: &'a Library,
    pub(super) source: &'a Source,
    is_muted: bool,
    views: SmallVec<[View; 8]>,
    result: SmallVec<[Cell<u64>; 4]>,
    /// `Some` if its teams are spread.
    kept: Option<States>,
}

// SAFETY: threads share the launch's views as the kernel's IR says, and only the call that ends the launch writes the
// result.
unsafe impl Sync for Compiled<'_, '_> {}

impl<'a, 'l> Compiled<'a, 'l> {
    pub(super) fn new(launch: &'a Launch<'l>, library: &'a Library, source: &'a Source, is_muted: bool) -> Self {
        let program = &launch.plan.program;
        let views = launch.arguments.views.iter();
        let views = views
            .map(|view| View { data: view.data, shape: view.shape.as_ptr(), strides: view.strides.as_ptr() })
            .collect();
        let words = program.result_words().unwrap_or(0);
        let kept =
            source.kept_bytes.map(|bytes| States::new(Layout::new::<u64>(), launch.domain.count * bytes as u64 / 8));
        Self { launch, library, source, is_muted, views, result: smallvec::smallvec![Cell::new(0); words], kept }
    }

    pub(crate) fn is_spread(&self) -> bool {
        self.kept.is_some()
    }

    /// Runs one part of a spread team, and leaves in `reached` how far its reduction came. A fault unwinds.
    ///
    /// # Safety
    ///
    /// The launch's views are in host memory, the team's earlier phases have ended, and no part runs twice.
    pub(crate) unsafe fn run_part(&self, Part { team, phase, number, parts }: Part, reached: &mut u64) {
        let entry = if self.launch.plan.program.outer.fold.is_some() { Entry::FoldTiles } else { Entry::Run };
        let state = States::new(self.state(), 1);
        let work = Work {
            start: team,
            end: team + 1,
            tile_len: 1,
            states: state.at(0),
            phase,
            part: number,
            parts,
            ..Work::NONE
        };
        // SAFETY: the caller's promise, and there is room for the team's state.
        unsafe { self.call_reaching(entry, &self.launch.domain, work, &[], reached) };
    }

    /// The words of the result for the host, if the program has one.
    ///
    /// # Safety
    ///
    /// The launch has ended.
    pub(crate) unsafe fn result(&self) -> Option<SmallVec<[u64; 4]>> {
        self.launch.plan.program.result.map(|_| self.result.iter().map(Cell::get).collect())
    }

    /// Runs an entry point over `part`, which is the launch's domain or a box inside it. A fault unwinds.
    ///
    /// # Safety
    ///
    /// The requirements of the method that `entry` stands for hold for `work` and `copies`.
    pub(super) unsafe fn call(&self, entry: Entry, part: &Domain, work: Work, copies: &[ScatterCopy]) {
        let phase = self.launch.plan.analysis.phases.map_or(0, |phases| phases.loops as u64 + 1);
        // SAFETY: the caller's promise.
        unsafe { self.call_reaching(entry, part, Work { phase, ..work }, copies, &mut 0) };
    }

    /// # Safety
    ///
    /// As for `call`.
    #[inline]
    unsafe fn call_reaching(&self, entry: Entry, part: &Domain, work: Work, copies: &[ScatterCopy], reached: &mut u64) {
        let launch = self.launch;
        let has_items = matches!(entry, Entry::Run | Entry::FoldTiles);
        let layout = if has_items && launch.plan.program.is_team {
            scratch_layout(&launch.arguments.views, part.team.team_size)
        } else {
            (0, 1)
        };
        let scratch = ScratchMemory::new(layout);
        let own = (layout.0 != 0 || !copies.is_empty()).then(|| self.own_views(scratch.data, copies));
        let mut call = Call {
            words: launch.arguments.words.as_ptr(),
            views: own.as_ref().unwrap_or(&self.views).as_ptr(),
            first: part.first.as_ptr(),
            extents: part.extents.as_ptr(),
            work,
            kept: self.kept.as_ref().map_or(null_mut(), |kept| kept.at(0)),
            reached: 0,
            result: self.result.as_ptr(),
            faulted_lane: u64::MAX,
            league_rank: 0,
            thread: 0,
            tallies: Tally::current(),
            fail,
            print: if self.is_muted { print_nothing } else { print },
            program: &launch.plan.program,
            failure: None,
        };
        let function = self.library.function(entry).expect("a library has the entry points of its pattern");
        // SAFETY: the caller's promise, and the kernel was compiled for this launch's specialization.
        let mut run = || unsafe { function(&raw mut call) };
        match self.source.stack_bytes {
            ..SMALL_STACK => run(),
            bytes => stacker::maybe_grow(bytes + SMALL_STACK, 2 * bytes + SMALL_STACK, run),
        }
        *reached = call.reached;
        match call.failure {
            None => {}
            Some(Failure::Fault { report, operands }) => self.raise(report, &operands),
            Some(Failure::Panic(payload)) => panic::resume_unwind(payload),
        }
    }

    /// The views, with this thread's own scratch and copies.
    fn own_views(&self, scratch: *mut u8, copies: &[ScatterCopy]) -> SmallVec<[View; 8]> {
        let (arguments, team_size) = (&self.launch.arguments.views, self.launch.domain.team.team_size);
        let (mut views, mut copies) = (self.views.clone(), copies.iter());
        for (number, view) in views.iter_mut().enumerate() {
            if self.launch.plan.program.views[number].scratch {
                view.data = scratch.wrapping_add(scratch_offset(&arguments[..number], team_size));
            } else if self.launch.plan.analysis.scattered[number].is_some() && self.launch.sum(number).is_none() {
                view.data = copies.next().map_or(view.data, |own| own.copy);
            }
        }
        views
    }

    #[cold]
    fn raise(&self, report: usize, operands: &[u64]) -> ! {
        let report = self.launch.plan.program.reports[report];
        let label =
            |view: usize| self.launch.arguments.views[view].storage().map(|storage| storage.status.label.as_str());
        let (place, cause) = fault::decode(report, operands, label);
        let cause = match cause {
            Decoded::Text(text) => text,
            Decoded::Unformatted(format, words) => (format.render)(words),
        };
        fault::raise(&place, &cause)
    }
}
