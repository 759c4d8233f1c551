//! A team's program, and its nested loops.

use std::ops::Range;

use einkorn_gpu::codegen::{Behaviour, items_per_lane, stages, state_bytes};
use einkorn_gpu::tuning;
use einkorn_ir::c::Emit;
use einkorn_ir::{Expr, Fold, Level, Loop};

use super::Emitter;
use super::lockstep::{Group, Touched, has_nested};
use super::template::Running;

/// The most lanes that `short_reduce.cl` can join.
const SELF_JOINED_LANES: usize = 8;

impl Emitter<'_> {
    pub(super) fn team_program(&mut self, running: Running<'_>) {
        let size = self.specialization.running_team().threads();
        let sharers = (size > 1).then_some(Group { rank: "team_rank", exchange: "team_exchange", size });
        let has_scratch = self.program.views.iter().any(|view| view.scratch);
        self.touched = if has_scratch { Touched::ByAll } else { Touched::Nothing };
        let running = Running { sharers, ..running };
        self.item(
            running,
            |this| this.item_code(running.body, running),
            |this, fold, item| this.join(["STATES(to)[number]", "identity", item], fold),
        );
    }

    pub(super) fn nested_loop(&mut self, level: Level, bounds: &[Range<Expr>], parallel: &Loop) {
        let team = self.specialization.team;
        let (lanes, stride) = (team.lanes(level), team.lanes_in_each(level));
        let touches = parallel.parts().into_iter().any(|part| self.behaviour(part).touches_written);
        let needs_order = self.group.is_some() && (touches || parallel.fold.is_some());
        if needs_order && (self.touched != Touched::Nothing || self.reads_exchange) {
            self.sync();
        }
        self.depth += 1;
        self.writer.open("{");
        self.bounds(bounds);

        let has_inner = stride > 1 && parallel.parts().into_iter().any(|part| has_nested(part));
        let sharers = has_inner.then_some(Group { rank: "lane_rank", exchange: "lane_exchange", size: stride });
        let is_batched = parallel.scan().is_none() && !self.specialization.is_checked;
        let stages = if is_batched { stages(self.program, parallel) } else { Vec::new() };
        let is_short = lanes <= tuning::SHORT_LOOP_LANES;
        let usual = if is_short { tuning::SHORT_UNROLL } else { self.specialization.unroll };
        let unroll = items_per_lane(self.program, parallel, bounds, lanes).unwrap_or(usual);
        let (rank, ranks) = self.group.map_or(("0", 1), |group| (group.rank, group.size));
        let (dimensions, is_outer) = (bounds.len().max(1), !self.in_thread_item);
        self.line(&format!(
            "enum {{ LANES = {lanes}, STRIDE = {stride}, RANKS = {ranks}, DIMENSIONS = {dimensions} }};"
        ));
        self.line(&format!(
            "enum {{ IS_OUTER = {is_outer}, UNROLL = {unroll}, IS_SHORT = {is_short}, STEP = LANES, MOST_TURNS = 0 }};"
        ));
        self.line(&format!("const u32 rank = {rank};"));
        self.line(&format!("const bool leads = rank % STRIDE == 0, takes_items = leads || {has_inner};"));
        self.line("const Index count = item_count(&bounds, DIMENSIONS);");
        if let Some(fold) = &parallel.fold {
            self.open_fold(fold);
            self.line(&self.group.map_or("State states[1];".to_owned(), |Group { exchange, .. }| {
                format!("EXCHANGE State* const states = (EXCHANGE State*){exchange};")
            }));
        }

        let was_in_item = self.in_thread_item;
        self.in_thread_item |= level == Level::Thread;
        let is_self_joined = self.is_self_joined(parallel, lanes);
        let template = match &parallel.fold {
            None => "team_for.cl",
            Some(_) if is_self_joined => "short_reduce.cl",
            Some(fold) if fold.scan.is_none() => "team_reduce.cl",
            Some(_) => "team_scan.cl",
        };
        let (Loop { indices, body, fold }, before) = (parallel, self.touched);
        self.expand(
            template,
            Running { indices, body, fold: fold.as_ref(), stages: &stages, is_parallel: true, sharers, point: "" },
        );
        self.in_thread_item = was_in_item;
        self.follows_nested_check |= parallel.parts().into_iter().any(|part| self.behaviour(part).faults);
        self.line("if (IS_OUTER) p->thread = 0;");
        if is_self_joined {
            // Its items ended before its barrier.
            self.reads_exchange = true;
        } else {
            self.touched = if needs_order { Touched::ByAll } else { before };
        }
        self.settle_scratch(parallel);
        self.writer.close("}");
        self.depth -= 1;
        if self.group.is_none() {
            self.line(&format!("if (paused) {{ {} }}", self.stop()));
        }
    }

    /// Whether a loop is a reduction whose joins are so few and so plain that each work-item can make them all.
    fn is_self_joined(&self, parallel: &Loop, lanes: usize) -> bool {
        let is_plain = |fold: &Fold| {
            let Behaviour { faults, touches_written, loops, .. } = self.behaviour(&fold.join);
            let is_small = lanes * state_bytes(self.program, fold) <= tuning::SELF_JOINED_BYTES;
            fold.scan.is_none() && is_small && !faults && !touches_written && !loops
        };
        self.group.is_some() && lanes <= SELF_JOINED_LANES && parallel.fold.as_ref().is_some_and(is_plain)
    }

    /// Defines `bounds`, which are empty for a paused work-item.
    fn bounds(&mut self, bounds: &[Range<Expr>]) {
        self.line("Bounds bounds = {{0}, {0}};");
        self.braced("if (!paused) {", |this| {
            this.line("bounds.extent[0] = 1;");
            for (axis, Range { start, end }) in bounds.iter().enumerate() {
                let (start, end) = (this.expr(start), this.expr(end));
                this.line(&format!("bounds.first[{axis}] = {start};"));
                this.line(&format!("bounds.extent[{axis}] = {start} < {end} ? (Index){end} - (Index){start} : 0;"));
            }
        });
    }
}
