//! Making a matrix from triplets, or from its three arrays.

use einkorn_core::{Min, Result, Space, Sum, View, ViewRef};
use einkorn_extras::algorithms::{lower_bound, reduce_by_key, sort_by_key};
use einkorn_macros::kernel;

use super::{Csr, row_of};
use crate::error::{invalid, require_shape};
use crate::scalar::Scalar;

/// The most rows, columns or entries.
pub(crate) const MOST: usize = u32::MAX as usize;
const ASSEMBLE: &str = "assemble a matrix";

impl<T: Scalar> Csr<T> {
    /// Assembles a matrix in the space of `values`, from triplets in any order. Those of one place are summed, in an
    /// order that depends on the triplets alone. Zeros are kept.
    ///
    /// ```
    /// use einkorn::linalg::Csr;
    /// use einkorn::prelude::*;
    ///
    /// // Each of three springs adds four terms.
    /// let space = einkorn::default_space()?;
    /// let rows = space.parallel_map("rows", 0..12u32, kernel!(|t| t / 4 + t % 2))?;
    /// let columns = space.parallel_map("columns", 0..12u32, kernel!(|t| t / 4 + t / 2 % 2))?;
    /// let values = space.parallel_map("values", 0..12, kernel!(|t| if rows[t] == columns[t] { 1.0 } else { -1.0 }))?;
    /// let a = Csr::from_triplets([4, 4], &rows, &columns, &values)?;
    /// assert_eq!(a.diagonal()?.to_vec()?, [1.0, 2.0, 2.0, 1.0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the views differ in length or memory, a triplet lies outside `shape`, or there are 2^32 or more rows, columns
    /// or entries.
    pub fn from_triplets(
        shape: [usize; 2],
        rows: &ViewRef<u32, 1>,
        columns: &ViewRef<u32, 1>,
        values: &ViewRef<T, 1>,
    ) -> Result<Self> {
        require_size(ASSEMBLE, shape, 0)?;
        require_shape(ASSEMBLE, rows, values.shape())?;
        require_shape(ASSEMBLE, columns, values.shape())?;
        let (space, mut keys) = (values.space(), keys_of(values.space(), shape, rows, columns)?);
        let mut values = values.to_space(space)?;
        sort_by_key(&mut keys, &mut values)?;
        let (keys, values) = reduce_by_key(&keys, &values, Sum)?;
        require_size(ASSEMBLE, shape, keys.len())?;
        let (row_starts, columns) = pattern_of(shape[0], &keys)?;
        Ok(Self::new(shape, row_starts, columns, values))
    }

