//! Exact float adds: the calls into `sums.cl`.

use einkorn_ir::c::{Dialect, Input};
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

    /// The numbers in an element of a view.
    fn width(&self, view: usize, ty: Scalar) -> usize {
        self.program.views[view].element_bytes / ty.bytes()
    }

    fn scratch_sum(&self, view: usize, ty: Scalar) -> String {
        let (own, team) = (self.specialization.views[view], self.specialization.team);
        let numbers = self.width(view, ty) * if own.per_thread { team.team_size } else { 1 };
        let extents = (0..self.program.views[view].rank).map(|axis| self.input(Input::Extent { view, axis }));
        let count = extents.fold(format!("{numbers}ul"), |count, extent| format!("{count} * {extent}"));
        format!("scratch_sum({}, {count}, sizeof({ty}))", self.view_data(view))
    }

    /// Settles the scratch that a nested loop, which has just been written, has only added to.
    pub(super) fn settle_scratch(&mut self, parallel: &Loop) {
        for (view, Summed { ty, depth }) in self.specialization.sums(self.analysis) {
            if depth == self.depth && self.program.adds_to(parallel, view) {
                let (parts, own) =
                    if depth == 1 { (1, "0") } else { (self.specialization.team.team_size, "p->thread") };
                let (sum, data, width) = (self.scratch_sum(view, ty), self.view_data(view), self.width(view, ty));
                self.sync();
                self.line(&format!(
                    "if (!paused) settle_part(p->reports, p->pool, {sum}, {data}, sizeof({ty}), rank, RANKS, {width}, {parts}, {own});"
                ));
                self.sync();
            }
        }
    }

    /// The name and the type of each view, other than scratch, whose adds are exact.
    pub(super) fn summed_views(&self) -> Vec<(String, Scalar)> {
        let views = self.specialization.sums(self.analysis).into_iter().filter(|(_, sum)| sum.depth == 0);
        views.map(|(view, sum)| (self.view_name(view), sum.ty)).collect()
    }

    /// Writes the body of the launch that follows the kernel's own.
    pub(super) fn settle(&mut self) {
        let views = self.summed_views();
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
