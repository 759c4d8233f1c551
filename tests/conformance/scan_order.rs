//! The order of float scans, against a plain model of the documented one.

use einkorn::prelude::*;

use crate::order::pairwise;
use crate::shapes::league;
use crate::support::{SIZES, assert_same, random::Random};

/// The items in a run of `f64`s.
const RUN: usize = 16;

/// The sum before each of `sums`, and last that of all. Each `width` of them are spread, and those
/// are folded in order. Spreading leaves in each state the pairwise sum up to it.
fn before_each(sums: &[f64], width: usize) -> Vec<f64> {
    let mut before = vec![0.0];
    for group in sums.chunks(width) {
        let carry = before[before.len() - 1];
        before.extend((1..=group.len()).map(|count| carry + pairwise(&group[..count])));
    }
    before
}

/// `[exclusive, inclusive]` for each item.
fn over_a_range(items: &[f64], run_len: usize) -> Vec<[f64; 2]> {
    let runs: Vec<f64> = items.chunks(run_len).map(|run| run.iter().fold(0.0, |sum, item| sum + item)).collect();
    let in_tile: Vec<Vec<f64>> = runs.chunks(8 * 32).map(|tile| before_each(tile, 32)).collect();
    let before_tile = before_each(&in_tile.iter().map(|tile| tile[tile.len() - 1]).collect::<Vec<f64>>(), 32);
    let of_run = |(run, items): (usize, &[f64])| {
        let start = before_tile[run / 256] + in_tile[run / 256][run % 256];
        items.iter().scan(start, |sum, item| Some([std::mem::replace(sum, *sum + item), *sum])).collect::<Vec<_>>()
    };
    items.chunks(run_len).enumerate().flat_map(of_run).collect()
}

pub fn check_scan(space: &Space, n: usize) -> einkorn::Result<()> {
    let items = Random(n as u64).floats(n);
    let expected = over_a_range(&items, RUN);
    let (x, mut out) = (View::from_vec(space, "x", [n], items)?, View::<[f64; 2], 1>::zeros(space, "out", [n])?);
    let total = space.parallel_scan(
        "scan",
        0..n,
        Sum,
        kernel!(|i| x[i]),
        kernel!(|i, p| out[i] = [p.exclusive, p.inclusive]),
    )?;
    assert_eq!(total, expected.last().map_or(0.0, |last| last[1]), "{n} items");
    assert_same(&out.to_vec()?, expected, n);
    Ok(())
}

on_every_space! {
    fn a_range(space) {
        SIZES.into_iter().chain([4095, 4096, 4097, 270_001]).try_for_each(|n| check_scan(space, n))?
    }

    fn beside_integers_and_in_arrays(space) {
        let items = Random(27).floats(9001);
        let (x, mut out) = (View::from_slice(space, "x", [9001], &items)?, View::<f64, 1>::zeros(space, "out", [9001])?);
        space.parallel_scan("array", 0..9001, Sum, kernel!(|i| [x[i]]), kernel!(|i, p| out[i] = p.exclusive[0]))?;
        assert_same(&out.to_vec()?, over_a_range(&items, RUN).into_iter().map(|[exclusive, _]| exclusive), ());
        space.parallel_scan("pair", 0..9001, (Sum, Sum), kernel!(|i| (i, x[i])), kernel!(|i, p| out[i] = p.exclusive.1))?;
        assert_same(&out.to_vec()?, over_a_range(&items, RUN / 2).into_iter().map(|[exclusive, _]| exclusive), ());
    }

    fn inside_a_team(space) {
        let items = Random(26).floats(1100);
        let x = View::from_slice(space, "x", [1100], &items)?;
        for (threads, lanes) in [(3, 1), (127, 1), (1024, 1), (19, 4), (3, 32)] {
            let mut out = View::<[f64; 2], 2>::zeros(space, "out", [3, 1100])?;
            let totals = space.parallel_map("scans", league(1, (threads, lanes)), kernel!(|team| [
                team.parallel_scan(TeamThreadRange(0..1100), Sum, |i| x[i], |i, p| out[[0, i]] = [p.exclusive, p.inclusive]),
                team.parallel_scan(ThreadVectorRange(0..1100), Sum, |i| x[i], |i, p| out[[1, i]] = [p.exclusive, p.inclusive]),
                team.parallel_scan(TeamVectorRange(0..1100), Sum, |i| x[i], |i, p| out[[2, i]] = [p.exclusive, p.inclusive]),
            ]))?;
            let before = [threads, lanes, threads * lanes].map(|width| before_each(&items, width));
            let expected = before.iter().flat_map(|before| before.iter().zip(&items).map(|(&sum, item)| [sum, sum + item]));
            assert_same(&out.to_vec()?, expected, (threads, lanes));
            assert_eq!(totals.to_vec()?, [before.map(|before| before[1100])]);
        }
    }
}
