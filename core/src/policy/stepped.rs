//! Ranges that are stepped or reversed. The loop runs over consecutive numbers, and each is then turned into its index.

use std::array::from_fn;
use std::iter::{Rev, StepBy};

use super::domain::TOO_MANY;
use super::sealed::Sealed;
use super::{Domain, Index, Point, Policy, run_with_argument};
use crate::library::{Progression, cast, count_of, terms, wrapping_add, wrapping_mul};
use crate::{Body, Kernel, Value, function, kernel};

/// One stepped range: `count` numbers from `start` on, each of which stands for `base + number * step`, which wraps.
#[derive(Clone, Copy, crate::macros::Value)]
pub struct Axis<I> {
    pub(super) start: I,
    pub(super) count: usize,
    pub(super) base: I,
    pub(super) step: I,
}

#[function]
impl<I: Index> Axis<I> {
    pub(super) fn of<P: Iterator<Item = I> + Clone>(items: &P) -> Self {
        let (first, step, count) = terms(items);
        // Small numbers let the analysis bound the indices.
        let start = if I::LOWEST == I::NOUGHT || count <= cast::<usize, I>(I::HIGHEST) { I::NOUGHT } else { I::LOWEST };
        // In wrapping arithmetic, `start` is its own opposite.
        Self { start, count, base: wrapping_add(first, wrapping_mul(start, step)), step }
    }
}

/// An index, or an array of them.
#[function]
pub trait Steppable: Value {
    /// The index that this number stands for.
    fn scaled(self, base: Self, step: Self) -> Self;
}

#[function]
impl<I: Index> Steppable for I {
    fn scaled(self, base: I, step: I) -> I {
        wrapping_add(base, wrapping_mul(self, step))
    }
}

#[function]
impl<I: Index, const N: usize> Steppable for [I; N] {
    fn scaled(self, base: Self, step: Self) -> Self {
        from_fn(|axis| wrapping_add(base[axis], wrapping_mul(self[axis], step[axis])))
    }
}

/// The box of `axes`, each as its first number and its count.
pub(super) fn domain_of<I: Index, const N: usize>(axes: [(I, Option<usize>); N]) -> Result<Domain, String> {
    let mut domain = Domain::between([I::NOUGHT; N], [I::NOUGHT; N]).expect("it is empty");
    for (axis, (start, count)) in axes.into_iter().enumerate() {
        (domain.first[axis], domain.extents[axis]) = (start.as_(), count.ok_or(TOO_MANY)? as u64);
    }
    if !domain.extents.contains(&0) {
        domain.count = domain.extents.into_iter().try_fold(1, u64::checked_mul).ok_or(TOO_MANY)?;
    }
    Ok(domain)
}

fn numbers<P: Progression<Item: Index>>(items: P) -> (P::Item, Option<usize>) {
    (Axis::of(&items).start, count_of(&items))
}

fn base_and_step<P: Progression<Item: Index>>(items: &P) -> (P::Item, P::Item) {
    let Axis { base, step, .. } = Axis::of(items);
    (base, step)
}

macro_rules! stepped_policy {
    ([$($generics:tt)*] [$($names:tt)*] $range:ty, $policy:ty => $index:ty, |$self:ident| $axes:expr, $steps:expr) => {
        impl<P, $($generics)*> Sealed for $policy {}

        impl<I: Index, P: Iterator<Item = I>, $($generics)*> Policy for $policy
        where
            $range: Progression<Item = I>,
        {
            type Index = $index;

            fn domain($self) -> Result<Domain, String> {
                domain_of($axes.map(numbers))
            }

            fn numbered<T, B: Body>(
                &$self,
                kernel: Kernel<$index, T, B>,
            ) -> Kernel<$index, T, impl Body + use<I, P, T, B, $($names)*>> {
                let (base, step) = $steps;
                with_steps(base, step, kernel)
            }

            fn numbered_with<X, B: Body>(
                &$self,
                kernel: Kernel<($index, X), (), B>,
            ) -> Kernel<($index, X), (), impl Body + use<I, P, X, B, $($names)*>> {
                let (base, step) = $steps;
                first_with_steps(base, step, kernel)
            }
        }
    };
}

macro_rules! stepped_policies {
    ($($range:ty),*) => {$(
        stepped_policy!([] [] $range, $range => I, |self| [self], base_and_step(self));
        stepped_policy!([const N: usize] [N] $range, [$range; N] => [I; N], |self| self, {
            let axes = self.each_ref().map(base_and_step);
            (axes.map(|axis| axis.0), axes.map(|axis| axis.1))
        });
    )*};
}

stepped_policies!(StepBy<P>, Rev<P>);

fn with_steps<P: Steppable + Point, T>(base: P, step: P, kernel: Kernel<P, T, impl Body>) -> Kernel<P, T, impl Body> {
    kernel!(move |number: P| {
        let index = Steppable::scaled(number, base, step);
        run_with_argument(index, &kernel, index)
    })
}

fn first_with_steps<P: Steppable + Point, X>(
    base: P,
    step: P,
    kernel: Kernel<(P, X), (), impl Body>,
) -> Kernel<(P, X), (), impl Body> {
    kernel!(move |number: P, other: X| {
        let index = Steppable::scaled(number, base, step);
        run_with_argument(index, &kernel, (index, other))
    })
}
