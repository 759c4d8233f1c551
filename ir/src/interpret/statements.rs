//! Interprets expressions, and the statements that are not parallel loops.

use std::ops::Range;

use smallvec::SmallVec;

use super::host::{Access, AccessKind, Element, Host, Stop};
use crate::expr::{Expr, Kind, Query};
use crate::id::{Label, Var};
use crate::inputs::Inputs;
use crate::op::AtomicOp;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::statement::{Locate, Location, Operands, Statement};

/// Why control left a statement early.
pub(super) enum Exit<E> {
    Break(Label),
    Stop(Stop<E>),
}

pub(super) type Flow<H, T = ()> = Result<T, Exit<<H as Host>::Error>>;

pub(super) struct Interpreter<'a, H> {
    pub(super) program: &'a Program,
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) host: &'a mut H,
    /// The words of all variables. There is no recursion, so a function's variables need only one place each.
    pub(super) words: Vec<u64>,
    /// Where each variable's words start, and last their number.
    starts: Vec<usize>,
    /// What each `Locate` found, by the variable that it sets.
    elements: Vec<Element>,
    pub(super) league_rank: u64,
    /// The team's thread that runs the current item of a loop at `Level::Thread`.
    pub(super) thread: usize,
    /// See [`Access::will_repeat`].
    pub(super) will_repeat: bool,
}

impl<'a, H: Host> Interpreter<'a, H> {
    pub(super) fn new(program: &'a Program, inputs: &'a Inputs<'a>, host: &'a mut H) -> Self {
        let (mut starts, mut count) = (vec![0], 0);
        for variable in &program.variables {
            count += variable.len.unwrap_or(1);
            starts.push(count);
        }
        let (words, elements) = (vec![0; count], vec![Element::default(); program.variables.len()]);
        Self { program, inputs, host, words, starts, elements, league_rank: 0, thread: 0, will_repeat: false }
    }

    pub(super) fn span(&self, var: Var) -> Range<usize> {
        self.starts[var.0]..self.starts[var.0 + 1]
    }

    pub(super) fn set(&mut self, var: Var, word: u64) {
        self.words[self.starts[var.0]] = word;
    }

    /// An index out of bounds or a division by zero gives zero. A program may compute such a value on a path where it
    /// does not use it.
    pub(super) fn value(&self, expr: &Expr) -> u64 {
        let entry = |words: &[u64], index: &Expr| words.get(self.value(index) as usize).copied().unwrap_or(0);
        match &*expr.kind {
            Kind::Constant(word) => *word,
            Kind::Variable(var) => self.words[self.starts[var.0]],
            Kind::Element { array, index } => entry(&self.words[self.span(*array)], index),
            Kind::Argument(index) => entry(self.inputs.words, index),
            Kind::Table { table, index } => entry(&self.program.tables[*table], index),
            Kind::Extent { view, axis } => self.inputs.views[*view].shape[*axis] as u64,
            Kind::PerThread(view) => self.inputs.views[*view].per_thread.into(),
            Kind::Query(Query::LeagueRank) => self.league_rank,
            Kind::Query(Query::LeagueSize) => self.inputs.extents[0],
            Kind::Query(Query::TeamSize) => self.inputs.team.team_size as u64,
            Kind::Query(Query::VectorLength) => self.inputs.team.vector_length as u64,
            Kind::Query(Query::OnDevice) => 0,
            Kind::Unary { op, operand } => op.apply(operand.ty, self.value(operand)),
            Kind::Binary { op, left, right } => op.apply(left.ty, self.value(left), self.value(right)).unwrap_or(0),
            Kind::MulAdd(operands) => {
                let ops = expr.ty.float_ops().expect("only floats are fused");
                (ops.mul_add)(operands.each_ref().map(|operand| self.value(operand)))
            }
            Kind::Select { condition, then, otherwise } => {
                self.value(if self.value(condition) != 0 { then } else { otherwise })
            }
            Kind::Cast(operand) => operand.ty.cast(self.value(operand), expr.ty),
            Kind::Bitcast(operand) => expr.ty.truncate(self.value(operand)),
            Kind::Opaque(same) | Kind::Vendor { portable: same, .. } => self.value(same),
        }
    }

    fn values(&self, exprs: &[Expr]) -> SmallVec<[u64; 4]> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn operands(&self, operands: &Operands) -> Vec<u64> {
        match operands {
            Operands::Listed(words) => self.values(words).to_vec(),
            Operands::Array(var) => self.words[self.span(*var)].to_vec(),
        }
    }

