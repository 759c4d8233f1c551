//! Inputs of more than 2^32 elements.

use einkorn::algorithms::{histogram, is_sorted, sort};
use einkorn::prelude::*;

#[test]
#[ignore = "needs a GPU with 20 GB"]
fn sort_and_histogram_on_a_gpu() -> einkorn::Result<()> {
    let (space, len) = (crate::support::gpu()?, (1usize << 32) + (1 << 17));
    // An odd multiplier visits every 16-bit number equally often.
    let mut keys = (0..len).par_iter(&space).map(kernel!(|i| (i as u16).wrapping_mul(40_503))).collect()?;
    assert_eq!(histogram(&keys, 2, kernel!(|_| 1))?.to_vec()?, [0, len]);
    sort(&mut keys)?;
    assert!(is_sorted(&keys)?);
    assert!(space.parallel_reduce("places", 0..len, All, kernel!(|i| keys[i] as usize == i / (len >> 16)))?);
    Ok(())
}
