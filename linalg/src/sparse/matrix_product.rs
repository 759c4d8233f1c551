//! A product of two sparse matrices.
//!
//! A thread makes one row of the result, in a hash table of its own. A row with too many terms for one thread is cut
//! into pieces, which are multiplied as rows are, and then summed as triplets.

use einkorn_core::{Max, Result, Sum, View, ViewRef};
use einkorn_extras::algorithms::{copy_if, exclusive_scan, gather, lower_bound};
use einkorn_macros::{Capture, function, kernel};

use super::transpose::rows_of_entries;
use super::{Csr, require_size};
use crate::error::invalid;
use crate::scalar::Scalar;

/// A row is cut only if it has more terms than this, and more than one in `MOST_CUTS` of all.
const LONGEST_UNCUT: usize = 1 << 14;
const MOST_CUTS: usize = 1 << 12;
/// Rows are made in batches whose tables have about this many slots in all.
const BATCH_SLOTS: usize = 1 << 23;
const MULTIPLY: &str = "multiply two matrices";

impl<T: Scalar> Csr<T> {
    /// The product `A B`, as a new matrix. It keeps the entries whose terms cancel.
    ///
    /// ```
    /// use einkorn::linalg::Csr;
    ///
    /// let a = Csr::from_entries(&einkorn::default_space()?, [2, 2], [(0, 0, 1.0), (0, 1, 2.0), (1, 1, 3.0)])?;
    /// assert_eq!(a.multiply_matrix(&a)?.to_entries()?, [(0, 0, 1.0), (0, 1, 8.0), (1, 1, 9.0)]);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the shapes do not match, the matrices differ in memory, or the product has 2^32 entries or does not fit.
    pub fn multiply_matrix(&self, b: &Self) -> Result<Self> {
        if self.shape[1] != b.shape[0] {
            return Err(invalid(MULTIPLY, format_args!("their shapes are {:?} and {:?}", self.shape, b.shape)));
        }
        let shape = [self.shape[0], b.shape[1]];
        let terms = terms_before(&self.columns, &b.row_starts)?;
        let Some(pieces) = Pieces::new(&self.row_starts, &terms)? else {
            return self.multiply_rows(&self.row_starts, &terms, b);
        };
        let parts = self.multiply_rows(&pieces.starts, &terms, b)?;
        let rows = pieces.rows_of(&parts.row_starts, parts.entry_count())?;
        Self::from_triplets(shape, &rows, &parts.columns, &parts.values)
    }

    /// The product, if this matrix's rows began at `starts`.
    fn multiply_rows(&self, starts: &ViewRef<u32, 1>, terms: &ViewRef<usize, 1>, b: &Self) -> Result<Self> {
        let (space, shape) = (self.space(), [starts.len() - 1, b.shape[1]]);
        let Batches { offsets, bounds, slots } = Batches::new(starts, terms, shape[1])?;
        let mut tables = Tables {
            places: View::zeros(space, "hash tables", [slots])?,
            columns: View::zeros(space, "columns of rows", [slots])?,
            values: View::<T, 1>::zeros(space, "values of rows", [slots])?,
        };
        let mut row_starts = View::<u32, 1>::zeros(space, "row starts", [shape[0] + 1])?;
        let (mut made, mut count) = (Vec::new(), 0);
        for batch in bounds.windows(2) {
            let (first, end) = (batch[0], batch[1]);
            let mut lengths = View::<usize, 1>::zeros(space, "row lengths", [end - first + 1])?;
            space.parallel_for(
                "spgemm",
                first..end,
                kernel!(|row| {
                    let mut table = (&mut tables).open(offsets[row] - offsets[first], offsets[row + 1] - offsets[row]);
                    for at in starts[row] as usize..starts[row + 1] as usize {
                        let (inner, factor) = (self.columns[at] as usize, self.values[at]);
                        for other in b.row_starts[inner] as usize..b.row_starts[inner + 1] as usize {
                            (&mut tables).add(&mut table, b.columns[other], factor * b.values[other]);
                        }
                    }
                    (&mut tables).sort(table);
                    lengths[row - first] = table.len;
                }),
            )?;
            let len = exclusive_scan(&mut lengths, Sum)?;
            require_size(MULTIPLY, shape, count + len)?;
            let mut columns = View::<u32, 1>::zeros(space, "columns", [len])?;
            let mut values = View::<T, 1>::zeros(space, "values", [len])?;
            space.parallel_for(
                "pack rows",
                first..end,
                kernel!(|row| {
                    let (from, start, end) =
                        (offsets[row] - offsets[first], lengths[row - first], lengths[row - first + 1]);
                    row_starts[row + 1] = (count + end) as u32;
                    for k in 0..end - start {
                        columns[start + k] = tables.columns[from + k];
                        values[start + k] = tables.values[from + k];
                    }
                }),
            )?;
            made.push((count..count + len, columns, values));
            count += len;
        }
        drop(tables);
        let (mut columns, mut values) =
            (View::zeros(space, "columns", [count])?, View::zeros(space, "values", [count])?);
        for (range, some_columns, some_values) in made {
            columns.slice_mut(range.clone())?.copy_from(&some_columns)?;
            values.slice_mut(range)?.copy_from(&some_values)?;
        }
        Ok(Self::new(shape, row_starts, columns, values))
    }
}

/// For each entry of the left factor, and for their end, the number of terms that the entries before it give.
fn terms_before(columns: &ViewRef<u32, 1>, starts: &ViewRef<u32, 1>) -> Result<View<usize, 1>> {
    let count = kernel!(|at: usize| {
        if at < columns.len() { (starts[columns[at] as usize + 1] - starts[columns[at] as usize]) as usize } else { 0 }
    });
    let mut terms = columns.space().parallel_map("count terms", 0..=columns.len(), count)?;
    exclusive_scan(&mut terms, Sum)?;
    Ok(terms)
}

