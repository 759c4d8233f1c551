//! The next level of smoothed aggregation.

use einkorn_core::{Result, Sum, View, ViewRef};
use einkorn_extras::algorithms::exclusive_scan;
use einkorn_macros::kernel;

use crate::scalar::{Scalar, narrow};
use crate::sparse::Csr;

const NONE: u32 = u32::MAX;

/// A smoothed prolongator is given up if one of its products would have this many terms for each entry of the matrix,
/// or the coarse matrix this many entries. Meshes stay well below both. On a graph in which all nodes are near each
/// other, the coarse matrix would be dense.
const MOST_TERMS: f64 = 16.0;
const MOST_ENTRIES: usize = 2;

/// The coarse matrix `Pᴴ A P`, and its outer factors.
pub(super) struct Coarsening<T> {
    pub(super) restriction: Csr<T>,
    pub(super) prolongator: Csr<T>,
    pub(super) matrix: Csr<T>,
}

impl<T: Scalar> Coarsening<T> {
    /// Groups strongly coupled unknowns, and smooths the indicator function of each group by a step of Jacobi's method.
    /// An entry is *strong* if it is at least `threshold` times the geometric mean of its two diagonal elements.
    pub(super) fn new(a: &Csr<T>, inverse_diagonal: &ViewRef<T, 1>, radius: f64, threshold: f64) -> Result<Self> {
        let step = jacobi_step(a, inverse_diagonal, narrow(4.0 / 3.0 / radius), narrow(threshold))?;
        let indicators = indicators(&step)?;
        let smoothed = step.multiply_matrix(&indicators)?;
        drop(step);
        let per_row = smoothed.entry_count() as f64 / a.shape()[0] as f64;
        let is_affordable =
            |other: &Csr<T>| per_row * other.entry_count() as f64 <= MOST_TERMS * a.entry_count() as f64;
        if is_affordable(a)
            && let Some(half) = Some(a.multiply_matrix(&smoothed)?).filter(is_affordable)
        {
            let coarsening = Self::complete(smoothed, &half)?;
            if coarsening.matrix.entry_count() <= MOST_ENTRIES * a.entry_count() {
                return Ok(coarsening);
            }
        }
        let half = a.multiply_matrix(&indicators)?;
        Self::complete(indicators, &half)
    }

    /// `half` is `A P`.
    fn complete(prolongator: Csr<T>, half: &Csr<T>) -> Result<Self> {
        let restriction = prolongator.adjoint()?;
        Ok(Self { matrix: restriction.multiply_matrix(half)?, restriction, prolongator })
    }
}

/// A column for each group of a graph's nodes, with ones at its members.
fn indicators<T: Scalar>(graph: &Csr<T>) -> Result<Csr<T>> {
    let (space, [len, _]) = (graph.space(), graph.shape());
    let (mut groups, count) = aggregate(&graph.row_starts().to_vec()?, &graph.columns().to_vec()?);
    let ends = groups.iter().scan(0, |end, &group| {
        *end += u32::from(group != NONE);
        Some(*end)
    });
    let starts = View::from_vec(space, "row starts", [len + 1], std::iter::once(0).chain(ends).collect())?;
    groups.retain(|&group| group != NONE);
    let ones = View::from_fn(space, "ones", [groups.len()], |_| T::ONE)?;
    Ok(Csr::new([len, count], starts, View::from_vec(space, "aggregates", [groups.len()], groups)?, ones))
}

/// `I - weight D⁻¹ A`, with each weak entry moved to the diagonal, which keeps the sums of the rows.
fn jacobi_step<T: Scalar>(
    a: &Csr<T>,
    inverse_diagonal: &ViewRef<T, 1>,
    weight: T::Real,
    threshold: T::Real,
) -> Result<Csr<T>> {
    let (space, [len, _], starts, columns, values) = (a.space(), a.shape(), a.row_starts(), a.columns(), a.values());
    let roots = space.parallel_map("roots", 0..len, kernel!(|i| inverse_diagonal[i].modulus().sqrt()))?;
    let is_kept = kernel!(|row: usize, at: usize| {
        let column = columns[at] as usize;
        column == row || values[at].modulus() * (roots[row] * roots[column]) >= threshold
    });
    let count = kernel!(|row: usize| {
        let entries = starts[row] as usize..starts[len.min(row + 1)] as usize;
        entries.map(|at| is_kept.call(row, at) as u32).sum::<u32>()
    });
    let mut new_starts = space.parallel_map("row starts", 0..=len, count)?;
    let total = [exclusive_scan(&mut new_starts, Sum)? as usize];
    let (mut new_columns, mut new_values) =
        (View::<u32, 1>::zeros(space, "columns", total)?, View::<T, 1>::zeros(space, "values", total)?);
    space.parallel_for(
        "jacobi step",
        0..len,
        kernel!(|row| {
            let factor = -inverse_diagonal[row].scaled(weight);
            let (mut next, mut diagonal, mut rest) = (new_starts[row] as usize, 0, T::ONE);
            for at in starts[row] as usize..starts[row + 1] as usize {
                if !is_kept.call(row, at) {
                    rest += factor * values[at];
                    continue;
                }
                if columns[at] as usize == row {
                    diagonal = next;
                }
                (new_columns[next], new_values[next]) = (columns[at], factor * values[at]);
                next += 1;
            }
            new_values[diagonal] += rest;
        }),
    )?;
    Ok(Csr::new([len, len], new_starts, new_columns, new_values))
}

/// The group of each node of a graph, and the number of groups. Each node is among its own neighbours, and one that has no
/// other gets no group. So every group has two nodes or more.
///
/// This greedy pass is serial. It gives more regular groups than parallel ones do, and so fewer iterations.
fn aggregate(starts: &[u32], columns: &[u32]) -> (Vec<u32>, usize) {
    let neighbours =
        |node: usize| columns[starts[node] as usize..starts[node + 1] as usize].iter().map(|&other| other as usize);
    let (mut cores, mut count) = (vec![NONE; starts.len() - 1], 0);
    for node in 0..cores.len() {
        if neighbours(node).len() > 1 && neighbours(node).all(|other| cores[other] == NONE) {
            neighbours(node).for_each(|other| cores[other] = count);
            count += 1;
        }
    }
    let group = |node: usize| {
        let candidates = std::iter::once(node).chain(neighbours(node));
        candidates.map(|other| cores[other]).find(|&group| group != NONE).unwrap_or(NONE)
    };
    ((0..cores.len()).map(group).collect(), count as usize)
}
