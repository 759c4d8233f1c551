//! Random numbers that depend on neither the space nor the number of threads.
//!
//! A [`Philox`] is named by a seed and a stream number, and costs next to nothing to make. So give each
//! iteration a stream of its own:
//!
//! ```
//! use einkorn::prelude::*;
//! use einkorn::random::Philox;
//!
//! let (seed, darts) = (7, 10_000u64);
//! let hits: u32 = einkorn::default_space()?.parallel_reduce("darts", 0..darts, Sum, kernel!(|dart| {
//!     let mut rng = Philox::new(seed, dart);
//!     let (x, y): (f64, f64) = (rng.uniform(), rng.uniform());
//!     (x * x + y * y < 1.0) as u32
//! }))?;
//! assert!((4.0 * hits as f64 / darts as f64 - std::f64::consts::PI).abs() < 0.1);
//! # Ok::<(), einkorn::Error>(())
//! ```
//!
//! The numbers are not fit for cryptography.

mod fill;
mod floats;
mod integers;
mod philox;
#[cfg(feature = "rand")]
mod rand;
mod range;

pub use fill::{fill, fill_normal, fill_uniform};
pub use floats::RandomFloat;
pub use integers::RandomInteger;
pub use philox::Philox;
pub use range::RandomRange;
