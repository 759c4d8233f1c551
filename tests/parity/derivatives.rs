//! Dual numbers, against finite differences and against the same code on plain floats.

use einkorn::prelude::*;
use einkorn::{Dual, Result};
use num_complex::Complex;
use num_traits::Float;

use crate::math::every_function;

/// What `every_function` lacks.
#[einkorn::function]
fn algebra<T: Real>(x: T, y: T) -> [T; 24] {
    let (mut updated, three) = (x, T::from(3).unwrap());
    updated *= y;
    updated -= x / three;
    let z = (Complex::new(x, y) / Complex::new(three, x)).sqrt();
    [
        x + y,
        x - y,
        -x * y,
        x / y,
        (three * x) % y,
        updated,
        x.mul_add(y, x),
        (x * x).sqrt(),
        (x - y).abs(),
        x.recip(),
        x.min(y),
        x.max(y),
        x.clamp(-three, y.abs()),
        y.copysign(x),
        x.floor() + y.round() * x.signum(),
        (three * y).fract(),
        x.to_degrees(),
        x.midpoint(y),
        x.rem_euclid(y),
        x.next_up(),
        z.re,
        z.im,
        T::from(x).unwrap() * T::PI(),
        [x, y, if x < y { x } else { y * y }].into_iter().product::<T>() + [x, y].into_iter().sum::<T>(),
    ]
}

/// Checks the values to the bit, and each derivative against a central difference.
fn assert_differentiates<const N: usize>(
    found: &[Dual<f64, N>],
    at: [f64; N],
    function: impl Fn([f64; N]) -> Vec<f64>,
) {
    let step = 1e-6;
    for (position, (dual, value)) in found.iter().zip(function(at)).enumerate() {
        assert_eq!(format!("{:?}", dual.value), format!("{value:?}"), "function {position} at {at:?}");
        for direction in (0..N).filter(|_| !value.is_nan()) {
            let moved =
                |by: f64| function(std::array::from_fn(|k| at[k] + if k == direction { by } else { 0.0 }))[position];
            let slope = (moved(step) - moved(-step)) / (2.0 * step);
            let error = (dual.derivatives[direction] - slope).abs();
            assert!(
                error < 1e-7 * (1.0 + slope.abs()),
                "function {position} at {at:?} is {dual}, with a slope of {slope}"
            );
        }
    }
}

/// Code that knows only `Real` can use each reducer.
fn statistics<T: Real>(x: &ViewRef<T, 1>) -> Result<[T; 6]> {
    let reducers = (Sum, Product, MinMax, MaxLoc);
    let item = kernel!(|i: usize| (x[i] * x[i], x[i], x[i], (-x[i], i)));
    let (squares, product, (least, most), located) =
        x.space().parallel_reduce("statistics", 0..x.len(), reducers, item)?;
    // The terms cancel, which sends the sum to its second pass.
    let exact = x.space().parallel_reduce(
        "exact",
        0..3,
        ExactSum,
        kernel!(|i| x[i % 2] * T::from([1e30, 1.0, -1e30][i]).unwrap()),
    )?;
    Ok([squares, product, least, most, located.unwrap().0, exact])
}

on_every_space! {
    fn each_math_function(space) {
        let points = [0.3, -0.6, 1.7, -2.4];
        let found = space.parallel_map("functions", 0..4, kernel!(|i| every_function(Dual::variables([points[i]])[0])))?.to_vec()?;
        for (found, x) in found.iter().zip(points) {
            assert_differentiates(found, [x], |[x]| every_function(x).to_vec());
        }
        found
    }

    fn operators_and_methods(space) {
        let points = [[0.3, 1.7], [-2.4, 0.55], [1.3, -0.8]];
        let x = View::from_slice(space, "x", [3], &points.map(Dual::variables))?;
        let found = space.parallel_map("algebra", 0..3, kernel!(|i| algebra(x[i][0], x[i][1])))?.to_vec()?;
        for (found, at) in found.iter().zip(points) {
            assert_differentiates(found, at, |[x, y]| algebra(x, y).to_vec());
        }
        found
    }

    fn reductions(space) {
        let x = View::from_slice(space, "x", [3], &Dual::variables([2.0f32, -3.0, 4.0]))?;
        let found = statistics(&x)?.map(|dual| (dual.value, dual.derivatives));
        let expected = [
            (29.0, [4.0, -6.0, 8.0]),
            (-24.0, [-12.0, 8.0, -6.0]),
            (-3.0, [0.0, 1.0, 0.0]),
            (4.0, [0.0, 0.0, 1.0]),
            (3.0, [0.0, -1.0, 0.0]),
            (-3.0, [0.0, 1.0, 0.0]),
        ];
        assert_eq!(found, expected);
        let tied = View::from_fn(space, "tied", [1000], |[i]| Dual::<f32, 3>::variable(1.0, i % 3))?;
        let [_, _, least, most, ..] = statistics(&tied)?;
        assert_eq!([least.derivatives, most.derivatives], [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    }

    fn atomic_sums(space) {
        let mut sums = View::<Dual<f64, 2>, 1>::zeros(space, "sums", [2])?;
        space.parallel_for("add", 0..6usize, kernel!(|i| _ = sums.atomic_sub(i % 2, Dual::variable(i as f64, i / 4))))?;
        let found: Vec<_> = sums.to_vec()?.iter().map(|sum| (sum.value, sum.derivatives)).collect();
        assert_eq!(found, [(-6.0, [-2.0, -1.0]), (-9.0, [-2.0, -1.0])]);
    }

    fn plain_operands_and_singular_points(space) {
        let found = space.parallel_map("mixed", 0..1, kernel!(|_| {
            let ([x, zero], still) = (Dual::variables([-2.0f64, 0.0]), Dual::constant(0.0));
            let mut y = 3.0 * x + 1.0;
            y /= 2.0;
            [y, 1.0 - 4.0 / x, x.powf(Dual::from(3.0)), x + still.sqrt(), zero.powf(-x), zero.powi(0), zero.hypot(zero)]
                .map(|dual| [dual.value, dual.derivatives[0], dual.derivatives[1]])
        }))?;
        let expected = [[-2.5, 1.5, 0.0], [3.0, 1.0, 0.0], [-8.0, 12.0, 0.0], [-2.0, 1.0, 0.0], [0.0; 3], [1.0, 0.0, 0.0], [0.0; 3]];
        assert_eq!(found.to_vec()?, [expected]);
    }

    fn second_derivatives(space) {
        let [x, y] = Dual::variables(Dual::variables([2.0f64, 0.0]));
        let found = space.parallel_reduce("hessian", 0..1, Sum, kernel!(|_| x.powi(3) * y.exp() + (x * y).sin()))?;
        assert_eq!(found.derivatives.map(|row| row.derivatives), [[12.0, 13.0], [13.0, 8.0]]);
    }
}

#[test]
fn unmarked_host_code_gets_derivatives_too() {
    fn host<T: Float>([x, y]: [T; 2]) -> Vec<T> {
        let from = T::from(x).unwrap() * T::from(2).unwrap();
        vec![from, x.recip().to_radians(), y.fract() + x.round(), y.abs_sub(x).sqrt(), y.powi(2).max(x) % x, -x / y]
    }
    assert_differentiates(&host(Dual::variables([0.3, 1.7])), [0.3, 1.7], host);
    assert_eq!(format!("{:.1}", Dual::<f64, 2>::variable(3.0, 1)), "3.0 [0.0, 1.0]");
}
