//! Value expressions.

use std::rc::Rc;

use einkorn_ir::{BinaryOp, Cause, Expr, Message, Operands, Renderer, Scalar, Statement, Var};

use super::shape::{self, TAG};
use super::value::{Closure, Home, Val};
use super::{Flow, Frame, Lowering, Stop, refuse, unexpected};
use crate::syntax::Mutability::{Immutable, Mutable};
use crate::syntax::{self, Expr as Tree, Limits, Literal, Stream};
use crate::{Fact, Field, Type};

/// The macro takes `None` for a variant without fields. rustc has checked the fields of every other constructor.
const CONSTANT_NAMED_NONE: &str = "a constant has the name `None`, which kernels keep for a variant; give it another";

impl Lowering {
    pub(super) fn value(&mut self, frame: &mut Frame, tree: &'static Tree) -> Flow<Val> {
        match tree {
            Tree::Variable(_) | Tree::Field(..) | Tree::Index(..) | Tree::Slice(..) | Tree::Deref(_) => {
                let place = self.place(frame, tree, Immutable)?;
                self.stack.add(place.bytes());
                self.read(&place)
            }
            Tree::Read(is_reference, target) => {
                let place = self.place(frame, target, Immutable)?.settled(frame.flag(*is_reference))?;
                self.stack.add(place.bytes());
                self.read(&place)
            }
            Tree::Literal(fact, number) => Ok(Val::Scalar(literal(*number, scalar_type(frame, *fact)?))),
            Tree::Constant(fact) => self.constant(&frame.ty(*fact)?),
            Tree::Tuple(fields) => Ok(Val::tuple(self.values(frame, fields)?)),
            Tree::Array(elements) => Ok(Val::List(self.values(frame, elements)?)),
            Tree::Repeat(fact, element) => {
                let (Type::Array { len, .. }, element) = (frame.ty(*fact)?, self.value(frame, element)?) else {
                    return unexpected("a repeat that is not an array");
                };
                match element {
                    Val::Scalar(scalar) => Val::Scalar(self.share("", scalar)).repeated(len),
                    _ if element.is_data() => self.own(&element, "", Immutable)?.repeated(len),
                    _ => Ok(Val::List(vec![element; len])),
                }
            }
            Tree::Construct(fact, variant, fields, base) => self.construct(frame, *fact, *variant, fields, *base),
            Tree::Range(start, end, limits) => {
                let bounds = [("start", start), (if *limits == Limits::Closed { "last" } else { "end" }, end)];
                let given = bounds.into_iter().filter_map(|(name, bound)| Some((name, (*bound)?)));
                Ok(Val::Record(given.map(|(name, bound)| Ok((name, self.value(frame, bound)?))).collect::<Flow<_>>()?))
            }
            Tree::OpenRange(start, location) => {
                let start = self.condition(frame, start)?;
                Ok(self.open_range(start, frame.site(location)))
            }
            Tree::Borrow(place, mutability) => Ok(self.place(frame, place, *mutability)?.reference()),
            Tree::Cast(fact, operand, location) => {
                let operand = self.value(frame, operand)?;
                let result = self.cast(&operand, scalar_type(frame, *fact)?)?;
                self.check_finite("as", &[operand], &result, frame.site(location))?;
                Ok(result)
            }
            Tree::And(left, right) | Tree::Or(left, right) => {
                let (left, goes_on) = (self.condition(frame, left)?, matches!(tree, Tree::And(..)));
                self.branch(left, &mut |this, truth| {
                    if truth == goes_on { this.value(frame, right) } else { Ok(Val::Scalar(Expr::truth(truth))) }
                })
            }
            Tree::Call(fact, location, arguments) => {
                let arguments = self.values(frame, arguments)?;
                self.call(frame.callee(*fact)?, arguments, frame.site(location))
            }
            Tree::Method(fact, location, receiver, arguments) => {
                self.call_method(frame, frame.callee(*fact)?, receiver, arguments, location)
            }
            Tree::Invoke(closure, arguments) => {
                let closure = self.place(frame, closure, Immutable)?;
                let arguments = self.values(frame, arguments)?;
                self.invoke(&closure, &arguments)
            }
            Tree::Closure(parameters, body) => {
                Ok(Val::Closure(Rc::new(Closure { parameters, body, frame: frame.clone() })))
            }
            Tree::Assign(target, value) => {
                let value = self.value(frame, value)?;
                self.assign(frame, target, &value).map(|()| Val::UNIT)
            }
            Tree::Compound(fact, location, target, value, is_overloaded) => {
                let (target, value) = if is_overloaded.is_some_and(|fact| frame.flag(fact)) {
                    (self.place(frame, target, Mutable)?, self.value(frame, value)?)
                } else {
                    let value = self.value(frame, value)?;
                    (self.place(frame, target, Mutable)?, value)
                };
                self.call(frame.callee(*fact)?, vec![target.reference(), value], frame.site(location))
            }
            Tree::Block(statements, tail) => self.block(frame, statements, *tail),
            Tree::Labelled(label, body) => self.labelled(frame, *label, body),
            Tree::If(condition, then, otherwise) => self.if_else(frame, condition, then, *otherwise),
            Tree::Match(scrutinee, arms) => self.match_arms(frame, scrutinee, arms),
            Tree::Loop(label, body) => self.endless_loop(frame, *label, body),
            Tree::For(label, pattern, items, body) => self.for_loop(frame, *label, pattern, items, body),
            Tree::Break(label, value) => self.break_out(frame, *label, *value),
            Tree::Continue(label) => self.continue_loop(*label),
            Tree::Print(fact, stream, arguments) => {
                self.check_effects_allowed()?;
                let (format, operands, words) = self.message(frame, *fact, arguments)?;
                let message = self.builder.message(Message { format, to_stderr: *stream == Stream::Stderr, words });
                self.emit(Statement::Print { message, operands });
                Ok(Val::UNIT)
            }
            Tree::Panic(fact, location, arguments) => {
                let (format, mut operands, words) = self.message(frame, *fact, arguments)?;
                let report = self.report(frame.site(location), Cause::Formatted(format), words, 0);
                let traced = self.tracing.position.words();
                match &mut operands {
                    Operands::Listed(listed) => listed.extend(traced),
                    &mut Operands::Array(var) => {
                        self.builder.variables[var.0].len = Some(words + traced.len());
                        for (position, value) in (words..).zip(traced) {
                            self.emit(Statement::Assign { var, index: Some(Expr::index(position)), value });
                        }
                    }
                }
                self.emit(Statement::Fault { report, operands });
                Err(Stop::Diverged)
            }
            Tree::Let(..) => unexpected("a `let` outside a condition"),
        }
    }

