//! The launches as einkorn runs them.

use einkorn::prelude::*;
use einkorn::{OffsetView, Result, ViewList};

use super::*;

pub struct Shared {
    totals: View<i64, 2>,
    sums: View<f64, 1>,
    line: View<i64, 1>,
    shifted: OffsetView<i64, 2>,
    marks: OffsetView<i64, 2>,
    list: ViewList<i64, 1>,
    lines: ViewList<i64, 1>,
}

impl Shared {
    pub fn new(space: &Space, bounds: Bounds) -> Result<Self> {
        let square = |label| -> Result<_> {
            let view = View::from_vec(space, label, [COLUMNS; 2], numbers(COLUMNS * COLUMNS))?;
            Ok(OffsetView { view, first: bounds.first })
        };
        let members = bounds.members().map(|member| View::from_vec(space, "member", [member.len()], member));
        let members = members.collect::<Result<Vec<_>>>()?;
        Ok(Self {
            totals: View::from_fn(space, "totals", [ROWS, COLUMNS], |_| START)?,
            sums: View::zeros(space, "sums", [COLUMNS])?,
            line: View::from_vec(space, "line", [LEN], numbers(LEN))?,
            shifted: square("shifted")?,
            marks: square("marks")?,
            list: ViewList::from_views(space, "list", &members)?,
            lines: ViewList::from_views(space, "lines", &members)?,
        })
    }

    /// The elements of each view that launches write.
    pub fn written(&self) -> Result<Vec<Vec<i64>>> {
        let sums = self.sums.to_vec()?.into_iter().map(|sum| sum.to_bits().cast_signed()).collect();
        let lines = (0..self.lines.len()).map(|member| self.lines.get(member)?.to_vec());
        [self.totals.to_vec(), Ok(sums), self.marks.view.to_vec()].into_iter().chain(lines).collect()
    }
}

#[allow(unused_macros)]
macro_rules! map {
    ($space:ident, $policy:expr, $($kernel:tt)*) => { $space.parallel_map("map", $policy, kernel!($($kernel)*))?.to_vec() };
}

#[allow(unused_macros)]
macro_rules! reduce {
    ($space:ident, $policy:expr, $($kernel:tt)*) => {
        Ok(vec![$space.parallel_reduce("reduce", $policy, Sum, kernel!($($kernel)*))?])
    };
}

#[allow(unused_macros)]
macro_rules! teams {
    ($space:ident, $($kernel:tt)*) => { map!($space, Team::new(TEAMS).team_size(5).vector_length(4), $($kernel)*) };
}

pub use generated::ALL;

#[allow(warnings, clippy::all)]
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/launches.rs"));
}
