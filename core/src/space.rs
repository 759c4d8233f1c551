//! Where kernels run.

use std::fmt;
use std::sync::Arc;

use crate::backend::{Backend, Memory};
use crate::{Layout, Result, Team};

/// A place where kernels run and views live: the CPU, a GPU, or the emulator.
///
/// It is a handle, and its clones are the same space. All CPU spaces share memory, as do all handles
/// to one GPU. Work takes effect as if in call order, though on a GPU a launch returns before it has run.
#[derive(Clone)]
pub struct Space(Arc<dyn Backend>);

impl Space {
    #[doc(hidden)]
    pub fn from_backend(backend: Arc<dyn Backend>) -> Self {
        Self(backend)
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        &*self.0
    }

    /// Its name, as `EINKORN_SPACE` spells it: `cpu`, `cuda`, `cuda:1` or `cuda-emulator`.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Waits until all work queued on this space is done.
    ///
    /// # Errors
    ///
    /// If a launch has faulted, and no call has returned its error yet.
    pub fn fence(&self) -> Result<()> {
        self.0.fence()
    }

    /// A space with the same memory and a queue of its own, so that its work can overlap this one's.
    /// Work that shares a view still takes effect in call order. On the CPU it is this space.
    ///
    /// # Errors
    ///
    /// If the driver cannot make a stream.
    pub fn new_stream(&self) -> Result<Self> {
        self.0.clone().new_stream().map(Self)
    }

    /// The layout that is fastest here for a view whose *first* index is the parallel one.
    pub fn preferred_layout(&self) -> Layout {
        if self.0.memory() == Memory::Host { Layout::Right } else { Layout::Left }
    }

    /// The largest team size that `policy`'s vector length allows. It is the same on every space.
    pub fn team_size_max(&self, policy: &Team) -> usize {
        policy.largest_team()
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Space").field(&self.name()).finish()
    }
}
