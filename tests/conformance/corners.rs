//! Programs in which the native code, the analysis and the device could part ways.

use std::fmt;

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::support::{assert_fails, assert_faults};

#[derive(Clone, Copy, Value)]
struct Kind(usize);

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(["a", "b"][self.0])
    }
}

fn set_steps(space: &Space, step: &mut ViewRef<u32, 1>, bad: usize) -> einkorn::Result<()> {
    space.parallel_for(
        "steps",
        0..4,
        kernel!(|i| {
            assert!(i != bad);
            step[i] = 1;
        }),
    )
}

fn walk(space: &Space, step: &ViewRef<u32, 1>) -> einkorn::Result<View<u32, 1>> {
    space.parallel_map(
        "walk",
        0..4,
        kernel!(|i| {
            let mut at = 0;
            while at < 100 {
                at += step[i];
            }
            at
        }),
    )
}

on_every_space! {
    fn a_loop_that_never_runs_proves_no_index(space) {
        let (x, y) = (View::<u64, 1>::zeros(space, "x", [4])?, View::<u64, 1>::zeros(space, "y", [4])?);
        let (none, far) = (0usize, 1usize << 40);
        let outcome = space.parallel_reduce("search", 0..1, Sum, kernel!(|_| {
            let (odd, found) = 'search: {
                for j in 0..none {
                    if j > 2 {
                        break 'search (j % 2 == 1, &x);
                    }
                }
                (false, &y)
            };
            found[far + odd as usize]
        }));
        assert_fails(outcome, ErrorKind::Fault, &["index 1099511627776", "`y`"]);
    }

    fn a_reducer_cannot_use_scratch(space) {
        let tile = Scratch::<u32, 1>::per_team([1]);
        let join = Join::new(0u32, kernel!(|a, b| a + b + tile[0]));
        assert_fails(space.parallel_reduce("join", Team::new(8), join, kernel!(|_| 1)), ErrorKind::Unsupported, &["`Scratch`"]);
    }

    fn scratch_cannot_be_captured_as_a_view(space) {
        let tile = Scratch::<u32, 1>::per_team([1]);
        let view: &ViewRef<u32, 1> = &tile;
        let outcome = space.parallel_reduce("peek", Team::new(1), Sum, kernel!(|_| view[0]));
        assert_fails(outcome, ErrorKind::InvalidInput, &["`Scratch`"]);
    }

    // The longer queue has more launches that can fault than the device has bits for.
    fn a_loop_queued_behind_a_fault_ends(space) {
        for earlier in [0, 70] {
            let [mut good, mut bad, mut copy] = [(); 3].map(|()| View::<u32, 1>::zeros(space, "step", [4]).unwrap());
            (0..=earlier).try_for_each(|_| set_steps(space, &mut good, 9))?;
            let outcome = set_steps(space, &mut bad, 2).and(copy.copy_from(&bad)).and(walk(space, &copy).map(drop));
            let spared = walk(space, &good)?;
            assert_faults(space, outcome, &["`steps`"]);
            assert_eq!(spared.to_vec()?, [100; 4]);
            bad.fill(2)?;
            assert_eq!(walk(space, &bad)?.to_vec()?, [100; 4]);
        }
    }

    fn a_loop_that_only_a_fault_ends_does_end(space) {
        for size in [4, 70] {
            let outcome = space.parallel_for("spin", Team::new(1).team_size(size), kernel!(|team| {
                let mut round = 0u64;
                loop {
                    let now = round;
                    team.parallel_for(TeamThreadRange(0..1), |_| assert!(now < 10));
                    round = round.wrapping_add(1);
                }
            }));
            assert_faults(space, outcome, &["now < 10"]);
        }
    }

    fn a_team_stops_before_a_loop_that_relies_on_a_failed_check(space) {
        let (mut status, step) = (View::<u32, 1>::zeros(space, "status", [1])?, std::hint::black_box(0u64));
        for (size, is_nested) in [(4, false), (70, false), (4, true), (70, true)] {
            let outcome = space.parallel_reduce("spin", Team::new(1).team_size(size), Sum, kernel!(|team| {
                status[0] = 1;
                assert!(is_nested || step > 0, "no step");
                status[0] = 2;
                let mut x = 0;
                while !is_nested && x < 100 {
                    x += step;
                }
                team.parallel_for(TeamThreadRange(0..1), |_| assert!(step > 0, "no step"));
                while x < 200 {
                    x += step;
                }
                team.parallel_reduce(TeamThreadRange(0..size), Sum, |_| x)
            }));
            assert_faults(space, outcome, &["no step"]);
            status.fill(0)?;
        }
    }

    fn a_team_stops_before_a_nested_loop_that_relies_on_a_failed_check(space) {
        let (mut out, step) = (View::<u64, 2>::zeros(space, "out", [70, 4])?, std::hint::black_box(0u64));
        let spun = kernel!(move |start: u64| {
            let mut x = start;
            while x < 200 {
                x += step;
            }
            x
        });
        for team in [4, 70].map(|size| Team::new(1).team_size(size).vector_length(4)) {
            let in_thread = space.parallel_for("spin", team, kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..1), |_| assert!(step > 0, "no step"));
                team.parallel_for(TeamThreadRange(0..70), |i| out[[i, 0]] = spun.call(0));
            }));
            assert_faults(space, in_thread, &["no step"]);
            out.fill(0)?;
            let in_lane = space.parallel_for("spin", team, kernel!(|team| {
                team.parallel_for(TeamThreadRange(0..1), |_| assert!(step > 0, "no step"));
                team.parallel_for(TeamThreadRange(0..70), |i| team.parallel_for(ThreadVectorRange(0..4), |k| out[[i, k]] = spun.call(0)));
            }));
            assert_faults(space, in_lane, &["no step"]);
            out.fill(0)?;
            let in_next_turn = space.parallel_for("spin", team, kernel!(|team| {
                for start in [200, 0] {
                    team.parallel_for(TeamThreadRange(0..70), |_| assert!(spun.call(start) == 200));
                    team.parallel_for(TeamThreadRange(0..1), |_| assert!(step > 0, "no step"));
                }
            }));
            assert_faults(space, in_next_turn, &["no step"]);
        }
    }

    fn a_team_reads_nothing_that_a_failed_check_guards(space) {
        let (a, far) = (View::<f64, 1>::zeros(space, "a", [4])?, View::from_slice(space, "far", [1], &[1usize << 44])?);
        let (mut status, mut out) = (View::<u32, 1>::zeros(space, "status", [1])?, View::<f64, 1>::zeros(space, "out", [9])?);
        let outcome = space.parallel_for("guarded", Team::new(1).team_size(9), kernel!(|team| {
            let k = far[0];
            status[0] = 1;
            assert!(k < a.len(), "too far");
            status[0] = 2;
            let x = a[k];
            team.parallel_for(TeamThreadRange(0..9), |j| out[j] = x);
        }));
        assert_faults(space, outcome, &["too far"]);
    }

    fn an_inner_scan_sees_the_large_prefix_of_an_outer_one(space) {
        let mut out = View::<u32, 2>::zeros(space, "out", [3, 65])?;
        space.parallel_for("scans", Team::new(1).team_size(2).vector_length(4), kernel!(|team| {
            team.parallel_scan(TeamThreadRange(0..3), Sum, |_| [100u32; 65], |t, outer| {
                team.parallel_scan(ThreadVectorRange(0..65), Sum, |_| 1u32, |j, inner| out[[t, j]] = outer.exclusive[j] + inner.exclusive);
            });
        }))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..3).flat_map(|t| (0..65).map(move |j| 100 * t + j))));
    }

    fn a_message_that_panics_leaves_the_space_usable(space) {
        let outcome = space.parallel_for("name", 0..3, kernel!(|i| assert!(i < 2, "bad kind {}", Kind(i))));
        assert_faults(space, outcome, &["`name`", "the len is 2"]);
        assert_eq!(space.parallel_reduce("after", 0..3, Sum, kernel!(|i| i))?, 3);
    }

    fn a_large_state_fits_a_small_stack(space) {
        let count = || space.parallel_reduce("count", 0..40usize, Sum, kernel!(|i| {
            let mut counts = [0u64; 1500];
            counts[i * 37] = 1;
            counts
        }));
        let counts = std::thread::scope(|scope| scope.spawn(count).join().unwrap())?;
        assert!((0..1500).all(|bin| counts[bin] == u64::from(bin % 37 == 0 && bin < 40 * 37)));
    }
}
