//! The rows that would hold up their neighbours in a product. Each is cut into chunks, whose sums are then added up.

use einkorn_core::{Body, Kernel, Result, Space, Sum, Team, TeamThreadRange, ThreadVectorRange, View, ViewRef};
use einkorn_macros::{function, kernel};

use crate::scalar::Scalar;

/// These three set the order of a row's sum.
pub(super) const LONGEST_SHORT: usize = 127;
const CHUNK: u32 = 512;
const LANES: usize = 32;

const SUMS_PER_TEAM: usize = 4;

pub(super) struct LongRows {
    /// For each: its number, its first chunk, and the end of its chunks.
    pub(super) rows: View<[u32; 3], 1>,
    /// For each: its first entry, and the end of its entries.
    pub(super) chunks: View<[u32; 2], 1>,
}

/// The length of a short row, or zero for a long one.
#[function]
pub(super) fn short_length(starts: &ViewRef<u32, 1>, row: usize) -> usize {
    let len = (starts[row + 1] - starts[row]) as usize;
    if len > LONGEST_SHORT { 0 } else { len }
}

impl LongRows {
    /// Gives `None` if there are none.
    pub(super) fn new(starts: &ViewRef<u32, 1>) -> Result<Option<Self>> {
        let (space, all) = (starts.space(), 0..starts.len() - 1);
        let counts = kernel!(|row: usize| {
            let len = starts[row + 1] - starts[row];
            if len as usize > LONGEST_SHORT { [1, len.div_ceil(CHUNK)] } else { [0, 0] }
        });
        let [row_count, chunk_count] = space.parallel_reduce("count long rows", all.clone(), Sum, counts)?;
        if row_count == 0 {
            return Ok(None);
        }
        let mut rows = View::<[u32; 3], 1>::zeros(space, "long rows", [row_count as usize])?;
        let mut chunks = View::<[u32; 2], 1>::zeros(space, "chunks", [chunk_count as usize])?;
        space.parallel_scan(
            "cut long rows",
            all,
            Sum,
            counts,
            kernel!(|row, prefix| {
                let ([place, first], [_, end]) = (prefix.exclusive, prefix.inclusive);
                if first < end {
                    rows[place as usize] = [row as u32, first, end];
                }
                for chunk in first..end {
                    let start = starts[row] + (chunk - first) * CHUNK;
                    chunks[chunk as usize] = [start, start + CHUNK.min(starts[row + 1] - start)];
                }
            }),
        )?;
        Ok(Some(Self { rows, chunks }))
    }

    /// Adds `alpha` times the sum of each row's terms to its element of `y`. `term` takes an entry's index.
    pub(super) fn add<T: Scalar>(
        &self,
        alpha: T,
        term: Kernel<usize, T, impl Body>,
        y: &mut ViewRef<T, 1>,
    ) -> Result<()> {
        let (Self { rows, chunks }, space) = (self, &y.space().clone());
        let mut sums = View::<T, 1>::zeros(space, "sums of chunks", chunks.shape())?;
        let store = kernel!(|chunk: usize, sum: T| sums[chunk] = sum);
        sum_each(space, "spmv of chunks", chunks.len(), kernel!(|chunk| chunks[chunk]), term, store)?;
        let range = kernel!(|long: usize| [rows[long][1], rows[long][2]]);
        let store = kernel!(|long: usize, sum: T| y[rows[long][0] as usize] += alpha * sum);
        sum_each(space, "spmv of long rows", rows.len(), range, kernel!(|chunk| sums[chunk]), store)
    }
}

fn sum_each<T: Scalar>(
    space: &Space,
    label: &str,
    count: usize,
    range: Kernel<usize, [u32; 2], impl Body>,
    term: Kernel<usize, T, impl Body>,
    store: Kernel<(usize, T), (), impl Body>,
) -> Result<()> {
    space.parallel_for(
        label,
        Team::new(count.div_ceil(SUMS_PER_TEAM)).team_size(SUMS_PER_TEAM).vector_length(LANES),
        kernel!(|team| {
            let first = team.league_rank() * SUMS_PER_TEAM;
            team.parallel_for(TeamThreadRange(first..count.min(first + SUMS_PER_TEAM)), |item| {
                let [start, end] = range.call(item);
                store.call(
                    item,
                    team.parallel_reduce(ThreadVectorRange(start as usize..end as usize), Sum, |at| term.call(at)),
                );
            });
        }),
    )
}
