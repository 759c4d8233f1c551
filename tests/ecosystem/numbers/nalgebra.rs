//! `nalgebra`.

use einkorn::prelude::*;
use nalgebra::{Matrix2, Matrix3, RowVector3, SMatrix, SVector, Vector2, Vector3, Vector6};

use super::samples;
use crate::support::assert_faults;

macro_rules! square {
    ($space:expr, $n:literal, $tolerance:expr) => {{
        type Matrix = SMatrix<f64, $n, $n>;
        let matrix = |numbers: &[f64]| Matrix::from_row_slice(&numbers[..$n * $n]);
        let pairs: Vec<_> = samples::<32>().iter().map(|numbers| (matrix(numbers), matrix(&numbers[16..]))).collect();
        like_the_crate!($space, pairs, $tolerance, |(a, b)| {
            let (mut changed, v, w) = (a, a.diagonal(), b * b.diagonal());
            changed *= &b;
            changed -= a / 2.0;
            changed[(0, (a[1] > 0.0) as usize)] = b.m21;
            changed.set_row(1, &v.transpose());
            let dominant = a + 20.0 * Matrix::identity();
            let matrices = [
                changed,
                -a.transpose().abs(),
                a.tr_mul(&b),
                v * w.transpose(),
                Matrix::from_diagonal(&v),
                [a, b].iter().sum(),
            ];
            let vectors =
                [v.normalize(), v.lerp(&w, 0.3), v.component_mul(&w).add_scalar(1.0), v.inf(&w), w.cap_magnitude(2.0)];
            let scalars = [
                a.determinant(),
                a.trace(),
                a.norm(),
                a.dot(&b),
                a.sum(),
                a.product(),
                a.mean(),
                a.min(),
                a.max(),
                a.amax(),
                v.dot(&w),
                v.norm_squared(),
                v.metric_distance(&w),
                v.y,
            ];
            (
                matrices,
                vectors,
                scalars,
                dominant.try_inverse(),
                Matrix::zeros().try_inverse(),
                v.try_normalize(2.0),
                a == b,
            )
        })
    }};
}

/// Code that knows only `Real` has the matrices too.
#[einkorn::function]
fn area<T: Real>(a: Vector3<T>, b: Vector3<T>) -> T {
    a.cross(&b).dot(&a.cross(&b)).sqrt()
}

on_every_space! {
    fn small_matrices_have_the_bits_of_nalgebra(space) {
        (square!(space, 2, 0.0), square!(space, 3, 0.0))
    }

    fn four_by_four_is_close(space) {
        square!(space, 4, 1e-13)
    }

    fn other_shapes_and_constructors(space) {
        like_the_crate!(space, samples::<6>(), 1e-15, |[x, y, z, u, v, w]| {
            let (mut a, b, long) = (Vector3::new(x, y, z), Vector3::from([u, v, w]), SVector::<f64, 9>::from_fn(|i, _| x * i as f64));
            a.z += Vector6::new(x, y, z, u, v, w).a;
            let wide = SMatrix::<f64, 2, 3>::from_rows(&[a.transpose(), RowVector3::from_row_slice(&[u, 1.0, w])]);
            let mut basis = Matrix3::from_columns(&[a, b, Vector3::z()]);
            basis.m13 = a.transpose().y;
            basis.set_column(1, &(2.0 * a.cross(&b)));
            let whole = Matrix2::new(1, 2, 3, (x * 9.0) as i32) * Vector2::new(5, -7) * 2;
            let scalars = [a.angle(&b), (wide * a).perp(&(wide * b)), long.norm(), long[7], a.lp_norm(3), a.amin()];
            (wide * basis, a.cross_matrix(), a.map(|x| x as f32).cast::<f64>(), whole, scalars, wide.shape(), <[f64; 3]>::from(a))
        })
    }

    fn matrices_are_elements_that_reduce_and_add(space) {
        let mut x = View::from_fn(space, "x", [4], |[i]| Vector3::new(i as f32, 1.0, 0.0))?;
        let mut sums = View::<Matrix2<f64>, 1>::zeros(space, "sums", [1])?;
        let (total, areas) = space.parallel_reduce("add", 0..4, (ExactSum, Sum), kernel!(|i| {
            x[i].y = 2.0;
            x[i][2] += 0.5;
            sums.atomic_add(0, Matrix2::new(1.0, x[i].x as f64, 0.0, -1.0));
            (x[i], area(Vector3::x(), x[i] - Vector3::z() / 2.0))
        }))?;
        assert_eq!((total, areas, sums.to_vec()?[0]), (Vector3::new(6.0, 8.0, 2.0), 8.0, Matrix2::new(4.0, 6.0, 0.0, -4.0)));
        let beyond = space.parallel_reduce("beyond", 0..3, Sum, kernel!(|k| sums[0][(k, 0)]));
        assert_faults(space, beyond, &["out of bounds", file!()]);
    }
}
