//! Iterators that know their length, and can make any item from its position.

use std::rc::Rc;

use einkorn_ir::{BinaryOp, Cause, Expr, Scalar};

use super::uncounted::{Direction, Uncounted};
use super::value::Val;
use super::{Flow, Lowering, unexpected};
use crate::{ItemsOp, Site, faults};

pub(super) struct Items {
    /// Whether there are any items.
    any: Expr,
    /// The position of the last, if so. A count would not hold that of `0..=u64::MAX`.
    last: Expr,
    /// It never ends, whatever `last` is.
    is_endless: bool,
    adaptor: Adaptor,
}

enum Adaptor {
    /// The integers from this one on.
    Numbers(Expr),
    /// `start..`. Past its type's end it wraps or, if the site checks for overflow, faults.
    Open(Expr, Site),
    /// The elements of an array, or references to them if this is a reference.
    Elements(Val),
    /// Parts of a slice, of a length, that start a step apart. The last may be shorter.
    Pieces {
        slice: Val,
        len: Expr,
        step: Expr,
    },
    Reversed(Rc<Items>),
    /// From a first position, by a step.
    Strided(Rc<Items>, Expr, Expr),
    /// At most this many.
    Taken(Rc<Items>, Expr),
    Enumerated(Rc<Items>),
    Copied(Rc<Items>),
    Zipped(Rc<Items>, Rc<Items>),
    Mapped(Rc<Items>, Val),
}

impl Items {
    /// Stopping one item short of 2^64 cannot be told from not stopping.
    pub(super) fn count(&self) -> Expr {
        let count = self.last.clone().with(BinaryOp::Min, (u64::MAX - 1).into()).with(BinaryOp::Add, 1);
        self.any.clone().select(count, Expr::index(0))
    }

    /// The first number, if this is `start..`.
    pub(super) fn open_start(&self) -> Option<Expr> {
        if let Adaptor::Open(start, _) = &self.adaptor { Some(start.clone()) } else { None }
    }

    /// The first item and the step, in wrapping arithmetic.
    fn progression(&self) -> Flow<(Expr, Expr)> {
        let at = |(first, step): &(Expr, Expr), position: &Expr| {
            first.clone().binary(BinaryOp::Add, position.clone().cast(first.ty).binary(BinaryOp::Mul, step.clone()))
        };
        Ok(match &self.adaptor {
            Adaptor::Numbers(start) | Adaptor::Open(start, _) => (start.clone(), Expr::word(start.ty, 1)),
            Adaptor::Reversed(inner) => {
                let forwards = inner.progression()?;
                (at(&forwards, &inner.last), Expr::word(forwards.1.ty, 0).binary(BinaryOp::Sub, forwards.1))
            }
            Adaptor::Strided(inner, skipped, step) => {
                let every = inner.progression()?;
                (at(&every, skipped), step.clone().cast(every.1.ty).binary(BinaryOp::Mul, every.1))
            }
            _ => return unexpected("a progression that is not a range"),
        })
    }

    /// Whether making an item runs a closure, which std does even for an item that it then passes over.
    fn has_closure(&self) -> bool {
        match &self.adaptor {
            Adaptor::Numbers(_) | Adaptor::Open(..) | Adaptor::Elements(..) | Adaptor::Pieces { .. } => false,
            Adaptor::Mapped(..) => true,
            Adaptor::Reversed(inner) | Adaptor::Enumerated(inner) | Adaptor::Copied(inner) => inner.has_closure(),
            Adaptor::Strided(inner, ..) | Adaptor::Taken(inner, _) => inner.has_closure(),
            Adaptor::Zipped(left, right) => left.has_closure() || right.has_closure(),
        }
    }

    fn can_overflow(&self) -> bool {
        match &self.adaptor {
            Adaptor::Open(_, site) => site.checks_overflow,
            Adaptor::Numbers(_) | Adaptor::Elements(..) | Adaptor::Pieces { .. } => false,
            Adaptor::Reversed(inner) | Adaptor::Enumerated(inner) | Adaptor::Copied(inner) => inner.can_overflow(),
            Adaptor::Strided(inner, ..) | Adaptor::Taken(inner, _) | Adaptor::Mapped(inner, _) => inner.can_overflow(),
            Adaptor::Zipped(left, right) => left.can_overflow() || right.can_overflow(),
        }
    }
}

