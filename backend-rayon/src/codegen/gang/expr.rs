//! Expressions, in lanes. The helpers are in `lanes.c`.

use einkorn_core::backend::ir::c::{Emit, operation_name};
use einkorn_core::backend::ir::lanes::{Shape, Shapes};
use einkorn_core::backend::ir::{BinaryOp, Expr, Kind, Scalar, UnaryOp, Var};

use super::GangWriter;
use crate::codegen::Vectors;

/// `value`, cut to the width of `ty` if that is narrower than its lanes.
fn wrapped(ty: Scalar, value: String) -> String {
    if ty.is_integer() && ty.bits() < 32 { format!("wrap_v{ty}({value})") } else { value }
}

fn unsigned_like(float: Scalar) -> Scalar {
    if float.bits() == 64 { Scalar::U64 } else { Scalar::U32 }
}

impl GangWriter<'_, '_> {
    /// The lanes of a value that is given by its first lane's and its step.
    pub(super) fn spread(ty: Scalar, shape: Shape, first: &str, step: impl FnOnce() -> String) -> String {
        if shape == Shape::Uniform {
            format!("splat_v{ty}({first})")
        } else {
            format!("steps_v{ty}({first}, {}, @ * W)", step())
        }
    }

    /// The lanes of a variable of any shape.
    pub(super) fn variable(&self, var: Var) -> String {
        match self.lanes.variable(var) {
            Shape::Varying => self.vectors_of(var),
            shape => Self::spread(self.ty(var), shape, self.out.writer.name(var), || self.variable_step(var)),
        }
    }

    pub(super) fn variable_step(&self, var: Var) -> String {
        self.lanes.variable(var).step().map_or_else(|| self.step_of(var), |step| format!("(u64){step}ll"))
    }

    /// The step of an expression that is not varying, as a `u64` that wraps.
    pub(super) fn step(&self, shapes: Shapes<'_>, expr: &Expr) -> String {
        let (step, scalar) = (|operand| self.step(shapes, operand), |operand| self.out.expr(operand));
        match (shapes.of(expr).step(), &*expr.kind) {
            (Some(step), _) => format!("(u64){step}ll"),
            (_, Kind::Variable(var)) => self.step_of(*var),
            (_, Kind::Cast(same) | Kind::Opaque(same)) => step(same),
            (_, Kind::Unary { operand, .. }) => format!("(0 - {})", step(operand)),
            (_, Kind::Select { condition, then, otherwise }) => {
                format!("({} ? {} : {})", scalar(condition), step(then), step(otherwise))
            }
            (_, Kind::Binary { op, left, right }) => match op {
                BinaryOp::Add => format!("({} + {})", step(left), step(right)),
                BinaryOp::Sub => format!("({} - {})", step(left), step(right)),
                BinaryOp::Shl => format!("({} << {})", step(left), scalar(right)),
                _ if shapes.of(right) == Shape::Uniform => format!("({} * {})", step(left), scalar(right)),
                _ => format!("({} * {})", step(right), scalar(left)),
            },
            _ => unreachable!("nothing else has a step"),
        }
    }

    /// The lanes of an expression of any shape.
    pub(super) fn vector(&self, shapes: Shapes<'_>, expr: &Expr) -> String {
        let (ty, shape) = (expr.ty, shapes.of(expr));
        if shape != Shape::Varying {
            return Self::spread(ty, shape, &self.out.expr(expr), || self.step(shapes, expr));
        }
        let vector = |operand| self.vector(shapes, operand);
        match &*expr.kind {
            Kind::Variable(var) => self.vectors_of(*var),
            Kind::Element { array, index } if shapes.of(index) == Shape::Uniform => {
                format!("{}[{}]", self.vectors_of(*array), self.out.expr(index))
            }
            Kind::Element { array, index } if self.lanes.variable(*array) == Shape::Varying => {
                let (lane, offsets) = self.in_array(*array, &vector(index));
                format!(
                    "(v{ty})gather_v{lane}((const u8*){}, {}, {})",
                    self.vectors_of(*array),
                    self.masked(&offsets),
                    lane.bytes()
                )
            }
            Kind::Element { array, index } => {
                self.look_up(ty, self.out.writer.name(*array), ty.bytes(), &vector(index))
            }
            // The low bytes of a word hold its value.
            Kind::Argument(index) => self.look_up(ty, "words", 8, &vector(index)),
            Kind::Table { table, index } => self.look_up(ty, &format!("table{table}"), 8, &vector(index)),
            Kind::Unary { op: UnaryOp::Neg, operand } => wrapped(ty, format!("(-{})", vector(operand))),
            Kind::Unary { op: UnaryOp::Not, operand } => wrapped(ty, format!("(~{})", vector(operand))),
            Kind::Unary { op, operand } => format!("{}_v{}({})", operation_name(op), operand.ty, vector(operand)),
            Kind::Binary { op, left, right } => self.binary(shapes, *op, left, right),
            Kind::MulAdd([a, b, c]) => format!("mul_add_v{ty}({}, {}, {})", vector(a), vector(b), vector(c)),
            Kind::Select { condition, then, otherwise } if shapes.of(condition) == Shape::Uniform => {
                format!("({} ? {} : {})", self.out.expr(condition), vector(then), vector(otherwise))
            }
            Kind::Select { condition, then, otherwise } => {
                format!("select_v{ty}({}, {}, {})", vector(condition), vector(then), vector(otherwise))
            }
            Kind::Cast(operand) => self.cast(operand.ty, ty, &vector(operand)),
            Kind::Bitcast(operand) if ty.is_float() => {
                format!("(v{ty})RESIZE(v{}, {})", unsigned_like(ty), vector(operand))
            }
            Kind::Bitcast(operand) => format!("RESIZE(v{ty}, (v{}){})", unsigned_like(operand.ty), vector(operand)),
            Kind::Opaque(same) | Kind::Vendor { portable: same, .. } => vector(same),
            Kind::Constant(_) | Kind::Extent { .. } | Kind::PerThread(_) | Kind::Query(_) => {
                unreachable!("these are uniform")
            }
        }
    }

