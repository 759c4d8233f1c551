//! Large helpers stay calls, and mean what they would if they were inlined.

use einkorn::ErrorKind;
use einkorn::prelude::*;

use crate::oracle::SMALL;
use crate::support::{assert_fails, assert_faults, assert_same, child};

/// A function for each `*`, which calls the next as `lower::call`, and then the leaf.
macro_rules! levels {
    ([$($depth:tt)*] $numbers:ty, $leaf:item $node:item) => {
        use crate::calls::*;
        type Numbers = $numbers;
        levels!(@ [$($depth)*] $numbers, $leaf $node);
    };
    (@ [] $numbers:ty, $leaf:item $node:item) => { $leaf };
    (@ [* $($rest:tt)*] $numbers:ty, $leaf:item $node:item) => {
        mod lower {
            levels!([$($rest)*] $numbers, $leaf $node);
        }
        $node
    };
}

/// A tree of calls, as `marked::call` on views and as `plain::call` on slices.
macro_rules! tree {
    ($name:ident $depth:tt $leaf:item $node:item) => {
        #[allow(dead_code, unused_imports)]
        mod $name {
            pub mod marked {
                levels!($depth ViewRef<u64, 1>, #[einkorn::function] $leaf #[einkorn::function] $node);
            }

            pub mod plain {
                levels!($depth [u64], $leaf $node);
            }
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
pub struct Walker {
    steps: [u32; 6],
    height: f32,
    last: Option<(u8, bool)>,
}

#[einkorn::function]
fn mix(a: u64, b: u64) -> u64 {
    (a ^ (b >> 7)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_add(b)
}

/// A tree of `2^depth` calls, which only a constant can end.
#[einkorn::function]
fn recursive(x: u64, depth: u32) -> u64 {
    if depth == 0 { mix(x, 1) } else { recursive(recursive(x, depth - 1) ^ 5, depth - 1) }
}

#[einkorn::function]
#[track_caller]
fn increment(x: u64) -> u64 {
    assert!(x != 5000, "reached {x}");
    x + 1
}

tree!(numbers [* * * * * * * * * * * *]
    pub fn call(x: f64, n: i64) -> (f64, i64) { (x * 0.999 + 0.1, if n % 3 == 0 { n / 3 + 7 } else { n + 1 }) }
    pub fn call(x: f64, n: i64) -> (f64, i64) {
        let (y, m) = lower::call(x, n);
        lower::call(y - x * 0.25, m - 1)
    }
);

tree!(above_recursion [* * * * * * * * * * * * * *]
    pub fn call(x: u64, depth: u32) -> u64 { recursive(x, depth) }
    pub fn call(x: u64, depth: u32) -> u64 { lower::call(lower::call(x, depth), depth) }
);

tree!(values [* * * * * * * * *]
    pub fn call(walker: &mut Walker, weights: &[f32; 3], k: usize) -> [usize; 5] {
        walker.steps[k % 6] += 1;
        walker.height += weights[k % 3];
        walker.last = match walker.last {
            Some((n, true)) if n > 4 => return [k; 5],
            Some((n, flag)) => Some((n.wrapping_add(k as u8), !flag)),
            None => Some((0, k > 3)),
        };
        [k + 1, 2, k % 7, 4, walker.steps[0] as usize]
    }
    pub fn call(walker: &mut Walker, weights: &[f32; 3], k: usize) -> [usize; 5] {
        let first = lower::call(walker, weights, k);
        let mut copy = *walker;
        copy.last = None;
        let second = lower::call(if first[2] == 3 { &mut copy } else { &mut *walker }, &weights, first[k % 5] + 1);
        walker.height -= copy.height * 0.5;
        second
    }
);

tree!(generic [* * * * * * * * * *]
    pub fn call<T: Value>(x: T, step: &mut impl FnMut(T) -> T) -> T { step(x) }
    pub fn call<T: Value>(x: T, step: &mut impl FnMut(T) -> T) -> T {
        let y = lower::call(x, step);
        lower::call(y, step)
    }
);

tree!(reading [* * * * * * * * * *]
    pub fn call(a: &Numbers, b: &Numbers, x: u64) -> u64 { mix(a[x as usize % a.len()], x) ^ b[0] }
    pub fn call(a: &Numbers, b: &Numbers, x: u64) -> u64 { lower::call(b, a, lower::call(a, b, x) ^ a[1]) }
);

tree!(writing [* * * * * * * * * *]
    pub fn call(out: &mut Numbers, at: usize, x: u64) -> u64 {
        out[at] = mix(out[at], x);
        out[at] >> 60
    }
    pub fn call(out: &mut Numbers, at: usize, x: u64) -> u64 {
        let y = lower::call(out, at, x);
        lower::call(out, at, x + y)
    }
);

tree!(element [* * * * * * * * * *]
    pub fn call(target: &mut u64, source: &u64) { if *source != 0 { *target = mix(*target, *source) } }
    pub fn call(target: &mut u64, source: &u64) {
        lower::call(target, source);
        lower::call(target, source);
    }
);

/// The line of the leaf below.
const FAULTING_LEAF: u32 = line!() + 2;
tree!(faulting [* * * * * * * * * *]
    pub fn call(table: &Numbers, x: u64) -> u64 {
        let entry = table[if x == 3000 { 9 } else { 0 }];
        let quotient = 1 / (x ^ 7000);
        let sum = if x == 9000 { u64::MAX + entry } else { 0 };
        increment(x) + quotient / 2 + sum
    }
    pub fn call(table: &Numbers, x: u64) -> u64 {
        let y = lower::call(table, x);
        lower::call(table, y)
    }
);

tree!(tracking [* * * * * * * * * * *]
    #[track_caller] pub fn call(x: u64) -> u64 { increment(x) }
    #[track_caller] pub fn call(x: u64) -> u64 { lower::call(lower::call(x)) }
);

tree!(printing [* * * * * * * * * *]
    pub fn call(x: u64) -> u64 {
        if x % 400 == 0 { println!("at {x} {:?}", [x / 400; 2]); }
        x + 1
    }
    pub fn call(x: u64) -> u64 { lower::call(lower::call(x)) }
);

tree!(ranked [* * * * * * * * * *]
    pub fn call(team: &TeamHandle, x: u64) -> u64 { mix(x, team.league_rank() as u64) }
    pub fn call(team: &TeamHandle, x: u64) -> u64 { lower::call(team, lower::call(team, x)) }
);

tree!(nesting [* * * * * * * * * * * * * * * *]
    pub fn call(team: &TeamHandle, x: u64) -> u64 { team.parallel_reduce(TeamThreadRange(0..4u64), BitXor, |k| mix(x, k)) }
    pub fn call(team: &TeamHandle, x: u64) -> u64 { lower::call(team, lower::call(team, x)) }
);

/// Teams of one warp or less, of a block, and with lanes.
fn teams(league: usize) -> [Team; 3] {
    [(5, 1), (64, 1), (3, 4)].map(|(size, lanes)| Team::new(league).team_size(size).vector_length(lanes))
}

fn at_line(line: u32) -> String {
    format!("{}:{line}, in ", file!())
}

on_every_space! {
    fn a_tree_of_4096_calls(space) {
        like_rust!(space, SMALL,
            |n| { let (x, m) = numbers::marked::call(n as f64, n); [x, m as f64] },
            { let (x, m) = numbers::plain::call(n as f64, n); [x, m as f64] })
    }

    fn a_recursion_that_constants_end(space) {
        like_rust!(space, SMALL, |n| recursive(n as u64, 14));
        like_rust!(space, [1, 2], |n| above_recursion::marked::call(n, 3), above_recursion::plain::call(n, 3))
    }

    fn structs_arrays_and_references(space) {
        const START: Walker = Walker { steps: [0; 6], height: 0.5, last: None };
        let weights = [0.1, -0.7, 1.3];
        let mut found = View::<[f64; 5], 1>::zeros(space, "found", [9])?;
        space.parallel_for("walk", 0..9, kernel!(|k| {
            let mut walker = START;
            let list = values::marked::call(&mut walker, &weights, k);
            let last = match walker.last { Some((n, flag)) => n as i32 + 256 * flag as i32, None => -1 };
            found[k] = [list[0] as f64, list[4] as f64, walker.steps[k % 6] as f64, walker.height as f64, last as f64];
        }))?;
        let expected = (0..9).map(|k| {
            let mut walker = START;
            let list = values::plain::call(&mut walker, &weights, k);
            let last = walker.last.map_or(-1, |(n, flag)| n as i32 + 256 * flag as i32);
            [list[0] as f64, list[4] as f64, walker.steps[k % 6] as f64, walker.height as f64, last as f64]
        });
        assert_same(&found.to_vec()?, expected, ());
    }

    fn each_instantiation_and_closure_has_its_own_function(space) {
        macro_rules! check {
            ($($tree:ident),*) => {
                like_rust!(space, SMALL, |n| $({
                    let mut calls = 0u64;
                    let a = generic::$tree::call(n as u64, &mut |x: u64| { calls += x % 3; mix(x, n as u64) });
                    let b = generic::$tree::call(a, &mut |x: u64| mix(x, calls) >> 1);
                    let c = generic::$tree::call(n as u8, &mut |x: u8| x.wrapping_mul(5) % 251 + 1);
                    [a, b, c as u64, calls]
                }),*)
            };
        }
        check!(marked, plain)
    }

    fn views_that_are_read(space) {
        let (left, right) = ([3, 1, 4, 1, 5], [9, 2, 6]);
        let (a, b) = (View::from_slice(space, "a", [5], &left)?, View::from_slice(space, "b", [3], &right)?);
        like_rust!(space, SMALL,
            |n| reading::marked::call(&a, if n > 0 { &a } else { &b }, n as u64),
            reading::plain::call(&left, if n > 0 { &left } else { &right }, n as u64))
    }

    fn views_and_elements_that_are_written(space) {
        let (mut out, mut expected) = (View::<u64, 1>::zeros(space, "out", [70])?, [0; 70]);
        let sources = View::from_slice(space, "sources", [2], &[0, 11])?;
        let total = space.parallel_reduce("write", 0..70, Sum, kernel!(|i| {
            let last = writing::marked::call(&mut out, i, i as u64);
            element::marked::call(&mut out[i], &sources[i % 2]);
            last
        }))?;
        let plain = (0..70).map(|i| {
            let last = writing::plain::call(&mut expected, i, i as u64);
            element::plain::call(&mut expected[i], &[0, 11][i % 2]);
            last
        });
        assert_eq!(total, plain.sum::<u64>());
        assert_same(&out.to_vec()?, expected, ());
    }

    fn only_the_iteration_that_writes_an_element_touches_it(space) {
        let (mut out, mut expected) = (View::<u64, 1>::zeros(space, "out", [1])?, 0);
        space.parallel_for("one", 0..200u64, kernel!(|i| element::marked::call(&mut out[0], &((i == 40) as u64))))?;
        element::plain::call(&mut expected, &1);
        assert_eq!(out.to_vec()?, [expected]);
    }

    fn a_fault_deep_inside_names_its_line(space) {
        let table = View::from_slice(space, "table", [2], &[1u64, 1])?;
        let kernel = kernel!(|x: u64| faulting::marked::call(&table, x));
        let launch = |x: u64| space.parallel_reduce("deep", x..x + 1, Sum, kernel);
        assert_eq!(launch(0)?, faulting::plain::call(&[1, 1], 0));
        let mut causes = vec![(2500, 1, "index 9"), (6500, 2, "divide by zero"), (4500, 4, "reached 5000")];
        causes.extend(cfg!(debug_assertions).then_some((8500, 3, "add with overflow")));
        let faults = causes.into_iter().map(|(x, below, cause)| {
            assert_faults(space, launch(x), &[&at_line(FAULTING_LEAF + below), cause]).to_string()
        });
        faults.collect::<Vec<_>>()
    }

    fn a_tracked_caller_is_named_through_every_level(space) {
        let first = line!() + 2;
        let kernel = kernel!(|x: u64| {
            let y = tracking::marked::call(x);
            tracking::marked::call(y)
        });
        [(4000, first), (2000, first + 1)].map(|(x, line)| {
            let launched = space.parallel_reduce("tracked", x..x + 1, Sum, kernel);
            assert_faults(space, launched, &[&at_line(line), "reached 5000"]).to_string()
        })
    }

    fn in_a_team_and_its_nested_loops(space) {
        const WIDTH: usize = 7;
        let mut expected = [0; 3 * WIDTH];
        let sums: Vec<_> = (0..3).map(|t| {
            let seed = (0..1024).fold(1, |x, _| mix(x, t as u64)) >> 40;
            let mut shared = [0; WIDTH];
            let x = writing::plain::call(&mut shared, 0, seed);
            for k in 0..WIDTH {
                let y = writing::plain::call(&mut [0; 2], 1, x + k as u64);
                writing::plain::call(&mut shared, k, y);
            }
            element::plain::call(&mut expected[t * WIDTH], &shared[WIDTH - 1]);
            (0..WIDTH).map(|k| writing::plain::call(&mut expected, t * WIDTH + k, shared[k] >> 9)).sum::<u64>()
        }).collect();
        for policy in teams(3) {
            let mut out = View::<u64, 1>::zeros(space, "out", [3 * WIDTH])?;
            let (shared, own) = (Scratch::<u64, 1>::per_team([WIDTH]), Scratch::<u64, 1>::per_thread([2]));
            let found = space.parallel_map("team", policy, kernel!(|team| {
                let (t, seed) = (team.league_rank(), ranked::marked::call(team, 1) >> 40);
                let x = writing::marked::call(&mut shared, 0, seed);
                team.parallel_for(TeamThreadRange(0..WIDTH), |k| {
                    own[1] = 0;
                    let y = writing::marked::call(&mut own, 1, x + k as u64);
                    writing::marked::call(&mut shared, k, y);
                });
                element::marked::call(&mut out[t * WIDTH], &shared[WIDTH - 1]);
                team.parallel_reduce(TeamVectorRange(0..WIDTH), Sum, |k| {
                    writing::marked::call(&mut out, t * WIDTH + k, shared[k] >> 9)
                })
            }))?;
            assert_eq!(found.to_vec()?, sums);
            assert_same(&out.to_vec()?, expected, policy);
        }
    }

    fn a_fault_in_a_call_stops_its_team(space) {
        teams(2).map(|policy| {
            let mut out = View::<u64, 1>::zeros(space, "out", [3]).unwrap();
            let launched = space.parallel_for("team", policy, kernel!(|team| {
                let mut at = 0;
                while team.league_rank() == 1 {
                    writing::marked::call(&mut out, at, 1);
                    at += 1;
                }
            }));
            assert_faults(space, launched, &["index 3"]).to_string()
        })
    }
}

printed_on_every_space! {
    fn a_team_prints_each_line_once(space) {
        let print = kernel!(|team: TeamHandle| println!("{}", printing::marked::call(team.league_size() as u64)));
        for policy in teams(1) {
            space.parallel_for("print", policy, print)?;
            space.fence()?;
        }
    } => |printed| {
        assert_eq!(printed.out, "at 400 [1, 1]\nat 800 [2, 2]\n1025\n".repeat(3));
    }
}

#[test]
fn the_race_checker_sees_into_calls() -> einkorn::Result<()> {
    let space = einkorn::space("cpu-checked")?;
    let mut out = View::<u64, 1>::zeros(&space, "out", [2])?;
    space.parallel_for("apart", 0..2, kernel!(|i| element::marked::call(&mut out[i], &(i as u64))))?;
    let launched = space.parallel_for("meeting", 0..2, kernel!(|i: u64| _ = writing::marked::call(&mut out, 0, i)));
    assert_faults(&space, launched, &["race"]);
    Ok(())
}

#[test]
fn a_tree_that_must_be_inlined_is_refused_past_a_size() -> einkorn::Result<()> {
    let kernel = kernel!(|team: TeamHandle| nesting::marked::call(team, 1));
    let launched = einkorn::cpu_with_threads(1)?.parallel_reduce("nesting", Team::new(0), Sum, kernel);
    assert_fails(launched, ErrorKind::Unsupported, &["more than 200000 statements", "has a nested parallel loop"]);
    Ok(())
}

#[test]
fn the_ir_of_a_tree_is_small_and_math_is_inlined() {
    let folder = tempfile::tempdir().unwrap();
    let variables = [("EINKORN_DUMP", folder.path().to_str())];
    child::run(module_path!(), "the_ir_of_a_tree_is_small_and_math_is_inlined", &variables, || {
        let space = einkorn::cpu_with_threads(1).unwrap();
        let mut out = View::<u64, 1>::zeros(&space, "out", [1]).unwrap();
        space.parallel_reduce("numbers", 0..1, Sum, kernel!(|n| numbers::marked::call(1.0, n).0)).unwrap();
        space.parallel_reduce("writing", 0..1, Sum, kernel!(|i| writing::marked::call(&mut out, i, 1))).unwrap();
        let math = kernel!(|n: i32| {
            let step = |x: f64| x.powf(0.3).tan().erfc().asinh().atan2(x.sin());
            step(step(step(step(step(step(step(step(n as f64))))))))
        });
        space.parallel_reduce("math", 0..1, Sum, math).unwrap();
    });
    let dump = |label: &str| {
        let paths = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let mut paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ir"));
        let path = paths.find(|path| path.file_name().unwrap().to_string_lossy().starts_with(label)).unwrap();
        std::fs::read_to_string(path).unwrap()
    };
    for label in ["numbers", "writing"] {
        let statements = dump(label).matches("// #").count();
        assert!(dump(label).contains("function0") && (1..1000).contains(&statements), "{label} has {statements}");
    }
    assert!(!dump("math").contains("function0"));
}
