//! The errors of this crate.

use std::fmt::Display;

use einkorn_core::{Error, ErrorKind, Result, ViewRef};

/// The caller asked for what cannot be done.
pub(crate) fn invalid(doing: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::InvalidInput, format!("cannot {doing}: {why}"))
}

/// The numbers do not allow it.
pub(crate) fn numerical(doing: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::Numerical, format!("cannot {doing}: {why}"))
}

pub(crate) fn require_shape<T, const N: usize>(doing: &str, view: &ViewRef<T, N>, shape: [usize; N]) -> Result<()> {
    if view.shape() == shape {
        return Ok(());
    }
    Err(invalid(doing, format_args!("view `{}` has shape {:?}, and needs {shape:?}", view.label(), view.shape())))
}

pub(crate) fn require_square(doing: &str, [rows, columns]: [usize; 2]) -> Result<()> {
    if rows == columns {
        return Ok(());
    }
    Err(invalid(doing, format_args!("the matrix is {rows} by {columns}, and must be square")))
}
