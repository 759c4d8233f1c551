//! Iterators that go through their items in turn, and those that pick one.

use crate::oracle::SMALL;

/// Folds the items of a `for` loop, and the arguments of `see`, in a way that depends on their order.
macro_rules! traces {
    ($space:expr, |$x:ident, $seen:ident| $($items:expr),* $(,)?) => {
        each_like_rust!($space, SMALL, i64, |$x| [$({
            let (mut trace, mut $seen) = (1i64, 0i64);
            for item in $items {
                if item == 13 {
                    continue;
                }
                trace = trace.wrapping_mul(31).wrapping_add(item as i64);
            }
            trace ^ *&mut $seen
        }),*])
    };
}

#[einkorn::function]
fn see(seen: &mut i64, item: i64) -> i64 {
    *seen = seen.wrapping_mul(17).wrapping_add(item + 100);
    item
}

on_every_space! {
    fn adaptors_give_the_items_that_std_does(space) {
        traces!(space, |x, seen|
            (0..x).filter(|k| k % 2 == 1),
            (x..9).filter_map(|k| (k % 3 == 0).then_some(k * k)).rev(),
            (0..x).chain([13, 4]).chain(Some(x).filter(|x| *x > 0)),
            (x..2).chain(0..=x).rev().step_by(2),
            (0..x).flat_map(|k| k..x).skip(2),
            (x..3).flat_map(|k| [k, -k]).rev().take(5),
            (x..).take_while(|k| k * k < 30),
            (x..9).skip_while(|k| k % 4 != 0),
            (x..).map_while(|k| (k < 5).then_some(2 * k)),
            [Some(x), None, Some(3)].into_iter().flatten(),
            [x, 2, -3].iter().filter(|k| **k > 0).copied().enumerate().map(|(n, k)| n as i64 * k),
            (x..).filter(|k| k % 3 == 0).zip([5, 6, 7]).map(|(a, b)| a * b),
            (0..4).flat_map(|k| (x..).take_while(move |j| *j < k)),
        )
    }

    fn closures_run_as_often_as_in_std(space) {
        traces!(space, |x, seen|
            (x..9).filter(|k| see(&mut seen, *k) % 2 == 0).take(2),
            (x..9).filter(|k| see(&mut seen, *k) > 0).take(0),
            (x..9).map(|k| see(&mut seen, k)).skip(3),
            (x..9).map(|k| see(&mut seen, k)).step_by(4),
            (x..9).skip_while(|k| see(&mut seen, *k) < 0),
            (x..9).filter(|k| see(&mut seen, *k) != 1).zip(0..3).map(|(a, b)| a + b),
            (0..3).zip((x..9).map(|k| see(&mut seen, k))).map(|(a, b)| a * b),
        )
    }

    fn items_are_picked_as_in_std(space) {
        each_like_rust!(space, SMALL, f64, |x| [
            (x..9).find(|k| k % 5 == 4).unwrap_or(-99),
            *[1, x, 5].iter().find(|k| **k > 2).unwrap(),
            (x..0).find_map(|k| (k % 3 == 0).then(|| k * 2)).unwrap_or(1),
            *[0.5, x as f64, -0.0].iter().min_by(|a, b| a.total_cmp(b)).unwrap(),
            [2.0, x as f64, 2.0].iter().enumerate().max_by(|a, b| a.1.partial_cmp(b.1).unwrap()).unwrap().0,
            [2.0, x as f64, 2.0].iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).unwrap().0,
            (0..x).map(|k| (k, k as f64 - 2.5)).max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map_or(-1, |best| best.0),
            (-3..x).min_by_key(|k| k.abs() % 3).unwrap_or(50),
            (-3..x).max_by_key(|k| (k % 2 == 0, k.abs() % 3)).unwrap_or(50),
            *[3, x, 1].iter().chain(&[2, -x]).max().unwrap(),
            (x..3).reduce(|a, b| 2 * a - b).unwrap_or(0),
            (0..x).filter(|k| k % 3 == 0).last().unwrap_or(-1),
            (0..0i64).min().is_none() as u8,
            (0..x).filter(|k| k % 2 == 0).count(),
            (0..x).chain(x..5).position(|k| k == 4).unwrap_or(9),
        ])
    }

    fn a_found_element_can_be_changed(space) {
        like_rust!(space, SMALL, |x| {
            let mut a = [1, x, 5];
            if let Some(large) = a.iter_mut().find(|k| **k > 2) {
                *large = 0;
            }
            'outer: for (k, j) in (0..3).flat_map(|k| (0..k).map(move |j| (k, j))) {
                for _ in (0..2).filter(|_| a[j] == 3 - x) {
                    break 'outer;
                }
                a[k] += a[j];
            }
            a
        })
    }
}
