//! What led to a fault: the calls of the user's functions, and the iteration.
//!
//! Inlined calls are known from the check that failed. A helper that stays a call is told the way that led to it, by a
//! number: each function numbers itself 0, and gives each of its calls as many numbers as the callee has used.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use einkorn_ir::{BinaryOp, Cause, Expr, Kind, Query, Report, Scalar, Trace, Var};

use super::value::Val;
use super::{Argument, Flow, Lowering};
use crate::{Site, faults};

/// A function's name, and where it was called.
type Call = (&'static str, &'static str);

#[derive(Default)]
pub(super) struct Tracing {
    pub(super) argument: Option<Argument>,
    pub(super) position: Position,
    /// The ways from the kernel itself, once it is lowered.
    ways: Arc<OnceLock<Ways>>,
    traces: HashMap<(Vec<Call>, bool, bool), &'static Traced>,
}

/// Where the code that is being lowered runs.
#[derive(Default)]
pub(super) struct Position {
    /// The calls since the start of the kernel, or of the helper that stays a call. The innermost is last.
    pub(super) calls: Vec<Call>,
    /// The index as words, unless this is outside the launch's loop.
    iteration: Option<Vec<Expr>>,
    /// In a helper that stays a call, the number of the way to it.
    way: Option<Expr>,
    onward: Ways,
}

/// The calls that stay calls in one function.
#[derive(Debug, Default)]
pub(super) struct Ways {
    /// For each, its first number, its text, and the callee's own.
    calls: Vec<(u64, String, Arc<Ways>)>,
    highest: u64,
}

#[derive(Debug)]
struct Traced {
    inlined: String,
    /// With these, the last word is the number of a way.
    ways: Option<Arc<OnceLock<Ways>>>,
    iteration: Option<Argument>,
}

impl Trace for Traced {
    fn words(&self) -> usize {
        let rank = |argument| if let Argument::Indices(_, rank) = argument { rank } else { 1 };
        self.iteration.map_or(0, rank) + usize::from(self.ways.is_some())
    }

    fn describe(&self, mut words: &[u64]) -> String {
        let mut outer = String::new();
        if let Some(mut ways) = self.ways.as_ref().and_then(|ways| ways.get()) {
            let mut way = *words.split_off_last().expect("the way has a word");
            while let Some((first, text, callee)) = ways.calls.iter().rfind(|call| call.0 <= way) {
                outer.insert_str(0, text);
                (way, ways) = (way - first, callee);
            }
        }
        let index = |ty: Scalar, word: u64| if ty.is_signed() { i128::from(word as i64) } else { word.into() };
        let iteration = self.iteration.map(|argument| match argument {
            Argument::Index(ty) => faults::iteration(index(ty, words[0])),
            Argument::Indices(ty, _) => {
                faults::iteration(words.iter().map(|&word| index(ty, word)).collect::<Vec<_>>())
            }
            Argument::Team => faults::team(words[0] as usize),
        });
        format!("{}{outer}{}", self.inlined, iteration.unwrap_or_default())
    }
}

impl Position {
    pub(super) fn is_in_iteration(&self) -> bool {
        self.iteration.is_some()
    }

    fn text(&self) -> String {
        self.calls.iter().rev().map(|(name, location)| faults::called(name, location)).collect()
    }

    /// The operands that a fault here has for its trace.
    pub(super) fn words(&self) -> Vec<Expr> {
        self.iteration.iter().flatten().chain(&self.way).cloned().collect()
    }

    /// The `words` for a helper that is called from here, and that has these ways.
    pub(super) fn call(&mut self, callee: &Arc<Ways>) -> Vec<Expr> {
        let first = self.onward.highest.saturating_add(1);
        self.onward.highest = first.saturating_add(callee.highest);
        self.onward.calls.push((first, self.text(), callee.clone()));
        let way = self.way.clone().unwrap_or(Expr::index(0)).binary(BinaryOp::Add, Expr::word(Scalar::U64, first));
        self.iteration.iter().flatten().cloned().chain([way]).collect()
    }
}

impl Tracing {
    pub(super) fn finish(&mut self) {
        self.ways.get_or_init(|| std::mem::take(&mut self.position.onward));
    }
}

impl Lowering {
    /// Calls `kernel` as the iteration for `index`.
    pub(super) fn iteration(&mut self, index: &Val, kernel: &Val, argument: &Val) -> Flow<Val> {
        let indices = match index.innermost()? {
            Val::Team => vec![Val::Scalar(Expr::new(Query::LeagueRank.ty(), Kind::Query(Query::LeagueRank)))],
            array if array.len().is_ok() => array.parts()?,
            number => vec![number],
        };
        let words =
            indices.iter().map(|index| self.number(index).map(|index| self.share("iteration", index.to_word())));
        let words = words.collect::<Flow<_>>()?;
        let outer = self.tracing.position.iteration.replace(words);
        let result = self.call_kernel(kernel, argument);
        self.tracing.position.iteration = outer;
        result
    }

    /// Runs `lower` as the inside of a helper that stays a call, and gives it the parameters for that helper's trace.
    pub(super) fn in_helper<T>(&mut self, lower: impl FnOnce(&mut Self, &[Var]) -> T) -> (T, Arc<Ways>) {
        let indices = self.tracing.position.iteration.as_ref().map(Vec::len);
        let parameters: Vec<Var> =
            (0..=indices.unwrap_or(0)).map(|_| self.builder.scalar("trace", Scalar::U64)).collect();
        let mut words: Vec<Expr> = parameters.iter().map(|&var| self.value_of(var)).collect();
        let inside = Position { way: words.pop(), iteration: indices.map(|_| words), ..Position::default() };
        let outer = std::mem::replace(&mut self.tracing.position, inside);
        let result = lower(self, &parameters);
        (result, Arc::new(std::mem::replace(&mut self.tracing.position, outer).onward))
    }

    /// A report with `words` operands, of which the last are `origins`. The [`Position::words`] come after those.
    pub(super) fn report(&mut self, site: Site, cause: Cause, words: usize, origins: usize) -> usize {
        let Tracing { argument, position, ways, traces } = &mut self.tracing;
        let key = (position.calls.clone(), position.is_in_iteration(), position.way.is_some());
        // A plan lasts as long as the process.
        let trace = *traces.entry(key).or_insert_with(|| {
            Box::leak(Box::new(Traced {
                inlined: position.text(),
                ways: position.way.is_some().then(|| ways.clone()),
                iteration: argument.filter(|_| position.is_in_iteration()),
            }))
        });
        self.builder.report(Report {
            origins,
            trace: Some(trace),
            ..Report::new(site.location, cause, words + trace.words())
        })
    }
}
