//! Queues: work takes effect in call order, and its faults come back as if it had run at once.
//!
//! All work on a device is submitted under one lock, and gets a *serial* number. `order` makes it wait for work in
//! other queues that shares a view with it. `fault_log` remembers it until a wait shows that it is done, and then
//! *retires* it, which applies the rules of poison in serial order. No user code runs under the lock: `formatting`
//! keeps a `Display` out of it.

mod dependencies;
mod device;
mod encoder;
mod fault_flags;
mod fault_log;
mod formatting;
mod graph;
mod graph_faults;
mod handle;
mod host_memory;
mod order;
mod printing;
mod submission;

pub(crate) use dependencies::{Dependencies, Use};
pub(crate) use device::Device;
pub(crate) use encoder::{Encoder, REPORT_WORDS};
pub(crate) use graph::{Encoded, GraphBuilder, Needs};
pub(crate) use graph_faults::GraphFaults;
pub(crate) use handle::Handle;
pub(crate) use host_memory::ResultWords;
pub(crate) use submission::{Command, Submission};