    pub(super) fn values(&mut self, frame: &mut Frame, trees: &'static [Tree]) -> Flow<Vec<Val>> {
        trees.iter().map(|tree| self.value(frame, tree)).collect()
    }

    pub(super) fn condition(&mut self, frame: &mut Frame, tree: &'static Tree) -> Flow<Expr> {
        let value = self.value(frame, tree)?;
        self.number(&value)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Flow<Val> {
        // The other variants may hold what no constant can, such as a view.
        if let Type::Constant(ty, words) = ty
            && let Val::Enum { variants, payloads, .. } = shape::blank(ty).unwrap_or(Val::UNIT)
            && variants[words[0] as usize].fields.is_empty()
        {
            return Ok(Val::Enum { variants, tag: Box::new(Val::Scalar(Expr::word(TAG, words[0]))), payloads });
        }
        let place = self.in_words(ty, Home::Arguments, &mut 0)?;
        self.read(&place)
    }

    fn construct(
        &mut self,
        frame: &mut Frame,
        fact: syntax::FactId,
        variant: syntax::FactId,
        given: &'static [(&'static str, Tree)],
        base: Option<&'static Tree>,
    ) -> Flow<Val> {
        let given: Vec<(&str, Val)> =
            given.iter().map(|(name, tree)| Ok((*name, self.value(frame, tree)?))).collect::<Flow<_>>()?;
        let base = base.map(|base| self.value(frame, base)).transpose()?;
        let record = |fields: &[Field]| -> Flow<Val> {
            let field = |field: &Field| -> Flow<(&'static str, Val)> {
                let value = match (given.iter().find(|(name, _)| *name == field.name), &base) {
                    (Some((_, value)), _) => value.clone(),
                    (None, Some(base)) => base.field(field.name)?,
                    (None, None) => return refuse(CONSTANT_NAMED_NONE),
                };
                Ok((field.name, value))
            };
            Ok(Val::Record(fields.iter().map(field).collect::<Flow<_>>()?))
        };
        let ty = frame.ty(fact)?;
        if let Type::Record(fields) = &ty {
            return record(fields);
        }
        let Val::Enum { variants, mut payloads, .. } = shape::blank(&ty)? else {
            return refuse(CONSTANT_NAMED_NONE);
        };
        let number = frame.variant(Some(variant), &variants)?;
        payloads[number] = Some(record(&variants[number].fields)?);
        Ok(Val::Enum { variants, tag: Box::new(Val::Scalar(Expr::word(TAG, number as u64))), payloads })
    }

    fn cast(&mut self, operand: &Val, ty: Scalar) -> Flow<Val> {
        let Val::Enum { variants, tag, .. } = operand.innermost()? else {
            let operand = self.number(operand)?;
            return Ok(self.scalar(operand.cast(ty)));
        };
        let tag = self.number(&tag)?;
        let tag = self.share("", tag);
        let mut result: Expr = tag.clone().cast(ty);
        for (number, variant) in
            variants.iter().enumerate().filter(|(number, variant)| variant.discriminant != *number as i128)
        {
            let is_it = tag.clone().with(BinaryOp::Eq, number as i128);
            result = self.share("", is_it.select(Expr::word(ty, variant.discriminant as u64), result));
        }
        Ok(Val::Scalar(result))
    }

    /// A message's format, its operands, and their number.
    fn message(
        &mut self,
        frame: &mut Frame,
        fact: syntax::FactId,
        arguments: &'static [Tree],
    ) -> Flow<(Renderer, Operands, usize)> {
        let Fact::Format(format) = frame.facts[fact as usize] else {
            return unexpected("a fact is not a format");
        };
        let renderer = Renderer { render: format.render, runs_user_code: !format.has_only_numbers() };
        let mut values: Vec<Val> = Vec::new();
        for argument in arguments {
            let place = self.place(frame, argument, Immutable)?.innermost()?;
            values.push(self.read(&place)?);
        }
        if values.is_empty() {
            return Ok((renderer, Operands::Listed(Vec::new()), 0));
        }
        let (var, place) = self.words_for(&(format.arguments)())?;
        if self.builder.variables[var.0].len == Some(0) {
            self.builder.variables[var.0].len = None;
            return Ok((renderer, Operands::Listed(Vec::new()), 0));
        }
        for (place, value) in place.unnest(values.len())?.iter().zip(&values) {
            self.write(place, value)?;
        }
        Ok((renderer, Operands::Array(var), self.builder.variables[var.0].len.unwrap_or(0)))
    }

    /// An array for the words of a `ty`, and the place that fills it.
    pub(super) fn words_for(&mut self, ty: &Type) -> Flow<(Var, Val)> {
        let (var, mut len): (Var, usize) = (self.variable("words", Scalar::U64, None, Immutable), 0);
        let place = self.in_words(ty, Home::Words(var), &mut len)?;
        self.builder.variables[var.0].len = Some(len);
        Ok((var, place))
    }
}

pub(super) fn literal(number: Literal, ty: Scalar) -> Expr {
    match number {
        Literal::Float(bits, _) if ty == Scalar::F32 => Expr::word(ty, bits.into()),
        Literal::Integer(word) | Literal::Float(_, word) => Expr::word(ty, word),
    }
}

fn scalar_type(frame: &Frame, fact: syntax::FactId) -> Flow<Scalar> {
    match frame.ty(fact)? {
        Type::Scalar(scalar) => Ok(scalar),
        _ => super::refuse("it casts to something that is not a number; remove the `as`"),
    }
}
