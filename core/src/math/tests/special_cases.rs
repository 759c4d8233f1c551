//! The cases that Annex F of C99 fixes, and results that ought to be exact.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::catalogue::{FUNCTIONS, Function, Width};
use crate::math::{double, single};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Checks both widths to the bit, and with either sign on any NaN argument.
#[track_caller]
fn check(name: &str, x: f64, y: f64, expected: f64) {
    let other_nan = |value: f64| if value.is_nan() { -value } else { value };
    for (width, expected) in [(Width::Double, expected), (Width::Single, f64::from(expected as f32))] {
        for (x, y) in [(x, y), (other_nan(x), other_nan(y))] {
            let result = Function::named(name).call(width, x, y);
            assert!(
                result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan()),
                "{width:?} {name}({x:?}, {y:?}) is {result:?}, not {expected:?}"
            );
        }
    }
}

#[test]
fn zeros_and_infinities() {
    let cases = [
        ("exp", [1.0, 1.0, INF, 0.0]),
        ("exp2", [1.0, 1.0, INF, 0.0]),
        ("exp_m1", [0.0, -0.0, INF, -1.0]),
        ("ln", [-INF, -INF, INF, NAN]),
        ("log2", [-INF, -INF, INF, NAN]),
        ("log10", [-INF, -INF, INF, NAN]),
        ("ln_1p", [0.0, -0.0, INF, NAN]),
        ("cbrt", [0.0, -0.0, INF, -INF]),
        ("sin", [0.0, -0.0, NAN, NAN]),
        ("cos", [1.0, 1.0, NAN, NAN]),
        ("tan", [0.0, -0.0, NAN, NAN]),
        ("asin", [0.0, -0.0, NAN, NAN]),
        ("acos", [FRAC_PI_2, FRAC_PI_2, NAN, NAN]),
        ("atan", [0.0, -0.0, FRAC_PI_2, -FRAC_PI_2]),
        ("sinh", [0.0, -0.0, INF, -INF]),
        ("cosh", [1.0, 1.0, INF, INF]),
        ("tanh", [0.0, -0.0, 1.0, -1.0]),
        ("asinh", [0.0, -0.0, INF, -INF]),
        ("acosh", [NAN, NAN, INF, NAN]),
        ("atanh", [0.0, -0.0, NAN, NAN]),
        ("erf", [0.0, -0.0, 1.0, -1.0]),
        ("erfc", [1.0, 1.0, 0.0, 2.0]),
        ("gamma", [INF, -INF, INF, NAN]),
        ("ln_gamma", [INF, INF, INF, INF]),
    ];
    for (name, results) in cases {
        for (x, expected) in [0.0, -0.0, INF, -INF].into_iter().zip(results) {
            check(name, x, 0.0, expected);
        }
    }
}

#[test]
fn nan_of_any_payload_gives_nan() {
    for function in &FUNCTIONS {
        for bits in [NAN.to_bits(), INF.to_bits() + 1, u64::MAX >> 1, 0x7ffc_1234_8000_0000] {
            check(function.name, f64::from_bits(bits), 7.0, NAN);
        }
    }
    for name in ["powf", "hypot", "atan2"] {
        for x in [0.0, -0.0, 0.5, -1.0, 2.0] {
            check(name, x, NAN, NAN);
        }
    }
}

#[test]
fn ends_of_domains() {
    for name in ["ln", "log2", "log10"] {
        check(name, 1.0, 0.0, 0.0);
        check(name, -1e-40, 0.0, NAN);
    }
    for name in ["asin", "acos", "atanh"] {
        check(name, 1.000001, 0.0, NAN);
        check(name, -1.000001, 0.0, NAN);
    }
    check("ln_1p", -1.0, 0.0, -INF);
    check("ln_1p", -1.000001, 0.0, NAN);
    check("asin", -1.0, 0.0, -FRAC_PI_2);
    check("acos", 1.0, 0.0, 0.0);
    check("acos", -1.0, 0.0, PI);
    check("acosh", 1.0, 0.0, 0.0);
    check("acosh", 0.999999, 0.0, NAN);
    check("atanh", 1.0, 0.0, INF);
    check("atanh", -1.0, 0.0, -INF);
}

#[test]
fn powers_with_whole_exponents() {
    for name in ["powf", "powi"] {
        for x in [0.0, -0.0, -1.0, 3.0, INF, -INF, NAN] {
            check(name, x, 0.0, 1.0);
            check(name, x, -0.0, 1.0);
        }
        for n in [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 1024.0, 1025.0, 1026.0] {
            let sign = if n % 2.0 == 1.0 { -1.0 } else { 1.0 };
            for (x, power) in [(0.0, 0.0), (-0.0, sign * 0.0), (INF, INF), (-INF, sign * INF), (-1.0, sign)] {
                check(name, x, n, power);
                check(name, x, -n, 1.0 / power);
            }
        }
        check(name, -1e30, 101.0, -INF);
        check(name, -1e30, -101.0, -0.0);
        check(name, -2.0, i32::MIN.into(), 0.0);
    }
    check("powi", -1.0, i32::MAX.into(), -1.0);
}

