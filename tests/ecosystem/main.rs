//! How einkorn fits with other crates and tools.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[cfg(all(target_os = "linux", not(target_feature = "crt-static")))]
mod compiled;
mod errors;
mod foreign;
#[cfg(feature = "ndarray")]
mod ndarray;
mod numbers;
mod profile;
mod spans;
mod user_code;
