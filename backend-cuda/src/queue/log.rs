//! The work that is queued and not yet known to be done, and the errors that nobody has collected.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use einkorn_core::Error;
use einkorn_core::backend::ir::{Cause, Report};
use einkorn_core::backend::{self, Plan, Status, fault};
use smallvec::SmallVec;

use super::order::Queue;
use super::printing::render;
use super::{Words, Work};
use crate::driver::{Address, Driver, DriverResult};
use crate::handle::Handle;
use crate::tuning;

/// Gets the error that kept some work from having its result.
pub(super) type Failure = Arc<OnceLock<Error>>;

pub(super) struct Entry {
    serial: u64,
    queue: usize,
    views: SmallVec<[(Arc<Status>, bool); 6]>,
    overwrites: bool,
    /// For a launch that can fault.
    risk: Option<Risk>,
    failure: Option<Failure>,
}

struct Risk {
    label: String,
    plan: &'static Plan,
    record: Range<usize>,
    owner: Owner,
}

/// A fault is reported to a wait on the handle that launched it, or by the thread that did.
#[derive(Clone, Copy)]
struct Owner {
    handle: u64,
    thread: ThreadId,
}

pub(super) struct Log {
    entries: Vec<Entry>,
    records: Words,
    records_used: usize,
    uncollected: Vec<(Owner, Error)>,
}

impl Log {
    pub(super) fn new(driver: &dyn Driver) -> DriverResult<Self> {
        let records: Words = Words::new(driver, tuning::RECORD_WORDS)?;
        Ok(Self { entries: Vec::new(), records, records_used: 0, uncollected: Vec::new() })
    }

    /// An empty log always has: a record is no larger than a kernel's local arrays.
    pub(super) fn has_room(&self, record_words: usize) -> bool {
        self.entries.len() < tuning::MOST_PENDING && self.records_used + record_words <= tuning::RECORD_WORDS
    }

    /// The entry for some work, and the address of its fault record.
    pub(super) fn entry(&mut self, handle: &Handle, serial: u64, work: Work<'_>) -> (Entry, Address) {
        let Work { views, overwrites, kernel, awaited } = work;
        let start: usize = self.records_used;
        let risk: Option<Risk> = kernel.filter(|kernel| kernel.record_words != 0).map(|kernel| {
            self.records_used += kernel.record_words;
            // SAFETY: no pending launch has this record.
            unsafe { self.records.get(start..self.records_used)[0] = 0 };
            let owner: Owner = Owner { handle: handle.identity, thread: thread::current().id() };
            Risk { label: kernel.label.to_owned(), plan: kernel.plan, record: start..self.records_used, owner }
        });
        let failure: Option<Failure> = awaited.then(Failure::default);
        (Entry { serial, queue: handle.queue, views, overwrites, risk, failure }, self.records.address(start))
    }

    pub(super) fn push(&mut self, entry: Entry) -> Option<Failure> {
        self.entries.push_mut(entry).failure.clone()
    }

    /// Applies the rules of poison to the work that is done. All that it depends on is done too.
    /// Tells whether any of it failed.
    pub(super) fn replay(&mut self, queues: &mut [Queue]) -> bool {
        let mut any_failed: bool = false;
        let Self { entries, records, uncollected, .. } = self;
        entries.retain(|entry| {
            if entry.serial > queues[entry.queue].done {
                return true;
            }
            let views = entry.views.iter().map(|(status, written)| (status, *written));
            let mut error: Option<Error> = backend::admit(views.clone(), entry.overwrites).err();
            if error.is_some() {
                // It ran on garbage, where the CPU would not have run it at all.
                queues[entry.queue].printer.mute(entry.serial);
            } else if let Some(risk) = &entry.risk
                // SAFETY: its launch is done.
                && let [report @ (1..), operands @ ..] = &*unsafe { records.get(risk.record.clone()) }
            {
                let fault: &Error = error.insert(describe(entry, risk, *report as usize - 1, operands));
                backend::poison(views, fault);
                uncollected.push((risk.owner, fault.clone()));
            }
            any_failed |= error.is_some();
            if let (Some(failure), Some(error)) = (&entry.failure, error) {
                failure.get_or_init(|| error);
            }
            false
        });
        if self.entries.is_empty() {
            self.records_used = 0;
        }
        any_failed
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Notes that a call has returned `error`.
    pub(super) fn collect(&mut self, error: &Error) {
        self.uncollected.retain(|(_, other)| !other.is(error));
    }

    /// The first error that a wait on `handle`, by this thread, should report.
    pub(super) fn take_uncollected(&mut self, handle: &Handle) -> Option<Error> {
        let is_ours =
            |(owner, _): &(Owner, Error)| owner.handle == handle.identity || owner.thread == thread::current().id();
        self.uncollected.iter().position(is_ours).map(|position| self.uncollected.remove(position).1)
    }

    pub(super) fn take_all_of(&mut self, handle: &Handle) -> Vec<Error> {
        self.uncollected.extract_if(.., |(owner, _)| owner.handle == handle.identity).map(|(_, error)| error).collect()
    }
}

fn describe(entry: &Entry, risk: &Risk, report: usize, operands: &[u64]) -> Error {
    let Report { location, cause, words } = risk.plan.program.reports[report];
    let numbers: Vec<usize> = operands[..words].iter().map(|&word| word as usize).collect();
    let cause: String = match cause {
        Cause::Fixed(text) => text.to_owned(),
        Cause::ArrayIndex => fault::array_index(numbers[0], numbers[1]),
        Cause::Formatted(format) => match render(format, &operands[..words]) {
            Ok(text) => text,
            Err(payload) => return fault::to_error(&risk.label, &*payload),
        },
        Cause::ViewIndex(view) => {
            // The entry's views are the program's, without its scratch.
            let parameters = &risk.plan.program.views;
            let position: usize = parameters[..view].iter().filter(|parameter| !parameter.scratch).count();
            let label: Option<&str> = (!parameters[view].scratch).then(|| entry.views[position].0.label.as_str());
            fault::view_index(label, &numbers[..words / 2], &numbers[words / 2..])
        }
    };
    Error::fault(&risk.label, location, &cause)
}
