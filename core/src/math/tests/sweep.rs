//! The `f32` functions of one argument against the platform's `f64` ones, over all bit patterns.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::catalogue::Function;
use crate::math::single;

// std's `erf`, `erfc` and `gamma` are unstable, but it links the C library that has them.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
}

/// The arguments of one sign that a thread takes at a time.
const BLOCK: usize = 4096;

/// A function's symmetry halves the calls of the reference, which take most of the time. Ours is called for both signs.
#[derive(Clone, Copy)]
enum Symmetry {
    Odd,
    Even,
    Neither,
}

struct Subject {
    name: &'static str,
    /// Replaces each argument by its result.
    ours: fn(&mut [f32]),
    reference: fn(f64) -> f64,
    symmetry: Symmetry,
}

macro_rules! subjects {
    ($($name:ident $symmetry:ident $reference:expr;)*) => {
        [$(Subject {
            name: stringify!($name),
            ours: |values| as_in_kernel(|| for x in values { *x = single::$name(*x) }),
            reference: $reference,
            symmetry: Symmetry::$symmetry,
        }),*]
    };
}

static SUBJECTS: [Subject; 23] = subjects! {
    exp Neither f64::exp;
    exp2 Neither f64::exp2;
    exp_m1 Neither f64::exp_m1;
    ln Neither f64::ln;
    log2 Neither f64::log2;
    log10 Neither f64::log10;
    ln_1p Neither f64::ln_1p;
    cbrt Odd f64::cbrt;
    sin Odd f64::sin;
    cos Even f64::cos;
    tan Odd f64::tan;
    asin Odd f64::asin;
    acos Neither f64::acos;
    atan Odd f64::atan;
    sinh Odd f64::sinh;
    cosh Even f64::cosh;
    tanh Odd f64::tanh;
    asinh Odd f64::asinh;
    acosh Neither f64::acosh;
    atanh Odd f64::atanh;
    erf Odd |x| erf(x);
    erfc Neither |x| erfc(x);
    gamma Neither |x| tgamma(x);
};

/// Runs `work` with the instructions that a kernel gets.
fn as_in_kernel(work: impl FnOnce()) {
    crate::library::fused::detect();
    work();
}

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

/// The worst error, and its argument, among `magnitudes` and their negatives.
fn worst_error(subject: &Subject, magnitudes: &[f32]) -> (f64, f32) {
    let reference = |x: f32| (subject.reference)(x.into());
    let mut exact: Vec<f64> = magnitudes.iter().map(|&x| reference(x)).collect();
    exact.extend_from_within(..);
    for (mirrored, &x) in exact[magnitudes.len()..].iter_mut().zip(magnitudes) {
        match subject.symmetry {
            Symmetry::Odd => *mirrored = -*mirrored,
            Symmetry::Even => {}
            Symmetry::Neither => *mirrored = reference(-x),
        }
    }
    let arguments: Vec<f32> = magnitudes.iter().copied().chain(magnitudes.iter().map(|&x| -x)).collect();
    let mut results = arguments.clone();
    (subject.ours)(&mut results);
    let errors = results.iter().zip(exact).map(|(&result, exact)| error(result.into(), exact));
    errors.zip(arguments).fold((0.0, 0.0), worse)
}

fn worse(a: (f64, f32), b: (f64, f32)) -> (f64, f32) {
    if b.0 > a.0 { b } else { a }
}

/// Tries every `stride`th magnitude, on all cores.
fn sweep(stride: usize, is_wanted: impl Fn(&str) -> bool) {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let mut failures = Vec::new();
    for subject in SUBJECTS.iter().filter(|subject| is_wanted(subject.name)) {
        let (next, tried) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let take_block = || {
            let first = next.fetch_add(BLOCK * stride, Ordering::Relaxed);
            let bits = (first..1 << 31).step_by(stride).take(BLOCK);
            let magnitudes: Vec<f32> = bits.map(|bits| f32::from_bits(bits as u32)).collect();
            tried.fetch_add(2 * magnitudes.len(), Ordering::Relaxed);
            (!magnitudes.is_empty()).then(|| worst_error(subject, &magnitudes))
        };
        let (error, x) = thread::scope(|scope| {
            let work = || std::iter::from_fn(take_block).fold((0.0, 0.0), worse);
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).fold((0.0, 0.0), worse)
        });
        let report = format!("f32 {}: {error:.3} ULP at {x:e}, of {} arguments", subject.name, tried.into_inner());
        println!("{report}");
        if error >= Function::named(subject.name).bound {
            failures.push(report);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn sample_of_f32_is_within_bounds() {
    sweep(400_009, |_| true);
}

#[test]
#[ignore = "takes long; EINKORN_MATH_STRIDE=n tries every nth input, and EINKORN_MATH_ONLY=exp,ln those functions"]
fn every_f32_is_within_bounds() {
    let stride = std::env::var("EINKORN_MATH_STRIDE").map_or(1, |text| text.parse().unwrap());
    let only = std::env::var("EINKORN_MATH_ONLY").ok();
    sweep(stride, |name| only.as_ref().is_none_or(|names| names.split(',').any(|wanted| wanted == name)));
}