impl Lowering {
    pub(super) fn open_range(&mut self, start: Expr, site: Site) -> Val {
        let (any, last) = (Expr::truth(true), Expr::word(Scalar::U64, u64::MAX));
        Val::Items(Rc::new(Items {
            any,
            last,
            is_endless: true,
            adaptor: Adaptor::Open(self.share("start", start), site),
        }))
    }

    /// `IntoIterator`.
    pub(super) fn items(&mut self, iterable: &Val) -> Flow<Rc<Items>> {
        let (any, last, adaptor) = match iterable.innermost()? {
            Val::Items(items) => return Ok(items),
            Val::Record(bounds) => {
                let start = self.number(&bounds[0].1)?;
                let start = self.share("start", start);
                let (end, inclusive) = (self.number(&bounds[1].1)?, bounds[1].0 == "last");
                let end = self.share("end", end);
                let span: Expr = end.clone().cast(Scalar::U64).binary(BinaryOp::Sub, start.clone().cast(Scalar::U64));
                let any = start.clone().binary(if inclusive { BinaryOp::Le } else { BinaryOp::Lt }, end);
                (any, span.with(BinaryOp::Sub, (!inclusive).into()), Adaptor::Numbers(start))
            }
            array => {
                let len = self.intrinsic(&crate::Intrinsic::ArrayLen, std::slice::from_ref(&array), Site::NOWHERE)?;
                let len = self.number(&len)?;
                let array = self.indexable(&array)?;
                let adaptor = Adaptor::Elements(if iterable.is_reference() { array.reference() } else { array });
                (len.clone().with(BinaryOp::Ne, 0), len.with(BinaryOp::Sub, 1), adaptor)
            }
        };
        Ok(Rc::new(Items { any: self.share("", any), last: self.share("last", last), is_endless: false, adaptor }))
    }

