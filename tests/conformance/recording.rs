//! Launches that are recorded once, and replayed.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

use crate::support::{assert_fails, assert_faults, assert_invalid, assert_same, bits};

#[derive(Capture)]
struct Rod {
    heat: View<f64, 1>,
    next: View<f64, 1>,
    mean: View<f64, 0>,
    rate: f64,
}

impl Rod {
    fn new(space: &Space, n: usize) -> Result<Self> {
        let heat = View::from_fn(space, "heat", [n], |[i]| (i * i % 17) as f64 / 7.0)?;
        Ok(Self { heat, next: View::zeros(space, "next", [n])?, mean: View::zeros(space, "mean", [])?, rate: 0.3 })
    }

    /// Each kind of work that can be recorded.
    fn step(&mut self, space: &Space) -> Result<()> {
        let (n, tile) = (self.heat.len(), Scratch::<f64, 1>::per_team([4]));
        self.next.fill(0.25)?;
        let spread = kernel!(|i| self.next[i] += self.heat[i] + self.rate * (self.heat[i - 1] - self.heat[i]).sin());
        space.parallel_for("spread", 1..n, spread)?;
        let (item, keep) = (kernel!(|i| self.next[i]), kernel!(|sum: f64| self.mean[[]] = sum / n as f64));
        space.parallel_reduce_then("mean", 0..n, Sum, item, keep)?;
        self.heat.copy_from(&self.next)?;
        let mirror = kernel!(|team: &TeamHandle| {
            let first = team.league_rank() * 4;
            team.parallel_for(TeamThreadRange(0..4), |k| tile[k] = self.heat[first + k] - self.mean[[]]);
            team.parallel_for(TeamThreadRange(0..4), |k| self.heat[first + k] = tile[3 - k]);
            tile[0]
        });
        let add = kernel!(|sum: f64| if n > 0 {
            self.next[0] = sum
        });
        space.parallel_reduce_then("mirror", Team::new(n / 4).team_size(3), Sum, mirror, add)
    }
}

/// Counts `count` down, and faults once it is zero. Then the loop behind it would never end.
fn count_down(space: &Space, (count, seen): (&mut View<u32, 1>, &mut View<u32, 1>)) -> Result<()> {
    space.parallel_for("note", 0..1, kernel!(|i| seen[i] += 1))?;
    let spend = kernel!(|i| {
        count[i] = count[i].wrapping_sub(1);
        seen[(count[i] >> 31) as usize * 7] += 10;
    });
    space.parallel_for("spend", 0..1, spend)?;
    space.parallel_for(
        "spin",
        0..1,
        kernel!(|i| while count[i] > 100 {
            seen[i] = seen[i].wrapping_add(1);
        }),
    )
}

fn counters(space: &Space, count: u32) -> Result<(View<u32, 1>, View<u32, 1>)> {
    Ok((View::from_slice(space, "count", [1], &[count])?, View::zeros(space, "seen", [1])?))
}

#[inline(never)]
fn record_from_a_frame_that_ends(space: &Space, y: &mut View<u64, 1>) -> Result<einkorn::Recording> {
    let (small, large) = (std::hint::black_box(3), std::array::from_fn::<u64, 600, _>(|k| k as u64));
    let (by_reference, called) = (&&small, kernel!(|k: usize| large[k]));
    space.record("frame", y, |y| {
        let mut odd = y.slice_mut(Strided(1.., 2))?;
        space.parallel_for("frame", 0..2, kernel!(|i| odd[i] += **by_reference + called.call(598 + i)))
    })
}

