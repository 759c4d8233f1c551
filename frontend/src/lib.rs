//! The front end of einkorn. Use it through the `einkorn` crate.
//!
//! The macros, in `macros/`, write a [`syntax`] tree beside the native code of each kernel and marked function. A
//! [`Description`] is such a tree with the [`Fact`]s that rustc inferred for it, among them the [`Type`]s of its values.
//! At a kernel's first launch, [`lower`] turns its description into a program of einkorn-ir.
//!
//! This crate knows no backend, and no view beyond its type.

#![deny(unsafe_code)]

mod description;
mod erased;
pub mod faults;
mod lower;
pub mod syntax;

pub use description::{
    Answers, Callee, Describe, Description, Estimating, Fact, Field, Folding, Format, Intrinsic, ItemsOp, Parameters,
    Reply, Shim, Type, Variant, answers, describe,
};
pub use erased::{VariantTest, conjure};
pub use faults::Site;
pub use lower::{Argument, Lowered, NonFinite, ParallelPattern, lower};
