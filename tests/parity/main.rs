//! Random numbers, fast math, the parity tools and the race checker.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod derivatives;
mod fast_math;
mod finite;
mod math;
mod races;
mod random;
mod tools;
