//! What is built on the patterns: the algorithms, the lazy iterators and the flow.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod collections;
mod flow;
mod flow_graphs;
mod huge;
mod inputs;
mod iterators;
mod memory;
mod merge_sort;
mod pending;
mod radix_sort;
mod reduce_array;
mod searches;
mod selections;
mod team_sort;
