//! The short rows of a matrix, laid out for a product with a vector.
//!
//! A *slice* is a few rows, one in each lane of a warp or of a CPU's vectors. In each *step* of a slice, each lane takes
//! its row's next entry or rests, and a step's values lie side by side. A slice is *banded* if each of its steps follows one
//! diagonal, as in a stencil. It then reads no column indices, and neighbouring elements of the vector.
//!
//! A row's terms are fused into its sum in order, so none of this layout shows in the bits.

use bytemuck::AnyBitPattern;
use einkorn_core::{Body, Kernel, Layout, Result, Sum, View, ViewRef};
use einkorn_extras::algorithms::sort_by_key;
use einkorn_macros::{Capture, Value, function, kernel};

use super::long_rows::{LONGEST_SHORT, short_length};
use crate::scalar::{Scalar, combine, is_nan};

/// The rows in a slice, on a CPU and on a GPU.
const NARROW: usize = 8;
const WIDE: usize = u32::BITS as usize;
/// Rows are sorted by length within the first of these windows that leaves few enough lanes at rest. Wider windows
/// scatter a slice's reads of the vector.
const WINDOWS: [usize; 3] = [128, 512, 4096];
const MOST_SLOTS_PER_ENTRY: f64 = 1.15;

#[derive(Capture)]
pub(super) struct Slices {
    /// The row in each lane of each slice. It is empty if the rows are in their own order.
    order: View<u32, 1>,
    slices: View<Slice, 1>,
    /// For each step, a bit for each lane that has an entry.
    lanes: View<u32, 1>,
    /// For each step of a banded slice, the column of lane 0.
    diagonals: View<u32, 1>,
    /// By step and lane, for the slices that are not banded.
    columns: View<u32, 2>,
}

#[derive(Clone, Copy, Value, AnyBitPattern)]
struct Slice {
    first_step: u32,
    end: u32,
    is_banded: u32,
}

impl Slices {
    pub(super) fn new(starts: &ViewRef<u32, 1>, columns: &ViewRef<u32, 1>, column_count: usize) -> Result<Self> {
        let width = if starts.space().preferred_layout() == Layout::Right { NARROW } else { WIDE };
        let (space, order) = (starts.space(), choose_order(starts, width)?);
        let (rows, count) = (Rows { starts, order: &order, width }, (starts.len() - 1).div_ceil(width));
        let measure = kernel!(|slice: usize| match rows.each_diagonal(columns, column_count, slice, |_, _, _| ()) {
            Some(len) => Slice { first_step: 0, end: len as u32, is_banded: 1 },
            None => Slice { first_step: 0, end: rows.longest(slice) as u32, is_banded: 0 },
        });
        let measured = space.parallel_map("measure slices", 0..count, measure)?;
        let mut slices = View::<Slice, 1>::zeros(space, "slices", [count])?;
        let total = space.parallel_scan(
            "place slices",
            0..count,
            Sum,
            kernel!(|slice| measured[slice].end),
            kernel!(|slice, prefix| {
                slices[slice] =
                    Slice { first_step: prefix.exclusive, end: prefix.inclusive, is_banded: measured[slice].is_banded };
            }),
        )? as usize;

        let mut lanes = View::<u32, 1>::zeros(space, "lanes", [total])?;
        let mut diagonals = View::<u32, 1>::zeros(space, "diagonals", [total])?;
        let mut sliced = View::<u32, 2>::zeros(space, "sliced columns", [total, width])?;
        space.parallel_for(
            "fill slices",
            0..count,
            kernel!(|slice| {
                let first = slices[slice].first_step as usize;
                if slices[slice].is_banded != 0 {
                    rows.each_diagonal(columns, column_count, slice, |k, present, column| {
                        (lanes[first + k], diagonals[first + k]) = (present, column)
                    });
                    return;
                }
                for lane in 0..width {
                    let (start, len) = rows.extent(slice, lane);
                    for k in 0..len {
                        lanes[first + k] |= 1 << lane;
                        sliced[[first + k, lane]] = columns[start + k];
                    }
                }
            }),
        )?;
        Ok(Self { order, slices, lanes, diagonals, columns: sliced })
    }

    /// The matrix's values, by step and lane.
    pub(super) fn arrange<T: Scalar>(&self, starts: &ViewRef<u32, 1>, values: &ViewRef<T, 1>) -> Result<View<T, 2>> {
        let width = self.columns.extent(1);
        let (space, rows) = (values.space(), Rows { starts, order: &self.order, width });
        let mut sliced = View::<T, 2>::zeros(space, "sliced values", [self.lanes.len(), width])?;
        space.parallel_for(
            "arrange values",
            [0..self.slices.len(), 0..width],
            kernel!(|[slice, lane]| {
                let (mut at, _) = rows.extent(slice, lane);
                for step in self.slices[slice].first_step as usize..self.slices[slice].end as usize {
                    if self.lanes[step] >> lane & 1 != 0 {
                        sliced[[step, lane]] = values[at];
                        at += 1;
                    }
                }
            }),
        )?;
        Ok(sliced)
    }

