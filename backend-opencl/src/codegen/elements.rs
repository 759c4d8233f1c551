//! Elements that a work-item loads or stores in wide chunks, through a copy of its own.

use einkorn_gpu::codegen::{Span, Wide};
use einkorn_ir::c::{Access, Dialect};
use einkorn_ir::{StatementId, Var};

use super::Emitter;

impl Emitter<'_> {
    /// The chunks that an element's loads or stores go to, if they do.
    pub(super) fn copy_of(&self, element: Var, access: Access) -> Option<String> {
        self.elements.span(element, access)?;
        Some(match access {
            Access::Load if self.batched_copies.contains(&element) => format!("loaded{}[nth]", element.0),
            Access::Load => format!("loaded{}", element.0),
            Access::Store => format!("stored{}", element.0),
        })
    }

    /// Declares the copies of a batch's items that an early stage loads at a statement.
    pub(super) fn declare_batched_copies(&mut self, id: StatementId) {
        for (element, wide, _) in
            self.elements.spans_at(id, Access::Load).into_iter().filter(|(.., span)| span.first == id)
        {
            self.declare_copy(&format!("loaded{}[UNROLL]", element.0), wide);
            self.batched_copies.insert(element);
        }
    }

    fn declare_copy(&mut self, name: &str, Wide { view, chunk_bytes, .. }: Wide) {
        self.line(&format!("Chunk{chunk_bytes} {name}[{}];", self.program.views[view].element_bytes / chunk_bytes));
    }

    /// Writes `line` for each chunk of a span, given its place in the copy and in the view.
    fn each_chunk(
        &mut self,
        (element, wide, span): (Var, Wide, Span),
        access: Access,
        line: impl Fn(&str, &str) -> String,
    ) {
        let (copy, bytes) =
            (self.copy_of(element, access).expect("it has a span"), self.program.views[wide.view].element_bytes);
        let (data, place, width) = (self.view_data(wide.view), self.writer.name(element), wide.chunk_bytes);
        let chunks = format!("(({} Chunk{width}*)({data} + {place} * {bytes}))", self.address_space(wide.view));
        for chunk in (0..u64::BITS).filter(|chunk| span.chunks >> chunk & 1 == 1) {
            self.line(&line(&format!("{copy}[{chunk}]"), &format!("{chunks}[{chunk}]")));
        }
    }

    /// Declares the copies that start at a statement, and loads them.
    pub(super) fn open_elements(&mut self, id: StatementId) {
        for access in [Access::Load, Access::Store] {
            for (element, wide, span) in
                self.elements.spans_at(id, access).into_iter().filter(|(.., span)| span.first == id)
            {
                if access == Access::Store || !self.in_stage {
                    self.declare_copy(&self.copy_of(element, access).expect("it has a span"), wide);
                }
                let guard =
                    if self.in_stage && !self.fixed.contains(&element) { "if (passes && IS_PRESENT) " } else { "" };
                if access == Access::Load {
                    self.each_chunk((element, wide, span), access, |copy, view| {
                        format!("{copy} = 0; {guard}{copy} = {view};")
                    });
                }
            }
        }
    }

    /// Stores the copies that end at a statement.
    pub(super) fn close_elements(&mut self, id: StatementId) {
        for stored in self.elements.spans_at(id, Access::Store).into_iter().filter(|(.., span)| span.last == id) {
            self.each_chunk(stored, Access::Store, |copy, view| format!("{view} = {copy};"));
        }
    }
}