on_every_space! {
    fn a_replay_gives_the_bits_of_its_launches(space) {
        let mut results = Vec::new();
        for n in [0, 33, 5000] {
            let (mut launched, mut replayed) = (Rod::new(space, n)?, Rod::new(space, n)?);
            let mut step = space.record("step", &mut replayed, |rod| rod.step(space))?;
            assert_eq!(bits(&replayed.heat.to_vec()?), bits(&launched.heat.to_vec()?), "recording runs nothing");
            for _ in 0..3 {
                launched.step(space)?;
                step.replay(&mut replayed)?;
            }
            for (found, expected) in [(&replayed.heat, &launched.heat), (&replayed.next, &launched.next)] {
                assert_same(&bits(&found.to_vec()?), bits(&expected.to_vec()?), n);
            }
            results.push(replayed.heat.to_vec()?);
        }
        results
    }

    fn a_recording_owns_its_captures(space) {
        let mut y = View::<u64, 1>::zeros(space, "y", [4])?;
        let mut recording = record_from_a_frame_that_ends(space, &mut y)?;
        std::hint::black_box([u64::MAX; 4096]);
        std::thread::scope(|scope| scope.spawn(|| recording.replay(&mut y)).join().unwrap())?;
        recording.replay(&mut y)?;
        drop(recording);
        assert_eq!(y.to_vec()?, [0, 2 * 601, 0, 2 * 602]);
    }

    fn a_recording_copies_what_any_reference_points_to(space) {
        let (mut y, mut numbers) = (View::<u64, 1>::zeros(space, "y", [1])?, [1u64, 20, 300, 4000]);
        let (listed, optional, nested) = ([&numbers[0], &numbers[1]], Some(&numbers[2]), [Some((&numbers[3], 0))]);
        let add = |y: &mut View<u64, 1>| {
            space.parallel_for("add", 0..1, kernel!(|i| y[i] = *listed[i] + *listed[1] + *optional.unwrap() + *nested[i].unwrap().0))
        };
        let mut recording = space.record("add", &mut y, add)?;
        std::hint::black_box(&mut numbers).fill(0);
        recording.replay(&mut y)?;
        assert_eq!(y.to_vec()?, [4321]);
    }

    fn a_replay_keeps_call_order_across_streams(space) {
        let (other, (mut count, mut seen)) = (space.new_stream()?, counters(space, 50)?);
        let mut step = other.record("step", (&mut count, &mut seen), |views| count_down(&other, views))?;
        for _ in 0..3 {
            space.parallel_for("double", 0..1, kernel!(|i| seen[i] *= 2))?;
            step.replay((&mut count, &mut seen))?;
        }
        drop(count);
        assert_eq!(seen.to_vec()?, [77]);
    }

    fn a_replay_reports_the_fault_of_its_launch(space) {
        let (mut count, mut seen) = counters(space, 0)?;
        let plain = assert_faults(space, count_down(space, (&mut count, &mut seen)), &["`spend`", "index 7", "`seen`"]);

        let (mut count, mut seen) = counters(space, 2)?;
        let mut early = View::<u32, 1>::zeros(space, "early", [1])?;
        let mut step = space.record("step", (&mut count, &mut seen), |views| count_down(space, views))?;
        step.replay((&mut count, &mut seen))?;
        early.copy_from(&seen)?;
        let replayed = (0..100).try_for_each(|_| step.replay((&mut count, &mut seen)));
        assert_eq!(assert_faults(space, replayed, &[]).to_string(), plain.to_string());
        space.fence()?;
        assert_eq!(early.to_vec()?, [11], "what was copied before the fault is sound");
        assert_fails(count.to_vec(), ErrorKind::Fault, &["`spend`"]);
        assert_fails(step.replay((&mut count, &mut seen)), ErrorKind::Fault, &["`spend`"]);

        count.fill(1)?;
        seen.fill(0)?;
        step.replay((&mut count, &mut seen))?;
        assert_eq!(seen.to_vec()?, [11]);
        assert_faults(space, step.replay((&mut count, &mut seen)), &["`spend`"]);
    }

    fn a_replay_behind_a_fault_is_poisoned_and_ends(space) {
        let (mut count, mut seen) = counters(space, 0)?;
        let mut step = space.record("step", (&mut count, &mut seen), |views| count_down(space, views))?;
        let spoilt = space.parallel_for("spoil", 0..1, kernel!(|i| { count[i] = 1000; panic!("spoilt") }));
        let replayed = step.replay((&mut count, &mut seen));
        assert_faults(space, spoilt.and(replayed), &["`spoil`"]);
        assert_fails(seen.to_vec(), ErrorKind::Fault, &["`spoil`"]);
    }

    fn a_fault_poisons_all_that_the_recording_writes(space) {
        let ((mut a, mut b), read) = (counters(space, 0)?, counters(space, 9)?.0);
        let mut both = space.record("both", (&mut a, &mut b, &read), |(a, b, read)| {
            a.fill(1)?;
            space.parallel_for("past", 0..2, kernel!(|i| b[i] = read[0]))
        })?;
        assert_faults(space, both.replay((&mut a, &mut b, &read)), &["`past`"]);
        assert_fails(a.to_vec(), ErrorKind::Fault, &["`past`"]);
        assert_eq!(read.to_vec()?, [9]);
    }

    fn a_replay_needs_the_views_that_were_recorded(space) {
        let (mut x, mut y) = counters(space, 1)?;
        let mut copy = space.record("copy", (&x, &mut y), |(x, y)| y.copy_from(x))?;
        assert_invalid(copy.replay((&x, &y)), &["cannot replay `copy`", "it was recorded with a"]);
        assert_invalid(copy.replay((&y, &mut x)), &["view `count` has been moved, replaced or resized"]);
        copy.replay((&x, &mut y))?;
        y.resize([2])?;
        assert_invalid(copy.replay((&x, &mut y)), &["view `seen`", "record again"]);
        assert_eq!(y.to_vec()?, [1, 0]);
        space.record("nothing", (), |()| Ok(()))?.replay(())?;
    }

    fn what_cannot_be_recorded_is_refused(space) {
        let (mut x, mut y) = (View::from_slice(space, "x", [2], &[2u32, 1])?, counters(space, 0)?.0);
        let mut refused = |words: &str, work: &mut dyn FnMut(&mut View<u32, 1>) -> Result<()>| {
            assert_invalid(space.record("all", &mut x, work), &["cannot record", "in `all`", words]);
        };
        refused("a fence", &mut |_| space.fence());
        refused("launch `sum`", &mut |x| space.parallel_reduce("sum", 0..2, Sum, kernel!(|i| x[i])).map(drop));
        refused("`parallel_for`", &mut |x| einkorn::algorithms::exclusive_scan(x, Sum).map(drop));
        refused("the sort of view `x`", &mut |x| einkorn::algorithms::sort(x));
        refused("the transfer of view `x`", &mut |x| x.to_vec().map(drop));
        refused("the transfer of view `x`", &mut |x| x.copy_from_slice(&[0, 0]));
        refused("the host's use of view `x`", &mut |x| x.with_host(|_| ()));
        refused("the making of view `z`", &mut |_| View::from_vec(space, "z", [1], vec![0]).map(drop));
        refused("cannot print", &mut |_| space.parallel_for("say", 0..1, kernel!(|i| println!("{i}"))));
        refused("view `count` was not lent", &mut |_| y.fill(1));
        refused("the recording of `inner`", &mut |_| space.record("inner", (), |()| Ok(())).map(drop));
        refused("a raw stream", &mut |_| space.with_raw_stream(|_| Ok(())));
        assert_invalid(space.record("part", x.slice_mut(..1)?, |mut part| part.fill(0)), &["pass all of it"]);
        let panics = std::panic::AssertUnwindSafe(|| space.record("panics", (), |()| panic!("on purpose")));
        assert!(std::panic::catch_unwind(panics).is_err());
        assert_eq!((x.to_vec()?, y.to_vec()?), (vec![2, 1], vec![0]));
    }
}

#[test]
fn the_checked_space_finds_a_race_in_a_replay() {
    let space = einkorn::space("cpu-checked").unwrap();
    let (mut x, _) = counters(&space, 0).unwrap();
    let race = |x: &mut View<u32, 1>| space.parallel_for("race", 0..2u32, kernel!(|i| x[0] = i));
    assert_faults(&space, space.record("race", &mut x, race).unwrap().replay(&mut x), &["race", "`count`"]);
}

#[test]
#[cfg_attr(not(feature = "cuda-emulator"), ignore = "needs the `cuda-emulator` feature")]
fn a_recording_stays_in_one_memory() {
    let (device, (mut x, _)) = (einkorn::space("cuda-emulator").unwrap(), counters(&einkorn::cpu(), 0).unwrap());
    assert_invalid(
        device.record("far", &mut x, |x| x.fill(1)),
        &["it is on `cpu`, and the recording is on `cuda-emulator`"],
    );
}
