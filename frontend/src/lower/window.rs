//! Parts of views that a kernel takes. Each access goes to the whole view, by indices that the part works out.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use einkorn_ir::{BinaryOp, Cause, Expr, Kind, Scalar};

use super::value::Val;
use super::{Flow, Lowering, unexpected};
use crate::Site;

#[derive(Clone)]
pub(super) struct Window {
    view: usize,
    /// The view's indices for the first element.
    origin: Vec<Expr>,
    axes: Vec<Axis>,
}

#[derive(Clone)]
struct Axis {
    /// The axis of the view that this one moves along.
    along: usize,
    step: Expr,
    extent: Expr,
}

impl Window {
    pub(super) fn shape(&self) -> Val {
        Val::List(self.axes.iter().map(|axis| Val::Scalar(axis.extent.clone())).collect())
    }

    /// Hashes all but its numbers.
    pub(super) fn hash_structure(&self, hasher: &mut impl Hasher) {
        (self.view, self.axes.iter().map(|axis| axis.along).collect::<Vec<_>>()).hash(hasher);
    }

    pub(super) fn map_numbers(&self, change: &mut dyn FnMut(&Expr) -> Flow<Expr>) -> Flow<Self> {
        let origin = self.origin.iter().map(&mut *change).collect::<Flow<_>>()?;
        let axis =
            |axis: &Axis| Ok(Axis { along: axis.along, step: change(&axis.step)?, extent: change(&axis.extent)? });
        Ok(Self { view: self.view, origin, axes: self.axes.iter().map(axis).collect::<Flow<_>>()? })
    }

    /// The view's indices for the element at `indices`.
    fn indices_in_view(&self, indices: &[Expr]) -> Vec<Expr> {
        let mut moved = self.origin.clone();
        for (Axis { along, step, .. }, index) in self.axes.iter().zip(indices) {
            moved[*along] =
                moved[*along].clone().binary(BinaryOp::Add, index.clone().binary(BinaryOp::Mul, step.clone()));
        }
        moved
    }
}

impl Lowering {
    /// A view or a part of one, as a part.
    pub(super) fn window(&self, view: &Val) -> Flow<Window> {
        match *view {
            Val::Window(ref window) => Ok((**window).clone()),
            Val::View(view) => {
                let rank = self.builder.views[view].rank;
                let extent = |axis| Expr::new(Scalar::U64, Kind::Extent { view, axis });
                let axes = (0..rank).map(|along| Axis { along, step: Expr::index(1), extent: extent(along) });
                Ok(Window { view, origin: vec![Expr::index(0); rank], axes: axes.collect() })
            }
            _ => unexpected("a part of something that is not a view"),
        }
    }

    /// `taken` has a `start`, a `count`, a `step` and `is_kept` for each axis, which are known to be in bounds.
    pub(super) fn subview(&mut self, view: &Val, taken: &Val) -> Flow<Val> {
        self.resolve(&view.innermost()?, &mut |this, view| {
            let (whole, mut starts, mut axes) = (this.window(view)?, Vec::new(), Vec::new());
            for (axis, taken) in whole.axes.iter().zip(taken.parts()?) {
                let mut field = |name| this.number(&taken.field(name)?);
                starts.push(field("start")?);
                let Some(is_kept) = field("is_kept")?.integer() else { return unexpected("a rank that is not known") };
                if is_kept != 0 {
                    let step = axis.step.clone().binary(BinaryOp::Mul, field("step")?);
                    axes.push(Axis { along: axis.along, step, extent: field("count")? });
                }
            }
            this.settled_window(&Window { view: whole.view, origin: whole.indices_in_view(&starts), axes })
        })
    }

    /// The elements of a view of rank 1 from `start` on, as a row-major view of a shape that is known to fit.
    pub(super) fn folded(&mut self, view: &Val, start: &Val, shape: &Val) -> Flow<Val> {
        self.resolve(&view.innermost()?, &mut |this, view| {
            let (whole, start) = (this.window(view)?, this.number(start)?);
            let (mut axes, mut axis) = (Vec::new(), whole.axes[0].clone());
            for extent in shape.parts()?.iter().rev() {
                axis.extent = this.number(extent)?;
                axes.insert(0, axis.clone());
                axis.step = axis.step.binary(BinaryOp::Mul, axis.extent.clone());
            }
            this.settled_window(&Window { view: whole.view, origin: whole.indices_in_view(&[start]), axes })
        })
    }

    fn settled_window(&mut self, window: &Window) -> Flow<Val> {
        Ok(Val::Window(Rc::new(window.map_numbers(&mut |number| Ok(self.share("", number.clone())))?)))
    }

    pub(super) fn locate_in_window(&mut self, window: &Window, indices: Vec<Expr>, site: Site) -> Flow<Val> {
        self.check_scratch(window.view, site)?;
        let extents = window.axes.iter().map(|axis| axis.extent.clone());
        let outside =
            indices.iter().zip(extents.clone()).map(|(index, extent)| index.clone().binary(BinaryOp::Ge, extent));
        let is_outside = outside.fold(Expr::truth(false), |any, outside| any.binary(BinaryOp::Or, outside));
        self.fault_if(
            is_outside,
            site,
            Cause::ViewIndex(window.view),
            indices.iter().cloned().chain(extents).collect(),
        )?;
        let indices = window.indices_in_view(&indices).into_iter().map(|index| self.share("", index)).collect();
        self.locate(window.view, indices, site)
    }
}
