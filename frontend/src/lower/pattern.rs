//! Patterns: whether one matches, and what it binds.

use einkorn_ir::{BinaryOp, Expr, Scalar};

use super::expression::literal;
use super::value::Val;
use super::{Flow, Frame, GENERIC_CONSTANT, Lowering, Stop, refuse, unexpected};
use crate::Fact;
use crate::syntax::Mutability::Mutable;
use crate::syntax::{Bound, Limits, Mode, Pattern};

impl Lowering {
    pub(super) fn matches(&mut self, frame: &mut Frame, pattern: &'static Pattern, place: &Val) -> Flow<Expr> {
        if !can_fail(pattern) {
            return Ok(Expr::truth(true));
        }
        let outcome = self.resolve(&place.innermost()?, &mut |this, place| {
            let outcome = this.matches_option(frame, pattern, place)?;
            Ok(this.scalar(outcome))
        })?;
        self.number(&outcome)
    }

    fn matches_option(&mut self, frame: &mut Frame, pattern: &'static Pattern, place: &Val) -> Flow<Expr> {
        let mut outcome = Expr::truth(!matches!(pattern, Pattern::Or(_)));
        match pattern {
            Pattern::Any | Pattern::Rest => {}
            Pattern::Bind(.., inner) | Pattern::Reference(inner) => return self.matches(frame, inner, place),
            Pattern::Or(alternatives) => {
                for alternative in *alternatives {
                    let matches = self.matches(frame, alternative, place)?;
                    outcome = self.combine(outcome, BinaryOp::Or, matches)?;
                }
            }
            Pattern::Equal(number) => {
                let value = self.number(place)?;
                return Ok(value.clone().binary(BinaryOp::Eq, literal(*number, value.ty)));
            }
            Pattern::Named(fact) => {
                let (Fact::Variant(_), Val::Enum { variants, tag, .. }) = (frame.facts[*fact as usize], place) else {
                    let constant = self.constant(&frame.ty(*fact).or_else(|_| refuse(GENERIC_CONSTANT))?)?;
                    return self.equal(place, &constant);
                };
                let number = frame.variant(Some(*fact), variants)?;
                if !variants[number].fields.is_empty() {
                    return refuse(GENERIC_CONSTANT);
                }
                return Ok(self.number(tag)?.with(BinaryOp::Eq, number as i128));
            }
            Pattern::Range(start, end, limits) => {
                for (bound, op) in
                    [(start, BinaryOp::Ge), (end, if *limits == Limits::Closed { BinaryOp::Le } else { BinaryOp::Lt })]
                {
                    let Some(bound) = bound else { continue };
                    let bound = self.bound(frame, bound, place)?;
                    let holds = self.number(place)?.binary(op, self.number(&bound)?);
                    outcome = outcome.binary(BinaryOp::And, holds);
                }
            }
            Pattern::Sequence(_, patterns)
                if matches!(place, Val::Array(..) | Val::List(_)) && !fits(patterns, place.len()?) =>
            {
                return Ok(Expr::truth(false));
            }
            Pattern::Sequence(_, patterns) if matches!(place, Val::Slice(_)) => {
                let has_rest = patterns.iter().any(is_rest);
                let op = if has_rest { BinaryOp::Ge } else { BinaryOp::Eq };
                let fits = place.length()?.with(op, patterns.len() as i128 - i128::from(has_rest));
                return self.only_if(
                    fits,
                    &mut |this| this.all_match(frame, pattern, place, Expr::truth(true)),
                    Scalar::Bool,
                );
            }
            Pattern::Sequence(variant, _) | Pattern::Fields(variant, _) => {
                if let Val::Enum { variants, tag, payloads } = place {
                    let number = frame.variant(*variant, variants)?;
                    if payloads[number].is_none() {
                        return Ok(Expr::truth(false));
                    }
                    outcome = self.number(tag)?.with(BinaryOp::Eq, number as i128);
                }
                return self.all_match(frame, pattern, place, outcome);
            }
        }
        Ok(outcome)
    }

