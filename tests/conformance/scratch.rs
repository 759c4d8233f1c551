//! Scratch, for each team and for each thread.

use einkorn::prelude::*;

use crate::shapes::{self, league};
use crate::support::{assert_faults, assert_invalid, assert_same, indices};

#[derive(Clone, Copy, Value, bytemuck::AnyBitPattern)]
#[repr(C, align(32))]
struct Padded {
    tag: u8,
    weight: f64,
}

#[einkorn::function]
fn double_all(team: &TeamHandle, values: &mut ViewRef<u32, 1>) {
    team.parallel_for(TeamThreadRange(0..values.len()), |i| values[i] *= 2);
}

/// Each team checks that its scratch is zeros, fills it, and sums it from the other end.
pub fn check_own_scratch(space: &Space, policy: Team, len: usize) -> einkorn::Result<()> {
    let memory = Scratch::<u64, 1>::per_team([len]);
    let found = space.parallel_map(
        "own",
        policy,
        kernel!(|team| {
            let t = team.league_rank() as u64;
            let before = team.parallel_reduce(TeamVectorRange(0..len), BitOr, |i| memory[i]);
            team.parallel_for(TeamVectorRange(0..len), |i| memory[i] = t + i as u64);
            [before, team.parallel_reduce(TeamThreadRange(0..len), Sum, |i| memory[len - 1 - i])]
        }),
    )?;
    let count = len as u64;
    let expected = (0..found.len() as u64).map(|t| [0, t * count + count * count.saturating_sub(1) / 2]);
    assert_same(&found.to_vec()?, expected, (policy, len));
    Ok(())
}

