//! Parts of arrays.

use std::rc::Rc;

use einkorn_ir::{BinaryOp, Cause, Expr, Renderer};

use super::value::{Cell, Val};
use super::{Flow, Lowering, unexpected};
use crate::{Site, faults};

pub(super) struct Slice {
    /// An array, in a form that an index known only at run time can reach into.
    array: Val,
    start: Expr,
    len: Expr,
}

impl Slice {
    pub(super) fn element(&self, index: &Expr) -> Flow<Val> {
        self.array.element(&self.start.clone().binary(BinaryOp::Add, index.clone()))
    }
}

impl Val {
    /// The number of elements of an array or a slice that is no choice.
    pub(super) fn length(&self) -> Flow<Expr> {
        if let Self::Slice(slice) = self { Ok(slice.len.clone()) } else { self.len().map(Expr::index) }
    }

    /// `len` elements from `start`, which are known to be in bounds. With a constant length, the part is an array.
    pub(super) fn part_from(&self, start: &Expr, len: &Expr) -> Flow<Self> {
        self.project(&|option| match (option, start.integer(), len.integer()) {
            (Self::Slice(slice), ..) => {
                slice.array.part_from(&slice.start.clone().binary(BinaryOp::Add, start.clone()), len)
            }
            (Self::Array(_, element), _, Some(len)) => {
                let skipped = |cell: &Cell| start.clone().with(BinaryOp::Mul, cell.strides[0] as i128);
                let moved = element.map_cells(&mut |cell| Cell {
                    offset: cell.offset.clone().binary(BinaryOp::Add, skipped(cell)),
                    ..cell.clone()
                })?;
                Ok(Self::Array(len as usize, Box::new(moved)))
            }
            (Self::List(elements), Some(start), Some(len)) => {
                Ok(Self::List(elements.iter().skip(start as usize).take(len as usize).cloned().collect()))
            }
            _ => Ok(Self::Slice(Rc::new(Slice { array: option.clone(), start: start.clone(), len: len.clone() }))),
        })
    }
}

impl Lowering {
    /// `base[range]`.
    pub(super) fn slice(&mut self, base: &Val, range: &Val, site: Site) -> Flow<Val> {
        let mut bound = |name: &str| match range {
            Val::Items(items) => Ok(items.open_start().filter(|_| name == "start")),
            Val::Record(bounds) => {
                let bound = bounds.iter().find(|(known, _)| *known == name);
                bound.map(|(_, bound)| self.number(bound).map(|bound| self.share("", bound))).transpose()
            }
            _ => unexpected("a slice by something that is not a range"),
        };
        let (start, end, last) = (bound("start")?.unwrap_or(Expr::index(0)), bound("end")?, bound("last")?);
        let reference = self.resolve(&base.innermost()?, &mut |this, array| {
            let len = array.length()?;
            let written = last.clone().or(end.clone()).unwrap_or(len.clone());
            let is_past = written.clone().binary(if last.is_some() { BinaryOp::Ge } else { BinaryOp::Gt }, len.clone());
            let end = this.share("end", written.clone().with(BinaryOp::Add, last.is_some().into()));
            let is_outside = is_past.clone().binary(BinaryOp::Or, start.clone().binary(BinaryOp::Gt, end.clone()));
            let render = |words: &[u64]| faults::slice_range(words[0], words[1], words[2]);
            let words = vec![start.clone(), is_past.select(written, end.clone()), len];
            this.fault_if(is_outside, site, Cause::Formatted(Renderer { render, runs_user_code: false }), words)?;
            this.between(array, start.clone(), end)
        })?;
        reference.target()
    }

    pub(super) fn split(&mut self, slice: &Val, index: &Val) -> Flow<Val> {
        let index = self.number(index)?;
        let index = self.share("", index);
        self.resolve(&slice.innermost()?, &mut |this, slice| {
            let before = this.between(slice, Expr::index(0), index.clone())?;
            Ok(Val::tuple([before, this.between(slice, index.clone(), slice.length()?)?]))
        })
    }

    /// A reference to the elements from `start` up to `end`, which are known to be in bounds.
    pub(super) fn between(&mut self, array: &Val, start: Expr, end: Expr) -> Flow<Val> {
        let start = self.share("start", start);
        let len = self.share("len", end.binary(BinaryOp::Sub, start.clone()));
        let is_constant = start.integer().and(len.integer()).is_some();
        let array = if is_constant { array.clone() } else { self.indexable(array)? };
        Ok(array.part_from(&start, &len)?.reference())
    }
}
