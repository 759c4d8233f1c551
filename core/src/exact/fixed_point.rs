//! One thread's sums in fixed point, which compiled code tries before its pairs.
//!
//! A term is cut into a high and a low *digit*, on a scale that suits the largest term so far. Adding a float that is
//! [`magic`] for a unit rounds to that unit, and leaves the digit in the sum's low bits. None of this waits for the old sum, so
//! a whole vector of terms is cut at once. A term with bits below the low digit's unit is left to the pairs.

use std::ptr::NonNull;

use bytemuck::try_zeroed_slice_box;

/// The bits of a digit. The rest of its word is for the carries of `MOST_ADDS` terms.
const DIGIT_BITS: i32 = 39;
const MOST_ADDS: i64 = (1 << (63 - DIGIT_BITS)) - 1;
/// A new scale has room for terms this many bits larger than the one that it is chosen for.
const SPARE_BITS: i32 = 3;
/// Each new scale costs a pass over the sums.
const MOST_SCALES: u32 = 8;
/// Within these exponents, no unit is subnormal, and no sum is huge.
const EXPONENTS: std::ops::Range<i32> = -800..800;

/// The fields that `sums.c` in einkorn-rayon has too. With no sums, its bound lets no term in.
#[repr(C)]
pub(super) struct Scale {
    digits: NonNull<Digits>,
    /// The bits that stand for a digit of zero. They move one unit from the high digit to the low, which is then positive. So
    /// the sum of those shows whether a number has had a term, as it must: terms that cancel still make -0 into 0.
    zeros: [u64; 2],
    /// Terms are smaller than this.
    bound: f64,
    high_magic: f64,
    low_magic: f64,
    /// A term of this size calls for a new scale.
    outgrown_at: f64,
    /// Below zero, the sums must be emptied.
    adds_left: i64,
}

impl Scale {
    pub(super) const NONE: Self = Self {
        digits: NonNull::dangling(),
        zeros: [0; 2],
        bound: 0.0,
        high_magic: 0.0,
        low_magic: 0.0,
        outgrown_at: f64::NAN,
        adds_left: MOST_ADDS,
    };

    pub(super) fn is_spent(&self) -> bool {
        self.adds_left < 0
    }
}

/// The sum of the high digits, which is signed, and that of the low.
type Digits = [u64; 2];

pub(super) struct FixedPoint {
    digits: Box<[Digits]>,
    /// Of the bound.
    exponent: i32,
    scales: u32,
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// The float in the middle of those whose last place is 2^`exponent`.
fn magic(exponent: i32) -> f64 {
    1.5 * power_of_two(exponent + 52)
}

impl FixedPoint {
    /// Empty sums, unless there is no memory. The spare ones keep two threads' words off one cache line.
    pub(super) fn new(len: usize) -> Option<Self> {
        Some(Self { digits: try_zeroed_slice_box(len + 8).ok()?, exponent: EXPONENTS.start, scales: 0 })
    }

    /// Whether `term` is too large for the present scale, and another would hold it.
    pub(super) fn is_outgrown_by(&self, term: f64) -> bool {
        self.scales < MOST_SCALES && (power_of_two(self.exponent)..power_of_two(EXPONENTS.end)).contains(&term.abs())
    }

    /// The scale for sums that are empty, and for terms like `term`.
    pub(super) fn scale_for(&mut self, term: f64) -> Scale {
        if self.is_outgrown_by(term) {
            self.exponent = (term.abs().to_bits() >> 52) as i32 - 1022 + SPARE_BITS;
            self.scales += 1;
        }
        let bound = power_of_two(self.exponent);
        let [high_magic, low_magic] = [1, 2].map(|digits| magic(self.exponent - digits * DIGIT_BITS));
        Scale {
            digits: NonNull::from(&mut *self.digits).cast(),
            zeros: [high_magic.to_bits() + 1, low_magic.to_bits() - (1 << DIGIT_BITS)],
            bound,
            high_magic,
            low_magic,
            outgrown_at: if self.scales < MOST_SCALES { bound } else { f64::NAN },
            adds_left: MOST_ADDS,
        }
    }

    /// Empties the sums, and gives each as a number and some terms.
    pub(super) fn drain(&mut self, mut take: impl FnMut(usize, f64)) {
        const PIECE_BITS: i32 = 52;
        let unit = self.exponent - 2 * DIGIT_BITS;
        for (number, digits) in self.digits.iter_mut().enumerate().filter(|(_, digits)| digits[1] != 0) {
            let [high, low] = std::mem::take(digits);
            let sum = (i128::from(high.cast_signed()) << DIGIT_BITS) + i128::from(low);
            take(number, (sum >> PIECE_BITS) as i64 as f64 * power_of_two(unit + PIECE_BITS));
            take(number, (sum & ((1 << PIECE_BITS) - 1)) as i64 as f64 * power_of_two(unit));
        }
    }
}
