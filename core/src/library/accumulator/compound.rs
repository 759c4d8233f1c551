//! The accumulators of all but floats: integers, complex numbers, arrays and structs.

use std::array::from_fn;

use einkorn_frontend::Intrinsic;
use num_complex::Complex;

use super::{Accumulator, SumOfF64};
use crate::capture::blank;
use crate::library::{Number, Real, mirrors, wrapping_add};
use crate::{Capture, Value, function};

/// A sum of integers, which never rounds.
#[derive(Clone, Copy, Debug, crate::macros::Value)]
pub struct Wrapped<T>(T);

#[function(builtin)]
impl<T: Number> Accumulator<T> for Wrapped<T> {
    fn of_nothing() -> Self {
        Wrapped(T::NOUGHT)
    }

    fn of_term(term: T) -> Self {
        Wrapped(term)
    }

    fn merged(self, other: Self) -> Self {
        Wrapped(wrapping_add(self.0, other.0))
    }

    fn total(self) -> T {
        self.0
    }
}

/// A sum by a struct's own `+`, which may round at each join.
#[derive(Clone, Copy, Debug, crate::macros::Value)]
pub struct Rounded<T>(T);

#[function(builtin)]
impl<T: Value + mirrors::Add<Output = T>> Accumulator<T> for Rounded<T> {
    #[intrinsic(Intrinsic::Zero(Self::ty))]
    fn of_nothing() -> Self {
        blank()
    }

    fn of_term(term: T) -> Self {
        Rounded(term)
    }

    fn merged(self, other: Self) -> Self {
        Rounded(self.0 + other.0)
    }

    fn total(self) -> T {
        self.0
    }
}

#[function(builtin)]
impl<T: Real, A: Accumulator<T>> Accumulator<Complex<T>> for (A, A) {
    const DOUBTFUL_PARTS: usize = 2 * A::DOUBTFUL_PARTS;

    fn of_nothing() -> Self {
        (A::of_nothing(), A::of_nothing())
    }

    fn of_term(term: Complex<T>) -> Self {
        (A::of_term(term.re), A::of_term(term.im))
    }

    fn merged(self, other: Self) -> Self {
        (A::merged(self.0, other.0), A::merged(self.1, other.1))
    }

    fn total(self) -> Complex<T> {
        Complex { re: A::total(self.0), im: A::total(self.1) }
    }

    fn part_of(term: &Complex<T>, part: usize) -> f64 {
        if part == 0 { A::part_of(&term.re, 0) } else { A::part_of(&term.im, 0) }
    }

    fn is_certain(&self, part: usize) -> bool {
        if part == 0 { A::is_certain(&self.0, 0) } else { A::is_certain(&self.1, 0) }
    }

    fn mend(total: &mut Complex<T>, part: usize, exact: &SumOfF64) {
        if part == 0 { A::mend(&mut total.re, 0, exact) } else { A::mend(&mut total.im, 0, exact) }
    }
}

#[function(builtin)]
impl<T: Value, A: Accumulator<T>, const N: usize> Accumulator<[T; N]> for [A; N] {
    const DOUBTFUL_PARTS: usize = N * A::DOUBTFUL_PARTS;

    fn of_nothing() -> Self {
        [A::of_nothing(); N]
    }

    fn of_term(term: [T; N]) -> Self {
        from_fn(|index| A::of_term(term[index]))
    }

    fn merged(self, other: Self) -> Self {
        from_fn(|index| A::merged(self[index], other[index]))
    }

    fn total(self) -> [T; N] {
        from_fn(|index| A::total(self[index]))
    }

    fn part_of(term: &[T; N], part: usize) -> f64 {
        A::part_of(&term[part / A::DOUBTFUL_PARTS], part % A::DOUBTFUL_PARTS)
    }

    fn is_certain(&self, part: usize) -> bool {
        A::is_certain(&self[part / A::DOUBTFUL_PARTS], part % A::DOUBTFUL_PARTS)
    }

    fn mend(total: &mut [T; N], part: usize, exact: &SumOfF64) {
        A::mend(&mut total[part / A::DOUBTFUL_PARTS], part % A::DOUBTFUL_PARTS, exact);
    }
}
