//! The recording that a thread is making.

use std::cell::RefCell;
use std::sync::Arc;

use bumpalo::Bump;

use super::{Borrows, Step};
use crate::space::recording::{self, CANNOT_WAIT};
use crate::space::{Arguments, CaptureStore, Launch, NativeCode, Storage, Usage};
use crate::{Result, Space};

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

pub(super) struct Recorder {
    pub(super) label: String,
    pub(super) space: Space,
    pub(super) borrows: Borrows,
    pub(super) steps: Vec<Step>,
    pub(super) storages: Vec<(Arc<Storage>, Usage)>,
    pub(super) heap: Bump,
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

impl Recorder {
    pub(super) fn new(label: &str, space: &Space, borrows: Borrows) -> Self {
        let (label, space) = (label.to_owned(), space.clone());
        Self { label, space, borrows, steps: Vec::new(), storages: Vec::new(), heap: Bump::new() }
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
        let mut store = CaptureStore { heap: &self.heap, arguments: Arguments::default() };
        let code = match code {
            NativeCode::For(native) => NativeCode::For(native.store_in(&mut store)),
            NativeCode::Reduce(native) if program.result.is_none() => NativeCode::Reduce(native.store_in(&mut store)),
            NativeCode::Reduce(_) | NativeCode::Scan(_) => return Err(CANNOT_WAIT.to_owned()),
        };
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
        store.arguments.push_pitches();
        let (label, arguments) = (&*self.heap.alloc_str(launch.label), store.arguments);
        // A replay is checked for poison as a whole, so no single step may clear a view's poison.
        let launch = Launch { label, arguments, write_usage: Usage::Write, ..*launch };
        // SAFETY: the launch and the code point only to the heap and the storages, which outlive the steps.
        self.steps.push(unsafe {
            Step {
                launch: std::mem::transmute::<Launch<'_>, Launch<'static>>(launch),
                code: std::mem::transmute::<NativeCode<'_>, NativeCode<'static>>(code),
            }
        });
        Ok(())
    }
}
