//! Iterators. Each one that kernels have knows its length, and can make any item from its position.

use std::rc::Rc;

use super::value::Val;
use super::{Flow, Lowering, unexpected};
use crate::capture::Scalar;
use crate::ir::{BinaryOp, Expr};
use crate::support::ItemsOp;

pub(super) struct Items {
    /// Whether there are any items.
    any: Expr,
    /// The position of the last, if so. A count would not hold that of `0..=u64::MAX`.
    last: Expr,
    source: Source,
}

enum Source {
    /// The integers from this one on.
    Numbers(Expr),
    /// With `true`, references to the elements.
    Elements(Val, bool),
    Reversed(Rc<Items>),
    /// From a first position, by a step.
    Strided(Rc<Items>, Expr, Expr),
    Enumerated(Rc<Items>),
    Copied(Rc<Items>),
    Zipped(Rc<Items>, Rc<Items>),
    Mapped(Rc<Items>, Val),
}

impl Lowering {
    /// `IntoIterator`.
    fn items(&mut self, iterable: &Val) -> Flow<Rc<Items>> {
        let (any, last, source): (Expr, Expr, Source) = match iterable.innermost()? {
            Val::Items(items) => return Ok(items),
            Val::Record(bounds) => {
                let start: Expr = self.number(&bounds[0].1)?;
                let start: Expr = self.share("start", start);
                let (end, inclusive): (Expr, bool) = match bounds.get(1) {
                    Some((name, end)) => (self.number(end)?, *name == "last"),
                    None => (Expr::word(start.ty, start.ty.limits().1 as u64), true),
                };
                let end: Expr = self.share("end", end);
                let span: Expr = end.clone().cast(Scalar::U64).binary(BinaryOp::Sub, start.clone().cast(Scalar::U64));
                let any: Expr = start.clone().binary(if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end);
                (any, span.with(BinaryOp::Sub, (!inclusive).into()), Source::Numbers(start))
            }
            array => {
                let len: Val = self.intrinsic(
                    &crate::support::Intrinsic::ArrayLen,
                    std::slice::from_ref(&array),
                    crate::fault::Site::NOWHERE,
                )?;
                let len: Expr = self.number(&len)?;
                let source: Source = Source::Elements(self.indexable(&array)?, iterable.is_reference());
                (len.clone().with(BinaryOp::Ne, 0), len.with(BinaryOp::Sub, 1), source)
            }
        };
        Ok(Rc::new(Items { any: self.share("", any), last: self.share("last", last), source }))
    }

    pub(super) fn adapt(&mut self, op: ItemsOp, arguments: &[Val]) -> Flow<Val> {
        let first: Val = arguments[0].clone();
        if matches!(first, Val::Choice(..)) && !first.is_reference() {
            return self.resolve(&first, &mut |this, option| {
                this.adapt(op, &[std::slice::from_ref(option), &arguments[1..]].concat())
            });
        }
        let inner: Rc<Items> = self.items(&first)?;
        let (any, last): (Expr, Expr) = (inner.any.clone(), inner.last.clone());
        let mut amount = || self.number(&arguments[1]).map(|amount| self.share("", amount));
        let (any, last, source): (Expr, Expr, Source) = match op {
            ItemsOp::Iterate | ItemsOp::IntoIterator => return Ok(Val::Items(inner)),
            ItemsOp::Reverse => (any, last, Source::Reversed(inner)),
            ItemsOp::Enumerate => (any, last, Source::Enumerated(inner)),
            ItemsOp::Copied => (any, last, Source::Copied(inner)),
            ItemsOp::Map => (any, last, Source::Mapped(inner, arguments[1].clone())),
            ItemsOp::StepBy => {
                let step: Expr = amount()?;
                (any, last.binary(BinaryOp::Div, step.clone()), Source::Strided(inner, Expr::index(0), step))
            }
            ItemsOp::Skip => {
                let skipped: Expr = amount()?;
                let any: Expr = any.binary(BinaryOp::And, skipped.clone().binary(BinaryOp::Le, last.clone()));
                (any, last.binary(BinaryOp::Sub, skipped.clone()), Source::Strided(inner, skipped, Expr::index(1)))
            }
            ItemsOp::Take => {
                let taken: Expr = amount()?;
                let any: Expr = any.binary(BinaryOp::And, taken.clone().with(BinaryOp::Ne, 0));
                let last: Expr = last.binary(BinaryOp::Min, taken.with(BinaryOp::Sub, 1));
                (any, last, Source::Strided(inner, Expr::index(0), Expr::index(1)))
            }
            ItemsOp::Zip if matches!(arguments[1], Val::Choice(..)) && !arguments[1].is_reference() => {
                return self.resolve(&arguments[1], &mut |this, option| {
                    this.adapt(op, &[Val::Items(inner.clone()), option.clone()])
                });
            }
            ItemsOp::Zip => {
                let other: Rc<Items> = self.items(&arguments[1])?;
                let any: Expr = any.binary(BinaryOp::And, other.any.clone());
                (any, last.binary(BinaryOp::Min, other.last.clone()), Source::Zipped(inner, other))
            }
        };
        Ok(Val::Items(Rc::new(Items { any: self.share("", any), last: self.share("last", last), source })))
    }

