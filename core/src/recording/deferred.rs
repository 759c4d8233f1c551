//! The reduction that ends a recording.

use std::marker::PhantomData;

/// Stands for the result of a recording's last launch, which each replay gives: see
/// [`Space::record_with_result`](crate::Space::record_with_result).
#[derive(Debug)]
#[must_use = "return this from the closure of `record_with_result`"]
pub struct Deferred<T>(pub(crate) PhantomData<fn() -> T>);
