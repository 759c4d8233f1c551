//! One rank's handle to the others, from its opening to its close.

use std::cell::{Cell, RefCell};
use std::fmt;

use mpi::topology::Communicator;

use super::progress::ProgressEngine;
use super::tree;
use crate::{Error, ErrorKind, Result, Space};

/// The functions of `einkorn` that choose a space, which alone know the backends.
#[derive(Clone, Copy)]
pub struct SpaceLookup {
    pub cpu: fn() -> Space,
    pub default_space: fn() -> Result<Space>,
    pub space: fn(&str) -> Result<Space>,
    /// The names of the GPUs that ranks take in turn for a name, or for none.
    pub gpus: fn(Option<&str>) -> Result<Vec<String>>,
}

/// The processes of a job, as one of them sees them. `einkorn::mpi::run` and `run_on` lend it.
///
/// It stays on the thread that it was lent to.
///
/// ```no_run
/// einkorn::mpi::run(|ranks| -> einkorn::Result<()> {
///     println!("this is rank {} of {}", ranks.rank(), ranks.size());
///     Ok(())
/// })?;
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct Ranks {
    pub(super) engine: ProgressEngine,
    /// This rank's number among those of its node.
    pub(super) place: usize,
    /// How many sends of a view this rank has started, and how many receives.
    pub(super) started: Cell<[u64; 2]>,
    /// How many grids this rank has made, and how many exchanges of ghosts it has started.
    pub(super) grids: Cell<usize>,
    pub(super) ghost_exchanges: Cell<u64>,
    pub(super) lookup: SpaceLookup,
    /// The spaces that this rank has asked for.
    spaces: RefCell<Vec<Space>>,
}

impl Ranks {
    /// Duplicates `communicator`, every rank of which must call this.
    pub(super) fn open(communicator: &impl Communicator, lookup: SpaceLookup) -> Self {
        let own = communicator.duplicate();
        let place = own.split_shared(own.rank()).rank() as usize;
        let (started, grids, ghost_exchanges, spaces) = Default::default();
        Self { engine: ProgressEngine::new(own), place, started, grids, ghost_exchanges, lookup, spaces }
    }

    /// The number of this process, from 0.
    ///
    /// ```no_run
    /// let leads: bool = einkorn::mpi::run(|ranks| einkorn::Result::<_>::Ok(ranks.rank() == 0))?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn rank(&self) -> usize {
        self.engine.rank()
    }

    /// How many processes there are.
    ///
    /// ```no_run
    /// let is_alone: bool = einkorn::mpi::run(|ranks| einkorn::Result::<_>::Ok(ranks.size() == 1))?;
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn size(&self) -> usize {
        self.engine.size()
    }

    pub(super) fn remember(&self, space: &Space) {
        let spaces: &mut Vec<Space> = &mut self.spaces.borrow_mut();
        if !spaces.iter().any(|known| std::ptr::addr_eq(known.backend(), space.backend())) {
            spaces.push(space.clone());
        }
    }

    /// Waits for queued work and for the other ranks, and checks that every send has a receive.
    pub(super) fn close(&self) -> Result<()> {
        self.spaces.borrow().iter().try_for_each(Space::fence)?;
        let add = |left: [u64; 2], right: [u64; 2]| Ok([left[0] + right[0], left[1] + right[1]]);
        let [sends, receives]: [u64; 2] =
            tree::combine(&self.engine, "has reached the end of its program", Ok(self.started.get()), add)?;
        if sends != receives {
            let message =
                format!("the ranks have ended, and their sends of views number {sends} but their receives {receives}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let exchanges = self.ghost_exchanges.get();
        tree::agree(&self.engine, &format!("has ended after {exchanges} exchanges of ghosts"), Ok(()))?;
        self.engine.drain();
        Ok(())
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ranks").field("rank", &self.rank()).field("size", &self.size()).finish()
    }
}