#[test]
fn powers_with_other_exponents() {
    for y in [0.5, -3.0, INF, -INF, NAN] {
        check("powf", 1.0, y, 1.0);
    }
    for (x, power) in [(0.0, 0.0), (0.5, 0.0), (1.0, 1.0), (2.0, INF), (INF, INF)] {
        for (x, y) in [(x, INF), (-x, INF), (x, 1e30), (-x, 1e30)] {
            check("powf", x, y, power);
            check("powf", x, -y, 1.0 / power);
        }
    }
    for (x, root) in [(0.0, 0.0), (-0.0, 0.0), (INF, INF), (-INF, INF), (-1.0, NAN), (-4.0, NAN)] {
        check("powf", x, 0.5, root);
        check("powf", x, -0.5, 1.0 / root);
    }
}

#[test]
fn atan2_on_the_axes_and_at_infinity() {
    let cases = [
        (0.0, 0.0, 0.0),
        (0.0, -0.0, PI),
        (0.0, 2.0, 0.0),
        (0.0, -2.0, PI),
        (2.0, 0.0, FRAC_PI_2),
        (2.0, -0.0, FRAC_PI_2),
        (2.0, INF, 0.0),
        (2.0, -INF, PI),
        (INF, 2.0, FRAC_PI_2),
        (INF, -2.0, FRAC_PI_2),
        (INF, INF, FRAC_PI_4),
        (INF, -INF, 3.0 * FRAC_PI_4),
        (INF, NAN, NAN),
        (NAN, INF, NAN),
    ];
    for (y, x, angle) in cases {
        check("atan2", y, x, angle);
        check("atan2", -y, x, -angle);
    }
}

#[test]
fn hypot_with_a_zero_or_an_infinity() {
    for (x, y, norm) in [(-0.0, -0.0, 0.0), (-0.1, 0.0, 0.1), (-INF, 1.0, INF), (INF, NAN, INF)] {
        check("hypot", x, y, norm);
        check("hypot", y, x, norm);
    }
}

#[test]
fn representable_results_are_exact() {
    let mut power = f64::from(f32::from_bits(1));
    for n in (-149..128).map(f64::from) {
        check("exp2", n, 0.0, power);
        check("log2", power, 0.0, n);
        check("powf", 2.0, n, power);
        check("powi", 2.0, n, power);
        power *= 2.0;
    }
    for n in 0..=10 {
        let power = 10u64.pow(n) as f64;
        check("log10", power, 0.0, n.into());
        check("powf", 10.0, n.into(), power);
        check("powi", 10.0, n.into(), power);
    }
    for x in (1..200).map(f64::from) {
        check("cbrt", -x * x * x, 0.0, -x);
        check("powf", x * x, 0.5, x);
        check("hypot", 3.0 * x, 4.0 * x, 5.0 * x);
    }
}

#[test]
fn sin_cos_has_the_bits_of_sin_and_cos() {
    for x in [0.0, -0.0, 0.3, -1.0, 2.5, 4.0, -5.5, 1e6, -1e10, 1e38] {
        let (sin, cos) = double::sin_cos(x);
        assert_eq!([sin, cos].map(f64::to_bits), [double::sin(x), double::cos(x)].map(f64::to_bits));
        let x = x as f32;
        let (sin, cos) = single::sin_cos(x);
        assert_eq!([sin, cos].map(f32::to_bits), [single::sin(x), single::cos(x)].map(f32::to_bits));
    }
}

#[test]
fn gamma_of_whole_numbers() {
    let mut factorial = 1.0;
    for n in (1..=23).map(f64::from) {
        check("gamma", n, 0.0, factorial);
        factorial *= n;
    }
    for pole in [-1.0, -2.0, -171.0, -1e30] {
        check("gamma", pole, 0.0, NAN);
        check("ln_gamma", pole, 0.0, INF);
    }
    check("gamma", 172.0, 0.0, INF);
    check("ln_gamma", 1.0, 0.0, 0.0);
    check("ln_gamma", 2.0, 0.0, 0.0);
}

#[test]
fn ln_gamma_gives_the_sign_of_gamma() {
    for x in [0.0, -0.0, 1e-30, -1e-30, 0.5, 1.5, 300.0, -0.5, -1.5, -2.5, -3.01, -3.99, -300.5, -301.5] {
        let sign = if double::gamma(x).is_sign_negative() { -1 } else { 1 };
        assert_eq!((double::ln_gamma(x).1, single::ln_gamma(x as f32).1), (sign, sign), "{x}");
    }
}
