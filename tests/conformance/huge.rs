//! Sizes that are too large for the emulator, or for the CPU in a debug build.

use einkorn::prelude::*;
use einkorn::{Prefix, Result};

use crate::order::check_range;
use crate::scan_order::check_scan;
use crate::scratch::check_own_scratch;
use crate::shapes::league;
use crate::support::{assert_faults, assert_same};

const PAST: u64 = (1 << 32) + 77;
/// The sum of `0..PAST`, which fits.
const TOTAL: u64 = (PAST as u128 * (PAST as u128 - 1) / 2) as u64;

/// The GPU, and the CPU too if this build is optimised.
fn spaces() -> Result<Vec<Space>> {
    Ok([crate::support::gpu()?].into_iter().chain((!cfg!(debug_assertions)).then(einkorn::cpu)).collect())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_counts_past_two_to_the_32() -> Result<()> {
    for space in spaces()? {
        let found = space.parallel_reduce("all", 0..PAST, (Sum, Sum, MaxLoc), kernel!(|i| (1u64, i, (i / 2, i))))?;
        assert_eq!(found, (PAST, TOTAL, Some((PAST / 2, PAST - 1))));
        assert_eq!(space.parallel_reduce("u32", 0..=u32::MAX, Sum, kernel!(|_| 1u64))?, 1 << 32);
        assert_eq!(space.parallel_reduce("i32", i32::MIN..=i32::MAX, Sum, kernel!(|i| i as i64))?, -(1 << 31));

        let mut marks = View::<u64, 1>::zeros(&space, "marks", [5])?;
        space.parallel_for(
            "mark",
            0..PAST,
            kernel!(|i| if i % (1 << 30) == 76 {
                marks[(i >> 30) as usize] += i;
            }),
        )?;
        assert_same(&marks.to_vec()?, (0..5).map(|k| (k << 30) + 76), space.name());
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_boxes_past_two_to_the_32() -> Result<()> {
    for space in spaces()? {
        for [rows, columns] in [[65_537, 65_539], [PAST, 1], [1, PAST]] {
            let (count, policy) = (rows * columns, MdRange::new([0..rows, 0..columns]));
            let found = space.parallel_reduce("box", policy, (Sum, Max), kernel!(|[i, j]| (1u64, i * columns + j)))?;
            assert_eq!(found, (count, count - 1));

            let mut ends = View::<u64, 0>::zeros(&space, "ends", [])?;
            space.parallel_for(
                "ends",
                policy,
                kernel!(|[i, j]| if i * columns + j < 10 || i * columns + j >= count - 100 {
                    ends.atomic_add([], 1);
                }),
            )?;
            assert_eq!(ends.to_vec()?, [110]);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_teams_past_two_to_the_32() -> Result<()> {
    let space = crate::support::gpu()?;
    let rank = kernel!(|team: &TeamHandle| team.league_rank() as u64);
    assert_eq!(space.parallel_reduce("league", league(PAST as usize, (1, 1)), Sum, rank)?, TOTAL);
    let nested = kernel!(|team: &TeamHandle| team.parallel_reduce(TeamThreadRange(0..PAST), Sum, |i| i));
    assert_eq!(space.parallel_reduce("nested", league(1, (1024, 1)), Sum, nested)?, TOTAL);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_view_past_four_gibibytes() -> Result<()> {
    for space in spaces()? {
        let (rows, columns) = (65_537, 65_539);
        let n = rows * columns;
        let mut x = View::<u8, 1>::zeros(&space, "x", [n])?;
        x.fill(1)?;
        space.parallel_for("add", 0..n, kernel!(|i| x[i] += (i % 251) as u8))?;
        let value = |i: usize| (i % 251) as u8 + 1;
        assert_same(&x.slice(n - 300..)?.to_vec()?, (n - 300..n).map(value), "the end");
        let sum = space.parallel_reduce("sum", 0..n, Sum, kernel!(|i| x[i] as usize))?;
        assert_eq!(sum, n / 251 * (1..=251).sum::<usize>() + (1..=n % 251).sum::<usize>());

        let a = x.reshape([rows, columns])?;
        assert_same(&a.slice((.., 7))?.to_vec()?, (0..rows).map(|r| value(r * columns + 7)), "a column");
        let left = a.to_layout(Layout::Left)?;
        assert_same(&left.slice((rows - 1, ..))?.to_vec()?, (n - columns..n).map(value), "a row");

        let whole = x.to_vec()?;
        assert!((0..n).rev().step_by(1_000_003).all(|i| whole[i] == value(i)));
        let outcome = space.parallel_reduce("past", n - 5..n + 1, Sum, kernel!(|i| x[i]));
        assert_faults(&space, outcome, &[&format!("index {n} "), &format!("extent {n}")]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_order_at_every_tile_length() -> Result<()> {
    for space in spaces()? {
        [1 << 20, (1 << 21) + 1, (1 << 22) + 1, 20_000_003, (1 << 27) + 1]
            .into_iter()
            .try_for_each(|n| check_range(&space, n))?;
        check_scan(&space, 20_000_003)?;
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_scan_past_two_to_the_32() -> Result<()> {
    for space in spaces()? {
        let mut marks = View::<u64, 1>::zeros(&space, "marks", [5])?;
        let mark = kernel!(|i: u64, prefix: Prefix<u64>| {
            assert!(prefix.inclusive - prefix.exclusive == i);
            if i % (1 << 30) == 76 {
                marks[(i >> 30) as usize] += prefix.inclusive;
            }
        });
        assert_eq!(space.parallel_scan("all", 0..PAST, Sum, kernel!(|i| i), mark)?, TOTAL);
        let triangles = (0..5u128).map(|k| (k << 30) + 76).map(|i| (i * (i + 1) / 2) as u64);
        assert_same(&marks.to_vec()?, triangles, space.name());
    }
    Ok(())
}

/// For the whole league, this scratch would take 400 GB.
#[test]
#[ignore = "needs a GPU"]
fn gpu_spill_is_bounded_by_the_teams_in_flight() -> Result<()> {
    check_own_scratch(&crate::support::gpu()?, league(400_000, (256, 1)), 125_000)
}