on_every_space! {
    fn it_starts_as_zeros_for_every_team(space) {
        for (shape, len) in shapes::FEW.into_iter().flat_map(|shape| [0, 1, 33, 100].map(|len| (shape, len))) {
            check_own_scratch(space, league(150, shape), len)?;
        }
    }

    // Around 48 KiB, which needs no opt-in, and the 163 and 227 KiB that cards have in all.
    fn it_spills_when_it_is_large(space) {
        for len in [6144, 6145, 20_864, 29_055, 29_056, 29_057, 70_001] {
            check_own_scratch(space, league(3, (19, 4)), len)?;
        }
    }

    fn alignments_mix(space) {
        for (n, large) in [(1, 1), (3, 5), (7, 40_001)] {
            let bytes = Scratch::<u8, 1>::per_team([n]);
            let doubles = Scratch::<f64, 1>::per_team([large]);
            let triples = Scratch::<[u8; 3], 1>::per_thread([n]);
            let padded = Scratch::<Padded, 1>::per_team([n]);
            let halves = Scratch::<u16, 2>::per_team([n, 3]);
            let lone = Scratch::<u64, 0>::per_team([]);
            let sums = space.parallel_map("mixed", league(3, (3, 1)), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..n), |i| {
                    bytes[i] = 255;
                    triples[i] = [1, 2, 3];
                    padded[i] = Padded { tag: 7, weight: 0.25 };
                    for j in 0..3 {
                        halves[[i, j]] = 1000;
                    }
                });
                team.parallel_for(TeamThreadRange(0..large), |i| doubles[i] = -1.0);
                lone[[]] = 9;
                let small = team.parallel_reduce(TeamThreadRange(0..n), Sum, |i| {
                    let integers = bytes[i] as u32 + triples[i][2] as u32 + padded[i].tag as u32 + halves[[i, i % 3]] as u32;
                    integers as f64 + padded[i].weight
                });
                [small, team.parallel_reduce(TeamThreadRange(0..large), Sum, |i| doubles[i]), lone[[]] as f64]
            }))?;
            assert_eq!(sums.to_vec()?, [[1265.25 * n as f64, -(large as f64), 9.0]; 3]);
        }
    }

    fn item_k_belongs_to_thread_k_modulo_the_size(space) {
        for (shape, len) in [((1, 1), 1), ((3, 1), 2), ((127, 1), 1), ((127, 1), 300), ((19, 4), 5)] {
            let (own, threads) = (Scratch::<usize, 1>::per_thread([len]), shape.0);
            let mut sums = View::<usize, 2>::zeros(space, "sums", [3, threads])?;
            space.parallel_for("own", league(3, shape), kernel!(|team| {
                team.parallel_for(TeamThreadRange(10..310), |item| {
                    team.parallel_for(ThreadVectorRange(0..len), |slot| own[slot] += item);
                });
                team.parallel_for(TeamThreadRange(0..team.team_size()), |rank| {
                    sums[[team.league_rank(), rank]] = own[0] + own[len - 1];
                });
            }))?;
            let expected = |[_, rank]: [usize; 2]| 2 * (10 + rank..310).step_by(threads).sum::<usize>();
            assert_same(&sums.to_vec()?, indices([3, threads]).map(expected), (shape, len));
        }
    }

    // A GPU compiles a kernel's first shapes in, and then keeps a small scratch in each thread's registers.
    fn each_thread_has_its_own_whatever_the_shape(space) {
        for [rows, columns] in [[2, 3], [4, 8], [1, 5], [2, 3]] {
            let (own, counts) = (Scratch::<[u16; 2], 2>::per_thread([rows, columns]), Scratch::<u32, 1>::per_thread([2]));
            let sums = space.parallel_map("own", league(40, (5, 1)), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..100), |item| {
                    own[[item % rows, item % columns]][1] += item as u16;
                    counts.atomic_add(1, 1);
                });
                team.parallel_reduce(TeamThreadRange(0..5), Sum, |rank| {
                    let [untouched, sum] = own[[own.extent(0) - 1, rank % columns]];
                    (untouched + sum) as usize * (rank + 1) + counts[1] as usize
                })
            }))?;
            let kept = (0..100).filter(|item| item % rows == rows - 1 && item % columns == item % 5 % columns);
            assert_eq!(sums.to_vec()?, [100 + kept.map(|item| item * (item % 5 + 1)).sum::<usize>(); 40]);
        }
    }

    fn a_function_takes_it_as_a_view(space) {
        let values = Scratch::<u32, 1>::per_team([50]);
        let sum = space.parallel_reduce("double", league(2, (19, 4)), Sum, kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..50), |i| values[i] = i as u32);
            double_all(team, &mut values);
            values[49] + values[1]
        }))?;
        assert_eq!(sum, 200);
    }

    fn per_thread_scratch_outside_an_item_is_a_fault(space) {
        let own = Scratch::<u32, 1>::per_thread([2]);
        for level in 0..3 {
            let outcome = space.parallel_for("stray", league(2, (19, 4)), kernel!(|team| match level {
                0 => own[0] = 1,
                1 => team.parallel_for(TeamVectorRange(0..2), |i| own[i] = 1),
                _ => team.parallel_for(ThreadVectorRange(0..2), |i| own[i] = 1),
            }));
            assert_faults(space, outcome, &["`stray`", "per-thread scratch", "TeamThreadRange"]);
        }
    }

    fn an_index_past_its_end_is_a_fault(space) {
        let tile = Scratch::<u32, 2>::per_team([4, 5]);
        let outcome = space.parallel_for("past", league(1, (3, 1)), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..6), |j| tile[[0, j]] = 1);
        }));
        assert_faults(space, outcome, &["`past`", "scratch", "[0, 5]", "[4, 5]"])
    }

    fn a_size_that_overflows_is_an_error(space) {
        assert_invalid(check_own_scratch(space, league(1, (3, 1)), usize::MAX / 4), &["scratch", "too large"]);
        check_own_scratch(space, league(1, (3, 1)), 4)?
    }

    fn the_host_cannot_use_it(space) {
        let (mut tile, mut x) = (Scratch::<u32, 1>::per_team([4]), View::<u32, 1>::zeros(space, "x", [4])?);
        assert_invalid(tile.to_vec(), &["scratch"]);
        assert_invalid(tile.fill(1), &["scratch"]);
        assert_invalid(tile.slice(1..), &["scratch"]);
        assert_invalid(tile.reshape([2, 2]), &["scratch"]);
        assert_invalid(tile.split_at_mut(0, 2), &["scratch"]);
        assert_invalid(tile.with_host(|_| ()), &["scratch"]);
        assert_invalid(tile.to_space(space), &["scratch"]);
        assert_invalid(x.copy_from(&tile), &["scratch"]);
    }
}
