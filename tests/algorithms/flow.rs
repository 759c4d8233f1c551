//! What a flow promises, one promise at a time.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use einkorn::flow::{Flow, Token};
use einkorn::prelude::*;

use crate::inputs::{assert_fails, view};

/// Turns a hang into a failure.
const FOR_EVER: Duration = Duration::from_secs(120);

#[inline(never)]
fn submit_from_a_frame_that_dies(flow: &Flow, token: &Token, seen: mpsc::Sender<Vec<i32>>) {
    let points = black_box(3);
    flow.task("check", &einkorn::cpu(), token.read(), move |space, ()| {
        space.parallel_for("check", 0..40, kernel!(|_| assert!(points == 3)))?;
        seen.send(space.parallel_map("seen", 0..40, kernel!(|_| points))?.to_vec()?).unwrap();
        Ok(())
    });
}

#[inline(never)]
fn overwrite_the_stack() {
    black_box(&mut [-1i32; 8192]);
}

on_every_space! {
    fn a_task_outlives_the_frame_that_submitted_it(space) {
        let flow = Flow::new();
        let (token, (open, gate), (sender, seen)) = (flow.token(), mpsc::channel(), mpsc::channel());
        flow.task("slow", space, token.write(), move |space, ()| {
            let mut x = View::<f64, 1>::zeros(space, "x", [1])?;
            space.parallel_for("slow", 0..1, kernel!(|i| for _ in 0..200_000 { x[i] = (x[i] + 1.0).sqrt() }))?;
            gate.recv_timeout(FOR_EVER).unwrap()
        });
        submit_from_a_frame_that_dies(&flow, &token, sender);
        overwrite_the_stack();
        assert!(seen.try_recv().is_err());
        open.send(Ok(())).unwrap();
        flow.finalize()?;
        assert_eq!(seen.try_recv().unwrap(), [3; 40]);
    }

    fn data_comes_back_to_its_space_and_layout(space) {
        let (flow, cpu, a, n) = (Flow::new(), einkorn::cpu(), 2.0, 3);
        let (x, y) = (flow.data(view(space, &[1.0, 2.0, 3.0])?), flow.data(view(&cpu, &[0.5; 3])?));
        flow.task("axpy", space, (x.read(), y.read_write()), move |space, (x, y)| {
            space.parallel_for("axpy", 0..n, kernel!(|i| y[i] += a * x[i]))
        });
        let table = flow.data(View::<u8, 2>::zeros_with_layout(space, "table", [2, 2], Layout::Left)?);
        flow.task("fill", &cpu, table.write(), |_, table| table.copy_from_slice(&[1, 2, 3, 4]));
        let (y, table): (View<f64, 1>, _) = (y.into_view()?, table.into_view()?);
        assert_eq!((y.space().name(), y.to_vec()?), ("cpu", vec![2.5, 4.5, 6.5]));
        assert_eq!((table.space().name(), table.layout(), table.to_vec()?), (space.name(), Layout::Left, vec![1, 2, 3, 4]));
        flow.finalize()?
    }

    // Each task waits until all have started, which they can only do at the same time.
    fn independent_tasks_and_readers_run_together(space) {
        let (flow, cpu) = (Flow::new(), einkorn::cpu());
        let (x, (started, arrivals)) = (flow.data(view(&cpu, &[1])?), mpsc::channel());
        for place in [space, &cpu, space, &cpu] {
            let started = started.clone();
            flow.task("meet", place, (x.read(), flow.token().write()), move |_, _| {
                let (open, gate) = mpsc::channel();
                started.send(open).unwrap();
                gate.recv_timeout(FOR_EVER).unwrap()
            });
        }
        [(); 4].map(|()| arrivals.recv_timeout(FOR_EVER).unwrap()).iter().for_each(|open| open.send(Ok(())).unwrap());
        flow.finalize()?;
        assert_eq!(x.transfers(), u64::from(space.name() != "cpu"));
    }

    fn a_fault_stops_dependent_tasks_only(space) {
        for in_own_space in [false, true] {
            let (flow, cpu, (sender, ran)) = (Flow::new(), einkorn::cpu(), mpsc::channel());
            let (x, token) = (flow.data(view(space, &[0; 2])?), flow.token());
            flow.task("culprit", space, (x.write(), token.write()), move |stream, (x, ())| {
                let space = if in_own_space { x.space().clone() } else { stream.clone() };
                space.parallel_for("overrun", 0..3, kernel!(|i| x[i] = 1))
            });
            for (label, token) in [("dependent", token), ("independent", flow.token())] {
                let sender = sender.clone();
                flow.task(label, &cpu, token.read(), move |_, ()| sender.send(label).map_err(|_| unreachable!()));
            }
            assert_fails(flow.finalize(), &["task `culprit`", "`overrun`", "index 2"]);
            assert!(ran.try_iter().eq(["independent"]));
            assert_fails(x.into_view(), &["task `culprit`"]);
            flow.finalize()?;
        }
    }
}

#[test]
fn dropping_a_flow_waits_for_it() {
    let (flow, count) = (Flow::new(), Arc::new(AtomicUsize::new(0)));
    let token = flow.token();
    for _ in 0..1000 {
        let count = count.clone();
        flow.task("count", &einkorn::cpu(), token.write(), move |space, ()| {
            count.fetch_add(1, SeqCst);
            space.fence()
        });
    }
    drop(flow);
    assert_eq!((count.load(SeqCst), Arc::strong_count(&count)), (1000, 1));
}

