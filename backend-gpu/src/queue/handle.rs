//! A space's handle to one queue of a device: submitting work, and waiting for it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, MutexGuard};

use einkorn_core::backend::{self, Launch, Status, Usage, fault};
use einkorn_core::{Error, Result};

use super::device::{Device, DeviceState};
use super::encoder::{Destination, Encoder};
use super::fault_flags::FaultFlags;
use super::fault_log::Completion;
use super::submission::{Command, Submission};
use super::{order, printing};
use crate::driver::{DriverResult, Stream};

pub(crate) struct Handle {
    pub(crate) device: &'static Device,
    queue: usize,
    /// A number that no other handle has. A fault is reported to the handle that launched it.
    identity: u64,
    /// The direction of the last `parallel_for` whose size made it alternate.
    pub(crate) went_forward: AtomicBool,
}

/// Queued work, which can be waited for.
pub(crate) struct Submitted {
    pub(crate) stream: Stream,
    pub(crate) serial: u64,
    /// The last work of each queue that is done once this work is.
    seen: order::Clock,
    completion: Option<Arc<Completion>>,
}

impl Handle {
    pub(crate) fn new(device: &'static Device, queue: usize) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { device, queue, identity: MADE.fetch_add(1, Ordering::Relaxed), went_forward: false.into() }
    }

    pub(crate) fn stream(&self) -> Stream {
        self.device.lock().queues[self.queue].stream
    }