    fn cast(&self, from: Scalar, to: Scalar, value: &str) -> String {
        match (from.is_float(), to.is_float()) {
            _ if from == Scalar::Bool => format!("select_v{to}({value}, splat_v{to}(1), splat_v{to}(0))"),
            (true, false) => format!("SATURATE({to}, {from}, {value}, {})", self.converted(from, to, "inside")),
            (false, false) => wrapped(to, format!("RESIZE(v{to}, {value})")),
            (_, true) => self.converted(from, to, value),
        }
    }

    /// A conversion to or from floats, of lanes that are in range. Some compilers overlook AVX-512's instructions for it.
    fn converted(&self, from: Scalar, to: Scalar, value: &str) -> String {
        let name = |ty: Scalar| match self.out.lane_type(ty) {
            Scalar::F32 => "ps",
            Scalar::F64 => "pd",
            Scalar::I32 => "dq",
            Scalar::U32 => "udq",
            Scalar::I64 => "qq",
            _ => "uqq",
        };
        let fits = |ty: Scalar| (32..=self.out.mask().bits()).contains(&self.out.lane_type(ty).bits());
        if self.out.vectors < Vectors::Avx512 || !fits(from) || !fits(to) {
            return match (from, to) {
                (Scalar::U8 | Scalar::U16, _) if fits(from) => format!("CONVERT(v{to}, (vi32){value})"),
                (Scalar::U32, Scalar::F64) => format!("F64_OF_U32({value})"),
                (Scalar::U64, Scalar::F64) => format!("F64_OF_64({value}, 0)"),
                (Scalar::I64, Scalar::F64) => format!("F64_OF_64({value}, 0x1p63)"),
                (Scalar::F64, Scalar::F32) => format!("NARROWED(CONVERT(vf32, {value}))"),
                _ => format!("CONVERT(v{to}, {value})"),
            };
        }
        format!(
            "CONVERT_BY(\"vcvt{}{}2{}\", v{to}, {value})",
            if to.is_float() { "" } else { "t" },
            name(from),
            name(to)
        )
    }

    fn look_up(&self, ty: Scalar, array: &str, entry_bytes: usize, index: &str) -> String {
        let skipped = if cfg!(target_endian = "big") { entry_bytes - ty.bytes() } else { 0 };
        format!("gather_v{ty}((const u8*){array} + {skipped}, {}, {entry_bytes})", self.masked(index))
    }

    /// The type of the lanes of a varying array, and the position among those lanes of each lane's own element.
    pub(super) fn in_array(&self, array: Var, index: &str) -> (Scalar, String) {
        (self.out.lane_type(self.ty(array)), format!("({index} * W + steps_vu64(0, 1, 0))"))
    }

    /// Indices for a gather. A lane that is not running gets the first element, since its own may be out of bounds.
    pub(super) fn masked(&self, offsets: &str) -> String {
        if self.is_full { offsets.to_owned() } else { format!("(({offsets}) & (vu64)RESIZE(vi64, mask@))") }
    }

    fn binary(&self, shapes: Shapes<'_>, op: BinaryOp, left: &Expr, right: &Expr) -> String {
        let (ty, a, b) = (left.ty, self.vector(shapes, left), self.vector(shapes, right));
        let infix = |sign: &str| format!("({a} {sign} {b})");
        // A true lane is -1, so the order of masks is the reverse of that of `bool`s.
        let compare = |sign: &str| {
            if ty == Scalar::Bool { format!("AS_MASK({b} {sign} {a})") } else { format!("AS_MASK({a} {sign} {b})") }
        };
        let shift = |sign: &str| match shapes.of(right) {
            Shape::Uniform => format!("({a} {sign} (int)({} & {}))", self.out.expr(right), ty.bits() - 1),
            _ => format!("({a} {sign} ({b} & {}))", ty.bits() - 1),
        };
        let is_plain_divisor = right.integer().is_some_and(|divisor| divisor > 0);
        match op {
            BinaryOp::Add => wrapped(ty, infix("+")),
            BinaryOp::Sub => wrapped(ty, infix("-")),
            BinaryOp::Mul => wrapped(ty, infix("*")),
            BinaryOp::Div if ty.is_float() || is_plain_divisor => infix("/"),
            BinaryOp::Rem if is_plain_divisor => infix("%"),
            BinaryOp::And => infix("&"),
            BinaryOp::Or => infix("|"),
            BinaryOp::Xor => infix("^"),
            BinaryOp::Shl => wrapped(ty, shift("<<")),
            BinaryOp::Shr => shift(">>"),
            BinaryOp::Eq => compare("=="),
            BinaryOp::Ne => compare("!="),
            BinaryOp::Lt => compare("<"),
            BinaryOp::Le => compare("<="),
            BinaryOp::Gt => compare(">"),
            BinaryOp::Ge => compare(">="),
            _ => format!("{}_v{ty}({a}, {b})", operation_name(op)),
        }
    }
}