    pub(super) fn adapt(&mut self, op: ItemsOp, arguments: &[Val]) -> Flow<Val> {
        let first = arguments[0].clone();
        if matches!(first, Val::Choice(..)) && !first.is_reference() {
            return self.resolve(&first, &mut |this, option| {
                this.adapt(op, &[std::slice::from_ref(option), &arguments[1..]].concat())
            });
        }
        let uncounted = || Ok(Val::Uncounted(Rc::new(Uncounted::new(op, arguments))));
        let inner = match op {
            ItemsOp::Reduce(ty) => return self.reduce_items(&first, &arguments[1], &ty()),
            _ if matches!(first, Val::Uncounted(_)) => return uncounted(),
            _ => self.items(&first)?,
        };
        let mut is_endless = inner.is_endless && !matches!(op, ItemsOp::Take);
        let (any, last) = (inner.any.clone(), inner.last.clone());
        let mut amount = || self.number(&arguments[1]).map(|amount| self.share("", amount));
        let (any, last, adaptor) = match op {
            ItemsOp::Iterate | ItemsOp::IterateMutably | ItemsOp::IntoIterator => return Ok(Val::Items(inner)),
            ItemsOp::StepBy | ItemsOp::Skip | ItemsOp::Zip if inner.has_closure() => return uncounted(),
            ItemsOp::Filter | ItemsOp::FilterMap | ItemsOp::MapWhile | ItemsOp::TakeWhile | ItemsOp::SkipWhile => {
                return uncounted();
            }
            ItemsOp::Chain | ItemsOp::Flatten | ItemsOp::Reduce(_) => return uncounted(),
            ItemsOp::Windows => {
                let (len, slice) = (amount()?, first.innermost()?);
                let spare = inner.count().binary(BinaryOp::Sub, len.clone());
                let any = len.clone().binary(BinaryOp::Le, inner.count());
                (any, spare, Adaptor::Pieces { slice, len, step: Expr::index(1) })
            }
            ItemsOp::Chunks => {
                let (len, slice) = (amount()?, first.innermost()?);
                (any, last.binary(BinaryOp::Div, len.clone()), Adaptor::Pieces { slice, step: len.clone(), len })
            }
            ItemsOp::Progression => {
                let (first, step) = inner.progression()?;
                return Ok(Val::tuple([first, step, inner.count()].map(|number| Val::Scalar(self.share("", number)))));
            }
            ItemsOp::Reverse => (any, last, Adaptor::Reversed(inner)),
            ItemsOp::Enumerate => (any, last, Adaptor::Enumerated(inner)),
            ItemsOp::Copied => (any, last, Adaptor::Copied(inner)),
            ItemsOp::Map => (any, last, Adaptor::Mapped(inner, arguments[1].clone())),
            ItemsOp::StepBy => {
                let step = amount()?;
                (any, last.binary(BinaryOp::Div, step.clone()), Adaptor::Strided(inner, Expr::index(0), step))
            }
            ItemsOp::Skip => {
                let skipped = amount()?;
                let any = any.binary(BinaryOp::And, skipped.clone().binary(BinaryOp::Le, last.clone()));
                (any, last.binary(BinaryOp::Sub, skipped.clone()), Adaptor::Strided(inner, skipped, Expr::index(1)))
            }
            ItemsOp::Take => {
                let taken = amount()?;
                let any = any.binary(BinaryOp::And, taken.clone().with(BinaryOp::Ne, 0));
                let last = last.binary(BinaryOp::Min, taken.clone().with(BinaryOp::Sub, 1));
                (any, last, Adaptor::Taken(inner, taken))
            }
            ItemsOp::Zip if matches!(arguments[1], Val::Choice(..)) && !arguments[1].is_reference() => {
                return self.resolve(&arguments[1], &mut |this, option| {
                    this.adapt(op, &[Val::Items(inner.clone()), option.clone()])
                });
            }
            ItemsOp::Zip => {
                let other = self.items(&arguments[1])?;
                is_endless &= other.is_endless;
                let any = any.binary(BinaryOp::And, other.any.clone());
                (any, last.binary(BinaryOp::Min, other.last.clone()), Adaptor::Zipped(inner, other))
            }
        };
        let (any, last) = if is_endless { (Expr::truth(true), Expr::word(Scalar::U64, u64::MAX)) } else { (any, last) };
        Ok(Val::Items(Rc::new(Items { any: self.share("", any), last: self.share("last", last), is_endless, adaptor })))
    }

    pub(super) fn item(&mut self, items: &Items, position: Expr) -> Flow<Val> {
        let position = self.share("", position);
        Ok(match &items.adaptor {
            Adaptor::Numbers(start) => Val::Scalar(start.clone().binary(BinaryOp::Add, position.cast(start.ty))),
            Adaptor::Open(start, site) => {
                self.check_open(start, position.clone(), *site)?;
                Val::Scalar(start.clone().binary(BinaryOp::Add, position.cast(start.ty)))
            }
            Adaptor::Elements(Val::Ref(array)) => array.element(&position)?.reference(),
            Adaptor::Elements(array) => self.read(&array.element(&position)?)?,
            Adaptor::Pieces { slice, len, step } => self.resolve(slice, &mut |this, slice| {
                let start = this.share("start", position.clone().binary(BinaryOp::Mul, step.clone()));
                let left = slice.length()?.binary(BinaryOp::Sub, start.clone());
                this.between(slice, start.clone(), start.binary(BinaryOp::Add, left.binary(BinaryOp::Min, len.clone())))
            })?,
            Adaptor::Reversed(inner) => self.item(inner, inner.last.clone().binary(BinaryOp::Sub, position))?,
            Adaptor::Strided(inner, first, step) => {
                self.item(inner, first.clone().binary(BinaryOp::Add, position.binary(BinaryOp::Mul, step.clone())))?
            }
            Adaptor::Taken(inner, _) => self.item(inner, position)?,
            Adaptor::Enumerated(inner) => Val::tuple([Val::Scalar(position.clone()), self.item(inner, position)?]),
            Adaptor::Copied(inner) => {
                let item = self.item(inner, position)?;
                self.read(&item.innermost()?)?
            }
            Adaptor::Zipped(left, right) => {
                Val::tuple([self.item(left, position.clone())?, self.item(right, position)?])
            }
            Adaptor::Mapped(inner, closure) => {
                let item = self.item(inner, position)?;
                self.invoke(closure, &[item])?
            }
        })
    }

