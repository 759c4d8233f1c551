//! What a backend is given to record and replay.

use std::sync::Arc;

use super::{Launch, Status, Usage};
use crate::Result;

/// One launch of a graph, which may do the work of several that were recorded.
pub struct GraphLaunch<'a> {
    pub launch: Launch<'a>,
    /// The recorded launches, in order. A fault is reported as one of theirs.
    pub parts: Vec<&'a Launch<'static>>,
}

/// Recorded launches, which are checked for poison as one piece of work.
pub trait Graph: Send {
    /// Gives a launch other captured values, for later replays. If this is false the graph must be made again.
    ///
    /// # Safety
    ///
    /// The launch at `position` differs from this one in nothing else.
    unsafe fn update(&mut self, position: usize, launch: &GraphLaunch<'_>) -> Result<bool>;

    /// If the last launch has a result for the host, this waits, and calls `deliver` with its words.
    ///
    /// # Safety
    ///
    /// `views` has each view of the launches, and whether any launch writes it. The caller holds their borrows.
    unsafe fn replay(
        &mut self,
        views: &mut dyn Iterator<Item = (&Arc<Status>, Usage)>,
        deliver: &mut dyn FnMut(&[u64]),
    ) -> Result<()>;
}
