//! Recorded launches that are fused or run side by side, and their parameters and results.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Parameter, Result};

use crate::batches::filling;
use crate::support::{assert_fails, assert_faults, assert_invalid, assert_same};

#[derive(Capture)]
struct Fields {
    x: View<u64, 1>,
    y: View<u64, 1>,
    pairs: View<[u64; 2], 1>,
    /// A permutation.
    order: View<u32, 1>,
    total: View<u64, 0>,
}

impl Fields {
    fn new(space: &Space, n: usize) -> Result<Self> {
        Ok(Self {
            x: View::from_fn(space, "x", [n], |[i]| i as u64)?,
            y: View::zeros(space, "y", [n])?,
            pairs: View::zeros_soa(space, "pairs", [n])?,
            order: View::from_fn(space, "order", [n], |[i]| (n - 1 - i) as u32)?,
            total: View::zeros(space, "total", [])?,
        })
    }

    /// Some neighbours here can be fused, and others must not be.
    fn step(&mut self, space: &Space) -> Result<()> {
        let Self { x, y, pairs, order, total } = self;
        let n = x.len();
        space.parallel_for("own", 0..n, kernel!(|i| y[i] = x[i] ^ 5))?;
        space.parallel_for(
            "again",
            0..n,
            kernel!(|i| if y[i] & 1 == 0 {
                y[i] ^= x[i] << 2
            }),
        )?;
        space.parallel_for("pair", 0..n, kernel!(|i| pairs[i] = [y[i], pairs[i][0]]))?;
        space.parallel_for("fields", 0..n, kernel!(|i| pairs[i][1] ^= pairs[i][0] >> 1))?;
        space.parallel_for("mirror", 0..n, kernel!(|i| x[i] = pairs[n - 1 - i][1]))?;
        for salt in [3, 9] {
            space.parallel_for("scatter", 0..n, kernel!(|i| y[order[i] as usize] = x[i] ^ salt))?;
        }
        space.parallel_for("gather", 0..n, kernel!(|i| x[i] ^= y[i] << 1))?;
        space.parallel_reduce_then("total", 0..n, BitXor, kernel!(|i| x[i]), kernel!(|all| total[[]] = all))?;
        let (low, mut high) = y.split_at_mut(0, n / 2)?;
        space.parallel_for("high", 0..n / 2, kernel!(|i| high[i] = low[i] ^ total[[]]))?;
        space.parallel_for("shifted", 0..n / 2, kernel!(|i| x[i] ^= y[n / 2 + n / 2 - 1 - i]))
    }

    fn contents(&self) -> Result<Vec<u64>> {
        Ok([self.x.to_vec()?, self.y.to_vec()?, self.pairs.to_vec()?.concat(), self.total.to_vec()?].concat())
    }
}

