//! Parts of arrays.

use einkorn::prelude::*;

use crate::oracle::SMALL;

marked_and_plain! {
    types {
        #[allow(dead_code)]
        pub const PRIMES: [i64; 4] = [2, 3, 5, 7];
    }

    pub fn trace(part: &[i64]) -> i64 {
        part.iter().fold(part.len() as i64, |trace, item| trace.wrapping_mul(31).wrapping_add(*item))
    }

    pub fn describe(part: &[i64]) -> i64 {
        match part {
            [] => -1,
            [only] => *only,
            [3, .., last] => 100 * last,
            [first, middle @ .., last] => first + last + trace(middle),
        }
    }

    pub fn negate(part: &mut [i64]) {
        for item in part[1..].iter_mut() {
            *item = -*item;
        }
    }

    pub fn read(n: i64) -> [i64; 14] {
        let (a, k) = ([n, 3, 5, 7, 11, 13, 17, 19], n.unsigned_abs() as usize);
        let [_, rest @ ..] = a;
        let (low, high) = a.split_at(k);
        let chosen = if n < 0 { &a[..k] } else { &rest[k..] };
        [
            trace(&a[1..3]),
            trace(&a[k..]) + trace(&a[..k]) + trace(&a[..]),
            trace(&a[k / 2..=k]) + trace(&a[..=k]),
            a[k..][0] + a[1..][k / 2..][1],
            describe(&a[k.min(1)..k]),
            describe(chosen) + trace(chosen),
            trace(low) - trace(high),
            *low.first().unwrap_or(&-1) + low.last().copied().unwrap_or(-2),
            high.get(3).map_or(0, |item| *item),
            high.windows(3).map(|window| window[2] - window[0]).sum(),
            low.chunks(3).rev().fold(0, |all, chunk| 7 * all + trace(chunk)),
            a[2..k + 1 + usize::from(k == 0)].contains(&7) as i64,
            high.iter().zip(&a[1..]).map(|(x, y)| x * y).sum(),
            [[1, 2, 3], [4, 5, n]][k % 2][k % 3..].len() as i64,
        ]
    }

    pub fn write(n: i64) -> [i64; 8] {
        let (mut a, k) = ([n, 3, 5, 7, 11, 13, 17, 19], n.unsigned_abs() as usize);
        negate(&mut a[k / 2..]);
        a[k..].reverse();
        a[..k / 3].fill(n);
        a[1..][k % 7] += 100;
        let copy = a;
        a[k / 2..k / 2 + 2].copy_from_slice(&copy[..2]);
        let (low, high) = a.split_at_mut(k);
        if let [.., last] = low {
            std::mem::swap(last, &mut high[0]);
        }
        if let [first, rest @ ..] = &mut a[..k] {
            rest.fill(*first + 1);
        }
        a
    }
}

on_every_space! {
    fn slices_are_read_as_in_rust(space) {
        like_rust!(space, SMALL, |n| marked::read(n), plain::read(n))
    }

    fn slices_are_written_as_in_rust(space) {
        like_rust!(space, SMALL, |n| marked::write(n), plain::write(n))
    }

    fn elements_captures_and_constants_are_sliced(space) {
        let (mut v, weights) = (View::from_fn(space, "v", [4], |[i]| [i as i64 + 1; 4])?, [1i64, 10, 100, 1000]);
        space.parallel_for("slice", 0..4, kernel!(|i| {
            marked::negate(&mut v[i][i..]);
            let part = &v[i][..=i];
            let total = part.iter().sum::<i64>() + weights[i..].iter().sum::<i64>() + marked::PRIMES[..i].iter().sum::<i64>();
            v[i][..1][0] = total;
        }))?;
        assert_eq!(v.to_vec()?, [[1112, -1, -1, -1], [1116, 2, -2, -2], [1114, 3, 3, -3], [1026, 4, 4, 4]]);
    }
}
