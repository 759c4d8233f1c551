//! The algorithms that move, choose and combine elements, against std.

use einkorn::algorithms::*;
use einkorn::prelude::*;
use fastrand::Rng;

use crate::inputs::{LENS, assert_fails, assert_holds, inputs, random, view};

on_every_space! {
    fn scans(space) {
        for items in inputs::<i32>(LENS) {
            let sums: Vec<i32> = [0].iter().chain(&items).scan(0i32, |sum, v| { *sum = sum.wrapping_add(*v); Some(*sum) }).collect();
            let (mut before, mut through) = (view(space, &items)?, view(space, &items)?);
            assert_eq!([exclusive_scan(&mut before, Sum)?, inclusive_scan(&mut through, Sum)?], [sums[items.len()]; 2]);
            assert_holds(&before, &sums[..items.len()]);
            assert_holds(&through, &sums[1..]);
        }
    }

    fn float_scans_and_sums_by_key_have_the_same_bits(space) {
        let items: Vec<f64> = (1..=9001).map(|i| 1.0 / f64::from(i)).collect();
        let mut x = view(space, &items)?;
        let (_, sums) = reduce_by_key(&view(space, &(0..9001).map(|i| i / 5000).collect::<Vec<i32>>())?, &x, Sum)?;
        let (sums, total) = (sums.to_vec()?, inclusive_scan(&mut x, Sum)?);
        assert!((total - items.iter().sum::<f64>()).abs() < 1e-12 && (total - sums[0] - sums[1]).abs() < 1e-12);
        (x.to_vec()?, sums)
    }

    fn copy_if_and_partition(space) {
        let test = kernel!(|v: f32| v.is_sign_negative());
        for items in inputs::<f32>(LENS) {
            let (chosen, rest): (Vec<f32>, Vec<f32>) = items.iter().partition(|v| v.is_sign_negative());
            let mut x = view(space, &items)?;
            assert_holds(&copy_if(&x, test)?, &chosen);
            assert_eq!(partition(&mut x, test)?, chosen.len());
            assert_holds(&x, &[chosen, rest].concat());
        }
    }

    fn runs_of_equal_keys(space) {
        // Composing the maps `x -> a * x + b` is not commutative.
        let compose = |f: [u32; 2], g: [u32; 2]| [g[0].wrapping_mul(f[0]), g[0].wrapping_mul(f[1]).wrapping_add(g[1])];
        let reducer = Join::new([1u32, 0], kernel!(|f, g| [g[0].wrapping_mul(f[0]), g[0].wrapping_mul(f[1]).wrapping_add(g[1])]));
        for mut items in inputs::<f32>(LENS) {
            let maps: Vec<[u32; 2]> = random(&mut Rng::with_seed(5), items.len()).into_iter().map(|[a, b]: [u32; 2]| [a | 1, b]).collect();
            let mut rest = maps.iter().copied();
            let composed: Vec<[u32; 2]> = items.chunk_by(|a, b| a == b).map(|run| rest.by_ref().take(run.len()).fold([1, 0], compose)).collect();
            let keys = view(space, &items)?;
            let (heads, results) = reduce_by_key(&keys, &view(space, &maps)?, reducer)?;
            items.dedup();
            assert_holds(&unique(&keys)?, &items);
            assert_holds(&heads, &items);
            assert_holds(&results, &composed);
        }
        assert_fails(reduce_by_key(&view(space, &[1.0f32])?, &view(space, &[[1, 0]; 2])?, reducer), &["reduce_by_key", "has 2"]);
    }

    fn gather_scatter_and_reverse(space) {
        for mut items in inputs::<f64>(LENS) {
            let mut places: Vec<i32> = (0..items.len() as i32).collect();
            Rng::with_seed(6).shuffle(&mut places);
            let (x, indices) = (view(space, &items)?, view(space, &places)?);
            let gathered = gather(&x, &indices)?;
            assert_holds(&gathered, &places.iter().map(|&i| items[i as usize]).collect::<Vec<f64>>());
            let mut back = View::zeros(space, "back", [items.len()])?;
            scatter(&gathered, &indices, &mut back)?;
            assert_holds(&back, &items);
            reverse(&mut back)?;
            items.reverse();
            assert_holds(&back, &items);
        }
        let (x, mut y) = (view(space, &[1.0])?, View::zeros(space, "y", [1])?);
        assert_fails(gather(&x, &view(space, &[-1])?).and_then(|found| found.to_vec()), &["out of bounds", "`items`"]);
        assert_fails(scatter(&x, &view(space, &[0, 0])?, &mut y), &["scatter", "has 2"]);
        assert_fails(scatter(&x, &view(space, &[1])?, &mut y).and_then(|()| space.fence()), &["out of bounds", "`y`"]);
    }

    fn a_column_changes_and_the_rest_does_not(space) {
        let mut table = View::from_slice(space, "table", [3, 2], &[1, -1, 2, -2, 4, -3])?;
        let mut column = table.slice_mut((.., 0))?;
        assert_eq!(inclusive_scan(&mut column, Sum)?, 7);
        reverse(&mut column)?;
        assert_eq!(partition(&mut column, kernel!(|v| v < 5))?, 2);
        assert_eq!(table.to_vec()?, [3, -1, 1, -2, 7, -3]);
    }
}
