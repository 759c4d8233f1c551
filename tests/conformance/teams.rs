//! Teams: the body takes effect once, in order, and nested loops share out work on three levels.

use einkorn::prelude::*;

use crate::shapes::{self, league};
use crate::support::{assert_same, indices, random::Random};

#[einkorn::function]
fn row_total(team: &TeamHandle, a: &ViewRef<u64, 2>, row: usize) -> u64 {
    team.parallel_reduce(TeamThreadRange(0..a.extent(1)), Sum, |j| a[[row, j]])
}

on_every_space! {
    fn every_level_takes_effect_once(space) {
        for shape in shapes::MANY {
            let (teams, rows, columns) = (3, shape.0 + 2, shape.1 + 3);
            let mut seen = View::<[usize; 3], 1>::zeros(space, "seen", [teams])?;
            let mut per_team = View::<u32, 1>::zeros(space, "per team", [teams])?;
            let mut per_row = View::<u32, 2>::zeros(space, "per row", [teams, rows])?;
            let mut per_cell = View::<u32, 3>::zeros(space, "per cell", [teams, rows, columns])?;
            space.parallel_for("levels", league(teams, shape), kernel!(|team| {
                let t = team.league_rank();
                seen[t] = [team.league_size(), team.team_size(), team.vector_length()];
                per_team[t] += 1;
                let old = per_team.atomic_add(t, 10);
                team.parallel_for(TeamThreadRange(0..rows), |r| {
                    per_row[[t, r]] += old;
                    let old = per_row.atomic_add([t, r], per_team[t]);
                    team.parallel_for(ThreadVectorRange(0..columns), |c| per_cell[[t, r, c]] += old + per_row[[t, r]]);
                    per_row[[t, r]] += per_cell[[t, r, columns - 1]];
                });
                team.parallel_for(TeamVectorRange(0..rows * columns), |e| per_cell[[t, e / columns, e % columns]] += 100);
                team.single(|| per_team[t] += per_cell[[t, rows - 1, columns - 1]]);
            }))?;
            assert_same(&seen.to_vec()?, vec![[teams, shape.0, shape.1]; teams], shape);
            assert_same(&per_cell.to_vec()?, vec![113; per_cell.len()], shape);
            assert_same(&per_row.to_vec()?, vec![25; per_row.len()], shape);
            assert_same(&per_team.to_vec()?, vec![124; teams], shape);
        }
    }

    fn the_default_shape_is_the_same_everywhere(space) {
        for (policy, expected) in [(Team::new(1), [128, 1]), (Team::new(1).vector_length(8), [16, 8])] {
            let shapes = space.parallel_map("shape", policy, kernel!(|team| [team.team_size(), team.vector_length()]))?;
            assert_eq!(shapes.to_vec()?, [expected]);
            assert_eq!(space.team_size_max(&policy), Team::MAX_THREADS / expected[1]);
        }
    }

    fn each_team_contributes_one_value(space) {
        for (shape, n) in shapes::FEW.into_iter().flat_map(|shape| [1025, 0, 1, 33, 0].map(|n| (shape, n))) {
            let found = space.parallel_reduce("league", league(n, shape), (Sum, MaxLoc), kernel!(|team| {
                let t = team.league_rank();
                (team.parallel_reduce(TeamThreadRange(0..t % 5), Sum, |_| 1usize) + 1, (t % 10, t))
            }))?;
            let top = n.checked_sub(1).map(|last| (last.min(9), last.min(9)));
            assert_eq!(found, ((0..n).map(|t| t % 5 + 1).sum(), top), "{n} teams of {shape:?}");
        }
    }

    fn a_league_is_longer_than_a_grid(space) {
        for n in [70_001, 0] {
            let ranks = space.parallel_map("ranks", league(n, (1, 1)), kernel!(|team| team.league_rank()))?;
            assert_same(&ranks.to_vec()?, 0..n, n);
        }
    }

    fn nested_bounds_mean_what_they_do_in_rust(space) {
        let pairs = [[0, 0], [5, 3], [-40, 7], [i32::MAX - 50, i32::MAX], [i32::MIN, i32::MIN + 9], [i32::MAX, i32::MIN]];
        let bounds = View::from_slice(space, "bounds", [6], &pairs)?;
        for shape in shapes::FEW {
            let sums = space.parallel_map("sums", league(6, shape), kernel!(|team| {
                let [start, end] = bounds[team.league_rank()];
                [
                    team.parallel_reduce(TeamThreadRange(start..end), Sum, |i| i as i64),
                    team.parallel_reduce(ThreadVectorRange(start..end), Sum, |i| i as i64),
                    team.parallel_reduce(TeamVectorRange(start..end), Sum, |i| i as i64),
                ]
            }))?;
            assert_same(&sums.to_vec()?, pairs.map(|[start, end]| [(start..end).map(i64::from).sum(); 3]), shape);
        }
    }

    fn nested_bounds_pass_two_to_the_32(space) {
        for start in [(1u64 << 32) - 50, u64::MAX - 100] {
            let found = space.parallel_reduce("ends", league(1, (19, 4)), (Sum, Min, Max), kernel!(|team| {
                team.parallel_reduce(TeamVectorRange(start..start + 100), (Sum, Min, Max), |i| (1, i, i))
            }))?;
            assert_eq!(found, (100, start, start + 99));
        }
    }

    fn nested_ranges_have_several_dimensions(space) {
        for shape in shapes::FEW {
            let mut cells = View::<i32, 4>::zeros(space, "cells", [7, 5, 2, 3])?;
            let sum = space.parallel_reduce("boxes", league(1, shape), Sum, kernel!(|team| {
                team.parallel_for(TeamThreadRange([-5..2, 3..8]), |[i, j]| {
                    team.parallel_for(ThreadVectorRange([0..2, 0..3]), |[k, l]| {
                        cells[[(i + 5) as usize, (j - 3) as usize, k, l]] += 10 * i + j;
                    });
                });
                team.parallel_reduce(TeamVectorRange([0..7, 0..5, 0..2, 0..3]), Sum, |at| cells[at])
            }))?;
            assert_eq!(sum, -525 * 6);
            assert_same(&cells.to_vec()?, indices([7, 5, 2, 3]).map(|[i, j, ..]| (10 * i + j) as i32 - 47), shape);
        }
    }

    fn collectives_run_back_to_back(space) {
        for shape in [(3, 1), (127, 1), (19, 4), (3, 32)] {
            let found = space.parallel_map("chain", league(3, shape), kernel!(|team| {
                let mut carried = team.league_rank() as u64;
                for _ in 0..4 {
                    let a = team.parallel_reduce(TeamThreadRange(0..200u64), Sum, |i| i ^ carried);
                    let b = team.parallel_reduce(TeamThreadRange(0..200u64), Max, |i| ((i * a) % 251) as u8);
                    let c = team.parallel_reduce(TeamVectorRange(0..77u64), BitXor, |i| i * a + b as u64);
                    carried = team.parallel_reduce(TeamThreadRange(0..5u64), Sum, |i| {
                        let d = team.parallel_reduce(ThreadVectorRange(0..9 * i), Sum, |k| k + c);
                        team.parallel_reduce(ThreadVectorRange(0..40u64), Max, |k| (d + k) % 1009)
                    });
                }
                carried
            }))?;
            let step = |carried: u64, _| {
                let a: u64 = (0..200).map(|i| i ^ carried).sum();
                let b = (0..200).map(|i| i * a % 251).max().unwrap();
                let c = (0..77).fold(0, |c, i| c ^ (i * a + b));
                let d = |i: u64| (0..9 * i).map(|k| k + c).sum::<u64>();
                (0..5).map(|i| (0..40).map(|k| (d(i) + k) % 1009).max().unwrap()).sum()
            };
            assert_same(&found.to_vec()?, (0..3).map(|t| (0..4).fold(t, step)), shape);
        }
    }

    // NVRTC 13.0 makes this loop endless if the check is written as `start + k < start`.
    fn an_overflow_check_on_a_counter_lets_its_loop_end(space) {
        let starts = View::from_slice(space, "starts", [2], &[7, u64::MAX - 2000])?;
        let steps = space.parallel_map("steps", 0..2usize, kernel!(|i| {
            let (start, mut most) = (starts[i], 0);
            for k in 0..4001 {
                let Some(sum) = start.checked_add(k) else { return k };
                most = most.max(sum % 1009);
            }
            most
        }))?;
        assert_eq!(steps.to_vec()?, [1008, 2001]);
    }

    fn nested_loops_take_every_reducer(space) {
        let x = View::from_fn(space, "x", [200], |[i]| if i % 3 == 0 { f32::NAN } else { (i % 50) as f32 })?;
        let modulus = 97u16;
        let modular = Join::new(0, kernel!(|a: u16, b: u16| (a + b) % modulus));
        for shape in [(3, 1), (127, 1), (19, 4)] {
            let right = space.parallel_reduce("reducers", league(2, shape), All, kernel!(|team| {
                let (lowest, highest, (low, high)) =
                    team.parallel_reduce(TeamThreadRange(0..200), (MinLoc, MaxLoc, MinMax), |i| ((x[i], i), (x[i], i), x[i]));
                let (all, any, power, rest) = team.parallel_reduce(TeamVectorRange(0..200), (All, Any, Product, modular), |i| {
                    (i < 199, i == 199, 3u8, i as u16 % modulus)
                });
                let (none, and, or) = team.parallel_reduce(ThreadVectorRange(0..5), (MinLoc, BitAnd, BitOr), |i| {
                    ((x[3 * i], i), !(1u32 << i), 1i64 << i)
                });
                assert!(lowest == Some((0.0, 50)) && highest == Some((49.0, 49)) && low == 0.0 && high == 49.0);
                assert!(!all && any && power == 3u8.wrapping_pow(200) && rest == 19_900 % modulus);
                none.is_none() && and == !31 && or == 31
            }))?;
            assert!(right, "{shape:?}");
        }
    }

    // With 1,024 threads, the states of a team do not fit in a GPU's shared memory at once.
    fn a_nested_state_is_large(space) {
        for shape in [(19, 4), (1024, 1)] {
            let found = space.parallel_reduce("large", league(2, shape), Sum, kernel!(|team| {
                team.parallel_reduce(TeamVectorRange(0..1500), Sum, |i| {
                    let mut counts = [0u64; 40];
                    counts[i % 40] = i as u64;
                    counts
                })
            }))?;
            assert_same(&found, (0..40).map(|bin| 2 * (bin..1500).step_by(40).sum::<u64>()), shape);
        }
    }

    fn a_level_in_use_runs_serially(space) {
        for shape in shapes::FEW {
            let mut visits = View::<u32, 3>::zeros(space, "visits", [6, 5, 7])?;
            space.parallel_for("twice", league(1, shape), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..6), |i| {
                    team.parallel_for(TeamThreadRange(0..5), |j| team.parallel_for(ThreadVectorRange(0..7), |k| visits[[i, j, k]] += 1));
                    team.parallel_for(TeamVectorRange([0..5, 0..7]), |[j, k]| visits[[i, j, k]] += 10);
                });
                team.parallel_for(ThreadVectorRange(0..6), |i| {
                    team.parallel_for(ThreadVectorRange(0..5), |j| team.parallel_for(TeamThreadRange(0..7), |k| visits[[i, j, k]] += 100));
                });
            }))?;
            assert_same(&visits.to_vec()?, [111; 210], shape);
        }
    }

    fn teams_take_different_paths(space) {
        let starts: Vec<u64> = (0..24).collect();
        for shape in shapes::FEW {
            let mut x = View::from_slice(space, "x", [24], &starts)?;
            let steps = space.parallel_map("collatz", league(24, shape), kernel!(|team| {
                let t = team.league_rank();
                if x[t] == 0 {
                    return u32::MAX;
                }
                let mut steps = 0;
                while x[t] != 1 {
                    if x[t] % 2 == 0 {
                        x[t] /= 2;
                    } else {
                        x[t] = team.parallel_reduce(TeamThreadRange(0..3), Sum, |_| x[t]) + 1;
                    }
                    team.barrier();
                    steps += 1;
                }
                steps
            }))?;
            let next = |&x: &u64| (x != 1).then(|| if x % 2 == 0 { x / 2 } else { 3 * x + 1 });
            let expected = |start| if start == 0 { u32::MAX } else { std::iter::successors(Some(start), next).count() as u32 - 1 };
            assert_same(&steps.to_vec()?, (0..24).map(expected), shape);
        }
    }

    fn the_threads_of_a_warp_take_different_paths(space) {
        let mut random = Random(14);
        let lengths: Vec<usize> = (0..90).map(|_| random.pick(&[0, 0, 1, 3, 4, 5, 31, 70])).collect();
        let length = View::from_slice(space, "length", [90], &lengths)?;
        for shape in [(19, 4), (5, 16)] {
            let mut sums = View::<usize, 1>::zeros(space, "sums", [90])?;
            space.parallel_for("ragged", league(1, shape), kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..90), |r| {
                    if length[r] == 3 {
                        return;
                    }
                    for _ in 0..r % 3 {
                        sums[r] += team.parallel_reduce(ThreadVectorRange(r..r + length[r]), Sum, |k| k);
                    }
                });
            }))?;
            let expected = |r: usize| if lengths[r] == 3 { 0 } else { r % 3 * (r..r + lengths[r]).sum::<usize>() };
            assert_same(&sums.to_vec()?, (0..90).map(expected), shape);
        }
    }

    fn a_loop_sees_the_one_before_it(space) {
        for shape in [(127, 1), (19, 4)] {
            let mut a = View::from_fn(space, "a", [3, 2, 150], |[t, side, i]| if side == 0 { t + i } else { 0 })?;
            space.parallel_for("rotate", league(3, shape), kernel!(|team| {
                let t = team.league_rank();
                for _ in 0..5 {
                    team.parallel_for(TeamThreadRange(0..150), |i| a[[t, 1, i]] = a[[t, 0, (i + 41) % 150]]);
                    team.parallel_for(TeamVectorRange(0..150), |i| a[[t, 0, i]] = a[[t, 1, (i + 60) % 150]]);
                }
            }))?;
            let rotated = a.to_vec()?.chunks(150).step_by(2).flatten().copied().collect::<Vec<usize>>();
            assert_same(&rotated, indices([3, 150]).map(|[t, i]| t + (i + 505) % 150), shape);
        }
    }

    fn a_function_takes_the_handle(space) {
        let a = View::from_fn(space, "a", [4, 70], |[i, j]| (i * j) as u64)?;
        let totals = space.parallel_map("totals", league(4, (19, 4)), kernel!(|team| {
            let own = team.single(|| row_total(team, &a, team.league_rank()));
            [own, team.parallel_reduce(TeamThreadRange(0..4), Sum, |row| row_total(team, &a, row))]
        }))?;
        assert_same(&totals.to_vec()?, (0..4).map(|t| [2415 * t, 2415 * 6]), ());
    }
}
