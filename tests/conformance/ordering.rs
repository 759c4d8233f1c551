//! Work takes effect as if in call order, across streams and host threads.

use std::sync::{Mutex, mpsc};

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use rayon::prelude::*;

use crate::captures::keep_busy;
use crate::faults::fault_at;
use crate::support::{assert_fails, assert_same, random::Random};

const LEN: usize = 300;

/// No two of these commute.
fn mix(space: &Space, to: &mut ViewRef<u64, 1>, from: &ViewRef<u64, 1>) -> Result<()> {
    space.parallel_for("mix", 0..LEN, kernel!(|i| to[i] = to[i].wrapping_mul(31).wrapping_add(from[LEN - 1 - i])))
}

fn mix_on_host(to: &mut [u64], from: &[u64]) {
    to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = to.wrapping_mul(31).wrapping_add(*from));
}

fn total(space: &Space, x: &ViewRef<u64, 1>) -> Result<u64> {
    space.parallel_reduce("total", 0..x.len(), Sum, kernel!(|i| x[i]))
}

fn constant(space: &Space, value: u64) -> Result<View<u64, 1>> {
    View::from_slice(space, "constant", [LEN], &[value; LEN])
}

/// Allocates, launches and reduces, and checks the answer.
fn errand(space: &Space, shared_ones: &ViewRef<u64, 1>, number: u64) -> Result<()> {
    let mut own = constant(space, number)?;
    mix(space, &mut own, shared_ones)?;
    assert_eq!(total(space, &own)?, (31 * number + 1) * LEN as u64);
    Ok(())
}

on_every_space! {
    fn a_random_program_on_three_streams(space) {
        let streams = [space.clone(), space.new_stream()?, space.new_stream()?];
        let mut sinks = streams.each_ref().map(|stream| View::zeros(stream, "sink", [32]).unwrap());
        let mut random = Random(22);
        let mut models = [(); 4].map(|()| random.words(LEN));
        let mut views = [0, 1, 2, 3].map(|v| View::from_slice(&streams[v % 3], "v", [LEN], &models[v]).unwrap());
        for step in 0..400 {
            let (s, a) = (random.below(3), random.below(4));
            let pair = [a, (a + 1 + random.below(3)) % 4];
            let (stream, [to, from], [to_model, from_model]) =
                (&streams[s], views.get_disjoint_mut(pair).unwrap(), models.get_disjoint_mut(pair).unwrap());
            match random.below(20) {
                0 | 1 => keep_busy(stream, &mut sinks[s])?,
                2 => assert_same(&from.to_vec()?, from_model.clone(), step),
                3 => assert_eq!(total(stream, from)?, from_model.iter().fold(0, |sum: u64, &item| sum.wrapping_add(item))),
                4 => {
                    to.copy_from(from)?;
                    to_model.clone_from(from_model);
                }
                5 => {
                    to.slice_mut(..100)?.fill(step)?;
                    to_model[..100].fill(step);
                }
                6 => {
                    *to_model = random.words(LEN);
                    to.copy_from_slice(to_model)?;
                }
                7 => (*to, *to_model) = (View::zeros(stream, "v", [LEN])?, vec![0; LEN]),
                8 => (*to, *to_model) = (from.to_space(stream)?, from_model.clone()),
                _ => {
                    mix(stream, to, from)?;
                    mix_on_host(to_model, from_model);
                }
            }
        }
        for (view, model) in views.iter().zip(models) {
            assert_same(&view.to_vec()?, model, "the end");
        }
    }

    fn a_write_waits_for_readers_on_many_streams(space) {
        let mut x = constant(space, 5)?;
        let mut copies = Vec::new();
        for _ in 0..70 {
            let stream = space.new_stream()?;
            let (mut sink, mut copy) = (View::zeros(&stream, "sink", [32])?, constant(&stream, 0)?);
            keep_busy(&stream, &mut sink)?;
            mix(&stream, &mut copy, &x)?;
            copies.push(copy);
        }
        x.fill(6)?;
        for copy in copies {
            assert_same(&copy.to_vec()?, [5; LEN], ());
        }
    }

    fn a_view_passes_between_threads_with_work_queued(space) {
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let stream = space.new_stream().unwrap();
                let (mut sink, ones) = (View::zeros(&stream, "sink", [32]).unwrap(), constant(&stream, 1).unwrap());
                for number in 0..10 {
                    let mut x = constant(space, number).unwrap();
                    keep_busy(&stream, &mut sink).and_then(|()| mix(&stream, &mut x, &ones)).unwrap();
                    sender.send(x).unwrap();
                }
            });
            let totals: Vec<u64> = receiver.iter().map(|x| total(space, &x).unwrap()).collect();
            assert_same(&totals, (0..10).map(|number| (31 * number + 1) * LEN as u64), ());
        });
    }

    fn threads_take_turns_with_one_view(space) {
        let shared = Mutex::new((constant(space, 1)?, vec![1; LEN]));
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let shared = &shared;
                scope.spawn(move || {
                    let own = if thread < 2 { space.clone() } else { space.new_stream().unwrap() };
                    let addend = constant(&own, thread).unwrap();
                    for _ in 0..30 {
                        let (view, model) = &mut *shared.lock().unwrap();
                        mix(&own, view, &addend).unwrap();
                        mix_on_host(model, &[thread; LEN]);
                    }
                });
            }
        });
        let (view, model) = shared.into_inner().unwrap();
        assert_same(&view.to_vec()?, model, ());
    }

    fn threads_share_one_space(space) {
        let ones = &constant(space, 1)?;
        std::thread::scope(|scope| {
            for thread in 0..6 {
                scope.spawn(move || (0..25).try_for_each(|round| errand(space, ones, 100 * thread + round)).unwrap());
            }
        });
    }

    fn a_fault_on_one_stream_spares_the_others(space) {
        let ones = &constant(space, 1)?;
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let stream = space.new_stream().unwrap();
                for _ in 0..25 {
                    let mut x = View::zeros(&stream, "x", [64]).unwrap();
                    assert_fails(fault_at(&stream, "own", &mut x, 99).and_then(|()| x.to_vec()), ErrorKind::Fault, &["`own`"]);
                }
            });
            (0..25).try_for_each(|round| errand(space, ones, round))
        })?
    }

    fn launches_inside_rayon_tasks(space) {
        for space in [space, &einkorn::cpu()] {
            let ones = constant(space, 1)?;
            let errands = || (0..6).into_par_iter().try_for_each(|i| (0..6).into_par_iter().try_for_each(|j| errand(space, &ones, 6 * i + j)));
            errands()?;
            rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(errands)?;
            rayon::broadcast(|context| errand(space, &ones, context.index() as u64)).into_iter().collect::<Result<()>>()?;
        }
    }
}
