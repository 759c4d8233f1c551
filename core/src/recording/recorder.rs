//! The recording that a thread is making.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Arc;

use super::{Borrows, Step};
use crate::space::recording::{self, CANNOT_WAIT};
use crate::space::{Launch, NativeCode, Storage, Usage};
use crate::{Error, Result, Space};

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

pub(super) struct Recorder {
    pub(super) label: String,
    pub(super) space: Space,
    pub(super) borrows: Borrows,
    pub(super) steps: Vec<Step>,
    pub(super) storages: Vec<(Arc<Storage>, Usage)>,
    /// `None` unless the recording is to have a result.
    pub(super) result: Option<Wanted>,
}

/// The result that a recording is to end in.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) ty: TypeId,
    /// The launch that is being made is the one that gives it.
    pub(super) is_next: bool,
    pub(super) is_made: bool,
}

/// Ends the thread's recording, on a panic too.
struct EndOnDrop;

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        recording::set(None);
        drop(RECORDER.take());
    }
}

/// Adds a launch to this thread's recording. The thread is recording, and `space` has checked the launch.
pub(crate) fn add(space: &Space, launch: &Launch<'_>, code: NativeCode<'_>) -> Result<()> {
    let added = RECORDER
        .with_borrow_mut(|recorder| recorder.as_mut().expect("this thread is recording").add(space, launch, code));
    added.map_err(|why| recording::refusal(&format!("launch `{}`", launch.label), &why))
}

/// Calls `launch`, which launches the reduction that ends this thread's recording, and whose result has the type `ty`.
pub(crate) fn defer(label: &str, ty: TypeId, launch: impl FnOnce() -> Result<()>) -> Result<()> {
    let set_next = |is_next| {
        RECORDER.with_borrow_mut(|recorder| {
            recorder.as_mut()?.result.as_mut().filter(|result| result.ty == ty).map(|result| result.is_next = is_next)
        })
    };
    let why = "`parallel_reduce_deferred` must end the closure of `record_with_result`, which returns what it gives";
    set_next(true).ok_or_else(|| Error::invalid(format!("cannot launch `{label}`: {why}")))?;
    let outcome = launch();
    set_next(false);
    outcome
}

impl Recorder {
    pub(super) fn new(label: &str, space: &Space, borrows: Borrows, result: Option<TypeId>) -> Self {
        let result = result.map(|ty| Wanted { ty, is_next: false, is_made: false });
        let (label, space) = (label.to_owned(), space.clone());
        Self { label, space, borrows, steps: Vec::new(), storages: Vec::new(), result }
    }

    pub(super) fn record(self, launches: impl FnOnce() -> Result<()>) -> Result<Self> {
        recording::forbid(|| format!("the recording of `{}`", self.label))?;
        recording::set(Some(&self.label));
        RECORDER.set(Some(self));
        let _guard = EndOnDrop;
        launches().map(|()| RECORDER.take().expect("only the guard takes the recorder"))
    }

    fn add(&mut self, space: &Space, launch: &Launch<'_>, code: NativeCode<'_>) -> Result<(), String> {
        let program = &launch.plan.program;
        if space.backend().memory() != self.space.backend().memory() {
            return Err(format!("it is on `{}`, and the recording is on `{}`", space.name(), self.space.name()));
        }
        if !program.messages.is_empty() {
            return Err("a recorded kernel cannot print".to_owned());
        }
        if self.result.is_some_and(|result| result.is_made) {
            return Err("`parallel_reduce_deferred` has ended the recording".to_owned());
        }
        if program.result.is_some() {
            let deferring =
                self.result.as_mut().filter(|result| result.is_next && matches!(code, NativeCode::Reduce(_)));
            deferring.ok_or(CANNOT_WAIT)?.is_made = true;
        }
        let views = launch.arguments.views.iter().zip(&program.views);
        let used = views
            .filter_map(|(view, parameter)| Some((view.storage()?, parameter.written)))
            .map(|(storage, written)| Ok((self.borrows.mark_used(storage)?, written)))
            .collect::<Result<Vec<_>, String>>()?;
        for (storage, written) in used {
            match self.storages.iter_mut().find(|(known, _)| Arc::ptr_eq(known, &storage)) {
                Some((_, usage)) if written => *usage = Usage::Write,
                Some(_) => {}
                None => self.storages.push((storage, if written { Usage::Write } else { Usage::Read })),
            }
        }
        // SAFETY: a scan has a result, so it has been refused, and the recording keeps the storages.
        self.steps.push(unsafe { Step::new(launch, code) });
        Ok(())
    }
}
