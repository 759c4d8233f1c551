//! The program of a team that runs in [phases](einkorn_core::backend::ir::Phases).

use einkorn_core::backend::ir::c::Emit;
use einkorn_core::backend::ir::{Loop, Statement};

use super::{Emitter, bytes};
use crate::tuning::SPREAD_LANES;

impl Emitter<'_> {
    pub(super) fn own_loops(&self) -> usize {
        self.plan.analysis.phases.map_or(0, |phases| phases.loops)
    }

    /// Room for the lanes of any one loop, however C pads their states.
    pub(super) fn kept_bytes(&self) -> usize {
        let mut state = 0;
        self.program.walk(&mut |statement| {
            let fields = statement.fold().into_iter().flat_map(|fold| &fold.item);
            state = state.max(fields.map(|&var| bytes(self.program, var).max(1).next_multiple_of(8)).sum());
        });
        state * self.specialization.team.threads()
    }

    pub(super) fn spread_team(&mut self, team: &Loop) {
        let (loops, kept) = (self.own_loops(), self.kept_bytes());
        self.line(&format!("enum {{ LOOPS = {loops}, KEPT_BYTES = {kept}, SPREAD_LANES = {SPREAD_LANES} }};"));
        self.loops_passed = Some(0);
        self.statements(team.body.with_ids());
        self.wait_for_phase();
        self.loops_passed = None;
    }

    /// How many of the team's own loops have been written, if the next statement is outside them in a spread team.
    pub(super) fn between_loops(&self) -> Option<usize> {
        self.loops_passed.filter(|_| self.depth == 0)
    }

    /// Ends the phases that must not run the next statement.
    fn wait_for_phase(&mut self) {
        if let Some(passed) = self.between_loops() {
            self.line(&format!("if (call->phase <= {passed}) return;"));
        }
    }

    pub(super) fn before_statement(&mut self, statement: &Statement) {
        if statement.location().is_some_and(|location| self.program.views[location.view].written) {
            self.wait_for_phase();
        }
    }

    /// Numbers the loop that is starting, and gives true, if it is a spread team's own.
    pub(super) fn begin_spread_loop(&mut self) -> bool {
        let Some(passed) = self.between_loops() else { return false };
        self.wait_for_phase();
        self.loops_passed = Some(passed + 1);
        self.line(&format!("enum {{ LOOP = {} }};", passed + 1));
        true
    }
}