    /// As [`from_triplets`](Self::from_triplets), from the host's `(row, column, value)`. [`Csr`] has an example.
    ///
    /// # Errors
    ///
    /// As for `from_triplets`.
    pub fn from_entries(
        space: &Space,
        shape: [usize; 2],
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self> {
        require_size(ASSEMBLE, shape, 0)?;
        let (mut rows, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (row, column, value) in entries {
            if row >= shape[0] || column >= shape[1] {
                return Err(outside(values.len(), [row, column], shape));
            }
            rows.push(row as u32);
            columns.push(column as u32);
            values.push(value);
        }
        let len = [values.len()];
        let (rows, columns) =
            (View::from_vec(space, "rows", len, rows)?, View::from_vec(space, "columns", len, columns)?);
        Self::from_triplets(shape, &rows, &columns, &View::from_vec(space, "values", len, values)?)
    }

    /// Takes over three arrays that are in compressed row form already.
    ///
    /// ```
    /// use einkorn::linalg::Csr;
    /// use einkorn::prelude::*;
    ///
    /// let space = einkorn::default_space()?;
    /// let count = |label, end| space.parallel_map(label, 0..end, kernel!(|i: u32| i));
    /// let values = View::from_slice(&space, "values", [2], &[3.0, 4.0])?;
    /// let a = Csr::from_parts([2, 2], count("row starts", 3)?, count("columns", 2)?, values)?;
    /// assert_eq!(a.diagonal()?.to_vec()?, [3.0, 4.0]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless `row_starts` rises from 0 to the number of entries, and each row's columns ascend and lie inside `shape`.
    pub fn from_parts(
        shape: [usize; 2],
        row_starts: View<u32, 1>,
        columns: View<u32, 1>,
        values: View<T, 1>,
    ) -> Result<Self> {
        require_size(ASSEMBLE, shape, values.len())?;
        require_shape(ASSEMBLE, &row_starts, [shape[0] + 1])?;
        require_shape(ASSEMBLE, &columns, values.shape())?;
        check_pattern(values.space(), shape, &row_starts, &columns)?;
        Ok(Self::new(shape, row_starts, columns, values))
    }
}

pub(crate) fn require_size(doing: &str, [rows, columns]: [usize; 2], entries: usize) -> Result<()> {
    match [(rows, "rows"), (columns, "columns"), (entries, "entries")].into_iter().find(|&(count, _)| count > MOST) {
        Some((count, what)) => Err(invalid(doing, format_args!("it has {count} {what}, and the most is {MOST}"))),
        None => Ok(()),
    }
}

fn outside(entry: usize, place: [usize; 2], shape: [usize; 2]) -> einkorn_core::Error {
    invalid(ASSEMBLE, format_args!("entry {entry} is at {place:?}, outside the shape {shape:?}"))
}

fn element(view: &ViewRef<u32, 1>, index: usize) -> Result<usize> {
    Ok(view.slice(index)?.to_vec()?[0] as usize)
}

/// Numbers that sort as the places do in row-major order.
fn keys_of(
    space: &Space,
    shape: [usize; 2],
    rows: &ViewRef<u32, 1>,
    columns: &ViewRef<u32, 1>,
) -> Result<View<u64, 1>> {
    let stray = kernel!(|i: usize| if rows[i] as usize >= shape[0] || columns[i] as usize >= shape[1] {
        i
    } else {
        usize::MAX
    });
    match space.parallel_reduce("check triplets", 0..rows.len(), Min, stray)? {
        usize::MAX => {
            space.parallel_map("places", 0..rows.len(), kernel!(|i| (rows[i] as u64) << 32 | columns[i] as u64))
        }
        at => Err(outside(at, [element(rows, at)?, element(columns, at)?], shape)),
    }
}

/// The row starts and the columns, from sorted keys.
fn pattern_of(rows: usize, keys: &ViewRef<u64, 1>) -> Result<(View<u32, 1>, View<u32, 1>)> {
    let space = keys.space();
    let starts = lower_bound(keys, &space.parallel_map("first places", 0..=rows as u64, kernel!(|row| row << 32))?)?;
    Ok((
        space.parallel_map("row starts", 0..=rows, kernel!(|row| starts[row] as u32))?,
        space.parallel_map("columns", 0..keys.len(), kernel!(|at| keys[at] as u32))?,
    ))
}

fn check_pattern(space: &Space, shape: [usize; 2], starts: &ViewRef<u32, 1>, columns: &ViewRef<u32, 1>) -> Result<()> {
    let (rows, count) = (shape[0], columns.len());
    let bad_start = kernel!(|row: usize| {
        let follows = if row == 0 { starts[0] == 0 } else { starts[row] >= starts[row - 1] };
        if follows && (row < rows || starts[row] as usize == count) { usize::MAX } else { row }
    });
    let row = space.parallel_reduce("check row starts", 0..=rows, Min, bad_start)?;
    if row != usize::MAX {
        let why = format!("row start {row} is {}, but they must rise from 0 to {count}", element(starts, row)?);
        return Err(invalid(ASSEMBLE, why));
    }
    let bad_column = kernel!(|at: usize| {
        let ascends = at == 0 || columns[at - 1] < columns[at] || starts[row_of(starts, at)] as usize == at;
        if ascends && (columns[at] as usize) < shape[1] { usize::MAX } else { at }
    });
    let at = space.parallel_reduce("check columns", 0..count, Min, bad_column)?;
    if at == usize::MAX {
        return Ok(());
    }
    let why = match element(columns, at)? {
        column if column >= shape[1] => format!("entry {at} is in column {column}, outside the shape {shape:?}"),
        column => format!("entry {at} is in column {column}, but a row's columns must ascend; use `from_triplets`"),
    };
    Err(invalid(ASSEMBLE, why))
}
