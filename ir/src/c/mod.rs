//! Writes a program's statements as C.
//!
//! What every target shares is written here, in plain C: control flow, variables, arithmetic, bounds tests, addresses
//! and functions. A [`Dialect`] supplies the rest, and gets the methods of [`Emit`] in return. It writes the code
//! around the statements itself, such as entry points and the loops over items.
//!
//! The text needs a type for each [`Scalar`](crate::Scalar) under its Rust name, `true` and `false`, C's math
//! functions, and the helpers that [`Dialect::helper`] lists. It relies on nothing that C leaves undefined.

mod access;
mod dialect;
mod expr;
mod statement;
mod writer;

pub use crate::op::name as operation_name;
pub use dialect::{Access, Dialect, Emit, Input, Words};
pub use writer::{Writer, identifier};
