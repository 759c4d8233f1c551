//! Elements that a thread loads or stores in wide chunks: the calls into `elements.cu`.

use std::collections::HashMap;

use einkorn_gpu::codegen::{Span, Specialization, Wide, wide_elements};
use einkorn_ir::c::{Access, Dialect};
use einkorn_ir::{Program, StatementId, Var};

use super::Emitter;

/// The chunks that are the first of a sector.
const EVEN_CHUNKS: u64 = u64::MAX / 3;

pub(super) struct Elements {
    wide: HashMap<Var, Wide>,
    /// The elements whose loads or stores start or end at each statement, in a fixed order.
    at: HashMap<StatementId, Vec<Var>>,
    /// Whether any has been written.
    pub(super) is_used: bool,
}

impl Elements {
    pub(super) fn of(program: &Program, specialization: &Specialization) -> Self {
        let (wide, mut at) = (wide_elements(program, specialization), HashMap::<_, Vec<_>>::new());
        for (&element, Wide { loads, stores, .. }) in &wide {
            let ids = loads.iter().chain(stores).flat_map(|span| [span.first, span.last]);
            ids.for_each(|id| at.entry(id).or_default().push(element));
        }
        for elements in at.values_mut() {
            elements.sort_unstable();
            elements.dedup();
        }
        Self { wide, at, is_used: false }
    }
}

impl Emitter<'_> {
    /// The leader of threads in step makes each access by itself.
    fn span(&self, element: Var, access: Access) -> Option<(Wide, Span)> {
        let wide = *self.elements.wide.get(&element).filter(|_| self.lockstep.group.is_none())?;
        Some((wide, if access == Access::Load { wide.loads } else { wide.stores }?))
    }

    fn spans_at(&self, id: StatementId, access: Access) -> Vec<(Var, Wide, Span)> {
        let elements = self.elements.at.get(&id).into_iter().flatten();
        elements.filter_map(|&element| self.span(element, access).map(|(wide, span)| (element, wide, span))).collect()
    }

    /// The name of the copy that an element's loads or stores go to, if they do.
    pub(super) fn copy_of(&self, element: Var, access: Access) -> Option<String> {
        let suffix = if access == Access::Load { "loaded" } else { "stored" };
        self.span(element, access).map(|_| format!("{}_{suffix}", self.writer.name(element)))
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
                self.elements.is_used = true;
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

    /// Whether a copy is reached inside a loop, which must then be unrolled for the copy to be in registers.
    pub(super) fn reaches_copy(&self, statements: &[einkorn_ir::Statement]) -> bool {
        let mut reaches = false;
        einkorn_ir::walk(statements, &mut |statement| {
            reaches |= statement
                .location()
                .is_some_and(|at| self.elements.wide.contains_key(&at.element) && at.byte.integer().is_none());
        });
        reaches
    }
}
