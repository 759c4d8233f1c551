//! Where the lanes' elements are: bounds checks and offsets.
//!
//! A varying offset is kept as a scalar plus vectors times a scale. If only one index varies, the vectors are that index
//! itself, so accesses that share it also share the work of taking its lanes apart.

use einkorn_core::backend::ir::c::{Dialect, Emit, Input};
use einkorn_core::backend::ir::lanes::{Shape, Shapes};
use einkorn_core::backend::ir::{Expr, Kind, Locate, Location, Scalar, StatementId, Var};

use super::GangWriter;
use super::control::FaultWords;

/// Where the lanes' scalars are. Each pointer is a `u8*`.
pub(super) enum Address {
    Uniform(String),
    /// Side by side, from a pointer for each vector.
    Dense(String),
    /// From a pointer for each vector, and a step in bytes, which may be a constant.
    Strided {
        first: String,
        step: String,
        constant: Option<i64>,
    },
    Scattered,
}

/// Lane `l` is at `base + indices[l] * scale`. With an index of zero, that is inside the view too.
pub(super) struct Scattered {
    pub(super) base: String,
    pub(super) indices: String,
    pub(super) scale: String,
}

impl GangWriter<'_, '_> {
    /// The sum of `term` of each index, times its stride.
    pub(super) fn weighted(&self, locate: &Locate, term: impl Fn(&Expr) -> String) -> String {
        let terms = locate
            .indices
            .iter()
            .enumerate()
            .map(|(axis, index)| format!(" + {} * {}", term(index), self.out.stride(locate.view, axis)));
        format!("(0{})", terms.collect::<String>())
    }

    pub(super) fn first_offset(&self, locate: &Locate, term: impl Fn(&Expr) -> String) -> String {
        format!("({} + {})", self.out.origin(locate.view).as_deref().unwrap_or("0"), self.weighted(locate, term))
    }

    pub(super) fn locate(&mut self, id: StatementId, locate: &Locate) {
        let (shapes, offset) = (self.lanes.at(id), locate.offset);
        if self.lanes.is_checked(locate) {
            self.check(id, locate);
        }
        let differing: Vec<_> =
            locate.indices.iter().enumerate().filter(|(_, index)| shapes.of(index) != Shape::Uniform).collect();
        if let [(axis, index)] = differing[..]
            && shapes.of(index) == Shape::Varying
            && !self.lanes.merging.contains(&id)
        {
            let rest = self.first_offset(locate, |other| {
                if std::ptr::eq(other, index) { "0".to_owned() } else { self.out.expr(other) }
            });
            self.out.line(&format!("{} = {rest};", self.out.writer.name(offset)));
            self.each(&format!("{} = {};", self.vectors_of(offset), self.vector(shapes, index)));
            self.scales.insert(offset, self.out.stride(locate.view, axis));
            return self.inherit_origin(offset, index);
        }
        self.set_variable(
            id,
            offset,
            |this| format!("(splat_vu64(0) + {})", this.first_offset(locate, |index| this.vector(shapes, index))),
            |this| {
                [
                    this.first_offset(locate, |index| this.out.expr(index)),
                    this.weighted(locate, |index| this.step(shapes, index)),
                ]
            },
        );
    }

    /// Notes where each lane of `var` can be loaded again, if `value` is a cast of a variable for which that is known.
    pub(super) fn inherit_origin(&mut self, var: Var, value: &Expr) {
        fn origin(writer: &GangWriter<'_, '_>, value: &Expr) -> Option<String> {
            match &*value.kind {
                Kind::Variable(var) => writer.origins.get(var).cloned(),
                Kind::Cast(operand) if value.ty.is_integer() => {
                    Some(format!("({}){}", value.ty, origin(writer, operand)?))
                }
                _ => None,
            }
        }
        if let Some(origin) = origin(self, value).filter(|_| self.lanes.is_set_once(var)) {
            self.origins.insert(var, origin);
        }
    }

