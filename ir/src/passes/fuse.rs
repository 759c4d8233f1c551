//! Makes one program of two that run over the same range, one after the other.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{cut_divisions, hide_counters, remove_unused, reuse_values};
use crate::analysis::Analysis;
use crate::expr::{Expr, Kind};
use crate::id::{IdAllocator, Label, StatementId, Var};
use crate::op::BinaryOp;
use crate::program::{Cause, Program};
use crate::rewrite::{Rewriter, rewrite_expr, rewrite_program, rewrite_statement};
use crate::statement::{Block, Locate, Statement, walk};

/// Where the second program's arguments are among those of the fused one, which start with the first program's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sharing {
    /// The position of each view. One that the first program lacks takes the next free position. Views at different
    /// positions share no element, unless neither is written.
    pub views: Vec<usize>,
    /// The position of its first word. The others follow.
    pub first_word: usize,
    /// Some of its own words, each with the position of an earlier one that is always equal.
    pub equal_words: Vec<(usize, usize)>,
}

/// The program in which each item runs `first` and then `second`, if that has the result of running all of `first`
/// before any of `second`. Their reports follow each other.
///
/// Both are over ranges, print nothing and have no atomics, and `first` is a `parallel_for`. If not, there is no result.
pub fn fuse(first: &Program, second: &Program, sharing: &Sharing) -> Option<Program> {
    let index_types =
        |program: &Program| Vec::from_iter(program.outer.indices.iter().map(|var| program.variables[var.0].ty));
    if !is_plain(first) || !is_plain(second) || first.outer.fold.is_some() || index_types(first) != index_types(second)
    {
        return None;
    }
    let (mut fused, mut second) = (first.clone(), second.clone());
    let indices = second.outer.indices.iter().copied().zip(first.outer.indices.iter().copied()).collect();
    let mut renumberer = Renumberer { first, sharing, indices, ids: &mut fused.ids, labels: HashMap::new() };
    rewrite_program(&mut renumberer, &mut second);
    for report in &mut second.reports {
        if let Cause::ViewIndex(view) = &mut report.cause {
            *view = sharing.views[*view];
        }
    }

    let (ours, theirs) = (accessed(first, first.parts()), accessed(&second, second.parts()));
    // A prologue runs before any item, and an epilogue after all.
    let outside = &accessed(first, [&first.prologue]) | &accessed(&second, [&second.prologue, &second.epilogue]);
    for (view, &position) in second.views.into_iter().zip(&sharing.views) {
        match fused.views.get_mut(position) {
            Some(known) => known.written |= view.written,
            None => fused.views.push(view),
        }
    }
    fused.variables.extend(second.variables);
    fused.tables.extend(second.tables);
    fused.reports.extend(second.reports);
    fused.functions.extend(second.functions);
    fused.prologue.extend(second.prologue);
    fused.outer.body.extend(second.outer.body);
    (fused.outer.fold, fused.epilogue, fused.result) = (second.outer.fold, second.epilogue, second.result);
    // A load that takes its own item's store would miss a later store of another item.
    let loaded = loaded(&fused);
    reuse_values(&mut fused);
    remove_unused(&mut fused);
    // The target's compiler can now follow values from one program into the other.
    hide_counters(&mut fused);
    cut_divisions(&mut fused);

    let analysis = Analysis::of(&fused);
    let is_safe = |&view: &usize| {
        let is_only_overwritten = || !loaded.contains(&view) && is_always_overwritten(&fused, view);
        !fused.views[view].written
            || (!outside.contains(&view) && (analysis.is_disjoint(view) || is_only_overwritten()))
    };
    ours.intersection(&theirs).all(is_safe).then_some(fused)
}

fn is_plain(program: &Program) -> bool {
    let mut has_atomics = false;
    program.walk(&mut |statement| has_atomics |= matches!(statement, Statement::Atomic { .. }));
    let has_scratch = program.views.iter().any(|view| view.scratch);
    !(has_atomics || has_scratch || program.is_team || program.outer.scan().is_some()) && program.messages.is_empty()
}

/// The views that some parts of a program, or any of its functions, reach.
fn accessed<'a>(program: &'a Program, parts: impl IntoIterator<Item = &'a Block>) -> HashSet<usize> {
    let mut views = HashSet::new();
    for block in parts.into_iter().chain(program.functions.iter().map(|function| &function.body)) {
        walk(block, &mut |statement| views.extend(statement.location().map(|location| location.view)));
    }
    views
}

fn loaded(program: &Program) -> HashSet<usize> {
    let mut views = HashSet::new();
    program.walk(&mut |statement| {
        if let Statement::Load { location, .. } = statement {
            views.insert(location.view);
        }
    });
    views
}

/// Whether every item stores to one element of a view, wherever that is, and does nothing else with the view. Items that
/// meet there have raced in the program that stores last, so they cannot tell in which order the others ran.
fn is_always_overwritten(program: &Program, view: usize) -> bool {
    let element = |statement: &Statement| statement.location().filter(|at| at.view == view).map(|at| at.element);
    let stores = program.outer.body.iter().filter(|statement| matches!(statement, Statement::Store { .. }));
    let (stored, mut accesses): (Vec<_>, usize) = (stores.filter_map(element).collect(), 0);
    program.walk(&mut |statement| accesses += usize::from(element(statement).is_some()));
    accesses == stored.len() && stored.iter().all(|&element| element == stored[0])
}

/// Gives all that the second program numbers its place in the fused one.
struct Renumberer<'a> {
    first: &'a Program,
    sharing: &'a Sharing,
    indices: HashMap<Var, Var>,
    ids: &'a mut IdAllocator,
    labels: HashMap<Label, Label>,
}

impl Rewriter for Renumberer<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Locate(Locate { view, report, .. }) => {
                (*view, *report) = (self.sharing.views[*view], *report + self.first.reports.len());
            }
            Statement::Load { location, .. } | Statement::Store { location, .. } => {
                location.view = self.sharing.views[location.view];
            }
            Statement::Fault { report, .. } => *report += self.first.reports.len(),
            Statement::Call { function, .. } => function.0 += self.first.functions.len(),
            _ => {}
        }
        rewrite_statement(self, statement);
    }

    fn expr(&mut self, expr: &mut Expr) {
        rewrite_expr(self, expr);
        match Arc::make_mut(&mut expr.kind) {
            Kind::Argument(word) => {
                let equal = self.sharing.equal_words.iter().find(|&&(own, _)| word.integer() == Some(own as i128));
                let moved = || word.clone().with(BinaryOp::Add, self.sharing.first_word as i128);
                *word = equal.map_or_else(moved, |&(_, earlier)| Expr::index(earlier));
            }
            Kind::Table { table, .. } => *table += self.first.tables.len(),
            Kind::Extent { view, .. } => *view = self.sharing.views[*view],
            _ => {}
        }
        expr.size = expr.kind.size();
    }

    fn var(&mut self, var: &mut Var) {
        *var = self.indices.get(var).copied().unwrap_or(Var(var.0 + self.first.variables.len()));
    }

    fn label(&mut self, label: &mut Label) {
        *label = *self.labels.entry(*label).or_insert_with(|| self.ids.label());
    }

    fn statement_id(&mut self, id: &mut StatementId) {
        *id = self.ids.statement();
    }
}
