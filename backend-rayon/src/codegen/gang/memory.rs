//! Loads, stores and atomics, in lanes.

use einkorn_core::backend::ir::c::{Dialect, Emit};
use einkorn_core::backend::ir::lanes::{Shape, Shapes};
use einkorn_core::backend::ir::{AtomicOp, Expr, Location, Scalar, StatementId, Var};

use super::GangWriter;
use super::address::{Address, Scattered};
use crate::codegen::Vectors;
use crate::tuning::PREFETCH_BYTES;

impl GangWriter<'_, '_> {
    pub(super) fn load(&mut self, id: StatementId, var: Var, location: &Location) {
        let (ty, shapes) = (self.ty(var), self.lanes.at(id));
        let value = match self.address(shapes, location, ty) {
            _ if let Some(column) = self.columns.get(&id) => column.clone(),
            Address::Uniform(at) => {
                let value = self.out.load(location, &format!("({ty}*)({at})"));
                return self.set_variable(
                    id,
                    var,
                    |_| format!("splat_v{ty}({value})"),
                    |_| [value.clone(), "0".to_owned()],
                );
            }
            Address::Dense(at) if self.is_full => {
                self.note_origin(id, var, location, &format!("{at} + # * {}", ty.bytes()));
                self.prefetch(location, &at);
                format!("load_v{ty}(({ty}*)({at}))")
            }
            Address::Dense(at) => self.load_some(ty, location, &at),
            Address::Strided { first, step, constant } => {
                let shuffled = constant.and_then(|step| self.load_by_shuffles(ty, location, &first, step));
                let whole = shuffled.unwrap_or_else(|| format!("load_strided_v{ty}({first}, {step})"));
                self.note_origin(id, var, location, &format!("{first} + # * {step}"));
                if self.is_full {
                    whole
                } else {
                    format!("(ALL(mask@) ? {whole} : {})", self.gather(shapes, ty, location))
                }
            }
            Address::Scattered => self.gather(shapes, ty, location),
        };
        let value = if self.out.may_race(location.view) { format!("once_v{ty}({value})") } else { value };
        self.set_variable(id, var, |_| value, |_| unreachable!("what lanes load from several places is varying"));
    }

    /// Where no instruction loads under a mask, the lanes that are not running load too, if the view reaches that far.
    fn load_some(&self, ty: Scalar, location: &Location, at: &str) -> String {
        let masked = format!("load_some_v{ty}(({ty}*)({at}), mask@)");
        if self.out.vectors.has_masks(ty, self.width) {
            return masked;
        }
        let (first, span) =
            (format!("{} + @ * W", self.out.writer.name(location.element)), self.out.span(location.view));
        format!("({first} < {span} && {span} - ({first}) >= W ? load_v{ty}(({ty}*)({at})) : {masked})")
    }

    /// A gang with gathers has so many instructions that the processor does not look far enough ahead by itself.
    fn prefetch(&mut self, location: &Location, at: &str) {
        if self.is_irregular && !self.out.program.views[location.view].scratch {
            self.each(&format!("__builtin_prefetch({at} + {PREFETCH_BYTES});"));
        }
    }

    /// Loading an index again is quicker than taking it out of a vector. `#` in `at` stands for a lane.
    fn note_origin(&mut self, id: StatementId, var: Var, location: &Location, at: &str) {
        let (ty, is_constant) = (self.ty(var), !self.out.program.views[location.view].written);
        // The address must mean the same wherever the variable is read.
        let is_stable = self.lanes.is_set_once(var)
            && self.lanes.is_set_once(location.element)
            && location.byte.integer().is_some();
        if self.is_full && ty.is_integer() && is_constant && is_stable && !self.lanes.merging.contains(&id) {
            self.origins.insert(var, format!("*(const {ty}*)({at})"));
        }
    }

