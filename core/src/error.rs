//! The one error type.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use crate::fault;

/// The result of anything in einkorn that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a text that names the cause. Clones are cheap.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    late: Option<LateMessage>,
    /// What a kernel knows of the error, if a kernel has made it.
    words: Vec<u64>,
}

/// A message that is formatted on first use, because formatting runs the user's code and the error arose under a lock.
struct LateMessage {
    make: Box<dyn Fn() -> String + Send + Sync + UnwindSafe + RefUnwindSafe>,
    made: OnceLock<String>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A call was misused: a wrong shape, a view from another space, an illegal team.
    InvalidInput,
    /// A space has no room for an allocation.
    OutOfMemory,
    /// The space that was asked for does not exist here, or lacks its driver or compiler.
    Unavailable,
    /// A kernel cannot run on a GPU, for a reason that rustc cannot see, such as recursion.
    Unsupported,
    /// A kernel met a bad index, a failed assertion, a panic, an overflow or a division by zero.
    Fault,
    /// The GPU's driver or compiler failed.
    Device,
    /// Two spaces gave different results, in a comparison by `einkorn::parity`, or a closure and its compiled kernel did,
    /// on `cpu-checked`.
    Mismatch,
    /// The system could not open, read or write a file.
    Io,
    /// A file is truncated or damaged, or holds another shape or type than was asked for.
    InvalidData,
    /// A numerical method failed: it met a zero pivot or a NaN, or did not converge.
    Numerical,
}

impl Error {
    /// An error of your own, for a library that is built on einkorn.
    ///
    /// ```
    /// let error = einkorn::Error::new(einkorn::ErrorKind::InvalidInput, "the mesh has no cells".to_owned());
    /// assert_eq!(error.to_string(), "the mesh has no cells");
    /// ```
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Arc::new(Details { kind, message, late: None, words: Vec::new() }))
    }

    /// The error for a misuse in a kernel, whose compiled code has these words in its place.
    pub(crate) fn with_words(message: String, words: Vec<u64>) -> Self {
        Self(Arc::new(Details { kind: ErrorKind::InvalidInput, message, late: None, words }))
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.0.words
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    #[doc(hidden)]
    pub fn fault(label: &str, place: &str, cause: &str) -> Self {
        Self::new(ErrorKind::Fault, format!("launch `{label}` faulted at {place}: {cause}"))
    }

    /// A copy of this error whose message comes from `make`, which is called when the message is first needed.
    #[doc(hidden)]
    pub fn with_late_message(
        &self,
        make: impl Fn() -> String + Send + Sync + UnwindSafe + RefUnwindSafe + 'static,
    ) -> Self {
        let late = Some(LateMessage { make: Box::new(make), made: OnceLock::new() });
        Self(Arc::new(Details { kind: self.kind(), message: self.0.message.clone(), late, words: Vec::new() }))
    }

    /// Formats the late message now, if there is one. The caller holds no lock.
    #[doc(hidden)]
    pub fn make_message(&self) {
        self.message();
    }

    fn message(&self) -> &str {
        let Some(LateMessage { make, made }) = &self.0.late else { return &self.0.message };
        // The code that makes the message may meet this very error, in a view that it poisoned.
        if made.get().is_none() && !fault::is_in_launch() {
            // `get_or_init` would keep other threads waiting while the user's code runs.
            made.set(make()).ok();
        }
        made.get().unwrap_or(&self.0.message)
    }

    /// Whether the two are clones of one error.
    #[doc(hidden)]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The kind of this error, for a program to match on.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

/// Writes the text of `Display`, since `Debug` is what a `main` that returns an error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// The error of the launch `label`, from what a fault unwound with.
pub fn to_error(label: &str, payload: &(dyn Any + Send)) -> Error {
    let (place, cause) = fault::explain(payload);
    Error::fault(label, &place, cause)
}
