//! The walk over a program.

use std::collections::HashSet;
use std::ops::Range;

use super::intervals::{Node, NodeId, prune};
use super::reach::{NestedLoop, NestedLoops};
use super::terms::{Dependence, Interner, Term, TermId, Terms};
use super::widths::{Narrowable, Widths, half_of, wide_operands};
use super::{Analysis, Obligation, Phases, scatter, sums};
use crate::expr::{Expr, Kind, Query};
use crate::id::{StatementId, Var};
use crate::op::UnaryOp;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::statement::{Block, Locate, Statement, walk};

struct Analyzer<'a> {
    program: &'a Program,
    terms: Terms,
    /// How many statements set each variable.
    assignments: Vec<usize>,
    values: Vec<Option<TermId>>,
    obligations: Interner<Obligation>,
    loops: Vec<NestedLoop>,
    narrowable: Vec<Narrowable>,
    covered: HashSet<Var>,
    /// The indices of each access to each view.
    accesses: Vec<Vec<Vec<TermId>>>,
}

pub(super) fn analyze(program: &Program) -> Analysis {
    let mut analyzer = Analyzer {
        program,
        terms: Terms::default(),
        assignments: vec![0; program.variables.len()],
        values: vec![None; program.variables.len()],
        obligations: Interner::default(),
        loops: Vec::new(),
        narrowable: Vec::new(),
        covered: HashSet::new(),
        accesses: vec![Vec::new(); program.views.len()],
    };
    program.walk(&mut |statement| statement.targets().iter().for_each(|var| analyzer.assignments[var.0] += 1));
    program.functions.iter().for_each(|function| analyzer.function(&function.body));
    analyzer.scope(&program.prologue);
    for (axis, index) in program.outer.indices.iter().enumerate() {
        analyzer.values[index.0] = Some(analyzer.point(program.variables[index.0].ty, axis));
    }
    program.outer.parts().into_iter().for_each(|part| analyzer.scope(part));
    let disjoint_views: Vec<_> = (0..program.views.len()).map(|view| analyzer.is_disjoint(view)).collect();
    let scattered = scatter::scattered(program);
    analyzer.scope(&program.epilogue);

    let Analyzer { terms, obligations, covered, mut loops, mut narrowable, .. } = analyzer;
    let mut obligations = obligations.items;
    let indices = loops.iter_mut().flat_map(|nested| &mut nested.indices).map(|(_, range)| range);
    let nested = NestedLoops { nodes: prune(terms.nodes.items.clone(), indices.collect()), loops };
    let operands = narrowable.iter_mut().flat_map(|each| &mut each.operands).map(|(_, range)| range);
    let widths = Widths { nodes: prune(terms.nodes.items.clone(), operands.collect()), statements: narrowable };
    let nodes = prune(terms.nodes.items, obligations.iter_mut().map(|each| &mut each.index).collect());
    Analysis {
        nodes,
        obligations,
        nested,
        widths,
        disjoint: disjoint_views.iter().all(|&is_disjoint| is_disjoint),
        disjoint_views,
        phases: Phases::of(program),
        faults: faults(program, &covered),
        covered,
        scattered,
        summed: sums::summed(program),
    }
}

fn faults(program: &Program, covered: &HashSet<Var>) -> [bool; 2] {
    let [mut proved, mut checked] = [false; 2];
    program.walk(&mut |statement| match statement {
        Statement::Fault { .. } => (proved, checked) = (true, true),
        Statement::Locate(locate) if !locate.indices.is_empty() => {
            proved |= !covered.contains(&locate.offset);
            checked = true;
        }
        _ => {}
    });
    [proved, checked]
}

fn diverges(statements: &[Statement]) -> bool {
    matches!(statements.last(), Some(Statement::Break(_) | Statement::Fault { .. }))
}

