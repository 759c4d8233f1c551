//! Which elements a thread loads or stores in wide chunks, through a copy of its own.

use std::collections::{BTreeSet, HashMap};

use einkorn_ir::c::Access;
use einkorn_ir::{Block, Expr, Kind, Program, Statement, StatementId, Var, walk};

use super::{Placement, Specialization};
use crate::tuning::{LONGEST_UNROLLED, MOST_WIDE_CHUNKS, MOST_WIDE_STEPS};

/// The widest load or store.
const WIDEST: usize = 16;

/// An element's loads, or its stores.
#[derive(Clone, Copy)]
pub struct Span {
    /// The first and the last statement that has any, of those in the block that finds the element.
    pub first: StatementId,
    /// See `first`.
    pub last: StatementId,
    /// A bit for each chunk that they reach.
    pub chunks: u64,
}

/// How one element is reached.
#[derive(Clone, Copy)]
pub struct Wide {
    /// The element's view.
    pub view: usize,
    /// The size of a chunk.
    pub chunk_bytes: usize,
    /// If given, the chunks are loaded together, before the first load.
    pub loads: Option<Span>,
    /// If given, the chunks are stored together, after the last store. The stores fill each of them.
    pub stores: Option<Span>,
}

/// The elements that are worth reaching in chunks, by the variable that holds the place of each.
#[derive(Default)]
pub struct WideElements {
    wide: HashMap<Var, Wide>,
    /// The elements whose loads or stores start or end at each statement, in a fixed order.
    at: HashMap<StatementId, Vec<Var>>,
}

impl WideElements {
    /// Finds those of a program.
    pub fn of(program: &Program, specialization: &Specialization) -> Self {
        let (wide, mut at) = (wide_elements(program, specialization), HashMap::<_, Vec<_>>::new());
        for (&element, Wide { loads, stores, .. }) in &wide {
            let ids = loads.iter().chain(stores).flat_map(|span| [span.first, span.last]);
            ids.for_each(|id| at.entry(id).or_default().push(element));
        }
        for elements in at.values_mut() {
            elements.sort_unstable();
            elements.dedup();
        }
        Self { wide, at }
    }

    /// The loads or the stores of an element, if they go to a copy.
    pub fn span(&self, element: Var, access: Access) -> Option<(Wide, Span)> {
        let wide = *self.wide.get(&element)?;
        Some((wide, if access == Access::Load { wide.loads } else { wide.stores }?))
    }

    /// The spans of the elements of which some span starts or ends at a statement.
    pub fn spans_at(&self, id: StatementId, access: Access) -> Vec<(Var, Wide, Span)> {
        let elements = self.at.get(&id).into_iter().flatten();
        elements.filter_map(|&element| self.span(element, access).map(|(wide, span)| (element, wide, span))).collect()
    }

    /// Whether a loop's body indexes into a copy. The loop must then be unrolled for the copy to be in registers.
    pub fn is_reached_by_index(&self, body: &[Statement]) -> bool {
        let mut reaches = false;
        walk(body, &mut |statement| {
            reaches |= statement
                .location()
                .is_some_and(|at| self.wide.contains_key(&at.element) && at.byte.integer().is_none());
        });
        reaches
    }
}

fn wide_elements(program: &Program, specialization: &Specialization) -> HashMap<Var, Wide> {
    let mut found = HashMap::new();
    for block in program.functions.iter().map(|function| &function.body).chain(program.parts()) {
        search(program, specialization, block, &mut found);
    }
    found
}

fn search(program: &Program, specialization: &Specialization, block: &Block, found: &mut HashMap<Var, Wide>) {
    let statements: Vec<_> = block.with_ids().collect();
    let mut last_uses = HashMap::new();
    for (position, (_, statement)) in statements.iter().enumerate() {
        walk(std::slice::from_ref(statement), &mut |inner| {
            last_uses.extend(inner.location().map(|at| (at.element, position)))
        });
    }
    for (position, (_, statement)) in statements.iter().enumerate() {
        statement.children().into_iter().for_each(|inner| search(program, specialization, inner, found));
        let Statement::Locate(locate) = statement else { continue };
        let (view, parameter) = (specialization.views[locate.view], &program.views[locate.view]);
        let chunk_bytes = usize::from(view.align).min(WIDEST);
        let is_small = parameter.element_bytes <= MOST_WIDE_CHUNKS * chunk_bytes;
        let last = last_uses.get(&locate.offset).filter(|_| view.placement == Placement::Device && !parameter.is_split);
        if let Some(&last) = last.filter(|_| chunk_bytes >= size_of::<u32>() && is_small) {
            let (words, loads, stores) = Default::default();
            let mut trace =
                Trace { program, element: locate.offset, view: locate.view, words, steps: 0, loads, stores };
            let uses = statements.get(position + 1..=last).unwrap_or_default();
            found.extend(trace.wide(uses, chunk_bytes).map(|wide| (locate.offset, wide)));
        }
    }
}

