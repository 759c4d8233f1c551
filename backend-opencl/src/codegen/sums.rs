//! Exact float adds: the calls into `sums.cl`.

use einkorn_ir::c::Dialect;
use einkorn_ir::{Loop, Scalar, Summed};

use super::Emitter;

impl Emitter<'_> {
    /// The call that adds to a view, if the adds that are being written are exact.
    pub(super) fn exact_add(&self, view: usize, pointer: &str, term: &str) -> Option<String> {
        let in_function = self.regions.is_empty();
        let Summed { ty, depth } =
            self.specialization.summed(self.analysis, view).filter(|sum| in_function || sum.depth <= self.depth)?;
        let sum = if depth == 0 { format!("p->{}_sum", self.view_name(view)) } else { self.scratch_sum(view, ty) };
        Some(format!("add_exactly(p->pool, {sum}, ({pointer}) - (global {ty}*)({}), {term})", self.view_data(view)))
    }

    fn scratch_sum(&self, view: usize, ty: Scalar) -> String {
        format!(
            "scratch_sum({}, {}, sizeof({ty}))",
            self.view_data(view),
            self.addressing().numbers_in_scratch(view, ty)
        )
    }

    /// Settles the scratch that a nested loop, which has just been written, has only added to.
    pub(super) fn settle_scratch(&mut self, parallel: &Loop) {
        for (view, Summed { ty, depth }) in self.specialization.sums(self.analysis) {
            if depth == self.depth && self.program.adds_to(parallel, view) {
                let (parts, own) =
                    if depth == 1 { (1, "0") } else { (self.specialization.team.team_size, "p->thread") };
                let (sum, data) = (self.scratch_sum(view, ty), self.view_data(view));
                let width = self.addressing().numbers_in_element(view, ty);
                self.sync();
                self.line(&format!(
                    "if (!paused) settle_part(p->reports, p->pool, {sum}, {data}, sizeof({ty}), rank, RANKS, {width}, {parts}, {own});"
                ));
                self.sync();
            }
        }
    }

    /// Writes the body of the launch that follows the kernel's own.
    pub(super) fn settle(&mut self) {
        let views = self.addressing().summed_views(self.analysis);
        for (name, ty) in &views {
            self.line(&format!(
                "settle_view(p->reports, p->pool, p->{name}_sum, p->{name}, sizeof({ty}), (local u64*)shared);"
            ));
        }
        self.braced("if (is_last_to_settle(p->pool, (local u64*)shared)) {", |this| {
            views.iter().for_each(|(name, _)| this.line(&format!("atom_xchg(p->{name}_sum.list, 0);")));
        });
    }
}
