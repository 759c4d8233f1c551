//! A few long teams, which are spread over many blocks or cores, and many rows too short for their lanes.

use einkorn::prelude::*;

use crate::batches::filling;
use crate::order::in_lanes;
use crate::shapes::league;
use crate::support::{assert_faults, assert_same, bits, random::Random};

const LONG: usize = 140_001;

/// Each thread sums a row with its lanes. The rows' lengths come from memory.
fn check_rows(
    space: &Space,
    rows: usize,
    (threads, lanes): (usize, usize),
    len: impl Fn(usize) -> usize,
) -> einkorn::Result<()> {
    let starts: Vec<usize> = (0..=rows).scan(0, |end, row| Some(std::mem::replace(end, *end + len(row)))).collect();
    let items = Random(41).floats(starts[rows]);
    let (x, at) =
        (View::from_slice(space, "x", [items.len()], &items)?, View::from_slice(space, "at", [rows + 1], &starts)?);
    let mut sums = View::<f64, 1>::zeros(space, "sums", [rows])?;
    space.parallel_for(
        "rows",
        league(rows.div_ceil(threads), (threads, lanes)),
        kernel!(|team| {
            let first = team.league_rank() * threads;
            team.parallel_for(TeamThreadRange(first..rows.min(first + threads)), |row| {
                sums[row] = team.parallel_reduce(ThreadVectorRange(at[row]..at[row + 1]), Sum, |k| x[k]);
            });
        }),
    )?;
    let expected = (0..rows).map(|row| in_lanes(&items[starts[row]..starts[row + 1]], lanes).to_bits());
    assert_same(&bits(&sums.to_vec()?), expected, (rows, threads, lanes));
    Ok(())
}

on_every_space! {
    fn each_loop_of_a_long_team_sees_the_last(space) {
        let mut results = Vec::new();
        for (teams, threads) in [(1, 128), (2, 37)] {
            let items = Random(42).floats(teams * LONG);
            let mut a = View::from_slice(space, "a", [teams, LONG], &items)?;
            let mut visits = View::<u32, 1>::zeros(space, "visits", [teams])?;
            let total = space.parallel_reduce("scale", league(teams, (threads, 1)), Sum, kernel!(|team| {
                let r = team.league_rank();
                let sum = team.parallel_reduce(TeamThreadRange(0..LONG), Sum, |j| a[[r, j]]);
                visits.atomic_add(r, 1);
                if r == 0 {
                    team.parallel_for(TeamThreadRange(0..LONG), |j| a[[r, j]] /= sum);
                }
                let few = team.parallel_reduce(TeamThreadRange(0..5), Sum, |j| a[[r, LONG - 1 - j]]);
                visits[r] += 10;
                few
            }))?;
            let sum = in_lanes(&items[..LONG], threads);
            let scaled: Vec<_> = items.iter().enumerate().map(|(at, item)| if at < LONG { item / sum } else { *item }).collect();
            let few = |row: &[f64]| in_lanes(&Vec::from_iter(row.iter().rev().take(5).copied()), threads);
            assert_same(&bits(&a.to_vec()?), bits(&scaled), threads);
            assert_eq!((total, visits.to_vec()?), (scaled.chunks(LONG).map(few).sum(), vec![11; teams]));
            results.push(total);
        }
        results
    }

    fn long_rows_keep_their_order(space) {
        check_rows(space, 5, (3, 8), |row| [LONG, 0, 3, 2048, 30_000, 0][row])?;
        check_rows(space, 3, (3, 8), |row| LONG + row)?;
    }

    fn short_rows_keep_their_order(space) {
        check_rows(space, filling(space) / 2, (32, 8), |row| if row % 101 == 0 { 29 } else { row % 6 })?;
        check_rows(space, filling(space) / 2, (4, 32), |row| if row % 101 == 0 { 70 } else { row % 11 })?;
    }

    fn a_fault_in_one_part_ends_the_team(space) {
        let at = View::from_fn(space, "at", [LONG], |[j]| if j == 70_077 { 9 } else { 0 })?;
        let x = View::<u32, 1>::zeros(space, "x", [1])?;
        let outcome = space.parallel_reduce("gather", Team::new(1), Sum, kernel!(|team| {
            let sum = team.parallel_reduce(TeamThreadRange(0..LONG), Sum, |j| x[at[j]] + 1);
            assert!(sum == LONG as u32, "a phase has run on garbage");
            sum
        }));
        assert_faults(space, outcome, &["`x`", "index 9"]);
    }

    fn the_items_of_one_thread_stay_in_order(space) {
        let mut last = View::<usize, 1>::zeros(space, "last", [16])?;
        space.parallel_for("own", league(1, (16, 1)), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..LONG), |k| last[k % 16] = last[k % 16].wrapping_mul(3).wrapping_add(k));
        }))?;
        let of_thread = |thread| (thread..LONG).step_by(16).fold(0usize, |last, k| last.wrapping_mul(3).wrapping_add(k));
        assert_same(&last.to_vec()?, (0..16).map(of_thread), ());
    }
}

#[test]
fn the_cpu_reports_the_first_fault_in_the_order_of_items() -> einkorn::Result<()> {
    let space = einkorn::cpu_with_code(7, einkorn::CpuCode::Compiled)?;
    let at = View::from_fn(&space, "at", [LONG], |[j]| if [128 * 9 + 100, 128 * 10].contains(&j) { j } else { 0 })?;
    let x = View::<u32, 1>::zeros(&space, "x", [1])?;
    let gather = kernel!(|team: &TeamHandle| team.parallel_reduce(TeamThreadRange(0..LONG), Sum, |j| x[at[j]]));
    assert_faults(&space, space.parallel_reduce("gather", Team::new(1), Sum, gather), &["index 1252"]);
    Ok(())
}
