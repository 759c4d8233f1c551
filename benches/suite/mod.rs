//! What the comparison and the criterion benchmarks share: the rows, their data, their right
//! answers, and einkorn's side of each.

pub mod answer;
pub mod data;
pub mod kernels;
pub mod reference;
pub mod row;
pub mod workload;

/// The result of a benchmark, whose errors come from einkorn, a peer or a failed check.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
