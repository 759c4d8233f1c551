//! A fault is an error that says where and why. It hangs nothing, and the space stays usable.

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::bad_input::assert_usable;
use crate::shapes::league;
use crate::support::{SIZES, assert_fails, assert_faults};

const HELPER_LINE: u32 = line!() + 3;
#[einkorn::function]
fn before(x: &ViewRef<u32, 1>, i: usize) -> u32 {
    x[i.wrapping_sub(1)]
}

fn place(line: u32) -> String {
    format!("{}:{line}, in ", file!())
}

/// A launch whose one fault is at `index`.
pub fn fault_at(space: &Space, label: &str, x: &mut ViewRef<u32, 1>, index: usize) -> einkorn::Result<()> {
    space.parallel_for(label, 0..x.len().max(1), kernel!(|i| x[if i == 0 { index } else { i }] = 1))
}

printed_on_every_space! {
    fn an_error_that_nobody_collected_is_printed_on_drop(space) {
        let mut x = View::zeros(&space, "x", [4])?;
        println!("returned: {}", fault_at(&space, "forgotten", &mut x, 9).is_err());
        drop((x, space));
        eprintln!("dropped");
    } => |printed| {
        let returned = printed.out == "returned: true\n";
        assert_eq!(printed.err.matches("launch `forgotten` faulted").count(), usize::from(!returned), "{printed:?}");
        assert!(printed.err.ends_with("dropped\n"), "{printed:?}");
    }

    fn an_error_that_was_collected_is_not_printed(space) {
        let mut x = View::zeros(&space, "x", [4])?;
        assert_faults(&space, fault_at(&space, "fenced", &mut x, 9), &["`fenced`"]);
        let mut y = View::zeros(&space, "y", [4])?;
        assert_fails(fault_at(&space, "read", &mut y, 9).and_then(|()| y.to_vec()), ErrorKind::Fault, &["`read`"]);
    } => |printed| {
        assert_eq!((printed.out.as_str(), printed.err.as_str()), ("", ""));
    }
}

