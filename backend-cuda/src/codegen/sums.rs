//! Exact float adds: the calls into `sums.cu`.

use einkorn_gpu::codegen::Placement;
use einkorn_ir::c::Dialect;
use einkorn_ir::{Loop, Scalar, Summed};

use super::Emitter;

impl Emitter<'_> {
    /// The views and scratch whose adds are exact, in order.
    pub(super) fn sums(&self) -> Vec<(usize, Summed)> {
        self.specialization.sums(self.analysis)
    }

    pub(super) fn summed(&self, view: usize) -> Option<Summed> {
        self.specialization.summed(self.analysis, view)
    }

    /// The call that adds to a view, if the adds that are being written are exact.
    pub(super) fn exact_add(&self, view: usize, pointer: &str, term: &str) -> Option<String> {
        let Summed { ty, depth } = self.summed(view).filter(|sum| self.in_function || sum.depth <= self.depth)?;
        let (name, data) = (self.view_name(view), self.view_data(view));
        let arguments = format!("({pointer}) - ({ty}*)({data}), {ty}({term})");
        Some(match self.specialization.views[view].placement {
            _ if depth != 0 => format!("{}.add(p.pool, {arguments})", self.scratch_sum(view, ty)),
            Placement::Copy => format!("p.{name}_copy.add(p.pool, p.{name}_sum, {arguments})"),
            _ => format!("ek::add_exactly(p.pool, p.{name}_sum, {arguments})"),
        })
    }

    fn scratch_sum(&self, view: usize, ty: Scalar) -> String {
        let is_shared = self.specialization.views[view].placement == Placement::Shared;
        let (data, count) = (self.view_data(view), self.addressing().numbers_in_scratch(view, ty));
        format!("ek::ScratchSum<{ty}, {is_shared}>{{{data}, {count}}}")
    }

    /// Settles the scratch that a nested loop, which has just been written, has only added to.
    pub(super) fn settle_scratch(&mut self, parallel: &Loop) {
        let team = self.specialization.team;
        for (view, Summed { ty, depth }) in self.sums() {
            if depth == self.depth && self.program.adds_to(parallel, view) {
                let (group, size, parts, own) = match depth {
                    1 => ("team", team.threads(), 1, "0".to_owned()),
                    _ => ("lanes", team.vector_length, team.team_size, format!("team.rank() / {}", team.vector_length)),
                };
                let (sum, width) = (self.scratch_sum(view, ty), self.addressing().numbers_in_element(view, ty));
                self.writer.line(&format!(
                    "{sum}.template settle_part<{size}, {width}, {parts}>(p.reports, p.pool, {group}, {own});"
                ));
            }
        }
    }

    /// The parameters that come last.
    pub(super) fn sum_fields(&self) -> Vec<String> {
        let views =
            self.addressing().summed_views(self.analysis).into_iter().map(|(name, _)| format!("ek::Sum {name}_sum"));
        (!self.sums().is_empty()).then(|| "ek::Pool pool".to_owned()).into_iter().chain(views).collect()
    }

    /// Defines `settle`, the body of the launch that follows the kernel's own.
    pub(super) fn define_settle(&mut self) {
        self.writer.open("\nEK_INLINE void settle(const Parameters& p) {");
        let mut sums = String::new();
        for (name, ty) in self.addressing().summed_views(self.analysis) {
            self.writer.line(&format!("ek::settle_view(p.reports, p.pool, p.{name}_sum, ({ty}*)p.{name}.data);"));
            sums += &format!(", p.{name}_sum");
        }
        self.writer.line(&format!("ek::finish_settling(p.pool{sums});"));
        self.writer.close("}");
    }
}
