//! Making room for values, and reading and writing places.

use einkorn_ir::{BinaryOp, Expr, Kind, Location, Scalar, Statement};

use super::value::{Cell, Home, Val};
use super::{Flow, Lowering, refuse, unexpected};
use crate::syntax::Mutability::{self, Immutable};

/// A longer array is copied by a loop.
const LONGEST_UNROLLED: usize = 4;

impl Lowering {
    /// New variables for the data in `like`. What is not data is kept as it is.
    pub(super) fn allocate(&mut self, like: &Val, name: &'static str, mutability: Mutability) -> Flow<Val> {
        self.allocate_within(like, name, mutability, &[])
    }

    /// An array of structs becomes an array for each field. `lens` are the arrays around `like`.
    fn allocate_within(&mut self, like: &Val, name: &'static str, mutability: Mutability, lens: &[usize]) -> Flow<Val> {
        let ty = match like {
            Val::Scalar(value) => value.ty,
            Val::Cell(cell) => cell.ty,
            Val::Array(len, _) => {
                let lens = [lens, &[*len]].concat();
                return like.map_parts(&mut |element| self.allocate_within(element, name, mutability, &lens));
            }
            Val::List(elements) if !elements.is_empty() && like.is_data() => {
                return self.allocate_within(
                    &Val::Array(elements.len(), Box::new(elements[0].clone())),
                    name,
                    mutability,
                    lens,
                );
            }
            Val::Choice(selector, options) => {
                let options =
                    options.iter().map(|(number, option)| Ok((*number, self.allocate(option, name, mutability)?)));
                return Ok(Val::Choice(selector.clone(), options.collect::<Flow<_>>()?));
            }
            other => return other.map_parts(&mut |part| self.allocate_within(part, name, mutability, lens)),
        };
        let count = |lens: &[usize]| lens.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        let var = self.variable(name, ty, (!lens.is_empty()).then(|| count(lens)), mutability);
        let strides: Vec<usize> = (1..=lens.len()).map(|inner| count(&lens[inner..])).collect();
        Ok(Val::Cell(Cell { strides, ..Cell::new(Home::Variable(var), ty, 0) }))
    }

    /// A copy of `value` in variables of its own.
    pub(super) fn own(&mut self, value: &Val, name: &'static str, mutability: Mutability) -> Flow<Val> {
        let place = self.allocate(value, name, mutability)?;
        self.write(&place, value)?;
        Ok(place)
    }

    /// What is in `place` now, in a form that later writes do not change.
    pub(super) fn read(&mut self, place: &Val) -> Flow<Val> {
        match place {
            Val::Cell(cell) => Ok(Val::Scalar(self.read_cell(cell)?)),
            Val::Array(..) if self.can_change(place)? => self.own(place, "", Immutable),
            Val::Array(..) => Ok(place.clone()),
            Val::Choice(..) if !place.is_reference() => self.resolve(place, &mut |this, option| this.read(option)),
            other => other.map_parts(&mut |part| self.read(part)),
        }
    }

    pub(super) fn can_change(&self, place: &Val) -> Flow<bool> {
        let mut can_change = false;
        place.map_cells(&mut |cell| {
            can_change |= match cell.home {
                Home::Variable(var) => self.builder.variables[var.0].mutable,
                Home::Arguments | Home::Table(_) => false,
                Home::Words(_) | Home::Memory { .. } => true,
            };
            cell.clone()
        })?;
        Ok(can_change)
    }

    /// The number or `bool` in `place`, behind any references.
    pub(super) fn number(&mut self, place: &Val) -> Flow<Expr> {
        match self.read(&place.innermost()?)? {
            Val::Scalar(value) => Ok(value),
            _ => unexpected("an operand that is not a number"),
        }
    }

    fn read_cell(&mut self, cell: &Cell) -> Flow<Expr> {
        let (offset, position) = (cell.offset.clone(), cell.offset.integer());
        let (kind, is_stable) = match cell.home {
            Home::Variable(var) => {
                let is_array = self.builder.variables[var.0].len.is_some();
                (
                    if is_array { Kind::Element { array: var, index: offset } } else { Kind::Variable(var) },
                    !self.builder.variables[var.0].mutable,
                )
            }
            Home::Arguments => (Kind::Argument(offset), true),
            Home::Table(table) => match position.and_then(|position| self.builder.tables[table].get(position as usize))
            {
                Some(&word) => return Ok(Expr::word(cell.ty, word)),
                None => (Kind::Table { table, index: offset }, true),
            },
            Home::Memory { view, element } => {
                let stored = self.builder.load(cell.stored_as(), Location { view, element, byte: offset });
                let Some(variants) = cell.variants else {
                    return Ok(if cell.ty == Scalar::Bool { stored.with(BinaryOp::Ne, 0) } else { stored });
                };
                let (tag, first) = (stored.cast(cell.ty), Expr::word(cell.ty, 0));
                return Ok(self.share("", tag.clone().with(BinaryOp::Lt, variants as i128).select(tag, first)));
            }
            Home::Words(_) => return unexpected("a read of words for the host"),
        };
        // An index is in bounds only under the checks that come before this point.
        let value = Expr::new(cell.ty, kind);
        Ok(if is_stable && position.is_some() { value } else { self.builder.evaluate("", value) })
    }

