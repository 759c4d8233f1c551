//! A fault names the calls and the iteration that led to it.

use einkorn::prelude::*;

use crate::support::assert_faults;

const LINE: u32 = line!();

#[einkorn::function]
fn inner(x: &ViewRef<u32, 1>, i: usize) -> u32 {
    assert!(i != 1000, "{i} is too round");
    x[i]
}

#[einkorn::function]
#[track_caller]
fn unseen(x: &ViewRef<u32, 1>, i: usize) -> u32 {
    inner(x, i)
}

#[einkorn::function]
fn outer(x: &ViewRef<u32, 1>, i: usize) -> u32 {
    let first = inner(x, 0);
    first + unseen(x, i)
}

#[einkorn::function]
fn leaf(i: u32, path: u32) -> u32 {
    let x = i as f64;
    (x.sin() + x.cos() + x.tan() + x.powf(0.3) + x.tanh() + x.atan() + x.erf()) as u32 + 1 / (i ^ path)
}

/// Each level calls the next on two lines, which makes too many copies to inline.
const LEVELS: u32 = line!();

#[einkorn::function]
fn level0(i: u32, path: u32) -> u32 {
    let left = if path & 1 == 0 { level1(i, path) } else { 0 };
    if path & 1 != 0 { level1(i, path) } else { left }
}

#[einkorn::function]
fn level1(i: u32, path: u32) -> u32 {
    let left = if path & 2 == 0 { level2(i, path) } else { 0 };
    if path & 2 != 0 { level2(i, path) } else { left }
}

#[einkorn::function]
fn level2(i: u32, path: u32) -> u32 {
    let left = if path & 4 == 0 { level3(i, path) } else { 0 };
    if path & 4 != 0 { level3(i, path) } else { left }
}

#[einkorn::function]
fn level3(i: u32, path: u32) -> u32 {
    let left = if path & 8 == 0 { level4(i, path) } else { 0 };
    if path & 8 != 0 { level4(i, path) } else { left }
}

#[einkorn::function]
fn level4(i: u32, path: u32) -> u32 {
    let left = if path & 16 == 0 { leaf(i, path) } else { 0 };
    if path & 16 != 0 { leaf(i, path) } else { left }
}

fn at(line: u32) -> String {
    format!("{}:{line}", file!())
}

on_every_space! {
    fn a_fault_names_its_calls(space) {
        let x = View::<u32, 1>::zeros(space, "x", [70])?;
        let (read, line) = (kernel!(|i| outer(&x, i)), line!());
        let calls = format!("in `inner` called at {}, in `outer` called at {}", at(LINE + 17), at(line));
        let error = assert_faults(space, space.parallel_reduce("read", 0..71, Sum, read), &[]);
        let cause = "index 70 is out of bounds for view `x` of extent 70";
        assert_eq!(error.to_string(), format!("launch `read` faulted at {}, {calls}, in iteration 70: {cause}", at(LINE + 5)));
        let panicked = format!("{}, {calls}, in iteration 1000: 1000 is too round", at(LINE + 4));
        assert_faults(space, space.parallel_map("read", (0..1001).step_by(1000), read), &[&panicked]);
    }

    fn a_fault_names_its_iteration(space) {
        let mut x = View::<i32, 1>::zeros(space, "x", [600])?;
        let written = space.parallel_for("after a write", -300..300, kernel!(|i: i32| {
            x[(i + 300) as usize] += 1;
            x[(i + 300) as usize + 600 * (i == -123) as usize] = 0;
        }));
        assert_faults(space, written, &[", in iteration -123: index 777"]);
        let divided = space.parallel_reduce("box", [-2..9, 0..70], Sum, kernel!(|[i, j]: [i64; 2]| 1 / (100 * i + j + 159)));
        assert_faults(space, divided, &[", in iteration [-2, 41]: attempt to divide by zero"]);
        let team = space.parallel_for("team", Team::new(9), kernel!(|team| {
            team.parallel_for(TeamThreadRange(0..4), |k| assert!(k * team.league_rank() != 21));
        }));
        assert_faults(space, team, &[", in team 7: assertion failed"]);
        let (item, emit) = (kernel!(|i: u32| 9 / (i ^ 33)), kernel!(|i: u32, _| assert!(i != 5)));
        assert_faults(space, space.parallel_scan("item", 6..99, Sum, item, emit), &[", in iteration 33: "]);
        assert_faults(space, space.parallel_scan("emit", (0..30).rev(), Sum, item, emit), &[", in iteration 5: "]);
        let then = space.parallel_reduce_then("then", 0..3, Sum, kernel!(|i| i), kernel!(|sum| assert!(sum != 3)));
        assert!(!assert_faults(space, then, &[]).to_string().contains("iteration"));
    }

    fn helpers_that_stay_calls_are_named(space) {
        for path in [0b01110, 0b10001, 0b11111] {
            let error = assert_faults(space, space.parallel_map("deep", path - 3..path + 3, kernel!(|i| level0(i, path))), &[]);
            let side = |level: u32| LEVELS + 6 * level + 4 + (path >> level & 1);
            let callee = |level: u32| if level == 4 { "leaf".to_owned() } else { format!("level{}", level + 1) };
            let calls: String = (0..5).rev().map(|level| format!(", in `{}` called at {}", callee(level), at(side(level)))).collect();
            assert!(error.to_string().contains(&format!("{calls}, in `level0` called at ")), "{error}");
            assert!(error.to_string().ends_with(&format!(", in iteration {path}: attempt to divide by zero")), "{error}");
        }
    }
}