    /// `y = alpha A x + beta y`, where the long rows count as empty. `sum_of_row` does without the slices.
    pub(super) fn multiply<T: Scalar>(
        &self,
        values: &ViewRef<T, 2>,
        (alpha, x): (T, &ViewRef<T, 1>),
        (beta, y): (T, &mut ViewRef<T, 1>),
        sum_of_row: Kernel<usize, T, impl Body>,
    ) -> Result<()> {
        let width = self.columns.extent(1);
        // No index exceeds these. Applying them lets the launch prove that, so that no check stands between two loads.
        let limit = |len: usize, span: usize| u32::try_from(len.saturating_sub(span)).unwrap_or(u32::MAX);
        let (step_count, last_band) = (limit(self.lanes.len(), 0), limit(x.len(), width));
        let (space, rows) = (y.space().clone(), y.len());
        space.parallel_for(
            "spmv",
            [0..self.slices.len(), 0..width],
            kernel!(|[slice, lane]| {
                let Slice { first_step, end, is_banded } = self.slices[slice];
                let (steps, mut sum) = (first_step as usize..end.min(step_count) as usize, T::ZERO);
                if is_banded != 0 {
                    for step in steps {
                        sum = values[[step, lane]]
                            .times_plus(x[self.diagonals[step].min(last_band) as usize + lane], sum);
                    }
                } else {
                    for step in steps {
                        let column = self.columns[[step, lane]];
                        sum = values[[step, lane]].times_plus(x[column as usize], sum);
                    }
                }
                let (place, is_sorted) = (slice * width + lane, !self.order.is_empty());
                // A lane at rest multiplies zero by some element, which gives NaN unless that is finite.
                if is_nan(sum) & (place < rows) {
                    sum = sum_of_row.call(if place < self.order.len() { self.order[place] as usize } else { place });
                }
                if is_sorted {
                    if place < self.order.len() {
                        let row = self.order[place] as usize;
                        y[row] = combine(alpha, sum, beta, || y[row]);
                    }
                } else if place < rows {
                    y[place] = combine(alpha, sum, beta, || y[place]);
                }
            }),
        )
    }
}

/// The short rows, by slice and lane.
#[derive(Clone, Copy, Capture)]
struct Rows<'a> {
    starts: &'a ViewRef<u32, 1>,
    order: &'a ViewRef<u32, 1>,
    width: usize,
}

#[function]
impl Rows<'_> {
    /// A row's first entry, and its length.
    fn extent(&self, slice: usize, lane: usize) -> (usize, usize) {
        let place = slice * self.width + lane;
        if place + 1 >= self.starts.len() {
            return (0, 0);
        }
        let row = if place < self.order.len() { self.order[place] as usize } else { place };
        (self.starts[row] as usize, short_length(self.starts, row))
    }

    fn longest(&self, slice: usize) -> usize {
        (0..self.width).fold(0, |longest, lane| longest.max(self.extent(slice, lane).1))
    }

    /// Passes the steps that a slice would have as a banded one to `take`, and gives their number. It gives `None`, part
    /// way, if they would take more room than indices do, or if a diagonal leaves the matrix.
    fn each_diagonal(
        &self,
        columns: &ViewRef<u32, 1>,
        column_count: usize,
        slice: usize,
        mut take: impl FnMut(usize, u32, u32),
    ) -> Option<usize> {
        let (mut next, mut ends) = ([0; WIDE], [0; WIDE]);
        for lane in 0..self.width {
            let (start, len) = self.extent(slice, lane);
            (next[lane], ends[lane]) = (start, start + len);
        }
        for count in 0..=self.longest(slice) * 3 / 2 {
            let (mut lowest, mut lanes) = (i64::MAX, 0u32);
            for lane in 0..self.width {
                if next[lane] < ends[lane] {
                    let column = columns[next[lane]] as i64 - lane as i64;
                    if column < lowest {
                        (lowest, lanes) = (column, 0);
                    }
                    lanes |= ((column == lowest) as u32) << lane;
                }
            }
            if lanes == 0 {
                return Some(count);
            }
            if lowest < 0 || lowest as usize + self.width > column_count {
                break;
            }
            take(count, lanes, lowest as u32);
            for lane in 0..self.width {
                next[lane] += (lanes >> lane & 1) as usize;
            }
        }
        None
    }
}

/// The order of the rows, which is empty if their own will do.
fn choose_order(starts: &ViewRef<u32, 1>, width: usize) -> Result<View<u32, 1>> {
    let (space, count) = (starts.space(), starts.len() - 1);
    let entries = space.parallel_reduce("count entries", 0..count, Sum, kernel!(|row| short_length(starts, row)))?;
    let mut order = View::zeros(space, "order", [0])?;
    for window in WINDOWS {
        let rows = Rows { starts, order: &order, width };
        let steps = space.parallel_reduce(
            "count steps",
            0..count.div_ceil(width),
            Sum,
            kernel!(|slice| rows.longest(slice)),
        )?;
        if (steps * width) as f64 <= MOST_SLOTS_PER_ENTRY * entries as f64 {
            break;
        }
        const { assert!(LONGEST_SHORT < WINDOWS[0]) };
        let key = kernel!(|row: usize| (row / window * window + short_length(starts, row)) as u32);
        order = space.parallel_map("order", 0..count as u32, kernel!(|row| row))?;
        sort_by_key(&mut space.parallel_map("row lengths", 0..count, key)?, &mut order)?;
    }
    Ok(order)
}
