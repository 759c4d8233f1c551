//! The prolongator of smoothed aggregation.

use einkorn_core::{Result, Sum, View, ViewRef};
use einkorn_extras::algorithms::exclusive_scan;
use einkorn_macros::kernel;

use crate::scalar::{Scalar, narrow};
use crate::sparse::Csr;

const NONE: u32 = u32::MAX;

/// Groups strongly coupled unknowns, and smooths the indicator function of each group by a step of Jacobi's method.
/// An entry is *strong* if it is at least `threshold` times the geometric mean of its two diagonal elements.
pub(super) fn prolongator<T: Scalar>(
    a: &Csr<T>,
    inverse_diagonal: &ViewRef<T, 1>,
    radius: f64,
    threshold: f64,
) -> Result<Csr<T>> {
    let (space, [len, _]) = (a.space(), a.shape());
    let step = jacobi_step(a, inverse_diagonal, narrow(4.0 / 3.0 / radius), narrow(threshold))?;
    let (mut groups, count) = aggregate(&step.row_starts().to_vec()?, &step.columns().to_vec()?);
    let ends = groups.iter().scan(0, |end, &group| {
        *end += u32::from(group != NONE);
        Some(*end)
    });
    let starts = View::from_vec(space, "row starts", [len + 1], std::iter::once(0).chain(ends).collect())?;
    groups.retain(|&group| group != NONE);
    let ones = View::from_fn(space, "ones", [groups.len()], |_| T::ONE)?;
    step.multiply_matrix(&Csr::new(
        [len, count],
        starts,
        View::from_vec(space, "aggregates", [groups.len()], groups)?,
        ones,
    ))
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
