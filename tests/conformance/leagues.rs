//! Many teams with short loops, few with long ones, and loops of constant length. A GPU runs each in a way of its own.

use einkorn::prelude::*;

use crate::batches::filling;
use crate::order::in_lanes;
use crate::shapes::league;
use crate::support::{assert_faults, assert_same, bits, random::Random};

/// Each team sums its own stretch of `items`, which has up to `longest`.
fn check_sums(space: &Space, teams: usize, threads: usize, longest: usize) -> einkorn::Result<()> {
    let items = Random(21).floats(longest + 97);
    let x = View::from_slice(space, "x", [items.len()], &items)?;
    let sums = space.parallel_map(
        "sums",
        league(teams, (threads, 1)),
        kernel!(|team| {
            let (first, len) = (team.league_rank() % 97, longest - team.league_rank() % (longest + 1));
            // An overflow check would keep a debug build from loading several items at once.
            team.parallel_reduce(TeamThreadRange(0..len), Sum, |i| x[first.wrapping_add(i)])
        }),
    )?;
    let expected = (0..teams).map(|t| in_lanes(&items[t % 97..][..longest - t % (longest + 1)], threads).to_bits());
    assert_same(&bits(&sums.to_vec()?), expected, (teams, threads, longest));
    Ok(())
}

/// Enough teams of `threads` to fill a GPU several times over.
fn many(space: &Space, threads: usize) -> usize {
    filling(space) / threads
}

on_every_space! {
    fn short_loops_keep_their_order(space) {
        for (threads, longest) in [(3, 3), (128, 4), (128, 5), (19, 16), (128, 32), (128, 33), (128, 512), (64, 200)] {
            check_sums(space, many(space, threads), threads, longest)?;
        }
    }

    fn long_loops_keep_their_order(space) {
        check_sums(space, 3, 64, 20_011)?
    }

    fn a_team_with_short_loops_has_its_own_shape_and_effects(space) {
        let teams = many(space, 128);
        let mut rows = View::<usize, 2>::zeros(space, "rows", [teams, 10])?;
        let total = space.parallel_reduce("rows", Team::new(teams), Sum, kernel!(|team| {
            let t = team.league_rank();
            rows[[t, 0]] += team.team_size();
            team.parallel_for(TeamVectorRange(1..10), |j| rows[[t, j]] += rows[[t, 0]] + j);
            team.parallel_reduce(TeamThreadRange(0..10), Sum, |j| {
                rows[[t, 9 - j]] * team.parallel_reduce(ThreadVectorRange(0..50), Sum, |_| 1)
            })
        }))?;
        assert_same(&rows.to_vec()?, (0..teams * 10).map(|at| 128 + at % 10), ());
        assert_eq!(total, teams * 1325 * 50);
    }

    // The 48 threads cover whole rows of the first two boxes, and not of the last.
    fn loops_of_constant_length_keep_their_points_and_their_order(space) {
        let x = View::from_vec(space, "x", [40, 40, 40], Random(22).floats(64_000))?;
        let found = space.parallel_map("boxes", league(1, (48, 1)), kernel!(|team| [
            team.parallel_reduce(TeamThreadRange([3..15, 5..21]), Sum, |[i, j]| x[[0, i, j]]),
            team.parallel_reduce(TeamThreadRange([1..13, 2..5, 7..11]), Sum, |at| x[at]),
            team.parallel_reduce(TeamThreadRange([2..8, 1..33]), Sum, |[i, j]| x[[0, i, j]]),
        ]))?;
        let parts = [(0..1, 3..15, 5..21), (1..13, 2..5, 7..11), (0..1, 2..8, 1..33)];
        assert_eq!(found.to_vec()?, [parts.map(|part| in_lanes(&x.slice(part).unwrap().to_vec().unwrap(), 48))]);

        let at = View::from_fn(space, "at", [12, 16], |at| usize::from(at == [7, 3]) * 99)?;
        let outcome = space.parallel_reduce("gather", league(1, (48, 1)), Sum, kernel!(|team| {
            team.parallel_reduce(TeamThreadRange([0..12, 0..16]), Sum, |point| x[[0, 0, at[point]]])
        }));
        assert_faults(space, outcome, &["`x`", "[0, 0, 99]"]);
    }

    fn a_fault_in_a_short_loop_is_found(space) {
        let teams = many(space, 128);
        let at = View::from_fn(space, "at", [teams, 13], |at| usize::from(at == [teams / 2, 11]) * 9)?;
        let x = View::<u32, 1>::zeros(space, "x", [1])?;
        let outcome = space.parallel_reduce("gather", Team::new(teams), Sum, kernel!(|team| {
            team.parallel_reduce(TeamThreadRange(0..13), Sum, |j| x[at[[team.league_rank(), j]]])
        }));
        assert_faults(space, outcome, &["`x`", "index 9"]);
    }
}
