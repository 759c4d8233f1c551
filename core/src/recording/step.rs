//! One recorded launch, with its own copy of its captures.

use std::mem::transmute;

use bumpalo::Bump;

use crate::space::{Arguments, CaptureStore, Launch, NativeCode, Reading, Usage};

/// Its references are not really `'static`: they point to its heap, and to its recording's storages.
pub(super) struct Step {
    pub(super) launch: Launch<'static>,
    pub(super) code: NativeCode<'static>,
    parameters: Vec<Reading>,
    /// Dropped after all that points into it.
    _heap: Bump,
}

impl Step {
    /// A copy of a launch, with the latest value of each parameter.
    ///
    /// # Safety
    ///
    /// The launch is no scan, and the storages of its views outlive the step.
    pub(super) unsafe fn new(launch: &Launch<'_>, code: NativeCode<'_>) -> Self {
        let heap = Bump::new();
        // SAFETY: the launch and the code point only to the storages and to the heap's memory, which does not move.
        let (launch, code, parameters) = unsafe {
            let (launch, code, parameters) = copy(launch, code, &heap);
            (
                transmute::<Launch<'_>, Launch<'static>>(launch),
                transmute::<NativeCode<'_>, NativeCode<'static>>(code),
                parameters,
            )
        };
        Self { launch, code, parameters, _heap: heap }
    }

    pub(super) fn is_stale(&self) -> bool {
        self.parameters.iter().any(Reading::is_stale)
    }
}

fn copy<'a>(launch: &Launch<'_>, code: NativeCode<'a>, heap: &'a Bump) -> (Launch<'a>, NativeCode<'a>, Vec<Reading>) {
    let mut store = CaptureStore { heap, arguments: Arguments::default(), parameters: Vec::new() };
    let code = match code {
        NativeCode::For(native) => NativeCode::For(native.store_in(&mut store)),
        NativeCode::Reduce(native) => NativeCode::Reduce(native.store_in(&mut store)),
        NativeCode::Scan(_) => unreachable!("a scan is not recorded"),
    };
    let CaptureStore { mut arguments, parameters, .. } = store;
    arguments.push_pitches();
    // A replay is checked for poison as a whole, so no single step may clear a view's poison.
    let mut launch = Launch { label: heap.alloc_str(launch.label), arguments, write_usage: Usage::Write, ..*launch };
    launch.prove();
    (launch, code, parameters)
}
