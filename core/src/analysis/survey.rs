//! The walk over a program.

use std::collections::HashSet;

use super::intervals::{Node, NodeId, prune};
use super::reach::{NestedLoop, NestedLoops};
use super::terms::{Dependence, Term, TermId, Terms};
use super::{Analysis, Obligation, scatter};
use crate::capture::Scalar;
use crate::ir::{Expr, Kind, Locate, Program, Query, Statement, UnaryOp, Var};

struct Survey<'a> {
    program: &'a Program,
    terms: Terms,
    /// How many statements assign each variable.
    assignments: Vec<usize>,
    values: Vec<Option<TermId>>,
    obligations: Vec<Obligation>,
    loops: Vec<NestedLoop>,
    covered: HashSet<Var>,
    covers_native: bool,
    /// The indices of each access to each view.
    accesses: Vec<Vec<Vec<TermId>>>,
}

pub(super) fn survey(program: &Program) -> Analysis {
    let mut survey: Survey<'_> = Survey {
        program,
        terms: Terms::default(),
        assignments: vec![0; program.variables.len()],
        values: vec![None; program.variables.len()],
        obligations: Vec::new(),
        loops: Vec::new(),
        covered: HashSet::new(),
        covers_native: true,
        accesses: vec![Vec::new(); program.views.len()],
    };
    program.walk(&mut |statement| {
        if let Statement::Assign(var, ..) = statement {
            survey.assignments[var.0] += 1;
        }
    });
    survey.scope(&program.prologue);
    for (dimension, index) in program.outer.indices.iter().enumerate() {
        survey.values[index.0] = Some(survey.point(program.variables[index.0].ty, dimension));
    }
    program.outer.parts().into_iter().for_each(|part| survey.scope(part));
    let disjoint: bool = (0..program.views.len()).all(|view| survey.is_disjoint(view));
    let is_read: Vec<bool> = scatter::reads(program);
    let scattered: Vec<Option<Scalar>> = scatter::scattered(program, &is_read);
    let disjoint_with_copies: bool =
        (0..program.views.len()).all(|view| scattered[view].is_some() || survey.is_disjoint(view));
    survey.scope(&program.epilogue);

    let Survey { terms, mut obligations, covered, covers_native, mut loops, .. } = survey;
    let indices = loops.iter_mut().flat_map(|nested| &mut nested.indices).map(|(_, range)| range);
    let nested: NestedLoops = NestedLoops { nodes: prune(terms.nodes.items.clone(), indices.collect()), loops };
    let nodes: Vec<Node> = prune(terms.nodes.items, obligations.iter_mut().map(|each| &mut each.index).collect());
    Analysis { nodes, obligations, nested, covered, covers_native, disjoint, disjoint_with_copies, scattered, is_read }
}

fn diverges(statements: &[Statement]) -> bool {
    matches!(statements.last(), Some(Statement::Break(_) | Statement::Fault(..)))
}

