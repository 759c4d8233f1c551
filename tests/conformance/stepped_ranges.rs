//! Inclusive, stepped and reversed ranges as policies. Each gives the indices that its iterator does, in that order.

use einkorn::ExactSum;
use einkorn::prelude::*;

use crate::support::assert_invalid;

on_every_space! {
    fn a_range_gives_its_iterators_indices(space) {
        macro_rules! compare {
            ($($range:expr),*) => {$(
                assert_eq!(space.parallel_map("indices", $range, kernel!(|i| i))?.to_vec()?, $range.collect::<Vec<_>>());
            )*};
        }
        for (low, high, step) in [(1, 14, 3), (-40, 2000, 7), (5, 5, 2), (9, 2, 1), (i32::MIN, i32::MAX, 1 << 27)] {
            compare!((low..=high).step_by(step), (low..high).rev().step_by(step));
        }
        compare!((u64::MAX - 70..=u64::MAX).rev(), (0..100usize).step_by(9).rev());
        compare!((0..=u64::MAX).step_by(usize::MAX / 3), (i64::MIN..=i64::MAX).rev().step_by(1 << 62));
    }

    fn every_pattern_takes_one(space) {
        let odd = || (1..10usize).step_by(2);
        let mut x = View::<usize, 1>::zeros(space, "x", [10])?;
        space.parallel_for("mark", odd(), kernel!(|i| x[i] = i))?;
        assert_eq!(space.parallel_reduce("last", odd(), Max, kernel!(|i| x[i]))?, 9);
        assert_eq!(space.parallel_reduce("exact", odd(), ExactSum, kernel!(|i| [1e30, 1.0, -1e30, 2.0, 4.0][i / 2]))?, 7.0);
        let mut total = View::zeros(space, "total", [])?;
        space.parallel_reduce_then("then", odd(), Sum, kernel!(|i| i), kernel!(|sum| total[[]] = sum))?;
        assert_eq!(total.to_vec()?, [25]);
        let mut recorded = space.record_with_result("step", &mut total, |_| space.parallel_reduce_deferred("later", odd().rev(), Sum, kernel!(|i| i)))?;
        assert_eq!(recorded.replay(&mut total)?, 25);
        space.parallel_scan("suffixes", odd().rev(), Sum, kernel!(|i| i), kernel!(|i, sums| x[i - 1] = sums.inclusive))?;
        assert_eq!(x.to_vec()?, [25, 1, 24, 3, 21, 5, 16, 7, 9, 9]);
    }

    fn arrays_of_them_are_policies(space) {
        let closed = space.parallel_map("closed", [1..=2u32, u32::MAX - 1..=u32::MAX], kernel!(|[i, j]| i ^ j))?;
        assert_eq!(closed.to_vec()?, [!0, !1, !3, !2]);
        let stepped = space.parallel_map("stepped", [(-4..1).step_by(4), (1..8).step_by(3)], kernel!(|[i, j]| 10 * i + j))?;
        assert_eq!(stepped.to_vec()?, [-39, -36, -33, 1, 4, 7]);
        assert_invalid(space.parallel_for("all", [0..=u32::MAX, 0..=u32::MAX], kernel!(|_| {})), &["2^64"]);
        assert_invalid(space.parallel_for("all", (0..=u64::MAX).rev(), kernel!(|_| {})), &["2^64"]);
    }

    fn steps_can_span_a_whole_type(space) {
        let step = usize::MAX / 3;
        let count = space.parallel_map("count", Team::new(1), kernel!(|team| {
            team.parallel_reduce(TeamThreadRange((0..=u64::MAX).step_by(step)), Sum, |_| 1)
        }))?;
        assert_eq!(count.to_vec()?, [4]);
        let x = View::<u8, 1>::zeros(space, "x", [3])?;
        assert_invalid(x.slice((0..=usize::MAX).step_by(usize::MAX)), &["out of bounds"]);
    }

    fn nested_loops_take_them(space) {
        let mut suffixes = View::<i32, 2>::zeros(space, "suffixes", [5, 4])?;
        let sums = space.parallel_map("sums", Team::new(5), kernel!(|team| {
            let (r, n) = (team.league_rank(), team.league_rank() as i32);
            team.parallel_scan(TeamThreadRange((0..n).rev()), Sum, |k| k + 1, |k, sums| suffixes[[r, k as usize]] = sums.inclusive);
            let inner = |i: i32| team.parallel_reduce(TeamThreadRange((0..=i).step_by(2)), Sum, |k| k);
            [
                team.parallel_reduce(TeamThreadRange(i32::MAX - n..=i32::MAX), Sum, |k| inner(i32::MAX - k)),
                team.parallel_reduce(TeamVectorRange([1..=n, -1..=0]), Sum, |[i, j]| 10 * i + j),
                team.parallel_reduce(ThreadVectorRange([(0..n).step_by(3), (5..9).step_by(2)]), Sum, |[i, j]| i * j),
            ]
        }))?;
        assert_eq!(sums.to_vec()?, [[0, 0, 0], [0, 19, 0], [2, 58, 0], [4, 117, 0], [10, 196, 36]]);
        assert_eq!(suffixes.slice((3.., ..))?.to_vec()?, [6, 5, 3, 0, 10, 9, 7, 4]);
    }
}
