//! Vectors and matrices are reduced and added to number by number, as arrays are.

use super::dense::Dense;
use crate::function;
use crate::library::accumulator::{Accumulator, SumOfF64};

/// The accumulator of a vector or a matrix, which is that of its array.
#[derive(Clone, Copy, Debug, crate::macros::Value)]
pub struct OfArray<A>(A);

#[function(builtin)]
impl<T: Dense, A: Accumulator<T::Array>> Accumulator<T> for OfArray<A> {
    const DOUBTFUL_PARTS: usize = A::DOUBTFUL_PARTS;

    fn of_nothing() -> Self {
        OfArray(A::of_nothing())
    }

    fn of_term(term: T) -> Self {
        OfArray(A::of_term(term.to_dense()))
    }

    fn merged(self, other: Self) -> Self {
        OfArray(A::merged(self.0, other.0))
    }

    fn total(self) -> T {
        T::of_dense(A::total(self.0))
    }

    fn part_of(term: &T, part: usize) -> f64 {
        A::part_of(&term.to_dense(), part)
    }

    fn is_certain(&self, part: usize) -> bool {
        A::is_certain(&self.0, part)
    }

    fn mend(total: &mut T, part: usize, exact: &SumOfF64) {
        let mut array = total.to_dense();
        A::mend(&mut array, part, exact);
        *total = T::of_dense(array);
    }
}

/// `$multiplies` says whether the type's `*` goes number by number. No other can be reduced, since it does not commute.
macro_rules! reductions {
    ([$($generics:tt)*] $ty:ty: $array:ty, $multiplies:literal) => {
        const _: () = {
            use crate::reducer::{Arithmetic, Ordered, Summand};
            use crate::remote::dense::Dense;
            use crate::remote::reductions::OfArray;

            impl<$($generics)*> crate::view::Addend for $ty {}

            #[crate::function(builtin)]
            impl<$($generics)*> Summand for $ty {
                type Exactly = OfArray<<$array as Summand>::Exactly>;
                type Quickly = OfArray<<$array as Summand>::Quickly>;
                const NEVER_ROUNDS: bool = <$array as Summand>::NEVER_ROUNDS;

                fn added(self, other: Self) -> Self {
                    Self::of_dense(self.to_dense().added(other.to_dense()))
                }
            }

            #[crate::function(builtin)]
            impl<$($generics)*> Arithmetic for $ty {
                fn empty_product() -> Self {
                    Self::of_dense(crate::remote::reductions::ones::<$array, $multiplies>())
                }

                fn multiplied(self, other: Self) -> Self {
                    Self::of_dense(self.to_dense().multiplied(other.to_dense()))
                }
            }

            #[crate::function(builtin)]
            impl<$($generics)*> Ordered for $ty {
                fn empty_min() -> Self {
                    Self::of_dense(<$array as Ordered>::empty_min())
                }

                fn empty_max() -> Self {
                    Self::of_dense(<$array as Ordered>::empty_max())
                }

                fn lesser(self, other: Self) -> Self {
                    Self::of_dense(self.to_dense().lesser(other.to_dense()))
                }

                fn greater(self, other: Self) -> Self {
                    Self::of_dense(self.to_dense().greater(other.to_dense()))
                }
            }
        };
    };
}

pub(super) use reductions;

#[function(builtin)]
pub(super) fn ones<A: crate::reducer::Arithmetic, const MULTIPLIES: bool>() -> A {
    const {
        assert!(
            MULTIPLIES,
            "`Product` cannot reduce matrices or quaternions, which do not commute; use `Join` in a scan"
        )
    };
    A::empty_product()
}
