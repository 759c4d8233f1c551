//! Lazy iterators, against std's and against hand-fused kernels.

use einkorn::prelude::*;

use crate::inputs::{assert_fails, assert_holds, inputs, view};

#[derive(Clone, Copy, Value)]
struct Sample {
    weight: f64,
    is_odd: bool,
}

on_every_space! {
    fn the_type_changes_at_each_stage(space) {
        let mut sums = Vec::new();
        for items in inputs::<u8>(&[0, 1, 5000]) {
            let bytes = view(space, &items)?;
            let chain = (bytes.par_iter())
                .map(kernel!(|byte| byte as f64 / 3.0))
                .map(kernel!(|third| Sample { weight: third + 0.25, is_odd: third as u32 % 2 == 1 }))
                .map(kernel!(|sample| if sample.is_odd { -sample.weight as f32 } else { sample.weight as f32 }));
            let plain = |&byte: &u8| (f64::from(byte) / 3.0 + 0.25) as f32 * if byte / 3 % 2 == 1 { -1.0 } else { 1.0 };
            let expected: Vec<f32> = items.iter().map(plain).collect();
            assert_holds(&chain.clone().collect()?, &expected);
            let (sum, stored): (f32, _) = (chain.sum()?, view(space, &expected)?);
            assert_eq!(sum.to_bits(), space.parallel_reduce("fused", 0..items.len(), Sum, kernel!(|i| stored[i]))?.to_bits());
            sums.push(sum);
        }
        sums
    }

    fn a_stage_that_returns_a_half(space) {
        assert_eq!(view(space, &[1u8; 7])?.par_iter().map(kernel!(|_| 0.5)).sum()?, 3.5);
    }

    fn zip_enumerate_and_gather(space) {
        let (x, places) = (view(space, &[1.5, 2.5, 4.0])?, view(space, &[2u16, 2, 0])?);
        let chain = x.par_iter().zip(places.par_iter().gather(&x)).enumerate();
        assert_eq!(chain.clone().count()?, 3);
        assert_eq!(chain.map(kernel!(|i, (a, b)| [i as f64, a * b])).collect()?.to_vec()?, [[0.0, 6.0], [1.0, 10.0], [2.0, 6.0]]);
    }

    fn unequal_lengths_are_errors(space) {
        let (x, mut y) = (view(space, &[1, 2, 3])?, View::<i32, 1>::zeros(space, "y", [2])?);
        assert_fails(x.par_iter().zip(y.par_iter()).count(), &["`items`", "3 items", "2 of `y`"]);
        assert_fails(y.par_iter().zip(y.par_iter().zip(x.par_iter())).map(kernel!(|a, _| a)).sum(), &["2 items", "3 of `items`"]);
        assert_fails(x.par_iter().collect_into(&mut y), &["3 items", "`y` has 2"]);
    }

    fn ranges_mean_what_they_do_in_rust(space) {
        for range in [std::ops::Range { start: 5, end: 3 }, -3..4, i32::MAX - 2..i32::MAX, i32::MIN..i32::MIN + 2] {
            assert_holds(&range.clone().par_iter(space).collect()?, &range.collect::<Vec<i32>>());
        }
        assert_eq!((i64::MIN..i64::MAX).par_iter(space).count()?, usize::MAX);
        macro_rules! compare {
            ($($range:expr),*) => { $(assert_holds(&$range.par_iter(space).collect()?, &$range.collect::<Vec<_>>());)* };
        }
        for (low, high, step) in [(-7, 9, 3), (5, 5, 2), (9, 2, 1), (i32::MAX - 3, i32::MAX, 1)] {
            compare!((low..=high), (low..high).rev(), (low..=high).rev().step_by(step), (low..high).step_by(step).rev());
        }
        compare!((i64::MIN..=i64::MAX).step_by(1 << 62), (0..=u32::MAX).rev().step_by(1 << 30));
        assert_fails((0..=u64::MAX).par_iter(space).count(), &["`range`", "2^64"]);
    }

    fn any_rank_goes_in_row_major_order(space) {
        let items: Vec<u32> = (0..24).collect();
        let cube = View::from_slice(space, "cube", [2, 3, 4], &items)?.to_layout(Layout::Left)?;
        assert_holds(&cube.par_iter().collect()?, &items);
        assert_eq!(View::from_slice(space, "one", [], &[7u32])?.par_iter().sum()?, 7);
    }

    fn filters(space) {
        for items in inputs::<i16>(&[0, 1, 9001]) {
            let x = view(space, &items)?;
            // The division faults if it runs for an item that was left out.
            let chain = x.par_iter().filter(kernel!(|v| v != 0)).map(kernel!(|v| 100_000 / v as i64)).filter(kernel!(|v| v % 2 == 0));
            let expected: Vec<i64> = items.iter().filter(|&&v| v != 0).map(|&v| 100_000 / i64::from(v)).filter(|v| v % 2 == 0).collect();
            assert_holds(&chain.clone().collect()?, &expected);
            assert_eq!(chain.clone().reduce(Min)?, expected.iter().copied().min().unwrap_or(i64::MAX));
            let sums: Vec<i64> = expected.iter().scan(0, |sum, v| { *sum += v; Some(*sum) }).collect();
            assert_holds(&chain.clone().scan(Sum)?, &sums);
            let mut total = View::<i64, 1>::zeros(space, "total", [1])?;
            chain.for_each(kernel!(|v| { total.atomic_add(0, v); }))?;
            assert_holds(&total, &[expected.iter().sum()]);
        }
    }

    fn writing_into_a_view_through_a_transform(space) {
        let (x, mut y) = (view(space, &[1u8, 2, 3])?, View::<f32, 1>::zeros(space, "y", [3])?);
        x.par_iter().map(kernel!(|v| v as f32 / 2.0)).collect_into(&mut y)?;
        x.par_iter().update(&mut y, kernel!(|old, v| old * v as f32))?;
        assert_eq!(y.to_vec()?, [0.5, 2.0, 4.5]);
        assert_eq!(x.par_iter().scan_into(Sum, &mut y, kernel!(|prefix| prefix.exclusive as f32 + 0.5))?, 6);
        assert_eq!(y.to_vec()?, [0.5, 1.5, 3.5]);
        x.par_iter().enumerate().for_each(kernel!(|i, v| y[2 - i] = v as f32))?;
        assert_eq!(y.par_iter().scan(Sum)?.to_vec()?, [3.0, 5.0, 6.0]);
    }

    fn a_chain_stores_nothing_and_runs_nothing_until_it_is_consumed(space) {
        let endless = (0..1usize << 60).par_iter(space).map(kernel!(|i| 1 / i));
        assert_eq!(endless.count()?, 1 << 60);
        let ratios = (0..2).par_iter(space).label("ratios").map(kernel!(|i| 1 / i));
        assert_fails(ratios.sum(), &["`ratios`", "divide by zero", "iterators.rs"]);
    }
}