    fn gather(&self, shapes: Shapes<'_>, ty: Scalar, location: &Location) -> String {
        let Scattered { base, indices, scale } = self.scattered(shapes, location);
        let has_instruction =
            self.out.vectors == Vectors::Avx512WithGathers && ty.bits() >= 32 && self.out.mask() == Scalar::I64;
        // The instruction is hidden from the compiler, which could move a store past it.
        if has_instruction && !self.out.program.views[location.view].written {
            let (letter, lanes) =
                (if ty.bits() == 64 { 'd' } else { 's' }, if self.is_full { "~0u" } else { "bits_vbool(mask@)" });
            return format!("GATHER_BY(\"{letter}\", v{ty}, {base}, {indices} * ({scale}), {lanes})");
        }
        match self
            .origins
            .get(&location.element)
            .filter(|_| self.is_full && shapes.of(&location.byte) == Shape::Uniform)
        {
            Some(origin) => {
                let lane = |lane: usize| {
                    format!("*(const {ty}*)(base + {} * {scale})", origin.replace('#', &lane.to_string()))
                };
                format!(
                    "({{ const u8* base = OPAQUE({base}); (v{ty}){{{}}}; }})",
                    (0..self.width).map(lane).collect::<Vec<_>>().join(", ")
                )
            }
            None => format!("gather_v{ty}(OPAQUE({base}), {}, {scale})", self.masked(&indices)),
        }
    }

    pub(super) fn store(&mut self, shapes: Shapes<'_>, location: &Location, value: &Expr) {
        let (ty, lanes) = (value.ty, self.vector(shapes, value));
        match self.address(shapes, location, ty) {
            Address::Uniform(at) if shapes.of(value) == Shape::Uniform => {
                self.out.line(&format!("*({ty}*)({at}) = {};", self.out.expr(value)))
            }
            Address::Dense(at) => {
                let whole = format!("{}_v{ty}(({ty}*)({at}), stored)", self.whole_store(location.view));
                let some = format!("store_some_v{ty}(({ty}*)({at}), stored, mask@)");
                let store = match (self.is_full, self.out.streams(location.view)) {
                    (true, _) => whole,
                    (false, true) => format!("if (ALL(mask@)) {whole}; else {some}"),
                    (false, false) => some,
                };
                self.each(&format!("{{ const v{ty} stored = {lanes}; {store}; }}"));
                if self.out.streams(location.view) && *self.aligned_view.get_or_insert(location.view) == location.view {
                    self.out.line(&format!("lag = (u64)({}) / {} % W;", at.replace('@', "0"), ty.bytes()));
                }
            }
            Address::Strided { first, step, .. } if self.is_full => {
                self.each(&format!("store_strided_v{ty}({first}, {step}, {lanes});"))
            }
            _ => self.scatter(ty, &self.scattered(shapes, location), &lanes),
        }
    }

    /// The helper that stores a whole vector to a view.
    pub(super) fn whole_store(&mut self, view: usize) -> &'static str {
        self.out.has_streamed |= self.out.streams(view);
        if self.out.streams(view) { "stream" } else { "store" }
    }

    /// Stores the lanes that are running, lowest first.
    pub(super) fn scatter(&mut self, ty: Scalar, Scattered { base, indices, scale }: &Scattered, value: &str) {
        self.out.lanes_may_lose = true;
        if self.is_full {
            self.each(&format!("scatter_v{ty}({base}, {indices}, {scale}, {value});"));
        } else {
            self.each(&format!("scatter_some_v{ty}({base}, {indices}, {scale}, {value}, mask@);"));
        }
    }

    pub(super) fn atomic(
        &mut self,
        shapes: Shapes<'_>,
        ty: Scalar,
        location: &Location,
        op: AtomicOp,
        operands: &[Expr],
    ) {
        self.out.lanes_may_lose = true;
        let Scattered { base, indices, scale } = self.scattered(shapes, location);
        let numbered = || operands.iter().enumerate();
        let values: String = numbered()
            .map(|(number, operand)| format!("const v{ty} operand{number} = {}; ", self.vector(shapes, operand)))
            .collect();
        let arguments: Vec<_> = numbered().map(|(number, _)| format!("operand{number}[l]")).collect();
        let pointer = format!("({ty}*)({base} + at[l] * {scale})");
        let lanes = if self.is_full { "IN_ALL" } else { "IN_EACH(mask@)" };
        let update = match self.out.exact_place(location.view, op, ty, &pointer) {
            Some([tally, number]) => format!("ADD_LANES_EXACTLY({tally}, mask@, {number}, operand0)"),
            None => format!("{lanes} {};", self.out.atomic(location.view, op, ty, &pointer, &arguments)),
        };
        self.each(&format!("{{ const vu64 at = {indices}; {values}{update} }}"));
    }
}
