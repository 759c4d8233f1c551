//! Place expressions, and assignments to them.

use einkorn_ir::{BinaryOp, Cause, Expr, Kind, Locate, Scalar, Statement};

use super::value::{Home, Val};
use super::{Flow, Frame, Lowering, refuse, shape, unexpected};
use crate::syntax::Expr as Tree;
use crate::syntax::Mutability::{self, Immutable, Mutable};
use crate::{Site, faults};

impl Lowering {
    /// A temporary that is to be `Mutable` gets variables of its own.
    pub(super) fn place(&mut self, frame: &mut Frame, tree: &'static Tree, mutability: Mutability) -> Flow<Val> {
        match tree {
            Tree::Variable(variable) => {
                frame.variables[*variable as usize].clone().map_or_else(|| unexpected("a variable without a value"), Ok)
            }
            Tree::Field(base, name) => self.place(frame, base, mutability)?.field(name),
            Tree::Deref(reference) => self.place(frame, reference, Immutable)?.target(),
            Tree::Index([shared, mutable], base, index, location) => {
                let base = self.place(frame, base, mutability)?.innermost()?.reference();
                let index = self.value(frame, index)?;
                let indexer = frame.callee(if mutability == Mutable { *mutable } else { *shared })?;
                self.call(indexer, vec![base, index], frame.site(location))?.target()
            }
            Tree::Slice(base, range, location) => {
                let base = self.place(frame, base, mutability)?;
                let range = self.value(frame, range)?;
                self.slice(&base, &range, frame.site(location))
            }
            _ => {
                let value = self.value(frame, tree)?;
                if mutability == Mutable { self.own(&value, "", Mutable) } else { Ok(value) }
            }
        }
    }

    pub(super) fn assign(&mut self, frame: &mut Frame, target: &'static Tree, value: &Val) -> Flow<()> {
        if let Tree::Variable(variable) = *target
            && frame.variables[variable as usize].is_none()
        {
            let name: &'static str = frame.function.variables[variable as usize];
            frame.variables[variable as usize] = Some(self.allocate(value, name, Mutable)?);
        }
        let place = self.place(frame, target, Mutable)?.innermost()?;
        self.write(&place, value)
    }

    pub(super) fn index(&mut self, base: &Val, index: &Val, site: Site) -> Flow<Val> {
        self.builder.location = site.location;
        let reference = self.resolve(&base.innermost()?, &mut |this, base| {
            let element = match base {
                Val::View(view) => {
                    let indices = this.view_indices(index)?;
                    this.check_scratch(*view, site)?;
                    this.locate(*view, indices, site)?
                }
                Val::Window(window) => {
                    let indices = this.view_indices(index)?;
                    this.locate_in_window(window, indices, site)?
                }
                Val::Record(_) if let Ok(first) = base.field("first") => {
                    this.locate_with_offsets(&base.field("view")?, &first, index, site)?
                }
                // The only other struct that gets here is a `Row`.
                Val::Record(_) => {
                    let index = Val::List(vec![base.field("row")?, index.clone()]);
                    this.index(&base.field("matrix")?, &index, site)?
                }
                array => {
                    let (index, len) = (this.number(index)?, array.length()?);
                    let index = this.share("", index);
                    let is_outside = index.clone().binary(BinaryOp::Ge, len.clone());
                    this.fault_if(is_outside, site, Cause::ArrayIndex, vec![index.clone(), len])?;
                    if index.integer().is_some() {
                        array.element(&index)?
                    } else {
                        this.indexable(array)?.element(&index)?
                    }
                }
            };
            Ok(element.reference())
        })?;
        reference.target()
    }

    pub(super) fn check_scratch(&mut self, view: usize, site: Site) -> Flow<()> {
        if self.builder.views[view].scratch {
            if !self.nesting.is_team {
                return refuse("it uses a `Scratch`, which only a team has; launch it over a `Team`");
            }
            if self.nesting.in_reducer {
                return refuse("the operator of its reducer uses a `Scratch`, and may run outside any team");
            }
            if !self.nesting.in_thread_item {
                let per_thread = Expr::new(Scalar::Bool, Kind::PerThread(view));
                self.fault_if(per_thread, site, Cause::Fixed(faults::NO_THREAD), Vec::new())?;
            }
        }
        Ok(())
    }

    fn view_indices(&mut self, index: &Val) -> Flow<Vec<Expr>> {
        let parts = if matches!(index, Val::Scalar(_)) { vec![index.clone()] } else { index.parts()? };
        parts.iter().map(|part| self.number(part).map(|index| self.share("", index))).collect()
    }

    pub(super) fn locate(&mut self, view: usize, indices: Vec<Expr>, site: Site) -> Flow<Val> {
        self.locate_from(view, indices, Vec::new(), site)
    }

    /// An element of an `OffsetView`, whose indices start at `first`.
    fn locate_with_offsets(&mut self, view: &Val, first: &Val, index: &Val, site: Site) -> Flow<Val> {
        let Val::View(view) = view.innermost()? else { return unexpected("offsets on something that is not a view") };
        let (indices, first) = (self.view_indices(index)?, self.view_indices(first)?);
        let positions = std::iter::zip(indices, &first)
            .map(|(index, first)| self.share("", index.binary(BinaryOp::Sub, first.clone()).to_word()))
            .collect();
        self.locate_from(view, positions, first.iter().map(Expr::to_word).collect(), site)
    }

    /// A fault adds any `origins` to the indices that it names.
    fn locate_from(&mut self, view: usize, indices: Vec<Expr>, origins: Vec<Expr>, site: Site) -> Flow<Val> {
        self.stack.add(self.builder.views[view].element_bytes);
        let report = self.report(site, Cause::ViewIndex(view), 2 * indices.len() + origins.len(), origins.len());
        let notes = [origins, self.tracing.position.words()].concat();
        let offset = self.variable("at", Scalar::U64, None, Immutable);
        self.located.insert(offset, indices.clone());
        self.emit(Statement::Locate(Locate { offset, view, indices, report, notes }));
        shape::in_memory(&self.elements[view], Home::Memory { view, element: offset }, 0)
    }
}
