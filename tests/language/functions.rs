//! `#[einkorn::function]` on functions, impl blocks, traits and operators.

use std::ops::{Add, AddAssign, Mul, Neg};

use einkorn::prelude::*;

use crate::oracle::SMALL;

marked_and_plain! {
    types {
        #[derive(Clone, Copy, Value)]
        pub struct Vector<T, const N: usize>(pub [T; N]);

        #[derive(Clone, Copy, Value)]
        pub struct Square(pub i64);

        #[derive(Clone, Copy, Value)]
        pub enum Limiter { None, Capped(i64) }
    }

    fn divide(a: i64, b: i64, remainder: &mut i64) -> Option<i64> {
        if b == 0 {
            return None;
        }
        *remainder = a % b;
        Some(a / b)
    }

    fn sort<const N: usize>(items: &mut [i64; N]) {
        for done in 1..N {
            let mut k = done;
            while k > 0 && items[k - 1] > items[k] {
                items.swap(k - 1, k);
                k -= 1;
            }
        }
    }

    fn total(items: &[i64]) -> i64 {
        items.iter().sum::<i64>() + items.len() as i64
    }

    fn larger<'a>(a: &'a mut i64, b: &'a mut i64) -> &'a mut i64 {
        if *a > *b { a } else { b }
    }

    fn twice(apply: impl Fn(i64) -> i64, (start, _): (i64, bool), mut extra: i64) -> i64 {
        extra += 1;
        apply(apply(start)) + extra
    }

    fn abs(x: i64) -> i64 {
        x + 1000
    }

    pub fn free_functions(x: i64) -> [i64; 10] {
        let (mut remainder, mut items, mut a, mut b) = (-1, [3, x, -x, 0], x, 2);
        let quotient = divide(17, x, &mut remainder).unwrap_or(99);
        sort(&mut items);
        sort::<4>(&mut items);
        *larger(&mut a, &mut b) += 10;
        [quotient, remainder, items[0], items[2], total(&items), a, b, twice(|v| v * x, (2, true), x), abs(x), x.abs()]
    }

    impl<T: Real, const N: usize> Vector<T, N> {
        const RANK: usize = N;

        fn splat(value: T) -> Self {
            Self([value; N])
        }

        fn dot(&self, other: &Self) -> T {
            (0..Self::RANK).map(|k| self.0[k] * other.0[k]).sum()
        }

        fn at(&mut self, k: usize) -> &mut T {
            &mut self.0[k]
        }

        fn abs(mut self) -> Self {
            self.0 = self.0.map(|v| v.abs());
            self
        }
    }

    impl<T: Real, const N: usize> Add for Vector<T, N> {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Vector(std::array::from_fn(|k| self.0[k] + other.0[k]))
        }
    }

    impl<T: Real, const N: usize> AddAssign<&Self> for Vector<T, N> {
        fn add_assign(&mut self, other: &Self) {
            *self = *self + *other;
        }
    }

    impl<const N: usize> Mul<Vector<f64, N>> for f64 {
        type Output = Vector<f64, N>;

        fn mul(self, vector: Vector<f64, N>) -> Self::Output {
            Vector(vector.0.map(|v| self * v))
        }
    }

    impl<const N: usize> Neg for &Vector<f64, N> {
        type Output = Vector<f64, N>;

        fn neg(self) -> Vector<f64, N> {
            -1.0 * *self
        }
    }

    impl PartialEq for Square {
        fn eq(&self, other: &Self) -> bool {
            self.area() == other.area()
        }
    }

    impl PartialOrd for Square {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            self.area().partial_cmp(&other.area())
        }
    }

    impl From<i64> for Square {
        fn from(side: i64) -> Self {
            Square(side)
        }
    }

    pub fn methods_and_operators(x: i64) -> [f64; 8] {
        let mut v = Vector([x as f64, 0.5, -3.0]);
        *v.at(x.rem_euclid(3) as usize) -= 2.0;
        v += &(2.0 * Vector::splat(0.25) + -&v.abs());
        let mut many = [v; 2];
        *many[1].at(0) = 8.0;
        let (square, two): (Square, Square) = (x.into(), Square::from(2));
        let order = [square == two, square != two, square < two, square >= two].map(|truth| truth as u8 as f64);
        [v.0[0], v.0[2], v.dot(&many[1]), Vector::dot(&v, &v), order[0], order[1], order[2], order[3]]
    }

    pub trait Figure {
        const CORNERS: i64;

        fn area(&self) -> i64;

        fn weight(&self, density: i64) -> i64 {
            self.area() * density + Self::CORNERS
        }
    }

    impl Figure for Square {
        const CORNERS: i64 = 4;

        fn area(&self) -> i64 {
            self.0 * self.0
        }
    }

    impl Figure for (i64, i64) {
        const CORNERS: i64 = 3;

        fn area(&self) -> i64 {
            self.0 * self.1 / 2
        }

        fn weight(&self, _: i64) -> i64 {
            -self.area()
        }
    }

    impl Limiter {
        fn apply(self, value: i64) -> i64 {
            match self {
                Self::None => value,
                Self::Capped(cap) => value.min(cap),
            }
        }
    }

    fn heavier<A: Figure, B>(a: &A, b: B) -> i64 where B: Figure {
        a.weight(2).max(B::weight(&b, 2)) + A::CORNERS
    }

    pub trait Ring: Value + Default + PartialOrd + Add<Output = Self> {}

    impl Ring for i64 {}

    impl Ring for f32 {}

    fn larger_square<T>(a: T, b: T) -> T where T: Ring + Mul<Output = T> {
        if a * a > b * b { a * a + T::default() } else { b * b }
    }

    pub fn bounds_of_std(x: i64) -> [i64; 2] {
        [larger_square(x, 3), larger_square(x as f32, 2.5) as i64]
    }

    pub fn traits(x: i64) -> [i64; 5] {
        let limiter = if x % 2 == 0 { Limiter::None } else { Limiter::Capped(3) };
        [
            Square(x).weight(3), (x, 4).weight(3), heavier(&(x, -9), Square(x)),
            <Square as Figure>::area(&Square(x)) + Figure::area(&(x, x)), limiter.apply(x),
        ]
    }
}