    fn check(&mut self, id: StatementId, locate: &Locate) {
        let (shapes, last_lane) = (self.lanes.at(id), (self.width * self.vectors) as i64 - 1);
        let extents: Vec<_> =
            (0..locate.indices.len()).map(|axis| self.out.input(Input::Extent { view: locate.view, axis })).collect();
        let is_outside =
            |index: &Expr, extent: &String| format!("(mask@ & AS_MASK({} >= {extent}))", self.vector(shapes, index));
        let axes = || locate.indices.iter().zip(&extents);
        // An index with a constant step is in bounds if both its ends are. A lane that is not running may fail this test.
        let suspicion = |(index, extent): (&Expr, &String)| match shapes.of(index).step() {
            Some(0) => format!("{} >= {extent}", self.out.expr(index)),
            Some(step) => format!("{0} >= {extent} || {0} + {1}ll >= {extent}", self.out.expr(index), step * last_lane),
            None => self.any(&is_outside(index, extent)),
        };
        let test = format!("if (RARELY({}))", axes().map(suspicion).collect::<Vec<_>>().join(" || "));
        if !self.lanes.committed.contains(&id) {
            return self.out.line(&format!("{test} goto give_up;"));
        }
        let faulty = axes().map(|(index, extent)| is_outside(index, extent)).collect::<Vec<_>>().join(" | ");
        let indices = locate.indices.iter().map(|index| self.vector(shapes, index));
        let extents = extents.iter().map(|extent| format!("splat_vu64({extent})"));
        let notes = locate.notes.iter().map(|note| self.vector(shapes, note));
        let words = FaultWords::Listed(indices.chain(extents).chain(notes).collect());
        let leaks = self.lanes.leaking.contains(&id);
        self.braced(&test, |this| {
            this.each(&format!("const vbool faulty@ = {faulty};"));
            this.record_fault("faulty@", locate.report, &words);
            this.each("mask@ &= ~faulty@;");
            this.out.line(&if leaks {
                format!("if (!{}) goto skip;", this.any("mask@"))
            } else {
                "goto skip;".to_owned()
            });
        });
        self.is_full &= !leaks;
    }

    pub(super) fn address(&mut self, shapes: Shapes<'_>, location: &Location, ty: Scalar) -> Address {
        let (element, size) = (location.element, self.out.program.views[location.view].element_bytes);
        let shape =
            if shapes.of(&location.byte) == Shape::Uniform { self.lanes.variable(element) } else { Shape::Varying };
        let first = || {
            format!(
                "{} + {} * {size} + {}",
                self.out.view_data(location.view),
                self.out.writer.name(element),
                self.out.expr(&location.byte)
            )
        };
        let address = match shape {
            Shape::Uniform => return Address::Uniform(first()),
            Shape::Linear(1) if size == ty.bytes() => return Address::Dense(format!("{} + @ * W * {size}", first())),
            Shape::Varying => Address::Scattered,
            _ => {
                let step = format!("{} * {size}", self.variable_step(element));
                Address::Strided {
                    first: format!("{} + @ * W * {step}", first()),
                    step,
                    constant: shape.step().map(|step| step * size as i64),
                }
            }
        };
        self.out.lanes_may_lose = true;
        address
    }

    pub(super) fn scattered(&self, shapes: Shapes<'_>, Location { view, element, byte }: &Location) -> Scattered {
        let (data, size, indices) =
            (self.out.view_data(*view), self.out.program.views[*view].element_bytes, self.variable(*element));
        let (base, scale) = match self.scales.get(element) {
            Some(scale) => {
                (format!("{data} + {} * {size}", self.out.writer.name(*element)), format!("{scale} * {size}"))
            }
            None => (data, size.to_string()),
        };
        match shapes.of(byte) {
            Shape::Uniform => Scattered { base: format!("{base} + {}", self.out.expr(byte)), indices, scale },
            _ => Scattered {
                base,
                indices: format!("({indices} * ({scale}) + {})", self.vector(shapes, byte)),
                scale: "1".to_owned(),
            },
        }
    }
}
