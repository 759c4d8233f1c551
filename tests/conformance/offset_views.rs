//! Views whose indices start anywhere.

use einkorn::OffsetView;
use einkorn::prelude::*;

use crate::support::assert_faults;

#[einkorn::function]
fn laplacian(u: &OffsetView<f64, 2>, [i, j]: [isize; 2]) -> f64 {
    u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]] - 4.0 * u[[i, j]]
}

on_every_space! {
    fn ghost_cells_have_negative_indices(space) {
        let mut u = OffsetView::zeros(space, "u", [-1..41, -1..3])?;
        space.parallel_for("fill", u.ranges(), kernel!(|[i, j]| u[[i, j]] = (i * i * j) as f64))?;
        assert_eq!(u.view.slice((0, ..))?.to_vec()?, [-1.0, 0.0, 1.0, 2.0]);
        let found = space.parallel_map("laplacian", [0..40, 0..2], kernel!(|at| laplacian(&u, at)))?;
        assert_eq!(found.to_vec()?, [0.0, 2.0].repeat(40));
    }

    fn indices_start_anywhere(space) {
        for first in [isize::MIN, -2, 7, isize::MAX - 3] {
            let mut bins = OffsetView { view: View::<(u32, f32), 1>::zeros(space, "bins", [3])?, first: [first] };
            space.parallel_for("bin", 0..10, kernel!(|k| { bins.atomic_add(first + k % 3, (1, 0.5)); }))?;
            space.parallel_for("number", 0..1, kernel!(|_| for i in bins.range(0) {
                bins[i].0 += 10 * bins.position(i)[0] as u32;
            }))?;
            assert_eq!(bins.view.to_vec()?, [(4, 2.0), (13, 1.5), (23, 1.5)]);
        }
    }

    #[allow(clippy::single_range_in_vec_init)]
    fn a_fault_names_the_users_indices(space) {
        let (line, plane) = (OffsetView::<u8, 1>::zeros(space, "line", [-2..6])?, OffsetView::zeros(space, "plane", [-1..2, 5..9])?);
        for i in [-3, 6, isize::MIN] {
            let read = space.parallel_reduce("read", i..=i, Sum, kernel!(|i| line[i]));
            assert_faults(space, read, &[&format!("index {i} is out of bounds for view `line` of indices -2..6")]);
        }
        let read = space.parallel_reduce("read", [0..1, 5..6], Sum, kernel!(|at| laplacian(&plane, at)));
        assert_faults(space, read, &["index [0, 4] is out of bounds for view `plane` of indices [-1..2, 5..9]"]);
    }
}
