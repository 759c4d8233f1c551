//! Iterators that must go through their items in turn, such as a filter. Each wraps the body of the loop that consumes
//! it, and hands that to the iterator inside it.

use einkorn_ir::{BinaryOp, Expr, Label, Statement, UnaryOp};

use super::shape::{self, TAG};
use super::value::Val;
use super::{Flow, Lowering, Stop, refuse, unexpected};
use crate::syntax::Mutability::{self, Immutable, Mutable};
use crate::{ItemsOp, Type};

/// An adaptor, and what it was called with.
pub(super) struct Uncounted {
    op: ItemsOp,
    inner: Val,
    argument: Val,
}

impl Uncounted {
    pub(super) fn new(op: ItemsOp, arguments: &[Val]) -> Self {
        Self { op, inner: arguments[0].clone(), argument: arguments.get(1).cloned().unwrap_or(Val::UNIT) }
    }
}

/// Only adaptors that keep no count can be reversed, as rustc has checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

type Body<'a> = &'a mut dyn FnMut(&mut Lowering, Val) -> Flow<()>;

impl Lowering {
    /// Runs `body` for each item of anything that a kernel can loop over.
    pub(super) fn each(&mut self, iterable: &Val, direction: Direction, body: Body<'_>) -> Flow<()> {
        match iterable {
            Val::Choice(..) if !iterable.is_reference() => {
                self.resolve(iterable, &mut |this, option| this.each(option, direction, body).map(|()| Val::UNIT))?;
            }
            Val::Uncounted(adaptor) => self.each_adapted(adaptor, direction, body)?,
            Val::Enum { .. } => self.if_some(iterable, body, None)?,
            _ if direction == Direction::Backwards => {
                let reversed = self.adapt(ItemsOp::Reverse, std::slice::from_ref(iterable))?;
                self.each_item(&reversed, body)?;
            }
            _ => drop(self.each_item(iterable, body)?),
        }
        Ok(())
    }

    fn each_adapted(&mut self, adaptor: &Uncounted, direction: Direction, body: Body<'_>) -> Flow<()> {
        let Uncounted { op, inner, argument } = adaptor;
        let test = |this: &mut Self, item: &Val| {
            let holds = this.invoke(argument, &[item.clone().reference()])?;
            this.number(&holds)
        };
        match op {
            ItemsOp::Reverse => {
                let reversed =
                    if direction == Direction::Forwards { Direction::Backwards } else { Direction::Forwards };
                self.each(inner, reversed, body)
            }
            ItemsOp::Chain => {
                let [first, second] =
                    if direction == Direction::Forwards { [inner, argument] } else { [argument, inner] };
                self.each(first, direction, body)?;
                self.each(second, direction, body)
            }
            ItemsOp::Flatten => self.each(inner, direction, &mut |this, item| this.each(&item, direction, body)),
            ItemsOp::Copied => self.each(inner, direction, &mut |this, item| {
                let item = this.read(&item.innermost()?)?;
                body(this, item)
            }),
            ItemsOp::Map => self.each(inner, direction, &mut |this, item| {
                let item = this.invoke(argument, &[item])?;
                body(this, item)
            }),
            ItemsOp::Filter => self.each(inner, direction, &mut |this, item| {
                let is_kept = test(this, &item)?;
                this.when(is_kept, &mut |this| body(this, item.clone()))
            }),
            ItemsOp::FilterMap => self.each(inner, direction, &mut |this, item| {
                let option = this.invoke(argument, &[item])?;
                this.if_some(&option, body, None)
            }),
            ItemsOp::MapWhile => self.until_exit(&mut |this, exit| {
                this.each(inner, direction, &mut |this, item| {
                    let option = this.invoke(argument, &[item])?;
                    this.if_some(&option, body, Some(exit))
                })
            }),
            ItemsOp::TakeWhile => self.until_exit(&mut |this, exit| {
                this.each(inner, direction, &mut |this, item| {
                    let goes_on = test(this, &item)?;
                    this.exit_if(goes_on.unary(UnaryOp::Not), exit)?;
                    body(this, item)
                })
            }),
            ItemsOp::SkipWhile => {
                let is_skipping = self.own(&Val::Scalar(Expr::truth(true)), "is_skipping", Mutable)?;
                self.each(inner, direction, &mut |this, item| {
                    let was_skipping = this.number(&is_skipping)?;
                    this.when(was_skipping, &mut |this| {
                        let skips = test(this, &item)?;
                        this.write(&is_skipping, &Val::Scalar(skips))
                    })?;
                    let skips = this.number(&is_skipping)?;
                    this.when(skips.unary(UnaryOp::Not), &mut |this| body(this, item.clone()))
                })
            }
            ItemsOp::Enumerate => self.each_numbered(inner, &mut |this, position, item| {
                body(this, Val::tuple([Val::Scalar(position), item]))
            }),
            ItemsOp::Skip | ItemsOp::StepBy => {
                let amount = self.number(argument)?;
                self.each_numbered(inner, &mut |this, position, item| {
                    let is_kept = match op {
                        ItemsOp::Skip => position.binary(BinaryOp::Ge, amount.clone()),
                        _ => position.binary(BinaryOp::Rem, amount.clone()).with(BinaryOp::Eq, 0),
                    };
                    this.when(is_kept, &mut |this| body(this, item.clone()))
                })
            }
            // std asks for no item beyond the last that it takes.
            ItemsOp::Take => {
                let count = self.number(argument)?;
                self.until_exit(&mut |this, exit| {
                    this.exit_if(count.clone().with(BinaryOp::Eq, 0), exit)?;
                    this.each_numbered(inner, &mut |this, position, item| {
                        body(this, item)?;
                        this.exit_if(position.with(BinaryOp::Add, 1).binary(BinaryOp::Eq, count.clone()), exit)
                    })
                })
            }
            ItemsOp::Zip => self
                .resolve(argument, &mut |this, other| {
                    let other = this.items(other)?;
                    this.until_exit(&mut |this, exit| {
                        this.each_numbered(inner, &mut |this, position, item| {
                            this.exit_if(position.clone().binary(BinaryOp::Ge, other.count()), exit)?;
                            let partner = this.item(&other, position)?;
                            body(this, Val::tuple([item, partner]))
                        })
                    })?;
                    Ok(Val::UNIT)
                })
                .map(drop),
            _ => unexpected("an adaptor that needs an array"),
        }
    }

