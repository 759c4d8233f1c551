//! Loops on either side of the limits of 32 bits, within which a GPU counts with narrow numbers.

use einkorn::prelude::*;

use crate::shapes::league;
use crate::support::{assert_faults, assert_same};

const LEN: i64 = 300;

/// The starts of ranges of `LEN` that end at each limit, start at it, or cross it.
fn starts() -> impl Iterator<Item = i64> {
    [-(1 << 31), 0, 1 << 31, 1 << 32].into_iter().flat_map(|limit| [-LEN, 1 - LEN, -1, 0].map(|shift| limit + shift))
}

/// Checks each pattern over ranges of an index type, with indices that the host adds up again.
macro_rules! gives_exact_indices {
    ($space:ident, $index:ty) => {{
        let ones = View::from_fn($space, "ones", [LEN as usize], |_| 1 as $index)?;
        for start in starts().filter_map(|start| <$index>::try_from(start).ok()) {
            let end = start + LEN as $index;
            let sum: $index = (start..end).sum();
            let mut seen = View::<$index, 2>::zeros($space, "seen", [3, LEN as usize])?;
            $space.parallel_for("line", start..end, kernel!(|i| seen[[0, (i - start) as usize]] = i))?;
            $space.parallel_for(
                "box",
                [1..3, start..end],
                kernel!(|[row, i]: [$index; 2]| {
                    seen[[row as usize, (i - start) as usize]] = i;
                }),
            )?;
            assert_same(&seen.to_vec()?, (0..3).flat_map(|_| start..end), start);

            let item = kernel!(|i: $index| i.wrapping_mul(ones[i.wrapping_sub(start) as usize]));
            assert_eq!($space.parallel_reduce("line", start..end, Sum, item)?, sum);
            let in_box = kernel!(|[i, j]: [$index; 2]| item.call(i) + j - item.call(j));
            assert_eq!($space.parallel_reduce("box", [start..end, start..end], Sum, in_box)?, sum * LEN as $index);

            let nested = $space.parallel_map(
                "nested",
                league(1, (33, 2)),
                kernel!(|team| [
                    team.parallel_reduce(TeamThreadRange(start..end), Sum, |i| item.call(i)),
                    team.parallel_reduce(TeamVectorRange(start..end), Sum, |i| item.call(i)),
                    team.parallel_reduce(ThreadVectorRange(start..end), Sum, |i| item.call(i)),
                    team.parallel_reduce(TeamThreadRange([0..1, start..end]), Sum, |[_, i]| item.call(i)),
                    team.parallel_scan(TeamThreadRange(start..end), Sum, |i| item.call(i), |_, _| {}),
                ]),
            )?;
            assert_eq!(nested.to_vec()?, [[sum; 5]], "from {start}");
        }
    }};
}

on_every_space! {
    fn unsigned_indices(space) {
        gives_exact_indices!(space, u64)
    }

    fn signed_indices(space) {
        gives_exact_indices!(space, i64)
    }

    fn nested_bounds_from_memory_reach_the_last_u32(space) {
        let bounds = [[u32::MAX - 1, u32::MAX], [u32::MAX - 70, u32::MAX], [u32::MAX, 5], [0, 41]];
        let (rows, one) = (View::from_slice(space, "rows", [4], &bounds)?, View::from_slice(space, "one", [1], &[1usize])?);
        let sums = space.parallel_map("rows", league(4, (3, 8)), kernel!(|team| {
            let [start, end] = rows[team.league_rank()];
            team.parallel_reduce(ThreadVectorRange(start as usize..end as usize), Sum, |i| i * one[0])
        }))?;
        assert_same(&sums.to_vec()?, bounds.map(|[start, end]| (start as usize..end as usize).sum()), ());
    }

    fn an_empty_nested_loop_may_start_far_past_its_end(space) {
        let start = (1usize << 32) + 1;
        let items = space.parallel_reduce("empty", league(2, (3, 1)), Sum, kernel!(|team| {
            team.parallel_reduce(TeamThreadRange(start..5), Sum, |_| 1)
        }))?;
        assert_eq!(items, 0);
    }

    fn an_index_past_32_bits_faults_though_its_low_bits_are_in_bounds(space) {
        let (x, far) = (View::<u32, 2>::zeros(space, "x", [4, 4])?, View::from_slice(space, "far", [1], &[1usize << 32])?);
        let outcome = space.parallel_reduce("far", 0..2000, Sum, kernel!(|i| x[[far[0] + i % 4, 1]]));
        assert_faults(space, outcome, &["`x`", "[429496729"]);
    }
}
