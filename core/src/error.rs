//! The one error type.

use std::fmt;
use std::sync::Arc;

/// The result of anything in einkorn that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a text that names the cause. Clones are cheap.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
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
    /// Two spaces gave different results, in a comparison by `einkorn::parity`.
    Mismatch,
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Arc::new(Details { kind, message }))
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    #[doc(hidden)]
    pub fn fault(label: &str, location: &str, cause: &str) -> Self {
        Self::new(ErrorKind::Fault, format!("launch `{label}` faulted at {location}: {cause}"))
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
        formatter.write_str(&self.0.message)
    }
}

/// The same text as `Display`, since this is what a `main` that returns an error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
