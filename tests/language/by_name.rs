//! A function's bare name as an argument.

use einkorn::prelude::*;

use crate::oracle::SMALL;

marked_and_plain! {
    types {
        #[allow(non_upper_case_globals)]
        pub const seven: i64 = 7;
    }

    pub fn double(x: i64) -> i64 {
        2 * x
    }

    pub fn square<T: Copy + std::ops::Mul<Output = T>>(x: T) -> T {
        x * x
    }

    pub fn is_even(x: &i64) -> bool {
        *x % 2 == 0
    }

    pub const fn digits(high: i64, low: i64) -> i64 {
        10 * high + low
    }

    pub fn larger<'a, T: Copy + PartialOrd>(a: &'a T, b: &'a T) -> &'a T {
        if *a > *b { a } else { b }
    }

    pub fn twice(f: impl Fn(i64) -> i64, x: i64) -> i64 {
        f(f(x))
    }

    pub fn all(x: i64) -> [i64; 4] {
        [
            twice(square, x) + twice(double, seven),
            (0..x).filter(is_even).map(double).fold(1, digits),
            [x, 3, -x].iter().reduce(larger).copied().unwrap(),
            twice(square::<i64>, x),
        ]
    }
}

/// A variable has this name too.
mod scale {}

// These two need only compile: their signatures imply bounds.

#[einkorn::function]
fn first_reference<'a, T: Copy + 'a>(first: &'a T) -> &'a T {
    first
}

#[einkorn::function]
fn give_up<'a, T: ?Sized, const N: usize>(_: &'a [&T; N], _: Row<'a, f64>) -> u8 {
    panic!("it compiles")
}

#[einkorn::function]
fn first_of(x: &ViewRef<i64, 1>) -> i64 {
    10 / x[0]
}

#[einkorn::function]
fn with<R>(x: &ViewRef<i64, 1>, f: impl Fn(&ViewRef<i64, 1>) -> R) -> R {
    f(x)
}

on_every_space! {
    fn a_function_passes_others_on(space) {
        like_rust!(space, SMALL, |x| marked::all(x), plain::all(x))
    }

    fn a_kernel_passes_them_on(space) {
        use marked::{digits, double, square, twice};
        like_rust!(space, SMALL, |x| ([x, 2].map(double), Some(x as f32).map(square), twice(marked::double, x), (1..x).fold(0, digits)))
    }

    fn a_variable_hides_a_function_or_a_module(space) {
        use marked::{digits, double, square};
        let (double, scale, str, line, path) = (double(4), 3, 5, 6, 7);
        let kernel = kernel!(move |x: i64| [digits(double, scale), x.max(str), digits(line, path), Some(x).map_or(0, square)]);
        assert_eq!(space.parallel_map("hidden", 2..3, kernel)?.to_vec()?, [[83, 5, 67, 4]]);
    }

    fn its_fault_names_it(space) {
        let x = View::zeros(space, "x", [1])?;
        let outcome = space.parallel_reduce("first", 0..1, Sum, kernel!(|_| with(&x, first_of)));
        crate::support::assert_faults(space, outcome, &[", in `first_of`, in `with` called at "]).to_string()
    }
}
