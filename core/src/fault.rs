//! How native code faults and prints, and the texts of bad indices, which every backend shares.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

pub use einkorn_frontend::faults::*;
use einkorn_ir::{Cause, Renderer, Report};

/// Native code passes a site by reference, so that it fits a register. A copy on the stack for each operation would
/// make a long kernel's build time quadratic.
pub type Site = &'static einkorn_frontend::Site;

/// The message for an index that is out of a view's bounds. `label` is `None` for scratch.
pub fn view_index(label: Option<&str>, index: &[usize], shape: &[usize]) -> String {
    let view = name_of(label);
    match (index, shape) {
        ([index], [extent]) => format!("index {index} is out of bounds for {view} of extent {extent}"),
        _ => format!("index {index:?} is out of bounds for {view} of extents {shape:?}"),
    }
}

/// The same for a view whose indices start at `first`. `position` counts from there, and has wrapped if it is before.
pub fn offset_index(label: Option<&str>, position: &[usize], shape: &[usize], first: &[isize]) -> String {
    let from_first = |steps: &[usize]| {
        std::iter::zip(first, steps).map(|(first, &step)| first.wrapping_add_unsigned(step)).collect::<Vec<_>>()
    };
    let ranges: Vec<_> = first.iter().zip(from_first(shape)).map(|(&first, end)| first..end).collect();
    match (name_of(label), &from_first(position)[..], &ranges[..]) {
        (view, [index], [range]) => format!("index {index} is out of bounds for {view} of indices {range:?}"),
        (view, index, _) => format!("index {index:?} is out of bounds for {view} of indices {ranges:?}"),
    }
}

fn name_of(label: Option<&str>) -> String {
    label.map_or_else(|| "scratch".to_owned(), |label| format!("view `{label}`"))
}

/// The cause of a fault in generated code.
pub enum Decoded<'a> {
    Text(String),
    /// A message and its operands. Formatting it may run the user's code.
    Unformatted(Renderer, &'a [u64]),
}

/// The place and the cause of a fault in generated code. `label_of` is given a view's number.
pub fn decode<'a, 'l>(
    report: Report,
    operands: &'a [u64],
    label_of: impl FnOnce(usize) -> Option<&'l str>,
) -> (String, Decoded<'a>) {
    let (rest, traced) =
        operands[..report.words].split_at(report.words - report.trace.map_or(0, |trace| trace.words()));
    let (words, origins) = rest.split_at(rest.len() - report.origins);
    let numbers: Vec<_> = words.iter().map(|&word| word as usize).collect();
    let (index, shape) = numbers.split_at(numbers.len() / 2);
    let cause = match report.cause {
        Cause::Fixed(text) => Decoded::Text(text.to_owned()),
        Cause::ArrayIndex => Decoded::Text(array_index(numbers[0], numbers[1])),
        Cause::ViewIndex(view) if origins.is_empty() => Decoded::Text(view_index(label_of(view), index, shape)),
        Cause::ViewIndex(view) => {
            let first: Vec<_> = origins.iter().map(|&word| word as isize).collect();
            Decoded::Text(offset_index(label_of(view), index, shape, &first))
        }
        Cause::Formatted(format) => Decoded::Unformatted(format, words),
    };
    (report.location.to_owned() + &report.trace.map(|trace| trace.describe(traced)).unwrap_or_default(), cause)
}

pub fn array_index(index: usize, len: usize) -> String {
    format!("index out of bounds: the len is {len} but the index is {index}")
}

/// `index`, if it is inside an array of `len` elements. Otherwise this raises a fault.
#[inline(always)]
pub(crate) fn checked_index(site: Site, index: usize, len: usize) -> usize {
    #[cold]
    #[inline(never)]
    fn fail(location: &'static str, index: usize, len: usize) -> ! {
        raise(location, &array_index(index, len))
    }
    if index >= len {
        fail(site.location, index, len);
    }
    index
}

/// A location, to which the calls and the iteration are added as the fault unwinds.
type Place = Arc<Mutex<String>>;