    /// Whether `outcome` holds, and each pattern inside this one matches.
    fn all_match(
        &mut self,
        frame: &mut Frame,
        pattern: &'static Pattern,
        place: &Val,
        mut outcome: Expr,
    ) -> Flow<Expr> {
        for (inner, part) in parts(frame, pattern, place)? {
            let matches = self.matches(frame, inner, &part)?;
            outcome = self.combine(outcome, BinaryOp::And, matches)?;
        }
        Ok(outcome)
    }

    /// What `find` gives if `condition` holds, and otherwise a zero of type `ty`. A slice that is too short must not be read.
    fn only_if(&mut self, condition: Expr, find: &mut dyn FnMut(&mut Self) -> Flow<Expr>, ty: Scalar) -> Flow<Expr> {
        let found = self.branch(condition, &mut |this, holds| {
            Ok(Val::Scalar(if holds { find(this)? } else { Expr::word(ty, 0) }))
        })?;
        self.number(&found)
    }

    /// In how many ways `place` matches, if each `|` may take any of its alternatives.
    pub(super) fn ways_to_match(&mut self, frame: &mut Frame, pattern: &'static Pattern, place: &Val) -> Flow<Expr> {
        let ways = self.resolve(&place.innermost()?, &mut |this, place| {
            let mut ways = Expr::word(Scalar::U32, 0);
            match pattern {
                Pattern::Or(alternatives) => {
                    for alternative in *alternatives {
                        let more = this.ways_to_match(frame, alternative, place)?;
                        ways = this.combine(ways, BinaryOp::Add, more)?;
                    }
                }
                Pattern::Bind(.., inner) | Pattern::Reference(inner) => {
                    ways = this.ways_to_match(frame, inner, place)?
                }
                _ => {
                    let matches = this.matches(frame, pattern, place)?;
                    let mut product = |this: &mut Self| {
                        let mut inside =
                            parts(frame, pattern, place)?.into_iter().filter(|(inner, _)| has_alternatives(inner));
                        inside.try_fold(Expr::word(Scalar::U32, 1), |product, (inner, part)| {
                            let factor = this.ways_to_match(frame, inner, &part)?;
                            this.combine(product, BinaryOp::Mul, factor)
                        })
                    };
                    ways = this.only_if(matches, &mut product, Scalar::U32)?;
                }
            }
            Ok(this.scalar(ways))
        })?;
        self.number(&ways)
    }

    fn combine(&mut self, left: Expr, op: BinaryOp, right: Expr) -> Flow<Expr> {
        let combined = self.scalar(left.binary(op, right));
        self.number(&combined)
    }

    fn bound(&mut self, frame: &mut Frame, bound: &'static Bound, place: &Val) -> Flow<Val> {
        match (bound, place) {
            (Bound::Constant(tree), _) => self.value(frame, tree)?.innermost(),
            (Bound::Literal(number), Val::Scalar(scalar)) => Ok(Val::Scalar(literal(*number, scalar.ty))),
            (Bound::Literal(number), Val::Cell(cell)) => Ok(Val::Scalar(literal(*number, cell.ty))),
            _ => unexpected("a literal pattern for something that is not a number"),
        }
    }

    /// Structural equality with a constant, which is what a constant in a pattern means.
    fn equal(&mut self, place: &Val, constant: &Val) -> Flow<Expr> {
        let pairs: Vec<(Val, Val)> = match (&place.innermost()?, &constant.innermost()?) {
            (Val::Scalar(_) | Val::Cell(_), _) => {
                return Ok(self.number(place)?.binary(BinaryOp::Eq, self.number(constant)?));
            }
            (Val::Enum { tag, payloads, .. }, Val::Enum { tag: known, payloads: known_payloads, .. }) => {
                let number = self.number(known)?.integer().unwrap_or(0) as usize;
                let payloads = payloads[number].clone().zip(known_payloads[number].clone());
                std::iter::once(((**tag).clone(), (**known).clone())).chain(payloads).collect()
            }
            (place, constant) if place.len()? != constant.len()? => return Ok(Expr::truth(false)),
            (place, constant) => place.parts()?.into_iter().zip(constant.parts()?).collect(),
        };
        pairs.iter().try_fold(Expr::truth(true), |all, (part, known)| {
            let equal = self.equal(part, known)?;
            self.combine(all, BinaryOp::And, equal)
        })
    }