on_every_space! {
    fn fused_launches_have_the_results_of_separate_ones(space) {
        for n in [0, 3, filling(space) + 5] {
            let (mut launched, mut replayed) = (Fields::new(space, n)?, Fields::new(space, n)?);
            let mut step = space.record("step", &mut replayed, |fields| fields.step(space))?;
            for _ in 0..2 {
                launched.step(space)?;
                step.replay(&mut replayed)?;
            }
            assert_same(&replayed.contents()?, launched.contents()?, n);
        }
    }

    fn the_first_launch_to_fault_is_named_wherever_its_item_is(space) {
        let n = filling(space);
        let (mut fields, mut bad) = (Fields::new(space, n)?, Parameter::new([usize::MAX; 3]));
        let mut step = space.record("step", &mut fields, |Fields { x, y, total, .. }| {
            space.parallel_for("first", 0..n, kernel!(|i| { assert!(i != bad.get()[0]); y[i] = x[i] }))?;
            space.parallel_for("second", 0..n, kernel!(|i| { assert!(i < bad.get()[1], "at {}", 7); y[i] ^= 1 }))?;
            space.parallel_for("beside", 0..1, kernel!(|_| { assert!(bad.get()[2] != 0); total[[]] = 1 }))
        })?;
        for (items, label) in [([n - 1, 0, 0], "`first`"), ([n, 5, 0], "`second`"), ([n, n, 0], "`beside`")] {
            bad.set(items);
            assert_faults(space, step.replay(&mut fields), &[label]);
            assert_fails(fields.y.to_vec(), ErrorKind::Fault, &[label]);
            fields.y.fill(0).and(fields.total.fill(0))?;
        }
        bad.set([n, n, 1]);
        step.replay(&mut fields)?;
        assert_eq!((fields.y.to_vec()?[6], fields.total.to_vec()?), (7, vec![1]));
    }

    fn a_parameter_is_read_at_each_replay_and_its_bounds_proved_again(space) {
        let (x, mut y) = (View::from_fn(space, "x", [10], |[i]| i)?, View::<usize, 1>::zeros(space, "y", [4])?);
        let (mut shift, mut scale) = (Parameter::new(0), Parameter::new(1));
        let mut step = space.record_with_result("step", (&x, &mut y), |(x, y)| {
            space.parallel_for("shift", 0..4usize, kernel!(|i| y[i] = x[i.wrapping_add(shift.get())]))?;
            space.parallel_reduce_deferred("sum", 0..4, (Sum, Max), kernel!(|i| (y[i].wrapping_mul(scale.get()), y[i])))
        })?;
        assert_eq!(step.replay((&x, &mut y))?, (6, 3));
        shift.set(6);
        scale.set(10);
        assert_eq!(step.replay((&x, &mut y))?, (300, 9));
        shift.set(7);
        assert_fails(step.replay((&x, &mut y)), ErrorKind::Fault, &["`shift`", "index 10", "`x`"]);
        y.fill(0)?;
        shift.set(1);
        drop((shift, scale));
        assert_eq!(step.replay((&x, &mut y))?, (100, 4));
    }

    fn an_index_into_an_element_may_reach_any_of_its_numbers(space) {
        let (edges, axis) = (View::<u32, 1>::zeros(space, "edges", [1])?, Parameter::new(1usize));
        let whole = View::from_fn(space, "x", [8], |[i]| [i as u64; 3])?;
        for mut x in [whole.to_soa()?, whole] {
            let mut seen = View::<[u64; 2], 1>::zeros(space, "seen", [8])?;
            let mut step = space.record("step", (&edges, &mut x, &mut seen), |(edges, x, seen)| {
                space.parallel_for("set", 0..8, kernel!(|i| x[i][1] = 100))?;
                space.parallel_for("look", 0..8, kernel!(|i| seen[i][0] = x[i][edges.len()]))?;
                space.parallel_for("reset", 0..8, kernel!(|i| x[i][1] = 200))?;
                space.parallel_for("flip", 0..8, kernel!(|i| x[i][edges.len()] ^= 1))?;
                space.parallel_for("look again", 0..8, kernel!(|i| seen[i][1] = x[i][1] + x[i][axis.get()]))
            })?;
            step.replay((&edges, &mut x, &mut seen))?;
            assert_eq!(seen.to_vec()?, [[100, 402]; 8]);
        }
    }

    fn items_that_store_to_one_element_all_read_the_same_winner(space) {
        let n = filling(space);
        let key = View::from_fn(space, "key", [n], |[i]| i % 5)?;
        let (mut owner, mut won) = (View::<usize, 1>::zeros(space, "owner", [5])?, View::<u32, 1>::zeros(space, "won", [n])?);
        let mut step = space.record("step", (&key, &mut owner, &mut won), |(key, owner, won)| {
            space.parallel_for("claim", 0..n, kernel!(|i| owner[key[i]] = i))?;
            space.parallel_for("look", 0..n, kernel!(|i| won[i] = (owner[key[i]] == i) as u32))
        })?;
        step.replay((&key, &mut owner, &mut won))?;
        assert_eq!(won.to_vec()?.iter().sum::<u32>(), 5);
    }

    // Every item climbs into the cycle, which only the last item's check finds.
    fn a_loop_does_not_start_on_what_an_earlier_launch_refuses(space) {
        let n = filling(space);
        let parent = View::from_fn(space, "parent", [n], |[i]| if i == 0 { n - 1 } else { 0 })?;
        let mut root = View::<usize, 1>::zeros(space, "root", [n])?;
        let mut step = space.record("step", (&parent, &mut root), |(parent, root)| {
            space.parallel_for("check", 0..n, kernel!(|i| { assert!(i < n - 1 || parent[parent[i]] != i); root[i] = parent[i] }))?;
            space.parallel_for("climb", 0..n, kernel!(|i| while parent[root[i]] != root[i] { root[i] = parent[root[i]] }))
        })?;
        assert_faults(space, step.replay((&parent, &mut root)), &["`check`"]);
    }

    fn the_first_launch_to_fault_is_named_late_in_a_long_recording(space) {
        let (n, turns) = (filling(space), 2);
        let mut x = View::<u32, 1>::zeros(space, "x", [n])?;
        let mut step = space.record("step", &mut x, |x| {
            (0..70).try_for_each(|turn| space.parallel_for("check", 0..1 + turn % 2, kernel!(|i| assert!(x[i] == 0))))?;
            space.parallel_for("first", 0..n, kernel!(|i| for _ in 0..turns { assert!(i != n / 2); x[i] = 1 }))?;
            space.parallel_for("second", 0..n, kernel!(|i| assert!(x[i] == 0)))
        })?;
        assert_faults(space, step.replay(&mut x), &["`first`"]);
    }

    // Only the fused program knows what `at` holds.
    fn a_parameter_can_undo_the_proof_of_a_fused_launch(space) {
        let x = View::from_fn(space, "x", [10], |[i]| i)?;
        let (mut at, mut y) = (View::<usize, 1>::zeros(space, "at", [4])?, View::<usize, 1>::zeros(space, "y", [4])?);
        let mut shift = Parameter::new(0);
        let mut step = space.record("step", (&x, &mut at, &mut y), |(x, at, y)| {
            space.parallel_for("place", 0..4usize, kernel!(|i| at[i] = i.wrapping_add(shift.get())))?;
            space.parallel_for("gather", 0..4usize, kernel!(|i| y[i] = x[at[i]]))
        })?;
        step.replay((&x, &mut at, &mut y))?;
        assert_eq!(y.to_vec()?, [0, 1, 2, 3]);
        shift.set(7);
        assert_faults(space, step.replay((&x, &mut at, &mut y)), &["`gather`", "index 10"]);
    }

    fn a_long_recording_keeps_the_order_of_its_launches(space) {
        let (mut a, mut b) = (View::<u32, 1>::zeros(space, "a", [2])?, View::<u32, 1>::zeros(space, "b", [3])?);
        let mut limit = Parameter::new(u32::MAX);
        let mut step = space.record("step", (&mut a, &mut b), |(a, b)| (0..70).try_for_each(|turn| {
            [&mut *a, &mut *b].into_iter().try_for_each(|view| {
                let label = format!("{} {turn}", view.label());
                space.parallel_for(&label, 0..view.len(), kernel!(|i| for _ in 0..=turn % 2 {
                    assert!(view[i] < limit.get());
                    view[i] += 1;
                }))
            })
        }))?;
        step.replay((&mut a, &mut b))?;
        assert_eq!((a.to_vec()?, b.to_vec()?), (vec![105; 2], vec![105; 3]));
        limit.set(105 + 99);
        assert_faults(space, step.replay((&mut a, &mut b)), &["`a 66`"]);
    }

    fn a_deferred_reduction_must_end_a_recording_with_a_result(space) {
        let sum = || space.parallel_reduce_deferred("sum", 0..4u32, Sum, kernel!(|i| i));
        assert_invalid(sum(), &["`sum`", "`record_with_result`"]);
        assert_invalid(space.record("plain", (), |()| sum().map(drop)), &["`sum`", "`record_with_result`"]);
        assert_invalid(space.record_with_result("twice", (), |()| sum().and(sum())), &["has ended the recording"]);
        let mut kept = None;
        assert_eq!(space.record_with_result("once", (), |()| sum())?.replay(())?, 6);
        space.record_with_result("left", (), |()| { kept = Some(sum()?); Err::<einkorn::Deferred<u32>, _>(sum().unwrap_err()) }).unwrap_err();
        assert_invalid(space.record_with_result("other", (), |()| Ok(kept.unwrap())), &["another recording"]);
    }
}

#[test]
#[should_panic = "read it in the kernel"]
fn the_host_cannot_read_a_parameter_while_it_records() {
    let dt = Parameter::new(0.5);
    let read = |()| {
        assert_eq!(dt.get(), 0.5);
        Ok(())
    };
    einkorn::cpu().record("step", (), read).unwrap();
}
