//! Call order across queues. Work waits for another queue only if that has unfinished work which
//! writes one of its views, or which reads one that it writes.

use std::sync::atomic::Ordering::Relaxed;

use einkorn_core::backend::{Status, Usage};

use super::encoder::Workspaces;
use super::printing::Printer;
use crate::driver::{Address, Driver, DriverResult, Stream};

/// No card runs more than this many streams independently.
pub(super) const MAX_QUEUES: usize = 32;

/// The size of `ek::Tickets`: the states that a few blocks post, and a counter for each 32 blocks of a reduction, which
/// has at most 2^17 blocks.
pub(super) const TICKET_WORDS: usize = (8 << 10) - 1;
/// The size of a queue's `faulted` word and of the tickets after it.
const CONTROL_BYTES: usize = (1 + TICKET_WORDS) * size_of::<u64>();

/// A serial number for each queue.
pub(super) type Clock = [u64; MAX_QUEUES];

pub(super) struct Queue {
    number: usize,
    pub(super) stream: Stream,
    /// The last work of each queue, this one included, that this queue's next work will follow.
    pub(super) seen: Clock,
    /// Its last work that is known to be done.
    pub(super) done: u64,
    /// The word that holds the serial number of its last launch to fault. The tickets follow it.
    pub(super) faulted: Address,
    pub(super) workspace: Workspaces,
    pub(super) printer: Printer,
    pub(super) handles: usize,
}

impl Queue {
    pub(super) fn new(driver: &dyn Driver, number: usize) -> DriverResult<Self> {
        let stream = driver.create_stream()?;
        let faulted = driver.allocate(stream, CONTROL_BYTES)?;
        // SAFETY: that is the allocation's size.
        unsafe { driver.zero(stream, faulted, CONTROL_BYTES)? };
        let (seen, workspace, printer) = Default::default();
        Ok(Self { number, stream, seen, done: 0, faulted, workspace, printer, handles: 0 })
    }

    pub(super) fn is_idle(&self) -> bool {
        self.done == self.seen[self.number]
    }

    /// Whether a launch that prints is done, and its lines are yet to be shown.
    pub(super) fn has_printed(&self) -> bool {
        self.printer.first().is_some_and(|serial| serial <= self.done)
    }
}

pub(super) fn mark_done(queues: &mut [Queue], seen: &Clock) {
    queues.iter_mut().zip(seen).for_each(|(queue, &serial)| queue.done = queue.done.max(serial));
}

/// Makes work with this serial number, and these views, the next in the queue `own`.
///
/// A view's `Status::queues` holds its last write, as a serial number and a queue, and a bit for each queue that has
/// read it since. Both words change only under the device's lock.
pub(super) fn enter<'a>(
    driver: &dyn Driver,
    queues: &mut [Queue],
    own: usize,
    serial: u64,
    views: impl Iterator<Item = (&'a Status, Usage)>,
) -> DriverResult<()> {
    const QUEUES: u64 = MAX_QUEUES as u64;
    for (Status { queues: [last_write, readers], .. }, usage) in views {
        let (write, read_by) = (last_write.load(Relaxed), readers.load(Relaxed));
        follow(driver, queues, own, (write % QUEUES) as usize, write / QUEUES)?;
        if usage.writes() {
            for reader in (0..queues.len()).filter(|reader| read_by >> reader & 1 == 1) {
                follow(driver, queues, own, reader, queues[reader].seen[reader])?;
            }
            last_write.store(serial * QUEUES + own as u64, Relaxed);
        }
        readers.store(if usage.writes() { 0 } else { read_by | 1 << own }, Relaxed);
    }
    queues[own].seen[own] = serial;
    Ok(())
}

/// Makes the queue `own` follow the work `serial` of the queue `other`.
fn follow(driver: &dyn Driver, queues: &mut [Queue], own: usize, other: usize, serial: u64) -> DriverResult<()> {
    if own == other || serial <= queues[own].seen[other].max(queues[other].done) {
        return Ok(());
    }
    driver.order(queues[other].stream, queues[own].stream)?;
    let theirs = queues[other].seen;
    queues[own].seen.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = theirs.max(*ours));
    Ok(())
}