#[test]
fn submitting_does_not_wait_for_a_task_that_is_held_back() -> einkorn::Result<()> {
    let (flow, cpu, (open, gate)) = (Flow::new(), einkorn::cpu(), mpsc::channel());
    let token = flow.token();
    flow.task("gate", &cpu, token.write(), move |_, ()| gate.recv_timeout(FOR_EVER).unwrap());
    (0..40_000).for_each(|_| flow.task("behind", &cpu, token.write(), |_, ()| Ok(())));
    open.send(Ok(())).unwrap();
    flow.finalize()
}

#[test]
fn a_task_that_blocks_after_many_brief_ones_holds_up_no_other() -> einkorn::Result<()> {
    let (flow, cpu) = (Flow::new(), einkorn::cpu());
    for _ in 0..20 {
        let (open, gate) = mpsc::channel();
        (0..200).for_each(|_| flow.task("brief", &cpu, (), |_, ()| Ok(())));
        flow.task("gate", &cpu, (), move |_, ()| gate.recv_timeout(FOR_EVER).unwrap());
        flow.task("open", &cpu, (), move |_, ()| open.send(Ok(())).map_err(|_| unreachable!()));
    }
    flow.finalize()
}

#[test]
fn spaces_with_one_memory_share_a_copy() -> einkorn::Result<()> {
    let (flow, checked) = (Flow::new(), einkorn::space("cpu-checked")?);
    let x = flow.data(view(&einkorn::cpu(), &[1])?);
    flow.task("fill", &checked, x.read_write(), |_, x| x.fill(2));
    flow.finalize()?;
    assert_eq!((x.transfers(), x.into_view()?.to_vec()?), (0, vec![2]));
    Ok(())
}

#[test]
fn illegal_declarations_are_errors() -> einkorn::Result<()> {
    let (flow, other, cpu) = (Flow::new(), Flow::new(), einkorn::cpu());
    let (x, y, token) = (flow.data(view(&cpu, &[1])?), flow.data(view(&cpu, &[1])?), flow.token());
    flow.task("legal", &cpu, (x.read(), x.read(), token.read(), token.write()), |_, _| Ok(()));
    flow.finalize()?;
    flow.task("twice", &cpu, (x.read(), x.write()), |_, _| Ok(()));
    assert_fails(flow.finalize(), &["task `twice`", "`items`", "declares it twice"]);
    other.task("stranger", &cpu, y.read(), |_, _| Ok(()));
    assert_fails(other.finalize(), &["task `stranger`", "another flow"]);
    let late = y.read();
    y.into_view()?;
    flow.task("late", &cpu, late, |_, _| Ok(()));
    assert_fails(flow.finalize(), &["task `late`", "has left its flow"]);
    Ok(())
}

#[test]
fn a_task_can_submit_to_its_flow_and_drop_it_but_not_wait_for_it() {
    let (flow, (sender, outcome), (open, gate)) = (Arc::new(Flow::new()), mpsc::channel(), mpsc::channel());
    let own = flow.clone();
    flow.task("parent", &einkorn::cpu(), (), move |space, ()| {
        gate.recv_timeout(FOR_EVER).unwrap();
        let (waited, token, (go, wait)) = (own.finalize(), own.token(), mpsc::channel::<()>());
        own.task("child", space, token.write(), move |_, ()| {
            wait.recv_timeout(FOR_EVER).unwrap();
            sender.send(waited).map_err(|_| unreachable!())
        });
        drop(own);
        go.send(()).map_err(|_| unreachable!())
    });
    drop(flow);
    open.send(()).unwrap();
    assert_fails(outcome.recv_timeout(FOR_EVER).unwrap(), &["cannot call `finalize`"]);
}

#[test]
fn the_graph_has_each_dependency_and_escapes_labels() -> einkorn::Result<()> {
    let (flow, cpu) = (Flow::with_graph_of(4), einkorn::cpu());
    let (x, token) = (flow.data(View::<u8, 1>::zeros(&cpu, "\"x\"", [1])?), flow.token());
    flow.task("a \"b\" \\N &lt;\nc", &cpu, (x.write(), token.write()), |_, _| Ok(()));
    flow.task("left", &cpu, (x.read(), token.read()), |_, _| Ok(()));
    flow.task("right", &cpu, x.read(), |_, _| Ok(()));
    flow.task("join", &cpu, x.read_write(), |_, _| Ok(()));
    flow.task("forgotten", &cpu, x.read(), |_, _| Ok(()));
    let expected = r#"digraph flow {
    node [shape=box];
    t0 [label="a \"b\" \\N &amp;lt;\nc\ncpu"];
    t1 [label="left\ncpu"];
    t2 [label="right\ncpu"];
    t3 [label="join\ncpu"];
    t0 -> t1 [label="\"x\", token"];
    t0 -> t2 [label="\"x\""];
    t1 -> t3 [label="\"x\""];
    t2 -> t3 [label="\"x\""];
    rest [label="and 1 more", shape=plaintext];
}
"#;
    assert_eq!(flow.to_dot(), expected);
    flow.finalize()
}