/// The loads or the stores of one element.
#[derive(Default)]
struct Accesses {
    statements: Option<(StatementId, StatementId)>,
    bytes: BTreeSet<usize>,
    /// The first byte of each scalar.
    scalars: BTreeSet<usize>,
    /// Since the first of them, something has happened that they must not be moved past.
    is_interrupted: bool,
    /// Another of them has followed that.
    must_stay: bool,
}

/// Follows the accesses to one element, through loops of constant length.
struct Trace<'a> {
    program: &'a Program,
    element: Var,
    view: usize,
    /// The words of the variables that are known.
    words: HashMap<Var, u64>,
    steps: usize,
    loads: Accesses,
    stores: Accesses,
}

impl Trace<'_> {
    fn wide(&mut self, statements: &[(StatementId, &Statement)], chunk_bytes: usize) -> Option<Wide> {
        statements.iter().try_for_each(|&(id, statement)| self.follow(id, statement))?;
        let span = |accesses: &Accesses| {
            let (first, last) = accesses.statements.filter(|_| !accesses.must_stay)?;
            let chunks = accesses.bytes.iter().fold(0u64, |chunks, byte| chunks | 1 << (byte / chunk_bytes));
            ((chunks.count_ones() as usize) < accesses.scalars.len()).then_some(Span { first, last, chunks })
        };
        let fills = |span: &Span| span.chunks.count_ones() as usize * chunk_bytes == self.stores.bytes.len();
        let (loads, stores) = (span(&self.loads), span(&self.stores).filter(fills));
        loads.or(stores).map(|_| Wide { view: self.view, chunk_bytes, loads, stores })
    }

    /// Fails unless each access to the element always happens, at a known place. `id` is that of the outermost statement.
    fn follow(&mut self, id: StatementId, statement: &Statement) -> Option<()> {
        self.steps += 1;
        if self.steps > MOST_WIDE_STEPS {
            return None;
        }
        let (mut is_used, mut meets_load, mut meets_store) = (false, false, false);
        walk(std::slice::from_ref(statement), &mut |inner| match inner.location().filter(|at| at.view == self.view) {
            Some(location) if location.element == self.element => is_used = true,
            Some(_) => (meets_load, meets_store) = (meets_load || !matches!(inner, Statement::Load { .. }), true),
            None => match inner {
                Statement::Call { .. } | Statement::Nested { .. } => (meets_load, meets_store) = (true, true),
                _ => meets_store |= matches!(inner, Statement::Break(_)),
            },
        });
        let (location, bytes, is_load) = match statement {
            Statement::For { index, start, end, body } if is_used && !meets_store => {
                let (start, end) = (start.integer()?, end.integer()?);
                (end - start <= LONGEST_UNROLLED as i128).then_some(())?;
                return (start..end).try_for_each(|turn| {
                    self.words.insert(*index, turn as u64);
                    body.iter().try_for_each(|inner| self.follow(id, inner))
                });
            }
            Statement::Load { var, location } if is_used => (location, self.program.variables[var.0].ty.bytes(), true),
            Statement::Store { location, value } if is_used => (location, value.ty.bytes(), false),
            _ if is_used => return None,
            _ => {
                if let Statement::Assign { var, index: None, value } = statement {
                    match self.word(value).filter(|_| !self.program.variables[var.0].mutable) {
                        Some(word) => _ = self.words.insert(*var, word),
                        None => _ = self.words.remove(var),
                    }
                }
                self.loads.is_interrupted |= meets_load && self.loads.statements.is_some();
                self.stores.is_interrupted |= meets_store && self.stores.statements.is_some();
                return Some(());
            }
        };
        let first = self.word(&location.byte)? as usize;
        let is_inside = first.checked_add(bytes)? <= self.program.views[self.view].element_bytes;
        // A load of what has been stored would have to come from the other copy.
        (is_inside && !(is_load && self.stores.bytes.range(first..first + bytes).next().is_some())).then_some(())?;
        let accesses = if is_load { &mut self.loads } else { &mut self.stores };
        accesses.statements = Some((accesses.statements.map_or(id, |(first, _)| first), id));
        accesses.bytes.extend(first..first + bytes);
        accesses.scalars.insert(first);
        accesses.must_stay |= accesses.is_interrupted;
        Some(())
    }

    fn word(&self, expr: &Expr) -> Option<u64> {
        match &*expr.kind {
            _ if expr.ty.is_float() => None,
            Kind::Constant(word) => Some(*word),
            Kind::Variable(var) => self.words.get(var).copied(),
            Kind::Cast(operand) => Some(expr.ty.truncate(self.word(operand)?)),
            Kind::Binary { op, left, right } => op.apply(left.ty, self.word(left)?, self.word(right)?),
            _ => None,
        }
    }
}
