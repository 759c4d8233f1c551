//! A launch takes its bounds and captures by value. In C++ libraries, each of these has failed silently.

use std::hint::black_box;

use einkorn::on_device;
use einkorn::prelude::*;

use crate::examples::Trials;
use crate::support::assert_same;

static STATIC_BOUND: usize = 1;
const CONST_BOUND: usize = 1;

macro_rules! replicas {
    ($space:ident, $name:literal, $bound:expr) => {
        $space.parallel_for(
            $name,
            Team::new(8).team_size(8),
            kernel!(|team| {
                team.single(|| println!("{} team", $name));
                team.parallel_for(TeamThreadRange(0..$bound), |r| println!("{} replica {r}", $name));
                team.barrier();
            }),
        )?
    };
}

fn count_replicas<const EACH: usize>(space: &Space) -> einkorn::Result<usize> {
    let count =
        kernel!(|team: &TeamHandle| team.parallel_reduce(TeamThreadRange(0..Trials::<8, EACH>::REPLICAS), Sum, |_| 1));
    space.parallel_reduce("count", Team::new(8).team_size(8), Sum, count)
}

/// Keeps a GPU's queue busy, so that the next launch is still waiting when its call returns.
pub fn keep_busy(space: &Space, sink: &mut ViewRef<u64, 1>) -> einkorn::Result<()> {
    let steps = if crate::support::is_gpu(space) { 1_000_000 } else { 100 };
    space.parallel_for(
        "busy",
        0..sink.len(),
        kernel!(|i| {
            let mut state = sink[i];
            for _ in 0..steps {
                state = (state ^ (state >> 7)).wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            }
            sink[i] = state;
        }),
    )
}

#[inline(never)]
fn launch_from_a_frame(space: &Space, out: &mut ViewRef<u64, 1>, seed: u64) -> einkorn::Result<()> {
    let (table, end) = black_box(([seed, seed + 1, seed + 2, seed + 3], out.len()));
    let short_lived = View::from_fn(space, "short-lived", [end], |[i]| 1000 * i as u64)?;
    space.parallel_for("late", 0..end, kernel!(|i| out[i] = table[i % 4] + short_lived[i]))
}

#[inline(never)]
fn overwrite_the_stack() {
    black_box(&mut [0xa5u8; 64 << 10]);
}

#[derive(Clone, Copy, Debug, PartialEq, Value)]
struct Mixed {
    small: u8,
    wide: f64,
    flag: bool,
    pair: (i16, f32),
    maybe: Option<i64>,
}

printed_on_every_space! {
    fn a_nested_bound_is_a_static_a_const_or_a_local(space) {
        let local = black_box(1);
        replicas!(space, "associated", Trials::<8, 1>::REPLICAS);
        replicas!(space, "const", CONST_BOUND);
        replicas!(space, "local", local);
        replicas!(space, "static", STATIC_BOUND);
        space.fence()?;
    } => |printed| {
        let lines = ["associated", "const", "local", "static"].map(|name| [format!("{name} replica 0"), format!("{name} team")]);
        assert_same(&printed.sorted(), lines.into_iter().flatten().flat_map(|line| vec![line; 8]), ());
    }
}

on_every_space! {
    fn each_instance_has_its_own_constant(space) {
        assert_eq!([count_replicas::<1>(space)?, count_replicas::<11>(space)?, count_replicas::<1>(space)?], [8, 88, 8]);
    }

    fn a_capture_used_only_on_the_device_arrives(space) {
        let (before, only_there, only_here, after) = black_box((1u8, 0x1234_5678_9abc_def0u64, 77u64, 2u16));
        let there = View::from_slice(space, "there", [1], &[5u64])?;
        let found = space.parallel_map("branch", 0..1, kernel!(|i| {
            [before as u64, if on_device() { only_there + there[i] } else { only_here }, after as u64]
        }))?;
        assert_eq!(found.to_vec()?, [[1, if space.name() == "cpu" { only_here } else { only_there + 5 }, 2]]);
    }

    fn a_frame_and_a_view_end_before_the_fence(space) {
        let mut sink = View::zeros(space, "sink", [32])?;
        for seed in [10, 20, 30] {
            let mut out = View::zeros(space, "out", [500])?;
            keep_busy(space, &mut sink)?;
            launch_from_a_frame(space, &mut out, seed)?;
            overwrite_the_stack();
            let _successor = View::from_slice(&space.new_stream()?, "successor", [500], &[u64::MAX; 500])?;
            space.fence()?;
            assert_same(&out.to_vec()?, (0..500).map(|i| seed + i % 4 + 1000 * i), seed);
        }
    }

    fn a_variable_changes_right_after_its_launch(space) {
        let (mut sink, mut out) = (View::zeros(space, "sink", [32])?, View::<u64, 1>::zeros(space, "out", [100])?);
        keep_busy(space, &mut sink)?;
        let mut value = 1;
        for slot in 0..100 {
            space.parallel_for("store", slot..slot + 1, kernel!(|i| out[i] = value))?;
            value += 3;
        }
        assert_same(&out.to_vec()?, (0..100).map(|slot| 1 + 3 * slot), ());
    }

    fn a_struct_arrives_intact(space) {
        for maybe in [None, Some(i64::MIN)] {
            let sent = Mixed { small: 255, wide: f64::MIN_POSITIVE, flag: true, pair: (-2, -0.5), maybe };
            let expected = Mixed { small: 254, ..sent };
            let keep = Join::new(None, kernel!(|a: Option<Mixed>, b: Option<Mixed>| a.or(b)));
            let back = space.parallel_reduce("echo", 0..1, keep, kernel!(|_| Some(Mixed { small: sent.small - 1, ..sent })))?;
            assert_eq!(back, Some(expected));
        }
    }

    // A GPU kernel's parameters stop at 32 KiB.
    fn a_capture_is_larger_than_a_kernels_parameters(space) {
        let mut sink = View::zeros(space, "sink", [32])?;
        keep_busy(space, &mut sink)?;
        let copies = [1u64, 2].map(|factor| {
            let table: [u64; 5000] = std::array::from_fn(|i| factor * i as u64);
            space.parallel_map("table", 0..5000, kernel!(|i| table[i]))
        });
        for (copy, factor) in copies.into_iter().zip(1..) {
            assert_same(&copy?.to_vec()?, (0..5000).map(|i| factor * i), factor);
        }
    }

    fn a_view_outlives_the_handle_of_its_space(space) {
        let x = {
            let stream = space.new_stream()?;
            stream.parallel_map("x", 0..100u64, kernel!(|i| i))?
        };
        assert_same(&x.to_vec()?, 0..100, ());
    }
}
