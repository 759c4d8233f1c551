//! An order of the rows that puts large entries on the diagonal, where ILU(0) needs them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use einkorn::linalg::Scalar;
use einkorn::linalg::sprs::CsMat;

/// For each column a row of its own, such that the product of those entries is about the largest. Gives `None` if every
/// choice has a zero, and so the matrix is singular.
///
/// This is the assignment problem, solved by shortest augmenting paths. Costs are whole numbers, so no rounding matters.
pub fn heavy_diagonal<T: Scalar>(a: &CsMat<T>) -> Option<Vec<usize>> {
    // The leading bits of a float rise about as its logarithm does.
    let cost = |value: &T| -((value.parts().iter().map(|part| part.abs()).sum::<f64>().to_bits() >> 48) as i64);
    let entries = |row: usize| {
        let stored = a.indptr().outer_inds_sz(row).filter(|&at| a.data()[at] != T::ZERO);
        stored.map(|at| (a.indices()[at], cost(&a.data()[at])))
    };
    let len = a.rows();
    // A matched column's row and the cost of that entry. A row's entry is always the cheapest of its own, after prices.
    let (mut owners, mut prices) = (vec![None::<(usize, i64)>; len], vec![0; len]);
    let (mut column_of, mut distances, mut reached_by) = (vec![0; len], vec![i64::MAX; len], vec![(0, 0); len]);
    for start in 0..len {
        let (mut queue, mut touched, mut row, mut base) = (BinaryHeap::new(), Vec::new(), start, 0);
        let (mut column, shortest) = loop {
            for (column, cost) in entries(row) {
                let distance = base + cost + prices[column];
                if distance < distances[column] {
                    (distances[column], reached_by[column]) = (distance, (row, cost));
                    touched.push(column);
                    queue.push(Reverse((distance, owners[column].is_some(), column)));
                }
            }
            let mut nearest =
                std::iter::from_fn(|| queue.pop()).map(|Reverse((distance, _, column))| (column, distance));
            let (column, distance) = nearest.find(|&(column, distance)| distance == distances[column])?;
            let Some((owner, cost)) = owners[column] else { break (column, distance) };
            (row, base) = (owner, distance - cost - prices[column]);
        };
        for column in touched {
            prices[column] += shortest - std::mem::replace(&mut distances[column], i64::MAX).min(shortest);
        }
        loop {
            let (row, _) = reached_by[column];
            owners[column] = Some(reached_by[column]);
            column = std::mem::replace(&mut column_of[row], column);
            if row == start {
                break;
            }
        }
    }
    owners.into_iter().map(|owner| owner.map(|(row, _)| row)).collect()
}