    fn each_numbered(&mut self, iterable: &Val, body: &mut dyn FnMut(&mut Self, Expr, Val) -> Flow<()>) -> Flow<()> {
        let counter = self.own(&Val::Scalar(Expr::index(0)), "position", Mutable)?;
        self.each(iterable, Direction::Forwards, &mut |this, item| {
            let position = this.number(&counter)?;
            this.write(&counter, &Val::Scalar(position.clone().with(BinaryOp::Add, 1)))?;
            body(this, position, item)
        })
    }

    fn when(&mut self, condition: Expr, action: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<()> {
        self.branch(condition, &mut |this, holds| if holds { action(this).map(|()| Val::UNIT) } else { Ok(Val::UNIT) })
            .map(drop)
    }

    /// Lowers `inside` as a block that it can leave by the label that it is given.
    fn until_exit(&mut self, inside: &mut dyn FnMut(&mut Self, Label) -> Flow<()>) -> Flow<()> {
        let label = self.builder.label();
        let (body, _) = self.apart(|this| inside(this, label))?;
        self.emit(Statement::Block { label, body });
        Ok(())
    }

    fn exit_if(&mut self, condition: Expr, exit: Label) -> Flow<()> {
        self.when(condition, &mut |this| {
            this.emit(Statement::Break(exit));
            Err(Stop::Diverged)
        })
    }

    /// Runs `body` for what an `Option` holds. For `None` it takes the exit, if there is one.
    fn if_some(&mut self, option: &Val, body: Body<'_>, exit: Option<Label>) -> Flow<()> {
        let visited = self.resolve(option, &mut |this, option| {
            let Val::Enum { tag, payloads, .. } = option else { return unexpected("a loop over an enum") };
            let is_some = this.number(tag)?.with(BinaryOp::Eq, 1);
            exit.map_or(Ok(()), |exit| this.exit_if(is_some.clone().unary(UnaryOp::Not), exit))?;
            if let Some(payload) = &payloads[1] {
                this.when(is_some, &mut |this| body(this, payload.part(0)?))?;
            }
            Ok(Val::UNIT)
        });
        visited.map(drop)
    }

    /// `Iterator::reduce`, whose result is a `ty`. No variable can hold a reference, so the state holds a copy of what each
    /// one points to. They are all shared, so the copy cannot be told from the original.
    pub(super) fn reduce_items(&mut self, iterable: &Val, join: &Val, ty: &Type) -> Flow<Val> {
        let Type::Enum(variants) = ty else { return unexpected("a reduction that gives no `Option`") };
        let state = self.copy_behind_references(&blank_behind_references(&variants[1].fields[0].ty)?, Mutable)?;
        let any = self.own(&Val::Scalar(Expr::truth(false)), "any", Mutable)?;
        self.each(iterable, Direction::Forwards, &mut |this, item| {
            let has_state = this.number(&any)?;
            this.branch(has_state, &mut |this, has_state| {
                let mut next = item.clone();
                if has_state {
                    let before = this.copy_behind_references(&state, Immutable)?;
                    next = this.invoke(join, &[before, next])?;
                }
                this.write_behind_references(&state, &next).map(|()| Val::UNIT)
            })?;
            this.write(&any, &Val::Scalar(Expr::truth(true)))
        })?;
        let tag = Box::new(Val::Scalar(self.number(&any)?.cast(TAG)));
        let some = Val::Record(vec![("0", self.copy_behind_references(&state, Immutable)?)]);
        Ok(Val::Enum { variants: variants.clone(), tag, payloads: vec![Some(Val::UNIT), Some(some)] })
    }

    /// A place if `mutability` is `Mutable`, and otherwise a value.
    fn copy_behind_references(&mut self, value: &Val, mutability: Mutability) -> Flow<Val> {
        match value {
            Val::Ref(target) => Ok(self.copy_behind_references(target, mutability)?.reference()),
            _ if !value.is_data() => value.map_parts(&mut |part| self.copy_behind_references(part, mutability)),
            _ if mutability == Mutable => self.own(value, "state", Mutable),
            _ => self.read(value),
        }
    }

    fn write_behind_references(&mut self, place: &Val, value: &Val) -> Flow<()> {
        let place = place.innermost()?;
        let written = self.resolve(&value.innermost()?, &mut |this, value| {
            if place.is_data() {
                return this.write(&place, value).map(|()| Val::UNIT);
            }
            for (part, new) in place.parts()?.iter().zip(&value.parts()?) {
                this.write_behind_references(part, new)?;
            }
            Ok(Val::UNIT)
        });
        written.map(drop)
    }
}

fn blank_behind_references(ty: &Type) -> Flow<Val> {
    match ty {
        _ if ty.is_data() => shape::blank(ty),
        Type::Reference(target) => Ok(blank_behind_references(target)?.reference()),
        Type::Record(fields) => Ok(Val::Record(
            fields.iter().map(|field| Ok((field.name, blank_behind_references(&field.ty)?))).collect::<Flow<_>>()?,
        )),
        _ => refuse("an iterator picks one of its items, which are not values or references to values; pick an index"),
    }
}
