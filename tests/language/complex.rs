//! `num_complex::Complex`.

use einkorn::prelude::*;
use num_complex::{Complex, Complex64};

macro_rules! arithmetic {
    ($space:expr, $float:ty) => {{
        let parts = [0.0, -0.0, 0.1, -3.0, <$float>::MAX, <$float>::INFINITY];
        let numbers = crate::edges::pairs(&parts).into_iter().map(|[re, im]| Complex::new(re, im));
        like_rust!($space, crate::edges::pairs(&numbers.collect::<Vec<Complex<$float>>>()), |[a, b]| {
            let (mut sum, mut product, mut quotient, mut scaled) = (a, a, a, a);
            sum += b;
            sum -= b.re;
            product *= b;
            quotient /= b;
            scaled *= b.im;
            scaled.im = -scaled.re;
            [
                a + b,
                a - b,
                a * b,
                a / b,
                -a,
                a + b.re,
                a - b.re,
                a * b.re,
                a / b.re,
                a.re + b,
                a.re - b,
                a.re * b,
                a.re / b,
                sum,
                product,
                quotient,
                scaled,
                a.conj(),
                a.inv(),
                a.scale(b.re),
                a.unscale(b.re),
                Complex::new(a.norm_sqr(), (a == b) as u8 as $float),
                Complex::<$float>::i() * a,
                Complex::from(a.im),
                [a, b].into_iter().sum(),
                Complex { re: b.im, ..a },
                a.powu(6),
                b.powi(-3),
                a.powi(0),
                Complex::new(a.l1_norm(), a.is_finite() as u8 as $float),
                Complex::new((a * b).is_nan() as u8 as $float, (a * b).is_infinite() as u8 as $float),
            ]
        })
    }};
}

marked_and_plain! {
    types {}

    pub fn functions<T: Real>(z: Complex<T>, w: Complex<T>) -> [Complex<T>; 23] {
        let base = T::from(1.7).unwrap();
        [
            z.sqrt(), z.cbrt(), z.fdiv(w), z.finv(), z.powf(w.re), z.powc(w), z.expf(base), z.exp2(), z.log(base), z.log2(),
            z.log10(), z.sin(), z.cos(), z.tan(), z.sinh(), z.cosh(), z.tanh(), z.asin(), z.acos(), z.atan(), z.asinh(),
            z.acosh(), z.atanh(),
        ]
    }
}

/// The grid has both sides of each branch cut, and the poles.
fn functions_follow_the_crate<T: Real>(space: &Space) -> einkorn::Result<Vec<[Complex<T>; 23]>> {
    let parts = [0.0, -0.0, 0.3, -0.7, 1.0, -1.0, 2.0, -2.5].map(|part| T::from(part).unwrap());
    let numbers: Vec<_> = crate::edges::pairs(&parts).into_iter().map(|[re, im]| Complex::new(re, im)).collect();
    let w = Complex::new(parts[7], parts[2]);
    let found = like_rust!(space, numbers, |z| marked::functions(z, w));
    for (&z, found) in numbers.iter().zip(&found) {
        for (position, (ours, theirs)) in found.iter().zip(plain::functions(z, w)).enumerate() {
            let tolerance = T::from(32).unwrap() * T::epsilon() * theirs.norm().max(T::one());
            let is_close = (ours - theirs).norm() <= tolerance || format!("{ours:?}") == format!("{theirs:?}");
            assert!(is_close, "function {position} of {z:?} is {ours:?}, not {theirs:?}");
        }
    }
    Ok(found)
}

#[einkorn::function]
fn root<T: Real>(re: T, im: T) -> Complex<T> {
    Complex::new(re, im).sqrt()
}

#[test]
fn each_part_of_a_square_root_is_within_3_ulp() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100_000 {
        let [re, im] = [(); 2].map(|()| f32::from_bits(rng.u32(..)));
        let im = if rng.bool() { im } else { re * (4.0 * rng.f32() - 2.0) };
        if !(re.is_finite() && im.is_finite()) || im == 0.0 {
            continue;
        }
        let (x, y) = (f64::from(re), f64::from(im));
        let larger = (0.5 * (x.hypot(y) + x.abs())).sqrt();
        let smaller = y.abs() / (2.0 * larger);
        let exact = if x < 0.0 { [smaller, larger.copysign(y)] } else { [larger, smaller.copysign(y)] };
        let found = root(re, im);
        for (found, exact) in [found.re, found.im].into_iter().zip(exact) {
            let place = f64::from((exact as f32).abs().next_up() - (exact as f32).abs());
            assert!((f64::from(found) - exact).abs() < 3.0 * place, "{found} is not {exact}, for {re} and {im}");
        }
    }
    for scale in [f64::from_bits(1), 1.0, 2f64.powi(1020)] {
        assert_eq!(root(-3.0 * scale, -4.0 * scale), Complex::new(1.0, -2.0) * scale.sqrt());
    }
    let infinity = f64::INFINITY;
    assert_eq!(
        [root(-infinity, 1.0), root(1.0, -infinity)],
        [Complex::new(0.0, infinity), Complex::new(infinity, -infinity)]
    );
}

on_every_space! {
    fn roots_powers_and_trigonometry(space) {
        (functions_follow_the_crate::<f32>(space)?, functions_follow_the_crate::<f64>(space)?)
    }

    fn fdiv_does_not_overflow(space) {
        let z = Complex::new(3e20f32, 4e20);
        let found = space.parallel_map("z", 0..1, kernel!(|_| [z.fdiv(z), Complex::new(-4.0f32, 0.0).sqrt()]))?.to_vec()?[0];
        assert!((found[0] - 1.0).norm() < 1e-6 && found[1] == Complex::new(0.0, 2.0));
        found
    }

    fn arithmetic(space) {
        (arithmetic!(space, f32), arithmetic!(space, f64))
    }

    /// These rest on einkorn's own `exp`, `sin` and their kin.
    fn polar_forms(space) {
        let z = Complex64::new(0.3, -1.2);
        let found: View<[Complex64; 4], 1> = space.parallel_map("polar", 0..1, kernel!(|_| {
            [z.exp(), z.ln(), Complex64::from_polar(z.norm(), z.arg()), Complex::cis(z.re)]
        }))?;
        let found = found.to_vec()?[0];
        for (found, expected) in found.iter().zip([z.exp(), z.ln(), z, Complex::cis(z.re)]) {
            assert!((found - expected).norm() < 1e-15, "{found} is not {expected}");
        }
        found
    }

    fn sums_and_atomic_adds(space) {
        let z: View<Complex64, 1> = space.parallel_map("z", 0..100, kernel!(|i| Complex::new(i as f64, -1.0)))?;
        let mut bins = View::<Complex<f32>, 1>::zeros(space, "bins", [2])?;
        let total = space.parallel_reduce("sum", 0..100, Sum, kernel!(|i| {
            bins.atomic_add(i % 2, Complex::new(z[i].re as f32, 0.5));
            z[i]
        }))?;
        assert_eq!(total, Complex::new(4950.0, -100.0));
        assert_eq!(bins.to_vec()?, [Complex::new(2450.0, 25.0), Complex::new(2500.0, 25.0)]);
        total
    }
}