on_every_space! {
    fn a_bad_index_gives_label_place_view_index_and_extent(space) {
        for n in SIZES {
            let mut x = View::<u32, 1>::zeros(space, "cells", [n])?;
            let (outcome, line) = (space.parallel_for("one too many", 0..n + 1, kernel!(|i| x[i] = 1)), line!());
            let cause = format!("index {n} is out of bounds for view `cells` of extent {n}");
            assert_eq!(assert_faults(space, outcome, &[]).to_string(), format!("launch `one too many` faulted at {}:{line}, in iteration {n}: {cause}", file!()));
        }
        assert_usable(space)?
    }

    fn each_dimension_is_checked(space) {
        let a = View::<u32, 3>::zeros(space, "a", [4, 5, 6])?;
        [[4, 0, 0], [0, 5, 0], [0, 0, 6], [0, 1 << 32, 0], [usize::MAX, 1, 1]].map(|at| {
            let outcome = space.parallel_reduce("read", 0..100, Sum, kernel!(|i| a[if i == 41 { at } else { [0; 3] }]));
            assert_fails(outcome, ErrorKind::Fault, &["`read`", &format!("{at:?}"), "`a`", "[4, 5, 6]"])
        })
    }

    fn an_index_from_data_is_checked(space) {
        [100, (1 << 32) + 5, 1 << 61, usize::MAX].map(|bad| {
            let key = View::from_fn(space, "key", [3000], |[i]| if i == 2077 { bad } else { i % 100 }).unwrap();
            let mut bins = View::<u64, 1>::zeros(space, "bins", [100]).unwrap();
            let outcome = space.parallel_for("bin", 0..3000, kernel!(|i| { bins.atomic_add(key[i], 1); }));
            assert_faults(space, outcome, &[&format!("index {bad} "), "`bins`", "extent 100"])
        })
    }

    fn a_fault_in_a_helper_has_the_helpers_line(space) {
        let x = View::<u32, 1>::zeros(space, "x", [50])?;
        let outcome = space.parallel_reduce("helped", 0..50, Sum, kernel!(|i| before(&x, i)));
        assert_faults(space, outcome, &["`helped`", &place(HELPER_LINE), &usize::MAX.to_string()])
    }

    fn every_cause_has_its_text(space) {
        let causes = [
            "assertion failed: i != 77",
            "item 77 is 1.50",
            "gave up at 0x4d",
            "attempt to divide by zero",
            "remainder with a divisor of zero",
            "attempt to divide with overflow",
            "the len is 3 but the index is 77",
            "left: 77",
        ];
        let mut texts = Vec::new();
        for (cause, words) in causes.into_iter().enumerate() {
            let line = line!() + 3 + cause as u32;
            let outcome = space.parallel_reduce("causes", 0..500, Sum, kernel!(|i: i32| {
                match cause {
                    0 => assert!(i != 77),
                    1 => assert!(i != 77, "item {i} is {:.2}", 1.5),
                    2 => if i == 77 { panic!("gave up at {i:#x}") },
                    3 => return 5 / (i - 77),
                    4 => return 5 % (i - 77),
                    5 => return i32::MIN / if i == 77 { -1 } else { 1 },
                    6 => return [1, 2, 3][if i == 77 { 77 } else { i as usize % 3 }],
                    _ => assert_ne!(i, 77),
                }
                0
            }));
            texts.push(assert_fails(outcome, ErrorKind::Fault, &["`causes`", &place(line), words]));
            assert_usable(space)?;
        }
        texts
    }

    fn overflow_faults_only_with_debug_assertions(space) {
        let outcome = space.parallel_reduce("overflow", 0..57, Min, kernel!(|i| 200 + i as u8));
        if cfg!(debug_assertions) {
            assert_fails(outcome, ErrorKind::Fault, &["attempt to add with overflow"]);
        } else {
            assert_eq!(outcome?, 0);
        }
    }

    fn when_every_index_faults_one_is_reported_whole(space) {
        let outcome = space.parallel_for("all", 0..20_000u64, kernel!(|i| panic!("<{i}|{}>", 3 * i)));
        let text = assert_faults(space, outcome, &["`all`"]).to_string();
        let (i, tripled) = text.split_once('<').unwrap().1.trim_end_matches('>').split_once('|').unwrap();
        assert_eq!(3 * i.parse::<u64>().unwrap(), tripled.parse::<u64>().unwrap());
    }

    fn each_call_that_waits_collects_it_once(space) {
        for call in 0..5 {
            let (mut x, other) = (View::zeros(space, "x", [4])?, View::<u32, 1>::zeros(space, "other", [4])?);
            let outcome = fault_at(space, "early", &mut x, 9).and_then(|()| match call {
                0 => space.fence(),
                1 => x.to_vec().map(drop),
                2 => other.to_vec().map(drop),
                3 => other.to_space(&einkorn::cpu()).map(drop),
                _ => assert_usable(space),
            });
            assert_fails(outcome, ErrorKind::Fault, &["`early`"]);
            space.fence()?;
            assert_eq!(other.to_vec()?, [0; 4]);
        }
    }

    fn of_two_faults_the_first_comes_first_and_each_poisons_its_own(space) {
        let (mut x, mut y) = (View::zeros(space, "x", [4])?, View::zeros(space, "y", [4])?);
        let outcomes = [fault_at(space, "first", &mut x, 8), fault_at(space, "second", &mut y, 9)];
        assert_faults(space, outcomes.into_iter().collect::<einkorn::Result<()>>(), &["`first`"]);
        assert_fails(y.to_vec(), ErrorKind::Fault, &["`second`", "index 9"]);
        assert_fails(x.to_vec(), ErrorKind::Fault, &["`first`", "index 8"]);
    }

    fn a_fault_in_an_operator_or_a_sink(space) {
        let capped = Join::new(0, kernel!(|a: u32, b: u32| {
            assert!(a + b < 9000, "too much");
            a + b
        }));
        for n in [8999, 9000, 50_000, 10] {
            let mut out = View::<u32, 1>::zeros(space, "out", [11])?;
            let outcome = space.parallel_reduce_then("capped", 0..n, capped, kernel!(|_| 1), kernel!(|sum| out[sum as usize] = 1));
            match n {
                10 => assert_eq!(outcome.and_then(|()| out.to_vec())?[10], 1),
                8999 => drop(assert_faults(space, outcome, &["`capped`", "index 8999", "`out`"])),
                _ => drop(assert_faults(space, outcome, &["`capped`", "too much"])),
            }
        }
    }

    // The rest of the team goes on into barriers, collectives and a loop that ends only if the
    // faulting thread has done its share.
    fn a_fault_at_any_level_hangs_no_team(space) {
        let left = Scratch::<u32, 1>::per_team([1]);
        let mut texts = Vec::new();
        for shape in [(3, 1), (127, 1), (19, 4), (32, 32)] {
            for (level, item) in (0..7).flat_map(|level| [(level, 0), (level, 149)]) {
                let outcome = space.parallel_reduce("levels", league(3, shape), Sum, kernel!(|team| {
                    let check = |here: u32, i: usize| assert!(team.league_rank() != 1 || here != level || i != item, "level {here}");
                    left[0] = 150;
                    check(0, item);
                    while left[0] != 0 {
                        team.parallel_for(TeamThreadRange(0..150), |i| {
                            check(1, i);
                            team.parallel_for(ThreadVectorRange(0..5), |k| check(2, i + 1000 * (4 - k)));
                            let one = team.parallel_reduce(ThreadVectorRange(0..5), Max, |k| { check(3, i + 1000 * k); 1 });
                            left.atomic_sub(0, one);
                        });
                    }
                    team.parallel_for(TeamVectorRange(0..150), |i| check(4, i));
                    let count = team.parallel_reduce(TeamThreadRange(0..150), Sum, |i| { check(5, i); 1 });
                    team.single(|| check(6, item));
                    team.parallel_reduce(TeamVectorRange(0..count), Sum, |_| 1)
                }));
                texts.push(assert_fails(outcome, ErrorKind::Fault, &["`levels`", &format!("level {level}")]));
                assert_usable(space)?;
            }
        }
        texts
    }

    fn a_faulty_reduction_leaves_nothing_for_the_next(space) {
        for bad in [0, 30_000, 17_000, 30_000, 29_999, 30_000] {
            let outcome = space.parallel_reduce("sometimes", 0..30_000u64, Sum, kernel!(|i| {
                assert!(i != bad);
                i
            }));
            assert_eq!(outcome.ok(), (bad == 30_000).then_some(449_985_000));
        }
    }
}
