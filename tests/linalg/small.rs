//! The direct solves that a kernel can call.

use einkorn::linalg::{Cholesky, Complex, Lu, Scalar, solve_tridiagonal, solve_tridiagonal_in_place};
use einkorn::prelude::*;

use crate::problems::{fractions, residual};
use crate::support::random::Random;

const N: usize = 4;

fn array<T: Scalar>(random: &mut Random) -> [T; N] {
    fractions(random, N).try_into().unwrap()
}

#[track_caller]
fn assert_solves<T: Scalar>(element: impl Fn(usize, usize) -> T, b: [T; N], x: [T; N]) {
    let entries = (0..N * N).map(|k| (k / N, k % N, element(k / N, k % N))).collect();
    assert!(residual(&entries, &b, &x) < 1e3 * T::PRECISION, "{entries:?} {b:?} {x:?}");
}

fn band<T: Scalar>([lower, diagonal, upper, _]: [[T; N]; N]) -> impl Fn(usize, usize) -> T {
    move |i, j| {
        [(j + 1, lower[i]), (j, diagonal[i]), (j.wrapping_sub(1), upper[i])]
            .iter()
            .find(|e| e.0 == i)
            .map_or(T::ZERO, |e| e.1)
    }
}

on_every_space! {
    fn a_kernel_solves_as_the_host_does(space) {
        let random = &mut Random(3);
        let systems: Vec<[[f64; N]; N]> = (0..40).map(|_| std::array::from_fn(|_| array(random))).collect();
        let all = View::from_slice(space, "systems", [systems.len()], &systems)?;
        let solve = kernel!(|k: usize| {
            let (a, mut dominant) = (all[k], all[k]);
            for i in 0..N {
                dominant[i][i] += 5.0;
            }
            let by_lu = Lu::new(a).unwrap().solve(a[3]).unwrap();
            [by_lu, Cholesky::new(dominant).unwrap().solve(a[3]).unwrap(), solve_tridiagonal(a[0], a[1], a[2], a[3]).unwrap()]
        });
        let found = space.parallel_map("solve", 0..all.len(), solve)?.to_vec()?;
        for (&a, &[by_lu, by_cholesky, by_bands]) in systems.iter().zip(&found) {
            assert_solves(|i, j| a[i][j], a[3], by_lu);
            assert_solves(|i, j| a[i.max(j)][i.min(j)] + if i == j { 5.0 } else { 0.0 }, a[3], by_cholesky);
            assert_solves(band(a), a[3], by_bands);
            assert_eq!(Lu::new(a).unwrap().solve(a[3]), Some(by_lu));
        }

        let [mut lower, mut diagonal, mut upper, mut b] = systems[0].map(|part| View::from_slice(space, "part", [N], &part).unwrap());
        let in_place = kernel!(|_: usize| solve_tridiagonal_in_place(&mut lower, &mut diagonal, &mut upper, &mut b).unwrap());
        space.parallel_for("in place", 0..1, in_place)?;
        assert_eq!(b.to_vec()?, found[0][2]);
        found
    }
}

#[test]
fn complex_systems_are_solved() {
    let random = &mut Random(4);
    let a: [[Complex<f32>; N]; N] = std::array::from_fn(|_| array(random));
    let hermitian = |i: usize, j: usize| a[i][j] + a[j][i].conj() + if i == j { 12.0 } else { 0.0 };
    assert_solves(|i, j| a[i][j], a[3], Lu::new(a).unwrap().solve(a[3]).unwrap());
    let cholesky = Cholesky::new(std::array::from_fn(|i| std::array::from_fn(|j| hermitian(i, j)))).unwrap();
    assert_solves(hermitian, a[3], cholesky.solve(a[3]).unwrap());
    assert_solves(band(a), a[3], solve_tridiagonal(a[0], a[1], a[2], a[3]).unwrap());
}

#[test]
fn a_singular_matrix_or_a_nan_gives_none() {
    assert!(Lu::new([[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]).is_none());
    assert!(Lu::new([[1.0, f64::NAN], [0.0, 1.0]]).is_none());
    assert!(Lu::new([[1.0]]).unwrap().solve([f64::INFINITY]).is_none());
    assert!(Cholesky::new([[0.1, 0.3], [0.3, 0.9]]).is_none());
    assert!(Cholesky::new([[-1.0]]).is_none() && Cholesky::new([[f64::NAN]]).is_none());
    assert!(solve_tridiagonal([0.0, -0.1, -0.7], [0.1, 0.1 + 0.7, 0.7], [-0.1, -0.7, 0.0], [1.0; 3]).is_none());
    assert!(solve_tridiagonal([0.0; 2], [0.0, 1.0], [1.0; 2], [1.0; 2]).is_none());
    assert!(solve_tridiagonal([1.0; 2], [f64::INFINITY, 3.0], [1.0; 2], [1.0; 2]).is_none());
}

#[test]
fn a_badly_scaled_matrix_is_not_taken_for_a_singular_one() {
    let (huge, tiny) = (2f64.powi(900), 2f64.powi(-900));
    assert_eq!(Lu::new([[huge, huge], [0.0, tiny]]).unwrap().solve([huge, tiny]), Some([0.0, 1.0]));
    assert_eq!(Cholesky::new([[huge, 0.0], [0.0, tiny]]).unwrap().solve([huge, tiny]), Some([1.0, 1.0]));
    assert_eq!(Lu::new([[Complex::new(0.0, huge)]]).unwrap().solve([huge.into()]), Some([-Complex::I]));
    assert_eq!(solve_tridiagonal([f64::NAN, 0.0], [huge, tiny], [0.0, f64::NAN], [huge, tiny]), Some([1.0, 1.0]));
}
