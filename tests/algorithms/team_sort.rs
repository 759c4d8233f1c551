//! Sorts inside a team.

use einkorn::algorithms::team;
use einkorn::prelude::*;

use crate::inputs::{Number, assert_holds, inputs, view};
use crate::support::assert_faults;

on_every_space! {
    fn any_length_is_sorted_in_scratch(space) {
        for mut items in inputs::<f32>(&[0, 1, 2, 3, 7, 32, 33, 100]) {
            let (mut keys, len) = (view(space, &items)?, items.len());
            let copy = Scratch::<f32, 1>::per_team([len]);
            space.parallel_for("sort", Team::new(1).team_size(8).vector_length(2), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..len), |i| copy[i] = keys[i]);
                team::sort(team, &mut copy);
                team.parallel_for(TeamThreadRange(0..len), |i| keys[i] = copy[i]);
            }))?;
            items.sort_by(Number::order);
            assert_eq!(format!("{:?}", keys.to_vec()?), format!("{items:?}"));
        }
    }

    // The order of equal keys is returned, and so must be the same on every space.
    fn values_move_with_their_keys_for_any_team(space) {
        let items: Vec<u8> = (0..77u32).map(|i| (i * i % 13) as u8).collect();
        let mut orders = Vec::new();
        for team_size in [1, 5, 64] {
            let (mut keys, mut order) = (view(space, &items)?, View::from_fn(space, "order", [77], |[i]| i)?);
            let sort = kernel!(|team: &TeamHandle| team::sort_by_key(team, &mut keys, &mut order));
            space.parallel_for("sort", Team::new(1).team_size(team_size), sort)?;
            let mut order = order.to_vec()?;
            orders.push(order.clone());
            assert_holds(&keys, &order.iter().map(|&i| items[i]).collect::<Vec<_>>());
            order.sort();
            assert!(keys.to_vec()?.is_sorted() && order.into_iter().eq(0..77));
        }
        assert!(orders.iter().all(|order| *order == orders[0]));
        orders
    }

    fn each_thread_can_sort_its_own(space) {
        let own = Scratch::<[i32; 2], 1>::per_thread([11]);
        let mut found = View::<i32, 2>::zeros(space, "found", [12, 11])?;
        space.parallel_for("sort", Team::new(3).team_size(4), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..4), |thread| {
                let row = 4 * team.league_rank() + thread;
                (0..11).for_each(|j| own[j] = [0, ((row + 7 * j) % 11) as i32]);
                team::sort_by(team, &mut own, |a, b| b[1].cmp(&a[1]));
                (0..11).for_each(|j| found[[row, j]] = own[j][1]);
            });
        }))?;
        assert_eq!(found.to_vec()?, [10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0].repeat(12));
    }

    fn views_of_two_lengths_are_a_fault(space) {
        let (mut keys, mut values) = (view(space, &[3u8, 1])?, view(space, &[0usize])?);
        let sort = kernel!(|team: &TeamHandle| team::sort_by_key_by(team, &mut keys, &mut values, |a, b| a > b));
        assert_faults(space, space.parallel_for("sort", Team::new(1), sort), &["2 keys with 1 values", file!()]);
    }
}
