//! Every operator, cast and method of `f32` and `f64`, on pairs of edge values.

use einkorn::prelude::*;

use crate::edges::{float_edges, pairs};

macro_rules! operations {
    ($name:ident, $ty:ident) => {
        mod $name {
            use super::*;

            on_every_space! {
                fn arithmetic(space) {
                    each_like_rust!(space, pairs(&float_edges!($ty)), f64, |[a, b]| [
                        a + b, a - b, a * b, a / b, a % b, -a, a * b + 0.1, a.mul_add(b, 0.1), a as f32, &a * &b - -&a,
                        { let mut c = a; c += b; c *= a; c -= 1.0; c /= b; c %= 7.0; c },
                        a.abs(), $ty::sqrt(a), a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract(),
                        a.recip(), a.signum(), a.copysign(b), a.div_euclid(b), a.rem_euclid(b), a.to_degrees(), a.to_radians(),
                        if b >= -1.0 { a.clamp(-1.0, b) } else { 0.0 }, $ty::from_bits(a.to_bits() ^ 1),
                        if a == b { a } else { a.min(b) }, if a == b { a } else { $ty::max(a, b) }, a.midpoint(b),
                        a.next_up(), a.next_down(), (a..=b).into_inner().1,
                        $ty::MAX, $ty::MIN, $ty::MIN_POSITIVE, $ty::EPSILON, $ty::NEG_INFINITY, $ty::NAN, std::$ty::consts::E,
                    ])
                }

                fn tests_and_casts(space) {
                    each_like_rust!(space, pairs(&float_edges!($ty)), u64, |[a, b]| [
                        a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), a.total_cmp(&b),
                        a.partial_cmp(&b).map_or(2, |order| order as i8), a.to_bits(), a.classify(),
                        a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal(), a.is_sign_negative(),
                        a.is_sign_positive(), a as i8, a as i16, a as i32, a as i64, a as isize, a as u8, a as u16, a as u32,
                        a as u64, a as usize,
                    ])
                }

                /// Rust leaves open which of two zeros is the lower.
                fn min_and_max_of_zeros(space) {
                    like_rust!(space, [[0.0, -0.0], [-0.0, 0.0 as $ty]], |[a, b]| [a.min(b), a.max(b)], {
                        let _ = (a, b);
                        [-0.0, 0.0]
                    })
                }

                fn transcendental_methods_have_the_bits_of_the_host(space) {
                    let edges = float_edges!($ty);
                    let ordinary = (1..200).map(|k| [k as $ty * 0.173 - 17.0, 3.0 - k as $ty / 31.0]);
                    let inputs: Vec<[$ty; 2]> = pairs(&edges).into_iter().step_by(7).chain(ordinary).collect();
                    like_rust!(space, inputs, |[a, b]| marked::transcendental(a, b))
                }
            }

            #[test]
            fn transcendental_methods_are_those_that_they_are_named_for() {
                for (a, b) in [(0.3, 1.7), (1.6, -2.0), (-0.8, 3.0)] {
                    let both = marked::transcendental::<$ty>(a, b).into_iter().zip(plain::transcendental(a, b));
                    for (position, (ours, std)) in both.enumerate() {
                        let is_close = (ours - std).abs() <= 8.0 * $ty::EPSILON * std.abs();
                        assert!(is_close || (ours.is_nan() && std.is_nan()), "{position}: {ours} is not {std}");
                    }
                }
            }
        }
    };
}

marked_and_plain! {
    types {}

    pub fn transcendental<T: Real>(a: T, b: T) -> [T; 27] {
        let (sin, cos) = a.sin_cos();
        [
            a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.log2(), a.log10(), a.ln_1p(), a.log(b), a.powf(b),
            a.powi(b.to_i32().unwrap_or(3)), a.cbrt(), a.hypot(b), a.sin(), T::cos(a), sin, cos, a.tan(), a.asin(), a.acos(),
            a.atan(), a.atan2(b), a.sinh(), a.cosh(), a.tanh(), a.asinh(), a.acosh(), a.atanh(),
        ]
    }
}

operations!(of_f32, f32);
operations!(of_f64, f64);

#[einkorn::function]
fn error_functions(x: f64) -> [f64; 4] {
    [x.erf(), x.erfc(), (x as f32).erf() as f64, (x as f32).erfc() as f64]
}

#[einkorn::function]
fn gammas(x: f64) -> [f64; 4] {
    let (logarithm, sign) = x.ln_gamma();
    [x.gamma(), f32::gamma(x as f32) as f64, logarithm, sign as f64]
}

on_every_space! {
    fn gamma_function(space) {
        let results = like_rust!(space, [5.0, -0.5, 1.05, -7.0, 1e300], |x| gammas(x));
        let root = std::f64::consts::PI.sqrt();
        assert_eq!(results[0][..2], [24.0, 24.0]);
        let [gamma, _, logarithm, sign] = results[1];
        assert!((gamma + 2.0 * root).abs() < 1e-15 && (logarithm - (2.0 * root).ln()).abs() < 1e-15 && sign == -1.0);
        results
    }

    fn error_function(space) {
        let results = like_rust!(space, [1.0, -0.25, 4.0, f64::INFINITY], |x| error_functions(x));
        let [erf, erfc, single, _] = results[0];
        assert!((erf - 0.842_700_792_949_714_9).abs() < 1e-15 && (erf + erfc - 1.0).abs() < 1e-15 && (single - erf).abs() < 1e-7);
        results
    }
}
