//! Spaces: where kernels run and views live.
//!
//! A [`Space`] is a handle to a [`Backend`]. The rest of this module is what the two exchange, without the types of
//! any kernel: memory, launches with their plans and arguments, and native code.

mod arguments;
mod backend;
mod band;
mod cache;
mod device_info;
mod domain;
mod dump;
mod environment;
mod graph;
mod launch;
mod native;
pub(crate) mod observe;
pub mod order;
mod plan;
mod poison;
mod profile;
pub(crate) mod recording;
mod scratch;
mod setting;
mod soa;
mod sort;
mod storage;

use std::fmt;
use std::sync::Arc;

pub use arguments::{Arguments, Backing, ViewArgument, Words};
pub use backend::{AllocInit, Backend, Memory, Region};
pub use band::{Band, BandTiles};
pub use cache::{Cache, CacheEntry, CacheKey};
pub use device_info::DeviceInfo;
pub use domain::{Domain, MAX_RANK, TeamShape};
pub use dump::dump;
pub use environment::{command_words, env_flag};
pub use graph::{Graph, GraphLaunch};
pub use launch::{Launch, LoopLengths, Scatter, Sum};
pub(crate) use native::NativeCode;
pub use native::{
    CaptureStore, ForCode, Grouping, JoinOrder, NativeFor, NativeReduce, NativeScan, ReduceCode, ScanCode, ScatterCopy,
};
pub use plan::{Plan, with_deep_stack};
pub use poison::{Usage, check_poison, poison};
pub use scratch::ScratchMemory;
pub(crate) use setting::{Reading, Setting};
pub use soa::Soa;
pub use sort::Sort;
pub(crate) use storage::count;
pub use storage::{Status, Storage};

use einkorn_frontend::NonFinite;

use crate::{Error, ErrorKind, Result};

/// A place where kernels run and views live: the CPU, a GPU, or the emulator.
///
/// A `Space` is a handle, and its clones are the same space. All CPU spaces share memory, as do all handles to one GPU.
/// Work takes effect as if in call order, though on a GPU a launch returns before it has run.
#[derive(Clone)]
pub struct Space {
    backend: Arc<dyn Backend>,
    fast_math: bool,
    pub(crate) non_finite: NonFinite,
}

impl Space {
    #[doc(hidden)]
    pub fn from_backend(backend: Arc<dyn Backend>) -> Self {
        Self { backend, fast_math: false, non_finite: NonFinite::Allowed }
    }

    /// This space, with kernels that fault where they make a NaN or an infinity. A closure has no such checks, so the
    /// backend must run what is made from the IR.
    #[doc(hidden)]
    pub fn with_finite_checks(self) -> Self {
        Self { non_finite: NonFinite::Faults, ..self }
    }

    #[doc(hidden)]
    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub(crate) fn shared_backend(&self) -> Arc<dyn Backend> {
        self.backend.clone()
    }

    /// The space's name, as `EINKORN_SPACE` spells it: `cpu`, `cuda`, `cuda:1`, `opencl` and so on.
    pub fn name(&self) -> &str {
        self.backend.name()
    }

    /// The space's device, or `None` for the CPU.
    ///
    /// ```
    /// if let Some(device) = einkorn::default_space()?.device_info() {
    ///     println!("{} has {} GiB", device.model, device.memory_bytes >> 30);
    /// }
    /// assert_eq!(einkorn::cpu().device_info(), None);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    pub fn device_info(&self) -> Option<&DeviceInfo> {
        self.backend().device_info()
    }

    /// Fails if no pointer can stand for the view with this label.
    pub(crate) fn require_pointers(&self, label: &str) -> Result<()> {
        if self.device_info().is_none_or(|device| device.has_pointers) {
            return Ok(());
        }
        let message =
            format!("view `{label}` cannot be reached by a pointer on `{}`; copy it through the host", self.name());
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// Waits until all work queued on this space is done.
    ///
    /// # Errors
    ///
    /// If a launch has faulted, and no call has returned its error yet.
    pub fn fence(&self) -> Result<()> {
        recording::forbid(|| "a fence".to_owned())?;
        self.backend.fence()
    }

    /// Gives the memory of dropped views back to the system, for other libraries and processes to use.
    ///
    /// A GPU keeps that memory for later views, since taking it from the driver is slow. This waits for all
    /// work on the GPU, and then releases it along with the working memory of earlier launches. A fault stays
    /// for the next call that waits. On the CPU a view is freed when it is dropped, and this frees only the
    /// working memory of exact sums.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let kept = View::from_slice(&space, "kept", [2], &[1, 2])?;
    /// drop(View::<f64, 1>::zeros(&space, "large", [1 << 20])?);
    /// space.release_memory()?;
    /// assert_eq!(kept.to_vec()?, [1, 2]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the driver fails, or this thread is recording.
    pub fn release_memory(&self) -> Result<()> {
        recording::forbid(|| "the release of memory".to_owned())?;
        self.backend.release_memory()
    }

    /// A space with the same memory and a queue of its own, so that its work can overlap this one's. Work that shares a
    /// view still takes effect in call order. On the CPU the result is this space.
    ///
    /// # Errors
    ///
    /// If the driver cannot make a stream.
    pub fn new_stream(&self) -> Result<Self> {
        Ok(Self { backend: self.shared_backend().new_stream()?, ..*self })
    }

    /// This space, with its memory and its queue, but without the promise of the same bits.
    ///
    /// Its launches may fuse multiplies and adds, and on a GPU they call the vendor's own `exp`, `sin` and so on. Float
    /// `atomic_add`s round each term. Streams made from it have fast math too.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let fast = einkorn::default_space()?.with_fast_math();
    /// let e: f64 = fast.parallel_reduce("e", 1..2, Sum, kernel!(|i| (i as f64).exp()))?;
    /// assert!((e - std::f64::consts::E).abs() < 1e-15);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    #[must_use]
    pub fn with_fast_math(&self) -> Self {
        Self { fast_math: true, ..self.clone() }
    }

    /// Whether this space came from [`with_fast_math`](Self::with_fast_math).
    ///
    /// ```
    /// assert!(einkorn::cpu().with_fast_math().has_fast_math() && !einkorn::cpu().has_fast_math());
    /// ```
    pub fn has_fast_math(&self) -> bool {
        self.fast_math
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Space").field(&self.name()).finish()
    }
}
