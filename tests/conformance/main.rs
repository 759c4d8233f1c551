//! The conformance suite. Each case is written once, and runs on every space.
//!
//! The emulator compiles each kernel, and each team shape of one, with a C++ compiler. So cases run
//! few kernels over many sizes.

#![forbid(unsafe_code)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod atomics;
mod bad_input;
mod batches;
mod captures;
mod compound_sums;
mod copies;
mod corners;
mod elements;
mod exact_atomics;
mod exact_sums;
mod examples;
mod faults;
mod fusion;
#[path = "../support/hard_sums.rs"]
mod hard_sums;
mod host_access;
mod huge;
mod kernel_subviews;
mod lanes;
mod large;
mod leagues;
mod md_ranges;
mod offset_views;
mod opencl;
mod order;
mod ordering;
mod poison;
mod printing;
mod races;
mod ranges;
mod recording;
mod reducers;
mod return_types;
mod reversed_views;
mod scan_order;
mod scans;
mod scratch;
mod serial_loops;
mod shapes;
mod soa;
mod spaces;
mod spread;
mod stepped_ranges;
mod subviews;
mod teams;
mod traces;
mod views;
mod wide_elements;
mod widths;
mod wrapping_loops;
