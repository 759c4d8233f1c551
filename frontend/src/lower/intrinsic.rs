//! The operations that the kernel language's library is built on.

use einkorn_ir::{BinaryOp, Expr, Kind};

use super::value::Val;
use super::{Flow, Lowering, Stop, operator, shape, unexpected};
use crate::syntax::Mutability::{self, Immutable, Mutable};
use crate::{Answers, Intrinsic, ItemsOp, Site};

/// Up to this length, `from_fn` is unrolled, which lets constants through. It is the largest rank of a view.
const LONGEST_LISTED: usize = 6;

impl Intrinsic {
    pub(super) fn borrow_of_receiver(&self) -> Option<Mutability> {
        match self {
            Self::ArrayLen | Self::Items(ItemsOp::Iterate) => Some(Immutable),
            Self::Items(ItemsOp::IterateMutably) => Some(Mutable),
            _ => None,
        }
    }
}

impl Lowering {
    pub(super) fn intrinsic(&mut self, intrinsic: &Intrinsic, arguments: &[Val], site: Site) -> Flow<Val> {
        match (intrinsic, arguments) {
            (Intrinsic::Query(query), _) => Ok(Val::Scalar(Expr::new(query.ty(), Kind::Query(*query)))),
            (Intrinsic::Comparison(ask), [left, right]) => self.comparison(*ask, left, right),
            (Intrinsic::Shape, [view]) => {
                self.resolve(&view.innermost()?, &mut |this, view| Ok(this.window(view)?.shape()))
            }
            (Intrinsic::Subview, [view, taken]) => self.subview(view, taken),
            (Intrinsic::Folded, [view, start, shape]) => self.folded(view, start, shape),
            (Intrinsic::Atomic(op), [view, index, operands @ ..]) => {
                let element = self.index(view, index, site)?;
                self.atomic(*op, &element, operands)
            }
            (Intrinsic::Opposite, [value]) => self.opposite(value),
            (Intrinsic::Zero(ty), []) => shape::blank(&ty()),
            (Intrinsic::CallKernel, [kernel, argument]) => self.call_kernel(kernel, argument),
            (Intrinsic::Iteration, [index, kernel, argument]) => self.iteration(index, kernel, argument),
            (Intrinsic::NestedFor(level), [_, policy, body]) => self.nested(*level, policy, (body, None), None, site),
            (Intrinsic::NestedReduce(level, folding), [_, policy, reducer, body, emit @ ..]) => {
                self.nested(*level, policy, (body, emit.first()), Some((folding, reducer)), site)
            }
            (Intrinsic::Read, [reference]) => self.read(&reference.innermost()?),
            (Intrinsic::ArrayLen, [array]) => {
                self.resolve(&array.innermost()?, &mut |_, array| array.length().map(Val::Scalar))
            }
            (Intrinsic::Element, [base, index]) => self.index(base, index, site).map(Val::reference),
            (Intrinsic::Split, [slice, index]) => self.split(slice, index),
            (Intrinsic::Payload(variant), [value]) => value.project(&|option| match option {
                Val::Enum { payloads, .. } => payloads[*variant].as_ref().ok_or(Stop::Diverged)?.part(0),
                _ => unexpected("the payload of something that is not an enum"),
            }),
            (Intrinsic::FromFn(len), [closure]) => {
                self.generate(*len, &mut |this, index| this.invoke(closure, &[Val::Scalar(index)]))
            }
            (Intrinsic::Items(op), _) => self.adapt(*op, arguments),
            _ => {
                let operands: Vec<Expr> =
                    arguments.iter().map(|argument| self.number(argument)).collect::<Flow<_>>()?;
                let result = self.numeric(intrinsic, &operands, site)?;
                Ok(self.scalar(result))
            }
        }
    }

