//! The `f32` functions of one argument against the platform's `f64` ones, over all bit patterns.

use std::thread;

use super::catalogue::{Function, Width};

// std's `erf` and `erfc` are unstable, but it links the C library that has them.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
}

type Reference = fn(f64) -> f64;

const REFERENCES: [(&str, Reference); 22] = [
    ("exp", f64::exp),
    ("exp2", f64::exp2),
    ("exp_m1", f64::exp_m1),
    ("ln", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("ln_1p", f64::ln_1p),
    ("cbrt", f64::cbrt),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("asinh", f64::asinh),
    ("acosh", f64::acosh),
    ("atanh", f64::atanh),
    ("erf", |x| erf(x)),
    ("erfc", |x| erfc(x)),
];

/// The error in units in the last place of an `f32`. Infinity counts as the number after the largest.
fn error(result: f64, exact: f64) -> f64 {
    if result.is_nan() && exact.is_nan() {
        return 0.0;
    }
    if result.is_nan() || exact.is_nan() || result.is_sign_negative() != exact.is_sign_negative() {
        return f64::INFINITY;
    }
    let overflow = f64::from_bits((1023 + 128) << 52);
    let (result, exact) = (result.abs().min(overflow), exact.abs().min(overflow));
    let binade = f64::from_bits(exact.to_bits() >> 52 << 52);
    let last_place = binade.clamp(f32::MIN_POSITIVE.into(), overflow / 2.0) * f64::from(f32::EPSILON);
    (result - exact).abs() / last_place
}

/// The worst error, and its argument, among every `step`th bit pattern from `first` on.
fn worst_error(function: &Function, reference: Reference, first: usize, step: usize) -> (f64, f64) {
    let arguments = (first as u64..1 << 32).step_by(step).map(|bits| Width::Single.value(bits));
    let errors = arguments.map(|x| (error(function.call(Width::Single, x, 0.0), reference(x)), x));
    errors.fold((0.0, 0.0), worse)
}

fn worse(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    if b.0 > a.0 { b } else { a }
}

fn sweep(stride: usize) {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let mut failures = Vec::new();
    for (name, reference) in REFERENCES {
        let function = Function::named(name);
        let (error, x) = thread::scope(|scope| {
            let share = |k| move || worst_error(function, reference, k * stride, threads * stride);
            let workers: Vec<_> = (0..threads).map(|k| scope.spawn(share(k))).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).fold((0.0, 0.0), worse)
        });
        let report = format!("f32 {name}: {error:.3} ULP at {:e}", x as f32);
        println!("{report}");
        if error >= function.bound {
            failures.push(report);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn sample_of_f32_is_within_bounds() {
    sweep(400_009);
}

#[test]
#[ignore = "takes long even in a release build; EINKORN_MATH_STRIDE=n tries every nth input"]
fn every_f32_is_within_bounds() {
    let stride = std::env::var("EINKORN_MATH_STRIDE").map_or(1, |text| text.parse().unwrap());
    sweep(stride);
}
