//! Sums of dual numbers that are rounded once: one for the value, and one for each derivative.

use super::Dual;
use crate::function;
use crate::library::Real;
use crate::library::accumulator::{Accumulator, SumOfF64};

#[function(builtin)]
impl<T: Real, A: Accumulator<T>, const N: usize> Accumulator<Dual<T, N>> for (A, [A; N]) {
    const DOUBTFUL_PARTS: usize = (1 + N) * A::DOUBTFUL_PARTS;

    fn of_nothing() -> Self {
        (A::of_nothing(), [A::of_nothing(); N])
    }

    fn of_term(term: Dual<T, N>) -> Self {
        (A::of_term(term.value), <[A; N] as Accumulator<[T; N]>>::of_term(term.derivatives))
    }

    fn merged(self, other: Self) -> Self {
        (A::merged(self.0, other.0), <[A; N] as Accumulator<[T; N]>>::merged(self.1, other.1))
    }

    fn total(self) -> Dual<T, N> {
        Dual { value: A::total(self.0), derivatives: <[A; N] as Accumulator<[T; N]>>::total(self.1) }
    }

    fn part_of(term: &Dual<T, N>, part: usize) -> f64 {
        match part.checked_sub(A::DOUBTFUL_PARTS) {
            None => A::part_of(&term.value, part),
            Some(part) => <[A; N] as Accumulator<[T; N]>>::part_of(&term.derivatives, part),
        }
    }

    fn is_certain(&self, part: usize) -> bool {
        match part.checked_sub(A::DOUBTFUL_PARTS) {
            None => A::is_certain(&self.0, part),
            Some(part) => <[A; N] as Accumulator<[T; N]>>::is_certain(&self.1, part),
        }
    }

    fn mend(total: &mut Dual<T, N>, part: usize, exact: &SumOfF64) {
        match part.checked_sub(A::DOUBTFUL_PARTS) {
            None => A::mend(&mut total.value, part, exact),
            Some(part) => <[A; N] as Accumulator<[T; N]>>::mend(&mut total.derivatives, part, exact),
        }
    }
}
