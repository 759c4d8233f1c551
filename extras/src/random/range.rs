//! Numbers in a range.

use std::ops::{Range, RangeInclusive};

use super::Philox;
use crate::{Value, function};

/// An integer or a float.
#[function]
#[diagnostic::on_unimplemented(message = "`range` draws integers and floats, not `{Self}`")]
pub trait Uniform: Value {
    /// `None` if the range is empty or unbounded.
    fn draw(rng: &mut Philox, low: Self, high: Self, is_inclusive: bool) -> Option<Self>;
}

/// What [`Philox::range`] takes: `low..high` or `low..=high`.
///
/// ```
/// use einkorn::random::{Philox, RandomRange};
///
/// fn first_draw(range: impl RandomRange<u8>) -> u8 {
///     Philox::new(1, 0).range(range)
/// }
///
/// assert_eq!(first_draw(1..7), first_draw(1..=6));
/// ```
#[function]
pub trait RandomRange<T> {
    /// The two ends, and whether the second is in the range.
    #[doc(hidden)]
    fn ends(self) -> (T, T, bool);
}

#[function]
impl<T: Uniform> RandomRange<T> for Range<T> {
    fn ends(self) -> (T, T, bool) {
        (self.start, self.end, false)
    }
}

#[function]
impl<T: Uniform> RandomRange<T> for RangeInclusive<T> {
    fn ends(self) -> (T, T, bool) {
        let (low, high) = self.into_inner();
        (low, high, true)
    }
}

#[function]
impl Philox {
    /// A number in `range`. Each integer is as likely as any other. A float is uniform, and is never the end of `low..high`.
    ///
    /// It draws one word, or two for an `f64` or for over 2^32 integers, and now and then draws again.
    ///
    /// ```
    /// # use einkorn::random::Philox;
    /// let mut rng = Philox::new(1, 0);
    /// let die: u8 = rng.range(1..=6);
    /// let angle: f64 = rng.range(-90.0..90.0);
    /// assert!((1..=6).contains(&die) && (-90.0..90.0).contains(&angle));
    /// ```
    ///
    /// # Panics
    ///
    /// If the range is empty, or an end is infinite or NaN. In a launch that is a fault.
    #[track_caller]
    pub fn range<T: Uniform, R: RandomRange<T>>(&mut self, range: R) -> T {
        let (low, high, is_inclusive) = range.ends();
        T::draw(self, low, high, is_inclusive).expect("cannot draw from an unbounded or empty range")
    }
}
