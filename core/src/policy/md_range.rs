//! Ranges of several dimensions.

use std::array::from_fn;
use std::ops;

use super::domain::TOO_MANY;
use super::sealed::Sealed;
use super::stepped::domain_of;
use super::{Domain, Index, Policy};
use crate::function;

/// Every combination of indices from up to six ranges. The kernel is given them as an array.
///
/// The array of ranges is a policy too. This type is `Copy`, and takes tiles.
///
/// ```
/// use einkorn::prelude::*;
///
/// let policy = MdRange::new([-5..2, 3..8]).tiles([4, 4]);
/// assert_eq!(einkorn::cpu().parallel_reduce("sum", policy, Sum, kernel!(|[i, j]| 10 * i + j))?, -525);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::macros::Value)]
pub struct MdRange<I, const N: usize> {
    pub(super) start: [I; N],
    pub(super) end: [I; N],
    tiles: Option<[usize; N]>,
}

#[function]
impl<I: Index, const N: usize> MdRange<I, N> {
    /// Makes the policy from one range for each dimension. It is empty if any of the ranges is.
    pub fn new(ranges: [ops::Range<I>; N]) -> Self {
        Self::between(from_fn(|dimension| ranges[dimension].start), from_fn(|dimension| ranges[dimension].end))
    }

    pub(super) fn between(start: [I; N], end: [I; N]) -> Self {
        Self { start, end, tiles: None }
    }
}

impl<I: Index, const N: usize> MdRange<I, N> {
    /// Hints that `parallel_for` and `parallel_map` should keep boxes of this shape together, on one CPU thread or in
    /// one GPU block. The hint changes no result. An extent of zero makes the launch an error.
    #[must_use]
    pub fn tiles(self, shape: [usize; N]) -> Self {
        Self { tiles: Some(shape), ..self }
    }
}

impl<I, const N: usize> Sealed for MdRange<I, N> {}
impl<I, const N: usize> Sealed for [ops::Range<I>; N] {}
impl<I, const N: usize> Sealed for [ops::RangeInclusive<I>; N] {}

impl<I: Index, const N: usize> Policy for MdRange<I, N> {
    type Index = [I; N];

    fn domain(self) -> Result<Domain, String> {
        if let Some(tiles) = self.tiles.filter(|tiles| tiles.contains(&0)) {
            return Err(format!("its tiles of {tiles:?} are empty"));
        }
        let domain = Domain::between(self.start, self.end).ok_or(TOO_MANY)?;
        let tile = self.tiles.map(|tiles| from_fn(|dimension| tiles.get(dimension).map_or(1, |&extent| extent as u64)));
        Ok(Domain { tile, ..domain })
    }
}

impl<I: Index, const N: usize> Policy for [ops::Range<I>; N] {
    type Index = [I; N];

    fn domain(self) -> Result<Domain, String> {
        MdRange::new(self).domain()
    }
}

impl<I: Index, const N: usize> Policy for [ops::RangeInclusive<I>; N] {
    type Index = [I; N];

    fn domain(self) -> Result<Domain, String> {
        domain_of(self.map(|range| (*range.start(), range.domain().ok().map(|line| line.count as usize))))
    }
}