    pub(super) fn run(&mut self, statements: &[Statement]) -> Flow<H> {
        statements.iter().try_for_each(|statement| self.step(statement))
    }

    fn step(&mut self, statement: &Statement) -> Flow<H> {
        match statement {
            Statement::Assign { var, index: None, value } => self.set(*var, self.value(value)),
            Statement::Assign { var, index: Some(index), value } => {
                let place = self.span(*var).nth(self.value(index) as usize).expect("the index has been checked");
                self.words[place] = self.value(value);
            }
            Statement::Locate(locate) => self.elements[locate.offset.0] = self.locate(locate)?,
            Statement::Load { var, location } => {
                let word = self.access(location, self.program.variables[var.0].ty, AccessKind::Read, |old| old)?;
                self.set(*var, word);
            }
            Statement::Store { location, value } => {
                let word = self.value(value);
                self.access(location, value.ty, AccessKind::Write, |_| word)?;
            }
            Statement::Atomic { old, ty, location, op, operands } => {
                let kind = if *op == AtomicOp::Load { AccessKind::AtomicRead } else { AccessKind::AtomicUpdate };
                let operands = self.values(operands);
                let word = self.access(location, *ty, kind, |word| op.apply(*ty, word, &operands))?;
                old.iter().for_each(|&old| self.set(old, word));
            }
            Statement::If { condition, then, otherwise } => {
                self.run(if self.value(condition) != 0 { then } else { otherwise })?
            }
            Statement::Block { label, body } => match self.run(body) {
                Err(Exit::Break(target)) if target == *label => {}
                outcome => outcome?,
            },
            Statement::Break(label) => return Err(Exit::Break(*label)),
            Statement::Loop(body) => loop {
                self.run(body)?;
            },
            Statement::For { index, start, end, body } => {
                for value in start.ty.integer(self.value(start))..end.ty.integer(self.value(end)) {
                    self.set(*index, value as u64);
                    self.run(body)?;
                }
            }
            Statement::Nested { level, bounds, parallel } => self.nested(*level, bounds, parallel)?,
            Statement::Call { function, arguments, results } => {
                let callee = &self.program.functions[function.0];
                self.set_state(&callee.parameters, &self.values(arguments));
                self.run(&callee.body)?;
                self.set_state(results, &self.state(&callee.results));
            }
            Statement::Fault { report, operands } => {
                return Err(Exit::Stop(Stop::Fault { report: *report, operands: self.operands(operands) }));
            }
            Statement::Print { message, operands } => {
                let operands = self.operands(operands);
                self.host.print(*message, &operands);
            }
        }
        Ok(())
    }

    fn locate(&self, locate: &Locate) -> Flow<H, Element> {
        let view = &self.inputs.views[locate.view];
        assert_eq!(locate.indices.len(), view.shape.len(), "a view has an index for each axis");
        let (mut position, mut offset) = (if view.per_thread { self.thread } else { 0 }, 0usize);
        for (axis, index) in locate.indices.iter().enumerate() {
            let (index, extent) = (self.value(index) as usize, view.shape[axis]);
            if index >= extent {
                let extents = view.shape.iter().map(|&extent| extent as u64);
                let operands =
                    self.values(&locate.indices).into_iter().chain(extents).chain(self.values(&locate.notes)).collect();
                return Err(Exit::Stop(Stop::Fault { report: locate.report, operands }));
            }
            position = position.wrapping_mul(extent).wrapping_add(index);
            offset = offset.wrapping_add(index.wrapping_mul(view.strides[axis]));
        }
        Ok(Element { position, offset, report: locate.report })
    }

    fn access(&mut self, at: &Location, ty: Scalar, kind: AccessKind, update: impl FnOnce(u64) -> u64) -> Flow<H, u64> {
        let (view, element, byte) = (at.view, self.elements[at.element.0], self.value(&at.byte) as usize);
        let room = self.program.views[view].element_bytes.checked_sub(ty.bytes());
        let is_inside = room.is_some_and(|room| byte <= room);
        assert!(is_inside || self.program.views[view].is_split, "an index into an element has been checked");
        let access = Access { view, element, byte, ty, kind, will_repeat: self.will_repeat };
        self.host.access(&access, update).map_err(|error| Exit::Stop(Stop::Host(error)))
    }
}
