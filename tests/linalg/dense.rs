//! Vectors, `gemv` and `gemm`.

use einkorn::linalg::{Complex, Scalar, axpby, axpy, dot, gemm, gemv, norm, scale};
use einkorn::prelude::*;
use einkorn::{Result, cpu};

use crate::problems::{fractions, vector, whole};
use crate::support::random::Random;
use crate::support::{assert_invalid, assert_same};

fn nans<T: Scalar, const N: usize>(space: &Space, shape: [usize; N]) -> Result<View<T, N>> {
    View::from_fn(space, "nans", shape, |_| T::from_parts(f64::NAN, 0.0))
}

fn check_gemv<T: Scalar>(space: &Space, [rows, columns]: [usize; 2]) -> Result<Vec<T>> {
    let random = &mut Random(1);
    let (a, x, old) = (whole::<T>(random, rows * columns), whole(random, columns), whole(random, rows));
    let (alpha, beta, mut y) = (T::from_parts(2.0, 1.0), -T::ONE, vector(space, &old)?);
    gemv(alpha, &View::from_slice(space, "a", [rows, columns], &a)?, &vector(space, &x)?, beta, &mut y)?;
    let sum = |i: usize| (0..columns).fold(T::ZERO, |sum, j| sum + a[i * columns + j] * x[j]);
    assert_same(&y.to_vec()?, (0..rows).map(|i| alpha * sum(i) - old[i]), [rows, columns]);

    let a = View::from_vec(space, "a", [rows, columns], fractions::<T>(random, rows * columns))?;
    let (mut by_rows, mut by_columns) = (nans(space, [rows])?, nans(space, [rows])?);
    gemv(T::ONE, &a, &vector(space, &x)?, T::ZERO, &mut by_rows)?;
    gemv(T::ONE, &a.to_layout(Layout::Left)?, &vector(space, &x)?, T::ZERO, &mut by_columns)?;
    assert_same(&by_columns.to_vec()?, by_rows.to_vec()?, [rows, columns]);
    by_rows.to_vec()
}

/// Each element must have the bits of the serial loop.
fn check_gemm<T: Scalar>(space: &Space, [rows, inner, columns]: [usize; 3], layout: Layout) -> Result<()> {
    let random = &mut Random(2);
    let [a, b] = [rows * inner, inner * columns].map(|count| fractions::<T>(random, count));
    let left = View::from_slice(space, "a", [rows, inner], &a)?.to_layout(layout)?;
    let (right, mut c) = (View::from_slice(space, "b", [inner, columns], &b)?, nans(space, [rows, columns])?);
    let (alpha, beta) = (T::from_parts(2.0, 1.0), T::from_parts(0.5, -1.0));
    gemm(T::ONE, &left, &right, T::ZERO, &mut c)?;
    gemm(alpha, &left, &right, beta, &mut c)?;
    let sum = |at: usize| {
        (0..inner).fold(T::ZERO, |sum, k| a[at / columns * inner + k].times_plus(b[k * columns + at % columns], sum))
    };
    assert_same(&c.to_vec()?, (0..rows * columns).map(sum).map(|sum| alpha * sum + beta * sum), [rows, inner, columns]);
    Ok(())
}

on_every_space! {
    fn vectors_are_added_and_a_dot_conjugates_its_first(space) {
        let (i, one) = (Complex::<f32>::I, Complex::ONE);
        let (x, mut y) = (vector(space, &[i, one + i])?, nans(space, [2])?);
        axpby(i, &x, Complex::ZERO, &mut y)?;
        assert_eq!(y.to_vec()?, [-one, i - one]);
        assert_eq!(dot(&x, &y)?, 3.0 * i);
        axpy(-i, &x, &mut y)?;
        assert_eq!(y.to_vec()?, [Complex::ZERO; 2]);
        y.fill(one)?;
        scale(i, &mut y)?;
        axpby(one, &x, -one, &mut y)?;
        assert_eq!(y.to_vec()?, [Complex::ZERO, one]);
    }

    fn a_norm_neither_overflows_nor_underflows(space) {
        for exponent in [-1070, -600, -482, 0, 478, 600, 1020] {
            let unit = 2f64.powi(exponent / 2) * 2f64.powi(exponent / 2);
            assert_eq!(norm(&vector(space, &[3.0 * unit, 0.0, -4.0 * unit])?)?, 5.0 * unit, "{exponent}");
        }
        assert!(norm(&vector(space, &[1e300, f64::NAN])?)?.is_nan());
        assert_eq!(norm(&vector::<f64>(space, &[])?)?, 0.0);
    }

    fn gemv_has_the_same_bits_in_both_layouts(space) {
        [[0, 3], [3, 0], [1, 1], [37, 5], [3, 1300]].map(|shape| check_gemv::<f64>(space, shape)).into_iter().collect::<Result<Vec<_>>>()?
    }

    fn gemm_has_the_bits_of_the_serial_loop(space) {
        for shape in [[0, 2, 3], [2, 0, 3], [130, 19, 131]] {
            check_gemm::<f32>(space, shape, Layout::Right)?;
        }
        check_gemm::<f64>(space, [129, 8, 65], Layout::Left)?;
        check_gemm::<Complex<f64>>(space, [5, 9, 67], Layout::Left)?;
    }
}

#[test]
fn the_other_types_work_too() -> Result<()> {
    let unit = 2f32.powi(100);
    assert_eq!(norm(&vector(&cpu(), &[Complex::new(3.0 * unit, 4.0 * unit)])?)?, 5.0 * unit);
    check_gemv::<Complex<f32>>(&cpu(), [9, 600]).map(drop)
}

#[test]
fn shapes_that_do_not_match_are_refused() -> Result<()> {
    let (a, x, mut y) = (nans::<f64, 2>(&cpu(), [2, 3])?, nans(&cpu(), [2])?, nans(&cpu(), [3])?);
    assert_invalid(axpy(1.0, &x, &mut y), &["has shape [3], and needs [2]"]);
    assert_invalid(dot(&x, &y), &["has shape [3], and needs [2]"]);
    assert_invalid(gemv(1.0, &a, &x, 0.0, &mut y), &["has shape [2], and needs [3]"]);
    assert_invalid(gemm(1.0, &a, &a, 0.0, &mut nans(&cpu(), [2, 3])?), &["has shape [2, 3], and needs [3, 3]"]);
    Ok(())
}
