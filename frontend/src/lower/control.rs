//! Blocks, branches and loops.

use einkorn_ir::{Expr, Label, Statement, UnaryOp};

use super::merge::Merge;
use super::pattern::{borrows_mutably, has_alternatives};
use super::value::Val;
use super::{Flow, Frame, Lowering, Stop, unexpected};
use crate::syntax::Mutability::{Immutable, Mutable};
use crate::syntax::{self, Arm, Expr as Tree, Pattern};

/// A loop or a labelled block that is being lowered.
pub(super) struct Target {
    name: syntax::Label,
    exit: Label,
    merge: Merge,
    /// Where `continue` goes, once there is one.
    next: Option<Label>,
}

impl Lowering {
    pub(super) fn block(
        &mut self,
        frame: &mut Frame,
        statements: &'static [syntax::Statement],
        tail: Option<&'static Tree>,
    ) -> Flow<Val> {
        for statement in statements {
            match statement {
                syntax::Statement::Expr(tree) => drop(self.value(frame, tree)?),
                syntax::Statement::Declare(pattern) => {
                    super::pattern::variables(pattern)
                        .into_iter()
                        .for_each(|variable| frame.variables[variable] = None);
                }
                syntax::Statement::Let(pattern, value, otherwise) => {
                    let place = self.place(frame, value, if borrows_mutably(pattern) { Mutable } else { Immutable })?;
                    if let Some(otherwise) = otherwise {
                        let matches = self.matches(frame, pattern, &place)?;
                        self.branch(matches, &mut |this, truth| {
                            if truth { Ok(Val::UNIT) } else { this.value(frame, otherwise) }
                        })?;
                    }
                    self.bind(frame, pattern, &place)?;
                }
            }
        }
        tail.map_or(Ok(Val::UNIT), |tail| self.value(frame, tail))
    }

    /// Lowers `body` as something that `break name` leaves.
    fn breakable(&mut self, name: syntax::Label, body: impl FnOnce(&mut Self) -> Flow<Val>) -> Flow<Val> {
        let exit = self.builder.label();
        self.targets.push(Target { name, exit, merge: Merge::Unreached, next: None });
        let (mut statements, value) = self.apart(body)?;
        let mut merge = self.targets.pop().map(|target| target.merge).unwrap_or_default();
        if matches!(merge, Merge::Unreached) {
            self.builder.append(statements);
            return value.ok_or(Stop::Diverged);
        }
        if let Some(value) = value {
            statements.extend(self.apart(|this| this.arrive(&mut merge, value))?.0);
        }
        self.emit(Statement::Block { label: exit, body: statements });
        self.merged(merge)
    }

    /// A callee's labels hide its caller's, and it never names those, so the innermost is right.
    fn target(&self, name: syntax::Label) -> Flow<usize> {
        self.targets.iter().rposition(|target| target.name == name).map_or_else(|| unexpected("a missing label"), Ok)
    }

    fn leave(&mut self, name: syntax::Label, value: Val) -> Flow<Val> {
        let target = self.target(name)?;
        let mut merge = std::mem::take(&mut self.targets[target].merge);
        self.arrive(&mut merge, value)?;
        self.targets[target].merge = merge;
        self.emit(Statement::Break(self.targets[target].exit));
        Err(Stop::Diverged)
    }

    pub(super) fn labelled(&mut self, frame: &mut Frame, name: syntax::Label, body: &'static Tree) -> Flow<Val> {
        self.breakable(name, |this| this.value(frame, body))
    }

    pub(super) fn break_out(
        &mut self,
        frame: &mut Frame,
        name: syntax::Label,
        value: Option<&'static Tree>,
    ) -> Flow<Val> {
        let value = value.map_or(Ok(Val::UNIT), |value| self.value(frame, value))?;
        self.leave(name, value)
    }

    pub(super) fn continue_loop(&mut self, name: syntax::Label) -> Flow<Val> {
        let (target, label) = (self.target(name)?, self.builder.label());
        let next = *self.targets[target].next.get_or_insert(label);
        self.emit(Statement::Break(next));
        Err(Stop::Diverged)
    }

    /// One pass of the loop `name`.
    fn pass(&mut self, frame: &mut Frame, name: syntax::Label, body: &'static Tree) -> Flow<()> {
        let (statements, _) = self.apart(|this| this.value(frame, body))?;
        let target = self.target(name)?;
        match self.targets[target].next.take() {
            Some(next) => self.emit(Statement::Block { label: next, body: statements }),
            None => self.builder.append(statements),
        }
        Ok(())
    }

