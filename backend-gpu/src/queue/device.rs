//! A device: its driver, its modules, and the state that all its queues share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use einkorn_core::Result;
use einkorn_core::backend::FormattedLine;

use super::fault_flags::FaultFlags;
use super::fault_log::FaultLog;
use super::host_memory;
use super::order::{self, MAX_QUEUES, Queue};
use super::printing::Fetched;
use crate::codegen::{Codegen, Patterns};
use crate::driver::{Driver, DriverResult};
use crate::modules::Modules;

pub(crate) struct Device {
    pub(crate) name: String,
    /// A number that no other device has.
    pub(crate) number: usize,
    pub(crate) driver: &'static dyn Driver,
    pub(crate) patterns: Patterns,
    pub(crate) modules: Modules,
    pub(crate) results: host_memory::ResultPool,
    state: Mutex<DeviceState>,
}

/// What the lock of a device guards.
pub(super) struct DeviceState {
    pub(super) queues: Vec<Queue>,
    pub(super) serial: u64,
    pub(super) log: FaultLog,
    pub(super) fault_flags: FaultFlags,
    /// Lines that are ready to print. `has_unprinted_lines` stays set until they have been printed, even once a thread
    /// has taken them.
    pub(super) lines: Vec<FormattedLine>,
    has_unprinted_lines: bool,
}

impl Device {
    pub(crate) fn new(
        name: &str,
        number: usize,
        driver: Box<dyn Driver>,
        codegen: &'static dyn Codegen,
    ) -> Result<Self> {
        let driver = &*Box::leak(driver);
        let first = Queue::new(driver, 0)?;
        let (log, fault_flags) = (FaultLog::new(driver, first.stream)?, FaultFlags::new(driver, first.stream)?);
        let state = DeviceState {
            queues: vec![first],
            serial: 0,
            log,
            fault_flags,
            lines: Vec::new(),
            has_unprinted_lines: false,
        };
        let modules = Modules::new(name, driver, codegen);
        let (name, patterns) = (name.to_owned(), codegen.patterns());
        Ok(Self { name, number, driver, patterns, modules, results: Default::default(), state: state.into() })
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, DeviceState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Releases the device's lock, and prints any lines that have been fetched. Another thread may hold standard output
    /// and want the device, so standard output is locked first.
    pub(super) fn unlock(&self, state: MutexGuard<'_, DeviceState>) {
        if !state.has_unprinted_lines {
            return;
        }
        drop(state);
        let _output = std::io::stdout().lock();
        let lines = std::mem::take(&mut self.lock().lines);
        lines.iter().for_each(FormattedLine::show);
        let mut state = self.lock();
        state.has_unprinted_lines = !state.lines.is_empty();
    }

    /// Retires all pending work. If there is none, the driver is not called.
    pub(crate) fn wait_idle(&self) {
        let is_idle = self.lock().queues.iter().all(Queue::is_idle);
        if !is_idle {
            self.when_idle(|| {});
        }
    }

    /// Runs `action` after all pending work has been retired.
    pub(crate) fn when_idle(&self, action: impl FnOnce()) {
        let mut state = self.lock();
        // Only a broken context refuses, and the next wait reports that.
        state.drain(self.driver).ok();
        action();
    }

    /// Gives the system all the device's memory that no view or recording holds.
    pub(crate) fn release_memory(&self) -> DriverResult<()> {
        let (driver, mut state) = (self.driver, self.lock());
        state.drain(driver)?;
        for queue in &mut state.queues {
            queue.workspace.release(driver, queue.stream)?;
            queue.printer.release(driver, queue.stream)?;
        }
        self.unlock(state);
        driver.release_unused()
    }

    /// A queue other than the first, for a new handle. Handles share one when there are many.
    pub(crate) fn take_queue(&self) -> Result<usize> {
        let queues = &mut self.lock().queues;
        let quietest = (1..queues.len()).min_by_key(|&queue| queues[queue].handles);
        let queue = match quietest {
            Some(queue) if queues[queue].handles == 0 || queues.len() == MAX_QUEUES => queue,
            _ => {
                queues.push(Queue::new(self.driver, queues.len())?);
                queues.len() - 1
            }
        };
        queues[queue].handles += 1;
        Ok(queue)
    }
}

impl DeviceState {
    /// Retires each queue's work up to its serial number in `seen`, which is known to be done.
    pub(super) fn retire(&mut self, driver: &dyn Driver, seen: &order::Clock) -> DriverResult<()> {
        order::mark_done(&mut self.queues, seen);
        // Lines can be fetched only from a queue that is idle.
        while let Some(busy) = self.queues.iter().find(|queue| queue.has_printed() && !queue.is_idle()) {
            let seen = busy.seen;
            driver.wait(busy.stream)?;
            order::mark_done(&mut self.queues, &seen);
        }
        let mut fetched = Fetched::default();
        for queue in self.queues.iter_mut().filter(|queue| queue.has_printed()) {
            queue.printer.fetch(driver, queue.stream, &mut fetched)?;
        }
        self.fault_flags.is_set |= self.log.retire(&self.queues, &mut fetched, &mut self.lines)?;
        self.lines.extend(fetched.loss());
        self.has_unprinted_lines |= !self.lines.is_empty();
        if self.log.is_empty() {
            self.fault_flags.reset(driver, self.queues[0].stream)?;
        }
        Ok(())
    }

    pub(super) fn drain(&mut self, driver: &dyn Driver) -> DriverResult<()> {
        for queue in 0..self.queues.len() {
            let seen = self.queues[queue].seen;
            driver.wait(self.queues[queue].stream)?;
            self.retire(driver, &seen)?;
        }
        Ok(())
    }
}