mod geometry {
    pub mod plane {
        #[einkorn::function]
        pub fn cross(a: [i64; 2], b: [i64; 2]) -> i64 {
            #[einkorn::function]
            fn product(a: i64, b: i64) -> i64 {
                a * b
            }
            product(a[0], b[1]) - product(a[1], b[0])
        }
    }
}

use geometry::plane::cross as wedge;

#[einkorn::function]
fn mean<T: Real>(u: &ViewRef<T, 1>, i: usize) -> T {
    (u[i - 1] + u[i + 1]) / (T::one() + T::one())
}

#[einkorn::function]
fn smooth(v: &mut ViewRef<f32, 1>, u: &ViewRef<f32, 1>, i: usize) {
    v[i] = mean(u, i);
    halve(&mut v[i]);
    v[i] += mean(u, i) * v.len() as f32;
}

#[einkorn::function]
fn halve(value: &mut f32) {
    *value /= 2.0;
}

#[einkorn::function]
fn row_sum(team: &TeamHandle, a: &ViewRef<i32, 2>) -> i32 {
    team.parallel_reduce(TeamThreadRange(0..a.extent(1)), Sum, |j| a[[team.league_rank(), j]])
}

on_every_space! {
    fn free_functions(space) {
        assert_eq!(SMALL.map(marked::free_functions), SMALL.map(plain::free_functions));
        like_rust!(space, SMALL, |x| marked::free_functions(x), plain::free_functions(x))
    }

    fn methods_and_operators(space) {
        assert_eq!(SMALL.map(marked::methods_and_operators), SMALL.map(plain::methods_and_operators));
        like_rust!(space, SMALL, |x| marked::methods_and_operators(x), plain::methods_and_operators(x))
    }

    fn traits(space) {
        assert_eq!(SMALL.map(marked::traits), SMALL.map(plain::traits));
        like_rust!(space, SMALL, |x| marked::traits(x), plain::traits(x))
    }

    fn operators_through_bounds(space) {
        like_rust!(space, SMALL, |x| marked::bounds_of_std(x), plain::bounds_of_std(x))
    }

    fn imported_and_nested(space) {
        like_rust!(space, SMALL, |x| [wedge([x, 2], [3, 4]), geometry::plane::cross([1, x], [x, 1])], [4 * x - 6, 1 - x * x])
    }

    fn views_as_arguments(space) {
        let u = View::from_slice(space, "u", [4], &[1.0, 2.0, 7.0, 4.0])?;
        let mut v = View::zeros(space, "v", [4])?;
        space.parallel_for("smooth", 1..3, kernel!(|i| smooth(&mut v, &u, i)))?;
        assert_eq!(v.to_vec()?, [0.0, 18.0, 13.5, 0.0]);
        v.to_vec()?
    }

    fn references_to_views_in_every_form(space) {
        let (u, mut w) = (View::from_slice(space, "u", [3], &[1.0, 0.0, 7.0])?, View::zeros(space, "w", [3])?);
        let (u, v): (&ViewRef<f32, 1>, &mut ViewRef<f32, 1>) = (&u, &mut w);
        space.parallel_for("forms", 1..2, kernel!(|i| {
            smooth(&mut *v, &*u, i);
            v[0] = (*v)[i];
            smooth(v, u, i);
            v[2] = mean(v, i) + mean(&v, i) + v.len() as f32;
        }))?;
        assert_eq!(w.to_vec()?, [14.0, 14.0, 17.0]);
        w.to_vec()?
    }

    fn rows_of_a_matrix(space) {
        let a = View::from_slice(space, "a", [2, 2], &[1, 2, 30, 40])?;
        let total = space.parallel_reduce("rows", 0..2, Sum, kernel!(|r| a.row(r)[0] * a.row(1 - r)[1]))?;
        assert_eq!(total, 100);
        let error = space.parallel_reduce("rows", 0..3, Sum, kernel!(|j| a.row(1)[j])).unwrap_err().to_string();
        assert!(error.ends_with("index [1, 2] is out of bounds for view `a` of extents [2, 2]"), "{error}");
        total
    }

    fn a_team_as_an_argument(space) {
        let a = View::from_slice(space, "a", [2, 3], &[1, 2, 3, 40, 50, 60])?;
        let sums: View<i32, 1> = space.parallel_map("rows", Team::new(2), kernel!(|team| row_sum(team, &a)))?;
        assert_eq!(sums.to_vec()?, [6, 150]);
        sums.to_vec()?
    }
}

#[test]
#[should_panic = "a view is indexed outside a launch"]
fn a_helper_cannot_index_a_view_on_the_host() {
    mean(&View::from_slice(&einkorn::cpu(), "u", [3], &[1.0, 2.0, 3.0]).unwrap(), 1);
}
