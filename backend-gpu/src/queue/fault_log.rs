//! The work that is queued and not yet known to be done, and the errors that nobody has collected.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use einkorn_core::Error;
use einkorn_core::backend::fault::Decoded;
use einkorn_core::backend::{self, FormattedLine, Plan, Usage, fault};

use super::formatting;
use super::host_memory::HostWords;
use super::order::Queue;
use super::printing::{self, Fetched, RawLine};
use super::submission::{Command, RecordedLaunch, Submission, Views};
use crate::driver::{Address, Driver, DriverResult, Stream};
use crate::tuning;

/// The outcome of retired work, for the caller that awaits it.
#[derive(Default)]
pub(super) struct Completion {
    /// The error that kept the work from having its result.
    pub(super) failure: OnceLock<Error>,
    /// What the work printed, if the user's code may format that.
    pub(super) lines: OnceLock<Vec<RawLine>>,
}

struct Pending {
    serial: u64,
    queue: usize,
    views: Views,
    /// `None` unless the work can fault or print.
    reporting: Option<Reporting>,
    completion: Option<Arc<Completion>>,
    prints_with_user_code: bool,
}

struct Reporting {
    origin: Origin,
    record: Range<usize>,
    owner: Owner,
}

enum Origin {
    /// A launch, by its label and its plan. Its views are those of the `Pending`.
    Launch(String, &'static Plan),
    Graph(Arc<[RecordedLaunch]>),
}

/// A fault is reported to a wait on the handle that launched it, or by the thread that did.
#[derive(Clone, Copy)]
struct Owner {
    handle: u64,
    thread: ThreadId,
}

impl Owner {
    fn caller_of(handle: u64) -> Self {
        Self { handle, thread: thread::current().id() }
    }
}

pub(super) struct FaultLog {
    entries: Vec<Pending>,
    /// All zeros, but for the records of pending work that has faulted.
    records: HostWords,
    records_used: usize,
    uncollected: Vec<(Owner, Error)>,
}

impl FaultLog {
    pub(super) fn new(driver: &'static dyn Driver, stream: Stream) -> DriverResult<Self> {
        let records = HostWords::new(driver, stream, tuning::RECORD_WORDS)?;
        Ok(Self { entries: Vec::new(), records, records_used: 0, uncollected: Vec::new() })
    }

    /// Whether one more piece of work fits. It always fits an empty log, since a fault record is no larger than a
    /// kernel's local arrays.
    pub(super) fn has_room(&self, record_words: usize) -> bool {
        self.entries.len() < tuning::MAX_PENDING && self.records_used + record_words <= tuning::RECORD_WORDS
    }

    /// Adds some work that is about to be queued. Gives the address of its fault record, and its outcome if it is awaited.
    pub(super) fn push(
        &mut self,
        handle: u64,
        queue: usize,
        serial: u64,
        work: Submission<'_>,
    ) -> (Address, Option<Arc<Completion>>) {
        let Submission { views, command, awaited, record_words, .. } = work;
        let start = self.records_used;
        let prints_with_user_code = matches!(command, Command::Kernel { prints_with_user_code: true, .. });
        let origin = match command {
            Command::Kernel { label, plan, .. } if record_words != 0 || !plan.program.messages.is_empty() => {
                Some(Origin::Launch(label.to_owned(), plan))
            }
            Command::Graph(launches) if record_words != 0 => Some(Origin::Graph(launches.clone())),
            _ => None,
        };
        let reporting = origin.map(|origin| {
            self.records_used += record_words;
            Reporting { origin, record: start..self.records_used, owner: Owner::caller_of(handle) }
        });
        let completion = awaited.then(Arc::default);
        self.entries.push(Pending {
            serial,
            queue,
            views,
            reporting,
            completion: completion.clone(),
            prints_with_user_code,
        });
        (self.records.address(start), completion)
    }

    /// Notes that the driver refused a part of the last work. An earlier part may still fault, but no view is made clean.
    pub(super) fn note_unfinished(&mut self) {
        let usages = self.entries.last_mut().into_iter().flat_map(|entry| &mut entry.views).map(|(_, usage)| usage);
        usages.filter(|usage| **usage == Usage::Overwrite).for_each(|usage| *usage = Usage::Write);
    }

