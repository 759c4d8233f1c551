//! Atomic operations. An element with several numbers is updated a number at a time.

use einkorn_ir::{AtomicOp, BinaryOp, Expr, Location, Statement, UnaryOp};

use super::value::{Cell, Home, Val};
use super::{Flow, Lowering, refuse, unexpected};
use crate::syntax::Mutability::Immutable;

impl Lowering {
    /// Gives the old value.
    pub(super) fn atomic(&mut self, op: AtomicOp, element: &Val, operands: &[Val]) -> Flow<Val> {
        self.resolve(element, &mut |this, element| {
            let mut floats = Vec::new();
            element.map_cells(&mut |cell| {
                floats.extend(cell.ty.is_float().then_some(cell.ty));
                cell.clone()
            })?;
            if floats.iter().any(|ty| *ty != floats[0]) {
                return refuse("it adds atomically to elements that hold both `f32` and `f64`, and a view's exact sums have one type; use one of the two, or a view for each");
            }
            this.each_number(element, operands, &mut |this, cell, operands| {
                let Val::Cell(Cell { home: Home::Memory { view, element }, ty, offset, .. }) = cell else {
                    return unexpected("an atomic outside a view");
                };
                this.note_write(*view)?;
                let operands = operands.iter().map(|operand| this.number(operand)).collect::<Flow<_>>()?;
                let (old, location) = (this.variable("", *ty, None, Immutable), Location { view: *view, element: *element, byte: offset.clone() });
                this.emit(Statement::Atomic { old: Some(old), ty: *ty, location, op, operands });
                Ok(this.value_of(old))
            })
        })
    }

    /// The value with each of its numbers negated. Integers wrap.
    pub(super) fn opposite(&mut self, value: &Val) -> Flow<Val> {
        self.each_number(value, &[], &mut |this, number, _| {
            let number = this.number(number)?;
            Ok(if number.ty.is_float() {
                number.unary(UnaryOp::Neg)
            } else {
                Expr::word(number.ty, 0).binary(BinaryOp::Sub, number)
            })
        })
    }

    /// A value like `value`, with what `change` makes of each number and of those in the same place of `others`.
    fn each_number(&mut self, value: &Val, others: &[Val], change: &mut Change<'_>) -> Flow<Val> {
        match value {
            Val::Record(fields) => {
                let field = |(position, (name, part)): (usize, &(&'static str, Val))| {
                    let others = others.iter().map(|other| other.part(position)).collect::<Flow<Vec<_>>>()?;
                    Ok((*name, self.each_number(part, &others, change)?))
                };
                fields.iter().enumerate().map(field).collect::<Flow<_>>().map(Val::Record)
            }
            Val::Array(..) | Val::List(_) => self.generate(value.len()?, &mut |this, index| {
                let mut element = |array: &Val| {
                    if index.integer().is_some() {
                        array.element(&index)
                    } else {
                        this.indexable(array)?.element(&index)
                    }
                };
                let (part, others) = (element(value)?, others.iter().map(element).collect::<Flow<Vec<_>>>()?);
                this.each_number(&part, &others, change)
            }),
            number => change(self, number, others).map(Val::Scalar),
        }
    }
}

type Change<'a> = dyn FnMut(&mut Lowering, &Val, &[Val]) -> Flow<Expr> + 'a;