struct Fault {
    place: Place,
    cause: String,
}

thread_local! {
    static IN_LAUNCH: Cell<bool> = const { Cell::new(false) };
    /// The place of the fault that is unwinding, until it has left its iteration.
    static UNWINDING: Cell<Option<Place>> = const { Cell::new(None) };
}

/// Runs `work`, and then `on_fault` if that unwinds.
#[inline(always)]
fn watched<R>(work: impl FnOnce() -> R, on_fault: impl Fn() + Copy) -> R {
    struct Watch<F: Fn()>(F);
    impl<F: Fn()> Drop for Watch<F> {
        #[inline(always)]
        fn drop(&mut self) {
            (self.0)();
        }
    }
    let watch = Watch(on_fault);
    let result = work();
    std::mem::forget(watch);
    result
}

/// Adds to the place of the fault that is unwinding, and gives that place.
fn extend_place(text: &str) -> Option<Place> {
    UNWINDING.take().inspect(|place| place.lock().expect("nothing panics under the lock").push_str(text))
}

/// Runs the body of the function `name`, which was called at `site`.
#[inline(always)]
pub fn in_call<R>(name: &'static &'static str, site: Site, body: impl FnOnce() -> R) -> R {
    #[cold]
    #[inline(never)]
    fn leave(name: &&str, site: Site) {
        UNWINDING.set(extend_place(&called(name, site.location)));
    }
    watched(
        body,
        #[inline(always)]
        move || leave(name, site),
    )
}

/// Runs one iteration, whose index `name` words. Of several around each other, the innermost counts.
#[inline(always)]
pub(crate) fn in_iteration<P: Copy, R>(index: P, name: fn(P) -> String, body: impl FnOnce() -> R) -> R {
    #[cold]
    #[inline(never)]
    fn leave<P>(index: P, name: fn(P) -> String) {
        extend_place(&name(index));
    }
    watched(
        body,
        #[inline(always)]
        move || leave(index, name),
    )
}

/// Raises a fault. In a launch it unwinds without printing, and the launch returns an error. Elsewhere it panics.
#[cold]
#[inline(never)]
pub fn raise(location: &str, cause: &str) -> ! {
    if IN_LAUNCH.get() && cfg!(panic = "unwind") {
        let place = Arc::new(Mutex::new(location.to_owned()));
        UNWINDING.set(Some(place.clone()));
        panic::resume_unwind(Box::new(Fault { place, cause: cause.to_owned() }));
    }
    panic!("at {location}: {cause}");
}

/// Runs kernel code on this thread. A fault unwinds out of it, for [`catch`] to catch.
pub fn in_launch(work: impl FnOnce()) {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IN_LAUNCH.set(self.0);
            if std::thread::panicking() {
                UNWINDING.take();
            }
        }
    }
    let _restore = Restore(IN_LAUNCH.replace(true));
    work();
}

/// Whether this thread is running kernel code, or formatting a kernel's message.
pub fn is_in_launch() -> bool {
    IN_LAUNCH.get()
}

/// Runs kernel code on this thread, and catches any fault.
pub fn catch(work: impl FnOnce()) -> std::thread::Result<()> {
    panic::catch_unwind(AssertUnwindSafe(|| in_launch(work)))
}

/// The place and the cause of what [`catch`] has caught.
pub(crate) fn explain(payload: &(dyn Any + Send)) -> (String, &str) {
    if let Some(Fault { place, cause }) = payload.downcast_ref() {
        return (place.lock().expect("nothing panics under the lock").clone(), cause);
    }
    // Host code that a kernel reaches, such as a `Display` impl, can panic in the ordinary way.
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    ("a panic on the host".to_owned(), text.unwrap_or("no message"))
}

/// Text that a kernel has printed, ready to be shown.
pub struct FormattedLine {
    pub to_stderr: bool,
    pub text: String,
}

impl FormattedLine {
    /// Goes through std's macros, so that a test harness captures the text.
    pub fn show(&self) {
        if self.to_stderr { eprint!("{}", self.text) } else { print!("{}", self.text) }
    }
}