    /// Copies `value`, which does not overlap it, into `place`.
    pub(super) fn write(&mut self, place: &Val, value: &Val) -> Flow<()> {
        match (place, value) {
            (Val::Choice(selector, places), Val::Choice(same, values))
                if std::sync::Arc::ptr_eq(&selector.kind, &same.kind) =>
            {
                let pairs = places
                    .iter()
                    .zip(values)
                    .map(|((number, place), (_, value))| (*number, Val::tuple([place.clone(), value.clone()])));
                self.resolve(&Val::Choice(selector.clone(), pairs.collect()), &mut |this, pair| {
                    this.write(&pair.field("0")?, &pair.field("1")?).map(|()| Val::UNIT)
                })?;
            }
            (Val::Choice(..), _) => {
                drop(self.resolve(place, &mut |this, option| this.write(option, value).map(|()| Val::UNIT))?)
            }
            (Val::Cell(cell), _) => {
                let value = self.number(value)?;
                self.write_cell(cell, value)?;
            }
            (Val::Record(_) | Val::Enum { .. } | Val::Array(..), Val::Ref(_)) => {
                self.write(place, &value.innermost()?)?
            }
            (Val::Record(_) | Val::Enum { .. } | Val::Array(..), Val::Choice(..)) => {
                self.resolve(value, &mut |this, option| this.write(place, option).map(|()| Val::UNIT))?;
            }
            (Val::Enum { tag, payloads, .. }, Val::Enum { tag: new_tag, payloads: new_payloads, .. }) => {
                self.write(tag, new_tag)?;
                for (payload, new_payload) in payloads.iter().zip(new_payloads) {
                    if let (Some(payload), Some(new_payload)) = (payload, new_payload) {
                        self.write(payload, new_payload)?;
                    }
                }
            }
            (Val::Array(len, _), Val::Array(..)) if *len > LONGEST_UNROLLED => {
                self.count_up(Expr::index(0), Expr::index(*len), "k", |this, index| {
                    this.write(&place.element(&index)?, &value.element(&index)?)
                })?;
            }
            (Val::Record(_) | Val::Array(..) | Val::List(_), _) => {
                for (part, new_part) in place.parts()?.iter().zip(&value.parts()?) {
                    self.write(part, new_part)?;
                }
            }
            (Val::Scalar(_), _) => return unexpected("a write to a temporary"),
            // Only data is assigned, so anything else is the very thing that `allocate` kept.
            _ => {}
        }
        Ok(())
    }

    fn write_cell(&mut self, cell: &Cell, value: Expr) -> Flow<()> {
        let offset = cell.offset.clone();
        let statement = match cell.home {
            Home::Variable(var) if var.0 < self.nesting.shared_below => {
                return refuse(format!(
                    "the items of a nested parallel loop change `{}`, which is declared outside it; \
                     combine values with `team.parallel_reduce`, or write to a `Scratch`",
                    self.builder.variables[var.0].name
                ));
            }
            Home::Variable(var) => {
                Statement::Assign { var, index: self.builder.variables[var.0].len.map(|_| offset), value }
            }
            Home::Words(var) => Statement::Assign { var, index: Some(offset), value: value.to_word() },
            Home::Memory { view, element } => {
                self.note_write(view)?;
                Statement::Store {
                    location: Location { view, element, byte: offset },
                    value: value.cast(cell.stored_as()),
                }
            }
            Home::Arguments | Home::Table(_) => {
                return refuse(
                    "it assigns to a captured value that is not in a view, of which each iteration has its own copy; \
                     return the value and combine it with `parallel_reduce`, or store it in a view",
                );
            }
        };
        self.emit(statement);
        Ok(())
    }

    pub(super) fn note_write(&mut self, view: usize) -> Flow<()> {
        self.builder.views[view].written = true;
        self.check_effects_allowed()
    }

    /// Gives the scalars of a value that is bound to a variable that variable's name.
    pub(super) fn named(&mut self, value: &Val, name: &'static str) -> Flow<Val> {
        match value {
            Val::Scalar(scalar) => {
                if let Kind::Variable(var) = *scalar.kind
                    && self.builder.variables[var.0].name.is_empty()
                {
                    self.builder.variables[var.0].name = name;
                }
                Ok(Val::Scalar(self.share(name, scalar.clone())))
            }
            other => other.map_parts(&mut |part| self.named(part, name)),
        }
    }

    /// The same array, in a form that an index known only at run time can reach into.
    pub(super) fn indexable(&mut self, array: &Val) -> Flow<Val> {
        if matches!(array, Val::List(_)) && array.is_data() {
            self.own(array, "", Immutable)
        } else {
            Ok(array.clone())
        }
    }
}
