//! Functions, types and kernels from a crate that knows einkorn by another name.

use einkorn::prelude::*;
use einkorn_downstream::{Boundary, Line, Norm, Point, horner};

use crate::oracle::SMALL;

on_every_space! {
    fn functions_traits_and_operators(space) {
        like_rust!(space, SMALL.map(|x| x as f64), |x| {
            let point = Point(x, 1.0) + Point(2.0, 3.0);
            [horner([2.0, 0.0, -1.0], x), point.norm(), (point == Point(3.0, 4.0)) as u8 as f64]
        }, [2.0 * x * x - 1.0, ((x + 2.0) * (x + 2.0) + 16.0).sqrt(), (x == 1.0) as u8 as f64])
    }

    fn structs_of_views_and_kernels(space) {
        let cells = View::from_slice(space, "cells", [5], &[1.0, 2.0, 3.0, 4.0, 5.0])?;
        let mut line = Line { cells, boundary: Boundary::Fixed(-1.0) };
        assert_eq!(einkorn_downstream::weighted_sum(space, &mut line)?, 33.0);
        let after: View<f64, 1> = space.parallel_map("after", 0..5, kernel!(|i| line.after(i)))?;
        assert_eq!(after.to_vec()?, [2.0, 6.0, 4.0, 20.0, -1.0]);
        after.to_vec()?
    }
}
