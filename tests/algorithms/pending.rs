//! Bulk results that are waited for later.

use std::sync::mpsc;

use einkorn::prelude::*;

use crate::inputs::assert_fails;

#[derive(Clone, Copy, Debug, PartialEq, Value, bytemuck::AnyBitPattern)]
struct Report {
    team: usize,
    total: f32,
}

on_every_space! {
    fn each_team_returns_a_struct(space) {
        let scale = 0.5;
        let reports = space.parallel_map_async("reports", Team::new(2), kernel!(move |team| {
            let total = team.parallel_reduce(TeamThreadRange(0..4 + team.league_rank()), Sum, |i| scale * i as f32);
            Report { team: team.league_rank(), total }
        }));
        assert_eq!(reports.wait()?.to_vec()?, [Report { team: 0, total: 3.0 }, Report { team: 1, total: 5.0 }]);
    }

    fn a_chain_returns_before_its_steps_have_run(space) {
        let (open, gate) = mpsc::channel();
        let total = (space.parallel_map_async("table", [0..2, 0..3], kernel!(|[i, j]| 10 * i + j)))
            .then("hold", move |_, table| Ok((gate.recv().unwrap(), table)))
            .then("total", |space, (extra, table): (i32, _)| Ok(extra + table.par_iter().on(space).sum()?));
        assert!(!total.is_ready());
        open.send(100).unwrap();
        assert_eq!(total.wait()?, 136);
    }

    fn a_fault_skips_the_later_steps(space) {
        let ratios = space.parallel_map_async("ratios", 0..2, kernel!(|i| 1 / i));
        assert_fails(ratios.then::<()>("later", |_, _| panic!("it ran")).wait(), &["task `ratios`", "divide by zero"]);
    }
}
