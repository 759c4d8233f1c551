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
