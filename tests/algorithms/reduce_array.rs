//! Reductions whose length is set at run time.

use einkorn::algorithms::reduce_array;
use einkorn::prelude::*;

use crate::support::assert_faults;

on_every_space! {
    // The sums of floats are returned, and so must have the same bits on every space.
    fn each_element_is_a_reduction(space) {
        let mut sums = Vec::new();
        for (count, len) in [(0, 2), (1, 1), (5, 0), (32, 3), (33, 70), (1100, 5)] {
            let term = |i: usize, k: usize| ((i * 7 + k) % 101) as f64 / 3.0;
            let a = View::from_fn(space, "a", [count + 2, len], |[i, k]| term(i, k))?;
            let item = kernel!(|i: usize, k: usize| (a[[i, k]], (a[[i, k]], i), i * k));
            let found = reduce_array(space, "columns", 2..count + 2, len, (Sum, MaxLoc, Sum), item)?.to_vec()?;
            assert_eq!(found.len(), len);
            for (k, (sum, highest, products)) in found.into_iter().enumerate() {
                let column = || (2..count + 2).map(|i| (term(i, k), i));
                assert!((sum - column().map(|(x, _)| x).sum::<f64>()).abs() <= 1e-13 * sum);
                assert_eq!(highest, column().rev().max_by(|a, b| a.0.total_cmp(&b.0)));
                assert_eq!(products, (2..count + 2).sum::<usize>() * k);
                sums.push(sum);
            }
        }
        sums
    }

    fn the_items_stay_in_order_and_a_fault_is_an_error(space) {
        let last = Join::new(usize::MAX, kernel!(|a: usize, b: usize| if b == usize::MAX { a } else { b }));
        let item = kernel!(|i: usize, k: usize| i / (3 - k));
        assert_eq!(reduce_array(space, "last", 0..2000, 3, last, item)?.to_vec()?, [666, 999, 1999]);
        assert_faults(space, reduce_array(space, "last", 0..2000, 4, last, item), &["`last`", "divide by zero"]);
    }
}

#[test]
fn long_runs_bound_the_memory() -> einkorn::Result<()> {
    let terms = kernel!(|i: usize, k: usize| [1e30, k as f64, -1e30][i % 3]);
    let sums = reduce_array(&einkorn::cpu(), "exact", 0..102, 20_000, ExactSum, terms)?;
    assert!(sums.to_vec()?.into_iter().eq((0..20_000).map(|k| f64::from(34 * k))));
    Ok(())
}
