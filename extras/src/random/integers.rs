//! Integers in a range, without bias.

use super::Philox;
use super::range::Uniform;
use crate::function;

/// An integer type that [`Philox::range`] can draw: any of up to 64 bits.
///
/// ```
/// use einkorn::random::{Philox, RandomInteger};
///
/// #[einkorn::function]
/// fn between<T: RandomInteger>(rng: &mut Philox, ends: [T; 2]) -> T {
///     rng.range(ends[0]..=ends[1])
/// }
///
/// assert_eq!(between(&mut Philox::new(1, 0), [-3i8, -3]), -3);
/// ```
pub trait RandomInteger: Uniform {}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl RandomInteger for $ty {}

        #[function]
        #[allow(clippy::unnecessary_cast)]
        impl Uniform for $ty {
            fn draw(rng: &mut Philox, low: Self, high: Self, is_inclusive: bool) -> Option<Self> {
                if low > high || (low == high && !is_inclusive) {
                    return None;
                }
                let last = (high as u64).wrapping_sub(low as u64) - !is_inclusive as u64;
                Some((low as u64).wrapping_add(rng.up_to(last)) as $ty)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[function]
impl Philox {
    /// Lemire's method. A draw times the number of choices has a choice in its high half. The choices are
    /// equally likely once the draws with the few lowest low halves are rejected.
    fn up_to(&mut self, last: u64) -> u64 {
        if last <= 0xffff_ffff {
            let choices = last + 1;
            loop {
                let product = self.next_u32() as u64 * choices;
                let low = product & 0xffff_ffff;
                if low >= choices || low >= 0x1_0000_0000 % choices {
                    return product >> 32;
                }
            }
        }
        loop {
            let (draw, choices) = (self.next_u64(), last.wrapping_add(1));
            let low = draw.wrapping_mul(choices);
            if choices == 0 {
                return draw;
            }
            if low >= choices || low >= choices.wrapping_neg() % choices {
                return high_product(draw, choices);
            }
        }
    }
}

/// The high half of the 128-bit product, which kernels have no type for.
#[function]
fn high_product(a: u64, b: u64) -> u64 {
    let (a_low, a_high, b_low, b_high) = (a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32);
    let first = a_high * b_low + ((a_low * b_low) >> 32);
    let second = a_low * b_high + (first & 0xffff_ffff);
    a_high * b_high + (first >> 32) + (second >> 32)
}
