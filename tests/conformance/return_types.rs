//! A result has the type that its kernel really returns, and is never taken for an `int`.

use std::any::type_name_of_val;

use einkorn::prelude::*;

use crate::support::{SIZES, assert_same};

fn integrate<T: Real>(space: &Space, f: Kernel<usize, T, impl Body>) -> einkorn::Result<T> {
    space.parallel_reduce("integrate", 0..1000, Sum, kernel!(|i| f.call(i)))
}

on_every_space! {
    fn a_reduction_over_a_called_kernel(space) {
        let quarter = kernel!(|i: usize| i as f64 / 4000.0 + 0.25);
        let sum = space.parallel_reduce("quarters", 0..1, Sum, kernel!(|i| quarter.call(i)))?;
        assert_eq!((type_name_of_val(&sum), sum), ("f64", 0.25));

        let wide = kernel!(|i: usize| (i as u64) << 40);
        let top = space.parallel_reduce("wide", 0..1000, Max, kernel!(|i| wide.call(i)))?;
        assert_eq!((type_name_of_val(&top), top), ("u64", 999 << 40));

        assert_eq!(integrate(space, kernel!(|_| 0.125f32))?, 125.0);
        assert_eq!(integrate(space, kernel!(|i| i as f64 / 1024.0))?, 499_500.0 / 1024.0);
    }

    fn a_map_of_each_type(space) {
        for n in SIZES {
            let singles = space.parallel_map("singles", 0..n, kernel!(|i| i as f32 * 0.1))?;
            let bytes = space.parallel_map("bytes", 0..n, kernel!(|i| (i as u8).wrapping_mul(3)))?;
            let doubles = space.parallel_map("doubles", 0..n, kernel!(|i| i as f64 * 0.1))?;
            assert_same::<f32>(&singles.to_vec()?, (0..n).map(|i| i as f32 * 0.1), n);
            assert_same::<u8>(&bytes.to_vec()?, (0..n).map(|i| (i * 3) as u8), n);
            assert_same::<f64>(&doubles.to_vec()?, (0..n).map(|i| i as f64 * 0.1), n);
            assert_eq!((bytes.label(), bytes.shape(), bytes.space().name()), ("bytes", [n], space.name()));
        }
    }

    fn a_literal_takes_its_type_from_the_result(space) {
        let single: f32 = space.parallel_reduce("single", 0..1, Sum, kernel!(|_| 16_777_216.0 + 1.0 + 1.0))?;
        let double: f64 = space.parallel_reduce("double", 0..1, Sum, kernel!(|_| 16_777_216.0 + 1.0 + 1.0))?;
        assert_eq!((single, double), (16_777_216.0, 16_777_218.0));
    }
}
