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
            ]
        })
    }};
}

on_every_space! {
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
