//! `glam`.

use einkorn::prelude::*;
use glam::{
    BVec3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, IVec3, Mat2, Mat4, Quat, UVec2, Vec3, Vec3A, Vec3Swizzles,
    Vec4, Vec4Swizzles,
};

use super::samples;
use crate::support::assert_faults;

/// The methods of every vector of floats that call no transcendental function.
macro_rules! vectors {
    ($space:expr, $vector:ident $float:ident, $tolerance:expr) => {{
        let vector = |numbers: &[f64]| $vector::from_array(std::array::from_fn(|k| numbers[k] as $float));
        let pairs: Vec<_> = samples::<8>().iter().map(|numbers| (vector(numbers), vector(&numbers[4..]))).collect();
        like_the_crate!($space, pairs, $tolerance, |(a, b)| {
            let (mut changed, unit) = (a, b.normalize());
            changed *= b;
            changed -= &a;
            changed /= 3.0;
            changed.y += 1.0;
            changed[(a.x > 0.0) as usize] = b[a.max_position()];
            let vectors = (
                [
                    changed,
                    -a + b,
                    2.0 * a - 1.0,
                    1.0 / a.abs() % b.abs(),
                    a.min(b),
                    a.max(b),
                    a.clamp(-b.abs(), b.abs()),
                    a.signum(),
                    a.floor(),
                    a.ceil(),
                    a.trunc(),
                    a.round(),
                    a.fract(),
                    a.fract_gl(),
                    a.recip(),
                    a.abs().sqrt(),
                    a.copysign(b),
                ],
                [
                    a.div_euclid(b),
                    a.rem_euclid(b),
                    a.mul_add(b, a),
                    a.lerp(b, 0.3),
                    a.midpoint(b),
                    a.project_onto(b),
                    a.reject_from(b),
                    a.project_onto_normalized(unit),
                    a.reject_from_normalized(unit),
                    a.reflect(unit),
                    a.normalize().refract(unit, 0.5),
                    a.clamp_length(2.0, 3.0),
                    a.normalize_and_length().0,
                    a.map(|x| x * x),
                    $vector::ZERO.normalize_or_zero(),
                    $vector::splat(a.x).with_y(7.0),
                    $vector::default(),
                    [a, b].iter().sum(),
                    [a, b].into_iter().product(),
                    $vector::from(a.to_array()),
                ],
            );
            let scalars = [
                a.dot(b),
                a.length(),
                a.length_squared(),
                a.length_recip(),
                a.distance(b),
                a.distance_squared(b),
                a.min_element(),
                a.max_element(),
                a.element_sum(),
                a.element_product(),
            ];
            let tests =
                [a == b, a != changed, (a / 0.0).is_finite(), a.is_nan(), unit.is_normalized(), a.abs_diff_eq(b, 3.0)];
            (scalars, tests, a.min_position(), $vector::ZERO.try_normalize(), vectors)
        })
    }};
}

macro_rules! matrices {
    ($space:expr, $matrix:ident $float:ident, $tolerance:expr) => {{
        let matrix = |numbers: &[f64]| $matrix::from_cols_array(&std::array::from_fn(|k| numbers[k] as $float));
        let pairs: Vec<_> = samples::<32>().iter().map(|numbers| (matrix(numbers), matrix(&numbers[16..]))).collect();
        like_the_crate!($space, pairs, $tolerance, |(a, b)| {
            let mut changed = a;
            changed *= b;
            changed -= a / 2.0;
            changed.y_axis.x = 5.0;
            let dominant = a + 20.0 * $matrix::IDENTITY;
            let matrices = [
                changed,
                -a.transpose().abs(),
                dominant.inverse(),
                $matrix::from_diagonal(b.diagonal()),
                $matrix::default(),
                $matrix::ZERO.inverse_or_zero(),
                [a, b].iter().product(),
                $matrix::from_cols_array_2d(&a.to_cols_array_2d()),
            ];
            let vectors = [a * b.x_axis, a.col((b.x_axis.x > 0.0) as usize), a.row(1)];
            let tests = [a == b, a.is_finite(), a.is_nan(), a.abs_diff_eq(b, 4.0)];
            (
                matrices,
                vectors,
                a.determinant(),
                dominant.try_inverse(),
                $matrix::ZERO.try_inverse(),
                a.to_cols_array(),
                tests,
            )
        })
    }};
}