    fn numeric(&mut self, intrinsic: &Intrinsic, operands: &[Expr], site: Site) -> Flow<Expr> {
        Ok(match (intrinsic, operands) {
            (Intrinsic::Operator(op), [a, b]) => self.operator(*op, a.clone(), b.clone(), site)?,
            (Intrinsic::Negate, [a]) => self.negate(a.clone(), site)?,
            (Intrinsic::Unary(op), [a]) => a.clone().unary(*op),
            (Intrinsic::Binary(op @ (BinaryOp::Shl | BinaryOp::Shr)), [a, b]) => {
                operator::shift(*op, a.clone(), b.clone())
            }
            (Intrinsic::Binary(op), [a, b]) => a.clone().binary(*op, b.clone()),
            (Intrinsic::MulAdd, [a, b, c]) => Expr::new(a.ty, Kind::MulAdd([a.clone(), b.clone(), c.clone()])),
            (Intrinsic::Vendor(name) | Intrinsic::Instruction(name), [ours, arguments @ ..]) => {
                let is_exact = matches!(intrinsic, Intrinsic::Instruction(_));
                Expr::new(
                    ours.ty,
                    Kind::Vendor { name, is_exact, portable: ours.clone(), arguments: arguments.to_vec() },
                )
            }
            (Intrinsic::SameBits, [a, b]) => a.to_word().binary(BinaryOp::Eq, b.to_word()),
            (Intrinsic::Cast(ty), [a]) => a.clone().cast(*ty),
            (Intrinsic::Bitcast(ty), [a]) => match *a.kind {
                Kind::Constant(word) => Expr::word(*ty, word),
                _ => Expr::new(*ty, Kind::Bitcast(a.clone())),
            },
            _ => return unexpected("the wrong number of operands"),
        })
    }

    /// `==` or `!=` on an enum without fields, from the answers that its `PartialEq` gives now.
    fn comparison(&mut self, ask: fn() -> Answers, left: &Val, right: &Val) -> Flow<Val> {
        let mut tag = |operand: &Val| -> Flow<Expr> {
            let Val::Enum { tag, .. } = self.read(&operand.innermost()?)? else {
                return unexpected("an operand that is not an enum");
            };
            let tag = self.number(&tag)?;
            Ok(self.share("", tag))
        };
        let (left, right) = (tag(left)?, tag(right)?);
        let answers = ask();
        let (variants, on_diagonal) = (answers.len().isqrt(), answers[0]);
        let mut result = left.clone().binary(if on_diagonal { BinaryOp::Eq } else { BinaryOp::Ne }, right.clone());
        for (position, &answer) in answers.iter().enumerate() {
            let (row, column) = (position / variants, position % variants);
            if answer != ((row == column) == on_diagonal) {
                let is_it = left.clone().with(BinaryOp::Eq, row as i128);
                let is_it = is_it.binary(BinaryOp::And, right.clone().with(BinaryOp::Eq, column as i128));
                result = self.share("", is_it.select(Expr::truth(answer), result));
            }
        }
        if !self.assumptions.iter().any(|(known, _)| std::ptr::fn_addr_eq(*known, ask)) {
            self.assumptions.push((ask, answers));
        }
        Ok(self.scalar(result))
    }

    /// An array of what `element` gives for each index.
    pub(super) fn generate(&mut self, len: usize, element: &mut dyn FnMut(&mut Self, Expr) -> Flow<Val>) -> Flow<Val> {
        if len <= LONGEST_LISTED {
            return Ok(Val::List((0..len).map(|index| element(self, Expr::index(index))).collect::<Flow<_>>()?));
        }
        let mut array: Option<Val> = None;
        self.count_up(Expr::index(0), Expr::index(len), "k", |this, index| {
            let element = element(this, index.clone())?;
            let place = array.insert(this.allocate(&Val::Array(len, Box::new(element.clone())), "", Immutable)?);
            this.write(&place.element(&index)?, &element)
        })?;
        array.ok_or(Stop::Diverged)
    }
}
