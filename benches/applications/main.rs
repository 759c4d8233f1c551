//! Whole applications beside their peers.

fn main() {}
