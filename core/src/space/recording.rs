//! Whether this thread is recording, which rules out any work that waits.

use std::cell::{Cell, RefCell};

use crate::{Error, Result};

thread_local! {
    /// Every launch reads this flag. It is apart from `LABEL` so that it has no destructor to register.
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static LABEL: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(crate) const CANNOT_WAIT: &str = "only `parallel_for`, `parallel_reduce_then`, `fill` and `copy_from` within one memory \
                                      can be recorded, and `parallel_reduce_deferred` at the end of `record_with_result`, \
                                      so do this before or after";

/// Starts a recording with this label, or for `None` ends the recording.
pub(crate) fn set(label: Option<&str>) {
    IS_ON.set(label.is_some());
    LABEL.set(label.unwrap_or_default().to_owned());
}

#[inline]
pub(crate) fn is_on() -> bool {
    IS_ON.get()
}

/// An error if this thread is recording. `what` names the work.
#[inline]
pub(crate) fn forbid(what: impl FnOnce() -> String) -> Result<()> {
    if is_on() { Err(refusal(&what(), CANNOT_WAIT)) } else { Ok(()) }
}

pub(crate) fn refusal(what: &str, why: &str) -> Error {
    LABEL.with_borrow(|label| Error::invalid(format!("cannot record {what} in `{label}`: {why}")))
}