    fn item(&mut self, items: &Items, position: Expr) -> Flow<Val> {
        let position: Expr = self.share("", position);
        Ok(match &items.source {
            Source::Numbers(start) => Val::Scalar(start.clone().binary(BinaryOp::Add, position.cast(start.ty))),
            Source::Elements(array, true) => array.element(&position)?.reference(),
            Source::Elements(array, false) => self.read(&array.element(&position)?)?,
            Source::Reversed(inner) => self.item(inner, inner.last.clone().binary(BinaryOp::Sub, position))?,
            Source::Strided(inner, first, step) => {
                self.item(inner, first.clone().binary(BinaryOp::Add, position.binary(BinaryOp::Mul, step.clone())))?
            }
            Source::Enumerated(inner) => Val::tuple([Val::Scalar(position.clone()), self.item(inner, position)?]),
            Source::Copied(inner) => {
                let item: Val = self.item(inner, position)?;
                self.read(&item.target()?)?
            }
            Source::Zipped(left, right) => {
                Val::tuple([self.item(left, position.clone())?, self.item(right, position)?])
            }
            Source::Mapped(inner, closure) => {
                let item: Val = self.item(inner, position)?;
                self.invoke(closure, &[item])?
            }
        })
    }

    /// A `for` loop.
    pub(super) fn each_item(&mut self, iterable: &Val, body: &mut dyn FnMut(&mut Self, Val) -> Flow<()>) -> Flow<Val> {
        match iterable {
            Val::Choice(..) if !iterable.is_reference() => {
                return self.resolve(iterable, &mut |this, option| this.each_item(option, body));
            }
            Val::Record(bounds) if bounds.last().is_some_and(|(name, _)| *name == "end") => {
                let (start, end): (Expr, Expr) = (self.number(&bounds[0].1)?, self.number(&bounds[1].1)?);
                self.count_up(start, end, "", |this, index| body(this, Val::Scalar(index)))?;
            }
            Val::Scalar(_) | Val::Cell(_) => return unexpected("a loop over a number"),
            _ => {
                let items: Rc<Items> = self.items(iterable)?;
                // Stopping one item short of 2^64 cannot be told from not stopping.
                let count: Expr = items.last.clone().with(BinaryOp::Min, (u64::MAX - 1).into()).with(BinaryOp::Add, 1);
                self.count_up(
                    Expr::index(0),
                    items.any.clone().select(count, Expr::index(0)),
                    "k",
                    |this, position| {
                        let item: Val = this.item(&items, position)?;
                        body(this, item)
                    },
                )?;
            }
        }
        Ok(Val::UNIT)
    }
}