    /// Binds the variables of a pattern that is known to match.
    pub(super) fn bind(&mut self, frame: &mut Frame, pattern: &'static Pattern, place: &Val) -> Flow<()> {
        self.bind_as(frame, pattern, place, Mode::Fixed)
    }

    /// Binds to a value that is in no place yet, and that `ref mut` may write.
    pub(super) fn bind_value(&mut self, frame: &mut Frame, pattern: &'static Pattern, value: &Val) -> Flow<()> {
        let place = if borrows_mutably(pattern) { &self.own(value, "", Mutable)? } else { value };
        self.bind(frame, pattern, place)
    }

    /// `default` is Rust's default binding mode, which becomes `Borrowed` on the way through a reference.
    fn bind_as(&mut self, frame: &mut Frame, pattern: &'static Pattern, place: &Val, default: Mode) -> Flow<()> {
        match pattern {
            Pattern::Any | Pattern::Rest | Pattern::Equal(_) | Pattern::Named(_) | Pattern::Range(..) => Ok(()),
            Pattern::Bind(variable, mode, is_reference, inner) => {
                let name = frame.function.variables[*variable as usize];
                let bound = match (is_reference, mode) {
                    (Some(fact), _) => place.settled(frame.flag(*fact))?,
                    (None, Mode::Borrowed | Mode::BorrowedMutably) => place.clone().reference(),
                    (None, Mode::Fixed) if default == Mode::Borrowed => place.clone().reference(),
                    (None, _) => place.clone(),
                };
                self.stack.add(bound.bytes());
                frame.variables[*variable as usize] = Some(if *mode == Mode::Mutable {
                    self.own(&bound, name, Mutable)?
                } else {
                    let value = self.read(&bound)?;
                    self.named(&value, name)?
                });
                self.bind_as(frame, inner, place, default)
            }
            Pattern::Reference(inner) => self.bind_as(frame, inner, &place.target()?, Mode::Fixed),
            Pattern::Sequence(..) | Pattern::Fields(..) => {
                let default = if place.is_reference() { Mode::Borrowed } else { default };
                parts(frame, pattern, &place.innermost()?)?
                    .into_iter()
                    .try_for_each(|(inner, part)| self.bind_as(frame, inner, &part, default))
            }
            Pattern::Or(alternatives) => self.bind_first(frame, alternatives, place, default),
        }
    }

    /// Binds as the first of `alternatives` that matches.
    fn bind_first(
        &mut self,
        frame: &mut Frame,
        alternatives: &'static [Pattern],
        place: &Val,
        default: Mode,
    ) -> Flow<()> {
        let [first, rest @ ..] = alternatives else { return Err(Stop::Diverged) };
        let bound = variables(first);
        if bound.is_empty() {
            return Ok(());
        }
        let matches = if rest.is_empty() { Expr::truth(true) } else { self.matches(frame, first, place)? };
        let merged = self.branch(matches, &mut |this, is_first| {
            if is_first {
                this.bind_as(frame, first, place, default)?
            } else {
                this.bind_first(frame, rest, place, default)?
            };
            Ok(Val::tuple(bound.iter().filter_map(|&variable| Some(frame.variables[variable].clone()?.reference()))))
        })?;
        for (&variable, reference) in bound.iter().zip(merged.parts()?) {
            frame.variables[variable] = Some(reference.target()?);
        }
        Ok(())
    }
}

