//! The matrices of the rows. `peers/linalg/matrices.hpp` makes the same ones.

use einkorn::Result;
use einkorn::linalg::Csr;
use einkorn::prelude::*;

use crate::common::random::{bits, uniform};

/// A node of a mesh is joined to each of its 26 neighbours with this chance, which gives about as many as tetrahedra do.
const JOINED: f64 = 0.55;

#[derive(Clone, Copy, Value)]
pub enum Pattern {
    /// Poisson's equation on a cube, with the 6 nearest neighbours.
    Star { edge: usize },
    /// All 26 neighbours.
    Cube { edge: usize },
    /// Some of those, at random, with a dense block for each pair of nodes.
    Mesh { edge: usize, unknowns: usize },
    /// One row in `k²` has over `4 k` entries, which lie anywhere.
    PowerLaw { rows: usize },
    /// One row in `k` has over `k` entries, up to a quarter of the columns.
    Hubs { rows: usize },
}

#[einkorn::function]
impl Pattern {
    fn rows(self) -> usize {
        match self {
            Pattern::Star { edge } | Pattern::Cube { edge } => edge * edge * edge,
            Pattern::Mesh { edge, unknowns } => edge * edge * edge * unknowns,
            Pattern::PowerLaw { rows } | Pattern::Hubs { rows } => rows,
        }
    }

    /// Calls `take` with the place in the row and the column of each entry, and gives their number.
    fn each_column(self, row: usize, mut take: impl FnMut(usize, usize)) -> usize {
        let (edge, unknowns) = match self {
            Pattern::Star { edge } | Pattern::Cube { edge } => (edge, 1),
            Pattern::Mesh { edge, unknowns } => (edge, unknowns),
            Pattern::PowerLaw { rows } | Pattern::Hubs { rows } => {
                let chance = 1.0 - uniform(2, row);
                let wanted = if matches!(self, Pattern::Hubs { .. }) { 1.0 / chance } else { 4.0 / chance.sqrt() };
                let len = (wanted as usize).min(rows / 4);
                for k in 0..len {
                    take(k, k * (rows / len) + bits(3, row * 64 + k) as usize % (rows / len));
                }
                return len;
            }
        };
        let (node, mut len) = (row / unknowns, 0);
        for which in 0..27 {
            let steps = [which / 9, which / 3 % 3, which % 3];
            let at = [node / edge / edge + steps[0], node / edge % edge + steps[1], node % edge + steps[2]];
            if (0..3).any(|axis| at[axis] == 0 || at[axis] > edge) {
                continue;
            }
            let other = ((at[0] - 1) * edge + at[1] - 1) * edge + at[2] - 1;
            let is_joined = match self {
                Pattern::Star { .. } => (0..3).map(|axis| steps[axis].abs_diff(1)).sum::<usize>() <= 1,
                Pattern::Mesh { .. } => which == 13 || uniform(2, node.min(other) * 27 + which.abs_diff(13)) < JOINED,
                _ => true,
            };
            for unknown in 0..if is_joined { unknowns } else { 0 } {
                take(len, other * unknowns + unknown);
                len += 1;
            }
        }
        len
    }
}

impl Pattern {
    pub fn matrix(self, space: &Space) -> Result<Csr<f64>> {
        let rows = self.rows();
        let length = kernel!(|row: usize| if row < rows { self.each_column(row, |_, _| ()) as u32 } else { 0 });
        let mut starts = space.parallel_map("row starts", 0..=rows, length)?;
        let count = einkorn::algorithms::exclusive_scan(&mut starts, Sum)? as usize;
        let (mut columns, mut values) =
            (View::zeros(space, "columns", [count])?, View::zeros(space, "values", [count])?);
        space.parallel_for(
            "fill",
            0..rows,
            kernel!(|row| {
                self.each_column(row, |k, column| {
                    let (at, poisson) = (starts[row] as usize + k, if column == row { 6.0 } else { -1.0 });
                    columns[at] = column as u32;
                    values[at] = if matches!(self, Pattern::Star { .. }) { poisson } else { uniform(4, at) };
                });
            }),
        )?;
        Csr::from_parts([rows, rows], starts, columns, values)
    }
}