    /// std works out the next number before it gives one, so the type's highest number is the one that overflows.
    fn check_open(&mut self, start: &Expr, position: Expr, site: Site) -> Flow<()> {
        let highest = Expr::word(start.ty, start.ty.limits().1 as u64).cast(Scalar::U64);
        let overflows = position.binary(BinaryOp::Ge, highest.binary(BinaryOp::Sub, start.clone().cast(Scalar::U64)));
        self.fault_if(
            overflows.binary(BinaryOp::And, Expr::truth(site.checks_overflow)),
            site,
            Cause::Fixed(faults::ADD_OVERFLOW),
            Vec::new(),
        )
    }

    /// What std's iterator does when it is asked for `position`, if `is_asked`, and no loop gets the item. An open range
    /// may overflow then: a `zip` takes from its left side before it finds that its right side has ended.
    fn pass_over(&mut self, items: &Items, position: Expr, is_asked: Expr) -> Flow<()> {
        if !items.can_overflow() {
            return Ok(());
        }
        let position = self.share("", position);
        match &items.adaptor {
            Adaptor::Open(start, site) => self
                .branch(is_asked, &mut |this, is_asked| {
                    if is_asked {
                        this.check_open(start, position.clone(), *site).map(|()| Val::UNIT)
                    } else {
                        Ok(Val::UNIT)
                    }
                })
                .map(drop),
            Adaptor::Enumerated(inner) | Adaptor::Copied(inner) | Adaptor::Mapped(inner, _) => {
                self.pass_over(inner, position, is_asked)
            }
            Adaptor::Taken(inner, count) => {
                let position = position.binary(BinaryOp::Min, count.clone().with(BinaryOp::Sub, 1));
                self.pass_over(inner, position, is_asked.binary(BinaryOp::And, count.clone().with(BinaryOp::Ne, 0)))
            }
            Adaptor::Strided(inner, first, step) => self.pass_over(
                inner,
                first.clone().binary(BinaryOp::Add, position.binary(BinaryOp::Mul, step.clone())),
                is_asked,
            ),
            Adaptor::Zipped(left, right) => {
                // A long step stops at the first side that ends.
                let [left_count, right_count] = [left, right].map(|side| side.count());
                let reached = position.binary(BinaryOp::Min, left_count.clone()).binary(BinaryOp::Min, right_count);
                let reached = self.share("", reached);
                self.pass_over(left, reached.clone(), is_asked.clone())?;
                let left_has_it = reached.clone().binary(BinaryOp::Lt, left_count);
                self.pass_over(right, reached, is_asked.binary(BinaryOp::And, left_has_it))
            }
            Adaptor::Numbers(_) | Adaptor::Elements(..) | Adaptor::Pieces { .. } | Adaptor::Reversed(_) => Ok(()),
        }
    }

    /// A `for` loop.
    pub(super) fn each_item(&mut self, iterable: &Val, body: &mut dyn FnMut(&mut Self, Val) -> Flow<()>) -> Flow<Val> {
        match iterable {
            Val::Choice(..) if !iterable.is_reference() => {
                return self.resolve(iterable, &mut |this, option| this.each_item(option, body));
            }
            Val::Uncounted(_) | Val::Enum { .. } => self.each(iterable, Direction::Forwards, body)?,
            Val::Record(bounds) if bounds.last().is_some_and(|(name, _)| *name == "end") => {
                let (start, end) = (self.number(&bounds[0].1)?, self.number(&bounds[1].1)?);
                self.count_up(start, end, "", |this, index| body(this, Val::Scalar(index)))?;
            }
            Val::Scalar(_) | Val::Cell(_) => return unexpected("a loop over a number"),
            _ => {
                let items = self.items(iterable)?;
                self.count_up(Expr::index(0), items.count(), "k", |this, position| {
                    let item = this.item(&items, position)?;
                    body(this, item)
                })?;
                self.pass_over(&items, items.count(), Expr::truth(true))?;
            }
        }
        Ok(Val::UNIT)
    }
}
