//! Interprets parallel loops: the launch's own, and those nested in a team.

use std::iter::StepBy;
use std::ops::Range;

use super::folds::{Prefix, State};
use super::host::{Bounds, Host, LoopKind};
use super::statements::{Flow, Interpreter};
use crate::expr::Expr;
use crate::scalar::Scalar;
use crate::statement::{Fold, Level, Loop, Scan};

/// One run of a parallel loop.
struct Running<'a> {
    code: &'a Loop,
    kind: LoopKind,
    bounds: Bounds,
    /// The host's number for it.
    number: usize,
}

impl<H: Host> Interpreter<'_, H> {
    pub(super) fn launch(mut self, run_len: usize) -> Flow<H> {
        let (program, inputs) = (self.program, self.inputs);
        let kind = if program.is_team { LoopKind::League } else { LoopKind::Range };
        let bounds = Bounds { ty: program.index_type(), first: inputs.first.into(), extents: inputs.extents.into() };
        let mut items = 0..bounds.count();
        let running = self.start(kind, &program.outer, bounds);
        self.run(&program.prologue)?;
        let Some((fold, scan)) = program.outer.fold.as_ref().zip(program.outer.scan()) else {
            return items.try_for_each(|item| self.item(&running, item, |_| Ok(())));
        };
        let states = self.item_states(&running, fold)?;
        let prefixes = self.range_prefixes(fold, &states, run_len)?;
        items.try_for_each(|item| self.scan_item(&running, scan, item, &prefixes[item as usize]))
    }

    pub(super) fn nested(&mut self, level: Level, ranges: &[Range<Expr>], code: &Loop) -> Flow<H> {
        let ty = ranges.first().map_or(Scalar::U64, |range| range.start.ty);
        let axis = |range: &Range<Expr>| {
            let (start, end) = (self.value(&range.start), self.value(&range.end));
            (start, (ty.integer(end) - ty.integer(start)).max(0) as u64)
        };
        let (first, extents) = ranges.iter().map(axis).unzip();
        let running = self.start(LoopKind::Nested(level), code, Bounds { ty, first, extents });
        let (count, lanes) = (running.bounds.count(), self.inputs.team.lanes(level));
        // Each lane runs all of its items before the next lane starts. A host that looks for races relies on that.
        let each_lane = (0..count.min(lanes as u64)).map(|lane| (lane..count).step_by(lanes));
        let Some(fold) = &code.fold else {
            return each_lane.flatten().try_for_each(|item| self.item(&running, item, |_| Ok(())));
        };
        let total = if let Some(scan) = &fold.scan {
            let states = self.item_states(&running, fold)?;
            let mut prefixes = self.team_prefixes(fold, states, lanes)?;
            each_lane.flatten().try_for_each(|item| self.scan_item(&running, scan, item, &prefixes[item as usize]))?;
            prefixes.pop().map_or_else(|| self.state(&fold.identity), |[_, inclusive]| inclusive)
        } else {
            let fold_lane = |mut items: StepBy<Range<u64>>| {
                items.try_fold(self.state(&fold.identity), |state, item| {
                    let own = self.item(&running, item, |this| Ok(this.state(&fold.item)))?;
                    self.join(fold, &state, &own)
                })
            };
            let states = each_lane.map(fold_lane).collect::<Flow<H, _>>()?;
            self.join_lanes(fold, states)?
        };
        self.set_state(&fold.total, &total);
        Ok(())
    }

    fn start<'a>(&mut self, kind: LoopKind, code: &'a Loop, bounds: Bounds) -> Running<'a> {
        Running { code, kind, number: self.host.start_loop(kind, &bounds), bounds }
    }

    /// Runs the loop's body and then `then`, as one item.
    fn item<T>(&mut self, running: &Running<'_>, item: u64, then: impl FnOnce(&mut Self) -> Flow<H, T>) -> Flow<H, T> {
        match running.kind {
            LoopKind::League => self.league_rank = item,
            LoopKind::Nested(Level::Thread) => self.thread = (item % self.inputs.team.team_size as u64) as usize,
            LoopKind::Range | LoopKind::Nested(_) => {}
        }
        self.set_state(&running.code.indices, &running.bounds.point(item));
        self.host.start_item(running.number, item);
        self.run(&running.code.body)?;
        let result = then(self)?;
        self.host.end_item();
        Ok(result)
    }

    /// The state of each of a scan's items.
    fn item_states(&mut self, running: &Running<'_>, fold: &Fold) -> Flow<H, Vec<State>> {
        let outer = std::mem::replace(&mut self.will_repeat, true);
        let state = |item| self.item(running, item, |this| Ok(this.state(&fold.item)));
        let states = (0..running.bounds.count()).map(state).collect();
        self.will_repeat = outer;
        states
    }

    /// Runs both passes of a scan for one item.
    fn scan_item(&mut self, running: &Running<'_>, scan: &Scan, item: u64, [exclusive, inclusive]: &Prefix) -> Flow<H> {
        self.item(running, item, |this| {
            this.set_state(&scan.exclusive, exclusive);
            this.set_state(&scan.inclusive, inclusive);
            this.run(&scan.body)
        })
    }
}
