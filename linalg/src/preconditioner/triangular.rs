//! Solves with a sparse triangle. The rows of one *level* depend only on those of earlier levels.

use std::ops::Range;

use einkorn_core::{Result, Space, Team, TeamThreadRange, View, ViewRef};
use einkorn_macros::kernel;
use sprs::CsMat;

use crate::scalar::Scalar;

/// A level of more rows than this gets a launch. One team takes each run of narrower ones. It changes no result.
const WIDEST_SHARED_LEVEL: usize = 1024;
const TEAM_SIZE: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Triangle {
    UnitLower,
    Upper,
}

/// Its rows are stored by level.
pub(super) struct Triangular<T> {
    /// The number of each row, and the inverse of its diagonal element.
    rows: View<u32, 1>,
    inverses: View<T, 1>,
    /// The entries beside the diagonal.
    starts: View<u32, 1>,
    columns: View<u32, 1>,
    values: View<T, 1>,
    /// The place of each level's first row, and then the number of rows.
    levels: View<usize, 1>,
    stages: Vec<Stage>,
}

enum Stage {
    /// The places of one level's rows.
    Wide(Range<usize>),
    /// Some levels.
    Narrow(Range<usize>),
}

impl<T: Scalar> Triangular<T> {
    /// Takes one triangle of a matrix, which has all of its diagonal.
    pub(super) fn new(space: &Space, matrix: &CsMat<T>, triangle: Triangle) -> Result<Self> {
        let (len, is_upper) = (matrix.rows(), triangle == Triangle::Upper);
        let beside = |row: usize| {
            let all = matrix.indptr().outer_inds_sz(row);
            all.filter(move |&at| if is_upper { matrix.indices()[at] > row } else { matrix.indices()[at] < row })
        };
        let mut level_of = vec![0; len];
        for row in (0..len).map(|k| if is_upper { len - 1 - k } else { k }) {
            level_of[row] = beside(row).map(|at| level_of[matrix.indices()[at]] + 1).max().unwrap_or(0);
        }
        let mut rows: Vec<_> = (0..len).collect();
        rows.sort_by_key(|&row| level_of[row]);

        let (mut levels, mut stages) = (vec![0], Vec::new());
        for (level, members) in rows.chunk_by(|&a, &b| level_of[a] == level_of[b]).enumerate() {
            levels.push(levels[level] + members.len());
            match stages.last_mut() {
                _ if members.len() > WIDEST_SHARED_LEVEL => stages.push(Stage::Wide(levels[level]..levels[level + 1])),
                Some(Stage::Narrow(run)) => run.end += 1,
                _ => stages.push(Stage::Narrow(level..level + 1)),
            }
        }
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for &row in &rows {
            entries.extend(beside(row));
            starts.push(entries.len() as u32);
        }
        let inverse = |row: usize| if is_upper { T::ONE.divided_by(matrix[[row, row]]) } else { T::ONE };
        Ok(Self {
            rows: View::from_fn(space, "rows", [len], |[place]| rows[place] as u32)?,
            inverses: View::from_fn(space, "inverse pivots", [len], |[place]| inverse(rows[place]))?,
            starts: View::from_vec(space, "row starts", [len + 1], starts)?,
            columns: View::from_fn(space, "columns", [entries.len()], |[k]| matrix.indices()[entries[k]] as u32)?,
            values: View::from_fn(space, "values", [entries.len()], |[k]| matrix.data()[entries[k]])?,
            levels: View::from_vec(space, "levels", [levels.len()], levels)?,
            stages,
        })
    }

    /// Replaces the right side `x` with the solution.
    pub(super) fn solve(&self, x: &mut ViewRef<T, 1>) -> Result<()> {
        let (Self { rows, inverses, starts, columns, values, levels, stages }, space) = (self, x.space().clone());
        let substitute = kernel!(|place: usize| {
            let (row, entries) = (rows[place] as usize, starts[place] as usize..starts[place + 1] as usize);
            let sum = entries.fold(x[row], |sum, at| sum - values[at] * x[columns[at] as usize]);
            x[row] = sum * inverses[place];
        });
        stages.iter().try_for_each(|stage| match *stage {
            Stage::Wide(ref places) => space.parallel_for("substitute", places.clone(), substitute),
            Stage::Narrow(Range { start, end }) => space.parallel_for(
                "substitute levels",
                Team::new(1).team_size(TEAM_SIZE),
                kernel!(|team| {
                    for level in start..end {
                        team.parallel_for(TeamThreadRange(levels[level]..levels[level + 1]), |place| {
                            substitute.call(place)
                        });
                    }
                }),
            ),
        })
    }
}