/// Each pattern inside a `Sequence` or `Fields`, with the place that it is matched against.
fn parts(frame: &Frame, pattern: &'static Pattern, place: &Val) -> Flow<Vec<(&'static Pattern, Val)>> {
    let (Pattern::Sequence(variant, _) | Pattern::Fields(variant, _)) = pattern else { return Ok(Vec::new()) };
    let payload = place.project(&|option| match option {
        Val::Enum { variants, payloads, .. } => {
            payloads[frame.variant(*variant, variants)?].clone().ok_or(Stop::Diverged)
        }
        _ => Ok(option.clone()),
    })?;
    match pattern {
        Pattern::Fields(_, fields) => fields.iter().map(|(name, inner)| Ok((inner, payload.field(name)?))).collect(),
        Pattern::Sequence(_, patterns) => {
            let rest = patterns.iter().position(is_rest).unwrap_or(patterns.len());
            // A slice may be one of several arrays, of different lengths.
            let part = |position: usize| {
                payload.project(&|option| {
                    let len = option.length()?;
                    if len.integer().is_some_and(|len| !fits(patterns, len as usize)) {
                        return Err(Stop::Diverged);
                    }
                    let from_end =
                        |position: usize| len.clone().with(BinaryOp::Sub, (patterns.len() - position) as i128);
                    if position == rest {
                        return option.part_from(&Expr::index(rest), &from_end(1));
                    }
                    let index = if position < rest { Expr::index(position) } else { from_end(position) };
                    index.integer().map_or_else(|| option.element(&index), |index| option.part(index as usize))
                })
            };
            let positions = (0..patterns.len()).filter(|&position| !matches!(patterns[position], Pattern::Rest));
            positions.map(|position| Ok((&patterns[position], part(position)?))).collect()
        }
        _ => Ok(Vec::new()),
    }
}

/// `..` or `name @ ..`.
fn is_rest(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Rest | Pattern::Bind(.., Pattern::Rest))
}

fn fits(patterns: &[Pattern], len: usize) -> bool {
    if patterns.iter().any(is_rest) { len + 1 >= patterns.len() } else { len == patterns.len() }
}

fn any_part(pattern: &Pattern, test: &dyn Fn(&Pattern) -> bool) -> bool {
    test(pattern)
        || match pattern {
            Pattern::Bind(.., inner) | Pattern::Reference(inner) => any_part(inner, test),
            Pattern::Sequence(_, patterns) | Pattern::Or(patterns) => {
                patterns.iter().any(|inner| any_part(inner, test))
            }
            Pattern::Fields(_, fields) => fields.iter().any(|(_, inner)| any_part(inner, test)),
            Pattern::Any | Pattern::Rest | Pattern::Equal(_) | Pattern::Named(_) | Pattern::Range(..) => false,
        }
}

pub(super) fn borrows_mutably(pattern: &Pattern) -> bool {
    any_part(pattern, &|part| matches!(part, Pattern::Bind(_, Mode::BorrowedMutably, ..)))
}

pub(super) fn has_alternatives(pattern: &Pattern) -> bool {
    any_part(pattern, &|part| matches!(part, Pattern::Or(_)))
}

fn can_fail(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Any | Pattern::Rest => false,
        Pattern::Bind(.., inner) | Pattern::Reference(inner) => can_fail(inner),
        _ => true,
    }
}

pub(super) fn variables(pattern: &Pattern) -> Vec<usize> {
    match pattern {
        Pattern::Bind(variable, .., inner) => [vec![*variable as usize], variables(inner)].concat(),
        Pattern::Reference(inner) => variables(inner),
        Pattern::Sequence(_, patterns) => patterns.iter().flat_map(variables).collect(),
        Pattern::Fields(_, fields) => fields.iter().flat_map(|(_, inner)| variables(inner)).collect(),
        Pattern::Or(alternatives) => alternatives.first().map(variables).unwrap_or_default(),
        Pattern::Any | Pattern::Rest | Pattern::Equal(_) | Pattern::Named(_) | Pattern::Range(..) => Vec::new(),
    }
}