impl Analyzer<'_> {
    fn point(&mut self, ty: Scalar, axis: usize) -> TermId {
        let range = self.terms.node(Node::Point(ty, axis));
        self.terms.term(Term::Point(axis, range))
    }

    fn unknown(&mut self, ty: Scalar) -> TermId {
        let range = self.terms.node(Node::Any(if ty.is_float() { Scalar::U64 } else { ty }));
        self.terms.unknown_in(range)
    }

    fn term(&mut self, expr: &Expr) -> TermId {
        if let Some(value) = expr.integer() {
            return self.terms.invariant(Node::Fixed(value));
        }
        if expr.ty.is_float() || expr.kind.operands().iter().any(|operand| operand.ty.is_float()) {
            return self.unknown(expr.ty);
        }
        let term = match &*expr.kind {
            Kind::Variable(var) if !self.program.variables[var.0].mutable => {
                let value = self.values[var.0].unwrap_or_else(|| self.unknown(expr.ty));
                return *self.values[var.0].insert(value);
            }
            Kind::Argument(word) => match word.integer() {
                Some(word) => return self.terms.invariant(Node::Argument(expr.ty, word as usize)),
                None => return self.unknown(expr.ty),
            },
            Kind::Extent { view, axis } => return self.terms.invariant(Node::Extent(*view, *axis)),
            Kind::Query(Query::LeagueRank) => return self.point(Scalar::U64, 0),
            Kind::Query(query) if *query != Query::OnDevice => return self.terms.invariant(Node::Query(*query)),
            Kind::Unary { op: UnaryOp::Not, operand } if expr.ty == Scalar::Bool => Term::Not(self.term(operand)),
            Kind::Binary { op, left, right } => Term::Binary(expr.ty, *op, self.term(left), self.term(right)),
            Kind::Opaque(operand) => return self.term(operand),
            Kind::Cast(operand) => Term::Cast(operand.ty, expr.ty, self.term(operand)),
            Kind::Select { condition, then, otherwise } => {
                let condition = self.term(condition);
                let [then, otherwise] = [(true, then), (false, otherwise)]
                    .map(|(truth, arm)| self.assuming(condition, truth, |this| this.range(arm)));
                let range = self.terms.node(Node::Either(then, otherwise));
                return self.terms.unknown_in(range);
            }
            _ => return self.unknown(expr.ty),
        };
        self.terms.term(term)
    }

    fn range(&mut self, expr: &Expr) -> NodeId {
        let term = self.term(expr);
        self.terms.range(term)
    }

    fn assuming<T>(&mut self, condition: TermId, truth: bool, inside: impl FnOnce(&mut Self) -> T) -> T {
        let facts = self.terms.fact_count();
        self.terms.assume(condition, truth);
        let result = inside(self);
        self.terms.forget(facts);
        result
    }

    /// Takes each access to be anywhere in its view.
    fn function(&mut self, body: &[Statement]) {
        walk(body, &mut |statement| {
            if let Statement::Locate(locate) = statement {
                let indices = locate.indices.iter().map(|_| self.unknown(Scalar::U64)).collect();
                self.accesses[locate.view].push(indices);
            }
        });
    }

    fn scope(&mut self, statements: &Block) {
        let facts = self.terms.fact_count();
        for (id, statement) in statements.with_ids() {
            self.note_widths(id, statement);
            self.statement(statement);
        }
        self.terms.forget(facts);
    }

    fn note_widths(&mut self, id: StatementId, statement: &Statement) {
        let mut wide = Vec::new();
        for expr in statement.exprs() {
            expr.walk(&mut |node| wide.extend(wide_operands(node).into_iter().flatten()));
        }
        if let Statement::For { start, end, .. } = statement {
            wide.extend(half_of(start.ty).into_iter().flat_map(|_| [start, end]));
        }
        if wide.iter().any(|operand| operand.integer().is_none()) {
            let operands: Vec<_> = wide.into_iter().map(|operand| (operand.ty, self.range(operand))).collect();
            if operands.iter().all(|&(_, range)| self.terms.bounded[range]) {
                self.narrowable.push(Narrowable { id, operands });
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign { var, index: None, value } if self.is_tracked(*var) => {
                let value = self.term(value);
                self.set(*var, value);
            }
            Statement::Load { .. } | Statement::Atomic { .. } | Statement::Call { .. } => {
                for &var in statement.targets() {
                    if self.is_tracked(var) {
                        let value = self.unknown(self.program.variables[var.0].ty);
                        self.set(var, value);
                    }
                }
            }
            Statement::Locate(locate) => self.locate(locate),
            Statement::If { condition, then, otherwise } => {
                let condition = self.term(condition);
                self.assuming(condition, true, |this| this.scope(then));
                self.assuming(condition, false, |this| this.scope(otherwise));
                if diverges(then) != diverges(otherwise) {
                    self.terms.assume(condition, diverges(otherwise));
                }
                return;
            }
            Statement::For { index, start, end, .. } => _ = self.count(*index, start, end),
            Statement::Nested { level, bounds, parallel } => {
                let index =
                    |(index, Range { start, end }): (&Var, &Range<Expr>)| (start.ty, self.count(*index, start, end));
                let indices = parallel.indices.iter().zip(bounds).map(index).collect();
                self.loops.push(NestedLoop { level: *level, indices });
            }
            _ => {}
        }
        statement.children().into_iter().for_each(|inner| self.scope(inner));
    }

    fn is_tracked(&self, var: Var) -> bool {
        let variable = &self.program.variables[var.0];
        !variable.mutable && !variable.ty.is_float()
    }

    fn set(&mut self, var: Var, value: TermId) {
        if self.assignments[var.0] == 1 && !self.terms.is_deep(value) {
            self.values[var.0] = Some(value);
            return;
        }
        // The paths into a merge all come before any use of it.
        let mut range = self.terms.range(value);
        if let Some(earlier) = self.values[var.0] {
            let node = Node::Either(self.terms.range(earlier), range);
            range = self.terms.node(node);
        }
        self.values[var.0] = Some(self.terms.unknown_in(range));
    }

    /// Gives the range of a loop's index.
    fn count(&mut self, index: Var, start: &Expr, end: &Expr) -> NodeId {
        let span = Node::Span(self.range(start), self.range(end));
        let range = self.terms.node(span);
        self.values[index.0] = Some(self.terms.unknown_in(range));
        range
    }

    fn locate(&mut self, locate: &Locate) {
        let indices: Vec<_> = locate.indices.iter().map(|index| self.term(index)).collect();
        let ranges: Vec<_> = indices.iter().map(|&index| self.terms.range(index)).collect();
        self.accesses[locate.view].push(indices);
        if !ranges.iter().all(|&range| self.terms.bounded[range]) {
            return;
        }
        self.covered.insert(locate.offset);
        for (axis, index) in ranges.into_iter().enumerate() {
            self.obligations.add(Obligation { index, view: locate.view, axis });
        }
    }

    /// Whether no two iterations touch one element of a view. For each outer index, some axis must have the same
    /// one-to-one function of it in every access.
    fn is_disjoint(&self, view: usize) -> bool {
        let (parameter, accesses) = (&self.program.views[view], &self.accesses[view]);
        let Some(first) = accesses.first().filter(|_| parameter.written && !parameter.scratch) else {
            return true;
        };
        let rank = if self.program.is_team { 1 } else { self.program.outer.indices.len() };
        (0..rank).all(|axis| {
            first.iter().enumerate().any(|(position, &term)| {
                self.terms.dependence[term] == Dependence::OneToOne(axis)
                    && accesses.iter().all(|access| access[position] == term)
            })
        })
    }
}
