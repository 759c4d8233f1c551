//! What the comparison and the criterion benchmarks share: the rows, their data, their right
//! answers, and einkorn's side of each.

pub mod data;
pub mod kernels;
pub mod reference;
pub mod row;
pub mod workload;