impl Survey<'_> {
    fn point(&mut self, ty: Scalar, dimension: usize) -> TermId {
        let range: NodeId = self.terms.node(Node::Point(ty, dimension));
        self.terms.term(Term::Point(dimension, range))
    }

    fn unknown(&mut self, ty: Scalar) -> TermId {
        let range: NodeId = self.terms.node(Node::Any(if ty.is_float() { Scalar::U64 } else { ty }));
        self.terms.opaque(range)
    }

    fn term(&mut self, expr: &Expr) -> TermId {
        if let Some(value) = expr.integer() {
            return self.terms.invariant(Node::Fixed(value));
        }
        if expr.ty.is_float() || expr.kind.operands().iter().any(|operand| operand.ty.is_float()) {
            return self.unknown(expr.ty);
        }
        let term: Term = match &*expr.kind {
            Kind::Variable(var) if !self.program.variables[var.0].mutable => {
                let value: TermId = self.values[var.0].unwrap_or_else(|| self.unknown(expr.ty));
                return *self.values[var.0].insert(value);
            }
            Kind::Argument(word) => match word.integer() {
                Some(word) => return self.terms.invariant(Node::Argument(expr.ty, word as usize)),
                None => return self.unknown(expr.ty),
            },
            Kind::Extent(view, dimension) => return self.terms.invariant(Node::Extent(*view, *dimension)),
            Kind::Query(Query::LeagueRank) => return self.point(Scalar::U64, 0),
            Kind::Query(query) if *query != Query::OnDevice => return self.terms.invariant(Node::Query(*query)),
            Kind::Unary(UnaryOp::Not, operand) if expr.ty == Scalar::Bool => Term::Not(self.term(operand)),
            Kind::Binary(op, a, b) => Term::Binary(expr.ty, *op, self.term(a), self.term(b)),
            Kind::Cast(operand) => Term::Cast(operand.ty, expr.ty, self.term(operand)),
            Kind::Select(condition, then, otherwise) => {
                let condition: TermId = self.term(condition);
                let [then, otherwise]: [NodeId; 2] = [(true, then), (false, otherwise)]
                    .map(|(truth, arm)| self.assuming(condition, truth, |this| this.range(arm)));
                let range: NodeId = self.terms.node(Node::Either(then, otherwise));
                return self.terms.opaque(range);
            }
            _ => return self.unknown(expr.ty),
        };
        self.terms.term(term)
    }

    fn range(&mut self, expr: &Expr) -> NodeId {
        let term: TermId = self.term(expr);
        self.terms.range(term)
    }

    fn assuming<T>(&mut self, condition: TermId, truth: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        let facts: usize = self.terms.fact_count();
        self.terms.assume(condition, truth);
        let result: T = inside(self);
        self.terms.forget(facts);
        result
    }

    fn scope(&mut self, statements: &[Statement]) {
        let facts: usize = self.terms.fact_count();
        statements.iter().for_each(|statement| self.statement(statement));
        self.terms.forget(facts);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign(var, None, value) if !self.program.variables[var.0].mutable && !value.ty.is_float() => {
                self.assign(*var, value)
            }
            Statement::Locate(locate) => self.locate(locate),
            Statement::If(condition, then, otherwise) => {
                let condition: TermId = self.term(condition);
                self.assuming(condition, true, |this| this.scope(then));
                self.assuming(condition, false, |this| this.scope(otherwise));
                if diverges(then) != diverges(otherwise) {
                    self.terms.assume(condition, diverges(otherwise));
                }
                return;
            }
            Statement::For(index, start, end, _) => _ = self.count(*index, start, end),
            Statement::Nested(level, bounds, nested) => {
                let index = |(index, (start, end)): (&Var, &(Expr, Expr))| (start.ty, self.count(*index, start, end));
                let indices: Vec<(Scalar, NodeId)> = nested.indices.iter().zip(bounds).map(index).collect();
                self.loops.push(NestedLoop { level: *level, indices });
            }
            _ => {}
        }
        statement.children().into_iter().for_each(|inner| self.scope(inner));
    }

    fn assign(&mut self, var: Var, value: &Expr) {
        if self.assignments[var.0] == 1 {
            self.values[var.0] = Some(self.term(value));
            return;
        }
        // The paths into a merge all come before any use of it.
        let mut range: NodeId = self.range(value);
        if let Some(earlier) = self.values[var.0] {
            let node: Node = Node::Either(self.terms.range(earlier), range);
            range = self.terms.node(node);
        }
        self.values[var.0] = Some(self.terms.opaque(range));
    }

    /// Gives the range of a loop's index.
    fn count(&mut self, index: Var, start: &Expr, end: &Expr) -> NodeId {
        let span: Node = Node::Span(self.range(start), self.range(end));
        let range: NodeId = self.terms.node(span);
        self.values[index.0] = Some(self.terms.opaque(range));
        range
    }

    fn locate(&mut self, locate: &Locate) {
        let indices: Vec<TermId> = locate.indices.iter().map(|index| self.term(index)).collect();
        let ranges: Vec<NodeId> = indices.iter().map(|&index| self.terms.range(index)).collect();
        self.accesses[locate.view].push(indices);
        if locate.always_checked {
            return;
        }
        if !ranges.iter().all(|&range| self.terms.bounded[range]) {
            self.covers_native = false;
            return;
        }
        self.covered.insert(locate.offset);
        for (dimension, index) in ranges.into_iter().enumerate() {
            let obligation: Obligation = Obligation { index, view: locate.view, dimension };
            if !self.obligations.contains(&obligation) {
                self.obligations.push(obligation);
            }
        }
    }

    /// Each outer index must stand, one to one, in some position that is the same in every access.
    fn is_disjoint(&self, view: usize) -> bool {
        let (parameter, accesses) = (&self.program.views[view], &self.accesses[view]);
        let Some(first) = accesses.first().filter(|_| parameter.written && !parameter.scratch) else {
            return true;
        };
        let rank: usize = if self.program.is_team { 1 } else { self.program.outer.indices.len() };
        (0..rank).all(|dimension| {
            first.iter().enumerate().any(|(position, &term)| {
                self.terms.dependence[term] == Dependence::OneToOne(dimension)
                    && accesses.iter().all(|access| access[position] == term)
            })
        })
    }
}