    /// Applies the rules of poison to the work that is done, and removes it. All that such work depends on is done too.
    /// Adds its printed lines to `texts`, and returns whether any of it failed.
    pub(super) fn retire(
        &mut self,
        queues: &[Queue],
        fetched: &mut Fetched,
        texts: &mut Vec<FormattedLine>,
    ) -> DriverResult<bool> {
        let (mut any_failed, mut written) = (false, Vec::new());
        let Self { entries, records, uncollected, .. } = self;
        let is_done = |entry: &Pending| entry.serial <= queues[entry.queue].done;
        let done = entries.iter().filter(|entry| is_done(entry)).filter_map(|entry| entry.reporting.as_ref());
        let span = done.map(|reporting| reporting.record.clone()).reduce(|first, last| first.start..last.end);
        records.fetch(span.unwrap_or_default())?;
        entries.retain(|entry| {
            if !is_done(entry) {
                return true;
            }
            // SAFETY: its launch is done.
            let record = entry.reporting.as_ref().map_or(&[][..], |own| unsafe { records.get(own.record.clone()) });
            if record.first().is_some_and(|&report| report != 0) {
                written.extend(entry.reporting.iter().map(|own| own.record.clone()));
            }
            let views = entry.views.iter().map(|(status, usage)| (status, *usage));
            // Work that is refused ran on garbage, where the CPU would not have run it at all.
            let mut error = backend::check_poison(views.clone()).err();
            if let (None, Some(reporting)) = (&error, &entry.reporting) {
                let printed = fetched.lines.remove(&entry.serial).map_or(Ok(()), |lines| entry.pass_on(lines, texts));
                error = printed.err().or_else(|| entry.fault(&reporting.origin, record));
                if let Some(fault) = &error {
                    backend::poison(views, fault);
                    uncollected.push((reporting.owner, fault.clone()));
                }
            }
            any_failed |= error.is_some();
            if let (Some(completion), Some(error)) = (&entry.completion, error) {
                completion.failure.get_or_init(|| error);
            }
            false
        });
        // SAFETY: their launches are done.
        written.into_iter().try_for_each(|record| unsafe { records.clear(record) })?;
        if self.entries.is_empty() {
            self.records_used = 0;
        }
        Ok(any_failed)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Notes that a call has returned `error`.
    pub(super) fn collect(&mut self, error: &Error) {
        self.uncollected.retain(|(_, other)| !other.is(error));
    }

    /// Keeps an error of this caller's work for a later wait.
    pub(super) fn leave_uncollected(&mut self, handle: u64, error: Error) {
        self.uncollected.push((Owner::caller_of(handle), error));
    }

    /// The first error that a wait on `handle`, by this thread, should report.
    pub(super) fn take_uncollected(&mut self, handle: u64) -> Option<Error> {
        let is_ours = |(owner, _): &(Owner, Error)| owner.handle == handle || owner.thread == thread::current().id();
        self.uncollected.iter().position(is_ours).map(|position| self.uncollected.remove(position).1)
    }

    pub(super) fn take_all_of(&mut self, handle: u64) -> Vec<Error> {
        self.uncollected.extract_if(.., |(owner, _)| owner.handle == handle).map(|(_, error)| error).collect()
    }
}

impl Pending {
    /// Formats lines of numbers, and leaves any others to the caller, who holds no lock.
    fn pass_on(&self, lines: Vec<RawLine>, texts: &mut Vec<FormattedLine>) -> Result<(), Error> {
        match (&self.completion, &self.reporting) {
            (Some(completion), _) if self.prints_with_user_code => {
                completion.lines.get_or_init(|| lines);
                Ok(())
            }
            (_, Some(Reporting { origin: Origin::Launch(label, _), .. })) => {
                printing::format(label, &lines, |text| texts.push(text))
            }
            _ => unreachable!("only a launch prints"),
        }
    }

    fn fault(&self, origin: &Origin, record: &[u64]) -> Option<Error> {
        let [first @ (1..), rest @ ..] = record else { return None };
        Some(match origin {
            Origin::Launch(label, plan) => describe(label, plan, &self.views, record, 0),
            Origin::Graph(recorded) => {
                let RecordedLaunch { label, plan, views, first_report } = &recorded[*first as usize - 1];
                describe(label, plan, views, rest, *first_report)
            }
        })
    }
}

/// The error that a fault record stands for. `views` leaves out the program's scratch.
fn describe(label: &str, plan: &Plan, views: &Views, record: &[u64], first_report: usize) -> Error {
    let label_of = |view: usize| {
        let parameters = &plan.program.views;
        let position = parameters[..view].iter().filter(|parameter| !parameter.scratch).count();
        (!parameters[view].scratch).then(|| views[position].0.label.as_str())
    };
    match fault::decode(plan.program.reports[record[0] as usize - 1 - first_report], &record[1..], label_of) {
        (place, Decoded::Text(cause)) => Error::fault(label, &place, &cause),
        (place, Decoded::Unformatted(format, words)) => formatting::fault(label, place, format, words),
    }
}
