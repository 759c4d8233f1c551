//! Uniform and normal floats.

use super::Philox;
use super::range::Uniform;
use crate::{Element, Real, function};

/// `f32` or `f64`, for code that draws either.
///
/// ```
/// use einkorn::random::{Philox, RandomFloat};
///
/// #[einkorn::function]
/// fn triangular<T: RandomFloat>(rng: &mut Philox) -> T {
///     rng.uniform::<T>() - rng.uniform::<T>()
/// }
///
/// assert!(triangular::<f32>(&mut Philox::new(1, 0)).abs() < 1.0);
/// ```
#[function]
pub trait RandomFloat: Real + Element + Uniform {
    /// A uniform float in [0, 1).
    #[doc(hidden)]
    fn below_one(rng: &mut Philox) -> Self;

    /// A uniform float in (0, 1], from all the bits drawn, so that its logarithm has a long tail.
    #[doc(hidden)]
    fn above_zero(rng: &mut Philox) -> Self;
}

#[function]
impl RandomFloat for f32 {
    fn below_one(rng: &mut Philox) -> Self {
        (rng.next_u32() >> 8) as f32 * (0.5 * f32::EPSILON)
    }

    fn above_zero(rng: &mut Philox) -> Self {
        (rng.next_u32() as f32 + 0.5) / 4_294_967_296.0
    }
}

#[function]
impl RandomFloat for f64 {
    fn below_one(rng: &mut Philox) -> Self {
        (rng.next_u64() >> 11) as f64 * (0.5 * f64::EPSILON)
    }

    fn above_zero(rng: &mut Philox) -> Self {
        (rng.next_u64() as f64 + 0.5) / 18_446_744_073_709_551_616.0
    }
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        #[function]
        impl Uniform for $ty {
            fn draw(rng: &mut Philox, low: Self, high: Self, is_inclusive: bool) -> Option<Self> {
                if !(low.is_finite() && high.is_finite()) || low > high || (low == high && !is_inclusive) {
                    return None;
                }
                // A range that is wider than the largest float is halved.
                let (scale, back): ($ty, $ty) = if (high - low).is_finite() { (1.0, 1.0) } else { (0.5, 2.0) };
                let (start, width) = (scale * low, scale * high - scale * low);
                loop {
                    let x = $ty::below_one(rng).mul_add(width, start) * back;
                    // Rounding can give the end.
                    if x < high || (is_inclusive && x == high) {
                        return Some(x);
                    }
                }
            }
        }
    )*};
}

floats!(f32 f64);

#[function]
impl Philox {
    /// A float in [0, 1): a multiple of 2^-24 from one word for `f32`, and of 2^-53 from two for `f64`.
    ///
    /// ```
    /// # use einkorn::random::Philox;
    /// let x: f64 = Philox::new(1, 0).uniform();
    /// assert!((0.0..1.0).contains(&x));
    /// ```
    pub fn uniform<T: RandomFloat>(&mut self) -> T {
        T::below_one(self)
    }

    /// A normal deviate, with mean 0 and variance 1. It is the first of a [`normal_pair`](Self::normal_pair).
    ///
    /// ```
    /// # use einkorn::random::Philox;
    /// let height: f64 = 170.0 + 8.0 * Philox::new(1, 0).normal::<f64>();
    /// assert!(height > 90.0 && height < 250.0);
    /// ```
    pub fn normal<T: RandomFloat>(&mut self) -> T {
        self.normal_pair::<T>().0
    }

    /// Two independent normal deviates, by Box and Muller's method.
    ///
    /// For `f32` it draws two words, and the tails end at 6.7. For `f64` it draws four, and they end at 9.4.
    ///
    /// ```
    /// # use einkorn::random::Philox;
    /// let (vx, vy): (f32, f32) = Philox::new(1, 0).normal_pair();
    /// assert!(vx.hypot(vy) < 6.8);
    /// ```
    pub fn normal_pair<T: RandomFloat>(&mut self) -> (T, T) {
        let logarithm = T::above_zero(self).ln();
        let radius = (logarithm + logarithm).abs().sqrt();
        let (sine, cosine) = (T::TAU() * T::below_one(self)).sin_cos();
        (radius * cosine, radius * sine)
    }
}