    pub(super) fn endless_loop(&mut self, frame: &mut Frame, name: syntax::Label, body: &'static Tree) -> Flow<Val> {
        self.breakable(name, |this| {
            let (statements, _) = this.apart(|this| this.pass(frame, name, body))?;
            this.emit(Statement::Loop(statements));
            Err(Stop::Diverged)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        frame: &mut Frame,
        name: syntax::Label,
        pattern: &'static Pattern,
        items: &'static Tree,
        body: &'static Tree,
    ) -> Flow<Val> {
        let items = self.value(frame, items)?;
        self.breakable(name, |this| {
            this.each_item(&items, &mut |this, item| {
                this.bind_value(frame, pattern, &item)?;
                this.pass(frame, name, body)
            })
        })
    }

    /// `for index in start..end { body }`.
    pub(super) fn count_up(
        &mut self,
        start: Expr,
        end: Expr,
        name: &'static str,
        body: impl FnOnce(&mut Self, Expr) -> Flow<()>,
    ) -> Flow<()> {
        if matches!((start.integer(), end.integer()), (Some(start), Some(end)) if start >= end) {
            return Ok(());
        }
        let end = self.share("end", end);
        let index = self.variable(name, start.ty, None, Immutable);
        let (mut statements, _) = self.apart(|this| body(this, this.value_of(index)))?;
        let mut counter = index;
        // A reference that leaves the loop may hold the index, but a counter means nothing after its loop.
        if self.targets.iter().any(|target| matches!(target.merge, Merge::Options(..))) {
            counter = self.variable(name, start.ty, None, Immutable);
            let copy = Statement::Assign { var: index, index: None, value: self.value_of(counter) };
            let rest = statements;
            (statements, _) = self.apart(|this| {
                this.emit(copy);
                this.builder.append(rest);
                Ok(())
            })?;
        }
        self.emit(Statement::For { index: counter, start, end, body: statements });
        Ok(())
    }

    /// Goes on if `condition` holds. If not it leaves the block `failed`, and says so in `can_fail`.
    fn require(&mut self, condition: Expr, failed: Label, can_fail: &mut bool) -> Flow<()> {
        *can_fail |= condition.integer() != Some(1);
        let leave = &mut |this: &mut Self, fails: bool| {
            if !fails {
                return Ok(Val::UNIT);
            }
            this.emit(Statement::Break(failed));
            Err(Stop::Diverged)
        };
        self.branch(condition.unary(UnaryOp::Not), leave).map(drop)
    }

    /// Goes on if `condition`, which may bind variables, holds. If not it leaves the block `failed`.
    fn guard(&mut self, frame: &mut Frame, condition: &'static Tree, failed: Label, can_fail: &mut bool) -> Flow<()> {
        match condition {
            Tree::And(left, right) => {
                self.guard(frame, left, failed, can_fail)?;
                self.guard(frame, right, failed, can_fail)
            }
            Tree::Let(pattern, scrutinee) => {
                let place = self.place(frame, scrutinee, Immutable)?;
                let matches = self.matches(frame, pattern, &place)?;
                self.require(matches, failed, can_fail)?;
                self.bind(frame, pattern, &place)
            }
            _ => {
                let condition = self.condition(frame, condition)?;
                self.require(condition, failed, can_fail)
            }
        }
    }

    /// Tries one of several alternatives. If it is taken, its value leaves the innermost `FIRST`.
    fn attempt(&mut self, alternative: impl FnOnce(&mut Self, Label, &mut bool) -> Flow<Val>) -> Flow<()> {
        let (failed, mut can_fail) = (self.builder.label(), false);
        let (statements, _) = self.apart(|this| {
            let value = alternative(this, failed, &mut can_fail)?;
            this.leave(FIRST, value)
        })?;
        if can_fail {
            self.emit(Statement::Block { label: failed, body: statements });
            return Ok(());
        }
        self.builder.append(statements);
        Err(Stop::Diverged)
    }

    pub(super) fn if_else(
        &mut self,
        frame: &mut Frame,
        condition: &'static Tree,
        then: &'static Tree,
        otherwise: Option<&'static Tree>,
    ) -> Flow<Val> {
        let otherwise =
            |this: &mut Self, frame: &mut Frame| otherwise.map_or(Ok(Val::UNIT), |tree| this.value(frame, tree));
        if !matches!(condition, Tree::And(..) | Tree::Let(..)) {
            let condition = self.condition(frame, condition)?;
            return self.branch(condition, &mut |this, truth| {
                if truth { this.value(frame, then) } else { otherwise(this, frame) }
            });
        }
        self.breakable(FIRST, |this| {
            this.attempt(|this, failed, can_fail| {
                this.guard(frame, condition, failed, can_fail)?;
                this.value(frame, then)
            })?;
            otherwise(this, frame)
        })
    }

    pub(super) fn match_arms(
        &mut self,
        frame: &mut Frame,
        scrutinee: &'static Tree,
        arms: &'static [Arm],
    ) -> Flow<Val> {
        let place = self.place(frame, scrutinee, Immutable)?;
        self.breakable(FIRST, |this| {
            for (number, Arm(pattern, guard, body)) in arms.iter().enumerate() {
                // Rust tries a guard once for each alternative that matches.
                let alternatives: &'static [Pattern] = match pattern {
                    Pattern::Or(alternatives) if guard.is_some() => alternatives,
                    _ => std::slice::from_ref(pattern),
                };
                for pattern in alternatives {
                    let enter = |this: &mut Self, frame: &mut Frame, failed, can_fail: &mut bool| {
                        this.bind(frame, pattern, &place)?;
                        guard.map_or(Ok(()), |guard| this.guard(frame, guard, failed, can_fail))?;
                        this.value(frame, body)
                    };
                    if guard.is_some() && has_alternatives(pattern) {
                        let ways = this.ways_to_match(frame, pattern, &place)?;
                        this.count_up(Expr::word(ways.ty, 0), ways, "way", |this, _| {
                            this.attempt(|this, failed, can_fail| enter(this, frame, failed, can_fail))
                        })?;
                        continue;
                    }
                    this.attempt(|this, failed, can_fail| {
                        // The arms are exhaustive, so the last needs no test.
                        if number + 1 < arms.len() || guard.is_some() {
                            let matches = this.matches(frame, pattern, &place)?;
                            this.require(matches, failed, can_fail)?;
                        }
                        enter(this, frame, failed, can_fail)
                    })?;
                }
            }
            Err(Stop::Diverged)
        })
    }
}

/// The label of a list of alternatives, which no tree uses.
const FIRST: syntax::Label = syntax::Label::MAX;
