//! A short fingerprint of many numbers.

use super::comparable::{self, Comparable};
use crate::Result;

/// A 64-bit fingerprint of a result's shapes and bits, to compare across builds, machines and runs.
///
/// Labels, layouts and the payloads of NaNs do not count. It detects accidents, and is not cryptographic.
///
/// ```
/// use einkorn::parity::digest;
///
/// let x = einkorn::View::from_slice(&einkorn::default_space()?, "x", [2], &[0.0, 1.5])?;
/// assert_eq!(digest(&x)?, digest(&vec![0.0, 1.5])?);
/// assert_ne!(digest(&x)?, digest(&vec![-0.0, 1.5])?);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// # Errors
///
/// If a view in it is poisoned, or if a queued launch has faulted.
pub fn digest(result: &(impl Comparable + ?Sized)) -> Result<u64> {
    let mut digest = Digest::default();
    for column in comparable::columns(result)? {
        digest.add(column.shape.len() as u64);
        column.shape.iter().map(|&extent| extent as u64).chain(column.words).for_each(|word| digest.add(word));
    }
    Ok(digest.0)
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Digest(u64);

impl Digest {
    /// Each step can be undone, so a change of one word always changes the digest.
    pub(super) fn add(&mut self, word: u64) {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let stir = |state: u64| (state ^ (state >> 32)).wrapping_mul(GOLDEN);
        self.0 = stir(stir(self.0.wrapping_add(GOLDEN) ^ word));
    }
}
