//! Branches, loops, jumps, blocks, closures and local items.

use crate::oracle::SMALL;

on_every_space! {
    fn branches(space) {
        like_rust!(space, SMALL, |x| {
            let half = if x % 2 == 0 { Some(x / 2) } else { None };
            let sign = if x < 0 { -1 } else if x == 0 { 0 } else { 1 };
            let plain = if let Some(h) = half { h } else if let 1..=3 = x { 10 } else { 20 };
            let chained = if let Some(h) = half && h > 0 && let 1 = h % 2 { h } else { -1 };
            let otherwise = 'found: {
                let Some(h) = half else { break 'found 77 };
                let (0 | 1) = h else { break 'found 88 };
                h
            };
            let block = { let x = x * 3; x + 1 } + { x };
            [sign, plain, chained, otherwise, block]
        })
    }

    fn while_and_loop(space) {
        like_rust!(space, SMALL, |x| {
            let (mut n, mut steps) = (x.abs() + 1, 0);
            while n != 1 {
                n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
                steps += 1;
            }
            let (mut next, mut total) = (Some(x), 0);
            while let Some(value) = next {
                next = if value < 4 { Some(value + 2) } else { None };
                if value == 1 {
                    continue;
                }
                total += value;
            }
            let mut k = x;
            let (square, tries) = loop {
                k += 1;
                if k * k > 30 {
                    break (k * k, k - x);
                }
            };
            let mut tested = 0;
            while { tested += 1; tested < x } {}
            [steps, total, square, tries, tested]
        })
    }

    fn labels(space) {
        like_rust!(space, SMALL, |x| {
            let mut trace = 0;
            'rows: for row in 0..5 {
                let mut column = 0;
                'columns: while column < 5 {
                    column += 1;
                    for depth in 0..3 {
                        match (row + column + depth + x).rem_euclid(9) {
                            0 => continue 'rows,
                            1 => continue 'columns,
                            2 if row > 2 => break 'rows,
                            3 => break,
                            4 => break 'columns,
                            5 => continue,
                            _ => {}
                        }
                        trace = trace * 3 % 1009 + depth;
                    }
                }
                trace += 1000;
            }
            let found = 'outer: loop {
                loop {
                    if x > 0 { break 'outer x * 2 } else { break }
                }
                break -1;
            };
            [trace, found]
        })
    }

    fn early_returns(space) {
        let mut y = einkorn::View::<i32, 1>::zeros(space, "y", [9])?;
        space.parallel_for("return", 0..9, einkorn::kernel!(|i| {
            for k in 1..4 {
                if i % 4 == k {
                    return;
                }
                y[i] += 1;
            }
            y[i] += 10;
        }))?;
        assert_eq!(y.to_vec()?, [13, 0, 1, 2, 13, 0, 1, 2, 13]);
        let total = space.parallel_reduce("return", 0..9i32, einkorn::Sum, einkorn::kernel!(|i| {
            if i < 5 {
                return 100;
            }
            i
        }))?;
        assert_eq!(total, 526);
        total
    }

    fn question_marks(space) {
        like_rust!(space, SMALL, |x| {
            let mut reached = 0;
            let mut attempt = |x: i64| -> Option<i64> {
                let quotient = 12i64.checked_div(x)?;
                reached += 1;
                Some((quotient as u8).checked_mul(30)? as i64 + 1)
            };
            [attempt(x).unwrap_or(-1), attempt(x - 3).unwrap_or(-2), reached]
        })
    }

    fn deferred_initialisation(space) {
        like_rust!(space, SMALL, |x| {
            let (low, high);
            if x < 0 {
                low = x;
                high = [0, 1];
            } else {
                (low, high) = (0, [x, 2]);
            }
            let mut total: i64;
            match x % 3 {
                0 => total = 1,
                _ => total = 2,
            }
            for k in 0..3 {
                let step;
                if k == x { step = 10 } else { step = k }
                total += step;
            }
            [low, high[0], high[1], total]
        })
    }

    fn closures(space) {
        like_rust!(space, SMALL, |x| {
            let scale = x + 10;
            let scaled = |v| v * scale;
            let scale = 1000;
            let mut calls = 0;
            let mut counted = |(a, b): (i64, i64), flip: bool| {
                calls += 1;
                if flip {
                    return b - a;
                }
                scaled(a) - b
            };
            let sum = counted((x, 1), x > 0) + counted((2, x), x % 2 == 0);
            let adder = |a: i64| move |b: i64| a + b + scale;
            let bump = |v: &mut i64| *v += 1;
            let mut bumped = x;
            bump(&mut bumped);
            [sum, calls, adder(x)(5), (|| x * x)(), bumped]
        })
    }

    fn local_items(space) {
        like_rust!(space, SMALL, |x| {
            use std::f64::consts::PI;
            type Weight = f32;
            const N: usize = 2 + 1;
            const WEIGHTS: [Weight; N] = [0.25, 0.5, 2.0];
            let zeros = [0.0; N * 2];
            let weight: Weight = WEIGHTS[x.rem_euclid(N as i64) as usize];
            [weight as f64 * PI, zeros.len() as f64 + zeros[5], const { 7 * 6 } as f64, size_of::<Weight>() as f64]
        })
    }
}