    /// Queues `work`, which `start` puts in the stream, unless one of its views is poisoned.
    pub(crate) fn submit(
        &self,
        work: Submission<'_>,
        start: impl FnOnce(&mut Encoder<'_>) -> DriverResult<()>,
    ) -> Result<Submitted> {
        let mut state = self.device.lock();
        let submitted = self.submit_in(&mut state, work, start);
        if state.lines.is_empty() {
            drop(state);
        } else {
            self.device.unlock(state);
        }
        submitted.inspect_err(Error::make_message)
    }

    fn submit_in(
        &self,
        state: &mut DeviceState,
        work: Submission<'_>,
        start: impl FnOnce(&mut Encoder<'_>) -> DriverResult<()>,
    ) -> Result<Submitted> {
        let driver = self.device.driver;
        let inherited = || state.fault_flags.inherited_by(&work);
        // Garbage could keep a loop from ending, and another library tests no flags.
        let is_unguarded = (work.loops && !FaultFlags::is_exact(inherited()))
            || (matches!(work.command, Command::Foreign) && inherited() != 0);
        // Pending work may overwrite a poisoned view, or inherit its poison.
        let is_poisoned = || work.views().any(|(status, _)| status.poison().is_some());
        if is_unguarded || !state.log.has_room(work.record_words) || is_poisoned() {
            state.drain(driver)?;
            backend::check_poison(work.views()).inspect_err(|error| state.log.collect(error))?;
        }
        state.serial += 1;
        let serial = state.serial;
        let views = work.views().map(|(status, usage)| (&**status, usage));
        order::enter(driver, &mut state.queues, self.queue, serial, views)?;
        let inherited = state.fault_flags.inherited_by(&work);
        let own_flag = state.fault_flags.propagate(&work, inherited);

        let queue = &mut state.queues[self.queue];
        let printed = match work.command {
            Command::Kernel { plan, .. } if !plan.program.messages.is_empty() => {
                queue.printer.expect(driver, queue.stream, serial, plan)?
            }
            _ => 0,
        };
        let is_awaited = work.awaited;
        let (record, completion) = state.log.push(self.identity, self.queue, serial, work);
        let reports = [serial, queue.faulted, record, printed, state.fault_flags.word, own_flag, inherited];
        let destination = Destination::Stream(&mut queue.workspace);
        let started = start(&mut Encoder { driver, stream: queue.stream, reports, destination })
            .and(queue.workspace.trim(driver, queue.stream))
            .and_then(|()| if is_awaited { Ok(()) } else { driver.flush(queue.stream) });
        started.inspect_err(|_| state.log.note_unfinished())?;
        Ok(Submitted { stream: queue.stream, serial, seen: queue.seen, completion })
    }

    /// Queues an allocation or a release, after all earlier work on that memory.
    pub(crate) fn with_memory_of<T>(
        &self,
        status: &Status,
        start: impl FnOnce(Stream) -> DriverResult<T>,
    ) -> DriverResult<T> {
        let state: &mut DeviceState = &mut self.device.lock();
        state.serial += 1;
        let views = std::iter::once((status, Usage::Write));
        order::enter(self.device.driver, &mut state.queues, self.queue, state.serial, views)?;
        start(state.queues[self.queue].stream)
    }

    /// Waits for the queue. The error is the first that this caller has yet to collect, or else that of `submitted`.
    pub(crate) fn finish(&self, submitted: Option<Submitted>) -> Result<()> {
        self.outcome(self.wait()?, submitted)
    }

    /// Reports errors as `finish` does, without waiting, for work that the caller has seen to be done.
    pub(crate) fn finished(&self, submitted: Submitted) -> Result<()> {
        let mut state = self.device.lock();
        state.retire(self.device.driver, &submitted.seen)?;
        self.outcome(state, Some(submitted))
    }

    /// Waits for a launch whose lines the user's code formats, and prints them. A panic while formatting is the
    /// launch's fault. The caller still borrows the views that the launch wrote, so nothing has been computed from
    /// them.
    pub(crate) fn finish_printing(&self, submitted: Submitted, launch: &Launch<'_>) -> Result<()> {
        let completion = submitted.completion.clone().expect("a launch that prints with the user's code is awaited");
        let outcome = self.finish(Some(submitted));
        let lines = completion.lines.get().map_or(&[][..], Vec::as_slice);
        let Err(panic) = printing::format(launch.label, lines, |text| text.show()) else { return outcome };
        launch.poison(&panic);
        // The line was printed before any other fault of the launch could stop it.
        let own = completion.failure.get();
        let Some(earlier) = outcome.err().filter(|error| own.is_none_or(|own| !own.is(error))) else {
            return Err(panic);
        };
        let log = &mut self.device.lock().log;
        own.into_iter().for_each(|own| log.collect(own));
        log.leave_uncollected(self.identity, panic);
        Err(earlier)
    }

    fn outcome(&self, mut state: MutexGuard<'_, DeviceState>, submitted: Option<Submitted>) -> Result<()> {
        let own = submitted.and_then(|submitted| submitted.completion?.failure.get().cloned());
        // A `Display` that reads a view must not be given the faults of the launches around its own.
        let earlier = if fault::is_in_launch() { None } else { state.log.take_uncollected(self.identity) };
        let error = earlier.or(own);
        error.iter().for_each(|error| state.log.collect(error));
        self.device.unlock(state);
        error.map_or(Ok(()), Err).inspect_err(Error::make_message)
    }

    /// Waits for this handle's queue, while other threads go on submitting.
    fn wait(&self) -> DriverResult<MutexGuard<'_, DeviceState>> {
        let state = self.device.lock();
        let (stream, seen) = (state.queues[self.queue].stream, state.queues[self.queue].seen);
        drop(state);
        self.device.driver.wait(stream)?;
        let mut state = self.device.lock();
        state.retire(self.device.driver, &seen)?;
        Ok(state)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let uncollected = match self.wait() {
            Ok(mut state) => {
                state.queues[self.queue].handles -= usize::from(self.queue != 0);
                let errors = state.log.take_all_of(self.identity);
                self.device.unlock(state);
                errors
            }
            Err(error) => vec![error.into()],
        };
        // A message may run the user's code, which must not happen while standard error is locked.
        for error in uncollected.iter().map(Error::to_string) {
            eprintln!("einkorn: `{}` was dropped with an error that nobody collected: {error}", self.device.name);
        }
    }
}
