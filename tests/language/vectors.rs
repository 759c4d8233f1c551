//! A vector type of the user's own: indexing, and sums.

use std::ops::{Add, Index, IndexMut, Mul};

use einkorn::prelude::*;

use crate::oracle::SMALL;

marked_and_plain! {
    types {
        #[derive(Clone, Copy, Debug, PartialEq, Value)]
        pub struct Vec3 {
            pub x: f64,
            pub y: f64,
            pub z: f64,
        }

        /// It counts the times that it is indexed mutably.
        #[derive(Clone, Copy, Debug, PartialEq, Value)]
        pub struct Matrix {
            pub writes: u32,
            pub rows: [Vec3; 2],
        }

        #[derive(Clone, Copy, Value)]
        pub struct Padded<T, const N: usize>(pub [T; N]);
    }

    impl Vec3 {
        pub fn splat(x: f64) -> Self {
            Self { x, y: 2.0 * x, z: 4.0 * x }
        }

        pub fn double(&mut self) {
            *self = *self + *self;
        }

        pub fn first(&self) -> f64 {
            self[0]
        }
    }

    impl Index<usize> for Vec3 {
        type Output = f64;

        fn index(&self, axis: usize) -> &f64 {
            match axis {
                0 => &self.x,
                1 => &self.y,
                2 => &self.z,
                3 => &1.0,
                _ => panic!("no axis {axis}"),
            }
        }
    }

    impl IndexMut<usize> for Vec3 {
        fn index_mut(&mut self, axis: usize) -> &mut Self::Output {
            match axis {
                0 => &mut self.x,
                1 => &mut self.y,
                _ => &mut self.z,
            }
        }
    }

    impl Index<usize> for Matrix {
        type Output = Vec3;

        fn index(&self, row: usize) -> &Vec3 {
            &self.rows[row]
        }
    }

    impl IndexMut<usize> for Matrix {
        fn index_mut(&mut self, row: usize) -> &mut Vec3 {
            self.writes += 1;
            &mut self.rows[row]
        }
    }

    impl Index<(usize, usize)> for Matrix {
        type Output = f64;

        fn index(&self, (row, column): (usize, usize)) -> &f64 {
            &self[row][column]
        }
    }

    impl<T: Value, const N: usize> Index<i64> for Padded<T, N> {
        type Output = T;

        fn index(&self, index: i64) -> &T {
            &self.0[index.clamp(0, N as i64 - 1) as usize]
        }
    }

    impl Add for Vec3 {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
        }
    }

    impl Mul for Vec3 {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
        }
    }

    impl std::iter::Sum for Vec3 {
        fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
            items.fold(Self::splat(0.0), Add::add)
        }
    }

    impl<'a> std::iter::Sum<&'a Vec3> for Vec3 {
        fn sum<I>(items: I) -> Self
        where
            I: Iterator<Item = &'a Vec3>,
        {
            items.copied().sum()
        }
    }

    impl std::iter::Product for Vec3 {
        fn product<I: Iterator<Item = Self>>(items: I) -> Self {
            let mut product = Self { x: 1.0, y: 1.0, z: 1.0 };
            for item in items {
                product = product * item;
            }
            product
        }
    }

    pub fn ends<V: Index<usize, Output = f64>>(vector: &V) -> f64 {
        vector[0] - vector[2]
    }

    pub fn total<V: std::iter::Sum + Value>(parts: [V; 2]) -> V {
        parts.into_iter().sum()
    }

    pub fn locals(n: i64) -> [f64; 10] {
        let (k, x) = (n.unsigned_abs() as usize, n as f64);
        let mut v = Vec3::splat(x);
        v[k % 3] = 9.0;
        v[(k + 1) % 3] += v[k % 4];
        let mut m = Matrix { writes: 0, rows: [v, Vec3::splat(1.0)] };
        m[k % 2][1] = 5.0;
        m[1].double();
        let read = m[0].first() + m[0][1].abs();
        *(&mut m[0].z) *= 2.0;
        let padded = Padded([1.0, 2.0, 3.0]);
        [v[0], v[1], v[2], read, m[(k % 2, k % 4)], m.writes as f64, padded[n], ends(&m[0]), ends(&[x, 0.0, 1.0]), m[1].y]
    }

    pub fn folds(n: i64) -> [f64; 5] {
        let parts = [Vec3::splat(n as f64), Vec3::splat(0.5)];
        let sum: Vec3 = (0..n).map(|k| Vec3::splat(k as f64)).sum();
        [sum.z, parts.iter().sum::<Vec3>().y, parts.into_iter().product::<Vec3>().z, total(parts).x, total([1.0, 2.0])]
    }
}

use marked::{Matrix, Vec3};

#[test]
fn the_host_sums_any_iterator() {
    let parts = vec![Vec3::splat(1.0), Vec3::splat(2.0)];
    assert_eq!(parts.iter().cycle().take(3).sum::<Vec3>(), Vec3::splat(4.0));
}

on_every_space! {
    fn locals_are_indexed_as_in_rust(space) {
        like_rust!(space, SMALL, |n| marked::locals(n), plain::locals(n))
    }

    fn sums_and_products_of_iterators(space) {
        like_rust!(space, SMALL, |n| marked::folds(n), plain::folds(n))
    }

    fn elements_of_views_are_indexed(space) {
        let first = |i: usize| Matrix { writes: 0, rows: [Vec3::splat(i as f64), Vec3::splat(1.0)] };
        let rows = View::from_fn(space, "m", [40], |[i]| first(i))?;
        let expected = (0..40).map(|i| {
            let mut m = first(i);
            m[0][i % 3] += m[1][i % 4];
            m[1].y = m[(0, 2)];
            m[i % 2].double();
            m
        });
        [rows.to_soa()?, rows].map(|mut m| {
            space.parallel_for("index", 0..40, kernel!(|i| {
                m[i][0][i % 3] += m[i][1][i % 4];
                m[i][1].y = m[i][(0, 2)];
                (&mut m[i][i % 2]).double();
            })).unwrap();
            assert_eq!(m.to_vec().unwrap(), expected.clone().collect::<Vec<_>>());
        })
    }

    fn a_panic_in_an_index_is_a_fault(space) {
        let v = View::from_slice(space, "v", [1], &[Vec3::splat(1.0)])?;
        crate::support::assert_faults(space, space.parallel_reduce("axes", 0..5, Sum, kernel!(|k| v[0][k])), &["no axis 4"]);
    }
}
