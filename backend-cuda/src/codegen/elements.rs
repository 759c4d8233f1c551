//! Elements that a thread loads or stores in wide chunks: the calls into `elements.cu`.

use einkorn_gpu::codegen::{Span, Wide};
use einkorn_ir::c::{Access, Dialect};
use einkorn_ir::{StatementId, Var};

use super::Emitter;

/// The chunks that are the first of a sector.
const EVEN_CHUNKS: u64 = u64::MAX / 3;

impl Emitter<'_> {
    /// The leader of threads in step makes each access by itself.
    fn spans_at(&self, id: StatementId, access: Access) -> Vec<(Var, Wide, Span)> {
        if self.lockstep.group.is_some() { Vec::new() } else { self.elements.spans_at(id, access) }
    }

    /// The name of the copy that an element's loads or stores go to, if they do.
    pub(super) fn copy_of(&self, element: Var, access: Access) -> Option<String> {
        let suffix = if access == Access::Load { "loaded" } else { "stored" };
        let is_copied = self.lockstep.group.is_none() && self.elements.span(element, access).is_some();
        is_copied.then(|| format!("{}_{suffix}", self.writer.name(element)))
    }

    pub(super) fn copies_loaded_at(&self, id: StatementId) -> Vec<String> {
        let starting = self.spans_at(id, Access::Load).into_iter().filter(|(_, _, span)| span.first == id);
        starting.filter_map(|(element, ..)| self.copy_of(element, Access::Load)).collect()
    }

    fn address(&self, element: Var, view: usize) -> String {
        format!("{} + {} * {}", self.view_data(view), self.writer.name(element), self.program.views[view].element_bytes)
    }

    /// Declares the copies that start at a statement, and loads them.
    pub(super) fn open_elements(&mut self, id: StatementId) {
        for access in [Access::Load, Access::Store] {
            for (element, wide, span) in self.spans_at(id, access).into_iter().filter(|(_, _, span)| span.first == id) {
                let (view, name) =
                    (&self.program.views[wide.view], self.copy_of(element, access).expect("it has a span"));
                let (bytes, width, chunks) = (view.element_bytes, wide.chunk_bytes, span.chunks);
                self.writer.line(&format!("ek::Element<{bytes}, {width}, {chunks:#x}> {name};"));
                if access == Access::Load {
                    let is_allowed =
                        if self.in_stage && !self.fixed.contains(&element) { "guard.allows()" } else { "true" };
                    self.writer.line(&format!(
                        "{name}.load<{}>({}, {is_allowed});",
                        !view.written,
                        self.address(element, wide.view)
                    ));
                }
                self.has_elements = true;
            }
        }
    }

    /// Stores the copies that end at a statement.
    pub(super) fn close_elements(&mut self, id: StatementId) {
        for (element, wide, span) in self.spans_at(id, Access::Store).into_iter().filter(|(_, _, span)| span.last == id)
        {
            let fills_sectors = self.specialization.views[wide.view].align >= 32
                && span.chunks & EVEN_CHUNKS == span.chunks >> 1 & EVEN_CHUNKS;
            let (name, method) = (
                self.copy_of(element, Access::Store).expect("it has a span"),
                if fills_sectors { "store_sectors" } else { "store" },
            );
            self.writer.line(&format!("{name}.{method}({});", self.address(element, wide.view)));
        }
    }
}
