//! Accesses to views and scratch.

use einkorn_core::backend::Scalar;
use einkorn_core::backend::ir::{AtomicOp, Expr, Locate, Location, Var};

use super::expr::type_name;
use super::{Emitter, Home, ViewVariant};

impl Emitter<'_> {
    pub(super) fn locate(&mut self, locate: &Locate) {
        let variant: ViewVariant = self.variant.views[locate.view];
        let indices: Vec<String> = locate.indices.iter().map(|index| self.expr(index)).collect();
        let extents: Vec<String> = (0..indices.len()).map(|axis| self.extent(locate.view, axis)).collect();
        if !indices.is_empty() {
            let tests: Vec<String> = indices.iter().zip(&extents).map(|(at, end)| format!("{at} >= {end}")).collect();
            let only_if: &str = if self.analysis.covered.contains(&locate.offset) { "CHECKED && " } else { "" };
            let guard: &str = if self.in_stage { "guard.stops" } else { "" };
            self.line(&format!(
                "if ({only_if}{guard}({})) ek::fail(p.reports, {}, {}, {});  // {}",
                tests.join(" || "),
                locate.report,
                indices.join(", "),
                extents.join(", "),
                self.program.reports[locate.report].location.escape_default()
            ));
        }
        let mut offset: String = self.offset(locate.view, &indices);
        if variant.per_thread && variant.home != Home::Local {
            // The threads' copies are interleaved, so that they fall in different banks.
            let team = self.variant.team;
            offset = format!("u64({offset}) * {} + team.rank() / {}", team.team_size, team.vector_length);
        }
        let line: String = format!("{} = {offset};", self.target(locate.offset));
        self.line(&line);
    }

    /// The strided part is summed as an `Index`. The unit axis is added in 64 bits, where a constant part of it can
    /// move into the address.
    fn offset(&self, view: usize, indices: &[String]) -> String {
        let unit: Option<usize> = self.variant.views[view].unit_axis.map(usize::from);
        let strided = indices.iter().enumerate().filter(|&(axis, _)| unit != Some(axis));
        let terms = strided.map(|(axis, index)| match self.variant.placed(view) {
            Some(placed) => format!("{index} * {}ull", placed.stride(axis)),
            None => format!("Index({index}) * p.{}.stride[{axis}]", self.view_name(view)),
        });
        let terms = terms.chain(unit.map(|axis| indices[axis].clone()));
        terms.reduce(|sum, term| format!("{sum} + {term}")).unwrap_or_else(|| "0".to_owned())
    }

    pub(super) fn extent(&self, view: usize, axis: usize) -> String {
        match self.variant.placed(view) {
            Some(placed) => format!("{}ull", placed.shape[axis]),
            None => format!("u64(p.{}.shape[{axis}])", self.view_name(view)),
        }
    }

    fn pointer(&self, location: &Location, ty: Scalar) -> String {
        let view: String = self.view_name(location.view);
        let offset: String = (self.variant.placed(location.view))
            .map_or_else(|| format!("u64(p.{view}.data)"), |placed| format!("{}ull", placed.offset));
        let base: String = match self.variant.views[location.view].home {
            Home::Device => format!("p.{view}.data"),
            Home::Shared => format!("shared + u32({offset})"),
            Home::Spill => format!("spill + {offset}"),
            Home::Local => format!("{view}_own"),
            Home::Copy => format!("ek_shared + u32(p.{view}_copy.offset)"),
        };
        let (name, element, bytes) =
            (type_name(ty), &self.names[location.element.0], self.program.views[location.view].element_bytes);
        match location.byte.integer() {
            Some(0) if bytes == ty.bytes() => format!("({name}*)({base}) + {element}"),
            _ => format!("({name}*)({base} + {element} * {bytes} + {})", self.expr(&location.byte)),
        }
    }

    pub(super) fn load(&mut self, var: Var, location: &Location) {
        let pointer: String = self.pointer(location, self.program.variables[var.0].ty);
        let value: String = match &self.program.views[location.view] {
            view if view.written => self.agreed(&format!("*({pointer})")),
            view if view.scratch => {
                self.barrier();
                format!("*({pointer})")
            }
            // The borrow checker has seen to it that nothing writes this view during the launch.
            _ => format!("__ldg({pointer})"),
        };
        let value: String = if self.in_stage { format!("guard.allows() ? {value} : 0") } else { value };
        let line: String = format!("{} = {value};", self.target(var));
        self.line(&line);
    }

    pub(super) fn store(&mut self, location: &Location, value: &Expr) {
        self.effect(&format!("*({}) = {};", self.pointer(location, value.ty), self.expr(value)));
    }

    pub(super) fn atomic(&mut self, old: Var, location: &Location, op: AtomicOp, operands: &[Expr]) {
        let name: &str = match op {
            AtomicOp::Add => "add",
            AtomicOp::Min => "min",
            AtomicOp::Max => "max",
            AtomicOp::And => "and",
            AtomicOp::Or => "or",
            AtomicOp::Xor => "xor",
            AtomicOp::Swap => "swap",
            AtomicOp::CompareExchange => "compare_exchange",
            AtomicOp::Load => "load",
        };
        let operands: String = operands.iter().map(|operand| format!(", {}", self.expr(operand))).collect();
        let pointer: String = self.pointer(location, self.program.variables[old.0].ty);
        let (call, target): (String, String) = (format!("ek::atomic_{name}({pointer}{operands})"), self.target(old));
        if self.analysis.is_read[old.0] {
            let value: String = self.agreed(&call);
            self.line(&format!("{target} = {value};"));
        } else {
            self.effect(&format!("{call};"));
        }
    }
}