#[function]
fn terms_of(starts: &ViewRef<u32, 1>, terms: &ViewRef<usize, 1>, row: usize) -> usize {
    terms[starts[row + 1] as usize] - terms[starts[row] as usize]
}

/// The left factor's rows, with the long ones cut.
struct Pieces {
    /// The first entry of each piece, and then the number of entries.
    starts: View<u32, 1>,
    row_of_entry: View<u32, 1>,
}

impl Pieces {
    /// Gives `None` if no row needs a cut.
    fn new(starts: &ViewRef<u32, 1>, terms: &ViewRef<usize, 1>) -> Result<Option<Self>> {
        let (space, count) = (starts.space(), terms.len() - 1);
        let of_row = kernel!(|row: usize| (terms_of(starts, terms, row), terms_of(starts, terms, row)));
        let (total, most) = space.parallel_reduce("terms of rows", 0..starts.len() - 1, (Sum, Max), of_row)?;
        let limit = LONGEST_UNCUT.max(total / MOST_CUTS);
        if most <= limit {
            return Ok(None);
        }
        let rows = rows_of_entries(starts, count)?;
        let starts_piece = kernel!(|at: u32| {
            let at = at as usize;
            at == 0 || at == count || rows[at - 1] != rows[at] || {
                let base = terms[starts[rows[at] as usize] as usize];
                (terms[at - 1] - base) / limit != (terms[at] - base) / limit
            }
        });
        let entries = space.parallel_map("entries", 0..=count as u32, kernel!(|at| at))?;
        Ok(Some(Self { starts: copy_if(&entries, starts_piece)?, row_of_entry: rows }))
    }

    /// The true row of each entry of a product that has a row for each piece.
    fn rows_of(&self, product_starts: &ViewRef<u32, 1>, count: usize) -> Result<View<u32, 1>> {
        let (pieces, Self { starts, row_of_entry }) = (rows_of_entries(product_starts, count)?, self);
        let row = kernel!(|at: usize| row_of_entry[starts[pieces[at] as usize] as usize]);
        pieces.space().parallel_map("rows", 0..count, row)
    }
}

struct Batches {
    /// For each row, and for their end, the slots of the rows before it.
    offsets: View<usize, 1>,
    /// The first row of each batch, and then the number of rows.
    bounds: Vec<usize>,
    /// The slots of the largest batch.
    slots: usize,
}

impl Batches {
    fn new(starts: &ViewRef<u32, 1>, terms: &ViewRef<usize, 1>, columns: usize) -> Result<Self> {
        let (space, rows) = (starts.space(), starts.len() - 1);
        let slots = kernel!(|row: usize| {
            let most = if row < rows { terms_of(starts, terms, row).min(columns) } else { 0 };
            (most + most / 4).next_power_of_two()
        });
        let mut offsets = space.parallel_map("table sizes", 0..=rows, slots)?;
        let total = exclusive_scan(&mut offsets, Sum)?;
        let marks = View::from_fn(space, "marks", [total.div_ceil(BATCH_SLOTS) + 1], |[batch]| batch * BATCH_SLOTS)?;
        let bounds = lower_bound(&offsets.slice(..rows)?, &marks)?;
        let slots = gather(&offsets, &bounds)?.to_vec()?.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        let mut bounds = bounds.to_vec()?;
        bounds.dedup();
        Ok(Self { offsets, bounds, slots })
    }
}

/// The rows of a batch. Each has the same range of all three views.
#[derive(Capture)]
struct Tables<T: Scalar> {
    /// Open addressing by column. A slot holds zero, or one more than a place in the row's list.
    places: View<u32, 1>,
    /// The lists, in the order in which their columns were met.
    columns: View<u32, 1>,
    values: View<T, 1>,
}

#[derive(Clone, Copy, einkorn_macros::Value)]
struct Table {
    start: usize,
    /// A power of two, and no fewer than the row's columns.
    slots: usize,
    len: usize,
}

#[function]
impl<T: Scalar> Tables<T> {
    fn open(&mut self, start: usize, slots: usize) -> Table {
        for slot in start..start + slots {
            self.places[slot] = 0;
        }
        Table { start, slots, len: 0 }
    }

    fn add(&mut self, table: &mut Table, column: u32, term: T) {
        let mut hash = ((column as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        loop {
            let slot = table.start + (hash & (table.slots - 1));
            let place = self.places[slot] as usize;
            if place == 0 {
                self.columns[table.start + table.len] = column;
                self.values[table.start + table.len] = term;
                table.len += 1;
                self.places[slot] = table.len as u32;
                break;
            }
            if self.columns[table.start + place - 1] == column {
                self.values[table.start + place - 1] += term;
                break;
            }
            hash += 1;
        }
    }

    /// Shell's sort, which for a short list is an insertion sort.
    fn sort(&mut self, table: Table) {
        let mut gap = 1;
        while 9 * gap < table.len {
            gap = 3 * gap + 1;
        }
        while gap > 0 {
            for next in table.start + gap..table.start + table.len {
                let (column, value, mut at) = (self.columns[next], self.values[next], next);
                while at >= table.start + gap && self.columns[at - gap] > column {
                    self.columns[at] = self.columns[at - gap];
                    self.values[at] = self.values[at - gap];
                    at -= gap;
                }
                self.columns[at] = column;
                self.values[at] = value;
            }
            gap /= 3;
        }
    }
}
