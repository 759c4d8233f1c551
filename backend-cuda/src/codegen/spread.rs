//! Teams that are spread over several blocks: the calls into `spread.cu`.

use einkorn_gpu::codegen::Spread;
use einkorn_ir::{Level, Statement};

use super::Emitter;
use super::lockstep::Lockstep;

impl Emitter<'_> {
    pub(super) fn spread_constants(&self, Spread { parts, produced }: Spread) -> String {
        let (loops, lanes) =
            (self.analysis.phases.map_or(0, |phases| phases.loops), self.specialization.team.threads());
        format!("constexpr unsigned PARTS = {parts}, PRODUCED = {produced}, LOOPS = {loops}, KEPT_LANES = {lanes};\n")
    }

    pub(super) fn spread_teams(&mut self, state: &str) {
        let outer = &self.program.outer;
        let size = if self.specialization.team.vector_length > 1 { "THREADS" } else { "1" };
        self.writer.open("const auto program = [&](u64 league_rank, ek::Part<FAULTS> team) {");
        self.writer.line(&format!("const ek::Group<{size}, FAULTS> lanes = {{team.exchange}};"));
        self.loops_passed = Some(0);
        self.inside(Lockstep::of("team"), |this| this.item(outer, state, outer.body.with_ids()));
        self.loops_passed = None;
        self.writer.close("};");
        self.writer.open("ek::each_part<FAULTS>(p.reports, p.work, [&](u64 rank, auto part) {");
        if outer.fold.is_some() {
            self.writer.line(&format!("const {state} item = program(rank, part);"));
            let place = format!("(({state}*)p.gather.from)[rank - p.work.first]");
            self.writer.line(&format!("if (part.phase > LOOPS && threadIdx.x == 0) {place} = join(identity, item);"));
        } else {
            self.writer.line("program(rank, part);");
        }
        self.writer.close("});");
    }

    /// Ends the phases that must not run a statement of the team's own program.
    pub(super) fn wait_for_phase(&mut self, statement: &Statement) {
        let is_written = statement.location().is_some_and(|location| self.program.views[location.view].written);
        if let (Some(passed), 0) = (self.loops_passed, self.depth)
            && (is_written || matches!(statement, Statement::Nested { .. }))
        {
            self.writer.line(&format!("team.pass({passed});"));
        }
    }

    /// The pattern of the nested loop that is being written, if more threads run it than it has lanes.
    pub(super) fn spread_pattern(&mut self, level: Level, lanes: usize, unroll: &str) -> Option<String> {
        let (passed, has_lanes) = (self.loops_passed.as_mut()?, self.specialization.team.vector_length > 1);
        if level == Level::Vector {
            return has_lanes.then(|| format!("ek::Helped<{lanes}, {unroll}>"));
        }
        *passed += 1;
        Some(format!("ek::Spread<{passed}, {lanes}, {}, {unroll}>", level == Level::Thread && has_lanes))
    }
}