on_every_space! {
    fn scalar_vectors_have_the_bits_of_glam(space) {
        (vectors!(space, DVec3 f64, 0.0), vectors!(space, DVec4 f64, 0.0))
    }

    fn simd_vectors_are_close(space) {
        vectors!(space, Vec3A f32, 1e-5)
    }

    fn methods_of_one_length(space) {
        like_the_crate!(space, samples::<6>(), 0.0, |[x, y, z, u, v, w]| {
            let (a, b, flat) = (DVec3::new(x, y, z), DVec3::from((u, v, w)), DVec2::new(u, x));
            let (below, cell) = (a.cmplt(b), (a * 4.0).as_ivec3());
            let vectors = [a.cross(b), flat.extend(z), a.extend(w).with_w(1.0).truncate(), DVec3::select(below, a, b), a.any_orthogonal_vector()];
            let flats = [a.xy() + a.xz() * b.extend(x).xyz().yz(), [x, y].iter().zip(&[flat; 2]).map(|(k, v)| k * v).sum(), flat.perp(), flat.rotate(a.truncate()), DVec2::splat(flat.perp_dot(b.truncate()))];
            let cells = [cell.abs() * 3 - cell / 2, -cell.signum(), cell.rem_euclid(IVec3::splat(5)), cell.wrapping_mul(IVec3::MAX)];
            let masks = [!below | a.cmpge(DVec3::ZERO), below ^ BVec3::new(true, false, below.any()), BVec3::splat(below.all())];
            let others = (a.as_vec3(), Vec4::new(1.0, 2.0, 3.0, x as f32).as_dvec4(), flat.abs().as_uvec2() + UVec2::Y, <[f64; 3]>::from(a));
            (vectors, flats, cells, masks, others, below.bitmask(), cell.dot(cell))
        })
    }

    fn scalar_matrices_have_the_bits_of_glam(space) {
        (matrices!(space, DMat2 f64, 0.0), matrices!(space, DMat3 f64, 0.0), matrices!(space, DMat4 f64, 0.0))
    }

    fn simd_matrices_are_close(space) {
        matrices!(space, Mat2 f32, 1e-5)
    }

    fn quaternions_and_transforms_have_the_bits_of_glam(space) {
        like_the_crate!(space, samples::<8>(), 0.0, |[x, y, z, w, a, b, c, d]| {
            let (p, q, v) = (DQuat::from_xyzw(x, y, z, w).normalize(), DQuat::from_array([a, b, c, d]).normalize(), DVec3::new(a, y, d));
            let (turn, place) = (DMat3::from_quat(p), DMat4::from_scale_rotation_translation(v, q, DVec3::new(w, b, x)));
            let quaternions = [p * q, p.inverse(), p + q * 2.0 - p / 3.0, p.lerp(q, 0.3), DQuat::from_mat3(&turn), DQuat::default()];
            let vectors = [p * v, p.xyz(), turn.transpose_mul_vec3(v), place.transform_point3(v), place.transform_vector3(v), place.transpose().project_point3(v)];
            let places = [place, DMat4::from_translation(v) * DMat4::from_scale(v), DMat4::from_mat3(DMat3::from_mat4(place)), DMat4::from_rotation_translation(p, v)];
            (quaternions, vectors, places, DMat3::from_rows(v, DVec3::X, turn.z_axis), p.dot(q), p.is_normalized())
        })
    }

    fn angles_are_close(space) {
        like_the_crate!(space, samples::<5>(), 1e-5, |numbers| {
            let [x, y, z, w, angle] = numbers.map(|number| number as f32);
            let (v, flat) = (Vec3::new(x, y, z), glam::Vec2::from_angle(w));
            let (p, q) = (Quat::from_axis_angle(v.normalize(), angle), Quat::from_rotation_y(w) * Quat::from_scaled_axis(v));
            let turns = [Mat4::from_rotation_x(angle) * Mat4::from_rotation_y(w), Mat4::from_axis_angle(v.normalize(), w).inverse()];
            let angles = [p.angle_between(q), v.angle_between(Vec3::ONE), flat.to_angle(), flat.angle_to(v.truncate())];
            (p.slerp(q, 0.3), q.to_scaled_axis(), turns, Mat2::from_angle(w), angles, v.exp().ln().sin())
        })
    }

    fn vectors_are_elements_that_reduce_and_add(space) {
        let mut x = View::from_slice(space, "x", [3], &[DVec3::new(3.0, 0.0, 4.0), DVec3::splat(1e30), DVec3::splat(-1e30)])?;
        let reduced = space.parallel_reduce("reduce", 0..3, (ExactSum, Max), kernel!(|i| (x[i], x[i].min(DVec3::splat(3.5)))))?;
        assert_eq!(reduced, (DVec3::new(3.0, 0.0, 4.0), DVec3::splat(3.5)));
        let mut sums = View::<Vec4, 1>::zeros(space, "sums", [2])?;
        let total = space.parallel_reduce("add", 0..3, Sum, kernel!(|i| {
            x[i].y = i as f64;
            x[i][2] = 0.5;
            sums.atomic_add(i % 2, Vec4::new(1.0, 2.0, 3.0, x[i].y as f32));
            DMat2::IDENTITY * x[i].y
        }))?;
        assert_eq!((total, x.to_vec()?[0]), (DMat2::IDENTITY * 3.0, DVec3::new(3.0, 0.0, 0.5)));
        assert_eq!(sums.to_vec()?, [Vec4::new(2.0, 4.0, 6.0, 2.0), Vec4::new(1.0, 2.0, 3.0, 1.0)]);
        let beyond = space.parallel_reduce("beyond", 0..5, Sum, kernel!(|k| sums[0][k]));
        assert_faults(space, beyond, &["index 4 is out of bounds", file!()]);
    }
}
