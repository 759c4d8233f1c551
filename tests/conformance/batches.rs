//! Launches so large that a GPU's thread takes several items at once, and makes their loads before their stores.

use einkorn::prelude::*;

use crate::support::{assert_faults, assert_same, indices};

/// Enough to fill a GPU several times over. The emulator's is small.
pub fn filling(space: &Space) -> usize {
    if crate::support::is_gpu(space) { 2_500_003 } else { 70_001 }
}

on_every_space! {
    fn stores_keep_their_meaning_among_loads(space) {
        let n = filling(space);
        // Floats have no overflow checks, which would keep a debug build from taking several items at once.
        let multiples = |label, step| View::from_fn(space, label, [n], move |[i]| (step * i) as f64);
        let (mut a, mut b, mut c, d) = (multiples("a", 1)?, multiples("b", 2)?, multiples("c", 0)?, multiples("d", 3)?);
        space.parallel_for("reloads", 0..n, kernel!(|i| {
            a[i] += d[i];
            b[i] += d[1];
            c[i] = a[i] + b[i];
            a[i] += 1.0;
        }))?;
        assert_same(&c.to_vec()?, (0..n).map(|i| (6 * i + 3) as f64), "reloads");
        assert_same(&a.to_vec()?, (0..n).map(|i| (4 * i + 1) as f64), "reloads");
        space.parallel_for("reassigns", 0..n, kernel!(|i| {
            let mut value = d[i];
            a[i] = value;
            value += d[2];
            b[i] = value;
        }))?;
        assert_same(&a.to_vec()?, (0..n).map(|i| (3 * i) as f64), "reassigns");
        assert_same(&b.to_vec()?, (0..n).map(|i| (3 * i + 6) as f64), "reassigns");
    }

    fn a_box_visits_each_point_once(space) {
        for layout in [Layout::Right, Layout::Left] {
            let shape = [131, filling(space) / 131 / 7, 7];
            let mut visits = View::<u8, 3>::zeros_with_layout(space, "visits", shape, layout)?;
            space.parallel_for("visit", [1..131, 1..shape[1], 0..7], kernel!(|at| visits[at] += 1))?;
            assert_same(&visits.to_vec()?, indices(shape).map(|[i, j, _]| u8::from(i > 0 && j > 0)), layout);
        }
    }

    fn a_bad_index_after_a_store_is_found(space) {
        let n = filling(space);
        let order = View::from_fn(space, "order", [n], |[i]| if i == n / 2 + 300 { n + 7 } else { i })?;
        let (x, mut y, mut z) = (View::<u8, 1>::zeros(space, "x", [n])?, View::zeros(space, "y", [n])?, View::zeros(space, "z", [n])?);
        let outcome = space.parallel_for("gather", 0..n, kernel!(|i| {
            y[i] = x[i];
            z[i] = x[order[i]];
        }));
        assert_faults(space, outcome, &["`x`", &format!("index {}", n + 7)]);
    }

    fn a_bad_index_in_a_column_major_reduction_is_found(space) {
        let shape = [filling(space) / 301, 301];
        let at = View::from_fn(space, "at", shape, |at| usize::from(at == [77, 200]) * 9)?.to_layout(Layout::Left)?;
        let x = View::<u32, 1>::zeros(space, "x", [1])?;
        let outcome = space.parallel_reduce("gather", [0..shape[0], 0..301], Sum, kernel!(|point| x[at[point]]));
        assert_faults(space, outcome, &["`x`", "index 9"]);
    }
}
