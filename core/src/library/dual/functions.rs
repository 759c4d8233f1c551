//! The math functions of dual numbers, by the chain rule.

use super::Dual;
use crate::function;
use crate::library::neighbours::Neighbours;
use crate::library::transcendental::Transcendental;
use crate::library::{Real, cast};

/// Each function comes with its slope, in terms of its argument `x` and its value `y`.
macro_rules! functions {
    (|$x:ident, $y:ident| algebraic { $($algebraic:ident: $algebraic_slope:expr;)* } $($name:ident: $slope:expr;)*) => {
        functions!(@inherent $x $y $($algebraic: $algebraic_slope;)* $($name: $slope;)*);

        #[function(builtin)]
        impl<T: Real, const N: usize> Transcendental for Dual<T, N> {
            $(
                fn $name(self) -> Self {
                    Dual::$name(self)
                }
            )*

            fn powf(self, exponent: Self) -> Self {
                Dual::powf(self, exponent)
            }

            fn powi(self, exponent: i32) -> Self {
                Dual::powi(self, exponent)
            }

            fn hypot(self, other: Self) -> Self {
                Dual::hypot(self, other)
            }

            fn atan2(self, other: Self) -> Self {
                Dual::atan2(self, other)
            }

            fn sin_cos(self) -> (Self, Self) {
                Dual::sin_cos(self)
            }

            fn log(self, base: Self) -> Self {
                self.ln() / base.ln()
            }

            fn erf(self) -> Self {
                self.chain(self.value.erf(), gaussian(self.value))
            }

            fn erfc(self) -> Self {
                self.chain(self.value.erfc(), -gaussian(self.value))
            }

            fn gamma(self) -> Self {
                let value = self.value.gamma();
                self.chain(value, value * digamma(self.value))
            }

            fn ln_gamma(self) -> (Self, i32) {
                let (value, sign) = self.value.ln_gamma();
                (self.chain(value, digamma(self.value)), sign)
            }
        }
    };
    (@inherent $x:ident $y:ident $($name:ident: $slope:expr;)*) => {
        #[function]
        impl<T: Real, const N: usize> Dual<T, N> {$(
            /// As for a float.
            #[track_caller]
            pub fn $name(self) -> Self {
                let $x = self.value;
                let $y = $x.$name();
                self.chain($y, $slope)
            }
        )*}
    };
}

functions! {
    |x, y|
    algebraic {
        sqrt: (y + y).recip();
    }
    cbrt: (cast::<T, f64>(3.0) * y * y).recip();
    exp: y;
    exp2: y * T::LN_2();
    exp_m1: x.exp();
    ln: x.recip();
    log2: T::LOG2_E() / x;
    log10: T::LOG10_E() / x;
    ln_1p: (T::UNIT + x).recip();
    sin: x.cos();
    cos: -x.sin();
    tan: T::UNIT + y * y;
    asin: one_minus_square(x).sqrt().recip();
    acos: -one_minus_square(x).sqrt().recip();
    atan: (T::UNIT + x * x).recip();
    sinh: x.cosh();
    cosh: x.sinh();
    tanh: x.cosh().powi(-2);
    asinh: x.hypot(T::UNIT).recip();
    acosh: ((x - T::UNIT).sqrt() * (x + T::UNIT).sqrt()).recip();
    atanh: one_minus_square(x).recip();
}

#[function]
impl<T: Real, const N: usize> Dual<T, N> {
    /// As for a float.
    #[track_caller]
    pub fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = self.value.sin_cos();
        (self.chain(sin, cos), self.chain(cos, -sin))
    }

    /// As for a float.
    #[track_caller]
    pub fn powi(self, exponent: i32) -> Self {
        let (x, value) = (self.value, self.value.powi(exponent));
        if exponent == 0 {
            return Self::constant(value);
        }
        let lower = if exponent == i32::MIN { value / x } else { x.powi(exponent.wrapping_sub(1)) };
        self.chain(value, cast::<T, i32>(exponent) * lower)
    }

    /// As for a float.
    #[track_caller]
    pub fn powf(self, exponent: Self) -> Self {
        let (x, n) = (self.value, exponent.value);
        let value = x.powf(n);
        let by_base = if x == T::NOUGHT && n == T::NOUGHT { T::NOUGHT } else { n * x.powf(n - T::UNIT) };
        let by_exponent = if x > T::NOUGHT {
            value * x.ln()
        } else if x == T::NOUGHT && n > T::NOUGHT {
            T::NOUGHT
        } else {
            T::nan()
        };
        self.chain_both(exponent, value, (by_base, by_exponent))
    }

    /// As for a float. At the origin the derivatives are zero.
    #[track_caller]
    pub fn hypot(self, other: Self) -> Self {
        let value = self.value.hypot(other.value);
        if value == T::NOUGHT {
            Self::constant(value)
        } else {
            self.chain_both(other, value, (self.value / value, other.value / value))
        }
    }

    /// As for a float.
    #[track_caller]
    pub fn atan2(self, other: Self) -> Self {
        let (y, x) = (self.value, other.value);
        let radius = y.hypot(x);
        self.chain_both(other, y.atan2(x), (x / radius / radius, -y / radius / radius))
    }
}

#[function(builtin)]
impl<T: Real, const N: usize> Neighbours for Dual<T, N> {
    fn next_up(self) -> Self {
        Dual { value: self.value.next_up(), ..self }
    }

    fn next_down(self) -> Self {
        Dual { value: self.value.next_down(), ..self }
    }
}

#[function(builtin)]
fn one_minus_square<T: Real>(x: T) -> T {
    (T::UNIT - x) * (T::UNIT + x)
}

/// The slope of `erf`.
#[function(builtin)]
fn gaussian<T: Real>(x: T) -> T {
    T::FRAC_2_SQRT_PI() * (-x * x).exp()
}

/// B(2k) / 2k for the Bernoulli numbers B, from k = 7 down to 1.
const DIGAMMA_SERIES: [f64; 7] =
    [1.0 / 12.0, -691.0 / 32760.0, 1.0 / 132.0, -1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0];

/// The slope of `ln_gamma`. A negative argument is reflected, and any is then raised by 10, to where the series holds.
#[function(builtin)]
fn digamma<T: Real>(x: T) -> T {
    let (mut y, mut sum) = (x, T::NOUGHT);
    if x < T::NOUGHT {
        (y, sum) = (T::UNIT - x, -T::PI() / (T::PI() * (x - x.round())).tan());
    }
    for _ in 0..10u32 {
        (y, sum) = (y + T::UNIT, sum - y.recip());
    }
    let square = y.powi(-2);
    let series = DIGAMMA_SERIES.into_iter().fold(T::NOUGHT, |series: T, term| (series + cast::<T, f64>(term)) * square);
    sum + (y.ln() - (y + y).recip() - series)
}
