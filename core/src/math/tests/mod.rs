//! Tests of the functions as plain Rust.

mod accuracy;
mod catalogue;
mod special_cases;
mod sweep;
