//! A data race gives a wrong number, and nothing worse.
//!
//! These kernels race on purpose, in views only: no check of shared memory objects to them.

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::bad_input::assert_usable;
use crate::shapes::league;
use crate::support::assert_fails;

const N: usize = 30_000;

on_every_space! {
    fn every_number_is_one_that_was_stored(space) {
        let mut cells = View::<[u64; 2], 1>::zeros(space, "cells", [3])?;
        let is_whole = space.parallel_reduce("clash", 0..N as u64, All, kernel!(|i| {
            let [a, b] = cells[1];
            cells[1] = [i << 32 | i; 2];
            a >> 32 == a & 0xffff_ffff && b >> 32 == b & 0xffff_ffff
        }))?;
        let found = cells.to_vec()?;
        assert!(is_whole && found[0] == [0, 0] && found[2] == [0, 0]);
        assert!(found[1].iter().all(|word| word >> 32 == word & 0xffff_ffff && word >> 32 < N as u64));
    }

    fn a_shift_in_place_loses_updates_at_worst(space) {
        let mut y = View::from_fn(space, "y", [N + 1], |[i]| i)?;
        let mut count = View::<usize, 0>::zeros(space, "count", [])?;
        space.parallel_for("shift", 0..N, kernel!(|i| {
            y[i] = y[i + 1];
            count[[]] += 1;
        }))?;
        assert!(y.to_vec()?[..N].iter().enumerate().all(|(i, &found)| i < found && found <= N));
        assert!((1..=N).contains(&count.to_vec()?[0]));
    }

    // If the index were loaded again after its check, the store could land in the guards.
    fn an_index_that_changes_is_checked_as_it_is_used(space) {
        let mut all = View::<u32, 1>::zeros(space, "all", [64])?;
        let (mut inside, guards) = all.split_at_mut(0, 8)?;
        let mut index = View::<usize, 0>::zeros(space, "index", [])?;
        space.parallel_for("flicker", 0..N, kernel!(|i| {
            index[[]] = i % 16;
            let at = index[[]];
            if at < 8 {
                inside[at] = 1;
            }
        }))?;
        assert_eq!(guards.to_vec()?, [0; 56]);

        let outcome = space.parallel_for("recheck", 0..N, kernel!(|i| {
            index[[]] = i % 16;
            if index[[]] < 8 {
                inside[index[[]]] = 1;
            }
        }));
        match outcome.and_then(|()| guards.to_vec()) {
            Ok(found) => assert_eq!(found, [0; 56]),
            faulted => drop(assert_fails(faulted, ErrorKind::Fault, &["`recheck`", "extent 8"])),
        }
        assert_usable(space)?
    }

    // If a team's threads each loaded the flag, some would wait at barriers that others never reach.
    fn a_team_branches_as_one_on_what_other_teams_write(space) {
        let mut flag = View::<usize, 0>::zeros(space, "flag", [])?;
        let agree = space.parallel_reduce("split", league(60, (127, 1)), All, kernel!(|team| {
            let mut agree = true;
            for round in 0..5 {
                flag[[]] = team.league_rank() + round;
                let seen = flag[[]];
                if seen % 2 == 0 {
                    let (low, high) = team.parallel_reduce(TeamThreadRange(0..127), MinMax, |_| seen);
                    agree &= low == high;
                }
            }
            agree
        }))?;
        assert!(agree);
    }
}
