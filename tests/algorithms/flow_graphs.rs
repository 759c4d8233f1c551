//! Random task graphs, against a model that runs the tasks one at a time.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use einkorn::Result;
use einkorn::flow::Flow;
use einkorn::prelude::*;
use fastrand::Rng;

use crate::inputs::{assert_fails, random, view};

const DATA: usize = 6;
const LEN: usize = 40;

/// What running the tasks in order leaves in one datum.
struct Model<'a> {
    items: Vec<u32>,
    current: HashSet<&'a str>,
    transfers: u64,
    is_spoiled: bool,
    has_failed_reader: bool,
}

impl<'a> Model<'a> {
    fn fetch(&mut self, space: &'a Space) {
        self.transfers += u64::from(self.current.insert(space.name()));
    }
}

#[einkorn::function]
fn mix(old: u32, a: u32, b: u32, task: u32) -> u32 {
    (old.rotate_left(5) ^ a).wrapping_mul(0x9e37_79b1).wrapping_add(b) ^ task
}

fn check(space: &Space, seed: u64, has_failures: bool) -> Result<()> {
    let (mut rng, flow, spaces) = (Rng::with_seed(seed), Flow::new(), [einkorn::cpu(), space.clone()]);
    let (mut data, mut models) = (Vec::new(), Vec::new());
    for _ in 0..DATA {
        let (home, items) = (&spaces[rng.usize(..2)], random(&mut rng, LEN));
        data.push(flow.data(view(home, &items)?));
        models.push(Model {
            items,
            current: [home.name()].into(),
            transfers: 0,
            is_spoiled: false,
            has_failed_reader: false,
        });
    }
    let (ran, mut should_run, mut first_failure) = (Arc::new(Mutex::new(Vec::new())), Vec::new(), None);
    // A task takes a turn on one of these, or on a token of its own.
    let tokens = [flow.token(), flow.token()];
    let mut is_token_spoiled = [false; 8];

    for task in 0..rng.u32(1..60) {
        let (place, target, turn) = (&spaces[rng.usize(..2)], rng.usize(..DATA), rng.usize(..8));
        let [a, b] = [(); 2].map(|()| (target + rng.usize(1..DATA)) % DATA);
        let (keeps, fails) = (rng.bool(), has_failures && rng.u8(..20) == 0);
        let written = if keeps { data[target].read_write() } else { data[target].write() };
        let token = tokens.get(turn).cloned().unwrap_or_else(|| flow.token());
        let (ran, pauses) = (ran.clone(), rng.u8(..4) == 0);
        let access = (vec![data[a].read(), data[b].read()], written, token.write());
        flow.task(&format!("t{task}"), place, access, move |space, (sources, y, ())| {
            if pauses {
                std::thread::yield_now();
            }
            ran.lock().unwrap().push((turn, task));
            if fails && task % 2 == 0 {
                std::panic::resume_unwind(Box::new("it gave up"));
            }
            let (a, b) = (sources[0], sources[1]);
            let step = kernel!(|i| y[i] = mix(if keeps { y[i] } else { 0 }, a[i], b[LEN - 1 - i], task));
            space.parallel_for("mix", 0..LEN + usize::from(fails), step)
        });

        let is_stopped = [a, b, target].iter().any(|&datum| models[datum].is_spoiled)
            || models[target].has_failed_reader
            || is_token_spoiled[turn];
        if !is_stopped {
            should_run.push((turn, task));
            [a, b, target].into_iter().take(2 + usize::from(keeps)).for_each(|datum| models[datum].fetch(place));
            let old = |i: usize| if keeps { models[target].items[i] } else { 0 };
            let items = (0..LEN).map(|i| mix(old(i), models[a].items[i], models[b].items[LEN - 1 - i], task)).collect();
            (models[target].items, models[target].current) = (items, [place.name()].into());
        }
        if is_stopped || fails {
            first_failure.get_or_insert(task);
            (models[a].has_failed_reader, models[b].has_failed_reader, models[target].is_spoiled) = (true, true, true);
            is_token_spoiled[turn] = turn < tokens.len();
        }
    }

    match first_failure {
        Some(task) => assert_fails(flow.finalize(), &[&format!("task `t{task}`")]),
        None => flow.finalize()?,
    }
    // Tasks that share a token must have run in order, so those are not sorted here.
    let mut ran = ran.lock().unwrap().clone();
    ran.sort_by_key(|&(turn, task)| (turn, if turn < tokens.len() { 0 } else { task }));
    should_run.sort();
    assert_eq!(ran, should_run, "seed {seed}");
    for (datum, model) in data.into_iter().zip(models) {
        assert_eq!(datum.transfers(), model.transfers, "seed {seed}");
        let items = datum.into_view().and_then(|view| view.to_vec()).ok();
        assert_eq!(items, (!model.is_spoiled).then_some(model.items), "seed {seed}");
    }
    Ok(())
}

on_every_space! {
    fn the_outcome_and_the_copies_are_those_of_running_in_order(space) {
        (0..60).try_for_each(|seed| check(space, seed, false))?
    }

    fn failures_stop_exactly_the_tasks_that_depend_on_them(space) {
        (100..160).try_for_each(|seed| check(space, seed, true))?
    }
}
