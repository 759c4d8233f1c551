//! The kernel language, checked against what the same tokens do in plain Rust.

// The cases spell out on purpose what clippy would shorten.
#![allow(clippy::all)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;
#[macro_use]
mod oracle;

mod accessors;
mod adaptors;
mod by_name;
mod calls;
mod captures;
mod complex;
mod control;
mod edges;
mod faults;
mod floats;
mod functions;
mod generics;
mod hygiene;
mod idioms;
mod inference;
mod integers;
mod large;
mod loops;
mod methods;
mod names;
mod order;
mod other_crate;
mod patterns;
mod printing;
mod references;
mod refusals;
mod results;
mod slices;
mod values;
mod vectors;
