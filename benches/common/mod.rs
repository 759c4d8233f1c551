//! What every benchmark with a checked answer shares: its random data, its sizes and its checks.

pub mod answer;
pub mod random;
pub mod reference;
pub mod scale;

/// The result of a benchmark, whose errors come from einkorn, a peer or a failed check.
pub type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
