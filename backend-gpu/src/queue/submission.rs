//! The description of one piece of work for a queue.

use std::sync::Arc;

use einkorn_core::backend::{Plan, Status, Usage};
use smallvec::SmallVec;

/// The status of each view of some work, and how the work uses the view.
pub(super) type Views = SmallVec<[(Arc<Status>, Usage); 6]>;

pub(crate) struct Submission<'a> {
    pub(crate) views: Views,
    pub(crate) command: Command<'a>,
    /// The caller will wait for the work, and must learn if it has no result.
    pub(crate) awaited: bool,
    /// The size of the work's fault record, or zero if it cannot fault.
    pub(crate) record_words: usize,
    /// The work has a loop that garbage could keep from ending.
    pub(crate) loops: bool,
}

pub(crate) enum Command<'a> {
    /// A copy or a sort, which cannot fault.
    Builtin,
    /// Another library's work, which may do anything with garbage.
    Foreign,
    /// With `prints_with_user_code`, the submission must be awaited by `Handle::finish_printing`.
    Kernel { label: &'a str, plan: &'static Plan, prints_with_user_code: bool },
    /// A graph's fault record holds the number of one of these launches, and then that launch's own record.
    Graph(&'a Arc<[RecordedLaunch]>),
}

/// A launch in a graph that can fault.
pub(crate) struct RecordedLaunch {
    pub(super) label: String,
    pub(super) plan: &'static Plan,
    pub(super) views: Views,
    /// What the number of its first report has become, in a fused launch.
    pub(super) first_report: usize,
}

impl Submission<'_> {
    /// Built-in work on `views` that nobody awaits.
    pub(crate) fn new<'v>(views: impl Iterator<Item = (&'v Arc<Status>, Usage)>) -> Self {
        let views = views.map(|(status, usage)| (status.clone(), usage)).collect();
        Self { views, command: Command::Builtin, awaited: false, record_words: 0, loops: false }
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = (&Arc<Status>, Usage)> + Clone {
        self.views.iter().map(|(status, usage)| (status, *usage))
    }
}
