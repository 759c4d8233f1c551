//! The algorithms that only read, against std.

use einkorn::Result;
use einkorn::algorithms::*;
use einkorn::prelude::*;

use crate::inputs::{LENS, Number, assert_fails, assert_holds, inputs, view};

fn check_order<K: Number>(space: &Space) -> Result<()> {
    for mut items in inputs::<K>(LENS) {
        let mut wanted = K::extremes();
        wanted.extend(items.iter().take(100));
        assert_eq!(is_sorted(&view(space, &items)?)?, items.is_sorted_by(|a, b| a.order(b).is_le()));
        items.sort_by(K::order);
        let (sorted, keys) = (view(space, &items)?, view(space, &wanted)?);
        assert!(is_sorted(&sorted)?);
        let bounds = |passes: fn(std::cmp::Ordering) -> bool| -> Vec<usize> {
            wanted.iter().map(|key| items.partition_point(|item| passes(item.order(key)))).collect()
        };
        assert_holds(&lower_bound(&sorted, &keys)?, &bounds(|order| order.is_lt()));
        assert_holds(&upper_bound(&sorted, &keys)?, &bounds(|order| order.is_le()));
    }
    Ok(())
}

on_every_space! {
    fn order_and_bounds(space) {
        check_order::<i64>(space)?;
        check_order::<f32>(space)?;
        assert!(!is_sorted(&view(space, &[0.0f32, -0.0])?)?);
    }

    fn predicates(space) {
        for items in inputs::<f64>(LENS) {
            let x = view(space, &items)?;
            for limit in [f64::NEG_INFINITY, 0.0, 1e300, f64::NAN] {
                let (test, plain) = (kernel!(|v: f64| v >= limit), |v: &f64| *v >= limit);
                assert_eq!(count_if(&x, test)?, items.iter().filter(|v| plain(v)).count());
                assert_eq!(find_if(&x, test)?, items.iter().position(plain));
                assert_eq!((all(&x, test)?, any(&x, test)?), (items.iter().all(plain), items.iter().any(plain)));
            }
        }
    }

    fn histograms(space) {
        let bin = kernel!(|v: u32| (v >> 28) as usize);
        for items in inputs::<u32>(LENS) {
            let mut counts = [0; 16];
            items.iter().for_each(|v| counts[(v >> 28) as usize] += 1);
            assert_holds(&histogram(&view(space, &items)?, 16, bin)?, &counts);
        }
        let outside = histogram(&view(space, &[u32::MAX])?, 15, bin).and_then(|counts| counts.to_vec());
        assert_fails(outside, &["histogram", "index 15", "extent 15"]);
    }
}
