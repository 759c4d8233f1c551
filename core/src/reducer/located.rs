//! Reducers that find the lowest or highest value, and its location.

use super::Reducer;
use crate::library::{BeyondRank, Integer, Number, cast};
use crate::{Value, function};

/// Where a value is: an integer, or an array of them, ordered as words are in a dictionary.
#[function(builtin)]
#[diagnostic::on_unimplemented(message = "a location is an integer or an array of integers, not `{Self}`")]
pub trait Location: Value {
    fn last() -> Self;
    fn precedes(self, other: Self) -> bool;
}

#[function(builtin)]
impl<T: Integer> Location for T {
    fn last() -> T {
        T::HIGHEST
    }

    fn precedes(self, other: T) -> bool {
        self < other
    }
}

#[function(builtin)]
impl<T: Integer, const N: usize> Location for [T; N] {
    fn last() -> Self {
        [T::HIGHEST; N]
    }

    fn precedes(self, other: Self) -> bool {
        (0..N).rev().fold(false, |later, index| (self[index] < other[index]) | ((self[index] == other[index]) & later))
    }
}

/// An integer that orders as the value does, with -0 below +0. No float has the rank `i64::MAX` or `MIN`.
#[function(builtin)]
fn rank<T: Number>(value: T) -> i64 {
    if T::IS_INTEGER {
        return cast::<i64, T>(value).wrapping_sub(if T::LOWEST == T::NOUGHT { i64::MIN } else { 0 });
    }
    let bits = cast::<f64, T>(value).to_bits() as i64;
    bits ^ ((bits >> 63u32) & i64::MAX)
}

#[function(builtin)]
fn unrank<T: Number>(rank: i64) -> T {
    if T::IS_INTEGER {
        return cast(rank.wrapping_add(if T::LOWEST == T::NOUGHT { i64::MIN } else { 0 }));
    }
    cast(f64::from_bits((rank ^ ((rank >> 63u32) & i64::MAX)) as u64))
}

/// The state is a rank, with its bits flipped for `MaxLoc` so that the lowest wins, a location, whether there is an item,
/// and the rest of its value. An integer can have the identity's rank and location, so only the flag tells the two apart.
macro_rules! located {
    ($($(#[$documentation:meta])* $name:ident $flip:literal;)*) => {$(
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, crate::macros::Value)]
        pub struct $name;

        #[function]
        impl<T: Number, L: Location> Reducer<(T, L)> for $name {
            type Output = Option<(T, L)>;
            type State = (i64, L, u64, T::BeyondRank);
            type Exact = Self;
            type Estimator = Self;
            const SELECTS: bool = true;

            fn exact(&self) -> Self {
                *self
            }

            fn estimator(&self) -> Self {
                *self
            }

            fn beats(&self, best: Self::State, item: &(T, L)) -> bool {
                let value: T = unrank(best.0 ^ $flip);
                (best.0 != i64::MAX) & if $flip == 0 { value < item.0 } else { value > item.0 }
            }

            fn identity(&self) -> Self::State {
                (i64::MAX, L::last(), 0, <T::BeyondRank as BeyondRank<T>>::kept_of(T::NOUGHT))
            }

            fn lift(&self, (value, location): (T, L)) -> Self::State {
                let rest = <T::BeyondRank as BeyondRank<T>>::kept_of(value);
                if value == value {
                    (rank(value) ^ $flip, location, T::IS_INTEGER as u64, rest)
                } else {
                    (i64::MAX, L::last(), 0, rest)
                }
            }

            fn join(&self, left: Self::State, right: Self::State) -> Self::State {
                let right_wins = (right.0 < left.0) | ((right.0 == left.0) & right.1.precedes(left.1));
                let any = if T::IS_INTEGER { left.2 | right.2 } else { 0 };
                let rest = if right_wins { right.3 } else { left.3 };
                (if right_wins { right.0 } else { left.0 }, if right_wins { right.1 } else { left.1 }, any, rest)
            }

            fn finish(&self, (rank, location, any, rest): Self::State) -> Option<(T, L)> {
                if rank != i64::MAX || any != 0 { Some((rest.restored(unrank(rank ^ $flip)), location)) } else { None }
            }
        }
    )*};
}

located! {
    /// From items `(value, location)`, the one with the lowest value, or `None` if there is none. The reducer skips NaN
    /// and puts -0 below +0. A tie goes to the lowest location.
    MinLoc 0;
    /// The item with the highest value, by the rules of [`MinLoc`].
    MaxLoc -1;
}
